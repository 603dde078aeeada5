/* Geometric functions. */
#include "real.h"

/* Below this a sum of squares has lost accuracy. RESCUE scales a vector whose sum is too small or has overflowed. */
#define SMALLEST_SUM BY_PRECISION(0x1p-100f, 0x1p-900)
#define RESCUE BY_PRECISION(0x1p100f, 0x1p600)

typedef PASTE(REAL, 2) real2;
typedef PASTE(REAL, 3) real3;
typedef PASTE(REAL, 4) real4;

real BUILTIN dot(real a, real b)
{
    return a * b;
}

real BUILTIN dot(real2 a, real2 b)
{
    return multiply_add(a.y, b.y, a.x * b.x);
}

real BUILTIN dot(real3 a, real3 b)
{
    return multiply_add(a.z, b.z, dot(a.xy, b.xy));
}

real BUILTIN dot(real4 a, real4 b)
{
    return multiply_add(a.w, b.w, dot(a.xyz, b.xyz));
}

/* Not fused, so that the product of a vector with itself is zero. */
real3 BUILTIN cross(real3 a, real3 b)
{
    return a.yzx * b.zxy - a.zxy * b.yzx;
}

real4 BUILTIN cross(real4 a, real4 b)
{
    return (real4)(cross(a.xyz, b.xyz), 0);
}

real BUILTIN length(real x)
{
    return ABS(x);
}

real BUILTIN distance(real a, real b)
{
    return ABS(a - b);
}

real BUILTIN normalize(real x)
{
    return pick(ABS(x) > 0, COPYSIGN(R(1), x), x);
}

#define OF_VECTORS(V)                                                                      \
    real BUILTIN length(V v)                                                               \
    {                                                                                      \
        real sum = dot(v, v), unit = 1;                                                    \
        if (RARE(is_outside(sum, SMALLEST_SUM, LARGEST))) {                                \
            unit = pick(sum < 1, 1 / RESCUE, RESCUE);                                      \
            v *= pick(sum < 1, RESCUE, 1 / RESCUE);                                        \
            sum = dot(v, v);                                                               \
        }                                                                                  \
        return SQRT(sum) * unit;                                                           \
    }                                                                                      \
    real BUILTIN distance(V a, V b)                                                        \
    {                                                                                      \
        return length(a - b);                                                              \
    }                                                                                      \
    HELPER V normalize_extreme(V v, bool is_tiny)                                          \
    {                                                                                      \
        V scaled = v * pick(is_tiny, RESCUE, 1 / RESCUE);                                  \
        bool has_infinity = is_infinite(dot(scaled, scaled));                              \
        scaled = has_infinity ? COPYSIGN(ABS(v) == R(INFINITY) ? (V)1 : (V)0, v) : scaled; \
        real factor = rsqrt(at_least(dot(scaled, scaled), SMALLEST_NORMAL));               \
        /* Scaling down first would lose small components. */                              \
        bool scales_last = !is_tiny && !has_infinity;                                      \
        return (scales_last ? v : scaled) * factor * pick(scales_last, 1 / RESCUE, R(1));  \
    }                                                                                      \
    V BUILTIN normalize(V v)                                                               \
    {                                                                                      \
        real sum = dot(v, v);                                                              \
        V unit = v * rsqrt(sum);                                                           \
        if (RARE(is_outside(sum, SMALLEST_SUM, LARGEST)))                                  \
            unit = normalize_extreme(v, sum < 1);                                          \
        return unit;                                                                       \
    }
OF_VECTORS(real2)
OF_VECTORS(real3)
OF_VECTORS(real4)

real BUILTIN hypot(real x, real y)
{
    return pick(is_infinite(x) || is_infinite(y), R(INFINITY), length((real2)(x, y)));
}

#if REAL_BITS == 32
#define FAST(V)                                                  \
    real BUILTIN fast_length(V v)                                \
    {                                                            \
        return SQRT(dot(v, v));                                  \
    }                                                            \
    real BUILTIN fast_distance(V a, V b)                         \
    {                                                            \
        return fast_length(a - b);                               \
    }                                                            \
    V BUILTIN fast_normalize(V v)                                \
    {                                                            \
        return v * rsqrt(pick(dot(v, v) == 0, R(1), dot(v, v))); \
    }
FAST(real)
FAST(real2)
FAST(real3)
FAST(real4)
#endif
