/* Image formats: which are valid, which Weft supports, and how a colour is stored in each. */
#pragma once

#include "CL/object.h"

enum { WEFT_MAX_PIXEL_SIZE = 16 };

/* 0 if the specification does not allow the format. */
size_t weft_pixel_size(cl_image_format format);

bool weft_format_is_supported(cl_image_format format, cl_mem_object_type image_type);

/* Writes up to `capacity` supported formats and returns how many there are. */
cl_uint weft_list_formats(cl_mem_object_type image_type, cl_image_format *formats, cl_uint capacity);

/* Whether an image of this order may be made over an image of `parent_order`. */
bool weft_order_can_view(cl_channel_order order, cl_channel_order parent_order);

/* Stores a fill colour as a kernel's write would. The format is a supported one. */
void weft_pack_pixel(cl_image_format format, const void *colour, unsigned char pixel[WEFT_MAX_PIXEL_SIZE]);
