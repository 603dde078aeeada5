/* Moves: reads, writes, copies and fills of buffers, images and pointers. A move is checked and described without
 * knowing where it will run; it then becomes a command for a queue, or is recorded in a command buffer. */
#pragma once

#include "CL/command.h"
#include "CL/memory/region.h"

/* Holds no reference. */
struct weft_move {
    cl_command_type type;
    struct weft_region to, from; /* A fill has no `from`. */
    size_t extent[3];
    size_t pattern_size; /* 0 for a copy. */
    unsigned char pattern[WEFT_MAX_PATTERN];
};

/* One side of a rectangle command, as the application gives it. */
struct weft_rectangle {
    const size_t *origin;
    size_t row_pitch, slice_pitch;
};

/* For the three that involve the host, `type` says whether it reads or writes. */
cl_int weft_describe_buffer_io(struct weft_move *move, cl_command_type type, cl_mem buffer, size_t offset, size_t size,
                               const void *host);
cl_int weft_describe_rectangle_io(struct weft_move *move, cl_command_type type, cl_mem buffer,
                                  struct weft_rectangle in_buffer, const void *host, struct weft_rectangle in_host,
                                  const size_t *extent);
cl_int weft_describe_image_io(struct weft_move *move, cl_command_type type, cl_mem image, const size_t *origin,
                              const size_t *pixels, const void *host, size_t row_pitch, size_t slice_pitch);

cl_int weft_describe_buffer_copy(struct weft_move *move, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                                 size_t size);
cl_int weft_describe_rectangle_copy(struct weft_move *move, cl_mem from, struct weft_rectangle in_from, cl_mem to,
                                    struct weft_rectangle in_to, const size_t *extent);
cl_int weft_describe_image_copy(struct weft_move *move, cl_mem from, cl_mem to, const size_t *from_origin,
                                const size_t *to_origin, const size_t *pixels);
/* Either way, as `type` says. */
cl_int weft_describe_image_buffer_copy(struct weft_move *move, cl_command_type type, cl_mem image, const size_t *origin,
                                       const size_t *pixels, cl_mem buffer, size_t offset);
cl_int weft_describe_pointer_copy(struct weft_move *move, cl_command_type type, void *to, const void *from,
                                  size_t size);
cl_int weft_describe_pointer_rectangle_copy(struct weft_move *move, void *to, struct weft_rectangle in_to,
                                            const void *from, struct weft_rectangle in_from, const size_t *extent);

cl_int weft_describe_buffer_fill(struct weft_move *move, cl_mem buffer, const void *pattern, size_t pattern_size,
                                 size_t offset, size_t size);
cl_int weft_describe_image_fill(struct weft_move *move, cl_mem image, const void *colour, const size_t *origin,
                                const size_t *pixels);
cl_int weft_describe_pointer_fill(struct weft_move *move, cl_command_type type, void *to, const void *pattern,
                                  size_t pattern_size, size_t size);
cl_int weft_describe_pointer_rectangle_fill(struct weft_move *move, void *to, struct weft_rectangle in_to,
                                            const size_t *extent, const void *pattern, size_t pattern_size);

/* Where a region is for the device of a queue. */
cl_int weft_locate(cl_command_queue queue, const struct weft_region *region, struct weft_place *place);

/* The command that does the move on the device of a valid queue. */
cl_int weft_build_move(cl_command_queue queue, const struct weft_move *move, struct weft_command **command);

/* Checks the queue, builds and submits. */
cl_int weft_enqueue_move(cl_command_queue queue, const struct weft_move *move, const struct weft_enqueue *how);
