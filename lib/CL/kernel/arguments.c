/* Setting a kernel's arguments. Values, pointers, samplers and the sizes of local arguments go straight into the
 * kernel's block. Memory objects get their addresses at each launch, since those depend on the device. */
#include "CL/kernel.h"

#include "common/extensions.h"

#include <stdlib.h>
#include <string.h>

cl_int weft_check_argument_index(cl_kernel kernel, cl_uint index)
{
    if (!weft_is(kernel, WEFT_KERNEL))
        return weft_invalid(WEFT_KERNEL);
    if (index >= kernel->info->argument_count)
        return weft_fail(CL_INVALID_ARG_INDEX, "%s has no argument %u", kernel->info->name, index);
    return CL_SUCCESS;
}

static cl_int set_word(cl_kernel kernel, cl_uint index, uint64_t word, struct weft_argument argument)
{
    memcpy(kernel->block + kernel->info->arguments[index].offset, &word, sizeof word);
    argument.is_set = true;
    kernel->arguments[index] = argument;
    return CL_SUCCESS;
}

static cl_int set_mem(cl_kernel kernel, cl_uint index, cl_mem mem)
{
    const struct weft_argument_info *info = &kernel->info->arguments[index];
    bool is_image = info->kind == WEFT_ARGUMENT_IMAGE, is_pipe = info->kind == WEFT_ARGUMENT_PIPE;
    if (!mem && !is_image && !is_pipe)
        return set_word(kernel, index, 0, (struct weft_argument){});
    if (!weft_is(mem, WEFT_MEM) || mem->context != kernel->context)
        return weft_fail(CL_INVALID_MEM_OBJECT, "argument %u is not a memory object of the kernel's context", index);
    if (is_image != weft_mem_is_image(mem) || is_pipe != (mem->type == CL_MEM_OBJECT_PIPE))
        return weft_fail(CL_INVALID_MEM_OBJECT, "argument %u must be %s", index,
                         is_image  ? "an image"
                         : is_pipe ? "a pipe"
                                   : "a buffer");
    if (is_image && ((info->access == WEFT_ACCESS_READ && mem->flags & CL_MEM_WRITE_ONLY) ||
                     (info->access == WEFT_ACCESS_WRITE && mem->flags & CL_MEM_READ_ONLY) ||
                     (info->access & WEFT_ACCESS_WRITE && mem->flags & CL_MEM_IMMUTABLE_EXT)))
        return weft_fail(CL_INVALID_ARG_VALUE, "the image's flags forbid what the kernel does with argument %u", index);
    if (info->kind == WEFT_ARGUMENT_GLOBAL && mem->flags & CL_MEM_IMMUTABLE_EXT &&
        !(info->qualifiers & WEFT_QUALIFIER_CONST))
        return weft_fail(CL_INVALID_ARG_VALUE, "the buffer is immutable, but argument %u does not point to const",
                         index);
    return set_word(kernel, index, 0, (struct weft_argument){.mem = mem});
}

