/* Building the command that launches a kernel. */
#include "CL/kernel.h"

#include "CL/check/check.h"
#include "CL/instance.h"
#include "CL/nested/family.h"
#include "common/variant.h"

#include <stdio.h>
#include <string.h>

/* The bytes that a pointer argument can lead to. */
struct reach {
    uintptr_t begin, end;
    bool may_write;
};

/* After the reaches come any checks, and then the argument block at the next multiple of WEFT_MAX_ALIGNMENT. */
struct launch_command {
    struct weft_command command;
    cl_kernel kernel;
    cl_command_queue default_queue; /* Not retained: kernels only compare it. */
    unsigned reach_count;
    struct reach reaches[];
};

static void destroy_launch(struct weft_command *command)
{
    weft_release(((struct launch_command *)command)->kernel);
}

static void start_family(struct weft_command *command, struct weft_job *job)
{
    weft_family_start(command->device, job, ((struct launch_command *)command)->default_queue);
}

static void add_reach(struct launch_command *launch, const char *begin, size_t size, bool may_write)
{
    launch->reaches[launch->reach_count++] = (struct reach){(uintptr_t)begin, (uintptr_t)begin + size, may_write};
}

static cl_int bind_mem(struct launch_command *launch, const struct weft_argument_info *info, cl_mem mem)
{
    if (!weft_is(mem, WEFT_MEM))
        return weft_fail(CL_INVALID_MEM_OBJECT, "an argument was released before the launch");
    char *address, *place = launch->command.work.kernel.arguments + info->offset;
    cl_int error = weft_mem_address(mem, launch->command.memory, &address);
    if (error)
        return error;
    bool may_write = info->may_write || info->kind == WEFT_ARGUMENT_PIPE;
    if (info->kind == WEFT_ARGUMENT_IMAGE) {
        memcpy(place, &mem->image, sizeof mem->image);
        place += offsetof(struct weft_image, data);
        may_write = info->access != WEFT_ACCESS_READ;
    }
    memcpy(place, &address, sizeof address);
    weft_command_access(&launch->command, weft_kernel_access(mem, may_write));
    add_reach(launch, address, mem->size, may_write);
    if (launch->command.work.kernel.launch.checks)
        weft_check_buffer(&launch->command.work.kernel, info, mem->size);
    return CL_SUCCESS;
}

static void bind_buffer_address(struct launch_command *launch, const void *address, bool may_write)
{
    cl_mem mem = weft_find_addressed_buffer(launch->kernel->context, launch->command.memory, address);
    if (mem)
        weft_command_access(&launch->command, weft_kernel_access(mem, may_write));
    weft_release(mem);
}

static void bind_pointer(struct launch_command *launch, const struct weft_argument_info *info, bool is_buffer_address)
{
    const char *pointer, *base = nullptr;
    memcpy(&pointer, launch->command.work.kernel.arguments + info->offset, sizeof pointer);
    if (!pointer)
        return;
    if (is_buffer_address)
        bind_buffer_address(launch, pointer, info->may_write);
    size_t size = is_buffer_address ? 0 : weft_allocation_extent(pointer, &base);
    /* A pointer just past one allocation may look like the start of the next, and be indexed backwards. */
    const char *before;
    if (size && pointer == base && weft_allocation_extent(pointer - 1, &before)) {
        size += base - before;
        base = before;
    }
    add_reach(launch, base, size ? size : UINTPTR_MAX, info->may_write);
}

static cl_int bind_arguments(struct launch_command *launch)
{
    cl_kernel kernel = launch->kernel;
    const struct weft_kernel_info *info = launch->command.work.kernel.info;
    for (uint32_t i = 0; i < info->argument_count; i++) {
        const struct weft_argument *argument = &kernel->arguments[i];
        enum weft_argument_kind kind = info->arguments[i].kind;
        cl_int error = argument->mem ? bind_mem(launch, &info->arguments[i], argument->mem) : CL_SUCCESS;
        if (error)
            return error;
        if (!argument->mem && (kind == WEFT_ARGUMENT_GLOBAL || kind == WEFT_ARGUMENT_CONSTANT))
            bind_pointer(launch, &info->arguments[i], argument->is_buffer_address);
    }
    for (size_t i = 0; i < kernel->indirect_count; i++)
        bind_buffer_address(launch, kernel->indirect_addresses[i], true);
    return CL_SUCCESS;
}

static uint32_t buffer_facts(const struct launch_command *launch)
{
    uint32_t facts = WEFT_ASSUME_SMALL_BUFFERS | WEFT_ASSUME_DISJOINT_BUFFERS;
    for (const struct reach *a = launch->reaches; a < launch->reaches + launch->reach_count; a++) {
        if (a->end - a->begin > WEFT_SMALL_LIMIT)
            facts &= ~WEFT_ASSUME_SMALL_BUFFERS;
        for (const struct reach *b = launch->reaches; b < a; b++)
            if ((a->may_write || b->may_write) && a->begin < b->end && b->begin < a->end)
                facts &= ~WEFT_ASSUME_DISJOINT_BUFFERS;
    }
    return facts;
}

static cl_int check_launch(cl_command_queue queue, cl_kernel kernel, const struct weft_kernel_on_device **on)
{
    if (!weft_is(kernel, WEFT_KERNEL))
        return weft_invalid(WEFT_KERNEL);
    if (kernel->context != queue->context)
        return weft_fail(CL_INVALID_CONTEXT, "the kernel and the queue belong to different contexts");
    *on = &kernel->devices[weft_context_device_index(queue->context, queue->device)];
    if (!(*on)->instance)
        return weft_fail(CL_INVALID_PROGRAM_EXECUTABLE, "the program is not built for the queue's device");
    return CL_SUCCESS;
}

