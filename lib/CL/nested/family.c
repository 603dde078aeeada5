/* The order of a family's commands. Nothing here recurses, since a family may be a million generations deep. */
#include "CL/nested/family.h"

#include "common/log.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

/* An entry in the list of those that wait for an event. It is part of the waiter. */
struct wait {
    struct weft_child_event *waiter;
    struct wait *next;
};

struct weft_child_event {
    struct weft_child_event *prev, *next;
    struct weft_child_event *parent, *next_due;
    struct weft_child *child; /* Until it has run. Null for a marker or a user event. */
    struct wait *successors;  /* Released when this completes. */
    struct wait *offspring;   /* Released when this one's own kernel ends. */
    size_t refs;              /* The kernels', and one until completion. */
    size_t blockers;          /* What it still waits for. */
    size_t open;              /* Itself until it has ended, and its incomplete children. */
    cl_int status;            /* The first failure of anything that it waits for or is made of. */
    bool is_unset;            /* A user event that has no status yet. */
    uint64_t started, ended, completed;
    uint64_t *times;
    struct wait waits[]; /* One for the parent, and one for each event of the wait list. */
};

/* What a change of state leaves to do. */
struct agenda {
    struct weft_child_event *due;           /* Unblocked events with no kernel to run. */
    struct weft_child *ready, **last_ready; /* Counted as running, and to be started without the lock. */
};

static struct weft_child_event *add_event(struct weft_family *family, size_t wait_count)
{
    if (family->event_count == WEFT_MAX_DEVICE_EVENTS)
        return nullptr;
    struct weft_child_event *event = calloc(1, sizeof *event + wait_count * sizeof *event->waits);
    if (!event)
        return nullptr;
    event->refs = event->open = 1;
    DL_APPEND(family->events, event);
    family->event_count++;
    return event;
}

static void free_event(struct weft_family *family, struct weft_child_event *event)
{
    DL_DELETE(family->events, event);
    family->event_count--;
    free(event->child);
    free(event);
}

static void release(struct weft_family *family, struct weft_child_event *event)
{
    /* A kernel that releases too often must not free an event that is still in use. */
    if (event->refs > (event->open != 0))
        event->refs--;
    if (!event->refs)
        free_event(family, event);
}

static void note_status(struct weft_child_event *event, cl_int status)
{
    if (event->status == CL_SUCCESS)
        event->status = status;
}

static void drop_child(struct weft_family *family, struct weft_child_event *event)
{
    if (event->child)
        family->queued_bytes -= event->child->size;
    free(event->child);
    event->child = nullptr;
}

