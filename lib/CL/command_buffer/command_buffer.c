/* The command buffer object: its creation, states, queries and remapping. */
#include "CL/command_buffer/command_buffer.h"

#include "CL/command_buffer/plan.h"
#include "CL/properties.h"
#include "CL/reply.h"

#include <stdlib.h>

cl_int weft_check_queue_list(cl_context context, cl_uint count, const cl_command_queue *queues)
{
    if (!count || !queues)
        return weft_fail(CL_INVALID_VALUE, "the list of queues is null or empty");
    for (cl_uint i = 0; i < count; i++) {
        cl_int err = weft_check_queue(queues[i]);
        if (err != CL_SUCCESS)
            return err;
        if (queues[i]->context != (context ? context : queues[0]->context))
            return weft_fail(CL_INVALID_CONTEXT, "queue %u belongs to another context", i);
    }
    return CL_SUCCESS;
}

static cl_int check_buffer_properties(const cl_command_buffer_properties_khr *properties, cl_uint queue_count,
                                      const cl_command_queue *queues)
{
    static const cl_properties known[] = {CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR,
                                          0};
    const cl_properties known_flags =
        CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR | CL_COMMAND_BUFFER_MUTABLE_KHR | CL_COMMAND_BUFFER_DEVICE_SIDE_SYNC_KHR;
    cl_int err = weft_check_properties(properties, known, CL_INVALID_VALUE);
    if (err != CL_SUCCESS)
        return err;
    cl_properties flags = weft_property(properties, CL_COMMAND_BUFFER_FLAGS_KHR, 0);
    if (flags & ~known_flags || weft_property(properties, CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR, 0) >
                                    CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR)
        return weft_fail(CL_INVALID_VALUE, "a property of the command buffer has unknown bits");
    for (cl_uint i = 1; i < queue_count && flags & CL_COMMAND_BUFFER_DEVICE_SIDE_SYNC_KHR; i++)
        if (weft_root_device(queues[i]->device) != weft_root_device(queues[0]->device))
            return weft_fail(CL_INCOMPATIBLE_COMMAND_QUEUE_KHR, "different devices synchronise only through the host");
    return CL_SUCCESS;
}

static void destroy_buffer(void *object)
{
    cl_command_buffer_khr buffer = object;
    weft_plan_release(buffer->plan);
    for (size_t i = 0; i < buffer->count; i++)
        weft_release(buffer->nodes[i]);
    for (cl_uint i = 0; i < buffer->queue_count; i++)
        weft_release(buffer->queues[i]);
    weft_release(buffer->context);
    pthread_mutex_destroy(&buffer->lock);
    free(buffer->nodes);
    free(buffer->queues);
    free(buffer->properties);
    free(buffer);
}

cl_command_buffer_khr clCreateCommandBufferKHR(cl_uint queue_count, const cl_command_queue *queues,
                                               const cl_command_buffer_properties_khr *properties, cl_int *error)
{
    cl_int err = weft_check_queue_list(nullptr, queue_count, queues);
    if (err == CL_SUCCESS)
        err = check_buffer_properties(properties, queue_count, queues);
    if (err != CL_SUCCESS)
        return weft_null_with(error, err);
    cl_command_buffer_khr buffer = weft_object_create(sizeof *buffer, WEFT_COMMAND_BUFFER, destroy_buffer);
    if (!buffer)
        return weft_null_with(error, weft_no_memory());
    pthread_mutex_init(&buffer->lock, nullptr);
    buffer->context = weft_retain(queues[0]->context);
    buffer->is_mutable = weft_property(properties, CL_COMMAND_BUFFER_FLAGS_KHR, 0) & CL_COMMAND_BUFFER_MUTABLE_KHR;
    if (!(buffer->queues = calloc(queue_count, sizeof *queues)))
        return weft_created(buffer, weft_no_memory(), error);
    for (; buffer->queue_count < queue_count; buffer->queue_count++)
        buffer->queues[buffer->queue_count] = weft_retain(queues[buffer->queue_count]);
    return weft_created(buffer, weft_copy_properties(properties, &buffer->properties, &buffer->property_count), error);
}

cl_int clRetainCommandBufferKHR(cl_command_buffer_khr buffer)
{
    return weft_api_retain(buffer, WEFT_COMMAND_BUFFER);
}

cl_int clReleaseCommandBufferKHR(cl_command_buffer_khr buffer)
{
    return weft_api_release(buffer, WEFT_COMMAND_BUFFER);
}

cl_int clFinalizeCommandBufferKHR(cl_command_buffer_khr buffer)
{
    if (!weft_is(buffer, WEFT_COMMAND_BUFFER))
        return weft_invalid(WEFT_COMMAND_BUFFER);
    cl_int err = CL_SUCCESS;
    pthread_mutex_lock(&buffer->lock);
    if (buffer->finalized)
        err = weft_fail(CL_INVALID_OPERATION, "the command buffer is already finalised");
    else if (!buffer->incomplete)
        err = weft_make_plan(buffer, &buffer->plan);
    if (err == CL_SUCCESS)
        buffer->finalized = true;
    pthread_mutex_unlock(&buffer->lock);
    return err;
}

