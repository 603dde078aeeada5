/* Work-item functions and barriers. */
#include "item.h"

#define BY_DIMENSION(name, primitive, otherwise) \
    BUILTIN size_t name(uint dimension)          \
    {                                            \
        switch (dimension) {                     \
        case 0: return primitive(0);             \
        case 1: return primitive(1);             \
        case 2: return primitive(2);             \
        default: return otherwise;               \
        }                                        \
    }

BY_DIMENSION(get_global_id, __weft_global_id, 0)
BY_DIMENSION(get_local_id, __weft_local_id, 0)
BY_DIMENSION(get_group_id, __weft_group_id, 0)
BY_DIMENSION(get_global_offset, __weft_global_offset, 0)
BY_DIMENSION(get_global_size, __weft_global_size, 1)
BY_DIMENSION(get_local_size, __weft_local_size, 1)
BY_DIMENSION(get_enqueued_local_size, __weft_enqueued_local_size, 1)
BY_DIMENSION(get_num_groups, __weft_group_count, 1)

BUILTIN uint get_work_dim(void)
{
    return __weft_work_dim();
}

BUILTIN size_t get_global_linear_id(void)
{
    ulong x = __weft_global_id(0) - __weft_global_offset(0);
    ulong y = __weft_global_id(1) - __weft_global_offset(1);
    ulong z = __weft_global_id(2) - __weft_global_offset(2);
    return (z * __weft_global_size(1) + y) * __weft_global_size(0) + x;
}

BUILTIN size_t get_local_linear_id(void)
{
    return (__weft_local_id(2) * __weft_local_size(1) + __weft_local_id(1)) * __weft_local_size(0) + __weft_local_id(0);
}

BUILTIN uint get_sub_group_size(void)
{
    return lane_count();
}

BUILTIN uint get_max_sub_group_size(void)
{
    return __weft_sub_group_size();
}

HELPER uint sub_groups_in(uint items)
{
    return (items + __weft_sub_group_size() - 1) / __weft_sub_group_size();
}

BUILTIN uint get_num_sub_groups(void)
{
    return sub_groups_in(linear_local_size());
}

BUILTIN uint get_enqueued_num_sub_groups(void)
{
    return sub_groups_in(__weft_enqueued_local_size(0) * __weft_enqueued_local_size(1) * __weft_enqueued_local_size(2));
}

BUILTIN uint get_sub_group_id(void)
{
    return linear_local_id() / __weft_sub_group_size();
}

BUILTIN uint get_sub_group_local_id(void)
{
    return lane();
}

/* The barrier primitives order memory only within the work-group. */
HELPER void fence_beyond_group(memory_scope scope)
{
    if (scope == memory_scope_device || scope == memory_scope_all_svm_devices)
        __atomic_thread_fence(__ATOMIC_ACQ_REL);
}

#define DEFINE_BARRIER(name, primitive)                             \
    BUILTIN void name(cl_mem_fence_flags flags)                     \
    {                                                               \
        primitive();                                                \
    }                                                               \
    BUILTIN void name(cl_mem_fence_flags flags, memory_scope scope) \
    {                                                               \
        fence_beyond_group(scope);                                  \
        primitive();                                                \
        fence_beyond_group(scope);                                  \
    }

DEFINE_BARRIER(work_group_barrier, __weft_barrier)
DEFINE_BARRIER(sub_group_barrier, __weft_sub_group_barrier)

BUILTIN void barrier(cl_mem_fence_flags flags)
{
    __weft_barrier();
}
