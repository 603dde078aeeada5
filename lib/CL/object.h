/* The header that every OpenCL object starts with, and lifetimes. Include this file first in lib/CL.
 *
 * Entry points are defined under their OpenCL names and listed in entry_points.h. They never call each other through
 * the loader, and the library exports only the ICD's own. */
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_1_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <weft/opencl.h>

#include "common/log.h"

#include <stdint.h>

/* Unlikely values, so that a stray pointer is seldom taken for an object. */
enum weft_kind {
    WEFT_DEAD = 0x57ef7000,
    WEFT_PLATFORM,
    WEFT_DEVICE,
    WEFT_CONTEXT,
    WEFT_QUEUE,
    WEFT_MEM,
    WEFT_SAMPLER,
    WEFT_PROGRAM,
    WEFT_KERNEL,
    WEFT_EVENT,
    WEFT_COMMAND_BUFFER,
    WEFT_MUTABLE_COMMAND,
};

struct weft_destructor_callback;
struct weft_living;

struct weft_object {
    const void *dispatch;
    void *dispatch_data; /* The loader's, under cl_khr_icd 2. */
    enum weft_kind kind;
    /* The application's references together hold one of `refs`, which decides destruction. */
    atomic_uint api_refs, refs;
    uint32_t id;                   /* For logs and traces; 0 when both are off. */
    void (*destroy)(void *object); /* Accepts a half-built object, and frees it. Runs with no lock held. */
    _Atomic(struct weft_destructor_callback *) callbacks;
    struct weft_living *living; /* Its entry in the list that WEFT_LOG=objects keeps. */
};

/* A zeroed object of `size` bytes with one application reference, or null. `destroy` ends with free(). To abandon a
 * half-built one, call weft_release(). */
void *weft_object_create(size_t size, enum weft_kind kind, void (*destroy)(void *object));
void weft_object_init(struct weft_object *object, enum weft_kind kind, void (*destroy)(void *object));

static inline bool weft_is(const void *handle, enum weft_kind kind)
{
    return handle && ((const struct weft_object *)handle)->kind == kind;
}

/* Internal references. Both accept null. Release with no lock held. */
static inline void *weft_retain(void *handle)
{
    if (handle)
        atomic_fetch_add_explicit(&((struct weft_object *)handle)->refs, 1, memory_order_relaxed);
    return handle;
}

void weft_object_destroy(struct weft_object *object);

static inline void weft_release(void *handle)
{
    struct weft_object *object = handle;
    if (object && atomic_fetch_sub_explicit(&object->refs, 1, memory_order_acq_rel) == 1)
        weft_object_destroy(object);
}

/* For tables that point to objects without holding them: fails if destruction has begun. */
bool weft_try_retain(void *handle);

/* The whole of clRetainX and clReleaseX, the check of the handle included. */
cl_int weft_api_retain(void *handle, enum weft_kind kind);
cl_int weft_api_release(void *handle, enum weft_kind kind);

static inline cl_uint weft_api_refs(const void *handle)
{
    return ((const struct weft_object *)handle)->api_refs;
}

/* Logs that a handle is not of this kind, and returns the error code for that. */
#define weft_invalid(kind) weft_invalid_in(__func__, kind)
[[gnu::cold]] cl_int weft_invalid_in(const char *function, enum weft_kind kind);

/* The whole of clSetMemObjectDestructorCallback and its like. Callbacks run once, newest first, before `destroy`, and
 * never on a thread that is completing a command. */
typedef void weft_destructor(void *handle, void *data);
cl_int weft_add_destructor_callback(void *handle, enum weft_kind kind, weft_destructor *function, void *data);

/* Ends a function that creates an object: stores `code` through `error`, which may be null, and returns the object,
 * or on failure releases it and returns null. */
void *weft_created(void *handle, cl_int code, cl_int *error);

#define weft_no_memory() weft_fail(CL_OUT_OF_HOST_MEMORY, "an allocation failed")

const char *weft_kind_name(enum weft_kind kind);

/* A copy on the heap, or null. */
void *weft_duplicate(const void *bytes, size_t size);
