/* Exponential and hyperbolic functions. */
#include "exponential.h"

real BUILTIN exp(real x)
{
    return exp_in_range(at_most(at_least(x, LOWEST_EXPONENT * R(M_LN2)), HIGHEST_EXPONENT * R(M_LN2)));
}

real BUILTIN exp2(real x)
{
    x = at_most(at_least(x, LOWEST_EXPONENT), HIGHEST_EXPONENT);
    real rounded = x + EXPONENT_ROUNDER;
    return scale(exp2_near_zero(x - (rounded - EXPONENT_ROUNDER)), rounded);
}

real BUILTIN exp10(real x)
{
    x = at_most(at_least(x, LOWEST_EXPONENT * R(M_LN2 / M_LN10)), HIGHEST_EXPONENT * R(M_LN2 / M_LN10));
    real rounded = multiply_add(x, R(M_LN10 / M_LN2), EXPONENT_ROUNDER), n = rounded - EXPONENT_ROUNDER;
    real r = multiply_add(n, -LOG10_2_LOW, multiply_add(n, -LOG10_2_HIGH, x));
    return scale(
        BY_PRECISION(POLYNOMIAL(r, 1, 2.3025844f, 2.650904f, 2.0347981f, 1.1777582f, 0.5365594f),
                     POLYNOMIAL(r, 1, 2.302585092994046, 2.650949055239202, 2.034678592293344, 1.1712551489094236,
                                0.5393829292229398, 0.20699584939357973, 0.06808936260907036, 0.019597626026870846,
                                0.005014025812374002, 0.0011574543521589986, 0.00024048606322722035)),
        rounded);
}

real BUILTIN expm1(real x)
{
    return pick(ABS(x) < NEGLIGIBLE, x, 4 * quarter_expm1(at_most(at_least(x, LOWEST_EXPM1), HIGHEST_HYPERBOLIC)));
}

real BUILTIN sinh(real x)
{
    real quarter = quarter_expm1(at_most(ABS(x), HIGHEST_HYPERBOLIC));
    real magnitude = 2 * quarter + quarter / (2 * quarter + R(0.5));
    return pick(ABS(x) < NEGLIGIBLE, x, flip(magnitude, bits_of(x)));
}

real BUILTIN cosh(real x)
{
    real half_exp = multiply_add(quarter_expm1(at_most(ABS(x), HIGHEST_HYPERBOLIC)), R(2), R(0.5));
    return half_exp + R(0.25) / half_exp;
}

real BUILTIN tanh(real x)
{
    real quarter = quarter_expm1(at_most(2 * ABS(x), -LOWEST_EXPM1));
    return flip(quarter / (quarter + R(0.5)), bits_of(x));
}