static cl_command_buffer_state_khr state_of(cl_command_buffer_khr buffer)
{
    pthread_mutex_lock(&buffer->lock);
    bool finalized = buffer->finalized, complete = !buffer->incomplete;
    pthread_mutex_unlock(&buffer->lock);
    if (!finalized)
        return CL_COMMAND_BUFFER_STATE_RECORDING_KHR;
    return complete ? CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR : CL_COMMAND_BUFFER_STATE_FINALIZED_KHR;
}

cl_int clGetCommandBufferInfoKHR(cl_command_buffer_khr buffer, cl_command_buffer_info_khr name, size_t capacity,
                                 void *value, size_t *size)
{
    if (!weft_is(buffer, WEFT_COMMAND_BUFFER))
        return weft_invalid(WEFT_COMMAND_BUFFER);
    const struct weft_reply *out = &(struct weft_reply){capacity, value, size};
    switch (name) {
    case CL_COMMAND_BUFFER_NUM_QUEUES_KHR: return WEFT_REPLY(out, cl_uint, buffer->queue_count);
    case CL_COMMAND_BUFFER_QUEUES_KHR:
        return weft_reply_bytes(out, buffer->queues, buffer->queue_count * sizeof *buffer->queues);
    case CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR: return WEFT_REPLY(out, cl_uint, weft_api_refs(buffer));
    case CL_COMMAND_BUFFER_STATE_KHR: return WEFT_REPLY(out, cl_command_buffer_state_khr, state_of(buffer));
    case CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR:
        return weft_reply_bytes(out, buffer->properties, buffer->property_count * sizeof *buffer->properties);
    case CL_COMMAND_BUFFER_CONTEXT_KHR: return WEFT_REPLY(out, cl_context, buffer->context);
    default: return weft_unknown_query(name);
    }
}

/* Commands of one queue stay together, which keeps the order that the queue gave them. */
static cl_int record_again(cl_command_buffer_khr copy, cl_mutable_command_khr node)
{
    struct weft_recording recording = {.buffer = copy,
                                       .queue = copy->queues[node->queue_index % copy->queue_count],
                                       .wait_count = node->wait_count,
                                       .waits = node->waits};
    if (node->type == CL_COMMAND_BARRIER)
        return weft_record_barrier(&recording);
    if (node->type != CL_COMMAND_NDRANGE_KERNEL)
        return weft_record_move(&recording, &node->move);
    recording.properties = node->launch.properties;
    struct weft_range range = weft_dispatch_range(&node->launch.dispatch);
    return weft_record_launch(&recording, node->launch.kernel, node->launch.dispatch.arguments, &range);
}

static cl_int check_handles(cl_command_buffer_khr buffer, cl_uint count, const cl_mutable_command_khr *handles,
                            const cl_mutable_command_khr *new_handles)
{
    if (!count != !handles || !count != !new_handles)
        return weft_fail(CL_INVALID_VALUE, "the lists of handles and their length disagree");
    for (cl_uint i = 0; i < count; i++)
        if (!weft_is(handles[i], WEFT_MUTABLE_COMMAND) || handles[i]->buffer != buffer)
            return weft_fail(CL_INVALID_VALUE, "handle %u is not a command of the command buffer", i);
    return CL_SUCCESS;
}

cl_command_buffer_khr clRemapCommandBufferKHR(cl_command_buffer_khr buffer, cl_bool automatic, cl_uint queue_count,
                                              const cl_command_queue *queues, cl_uint handle_count,
                                              const cl_mutable_command_khr *handles,
                                              cl_mutable_command_khr *new_handles, cl_int *error)
{
    if (!weft_is(buffer, WEFT_COMMAND_BUFFER))
        return weft_null_with(error, weft_invalid(WEFT_COMMAND_BUFFER));
    if (!automatic && queue_count != buffer->queue_count)
        return weft_fail_null(error, CL_INVALID_VALUE, "%u queues cannot replace %u", queue_count, buffer->queue_count);
    cl_int err = weft_check_queue_list(buffer->context, queue_count, queues);
    if (err == CL_SUCCESS)
        err = check_handles(buffer, handle_count, handles, new_handles);
    if (err != CL_SUCCESS)
        return weft_null_with(error, err);

    cl_command_buffer_khr copy = clCreateCommandBufferKHR(queue_count, queues, buffer->properties, &err);
    pthread_mutex_lock(&buffer->lock);
    for (size_t i = 0; i < buffer->count && err == CL_SUCCESS; i++)
        err = record_again(copy, buffer->nodes[i]);
    if (err == CL_SUCCESS && buffer->finalized)
        err = clFinalizeCommandBufferKHR(copy);
    pthread_mutex_unlock(&buffer->lock);
    for (cl_uint i = 0; i < handle_count && err == CL_SUCCESS; i++)
        new_handles[i] = copy->nodes[handles[i]->sync_point - 1];
    return weft_created(copy, err, error);
}
