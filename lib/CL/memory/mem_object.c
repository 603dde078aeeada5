/* The flags, lifetime and queries that every kind of memory object has. */
#include "CL/memory/mem_object.h"

#include "CL/memory/allocation.h"
#include "CL/memory/content_size.h"
#include "CL/memory/image.h"
#include "CL/memory/map.h"
#include "CL/memory/storage.h"
#include "CL/reply.h"
#include "common/range.h"

#include <stdlib.h>
#include <string.h>

static bool several(cl_mem_flags flags)
{
    return flags & (flags - 1);
}

cl_int weft_check_mem_flags(cl_mem_flags flags)
{
    if (flags & ~(cl_mem_flags)(WEFT_KERNEL_ACCESS_FLAGS | WEFT_HOST_ACCESS_FLAGS | WEFT_HOST_POINTER_FLAGS))
        return weft_fail(CL_INVALID_VALUE, "flags 0x%lx include unknown ones", (unsigned long)flags);
    if (several(flags & (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)) ||
        several(flags & WEFT_HOST_ACCESS_FLAGS) ||
        (flags & CL_MEM_USE_HOST_PTR && several(flags & WEFT_HOST_POINTER_FLAGS)) ||
        (flags & CL_MEM_IMMUTABLE_EXT && flags & (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_HOST_WRITE_ONLY)))
        return weft_fail(CL_INVALID_VALUE, "flags 0x%lx contradict each other", (unsigned long)flags);
    return CL_SUCCESS;
}

cl_int weft_check_root_flags(cl_mem_flags flags, const void *host_ptr)
{
    cl_int err = weft_check_mem_flags(flags);
    if (err != CL_SUCCESS)
        return err;
    bool has_contents = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
    if (flags & CL_MEM_IMMUTABLE_EXT && !has_contents)
        return weft_fail(CL_INVALID_VALUE, "an immutable object needs CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR");
    if (has_contents != (host_ptr != nullptr))
        return weft_fail(CL_INVALID_HOST_PTR, "a host pointer goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR");
    return CL_SUCCESS;
}

cl_int weft_inherit_flags(cl_mem parent, cl_mem_flags *flags)
{
    static const struct {
        cl_mem_flags parent, forbidden;
    } rules[] = {
        {CL_MEM_WRITE_ONLY, CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_IMMUTABLE_EXT},
        {CL_MEM_READ_ONLY, CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY},
        {CL_MEM_IMMUTABLE_EXT, CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_HOST_WRITE_ONLY},
        {CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_READ_ONLY},
        {CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY},
        {CL_MEM_HOST_NO_ACCESS, CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY},
    };
    cl_int err = weft_check_mem_flags(*flags);
    if (err != CL_SUCCESS)
        return err;
    if (*flags & WEFT_HOST_POINTER_FLAGS)
        return weft_fail(CL_INVALID_VALUE, "a view takes its host pointer flags from its parent");
    for (size_t i = 0; i < sizeof rules / sizeof *rules; i++)
        if (parent->flags & rules[i].parent && *flags & rules[i].forbidden)
            return weft_fail(CL_INVALID_VALUE, "flags 0x%lx allow more than the parent's 0x%lx", (unsigned long)*flags,
                             (unsigned long)parent->flags);
    cl_mem_flags inherited = WEFT_HOST_POINTER_FLAGS | CL_MEM_IMMUTABLE_EXT;
    if (!(*flags & WEFT_KERNEL_ACCESS_FLAGS))
        inherited |= WEFT_KERNEL_ACCESS_FLAGS;
    if (!(*flags & WEFT_HOST_ACCESS_FLAGS))
        inherited |= WEFT_HOST_ACCESS_FLAGS;
    *flags |= parent->flags & inherited;
    return CL_SUCCESS;
}

uint64_t weft_largest_allocation(cl_context context)
{
    uint64_t largest = 0;
    for (cl_uint i = 0; i < context->device_count; i++)
        if (context->devices[i]->driver->max_allocation_size > largest)
            largest = context->devices[i]->driver->max_allocation_size;
    return largest;
}

cl_int weft_check_mutable(cl_mem mem)
{
    return mem->flags & CL_MEM_IMMUTABLE_EXT ? weft_fail(CL_INVALID_OPERATION, "the object is immutable") : CL_SUCCESS;
}

cl_int weft_check_host_access(cl_mem mem, unsigned mode)
{
    if (mode & WEFT_READ && mem->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS))
        return weft_fail(CL_INVALID_OPERATION, "the object's flags do not let the host read it");
    if (mode & WEFT_WRITE && mem->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS))
        return weft_fail(CL_INVALID_OPERATION, "the object's flags do not let the host write it");
    return mode & WEFT_WRITE ? weft_check_mutable(mem) : CL_SUCCESS;
}

cl_int weft_check_mem_context(cl_mem mem, cl_context context)
{
    if (mem->context != context)
        return weft_fail(CL_INVALID_CONTEXT, "the memory object and the queue belong to different contexts");
    return CL_SUCCESS;
}

cl_int weft_check_buffer_range(cl_mem buffer, size_t offset, size_t size)
{
    if (!weft_is_buffer(buffer))
        return weft_not_a_buffer();
    if (!weft_range_fits(offset, size, buffer->size))
        return weft_fail(CL_INVALID_VALUE, "%zu bytes at offset %zu do not fit a buffer of %zu", size, offset,
                         buffer->size);
    return CL_SUCCESS;
}

