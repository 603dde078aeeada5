/* Command queues. */
#pragma once

#include "CL/context.h"
#include "common/sync.h"

struct _cl_command_queue {
    struct weft_object object;
    cl_context context;
    cl_device_id device;
    cl_command_queue_properties flags;
    cl_queue_properties *properties;
    size_t property_count;
    struct weft_stream *stream;
    cl_command_queue prev, next; /* In the list of all queues. */
    bool is_default;             /* It is its device's default queue in its context. The list's lock guards this. */
    bool is_stranded; /* This process is a child of fork(), and the parent kept the queue's unfinished commands. */
    /* The memory of a dead event and of a dead command, so that the next ones allocate nothing. */
    _Atomic(cl_event) spare_event;
    _Atomic(struct weft_command *) spare_command;

    struct weft_lock lock; /* Guards what follows, and the lists in the queue's events. */
    uint64_t submitted;    /* The order of the latest command. */
    cl_event unfinished;   /* A list, oldest first. */
    cl_event fence;        /* The unfinished command that every new one follows, if there is one. */
    cl_int failure;        /* Of a command whose event the application never saw, for clFinish to report. */

    struct weft_queue_track {
        uint32_t id;
        uint64_t busy_until;
        struct weft_queue_track *next;
    } track; /* Its rows in a trace. */
};

/* Checks that the handle is a queue that the host may submit to. */
#define weft_check_queue(queue) \
    (weft_is(queue, WEFT_QUEUE) && !((queue)->flags & CL_QUEUE_ON_DEVICE) ? CL_SUCCESS : weft_invalid(WEFT_QUEUE))

/* Null if there is none. The result is not retained. */
cl_command_queue weft_default_device_queue(cl_context context, cl_device_id device);

/* Accepts null, a user event's queue. */
static inline void weft_queue_flush(cl_command_queue queue)
{
    if (queue && queue->device->driver->ops->flush)
        queue->device->driver->ops->flush(queue->stream);
}

static inline bool weft_queue_is_in_order(cl_command_queue queue)
{
    return !(queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}
