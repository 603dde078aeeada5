/* Enqueues a command buffer's plan. */
#include "CL/command_buffer/command_buffer.h"
#include "CL/command_buffer/plan.h"
#include "CL/queue/event.h"

#include <stdlib.h>
#include <string.h>

static cl_int submit_marker(cl_command_queue queue, const struct weft_enqueue *how)
{
    struct weft_command *command = weft_command_create(queue, CL_COMMAND_COMMAND_BUFFER_KHR, sizeof *command, 0);
    return command ? weft_submit(queue, command, how) : weft_no_memory();
}

/* The events of one replay in stages: a marker's for each queue, then one for each stage. */
struct replay {
    const struct weft_plan *plan;
    const cl_command_queue *queues;
    cl_event *events;
    cl_event *waits; /* Room for two for each queue. The markers' come first. */
};

static cl_int submit_stage(const struct replay *replay, size_t index)
{
    const struct weft_plan *plan = replay->plan;
    cl_event *stage_events = replay->events + plan->lane_count;
    struct weft_enqueue how = {plan->lane_count, replay->waits, &stage_events[index], false};
    const size_t *follows = &plan->follows[index * plan->lane_count];
    for (cl_uint lane = 0; lane < plan->lane_count; lane++)
        if (follows[lane])
            replay->waits[how.wait_count++] = stage_events[follows[lane] - 1];
    const struct weft_stage *stage = &plan->stages[index];
    return weft_submit(replay->queues[stage->lane], weft_command_retain(stage->command), &how);
}

/* A replay has times only if all of its queues keep them, so one that does not speaks for the rest. */
static void describe_whole(const struct replay *replay, cl_event event)
{
    cl_event opener = replay->events[0];
    for (cl_uint i = 1; i < replay->plan->lane_count; i++)
        if (!(replay->queues[i]->flags & CL_QUEUE_PROFILING_ENABLE))
            opener = replay->events[i];
    event->opener = weft_retain(opener);
    event->spans_queues = replay->plan->lane_count > 1;
}

/* Markers before and after the stages make the replay one command in the order of each of its queues. */
static cl_int submit_stages(const struct replay *replay, const struct weft_enqueue *how)
{
    cl_uint queue_count = replay->plan->lane_count;
    size_t stage_count = replay->plan->stage_count;
    cl_int err = CL_SUCCESS;
    for (cl_uint i = 0; i < queue_count && err == CL_SUCCESS; i++)
        err = submit_marker(replay->queues[i],
                            &(struct weft_enqueue){how->wait_count, how->waits, &replay->events[i], false});
    memcpy(replay->waits, replay->events, queue_count * sizeof *replay->waits);
    for (size_t i = 0; i < stage_count && err == CL_SUCCESS; i++)
        err = submit_stage(replay, i);
    for (cl_uint i = queue_count; i-- > 0 && err == CL_SUCCESS;)
        err = submit_marker(replay->queues[i], &(struct weft_enqueue){stage_count, replay->events + queue_count,
                                                                      i ? nullptr : how->event, false});
    if (err == CL_SUCCESS && how->event)
        describe_whole(replay, *how->event);
    return err;
}

static cl_int submit_plan(const struct weft_plan *plan, const cl_command_queue *queues, const struct weft_enqueue *how)
{
    if (plan->stage_count == 1 && plan->lane_count == 1)
        return weft_submit(queues[0], weft_command_retain(plan->stages[0].command), how);
    size_t event_count = plan->lane_count + plan->stage_count;
    cl_event *events = calloc(event_count + 2 * (size_t)plan->lane_count, sizeof *events);
    if (!events)
        return weft_no_memory();
    cl_int err = submit_stages(&(struct replay){plan, queues, events, events + event_count}, how);
    for (size_t i = 0; i < event_count && events[i]; i++)
        clReleaseEvent(events[i]);
    free(events);
    return err;
}

static cl_int check_substitutes(cl_command_buffer_khr buffer, cl_uint count, const cl_command_queue *queues)
{
    if (count != buffer->queue_count)
        return weft_fail(CL_INVALID_VALUE, "%u queues cannot stand in for %u", count, buffer->queue_count);
    cl_int err = weft_check_queue_list(buffer->context, count, queues);
    for (cl_uint i = 0; i < count && err == CL_SUCCESS; i++)
        if (queues[i]->device != buffer->queues[i]->device)
            return weft_fail(CL_INVALID_DEVICE, "queue %u is not on the device that it was recorded for", i);
    return err;
}

static cl_int take_plan(cl_command_buffer_khr buffer, struct weft_plan **plan)
{
    cl_int err = CL_SUCCESS;
    pthread_mutex_lock(&buffer->lock);
    if (!buffer->finalized || buffer->incomplete)
        err = weft_fail(CL_INVALID_OPERATION, "the command buffer is not finalised, or a launch lacks arguments");
    else if (!buffer->plan)
        err = weft_make_plan(buffer, &buffer->plan);
    if ((*plan = buffer->plan))
        atomic_fetch_add_explicit(&buffer->plan->refs, 1, memory_order_relaxed);
    pthread_mutex_unlock(&buffer->lock);
    return err;
}

cl_int clEnqueueCommandBufferKHR(cl_uint queue_count, cl_command_queue *queues, cl_command_buffer_khr buffer,
                                 cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    if (!weft_is(buffer, WEFT_COMMAND_BUFFER))
        return weft_invalid(WEFT_COMMAND_BUFFER);
    struct weft_plan *plan = nullptr;
    cl_int err = queue_count || queues ? check_substitutes(buffer, queue_count, queues) : CL_SUCCESS;
    if (err == CL_SUCCESS)
        err = take_plan(buffer, &plan);
    if (err == CL_SUCCESS)
        err = submit_plan(plan, queues ? queues : buffer->queues,
                          &(struct weft_enqueue){wait_count, waits, event, false});
    weft_plan_release(plan);
    return err;
}