static cl_int set_handle(cl_kernel kernel, cl_uint index, const void *value)
{
    enum weft_argument_kind kind = kernel->info->arguments[index].kind;
    void *handle = nullptr;
    if (value)
        memcpy(&handle, value, sizeof handle);
    else if (kind != WEFT_ARGUMENT_GLOBAL && kind != WEFT_ARGUMENT_CONSTANT && kind != WEFT_ARGUMENT_SAMPLER)
        return weft_fail(CL_INVALID_ARG_VALUE, "the value of argument %u is NULL", index);
    switch (kind) {
    case WEFT_ARGUMENT_SAMPLER:
        if (!weft_is(handle, WEFT_SAMPLER))
            return weft_invalid(WEFT_SAMPLER);
        return set_word(kernel, index, ((cl_sampler)handle)->bits, (struct weft_argument){});
    case WEFT_ARGUMENT_QUEUE:
        if (!weft_is(handle, WEFT_QUEUE) || !(((cl_command_queue)handle)->flags & CL_QUEUE_ON_DEVICE))
            return weft_fail(CL_INVALID_DEVICE_QUEUE, "argument %u is not a queue on the device", index);
        return set_word(kernel, index, (uintptr_t)handle, (struct weft_argument){});
    default: return set_mem(kernel, index, handle);
    }
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    cl_int error = weft_check_argument_index(kernel, index);
    if (error)
        return error;
    const struct weft_argument_info *info = &kernel->info->arguments[index];
    if (info->kind == WEFT_ARGUMENT_LOCAL) {
        if (value)
            return weft_fail(CL_INVALID_ARG_VALUE, "argument %u is local, so its value must be NULL", index);
        return set_word(kernel, index, size, (struct weft_argument){});
    }
    size_t expected = info->kind == WEFT_ARGUMENT_VALUE ? info->size : sizeof(void *);
    if (size != expected)
        return weft_fail(CL_INVALID_ARG_SIZE, "argument %u of %s takes %zu bytes, not %zu", index, kernel->info->name,
                         expected, size);
    if (info->kind != WEFT_ARGUMENT_VALUE)
        return set_handle(kernel, index, value);
    if (!value)
        return weft_fail(CL_INVALID_ARG_VALUE, "the value of argument %u is NULL", index);
    memcpy(kernel->block + info->offset, value, size);
    kernel->arguments[index].is_set = true;
    return CL_SUCCESS;
}

/* `refusal` is the error for an argument that is no pointer. */
static cl_int set_pointer(cl_kernel kernel, cl_uint index, uintptr_t address, bool is_buffer_address, cl_int refusal)
{
    cl_int error = weft_check_argument_index(kernel, index);
    if (error)
        return error;
    enum weft_argument_kind kind = kernel->info->arguments[index].kind;
    if (kind != WEFT_ARGUMENT_GLOBAL && kind != WEFT_ARGUMENT_CONSTANT)
        return weft_fail(refusal, "argument %u is not a pointer to global or constant memory", index);
    return set_word(kernel, index, address, (struct weft_argument){.is_buffer_address = is_buffer_address});
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
    return set_pointer(kernel, index, (uintptr_t)pointer, false, CL_INVALID_ARG_VALUE);
}

cl_int clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint index, const void *pointer)
{
    return clSetKernelArgSVMPointer(kernel, index, pointer);
}

cl_int clSetKernelArgDevicePointerEXT(cl_kernel kernel, cl_uint index, cl_mem_device_address_ext address)
{
    return set_pointer(kernel, index, address, true, CL_INVALID_ARG_INDEX);
}

static cl_int set_indirect_addresses(cl_kernel kernel, size_t size, const void *addresses)
{
    void **copy = weft_duplicate(addresses, size);
    if (!copy)
        return weft_no_memory();
    free(kernel->indirect_addresses);
    kernel->indirect_addresses = copy;
    kernel->indirect_count = size / sizeof *copy;
    return CL_SUCCESS;
}

static bool has_system_svm(cl_context context)
{
    for (cl_uint i = 0; i < context->device_count; i++)
        if (context->devices[i]->driver->svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM)
            return true;
    return false;
}

/* Kernels can reach every SVM and USM allocation at all times, so only buffers need to be remembered. */
cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void *value)
{
    if (!weft_is(kernel, WEFT_KERNEL))
        return weft_invalid(WEFT_KERNEL);
    switch (name) {
    case CL_KERNEL_EXEC_INFO_SVM_PTRS:
    case CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL:
    case CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT:
        if ((size && !value) || size % sizeof(void *))
            return weft_fail(CL_INVALID_VALUE, "the value is not a list of pointers");
        return name == CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT ? set_indirect_addresses(kernel, size, value) : CL_SUCCESS;
    case CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM:
    case CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL:
    case CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL:
        if (!value || size != sizeof(cl_bool))
            return weft_fail(CL_INVALID_VALUE, "the value is not a cl_bool");
        if (name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && *(const cl_bool *)value &&
            !has_system_svm(kernel->context))
            return weft_fail(CL_INVALID_OPERATION, "no device of the context shares all of the host's memory");
        return CL_SUCCESS;
    default: return weft_fail(CL_INVALID_VALUE, "there is no execution setting 0x%x", name);
    }
}
