/* The CPU driver's devices and its table of hooks. All CPU devices share one executor. */
#include "common/extensions.h"
#include "common/log.h"
#include "common/sync.h"
#include "devices/cpu/jobs.h"
#include "devices/cpu/launch.h"
#include "devices/cpu/machine.h"
#include "devices/cpu/memory.h"
#include "devices/range.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LOCAL_MEMORY_SIZE = 1 << 20 };

struct root_device {
    struct weft_cpu_device cpu;
    struct weft_memory own_memory;
    char memory_name[16];
};

static cl_int open_stream(struct weft_device *device, struct weft_stream **stream)
{
    if (!(*stream = malloc(sizeof **stream)))
        return CL_OUT_OF_HOST_MEMORY;
    (*stream)->device = device;
    return CL_SUCCESS;
}

static void close_stream(struct weft_stream *stream)
{
    free(stream);
}

static void kernel_limits(const struct weft_instance *instance, const struct weft_kernel_info *kernel,
                          struct weft_kernel_limits *limits)
{
    unsigned lanes = instance->device->sub_group_size;
    *limits = (struct weft_kernel_limits){
        .max_group_size = WEFT_MAX_GROUP_SIZE,
        .preferred_multiple = lanes,
        .sub_group_size = kernel->required_sub_group_size ? kernel->required_sub_group_size : lanes};
}

static void choose_local_size(const struct weft_device *device, const struct weft_kernel_info *,
                              const uint64_t global[3], size_t max_group_size, uint64_t local[3])
{
    /* Groups shrink until every core can have a few. */
    uint64_t items = global[0] * global[1] * global[2], budget = global[1] > 1 ? 512 : 256;
    while (budget > max_group_size || (budget > 64 && items < budget * 4 * device->compute_units))
        budget /= 2;
    /* Several rows let the compiler share what they load. */
    local[0] = weft_fitting_divisor(global[0], global[1] > 1 && budget > 64 ? 64 : budget);
    local[1] = global[1] > 1 ? weft_fitting_divisor(global[1], budget / local[0]) : 1;
    local[2] = global[2] > 1 ? weft_fitting_divisor(global[2], budget / local[0] / local[1]) : 1;
}

static cl_int prepare(struct weft_device *, struct weft_work *work)
{
    return work->kind == WEFT_WORK_KERNEL ? weft_launch_prepare(work) : CL_SUCCESS;
}

static void flush(struct weft_stream *)
{
    weft_executor_flush();
}

static void help(struct weft_device *device, const struct weft_wait *wait)
{
    weft_executor_help(wait, weft_seats_of(device));
}

static void describe(struct weft_device *device)
{
    WEFT_DEFER_CANCELLATION;
    static struct weft_lock lock;
    weft_lock(&lock);
    struct weft_device_details *details = &device->details;
    if (!details->name[0]) {
        weft_machine_describe(details);
        /* The same for the same device in another process. */
        struct weft_seats seats = weft_seats_of(device);
        char identity[256];
        snprintf(identity, sizeof identity, "%s %u %u %u", details->name, details->vendor_id, seats.first, seats.count);
        struct weft_digest digest = weft_digest_of(weft_span_of_text(identity));
        memcpy(details->uuid, &digest, sizeof details->uuid);
    }
    weft_unlock(&lock);
}

static cl_int carve(struct weft_device *device, unsigned first, unsigned count, struct weft_device **result)
{
    struct weft_cpu_device *part = malloc(sizeof *part);
    if (!part)
        return CL_OUT_OF_HOST_MEMORY;
    describe(device);
    *part = (struct weft_cpu_device){*device, {weft_seats_of(device).first + first, count}};
    part->base.compute_units = count;
    part->base.details.name[0] = 0;
    *result = &part->base;
    return CL_SUCCESS;
}

static void close_part(struct weft_device *part)
{
    free(part);
}

static unsigned affinity_groups(struct weft_device *device, cl_device_affinity_domain domain, unsigned *counts)
{
    struct weft_seats seats = weft_seats_of(device);
    return weft_machine_groups(seats.first, seats.count, domain, counts);
}

static const struct weft_device_ops ops = {
    .open_stream = open_stream,
    .close_stream = close_stream,
    .load = weft_cpu_load,
    .unload = weft_variants_unload,
    .kernel_limits = kernel_limits,
    .choose_local_size = choose_local_size,
    .prepare = prepare,
    .run_now = weft_cpu_run_now,
    .start = weft_cpu_start,
    .flush = flush,
    .help = help,
    .carve = carve,
    .close = close_part,
    .affinity_groups = affinity_groups,
    .describe = describe,
};

cl_int weft_cpu_open(bool own_memory, struct weft_device **device)
{
    static unsigned opened;
    weft_machine_init();
    weft_variants_init();
    const struct weft_cpu_traits *traits = &weft_cpu_target()->traits;
    struct root_device *root = weft_executor_init() ? calloc(1, sizeof *root) : nullptr;
    if (!root)
        return weft_fail(CL_OUT_OF_HOST_MEMORY, "an allocation failed");
    snprintf(root->memory_name, sizeof root->memory_name, "cpu%u", opened);
    root->own_memory = (struct weft_memory){&weft_cpu_memory_ops, root->memory_name};
    root->cpu.seats.count = weft_machine_units();
    root->cpu.base = (struct weft_device){
        .ops = &ops,
        .memory = own_memory ? &root->own_memory : &weft_host_memory,
        .family = WEFT_ON_CPU,
        .compute_units = weft_machine_units(),
        .vector_bits = traits->vector_bits,
        .sub_group_size = traits->sub_group_size,
        .sub_group_sizes = 4 | 8 | 16 | 32,
        .max_group_size = WEFT_MAX_GROUP_SIZE,
        .max_item_sizes = {WEFT_MAX_GROUP_SIZE, WEFT_MAX_GROUP_SIZE, WEFT_MAX_GROUP_SIZE},
        .global_memory_size = weft_machine_memory(),
        .max_allocation_size = weft_machine_memory() / 4 * 3,
        .local_memory_size = LOCAL_MEMORY_SIZE,
        .svm = CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM |
               CL_DEVICE_SVM_ATOMICS,
        /* Weft has no registered id, so these come from the top of the range, which Khronos has not assigned. */
        .details.vendor_id = 0x7eef0000 + opened++,
    };
    *device = &root->cpu.base;
    return CL_SUCCESS;
}
