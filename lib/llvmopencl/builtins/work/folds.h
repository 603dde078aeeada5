/* What work-group and sub-group collectives share. Each type is folded in a carrier: one of the four types that the
 * primitives take. */
#pragma once

#include "item.h"

/* F(type, carrier, the carrier's suffix, fold for min, fold for max, lowest value, highest value) */
#define FOR_EACH_WIDE_INTEGER_FOLD(F)                                    \
    F(int, int, i32, WEFT_FOLD_MIN, WEFT_FOLD_MAX, INT_MIN, INT_MAX)     \
    F(uint, int, i32, WEFT_FOLD_UMIN, WEFT_FOLD_UMAX, 0, UINT_MAX)       \
    F(long, long, i64, WEFT_FOLD_MIN, WEFT_FOLD_MAX, LONG_MIN, LONG_MAX) \
    F(ulong, long, i64, WEFT_FOLD_UMIN, WEFT_FOLD_UMAX, 0, ULONG_MAX)

#define FOR_EACH_INTEGER_FOLD(F)                                         \
    F(char, int, i32, WEFT_FOLD_MIN, WEFT_FOLD_MAX, CHAR_MIN, CHAR_MAX)  \
    F(uchar, int, i32, WEFT_FOLD_UMIN, WEFT_FOLD_UMAX, 0, UCHAR_MAX)     \
    F(short, int, i32, WEFT_FOLD_MIN, WEFT_FOLD_MAX, SHRT_MIN, SHRT_MAX) \
    F(ushort, int, i32, WEFT_FOLD_UMIN, WEFT_FOLD_UMAX, 0, USHRT_MAX)    \
    FOR_EACH_WIDE_INTEGER_FOLD(F)

#define FOR_EACH_FLOAT_FOLD(F)                                              \
    F(half, float, f32, WEFT_FOLD_MIN, WEFT_FOLD_MAX, -INFINITY, INFINITY)  \
    F(float, float, f32, WEFT_FOLD_MIN, WEFT_FOLD_MAX, -INFINITY, INFINITY) \
    F(double, double, f64, WEFT_FOLD_MIN, WEFT_FOLD_MAX, -INFINITY, INFINITY)

/* These call `F(name, type, carrier, suffix, fold, identity)` for each operation of a kind. */
#define ARITHMETIC_FOLDS(F, T, C, suffix, min_fold, max_fold, lowest, highest) \
    F(add, T, C, suffix, WEFT_FOLD_ADD, 0)                                     \
    F(min, T, C, suffix, min_fold, highest) F(max, T, C, suffix, max_fold, lowest)

#define BITWISE_FOLDS(F, T, C, suffix) \
    F(and, T, C, suffix, WEFT_FOLD_AND, -1) F(or, T, C, suffix, WEFT_FOLD_OR, 0) F(xor, T, C, suffix, WEFT_FOLD_XOR, 0)
