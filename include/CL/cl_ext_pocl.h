/* PoCL's extensions, with its names and values: cl_pocl_content_size, cl_pocl_svm_rect, cl_pocl_command_buffer_svm and
 * cl_pocl_command_buffer_host_buffer. Look the functions up with clGetExtensionFunctionAddressForPlatform. */
#ifndef WEFT_CL_EXT_POCL_H
#define WEFT_CL_EXT_POCL_H

#include <weft/opencl.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CL_COMMAND_SVM_MEMCPY_RECT_POCL 0x1210
#define CL_COMMAND_SVM_MEMFILL_RECT_POCL 0x1211

/* Current Khronos headers declare this one themselves. */
#ifndef cl_pocl_content_size
#define cl_pocl_content_size 1
extern cl_int clSetContentSizeBufferPoCL(cl_mem buffer, cl_mem content_size_buffer);
#endif

extern cl_int clEnqueueSVMMemcpyRectPOCL(cl_command_queue queue, cl_bool blocking, void *to, const void *from,
                                         const size_t *to_origin, const size_t *from_origin, const size_t *region,
                                         size_t to_row_pitch, size_t to_slice_pitch, size_t from_row_pitch,
                                         size_t from_slice_pitch, cl_uint wait_count, const cl_event *waits,
                                         cl_event *event);
/* `size` is ignored. */
extern cl_int clEnqueueSVMMemFillRectPOCL(cl_command_queue queue, void *to, const size_t *origin, const size_t *region,
                                          size_t row_pitch, size_t slice_pitch, const void *pattern,
                                          size_t pattern_size, size_t size, cl_uint wait_count, const cl_event *waits,
                                          cl_event *event);

/* Unlike Khronos's recording functions, these take no properties. */
#define WEFT_RECORDED_IN cl_command_buffer_khr, cl_command_queue
#define WEFT_RECORDED_AFTER cl_uint, const cl_sync_point_khr *, cl_sync_point_khr *, cl_mutable_command_khr *

extern cl_int clCommandSVMMemcpyPOCL(WEFT_RECORDED_IN, void *to, const void *from, size_t size, WEFT_RECORDED_AFTER);
extern cl_int clCommandSVMMemcpyRectPOCL(WEFT_RECORDED_IN, void *to, const void *from, const size_t *to_origin,
                                         const size_t *from_origin, const size_t *region, size_t to_row_pitch,
                                         size_t to_slice_pitch, size_t from_row_pitch, size_t from_slice_pitch,
                                         WEFT_RECORDED_AFTER);
extern cl_int clCommandSVMMemfillPOCL(WEFT_RECORDED_IN, void *to, size_t size, const void *pattern, size_t pattern_size,
                                      WEFT_RECORDED_AFTER);
extern cl_int clCommandSVMMemfillRectPOCL(WEFT_RECORDED_IN, void *to, const size_t *origin, const size_t *region,
                                          size_t row_pitch, size_t slice_pitch, const void *pattern,
                                          size_t pattern_size, WEFT_RECORDED_AFTER);

extern cl_int clCommandReadBufferPOCL(WEFT_RECORDED_IN, cl_mem buffer, size_t offset, size_t size, void *host,
                                      WEFT_RECORDED_AFTER);
extern cl_int clCommandWriteBufferPOCL(WEFT_RECORDED_IN, cl_mem buffer, size_t offset, size_t size, const void *host,
                                       WEFT_RECORDED_AFTER);
extern cl_int clCommandReadBufferRectPOCL(WEFT_RECORDED_IN, cl_mem buffer, const size_t *buffer_origin,
                                          const size_t *host_origin, const size_t *region, size_t buffer_row_pitch,
                                          size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                                          void *host, WEFT_RECORDED_AFTER);
extern cl_int clCommandWriteBufferRectPOCL(WEFT_RECORDED_IN, cl_mem buffer, const size_t *buffer_origin,
                                           const size_t *host_origin, const size_t *region, size_t buffer_row_pitch,
                                           size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                                           const void *host, WEFT_RECORDED_AFTER);
extern cl_int clCommandReadImagePOCL(WEFT_RECORDED_IN, cl_mem image, const size_t *origin, const size_t *region,
                                     size_t row_pitch, size_t slice_pitch, void *host, WEFT_RECORDED_AFTER);
extern cl_int clCommandWriteImagePOCL(WEFT_RECORDED_IN, cl_mem image, const size_t *origin, const size_t *region,
                                      size_t row_pitch, size_t slice_pitch, const void *host, WEFT_RECORDED_AFTER);

#undef WEFT_RECORDED_IN
#undef WEFT_RECORDED_AFTER

#ifdef __cplusplus
}
#endif

#endif
