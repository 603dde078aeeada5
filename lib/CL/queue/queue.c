/* Creating and querying command queues, and what becomes of them in a child of fork(). */
#include "CL/command.h"
#include "CL/nested/family.h"
#include "CL/observe/observe.h"
#include "CL/properties.h"
#include "CL/reply.h"
#include "common/extensions.h"

#include <pthread.h>
#include <stdlib.h>
#include <utlist.h>

static const cl_command_queue_properties host_flags =
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

static struct weft_lock queues_lock;
static cl_command_queue queues; /* Holds no references. */

static void lock_all(void)
{
    cl_command_queue queue;
    weft_lock(&queues_lock);
    DL_FOREACH (queues, queue)
        weft_lock(&queue->lock);
}

static void unlock_all(void)
{
    cl_command_queue queue;
    DL_FOREACH (queues, queue)
        weft_unlock(&queue->lock);
    weft_unlock(&queues_lock);
}

static void strand_busy_queues(void)
{
    cl_command_queue queue;
    DL_FOREACH (queues, queue)
        queue->is_stranded |= queue->unfinished != nullptr;
    unlock_all();
}

static void watch_forks(void)
{
    pthread_atfork(lock_all, unlock_all, strand_busy_queues);
}

void weft_context_finish(cl_context context)
{
    cl_command_queue queue, finished = nullptr;
    weft_lock(&queues_lock);
    DL_FOREACH (queues, queue) {
        if (queue->context != context || !weft_try_retain(queue))
            continue;
        weft_unlock(&queues_lock);
        weft_release(finished);
        weft_queue_finish(queue);
        finished = queue; /* Held, so that it stays in the list. */
        weft_lock(&queues_lock);
    }
    weft_unlock(&queues_lock);
    weft_release(finished);
}

static void destroy_queue(void *object)
{
    cl_command_queue queue = object;
    if (queue->stream) {
        weft_lock(&queues_lock);
        DL_DELETE(queues, queue);
        weft_unlock(&queues_lock);
        queue->device->driver->ops->close_stream(queue->stream);
    }
    weft_release(queue->device);
    weft_release(queue->context);
    weft_observe_queue_end(queue);
    free(queue->spare_event);
    free(queue->spare_command);
    free(queue->properties);
    free(queue);
}

static bool has_device_queues(cl_device_id device)
{
    return weft_has_extension(device->driver->family, "__opencl_c_device_enqueue");
}

static cl_queue_properties size_of(cl_command_queue queue)
{
    return weft_property(queue->properties, CL_QUEUE_SIZE, WEFT_DEVICE_QUEUE_PREFERRED_SIZE);
}

/* With queues_lock held. */
static cl_command_queue find_default(cl_context context, cl_device_id device)
{
    cl_command_queue queue;
    DL_FOREACH (queues, queue)
        if (queue->is_default && queue->context == context && queue->device == device && weft_api_refs(queue))
            break;
    return queue;
}

cl_command_queue weft_default_device_queue(cl_context context, cl_device_id device)
{
    weft_lock(&queues_lock);
    cl_command_queue queue = find_default(context, device);
    weft_unlock(&queues_lock);
    return queue;
}

/* Asking for a second default queue gives the first again. */
static cl_command_queue become_or_share_default(cl_command_queue queue)
{
    weft_lock(&queues_lock);
    cl_command_queue first = find_default(queue->context, queue->device);
    bool shares = first && weft_api_retain(first, WEFT_QUEUE) == CL_SUCCESS;
    queue->is_default = !shares;
    weft_unlock(&queues_lock);
    if (shares)
        weft_release(queue);
    return shares ? first : queue;
}

static cl_int check_flags(cl_command_queue queue)
{
    cl_command_queue_properties flags = queue->flags;
    if (flags & ~(host_flags | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT))
        return weft_fail(CL_INVALID_VALUE, "0x%lx has bits that are not queue properties", (unsigned long)flags);
    if ((flags & CL_QUEUE_ON_DEVICE_DEFAULT && !(flags & CL_QUEUE_ON_DEVICE)) ||
        (flags & CL_QUEUE_ON_DEVICE && !(flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)))
        return weft_fail(CL_INVALID_VALUE, "a default queue must be on the device, and a queue there out of order");
    if (flags & CL_QUEUE_ON_DEVICE && !has_device_queues(queue->device))
        return weft_fail(CL_INVALID_QUEUE_PROPERTIES, "the device has no queues of its own");
    if (size_of(queue) > WEFT_DEVICE_QUEUE_MAX_SIZE)
        return weft_fail(CL_INVALID_VALUE, "a queue on the device has at most %d bytes", WEFT_DEVICE_QUEUE_MAX_SIZE);
    return CL_SUCCESS;
}

static cl_int read_properties(cl_command_queue queue, const cl_queue_properties *properties)
{
    static const cl_properties known[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE, 0};
    cl_int error = weft_check_properties(properties, known, CL_INVALID_VALUE);
    if (error)
        return error;
    queue->flags = weft_property(properties, CL_QUEUE_PROPERTIES, 0);
    if (weft_find_property(properties, CL_QUEUE_SIZE) && !(queue->flags & CL_QUEUE_ON_DEVICE))
        return weft_fail(CL_INVALID_VALUE, "only a queue on the device has a size");
    return weft_copy_properties(properties, &queue->properties, &queue->property_count);
}

