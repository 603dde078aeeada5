#include "CL/memory/map.h"

#include "CL/command.h"
#include "CL/memory/image.h"
#include "CL/memory/mem_object.h"
#include "CL/memory/storage.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

/* Listed in the storage from when the map is enqueued until the unmap is. */
struct weft_mapping {
    struct weft_access access; /* Holds no reference. */
    char *pointer;
    bool has_gaps;
    size_t origin[3], size[3]; /* With gaps: the box, in pixels. */
    struct weft_mapping *prev, *next;
};

cl_int weft_read_map_flags(cl_map_flags flags, unsigned *mode)
{
    if (flags & ~(cl_map_flags)(CL_MAP_READ | CL_MAP_WRITE) && flags != CL_MAP_WRITE_INVALIDATE_REGION)
        return weft_fail(CL_INVALID_VALUE, "map flags 0x%lx are unknown or contradict each other",
                         (unsigned long)flags);
    *mode = (flags & CL_MAP_READ ? WEFT_READ : 0) | (flags & ~(cl_map_flags)CL_MAP_READ ? WEFT_WRITE : 0);
    return CL_SUCCESS;
}

static bool ranges_meet(size_t a, size_t a_size, size_t b, size_t b_size)
{
    return a < b + b_size && b < a + a_size;
}

static bool overlap(const struct weft_mapping *a, const struct weft_mapping *b)
{
    if (!a->has_gaps && !b->has_gaps)
        return ranges_meet((uintptr_t)a->pointer, a->access.size, (uintptr_t)b->pointer, b->access.size);
    bool meet = a->access.mem == b->access.mem;
    for (int i = 0; i < 3; i++)
        meet &= ranges_meet(a->origin[i], a->size[i], b->origin[i], b->size[i]);
    return meet;
}

static bool add_mapping(struct weft_storage *storage, struct weft_mapping *mapping)
{
    weft_lock(&storage->lock);
    const struct weft_mapping *other = mapping->access.mode & WEFT_WRITE ? storage->mappings : nullptr;
    while (other && !(other->access.mode & WEFT_WRITE && overlap(mapping, other)))
        other = other->next;
    if (!other)
        DL_APPEND(storage->mappings, mapping);
    weft_unlock(&storage->lock);
    return !other;
}

/* Of several at one pointer this takes the one for writing, so that none is left to stand in a later one's way. */
static struct weft_mapping *take_mapping(cl_mem mem, const void *pointer)
{
    struct weft_storage *storage = mem->storage;
    struct weft_mapping *found = nullptr, *mapping;
    weft_lock(&storage->lock);
    DL_FOREACH (storage->mappings, mapping) {
        if (mapping->access.mem != mem || mapping->pointer != pointer)
            continue;
        found = mapping;
        if (mapping->access.mode & WEFT_WRITE)
            break;
    }
    if (found)
        DL_DELETE(storage->mappings, found);
    weft_unlock(&storage->lock);
    return found;
}

cl_uint weft_map_count(cl_mem mem)
{
    cl_uint count = 0;
    const struct weft_mapping *mapping;
    weft_lock(&mem->storage->lock);
    DL_FOREACH (mem->storage->mappings, mapping)
        count += mapping->access.mem == mem;
    weft_unlock(&mem->storage->lock);
    return count;
}

void weft_drop_mappings(cl_mem mem)
{
    struct weft_storage *storage = mem->storage;
    struct weft_mapping *mapping, *next;
    weft_lock(&storage->lock);
    DL_FOREACH_SAFE (storage->mappings, mapping, next)
        if (mapping->access.mem == mem) {
            DL_DELETE(storage->mappings, mapping);
            free(mapping);
        }
    weft_unlock(&storage->lock);
}

static cl_int submit_host_access(cl_command_queue queue, cl_command_type type, struct weft_access access,
                                 const struct weft_enqueue *how)
{
    struct weft_command *command = weft_command_create(queue, type, sizeof *command, 1);
    if (!command)
        return weft_no_memory();
    command->memory = &weft_host_memory;
    weft_command_access(command, access);
    return weft_submit(queue, command, how);
}

/* Sets the mode in which the mapping needs its range. */
static cl_int check_map(cl_command_queue queue, cl_map_flags flags, struct weft_mapping *mapping)
{
    struct weft_access *access = &mapping->access;
    cl_int err = weft_check_queue(queue);
    if (err == CL_SUCCESS)
        err = weft_check_mem_context(access->mem, queue->context);
    if (err == CL_SUCCESS)
        err = weft_read_map_flags(flags, &access->mode);
    if (err == CL_SUCCESS)
        err = weft_check_host_access(access->mem, access->mode);
    if (flags != CL_MAP_WRITE_INVALIDATE_REGION || mapping->has_gaps)
        access->mode |= WEFT_READ;
    return err;
}

