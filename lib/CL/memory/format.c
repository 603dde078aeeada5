#include "CL/memory/format.h"

#include <CL/cl_half.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

enum number { UNORM, SNORM, SIGNED, UNSIGNED, REAL };

/* Families of channel types, by the orders that they go with. */
enum family {
    UNORM_8 = 1 << 0,
    OTHER_8 = 1 << 1,
    FRACTIONAL = 1 << 2,
    WIDE_INTEGER = 1 << 3,
    DEPTH = 1 << 4,
    PACKED_3 = 1 << 5,
    PACKED_4 = 1 << 6,
    BYTES = UNORM_8 | OTHER_8,
    UNPACKED = BYTES | FRACTIONAL | WIDE_INTEGER,
};

static const struct channel_type {
    cl_channel_type name;
    enum number number;
    unsigned families;
    unsigned char size;           /* Of a channel, or of a packed pixel. */
    unsigned char packed_bits[4]; /* From the most significant field down. */
} channel_types[] = {
    {CL_UNORM_INT8, UNORM, UNORM_8 | FRACTIONAL, 1, {0}},
    {CL_SNORM_INT8, SNORM, OTHER_8 | FRACTIONAL, 1, {0}},
    {CL_UNORM_INT16, UNORM, FRACTIONAL | DEPTH, 2, {0}},
    {CL_SNORM_INT16, SNORM, FRACTIONAL, 2, {0}},
    {CL_SIGNED_INT8, SIGNED, OTHER_8, 1, {0}},
    {CL_SIGNED_INT16, SIGNED, WIDE_INTEGER, 2, {0}},
    {CL_SIGNED_INT32, SIGNED, WIDE_INTEGER, 4, {0}},
    {CL_UNSIGNED_INT8, UNSIGNED, OTHER_8, 1, {0}},
    {CL_UNSIGNED_INT16, UNSIGNED, WIDE_INTEGER, 2, {0}},
    {CL_UNSIGNED_INT32, UNSIGNED, WIDE_INTEGER, 4, {0}},
    {CL_HALF_FLOAT, REAL, FRACTIONAL, 2, {0}},
    {CL_FLOAT, REAL, FRACTIONAL | DEPTH, 4, {0}},
    {CL_UNORM_SHORT_565, UNORM, PACKED_3, 2, {5, 6, 5}},
    {CL_UNORM_SHORT_555, UNORM, PACKED_3, 2, {5, 5, 5}},
    {CL_UNORM_INT_101010, UNORM, PACKED_3, 4, {10, 10, 10}},
    {CL_UNORM_INT_101010_2, UNORM, PACKED_4, 4, {10, 10, 10, 2}},
};

enum { R, G, B, A };

static const struct channel_order {
    cl_channel_order name;
    unsigned supported; /* Families. */
    unsigned char count;
    unsigned char components[4]; /* In memory order. */
    cl_channel_order linear;     /* Of an sRGB order: the same layout without the curve. */
} channel_orders[] = {
    {CL_R, UNPACKED, 1, {R}, 0},
    {CL_A, UNPACKED, 1, {A}, 0},
    {CL_RG, UNPACKED, 2, {R, G}, 0},
    {CL_RA, UNPACKED, 2, {R, A}, 0},
    {CL_RGB, PACKED_3, 3, {R, G, B}, 0},
    {CL_RGBA, UNPACKED | PACKED_4, 4, {R, G, B, A}, 0},
    {CL_BGRA, BYTES, 4, {B, G, R, A}, 0},
    {CL_ARGB, BYTES, 4, {A, R, G, B}, 0},
    {CL_ABGR, BYTES, 4, {A, B, G, R}, 0},
    {CL_INTENSITY, FRACTIONAL, 1, {R}, 0},
    {CL_LUMINANCE, FRACTIONAL, 1, {R}, 0},
    {CL_DEPTH, DEPTH, 1, {R}, 0},
    {CL_sRGBA, UNORM_8, 4, {R, G, B, A}, CL_RGBA},
    {CL_sBGRA, UNORM_8, 4, {B, G, R, A}, CL_BGRA},
    {CL_Rx, 0, 2, {R}, 0},
    {CL_RGx, 0, 3, {R, G}, 0},
    {CL_RGBx, 0, 4, {R, G, B}, 0},
    {CL_sRGB, 0, 3, {R, G, B}, CL_RGB},
    {CL_sRGBx, 0, 4, {R, G, B}, CL_RGBx},
};

enum {
    TYPE_COUNT = sizeof channel_types / sizeof *channel_types,
    ORDER_COUNT = sizeof channel_orders / sizeof *channel_orders,
};

