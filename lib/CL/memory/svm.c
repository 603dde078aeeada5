/* Allocating and freeing shared virtual memory. */
#include "CL/command.h"
#include "CL/memory/allocation.h"
#include "CL/memory/mem_object.h"
#include "CL/memory/storage.h"

#include <string.h>

enum { SHARING_FLAGS = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS };

static cl_int check_flags(cl_context context, cl_svm_mem_flags flags)
{
    cl_mem_flags access = flags & ~(cl_svm_mem_flags)SHARING_FLAGS;
    if (access & (access - 1) || access & ~(cl_mem_flags)(CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY) ||
        (flags & SHARING_FLAGS) == CL_MEM_SVM_ATOMICS)
        return weft_fail(CL_INVALID_VALUE, "SVM flags 0x%lx are unknown or contradict each other",
                         (unsigned long)flags);
    cl_device_svm_capabilities needed = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER |
                                        (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER : 0) |
                                        (flags & CL_MEM_SVM_ATOMICS ? CL_DEVICE_SVM_ATOMICS : 0);
    for (cl_uint i = 0; i < context->device_count; i++)
        if (needed & ~context->devices[i]->driver->svm)
            return weft_fail(CL_INVALID_OPERATION, "device %u of the context lacks this kind of SVM", i);
    return CL_SUCCESS;
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    if (!weft_is(context, WEFT_CONTEXT))
        return weft_null_with(nullptr, weft_invalid(WEFT_CONTEXT));
    void *pointer = nullptr;
    if (check_flags(context, flags) == CL_SUCCESS)
        weft_allocate(&(struct weft_allocation){.range.size = size,
                                                .alignment = alignment,
                                                .memory = weft_shared_allocator(context),
                                                .placement = WEFT_PLACE_SHARED,
                                                .context = context,
                                                .usm_type = WEFT_NOT_USM},
                      &pointer);
    return pointer;
}

void clSVMFree(cl_context context, void *pointer)
{
    if (pointer)
        weft_free_allocation(context, pointer);
}

typedef void free_function(cl_command_queue queue, cl_uint count, void *pointers[], void *data);

struct free_command {
    struct weft_command command;
    cl_command_queue queue; /* Alive while the command runs. */
    free_function *function;
    void *data;
    cl_uint count;
    void *pointers[];
};

static cl_int free_pointers(void *data)
{
    struct free_command *command = data;
    if (command->function)
        command->function(command->queue, command->count, command->pointers, command->data);
    else
        for (cl_uint i = 0; i < command->count; i++)
            clSVMFree(command->queue->context, command->pointers[i]);
    return CL_SUCCESS;
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void *pointers[], free_function *function, void *data,
                        cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    cl_int err = weft_check_queue(queue);
    if (err != CL_SUCCESS)
        return err;
    if (!count != !pointers)
        return weft_fail(CL_INVALID_VALUE, "the list of pointers and its length disagree");
    struct free_command *command =
        weft_command_create(queue, CL_COMMAND_SVM_FREE, sizeof *command + count * sizeof *pointers, 0);
    if (!command)
        return weft_no_memory();
    command->queue = queue;
    command->function = function;
    command->data = data;
    command->count = count;
    if (count)
        memcpy(command->pointers, pointers, count * sizeof *pointers);
    command->command.work = (struct weft_work){.kind = WEFT_WORK_HOST, .host = {free_pointers, command}};
    return weft_submit(queue, &command->command, &(struct weft_enqueue){wait_count, waits, event, false});
}