static void *enqueue_map(cl_command_queue queue, cl_command_type type, const struct weft_mapping *wanted,
                         const struct weft_enqueue *how, cl_int *error)
{
    cl_mem mem = wanted->access.mem;
    char *pointer;
    cl_int err = weft_mem_address(mem, &weft_host_memory, &pointer);
    if (err != CL_SUCCESS)
        return weft_null_with(error, err);
    struct weft_mapping *mapping = malloc(sizeof *mapping);
    if (!mapping)
        return weft_null_with(error, weft_no_memory());
    *mapping = *wanted;
    mapping->pointer = pointer += wanted->access.offset;
    if (!add_mapping(mem->storage, mapping)) {
        free(mapping);
        return weft_fail_null(error, CL_INVALID_OPERATION, "part of the region is already mapped for writing");
    }
    err = submit_host_access(queue, type, wanted->access, how);
    if (err != CL_SUCCESS) {
        weft_lock(&mem->storage->lock);
        DL_DELETE(mem->storage->mappings, mapping);
        weft_unlock(&mem->storage->lock);
        free(mapping);
    }
    weft_null_with(error, err);
    return err == CL_SUCCESS ? pointer : nullptr;
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                         size_t size, cl_uint wait_count, const cl_event *waits, cl_event *event, cl_int *error)
{
    struct weft_mapping mapping = {.access = {buffer, offset, size, 0}};
    cl_int err = weft_check_buffer_range(buffer, offset, size);
    if (err == CL_SUCCESS)
        err = size ? check_map(queue, flags, &mapping) : weft_fail(CL_INVALID_VALUE, "the region is empty");
    if (err != CL_SUCCESS)
        return weft_null_with(error, err);
    return enqueue_map(queue, CL_COMMAND_MAP_BUFFER, &mapping,
                       &(struct weft_enqueue){wait_count, waits, event, blocking}, error);
}

void *clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                        const size_t *origin, const size_t *pixels, size_t *row_pitch, size_t *slice_pitch,
                        cl_uint wait_count, const cl_event *waits, cl_event *event, cl_int *error)
{
    struct weft_region region;
    size_t extent[3];
    cl_int err = weft_place_pixels(&region, extent, image, origin, pixels);
    if (err != CL_SUCCESS)
        return weft_null_with(error, err);
    struct weft_mapping mapping = {.access = {image, region.offset, weft_region_span(&region, extent), 0}};
    mapping.has_gaps = mapping.access.size != extent[0] * extent[1] * extent[2];
    memcpy(mapping.origin, origin, sizeof mapping.origin);
    memcpy(mapping.size, pixels, sizeof mapping.size);
    err = check_map(queue, flags, &mapping);
    if (err != CL_SUCCESS)
        return weft_null_with(error, err);
    if (!row_pitch || (!slice_pitch && weft_has_slices(image->type)))
        return weft_fail_null(error, CL_INVALID_VALUE, "there is nowhere to return a pitch");
    *row_pitch = image->image.row_pitch;
    if (slice_pitch)
        *slice_pitch = weft_has_slices(image->type) ? image->image.slice_pitch : 0;
    return enqueue_map(queue, CL_COMMAND_MAP_IMAGE, &mapping,
                       &(struct weft_enqueue){wait_count, waits, event, blocking}, error);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem mem, void *pointer, cl_uint wait_count,
                               const cl_event *waits, cl_event *event)
{
    cl_int err = weft_check_queue(queue);
    if (err != CL_SUCCESS)
        return err;
    if (!weft_is_buffer(mem) && !weft_is_image(mem))
        return weft_fail(CL_INVALID_MEM_OBJECT, "the handle is neither a buffer nor an image");
    if ((err = weft_check_mem_context(mem, queue->context)) != CL_SUCCESS)
        return err;
    struct weft_mapping *mapping = take_mapping(mem, pointer);
    if (!mapping)
        return weft_fail(CL_INVALID_VALUE, "the object is not mapped at %p", pointer);
    /* The host's bytes win, even if a device has used the range meanwhile. */
    struct weft_access access = mapping->access;
    access.mode &= WEFT_WRITE;
    err = submit_host_access(queue, CL_COMMAND_UNMAP_MEM_OBJECT, access,
                             &(struct weft_enqueue){wait_count, waits, event, false});
    if (err == CL_SUCCESS || !add_mapping(mem->storage, mapping))
        free(mapping);
    return err;
}