static cl_int open_queue(cl_command_queue queue)
{
    cl_int error = queue->device->driver->ops->open_stream(queue->device->driver, &queue->stream);
    if (error)
        return error;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    weft_lock(&queues_lock);
    DL_APPEND(queues, queue);
    weft_unlock(&queues_lock);
    return CL_SUCCESS;
}

static cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                                     const cl_queue_properties *properties, cl_int *error)
{
    if (!weft_is(context, WEFT_CONTEXT))
        return weft_null_with(error, weft_invalid(WEFT_CONTEXT));
    if (weft_context_device_index(context, device) < 0)
        return weft_fail_null(error, CL_INVALID_DEVICE, "the handle is not a device of the context");
    cl_command_queue queue = weft_object_create(sizeof *queue, WEFT_QUEUE, destroy_queue);
    if (!queue)
        return weft_null_with(error, weft_no_memory());
    queue->context = weft_retain(context);
    queue->device = weft_retain(device);
    queue->flags = flags;
    cl_int code = properties ? read_properties(queue, properties) : CL_SUCCESS;
    if (!code && !(code = check_flags(queue)))
        code = open_queue(queue);
    if (!code && queue->flags & CL_QUEUE_ON_DEVICE_DEFAULT)
        queue = become_or_share_default(queue);
    return weft_created(queue, code, error);
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties, cl_int *error)
{
    return create_queue(context, device, 0, properties, error);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                                      cl_int *error)
{
    if (flags & ~host_flags)
        return weft_fail_null(error, CL_INVALID_VALUE, "0x%lx has bits that this call does not take",
                              (unsigned long)flags);
    return create_queue(context, device, flags, nullptr, error);
}

cl_int clRetainCommandQueue(cl_command_queue queue)
{
    return weft_api_retain(queue, WEFT_QUEUE);
}

cl_int clReleaseCommandQueue(cl_command_queue queue)
{
    return weft_api_release(queue, WEFT_QUEUE);
}

/* As in OpenCL 1.0, no other thread may be using the queue. */
cl_int clSetCommandQueueProperty(cl_command_queue queue, cl_command_queue_properties flags, cl_bool enable,
                                 cl_command_queue_properties *previous)
{
    cl_int error = weft_check_queue(queue);
    if (error)
        return error;
    if (flags & ~host_flags)
        return weft_fail(CL_INVALID_VALUE, "0x%lx has bits that are not queue properties", (unsigned long)flags);
    if (previous)
        *previous = queue->flags;
    cl_command_queue_properties changed = enable ? queue->flags | flags : queue->flags & ~flags;
    if (changed != queue->flags) {
        weft_queue_finish(queue);
        queue->flags = changed;
    }
    return CL_SUCCESS;
}

cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device, cl_command_queue queue)
{
    if (!weft_is(context, WEFT_CONTEXT))
        return weft_invalid(WEFT_CONTEXT);
    if (weft_context_device_index(context, device) < 0)
        return weft_fail(CL_INVALID_DEVICE, "the handle is not a device of the context");
    if (!has_device_queues(device))
        return weft_fail(CL_INVALID_OPERATION, "the device has no queues of its own");
    if (!weft_is(queue, WEFT_QUEUE) || !(queue->flags & CL_QUEUE_ON_DEVICE) || queue->context != context ||
        queue->device != device)
        return weft_fail(CL_INVALID_COMMAND_QUEUE, "the handle is not a queue on this device in this context");
    weft_lock(&queues_lock);
    cl_command_queue before = find_default(context, device);
    if (before)
        before->is_default = false;
    queue->is_default = true;
    weft_unlock(&queues_lock);
    return CL_SUCCESS;
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info name, size_t capacity, void *value,
                             size_t *size)
{
    if (!weft_is(queue, WEFT_QUEUE))
        return weft_invalid(WEFT_QUEUE);
    const struct weft_reply *out = &(struct weft_reply){capacity, value, size};
    switch (name) {
    case CL_QUEUE_CONTEXT: return WEFT_REPLY(out, cl_context, queue->context);
    case CL_QUEUE_DEVICE: return WEFT_REPLY(out, cl_device_id, queue->device);
    case CL_QUEUE_REFERENCE_COUNT: return WEFT_REPLY(out, cl_uint, weft_api_refs(queue));
    case CL_QUEUE_PROPERTIES: return WEFT_REPLY(out, cl_command_queue_properties, queue->flags);
    case CL_QUEUE_PROPERTIES_ARRAY:
        return weft_reply_bytes(out, queue->properties, queue->property_count * sizeof *queue->properties);
    case CL_QUEUE_DEVICE_DEFAULT:
        return WEFT_REPLY(out, cl_command_queue, weft_default_device_queue(queue->context, queue->device));
    case CL_QUEUE_SIZE:
        if (!(queue->flags & CL_QUEUE_ON_DEVICE))
            return weft_fail(CL_INVALID_COMMAND_QUEUE, "only a queue on the device has a size");
        return WEFT_REPLY(out, cl_uint, size_of(queue));
    default: return weft_unknown_query(name);
    }
}
