#include "CL/memory/allocation.h"

#include "CL/memory/mem_object.h"
#include "common/sync.h"

#include <pthread.h>
#include <stdlib.h>

/* One map serves every context: devices' addresses and the host's never collide. */
static struct weft_address_map allocations;
static struct weft_lock lock;
WEFT_HOLD_ACROSS_FORK(&lock)

static void free_memory(const struct weft_allocation *allocation)
{
    allocation->memory->ops->free(allocation->memory, allocation->range.base, allocation->range.size,
                                  allocation->alignment, allocation->placement);
}

cl_int weft_allocate(const struct weft_allocation *wanted, void **pointer)
{
    if (wanted->alignment & (wanted->alignment - 1))
        return weft_fail(CL_INVALID_VALUE, "alignment %zu is no power of two", wanted->alignment);
    uint64_t limit =
        wanted->device ? wanted->device->driver->max_allocation_size : weft_largest_allocation(wanted->context);
    if (!wanted->range.size || wanted->range.size > limit)
        return weft_fail(CL_INVALID_BUFFER_SIZE, "an allocation has from 1 to %lu bytes, not %zu", (unsigned long)limit,
                         wanted->range.size);
    struct weft_allocation *allocation = malloc(sizeof *allocation);
    if (!allocation)
        return weft_no_memory();
    *allocation = *wanted;
    if (allocation->alignment < WEFT_MAX_ALIGNMENT)
        allocation->alignment = WEFT_MAX_ALIGNMENT;
    struct weft_memory *memory = wanted->memory;
    char *base = memory->ops->allocate(memory, wanted->range.size, allocation->alignment, wanted->placement);
    if (!base) {
        free(allocation);
        return weft_fail(CL_OUT_OF_RESOURCES, "%s has no room for %zu bytes", memory->name, wanted->range.size);
    }
    allocation->range.base = base;
    weft_lock(&lock);
    bool listed = weft_address_map_add(&allocations, &allocation->range) == &allocation->range;
    weft_unlock(&lock);
    if (!listed) {
        free_memory(allocation);
        free(allocation);
        return weft_no_memory();
    }
    weft_retain(wanted->context);
    weft_retain(wanted->device);
    weft_log(WEFT_LOG_MEMORY, "allocated %zu bytes in %s at %p", wanted->range.size, memory->name, (void *)base);
    *pointer = base;
    return CL_SUCCESS;
}

cl_int weft_free_allocation(cl_context context, const void *pointer)
{
    weft_lock(&lock);
    struct weft_allocation *allocation = (struct weft_allocation *)weft_address_map_find(&allocations, pointer);
    bool found = allocation && allocation->range.base == pointer && allocation->context == context;
    if (found)
        weft_address_map_remove(&allocations, &allocation->range);
    weft_unlock(&lock);
    if (!found)
        return weft_fail(CL_INVALID_VALUE, "no allocation of the context starts at %p", pointer);
    free_memory(allocation);
    weft_release(allocation->device);
    weft_release(allocation->context);
    free(allocation);
    return CL_SUCCESS;
}

bool weft_find_allocation(const void *pointer, struct weft_allocation *allocation)
{
    weft_lock(&lock);
    const struct weft_allocation *found = (struct weft_allocation *)weft_address_map_find(&allocations, pointer);
    if (found)
        *allocation = *found;
    weft_unlock(&lock);
    return found;
}

size_t weft_allocation_extent(const void *pointer, const char **base)
{
    struct weft_allocation allocation;
    if (!weft_find_allocation(pointer, &allocation))
        return 0;
    *base = allocation.range.base;
    return allocation.range.size;
}

size_t weft_room_at(const void *pointer)
{
    const char *base;
    size_t size = weft_allocation_extent(pointer, &base);
    return size ? size - ((const char *)pointer - base) : UINTPTR_MAX - (uintptr_t)pointer;
}
