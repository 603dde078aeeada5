/* Events as the application sees them: creation, callbacks and queries. */
#include "CL/queue/event.h"

#include "CL/observe/observe.h"
#include "CL/reply.h"

#include <stdlib.h>
#include <string.h>

struct weft_lock *weft_event_lock(cl_event event)
{
    static struct weft_lock user_events;
    return event->queue ? &event->queue->lock : &user_events;
}

static void destroy_event(void *object)
{
    cl_event event = object;
    for (struct weft_event_callback *callback = event->callbacks, *next; callback; callback = next) {
        next = callback->next;
        free(callback);
    }
    weft_release(event->opener);
    cl_command_queue queue = event->queue;
    void *owner = queue ? (void *)queue : event->context;
    free(queue ? atomic_exchange(&queue->spare_event, event) : event);
    weft_release(owner);
}

cl_event weft_event_create(cl_command_queue queue, cl_command_type type)
{
    cl_event event = atomic_exchange(&queue->spare_event, nullptr);
    if (!event && !(event = malloc(sizeof *event)))
        return nullptr;
    memset(event, 0, offsetof(struct _cl_event, job.driver));
    weft_object_init(&event->object, WEFT_EVENT, destroy_event);
    event->queue = weft_retain(queue);
    event->context = queue->context;
    event->type = type;
    atomic_init(&event->status, CL_SUBMITTED);
    event->job.timed = queue->flags & CL_QUEUE_PROFILING_ENABLE || weft_observes_commands;
    if (event->job.timed)
        event->queued_at = weft_now();
    return event;
}

cl_event clCreateUserEvent(cl_context context, cl_int *error)
{
    if (!weft_is(context, WEFT_CONTEXT))
        return weft_null_with(error, weft_invalid(WEFT_CONTEXT));
    cl_event event = weft_object_create(sizeof *event, WEFT_EVENT, destroy_event);
    if (!event)
        return weft_null_with(error, weft_no_memory());
    event->context = weft_retain(context);
    event->type = CL_COMMAND_USER;
    event->status = CL_SUBMITTED;
    return weft_created(event, CL_SUCCESS, error);
}

cl_int clSetUserEventStatus(cl_event event, cl_int status)
{
    if (!weft_is(event, WEFT_EVENT) || event->queue)
        return weft_fail(CL_INVALID_EVENT, "the handle is not a user event");
    if (status > CL_COMPLETE)
        return weft_fail(CL_INVALID_VALUE, "the status must be CL_COMPLETE or negative");
    if (!weft_user_event_end(event, status))
        return weft_fail(CL_INVALID_OPERATION, "the status was set before");
    weft_deferred_settle();
    return CL_SUCCESS;
}

cl_int clRetainEvent(cl_event event)
{
    return weft_api_retain(event, WEFT_EVENT);
}

cl_int clReleaseEvent(cl_event event)
{
    return weft_api_release(event, WEFT_EVENT);
}

static void run_callback(struct weft_deferred *call)
{
    struct weft_event_callback *callback = (struct weft_event_callback *)call;
    callback->function(callback->event, callback->status, callback->data);
    weft_release(callback->event);
    free(callback);
}

static void make_due(struct weft_event_callback *callback, cl_int status)
{
    if (status < 0)
        callback->status = status;
    weft_retain(callback->event);
}

void weft_event_defer_callbacks(cl_event event)
{
    cl_int status = event->status;
    struct weft_event_callback *kept = nullptr, *due[CL_RUNNING + 1] = {};
    /* The list is newest first, so each list of those due comes out oldest first. */
    for (struct weft_event_callback *callback = event->callbacks, *next; callback; callback = next) {
        next = callback->next;
        struct weft_event_callback **list = status <= callback->status ? &due[callback->status] : &kept;
        callback->next = *list;
        *list = callback;
    }
    event->callbacks = nullptr;
    for (struct weft_event_callback *next; kept; kept = next) {
        next = kept->next;
        kept->next = event->callbacks;
        event->callbacks = kept;
    }
    for (int awaited = CL_RUNNING; awaited >= CL_COMPLETE; awaited--) {
        for (struct weft_event_callback *callback = due[awaited], *next; callback; callback = next) {
            next = callback->next;
            make_due(callback, status);
            weft_defer(&callback->deferred);
        }
    }
}

