/* Maths on half, computed in float. Each macro declares the float overload that its own definition would hide. */
#include "floating.h"

#define UNARY(name)                        \
    float BUILTIN WEFT_PURE name(float x); \
    half BUILTIN name(half x)              \
    {                                      \
        return name((float)x);             \
    }
#define BINARY(name, Y, WIDE_Y)                      \
    float BUILTIN WEFT_PURE name(float x, WIDE_Y y); \
    half BUILTIN name(half x, Y y)                   \
    {                                                \
        return name((float)x, (WIDE_Y)y);            \
    }
#define EACH_OF_FOUR(F, a, b, c, d) F(a) F(b) F(c) F(d)

EACH_OF_FOUR(UNARY, exp, exp2, exp10, expm1)
EACH_OF_FOUR(UNARY, log, log2, log10, log1p)
EACH_OF_FOUR(UNARY, sin, sinpi, sinh, asin)
EACH_OF_FOUR(UNARY, cos, cospi, cosh, acos)
EACH_OF_FOUR(UNARY, tan, tanpi, tanh, atan)
EACH_OF_FOUR(UNARY, asinh, acosh, atanh, logb)
EACH_OF_FOUR(UNARY, asinpi, acospi, atanpi, cbrt)
EACH_OF_FOUR(UNARY, erf, erfc, tgamma, lgamma)
EACH_OF_FOUR(UNARY, sqrt, rsqrt, degrees, radians)
BINARY(atan2, half, float)
BINARY(atan2pi, half, float)
BINARY(hypot, half, float)
BINARY(fmod, half, float)
BINARY(remainder, half, float)
BINARY(pow, half, float)
BINARY(powr, half, float)
BINARY(pown, int, int)
BINARY(rootn, int, int)
BINARY(ldexp, int, int)

int BUILTIN WEFT_PURE ilogb(float x);
int BUILTIN ilogb(half x)
{
    return ilogb((float)x);
}

float BUILTIN WEFT_PURE smoothstep(float low, float high, float x);
half BUILTIN smoothstep(half low, half high, half x)
{
    return smoothstep((float)low, (float)high, (float)x);
}

/* A double holds the sum so nearly that rounding it again does no harm; a float does not. */
half BUILTIN fma(half x, half y, half z)
{
    return convert_half(multiply_add((double)x, (double)y, (double)z));
}

#define WITH_POINTERS(space, ...)                                \
    float BUILTIN frexp(float x, space int *exponent);           \
    half BUILTIN frexp(half x, space int *exponent)              \
    {                                                            \
        return frexp((float)x, exponent);                        \
    }                                                            \
    float BUILTIN lgamma_r(float x, space int *sign);            \
    half BUILTIN lgamma_r(half x, space int *sign)               \
    {                                                            \
        return lgamma_r((float)x, sign);                         \
    }                                                            \
    float BUILTIN remquo(float x, float y, space int *quotient); \
    half BUILTIN remquo(half x, half y, space int *quotient)     \
    {                                                            \
        return remquo((float)x, (float)y, quotient);             \
    }                                                            \
    half BUILTIN sincos(half x, space half *cosine)              \
    {                                                            \
        *cosine = cos(x);                                        \
        return sin(x);                                           \
    }
EACH_WRITABLE_SPACE(WITH_POINTERS)

#define GEOMETRIC(N)                                                \
    float BUILTIN WEFT_PURE dot(float##N a, float##N b);            \
    half BUILTIN dot(half##N a, half##N b)                          \
    {                                                               \
        return dot(convert_float##N(a), convert_float##N(b));       \
    }                                                               \
    half BUILTIN length(half##N v)                                  \
    {                                                               \
        return SQRT(dot(convert_float##N(v), convert_float##N(v))); \
    }                                                               \
    float BUILTIN WEFT_PURE distance(float##N a, float##N b);       \
    half BUILTIN distance(half##N a, half##N b)                     \
    {                                                               \
        return distance(convert_float##N(a), convert_float##N(b));  \
    }                                                               \
    float##N BUILTIN WEFT_PURE normalize(float##N v);               \
    half##N BUILTIN normalize(half##N v)                            \
    {                                                               \
        return convert_half##N(normalize(convert_float##N(v)));     \
    }
EACH_OF_FOUR(GEOMETRIC, , 2, 3, 4)

#define CROSS(N)                                                                 \
    float##N BUILTIN WEFT_PURE cross(float##N a, float##N b);                    \
    half##N BUILTIN cross(half##N a, half##N b)                                  \
    {                                                                            \
        return convert_half##N(cross(convert_float##N(a), convert_float##N(b))); \
    }
CROSS(3)
CROSS(4)
