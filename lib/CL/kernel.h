/* Kernels, their arguments, and the commands that launch them. */
#pragma once

#include "CL/command.h"

/* What was set beside the bytes in the kernel's argument block. */
struct weft_argument {
    bool is_set;
    bool is_buffer_address; /* The block holds an address from cl_ext_buffer_device_address. */
    cl_mem mem;             /* Not retained, as the specification requires. */
};

struct _cl_kernel {
    struct weft_object object;
    cl_program program;
    cl_context context;
    const struct weft_kernel_info *info; /* Of the first device that has the kernel; arguments agree on all. */
    struct weft_kernel_on_device {
        struct weft_instance *instance; /* Null if the program is not built for the device. */
        const struct weft_kernel_info *info;
        struct weft_kernel_limits limits;
    } *devices; /* In the context's order. */
    struct weft_argument *arguments;
    char *block;
    void **indirect_addresses; /* CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT. */
    size_t indirect_count;
};

struct weft_range {
    cl_uint dimensions;
    const size_t *offset, *global_size, *local_size; /* As the application gave them. */
};

/* Validates a launch on a valid queue, and builds its command from the kernel's present arguments. The command holds
 * all that it needs. An empty range gives WEFT_WORK_NONE. To change a recorded launch, keep a clCloneKernel() of its
 * kernel, set arguments on that, and build again. */
cl_int weft_build_launch(cl_command_queue queue, cl_kernel kernel, const struct weft_range *range,
                         struct weft_command **command);

/* Checks the handle too. */
cl_int weft_check_argument_index(cl_kernel kernel, cl_uint index);

/* Validates a range and fills in the sizes of a zeroed launch. An empty range leaves global_size[0] at 0. */
cl_int weft_shape_launch(const struct weft_device *device, const struct weft_kernel_on_device *kernel,
                         const struct weft_range *range, struct weft_launch *launch);

/* Turns the sizes that the work's local arguments hold into offsets, and checks that the device has room. */
cl_int weft_place_local_arguments(const struct weft_device *device, struct weft_kernel_work *work);