cl_int clSetEventCallback(cl_event event, cl_int awaited, void (*function)(cl_event, cl_int, void *), void *data)
{
    if (!weft_is(event, WEFT_EVENT))
        return weft_invalid(WEFT_EVENT);
    if (!function || awaited < CL_COMPLETE || awaited > CL_SUBMITTED)
        return weft_fail(CL_INVALID_VALUE, "the callback is NULL, or %d is not a status to wait for", awaited);
    struct weft_event_callback *callback = malloc(sizeof *callback);
    if (!callback)
        return weft_no_memory();
    *callback = (struct weft_event_callback){{run_callback, nullptr}, event, awaited, function, data, nullptr};
    cl_int status = event->status;
    if (status <= awaited) {
        make_due(callback, status);
        run_callback(&callback->deferred);
        return CL_SUCCESS;
    }
    if (!weft_deferred_prepare()) {
        free(callback);
        return weft_fail(CL_OUT_OF_RESOURCES, "the thread for callbacks could not be started");
    }
    weft_queue_flush(event->queue);
    weft_lock(weft_event_lock(event));
    callback->next = event->callbacks;
    event->callbacks = callback;
    if (event->status <= awaited)
        weft_event_defer_callbacks(event);
    weft_unlock(weft_event_lock(event));
    return CL_SUCCESS;
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t capacity, void *value, size_t *size)
{
    if (!weft_is(event, WEFT_EVENT))
        return weft_invalid(WEFT_EVENT);
    const struct weft_reply *out = &(struct weft_reply){capacity, value, size};
    switch (name) {
    case CL_EVENT_COMMAND_QUEUE: return WEFT_REPLY(out, cl_command_queue, event->spans_queues ? nullptr : event->queue);
    case CL_EVENT_CONTEXT: return WEFT_REPLY(out, cl_context, event->context);
    case CL_EVENT_COMMAND_TYPE: return WEFT_REPLY(out, cl_command_type, event->type);
    case CL_EVENT_REFERENCE_COUNT: return WEFT_REPLY(out, cl_uint, weft_api_refs(event));
    case CL_EVENT_COMMAND_EXECUTION_STATUS: {
        cl_int status = event->status;
        if (status > CL_COMPLETE)
            weft_queue_flush(event->queue);
        if (status > CL_COMPLETE && event->queue && event->queue->is_stranded)
            status = weft_check_not_stranded(event->queue);
        return WEFT_REPLY(out, cl_int, status);
    }
    default: return weft_unknown_query(name);
    }
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t capacity, void *value, size_t *size)
{
    if (!weft_is(event, WEFT_EVENT))
        return weft_invalid(WEFT_EVENT);
    cl_event first = event->opener ? event->opener : event;
    if (!first->queue || !(first->queue->flags & CL_QUEUE_PROFILING_ENABLE) || event->status != CL_COMPLETE)
        return weft_fail(CL_PROFILING_INFO_NOT_AVAILABLE, "the event is not a completed command of a profiling queue");
    const struct weft_reply *out = &(struct weft_reply){capacity, value, size};
    switch (name) {
    /* A command is submitted as it is queued. */
    case CL_PROFILING_COMMAND_QUEUED:
    case CL_PROFILING_COMMAND_SUBMIT: return WEFT_REPLY(out, cl_ulong, first->queued_at);
    case CL_PROFILING_COMMAND_START: return WEFT_REPLY(out, cl_ulong, first->job.started);
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE: return WEFT_REPLY(out, cl_ulong, event->job.ended);
    default: return weft_unknown_query(name);
    }
}
