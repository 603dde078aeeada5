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
