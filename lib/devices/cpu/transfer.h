/* Copies and fills on the CPU, cut into parts that threads can share. */
#pragma once

#include "devices/memory.h"

/* At least 1. A transfer of one part takes a few microseconds at most. */
size_t weft_cpu_transfer_parts(const struct weft_transfer *transfer);

/* Does parts [first, end) on the calling thread. Parts may run in any order, and at once. */
void weft_cpu_transfer_run(const struct weft_transfer *transfer, size_t first, size_t end);
