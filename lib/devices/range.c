#include "devices/range.h"

#include <string.h>

uint64_t weft_fitting_divisor(uint64_t size, uint64_t limit)
{
    if (size <= limit)
        return size;
    uint64_t power = size & -size;
    if (power >= limit || power >= 32)
        return power < limit ? power : UINT64_C(1) << (63 - __builtin_clzll(limit));
    uint64_t divisor = limit / power * power;
    while (size % divisor)
        divisor -= power;
    return divisor;
}

const char *weft_rebase_local_arguments(const struct weft_kernel_work *work, char *copy, uint64_t base)
{
    memcpy(copy, work->arguments, work->info->argument_block_size);
    for (uint32_t i = 0; i < work->info->argument_count; i++) {
        if (work->info->arguments[i].kind != WEFT_ARGUMENT_LOCAL)
            continue;
        uint64_t offset;
        memcpy(&offset, copy + work->info->arguments[i].offset, sizeof offset);
        offset += base;
        memcpy(copy + work->info->arguments[i].offset, &offset, sizeof offset);
    }
    return copy;
}
