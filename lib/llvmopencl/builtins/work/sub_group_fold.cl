/* Sub-group votes, ballots, reductions and scans. */
#include "folds.h"

#define DEFINE_FOLD(reduce, inclusive, exclusive, T, C, suffix, fold, identity) \
    BUILTIN T reduce(T value)                                                   \
    {                                                                           \
        return __weft_reduce_##suffix(value, fold, 0);                          \
    }                                                                           \
    BUILTIN T inclusive(T value)                                                \
    {                                                                           \
        return __weft_scan_inclusive_##suffix(value, fold);                     \
    }                                                                           \
    BUILTIN T exclusive(T value)                                                \
    {                                                                           \
        C result = __weft_scan_exclusive_##suffix(value, fold);                 \
        /* The carrier's identity may be out of a narrower type's range. */     \
        if (sizeof(T) < sizeof(C) && fold == WEFT_FOLD_MIN)                     \
            return result > (C)(identity) ? (C)(identity) : result;             \
        if (sizeof(T) < sizeof(C) && fold == WEFT_FOLD_MAX)                     \
            return result < (C)(identity) ? (C)(identity) : result;             \
        return result;                                                          \
    }

#define DEFINE_FAMILY(family, name, ...) \
    DEFINE_FOLD(family##_reduce_##name, family##_scan_inclusive_##name, family##_scan_exclusive_##name, __VA_ARGS__)

#define DEFINE_UNIFORM(name, ...) DEFINE_FAMILY(sub_group, name, __VA_ARGS__)
#define DEFINE_INTEL(name, ...) DEFINE_FAMILY(intel_sub_group, name, __VA_ARGS__)

#define DEFINE_NON_UNIFORM(name, T, C, suffix, fold, identity)               \
    DEFINE_FAMILY(sub_group_non_uniform, name, T, C, suffix, fold, identity) \
    BUILTIN T sub_group_clustered_reduce_##name(T value, uint cluster)       \
    {                                                                        \
        return __weft_reduce_##suffix(value, fold, cluster);                 \
    }

#define DEFINE_NUMBER(T, C, suffix, ...)                                  \
    ARITHMETIC_FOLDS(DEFINE_UNIFORM, T, C, suffix, __VA_ARGS__)           \
    ARITHMETIC_FOLDS(DEFINE_NON_UNIFORM, T, C, suffix, __VA_ARGS__)       \
    DEFINE_NON_UNIFORM(mul, T, C, suffix, WEFT_FOLD_MUL, 1)               \
    BUILTIN int sub_group_non_uniform_all_equal(T value)                  \
    {                                                                     \
        return !__weft_ballot(value != sub_group_broadcast_first(value)); \
    }

#define DEFINE_INTEGER(T, C, suffix, ...)    \
    DEFINE_NUMBER(T, C, suffix, __VA_ARGS__) \
    BITWISE_FOLDS(DEFINE_NON_UNIFORM, T, C, suffix)

FOR_EACH_INTEGER_FOLD(DEFINE_INTEGER)
FOR_EACH_FLOAT_FOLD(DEFINE_NUMBER)

ARITHMETIC_FOLDS(DEFINE_INTEL, char, int, i32, WEFT_FOLD_MIN, WEFT_FOLD_MAX, CHAR_MIN, CHAR_MAX)
ARITHMETIC_FOLDS(DEFINE_INTEL, uchar, int, i32, WEFT_FOLD_UMIN, WEFT_FOLD_UMAX, 0, UCHAR_MAX)
ARITHMETIC_FOLDS(DEFINE_INTEL, short, int, i32, WEFT_FOLD_MIN, WEFT_FOLD_MAX, SHRT_MIN, SHRT_MAX)
ARITHMETIC_FOLDS(DEFINE_INTEL, ushort, int, i32, WEFT_FOLD_UMIN, WEFT_FOLD_UMAX, 0, USHRT_MAX)

#define DEFINE_LOGICAL(name, T, C, suffix, fold, identity)                             \
    BUILTIN int sub_group_non_uniform_reduce_logical_##name(int predicate)             \
    {                                                                                  \
        return __weft_reduce_i32(predicate != 0, fold, 0);                             \
    }                                                                                  \
    BUILTIN int sub_group_clustered_reduce_logical_##name(int predicate, uint cluster) \
    {                                                                                  \
        return __weft_reduce_i32(predicate != 0, fold, cluster);                       \
    }                                                                                  \
    BUILTIN int sub_group_non_uniform_scan_inclusive_logical_##name(int predicate)     \
    {                                                                                  \
        return __weft_scan_inclusive_i32(predicate != 0, fold);                        \
    }                                                                                  \
    BUILTIN int sub_group_non_uniform_scan_exclusive_logical_##name(int predicate)     \
    {                                                                                  \
        return __weft_scan_exclusive_i32(predicate != 0, fold) & 1;                    \
    }

BITWISE_FOLDS(DEFINE_LOGICAL, int, int, i32)

#define DEFINE_VOTES(family)                   \
    BUILTIN int family##_all(int predicate)    \
    {                                          \
        return __weft_ballot(!predicate) == 0; \
    }                                          \
    BUILTIN int family##_any(int predicate)    \
    {                                          \
        return __weft_ballot(predicate) != 0;  \
    }

DEFINE_VOTES(sub_group)
DEFINE_VOTES(sub_group_non_uniform)

HELPER uint lanes_below(void)
{
    return (1u << lane()) - 1;
}

HELPER uint lanes_through(void)
{
    return (2u << lane()) - 1;
}

HELPER uint all_lanes(void)
{
    return UINT_MAX >> (32 - lane_count());
}

HELPER uint possible_lanes(void)
{
    return UINT_MAX >> (32 - __weft_sub_group_size());
}

BUILTIN int sub_group_elect(void)
{
    return (__weft_ballot(1) & lanes_below()) == 0;
}

BUILTIN uint4 sub_group_ballot(int predicate)
{
    return (uint4)(__weft_ballot(predicate), 0, 0, 0);
}

BUILTIN int sub_group_inverse_ballot(uint4 ballot)
{
    return ballot.x >> lane() & 1;
}

BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint index)
{
    return ballot.x >> index & 1;
}

BUILTIN uint sub_group_ballot_bit_count(uint4 ballot)
{
    return __builtin_popcount(ballot.x & possible_lanes());
}

BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot)
{
    return __builtin_popcount(ballot.x & lanes_through());
}

BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot)
{
    return __builtin_popcount(ballot.x & lanes_below());
}

BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot)
{
    return __builtin_ctzg(ballot.x & possible_lanes(), -1);
}

BUILTIN uint sub_group_ballot_find_msb(uint4 ballot)
{
    return 31 - __builtin_clzg(ballot.x & possible_lanes(), 32);
}

#define DEFINE_MASK(relation, bits)                     \
    BUILTIN uint4 get_sub_group_##relation##_mask(void) \
    {                                                   \
        return (uint4)(bits, 0, 0, 0);                  \
    }

DEFINE_MASK(eq, 1u << lane())
DEFINE_MASK(ge, all_lanes() & ~lanes_below())
DEFINE_MASK(gt, all_lanes() & ~lanes_through())
DEFINE_MASK(le, lanes_through())
DEFINE_MASK(lt, lanes_below())