static cl_int check_arguments_set(cl_kernel kernel)
{
    for (uint32_t i = 0; i < kernel->info->argument_count; i++)
        if (!kernel->arguments[i].is_set)
            return weft_fail(CL_INVALID_KERNEL_ARGS, "argument %u of %s is not set", i, kernel->info->name);
    return CL_SUCCESS;
}

/* Unlike a refused argument, this is nothing that the application could have foreseen. */
[[gnu::cold]] static void report_unprepared(cl_kernel kernel, cl_int error, const char *reason)
{
    char message[512 + WEFT_REASON_SIZE];
    snprintf(message, sizeof message, "%s: kernel %.300s cannot run on this device: %s", weft_error_name(error),
             kernel->info->name, reason);
    weft_context_notify(kernel->context, message);
}

static cl_int fill_launch(struct launch_command *launch, const struct weft_kernel_on_device *on,
                          const struct weft_range *range, size_t checks_size)
{
    struct weft_device *device = launch->command.device;
    struct weft_kernel_work *work = &launch->command.work.kernel;
    cl_int error = weft_shape_launch(device, on, range, &work->launch);
    if (error || (error = check_arguments_set(launch->kernel)) || !work->launch.global_size[0])
        return error;
    work->instance = on->instance;
    work->info = on->info;
    void *checks = launch->reaches + on->info->argument_count;
    work->arguments =
        (char *)(((uintptr_t)checks + checks_size + WEFT_MAX_ALIGNMENT - 1) & -(uintptr_t)WEFT_MAX_ALIGNMENT);
    memcpy(work->arguments, launch->kernel->block, on->info->argument_block_size);
    char *variables;
    if ((error = weft_instance_variables(on->instance, &variables)))
        return error;
    work->launch.program_variables = variables;
    if (checks_size)
        weft_begin_checks(checks, work, launch->kernel->context);
    if ((error = weft_place_local_arguments(device, work)) || (error = bind_arguments(launch)))
        return error;
    work->buffer_facts |= buffer_facts(launch);
    launch->command.work.kind = WEFT_WORK_KERNEL;
    char reason[WEFT_REASON_SIZE];
    *(weft_reason_wanted = reason) = 0;
    error = device->ops->prepare(device, &launch->command.work);
    weft_reason_wanted = nullptr;
    if (error)
        report_unprepared(launch->kernel, error, reason);
    return error;
}

cl_int weft_build_launch(cl_command_queue queue, cl_kernel kernel, const struct weft_range *range,
                         struct weft_command **command)
{
    const struct weft_kernel_on_device *on = nullptr;
    cl_int error = check_launch(queue, kernel, &on);
    if (error)
        return error;
    size_t count = on->info->argument_count, checks_size = weft_checks_size(queue->device->driver, on->info);
    size_t size = sizeof(struct launch_command) + count * sizeof(struct reach) + checks_size + WEFT_MAX_ALIGNMENT +
                  on->info->argument_block_size;
    struct launch_command *launch =
        weft_command_create(queue, CL_COMMAND_NDRANGE_KERNEL, size, count + kernel->indirect_count);
    if (!launch)
        return weft_no_memory();
    launch->kernel = weft_retain(kernel);
    launch->command.destroy = destroy_launch;
    if (on->info->enqueues) {
        launch->command.start = start_family;
        launch->default_queue = weft_default_device_queue(queue->context, queue->device);
    }
    if ((error = fill_launch(launch, on, range, checks_size)))
        weft_command_release(&launch->command);
    else
        *command = &launch->command;
    return error;
}

static cl_int enqueue_launch(cl_command_queue queue, cl_kernel kernel, cl_command_type type,
                             const struct weft_range *range, const struct weft_enqueue *how)
{
    struct weft_command *command = nullptr;
    cl_int error = weft_check_queue(queue);
    if (error || (error = weft_build_launch(queue, kernel, range, &command)))
        return error;
    command->type = type;
    return weft_submit(queue, command, how);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *global_size, const size_t *local_size, cl_uint wait_count,
                              const cl_event *waits, cl_event *event)
{
    return enqueue_launch(queue, kernel, CL_COMMAND_NDRANGE_KERNEL,
                          &(struct weft_range){dimensions, offset, global_size, local_size},
                          &(struct weft_enqueue){wait_count, waits, event, false});
}

cl_int clEnqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event *waits,
                     cl_event *event)
{
    const size_t one = 1;
    return enqueue_launch(queue, kernel, CL_COMMAND_TASK, &(struct weft_range){1, nullptr, &one, &one},
                          &(struct weft_enqueue){wait_count, waits, event, false});
}

cl_int clGetKernelSuggestedLocalWorkSize(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                         const size_t *offset, const size_t *global_size, size_t *local_size)
{
    const struct weft_kernel_on_device *on = nullptr;
    struct weft_launch launch = {};
    cl_int error = weft_check_queue(queue);
    if (error || (error = check_launch(queue, kernel, &on)) || (error = check_arguments_set(kernel)) ||
        (error = weft_shape_launch(queue->device->driver, on,
                                   &(struct weft_range){dimensions, offset, global_size, nullptr}, &launch)))
        return error;
    if (!launch.global_size[0])
        return weft_fail(CL_INVALID_GLOBAL_WORK_SIZE, "the range is empty");
    if (!local_size)
        return weft_fail(CL_INVALID_VALUE, "there is nowhere to put the answer");
    memcpy(local_size, launch.local_size, dimensions * sizeof *local_size);
    return CL_SUCCESS;
}
