/* What the creators of buffers, images and pipes share, and the checks that their commands share. */
#pragma once

#include "CL/context.h"
#include "CL/mem.h"

enum {
    WEFT_KERNEL_ACCESS_FLAGS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY | CL_MEM_IMMUTABLE_EXT,
    WEFT_HOST_ACCESS_FLAGS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
    WEFT_HOST_POINTER_FLAGS = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR,
};

/* That the flags are known and do not contradict each other. */
cl_int weft_check_mem_flags(cl_mem_flags flags);

/* The flags and host pointer of an object with storage of its own. */
cl_int weft_check_root_flags(cl_mem_flags flags, const void *host_ptr);

/* Checks the flags of a view of `parent`, and adds those that it inherits. */
cl_int weft_inherit_flags(cl_mem parent, cl_mem_flags *flags);

/* The most that some device of the context can allocate at once. */
uint64_t weft_largest_allocation(cl_context context);

/* Both store the new object, even a half-built one on failure. `host_ptr` is used or copied as the flags say. */
cl_int weft_create_root(cl_context context, cl_mem_object_type type, cl_mem_flags flags, size_t size, void *host_ptr,
                        cl_mem *mem);
cl_int weft_create_view(cl_mem parent, cl_mem_object_type type, cl_mem_flags flags, size_t origin, size_t size,
                        cl_mem *mem);

/* An object with no storage yet, or null. */
cl_mem weft_new_mem(cl_context context, cl_mem_object_type type, cl_mem_flags flags, size_t size);

static inline bool weft_is_buffer(cl_mem handle)
{
    return weft_is(handle, WEFT_MEM) && weft_mem_is_buffer(handle);
}

static inline bool weft_is_image(cl_mem handle)
{
    return weft_is(handle, WEFT_MEM) && weft_mem_is_image(handle);
}

#define weft_not_a_buffer() weft_fail(CL_INVALID_MEM_OBJECT, "the handle is not a buffer")
#define weft_not_an_image() weft_fail(CL_INVALID_MEM_OBJECT, "the handle is not an image")

/* That the host may read or write the object, as `mode` says. */
cl_int weft_check_host_access(cl_mem mem, unsigned mode);
cl_int weft_check_mutable(cl_mem mem);
cl_int weft_check_mem_context(cl_mem mem, cl_context context);
cl_int weft_check_buffer_range(cl_mem buffer, size_t offset, size_t size);
