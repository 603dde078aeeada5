/* The compiled variants of each kernel, and the choice among them. */
#pragma once

#include "common/loader.h"
#include "devices/device.h"

struct weft_variant {
    struct weft_variant_spec spec;
    struct weft_loaded_variant loaded;
    struct weft_cpu_variant code; /* A copy of *loaded.variant. */
    struct weft_kernel_variants *kernel;
    unsigned index, rank; /* Of two that fit a launch, the one of higher rank is better. */

    /* Hints, updated without a lock. */
    _Atomic uint64_t picoseconds_per_item; /* 0 until it has been timed. */
    _Atomic uint64_t heat_ns;              /* Run time since a better variant was last considered. */
    atomic_uint untimed_runs;
};

/* Reads WEFT_CPU and WEFT_EFFORT. Idempotent. */
const struct weft_cpu_target *weft_variants_init(void);

/* The hooks of these names in weft_device_ops. */
cl_int weft_variants_load(struct weft_device *device, struct weft_module *module, struct weft_instance **instance);
void weft_variants_unload(struct weft_instance *instance);

/* Finds or compiles a variant whose assumptions hold for the launch. It lives as long as the instance. */
cl_int weft_variants_choose(const struct weft_kernel_work *work, struct weft_variant **variant);

/* The variant chosen earlier, or a better one that has appeared since. */
struct weft_variant *weft_variants_latest(struct weft_variant *chosen, const struct weft_kernel_work *work);

/* Accounts for time spent on launches like this one, and orders a better variant once that would pay. */
void weft_variants_credit(struct weft_variant *variant, const struct weft_kernel_work *work, uint64_t busy_ns);
