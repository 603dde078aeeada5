/* Powers and roots. */
#include "exponential.h"
#include "logarithm.h"

#define TWICE_LOG2E_HIGH R(2 * M_LOG2E)
#define TWICE_LOG2E_LOW BY_PRECISION(0x1.4ae0cp-25f, 0x1.777d0ffda0d24p-55)

/* log2 x as high + low, with more bits than `rough` has. Only `rough` is meaningful when infinite. */
struct wide_log {
    real rough, high, low;
};

/* From the series of 2 atanh s, where s = f / (2 + f). */
HELPER struct wide_log wide_log2(real x)
{
    struct split parts = split_exponent(x);
    real f = parts.offset, inverse = 1 / (2 + f), s = f * inverse, z = s * s;
    real s_error = FUSED(-s, f, multiply_add(s, R(-2), f)) * inverse;
    real tail = s_error * multiply_add(z, TWICE_LOG2E_HIGH, TWICE_LOG2E_HIGH);
    real high = multiply_add(s, TWICE_LOG2E_HIGH, parts.exponent);
    real lost = FUSED(s, TWICE_LOG2E_HIGH, parts.exponent - high);
#if REAL_BITS == 32
    tail = multiply_add(s, POLYNOMIAL(z, TWICE_LOG2E_LOW, 0.9617983f, 0.5767494f, 0.4310936f), tail);
#else
    /* Larger exponents magnify errors more, so the cubic term joins the high part. */
    real cubic = 0.9617966939259756, cube = s * z;
    real linear = high;
    high = multiply_add(cube, cubic, linear);
    lost += FUSED(cube, cubic, linear - high);
    tail = multiply_add(
        s,
        multiply_add(z * z,
                     POLYNOMIAL(z, 0.5770780163556546, 0.4121985830824382, 0.32059890348080483, 0.2623076173507357,
                                0.2219872390323213, 0.19118948938059546, 0.190928543080623),
                     TWICE_LOG2E_LOW),
        tail);
#endif
    return (struct wide_log){high + tail, high, lost + tail};
}

/* Returns 2^(y * logarithm), where y = high + low. */
HELPER real raise(struct wide_log logarithm, real high, real low, bool has_low)
{
    real estimate = high * logarithm.rough, bounded = at_most(at_least(estimate, LOWEST_EXPONENT), HIGHEST_EXPONENT);
    real rounded = bounded + EXPONENT_ROUNDER;
    real r = multiply_add(high, logarithm.low, FUSED(high, logarithm.high, EXPONENT_ROUNDER - rounded));
    if (has_low)
        r = multiply_add(low, logarithm.rough, r);
    return scale(exp2_near_zero(pick(__builtin_islessgreater(estimate, bounded), R(0), r)), rounded);
}

real BUILTIN powr(real x, real y)
{
    return raise(wide_log2(x), y, 0, false);
}

/* Squares and cubes are how pow is most often used, and with such a constant y nothing else of it is left. */
HELPER real square_or_cube(real x, bool is_cube)
{
    return x * x * pick(is_cube, x, R(1));
}

/* Makes pow(x, y) from powr(|x|, y). */
HELPER real with_any_base(real power, real x, real y)
{
    bool is_product = ABS(y - R(2.5)) == R(0.5);
    if (RARE(is_product | has_sign(x) | is_nan(power))) {
        bool is_integer = TRUNC(y) == y, is_odd = is_integer & (TRUNC(y / 2) != y / 2);
        power = pick((y == 0) | (x == 1) | ((x == -1) & is_integer), R(1), power);
        power = pick((x < 0) & (x >= -LARGEST) & !is_integer, R(NAN), pick(is_odd, flip(power, bits_of(x)), power));
        power = pick(is_product, square_or_cube(x, y == 3), power);
    }
    return power;
}

real BUILTIN pow(real x, real y)
{
    return with_any_base(powr(ABS(x), y), x, y);
}

#if REAL_BITS == 32
real BUILTIN RELAXED(powr)(real x, real y)
{
    return native_powr(x, y);
}

real BUILTIN RELAXED(pow)(real x, real y)
{
    return with_any_base(native_powr(ABS(x), y), x, y);
}
#endif

real BUILTIN pown(real x, int n)
{
    if ((n == 2) | (n == 3))
        return square_or_cube(x, n == 3);
    /* A float cannot hold every int. */
    real lost = R(n & 255) - (R(n) - R(n & ~255));
    real power = raise(wide_log2(ABS(x)), n, lost, REAL_BITS == 32);
    return pick(n == 0, R(1), pick(n & 1, flip(power, bits_of(x)), power));
}

real BUILTIN rootn(real x, int n)
{
    real high = 1 / R(n), root = raise(wide_log2(ABS(x)), high, FUSED(-high, n, 1) * high, true);
    return pick(n & 1, flip(root, bits_of(x)), pick((n == 0) | (x < 0), R(NAN), root));
}

/* An estimate for the fraction times 2^rest, where `rest` is -1, 0 or 1, and then one step of Halley's method. */
real BUILTIN cbrt(real x)
{
    struct split parts = split_exponent(ABS(x));
    real rounded = multiply_add(parts.exponent, R(1.0 / 3), ROUNDER);
    real rest = multiply_add(rounded - ROUNDER, R(-3), parts.exponent);
    real cube = (1 + parts.offset) * POLYNOMIAL(rest, 1, 0.75, 0.25);
    real root = POLYNOMIAL(rest, 1, 0.2331102620, 0.0268107879) *
                BY_PRECISION(POLYNOMIAL(parts.offset, 0.99988353f, 0.33871102f, -0.10735576f),
                             POLYNOMIAL(parts.offset, 0.9999990145117543, 0.3333203301390562, -0.11096409930243505,
                                        0.06228718692473321, -0.04478247595605014, 0.02695792286661355));
    real square = root * root, missing = multiply_add(FUSED(-root, root, square), root, FUSED(-square, root, cube));
    root = multiply_add(root, missing / multiply_add(2 * square, root, cube), root);
    root = from_bits(bits_of(root) + (bits_of(rounded) << FRACTION_BITS));
    return pick(is_nan(rest), x, flip(root, bits_of(x)));
}
