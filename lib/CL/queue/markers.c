/* Commands that only order others. */
#include "CL/command.h"

static cl_int enqueue_order(cl_command_queue queue, cl_command_type type, cl_uint wait_count, const cl_event *waits,
                            cl_event *event)
{
    cl_int error = weft_check_queue(queue);
    if (error)
        return error;
    struct weft_command *command = weft_command_create(queue, type, sizeof *command, 0);
    if (!command)
        return weft_no_memory();
    command->is_barrier = type == CL_COMMAND_BARRIER;
    command->waits_for_all = !wait_count;
    return weft_submit(queue, command, &(struct weft_enqueue){wait_count, waits, event, false});
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return enqueue_order(queue, CL_COMMAND_MARKER, wait_count, waits, event);
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    return enqueue_order(queue, CL_COMMAND_BARRIER, wait_count, waits, event);
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event *event)
{
    if (weft_is(queue, WEFT_QUEUE) && !event)
        return weft_fail(CL_INVALID_VALUE, "there is nowhere to put the event");
    return enqueue_order(queue, CL_COMMAND_MARKER, 0, nullptr, event);
}

cl_int clEnqueueBarrier(cl_command_queue queue)
{
    return enqueue_order(queue, CL_COMMAND_BARRIER, 0, nullptr, nullptr);
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event *events)
{
    if (weft_is(queue, WEFT_QUEUE) && (!count || !events))
        return weft_fail(CL_INVALID_VALUE, "there are no events");
    cl_int error = enqueue_order(queue, CL_COMMAND_BARRIER, count, events, nullptr);
    return error == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : error;
}
