/* Copies and fills on a GPU's stream. */
#include "devices/cpu/jobs.h"
#include "devices/cuda/gpu.h"

#include <string.h>

enum {
    LARGEST_INLINE_WRITE = 64 << 10, /* CUDA puts this much pageable data into the stream itself. */
    SMALLEST_STAGED = 2 << 20,
    SLOT_SIZE = 8 << 20,
    SEED_SIZE = 8 << 10,
};

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool is_on_gpu(const struct weft_place *place)
{
    return place->memory->ops == &weft_gpu_memory_ops;
}

static bool is_pageable(const struct weft_place *place)
{
    return !is_on_gpu(place) && weft_cuda.PointerGetAttribute(&(int){}, CUDA_POINTER_MEMORY_TYPE, place->address);
}

static bool is_within_host(const struct weft_transfer *transfer)
{
    return !is_on_gpu(&transfer->to) && (transfer->pattern_size || !is_on_gpu(&transfer->from));
}

static bool is_linear(const struct weft_transfer *transfer)
{
    return transfer->extent[1] == 1 && transfer->extent[2] == 1;
}

static bool repeats_after(const struct weft_transfer *fill, size_t period)
{
    return fill->pattern_size <= period || !memcmp(fill->pattern, fill->pattern + period, fill->pattern_size - period);
}

static bool fills_by_word(const struct weft_transfer *fill)
{
    return repeats_after(fill, 4) && ((uintptr_t)fill->to.address | fill->extent[0]) % 4 == 0;
}

enum weft_pace weft_gpu_transfer_pace(const struct weft_transfer *transfer)
{
    if (is_within_host(transfer) || is_pageable(&transfer->to))
        return WEFT_PACE_BLOCKING;
    if (transfer->pattern_size)
        return repeats_after(transfer, 1) || fills_by_word(transfer) ? WEFT_PACE_RECORDABLE : WEFT_PACE_QUICK;
    if (!is_pageable(&transfer->from))
        return WEFT_PACE_RECORDABLE;
    return is_linear(transfer) && transfer->extent[0] <= LARGEST_INLINE_WRITE ? WEFT_PACE_QUICK : WEFT_PACE_BLOCKING;
}

/* CUDA describes a slice as a whole number of rows, and a row's pitch with 31 bits. */
static bool has_cuda_shape(const struct weft_place *place, const size_t extent[3])
{
    return place->row_pitch >= extent[0] && place->row_pitch <= INT32_MAX &&
           (extent[2] == 1 ||
            (place->slice_pitch % place->row_pitch == 0 && place->slice_pitch / place->row_pitch >= extent[1]));
}

static struct cuda_box_side describe_side(const struct weft_place *place, const size_t extent[3])
{
    return (struct cuda_box_side){.memory_type = is_on_gpu(place) ? CUDA_MEMORY_UNIFIED : CUDA_MEMORY_HOST,
                                  .host = place->address,
                                  .device = place->address,
                                  .pitch = place->row_pitch,
                                  .height = extent[2] > 1 ? place->slice_pitch / place->row_pitch : extent[1]};
}

static cuda_result copy_box(cuda_stream stream, struct weft_place to, struct weft_place from, const size_t extent[3])
{
    if (extent[1] == 1 && extent[2] == 1)
        return weft_cuda.MemcpyAsync(to.address, from.address, extent[0], stream);
    if (has_cuda_shape(&to, extent) && has_cuda_shape(&from, extent))
        return weft_cuda.Memcpy3DAsync(&(struct cuda_box_copy){describe_side(&from, extent), describe_side(&to, extent),
                                                               extent[0], extent[1], extent[2]},
                                       stream);
    bool by_slice = extent[2] > 1;
    cuda_result result = 0;
    for (size_t i = 0; i < extent[by_slice ? 2 : 1] && !result; i++) {
        result = copy_box(stream, to, from, (size_t[]){extent[0], by_slice ? extent[1] : 1, 1});
        to.address += by_slice ? to.slice_pitch : to.row_pitch;
        from.address += by_slice ? from.slice_pitch : from.row_pitch;
    }
    return result;
}

/* Fills the start of the first row, and tells how much. */
static cuda_result seed_fill(cuda_stream stream, const struct weft_transfer *fill, size_t *filled)
{
    *filled = fill->extent[0];
    if (repeats_after(fill, 1))
        return weft_cuda.MemsetD8Async(fill->to.address, fill->pattern[0], *filled, stream);
    bool by_word = fills_by_word(fill);
    unsigned char seed[SEED_SIZE];
    size_t size = by_word ? 4 : smaller(*filled, sizeof seed);
    for (size_t at = 0; at < size; at += fill->pattern_size)
        memcpy(seed + at, fill->pattern, fill->pattern_size);
    if (!by_word)
        return weft_cuda.MemcpyAsync(fill->to.address, seed, *filled = size, stream);
    uint32_t word;
    memcpy(&word, seed, sizeof word);
    return weft_cuda.MemsetD32Async(fill->to.address, word, *filled / sizeof word, stream);
}

