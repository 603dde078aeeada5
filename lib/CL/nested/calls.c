/* Answers the calls that kernels make to enqueue commands, handle events and ask about blocks. */
#include "CL/check/check.h"
#include "CL/kernel.h"
#include "CL/nested/family.h"
#include "common/module.h"

#include <stdlib.h>
#include <string.h>

/* OpenCL C's CLK_ codes. */
enum {
    OUT_OF_RESOURCES = -5,
    INVALID_ARG_SIZE = -51,
    INVALID_EVENT_WAIT_LIST = -57,
    EVENT_ALLOCATION_FAILURE = -100,
    ENQUEUE_FAILURE = -101,
    INVALID_QUEUE = -102,
    INVALID_NDRANGE = -160,
    DEVICE_QUEUE_FULL = -161,
};

/* OpenCL C's ndrange_t. */
struct ndrange {
    uint32_t dimensions;
    size_t offset[3], global_size[3], local_size[3];
};

/* How every block literal starts. */
struct block_header {
    uint32_t size, alignment;
};

static void *at(uint64_t address)
{
    return (void *)(uintptr_t)address;
}

static bool is_event(uint64_t handle)
{
    return handle && handle != WEFT_NULL_EVENT;
}

static size_t aligned(size_t size)
{
    return (size + WEFT_MAX_ALIGNMENT - 1) & -(size_t)WEFT_MAX_ALIGNMENT;
}

/* A zeroed struct if there is no such kernel. */
static struct weft_kernel_on_device find_kernel(const struct weft_child *caller, const struct weft_call *call)
{
    struct weft_instance *instance = caller->work.kernel.instance;
    struct weft_kernel_on_device kernel = {
        instance, .info = weft_find_internal_kernel(&instance->module->info, at(call->kernel_name))};
    if (kernel.info)
        instance->device->ops->kernel_limits(instance, kernel.info, &kernel.limits);
    return kernel;
}

static bool shape(const struct weft_kernel_on_device *kernel, const struct ndrange *given, struct weft_launch *launch)
{
    struct weft_range range = {given->dimensions, given->offset, given->global_size,
                               given->local_size[0] ? given->local_size : nullptr};
    return kernel->info && weft_shape_launch(kernel->instance->device, kernel, &range, launch) == CL_SUCCESS;
}

static int set_arguments(struct weft_kernel_work *work, const struct weft_call *call, const char *block, void *checks)
{
    const struct weft_argument_info *arguments = work->info->arguments;
    if (work->info->argument_count != call->local_count + 1)
        return INVALID_ARG_SIZE;
    memcpy(work->arguments + arguments[0].offset, &block, sizeof block);
    const uint64_t *sizes = at(call->local_sizes);
    for (size_t i = 0; i < call->local_count; i++) {
        if (!sizes[i])
            return INVALID_ARG_SIZE;
        memcpy(work->arguments + arguments[i + 1].offset, &sizes[i], sizeof *sizes);
    }
    if (work->launch.checks)
        weft_begin_checks(checks, work, nullptr);
    return weft_place_local_arguments(work->instance->device, work) ? OUT_OF_RESOURCES : CL_SUCCESS;
}

/* The caller frees the child, even on failure. An empty range gives none, and so acts as a marker. */
static int make_child(const struct weft_child *caller, const struct weft_call *call, struct weft_child **result)
{
    struct weft_kernel_on_device kernel = find_kernel(caller, call);
    struct weft_launch launch = {.program_variables = caller->work.kernel.launch.program_variables,
                                 .checks = caller->work.kernel.launch.checks};
    if (!shape(&kernel, at(call->range), &launch))
        return INVALID_NDRANGE;
    if (!launch.global_size[0])
        return CL_SUCCESS;

    const struct block_header *block = at(call->block);
    size_t arguments_at = aligned(sizeof **result), block_at = arguments_at + aligned(kernel.info->argument_block_size);
    size_t checks_at = block_at + aligned(block->size);
    size_t size = checks_at + aligned(weft_checks_size(kernel.instance->device, kernel.info));
    char *memory = aligned_alloc(WEFT_MAX_ALIGNMENT, size);
    if (!memory)
        return OUT_OF_RESOURCES;
    struct weft_child *child = *result = (struct weft_child *)memory;
    *child = (struct weft_child){.size = size,
                                 .work = {WEFT_WORK_KERNEL, .kernel = {kernel.instance, kernel.info, .launch = launch,
                                                                       .arguments = memory + arguments_at}}};
    return set_arguments(&child->work.kernel, call, memcpy(memory + block_at, block, block->size), memory + checks_at);
}

