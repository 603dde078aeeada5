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

/* Pixels (x, y, z) and the next, of at most four bytes each. One load costs half as much as two. */
HELPER ulong load_pair(image_info image, int x, int y, int z)
{
    typedef ushort __attribute__((aligned(1))) two_bytes;
    typedef uint __attribute__((aligned(2))) two_shorts;
    typedef ulong __attribute__((aligned(4))) two_words;
    global uchar *slice = slice_at(image, z);
    int index = index_in_slice(image, x, y);
    bool is_alone = image->width == 1;
    switch (image->pixel_size) {
    case 1: return is_alone ? slice[index] : *(global two_bytes *)(slice + index);
    case 2: return is_alone ? ((global ushort *)slice)[index] : *(global two_shorts *)((global ushort *)slice + index);
    default: return is_alone ? ((global uint *)slice)[index] : *(global two_words *)((global uint *)slice + index);
    }
}

/* A pixel of zero bits decodes to the border colour of every channel order. */
HELPER uint4 fetch(image_info image, int x, int y, int z, bool has_border)
{
    return !has_border || is_inside(image, x, y, z) ? load_words(image, x, y, z) : (uint4)0;
}

HELPER uint4 unpack(image_info image, uint4 words)
{
    constant struct channel_type *type = type_of(image);
    uint4 spare = 32 - type->width;
    if (type->encoding & AS_SIGNED)
        return as_uint4(as_int4(words << (spare - type->shift)) >> spare);
    return words >> type->shift & (uint4)UINT_MAX >> spare;
}

/* Normalised values are left as whole numbers: finish() scales them, once for all the pixels of a filter. */
HELPER float4 decode(image_info image, uint4 words)
{
    uint4 channels = unpack(image, words);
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
    return finish(image, decode(image, fetch(image, at.x, at.y, at.z, whole_coordinates_have_border(sampler))));
}

uint4 __weft_late_read_integers(image_info given, uint3 format, uint sampler, int4 at, uint axes)
{
    struct weft_image copy;
    image_info image = with_format(given, format, &copy);
    at = locate_whole(image, sampler, at, axes);
    uint4 channels = unpack(image, fetch(image, at.x, at.y, at.z, whole_coordinates_have_border(sampler)));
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

/* If so, the two pixels of a span are side by side. */
HELPER bool stays_within_edges(uint sampler)
{
    return address_mode(sampler) != WEFT_SAMPLER_ADDRESS_REPEAT && address_mode(sampler) != WEFT_SAMPLER_ADDRESS_CLAMP;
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

    if (stays_within_edges(sampler)) {
        at = limit(at, 0, size - 1);
        int first = at, step = size > 1 && sampler & WEFT_SAMPLER_FILTER_LINEAR;
        if (sampler & WEFT_SAMPLER_FILTER_LINEAR)
            first = __builtin_elementwise_min(first, size - 1 - step);
        return (struct span){first, first + step, at - first};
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
    bool has_border, has_pairs;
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
    place.has_pairs = stays_within_edges(sampler) && image->pixel_size <= 4;
    return place;
}

HELPER uint4 fetch_nearest(image_info image, struct place place)
{
    return fetch(image, place.x.first, place.y.first, place.z.first, place.has_border);
}

/* Adds a row's two pixels to `sum`, with weights that total `weight`. */
HELPER float4 add_row(float4 sum, float weight, image_info image, struct place place, int y, int z)
{
#pragma OPENCL FP_CONTRACT ON
    uint4 first, second;
    if (place.has_pairs) {
        ulong both = load_pair(image, place.x.first, y, z);
        first = (uint)both;
        second = image->pixel_size == 4 ? (uint)(both >> 32) : (uint)both >> 8 * image->pixel_size;
    } else {
        first = fetch(image, place.x.first, y, z, place.has_border);
        second = fetch(image, place.x.second, y, z, place.has_border);
    }
    sum += decode(image, first) * (weight * (1 - place.x.weight));
    return sum + decode(image, second) * (weight * place.x.weight);
}

HELPER float4 add_slice(float4 sum, float weight, image_info image, struct place place, int z, uint axes)
{
    sum = add_row(sum, weight * (1 - place.y.weight), image, place, place.y.first, z);
    return axes & AXIS_Y ? add_row(sum, weight * place.y.weight, image, place, place.y.second, z) : sum;
}

HELPER float4 filter(image_info image, uint sampler, float4 at, uint axes)
{
    struct place place = locate_all(image, sampler, at, axes);
    if (!(sampler & WEFT_SAMPLER_FILTER_LINEAR))
        return finish(image, decode(image, fetch_nearest(image, place)));
    float4 sum = add_slice(-0.0f, 1 - place.z.weight, image, place, place.z.first, axes);
    return finish(image, axes & AXIS_Z ? add_slice(sum, place.z.weight, image, place, place.z.second, axes) : sum);
}

float4 __weft_late_sample_floats(image_info given, uint3 format, uint sampler, float4 at, uint axes)
{
    struct weft_image copy;
    return filter(with_format(given, format, &copy), sampler, at, axes & ~AXIS_Z);
}

/* Apart, so that other programs need not read a filter of eight pixels. */
float4 __weft_late_sample_volume(image_info given, uint3 format, uint sampler, float4 at)
{
    struct weft_image copy;
    return filter(with_format(given, format, &copy), sampler, at, AXIS_Y | AXIS_Z);
}

/* Integers are never filtered. */
uint4 __weft_late_sample_integers(image_info given, uint3 format, uint sampler, float4 at, uint axes)
{
    struct weft_image copy;
    image_info image = with_format(given, format, &copy);
    struct place place = locate_all(image, sampler & ~WEFT_SAMPLER_FILTER_LINEAR, at, axes);
    uint4 channels = unpack(image, fetch_nearest(image, place));
    return rearrange(channels, order_of(image)->stored_as, 1);
}
