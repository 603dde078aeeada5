/* The compiled variants of each kernel, and the choice among them. */
#pragma once

#include "common/loader.h"
#include "devices/device.h"
#include "devices/variants/contest.h"

/* Drivers embed this first, before the code. */
struct weft_variant {
    struct weft_variant_spec spec;
    bool needs_groups; /* If not, it serves every local size whatever it was specialised for. */
    bool was_cached;
    struct weft_kernel_variants *kernel;
    unsigned index, rank;     /* Of two that fit a launch, the one of higher rank is better. */
    _Atomic uint64_t heat_ns; /* Run time since a better variant was last considered. A hint, updated without a lock. */

    unsigned rivals_possible; /* The loader may set this. */
    atomic_uint rivals_ordered;
    uint64_t load_ns;
    struct weft_variant *original; /* Of which this is a rival, or itself. Only those are in the kernel's array. */
    struct weft_variant *rivals[WEFT_MAX_RIVALS];
    struct weft_contest contest;
    _Atomic uint64_t unrivalled_ns; /* Run time since a rival was last considered. */
};

/* How a driver gets code. Any thread may call these, with no lock held. */
struct weft_code_loader {
    size_t variant_size;
    /* Fills in needs_groups, was_cached and the driver's part, or logs why not. A sub-device may be gone already. */
    bool (*load)(struct weft_device *device, const struct weft_variant_request *request, struct weft_variant *variant,
                 struct weft_bytes *log);
    void (*unload)(struct weft_variant *variant);
};

/* Reads WEFT_EFFORT. Idempotent. */
void weft_variants_init(void);

/* For the hooks of these names in weft_device_ops. */
cl_int weft_variants_load(const struct weft_code_loader *loader, struct weft_module *module,
                          struct weft_instance **instance);
void weft_variants_unload(struct weft_instance *instance);

/* Finds or compiles a variant whose assumptions hold for the launch. It lives as long as the instance. */
cl_int weft_variants_choose(const struct weft_kernel_work *work, struct weft_variant **variant);

/* The variant chosen earlier, or a better one that has appeared since. */
struct weft_variant *weft_variants_latest(struct weft_variant *chosen, const struct weft_kernel_work *work);

/* Accounts for time spent on launches like this one, and orders a better variant once that would pay. */
void weft_variants_credit(struct weft_variant *variant, const struct weft_kernel_work *work, uint64_t busy_ns);

/* For a launch that will be timed: the variant itself, or one of its rivals. */
struct weft_variant *weft_variants_entrant(struct weft_variant *variant);
/* Takes the time of such a launch. */
void weft_variants_time_entrant(struct weft_variant *entrant, uint64_t busy_ns);
