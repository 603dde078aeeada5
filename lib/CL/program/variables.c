/* Reading and writing a program's variables by name, which SYCL's device_global needs. */
#include "CL/command.h"
#include "CL/instance.h"
#include "CL/memory/move.h"
#include "CL/program.h"

struct variable_copy {
    struct weft_command command;
    cl_program program;
};

static void let_go_of_program(struct weft_command *command)
{
    cl_program program = ((struct variable_copy *)command)->program;
    weft_program_detach_kernel(program);
    weft_release(program);
}

static cl_int locate_variable(cl_command_queue queue, cl_program program, const char *name, size_t size, size_t offset,
                              struct weft_place *place)
{
    struct weft_instance *instance = weft_program_instance(program, queue->device);
    if (!instance)
        return weft_fail(CL_INVALID_PROGRAM_EXECUTABLE, "the program is not built for the queue's device");
    const struct weft_variable_info *variable = weft_find_variable(&instance->module->info, name);
    if (!variable)
        return weft_fail(CL_INVALID_ARG_VALUE, "the program has no variable %s", name);
    if (size > variable->size || offset > variable->size - size)
        return weft_fail(CL_INVALID_VALUE, "%s has only %lu bytes", name, (unsigned long)variable->size);
    char *block;
    cl_int error = weft_instance_variables(instance, &block);
    if (!error)
        *place = (struct weft_place){.address = block + variable->offset + offset, .memory = instance->device->memory};
    return error;
}

static cl_int enqueue_copy(cl_command_queue queue, cl_command_type type, cl_program program, const char *name,
                           size_t size, size_t offset, const void *pointer, const struct weft_enqueue *how)
{
    cl_int error = weft_check_queue(queue);
    if (error)
        return error;
    if (!weft_is(program, WEFT_PROGRAM))
        return weft_invalid(WEFT_PROGRAM);
    if (program->context != queue->context)
        return weft_fail(CL_INVALID_CONTEXT, "the program and the queue are of different contexts");
    if (!name || !pointer)
        return weft_fail(CL_INVALID_VALUE, "the name or the pointer is null");
    struct variable_copy *copy = weft_command_create(queue, type, sizeof *copy, 0);
    if (!copy)
        return weft_fail(CL_OUT_OF_HOST_MEMORY, "no memory for the command");

    /* Like a kernel, the command keeps the program from being built again under it. */
    struct weft_transfer *transfer = &copy->command.work.transfer;
    bool is_write = type == CL_COMMAND_WRITE_GLOBAL_VARIABLE_INTEL;
    if (!(error = weft_program_attach_kernel(program))) {
        copy->program = weft_retain(program);
        copy->command.destroy = let_go_of_program;
        *transfer = (struct weft_transfer){.extent = {size, 1, 1}};
        error = locate_variable(queue, program, name, size, offset, is_write ? &transfer->to : &transfer->from);
    }
    if (!error)
        error = weft_locate(queue, &(struct weft_region){.pointer = (char *)pointer},
                            is_write ? &transfer->from : &transfer->to);
    if (error) {
        weft_command_release(&copy->command);
        return error;
    }
    copy->command.work.kind = size ? WEFT_WORK_TRANSFER : WEFT_WORK_NONE;
    return weft_submit(queue, &copy->command, how);
}

cl_int clEnqueueReadGlobalVariableINTEL(cl_command_queue queue, cl_program program, const char *name, cl_bool blocking,
                                        size_t size, size_t offset, void *pointer, cl_uint wait_count,
                                        const cl_event *waits, cl_event *event)
{
    return enqueue_copy(queue, CL_COMMAND_READ_GLOBAL_VARIABLE_INTEL, program, name, size, offset, pointer,
                        &(struct weft_enqueue){wait_count, waits, event, blocking});
}

cl_int clEnqueueWriteGlobalVariableINTEL(cl_command_queue queue, cl_program program, const char *name, cl_bool blocking,
                                         size_t size, size_t offset, const void *pointer, cl_uint wait_count,
                                         const cl_event *waits, cl_event *event)
{
    return enqueue_copy(queue, CL_COMMAND_WRITE_GLOBAL_VARIABLE_INTEL, program, name, size, offset, pointer,
                        &(struct weft_enqueue){wait_count, waits, event, blocking});
}
