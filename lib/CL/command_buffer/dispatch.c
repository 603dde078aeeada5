/* Recorded launches: recording, updating and querying them. An update builds a new command, so replays that are
 * already enqueued keep the old one. */
#include "CL/command_buffer/command_buffer.h"
#include "CL/command_buffer/plan.h"
#include "CL/properties.h"
#include "CL/reply.h"

#include <stdlib.h>
#include <string.h>

static void hold_arguments(struct weft_dispatch *dispatch)
{
    for (uint32_t i = 0; i < dispatch->arguments->info->argument_count; i++)
        weft_retain(dispatch->arguments->arguments[i].mem);
    dispatch->holds_arguments = true;
}

void weft_dispatch_release(struct weft_dispatch *dispatch)
{
    for (uint32_t i = 0; dispatch->holds_arguments && i < dispatch->arguments->info->argument_count; i++)
        weft_release(dispatch->arguments->arguments[i].mem);
    weft_release(dispatch->arguments);
}

/* What is null stays as it is. */
static void set_range(struct weft_dispatch *dispatch, const size_t *offset, const size_t *global_size,
                      const size_t *local_size)
{
    size_t bytes = dispatch->dimensions * sizeof(size_t);
    if (offset)
        memcpy(dispatch->offset, offset, bytes);
    if (global_size)
        memcpy(dispatch->global_size, global_size, bytes);
    if (local_size)
        memcpy(dispatch->local_size, local_size, bytes);
    dispatch->has_local_size |= local_size != nullptr;
}

static bool has_all_arguments(cl_kernel kernel)
{
    for (uint32_t i = 0; i < kernel->info->argument_count; i++)
        if (!kernel->arguments[i].is_set)
            return false;
    return true;
}

/* Leaves the command null while updates can still supply missing arguments. */
static cl_int build(cl_mutable_command_khr node, struct weft_dispatch *dispatch, struct weft_command **command)
{
    hold_arguments(dispatch);
    if (dispatch->arguments->info->enqueues)
        return weft_fail(CL_INVALID_OPERATION, "a kernel that enqueues kernels cannot be recorded");
    if (node->buffer->is_mutable && node->launch.updatable & CL_MUTABLE_DISPATCH_ARGUMENTS_KHR &&
        !has_all_arguments(dispatch->arguments))
        return CL_SUCCESS;
    struct weft_range range = weft_dispatch_range(dispatch);
    return weft_build_launch(weft_node_queue(node), dispatch->arguments, &range, command);
}

static cl_int read_properties(cl_mutable_command_khr node, const cl_command_properties_khr *properties,
                              bool has_local_size)
{
    static const cl_properties known[] = {CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, CL_MUTABLE_DISPATCH_ASSERTS_KHR, 0};
    cl_int err = weft_check_properties(properties, known, CL_INVALID_VALUE);
    if (err != CL_SUCCESS)
        return err;
    node->launch.updatable = weft_property(properties, CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, WEFT_UPDATABLE_FIELDS);
    cl_properties asserts = weft_property(properties, CL_MUTABLE_DISPATCH_ASSERTS_KHR, 0) |
                            weft_property(node->buffer->properties, CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR, 0);
    if (node->launch.updatable & ~(cl_properties)WEFT_UPDATABLE_FIELDS ||
        asserts > CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR)
        return weft_fail(CL_INVALID_VALUE, "a property of the launch has unknown bits");
    if (asserts && !has_local_size)
        return weft_fail(CL_INVALID_VALUE, "a promise about the number of work-groups needs a local size");
    return weft_copy_properties(properties, &node->launch.properties, &node->launch.property_count);
}

static cl_int fill_node(cl_mutable_command_khr node, cl_kernel kernel, cl_kernel arguments,
                        const struct weft_range *range)
{
    if (!weft_is(kernel, WEFT_KERNEL))
        return weft_invalid(WEFT_KERNEL);
    if (kernel->context != node->buffer->context)
        return weft_fail(CL_INVALID_CONTEXT, "the kernel and the command buffer belong to different contexts");
    if (range->dimensions < 1 || range->dimensions > 3)
        return weft_fail(CL_INVALID_WORK_DIMENSION, "a range has 1 to 3 dimensions, not %u", range->dimensions);
    node->launch.kernel = weft_retain(kernel);
    struct weft_dispatch *dispatch = &node->launch.dispatch;
    dispatch->dimensions = range->dimensions;
    set_range(dispatch, range->offset, range->global_size, range->local_size);
    cl_int err;
    dispatch->arguments = clCloneKernel(arguments, &err);
    return err != CL_SUCCESS ? err : build(node, dispatch, &node->command);
}

