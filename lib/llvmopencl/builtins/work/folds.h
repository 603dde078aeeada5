/* What work-group and sub-group collectives share. Each type is folded in a carrier: one of the four types that the
 * primitives take. */
#pragma once

#include "item.h"

/* macro(type, carrier, the carrier's suffix, fold for min, fold for max, lowest value, highest value) */
#define FOR_EACH_WIDE_INTEGER_FOLD(macro)                                            \
    macro(int, int, i32, WEFT_FOLD_MIN, WEFT_FOLD_MAX, INT_MIN, INT_MAX)             \
        macro(uint, int, i32, WEFT_FOLD_UMIN, WEFT_FOLD_UMAX, 0, UINT_MAX)           \
            macro(long, long, i64, WEFT_FOLD_MIN, WEFT_FOLD_MAX, LONG_MIN, LONG_MAX) \
                macro(ulong, long, i64, WEFT_FOLD_UMIN, WEFT_FOLD_UMAX, 0, ULONG_MAX)

#define FOR_EACH_INTEGER_FOLD(macro)                                                  \
    macro(char, int, i32, WEFT_FOLD_MIN, WEFT_FOLD_MAX, CHAR_MIN, CHAR_MAX)           \
        macro(uchar, int, i32, WEFT_FOLD_UMIN, WEFT_FOLD_UMAX, 0, UCHAR_MAX)          \
            macro(short, int, i32, WEFT_FOLD_MIN, WEFT_FOLD_MAX, SHRT_MIN, SHRT_MAX)  \
                macro(ushort, int, i32, WEFT_FOLD_UMIN, WEFT_FOLD_UMAX, 0, USHRT_MAX) \
                    FOR_EACH_WIDE_INTEGER_FOLD(macro)

#define FOR_EACH_FLOAT_FOLD(macro)                                                  \
    macro(half, float, f32, WEFT_FOLD_MIN, WEFT_FOLD_MAX, -INFINITY, INFINITY)      \
        macro(float, float, f32, WEFT_FOLD_MIN, WEFT_FOLD_MAX, -INFINITY, INFINITY) \
            macro(double, double, f64, WEFT_FOLD_MIN, WEFT_FOLD_MAX, -INFINITY, INFINITY)

/* These call `macro(name, type, carrier, suffix, fold, identity)` for each operation of a kind. */
#define ARITHMETIC_FOLDS(macro, T, C, suffix, min_fold, max_fold, lowest, highest)         \
    macro(add, T, C, suffix, WEFT_FOLD_ADD, 0) macro(min, T, C, suffix, min_fold, highest) \
        macro(max, T, C, suffix, max_fold, lowest)

#define BITWISE_FOLDS(macro, T, C, suffix)                                               \
    macro(and, T, C, suffix, WEFT_FOLD_AND, -1) macro(or, T, C, suffix, WEFT_FOLD_OR, 0) \
        macro(xor, T, C, suffix, WEFT_FOLD_XOR, 0)
