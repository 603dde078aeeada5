/* Memories, and the description of bytes that move. Drivers provide both; lib/CL decides what moves and when. */
#pragma once

#include <CL/cl.h>
#include <stddef.h>

enum {
    WEFT_MAX_PATTERN = 128,
    /* Every allocation of a memory can be read this far past its end, so a kernel may load a whole word there. */
    WEFT_ALLOCATION_SLACK = 64,
};

struct weft_memory;

/* One side of a transfer. Byte (x, y, z) is at address + x + y * row_pitch + z * slice_pitch. */
struct weft_place {
    char *address;
    size_t row_pitch, slice_pitch;
    struct weft_memory *memory; /* Where it was allocated; the host's memory for the application's own pointers. */
};

/* A copy or a fill, linear or rectangular. Rows that follow each other on both sides are already merged, so a linear
 * transfer has extent {size, 1, 1}. An extent may be 0, and then nothing happens. */
struct weft_transfer {
    struct weft_place to, from; /* A fill has no `from`. */
    size_t extent[3];           /* Bytes in a row, rows, slices. */
    size_t pattern_size;        /* 0 for a copy. Otherwise a power of two that divides extent[0]. */
    unsigned char pattern[WEFT_MAX_PATTERN];
};

enum weft_placement {
    WEFT_PLACE_DEVICE, /* Only this memory's devices need to reach it. */
    WEFT_PLACE_HOST,   /* In the host's memory, and reached by devices at the same address: pinned. */
    WEFT_PLACE_SHARED, /* Reached by host and devices at one address, and free to move between them: managed. */
};

/* Any thread may call these. They block, and never call back into lib/CL. */
struct weft_memory_ops {
    /* Returns null when memory has run out. `alignment` is a power of two, at least WEFT_MAX_ALIGNMENT. */
    void *(*allocate)(struct weft_memory *memory, size_t size, size_t alignment, enum weft_placement placement);
    /* Gets what allocate was given. No command uses the allocation any more. Must work on a lost device. */
    void (*free)(struct weft_memory *memory, void *address, size_t size, size_t alignment,
                 enum weft_placement placement);
    /* Migration: copies a linear range and returns when the bytes have arrived. One side is in this memory; the other
     * is in the host's, or in a memory with the same ops. No unfinished command writes either side. */
    cl_int (*copy)(struct weft_memory *memory, const struct weft_place *to, const struct weft_place *from, size_t size);
};

/* An address space. Devices that share one see each other's writes with no migration. Drivers may embed it. */
struct weft_memory {
    const struct weft_memory_ops *ops;
    const char *name; /* For logs and traces. */
};

/* The memory of the host, and of every CPU device that has none of its own. */
extern struct weft_memory weft_host_memory;
