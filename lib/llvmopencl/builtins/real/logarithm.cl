/* Logarithms and inverse hyperbolic functions. */
#include "logarithm.h"

/* Returns ln(1 + f) - f + addend. */
HELPER real log_tail(real f, real addend)
{
#if REAL_BITS == 32
    return multiply_add(f * f,
                        POLYNOMIAL(f, -0.4999999f, 0.33333945f, -0.2500177f, 0.19962229f, -0.16570497f, 0.14916682f,
                                   -0.14306322f, 0.08735937f),
                        addend);
#else
    real s = f / (2 + f), z = s * s;
    return multiply_add(
        s,
        multiply_add(z,
                     POLYNOMIAL(z, 0.6666666666666735, 0.399999999994094, 0.2857142874367274, 0.22222198430038062,
                                0.181835723381277, 0.15313831312818152, 0.1479828177820416),
                     -f),
        addend);
#endif
}

real BUILTIN log(real x)
{
    struct split parts = split_exponent(x);
    return multiply_add(parts.exponent, R(M_LN2), log_tail(parts.offset, parts.offset));
}

real BUILTIN log2(real x)
{
    struct split parts = split_exponent(x);
    return multiply_add(log_tail(parts.offset, parts.offset), R(M_LOG2E), parts.exponent);
}

real BUILTIN log10(real x)
{
    struct split parts = split_exponent(x);
    real low = multiply_add(log_tail(parts.offset, parts.offset), R(M_LOG10E), parts.exponent * LOG10_2_LOW);
    return multiply_add(parts.exponent, LOG10_2_HIGH, low);
}

real BUILTIN log1p(real x)
{
    real sum = 1 + x, lost = (x - (sum - 1)) / sum;
    struct split parts = split_exponent(sum);
    real low = multiply_add(parts.exponent, LN2_LOW, pick(is_nan(lost), R(0), lost));
    return pick(x == 0, x, multiply_add(parts.exponent, LN2_HIGH, parts.offset + log_tail(parts.offset, low)));
}

/* Returns log1p(argument), or ln 2x once x is so large that the two agree and the argument may have overflowed. */
HELPER real log1p_or_doubled(real argument, real x)
{
    bool is_large = x > R(0x1p60);
    return log1p(pick(is_large, x, argument)) + pick(is_large, R(M_LN2), R(0));
}

real BUILTIN asinh(real x)
{
    real a = ABS(x);
    return flip(log1p_or_doubled(a + a * a / (1 + SQRT(multiply_add(a, a, R(1)))), a), bits_of(x));
}

real BUILTIN acosh(real x)
{
    real above = pick(x < 1, R(NAN), x - 1);
    return log1p_or_doubled(above + SQRT(multiply_add(above, above, 2 * above)), x);
}

real BUILTIN atanh(real x)
{
    real a = ABS(x);
    return flip(R(0.5) * log1p(2 * a / (1 - a)), bits_of(x));
}
