/* Finding NVIDIA's GPUs, their contexts and errors, and the table of hooks. */
#include "common/extensions.h"
#include "common/gpu_abi.h"
#include "common/log.h"
#include "devices/cuda/gpu.h"
#include "devices/range.h"
#include "devices/variants/variants.h"

#include <pthread.h>
#include <stdio.h>

enum {
    MAX_GPUS = 32,
    MAX_GROUP_DEPTH = 64,
    /* PTX runs on later GPUs too, and for later targets it would need a later driver. */
    OLDEST_TARGET = 70,
    NEWEST_TARGET = 90,
    /* For collectives, and for aligning each local variable and argument. */
    RESERVED_SHARED_BYTES = 16 << 10,
    SPIN_NS = 3 * 1000 * 1000,
    LONGEST_NAP_NS = 500 * 1000,
};

static struct weft_gpu gpus[MAX_GPUS];
static unsigned gpu_count;
static bool is_forked_child;

/* After these, every call in the context fails. */
static bool is_fatal(cuda_result result)
{
    enum { UNCORRECTABLE_ECC = 214, ILLEGAL_ADDRESS = 700, TIMEOUT = 702, DESTROYED = 709, ASSERTION = 710 };
    enum { FIRST_FAULT = 714, LAST_FAULT = 719, UNKNOWN = 999 };
    return result == UNCORRECTABLE_ECC || result == ILLEGAL_ADDRESS || result == TIMEOUT || result == DESTROYED ||
           result == ASSERTION || (result >= FIRST_FAULT && result <= LAST_FAULT) || result == UNKNOWN;
}

cl_int weft_gpu_check(struct weft_gpu *gpu, cuda_result result, const char *what)
{
    if (!result)
        return CL_SUCCESS;
    if (is_fatal(result))
        gpu->base.lost = true;
    return weft_fail(CL_OUT_OF_RESOURCES, "%s failed on %s%s: %s", what, gpu->name,
                     is_fatal(result) ? ", which is lost" : "", weft_cuda_describe(result));
}

static cuda_result create_context(struct weft_gpu *gpu)
{
    weft_lock(&gpu->lock);
    cuda_context context = gpu->context;
    cuda_result result = context ? 0 : weft_cuda.DevicePrimaryCtxRetain(&context, gpu->handle);
    if (!result && !gpu->context) {
        weft_gpu_create_pool(gpu);
        gpu->context = context;
    }
    weft_unlock(&gpu->lock);
    return result;
}

cl_int weft_gpu_enter(struct weft_gpu *gpu)
{
    if (is_forked_child)
        return weft_fail(CL_DEVICE_NOT_AVAILABLE, "a GPU that was opened before fork() cannot be used in the child");
    cuda_result result = gpu->context ? 0 : create_context(gpu);
    return weft_gpu_check(gpu, result ? result : weft_cuda.CtxPushCurrent(gpu->context), "opening the context");
}

void weft_gpu_leave(void)
{
    weft_cuda.CtxPopCurrent(&(cuda_context){nullptr});
}

void weft_gpu_bide(uint64_t since)
{
    uint64_t waited = weft_now() - since;
    if (waited < SPIN_NS)
        weft_pause();
    else
        nanosleep(&(struct timespec){.tv_nsec = waited / 128 < LONGEST_NAP_NS ? (long)(waited / 128) : LONGEST_NAP_NS},
                  nullptr);
}

cuda_result weft_gpu_await(cuda_stream stream)
{
    cuda_result result;
    for (uint64_t began = weft_now(); (result = weft_cuda.StreamQuery(stream)) == CUDA_NOT_READY;)
        weft_gpu_bide(began);
    return result;
}

/* Each variant is compiled to leave enough registers for its group. */
static void kernel_limits(const struct weft_instance *instance, const struct weft_kernel_info *kernel,
                          struct weft_kernel_limits *limits)
{
    (void)instance, (void)kernel;
    *limits = (struct weft_kernel_limits){.max_group_size = WEFT_MAX_GPU_GROUP_SIZE,
                                          .preferred_multiple = WEFT_WARP_SIZE,
                                          .sub_group_size = WEFT_WARP_SIZE};
}

