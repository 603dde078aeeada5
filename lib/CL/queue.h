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
    cl_command_queue prev, next;   /* In the context's list. */
    _Atomic(cl_event) spare_event; /* The memory of a dead event, for the next one. */

    struct weft_lock lock; /* Guards what follows. */
    uint64_t submitted;    /* The order of the latest command. */
    cl_event unfinished;   /* A list, oldest first. */
    cl_event fence;        /* The unfinished command that every new one follows, if there is one. */
};

/* Checks that the handle is a queue that the host may submit to. */
#define weft_check_queue(queue) \
    (weft_is(queue, WEFT_QUEUE) && !((queue)->flags & CL_QUEUE_ON_DEVICE) ? CL_SUCCESS : weft_invalid(WEFT_QUEUE))
