/* Checks the parameters of each transfer command, and turns them into a move. */
#include "CL/memory/allocation.h"
#include "CL/memory/format.h"
#include "CL/memory/image.h"
#include "CL/memory/mem_object.h"
#include "CL/memory/move.h"

#include <CL/cl_ext_pocl.h>
#include <string.h>

/* Leaves the pattern alone: clearing it would be a good part of what a small read costs. */
static void begin_move(struct weft_move *move, cl_command_type type, size_t size)
{
    move->type = type;
    move->to = move->from = (struct weft_region){};
    move->extent[0] = size;
    move->extent[1] = move->extent[2] = 1;
    move->pattern_size = 0;
}

static cl_int place_range(struct weft_region *region, cl_mem buffer, size_t offset, size_t size)
{
    region->mem = buffer;
    region->offset = offset;
    return weft_check_buffer_range(buffer, offset, size);
}

static cl_int place_pointer(struct weft_region *region, const void *pointer)
{
    region->pointer = (char *)pointer;
    return pointer ? CL_SUCCESS : weft_fail(CL_INVALID_VALUE, "the pointer is null");
}

static cl_int place_shared_range(struct weft_move *move, struct weft_region *region, const void *pointer)
{
    cl_int err = place_pointer(region, pointer);
    return err != CL_SUCCESS ? err : weft_place_origin(region, nullptr, move->extent, weft_room_at(pointer));
}

static cl_int place_box(struct weft_move *move, struct weft_region *region, struct weft_rectangle rectangle,
                        const size_t *extent, size_t limit)
{
    cl_int err =
        weft_place_rectangle(region, rectangle.origin, extent, rectangle.row_pitch, rectangle.slice_pitch, limit);
    if (err == CL_SUCCESS)
        memcpy(move->extent, extent, sizeof move->extent);
    return err;
}

static cl_int place_buffer_box(struct weft_move *move, struct weft_region *region, cl_mem buffer,
                               struct weft_rectangle rectangle, const size_t *extent)
{
    if (!weft_is_buffer(buffer))
        return weft_not_a_buffer();
    if (!rectangle.origin)
        return weft_fail(CL_INVALID_VALUE, "an origin is null");
    region->mem = buffer;
    return place_box(move, region, rectangle, extent, buffer->size);
}

static cl_int place_pointer_box(struct weft_move *move, struct weft_region *region, const void *pointer,
                                struct weft_rectangle rectangle, const size_t *extent)
{
    cl_int err = place_pointer(region, pointer);
    return err != CL_SUCCESS ? err : place_box(move, region, rectangle, extent, weft_room_at(pointer));
}

/* A move that the host takes part in is described as a read, and then turned round if it is a write. */
static cl_int finish_io(struct weft_move *move, bool writes)
{
    cl_mem mem = move->from.mem;
    if (writes) {
        struct weft_region host = move->to;
        move->to = move->from;
        move->from = host;
    }
    return weft_check_host_access(mem, writes ? WEFT_WRITE : WEFT_READ);
}

cl_int weft_describe_buffer_io(struct weft_move *move, cl_command_type type, cl_mem buffer, size_t offset, size_t size,
                               const void *host)
{
    begin_move(move, type, size);
    cl_int err = place_range(&move->from, buffer, offset, size);
    if (err == CL_SUCCESS)
        err = place_pointer(&move->to, host);
    return err != CL_SUCCESS ? err : finish_io(move, type == CL_COMMAND_WRITE_BUFFER);
}

cl_int weft_describe_rectangle_io(struct weft_move *move, cl_command_type type, cl_mem buffer,
                                  struct weft_rectangle in_buffer, const void *host, struct weft_rectangle in_host,
                                  const size_t *extent)
{
    begin_move(move, type, 0);
    cl_int err = place_buffer_box(move, &move->from, buffer, in_buffer, extent);
    if (err == CL_SUCCESS && !in_host.origin)
        return weft_fail(CL_INVALID_VALUE, "the host origin is null");
    if (err == CL_SUCCESS)
        err = place_pointer_box(move, &move->to, host, in_host, extent);
    return err != CL_SUCCESS ? err : finish_io(move, type == CL_COMMAND_WRITE_BUFFER_RECT);
}

