#include "CL/memory/storage.h"

#include "CL/memory/allocation.h"

#include <pthread.h>
#include <stdlib.h>

/* One bit of a segment's holders each. */
enum { MAX_COPIES = 64 };

/* The copies of buffers that have device addresses. */
static struct weft_address_map addressed;
static struct weft_lock addressed_lock;
WEFT_HOLD_ACROSS_FORK(&addressed_lock)

struct weft_memory *weft_shared_allocator(cl_context context)
{
    for (cl_uint i = 0; i < context->device_count; i++)
        if (context->devices[i]->driver->memory->ops != weft_host_memory.ops)
            return context->devices[i]->driver->memory;
    return &weft_host_memory;
}

/* The host's memory, then the other ones of the context. Returns 0 if there are too many. */
static size_t list_memories(cl_context context, struct weft_memory *memories[MAX_COPIES])
{
    size_t count = 1;
    memories[0] = &weft_host_memory;
    for (cl_uint i = 0; i < context->device_count && !context->host_memory_only; i++) {
        struct weft_memory *memory = context->devices[i]->driver->memory;
        size_t index = 0;
        while (index < count && memories[index] != memory)
            index++;
        if (index == MAX_COPIES)
            return 0;
        memories[index] = memory;
        count += index == count;
    }
    return count;
}

size_t weft_storage_copy_index(const struct weft_storage *storage, const struct weft_memory *memory)
{
    size_t index = storage->copy_count - 1;
    while (index && storage->copies[index].memory != memory)
        index--;
    return index;
}

static bool is_the_applications(const struct weft_copy *copy)
{
    return copy->memory == &weft_host_memory && copy->storage->owner->host_ptr;
}

static struct weft_memory *allocator_of(const struct weft_copy *copy, enum weft_placement *placement)
{
    bool pinned = copy->memory == &weft_host_memory && copy->storage->pinner;
    *placement = pinned ? WEFT_PLACE_HOST : WEFT_PLACE_DEVICE;
    return pinned ? copy->storage->pinner : copy->memory;
}

static void free_copy(const struct weft_copy *copy, char *address)
{
    enum weft_placement placement;
    struct weft_memory *allocator = allocator_of(copy, &placement);
    if (!is_the_applications(copy))
        allocator->ops->free(allocator, address, copy->range.size, WEFT_MAX_ALIGNMENT, placement);
}

static bool list_address(struct weft_copy *copy)
{
    weft_lock(&addressed_lock);
    bool listed = weft_address_map_add(&addressed, &copy->range);
    weft_unlock(&addressed_lock);
    return listed;
}

/* The caller holds the storage's lock. */
static char *allocate_copy(struct weft_copy *copy)
{
    cl_mem owner = copy->storage->owner;
    char *address = owner->host_ptr;
    if (!is_the_applications(copy)) {
        enum weft_placement placement;
        struct weft_memory *allocator = allocator_of(copy, &placement);
        address = allocator->ops->allocate(allocator, owner->size, WEFT_MAX_ALIGNMENT, placement);
        if (!address)
            return nullptr;
        weft_log(WEFT_LOG_MEMORY, "allocated %zu bytes in %s", owner->size, copy->memory->name);
    }
    copy->range = (struct weft_address_range){address, owner->size};
    if (copy->storage->has_device_address && !list_address(copy)) {
        free_copy(copy, address);
        return nullptr;
    }
    atomic_store_explicit(&copy->address, address, memory_order_release);
    return address;
}

cl_int weft_mem_address(cl_mem mem, struct weft_memory *memory, char **address)
{
    struct weft_storage *storage = mem->storage;
    struct weft_copy *copy = &storage->copies[weft_storage_copy_index(storage, memory)];
    char *base = atomic_load_explicit(&copy->address, memory_order_acquire);
    if (!base) {
        weft_lock(&storage->lock);
        base = copy->address ? copy->address : allocate_copy(copy);
        weft_unlock(&storage->lock);
        if (!base)
            return weft_fail(CL_MEM_OBJECT_ALLOCATION_FAILURE, "%s has no room for %zu bytes", memory->name,
                             storage->owner->size);
    }
    *address = base + mem->origin;
    return CL_SUCCESS;
}

