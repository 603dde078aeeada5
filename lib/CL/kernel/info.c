/* Queries about kernels. */
#include "CL/kernel.h"

#include "CL/reply.h"

#include <string.h>

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t capacity, void *value, size_t *size)
{
    if (!weft_is(kernel, WEFT_KERNEL))
        return weft_invalid(WEFT_KERNEL);
    const struct weft_reply *out = &(struct weft_reply){capacity, value, size};
    switch (name) {
    case CL_KERNEL_FUNCTION_NAME: return weft_reply_string(out, kernel->info->name);
    case CL_KERNEL_NUM_ARGS: return WEFT_REPLY(out, cl_uint, kernel->info->argument_count);
    case CL_KERNEL_REFERENCE_COUNT: return WEFT_REPLY(out, cl_uint, weft_api_refs(kernel));
    case CL_KERNEL_CONTEXT: return WEFT_REPLY(out, cl_context, kernel->context);
    case CL_KERNEL_PROGRAM: return WEFT_REPLY(out, cl_program, kernel->program);
    case CL_KERNEL_ATTRIBUTES: return weft_reply_string(out, kernel->info->attributes);
    default: return weft_unknown_query(name);
    }
}

static cl_kernel_arg_address_qualifier address_space_of(enum weft_argument_kind kind)
{
    switch (kind) {
    case WEFT_ARGUMENT_GLOBAL:
    case WEFT_ARGUMENT_IMAGE:
    case WEFT_ARGUMENT_PIPE: return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case WEFT_ARGUMENT_CONSTANT: return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case WEFT_ARGUMENT_LOCAL: return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default: return CL_KERNEL_ARG_ADDRESS_PRIVATE;
    }
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t capacity, void *value,
                          size_t *size)
{
    static const cl_kernel_arg_access_qualifier accesses[] = {[WEFT_ACCESS_NONE] = CL_KERNEL_ARG_ACCESS_NONE,
                                                              [WEFT_ACCESS_READ] = CL_KERNEL_ARG_ACCESS_READ_ONLY,
                                                              [WEFT_ACCESS_WRITE] = CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
                                                              [WEFT_ACCESS_READ_WRITE] =
                                                                  CL_KERNEL_ARG_ACCESS_READ_WRITE};
    cl_int error = weft_check_argument_index(kernel, index);
    if (error)
        return error;
    if (!(kernel->info->flags & WEFT_BUILD_ARGUMENT_INFO))
        return weft_fail(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, "the program was built without -cl-kernel-arg-info");
    const struct weft_reply *out = &(struct weft_reply){capacity, value, size};
    const struct weft_argument_info *argument = &kernel->info->arguments[index];
    switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
        return WEFT_REPLY(out, cl_kernel_arg_address_qualifier, address_space_of(argument->kind));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
        return WEFT_REPLY(out, cl_kernel_arg_access_qualifier, accesses[argument->access]);
    case CL_KERNEL_ARG_TYPE_NAME: return weft_reply_string(out, argument->type_name);
    case CL_KERNEL_ARG_TYPE_QUALIFIER: return WEFT_REPLY(out, cl_kernel_arg_type_qualifier, argument->qualifiers);
    case CL_KERNEL_ARG_NAME: return weft_reply_string(out, argument->name);
    default: return weft_unknown_query(name);
    }
}

/* `device` may be null if the kernel is built for only one. */
static cl_int find_device(cl_kernel kernel, cl_device_id device, const struct weft_kernel_on_device **found)
{
    if (!weft_is(kernel, WEFT_KERNEL))
        return weft_invalid(WEFT_KERNEL);
    int index = weft_context_device_index(kernel->context, device);
    unsigned count = 0;
    for (int i = 0; i < (int)kernel->context->device_count; i++) {
        if (kernel->devices[i].instance && (!device || i == index)) {
            *found = &kernel->devices[i];
            count++;
        }
    }
    return count == 1 ? CL_SUCCESS
                      : weft_fail(CL_INVALID_DEVICE, "the handle does not name one of the kernel's devices");
}

static cl_ulong local_memory_used(cl_kernel kernel, const struct weft_kernel_info *info)
{
    cl_ulong total = info->local_memory_size;
    for (uint32_t i = 0; i < info->argument_count; i++) {
        uint64_t size = 0;
        if (info->arguments[i].kind == WEFT_ARGUMENT_LOCAL)
            memcpy(&size, kernel->block + info->arguments[i].offset, sizeof size);
        total += size;
    }
    return total;
}

