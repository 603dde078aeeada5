/* Encoding and storing pixels. A write outside the image is dropped. */
#include "store.h"

HELPER void store(image_info image, int4 at, uint4 channels)
{
    if (!is_inside(image, at.x, at.y, at.z))
        return;
    constant struct channel_type *type = type_of(image);
    uint4 placed = (channels & (uint4)UINT_MAX >> (32 - type->width)) << type->shift;
    uint low = placed.x | placed.y, high = placed.z | placed.w;
    global uchar *slice = slice_at(image, at.z);
    int index = index_in_slice(image, at.x, at.y);
    switch (image->pixel_size) {
    case 1: slice[index] = low; break;
    case 2: ((global ushort *)slice)[index] = low | high; break;
    case 4: ((global uint *)slice)[index] = low | high; break;
    case 8:
        ((global ulong *)slice)[index] =
            type->width.x == 32 ? (ulong)placed.y << 32 | placed.x : (ulong)high << 32 | low;
        break;
    default: ((global wide_pixel *)slice)[index] = channels;
    }
}

/* Channels that the image lacks come back as zero. */
HELPER uint4 in_stored_order(image_info image, uint4 colour)
{
    return rearrange(colour, order_of(image)->holds, 1);
}

/* The curve 1.055 c^(1/2.4) - 0.055 as a polynomial in the fourth root, good to 0.003 of a byte's step. */
HELPER float3 encode_srgb(float3 linear)
{
    float3 t = __builtin_elementwise_sqrt(__builtin_elementwise_sqrt(linear));
    float3 curve =
        ((((-0.06275899f * t + 0.27275224f) * t - 0.55755565f) * t + 1.244214f) * t + 0.164974f) * t - 0.0616297f;
    return linear < 0.0031308f ? linear * 12.92f : curve;
}

HELPER uint4 encode_normalized(image_info image, float4 value)
{
    constant struct channel_type *type = type_of(image);
    /* NaN becomes zero. */
    if (type->encoding & AS_SIGNED)
        value = value < -1.0f ? -1.0f : value == value ? value : 0.0f;
    else
        value = value > 0.0f ? value : 0.0f;
    value = value < 1.0f ? value : 1.0f;
    if (is_srgb(image))
        value.xyz = encode_srgb(value.xyz);
    value *= __builtin_convertvector(largest_value(type), float4);
    return as_uint4(__builtin_convertvector(__builtin_elementwise_rint(value), int4));
}

void __weft_late_write_floats(image_info given, uint3 format, int4 at, float4 colour)
{
    struct weft_image copy;
    image_info image = with_format(given, format, &copy);
    uint4 channels = in_stored_order(image, as_uint4(colour));
    if (type_of(image)->encoding & AS_NORMALIZED)
        channels = encode_normalized(image, as_float4(channels));
    else if (type_of(image)->encoding & AS_HALF)
        channels = __builtin_convertvector(as_ushort4(__builtin_convertvector(as_float4(channels), half4)), uint4);
    store(image, at, channels);
}

void __weft_late_write_signed(image_info given, uint3 format, int4 at, int4 colour)
{
    struct weft_image copy;
    image_info image = with_format(given, format, &copy);
    int4 largest = as_int4(largest_value(type_of(image))), channels = as_int4(in_stored_order(image, as_uint4(colour)));
    store(image, at, as_uint4(__builtin_elementwise_max(__builtin_elementwise_min(channels, largest), ~largest)));
}

void __weft_late_write_unsigned(image_info given, uint3 format, int4 at, uint4 colour)
{
    struct weft_image copy;
    image_info image = with_format(given, format, &copy);
    store(image, at, __builtin_elementwise_min(in_stored_order(image, colour), largest_value(type_of(image))));
}

void __weft_late_write_integers(image_info given, uint3 format, int4 at, int4 colour)
{
    struct weft_image copy;
    image_info image = with_format(given, format, &copy);
    if (type_of(image)->encoding & AS_SIGNED)
        __weft_late_write_signed(given, format, at, colour);
    else
        __weft_late_write_unsigned(given, format, at, as_uint4(colour));
}