static bool host_runs_no_kernels(cl_context context)
{
    for (cl_uint i = 0; i < context->device_count; i++)
        if (context->devices[i]->driver->memory == &weft_host_memory)
            return false;
    return true;
}

static cl_int store_contents(cl_mem owner, const void *contents, size_t size)
{
    /* Where only one memory can need them, they go straight there. */
    struct weft_storage *storage = owner->storage;
    size_t index =
        storage->copy_count == 2 && !(owner->flags & CL_MEM_ALLOC_HOST_PTR) && host_runs_no_kernels(owner->context);
    struct weft_place from = {.address = (char *)contents, .memory = &weft_host_memory};
    struct weft_place to = {.memory = storage->copies[index].memory};
    cl_int err = weft_mem_address(owner, to.memory, &to.address);
    if (err == CL_SUCCESS)
        err = to.memory->ops->copy(to.memory, &to, &from, size);
    if (err == CL_SUCCESS && storage->copy_count > 1 && !weft_validity_set(&storage->validity, 0, size, 1U << index))
        return weft_no_memory();
    return err;
}

cl_int weft_storage_create(cl_mem owner, const void *contents, size_t content_size)
{
    struct weft_allocation wrapped;
    bool shared = owner->host_ptr && !owner->context->host_memory_only &&
                  weft_find_allocation(owner->host_ptr, &wrapped) && wrapped.placement != WEFT_PLACE_DEVICE;
    struct weft_memory *memories[MAX_COPIES];
    size_t count = list_memories(owner->context, memories);
    if (!count)
        return weft_fail(CL_OUT_OF_RESOURCES, "the context has more than %d memories", MAX_COPIES);
    if (shared)
        count = 1;

    struct weft_storage *storage = calloc(1, sizeof *storage + count * sizeof *storage->copies);
    if (!storage)
        return weft_no_memory();
    owner->storage = storage;
    storage->owner = owner;
    storage->is_shared = shared;
    storage->copy_count = count;
    if (owner->flags & CL_MEM_ALLOC_HOST_PTR)
        storage->pinner = weft_shared_allocator(owner->context);
    for (size_t i = 0; i < count; i++) {
        storage->copies[i].storage = storage;
        storage->copies[i].memory = memories[i];
    }
    if (count > 1 && !weft_validity_init(&storage->validity, owner->size, owner->host_ptr != nullptr))
        return weft_no_memory();
    char *address;
    if (owner->host_ptr)
        return weft_mem_address(owner, &weft_host_memory, &address);
    return contents ? store_contents(owner, contents, content_size) : CL_SUCCESS;
}

cl_int weft_storage_list_addresses(struct weft_storage *storage)
{
    storage->has_device_address = true;
    for (size_t i = 0; i < storage->copy_count; i++)
        if (storage->copies[i].address && !list_address(&storage->copies[i]))
            return weft_no_memory();
    return CL_SUCCESS;
}

void weft_storage_destroy(struct weft_storage *storage)
{
    for (size_t i = 0; i < storage->copy_count; i++) {
        struct weft_copy *copy = &storage->copies[i];
        if (!copy->address)
            continue;
        if (storage->has_device_address) {
            weft_lock(&addressed_lock);
            weft_address_map_remove(&addressed, &copy->range);
            weft_unlock(&addressed_lock);
        }
        free_copy(copy, copy->address);
    }
    weft_validity_free(&storage->validity);
    free(storage);
}

cl_mem weft_find_addressed_buffer(cl_context context, struct weft_memory *memory, const void *address)
{
    cl_mem found = nullptr;
    weft_lock(&addressed_lock);
    const struct weft_copy *copy = (struct weft_copy *)weft_address_map_find(&addressed, address);
    if (copy && copy->storage->owner->context == context && (copy->memory == memory || copy->storage->is_shared) &&
        weft_try_retain(copy->storage->owner))
        found = copy->storage->owner;
    weft_unlock(&addressed_lock);
    return found;
}