static bool has_valid_waits(const struct weft_call *call)
{
    if (!call->wait_count != !call->waits)
        return false;
    const uint64_t *waits = at(call->waits);
    for (size_t i = 0; i < call->wait_count; i++)
        if (!is_event(waits[i]))
            return false;
    return true;
}

static int enqueue(struct weft_child *caller, const struct weft_call *call)
{
    if (!call->queue)
        return INVALID_QUEUE;
    if (!has_valid_waits(call) || (call->kind == WEFT_ENQUEUE_MARKER && !call->wait_count))
        return INVALID_EVENT_WAIT_LIST;
    struct weft_child *child = nullptr;
    int code = call->kind == WEFT_ENQUEUE_KERNEL ? make_child(caller, call, &child) : CL_SUCCESS;
    if (code == CL_SUCCESS) {
        switch (weft_family_submit(caller, child, at(call->waits), call->wait_count, at(call->result))) {
        case WEFT_SUBMITTED: return CL_SUCCESS;
        case WEFT_QUEUE_IS_FULL: code = DEVICE_QUEUE_FULL; break;
        case WEFT_NO_MORE_EVENTS: code = EVENT_ALLOCATION_FAILURE; break;
        }
    }
    free(child);
    return code;
}

/* The specification reveals the reason for a failure only to programs that were built with -g. */
static int enqueue_and_report(struct weft_child *caller, const struct weft_call *call)
{
    int code = enqueue(caller, call);
    if (code == CL_SUCCESS)
        return code;
    const struct weft_kernel_info *info = caller->work.kernel.info;
    weft_log(WEFT_LOG_ERRORS, "%s could not enqueue a command: OpenCL C error %d", info->name, code);
    return info->flags & WEFT_BUILD_DEBUG ? code : ENQUEUE_FAILURE;
}

static uint64_t count_sub_groups(const struct weft_child *caller, const struct weft_call *call)
{
    struct weft_kernel_on_device kernel = find_kernel(caller, call);
    struct weft_launch launch = {};
    if (!shape(&kernel, at(call->range), &launch))
        return 0;
    uint64_t items = launch.local_size[0] * launch.local_size[1] * launch.local_size[2];
    return (items + kernel.limits.sub_group_size - 1) / kernel.limits.sub_group_size;
}

static void use_event(struct weft_family *family, const struct weft_call *call)
{
    struct weft_child_event *event = at(call->event);
    switch (call->kind) {
    case WEFT_RETAIN_EVENT: weft_family_retain_event(family, event); break;
    case WEFT_RELEASE_EVENT: weft_family_release_event(family, event); break;
    case WEFT_SET_USER_EVENT_STATUS: weft_family_set_event(family, event, (cl_int)call->status); break;
    case WEFT_CAPTURE_EVENT_PROFILING_INFO: weft_family_capture_times(family, event, at(call->result)); break;
    }
}

uint64_t weft_serve_call(const struct weft_kernel_services *services, const struct weft_call *call)
{
    struct weft_child *caller = (struct weft_child *)services;
    switch (call->kind) {
    case WEFT_GET_DEFAULT_QUEUE: return caller->family->default_queue;
    case WEFT_ENQUEUE_KERNEL:
    case WEFT_ENQUEUE_MARKER: return enqueue_and_report(caller, call);
    case WEFT_CREATE_USER_EVENT: {
        struct weft_child_event *event = weft_family_create_event(caller->family);
        return event ? (uintptr_t)event : WEFT_NULL_EVENT;
    }
    case WEFT_GET_KERNEL_WORK_GROUP_SIZE: return find_kernel(caller, call).limits.max_group_size;
    case WEFT_GET_KERNEL_PREFERRED_MULTIPLE: return find_kernel(caller, call).limits.preferred_multiple;
    case WEFT_GET_KERNEL_SUB_GROUP_SIZE: return find_kernel(caller, call).limits.sub_group_size;
    case WEFT_GET_KERNEL_SUB_GROUP_COUNT: return count_sub_groups(caller, call);
    default:
        if (is_event(call->event))
            use_event(caller->family, call);
        return 0;
    }
}
