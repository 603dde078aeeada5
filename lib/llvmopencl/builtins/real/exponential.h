/* The steps that exponential, hyperbolic, power and error functions share. */
#pragma once

#include "real.h"

/* Holds twice the bias, so that an exponent rounded with it splits into two biased ones. */
#define EXPONENT_ROUNDER (ROUNDER + 2 * EXPONENT_BIAS)
/* Beyond these, 2^x is zero or infinite. */
#define LOWEST_EXPONENT R(-EXPONENT_BIAS - FRACTION_BITS - 2)
#define HIGHEST_EXPONENT R(EXPONENT_BIAS + 2)

/* Returns x * 2^n, given n + EXPONENT_ROUNDER. Two factors reach subnormals and infinity. */
HELPER real scale(real x, real rounded)
{
    real_bits first = bits_of(rounded) << (FRACTION_BITS - 1) & ~FRACTION_MASK;
    real_bits second = (bits_of(rounded) << FRACTION_BITS) - first;
    return x * from_bits(first) * from_bits(second);
}

/* Returns x - n ln 2. */
HELPER real less_multiple_of_ln2(real x, real n)
{
    return multiply_add(n, -LN2_LOW, multiply_add(n, -LN2_HIGH, x));
}

/* For |r| <= 1/2. */
HELPER real exp2_near_zero(real r)
{
    return BY_PRECISION(POLYNOMIAL(r, 1, 0.693147f, 0.24022247f, 0.055507127f, 0.009671308f, 0.0013268832f),
                        POLYNOMIAL(r, 1, 0.6931471805599453, 0.24022650695910108, 0.05550410866482172,
                                   0.009618129107601814, 0.0013333558146548224, 0.00015403530448590257,
                                   1.5252733629876006e-05, 1.3215439126404027e-06, 1.0178162741030625e-07,
                                   7.0731740561166804e-09, 4.438312021460711e-10));
}

/* For x between LOWEST_EXPONENT and HIGHEST_EXPONENT times ln 2. */
HELPER real exp_in_range(real x)
{
    real rounded = multiply_add(x, R(M_LOG2E), EXPONENT_ROUNDER);
    real r = less_multiple_of_ln2(x, rounded - EXPONENT_ROUNDER);
    return scale(BY_PRECISION(POLYNOMIAL(r, 1, 0.9999997f, 0.4999915f, 0.16667645f, 0.041897852f, 0.008289982f),
                              POLYNOMIAL(r, 1, 1.0, 0.5000000000000011, 0.16666666666666463, 0.04166666666652864,
                                         0.008333333333471252, 0.0013888888943759308, 0.00019841269544864005,
                                         2.4801493099001804e-05, 2.7557559194842295e-06, 2.763022329192862e-07,
                                         2.5007111872983055e-08)),
                 rounded);
}

/* The largest argument of quarter_expm1(), at which sinh has overflowed; and one below which expm1 is -1. */
#define HIGHEST_HYPERBOLIC BY_PRECISION(89.6f, 710.6)
#define LOWEST_EXPM1 R(-40)
/* Below this, an odd function with slope 1 is its argument. */
#define NEGLIGIBLE R(0x1p-60)

/* Returns (e^x - 1) / 4, which stays finite wherever sinh does. */
HELPER real quarter_expm1(real x)
{
    real rounder = ROUNDER + (EXPONENT_BIAS - 2), rounded = multiply_add(x, R(M_LOG2E), rounder);
    real r = less_multiple_of_ln2(x, rounded - rounder), power = from_bits(bits_of(rounded) << FRACTION_BITS);
    real tail =
        BY_PRECISION(POLYNOMIAL(r, 0.49999997f, 0.1666655f, 0.041667305f, 0.00836648f, 0.001386859f),
                     POLYNOMIAL(r, 0.5000000000000006, 0.1666666666666665, 0.04166666666657622, 0.008333333333359616,
                                0.0013888888931384838, 0.00019841269771568983, 2.4801505635979835e-05,
                                2.7557368503474514e-06, 2.7625873377741184e-07, 2.506423887712298e-08));
    return multiply_add(power, multiply_add(r * r, tail, r), power - R(0.25));
}
