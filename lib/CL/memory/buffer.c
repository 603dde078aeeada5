/* Creating buffers and sub-buffers, tensors among them. */
#include "CL/memory/allocation.h"
#include "CL/memory/mem_object.h"
#include "CL/memory/storage.h"
#include "CL/memory/tensor.h"
#include "CL/properties.h"

/* A tensor given no size takes that of its descriptor. */
static cl_int size_tensor(const cl_tensor_desc_exp *tensor, size_t *size)
{
    size_t needed;
    cl_int err = weft_tensor_size(tensor, &needed);
    if (err == CL_SUCCESS && !*size)
        *size = needed;
    return err;
}

static cl_int read_properties(const cl_mem_properties *properties, size_t *size, bool *has_device_address)
{
    cl_int err = weft_check_properties(properties,
                                       (const cl_properties[]){CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_MEM_TENSOR_EXP, 0},
                                       CL_INVALID_PROPERTY);
    if (err != CL_SUCCESS)
        return err;
    cl_properties addressed = weft_property(properties, CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_FALSE);
    if (addressed > CL_TRUE)
        return weft_fail(CL_INVALID_PROPERTY, "CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT takes CL_TRUE or CL_FALSE");
    *has_device_address |= addressed;
    const cl_properties *tensor = weft_find_property(properties, CL_MEM_TENSOR_EXP);
    return tensor ? size_tensor((const cl_tensor_desc_exp *)(uintptr_t)*tensor, size) : CL_SUCCESS;
}

static cl_int check_size(cl_context context, size_t size, const void *host_ptr)
{
    if (!size || size > weft_largest_allocation(context))
        return weft_fail(CL_INVALID_BUFFER_SIZE, "a buffer has from 1 to %lu bytes, not %zu",
                         (unsigned long)weft_largest_allocation(context), size);
    if (host_ptr && size > weft_room_at(host_ptr))
        return weft_fail(CL_INVALID_BUFFER_SIZE, "the buffer is larger than the shared allocation at its host pointer");
    return CL_SUCCESS;
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                    size_t size, void *host_ptr, cl_int *error)
{
    if (!weft_is(context, WEFT_CONTEXT))
        return weft_null_with(error, weft_invalid(WEFT_CONTEXT));
    cl_mem buffer = nullptr;
    /* PoCL also takes this property's number as flags. */
    bool has_device_address = (flags & CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT) == CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT;
    if (has_device_address)
        flags ^= CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT;
    cl_int err = read_properties(properties, &size, &has_device_address);
    if (err == CL_SUCCESS)
        err = weft_check_root_flags(flags, host_ptr);
    if (err == CL_SUCCESS)
        err = check_size(context, size, host_ptr);
    if (err == CL_SUCCESS)
        err = weft_create_root(context, CL_MEM_OBJECT_BUFFER, flags, size, host_ptr, &buffer);
    if (err == CL_SUCCESS && has_device_address)
        err = weft_storage_list_addresses(buffer->storage);
    if (err == CL_SUCCESS)
        err = weft_copy_properties(properties, &buffer->properties, &buffer->property_count);
    return weft_created(buffer, err, error);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr, cl_int *error)
{
    return clCreateBufferWithProperties(context, nullptr, flags, size, host_ptr, error);
}

static cl_int read_region(cl_buffer_create_type type, const void *info, cl_buffer_region *region)
{
    if (!info)
        return weft_fail(CL_INVALID_VALUE, "the sub-buffer's description is null");
    if (type == CL_BUFFER_CREATE_TYPE_REGION) {
        *region = *(const cl_buffer_region *)info;
        return CL_SUCCESS;
    }
    if (type != CL_BUFFER_CREATE_TYPE_TENSOR_VIEW_EXP)
        return weft_fail(CL_INVALID_VALUE, "there is no type of sub-buffer 0x%x", type);
    const cl_tensor_view_exp *view = info;
    region->origin = view->origin;
    return weft_tensor_size(view->tensor_desc, &region->size);
}

static cl_int check_region(cl_mem parent, cl_buffer_region region)
{
    /* As in PoCL: where any address in the buffer can be an argument, any range of it can be a sub-buffer. */
    if (parent->storage->has_device_address)
        return weft_check_buffer_range(parent, region.origin, region.size);
    if (!region.size)
        return weft_fail(CL_INVALID_BUFFER_SIZE, "the sub-buffer is empty");
    cl_int err = weft_check_buffer_range(parent, region.origin, region.size);
    if (err == CL_SUCCESS && region.origin % WEFT_MAX_ALIGNMENT)
        return weft_fail(CL_MISALIGNED_SUB_BUFFER_OFFSET, "origin %zu is no multiple of %d", region.origin,
                         WEFT_MAX_ALIGNMENT);
    return err;
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *info, cl_int *error)
{
    if (!weft_is_buffer(parent))
        return weft_null_with(error, weft_not_a_buffer());
    if (parent->parent)
        return weft_fail_null(error, CL_INVALID_MEM_OBJECT, "a sub-buffer cannot have sub-buffers");
    cl_mem buffer = nullptr;
    cl_buffer_region region = {};
    cl_int err = weft_inherit_flags(parent, &flags);
    if (err == CL_SUCCESS)
        err = read_region(type, info, &region);
    if (err == CL_SUCCESS)
        err = check_region(parent, region);
    if (err == CL_SUCCESS)
        err = weft_create_view(parent, CL_MEM_OBJECT_BUFFER, flags, region.origin, region.size, &buffer);
    return weft_created(buffer, err, error);
}
