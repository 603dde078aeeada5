/* Each file in this folder is compiled twice: with `real` as float, and as double. */
#pragma once

#include "floating.h"

#if REAL_BITS == 32
#define REAL float
#define BY_PRECISION(single, twice) single
#else
#define REAL double
#define BY_PRECISION(single, twice) twice
#endif

typedef REAL real;
typedef UNSIGNED(REAL) real_bits;

#define R(constant) ((real)(constant))
#define FRACTION_BITS BY_PRECISION(23, 52)
#define FRACTION_MASK (((real_bits)1 << FRACTION_BITS) - 1)
#define SIGN_MASK ((real_bits)1 << (REAL_BITS - 1))
#define EXPONENT_BIAS BY_PRECISION(127, 1023)
#define SMALLEST_NORMAL BY_PRECISION(FLT_MIN, DBL_MIN)
#define LARGEST BY_PRECISION(FLT_MAX, DBL_MAX)
/* From here on every value is an integer. Also the factor that makes every subnormal normal. */
#define FIRST_WITHOUT_FRACTION R((real_bits)1 << FRACTION_BITS)
/* Adding this rounds a small value to an integer, which the sum then holds in its lowest bits. */
#define ROUNDER (R(1.5) * FIRST_WITHOUT_FRACTION)

/* Logarithms of 2 in two parts. The first is short enough to multiply any exponent exactly. */
#define LN2_HIGH BY_PRECISION(0x1.62e4p-1f, 0x1.62e42fefa3p-1)
#define LN2_LOW BY_PRECISION(0x1.7f7d1cp-20f, 0x1.3de6af278ece6p-42)
#define LOG10_2_HIGH BY_PRECISION(0x1.344p-2f, 0x1.34413509f7p-2)
#define LOG10_2_LOW BY_PRECISION(0x1.3509f8p-18f, 0x1.3fde623e2566bp-43)

/* x * y + z with the product not rounded, for finding rounding errors. This is fma() where that is an instruction. */
#define FUSED BY_PRECISION(__weft_fused_f32, __weft_fused_f64)
WEFT_PURE real FUSED(real x, real y, real z);

/* A function of the target's maths library, within 1 ULP on the CPU. */
#define LIBRARY(name) PASTE(__weft_lanewise_##name, BY_PRECISION(_f32, _f64))

HELPER real_bits bits_of(real x)
{
    return AS(real_bits, x);
}

HELPER real from_bits(real_bits bits)
{
    return AS(real, bits);
}

/* Negates x if the top bit of `sign` is set. */
HELPER real flip(real x, real_bits sign)
{
    return from_bits(bits_of(x) ^ (sign & SIGN_MASK));
}

/* Whether x is a NaN or outside [low, high], both positive. */
HELPER bool is_outside(real x, real low, real high)
{
    return bits_of(x) - bits_of(low) > bits_of(high) - bits_of(low);
}

HELPER real horner(real x, const real *coefficients, int count, int step)
{
    int last = (count - 1) / step * step;
    real sum = coefficients[last];
#pragma unroll
    for (int i = last - step; i >= 0; i -= step)
        sum = multiply_add(sum, x, coefficients[i]);
    return sum;
}

/* A long polynomial is summed as two chains that run side by side. */
HELPER real polynomial(real x, const real *coefficients, int count)
{
    if (count < 9)
        return horner(x, coefficients, count, 1);
    real odd = horner(x * x, coefficients + 1, count - 1, 2), even = horner(x * x, coefficients + 2, count - 2, 2);
    return multiply_add(multiply_add(even, x, odd), x, coefficients[0]);
}

/* Coefficients run from the constant term up. All are minimax fits over the range that their caller reduces to. */
#define POLYNOMIAL(x, ...) \
    polynomial(x, (const real[]){__VA_ARGS__}, sizeof((const real[]){__VA_ARGS__}) / sizeof(real))
