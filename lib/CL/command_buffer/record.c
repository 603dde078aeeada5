/* The entry points that record commands: Khronos's, then PoCL's, which take no properties. */
#include "CL/command_buffer/command_buffer.h"

#include <CL/cl_ext_pocl.h>

#define POCL_PARAMETERS cl_command_buffer_khr commands, cl_command_queue queue
#define KHR_PARAMETERS POCL_PARAMETERS, const cl_command_properties_khr *properties
#define SYNC_PARAMETERS \
    cl_uint wait_count, const cl_sync_point_khr *waits, cl_sync_point_khr *sync_point, cl_mutable_command_khr *handle

#define RECORDING(properties) \
    &(struct weft_recording){commands, queue, properties, wait_count, waits, sync_point, handle}

/* The body of each function that records a move: `describe` fills in `move`. */
#define RECORD(properties, describe)                                                                    \
    struct weft_move move;                                                                              \
    cl_int err = weft_is(commands, WEFT_COMMAND_BUFFER) ? describe : weft_invalid(WEFT_COMMAND_BUFFER); \
    return err != CL_SUCCESS ? err : weft_record_move(RECORDING(properties), &move)

cl_int clCommandBarrierWithWaitListKHR(KHR_PARAMETERS, SYNC_PARAMETERS)
{
    return weft_record_barrier(RECORDING(properties));
}

cl_int clCommandNDRangeKernelKHR(KHR_PARAMETERS, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                                 const size_t *global_size, const size_t *local_size, SYNC_PARAMETERS)
{
    return weft_record_launch(RECORDING(properties), kernel, kernel,
                              &(struct weft_range){dimensions, offset, global_size, local_size});
}

cl_int clCommandCopyBufferKHR(KHR_PARAMETERS, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size,
                              SYNC_PARAMETERS)
{
    RECORD(properties, weft_describe_buffer_copy(&move, from, to, from_offset, to_offset, size));
}

cl_int clCommandCopyBufferRectKHR(KHR_PARAMETERS, cl_mem from, cl_mem to, const size_t *from_origin,
                                  const size_t *to_origin, const size_t *region, size_t from_row_pitch,
                                  size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch, SYNC_PARAMETERS)
{
    struct weft_rectangle in_from = {from_origin, from_row_pitch, from_slice_pitch};
    struct weft_rectangle in_to = {to_origin, to_row_pitch, to_slice_pitch};
    RECORD(properties, weft_describe_rectangle_copy(&move, from, in_from, to, in_to, region));
}

cl_int clCommandCopyBufferToImageKHR(KHR_PARAMETERS, cl_mem buffer, cl_mem image, size_t offset, const size_t *origin,
                                     const size_t *region, SYNC_PARAMETERS)
{
    RECORD(properties, weft_describe_image_buffer_copy(&move, CL_COMMAND_COPY_BUFFER_TO_IMAGE, image, origin, region,
                                                       buffer, offset));
}

cl_int clCommandCopyImageKHR(KHR_PARAMETERS, cl_mem from, cl_mem to, const size_t *from_origin, const size_t *to_origin,
                             const size_t *region, SYNC_PARAMETERS)
{
    RECORD(properties, weft_describe_image_copy(&move, from, to, from_origin, to_origin, region));
}

cl_int clCommandCopyImageToBufferKHR(KHR_PARAMETERS, cl_mem image, cl_mem buffer, const size_t *origin,
                                     const size_t *region, size_t offset, SYNC_PARAMETERS)
{
    RECORD(properties, weft_describe_image_buffer_copy(&move, CL_COMMAND_COPY_IMAGE_TO_BUFFER, image, origin, region,
                                                       buffer, offset));
}

cl_int clCommandFillBufferKHR(KHR_PARAMETERS, cl_mem buffer, const void *pattern, size_t pattern_size, size_t offset,
                              size_t size, SYNC_PARAMETERS)
{
    RECORD(properties, weft_describe_buffer_fill(&move, buffer, pattern, pattern_size, offset, size));
}

cl_int clCommandFillImageKHR(KHR_PARAMETERS, cl_mem image, const void *colour, const size_t *origin,
                             const size_t *region, SYNC_PARAMETERS)
{
    RECORD(properties, weft_describe_image_fill(&move, image, colour, origin, region));
}

cl_int clCommandSVMMemcpyKHR(KHR_PARAMETERS, void *to, const void *from, size_t size, SYNC_PARAMETERS)
{
    RECORD(properties, weft_describe_pointer_copy(&move, CL_COMMAND_SVM_MEMCPY, to, from, size));
}

cl_int clCommandSVMMemFillKHR(KHR_PARAMETERS, void *to, const void *pattern, size_t pattern_size, size_t size,
                              SYNC_PARAMETERS)
{
    RECORD(properties, weft_describe_pointer_fill(&move, CL_COMMAND_SVM_MEMFILL, to, pattern, pattern_size, size));
}