/* Unlike a rectangle's, this slice pitch need not be a multiple of the row pitch. */
static cl_int place_host_pixels(struct weft_move *move, size_t row_pitch, size_t slice_pitch)
{
    cl_mem_object_type type = move->from.mem->type;
    if (slice_pitch && !weft_has_slices(type))
        return weft_fail(CL_INVALID_VALUE, "a 1D or 2D image takes no slice pitch");
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY && slice_pitch) {
        if (slice_pitch < row_pitch)
            return weft_fail(CL_INVALID_VALUE, "slice pitch %zu is less than the row pitch", slice_pitch);
        return weft_place_rectangle(&move->to, nullptr, move->extent, slice_pitch, 0, SIZE_MAX);
    }
    cl_int err = weft_place_rectangle(&move->to, nullptr, move->extent, row_pitch, 0, SIZE_MAX);
    if (err != CL_SUCCESS || !slice_pitch)
        return err;
    if (slice_pitch < move->to.slice_pitch)
        return weft_fail(CL_INVALID_VALUE, "slice pitch %zu is less than a slice", slice_pitch);
    move->to.slice_pitch = slice_pitch;
    return weft_place_origin(&move->to, nullptr, move->extent, SIZE_MAX);
}

cl_int weft_describe_image_io(struct weft_move *move, cl_command_type type, cl_mem image, const size_t *origin,
                              const size_t *pixels, const void *host, size_t row_pitch, size_t slice_pitch)
{
    begin_move(move, type, 0);
    cl_int err = weft_place_pixels(&move->from, move->extent, image, origin, pixels);
    if (err == CL_SUCCESS)
        err = place_pointer(&move->to, host);
    if (err == CL_SUCCESS)
        err = place_host_pixels(move, row_pitch, slice_pitch);
    return err != CL_SUCCESS ? err : finish_io(move, type == CL_COMMAND_WRITE_IMAGE);
}