static const struct channel_type *type_named(cl_channel_type name)
{
    for (size_t i = 0; i < TYPE_COUNT; i++)
        if (channel_types[i].name == name)
            return &channel_types[i];
    return nullptr;
}

static const struct channel_order *order_named(cl_channel_order name)
{
    for (size_t i = 0; i < ORDER_COUNT; i++)
        if (channel_orders[i].name == name)
            return &channel_orders[i];
    return nullptr;
}

size_t weft_pixel_size(cl_image_format format)
{
    const struct channel_type *type = type_named(format.image_channel_data_type);
    const struct channel_order *order = order_named(format.image_channel_order);
    if (!type || !order)
        return 0;
    if (type->families & PACKED_3)
        return order->name == CL_RGB || order->name == CL_RGBx ? type->size : 0;
    if (type->families & PACKED_4)
        return order->name == CL_RGBA ? type->size : 0;
    return type->size * order->count;
}

bool weft_format_is_supported(cl_image_format format, cl_mem_object_type image_type)
{
    const struct channel_type *type = type_named(format.image_channel_data_type);
    const struct channel_order *order = order_named(format.image_channel_order);
    if (!type || !order || !(type->families & order->supported))
        return false;
    return order->name != CL_DEPTH || image_type == CL_MEM_OBJECT_IMAGE2D || image_type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
}

cl_uint weft_list_formats(cl_mem_object_type image_type, cl_image_format *formats, cl_uint capacity)
{
    cl_uint count = 0;
    for (size_t o = 0; o < ORDER_COUNT; o++)
        for (size_t t = 0; t < TYPE_COUNT; t++) {
            cl_image_format format = {channel_orders[o].name, channel_types[t].name};
            if (weft_format_is_supported(format, image_type) && count++ < capacity)
                formats[count - 1] = format;
        }
    return count;
}

bool weft_order_can_view(cl_channel_order order, cl_channel_order parent_order)
{
    return order == parent_order || order_named(order)->linear == parent_order ||
           order_named(parent_order)->linear == order || (order == CL_DEPTH && parent_order == CL_R);
}

union component {
    float real;
    int32_t integer;
    uint32_t bits;
};

/* Ties go to even, whatever rounding mode the application has set. */
static int32_t normalize(double value, double lowest, uint32_t largest)
{
    double scaled = isnan(value) ? 0 : fmin(fmax(value, lowest), 1) * largest;
    double nearest = round(scaled);
    return (int32_t)(fabs(nearest - scaled) == 0.5 ? 2 * round(scaled / 2) : nearest);
}

static double to_srgb(double linear)
{
    return linear < 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

static uint32_t convert(union component value, enum number number, unsigned bits)
{
    uint32_t largest = UINT32_MAX >> (32 - bits);
    int32_t largest_signed = (int32_t)(largest >> 1);
    switch (number) {
    case UNORM: return normalize(value.real, 0, largest);
    case SNORM: return normalize(value.real, -1, largest_signed);
    case UNSIGNED: return value.bits < largest ? value.bits : largest;
    case SIGNED:
        if (value.integer > largest_signed)
            return largest_signed;
        return value.integer < -largest_signed - 1 ? -largest_signed - 1 : value.integer;
    case REAL: break;
    }
    return bits == 16 ? cl_half_from_float(value.real, CL_HALF_RTE) : value.bits;
}

static void store(unsigned char *to, uint32_t value, size_t size)
{
    if (size == 1)
        *to = (unsigned char)value;
    else if (size == 2)
        memcpy(to, &(uint16_t){(uint16_t)value}, size);
    else
        memcpy(to, &value, size);
}

void weft_pack_pixel(cl_image_format format, const void *colour, unsigned char pixel[WEFT_MAX_PIXEL_SIZE])
{
    const struct channel_type *type = type_named(format.image_channel_data_type);
    const struct channel_order *order = order_named(format.image_channel_order);
    union component components[4];
    memcpy(components, colour, order->name == CL_DEPTH ? sizeof(float) : sizeof components);
    uint32_t packed = 0;
    for (size_t i = 0; i < order->count; i++) {
        union component value = components[order->components[i]];
        if (type->packed_bits[0])
            packed = packed << type->packed_bits[i] | convert(value, UNORM, type->packed_bits[i]);
        else if (order->linear && order->components[i] != A)
            pixel[i] = (unsigned char)normalize(to_srgb(value.real), 0, UINT8_MAX);
        else
            store(pixel + i * type->size, convert(value, type->number, 8 * type->size), type->size);
    }
    if (type->packed_bits[0])
        store(pixel, packed, type->size);
}
