/* Work-group collectives. Work-items store their values side by side, and the first folds them with vector
 * arithmetic, in an order that depends only on the group's size. Each function leaves the values free to be
 * overwritten when it returns. */
#include "folds.h"

#define COMBINE_add(a, b) ((a) + (b))
#define COMBINE_mul(a, b) ((a) * (b))
#define COMBINE_and(a, b) ((a) & (b))
#define COMBINE_or(a, b) ((a) | (b))
#define COMBINE_xor(a, b) ((a) ^ (b))
#define COMBINE_min(a, b) __builtin_elementwise_min(a, b)
#define COMBINE_max(a, b) __builtin_elementwise_max(a, b)

/* Past the values of any type, and past the seven that a scan may overrun. */
HELPER local void *result_slot(void)
{
    return (local ulong *)__weft_collective_scratch() + linear_local_size() + 7;
}

/* These are not inlined, so that they stay vector code which runs once for the group. */
#define DEFINE_FOLDERS(name, T, identity)                                                       \
    __attribute__((noinline)) T __weft_fold_##name##_##T(const local T *values, uint count)     \
    {                                                                                           \
        typedef T##16 __attribute__((aligned(sizeof(T)))) run;                                  \
        T##16 sixteen = (T)(identity);                                                          \
        uint i = 0;                                                                             \
        for (; i + 16 <= count; i += 16)                                                        \
            sixteen = COMBINE_##name(sixteen, (T##16) * (const local run *)(values + i));       \
        T##8 eight = COMBINE_##name(sixteen.lo, sixteen.hi);                                    \
        T##4 four = COMBINE_##name(eight.lo, eight.hi);                                         \
        T##2 two = COMBINE_##name(four.lo, four.hi);                                            \
        T one = COMBINE_##name(two.x, two.y);                                                   \
        _Pragma("nounroll") for (; i < count; i++) one = COMBINE_##name(one, values[i]);        \
        return one;                                                                             \
    }                                                                                           \
    __attribute__((noinline)) void __weft_accumulate_##name##_##T(local T *values, uint count)  \
    {                                                                                           \
        typedef T##8 __attribute__((aligned(sizeof(T)))) run;                                   \
        T##8 neutral = (T)(identity), before = neutral;                                         \
        for (uint i = 0; i < count; i += 8) {                                                   \
            T##8 v = *(local run *)(values + i);                                                \
            v = COMBINE_##name(__builtin_shufflevector(v, neutral, 8, 0, 1, 2, 3, 4, 5, 6), v); \
            v = COMBINE_##name(__builtin_shufflevector(v, neutral, 8, 8, 0, 1, 2, 3, 4, 5), v); \
            v = COMBINE_##name(__builtin_shufflevector(v, neutral, 8, 8, 8, 8, 0, 1, 2, 3), v); \
            *(local run *)(values + i) = v = COMBINE_##name(before, v);                         \
            before = v.s7;                                                                      \
        }                                                                                       \
    }

#define DEFINE_SCAN(name, T, identity)                                        \
    HELPER T scan_##name##_##T(T value, bool inclusive)                       \
    {                                                                         \
        local T *values = __weft_collective_scratch();                        \
        uint id = linear_local_id();                                          \
        values[id] = value;                                                   \
        __weft_barrier();                                                     \
        if (id == 0)                                                          \
            __weft_accumulate_##name##_##T(values, linear_local_size());      \
        __weft_barrier();                                                     \
        value = inclusive ? values[id] : id ? values[id - 1] : (T)(identity); \
        __weft_barrier();                                                     \
        return value;                                                         \
    }

#define DEFINE_REDUCE(name, T)                                                  \
    HELPER T reduce_##name##_##T(T value)                                       \
    {                                                                           \
        local T *values = __weft_collective_scratch(), *result = result_slot(); \
        values[linear_local_id()] = value;                                      \
        __weft_barrier();                                                       \
        if (linear_local_id() == 0)                                             \
            *result = __weft_fold_##name##_##T(values, linear_local_size());    \
        __weft_barrier();                                                       \
        return *result;                                                         \
    }