cl_int weft_record_launch(const struct weft_recording *recording, cl_kernel kernel, cl_kernel arguments,
                          const struct weft_range *range)
{
    cl_mutable_command_khr node;
    cl_int err = weft_begin_node(recording, CL_COMMAND_NDRANGE_KERNEL, &node);
    if (err == CL_SUCCESS)
        err = read_properties(node, recording->properties, range->local_size);
    if (err == CL_SUCCESS)
        err = fill_node(node, kernel, arguments, range);
    return weft_end_node(recording, node, err);
}

/* A node's next state. Once all of a call's are built they change places with the present ones. */
struct weft_update {
    cl_mutable_command_khr node;
    struct weft_dispatch dispatch;
    struct weft_command *command;
};

static cl_int check_config(cl_command_buffer_khr buffer, cl_command_buffer_update_type_khr type,
                           const cl_mutable_dispatch_config_khr *config)
{
    if (type != CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR || !config)
        return weft_fail(CL_INVALID_VALUE, "a configuration is null or of an unknown type");
    cl_mutable_command_khr node = config->command;
    if (!weft_is(node, WEFT_MUTABLE_COMMAND) || node->buffer != buffer)
        return weft_fail(CL_INVALID_MUTABLE_COMMAND_KHR, "the handle is not a launch of this command buffer");
    if (!config->num_args != !config->arg_list || !config->num_svm_args != !config->arg_svm_list ||
        !config->num_exec_infos != !config->exec_info_list)
        return weft_fail(CL_INVALID_VALUE, "a list of the configuration and its length disagree");
    if (config->work_dim && config->work_dim != node->launch.dispatch.dimensions)
        return weft_fail(CL_INVALID_OPERATION, "an update cannot change the number of dimensions");
    cl_mutable_dispatch_fields_khr fields =
        (config->global_work_offset ? CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR : 0) |
        (config->global_work_size ? CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR : 0) |
        (config->local_work_size ? CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR : 0) |
        (config->num_args || config->num_svm_args ? CL_MUTABLE_DISPATCH_ARGUMENTS_KHR : 0) |
        (config->num_exec_infos ? CL_MUTABLE_DISPATCH_EXEC_INFO_KHR : 0);
    if (fields & ~node->launch.updatable)
        return weft_fail(CL_INVALID_OPERATION, "the launch was not recorded with fields 0x%lx updatable",
                         (unsigned long)(fields & ~node->launch.updatable));
    return CL_SUCCESS;
}

static cl_int apply_config(struct weft_dispatch *dispatch, const cl_mutable_dispatch_config_khr *config)
{
    cl_int err = CL_SUCCESS;
    for (cl_uint i = 0; i < config->num_args && err == CL_SUCCESS; i++) {
        const cl_mutable_dispatch_arg_khr *argument = &config->arg_list[i];
        err = clSetKernelArg(dispatch->arguments, argument->arg_index, argument->arg_size, argument->arg_value);
    }
    for (cl_uint i = 0; i < config->num_svm_args && err == CL_SUCCESS; i++) {
        const cl_mutable_dispatch_arg_khr *argument = &config->arg_svm_list[i];
        err = clSetKernelArgSVMPointer(dispatch->arguments, argument->arg_index, argument->arg_value);
    }
    for (cl_uint i = 0; i < config->num_exec_infos && err == CL_SUCCESS; i++) {
        const cl_mutable_dispatch_exec_info_khr *info = &config->exec_info_list[i];
        err = clSetKernelExecInfo(dispatch->arguments, info->param_name, info->param_value_size, info->param_value);
    }
    set_range(dispatch, config->global_work_offset, config->global_work_size, config->local_work_size);
    return err;
}

/* `spare` becomes the node's update, unless an earlier configuration of the call gave it one. */
static cl_int stage_config(const cl_mutable_dispatch_config_khr *config, struct weft_update *spare)
{
    cl_mutable_command_khr node = config->command;
    cl_int err = CL_SUCCESS;
    if (!node->launch.update) {
        node->launch.update = spare;
        spare->node = node;
        spare->dispatch = node->launch.dispatch;
        spare->dispatch.holds_arguments = false;
        spare->dispatch.arguments = clCloneKernel(node->launch.dispatch.arguments, &err);
    }
    return err != CL_SUCCESS ? err : apply_config(&node->launch.update->dispatch, config);
}

static bool has_uniform_groups(const struct weft_dispatch *dispatch)
{
    for (cl_uint i = 0; i < dispatch->dimensions; i++)
        if (dispatch->local_size[i] && dispatch->global_size[i] % dispatch->local_size[i])
            return false;
    return true;
}