static void unblock(struct weft_family *family, struct wait *waits, cl_int status, struct agenda *agenda)
{
    for (struct wait *wait = waits; wait; wait = wait->next) {
        struct weft_child_event *event = wait->waiter;
        if (status != CL_SUCCESS)
            note_status(event, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        if (--event->blockers)
            continue;
        if (event->child && event->status == CL_SUCCESS) {
            family->running++;
            *agenda->last_ready = event->child;
            agenda->last_ready = &event->child->next_ready;
        } else {
            LL_PREPEND2(agenda->due, event, next_due);
        }
    }
}

static void write_times(const struct weft_child_event *event)
{
    uint64_t times[] = {event->ended - event->started, event->completed - event->started};
    if (event->times)
        memcpy(event->times, times, sizeof times);
}

/* The event's own command is over. Completes it and each ancestor that waited only for that. */
static void end(struct weft_family *family, struct weft_child_event *event, struct agenda *agenda)
{
    drop_child(family, event);
    uint64_t now = weft_now();
    if (!event->ended)
        event->started = event->ended = now;
    for (struct weft_child_event *parent; event && --event->open == 0; event = parent) {
        parent = event->parent;
        if (parent)
            note_status(parent, event->status);
        event->completed = now;
        write_times(event);
        unblock(family, event->successors, event->status, agenda);
        release(family, event);
    }
}

static void settle(struct weft_family *family, struct weft_child_event *event, struct agenda *agenda)
{
    /* Children were listed newest first, and start in the order in which they were enqueued. */
    struct wait *oldest = nullptr, *wait, *next;
    LL_FOREACH_SAFE (event->offspring, wait, next)
        LL_PREPEND(oldest, wait);
    unblock(family, oldest, event->status, agenda);
    end(family, event, agenda);
    while ((event = agenda->due)) {
        agenda->due = event->next_due;
        end(family, event, agenda);
    }
}

/* With no kernel running, whatever is left waits for a user event that nothing can set any more. */
static void finish(struct weft_family *family)
{
    struct weft_job *job = family->job;
    cl_int status = family->root.event->status;
    if (family->root.event->open)
        status = weft_fail(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                           "a command that a kernel enqueued waits for a user event that was never set");
    job->started = family->root.job.started;
    job->ended = weft_now();
    while (family->events)
        free_event(family, family->events);
    free(family);
    job->done(job, status);
}

/* Returns the children that can now start. The family may be gone if there are none. */
static struct weft_child *retire(struct weft_child *child, cl_int status, struct weft_child *ready)
{
    struct weft_family *family = child->family;
    struct weft_child_event *event = child->event;
    if (child->size && child->work.prepared && family->device->ops->discard)
        family->device->ops->discard(family->device, &child->work);

    struct agenda agenda = {.last_ready = &agenda.ready};
    weft_lock(&family->lock);
    note_status(event, status);
    event->started = child->job.started;
    event->ended = child->job.ended;
    settle(family, event, &agenda);
    *agenda.last_ready = ready;
    bool is_last = --family->running == 0;
    weft_unlock(&family->lock);
    if (is_last)
        finish(family);
    return agenda.ready;
}

static void start_all(struct weft_child *ready);

static void child_done(struct weft_job *job, cl_int status)
{
    start_all(retire((struct weft_child *)((char *)job - offsetof(struct weft_child, job)), status, nullptr));
}

static void start_one(struct weft_child *child)
{
    struct weft_family *family = child->family;
    child->services = weft_basic_services;
    child->services.serve = weft_serve_call;
    child->services.arguments = child->work.kernel.arguments;
    child->work.kernel.launch.services = &child->services;
    child->job = (struct weft_job){&child->work,       family->job->stream, family->job->order,
                                   .is_watched = true, .timed = true,       .done = child_done};
    family->device->ops->start(family->device, &child->job);
}

static void start_all(struct weft_child *ready)
{
    for (struct weft_child *child; (child = ready);) {
        ready = child->next_ready;
        struct weft_device *device = child->family->device;
        cl_int status = device->ops->prepare(device, &child->work);
        if (status == CL_SUCCESS)
            start_one(child);
        else
            ready = retire(child, status, ready);
    }
}

void weft_family_start(struct weft_device *device, struct weft_job *job, cl_command_queue default_queue)
{
    struct weft_family *family = malloc(sizeof *family);
    if (family) {
        *family = (struct weft_family){
            device, (uintptr_t)default_queue, job, {.family = family, .work = *job->work}, .running = 1};
        family->root.event = add_event(family, 0);
    }
    if (!family || !family->root.event) {
        free(family);
        job->done(job, CL_OUT_OF_HOST_MEMORY);
        return;
    }
    family->root.event->refs++;
    start_one(&family->root);
}

static void wait_for(struct wait **list, struct weft_child_event *waiter)
{
    struct wait *wait = &waiter->waits[waiter->blockers++];
    wait->waiter = waiter;
    LL_PREPEND(*list, wait);
}

static enum weft_submit_result submit(struct weft_child *parent, struct weft_child *child,
                                      struct weft_child_event *const *waits, size_t wait_count,
                                      struct weft_child_event **result)
{
    struct weft_family *family = parent->family;
    if (child && child->size > WEFT_DEVICE_QUEUE_MAX_SIZE - family->queued_bytes)
        return WEFT_QUEUE_IS_FULL;
    struct weft_child_event *event = add_event(family, wait_count + 1);
    if (!event)
        return WEFT_NO_MORE_EVENTS;
    if (child) {
        family->queued_bytes += child->size;
        child->family = family;
        child->event = event;
        event->child = child;
    }
    event->parent = parent->event;
    parent->event->open++;
    wait_for(&parent->event->offspring, event);
    for (size_t i = 0; i < wait_count; i++) {
        if (waits[i]->open)
            wait_for(&waits[i]->successors, event);
        else if (waits[i]->status != CL_SUCCESS)
            note_status(event, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    }
    if (result) {
        event->refs++;
        *result = event;
    }
    return WEFT_SUBMITTED;
}

enum weft_submit_result weft_family_submit(struct weft_child *parent, struct weft_child *child,
                                           struct weft_child_event *const *waits, size_t wait_count,
                                           struct weft_child_event **event)
{
    weft_lock(&parent->family->lock);
    enum weft_submit_result result = submit(parent, child, waits, wait_count, event);
    weft_unlock(&parent->family->lock);
    return result;
}

struct weft_child_event *weft_family_create_event(struct weft_family *family)
{
    weft_lock(&family->lock);
    struct weft_child_event *event = add_event(family, 0);
    if (event) {
        event->refs++;
        event->is_unset = true;
    }
    weft_unlock(&family->lock);
    return event;
}

void weft_family_retain_event(struct weft_family *family, struct weft_child_event *event)
{
    weft_lock(&family->lock);
    event->refs++;
    weft_unlock(&family->lock);
}

void weft_family_release_event(struct weft_family *family, struct weft_child_event *event)
{
    weft_lock(&family->lock);
    release(family, event);
    weft_unlock(&family->lock);
}

void weft_family_set_event(struct weft_family *family, struct weft_child_event *event, cl_int status)
{
    struct agenda agenda = {.last_ready = &agenda.ready};
    weft_lock(&family->lock);
    if (event->is_unset && status <= CL_COMPLETE) {
        event->is_unset = false;
        event->status = status;
        settle(family, event, &agenda);
    }
    weft_unlock(&family->lock);
    start_all(agenda.ready);
}

void weft_family_capture_times(struct weft_family *family, struct weft_child_event *event, uint64_t *times)
{
    weft_lock(&family->lock);
    event->times = times;
    if (!event->open)
        write_times(event);
    weft_unlock(&family->lock);
}
