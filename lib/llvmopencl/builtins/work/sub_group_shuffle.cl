/* Sub-group broadcasts, shuffles and rotations. */
#include "item.h"

#define DEFINE_FROM(function, T, source)      \
    BUILTIN T function(T value, uint operand) \
    {                                         \
        return exchange(value, source);       \
    }

#define DEFINE_SHUFFLES(T, ...)                                                                      \
    HELPER T exchange(T value, uint source)                                                          \
    {                                                                                                \
        UNSIGNED(T) bits = AS(UNSIGNED(T), value);                                                   \
        bits = sizeof(T) == 8 ? __weft_shuffle_i64(bits, source) : __weft_shuffle_i32(bits, source); \
        return AS(T, bits);                                                                          \
    }                                                                                                \
    DEFINE_FROM(sub_group_broadcast, T, operand)                                                     \
    DEFINE_FROM(sub_group_non_uniform_broadcast, T, operand)                                         \
    DEFINE_FROM(sub_group_shuffle, T, operand)                                                       \
    DEFINE_FROM(sub_group_shuffle_xor, T, lane() ^ operand)                                          \
    DEFINE_FROM(sub_group_shuffle_up, T, lane() - operand)                                           \
    DEFINE_FROM(sub_group_shuffle_down, T, lane() + operand)                                         \
    DEFINE_FROM(intel_sub_group_broadcast, T, operand)                                               \
    DEFINE_FROM(intel_sub_group_shuffle, T, operand)                                                 \
    DEFINE_FROM(intel_sub_group_shuffle_xor, T, lane() ^ operand)                                    \
    BUILTIN T sub_group_broadcast_first(T value)                                                     \
    {                                                                                                \
        return exchange(value, __builtin_ctzg(__weft_ballot(1), 0));                                 \
    }                                                                                                \
    BUILTIN T sub_group_rotate(T value, int delta)                                                   \
    {                                                                                                \
        return exchange(value, lane() + delta);                                                      \
    }                                                                                                \
    BUILTIN T sub_group_clustered_rotate(T value, int delta, uint cluster)                           \
    {                                                                                                \
        return exchange(value, (lane() & -cluster) | ((lane() + delta) & (cluster - 1)));            \
    }                                                                                                \
    /* These two see their values as one sub-group of twice the length. */                           \
    BUILTIN T intel_sub_group_shuffle_down(T current, T next, uint delta)                            \
    {                                                                                                \
        T near = exchange(current, lane() + delta), far = exchange(next, lane() + delta);            \
        return lane() + delta < __weft_sub_group_size() ? near : far;                                \
    }                                                                                                \
    BUILTIN T intel_sub_group_shuffle_up(T previous, T current, uint delta)                          \
    {                                                                                                \
        T near = exchange(current, lane() - delta), far = exchange(previous, lane() - delta);        \
        return delta <= lane() ? near : far;                                                         \
    }

EACH_TYPE(DEFINE_SHUFFLES)
