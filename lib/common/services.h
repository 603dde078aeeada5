/* What a kernel on the CPU may ask of the runtime, from any thread. Both C and OpenCL C include this file. */
#pragma once

#include "image.h"

#ifdef __OPENCL_C_VERSION__
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable
#endif

#define WEFT_NULL_EVENT (~(weft_u64)0) /* CLK_NULL_EVENT */

/* Each stands for the OpenCL C function of that name. */
enum weft_call_kind {
    WEFT_GET_DEFAULT_QUEUE,
    WEFT_ENQUEUE_KERNEL,
    WEFT_ENQUEUE_MARKER,
    WEFT_CREATE_USER_EVENT,
    WEFT_RETAIN_EVENT,
    WEFT_RELEASE_EVENT,
    WEFT_SET_USER_EVENT_STATUS,
    WEFT_CAPTURE_EVENT_PROFILING_INFO,
    WEFT_GET_KERNEL_WORK_GROUP_SIZE,
    WEFT_GET_KERNEL_PREFERRED_MULTIPLE,
    WEFT_GET_KERNEL_SUB_GROUP_SIZE,
    WEFT_GET_KERNEL_SUB_GROUP_COUNT,
};

/* The arguments of one such call. Handles and addresses are numbers, and what the function does not take is 0. */
struct weft_call {
    weft_u64 kind;
    weft_u64 queue;
    weft_u64 range;              /* The address of an ndrange_t. */
    weft_u64 kernel_name, block; /* The addresses of an internal kernel's name and of a block literal. */
    weft_u64 local_count, local_sizes;
    weft_u64 wait_count, waits;
    weft_u64 event, status;
    weft_u64 result; /* Where a new event or profiling information goes. */
};

struct weft_kernel_services {
    /* Prints a record (printf_record.h), and returns what printf does. */
    int (*print)(const weft_u64 *record);
    /* Does not return. */
    void (*trap)(void);
    /* Returns what the call's function does. Only kernels whose reflection says that they enqueue use it. */
    weft_u64 (*serve)(const struct weft_kernel_services *services, const struct weft_call *call);
#ifndef __OPENCL_C_VERSION__
    const void *arguments; /* With `serve`: an argument block that lasts until the kernel's descendants have ended. */
    /* The functions of turns.h. */
    void (*run_in_turns)(void (*region)(void *context), void *context);
    int (*claim)(void);
    void (*yield)(void);
#endif
};

#ifndef __OPENCL_C_VERSION__
#include "kernel_abi.h"

/* For kernels that enqueue nothing. */
extern const struct weft_kernel_services weft_basic_services;

/* Calls a kernel's entry point. Returns false if a work-item trapped, which abandons the rest of the box. */
bool weft_run_entry(weft_cpu_entry *entry, const void *arguments, const struct weft_launch *launch,
                    const struct weft_box *box, void *scratch);
#endif