static void choose_local_size(const struct weft_device *device, const struct weft_kernel_info *kernel,
                              const uint64_t global[3], size_t max_group_size, uint64_t local[3])
{
    (void)kernel;
    /* Groups shrink until every multiprocessor can have one. */
    uint64_t items = global[0] * global[1] * global[2], budget = 256;
    while (budget > max_group_size || (budget > WEFT_WARP_SIZE && items < budget * device->compute_units))
        budget /= 2;
    local[0] = weft_fitting_divisor(global[0], global[1] > 1 && budget > 64 ? 64 : budget);
    /* Tiny groups are started more slowly than they end, so a row with few factors of two uses its other factors. */
    if (global[0] == items && local[0] < budget && 2 * budget <= max_group_size)
        local[0] *= weft_fitting_divisor(global[0] / local[0], 2 * budget / local[0]);
    local[1] = global[1] > 1 ? weft_fitting_divisor(global[1], budget / local[0]) : 1;
    uint64_t depth = budget / local[0] / local[1];
    local[2] = global[2] > 1 ? weft_fitting_divisor(global[2], depth < MAX_GROUP_DEPTH ? depth : MAX_GROUP_DEPTH) : 1;
}

static const struct weft_device_ops ops = {
    .open_stream = weft_gpu_open_stream,
    .close_stream = weft_gpu_close_stream,
    .load = weft_gpu_load,
    .unload = weft_variants_unload,
    .kernel_limits = kernel_limits,
    .choose_local_size = choose_local_size,
    .prepare = weft_gpu_prepare,
    .discard = weft_gpu_discard,
    .start = weft_gpu_start,
    .help = weft_gpu_help,
};

static unsigned attribute(const struct weft_gpu *gpu, enum cuda_device_attribute name)
{
    int value = 0;
    weft_cuda.DeviceGetAttribute(&value, name, gpu->handle);
    return value;
}

static bool describe(struct weft_gpu *gpu, int ordinal)
{
    size_t memory_size;
    if (weft_cuda.DeviceGet(&gpu->handle, ordinal) || weft_cuda.DeviceTotalMem(&memory_size, gpu->handle))
        return false;
    unsigned capability = 10 * attribute(gpu, CUDA_MAJOR_CAPABILITY) + attribute(gpu, CUDA_MINOR_CAPABILITY);
    if (capability < OLDEST_TARGET) {
        weft_log(WEFT_LOG_ERRORS, "GPU %d is not offered: its compute capability is below 7.0", ordinal);
        return false;
    }
    snprintf(gpu->name, sizeof gpu->name, "gpu%d", ordinal);
    snprintf(gpu->target, sizeof gpu->target, "sm_%u", capability < NEWEST_TARGET ? capability : NEWEST_TARGET);
    gpu->max_shared_bytes = attribute(gpu, CUDA_MAX_SHARED_MEMORY);
    gpu->memory = (struct weft_memory){.ops = &weft_gpu_memory_ops, .name = gpu->name};
    gpu->base = (struct weft_device){
        .ops = &ops,
        .memory = &gpu->memory,
        .family = WEFT_ON_GPU,
        .streams_keep_order = true,
        .compute_units = attribute(gpu, CUDA_MULTIPROCESSORS),
        .sub_group_size = WEFT_WARP_SIZE,
        .sub_group_sizes = WEFT_WARP_SIZE,
        .max_group_size = WEFT_MAX_GPU_GROUP_SIZE,
        .max_item_sizes = {WEFT_MAX_GPU_GROUP_SIZE, WEFT_MAX_GPU_GROUP_SIZE, MAX_GROUP_DEPTH},
        .global_memory_size = memory_size,
        .max_allocation_size = memory_size / 4 * 3,
        .local_memory_size = gpu->max_shared_bytes - RESERVED_SHARED_BYTES,
        .svm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER |
               (attribute(gpu, CUDA_CONCURRENT_MANAGED_ACCESS) ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER : 0),
        .details = {.vendor = "NVIDIA Corporation",
                    .vendor_id = 0x10de,
                    .clock_mhz = attribute(gpu, CUDA_CLOCK_KHZ) / 1000,
                    .cache_line_size = 128,
                    .cache_size = attribute(gpu, CUDA_L2_SIZE)},
    };
    struct weft_device_details *details = &gpu->base.details;
    return !weft_cuda.DeviceGetName(details->name, sizeof details->name, gpu->handle) &&
           !weft_cuda.DeviceGetUuid(details->uuid, gpu->handle);
}

static void lose_in_child(void)
{
    is_forked_child = true;
    for (unsigned i = 0; i < gpu_count; i++)
        gpus[i].base.lost = true;
}

static void find_gpus(void)
{
    int count = 0;
    if (!weft_cuda_open() || weft_cuda.DeviceGetCount(&count) || pthread_atfork(nullptr, nullptr, lose_in_child))
        return;
    weft_variants_init();
    for (int ordinal = 0; ordinal < count && gpu_count < MAX_GPUS; ordinal++)
        gpu_count += describe(&gpus[gpu_count], ordinal);
}

struct weft_device *weft_gpu_open(unsigned index)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_gpus);
    return index < gpu_count ? &gpus[index].base : nullptr;
}
