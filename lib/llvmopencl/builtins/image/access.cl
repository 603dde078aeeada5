/* The overloads of read_image and write_image. */
#include "sample.h"
#include "store.h"

/* Each takes a vector type of four elements, and gives `at` as (x, y, z or layer, unused). */
#define ROW(V) (V)(at, 0, 0, 0)
#define ROWS(V) (V)(at.x, 0, at.y, 0)
#define PLANE(V) (V)(at, 0, 0)
#define VOLUME(V) at

/* Each turns what the general read gives into one function's result. */
#define FLOATS(value) value
#define HALVES(value) __builtin_convertvector(value, half4)
#define DEPTH(value) value.x

#define SAMPLER_BITS (uint)(size_t) unwrap(sampler)

#define DEFINE_PLAIN_READ(function, R, kind, result, access, type, n, spread, axes)                                   \
    BUILTIN R function(access type image, int##n at)                                                                  \
    {                                                                                                                 \
        return result(__weft_late_read_##kind(describe(image), format_of(describe(image)), WEFT_SAMPLER_ADDRESS_NONE, \
                                              spread(int4), axes));                                                   \
    }

#define DEFINE_PLAIN_READS(function, R, kind, result, ...)               \
    DEFINE_PLAIN_READ(function, R, kind, result, read_only, __VA_ARGS__) \
    DEFINE_PLAIN_READ(function, R, kind, result, read_write, __VA_ARGS__)

#define DEFINE_ALL_READS(function, R, kind, result, type, n, spread, axes)                                             \
    DEFINE_PLAIN_READS(function, R, kind, result, type, n, spread, axes)                                               \
    BUILTIN R function(read_only type image, sampler_t sampler, int##n at)                                             \
    {                                                                                                                  \
        return result(                                                                                                 \
            __weft_late_read_##kind(describe(image), format_of(describe(image)), SAMPLER_BITS, spread(int4), axes));   \
    }                                                                                                                  \
    BUILTIN R function(read_only type image, sampler_t sampler, float##n at)                                           \
    {                                                                                                                  \
        return result(sample_##kind(describe(image), format_of(describe(image)), SAMPLER_BITS, spread(float4), axes)); \
    }

#define DEFINE_WRITE(function, C, kind, value, access, type, n, spread)                             \
    BUILTIN void function(access type image, int##n at, C colour)                                   \
    {                                                                                               \
        __weft_late_write_##kind(describe(image), format_of(describe(image)), spread(int4), value); \
    }

#define DEFINE_WRITES(function, C, kind, value, type, n, spread)        \
    DEFINE_WRITE(function, C, kind, value, write_only, type, n, spread) \
    DEFINE_WRITE(function, C, kind, value, read_write, type, n, spread)

#define DEFINE_COLOUR_IMAGE(DEFINE_READS, type, n, spread, axes)                                         \
    DEFINE_READS(read_imagef, float4, floats, FLOATS, type, n, spread, axes)                             \
    DEFINE_READS(read_imageh, half4, floats, HALVES, type, n, spread, axes)                              \
    DEFINE_READS(read_imagei, int4, integers, as_int4, type, n, spread, axes)                            \
    DEFINE_READS(read_imageui, uint4, integers, as_uint4, type, n, spread, axes)                         \
    DEFINE_WRITES(write_imagef, float4, floats, colour, type, n, spread)                                 \
    DEFINE_WRITES(write_imageh, half4, floats, __builtin_convertvector(colour, float4), type, n, spread) \
    DEFINE_WRITES(__write_image_integers, int4, integers, colour, type, n, spread)                       \
    DEFINE_WRITES(write_imagei, int4, signed, colour, type, n, spread)                                   \
    DEFINE_WRITES(write_imageui, uint4, unsigned, colour, type, n, spread)

#define DEFINE_DEPTH_IMAGE(type, n, spread, axes)                              \
    DEFINE_ALL_READS(read_imagef, float, floats, DEPTH, type, n, spread, axes) \
    DEFINE_WRITES(write_imagef, float, floats, colour, type, n, spread)

DEFINE_COLOUR_IMAGE(DEFINE_PLAIN_READS, image1d_buffer_t, , ROW, 0)
DEFINE_COLOUR_IMAGE(DEFINE_ALL_READS, image1d_t, , ROW, 0)
DEFINE_COLOUR_IMAGE(DEFINE_ALL_READS, image1d_array_t, 2, ROWS, LAYERS)
DEFINE_COLOUR_IMAGE(DEFINE_ALL_READS, image2d_t, 2, PLANE, AXIS_Y)
DEFINE_COLOUR_IMAGE(DEFINE_ALL_READS, image2d_array_t, 4, VOLUME, AXIS_Y | LAYERS)
DEFINE_COLOUR_IMAGE(DEFINE_ALL_READS, image3d_t, 4, VOLUME, AXIS_Y | AXIS_Z)
DEFINE_DEPTH_IMAGE(image2d_depth_t, 2, PLANE, AXIS_Y)
DEFINE_DEPTH_IMAGE(image2d_array_depth_t, 4, VOLUME, AXIS_Y | LAYERS)
