/* The geometry of images. */
#pragma once

#include "CL/mem.h"
#include "CL/memory/region.h"

static inline cl_image_format weft_image_format(cl_mem image)
{
    return (cl_image_format){image->image.channel_order, image->image.channel_type};
}

/* Whether the API speaks of a slice pitch for this type. */
static inline bool weft_has_slices(cl_mem_object_type type)
{
    return type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

/* With the padding after the last row. */
static inline size_t weft_padded_size(const struct weft_image *image)
{
    return image->slice_pitch * image->depth;
}

/* Checks the handle and a box of pixels as the API gives it, and turns that into bytes. The layers of a 1D array are
 * the region's rows. */
cl_int weft_place_pixels(struct weft_region *region, size_t extent[3], cl_mem image, const size_t *origin,
                         const size_t *pixels);
