/* The order of commands. An event counts its unmet dependencies; the thread that meets the last one starts it.
 * Events that become ready meanwhile wait on a list of that thread's, so a chain of any depth needs no recursion.
 * No application code runs here: callbacks are deferred. */
#include "CL/memory/content_size.h"
#include "CL/queue/event.h"

#include "CL/observe/observe.h"

#include <stdlib.h>
#include <utlist.h>

static WEFT_THREAD_LOCAL cl_event first_ready, last_ready;

static void remove_obstacle(cl_event event)
{
    if (atomic_fetch_sub(&event->obstacles, 1) != 1)
        return;
    *(first_ready ? &last_ready->next_ready : &first_ready) = event;
    last_ready = event;
}

/* Edges are listed newest first, and are let go oldest first. */
static void let_waiters_go(struct weft_edge *newest, bool failed)
{
    struct weft_edge *oldest = nullptr, *next;
    for (; newest; newest = next) {
        next = newest->next;
        LL_PREPEND(oldest, newest);
    }
    for (; oldest; oldest = next) {
        next = oldest->next;
        if (failed)
            oldest->waiter->is_doomed = true;
        remove_obstacle(oldest->waiter);
    }
}

/* Returns false if the event had ended already. */
static bool end_event(cl_event event, cl_int status)
{
    cl_command_queue queue = event->queue;
    struct weft_lock *lock = weft_event_lock(event);
    weft_lock(lock);
    if (weft_event_has_ended(event)) {
        weft_unlock(lock);
        return false;
    }
    if (queue) {
        DL_DELETE(queue->unfinished, event);
        /* A streamed command that fails at its start may end before those ahead of it. */
        if (queue->fence == event)
            queue->fence = weft_queue_is_in_order(queue) && queue->unfinished ? queue->unfinished->prev : nullptr;
        if (status && !event->is_seen && !event->is_doomed)
            queue->failure = status;
    } else if (weft_observes_commands) {
        weft_observe_user_event(event);
    }
    struct weft_edge *waiters = event->waiters, *streamed_waiters = event->streamed_waiters;
    event->waiters = event->streamed_waiters = nullptr;
    event->status = status;
    if (event->callbacks)
        weft_event_defer_callbacks(event);
    weft_unlock(lock);
    if (event->has_sleepers)
        weft_wake_all((atomic_uint *)&event->status);
    let_waiters_go(streamed_waiters, status);
    let_waiters_go(waiters, status);
    return true;
}

/* The command goes first, so that whoever sees the event end finds its buffers and kernel released. */
static void end_command(cl_event event, cl_int status)
{
    if (status)
        weft_log_failure("a command failed", status, "its type is 0x%x", event->type);
    if (weft_observes_commands)
        weft_observe_command(event, event->command, status);
    if (event->edges != event->inline_edges)
        free(event->edges);
    weft_command_recycle(event->queue, event->command);
    end_event(event, status);
    weft_release(event);
}

static void stamp_instant(struct weft_job *job)
{
    if (job->timed)
        job->started = job->ended = weft_now();
}

static void start_streamed(cl_event event, struct weft_device *device)
{
    weft_retain(event);
    device->ops->start(device, &event->job);
    weft_lock(&event->queue->lock);
    event->is_started = true;
    struct weft_edge *waiters = event->streamed_waiters;
    event->streamed_waiters = nullptr;
    weft_unlock(&event->queue->lock);
    let_waiters_go(waiters, false);
    weft_release(event);
}

static cl_int check_not_lost(const struct weft_device *device)
{
    return device->lost ? weft_fail(CL_DEVICE_NOT_AVAILABLE, "the device was lost") : CL_SUCCESS;
}

static void start_command(cl_event event)
{
    struct weft_command *command = event->command;
    cl_int status = event->is_doomed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : check_not_lost(command->device);
    if (!status && command->access_count && !event->context->host_memory_only)
        status = weft_make_coherent(command->memory, command->accesses, command->access_count);
    if (status || command->work.kind == WEFT_WORK_NONE) {
        stamp_instant(&event->job);
        end_command(event, status);
        return;
    }
    /* A streamed command may be behind others that have not ended, and its driver does not tell when it begins. */
    event->status = event->is_streamed ? CL_SUBMITTED : CL_RUNNING;
    if (event->callbacks) {
        weft_lock(&event->queue->lock);
        weft_event_defer_callbacks(event);
        weft_unlock(&event->queue->lock);
    }
    struct weft_device *device =
        command->work.kind == WEFT_WORK_HOST ? weft_host_device(event->queue->device) : command->device;
    if (command->start)
        command->start(command, &event->job);
    else if (event->is_streamed)
        start_streamed(event, device);
    else
        device->ops->start(device, &event->job);
}

