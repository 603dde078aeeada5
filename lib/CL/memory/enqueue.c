/* The entry points that enqueue moves. */
#include "CL/memory/move.h"

#include <CL/cl_ext_pocl.h>

#define WAIT_PARAMETERS cl_uint wait_count, const cl_event *waits, cl_event *event

/* The body of each: `describe` fills in `move`. */
#define ENQUEUE(blocking, describe) \
    struct weft_move move;          \
    cl_int err = describe;          \
    return err != CL_SUCCESS        \
               ? err                \
               : weft_enqueue_move(queue, &move, &(struct weft_enqueue){wait_count, waits, event, blocking})

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                           void *host, WAIT_PARAMETERS)
{
    ENQUEUE(blocking, weft_describe_buffer_io(&move, CL_COMMAND_READ_BUFFER, buffer, offset, size, host));
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                            const void *host, WAIT_PARAMETERS)
{
    ENQUEUE(blocking, weft_describe_buffer_io(&move, CL_COMMAND_WRITE_BUFFER, buffer, offset, size, host));
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *buffer_origin,
                               const size_t *host_origin, const size_t *region, size_t buffer_row_pitch,
                               size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch, void *host,
                               WAIT_PARAMETERS)
{
    struct weft_rectangle in_buffer = {buffer_origin, buffer_row_pitch, buffer_slice_pitch};
    struct weft_rectangle in_host = {host_origin, host_row_pitch, host_slice_pitch};
    ENQUEUE(blocking,
            weft_describe_rectangle_io(&move, CL_COMMAND_READ_BUFFER_RECT, buffer, in_buffer, host, in_host, region));
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t *buffer_origin,
                                const size_t *host_origin, const size_t *region, size_t buffer_row_pitch,
                                size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                                const void *host, WAIT_PARAMETERS)
{
    struct weft_rectangle in_buffer = {buffer_origin, buffer_row_pitch, buffer_slice_pitch};
    struct weft_rectangle in_host = {host_origin, host_row_pitch, host_slice_pitch};
    ENQUEUE(blocking,
            weft_describe_rectangle_io(&move, CL_COMMAND_WRITE_BUFFER_RECT, buffer, in_buffer, host, in_host, region));
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                           size_t size, WAIT_PARAMETERS)
{
    ENQUEUE(false, weft_describe_buffer_copy(&move, from, to, from_offset, to_offset, size));
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                               const size_t *to_origin, const size_t *region, size_t from_row_pitch,
                               size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch, WAIT_PARAMETERS)
{
    struct weft_rectangle in_from = {from_origin, from_row_pitch, from_slice_pitch};
    struct weft_rectangle in_to = {to_origin, to_row_pitch, to_slice_pitch};
    ENQUEUE(false, weft_describe_rectangle_copy(&move, from, in_from, to, in_to, region));
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                           size_t offset, size_t size, WAIT_PARAMETERS)
{
    ENQUEUE(false, weft_describe_buffer_fill(&move, buffer, pattern, pattern_size, offset, size));
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
                          const size_t *region, size_t row_pitch, size_t slice_pitch, void *host, WAIT_PARAMETERS)
{
    ENQUEUE(blocking,
            weft_describe_image_io(&move, CL_COMMAND_READ_IMAGE, image, origin, region, host, row_pitch, slice_pitch));
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
                           const size_t *region, size_t row_pitch, size_t slice_pitch, const void *host,
                           WAIT_PARAMETERS)
{
    ENQUEUE(blocking,
            weft_describe_image_io(&move, CL_COMMAND_WRITE_IMAGE, image, origin, region, host, row_pitch, slice_pitch));
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                          const size_t *to_origin, const size_t *region, WAIT_PARAMETERS)
{
    ENQUEUE(false, weft_describe_image_copy(&move, from, to, from_origin, to_origin, region));
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer, const size_t *origin,
                                  const size_t *region, size_t offset, WAIT_PARAMETERS)
{
    ENQUEUE(false, weft_describe_image_buffer_copy(&move, CL_COMMAND_COPY_IMAGE_TO_BUFFER, image, origin, region,
                                                   buffer, offset));
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image, size_t offset,
                                  const size_t *origin, const size_t *region, WAIT_PARAMETERS)
{
    ENQUEUE(false, weft_describe_image_buffer_copy(&move, CL_COMMAND_COPY_BUFFER_TO_IMAGE, image, origin, region,
                                                   buffer, offset));
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *colour, const size_t *origin,
                          const size_t *region, WAIT_PARAMETERS)
{
    ENQUEUE(false, weft_describe_image_fill(&move, image, colour, origin, region));
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void *to, const void *from, size_t size,
                          WAIT_PARAMETERS)
{
    ENQUEUE(blocking, weft_describe_pointer_copy(&move, CL_COMMAND_SVM_MEMCPY, to, from, size));
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void *to, const void *pattern, size_t pattern_size, size_t size,
                           WAIT_PARAMETERS)
{
    ENQUEUE(false, weft_describe_pointer_fill(&move, CL_COMMAND_SVM_MEMFILL, to, pattern, pattern_size, size));
}

cl_int clEnqueueSVMMemcpyRectPOCL(cl_command_queue queue, cl_bool blocking, void *to, const void *from,
                                  const size_t *to_origin, const size_t *from_origin, const size_t *region,
                                  size_t to_row_pitch, size_t to_slice_pitch, size_t from_row_pitch,
                                  size_t from_slice_pitch, WAIT_PARAMETERS)
{
    struct weft_rectangle in_to = {to_origin, to_row_pitch, to_slice_pitch};
    struct weft_rectangle in_from = {from_origin, from_row_pitch, from_slice_pitch};
    ENQUEUE(blocking, weft_describe_pointer_rectangle_copy(&move, to, in_to, from, in_from, region));
}

cl_int clEnqueueSVMMemFillRectPOCL(cl_command_queue queue, void *to, const size_t *origin, const size_t *region,
                                   size_t row_pitch, size_t slice_pitch, const void *pattern, size_t pattern_size,
                                   [[maybe_unused]] size_t size, WAIT_PARAMETERS)
{
    struct weft_rectangle in_to = {origin, row_pitch, slice_pitch};
    ENQUEUE(false, weft_describe_pointer_rectangle_fill(&move, to, in_to, region, pattern, pattern_size));
}

cl_int clEnqueueMemcpyINTEL(cl_command_queue queue, cl_bool blocking, void *to, const void *from, size_t size,
                            WAIT_PARAMETERS)
{
    ENQUEUE(blocking, weft_describe_pointer_copy(&move, CL_COMMAND_MEMCPY_INTEL, to, from, size));
}

cl_int clEnqueueMemFillINTEL(cl_command_queue queue, void *to, const void *pattern, size_t pattern_size, size_t size,
                             WAIT_PARAMETERS)
{
    ENQUEUE(false, weft_describe_pointer_fill(&move, CL_COMMAND_MEMFILL_INTEL, to, pattern, pattern_size, size));
}

/* From the extension's first revision; Khronos's headers still declare it. */
cl_int clEnqueueMemsetINTEL(cl_command_queue queue, void *to, cl_int value, size_t size, WAIT_PARAMETERS)
{
    return clEnqueueMemFillINTEL(queue, to, &(unsigned char){value}, 1, size, wait_count, waits, event);
}
