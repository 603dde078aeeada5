/* A pipe's memory: a header, then a ring of packets. Both C and OpenCL C include this file. */
#pragma once

#include "image.h"

/* Positions count packets and wrap at 2^32. Each end has a cache line to itself. */
struct weft_pipe_end {
    weft_u64 claims;   /* High half: the position after the last reservation. Low half: reservations still open. */
    weft_u32 finished; /* Every packet before this position has been committed. */
    weft_u32 padding[13];
};

struct weft_pipe {
    struct weft_pipe_end reader, writer;
    weft_u32 max_packets;
    weft_u32 slot_mask;   /* The ring's length, a power of two, less one. */
    weft_u32 padding[30]; /* Packets are aligned for any type. */
};

#ifndef __OPENCL_C_VERSION__
/* `max_packets` is from 1 to 2^31. */
static inline struct weft_pipe weft_pipe_header(uint32_t max_packets)
{
    uint32_t mask = max_packets > 1 ? UINT32_MAX >> __builtin_clz(max_packets - 1) : 0;
    return (struct weft_pipe){.max_packets = max_packets, .slot_mask = mask};
}

/* UINT64_MAX if there can be no such pipe. */
static inline uint64_t weft_pipe_size(uint32_t packet_size, uint32_t max_packets)
{
    if (max_packets > UINT32_C(1) << 31)
        return UINT64_MAX;
    return sizeof(struct weft_pipe) + ((uint64_t)weft_pipe_header(max_packets).slot_mask + 1) * packet_size;
}
#endif