static void destroy_mem(void *object)
{
    cl_mem mem = object;
    weft_unlink_content_size(mem);
    if (mem->storage)
        weft_drop_mappings(mem);
    if (mem->storage && !mem->parent)
        weft_storage_destroy(mem->storage);
    weft_release(mem->parent);
    weft_release(mem->context);
    free(mem->properties);
    free(mem);
}

cl_mem weft_new_mem(cl_context context, cl_mem_object_type type, cl_mem_flags flags, size_t size)
{
    cl_mem mem = weft_object_create(sizeof *mem, WEFT_MEM, destroy_mem);
    if (mem) {
        mem->context = weft_retain(context);
        mem->type = type;
        mem->flags = flags;
        mem->size = size;
    }
    return mem;
}

cl_int weft_create_root(cl_context context, cl_mem_object_type type, cl_mem_flags flags, size_t size, void *host_ptr,
                        cl_mem *mem)
{
    if (!(*mem = weft_new_mem(context, type, flags, size)))
        return weft_no_memory();
    if (flags & CL_MEM_USE_HOST_PTR)
        (*mem)->host_ptr = host_ptr;
    return weft_storage_create(*mem, flags & CL_MEM_COPY_HOST_PTR ? host_ptr : nullptr, size);
}

cl_int weft_create_view(cl_mem parent, cl_mem_object_type type, cl_mem_flags flags, size_t origin, size_t size,
                        cl_mem *mem)
{
    cl_mem view = *mem = weft_new_mem(parent->context, type, flags, size);
    if (!view)
        return weft_no_memory();
    view->parent = weft_retain(parent);
    view->storage = parent->storage;
    view->origin = parent->origin + origin;
    view->host_ptr = parent->host_ptr ? (char *)parent->host_ptr + origin : nullptr;
    return CL_SUCCESS;
}

cl_int clRetainMemObject(cl_mem mem)
{
    return weft_api_retain(mem, WEFT_MEM);
}

cl_int clReleaseMemObject(cl_mem mem)
{
    return weft_api_release(mem, WEFT_MEM);
}

cl_int clSetMemObjectDestructorCallback(cl_mem mem, void (*function)(cl_mem, void *), void *data)
{
    return weft_add_destructor_callback(mem, WEFT_MEM, (weft_destructor *)function, data);
}

static cl_int reply_device_addresses(const struct weft_reply *out, cl_mem mem)
{
    if (!mem->storage->has_device_address || !weft_mem_is_buffer(mem))
        return weft_fail(CL_INVALID_OPERATION, "the object was created without CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT");
    cl_context context = mem->context;
    cl_int err = weft_reply_reserve(out, context->device_count * sizeof(cl_mem_device_address_ext));
    for (cl_uint i = 0; i < context->device_count && err == CL_SUCCESS && out->value; i++) {
        char *address = nullptr;
        err = weft_mem_address(mem, context->devices[i]->driver->memory, &address);
        cl_mem_device_address_ext value = (uintptr_t)address;
        memcpy((char *)out->value + i * sizeof value, &value, sizeof value);
    }
    return err;
}

static bool uses_svm_pointer(cl_mem mem)
{
    struct weft_allocation allocation;
    return mem->host_ptr && weft_find_allocation(mem->host_ptr, &allocation) && allocation.usm_type == WEFT_NOT_USM;
}

cl_int clGetMemObjectInfo(cl_mem mem, cl_mem_info name, size_t capacity, void *value, size_t *size)
{
    if (!weft_is(mem, WEFT_MEM))
        return weft_invalid(WEFT_MEM);
    const struct weft_reply *out = &(struct weft_reply){capacity, value, size};
    switch (name) {
    case CL_MEM_TYPE: return WEFT_REPLY(out, cl_mem_object_type, mem->type);
    case CL_MEM_FLAGS: return WEFT_REPLY(out, cl_mem_flags, mem->flags);
    case CL_MEM_SIZE:
        return WEFT_REPLY(out, size_t, weft_mem_is_image(mem) ? weft_padded_size(&mem->image) : mem->size);
    case CL_MEM_HOST_PTR: return WEFT_REPLY(out, void *, mem->host_ptr);
    case CL_MEM_MAP_COUNT: return WEFT_REPLY(out, cl_uint, weft_map_count(mem));
    case CL_MEM_REFERENCE_COUNT: return WEFT_REPLY(out, cl_uint, weft_api_refs(mem));
    case CL_MEM_CONTEXT: return WEFT_REPLY(out, cl_context, mem->context);
    case CL_MEM_ASSOCIATED_MEMOBJECT: return WEFT_REPLY(out, cl_mem, mem->parent);
    case CL_MEM_OFFSET: return WEFT_REPLY(out, size_t, weft_mem_is_buffer(mem) ? mem->origin : 0);
    case CL_MEM_USES_SVM_POINTER: return WEFT_REPLY(out, cl_bool, uses_svm_pointer(mem));
    case CL_MEM_PROPERTIES: return weft_reply_bytes(out, mem->properties, mem->property_count * sizeof(cl_properties));
    case CL_MEM_DEVICE_ADDRESS_EXT: return reply_device_addresses(out, mem);
    default: return weft_unknown_query(name);
    }
}
