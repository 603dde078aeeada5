/* One NVIDIA GPU, as the files of its driver share it. Functions that take a cuda_stream need the GPU entered. */
#pragma once

#include "devices/cuda/api.h"
#include "devices/device.h"

enum { WEFT_STAGING_SLOTS = 3 };

struct weft_gpu {
    struct weft_device base;
    struct weft_memory memory;
    int handle;
    char name[16], target[16];
    unsigned max_shared_bytes;

    struct weft_lock lock;         /* Guards making the context, and the fields up to `staging`. */
    _Atomic(cuda_context) context; /* Made at first use, which takes a tenth of a second. */
    cuda_pool pool;                /* Null if the GPU has none. */
    struct weft_gpu_stream *spare_streams;
    struct weft_aligned_block *aligned_blocks;
    size_t managed_bytes;

    /* Pinned memory through which large pageable transfers pass. */
    struct weft_staging {
        atomic_flag is_taken;
        char *slots;
        cuda_event copied[WEFT_STAGING_SLOTS];
    } staging;
};

static inline struct weft_gpu *weft_gpu_of(struct weft_device *device)
{
    return (struct weft_gpu *)device;
}

/* Makes the GPU's context the thread's, until weft_gpu_leave() gives back the application's. Leave only on success. */
cl_int weft_gpu_enter(struct weft_gpu *gpu);
void weft_gpu_leave(void);

/* Logs a failure, marks the device lost if it was fatal, and returns the OpenCL code. */
cl_int weft_gpu_check(struct weft_gpu *gpu, cuda_result result, const char *what);

/* One step of waiting for the GPU since the given time: it spins at first, and later sleeps for longer and longer. */
void weft_gpu_bide(uint64_t since);
/* Waits until the stream is empty. */
cuda_result weft_gpu_await(cuda_stream stream);

/* What putting work on a stream takes. A sequence has the greatest of its steps'. */
enum weft_pace {
    WEFT_PACE_RECORDABLE, /* It only queues operations, and a graph may hold them. */
    WEFT_PACE_QUICK,      /* It reads host memory on the spot, but does not wait for the GPU. */
    WEFT_PACE_BLOCKING,
};

extern const struct weft_memory_ops weft_gpu_memory_ops;
void weft_gpu_create_pool(struct weft_gpu *gpu);

enum weft_pace weft_gpu_transfer_pace(const struct weft_transfer *transfer);
cuda_result weft_gpu_transfer(struct weft_gpu *gpu, cuda_stream stream, const struct weft_transfer *transfer);

/* The hook of this name in weft_device_ops, and that hook for a kernel. */
cl_int weft_gpu_load(struct weft_device *device, struct weft_module *module, struct weft_instance **instance);
cl_int weft_gpu_prepare_kernel(struct weft_gpu *gpu, struct weft_work *work);
enum weft_pace weft_gpu_kernel_pace(const struct weft_work *work);
/* The variant that a launch of the work would use now. */
struct weft_variant *weft_gpu_variant(const struct weft_work *work);
cl_int weft_gpu_launch(struct weft_gpu *gpu, cuda_stream stream, const struct weft_work *work);

/* The words (gpu_abi.h) in which one launch reports. Closing waits for the launch, and prints what it asked to. */
cl_int weft_gpu_open_report(struct weft_gpu *gpu, cuda_stream stream, uint64_t **report);
cl_int weft_gpu_close_report(struct weft_gpu *gpu, cuda_stream stream, uint64_t *report, const char *kernel);

/* For work of any kind. The first two are hooks. */
cl_int weft_gpu_prepare(struct weft_device *device, struct weft_work *work);
void weft_gpu_discard(struct weft_device *device, struct weft_work *work);
enum weft_pace weft_gpu_pace(const struct weft_work *work);
cl_int weft_gpu_issue(struct weft_gpu *gpu, cuda_stream stream, const struct weft_work *work);
/* Tells the work's kernels of time that they took. */
void weft_gpu_credit(const struct weft_work *work, uint64_t busy_ns);

/* The hooks of these names. */
cl_int weft_gpu_open_stream(struct weft_device *device, struct weft_stream **stream);
void weft_gpu_close_stream(struct weft_stream *stream);
void weft_gpu_start(struct weft_device *device, struct weft_job *job);
void weft_gpu_help(struct weft_device *device, const struct weft_wait *wait);
