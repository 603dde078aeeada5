/* Inverse trigonometric functions, in radians and in half turns. `half_turn` is pi or 1. */
#include "real.h"

HELPER real in_units(real radians, real half_turn)
{
    return half_turn == 1 ? radians * R(M_1_PI) : radians;
}

/* For q from 0 to 1. */
HELPER real first_octant(real q, real half_turn)
{
    real z = q * q;
    return in_units(
        multiply_add(
            q * z,
            BY_PRECISION(POLYNOMIAL(z, -0.33333153f, 0.19993766f, -0.14210977f, 0.10665624f, -0.07551271f, 0.04319938f,
                                    -0.016359562f, 0.0029184623f),
                         POLYNOMIAL(z, -0.3333333333333186, 0.19999999999755114, -0.14285714271337815,
                                    0.11111110678814112, -0.09090901236387235, 0.0769221294125401, -0.06665860445947856,
                                    0.05877308238750906, -0.05239234964108474, 0.046739558208990443,
                                    -0.04092653191317945, 0.03406808666712688, -0.025827184619747805,
                                    0.016978448799435376, -0.009184886068113006, 0.003856161154056974,
                                    -0.001164143926139692, 0.00022303941524408677, -2.026039483454206e-05)),
            q),
        half_turn);
}

HELPER real arc_tangent(real x, real half_turn)
{
    real a = ABS(x), angle = first_octant(at_most(a, 1 / a), half_turn);
    return flip(pick(a > 1, half_turn / 2 - angle, angle), bits_of(x));
}

HELPER real direction(real y, real x, real half_turn)
{
    bool is_steep = ABS(y) > ABS(x);
    real angle = first_octant(pick(is_steep, ABS(x), ABS(y)) / pick(is_steep, ABS(y), ABS(x)), half_turn);
    angle = pick(ABS(x) == ABS(y), pick(x == 0, R(0), half_turn / 4), angle);
    angle = pick(is_steep, half_turn / 2 - angle, angle);
    return flip(pick(has_sign(x), half_turn - angle, angle), bits_of(y));
}

/* Returns asin |x| up to |x| = 1/2, and half of acos |x| beyond. */
HELPER real small_arc(real x, real half_turn)
{
    real a = ABS(x), z = at_most(a * a, multiply_add(a, R(-0.5), R(0.5))), s = pick(a > R(0.5), SQRT(z), a);
    return in_units(
        multiply_add(s * z,
                     BY_PRECISION(POLYNOMIAL(z, 0.16666752f, 0.0749531f, 0.045469068f, 0.024185032f, 0.04215814f),
                                  POLYNOMIAL(z, 0.16666666666665414, 0.07500000000335942, 0.04464285682920325,
                                             0.030381959100331805, 0.022371758944246672, 0.017359691117418134,
                                             0.01388537107694825, 0.012168320800577729, 0.006531812424288943,
                                             0.019517844028858113, -0.016208067398032364, 0.03190131060220152)),
                     s),
        half_turn);
}

HELPER real arc_sine(real x, real half_turn)
{
    real arc = small_arc(x, half_turn);
    return flip(pick(ABS(x) > R(0.5), multiply_add(arc, R(-2), half_turn / 2), arc), bits_of(x));
}

HELPER real arc_cosine(real x, real half_turn)
{
    real arc = flip(small_arc(x, half_turn), bits_of(x));
    return pick(ABS(x) > R(0.5), multiply_add(arc, R(2), pick(has_sign(x), half_turn, R(0))), half_turn / 2 - arc);
}

#define IN_UNITS(suffix, half_turn)            \
    real BUILTIN asin##suffix(real x)          \
    {                                          \
        return arc_sine(x, half_turn);         \
    }                                          \
    real BUILTIN acos##suffix(real x)          \
    {                                          \
        return arc_cosine(x, half_turn);       \
    }                                          \
    real BUILTIN atan##suffix(real x)          \
    {                                          \
        return arc_tangent(x, half_turn);      \
    }                                          \
    real BUILTIN atan2##suffix(real y, real x) \
    {                                          \
        return direction(y, x, half_turn);     \
    }
IN_UNITS(, R(M_PI))
IN_UNITS(pi, R(1))
