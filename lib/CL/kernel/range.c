/* The rules for the sizes of an NDRange and of its local memory. */
#include "CL/kernel.h"

#include <stdckdint.h>
#include <string.h>

static cl_int read_global_size(const struct weft_range *range, struct weft_launch *launch, bool *is_empty)
{
    uint64_t items = 1;
    bool overflows = false;
    *is_empty = false;
    for (cl_uint d = 0; d < 3; d++) {
        bool is_used = d < range->dimensions;
        uint64_t size = !is_used ? 1 : range->global_size ? range->global_size[d] : 0;
        uint64_t offset = is_used && range->offset ? range->offset[d] : 0;
        if (offset > SIZE_MAX - size)
            return weft_fail(CL_INVALID_GLOBAL_OFFSET, "the offset plus the size overflows in dimension %u", d);
        launch->global_size[d] = size;
        launch->global_offset[d] = offset;
        overflows |= ckd_mul(&items, items, size);
        *is_empty |= !size;
    }
    if (overflows && !*is_empty)
        return weft_fail(CL_INVALID_GLOBAL_WORK_SIZE, "the range has more work-items than a size_t can count");
    return CL_SUCCESS;
}

static cl_int check_local_size(const struct weft_device *device, const struct weft_kernel_on_device *kernel,
                               const uint64_t local[3])
{
    const uint32_t *required = kernel->info->required_local_size;
    uint64_t items = 1;
    for (int d = 0; d < 3; d++) {
        if (required[0] && local[d] != required[d])
            return weft_fail(CL_INVALID_WORK_GROUP_SIZE, "%s requires groups of %ux%ux%u", kernel->info->name,
                             required[0], required[1], required[2]);
        if (local[d] > device->max_item_sizes[d])
            return weft_fail(CL_INVALID_WORK_ITEM_SIZE, "the local size in dimension %d is above %zu", d,
                             device->max_item_sizes[d]);
        items *= local[d];
    }
    if (!items || items > kernel->limits.max_group_size)
        return weft_fail(CL_INVALID_WORK_GROUP_SIZE, "a group must have from 1 to %zu work-items",
                         kernel->limits.max_group_size);
    return CL_SUCCESS;
}

cl_int weft_shape_launch(const struct weft_device *device, const struct weft_kernel_on_device *kernel,
                         const struct weft_range *range, struct weft_launch *launch)
{
    if (range->dimensions < 1 || range->dimensions > 3)
        return weft_fail(CL_INVALID_WORK_DIMENSION, "a range has 1, 2 or 3 dimensions, not %u", range->dimensions);
    launch->work_dim = range->dimensions;
    bool is_empty;
    cl_int error = read_global_size(range, launch, &is_empty);
    if (error || is_empty) {
        launch->global_size[0] = 0;
        return error;
    }
    const struct weft_kernel_info *info = kernel->info;
    uint64_t *local = launch->local_size;
    if (range->local_size || info->required_local_size[0]) {
        for (cl_uint d = 0; d < 3; d++)
            local[d] = d >= range->dimensions ? 1
                       : range->local_size    ? range->local_size[d]
                                              : info->required_local_size[d];
        if ((error = check_local_size(device, kernel, local)))
            return error;
    } else {
        device->ops->choose_local_size(device, info, launch->global_size, kernel->limits.max_group_size, local);
    }
    for (int d = 0; d < 3; d++) {
        uint64_t size = launch->global_size[d], groups = size == local[d] ? 1 : (size - 1) / local[d] + 1;
        if (groups * local[d] != size && info->flags & WEFT_BUILD_UNIFORM_GROUPS)
            return weft_fail(CL_INVALID_WORK_GROUP_SIZE,
                             "the local size does not divide the global size in dimension %d", d);
        launch->group_count[d] = groups;
        launch->enqueued_local_size[d] = local[d];
    }
    return CL_SUCCESS;
}

cl_int weft_place_local_arguments(const struct weft_device *device, struct weft_kernel_work *work)
{
    const struct weft_kernel_info *info = work->info;
    uint64_t limit = device->local_memory_size, used = info->local_memory_size;
    for (uint32_t i = 0; i < info->argument_count; i++) {
        if (info->arguments[i].kind != WEFT_ARGUMENT_LOCAL)
            continue;
        char *place = work->arguments + info->arguments[i].offset;
        uint64_t size;
        memcpy(&size, place, sizeof size);
        memcpy(place, &work->local_argument_bytes, sizeof size);
        size = size > limit ? limit + 1 : size;
        used += size;
        work->local_argument_bytes += (size + WEFT_MAX_ALIGNMENT - 1) & -(uint64_t)WEFT_MAX_ALIGNMENT;
    }
    if (used > limit)
        return weft_fail(CL_OUT_OF_RESOURCES, "%s needs more than the device's %lu bytes of local memory", info->name,
                         (unsigned long)limit);
    return CL_SUCCESS;
}