static cl_int build_update(struct weft_update *update)
{
    if (has_uniform_groups(&update->dispatch) != has_uniform_groups(&update->node->launch.dispatch))
        return weft_fail(CL_INVALID_OPERATION, "an update cannot change whether the work-groups are uniform");
    return build(update->node, &update->dispatch, &update->command);
}

static void commit(struct weft_update *update)
{
    cl_mutable_command_khr node = update->node;
    struct weft_update old = {node, node->launch.dispatch, node->command};
    node->buffer->incomplete -= !old.command && update->command;
    node->launch.dispatch = update->dispatch;
    node->command = update->command;
    *update = old;
}

/* Leaves in `updates` whichever states are no longer wanted. The caller holds the buffer's lock. */
static cl_int update_nodes(cl_command_buffer_khr buffer, cl_uint count, const cl_command_buffer_update_type_khr *types,
                           const void **configs, struct weft_update *updates)
{
    cl_int err = CL_SUCCESS;
    for (cl_uint i = 0; i < count && err == CL_SUCCESS; i++)
        if ((err = check_config(buffer, types[i], configs[i])) == CL_SUCCESS)
            err = stage_config(configs[i], &updates[i]);
    for (cl_uint i = 0; i < count && err == CL_SUCCESS; i++)
        if (updates[i].node)
            err = build_update(&updates[i]);
    for (cl_uint i = 0; i < count; i++) {
        if (!updates[i].node)
            continue;
        updates[i].node->launch.update = nullptr;
        if (err == CL_SUCCESS)
            commit(&updates[i]);
    }
    return err;
}

cl_int clUpdateMutableCommandsKHR(cl_command_buffer_khr buffer, cl_uint count,
                                  const cl_command_buffer_update_type_khr *types, const void **configs)
{
    if (!weft_is(buffer, WEFT_COMMAND_BUFFER))
        return weft_invalid(WEFT_COMMAND_BUFFER);
    if (!buffer->finalized || !buffer->is_mutable)
        return weft_fail(CL_INVALID_OPERATION, "the command buffer is not finalised, or was not created mutable");
    if (!count != !types || !count != !configs)
        return weft_fail(CL_INVALID_VALUE, "the lists of configurations and their length disagree");
    if (!count)
        return CL_SUCCESS;
    struct weft_update *updates = calloc(count, sizeof *updates);
    if (!updates)
        return weft_no_memory();

    struct weft_plan *outdated = nullptr;
    pthread_mutex_lock(&buffer->lock);
    cl_int err = update_nodes(buffer, count, types, configs, updates);
    if (err == CL_SUCCESS) {
        outdated = buffer->plan;
        buffer->plan = nullptr;
    }
    pthread_mutex_unlock(&buffer->lock);

    weft_plan_release(outdated);
    for (cl_uint i = 0; i < count; i++) {
        weft_command_release(updates[i].command);
        weft_dispatch_release(&updates[i].dispatch);
    }
    free(updates);
    return err;
}

cl_int clGetMutableCommandInfoKHR(cl_mutable_command_khr node, cl_mutable_command_info_khr name, size_t capacity,
                                  void *value, size_t *size)
{
    if (!weft_is(node, WEFT_MUTABLE_COMMAND))
        return weft_invalid(WEFT_MUTABLE_COMMAND);
    const struct weft_reply *out = &(struct weft_reply){capacity, value, size};
    pthread_mutex_lock(&node->buffer->lock);
    struct weft_dispatch dispatch = node->launch.dispatch;
    pthread_mutex_unlock(&node->buffer->lock);
    size_t range_bytes = dispatch.dimensions * sizeof(size_t);
    switch (name) {
    case CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR: return WEFT_REPLY(out, cl_command_queue, weft_node_queue(node));
    case CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR: return WEFT_REPLY(out, cl_command_buffer_khr, node->buffer);
    case CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR: return WEFT_REPLY(out, cl_command_type, node->type);
    case CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR:
        return weft_reply_bytes(out, node->launch.properties, node->launch.property_count * sizeof(cl_properties));
    case CL_MUTABLE_DISPATCH_KERNEL_KHR: return WEFT_REPLY(out, cl_kernel, node->launch.kernel);
    case CL_MUTABLE_DISPATCH_DIMENSIONS_KHR: return WEFT_REPLY(out, cl_uint, dispatch.dimensions);
    case CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR: return weft_reply_bytes(out, dispatch.offset, range_bytes);
    case CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR: return weft_reply_bytes(out, dispatch.global_size, range_bytes);
    case CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR: return weft_reply_bytes(out, dispatch.local_size, range_bytes);
    default: return weft_unknown_query(name);
    }
}
