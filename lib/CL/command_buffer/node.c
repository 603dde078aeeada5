/* What recording any command involves, and the recording of barriers and moves. */
#include "CL/command_buffer/command_buffer.h"

#include <stdlib.h>
#include <string.h>

static void destroy_node(void *object)
{
    cl_mutable_command_khr node = object;
    weft_command_release(node->command);
    if (node->type == CL_COMMAND_NDRANGE_KERNEL) {
        weft_dispatch_release(&node->launch.dispatch);
        weft_release(node->launch.kernel);
        free(node->launch.properties);
    }
    free(node->waits);
    free(node);
}

static cl_int find_queue(cl_command_buffer_khr buffer, cl_command_queue queue, cl_uint *index)
{
    for (*index = 0; *index < buffer->queue_count; ++*index)
        if (queue ? buffer->queues[*index] == queue : buffer->queue_count == 1)
            return CL_SUCCESS;
    if (weft_is(queue, WEFT_QUEUE) && queue->context != buffer->context)
        return weft_fail(CL_INVALID_CONTEXT, "the queue and the command buffer belong to different contexts");
    return weft_fail(CL_INVALID_COMMAND_QUEUE, "the command names none of the command buffer's queues");
}

static cl_int check_recording(cl_command_buffer_khr buffer)
{
    return buffer->finalized ? weft_fail(CL_INVALID_OPERATION, "the command buffer is finalised") : CL_SUCCESS;
}

cl_int weft_begin_node(const struct weft_recording *recording, cl_command_type type, cl_mutable_command_khr *begun)
{
    *begun = nullptr;
    cl_command_buffer_khr buffer = recording->buffer;
    if (!weft_is(buffer, WEFT_COMMAND_BUFFER))
        return weft_invalid(WEFT_COMMAND_BUFFER);
    cl_uint queue_index;
    cl_int err = find_queue(buffer, recording->queue, &queue_index);
    if (err == CL_SUCCESS)
        err = check_recording(buffer);
    if (err != CL_SUCCESS)
        return err;
    if (type != CL_COMMAND_NDRANGE_KERNEL && (recording->handle || (recording->properties && *recording->properties)))
        return weft_fail(CL_INVALID_VALUE, "only a launch can have properties or a mutable handle");
    if (!recording->wait_count != !recording->waits)
        return weft_fail(CL_INVALID_SYNC_POINT_WAIT_LIST_KHR, "the list of sync points and its length disagree");

    cl_mutable_command_khr node = *begun = weft_object_create(sizeof *node, WEFT_MUTABLE_COMMAND, destroy_node);
    if (!node || (recording->waits && !(node->waits = calloc(recording->wait_count, sizeof *node->waits))))
        return weft_no_memory();
    node->buffer = buffer;
    node->type = type;
    node->queue_index = queue_index;
    node->wait_count = recording->wait_count;
    if (node->waits)
        memcpy(node->waits, recording->waits, node->wait_count * sizeof *node->waits);
    return CL_SUCCESS;
}

static cl_int append(cl_command_buffer_khr buffer, cl_mutable_command_khr node)
{
    cl_int err = check_recording(buffer);
    if (err != CL_SUCCESS)
        return err;
    for (cl_uint i = 0; i < node->wait_count; i++)
        if (!node->waits[i] || node->waits[i] > buffer->count)
            return weft_fail(CL_INVALID_SYNC_POINT_WAIT_LIST_KHR, "%u is no sync point of the command buffer",
                             node->waits[i]);
    if (buffer->count == buffer->capacity) {
        size_t capacity = 2 * buffer->capacity + 8;
        cl_mutable_command_khr *nodes = reallocarray(buffer->nodes, capacity, sizeof *nodes);
        if (!nodes)
            return weft_no_memory();
        buffer->nodes = nodes;
        buffer->capacity = capacity;
    }
    buffer->nodes[buffer->count++] = node;
    node->sync_point = buffer->count;
    buffer->incomplete += node->type == CL_COMMAND_NDRANGE_KERNEL && !node->command;
    return CL_SUCCESS;
}

cl_int weft_end_node(const struct weft_recording *recording, cl_mutable_command_khr node, cl_int err)
{
    if (err == CL_SUCCESS) {
        pthread_mutex_lock(&node->buffer->lock);
        err = append(node->buffer, node);
        pthread_mutex_unlock(&node->buffer->lock);
    }
    if (err != CL_SUCCESS) {
        weft_release(node);
        return err;
    }
    if (recording->sync_point)
        *recording->sync_point = node->sync_point;
    if (recording->handle)
        *recording->handle = node;
    return CL_SUCCESS;
}

cl_int weft_record_barrier(const struct weft_recording *recording)
{
    cl_mutable_command_khr node;
    cl_int err = weft_begin_node(recording, CL_COMMAND_BARRIER, &node);
    return weft_end_node(recording, node, err);
}

cl_int weft_record_move(const struct weft_recording *recording, const struct weft_move *move)
{
    cl_mutable_command_khr node;
    cl_int err = weft_begin_node(recording, move->type, &node);
    if (err == CL_SUCCESS) {
        node->move = *move;
        err = weft_build_move(weft_node_queue(node), move, &node->command);
    }
    return weft_end_node(recording, node, err);
}
