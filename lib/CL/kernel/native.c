/* Native kernels: functions of the application that a queue calls. */
#include "CL/command.h"

#include "common/extensions.h"
#include "common/range.h"

#include <string.h>

struct native_command {
    struct weft_command command;
    void (*function)(void *arguments);
    size_t size;
    alignas(max_align_t) char arguments[];
};

static cl_int run_native(void *data)
{
    struct native_command *native = data;
    native->function(native->size ? native->arguments : nullptr);
    return CL_SUCCESS;
}

static cl_int bind_buffer(struct native_command *native, cl_context context, cl_mem buffer, size_t offset)
{
    if (buffer && (!weft_is(buffer, WEFT_MEM) || !weft_mem_is_buffer(buffer)))
        return weft_fail(CL_INVALID_MEM_OBJECT, "an entry of the list is not a buffer");
    if (buffer && buffer->context != context)
        return weft_fail(CL_INVALID_CONTEXT, "a buffer belongs to another context");
    if (!weft_range_fits(offset, sizeof(void *), native->size))
        return weft_fail(CL_INVALID_VALUE, "a buffer's place is outside the arguments");
    char *address = nullptr;
    if (buffer) {
        cl_int error = weft_mem_address(buffer, native->command.memory, &address);
        if (error)
            return error;
        weft_command_access(&native->command, weft_kernel_access(buffer, true));
    }
    memcpy(native->arguments + offset, &address, sizeof address);
    return CL_SUCCESS;
}

cl_int clEnqueueNativeKernel(cl_command_queue queue, void (*function)(void *), void *arguments, size_t size,
                             cl_uint buffer_count, const cl_mem *buffers, const void **places, cl_uint wait_count,
                             const cl_event *waits, cl_event *event)
{
    cl_int error = weft_check_queue(queue);
    if (error)
        return error;
    if (queue->device->driver->family != WEFT_ON_CPU)
        return weft_fail(CL_INVALID_OPERATION, "the device cannot run native kernels");
    if (!function || !arguments != !size || (buffer_count && !arguments) || !buffer_count != !buffers ||
        !buffer_count != !places)
        return weft_fail(CL_INVALID_VALUE, "the function is NULL, or a list and its length disagree");
    struct native_command *native =
        size < SIZE_MAX / 2 ? weft_command_create(queue, CL_COMMAND_NATIVE_KERNEL, sizeof *native + size, buffer_count)
                            : nullptr;
    if (!native)
        return weft_no_memory();
    native->command.work = (struct weft_work){.kind = WEFT_WORK_HOST, .host = {run_native, native}};
    native->function = function;
    native->size = size;
    if (size)
        memcpy(native->arguments, arguments, size);
    for (cl_uint i = 0; i < buffer_count; i++) {
        if ((error = bind_buffer(native, queue->context, buffers[i], (uintptr_t)places[i] - (uintptr_t)arguments))) {
            weft_command_release(&native->command);
            return error;
        }
    }
    return weft_submit(queue, &native->command, &(struct weft_enqueue){wait_count, waits, event, false});
}
