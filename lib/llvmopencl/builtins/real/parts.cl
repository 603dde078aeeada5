/* Exact functions that take a number apart: exponents and remainders. */
#include "real.h"

HELPER real made_normal(real x)
{
    return pick(ABS(x) < SMALLEST_NORMAL, x * FIRST_WITHOUT_FRACTION, x);
}

/* For finite x other than zero. */
HELPER int exponent_of(real x)
{
    int field = bits_of(ABS(made_normal(x))) >> FRACTION_BITS;
    return field - (ABS(x) < SMALLEST_NORMAL ? EXPONENT_BIAS + FRACTION_BITS : EXPONENT_BIAS);
}

int BUILTIN ilogb(real x)
{
    int exponent = exponent_of(x);
    return x == 0 ? FP_ILOGB0 : is_nan(x) ? FP_ILOGBNAN : is_infinite(x) ? INT_MAX : exponent;
}

real BUILTIN logb(real x)
{
    return pick(x == 0, -R(INFINITY), pick(ABS(x) <= LARGEST, R(exponent_of(x)), x * x));
}

#define FREXP(space, ...)                                                       \
    real BUILTIN frexp(real x, space int *exponent)                             \
    {                                                                           \
        bool has_exponent = (x != 0) & (ABS(x) <= LARGEST);                     \
        *exponent = (exponent_of(x) + 1) & -has_exponent;                       \
        real_bits kept = bits_of(made_normal(x)) & (SIGN_MASK | FRACTION_MASK); \
        return pick(has_exponent, from_bits(kept | bits_of(R(0.5))), x);        \
    }
EACH_WRITABLE_SPACE(FREXP)

/* Returns the power of two that takes the most out of *n. */
HELPER real take_factor(__private int *n)
{
    int taken = __builtin_elementwise_min(__builtin_elementwise_max(*n, 1 - EXPONENT_BIAS), EXPONENT_BIAS);
    *n -= taken;
    return from_bits((real_bits)(taken + EXPONENT_BIAS) << FRACTION_BITS);
}

/* The strongest factor comes last, so a product that was rounded before it ends as zero anyway. */
real BUILTIN ldexp(real x, int n)
{
    real last = take_factor(&n), second = take_factor(&n), first = take_factor(&n);
    return x * first * second * last;
}

struct division {
    real quotient, remainder;
};

/* Exact for magnitudes whose quotient has a fraction. */
HELPER struct division divide_once(real a, real b)
{
    real quotient = TRUNC(a / b), remainder = pick(a < b, a, __builtin_elementwise_fma(-quotient, b, a));
    return (struct division){pick(remainder < 0, quotient - 1, quotient),
                             pick(remainder < 0, remainder + b, remainder)};
}

/* The quotient is right in its last 8 bits: each step takes out a multiple of 256 b. */
HELPER struct division divide(real a, real b)
{
    while (RARE(a > b * FIRST_WITHOUT_FRACTION)) {
        real aligned = from_bits((bits_of(a) & ~FRACTION_MASK) | (bits_of(made_normal(b)) & FRACTION_MASK));
        a = divide_once(a, aligned * (256 / FIRST_WITHOUT_FRACTION)).remainder;
    }
    return divide_once(a, b);
}

real BUILTIN fmod(real x, real y)
{
    return flip(divide(ABS(x), ABS(y)).remainder, bits_of(x));
}

HELPER real nearest_remainder(real x, real y, __private int *quotient_out)
{
    struct division down = divide(ABS(x), ABS(y));
    int quotient = (int)pick(is_nan(down.remainder), R(0), down.quotient - 128 * TRUNC(down.quotient / 128));
    bool goes_up = (2 * down.remainder > ABS(y)) | ((2 * down.remainder == ABS(y)) & quotient);
    quotient = (quotient + goes_up) & 127;
    *quotient_out = has_sign(x) != has_sign(y) ? -quotient : quotient;
    return flip(pick(goes_up, down.remainder - ABS(y), down.remainder), bits_of(x));
}

real BUILTIN remainder(real x, real y)
{
    int quotient;
    return nearest_remainder(x, y, &quotient);
}

#define REMQUO(space, ...)                                       \
    real BUILTIN remquo(real x, real y, space int *quotient_out) \
    {                                                            \
        int quotient;                                            \
        real remainder = nearest_remainder(x, y, &quotient);     \
        *quotient_out = quotient;                                \
        return remainder;                                        \
    }
EACH_WRITABLE_SPACE(REMQUO)
