/* The geometry of transfers. An extent is bytes in a row, rows and slices; no arithmetic here can wrap. */
#pragma once

#include "CL/object.h"

/* Where a box of bytes lies: in a memory object, or at a pointer. Byte (x, y, z) of it is at
 * offset + x + y * row_pitch + z * slice_pitch. Rows do not overlap, and come in the order of their addresses. */
struct weft_region {
    cl_mem mem;
    char *pointer; /* Without `mem`. */
    size_t offset, row_pitch, slice_pitch;
};

/* Bytes from the region's first to just past its last. */
size_t weft_region_span(const struct weft_region *region, const size_t extent[3]);

/* Fills in the offset and pitches by the rules of the rectangle commands: a pitch of 0 means packed, and the box must
 * end within `limit` bytes. A null origin is the start. */
cl_int weft_place_rectangle(struct weft_region *region, const size_t *origin, const size_t *extent, size_t row_pitch,
                            size_t slice_pitch, size_t limit);

/* The same for a region whose pitches are set and right. */
cl_int weft_place_origin(struct weft_region *region, const size_t *origin, const size_t extent[3], size_t limit);

/* Whether two boxes of one extent share a byte. Their offsets count from `a_base` and `b_base`. */
bool weft_regions_overlap(const struct weft_region *a, size_t a_base, const struct weft_region *b, size_t b_base,
                          const size_t extent[3]);
