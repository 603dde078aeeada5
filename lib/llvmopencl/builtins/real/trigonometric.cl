/* Sines, cosines and tangents. Calls with one argument share all their work but the last few steps. */
#include "real.h"

/* Three terms of pi/2 reduce arguments up to here accurately. */
#define LARGEST_REDUCIBLE BY_PRECISION(0x1p19f, 0x1p32)

WEFT_PURE real LIBRARY(sin)(real x);
WEFT_PURE real LIBRARY(cos)(real x);
WEFT_PURE real LIBRARY(tan)(real x);

/* An angle as a count of quarter turns, of which the last two bits hold, and the sine and cosine of the rest. */
struct angle {
    real_bits quarters;
    real sine, cosine;
};

HELPER struct angle make_angle(real rounded_quarters, real r)
{
    real z = r * r;
    return (struct angle){
        bits_of(rounded_quarters),
        r * BY_PRECISION(POLYNOMIAL(z, 1, -0.16666651f, 0.008331924f, -0.00019483936f),
                         POLYNOMIAL(z, 1, -0.1666666666666663, 0.008333333333321842, -0.00019841269829360504,
                                    2.7557313539287948e-06, -2.5050734516171838e-08, 1.589544076207466e-10)),
        BY_PRECISION(POLYNOMIAL(z, 1, -0.49999848f, 0.041653585f, -0.001356355f),
                     POLYNOMIAL(z, 1, -0.4999999999999941, 0.04166666666648719, -0.0013888888870535066,
                                2.48015786287728e-05, -2.755523907631608e-07, 2.063043793525029e-09))};
}

/* The terms have one sign, which keeps that of a zero. */
HELPER struct angle from_radians(real x)
{
    real rounded = multiply_add(x, R(M_2_PI), ROUNDER), n = rounded - ROUNDER;
    real r = FUSED(n, BY_PRECISION(-0x1.921fb4p0f, -0x1.921fb54442d18p0), x);
    r = FUSED(n, BY_PRECISION(-0x1.4442dp-24f, -0x1.1a62633145c06p-54), r);
    return make_angle(rounded, multiply_add(n, BY_PRECISION(-0x1.846988p-48f, -0x1.c1cd129024e08p-107), r));
}

HELPER struct angle from_half_turns(real x)
{
    x = multiply_add(RINT(x / 2), R(-2), x);
    real rounded = multiply_add(x, R(2), ROUNDER);
    return make_angle(rounded, multiply_add(rounded - ROUNDER, R(-0.5), x) * R(M_PI));
}

HELPER bool is_odd(struct angle angle)
{
    return has_sign(from_bits(angle.quarters << (REAL_BITS - 1)));
}

HELPER real sine(struct angle angle)
{
    return flip(pick(is_odd(angle), angle.cosine, angle.sine), angle.quarters << (REAL_BITS - 2));
}

HELPER real cosine(struct angle angle)
{
    return flip(pick(is_odd(angle), angle.sine, angle.cosine), (angle.quarters + 1) << (REAL_BITS - 2));
}

HELPER real tangent(struct angle angle)
{
    return pick(is_odd(angle), -angle.cosine, angle.sine) / pick(is_odd(angle), angle.sine, angle.cosine);
}

/* The sums are made first, so that LLVM can share them between calls. */
#define OF_RADIANS(name, function)               \
    real BUILTIN name(real x)                    \
    {                                            \
        real result = function(from_radians(x)); \
        if (RARE(ABS(x) > LARGEST_REDUCIBLE))    \
            result = LIBRARY(name)(x);           \
        return result;                           \
    }
OF_RADIANS(sin, sine)
OF_RADIANS(cos, cosine)
OF_RADIANS(tan, tangent)

#define SINCOS(space, ...)                              \
    real BUILTIN sincos(real x, space real *cosine_out) \
    {                                                   \
        struct angle angle = from_radians(x);           \
        real s = sine(angle), c = cosine(angle);        \
        if (RARE(ABS(x) > LARGEST_REDUCIBLE)) {         \
            s = LIBRARY(sin)(x);                        \
            c = LIBRARY(cos)(x);                        \
        }                                               \
        *cosine_out = c;                                \
        return s;                                       \
    }
EACH_WRITABLE_SPACE(SINCOS)

/* Adding zero makes a zero positive. */
real BUILTIN sinpi(real x)
{
    return flip(sine(from_half_turns(ABS(x))) + 0, bits_of(x));
}

real BUILTIN cospi(real x)
{
    return cosine(from_half_turns(x)) + 0;
}

real BUILTIN tanpi(real x)
{
    struct angle angle = from_half_turns(ABS(x));
    return flip((sine(angle) + 0) / (cosine(angle) + 0), bits_of(x));
}