#define DEFINE_ENTRIES(name, T, folded)                 \
    BUILTIN T work_group_reduce_##name(T value)         \
    {                                                   \
        return reduce_##name##_##folded(value);         \
    }                                                   \
    BUILTIN T work_group_scan_inclusive_##name(T value) \
    {                                                   \
        return scan_##name##_##folded(value, true);     \
    }                                                   \
    BUILTIN T work_group_scan_exclusive_##name(T value) \
    {                                                   \
        return scan_##name##_##folded(value, false);    \
    }

#define DEFINE_FOLD(name, T, C, suffix, fold, identity) \
    DEFINE_FOLDERS(name, T, identity)                   \
    DEFINE_SCAN(name, T, identity)                      \
    DEFINE_REDUCE(name, T)                              \
    DEFINE_ENTRIES(name, T, T)

#define DEFINE_NUMBER(T, C, suffix, ...)                     \
    ARITHMETIC_FOLDS(DEFINE_FOLD, T, C, suffix, __VA_ARGS__) \
    DEFINE_FOLD(mul, T, C, suffix, WEFT_FOLD_MUL, 1)

#define DEFINE_INTEGER(T, C, suffix, ...)    \
    DEFINE_NUMBER(T, C, suffix, __VA_ARGS__) \
    BITWISE_FOLDS(DEFINE_FOLD, T, C, suffix)

FOR_EACH_WIDE_INTEGER_FOLD(DEFINE_INTEGER)
DEFINE_NUMBER(float, float, f32, WEFT_FOLD_MIN, WEFT_FOLD_MAX, -INFINITY, INFINITY)
DEFINE_NUMBER(double, double, f64, WEFT_FOLD_MIN, WEFT_FOLD_MAX, -INFINITY, INFINITY)

DEFINE_ENTRIES(add, half, float)
DEFINE_ENTRIES(mul, half, float)
DEFINE_ENTRIES(min, half, float)
DEFINE_ENTRIES(max, half, float)

#define DEFINE_LOGICAL(name)                                        \
    BUILTIN int work_group_reduce_logical_##name(int value)         \
    {                                                               \
        return reduce_##name##_int(value != 0);                     \
    }                                                               \
    BUILTIN int work_group_scan_inclusive_logical_##name(int value) \
    {                                                               \
        return scan_##name##_int(value != 0, true);                 \
    }                                                               \
    BUILTIN int work_group_scan_exclusive_logical_##name(int value) \
    {                                                               \
        return scan_##name##_int(value != 0, false) & 1;            \
    }

DEFINE_LOGICAL(and)
DEFINE_LOGICAL(or)
DEFINE_LOGICAL(xor)

BUILTIN int work_group_all(int predicate)
{
    return reduce_and_int(predicate != 0);
}

BUILTIN int work_group_any(int predicate)
{
    return reduce_or_int(predicate != 0);
}

#define DEFINE_BROADCAST(T, ...)                                             \
    BUILTIN T work_group_broadcast(T value, size_t id)                       \
    {                                                                        \
        local T *slot = __weft_collective_scratch();                         \
        if (linear_local_id() == (uint)id)                                   \
            *slot = value;                                                   \
        __weft_barrier();                                                    \
        value = *slot;                                                       \
        __weft_barrier();                                                    \
        return value;                                                        \
    }                                                                        \
    BUILTIN T work_group_broadcast(T value, size_t x, size_t y)              \
    {                                                                        \
        return work_group_broadcast(value, y * __weft_local_size(0) + x);    \
    }                                                                        \
    BUILTIN T work_group_broadcast(T value, size_t x, size_t y, size_t z)    \
    {                                                                        \
        return work_group_broadcast(value, x, z * __weft_local_size(1) + y); \
    }

FOR_EACH_WIDE_INTEGER_FOLD(DEFINE_BROADCAST)
FOR_EACH_FLOAT_FOLD(DEFINE_BROADCAST)
