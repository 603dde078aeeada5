/* What every driver needs in shaping a launch. */
#pragma once

#include "devices/work.h"

/* The largest divisor of `size` up to `limit`, though a power of two wins if it fills vectors. */
uint64_t weft_fitting_divisor(uint64_t size, uint64_t limit);

/* Copies the argument block, with `base` added to each local argument, and returns the copy. */
const char *weft_rebase_local_arguments(const struct weft_kernel_work *work, char *copy, uint64_t base);