/* What is filled so far is doubled, along each dimension in turn. */
static cuda_result fill_box(cuda_stream stream, const struct weft_transfer *fill)
{
    size_t filled[3] = {0, 1, 1};
    const size_t pitches[3] = {1, fill->to.row_pitch, fill->to.slice_pitch};
    cuda_result result = seed_fill(stream, fill, &filled[0]);
    for (int d = 0; d < 3; d++)
        while (!result && filled[d] < fill->extent[d]) {
            size_t extent[3] = {filled[0], filled[1], filled[2]};
            extent[d] = smaller(filled[d], fill->extent[d] - filled[d]);
            struct weft_place rest = fill->to;
            rest.address += filled[d] * pitches[d];
            result = copy_box(stream, rest, fill->to, extent);
            filled[d] += extent[d];
        }
    return result;
}

static bool make_staging(struct weft_staging *staging)
{
    for (int i = 0; i < WEFT_STAGING_SLOTS; i++)
        if (!staging->copied[i] && weft_cuda.EventCreate(&staging->copied[i], CUDA_EVENT_UNTIMED))
            return false;
    return staging->slots || !weft_cuda.MemHostAlloc((void **)&staging->slots, (size_t)WEFT_STAGING_SLOTS * SLOT_SIZE,
                                                     CUDA_HOST_PORTABLE_AND_MAPPED);
}

/* A linear copy in pieces. While the GPU moves one piece to or from its slot, all cores move another. */
struct staged_copy {
    struct weft_staging *staging;
    cuda_stream stream;
    const struct weft_transfer *transfer;
    size_t piece_size;
};

static cuda_result move_piece(const struct staged_copy *copy, size_t piece, bool is_inward, bool by_gpu)
{
    const struct weft_transfer *transfer = copy->transfer;
    size_t offset = piece * copy->piece_size, size = smaller(copy->piece_size, transfer->extent[0] - offset);
    char *slot = copy->staging->slots + piece % WEFT_STAGING_SLOTS * SLOT_SIZE;
    char *to = is_inward ? slot : transfer->to.address + offset;
    char *from = is_inward ? transfer->from.address + offset : slot;
    cuda_event copied = copy->staging->copied[piece % WEFT_STAGING_SLOTS];
    cuda_result result =
        by_gpu ? weft_cuda.MemcpyAsync(to, from, size, copy->stream) : weft_cuda.EventSynchronize(copied);
    if (result || by_gpu)
        return result ? result : weft_cuda.EventRecord(copied, copy->stream);
    weft_cpu_transfer(&(struct weft_transfer){.to.address = to, .from.address = from, .extent = {size, 1, 1}});
    return 0;
}

static cuda_result copy_staged(struct weft_staging *staging, cuda_stream stream, const struct weft_transfer *transfer)
{
    size_t size = transfer->extent[0];
    struct staged_copy copy = {staging, stream, transfer, smaller(SLOT_SIZE, size / 4 / 4096 * 4096)};
    bool is_read = is_on_gpu(&transfer->from);
    size_t pieces = (size - 1) / copy.piece_size + 1, lead = is_read ? WEFT_STAGING_SLOTS - 1 : 0;
    cuda_result result = 0;
    for (size_t i = 0; i < pieces + lead && !result; i++) {
        if (i < pieces)
            result = move_piece(&copy, i, true, is_read);
        if (i >= lead && !result)
            result = move_piece(&copy, i - lead, false, !is_read);
    }
    return result;
}

cuda_result weft_gpu_transfer(struct weft_gpu *gpu, cuda_stream stream, const struct weft_transfer *transfer)
{
    const size_t *extent = transfer->extent;
    if (!extent[0] || !extent[1] || !extent[2])
        return 0;
    if (is_within_host(transfer)) {
        cuda_result result = weft_gpu_await(stream);
        if (!result)
            weft_cpu_transfer(transfer);
        return result;
    }
    if (transfer->pattern_size)
        return fill_box(stream, transfer);
    if (is_linear(transfer) && transfer->to.address == transfer->from.address)
        return 0;
    struct weft_staging *staging = &gpu->staging;
    if (!is_linear(transfer) || extent[0] < SMALLEST_STAGED ||
        !(is_pageable(&transfer->to) || is_pageable(&transfer->from)) || atomic_flag_test_and_set(&staging->is_taken))
        return copy_box(stream, transfer->to, transfer->from, extent);
    cuda_result result = weft_gpu_await(stream);
    if (!result)
        result = make_staging(staging) ? copy_staged(staging, stream, transfer)
                                       : copy_box(stream, transfer->to, transfer->from, extent);
    if (!result)
        result = weft_gpu_await(stream);
    atomic_flag_clear(&staging->is_taken);
    return result;
}
