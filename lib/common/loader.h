/* Machine code for one variant of a kernel: from the cache, or else from the compiler process.
 * Any thread may call these, with no lock held. They block while the compiler works. */
#pragma once

#include "common/cpu_target.h"
#include "common/kernel_abi.h"
#include "common/module.h"
#include "common/variant.h"

struct weft_variant_request {
    const struct weft_module *module;
    const struct weft_kernel_info *kernel; /* One of the module's. */
    const struct weft_variant_spec *spec;
    bool wants_remarks; /* They go to the log. */
    bool is_optional;   /* It is refused unless the cache has it. */
};

struct weft_loaded_variant {
    const struct weft_cpu_variant *variant;
    bool was_cached;
    void *library;
    int file; /* Kept open for debuggers, or -1. */
};

/* Appends any messages to `log`, which the caller frees. The result outlives the module if need be. */
bool weft_load_cpu_variant(const struct weft_variant_request *request, const struct weft_cpu_target *target,
                           struct weft_loaded_variant *loaded, struct weft_bytes *log);

/* No thread may be running the code. Accepts a zeroed struct. */
void weft_unload_cpu_variant(struct weft_loaded_variant *loaded);