static size_t required_group_size(const struct weft_kernel_info *info)
{
    return (size_t)info->required_local_size[0] * info->required_local_size[1] * info->required_local_size[2];
}

/* Programs launch with this size, so it must be the required one where there is one. */
static size_t largest_group(const struct weft_kernel_on_device *on)
{
    size_t required = required_group_size(on->info);
    return required && required < on->limits.max_group_size ? required : on->limits.max_group_size;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t capacity,
                                void *value, size_t *size)
{
    const struct weft_kernel_on_device *on = nullptr;
    cl_int error = find_device(kernel, device, &on);
    if (error)
        return error;
    const struct weft_reply *out = &(struct weft_reply){capacity, value, size};
    const uint32_t *required = on->info->required_local_size;
    switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE: return WEFT_REPLY(out, size_t, largest_group(on));
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE: return WEFT_REPLY(out, size_t, required[0], required[1], required[2]);
    case CL_KERNEL_LOCAL_MEM_SIZE: return WEFT_REPLY(out, cl_ulong, local_memory_used(kernel, on->info));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return WEFT_REPLY(out, size_t, on->limits.preferred_multiple);
    case CL_KERNEL_PRIVATE_MEM_SIZE: return WEFT_REPLY(out, cl_ulong, on->limits.private_memory_size);
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL: return WEFT_REPLY(out, cl_ulong, 0);
    default: return weft_unknown_query(name);
    }
}

static size_t sub_groups_in(size_t items, size_t sub_group_size)
{
    return items / sub_group_size + (items % sub_group_size != 0);
}

static bool is_size_list(size_t bytes)
{
    return bytes && bytes <= 3 * sizeof(size_t) && bytes % sizeof(size_t) == 0;
}

/* All zeros say that no group has exactly that many sub-groups. */
static cl_int reply_local_size_for(const struct weft_kernel_on_device *on, size_t sub_groups,
                                   const struct weft_reply *out)
{
    size_t lanes = on->limits.sub_group_size, local[3] = {sub_groups * lanes, 1, 1};
    size_t required = required_group_size(on->info), bytes = out->value ? out->capacity : sizeof local;
    if (!is_size_list(bytes))
        return weft_fail(CL_INVALID_VALUE, "the answer needs room for one, two or three sizes");
    bool exists = sub_groups &&
                  (required ? sub_groups_in(required, lanes) == sub_groups : sub_groups <= largest_group(on) / lanes);
    for (size_t d = 0; d < 3; d++) {
        local[d] = required ? on->info->required_local_size[d] : local[d];
        exists &= d < bytes / sizeof *local || local[d] == 1;
    }
    return weft_reply_bytes(out, exists ? local : (size_t[3]){}, bytes);
}

cl_int clGetKernelSubGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info name, size_t input_size,
                               const void *input, size_t capacity, void *value, size_t *size)
{
    const struct weft_kernel_on_device *on = nullptr;
    cl_int error = find_device(kernel, device, &on);
    if (error)
        return error;
    const struct weft_reply *out = &(struct weft_reply){capacity, value, size};
    size_t lanes = on->limits.sub_group_size, given[3] = {1, 1, 1};
    switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
        if (!input || !is_size_list(input_size))
            return weft_fail(CL_INVALID_VALUE, "the input must be one, two or three sizes");
        memcpy(given, input, input_size);
        return WEFT_REPLY(out, size_t,
                          name == CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE
                              ? lanes
                              : sub_groups_in(given[0] * given[1] * given[2], lanes));
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
        if (!input || input_size != sizeof(size_t))
            return weft_fail(CL_INVALID_VALUE, "the input must be one size_t");
        return reply_local_size_for(on, *(const size_t *)input, out);
    case CL_KERNEL_MAX_NUM_SUB_GROUPS: return WEFT_REPLY(out, size_t, sub_groups_in(largest_group(on), lanes));
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS: return WEFT_REPLY(out, size_t, 0);
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL: return WEFT_REPLY(out, size_t, on->info->required_sub_group_size);
    default: return weft_unknown_query(name);
    }
}