cl_int clCommandSVMMemcpyPOCL(POCL_PARAMETERS, void *to, const void *from, size_t size, SYNC_PARAMETERS)
{
    RECORD(nullptr, weft_describe_pointer_copy(&move, CL_COMMAND_SVM_MEMCPY, to, from, size));
}

cl_int clCommandSVMMemfillPOCL(POCL_PARAMETERS, void *to, size_t size, const void *pattern, size_t pattern_size,
                               SYNC_PARAMETERS)
{
    RECORD(nullptr, weft_describe_pointer_fill(&move, CL_COMMAND_SVM_MEMFILL, to, pattern, pattern_size, size));
}

cl_int clCommandSVMMemcpyRectPOCL(POCL_PARAMETERS, void *to, const void *from, const size_t *to_origin,
                                  const size_t *from_origin, const size_t *region, size_t to_row_pitch,
                                  size_t to_slice_pitch, size_t from_row_pitch, size_t from_slice_pitch,
                                  SYNC_PARAMETERS)
{
    struct weft_rectangle in_to = {to_origin, to_row_pitch, to_slice_pitch};
    struct weft_rectangle in_from = {from_origin, from_row_pitch, from_slice_pitch};
    RECORD(nullptr, weft_describe_pointer_rectangle_copy(&move, to, in_to, from, in_from, region));
}

cl_int clCommandSVMMemfillRectPOCL(POCL_PARAMETERS, void *to, const size_t *origin, const size_t *region,
                                   size_t row_pitch, size_t slice_pitch, const void *pattern, size_t pattern_size,
                                   SYNC_PARAMETERS)
{
    struct weft_rectangle in_to = {origin, row_pitch, slice_pitch};
    RECORD(nullptr, weft_describe_pointer_rectangle_fill(&move, to, in_to, region, pattern, pattern_size));
}

cl_int clCommandReadBufferPOCL(POCL_PARAMETERS, cl_mem buffer, size_t offset, size_t size, void *host, SYNC_PARAMETERS)
{
    RECORD(nullptr, weft_describe_buffer_io(&move, CL_COMMAND_READ_BUFFER, buffer, offset, size, host));
}

cl_int clCommandReadBufferRectPOCL(POCL_PARAMETERS, cl_mem buffer, const size_t *buffer_origin,
                                   const size_t *host_origin, const size_t *region, size_t buffer_row_pitch,
                                   size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                                   void *host, SYNC_PARAMETERS)
{
    struct weft_rectangle in_buffer = {buffer_origin, buffer_row_pitch, buffer_slice_pitch};
    struct weft_rectangle in_host = {host_origin, host_row_pitch, host_slice_pitch};
    RECORD(nullptr,
           weft_describe_rectangle_io(&move, CL_COMMAND_READ_BUFFER_RECT, buffer, in_buffer, host, in_host, region));
}

cl_int clCommandReadImagePOCL(POCL_PARAMETERS, cl_mem image, const size_t *origin, const size_t *region,
                              size_t row_pitch, size_t slice_pitch, void *host, SYNC_PARAMETERS)
{
    RECORD(nullptr,
           weft_describe_image_io(&move, CL_COMMAND_READ_IMAGE, image, origin, region, host, row_pitch, slice_pitch));
}

cl_int clCommandWriteBufferPOCL(POCL_PARAMETERS, cl_mem buffer, size_t offset, size_t size, const void *host,
                                SYNC_PARAMETERS)
{
    RECORD(nullptr, weft_describe_buffer_io(&move, CL_COMMAND_WRITE_BUFFER, buffer, offset, size, host));
}

cl_int clCommandWriteBufferRectPOCL(POCL_PARAMETERS, cl_mem buffer, const size_t *buffer_origin,
                                    const size_t *host_origin, const size_t *region, size_t buffer_row_pitch,
                                    size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                                    const void *host, SYNC_PARAMETERS)
{
    struct weft_rectangle in_buffer = {buffer_origin, buffer_row_pitch, buffer_slice_pitch};
    struct weft_rectangle in_host = {host_origin, host_row_pitch, host_slice_pitch};
    RECORD(nullptr,
           weft_describe_rectangle_io(&move, CL_COMMAND_WRITE_BUFFER_RECT, buffer, in_buffer, host, in_host, region));
}

cl_int clCommandWriteImagePOCL(POCL_PARAMETERS, cl_mem image, const size_t *origin, const size_t *region,
                               size_t row_pitch, size_t slice_pitch, const void *host, SYNC_PARAMETERS)
{
    RECORD(nullptr,
           weft_describe_image_io(&move, CL_COMMAND_WRITE_IMAGE, image, origin, region, host, row_pitch, slice_pitch));
}
