#include "common/extensions.h"

#include <CL/cl.h>
#include <string.h>

#define V CL_MAKE_VERSION
#define CPU WEFT_ON_CPU
#define ALL (WEFT_ON_CPU | WEFT_ON_GPU)
#define LANGUAGE WEFT_IN_LANGUAGE
#define FEATURE (WEFT_FEATURE | WEFT_IN_LANGUAGE)

const struct weft_extension weft_extensions[] = {
    {"cl_khr_icd", V(2, 0, 1), ALL | WEFT_OF_PLATFORM},

    {"cl_khr_create_command_queue", V(1, 0, 0), ALL},
    {"cl_khr_device_uuid", V(1, 0, 0), ALL},
    {"cl_khr_suggested_local_work_size", V(1, 0, 0), ALL},

    {"cl_ext_buffer_device_address", V(1, 0, 2), ALL},
    {"cl_ext_immutable_memory_objects", V(1, 0, 0), ALL},
    {"cl_intel_unified_shared_memory", V(1, 1, 0), ALL},
    {"cl_exp_tensor", V(0, 2, 1), ALL},
    {"cl_pocl_content_size", V(1, 0, 0), ALL},
    {"cl_pocl_svm_rect", V(0, 9, 0), ALL},

    {"cl_khr_command_buffer", V(1, 0, 0), ALL},
    {"cl_khr_command_buffer_mutable_dispatch", V(0, 9, 5), ALL},
    {"cl_khr_command_buffer_multi_device", V(0, 9, 2), ALL},
    {"cl_pocl_command_buffer_svm", V(0, 9, 0), ALL},
    {"cl_pocl_command_buffer_host_buffer", V(0, 9, 0), ALL},

    {"cl_khr_il_program", V(1, 0, 0), ALL},
    {"cl_khr_spirv_queries", V(1, 0, 0), ALL},
    {"cl_khr_spirv_linkonce_odr", V(1, 0, 0), ALL},
    {"cl_khr_spirv_no_integer_wrap_decoration", V(1, 0, 0), ALL},
    {"cl_intel_spirv_subgroups", V(1, 0, 0), ALL},
    {"cl_intel_devicelib_assert", V(1, 0, 0), ALL},

    {"cl_khr_byte_addressable_store", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_global_int32_base_atomics", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_global_int32_extended_atomics", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_local_int32_base_atomics", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_local_int32_extended_atomics", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_int64_base_atomics", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_int64_extended_atomics", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_ext_float_atomics", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_fp16", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_fp64", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_extended_bit_ops", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_integer_dot_product", V(2, 0, 0), ALL | LANGUAGE},
    {"cl_khr_expect_assume", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_kernel_clock", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_ext_cxx_for_opencl", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_extended_async_copies", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_async_work_group_copy_fence", V(1, 0, 0), ALL | LANGUAGE | WEFT_UNLISTED},
    {"cl_khr_3d_image_writes", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_depth_images", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_srgb_image_writes", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_image2d_from_buffer", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_work_group_uniform_arithmetic", V(1, 0, 0), ALL | LANGUAGE | WEFT_UNLISTED},
    {"cl_khr_subgroups", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_subgroup_extended_types", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_subgroup_non_uniform_vote", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_subgroup_ballot", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_subgroup_non_uniform_arithmetic", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_subgroup_shuffle", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_subgroup_shuffle_relative", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_subgroup_clustered_reduce", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_khr_subgroup_rotate", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_intel_subgroups", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_intel_subgroups_char", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_intel_subgroups_short", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_intel_subgroups_long", V(1, 0, 0), ALL | LANGUAGE},
    {"cl_intel_required_subgroup_size", V(1, 0, 0), ALL | LANGUAGE},

    {"__opencl_c_int64", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_fp16", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_fp64", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_images", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_3d_image_writes", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_read_write_images", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_atomic_order_acq_rel", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_atomic_order_seq_cst", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_atomic_scope_device", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_atomic_scope_all_devices", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_generic_address_space", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_program_scope_global_variables", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_subgroups", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_work_group_collective_functions", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_integer_dot_product_input_4x8bit", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_integer_dot_product_input_4x8bit_packed", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_kernel_clock_scope_device", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_kernel_clock_scope_work_group", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_kernel_clock_scope_sub_group", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_ext_fp16_global_atomic_load_store", V(3, 0, 0), CPU | FEATURE},
    {"__opencl_c_ext_fp16_global_atomic_add", V(3, 0, 0), CPU | FEATURE},
    {"__opencl_c_ext_fp16_global_atomic_min_max", V(3, 0, 0), CPU | FEATURE},
    {"__opencl_c_ext_fp16_local_atomic_load_store", V(3, 0, 0), CPU | FEATURE},
    {"__opencl_c_ext_fp16_local_atomic_add", V(3, 0, 0), CPU | FEATURE},
    {"__opencl_c_ext_fp16_local_atomic_min_max", V(3, 0, 0), CPU | FEATURE},
    {"__opencl_c_ext_fp32_global_atomic_add", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_ext_fp32_global_atomic_min_max", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_ext_fp32_local_atomic_add", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_ext_fp32_local_atomic_min_max", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_ext_fp64_global_atomic_add", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_ext_fp64_global_atomic_min_max", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_ext_fp64_local_atomic_add", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_ext_fp64_local_atomic_min_max", V(3, 0, 0), ALL | FEATURE},
    {"__opencl_c_device_enqueue", V(3, 0, 0), CPU | FEATURE},
    {"__opencl_c_pipes", V(3, 0, 0), CPU | FEATURE},
    {},
};

bool weft_has_extension(unsigned family, const char *name)
{
    for (const struct weft_extension *row = weft_extensions; row->name; row++)
        if (!strcmp(row->name, name))
            return row->flags & family;
    return false;
}
