/* Pipes: memory objects that only kernels touch, laid out as common/pipe.h says. */
#include "common/pipe.h"

#include "CL/memory/mem_object.h"
#include "CL/memory/storage.h"
#include "CL/reply.h"
#include "common/extensions.h"

enum { PIPE_FLAGS = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS };

static bool supports_pipes(cl_context context)
{
    for (cl_uint i = 0; i < context->device_count; i++)
        if (weft_has_extension(context->devices[i]->driver->family, "__opencl_c_pipes"))
            return true;
    return false;
}

cl_mem clCreatePipe(cl_context context, cl_mem_flags flags, cl_uint packet_size, cl_uint max_packets,
                    const cl_pipe_properties *properties, cl_int *error)
{
    if (!weft_is(context, WEFT_CONTEXT))
        return weft_null_with(error, weft_invalid(WEFT_CONTEXT));
    if (!supports_pipes(context))
        return weft_fail_null(error, CL_INVALID_OPERATION, "no device of the context has pipes");
    if (flags & ~(cl_mem_flags)PIPE_FLAGS || properties)
        return weft_fail_null(error, CL_INVALID_VALUE,
                              "a pipe takes no properties, and only CL_MEM_READ_WRITE and CL_MEM_HOST_NO_ACCESS");
    if (!packet_size || packet_size > WEFT_MAX_PIPE_PACKET || !max_packets)
        return weft_fail_null(error, CL_INVALID_PIPE_SIZE, "a pipe holds at least one packet, of 1 to %d bytes",
                              WEFT_MAX_PIPE_PACKET);
    uint64_t size = weft_pipe_size(packet_size, max_packets);
    if (size > weft_largest_allocation(context))
        return weft_fail_null(error, CL_MEM_OBJECT_ALLOCATION_FAILURE, "the pipe is larger than a device can allocate");
    cl_mem pipe = weft_new_mem(context, CL_MEM_OBJECT_PIPE, flags ? flags : PIPE_FLAGS, size);
    if (!pipe)
        return weft_null_with(error, weft_no_memory());
    pipe->pipe.packet_size = packet_size;
    pipe->pipe.max_packets = max_packets;
    struct weft_pipe header = weft_pipe_header(max_packets);
    return weft_created(pipe, weft_storage_create(pipe, &header, sizeof header), error);
}

cl_int clGetPipeInfo(cl_mem pipe, cl_pipe_info name, size_t capacity, void *value, size_t *size)
{
    if (!weft_is(pipe, WEFT_MEM) || pipe->type != CL_MEM_OBJECT_PIPE)
        return weft_fail(CL_INVALID_MEM_OBJECT, "the handle is not a pipe");
    const struct weft_reply *out = &(struct weft_reply){capacity, value, size};
    switch (name) {
    case CL_PIPE_PACKET_SIZE: return WEFT_REPLY(out, cl_uint, pipe->pipe.packet_size);
    case CL_PIPE_MAX_PACKETS: return WEFT_REPLY(out, cl_uint, pipe->pipe.max_packets);
    case CL_PIPE_PROPERTIES: return weft_reply_bytes(out, nullptr, 0);
    default: return weft_unknown_query(name);
    }
}
