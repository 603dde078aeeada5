/* The commonest work-group collectives, by warps: each folds its own values and shares one result. */
#include "warp.h"
#include "work/folds.h"

#define DEFINE_COLLECTIVES(C, suffix)                                                        \
    /* The fold of the totals of the first `count` warps, if there are any. */               \
    HELPER C fold_warps(C total, uint fold, uint count)                                      \
    {                                                                                        \
        local C *totals = __weft_collective_scratch();                                       \
        if (lane() == lane_count() - 1)                                                      \
            totals[linear_local_id() / 32] = total;                                          \
        __weft_barrier();                                                                    \
        C result = totals[0];                                                                \
        for (uint warp = 1; warp < (linear_local_size() + 31) / 32; warp++)                  \
            result = warp < count ? combine(result, totals[warp], fold) : result;            \
        __weft_barrier();                                                                    \
        return result;                                                                       \
    }                                                                                        \
    HELPER C reduce_group(C value, uint fold)                                                \
    {                                                                                        \
        __weft_sub_group_barrier();                                                          \
        value = __weft_reduce_##suffix(value, fold, 0);                                      \
        return linear_local_size() <= 32 ? value : fold_warps(value, fold, UINT_MAX);        \
    }                                                                                        \
    HELPER C scan_group(C value, uint fold, bool is_inclusive)                               \
    {                                                                                        \
        __weft_sub_group_barrier();                                                          \
        C through = __weft_scan_inclusive_##suffix(value, fold);                             \
        C own = is_inclusive ? through : __weft_scan_exclusive_##suffix(value, fold);        \
        uint warp = linear_local_id() / 32;                                                  \
        C earlier = fold_warps(through, fold, warp);                                         \
        return !warp ? own : is_inclusive || lane() ? combine(earlier, own, fold) : earlier; \
    }

DEFINE_COLLECTIVES(int, i32)
DEFINE_COLLECTIVES(long, i64)
DEFINE_COLLECTIVES(float, f32)
DEFINE_COLLECTIVES(double, f64)

#define DEFINE_FOLD(name, T, C, suffix, fold, identity) \
    BUILTIN T work_group_reduce_##name(T value)         \
    {                                                   \
        return reduce_group((C)value, fold);            \
    }                                                   \
    BUILTIN T work_group_scan_inclusive_##name(T value) \
    {                                                   \
        return scan_group((C)value, fold, true);        \
    }                                                   \
    BUILTIN T work_group_scan_exclusive_##name(T value) \
    {                                                   \
        return scan_group((C)value, fold, false);       \
    }

#define DEFINE_NUMBER(...) ARITHMETIC_FOLDS(DEFINE_FOLD, __VA_ARGS__)

FOR_EACH_WIDE_INTEGER_FOLD(DEFINE_NUMBER)
FOR_EACH_FLOAT_FOLD(DEFINE_NUMBER)

BUILTIN int work_group_all(int predicate)
{
    return reduce_group(predicate != 0 ? 1 : 0, WEFT_FOLD_AND);
}

BUILTIN int work_group_any(int predicate)
{
    return reduce_group(predicate != 0 ? 1 : 0, WEFT_FOLD_OR);
}