static void begin_scheduling(void)
{
    weft_scheduling++;
}

static void end_scheduling(void)
{
    while (weft_scheduling == 1 && first_ready) {
        cl_event event = first_ready;
        first_ready = event->next_ready;
        start_command(event);
    }
    weft_scheduling--;
}

static void job_done(struct weft_job *job, cl_int status)
{
    begin_scheduling();
    end_command((cl_event)((char *)job - offsetof(struct _cl_event, job)), status);
    end_scheduling();
}

bool weft_user_event_end(cl_event event, cl_int status)
{
    weft_retain(event); /* Another thread may release it as soon as it has ended. */
    begin_scheduling();
    bool ended = end_event(event, status);
    end_scheduling();
    weft_release(event);
    return ended;
}

/* With the lock of `earlier` held. */
static void depend_on(cl_event event, cl_event earlier, struct weft_edge *edge)
{
    bool in_stream = event->is_streamed && earlier->is_streamed && event->queue == earlier->queue;
    cl_int status = earlier->status;
    if (status < 0)
        event->is_doomed = true;
    if (status <= CL_COMPLETE || (in_stream && earlier->is_started))
        return;
    event->obstacles++;
    struct weft_edge **list = in_stream ? &earlier->streamed_waiters : &earlier->waiters;
    *edge = (struct weft_edge){event, *list};
    *list = edge;
}

/* With the queue locked: the next command, going back in time from `later`, that a new one must wait for. One that
 * waits for all stands for everything before it. */
static cl_event next_predecessor(cl_command_queue queue, cl_event event, cl_event later)
{
    if (!event->waits_for_all)
        return later ? nullptr : queue->fence;
    if (!queue->unfinished || (later && (later == queue->unfinished || later->waits_for_all)))
        return nullptr;
    return (later ? later : queue->unfinished)->prev;
}

/* Puts the event in its queue. It cannot start yet. */
static cl_int take_place(cl_event event, cl_uint wait_count)
{
    cl_command_queue queue = event->queue;
    weft_lock(&queue->lock);
    size_t edge_count = wait_count;
    for (cl_event earlier = nullptr; (earlier = next_predecessor(queue, event, earlier));)
        edge_count++;
    event->edges = edge_count <= WEFT_INLINE_EDGES ? event->inline_edges : malloc(edge_count * sizeof *event->edges);
    if (event->edges) {
        struct weft_edge *edge = event->edges + wait_count;
        for (cl_event earlier = nullptr; (earlier = next_predecessor(queue, event, earlier));)
            depend_on(event, earlier, edge++);
        event->job.order = ++queue->submitted;
        DL_APPEND(queue->unfinished, event);
        if (weft_queue_is_in_order(queue) || event->command->is_barrier)
            queue->fence = event;
    }
    weft_unlock(&queue->lock);
    return event->edges ? CL_SUCCESS : weft_no_memory();
}

/* On success the event has taken over the command. */
static cl_int schedule(cl_event event, struct weft_command *command, const struct weft_enqueue *how)
{
    enum weft_work_kind kind = command->work.kind;
    event->command = command;
    event->job.is_watched = event->is_seen = how->event || how->blocking;
    event->is_streamed = command->device->streams_keep_order && kind != WEFT_WORK_NONE && kind != WEFT_WORK_HOST &&
                         !weft_needs_content_size(command->accesses, command->access_count);
    event->waits_for_all = command->waits_for_all && !weft_queue_is_in_order(event->queue);
    event->job.work = &command->work;
    event->job.stream = event->queue->stream;
    event->job.done = job_done;
    atomic_init(&event->obstacles, 1);
    cl_int error = take_place(event, how->wait_count);
    if (error)
        return error;
    weft_retain(event);
    if (weft_observes_commands)
        weft_observe_waits(event, how);
    for (cl_uint i = 0; i < how->wait_count; i++) {
        cl_event earlier = how->waits[i];
        if (earlier->status == CL_COMPLETE)
            continue;
        weft_lock(weft_event_lock(earlier));
        depend_on(event, earlier, &event->edges[i]);
        weft_unlock(weft_event_lock(earlier));
    }
    if (event->obstacles == 1)
        event->job.may_linger = true;
    begin_scheduling();
    remove_obstacle(event);
    end_scheduling();
    return CL_SUCCESS;
}

