/* Allocation for a GPU. Its own memory comes from a pool, because freeing any other way waits for every kernel. */
#include "devices/cuda/gpu.h"

#include <stdlib.h>
#include <utlist.h>

enum { NATURAL_ALIGNMENT = 256, POOLED_SHARE = 16 };

/* An allocation that starts inside a larger one, to be aligned beyond what CUDA promises. */
struct weft_aligned_block {
    void *address, *base;
    struct weft_aligned_block *next;
};

static struct weft_gpu *owner_of(struct weft_memory *memory)
{
    return (struct weft_gpu *)((char *)memory - offsetof(struct weft_gpu, memory));
}

void weft_gpu_create_pool(struct weft_gpu *gpu)
{
    struct cuda_pool_properties properties = {
        .type = CUDA_POOL_PINNED, .location_type = CUDA_POOL_ON_DEVICE, .location = gpu->handle};
    uint64_t kept = gpu->base.global_memory_size / POOLED_SHARE;
    if (weft_cuda.MemPoolCreate(&gpu->pool, &properties))
        gpu->pool = nullptr;
    else
        weft_cuda.MemPoolSetAttribute(gpu->pool, CUDA_POOL_RELEASE_THRESHOLD, &kept);
}

static void forget_managed(struct weft_gpu *gpu, size_t size)
{
    weft_lock(&gpu->lock);
    gpu->managed_bytes -= size;
    weft_unlock(&gpu->lock);
}

/* CUDA would grant more than the GPU can hold, and kernels that use it all can then hang the GPU. */
static cuda_result allocate_managed(struct weft_gpu *gpu, size_t size, void **base)
{
    size_t room = 0, total;
    cuda_result result = weft_cuda.MemGetInfo(&room, &total);
    weft_lock(&gpu->lock);
    bool fits = (gpu->managed_bytes += size) <= room;
    weft_unlock(&gpu->lock);
    if (!result)
        result = fits ? weft_cuda.MemAllocManaged(base, size, CUDA_ATTACH_GLOBAL) : CUDA_OUT_OF_MEMORY;
    if (result)
        forget_managed(gpu, size);
    return result;
}

static cuda_result allocate_block(struct weft_gpu *gpu, size_t size, enum weft_placement placement, void **base)
{
    if (placement == WEFT_PLACE_HOST)
        return weft_cuda.MemHostAlloc(base, size, CUDA_HOST_PORTABLE_AND_MAPPED);
    if (placement == WEFT_PLACE_SHARED)
        return allocate_managed(gpu, size, base);
    if (!gpu->pool)
        return weft_cuda.MemAlloc(base, size);
    cuda_result result = weft_cuda.MemAllocFromPoolAsync(base, size, gpu->pool, CUDA_STREAM_OF_THREAD);
    return result ? result : weft_cuda.StreamSynchronize(CUDA_STREAM_OF_THREAD);
}

static void free_block(struct weft_gpu *gpu, void *base, size_t size, enum weft_placement placement)
{
    if (placement == WEFT_PLACE_HOST) {
        weft_cuda.MemFreeHost(base);
    } else if (placement == WEFT_PLACE_DEVICE && gpu->pool) {
        weft_cuda.MemFreeAsync(base, CUDA_STREAM_OF_THREAD);
        weft_cuda.StreamSynchronize(CUDA_STREAM_OF_THREAD); /* The pool gives back its excess only here. */
    } else {
        weft_cuda.MemFree(base);
    }
    if (placement == WEFT_PLACE_SHARED)
        forget_managed(gpu, size);
}

static size_t block_size(size_t size, size_t alignment)
{
    return size + WEFT_ALLOCATION_SLACK + (alignment > NATURAL_ALIGNMENT ? alignment : 0);
}

static void *align_within(struct weft_gpu *gpu, char *base, size_t alignment)
{
    struct weft_aligned_block *block = malloc(sizeof *block);
    if (!block)
        return nullptr;
    char *address = base + (-(uintptr_t)base & (alignment - 1));
    *block = (struct weft_aligned_block){.address = address, .base = base};
    weft_lock(&gpu->lock);
    LL_PREPEND(gpu->aligned_blocks, block);
    weft_unlock(&gpu->lock);
    return address;
}

static void *take_base(struct weft_gpu *gpu, void *address)
{
    weft_lock(&gpu->lock);
    struct weft_aligned_block **link = &gpu->aligned_blocks;
    while ((*link)->address != address)
        link = &(*link)->next;
    struct weft_aligned_block *block = *link;
    *link = block->next;
    weft_unlock(&gpu->lock);
    void *base = block->base;
    free(block);
    return base;
}

static void *allocate(struct weft_memory *memory, size_t size, size_t alignment, enum weft_placement placement)
{
    struct weft_gpu *gpu = owner_of(memory);
    if (size > SIZE_MAX / 4 || alignment > SIZE_MAX / 4 || weft_gpu_enter(gpu))
        return nullptr;
    void *base = nullptr, *address = nullptr;
    if (!weft_gpu_check(gpu, allocate_block(gpu, block_size(size, alignment), placement, &base), "an allocation") &&
        !(address = alignment > NATURAL_ALIGNMENT ? align_within(gpu, base, alignment) : base))
        free_block(gpu, base, block_size(size, alignment), placement);
    weft_gpu_leave();
    return address;
}

static void free_allocation(struct weft_memory *memory, void *address, size_t size, size_t alignment,
                            enum weft_placement placement)
{
    struct weft_gpu *gpu = owner_of(memory);
    if (weft_gpu_enter(gpu))
        return;
    free_block(gpu, alignment > NATURAL_ALIGNMENT ? take_base(gpu, address) : address, block_size(size, alignment),
               placement);
    weft_gpu_leave();
}

static cl_int copy(struct weft_memory *memory, const struct weft_place *to, const struct weft_place *from, size_t size)
{
    struct weft_gpu *gpu = owner_of(memory);
    cl_int error = weft_gpu_enter(gpu);
    if (error)
        return error;
    struct weft_transfer transfer = {.to = *to, .from = *from, .extent = {size, 1, 1}};
    cuda_result result = weft_gpu_transfer(gpu, CUDA_STREAM_OF_THREAD, &transfer);
    error = weft_gpu_check(gpu, result ? result : weft_gpu_await(CUDA_STREAM_OF_THREAD), "a migration");
    weft_gpu_leave();
    return error;
}

const struct weft_memory_ops weft_gpu_memory_ops = {allocate, free_allocation, copy};
