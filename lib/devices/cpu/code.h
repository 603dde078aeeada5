/* A variant as the CPU runs it. */
#pragma once

#include "devices/variants/variants.h"

struct weft_cpu_code {
    struct weft_variant base;
    struct weft_loaded_variant loaded;
    struct weft_cpu_variant code; /* A copy of *loaded.variant. */

    /* Hints, updated without a lock. */
    _Atomic uint64_t picoseconds_per_item; /* 0 until it has been timed. */
    atomic_uint untimed_runs;
};

/* Reads WEFT_CPU. Idempotent. */
const struct weft_cpu_target *weft_cpu_target(void);

/* The hook of this name in weft_device_ops. */
cl_int weft_cpu_load(struct weft_device *device, struct weft_module *module, struct weft_instance **instance);
