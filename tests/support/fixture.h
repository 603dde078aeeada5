/* What most API tests need: a context, a queue, and helpers that fail the test if a call does. */
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <weft/opencl.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define OK(status) assert_int_equal(status, CL_SUCCESS)
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* ThreadSanitizer is slow enough that tests of sheer length are cut short under it. */
#if defined(__has_feature)
#define UNDER_THREAD_SANITIZER __has_feature(thread_sanitizer)
#define UNDER_SANITIZER (UNDER_THREAD_SANITIZER || __has_feature(address_sanitizer))
#else
#define UNDER_THREAD_SANITIZER 0
#define UNDER_SANITIZER 0
#endif

/* Defines a test that has no use for cmocka's state. */
#define TEST(name) static void name([[maybe_unused]] void **state)

/* An extension's function, with its proper type. */
#define EXTENSION(name) ((typeof(&name))look_up_extension(#name))
void *look_up_extension(const char *name);

extern cl_platform_id platform;
extern cl_device_id devices[], device; /* `device` is the first. */
extern cl_uint device_count;
extern cl_context context;     /* Of all devices. */
extern cl_command_queue queue; /* In order, on the first device. */

/* Group set-up and tear-down for the variables above. */
int open_context(void **state);
int close_context(void **state);

cl_command_queue make_queue(cl_device_id on, cl_command_queue_properties flags);
cl_mem make_buffer(cl_mem_flags flags, size_t size, void *host);
cl_event make_user_event(void);
void read_buffer(cl_mem buffer, size_t size, void *host);

/* Both print the build log on failure. */
cl_program build_program(const char *source, const char *options);
cl_kernel build_kernel(const char *source, const char *options, const char *name);

#define SET_ARGUMENT(kernel, index, value) \
    OK(clSetKernelArg(kernel, index, sizeof(typeof(value)), &(typeof(value)){value}))

/* The parameters that end an enqueue call with no wait list and no event. */
#define NO_EVENTS 0, nullptr, nullptr

#define RELEASE_MEMORY(...) release_memory((cl_mem[]){__VA_ARGS__, nullptr})
void release_memory(const cl_mem *objects);
