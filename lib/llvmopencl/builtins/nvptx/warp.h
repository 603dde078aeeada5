/* The GPU's instructions for the threads of a warp. */
#pragma once

#include "work/item.h"

WEFT_CONVERGENT uint active_lanes(void) __asm__("llvm.nvvm.activemask");
WEFT_CONVERGENT void await_lanes(uint lanes) __asm__("llvm.nvvm.bar.warp.sync");
WEFT_CONVERGENT uint vote(uint lanes, bool predicate) __asm__("llvm.nvvm.vote.ballot.sync");
WEFT_CONVERGENT uint shuffle_word(uint lanes, uint value, uint source,
                                  uint last) __asm__("llvm.nvvm.shfl.sync.idx.i32");
WEFT_PURE uint own_lane(void) __asm__("llvm.nvvm.read.ptx.sreg.laneid");

HELPER int from_lane(uint lanes, int value, uint source)
{
    return shuffle_word(lanes, value, source, 31);
}

HELPER long from_lane(uint lanes, long value, uint source)
{
    int2 halves = as_int2(value);
    return as_long((int2)(from_lane(lanes, halves.x, source), from_lane(lanes, halves.y, source)));
}

HELPER float from_lane(uint lanes, float value, uint source)
{
    return as_float(from_lane(lanes, as_int(value), source));
}

HELPER double from_lane(uint lanes, double value, uint source)
{
    return as_double(from_lane(lanes, as_long(value), source));
}

/* `fold` is one of WEFT_FOLD_*. */
#define DEFINE_INTEGER(T)                                                                 \
    HELPER T combine(T a, T b, uint fold)                                                 \
    {                                                                                     \
        u##T x = a, y = b;                                                                \
        switch (fold) {                                                                   \
        case WEFT_FOLD_MUL: return x * y;                                                 \
        case WEFT_FOLD_MIN: return __builtin_elementwise_min(a, b);                       \
        case WEFT_FOLD_MAX: return __builtin_elementwise_max(a, b);                       \
        case WEFT_FOLD_UMIN: return __builtin_elementwise_min(x, y);                      \
        case WEFT_FOLD_UMAX: return __builtin_elementwise_max(x, y);                      \
        case WEFT_FOLD_AND: return x & y;                                                 \
        case WEFT_FOLD_OR: return x | y;                                                  \
        case WEFT_FOLD_XOR: return x ^ y;                                                 \
        default: return x + y;                                                            \
        }                                                                                 \
    }                                                                                     \
    HELPER T identity_##T(uint fold)                                                      \
    {                                                                                     \
        return fold == WEFT_FOLD_MIN                             ? HIGHEST(T)             \
               : fold == WEFT_FOLD_MAX                           ? LOWEST(T)              \
               : fold == WEFT_FOLD_UMIN || fold == WEFT_FOLD_AND ? -1                     \
                                                                 : fold == WEFT_FOLD_MUL; \
    }

#define DEFINE_FLOAT(T)                                                                                      \
    HELPER T combine(T a, T b, uint fold)                                                                    \
    {                                                                                                        \
        switch (fold) {                                                                                      \
        case WEFT_FOLD_MUL: return a * b;                                                                    \
        case WEFT_FOLD_MIN: return __builtin_elementwise_minnum(a, b);                                       \
        case WEFT_FOLD_MAX: return __builtin_elementwise_maxnum(a, b);                                       \
        default: return a + b;                                                                               \
        }                                                                                                    \
    }                                                                                                        \
    HELPER T identity_##T(uint fold)                                                                         \
    {                                                                                                        \
        return fold == WEFT_FOLD_MIN ? INFINITY : fold == WEFT_FOLD_MAX ? -INFINITY : fold == WEFT_FOLD_MUL; \
    }

DEFINE_INTEGER(int)
DEFINE_INTEGER(long)
DEFINE_FLOAT(float)
DEFINE_FLOAT(double)
