/* Keeps a storage's copies coherent by moving only the bytes that a command needs and its memory lacks.
 *
 * This happens when a command is about to start, not when it is enqueued: only then is the order of commands known. */
#include "CL/memory/content_size.h"
#include "CL/memory/storage.h"
#include "common/trace.h"

struct weft_access weft_kernel_access(cl_mem mem, bool may_write)
{
    bool writes = may_write && !(mem->flags & (CL_MEM_READ_ONLY | CL_MEM_IMMUTABLE_EXT));
    return (struct weft_access){mem, 0, mem->size, writes ? WEFT_READ | WEFT_WRITE : WEFT_READ};
}

static struct weft_place place_in(const struct weft_copy *copy, size_t offset)
{
    return (struct weft_place){.address = copy->address + offset, .memory = copy->memory};
}

static cl_int record_holders(struct weft_storage *storage, size_t begin, size_t end, uint64_t holders)
{
    if (!weft_validity_set(&storage->validity, begin, end, holders))
        return weft_no_memory();
    return CL_SUCCESS;
}

static cl_int move_bytes(struct weft_storage *storage, size_t to_index, size_t from_index, size_t begin, size_t end)
{
    char *allocated;
    cl_int err = weft_mem_address(storage->owner, storage->copies[to_index].memory, &allocated);
    if (err != CL_SUCCESS)
        return err;
    struct weft_place to = place_in(&storage->copies[to_index], begin);
    struct weft_place from = place_in(&storage->copies[from_index], begin);
    weft_log(WEFT_LOG_MEMORY, "migrated %zu bytes at offset %zu from %s to %s", end - begin, begin, from.memory->name,
             to.memory->name);
    struct weft_memory *mover = to_index ? to.memory : from.memory;
    uint64_t began = weft_tracing ? weft_now() : 0;
    err = mover->ops->copy(mover, &to, &from, end - begin);
    if (weft_tracing)
        weft_trace_slice(0, "memory", "migrate", began, weft_now(), "\"bytes\":%zu,\"from\":\"%s\",\"to\":\"%s\"",
                         end - begin, from.memory->name, to.memory->name);
    return err;
}

/* Brings a range that all of `holders` have to one more copy. */
static cl_int fetch_segment(struct weft_storage *storage, size_t index, uint64_t holders, size_t begin, size_t end)
{
    size_t source = __builtin_ctzll(holders);
    bool by_way_of_host = source && index && storage->copies[source].memory->ops != storage->copies[index].memory->ops;
    if (by_way_of_host) {
        cl_int err = move_bytes(storage, 0, source, begin, end);
        if (err != CL_SUCCESS)
            return err;
        holders |= 1;
        source = 0;
    }
    cl_int err = move_bytes(storage, index, source, begin, end);
    return err != CL_SUCCESS ? err : record_holders(storage, begin, end, holders | UINT64_C(1) << index);
}

static cl_int fetch(struct weft_storage *storage, size_t index, size_t begin, size_t end)
{
    cl_int err = CL_SUCCESS;
    for (size_t next; begin < end && err == CL_SUCCESS; begin = next) {
        uint64_t holders = weft_validity_at(&storage->validity, begin, &next);
        if (holders && !(holders >> index & 1))
            err = fetch_segment(storage, index, holders, begin, next < end ? next : end);
    }
    return err;
}

cl_int weft_make_range_coherent(struct weft_memory *memory, const struct weft_access *access, size_t meaningful)
{
    struct weft_storage *storage = access->mem->storage;
    if (storage->copy_count == 1)
        return CL_SUCCESS;
    size_t index = weft_storage_copy_index(storage, memory);
    size_t begin = access->mem->origin + access->offset, end = begin + access->size;
    cl_int err = CL_SUCCESS;
    weft_lock(&storage->moving);
    if (access->mode & WEFT_READ)
        err = fetch(storage, index, begin, begin + meaningful);
    if (access->mode & WEFT_WRITE && err == CL_SUCCESS && begin < end)
        err = record_holders(storage, begin, end, UINT64_C(1) << index);
    weft_unlock(&storage->moving);
    return err;
}

cl_int weft_make_coherent(struct weft_memory *memory, const struct weft_access *accesses, size_t count)
{
    cl_int err = CL_SUCCESS;
    for (const struct weft_access *access = accesses; access < accesses + count && err == CL_SUCCESS; access++) {
        size_t meaningful = access->size;
        if (access->mode & WEFT_READ && weft_has_content_size(access->mem))
            err = weft_clip_to_content(access->mem, access->offset, &meaningful);
        if (err == CL_SUCCESS)
            err = weft_make_range_coherent(memory, access, meaningful);
    }
    return err;
}
