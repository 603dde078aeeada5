/* Asynchronous copies. The work-group shares the work at once, so waiting is only a barrier. */
#include "item.h"

/* A dense copy moves scalars, so that neighbouring work-items touch neighbouring addresses. */
#define DEFINE_COPIES(V, T, to_space, from_space, to_index, from_index)                                          \
    BUILTIN event_t async_work_group_copy(to_space V *to, const from_space V *from, size_t count, event_t event) \
    {                                                                                                            \
        copy_scalars((to_space T *)to, (const from_space T *)from, count * (sizeof(V) / sizeof(T)));             \
        return event;                                                                                            \
    }                                                                                                            \
    BUILTIN event_t async_work_group_strided_copy(to_space V *to, const from_space V *from, size_t count,        \
                                                  size_t stride, event_t event)                                  \
    {                                                                                                            \
        typedef T __attribute__((ext_vector_type(sizeof(V) / sizeof(T)))) element;                               \
        for (uint first = 0; first < (uint)count; first += linear_local_size()) {                                \
            size_t i = first + linear_local_id();                                                                \
            if (i < count)                                                                                       \
                ((to_space element *)to)[to_index] = ((const from_space element *)from)[from_index];             \
        }                                                                                                        \
        return event;                                                                                            \
    }

/* The loop's bounds are the same for all work-items. Local memory is small enough for 32-bit counts. */
#define DEFINE_SCALAR_COPY(T, to_space, from_space)                                  \
    HELPER void copy_scalars(to_space T *to, const from_space T *from, uint count)   \
    {                                                                                \
        for (uint first = 0; first < count; first += linear_local_size())            \
            if (linear_local_id() < count - first)                                   \
                (to + first)[linear_local_id()] = (from + first)[linear_local_id()]; \
    }

/* Prefetching is only a hint, and hardware finds runs of consecutive elements by itself. */
#define DEFINE_SHAPE(n, T)                                           \
    DEFINE_COPIES(T##n, UNSIGNED(T), local, global, i, (i * stride)) \
    DEFINE_COPIES(T##n, UNSIGNED(T), global, local, (i * stride), i) \
    BUILTIN void prefetch(const global T##n *from, size_t count)     \
    {                                                                \
    }

#define DEFINE_TYPE(T, ...) EACH_WIDTH(DEFINE_SHAPE, T)

EACH_UNSIGNED(DEFINE_SCALAR_COPY, local, global)
EACH_UNSIGNED(DEFINE_SCALAR_COPY, global, local)
EACH_TYPE(DEFINE_TYPE)

BUILTIN void wait_group_events(int count, private event_t *events)
{
    __weft_barrier();
}

BUILTIN void wait_group_events(int count, generic event_t *events)
{
    __weft_barrier();
}

BUILTIN void async_work_group_copy_fence(cl_mem_fence_flags flags)
{
    __weft_barrier();
}

/* Each work-item copies whole lines. Offsets and strides count elements of `size` bytes. */
#define DEFINE_BLOCK_COPIES(to_space, from_space)                                                                   \
    BUILTIN event_t async_work_group_copy_3D3D(to_space void *to, size_t to_offset, const from_space void *from,    \
                                               size_t from_offset, size_t size, size_t width, size_t lines,         \
                                               size_t planes, size_t from_line, size_t from_plane, size_t to_line,  \
                                               size_t to_plane, event_t event)                                      \
    {                                                                                                               \
        for (uint i = linear_local_id(); i < (uint)(lines * planes); i += linear_local_size()) {                    \
            uint y = i % (uint)lines, z = i / (uint)lines;                                                          \
            __builtin_memcpy((to_space char *)to + (to_offset + y * to_line + z * to_plane) * size,                 \
                             (const from_space char *)from + (from_offset + y * from_line + z * from_plane) * size, \
                             width * size);                                                                         \
        }                                                                                                           \
        return event;                                                                                               \
    }                                                                                                               \
    BUILTIN event_t async_work_group_copy_2D2D(to_space void *to, size_t to_offset, const from_space void *from,    \
                                               size_t from_offset, size_t size, size_t width, size_t lines,         \
                                               size_t from_line, size_t to_line, event_t event)                     \
    {                                                                                                               \
        return async_work_group_copy_3D3D(to, to_offset, from, from_offset, size, width, lines, 1, from_line, 0,    \
                                          to_line, 0, event);                                                       \
    }

DEFINE_BLOCK_COPIES(local, global)
DEFINE_BLOCK_COPIES(global, local)
