/* Bounds checks that cannot wrap. */
#pragma once

#include <stddef.h>

static inline bool weft_range_fits(size_t offset, size_t size, size_t limit)
{
    return size <= limit && offset <= limit - size;
}