static bool run_directly(cl_command_queue queue, const struct weft_work *work, bool awaited, cl_event event,
                         cl_int *status)
{
    const struct weft_device_ops *ops = queue->device->driver->ops;
    bool timed = event && event->job.timed;
    if (timed)
        event->job.started = weft_now();
    if (work->kind != WEFT_WORK_NONE && !(ops->run_now && ops->run_now(queue->stream, work, awaited, status)))
        return false;
    if (timed)
        event->job.ended = weft_now();
    if (event)
        atomic_store_explicit(&event->status, *status, memory_order_relaxed);
    return true;
}

/* Runs a short command that has nothing to wait for on this thread, with no bookkeeping. */
static bool try_at_once(cl_command_queue queue, const struct weft_command *command, const struct weft_enqueue *how,
                        cl_event event, cl_int *status)
{
    if (command->start || (command->access_count && !queue->context->host_memory_only))
        return false;
    for (cl_uint i = 0; i < how->wait_count; i++)
        if (how->waits[i]->status != CL_COMPLETE)
            return false;
    weft_lock(&queue->lock);
    bool is_free = !(command->waits_for_all ? queue->unfinished : queue->fence);
    /* An in-order queue stays locked, so that no command from another thread runs meanwhile. */
    bool keeps_lock = weft_queue_is_in_order(queue);
    if (!keeps_lock)
        weft_unlock(&queue->lock);
    bool ran = is_free && run_directly(queue, &command->work, how->blocking, event, status);
    if (keeps_lock)
        weft_unlock(&queue->lock);
    if (ran && weft_observes_commands) {
        weft_observe_waits(event, how);
        weft_observe_command(event, command, *status);
    }
    /* The call has succeeded, and the failure is the command's, as if it had run later. */
    if (ran && *status && !how->blocking) {
        weft_lock(&queue->lock);
        queue->failure = how->event ? queue->failure : *status;
        weft_unlock(&queue->lock);
        *status = CL_SUCCESS;
    }
    return ran;
}

cl_int weft_check_waits(cl_context context, cl_uint count, const cl_event *events)
{
    if (!count != !events)
        return weft_fail(CL_INVALID_EVENT_WAIT_LIST, "the wait list and its length disagree");
    for (cl_uint i = 0; i < count; i++) {
        if (!weft_is(events[i], WEFT_EVENT))
            return weft_fail(CL_INVALID_EVENT_WAIT_LIST, "entry %u of the wait list is not an event", i);
        if (events[i]->context != context)
            return weft_fail(CL_INVALID_CONTEXT, "entry %u of the wait list belongs to another context", i);
        if (!weft_event_has_ended(events[i]) && weft_check_not_stranded(events[i]->queue))
            return CL_OUT_OF_RESOURCES;
    }
    return CL_SUCCESS;
}

static cl_int check_submission(cl_command_queue queue, const struct weft_enqueue *how)
{
    cl_int error = weft_check_waits(queue->context, how->wait_count, how->waits);
    if (error || (error = weft_check_not_stranded(queue)))
        return error;
    return check_not_lost(queue->device->driver);
}

/* Gives up the reference that would have been the application's. */
static void drop(cl_event event)
{
    if (event)
        atomic_store_explicit(&event->object.api_refs, 0, memory_order_relaxed);
    weft_release(event);
}

cl_int weft_submit(cl_command_queue queue, struct weft_command *command, const struct weft_enqueue *how)
{
    cl_event event = nullptr;
    cl_int error = check_submission(queue, how);
    if (!error && (how->event || weft_observes_commands) && !(event = weft_event_create(queue, command->type)))
        error = weft_no_memory();
    if (!error && !try_at_once(queue, command, how, event, &error)) {
        if (!event)
            event = weft_event_create(queue, command->type);
        error = event ? schedule(event, command, how) : weft_no_memory();
        if (!error)
            command = nullptr;
        if (!error && how->blocking)
            error = weft_event_wait(event);
    }
    weft_command_recycle(queue, command);
    if (how->event && !error)
        *how->event = event;
    else
        drop(event);
    return error;
}
