/* The argument reduction that logarithms and powers share. */
#pragma once

#include "real.h"

/* x = 2^exponent * (1 + offset), with 1 + offset between the square roots of 1/2 and of 2. Where the logarithm is
 * infinite or NaN, so is the exponent, and the offset is still in that range. */
struct split {
    real exponent, offset;
};

HELPER struct split split_exponent(real x)
{
    real excess = FIRST_WITHOUT_FRACTION + EXPONENT_BIAS;
    if (RARE(is_outside(x, SMALLEST_NORMAL, LARGEST))) {
        real special = pick(x == 0, R(INFINITY), pick(x > 0, -R(INFINITY), R(NAN)));
        excess = pick((x > 0) & (x < 1), excess + FRACTION_BITS, special);
        x *= FIRST_WITHOUT_FRACTION;
    }
    real_bits lowest = bits_of(R(M_SQRT1_2)), shifted = bits_of(x) + (bits_of(1) - lowest);
    return (struct split){from_bits(shifted >> FRACTION_BITS | bits_of(FIRST_WITHOUT_FRACTION)) - excess,
                          from_bits((shifted & FRACTION_MASK) + lowest) - 1};
}
