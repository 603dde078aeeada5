/* Addressing, decoding and filtering. Every branch but the test for the border is the same for all work-items. No
 * coordinate, however wild, reads outside the image. */
#include "sample.h"
#include "srgb.h"

/* For each stored channel, the word that holds it. */
HELPER uint4 load_words(image_info image, int x, int y, int z)
{
    global uchar *slice = slice_at(image, z);
    int index = index_in_slice(image, x, y);
    switch (image->pixel_size) {
    case 1: return slice[index];
    case 2: return ((global ushort *)slice)[index];
    case 4: return ((global uint *)slice)[index];
    case 8: {
        ulong both = ((global ulong *)slice)[index];
        uint low = both, high = both >> 32;
        return (uint4)(low, type_of(image)->width.x == 32 ? high : low, high, high);
    }
    default: return ((global wide_pixel *)slice)[index];
    }
}

/* A pixel of zero bits decodes to the border colour of every channel order. */
HELPER uint4 fetch(image_info image, int x, int y, int z, bool has_border)
{
    uint4 words = 0;
    if (!has_border || is_inside(image, x, y, z))
        words = load_words(image, x, y, z);
    constant struct channel_type *type = type_of(image);
    uint4 spare = 32 - type->width, top = words << (spare - type->shift);
    return type->encoding & AS_SIGNED ? as_uint4(as_int4(top) >> spare) : top >> spare;
}

/* Normalised values are left as whole numbers: finish() scales them, once for all the pixels of a filter. */
HELPER float4 fetch_floats(image_info image, int x, int y, int z, bool has_border)
{
    uint4 channels = fetch(image, x, y, z, has_border);
    constant struct channel_type *type = type_of(image);
    if (type->encoding & AS_FLOAT)
        return as_float4(channels);
    if (type->encoding & AS_HALF)
        return __builtin_convertvector(as_half4(__builtin_convertvector(channels, ushort4)), float4);
    if (is_srgb(image))
        return (float4)(srgb_values[(int)channels.x], srgb_values[(int)channels.y], srgb_values[(int)channels.z],
                        (int)channels.w * (1.0f / 255));
    int4 whole = as_int4(channels);
    if (type->encoding & AS_SIGNED)
        whole = __builtin_elementwise_max(whole, -as_int4(largest_value(type)));
    return __builtin_convertvector(whole, float4);
}

HELPER float4 finish(image_info image, float4 channels)
{
    if (type_of(image)->encoding & AS_NORMALIZED && !is_srgb(image))
        channels *= 1.0f / __builtin_convertvector(largest_value(type_of(image)), float4);
    return as_float4(rearrange(as_uint4(channels), order_of(image)->stored_as, as_uint(1.0f)));
}

HELPER uint address_mode(uint sampler)
{
    return sampler & WEFT_SAMPLER_ADDRESS_MASK;
}

/* Where the specification leaves a read outside the image undefined, it gives the border colour: unlike clamping,
 * that keeps the addresses of neighbouring work-items in step. */
HELPER bool whole_coordinates_have_border(uint sampler)
{
    return address_mode(sampler) != WEFT_SAMPLER_ADDRESS_CLAMP_TO_EDGE;
}

HELPER int4 locate_whole(image_info image, uint sampler, int4 at, uint axes)
{
    bool clamps = !whole_coordinates_have_border(sampler);
    if (clamps)
        at.x = clamp_index(at.x, image->width);
    if (clamps && axes & AXIS_Y)
        at.y = clamp_index(at.y, image->height);
    if (axes & LAYERS || (clamps && axes & AXIS_Z))
        at.z = clamp_index(at.z, image->depth);
    return at;
}

float4 __weft_late_read_floats(image_info given, uint3 format, uint sampler, int4 at, uint axes)
{
    struct weft_image copy;
    image_info image = with_format(given, format, &copy);
    at = locate_whole(image, sampler, at, axes);
    return finish(image, fetch_floats(image, at.x, at.y, at.z, whole_coordinates_have_border(sampler)));
}

uint4 __weft_late_read_integers(image_info given, uint3 format, uint sampler, int4 at, uint axes)
{
    struct weft_image copy;
    image_info image = with_format(given, format, &copy);
    at = locate_whole(image, sampler, at, axes);
    uint4 channels = fetch(image, at.x, at.y, at.z, whole_coordinates_have_border(sampler));
    return rearrange(channels, order_of(image)->stored_as, 1);
}

