/* The sub-group primitives. A sub-group is a warp. */
#include "warp.h"

void __weft_sub_group_barrier(void)
{
    await_lanes(UINT_MAX);
}

uint __weft_ballot(int predicate)
{
    return vote(active_lanes(), predicate);
}

uint __weft_shuffle_i32(uint value, uint source)
{
    return from_lane(active_lanes(), (int)value, source);
}

ulong __weft_shuffle_i64(ulong value, uint source)
{
    return from_lane(active_lanes(), (long)value, source);
}

/* A whole warp takes five steps. Any other set of lanes is folded one lane at a time. */
#define DEFINE_FOLDS(T, suffix)                                                                         \
    HELPER T fold_in_turn(uint lanes, uint wanted, T value, uint fold)                                  \
    {                                                                                                   \
        T result = value;                                                                               \
        _Pragma("nounroll") for (uint left = lanes; left; left &= left - 1)                             \
        {                                                                                               \
            uint bit = left & -left;                                                                    \
            T next = from_lane(lanes, value, __builtin_ctz(left));                                      \
            if (wanted & bit)                                                                           \
                result = lanes & wanted & (bit - 1) ? combine(result, next, fold) : next;               \
        }                                                                                               \
        return result;                                                                                  \
    }                                                                                                   \
    T __weft_reduce_##suffix(T value, uint fold, uint cluster)                                          \
    {                                                                                                   \
        uint lanes = active_lanes(), width = cluster && cluster < 32 ? cluster : 32;                    \
        if (lanes != UINT_MAX)                                                                          \
            return fold_in_turn(lanes, UINT_MAX >> (32 - width) << (own_lane() & -width), value, fold); \
        for (uint step = 1; step < width; step *= 2)                                                    \
            value = combine(value, from_lane(UINT_MAX, value, own_lane() ^ step), fold);                \
        return value;                                                                                   \
    }                                                                                                   \
    HELPER T scan(uint lanes, T value, uint fold)                                                       \
    {                                                                                                   \
        if (lanes != UINT_MAX)                                                                          \
            return fold_in_turn(lanes, (2u << own_lane()) - 1, value, fold);                            \
        for (uint step = 1; step < 32; step *= 2) {                                                     \
            T before = from_lane(UINT_MAX, value, own_lane() - step);                                   \
            value = own_lane() >= step ? combine(before, value, fold) : value;                          \
        }                                                                                               \
        return value;                                                                                   \
    }                                                                                                   \
    T __weft_scan_inclusive_##suffix(T value, uint fold)                                                \
    {                                                                                                   \
        return scan(active_lanes(), value, fold);                                                       \
    }                                                                                                   \
    T __weft_scan_exclusive_##suffix(T value, uint fold)                                                \
    {                                                                                                   \
        uint lanes = active_lanes(), earlier = lanes & ((1u << own_lane()) - 1);                        \
        value = from_lane(lanes, scan(lanes, value, fold), 31 - __builtin_clzg(earlier, 31));           \
        return earlier ? value : identity_##T(fold);                                                    \
    }

DEFINE_FOLDS(int, i32)
DEFINE_FOLDS(long, i64)
DEFINE_FOLDS(float, f32)
DEFINE_FOLDS(double, f64)
