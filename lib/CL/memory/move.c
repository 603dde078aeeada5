/* Turns a move into a command for one device. */
#include "CL/memory/move.h"

#include "CL/memory/allocation.h"
#include "CL/memory/content_size.h"
#include "CL/memory/mem_object.h"
#include "CL/memory/storage.h"

#include <string.h>

cl_int weft_locate(cl_command_queue queue, const struct weft_region *region, struct weft_place *place)
{
    *place = (struct weft_place){region->pointer, region->row_pitch, region->slice_pitch, &weft_host_memory};
    struct weft_allocation allocation;
    if (region->mem) {
        place->memory = queue->device->driver->memory;
        cl_int err = weft_check_mem_context(region->mem, queue->context);
        if (err == CL_SUCCESS)
            err = weft_mem_address(region->mem, place->memory, &place->address);
        if (err != CL_SUCCESS)
            return err;
    } else if (!queue->context->host_memory_only && weft_find_allocation(region->pointer, &allocation) &&
               allocation.placement != WEFT_PLACE_HOST) {
        place->memory = allocation.memory;
    }
    place->address += region->offset;
    return CL_SUCCESS;
}

/* Fewer and longer rows are faster on every device. */
static void merge_rows(struct weft_transfer *transfer)
{
    struct weft_place *to = &transfer->to, *from = transfer->pattern_size ? to : &transfer->from;
    size_t *extent = transfer->extent;
    for (int pass = 0; pass < 2 && (extent[1] > 1 || extent[2] > 1); pass++) {
        if (extent[1] > 1 && (to->row_pitch != extent[0] || from->row_pitch != extent[0]))
            return;
        extent[0] *= extent[1];
        extent[1] = extent[2];
        extent[2] = 1;
        to->row_pitch = to->slice_pitch;
        from->row_pitch = from->slice_pitch;
    }
}

static void add_access(struct weft_command *command, const struct weft_region *region, const size_t extent[3],
                       unsigned mode)
{
    if (!region->mem)
        return;
    size_t span = weft_region_span(region, extent);
    if (span != extent[0] * extent[1] * extent[2])
        mode |= WEFT_READ;
    weft_command_access(command, (struct weft_access){region->mem, region->offset, span, mode});
}

/* A linear copy that a CPU thread makes with a memory's blocking copy. */
struct host_copy {
    struct weft_command command;
    struct weft_memory *mover;
    struct weft_place to, from;
    size_t size;
};

static cl_int copy_on_host(void *data)
{
    const struct host_copy *copy = data;
    return copy->mover->ops->copy(copy->mover, &copy->to, &copy->from, copy->size);
}

/* The size is known only now, so the copy sees to its own coherence. */
static cl_int copy_content(void *data)
{
    const struct host_copy *copy = data;
    struct weft_access from = copy->command.accesses[0], to = copy->command.accesses[1];
    cl_int err = weft_clip_to_content(from.mem, from.offset, &from.size);
    if (err != CL_SUCCESS || !from.size)
        return err;
    to.size = from.size;
    from.mode = WEFT_READ;
    to.mode = WEFT_WRITE;
    err = weft_make_range_coherent(copy->mover, &from, from.size);
    if (err == CL_SUCCESS)
        err = weft_make_range_coherent(copy->mover, &to, 0);
    return err != CL_SUCCESS ? err : copy->mover->ops->copy(copy->mover, &copy->to, &copy->from, from.size);
}

/* The memory of a side that the device cannot reach, such as a GPU's in a copy on a CPU's queue, or null. */
static struct weft_memory *foreign_memory(const struct weft_memory *own, const struct weft_region *region)
{
    struct weft_allocation allocation;
    if (region->pointer && weft_find_allocation(region->pointer, &allocation) &&
        allocation.placement == WEFT_PLACE_DEVICE && allocation.memory->ops != own->ops &&
        allocation.memory->ops != weft_host_memory.ops)
        return allocation.memory;
    return nullptr;
}

static cl_int build_host_copy(cl_command_queue queue, const struct weft_move *move,
                              const struct weft_transfer *transfer, struct weft_memory *foreign,
                              struct weft_command **command)
{
    if (foreign && (move->pattern_size || transfer->extent[1] > 1 || transfer->extent[2] > 1))
        return weft_fail(CL_INVALID_VALUE, "the queue's device cannot reach an allocation in %s", foreign->name);
    struct host_copy *copy = weft_command_create(queue, move->type, sizeof *copy, 2);
    if (!copy)
        return weft_no_memory();
    *command = &copy->command;
    copy->mover = foreign ? foreign : (*command)->memory;
    copy->to = transfer->to;
    copy->from = transfer->from;
    copy->size = transfer->extent[0];
    add_access(*command, &move->from, move->extent, foreign ? WEFT_READ : 0);
    add_access(*command, &move->to, move->extent, foreign ? WEFT_WRITE : 0);
    (*command)->work =
        (struct weft_work){.kind = WEFT_WORK_HOST, .host = {foreign ? copy_on_host : copy_content, copy}};
    return CL_SUCCESS;
}

static cl_int describe_transfer(cl_command_queue queue, const struct weft_move *move, struct weft_transfer *transfer)
{
    cl_int err = weft_locate(queue, &move->to, &transfer->to);
    if (err == CL_SUCCESS && !move->pattern_size)
        err = weft_locate(queue, &move->from, &transfer->from);
    if (err != CL_SUCCESS)
        return err;
    memcpy(transfer->extent, move->extent, sizeof transfer->extent);
    transfer->pattern_size = move->pattern_size;
    if (move->pattern_size)
        memcpy(transfer->pattern, move->pattern, move->pattern_size);
    merge_rows(transfer);
    return CL_SUCCESS;
}

cl_int weft_build_move(cl_command_queue queue, const struct weft_move *move, struct weft_command **command)
{
    struct weft_memory *own = queue->device->driver->memory, *foreign = nullptr;
    if (!queue->context->host_memory_only && !(foreign = foreign_memory(own, &move->to)))
        foreign = foreign_memory(own, &move->from);
    if (foreign || (move->type == CL_COMMAND_COPY_BUFFER && weft_has_content_size(move->from.mem))) {
        struct weft_transfer transfer;
        cl_int err = describe_transfer(queue, move, &transfer);
        return err != CL_SUCCESS ? err : build_host_copy(queue, move, &transfer, foreign, command);
    }

    struct weft_command *built = weft_command_create(queue, move->type, sizeof *built, 2);
    if (!built)
        return weft_no_memory();
    cl_int err = describe_transfer(queue, move, &built->work.transfer);
    if (err != CL_SUCCESS) {
        weft_command_release(built);
        return err;
    }
    built->work.kind = move->extent[0] ? WEFT_WORK_TRANSFER : WEFT_WORK_NONE;
    add_access(built, &move->from, move->extent, WEFT_READ);
    add_access(built, &move->to, move->extent, WEFT_WRITE);
    *command = built;
    return CL_SUCCESS;
}

cl_int weft_enqueue_move(cl_command_queue queue, const struct weft_move *move, const struct weft_enqueue *how)
{
    struct weft_command *command;
    cl_int err = weft_check_queue(queue);
    if (err == CL_SUCCESS)
        err = weft_build_move(queue, move, &command);
    return err != CL_SUCCESS ? err : weft_submit(queue, command, how);
}
