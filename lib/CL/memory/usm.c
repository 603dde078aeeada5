/* Allocating, freeing and querying under cl_intel_unified_shared_memory. */
#include "CL/command.h"
#include "CL/memory/allocation.h"
#include "CL/memory/storage.h"
#include "CL/properties.h"
#include "CL/reply.h"

enum { PLACEMENT_HINTS = CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL };

static cl_int read_flags(const cl_mem_properties_intel *properties, struct weft_allocation *wanted)
{
    cl_int err =
        weft_check_properties(properties, (const cl_properties[]){CL_MEM_ALLOC_FLAGS_INTEL, 0}, CL_INVALID_PROPERTY);
    if (err != CL_SUCCESS)
        return err;
    cl_mem_alloc_flags_intel flags = wanted->usm_flags = weft_property(properties, CL_MEM_ALLOC_FLAGS_INTEL, 0);
    cl_mem_alloc_flags_intel allowed =
        CL_MEM_ALLOC_WRITE_COMBINED_INTEL | (wanted->usm_type == CL_MEM_TYPE_SHARED_INTEL ? PLACEMENT_HINTS : 0);
    if (flags & ~allowed || (flags & PLACEMENT_HINTS) == PLACEMENT_HINTS)
        return weft_fail(CL_INVALID_PROPERTY, "flags 0x%lx do not suit this kind of allocation", (unsigned long)flags);
    return CL_SUCCESS;
}

static void *allocate(cl_context context, cl_device_id device, cl_unified_shared_memory_type_intel type,
                      const cl_mem_properties_intel *properties, size_t size, cl_uint alignment, cl_int *error)
{
    if (!weft_is(context, WEFT_CONTEXT))
        return weft_null_with(error, weft_invalid(WEFT_CONTEXT));
    bool on_device = type == CL_MEM_TYPE_DEVICE_INTEL;
    if ((device || on_device) && (!weft_is(device, WEFT_DEVICE) || weft_context_device_index(context, device) < 0))
        return weft_fail_null(error, CL_INVALID_DEVICE, "the handle is not a device of the context");
    struct weft_allocation wanted = {.range.size = size,
                                     .alignment = alignment,
                                     .memory = on_device ? device->driver->memory : weft_shared_allocator(context),
                                     .placement = type == CL_MEM_TYPE_HOST_INTEL ? WEFT_PLACE_HOST : WEFT_PLACE_SHARED,
                                     .context = context,
                                     .device = device,
                                     .usm_type = type};
    if (on_device)
        wanted.placement = WEFT_PLACE_DEVICE;
    void *pointer = nullptr;
    cl_int err = read_flags(properties, &wanted);
    if (err == CL_SUCCESS)
        err = weft_allocate(&wanted, &pointer);
    if (error)
        *error = err;
    return pointer;
}

void *clHostMemAllocINTEL(cl_context context, const cl_mem_properties_intel *properties, size_t size, cl_uint alignment,
                          cl_int *error)
{
    return allocate(context, nullptr, CL_MEM_TYPE_HOST_INTEL, properties, size, alignment, error);
}

void *clDeviceMemAllocINTEL(cl_context context, cl_device_id device, const cl_mem_properties_intel *properties,
                            size_t size, cl_uint alignment, cl_int *error)
{
    return allocate(context, device, CL_MEM_TYPE_DEVICE_INTEL, properties, size, alignment, error);
}

void *clSharedMemAllocINTEL(cl_context context, cl_device_id device, const cl_mem_properties_intel *properties,
                            size_t size, cl_uint alignment, cl_int *error)
{
    return allocate(context, device, CL_MEM_TYPE_SHARED_INTEL, properties, size, alignment, error);
}

cl_int clMemFreeINTEL(cl_context context, void *pointer)
{
    if (!weft_is(context, WEFT_CONTEXT))
        return weft_invalid(WEFT_CONTEXT);
    return pointer ? weft_free_allocation(context, pointer) : CL_SUCCESS;
}

/* Any kernel may follow a pointer that it finds in memory, so every command may be using the allocation. */
cl_int clMemBlockingFreeINTEL(cl_context context, void *pointer)
{
    if (pointer && weft_is(context, WEFT_CONTEXT))
        weft_context_finish(context);
    return clMemFreeINTEL(context, pointer);
}

cl_int clGetMemAllocInfoINTEL(cl_context context, const void *pointer, cl_mem_info_intel name, size_t capacity,
                              void *value, size_t *size)
{
    if (!weft_is(context, WEFT_CONTEXT))
        return weft_invalid(WEFT_CONTEXT);
    struct weft_allocation found;
    if (!weft_find_allocation(pointer, &found) || found.context != context || found.usm_type == WEFT_NOT_USM)
        found = (struct weft_allocation){.usm_type = CL_MEM_TYPE_UNKNOWN_INTEL};
    const struct weft_reply *out = &(struct weft_reply){capacity, value, size};
    switch (name) {
    case CL_MEM_ALLOC_TYPE_INTEL: return WEFT_REPLY(out, cl_unified_shared_memory_type_intel, found.usm_type);
    case CL_MEM_ALLOC_BASE_PTR_INTEL: return WEFT_REPLY(out, void *, found.range.base);
    case CL_MEM_ALLOC_SIZE_INTEL: return WEFT_REPLY(out, size_t, found.range.size);
    case CL_MEM_ALLOC_DEVICE_INTEL: return WEFT_REPLY(out, cl_device_id, found.device);
    case CL_MEM_ALLOC_FLAGS_INTEL: return WEFT_REPLY(out, cl_mem_alloc_flags_intel, found.usm_flags);
    default: return weft_unknown_query(name);
    }
}
