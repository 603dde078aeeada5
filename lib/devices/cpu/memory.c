/* Allocation on the CPU. Large blocks are mapped on huge pages and kept in a bounded pool once freed, because faulting
 * in fresh pages costs many times what filling them does. */
#include "devices/cpu/memory.h"

#include "common/sync.h"
#include "devices/cpu/jobs.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HUGE_PAGE = 2 << 20,
    SMALLEST_BLOCK = 128 << 10,
    /* Successive blocks start this much further into their first page, so that streams that a kernel reads side by side
     * fall into different sets of each cache. */
    STAGGER = 4096 + 9 * 128,
    STAGGER_STEPS = 32,
    POOL_BLOCKS = 64,
    /* Below this, telling the kernel that a pooled block may be reclaimed costs a noticeable part of filling it. */
    SMALLEST_RECLAIMABLE = 16 << 20,
};

struct block {
    char *base; /* A multiple of HUGE_PAGE. */
    size_t length;
};

static struct {
    struct weft_lock lock;
    struct block blocks[POOL_BLOCKS]; /* Oldest first. */
    size_t count, bytes;
} pool;
WEFT_HOLD_ACROSS_FORK(&pool.lock)

static size_t round_up(size_t value, size_t step)
{
    return (value + step - 1) & ~(step - 1);
}

static size_t pool_limit(void)
{
    static atomic_size_t known;
    size_t limit = atomic_load_explicit(&known, memory_order_relaxed);
    if (!limit) {
        size_t share = (size_t)sysconf(_SC_PHYS_PAGES) / 8 * (size_t)sysconf(_SC_PAGESIZE);
        limit = share < (size_t)2 << 30 ? share : (size_t)2 << 30;
        atomic_store_explicit(&known, limit, memory_order_relaxed);
    }
    return limit;
}

static bool uses_block(size_t size, size_t alignment)
{
    return size >= SMALLEST_BLOCK && alignment <= HUGE_PAGE;
}

/* Lengths come in eight steps to each doubling, so that a freed block suits requests of nearly its size. */
static size_t block_length(size_t size)
{
    size_t step = (size_t)1 << (60 - __builtin_clzll(size));
    size_t length = round_up(round_up(size, step) + STAGGER * STAGGER_STEPS + WEFT_ALLOCATION_SLACK, 64 << 10);
    return length % HUGE_PAGE >= HUGE_PAGE / 2 ? round_up(length, HUGE_PAGE) : length;
}

static struct block take_from_pool(size_t index)
{
    struct block block = pool.blocks[index];
    memmove(&pool.blocks[index], &pool.blocks[index + 1], (--pool.count - index) * sizeof block);
    pool.bytes -= block.length;
    return block;
}

static char *reuse_block(size_t length)
{
    char *base = nullptr;
    weft_lock(&pool.lock);
    for (size_t i = pool.count; i-- > 0 && !base;)
        if (pool.blocks[i].length == length)
            base = take_from_pool(i).base;
    weft_unlock(&pool.lock);
    return base;
}

/* The caller holds the pool's lock, which is let go around the system call. */
static void unmap_oldest(void)
{
    struct block oldest = take_from_pool(0);
    weft_unlock(&pool.lock);
    munmap(oldest.base, oldest.length);
    weft_lock(&pool.lock);
}

static void empty_pool(void)
{
    weft_lock(&pool.lock);
    while (pool.count)
        unmap_oldest();
    weft_unlock(&pool.lock);
}

static void retire_block(struct block block)
{
    size_t limit = pool_limit();
    if (block.length > limit) {
        munmap(block.base, block.length);
        return;
    }
    if (block.length >= SMALLEST_RECLAIMABLE)
        madvise(block.base, block.length, MADV_FREE);
    weft_lock(&pool.lock);
    while (pool.count == POOL_BLOCKS || pool.bytes + block.length > limit)
        unmap_oldest();
    pool.blocks[pool.count++] = block;
    pool.bytes += block.length;
    weft_unlock(&pool.lock);
}

static char *map_block(size_t length)
{
    char *mapped = mmap(nullptr, length + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return nullptr;
    size_t head = -(uintptr_t)mapped % HUGE_PAGE;
    if (head)
        munmap(mapped, head);
    munmap(mapped + head + length, HUGE_PAGE - head);
    if (length >= HUGE_PAGE)
        madvise(mapped + head, length, MADV_HUGEPAGE);
    return mapped + head;
}

static void *allocate(struct weft_memory *, size_t size, size_t alignment, enum weft_placement)
{
    if (size > SIZE_MAX / 4)
        return nullptr;
    if (!uses_block(size, alignment)) {
        void *address;
        return posix_memalign(&address, alignment, size + WEFT_ALLOCATION_SLACK) ? nullptr : address;
    }
    size_t length = block_length(size);
    char *base = reuse_block(length);
    if (!base && !(base = map_block(length))) {
        empty_pool();
        if (!(base = map_block(length)))
            return nullptr;
    }
    static atomic_uint serial;
    size_t stagger = atomic_fetch_add_explicit(&serial, 1, memory_order_relaxed) % STAGGER_STEPS * STAGGER;
    return base + (stagger & ~(alignment - 1));
}

static void free_allocation(struct weft_memory *, void *address, size_t size, size_t alignment, enum weft_placement)
{
    if (uses_block(size, alignment))
        retire_block((struct block){(char *)address - (uintptr_t)address % HUGE_PAGE, block_length(size)});
    else
        free(address);
}

static cl_int copy(struct weft_memory *, const struct weft_place *to, const struct weft_place *from, size_t size)
{
    struct weft_transfer transfer = {.to = *to, .from = *from, .extent = {size, 1, 1}};
    weft_cpu_transfer(&transfer);
    return CL_SUCCESS;
}

const struct weft_memory_ops weft_cpu_memory_ops = {allocate, free_allocation, copy};

struct weft_memory weft_host_memory = {.ops = &weft_cpu_memory_ops, .name = "host"};
