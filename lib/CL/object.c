#include "CL/object.h"

#include "CL/context.h"
#include "CL/deferred.h"
#include "CL/dispatch.h"
#include "CL/observe/observe.h"

#include <stdlib.h>
#include <string.h>

struct weft_destructor_callback {
    struct weft_deferred deferred;
    struct weft_object *object;
    weft_destructor *function;
    void *data;
    struct weft_destructor_callback *older;
};

#define KIND(kind) [kind - WEFT_DEAD]
static const struct {
    const char *name;
    cl_int invalid;
} kinds[] = {
    KIND(WEFT_PLATFORM) = {"platform", CL_INVALID_PLATFORM},
    KIND(WEFT_DEVICE) = {"device", CL_INVALID_DEVICE},
    KIND(WEFT_CONTEXT) = {"context", CL_INVALID_CONTEXT},
    KIND(WEFT_QUEUE) = {"command queue", CL_INVALID_COMMAND_QUEUE},
    KIND(WEFT_MEM) = {"memory object", CL_INVALID_MEM_OBJECT},
    KIND(WEFT_SAMPLER) = {"sampler", CL_INVALID_SAMPLER},
    KIND(WEFT_PROGRAM) = {"program", CL_INVALID_PROGRAM},
    KIND(WEFT_KERNEL) = {"kernel", CL_INVALID_KERNEL},
    KIND(WEFT_EVENT) = {"event", CL_INVALID_EVENT},
    KIND(WEFT_COMMAND_BUFFER) = {"command buffer", CL_INVALID_COMMAND_BUFFER_KHR},
    KIND(WEFT_MUTABLE_COMMAND) = {"mutable command", CL_INVALID_MUTABLE_COMMAND_KHR},
};

const char *weft_kind_name(enum weft_kind kind)
{
    return kinds[kind - WEFT_DEAD].name;
}

cl_int weft_invalid_in(const char *function, enum weft_kind kind)
{
    cl_int code = kinds[kind - WEFT_DEAD].invalid;
    weft_log_failure(function, code, "the handle is not a valid %s", weft_kind_name(kind));
    return code;
}

void weft_object_init(struct weft_object *object, enum weft_kind kind, void (*destroy)(void *object))
{
    *object = (struct weft_object){.dispatch = weft_dispatch,
                                   .dispatch_data = weft_platform.object.dispatch_data,
                                   .kind = kind,
                                   .api_refs = 1,
                                   .refs = 1,
                                   .destroy = destroy};
    if (weft_observes_objects)
        weft_observe_creation(object);
}

void *weft_object_create(size_t size, enum weft_kind kind, void (*destroy)(void *object))
{
    struct weft_object *object = calloc(1, size);
    if (object)
        weft_object_init(object, kind, destroy);
    return object;
}

/* The callback's first parameter is really a handle of the object's own type. */
WEFT_CALLS_LOOSELY static void destroy_now(struct weft_object *object)
{
    for (struct weft_destructor_callback *callback = object->callbacks, *older; callback; callback = older) {
        older = callback->older;
        callback->function(object, callback->data);
        free(callback);
    }
    if (weft_observes_objects)
        weft_observe_destruction(object);
    object->kind = WEFT_DEAD;
    object->destroy(object);
}

static void destroy_deferred(struct weft_deferred *call)
{
    destroy_now(((struct weft_destructor_callback *)call)->object);
}

void weft_object_destroy(struct weft_object *object)
{
    struct weft_destructor_callback *newest = object->callbacks;
    if (newest && weft_scheduling)
        weft_defer(&newest->deferred);
    else
        destroy_now(object);
}

static bool step_unless_zero(atomic_uint *count, int step, unsigned *before)
{
    *before = atomic_load_explicit(count, memory_order_relaxed);
    while (*before && !atomic_compare_exchange_weak(count, before, *before + step))
        continue;
    return *before;
}

bool weft_try_retain(void *handle)
{
    unsigned before;
    return step_unless_zero(&((struct weft_object *)handle)->refs, 1, &before);
}

cl_int weft_api_retain(void *handle, enum weft_kind kind)
{
    if (!weft_is(handle, kind))
        return weft_invalid(kind);
    struct weft_object *object = handle;
    /* A query can hand back an object that only its children keep alive, and the application may then retain it. */
    unsigned before = object->api_refs++;
    if (!before && !weft_try_retain(object)) {
        object->api_refs--;
        return weft_invalid(kind);
    }
    if (weft_observes_objects)
        weft_observe_count(object, "retained", before + 1);
    return CL_SUCCESS;
}

cl_int weft_api_release(void *handle, enum weft_kind kind)
{
    struct weft_object *object = handle;
    unsigned before;
    if (!weft_is(handle, kind))
        return weft_invalid(kind);
    if (weft_observes_objects && object->api_refs)
        weft_observe_count(object, "released", object->api_refs - 1);
    if (!step_unless_zero(&object->api_refs, -1, &before))
        return weft_invalid(kind);
    if (before == 1)
        weft_release(object);
    return CL_SUCCESS;
}

cl_int weft_add_destructor_callback(void *handle, enum weft_kind kind, weft_destructor *function, void *data)
{
    if (!weft_is(handle, kind))
        return weft_invalid(kind);
    if (!function)
        return weft_fail(CL_INVALID_VALUE, "the callback is NULL");
    if (!weft_deferred_prepare())
        return weft_fail(CL_OUT_OF_RESOURCES, "the thread for callbacks could not be started");
    struct weft_destructor_callback *callback = malloc(sizeof *callback);
    if (!callback)
        return weft_no_memory();
    struct weft_object *object = handle;
    *callback =
        (struct weft_destructor_callback){{destroy_deferred, nullptr}, object, function, data, object->callbacks};
    while (!atomic_compare_exchange_weak(&object->callbacks, &callback->older, callback))
        continue;
    return CL_SUCCESS;
}

void *weft_created(void *handle, cl_int code, cl_int *error)
{
    if (error)
        *error = code;
    if (code == CL_SUCCESS)
        return handle;
    weft_release(handle);
    return nullptr;
}

void *weft_duplicate(const void *bytes, size_t size)
{
    void *copy = malloc(size ? size : 1);
    return copy && size ? memcpy(copy, bytes, size) : copy;
}
