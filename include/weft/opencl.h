/* The OpenCL API with the Khronos extensions that Weft implements, in their current form, whether the system's
 * headers date from 2023 or from today. Include it before any other OpenCL header. */
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#ifndef CL_ENABLE_BETA_EXTENSIONS
#define CL_ENABLE_BETA_EXTENSIONS
#endif

#include <CL/cl.h>

/* Only current headers have this file. Earlier ones declare a clashing draft of command buffers, whose names are
 * moved out of the way while they are read. */
#if __has_include(<CL/cl_function_types.h>)
#include <CL/cl_ext.h>
#else
#define clCommandBarrierWithWaitListKHR weft_draft_clCommandBarrierWithWaitListKHR
#define clCommandCopyBufferKHR weft_draft_clCommandCopyBufferKHR
#define clCommandCopyBufferRectKHR weft_draft_clCommandCopyBufferRectKHR
#define clCommandCopyBufferToImageKHR weft_draft_clCommandCopyBufferToImageKHR
#define clCommandCopyImageKHR weft_draft_clCommandCopyImageKHR
#define clCommandCopyImageToBufferKHR weft_draft_clCommandCopyImageToBufferKHR
#define clCommandFillBufferKHR weft_draft_clCommandFillBufferKHR
#define clCommandFillImageKHR weft_draft_clCommandFillImageKHR
#define clUpdateMutableCommandsKHR weft_draft_clUpdateMutableCommandsKHR
#define _cl_mutable_dispatch_config_khr weft_draft_cl_mutable_dispatch_config_khr_tag
#define cl_mutable_dispatch_config_khr weft_draft_cl_mutable_dispatch_config_khr
#include <CL/cl_ext.h>
#undef clCommandBarrierWithWaitListKHR
#undef clCommandCopyBufferKHR
#undef clCommandCopyBufferRectKHR
#undef clCommandCopyBufferToImageKHR
#undef clCommandCopyImageKHR
#undef clCommandCopyImageToBufferKHR
#undef clCommandFillBufferKHR
#undef clCommandFillImageKHR
#undef clUpdateMutableCommandsKHR
#undef _cl_mutable_dispatch_config_khr
#undef cl_mutable_dispatch_config_khr
#include "weft/command_buffer.h"
#endif

#ifndef CL_ICD2_TAG_KHR
#define CL_ICD2_TAG_KHR ((intptr_t)0x4F50454E434C3331)
extern void *clIcdGetFunctionAddressForPlatformKHR(cl_platform_id platform, const char *name);
extern cl_int clIcdSetPlatformDispatchDataKHR(cl_platform_id platform, void *dispatch_data);
#endif

#ifndef CL_VERSION_3_1
extern cl_int clGetKernelSuggestedLocalWorkSize(cl_command_queue queue, cl_kernel kernel, cl_uint work_dim,
                                                const size_t *global_offset, const size_t *global_size,
                                                size_t *local_size);
#endif

#ifndef cl_ext_buffer_device_address
#define cl_ext_buffer_device_address 1
#define CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT 0x5000
#define CL_MEM_DEVICE_ADDRESS_EXT 0x5001
#define CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT 0x5002
typedef cl_ulong cl_mem_device_address_ext;
extern cl_int clSetKernelArgDevicePointerEXT(cl_kernel kernel, cl_uint index, cl_mem_device_address_ext address);
#endif

#ifndef cl_ext_immutable_memory_objects
#define cl_ext_immutable_memory_objects 1
#define CL_MEM_IMMUTABLE_EXT (1 << 6)
#endif

#ifndef cl_ext_float_atomics
#define cl_ext_float_atomics 1
#define CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT 0x4231
#define CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT 0x4232
#define CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT 0x4233
#define CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT (1 << 0)
#define CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT (1 << 1)
#define CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT (1 << 2)
#define CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT (1 << 16)
#define CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT (1 << 17)
#define CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT (1 << 18)
typedef cl_bitfield cl_device_fp_atomic_capabilities_ext;
#endif

#ifndef cl_khr_kernel_clock
#define cl_khr_kernel_clock 1
#define CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR 0x1076
#define CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR (1 << 0)
#define CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR (1 << 1)
#define CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR (1 << 2)
typedef cl_bitfield cl_device_kernel_clock_capabilities_khr;
#endif

#ifndef cl_khr_spirv_queries
#define cl_khr_spirv_queries 1
#define CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR 0x12B9
#define CL_DEVICE_SPIRV_EXTENSIONS_KHR 0x12BA
#define CL_DEVICE_SPIRV_CAPABILITIES_KHR 0x12BB
#endif

#ifndef CL_COMMAND_READ_GLOBAL_VARIABLE_INTEL
#define CL_COMMAND_READ_GLOBAL_VARIABLE_INTEL 0x418E
#define CL_COMMAND_WRITE_GLOBAL_VARIABLE_INTEL 0x418F
extern cl_int clEnqueueReadGlobalVariableINTEL(cl_command_queue queue, cl_program program, const char *name,
                                               cl_bool blocking, size_t size, size_t offset, void *pointer,
                                               cl_uint wait_count, const cl_event *waits, cl_event *event);
extern cl_int clEnqueueWriteGlobalVariableINTEL(cl_command_queue queue, cl_program program, const char *name,
                                                cl_bool blocking, size_t size, size_t offset, const void *pointer,
                                                cl_uint wait_count, const cl_event *waits, cl_event *event);
#endif
