/* Maths and common functions that are a few instructions in any floating-point type. */
#include "floating.h"

/* The extremes are written out because LLVM's own may return either zero, depending on the code around them. */
#define EXTREMES(T, ...)                                                       \
    T BUILTIN min(T x, T y)                                                    \
    {                                                                          \
        return at_most(x, y);                                                  \
    }                                                                          \
    T BUILTIN max(T x, T y)                                                    \
    {                                                                          \
        return at_least(x, y);                                                 \
    }                                                                          \
    T BUILTIN WITHOUT_NANS(fmin)(T x, T y)                                     \
    {                                                                          \
        return x < y ? x : y;                                                  \
    }                                                                          \
    T BUILTIN WITHOUT_NANS(fmax)(T x, T y)                                     \
    {                                                                          \
        return x > y ? x : y;                                                  \
    }                                                                          \
    T BUILTIN WITHOUT_NANS(clamp)(T x, T low, T high)                          \
    {                                                                          \
        return min(max(x, low), high);                                         \
    }                                                                          \
    T BUILTIN fmin(T x, T y)                                                   \
    {                                                                          \
        return WITHOUT_NANS(fmin)(x, pick(is_nan(y), x, y));                   \
    }                                                                          \
    T BUILTIN fmax(T x, T y)                                                   \
    {                                                                          \
        return WITHOUT_NANS(fmax)(x, pick(is_nan(y), x, y));                   \
    }                                                                          \
    T BUILTIN clamp(T x, T low, T high)                                        \
    {                                                                          \
        return fmin(fmax(x, low), high);                                       \
    }                                                                          \
    T BUILTIN minmag(T x, T y)                                                 \
    {                                                                          \
        return pick(ABS(x) < ABS(y), x, pick(ABS(y) < ABS(x), y, fmin(x, y))); \
    }                                                                          \
    T BUILTIN maxmag(T x, T y)                                                 \
    {                                                                          \
        return pick(ABS(x) > ABS(y), x, pick(ABS(y) > ABS(x), y, fmax(x, y))); \
    }

#define ARITHMETIC(T, ...)                                                \
    T BUILTIN fabs(T x)                                                   \
    {                                                                     \
        return ABS(x);                                                    \
    }                                                                     \
    T BUILTIN copysign(T x, T y)                                          \
    {                                                                     \
        return COPYSIGN(x, y);                                            \
    }                                                                     \
    T BUILTIN mad(T x, T y, T z)                                          \
    {                                                                     \
        return multiply_add(x, y, z);                                     \
    }                                                                     \
    T BUILTIN fdim(T x, T y)                                              \
    {                                                                     \
        return pick(x <= y, (T)0, x - y);                                 \
    }                                                                     \
    T BUILTIN mix(T x, T y, T a)                                          \
    {                                                                     \
        return multiply_add(y - x, a, x);                                 \
    }                                                                     \
    T BUILTIN step(T edge, T x)                                           \
    {                                                                     \
        return x < edge ? 0 : 1;                                          \
    }                                                                     \
    T BUILTIN sign(T x)                                                   \
    {                                                                     \
        return pick(is_nan(x), (T)0, pick(x == 0, x, COPYSIGN((T)1, x))); \
    }                                                                     \
    T BUILTIN nan(UNSIGNED(T) code)                                       \
    {                                                                     \
        return AS(T, (UNSIGNED(T))(AS(UNSIGNED(T), (T)NAN) | code));      \
    }

/* Stepping the bits of a number up moves it away from zero. */
#define NEXTAFTER(T, ...)                                                          \
    T BUILTIN nextafter(T x, T y)                                                  \
    {                                                                              \
        UNSIGNED(T) stepped = AS(UNSIGNED(T), x) + ((x < y) == (x > 0) ? 1 : -1);  \
        T next = pick(x == 0, COPYSIGN(AS(T, (UNSIGNED(T))1), y), AS(T, stepped)); \
        return pick(__builtin_isunordered(x, y), x + y, pick(x == y, y, next));    \
    }

#define TO_INTEGER(T, ...)                     \
    T BUILTIN ceil(T x)                        \
    {                                          \
        return __builtin_elementwise_ceil(x);  \
    }                                          \
    T BUILTIN floor(T x)                       \
    {                                          \
        return FLOOR(x);                       \
    }                                          \
    T BUILTIN trunc(T x)                       \
    {                                          \
        return TRUNC(x);                       \
    }                                          \
    T BUILTIN rint(T x)                        \
    {                                          \
        return RINT(x);                        \
    }                                          \
    T BUILTIN round(T x)                       \
    {                                          \
        return __builtin_elementwise_round(x); \
    }

#define FRACTIONS(space, T)                                                                          \
    T BUILTIN modf(T x, space T *whole)                                                              \
    {                                                                                                \
        *whole = TRUNC(x);                                                                           \
        return COPYSIGN(pick(is_infinite(x), (T)0, x - TRUNC(x)), x);                                \
    }                                                                                                \
    T BUILTIN fract(T x, space T *whole)                                                             \
    {                                                                                                \
        T below_one = AS(T, (UNSIGNED(T))(AS(UNSIGNED(T), (T)1) - 1));                               \
        *whole = FLOOR(x);                                                                           \
        return pick((x == 0) | is_infinite(x), COPYSIGN((T)0, x), at_most(x - FLOOR(x), below_one)); \
    }

/* half.cl has these for half, which needs more precision on the way. */
#define NOT_FOR_HALF(T)                                    \
    T BUILTIN sqrt(T x)                                    \
    {                                                      \
        return SQRT(x);                                    \
    }                                                      \
    T BUILTIN rsqrt(T x)                                   \
    {                                                      \
        return 1 / SQRT(x);                                \
    }                                                      \
    T BUILTIN fma(T x, T y, T z)                           \
    {                                                      \
        return __builtin_elementwise_fma(x, y, z);         \
    }                                                      \
    T BUILTIN degrees(T x)                                 \
    {                                                      \
        return x * (T)(180 / M_PI);                        \
    }                                                      \
    T BUILTIN radians(T x)                                 \
    {                                                      \
        return x * (T)(M_PI / 180);                        \
    }                                                      \
    T BUILTIN smoothstep(T low, T high, T x)               \
    {                                                      \
        T t = clamp((x - low) / (high - low), (T)0, (T)1); \
        return t * t * multiply_add(t, (T) - 2, (T)3);     \
    }

#define DEFINE(T, ...) EXTREMES(T) ARITHMETIC(T) NEXTAFTER(T) TO_INTEGER(T) EACH_WRITABLE_SPACE(FRACTIONS, T)
EACH_FLOAT(DEFINE)
NOT_FOR_HALF(float)
NOT_FOR_HALF(double)
