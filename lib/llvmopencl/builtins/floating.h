/* Floating-point operations that compile to instructions, so that using them links nothing more. */
#pragma once

#include "builtins.h"

#define ABS __builtin_elementwise_abs
#define COPYSIGN __builtin_elementwise_copysign
#define FLOOR __builtin_elementwise_floor
#define RINT __builtin_elementwise_roundeven
#define SQRT __builtin_elementwise_sqrt
#define TRUNC __builtin_elementwise_trunc

/* Marks a branch that vector code skips unless one of its work-items takes it. */
#define RARE(condition) __builtin_expect(condition, 0)

/* pick() evaluates both sides, so it is never a branch. at_least() and at_most() pass on a NaN in x. */
#define FLOATING_HELPERS(T, ...)                           \
    HELPER T pick(bool condition, T yes, T no)             \
    {                                                      \
        return condition ? yes : no;                       \
    }                                                      \
    HELPER T at_least(T x, T low)                          \
    {                                                      \
        return low > x ? low : x;                          \
    }                                                      \
    HELPER T at_most(T x, T high)                          \
    {                                                      \
        return high < x ? high : x;                        \
    }                                                      \
    HELPER bool is_nan(T x)                                \
    {                                                      \
        return x != x;                                     \
    }                                                      \
    HELPER bool is_infinite(T x)                           \
    {                                                      \
        return ABS(x) == (T)INFINITY;                      \
    }                                                      \
    HELPER bool has_sign(T x)                              \
    {                                                      \
        return AS(SIGNED(T), x) < 0;                       \
    }                                                      \
    HELPER T multiply_add(T x, T y, T z)                   \
    {                                                      \
        _Pragma("clang fp contract(on)") return x * y + z; \
    }
EACH_FLOAT(FLOATING_HELPERS)