/* The two pixels around a coordinate along one axis, and the weight of the second. */
struct span {
    int first, second;
    float weight;
};

/* NaN gives `low`. */
HELPER float limit(float value, float low, float high)
{
    value = value > low ? value : low;
    return value < high ? value : high;
}

HELPER struct span locate(float at, int size, uint sampler)
{
    bool repeats = address_mode(sampler) == WEFT_SAMPLER_ADDRESS_REPEAT;
    if (repeats)
        at -= __builtin_elementwise_floor(at);
    else if (address_mode(sampler) == WEFT_SAMPLER_ADDRESS_MIRRORED_REPEAT)
        at = __builtin_elementwise_abs(at - 2 * __builtin_elementwise_rint(0.5f * at));
    if (sampler & WEFT_SAMPLER_NORMALIZED)
        at *= size;
    if (sampler & WEFT_SAMPLER_FILTER_LINEAR)
        at -= 0.5f;

    if (!repeats && address_mode(sampler) != WEFT_SAMPLER_ADDRESS_CLAMP) {
        at = limit(at, 0, size - 1);
        int first = at;
        return (struct span){first, __builtin_elementwise_min(first + 1, size - 1), at - first};
    }
    at = limit(at, -1, size);
    float whole = __builtin_elementwise_floor(at);
    int first = whole;
    if (!repeats)
        return (struct span){first, first + 1, at - whole};
    return (struct span){first < 0       ? size - 1
                         : first == size ? 0
                                         : first,
                         first + 1 >= size ? 0 : first + 1, at - whole};
}

struct place {
    struct span x, y, z;
    bool has_border;
};

HELPER struct place locate_all(image_info image, uint sampler, float4 at, uint axes)
{
    struct place place = {locate(at.x, image->width, sampler)};
    if (axes & AXIS_Y)
        place.y = locate(at.y, image->height, sampler);
    if (axes & AXIS_Z)
        place.z = locate(at.z, image->depth, sampler);
    if (axes & LAYERS)
        place.z.first = limit(__builtin_elementwise_rint(at.z), 0, (int)image->depth - 1);
    place.has_border = address_mode(sampler) == WEFT_SAMPLER_ADDRESS_CLAMP;
    return place;
}

HELPER float4 blend(float4 first, float4 second, float weight)
{
    return first * (1 - weight) + second * weight;
}

HELPER float4 filter_row(image_info image, struct place place, int y, int z)
{
    return blend(fetch_floats(image, place.x.first, y, z, place.has_border),
                 fetch_floats(image, place.x.second, y, z, place.has_border), place.x.weight);
}

HELPER float4 filter_slice(image_info image, struct place place, int z, uint axes)
{
    float4 value = filter_row(image, place, place.y.first, z);
    return axes & AXIS_Y ? blend(value, filter_row(image, place, place.y.second, z), place.y.weight) : value;
}

float4 __weft_late_sample_floats(image_info given, uint3 format, uint sampler, float4 at, uint axes)
{
    struct weft_image copy;
    image_info image = with_format(given, format, &copy);
    struct place place = locate_all(image, sampler, at, axes);
    if (!(sampler & WEFT_SAMPLER_FILTER_LINEAR))
        return finish(image, fetch_floats(image, place.x.first, place.y.first, place.z.first, place.has_border));
    float4 value = filter_slice(image, place, place.z.first, axes);
    if (axes & AXIS_Z)
        value = blend(value, filter_slice(image, place, place.z.second, axes), place.z.weight);
    return finish(image, value);
}

/* Integers are never filtered. */
uint4 __weft_late_sample_integers(image_info given, uint3 format, uint sampler, float4 at, uint axes)
{
    struct weft_image copy;
    image_info image = with_format(given, format, &copy);
    struct place place = locate_all(image, sampler & ~WEFT_SAMPLER_FILTER_LINEAR, at, axes);
    uint4 channels = fetch(image, place.x.first, place.y.first, place.z.first, place.has_border);
    return rearrange(channels, order_of(image)->stored_as, 1);
}
