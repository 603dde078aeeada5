/* The interface between the API layer and a driver. Validation, ordering and migration happen above it. Any thread
 * may call any hook, and hooks marked optional may be null. */
#pragma once

#include "common/module.h"
#include "common/sync.h"
#include "devices/work.h"

#include <stdatomic.h>
#include <weft/opencl.h>

/* A module loaded on one device. Drivers embed it beside their variants, and lib/CL fills it in. */
struct weft_instance {
    struct weft_device *device;
    struct weft_module *module;
    struct weft_lock lock;     /* Held while the variables are set up. */
    _Atomic(char *) variables; /* The block of program-scope variables, in the device's memory. */
    void *reported_sites;      /* By WEFT_CHECK: a search tree. */
};

struct weft_kernel_limits {
    size_t max_group_size, preferred_multiple;
    unsigned sub_group_size;
    uint64_t private_memory_size;
};

/* A thread's wait, as far as a driver needs it to lend a hand. */
struct weft_wait {
    bool (*is_over)(const struct weft_wait *wait);
    /* The wait is sure to last until the stream's jobs from `first` to `last` have ended. */
    const struct weft_stream *stream;
    uint64_t first, last;
};

struct weft_device_ops {
    cl_int (*open_stream)(struct weft_device *device, struct weft_stream **stream);
    /* The stream has no job left. */
    void (*close_stream)(struct weft_stream *stream);

    /* Makes a zeroed instance. Cheap: code is generated when a kernel is first prepared. */
    cl_int (*load)(struct weft_device *device, struct weft_module *module, struct weft_instance **instance);
    /* No work refers to the instance any more. Never waits for the compiler. */
    void (*unload)(struct weft_instance *instance);
    void (*kernel_limits)(const struct weft_instance *instance, const struct weft_kernel_info *kernel,
                          struct weft_kernel_limits *limits);
    /* The group size for a range that was given none. It divides the range and is within `max_group_size`. */
    void (*choose_local_size)(const struct weft_device *device, const struct weft_kernel_info *kernel,
                              const uint64_t global_size[3], size_t max_group_size, uint64_t local_size[3]);

    /* Makes a kernel or a sequence of prepared steps ready to run, compiling if need be. */
    cl_int (*prepare)(struct weft_device *device, struct weft_work *work);
    /* Optional. Frees work->prepared. */
    void (*discard)(struct weft_device *device, struct weft_work *work);

    /* Optional. Runs the work to its end on the calling thread and returns true, if it is short, sure to end and
     * calls no application code. `awaited` says that the caller would otherwise block for it. */
    bool (*run_now)(struct weft_stream *stream, const struct weft_work *work, bool awaited, cl_int *status);
    /* No locks held. Starts a job whose dependencies are met. */
    void (*start)(struct weft_device *device, struct weft_job *job);
    /* Optional. The application wants the stream's jobs to get on without its waiting for them. */
    void (*flush)(struct weft_stream *stream);
    /* Optional. Lets a waiting thread work or spin. It may return before the wait is over; the thread then sleeps. */
    void (*help)(struct weft_device *device, const struct weft_wait *wait);

    /* Optional. A device made of `count` of this one's compute units, from `first` on. */
    cl_int (*carve)(struct weft_device *device, unsigned first, unsigned count, struct weft_device **part);
    /* With carve. Destroys a part that has no stream or instance left. */
    void (*close)(struct weft_device *part);
    /* With carve. Writes how many consecutive units share each instance of the domain, and returns the number of
     * instances: at most compute_units, and 0 if the device knows no such domain. */
    unsigned (*affinity_groups)(struct weft_device *device, cl_device_affinity_domain domain, unsigned *counts);
    /* Optional. Fills in `details`, for a driver that finds them out only when asked. Called before each use. */
    void (*describe)(struct weft_device *device);
};

struct weft_device {
    const struct weft_device_ops *ops;
    struct weft_memory *memory;
    unsigned family; /* WEFT_ON_CPU or WEFT_ON_GPU. */
    /* A stream runs jobs in the order of start(). A job may then start as soon as those that it depends on in the same
     * stream have, and the driver fails it if they fail. */
    bool streams_keep_order;
    atomic_bool lost; /* Set by the driver, for good. lib/CL then fails the device's commands. */

    unsigned compute_units;
    unsigned vector_bits;
    unsigned sub_group_size;  /* For kernels that require none. */
    unsigned sub_group_sizes; /* The union of the powers of two that a kernel may require. */
    size_t max_group_size, max_item_sizes[3];
    uint64_t global_memory_size, max_allocation_size, local_memory_size;
    cl_device_svm_capabilities svm;

    struct weft_device_details {
        char name[128], vendor[64];
        cl_uint vendor_id, clock_mhz, cache_line_size;
        cl_ulong cache_size;
        cl_uchar uuid[CL_UUID_SIZE_KHR];
    } details;
};

/* Adds a CPU device. The first call reads the affinity mask and the quota; threads start when there is work. */
cl_int weft_cpu_open(bool own_memory, struct weft_device **device);

/* One of NVIDIA's GPUs, or null past the last. The first call opens their driver. A GPU needs a CPU device to have been
 * added, whose threads move pageable memory. */
struct weft_device *weft_gpu_open(unsigned index);
