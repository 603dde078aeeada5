/* Pipes. Nothing here waits for another work-item. An end's commits become visible to the other end whenever that end
 * has no reservation open, which is at the latest when its kernel ends. */
#include "common/pipe.h"
#include "handle.h"
#include "work/item.h"

typedef private void *handle;

/* A reservation holds its length above its first position. It equals CLK_NULL_RESERVE_ID if it was refused. */
#define REFUSED ULONG_MAX

DECLARE_HANDLE(reserve_id_t);

HELPER global struct weft_pipe *header(handle pipe_handle)
{
    return (global struct weft_pipe *)(size_t)pipe_handle;
}

/* Takes `count` positions, up to `lead` past what the other end has finished. Not inlined, since lanes that ran this
 * loop together would make each other retry. */
__attribute__((noinline)) ulong __weft_pipe_reserve(global struct weft_pipe_end *end,
                                                    global struct weft_pipe_end *other, uint lead, uint count)
{
    ulong claims = __atomic_load_n(&end->claims, __ATOMIC_ACQUIRE);
    do {
        uint available = __atomic_load_n(&other->finished, __ATOMIC_ACQUIRE) + lead - (uint)(claims >> 32);
        if (count == 0 || count > available)
            return REFUSED;
    } while (!__atomic_compare_exchange_n(&end->claims, &claims, claims + ((ulong)count << 32) + 1, true,
                                          __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE));
    return (ulong)count << 32 | claims >> 32;
}

__attribute__((noinline)) void __weft_pipe_commit(global struct weft_pipe_end *end)
{
    ulong claims = __atomic_sub_fetch(&end->claims, 1, __ATOMIC_ACQ_REL);
    if ((uint)claims)
        return;
    uint position = claims >> 32, finished = __atomic_load_n(&end->finished, __ATOMIC_RELAXED);
    while (position - finished - 1 < 1u << 31 &&
           !__atomic_compare_exchange_n(&end->finished, &finished, position, true, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
}

HELPER ulong reserve_read(global struct weft_pipe *ring, uint count)
{
    return __weft_pipe_reserve(&ring->reader, &ring->writer, 0, count);
}

HELPER ulong reserve_write(global struct weft_pipe *ring, uint count)
{
    return __weft_pipe_reserve(&ring->writer, &ring->reader, ring->max_packets, count);
}

HELPER bool covers(ulong reservation, uint index)
{
    return reservation != REFUSED && index < reservation >> 32;
}

HELPER global uchar *packet_at(global struct weft_pipe *ring, ulong reservation, uint index, uint size)
{
    return (global uchar *)(ring + 1) + (ulong)(((uint)reservation + index) & ring->slot_mask) * size;
}

int __read_pipe_4(handle pipe_handle, handle reservation, uint index, generic void *packet, uint size, uint alignment)
{
    if (!covers((ulong)reservation, index))
        return -1;
    __builtin_memcpy(packet, packet_at(header(pipe_handle), (ulong)reservation, index, size), size);
    return 0;
}

int __write_pipe_4(handle pipe_handle, handle reservation, uint index, const generic void *packet, uint size,
                   uint alignment)
{
    if (!covers((ulong)reservation, index))
        return -1;
    __builtin_memcpy(packet_at(header(pipe_handle), (ulong)reservation, index, size), packet, size);
    return 0;
}

#define DEFINE_GROUP_END(group, verb, is_leader)                                                             \
    handle __##group##_reserve_##verb##_pipe(handle pipe_handle, uint count, uint size, uint alignment)      \
    {                                                                                                        \
        return (handle)group##_broadcast(is_leader ? reserve_##verb(header(pipe_handle), count) : 0, 0);     \
    }                                                                                                        \
    void __##group##_commit_##verb##_pipe(handle pipe_handle, handle reservation, uint size, uint alignment) \
    {                                                                                                        \
        group##_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);                                          \
        if (is_leader)                                                                                       \
            __commit_##verb##_pipe(pipe_handle, reservation, size, alignment);                               \
    }

#define DEFINE_END(verb, end, access)                                                              \
    handle __reserve_##verb##_pipe(handle pipe_handle, uint count, uint size, uint alignment)      \
    {                                                                                              \
        return (handle)reserve_##verb(header(pipe_handle), count);                                 \
    }                                                                                              \
    void __commit_##verb##_pipe(handle pipe_handle, handle reservation, uint size, uint alignment) \
    {                                                                                              \
        if ((ulong)reservation != REFUSED)                                                         \
            __weft_pipe_commit(&header(pipe_handle)->end);                                         \
    }                                                                                              \
    int __##verb##_pipe_2(handle pipe_handle, generic void *packet, uint size, uint alignment)     \
    {                                                                                              \
        handle reservation = __reserve_##verb##_pipe(pipe_handle, 1, size, alignment);             \
        int status = __##verb##_pipe_4(pipe_handle, reservation, 0, packet, size, alignment);      \
        __commit_##verb##_pipe(pipe_handle, reservation, size, alignment);                         \
        return status;                                                                             \
    }                                                                                              \
    uint __get_pipe_num_packets_##access(handle pipe_handle, uint size, uint alignment)            \
    {                                                                                              \
        global struct weft_pipe *ring = header(pipe_handle);                                       \
        uint read = __atomic_load_n(&ring->reader.finished, __ATOMIC_ACQUIRE);                     \
        return __atomic_load_n(&ring->writer.finished, __ATOMIC_ACQUIRE) - read;                   \
    }                                                                                              \
    uint __get_pipe_max_packets_##access(handle pipe_handle, uint size, uint alignment)            \
    {                                                                                              \
        return header(pipe_handle)->max_packets;                                                   \
    }                                                                                              \
    DEFINE_GROUP_END(work_group, verb, linear_local_id() == 0)                                     \
    DEFINE_GROUP_END(sub_group, verb, lane() == 0)

DEFINE_END(read, reader, ro)
DEFINE_END(write, writer, wo)

BUILTIN bool is_valid_reserve_id(reserve_id_t reservation)
{
    return (ulong)unwrap(reservation) != REFUSED;
}
