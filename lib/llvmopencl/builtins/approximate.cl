/* The native_ and half_ functions, and what relaxed maths uses. The native ones are about as accurate as a GPU's. */
#define REAL_BITS 32
#include "real/real.h"

/* Subnormal results are zero. */
float BUILTIN RELAXED(exp2)(float x)
{
    x = at_most(at_least(x, -127.0f), 128.0f);
    float n = FLOOR(x), power = from_bits(bits_of(n + (ROUNDER + EXPONENT_BIAS)) << FRACTION_BITS);
    return power * POLYNOMIAL(x - n, 1, 0.6931525f, 0.24015263f, 0.055836555f, 0.008972529f, 0.0018856885f);
}

float BUILTIN RELAXED(exp)(float x)
{
    return RELAXED(exp2)(x * M_LOG2E_F);
}

float BUILTIN RELAXED(exp10)(float x)
{
    return RELAXED(exp2)(x * (float)(M_LN10 / M_LN2));
}

HELPER float part_of_turn(float radians)
{
    float turns = radians * (M_1_PI_F / 2);
    return turns - RINT(turns);
}

float BUILTIN RELAXED(sin)(float x)
{
    float turn = part_of_turn(x);
    return turn * POLYNOMIAL(turn * turn, 6.2831836f, -41.341465f, 81.59696f, -76.586f, 41.22531f, -12.295834f);
}

float BUILTIN RELAXED(cos)(float x)
{
    float turn = part_of_turn(x);
    return POLYNOMIAL(turn * turn, 1, -19.739206f, 64.939186f, -85.45117f, 60.174927f, -25.991901f, 6.5594573f);
}

#define SINCOS(space, ...)                                      \
    float BUILTIN RELAXED(sincos)(float x, space float *cosine) \
    {                                                           \
        *cosine = RELAXED(cos)(x);                              \
        return RELAXED(sin)(x);                                 \
    }
EACH_WRITABLE_SPACE(SINCOS)

#define UNARY(name, native, exact)       \
    float BUILTIN native_##name(float x) \
    {                                    \
        return native;                   \
    }                                    \
    float BUILTIN half_##name(float x)   \
    {                                    \
        return exact;                    \
    }
UNARY(exp, RELAXED(exp)(x), RELAXED(exp)(x))
UNARY(exp2, RELAXED(exp2)(x), RELAXED(exp2)(x))
UNARY(exp10, RELAXED(exp10)(x), RELAXED(exp10)(x))
UNARY(sin, RELAXED(sin)(x), sin(x))
UNARY(cos, RELAXED(cos)(x), cos(x))
UNARY(tan, RELAXED(sin)(x) / RELAXED(cos)(x), tan(x))
UNARY(log, log(x), log(x))
UNARY(log2, log2(x), log2(x))
UNARY(log10, log10(x), log10(x))
UNARY(sqrt, SQRT(x), SQRT(x))
UNARY(rsqrt, rsqrt(x), rsqrt(x))
UNARY(recip, 1 / x, 1 / x)

#define BINARY(name, result)                      \
    float BUILTIN native_##name(float x, float y) \
    {                                             \
        return result;                            \
    }                                             \
    float BUILTIN half_##name(float x, float y)   \
    {                                             \
        return result;                            \
    }
BINARY(divide, x / y)
BINARY(powr, RELAXED(exp2)(y *log2(x)))
