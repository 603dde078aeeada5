/* clGetDeviceInfo. Each function answers the queries on one subject and hands the rest to the next. */
#include "CL/command_buffer/command_buffer.h"
#include "CL/context.h"
#include "CL/device/capabilities.h"
#include "CL/mem.h"
#include "CL/nested/family.h"
#include "common/extensions.h"
#include "common/image.h"

static bool has(cl_device_id device, const char *name)
{
    return weft_has_extension(device->driver->family, name);
}

static cl_int reply_sub_group_sizes(const struct weft_reply *out, unsigned sizes)
{
    size_t list[32], count = 0;
    for (; sizes; sizes &= sizes - 1)
        list[count++] = sizes & -sizes;
    return weft_reply_bytes(out, list, count * sizeof *list);
}

static cl_int command_buffer_info(cl_device_id device, cl_device_info name, const struct weft_reply *out)
{
    switch (name) {
    case CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR:
        return WEFT_REPLY(out, cl_bitfield,
                          CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR |
                              CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR |
                              CL_COMMAND_BUFFER_CAPABILITY_MULTIPLE_QUEUE_KHR);
    case CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR:
        return WEFT_REPLY(out, cl_bitfield, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
    case CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR: return WEFT_REPLY(out, cl_bitfield, 0);
    case CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR: return WEFT_REPLY(out, cl_bitfield, WEFT_UPDATABLE_FIELDS);
    case CL_DEVICE_COMMAND_BUFFER_NUM_SYNC_DEVICES_KHR: return WEFT_REPLY(out, cl_uint, 1);
    case CL_DEVICE_COMMAND_BUFFER_SYNC_DEVICES_KHR: return WEFT_REPLY(out, cl_device_id, weft_root_device(device));
    default: return weft_unknown_query(name);
    }
}

/* USM is shared as closely as SVM is. */
static cl_int usm_info(cl_device_id device, cl_device_info name, const struct weft_reply *out)
{
    cl_device_svm_capabilities svm = device->driver->svm;
    cl_bitfield shared = CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL;
    if (svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER)
        shared |= CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL;
    if (svm & CL_DEVICE_SVM_ATOMICS)
        shared |=
            CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;
    switch (name) {
    case CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL: return WEFT_REPLY(out, cl_bitfield, shared);
    case CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL:
    case CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL:
        return WEFT_REPLY(out, cl_bitfield, shared | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL);
    case CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL:
        return WEFT_REPLY(out, cl_bitfield, svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM ? shared : 0);
    default: return command_buffer_info(device, name, out);
    }
}

static cl_int extension_info(cl_device_id device, cl_device_info name, const struct weft_reply *out)
{
    const cl_device_fp_atomic_capabilities_ext float_atomics =
        CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT | CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT |
        CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT | CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT;
    switch (name) {
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL: return reply_sub_group_sizes(out, device->driver->sub_group_sizes);
    case CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT:
    case CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT: return WEFT_REPLY(out, cl_bitfield, float_atomics);
    case CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT:
        if (!has(device, "__opencl_c_ext_fp16_global_atomic_add"))
            return WEFT_REPLY(out, cl_bitfield, 0);
        return WEFT_REPLY(out, cl_bitfield,
                          float_atomics | CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT |
                              CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT);
    case CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR:
        return WEFT_REPLY(out, cl_bitfield,
                          CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR | CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR |
                              CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR);
    case CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR:
        return WEFT_REPLY(out, cl_bitfield,
                          CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR |
                              CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR);
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR:
    case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
        return WEFT_REPLY(out, cl_device_integer_dot_product_acceleration_properties_khr, {0});
    default: return usm_info(device, name, out);
    }
}

/* Every feature that OpenCL C 2.0 requires. Only then is a later version fully backwards compatible. */
static bool has_c_2(cl_device_id device)
{
    return has(device, "__opencl_c_pipes") && has(device, "__opencl_c_device_enqueue");
}

static cl_int reply_language_versions(const struct weft_reply *out, cl_device_id device)
{
    static const cl_version versions[] = {CL_MAKE_VERSION(1, 0, 0), CL_MAKE_VERSION(1, 1, 0), CL_MAKE_VERSION(1, 2, 0),
                                          CL_MAKE_VERSION(2, 0, 0), CL_MAKE_VERSION(3, 0, 0), CL_MAKE_VERSION(3, 1, 0)};
    cl_name_version list[sizeof versions / sizeof *versions];
    size_t count = 0;
    for (size_t i = 0; i < sizeof versions / sizeof *versions; i++)
        if (CL_VERSION_MAJOR(versions[i]) != 2 || has_c_2(device))
            list[count++] = (cl_name_version){versions[i], "OpenCL C"};
    return weft_reply_bytes(out, list, count * sizeof *list);
}

static cl_int language_info(cl_device_id device, cl_device_info name, const struct weft_reply *out)
{
    const cl_device_fp_config fp = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA;
    const cl_device_fp_config directed_rounding = CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF;
    const cl_device_atomic_capabilities atomics = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
                                                  CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
                                                  CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
    bool pipes = has(device, "__opencl_c_pipes");
    switch (name) {
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE:
    case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
    case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT: return WEFT_REPLY(out, cl_bool, CL_TRUE);
    case CL_DEVICE_OPENCL_C_VERSION:
        return weft_reply_string(out, has_c_2(device) ? "OpenCL C 3.1 Weft" : "OpenCL C 1.2 Weft");
    case CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT: return WEFT_REPLY(out, cl_version, CL_MAKE_VERSION(1, 0, 0));
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS: return reply_language_versions(out, device);
    case CL_DEVICE_OPENCL_C_FEATURES:
        return weft_reply_extension_versions(out, device->driver->family | WEFT_FEATURE, 0);
    case CL_DEVICE_IL_VERSION:
    case CL_DEVICE_ILS_WITH_VERSION:
    case CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR:
    case CL_DEVICE_SPIRV_EXTENSIONS_KHR:
    case CL_DEVICE_SPIRV_CAPABILITIES_KHR: return weft_reply_spirv(out, device->driver->family, name);
    case CL_DEVICE_BUILT_IN_KERNELS: return weft_reply_string(out, "");
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION: return weft_reply_bytes(out, nullptr, 0);
    case CL_DEVICE_HALF_FP_CONFIG: return WEFT_REPLY(out, cl_device_fp_config, fp);
    case CL_DEVICE_SINGLE_FP_CONFIG:
        return WEFT_REPLY(out, cl_device_fp_config, fp | directed_rounding | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    case CL_DEVICE_DOUBLE_FP_CONFIG: return WEFT_REPLY(out, cl_device_fp_config, fp | directed_rounding);
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES: return WEFT_REPLY(out, cl_device_atomic_capabilities, atomics);
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
        return WEFT_REPLY(out, cl_device_atomic_capabilities, atomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);
    case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT: return WEFT_REPLY(out, cl_uint, 0);
    case CL_DEVICE_PRINTF_BUFFER_SIZE: return WEFT_REPLY(out, size_t, 16 << 20);
    case CL_DEVICE_PIPE_SUPPORT: return WEFT_REPLY(out, cl_bool, pipes);
    case CL_DEVICE_MAX_PIPE_ARGS: return WEFT_REPLY(out, cl_uint, pipes ? 16 : 0);
    case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS: return WEFT_REPLY(out, cl_uint, pipes ? 1 : 0);
    case CL_DEVICE_PIPE_MAX_PACKET_SIZE: return WEFT_REPLY(out, cl_uint, pipes ? WEFT_MAX_PIPE_PACKET : 0);
    default: return extension_info(device, name, out);
    }
}

static cl_int memory_info(cl_device_id device, cl_device_info name, const struct weft_reply *out)
{
    const struct weft_device *driver = device->driver;
    bool is_cpu = driver->family == WEFT_ON_CPU;
    switch (name) {
    case CL_DEVICE_ADDRESS_BITS: return WEFT_REPLY(out, cl_uint, 64);
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_IMAGE_SUPPORT: return WEFT_REPLY(out, cl_bool, CL_TRUE);
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT: return WEFT_REPLY(out, cl_bool, CL_FALSE);
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return WEFT_REPLY(out, cl_bool, driver->memory == &weft_host_memory);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return WEFT_REPLY(out, cl_ulong, driver->global_memory_size);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return WEFT_REPLY(out, cl_ulong, driver->max_allocation_size);
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE: return WEFT_REPLY(out, cl_device_mem_cache_type, CL_READ_WRITE_CACHE);
    case CL_DEVICE_LOCAL_MEM_TYPE: return WEFT_REPLY(out, cl_device_local_mem_type, is_cpu ? CL_GLOBAL : CL_LOCAL);
    case CL_DEVICE_LOCAL_MEM_SIZE: return WEFT_REPLY(out, cl_ulong, driver->local_memory_size);
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: return WEFT_REPLY(out, cl_ulong, 16 << 20);
    case CL_DEVICE_MAX_CONSTANT_ARGS: return WEFT_REPLY(out, cl_uint, 64);
    case CL_DEVICE_MAX_PARAMETER_SIZE: return WEFT_REPLY(out, size_t, 4096);
    case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE: return WEFT_REPLY(out, size_t, 16 << 20);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return WEFT_REPLY(out, cl_uint, WEFT_MAX_ALIGNMENT * 8);
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE: return WEFT_REPLY(out, cl_uint, WEFT_MAX_ALIGNMENT);
    case CL_DEVICE_SVM_CAPABILITIES: return WEFT_REPLY(out, cl_device_svm_capabilities, driver->svm);
    case CL_DEVICE_MAX_READ_IMAGE_ARGS: return WEFT_REPLY(out, cl_uint, 128);
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS: return WEFT_REPLY(out, cl_uint, 64);
    case CL_DEVICE_MAX_SAMPLERS: return WEFT_REPLY(out, cl_uint, 32);
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT: return WEFT_REPLY(out, size_t, WEFT_MAX_IMAGE_2D);
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_DEPTH: return WEFT_REPLY(out, size_t, WEFT_MAX_IMAGE_3D);
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE: return WEFT_REPLY(out, size_t, WEFT_MAX_IMAGE_ARRAY);
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE: return WEFT_REPLY(out, size_t, WEFT_MAX_IMAGE_BUFFER);
    case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
    case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: return WEFT_REPLY(out, cl_uint, 1);
    default: return language_info(device, name, out);
    }
}

/* Programs pick a type by it, and the widest has 16 components. */
static cl_int reply_native_width(const struct weft_reply *out, const struct weft_device *driver, unsigned bits)
{
    unsigned width = driver->family == WEFT_ON_CPU ? driver->vector_bits / bits : 1;
    return WEFT_REPLY(out, cl_uint, width < 16 ? width : 16);
}

static cl_int execution_info(cl_device_id device, cl_device_info name, const struct weft_reply *out)
{
    const struct weft_device *driver = device->driver;
    bool enqueues = has(device, "__opencl_c_device_enqueue");
    switch (name) {
    case CL_DEVICE_AVAILABLE: return WEFT_REPLY(out, cl_bool, !driver->lost);
    case CL_DEVICE_MAX_COMPUTE_UNITS: return WEFT_REPLY(out, cl_uint, driver->compute_units);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS: return WEFT_REPLY(out, cl_uint, 3);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return weft_reply_bytes(out, driver->max_item_sizes, sizeof driver->max_item_sizes);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return WEFT_REPLY(out, size_t, driver->max_group_size);
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE: return WEFT_REPLY(out, size_t, driver->sub_group_size);
    case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT: return WEFT_REPLY(out, cl_bool, CL_TRUE);
    case CL_DEVICE_MAX_NUM_SUB_GROUPS:
        return WEFT_REPLY(out, cl_uint, driver->max_group_size >> __builtin_ctz(driver->sub_group_sizes));
    case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS: return WEFT_REPLY(out, cl_bool, CL_TRUE);
    /* Lanes are work-items, so scalar code is what the compiler makes the most of. */
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE: return WEFT_REPLY(out, cl_uint, 1);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR: return reply_native_width(out, driver, 8);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF: return reply_native_width(out, driver, 16);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT: return reply_native_width(out, driver, 32);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE: return reply_native_width(out, driver, 64);
    case CL_DEVICE_EXECUTION_CAPABILITIES:
        return WEFT_REPLY(out, cl_device_exec_capabilities,
                          CL_EXEC_KERNEL | (driver->family == WEFT_ON_CPU ? CL_EXEC_NATIVE_KERNEL : 0));
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
        return WEFT_REPLY(out, cl_command_queue_properties,
                          CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
        return WEFT_REPLY(out, cl_bitfield,
                          enqueues * (CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT));
    case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
        return WEFT_REPLY(out, cl_bitfield,
                          enqueues * (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE));
    case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
        return WEFT_REPLY(out, cl_uint, enqueues * WEFT_DEVICE_QUEUE_PREFERRED_SIZE);
    case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE: return WEFT_REPLY(out, cl_uint, enqueues * WEFT_DEVICE_QUEUE_MAX_SIZE);
    case CL_DEVICE_MAX_ON_DEVICE_QUEUES: return WEFT_REPLY(out, cl_uint, enqueues * WEFT_MAX_DEVICE_QUEUES);
    case CL_DEVICE_MAX_ON_DEVICE_EVENTS: return WEFT_REPLY(out, cl_uint, enqueues * WEFT_MAX_DEVICE_EVENTS);
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION: return WEFT_REPLY(out, size_t, WEFT_TIMER_RESOLUTION_NS);
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC: return WEFT_REPLY(out, cl_bool, CL_TRUE);
    default: return memory_info(device, name, out);
    }
}

static cl_int partition_info(cl_device_id device, cl_device_info name, const struct weft_reply *out)
{
    unsigned parts =
        device->driver->ops->carve && device->driver->compute_units > 1 ? device->driver->compute_units : 0;
    switch (name) {
    case CL_DEVICE_PARENT_DEVICE: return WEFT_REPLY(out, cl_device_id, device->parent);
    case CL_DEVICE_REFERENCE_COUNT: return WEFT_REPLY(out, cl_uint, weft_api_refs(device));
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES: return WEFT_REPLY(out, cl_uint, parts);
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
        return WEFT_REPLY(out, cl_device_affinity_domain, weft_affinity_domains(device));
    case CL_DEVICE_PARTITION_TYPE:
        return weft_reply_bytes(out, device->partition, device->partition_length * sizeof *device->partition);
    case CL_DEVICE_PARTITION_PROPERTIES: {
        static const cl_device_partition_property ways[] = {CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS,
                                                            CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN};
        if (!parts)
            return WEFT_REPLY(out, cl_device_partition_property, 0);
        return weft_reply_bytes(out, ways, (weft_affinity_domains(device) ? 3 : 2) * sizeof *ways);
    }
    default: return execution_info(device, name, out);
    }
}

static const struct weft_device_details *details(cl_device_id device)
{
    if (device->driver->ops->describe)
        device->driver->ops->describe(device->driver);
    return &device->driver->details;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t capacity, void *value, size_t *size)
{
    if (!weft_is(device, WEFT_DEVICE))
        return weft_invalid(WEFT_DEVICE);
    const struct weft_reply *out = &(struct weft_reply){capacity, value, size};
    static const char driver_uuid[CL_UUID_SIZE_KHR] = "Weft " WEFT_VERSION, no_luid[CL_LUID_SIZE_KHR];
    const unsigned family = device->driver->family, unlisted = WEFT_FEATURE | WEFT_OF_PLATFORM;
    switch (name) {
    case CL_DEVICE_TYPE: return WEFT_REPLY(out, cl_device_type, weft_device_type(device));
    case CL_DEVICE_PLATFORM: return WEFT_REPLY(out, cl_platform_id, &weft_platform);
    case CL_DEVICE_NAME: return weft_reply_string(out, details(device)->name);
    case CL_DEVICE_VENDOR: return weft_reply_string(out, details(device)->vendor);
    case CL_DEVICE_VENDOR_ID: return WEFT_REPLY(out, cl_uint, details(device)->vendor_id);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return WEFT_REPLY(out, cl_uint, details(device)->clock_mhz);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE: return WEFT_REPLY(out, cl_ulong, details(device)->cache_size);
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE: return WEFT_REPLY(out, cl_uint, details(device)->cache_line_size);
    case CL_DEVICE_UUID_KHR: return weft_reply_bytes(out, details(device)->uuid, CL_UUID_SIZE_KHR);
    case CL_DRIVER_UUID_KHR: return weft_reply_bytes(out, driver_uuid, sizeof driver_uuid);
    case CL_DEVICE_LUID_VALID_KHR: return WEFT_REPLY(out, cl_bool, CL_FALSE);
    case CL_DEVICE_LUID_KHR: return weft_reply_bytes(out, no_luid, sizeof no_luid);
    case CL_DEVICE_NODE_MASK_KHR: return WEFT_REPLY(out, cl_uint, 0);
    case CL_DEVICE_PROFILE: return weft_reply_string(out, "FULL_PROFILE");
    case CL_DEVICE_VERSION: return weft_reply_string(out, WEFT_OPENCL_VERSION_TEXT);
    case CL_DEVICE_NUMERIC_VERSION: return WEFT_REPLY(out, cl_version, WEFT_NUMERIC_VERSION);
    case CL_DRIVER_VERSION: return weft_reply_string(out, WEFT_VERSION);
    /* Weft is not certified. This is the form that the query must have, with no date in it. */
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED: return weft_reply_string(out, "v0000-01-01-00");
    case CL_DEVICE_EXTENSIONS: return weft_reply_extension_names(out, family, unlisted);
    case CL_DEVICE_EXTENSIONS_WITH_VERSION: return weft_reply_extension_versions(out, family, unlisted);
    default: return partition_info(device, name, out);
    }
}
