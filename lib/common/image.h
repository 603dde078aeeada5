/* An image as kernels see it: in place in the argument block. Both C and OpenCL C include this file. */
#pragma once

#ifdef __OPENCL_C_VERSION__
typedef unsigned int weft_u32;
typedef unsigned long weft_u64;
#else
#include <stdint.h>
typedef uint32_t weft_u32;
typedef uint64_t weft_u64;
#endif

/* Pixel (x, y, z) is at data + x * pixel_size + y * row_pitch + z * slice_pitch. The layer of an array is always z,
 * also in a 1D array. Only the alignment of one channel can be relied on, since the memory may be the application's. */
struct weft_image {
    weft_u64 data; /* A device address. */
    weft_u64 row_pitch, slice_pitch;
    weft_u32 width, height, depth; /* 1 where the type has no such dimension. An array's size is its depth. */
    weft_u32 pixel_size;
    weft_u32 channel_order; /* A CL_ value, which equals its CLK_ twin. */
    weft_u32 channel_type;  /* Likewise. */
};

/* An image's format and sizes are limited so that coordinates fit an int. */
enum {
    WEFT_MAX_IMAGE_2D = 32768,
    WEFT_MAX_IMAGE_3D = 16384,
    WEFT_MAX_IMAGE_ARRAY = 2048,
    WEFT_MAX_IMAGE_BUFFER = 1 << 28,
};

/* A sampler is the union of one value from each group. They equal OpenCL C's CLK_ constants. */
enum {
    WEFT_SAMPLER_NORMALIZED = 0x1,

    WEFT_SAMPLER_ADDRESS_NONE = 0x0,
    WEFT_SAMPLER_ADDRESS_CLAMP_TO_EDGE = 0x2,
    WEFT_SAMPLER_ADDRESS_CLAMP = 0x4,
    WEFT_SAMPLER_ADDRESS_REPEAT = 0x6,
    WEFT_SAMPLER_ADDRESS_MIRRORED_REPEAT = 0x8,
    WEFT_SAMPLER_ADDRESS_MASK = 0xe,

    WEFT_SAMPLER_FILTER_NEAREST = 0x10,
    WEFT_SAMPLER_FILTER_LINEAR = 0x20,
};
