/* What reading and writing images share. */
#pragma once

#include "common/image.h"
#include "formats.h"
#include "handle.h"

typedef const private struct weft_image *image_info;

#define describe(image) ((image_info)unwrap(image))

/* F(access, type) */
#define FOR_EACH_IMAGE_TYPE(F, access) \
    F(access, image1d_t)               \
    F(access, image1d_buffer_t)        \
    F(access, image1d_array_t)         \
    F(access, image2d_t)               \
    F(access, image2d_array_t) F(access, image2d_depth_t) F(access, image2d_array_depth_t) F(access, image3d_t)

#define DECLARE_IMAGE(access, type) DECLARE_HANDLE(access type);
FOR_EACH_IMAGE_TYPE(DECLARE_IMAGE, read_only)
FOR_EACH_IMAGE_TYPE(DECLARE_IMAGE, write_only)
FOR_EACH_IMAGE_TYPE(DECLARE_IMAGE, read_write)
DECLARE_HANDLE(sampler_t);

/* Bits for the axes that a type of image has. Without AXIS_Z, a third coordinate is a layer. */
enum { AXIS_Y = 1, AXIS_Z = 2, LAYERS = 4 };

/* The long functions take the format as an argument, so that inlining them copies only the code for that format. */
HELPER uint3 format_of(image_info image)
{
    return (uint3)(image->pixel_size, image->channel_order, image->channel_type);
}

HELPER image_info with_format(image_info image, uint3 format, private struct weft_image *copy)
{
    *copy = *image;
    copy->pixel_size = format.x;
    copy->channel_order = format.y;
    copy->channel_type = format.z;
    return copy;
}

HELPER constant struct channel_type *type_of(image_info image)
{
    return &channel_types[image->channel_type - CLK_SNORM_INT8];
}

HELPER constant struct channel_order *order_of(image_info image)
{
    return &channel_orders[image->channel_order - CLK_R];
}

HELPER bool is_srgb(image_info image)
{
    return image->channel_order == CLK_sRGBA || image->channel_order == CLK_sBGRA;
}

HELPER uint4 largest_value(constant struct channel_type *type)
{
    return (uint4)UINT_MAX >> (32 - type->width) >> (type->encoding & AS_SIGNED);
}

HELPER int clamp_index(int index, int size)
{
    return __builtin_elementwise_min(__builtin_elementwise_max(index, 0), size - 1);
}

HELPER bool is_inside(image_info image, int x, int y, int z)
{
    return ((uint)x < image->width) & ((uint)y < image->height) & ((uint)z < image->depth);
}

HELPER global uchar *slice_at(image_info image, int z)
{
    return (global uchar *)image->data + z * image->slice_pitch;
}

/* The runtime sees to it that a slice's pixels can be counted in an int. */
HELPER int index_in_slice(image_info image, int x, int y)
{
    return y * (int)(image->row_pitch >> __builtin_ctz(image->pixel_size)) + x;
}

/* The application's memory may be aligned only to a channel. */
typedef uint4 __attribute__((aligned(4))) wide_pixel;

/* Each element of `choice` is an index into `value`, ZERO or ONE. */
HELPER uint4 rearrange(uint4 value, uchar4 choice, uint one)
{
    uint8 all = (uint8)(value, 0, one, 0, 0);
    return (uint4)(all[choice.x], all[choice.y], all[choice.z], all[choice.w]);
}
