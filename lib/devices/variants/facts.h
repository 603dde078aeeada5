/* What is true of a launch, and which of those facts stay the same from one launch to the next. */
#pragma once

#include "common/variant.h"
#include "devices/work.h"

#include <stdatomic.h>

/* The last value of up to 8 bytes of the argument block. Threads update it without a lock: it is only a hint. */
struct weft_watch {
    uint32_t offset, words;
    bool may_be_in_address;
    bool is_format; /* Always worth knowing, even at the first launch. */
    _Atomic uint64_t value;
    _Atomic uint64_t changed_at_launch, changed_at_ns; /* 0 if it never has. */
};

struct weft_history {
    struct weft_watch *watches; /* By rising offset. */
    unsigned watch_count;
    struct weft_watch global_size;
    _Atomic uint64_t launches, busy_ns;
};

/* Fills a zeroed history. Free `watches` afterwards. */
bool weft_history_init(struct weft_history *history, const struct weft_kernel_info *kernel);
void weft_history_observe(struct weft_history *history, const struct weft_kernel_work *work);

/* For a first launch: the local size, image formats, samplers, and the assumptions that seldom stop holding. */
void weft_spec_basic(struct weft_variant_spec *spec, const struct weft_history *history,
                     const struct weft_kernel_work *work);

/* Everything that holds, less the values that changed within the last `calm_ns` of run time. With 0, everything. */
void weft_spec_steady(struct weft_variant_spec *spec, const struct weft_history *history,
                      const struct weft_kernel_work *work, uint64_t calm_ns);

/* Whether the launch meets every assumption. */
bool weft_spec_holds(const struct weft_variant_spec *spec, bool needs_groups, const struct weft_kernel_work *work);

/* Grows with effort and with what the variant knows. */
unsigned weft_spec_rank(const struct weft_variant_spec *spec);

bool weft_has_uniform_groups(const struct weft_launch *launch);
