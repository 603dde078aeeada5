/* Programs, and what each device has of one. */
#pragma once

#include "CL/context.h"

/* A program's state on one device. */
struct weft_program_build {
    cl_device_id device;
    cl_build_status status;
    char *options;
    struct weft_bytes log;
    struct weft_module *module;     /* From the application's binary or the last build; null if that failed. */
    struct weft_instance *instance; /* Set once an executable is built. */
};

enum weft_program_origin { WEFT_FROM_SOURCE, WEFT_FROM_IL, WEFT_FROM_BINARY, WEFT_FROM_LINK };

struct _cl_program {
    struct weft_object object;
    cl_context context;
    enum weft_program_origin origin;
    struct weft_bytes text; /* The source or the IL. */
    struct weft_program_build *builds;
    cl_uint device_count;

    struct weft_lock lock;            /* Guards what follows, and the builds. */
    struct weft_bytes specialization; /* As WEFT_INPUT_SPIRV_CONSTANTS has them. */
    unsigned kernel_count;            /* While there are any, the builds do not change. */
    bool is_building;
};

/* Counts one more kernel of a program that has an executable, or gives CL_INVALID_PROGRAM_EXECUTABLE. Until the
 * matching detach, the program cannot be built again, and weft_program_instance() may be used without the lock. */
cl_int weft_program_attach_kernel(cl_program program);
void weft_program_detach_kernel(cl_program program);

/* Returns null unless an executable is built for `device`, or for the device that it was split from. */
struct weft_instance *weft_program_instance(cl_program program, cl_device_id device);

/* A program for these devices with nothing in it yet, or null. */
cl_program weft_program_create(cl_context context, enum weft_program_origin origin, cl_uint device_count,
                               const cl_device_id *devices);

/* The state for `device`, or for its nearest ancestor that has one, or null. */
struct weft_program_build *weft_program_find_build(cl_program program, cl_device_id device);

/* Frees all that a build holds but its device. */
void weft_program_build_clear(struct weft_program_build *build);

/* Checks a list, which may be empty, of devices that a program is to be made for. */
cl_int weft_check_program_devices(cl_context context, cl_uint count, const cl_device_id *devices);

/* As weft_fail(), with the first error in a build log as the sentence. */
#define weft_fail_with_log(code, log) weft_fail_with_log_in(__func__, code, log)
cl_int weft_fail_with_log_in(const char *function, cl_int code, const struct weft_bytes *log);