static cl_int check_apart(const struct weft_move *move, size_t to_base, size_t from_base)
{
    if (weft_regions_overlap(&move->to, to_base, &move->from, from_base, move->extent))
        return weft_fail(CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
    return CL_SUCCESS;
}

static cl_int finish_copy(const struct weft_move *move)
{
    cl_mem to = move->to.mem, from = move->from.mem;
    cl_int err = weft_check_mutable(to);
    return err == CL_SUCCESS && to->storage == from->storage ? check_apart(move, to->origin, from->origin) : err;
}

cl_int weft_describe_buffer_copy(struct weft_move *move, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                                 size_t size)
{
    begin_move(move, CL_COMMAND_COPY_BUFFER, size);
    cl_int err = place_range(&move->from, from, from_offset, size);
    if (err == CL_SUCCESS)
        err = place_range(&move->to, to, to_offset, size);
    return err != CL_SUCCESS ? err : finish_copy(move);
}

cl_int weft_describe_rectangle_copy(struct weft_move *move, cl_mem from, struct weft_rectangle in_from, cl_mem to,
                                    struct weft_rectangle in_to, const size_t *extent)
{
    begin_move(move, CL_COMMAND_COPY_BUFFER_RECT, 0);
    cl_int err = place_buffer_box(move, &move->from, from, in_from, extent);
    if (err == CL_SUCCESS)
        err = place_buffer_box(move, &move->to, to, in_to, extent);
    if (err == CL_SUCCESS && from == to &&
        (move->from.row_pitch != move->to.row_pitch || move->from.slice_pitch != move->to.slice_pitch))
        return weft_fail(CL_INVALID_VALUE, "a copy within one buffer needs the same pitches on both sides");
    return err != CL_SUCCESS ? err : finish_copy(move);
}

cl_int weft_describe_image_copy(struct weft_move *move, cl_mem from, cl_mem to, const size_t *from_origin,
                                const size_t *to_origin, const size_t *pixels)
{
    begin_move(move, CL_COMMAND_COPY_IMAGE, 0);
    cl_int err = weft_place_pixels(&move->from, move->extent, from, from_origin, pixels);
    if (err == CL_SUCCESS)
        err = weft_place_pixels(&move->to, move->extent, to, to_origin, pixels);
    if (err == CL_SUCCESS &&
        (from->image.channel_order != to->image.channel_order || from->image.channel_type != to->image.channel_type))
        return weft_fail(CL_IMAGE_FORMAT_MISMATCH, "the two images have different formats");
    return err != CL_SUCCESS ? err : finish_copy(move);
}

cl_int weft_describe_image_buffer_copy(struct weft_move *move, cl_command_type type, cl_mem image, const size_t *origin,
                                       const size_t *pixels, cl_mem buffer, size_t offset)
{
    begin_move(move, type, 0);
    bool to_image = type == CL_COMMAND_COPY_BUFFER_TO_IMAGE;
    cl_int err = weft_place_pixels(to_image ? &move->to : &move->from, move->extent, image, origin, pixels);
    if (err != CL_SUCCESS)
        return err;
    if (image->type == CL_MEM_OBJECT_IMAGE1D_BUFFER && image->parent == buffer)
        return weft_fail(CL_INVALID_MEM_OBJECT, "the image lies over the buffer");
    size_t extent[3] = {move->extent[0], move->extent[1], move->extent[2]};
    struct weft_rectangle packed = {.origin = (size_t[]){offset, 0, 0}};
    err = place_buffer_box(move, to_image ? &move->from : &move->to, buffer, packed, extent);
    return err != CL_SUCCESS ? err : finish_copy(move);
}

cl_int weft_describe_pointer_copy(struct weft_move *move, cl_command_type type, void *to, const void *from, size_t size)
{
    begin_move(move, type, size);
    cl_int err = place_shared_range(move, &move->to, to);
    if (err == CL_SUCCESS)
        err = place_shared_range(move, &move->from, from);
    return err != CL_SUCCESS ? err : check_apart(move, (uintptr_t)to, (uintptr_t)from);
}

cl_int weft_describe_pointer_rectangle_copy(struct weft_move *move, void *to, struct weft_rectangle in_to,
                                            const void *from, struct weft_rectangle in_from, const size_t *extent)
{
    begin_move(move, CL_COMMAND_SVM_MEMCPY_RECT_POCL, 0);
    cl_int err = place_pointer_box(move, &move->to, to, in_to, extent);
    if (err == CL_SUCCESS)
        err = place_pointer_box(move, &move->from, from, in_from, extent);
    return err != CL_SUCCESS ? err : check_apart(move, (uintptr_t)to, (uintptr_t)from);
}

static cl_int finish_fill(struct weft_move *move, const void *pattern, size_t size)
{
    if (!pattern || !size || size & (size - 1) || size > WEFT_MAX_PATTERN)
        return weft_fail(CL_INVALID_VALUE, "the pattern is null, or its size no power of two up to %d",
                         WEFT_MAX_PATTERN);
    size_t start = move->to.mem ? move->to.offset : (uintptr_t)move->to.pointer;
    if ((start | move->extent[0]) & (size - 1))
        return weft_fail(CL_INVALID_VALUE, "the fill's start or size is no multiple of its %zu-byte pattern", size);
    move->pattern_size = size;
    memcpy(move->pattern, pattern, size);
    return move->to.mem ? weft_check_mutable(move->to.mem) : CL_SUCCESS;
}

cl_int weft_describe_buffer_fill(struct weft_move *move, cl_mem buffer, const void *pattern, size_t pattern_size,
                                 size_t offset, size_t size)
{
    begin_move(move, CL_COMMAND_FILL_BUFFER, size);
    cl_int err = place_range(&move->to, buffer, offset, size);
    return err != CL_SUCCESS ? err : finish_fill(move, pattern, pattern_size);
}

cl_int weft_describe_image_fill(struct weft_move *move, cl_mem image, const void *colour, const size_t *origin,
                                const size_t *pixels)
{
    begin_move(move, CL_COMMAND_FILL_IMAGE, 0);
    cl_int err = weft_place_pixels(&move->to, move->extent, image, origin, pixels);
    if (err != CL_SUCCESS)
        return err;
    if (!colour)
        return weft_fail(CL_INVALID_VALUE, "the colour is null");
    unsigned char pixel[WEFT_MAX_PIXEL_SIZE];
    weft_pack_pixel(weft_image_format(image), colour, pixel);
    return finish_fill(move, pixel, image->image.pixel_size);
}

cl_int weft_describe_pointer_fill(struct weft_move *move, cl_command_type type, void *to, const void *pattern,
                                  size_t pattern_size, size_t size)
{
    begin_move(move, type, size);
    cl_int err = place_shared_range(move, &move->to, to);
    return err != CL_SUCCESS ? err : finish_fill(move, pattern, pattern_size);
}

cl_int weft_describe_pointer_rectangle_fill(struct weft_move *move, void *to, struct weft_rectangle in_to,
                                            const size_t *extent, const void *pattern, size_t pattern_size)
{
    begin_move(move, CL_COMMAND_SVM_MEMFILL_RECT_POCL, 0);
    cl_int err = place_pointer_box(move, &move->to, to, in_to, extent);
    return err != CL_SUCCESS ? err : finish_fill(move, pattern, pattern_size);
}
