/* cl_pocl_content_size: a second buffer counts the meaningful bytes of a first, and copies and migrations stop there.
 */
#pragma once

#include "CL/mem.h"

static inline bool weft_has_content_size(cl_mem buffer)
{
    return atomic_load_explicit(&buffer->content.counter, memory_order_relaxed);
}

/* Such a command cannot start early in a stream, where the count may still be on its way. */
static inline bool weft_needs_content_size(const struct weft_access *accesses, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (weft_has_content_size(accesses[i].mem))
            return true;
    return false;
}

/* Shortens the range at `offset` to the present count. Call it only for a command whose dependencies are met. */
cl_int weft_clip_to_content(cl_mem buffer, size_t offset, size_t *size);

/* Cuts the links of a dying buffer. */
void weft_unlink_content_size(cl_mem buffer);
