/* Events. Each stands for one submission of a command, or is a user event. */
#pragma once

#include "CL/command.h"
#include "CL/deferred.h"

/* That `waiter` waits for the event on whose list this is. */
struct weft_edge {
    cl_event waiter;
    struct weft_edge *next;
};

struct weft_event_callback {
    struct weft_deferred deferred;
    cl_event event;
    cl_int status; /* The one awaited; once due, the one to report. */
    void (*function)(cl_event event, cl_int status, void *data);
    void *data;
    struct weft_event_callback *next;
};

enum { WEFT_INLINE_EDGES = 3 };

struct _cl_event {
    struct weft_object object;
    cl_context context;
    cl_command_queue queue; /* Null for a user event, which holds its context in place of a queue. */
    cl_command_type type;
    atomic_int status;
    atomic_bool has_sleepers;
    bool is_seen;     /* The application has it, or the enqueue call waits for it. */
    bool is_streamed; /* Its driver keeps it in order with other such commands of its queue. */
    bool waits_for_all;
    uint64_t queued_at;
    /* Of the marker that ends a replay in stages: the one that began it, and whether it had several queues. */
    cl_event opener;
    bool spans_queues;
    cl_event *traced_waits; /* Ended by null. */
    _Atomic uint32_t track; /* Its row in a trace, once it is there. */

    atomic_uint obstacles; /* Unmet dependencies, plus one until it is submitted. */
    atomic_bool is_doomed; /* A dependency failed. */
    struct weft_command *command;
    struct weft_edge *edges; /* One for each dependency. */
    cl_event next_ready;

    /* Guarded by weft_event_lock(). */
    bool is_started;
    struct weft_edge *waiters;          /* Until it ends. */
    struct weft_edge *streamed_waiters; /* Until it starts. */
    _Atomic(struct weft_event_callback *) callbacks;
    cl_event prev, next; /* In the queue's list. */

    struct weft_job job;
    struct weft_edge inline_edges[WEFT_INLINE_EDGES];
};

static inline bool weft_event_has_ended(cl_event event)
{
    return event->status <= CL_COMPLETE;
}

struct weft_lock *weft_event_lock(cl_event event);

/* An event with status CL_SUBMITTED and one application reference, or null. */
cl_event weft_event_create(cl_command_queue queue, cl_command_type type);

/* With the lock held: defers the callbacks that the present status has made due. */
void weft_event_defer_callbacks(cl_event event);

/* Ends a user event and starts or fails what waited for it. Returns false if it had ended already. */
bool weft_user_event_end(cl_event event, cl_int status);

/* Blocks until the event has ended, and returns its status. */
cl_int weft_event_wait(cl_event event);

/* Refuses a queue whose commands can never end. */
cl_int weft_check_not_stranded(cl_command_queue queue);
