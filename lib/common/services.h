/* What a kernel on the CPU may ask of the runtime, from any thread. Both C and OpenCL C include this file. */
#pragma once

#include "image.h"

#ifdef __OPENCL_C_VERSION__
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
#endif

struct weft_kernel_services {
    /* Prints a record (printf_record.h), and returns what printf does. */
    int (*print)(const weft_u64 *record);
};

#ifndef __OPENCL_C_VERSION__
/* For kernels that enqueue nothing. */
extern const struct weft_kernel_services weft_basic_services;
#endif
