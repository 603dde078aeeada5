#include "CL/memory/region.h"

#include "common/log.h"

#include <stdckdint.h>

size_t weft_region_span(const struct weft_region *region, const size_t extent[3])
{
    return extent[0] + (extent[1] - 1) * region->row_pitch + (extent[2] - 1) * region->slice_pitch;
}

static bool add_steps(size_t *total, size_t steps, size_t pitch)
{
    size_t bytes;
    return !ckd_mul(&bytes, steps, pitch) && !ckd_add(total, *total, bytes);
}

cl_int weft_place_origin(struct weft_region *region, const size_t *origin, const size_t extent[3], size_t limit)
{
    size_t offset = 0;
    bool fits = !origin || (add_steps(&offset, origin[0], 1) && add_steps(&offset, origin[1], region->row_pitch) &&
                            add_steps(&offset, origin[2], region->slice_pitch));
    size_t end = offset;
    if (!fits || !add_steps(&end, extent[0], 1) || !add_steps(&end, extent[1] - 1, region->row_pitch) ||
        !add_steps(&end, extent[2] - 1, region->slice_pitch) || end > limit)
        return weft_fail(CL_INVALID_VALUE, "the region does not lie within the %zu bytes that there are", limit);
    region->offset = offset;
    return CL_SUCCESS;
}

cl_int weft_place_rectangle(struct weft_region *region, const size_t *origin, const size_t *extent, size_t row_pitch,
                            size_t slice_pitch, size_t limit)
{
    if (!extent || !extent[0] || !extent[1] || !extent[2])
        return weft_fail(CL_INVALID_VALUE, "the region is null or empty");
    region->row_pitch = row_pitch ? row_pitch : extent[0];
    if (region->row_pitch < extent[0])
        return weft_fail(CL_INVALID_VALUE, "row pitch %zu is less than a row of %zu bytes", row_pitch, extent[0]);
    size_t slice = 0;
    if (!add_steps(&slice, extent[1], region->row_pitch))
        return weft_fail(CL_INVALID_VALUE, "a slice of the region is larger than any memory");
    region->slice_pitch = slice_pitch ? slice_pitch : slice;
    if (region->slice_pitch < slice || region->slice_pitch % region->row_pitch)
        return weft_fail(CL_INVALID_VALUE, "slice pitch %zu is less than a slice, or no multiple of the row pitch",
                         slice_pitch);
    return weft_place_origin(region, origin, extent, limit);
}

/* Whether the byte `offset` bytes past the region's first belongs to it. */
static bool holds_byte(const struct weft_region *region, const size_t extent[3], size_t offset)
{
    if (extent[2] > 1) {
        if (offset / region->slice_pitch >= extent[2])
            return false;
        offset %= region->slice_pitch;
    }
    if (extent[1] > 1) {
        if (offset / region->row_pitch >= extent[1])
            return false;
        offset %= region->row_pitch;
    }
    return offset < extent[0];
}

bool weft_regions_overlap(const struct weft_region *a, size_t a_base, const struct weft_region *b, size_t b_base,
                          const size_t extent[3])
{
    size_t a_first = a_base + a->offset, b_first = b_base + b->offset;
    if (a_first < b_first ? b_first - a_first >= weft_region_span(a, extent)
                          : a_first - b_first >= weft_region_span(b, extent))
        return false;
    /* All rows are equally long, so if two meet, one of them holds an end of the other. */
    for (size_t z = 0; z < extent[2]; z++)
        for (size_t y = 0; y < extent[1]; y++) {
            size_t first = a_first + y * a->row_pitch + z * a->slice_pitch, last = first + extent[0] - 1;
            if ((first >= b_first && holds_byte(b, extent, first - b_first)) ||
                (last >= b_first && holds_byte(b, extent, last - b_first)))
                return true;
        }
    return false;
}
