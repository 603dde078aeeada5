/* Blocking until commands have ended. The waiting thread first offers itself to the driver. */
#include "CL/queue/event.h"

struct event_wait {
    struct weft_wait wait;
    cl_event event;
};

static bool has_ended(const struct weft_wait *wait)
{
    return weft_event_has_ended(((const struct event_wait *)wait)->event);
}

cl_int weft_check_not_stranded(cl_command_queue queue)
{
    if (queue && queue->is_stranded)
        return weft_fail(CL_OUT_OF_RESOURCES, "the queue had unfinished commands when this process was forked");
    return CL_SUCCESS;
}

/* `with_earlier` says that the caller also waits for every earlier command of the event's queue. */
static cl_int wait_for(cl_event event, bool with_earlier)
{
    cl_command_queue queue = event->queue;
    if (queue && !weft_event_has_ended(event)) {
        cl_int error = weft_check_not_stranded(queue);
        if (error)
            return error;
        uint64_t order = event->job.order;
        with_earlier |= event->waits_for_all || weft_queue_is_in_order(queue);
        struct event_wait wait = {{has_ended, queue->stream, with_earlier ? 0 : order, order}, event};
        struct weft_device *device = queue->device->driver;
        if (device->ops->help)
            device->ops->help(device, &wait.wait);
    }
    cl_int status = event->status;
    while (status > CL_COMPLETE) {
        event->has_sleepers = true;
        weft_sleep_on((atomic_uint *)&event->status, status, 0);
        status = event->status;
    }
    return status;
}

cl_int weft_event_wait(cl_event event)
{
    cl_int status = wait_for(event, false);
    if (weft_deferred_in_use) {
        /* Callbacks are deferred under this lock, just after the status changes. */
        weft_lock(weft_event_lock(event));
        weft_unlock(weft_event_lock(event));
        weft_deferred_settle();
    }
    return status;
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    if (!count || !events)
        return weft_fail(CL_INVALID_VALUE, "there are no events");
    for (cl_uint i = 0; i < count; i++) {
        if (!weft_is(events[i], WEFT_EVENT))
            return weft_invalid(WEFT_EVENT);
        if (events[i]->context != events[0]->context)
            return weft_fail(CL_INVALID_CONTEXT, "the events belong to different contexts");
    }
    cl_int error = CL_SUCCESS;
    /* A callback may release the events meanwhile. */
    for (cl_uint i = 0; i < count; i++)
        weft_retain(events[i]);
    /* Later events tend to imply earlier ones, which saves wake-ups. */
    for (cl_uint i = count; i--;) {
        if (weft_event_wait(events[i]) < 0)
            error = weft_fail(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "event %u failed", i);
        weft_release(events[i]);
    }
    return error;
}

/* With the queue locked. */
static cl_event newest_unfinished(cl_command_queue queue, uint64_t last)
{
    if (!queue->unfinished || queue->unfinished->job.order > last)
        return nullptr;
    cl_event event = queue->unfinished->prev;
    while (event->job.order > last)
        event = event->prev;
    return event;
}

/* Returns with the queue locked. */
static void drain(cl_command_queue queue)
{
    weft_lock(&queue->lock);
    uint64_t last = queue->submitted;
    for (cl_event event; !queue->is_stranded && (event = weft_retain(newest_unfinished(queue, last)));) {
        weft_unlock(&queue->lock);
        wait_for(event, true);
        weft_release(event);
        weft_lock(&queue->lock);
    }
}

void weft_queue_finish(cl_command_queue queue)
{
    drain(queue);
    weft_unlock(&queue->lock);
}

cl_int clFinish(cl_command_queue queue)
{
    cl_int error = weft_check_queue(queue);
    if (error || (error = weft_check_not_stranded(queue)))
        return error;
    drain(queue);
    cl_int failure = queue->failure;
    queue->failure = CL_SUCCESS;
    weft_unlock(&queue->lock);
    if (weft_deferred_in_use)
        weft_deferred_settle();
    return failure ? weft_fail(CL_OUT_OF_RESOURCES, "a command failed with %s", weft_error_name(failure)) : CL_SUCCESS;
}

cl_int clFlush(cl_command_queue queue)
{
    cl_int error = weft_check_queue(queue);
    if (!error)
        weft_queue_flush(queue);
    return error;
}
