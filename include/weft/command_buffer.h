/* What cl_khr_command_buffer 1.0.0, its mutable dispatch and its multi-device form add to, or change in, the draft
 * that 2023's headers declare. Include weft/opencl.h, which reads this file only where it is needed. */
#pragma once

#define cl_khr_command_buffer_multi_device 1

#define CL_PLATFORM_COMMAND_BUFFER_CAPABILITIES_KHR 0x0908
#define CL_COMMAND_BUFFER_CONTEXT_KHR 0x1299
#define CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR 0x129A
#define CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR 0x12A2
#define CL_DEVICE_COMMAND_BUFFER_NUM_SYNC_DEVICES_KHR 0x12AB
#define CL_DEVICE_COMMAND_BUFFER_SYNC_DEVICES_KHR 0x12AC
#define CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR 0x12B7
#define CL_MUTABLE_DISPATCH_ASSERTS_KHR 0x12B8

#define CL_COMMAND_BUFFER_STATE_FINALIZED_KHR 2
#define CL_COMMAND_BUFFER_DEVICE_SIDE_SYNC_KHR (1 << 2)
#define CL_COMMAND_BUFFER_CAPABILITY_MULTIPLE_QUEUE_KHR (1 << 4)
#define CL_COMMAND_BUFFER_PLATFORM_UNIVERSAL_SYNC_KHR (1 << 0)
#define CL_COMMAND_BUFFER_PLATFORM_REMAP_QUEUES_KHR (1 << 1)
#define CL_COMMAND_BUFFER_PLATFORM_AUTOMATIC_REMAP_KHR (1 << 2)
#define CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR (1 << 0)
#undef CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR
#define CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR 0

typedef cl_properties cl_command_properties_khr;
typedef cl_uint cl_command_buffer_update_type_khr;
typedef cl_bitfield cl_mutable_dispatch_asserts_khr;
typedef cl_bitfield cl_platform_command_buffer_capabilities_khr;

typedef struct _cl_mutable_dispatch_config_khr {
    cl_mutable_command_khr command;
    cl_uint num_args, num_svm_args, num_exec_infos, work_dim;
    const cl_mutable_dispatch_arg_khr *arg_list, *arg_svm_list;
    const cl_mutable_dispatch_exec_info_khr *exec_info_list;
    const size_t *global_work_offset, *global_work_size, *local_work_size;
} cl_mutable_dispatch_config_khr;

/* Every recording function opens and closes with the same parameters. */
#define WEFT_RECORDED_IN cl_command_buffer_khr, cl_command_queue, const cl_command_properties_khr *
#define WEFT_RECORDED_AFTER cl_uint, const cl_sync_point_khr *, cl_sync_point_khr *, cl_mutable_command_khr *

extern cl_int clCommandBarrierWithWaitListKHR(WEFT_RECORDED_IN, WEFT_RECORDED_AFTER);
extern cl_int clCommandCopyBufferKHR(WEFT_RECORDED_IN, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                                     size_t size, WEFT_RECORDED_AFTER);
extern cl_int clCommandCopyBufferRectKHR(WEFT_RECORDED_IN, cl_mem from, cl_mem to, const size_t *from_origin,
                                         const size_t *to_origin, const size_t *region, size_t from_row_pitch,
                                         size_t from_slice_pitch, size_t to_row_pitch, size_t to_slice_pitch,
                                         WEFT_RECORDED_AFTER);
extern cl_int clCommandCopyBufferToImageKHR(WEFT_RECORDED_IN, cl_mem from, cl_mem to, size_t from_offset,
                                            const size_t *to_origin, const size_t *region, WEFT_RECORDED_AFTER);
extern cl_int clCommandCopyImageKHR(WEFT_RECORDED_IN, cl_mem from, cl_mem to, const size_t *from_origin,
                                    const size_t *to_origin, const size_t *region, WEFT_RECORDED_AFTER);
extern cl_int clCommandCopyImageToBufferKHR(WEFT_RECORDED_IN, cl_mem from, cl_mem to, const size_t *from_origin,
                                            const size_t *region, size_t to_offset, WEFT_RECORDED_AFTER);
extern cl_int clCommandFillBufferKHR(WEFT_RECORDED_IN, cl_mem buffer, const void *pattern, size_t pattern_size,
                                     size_t offset, size_t size, WEFT_RECORDED_AFTER);
extern cl_int clCommandFillImageKHR(WEFT_RECORDED_IN, cl_mem image, const void *color, const size_t *origin,
                                    const size_t *region, WEFT_RECORDED_AFTER);
extern cl_int clCommandSVMMemcpyKHR(WEFT_RECORDED_IN, void *to, const void *from, size_t size, WEFT_RECORDED_AFTER);
extern cl_int clCommandSVMMemFillKHR(WEFT_RECORDED_IN, void *to, const void *pattern, size_t pattern_size, size_t size,
                                     WEFT_RECORDED_AFTER);

#undef WEFT_RECORDED_IN
#undef WEFT_RECORDED_AFTER

extern cl_int clUpdateMutableCommandsKHR(cl_command_buffer_khr buffer, cl_uint count,
                                         const cl_command_buffer_update_type_khr *types, const void **configs);
extern cl_command_buffer_khr clRemapCommandBufferKHR(cl_command_buffer_khr buffer, cl_bool automatic,
                                                     cl_uint queue_count, const cl_command_queue *queues,
                                                     cl_uint handle_count, const cl_mutable_command_khr *handles,
                                                     cl_mutable_command_khr *new_handles, cl_int *error);
