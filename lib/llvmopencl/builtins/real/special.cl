/* Error and gamma functions. */
#include "exponential.h"

WEFT_PURE real LIBRARY(lgamma)(real x);

real BUILTIN erf(real x)
{
    real limit = BY_PRECISION(3.92f, 5.93), a = at_most(ABS(x), limit), z = a * a;
#if REAL_BITS == 32
    real ratio =
        POLYNOMIAL(z, 1.12837917f, 0.189866455f, 0.0526776103f, 0.003742292f, 0.000284329375f, 2.05401452e-06f) /
        POLYNOMIAL(z, 1, 0.501597708f, 0.113886009f, 0.0149229012f, 0.00115680415f, 3.81031242e-05f);
#else
    real ratio =
        POLYNOMIAL(z, 1.1283791670955126, 0.2201032156271602, 0.06610871985997645, 0.00688566396906978,
                   0.0008552835257596654, 5.689724771584809e-05, 3.89766041461755e-06, 1.693006873158001e-07,
                   6.753702369165334e-09, 1.717695740582766e-10, 3.3347437165583138e-12, 2.2277965008100766e-14,
                   1.5729609046097386e-17) /
        POLYNOMIAL(z, 1, 0.5283947294008554, 0.13471890401410205, 0.021978613016336107, 0.002563486488083125,
                   0.00022595488147766497, 1.548696830356188e-05, 8.342878894324561e-07, 3.512051420856835e-08,
                   1.1233868930754705e-09, 2.5468170750030718e-11, 3.3191321974067095e-13, 8.85773381648756e-16);
#endif
    return flip(at_most(multiply_add(a, ratio, pick(a == limit, R(1), R(0))), R(1)), bits_of(x));
}

/* The polynomial is erfc(a) e^(a^2) (a + centre), over a variable that maps all positive a into [-1, 1]. */
real BUILTIN erfc(real x)
{
    real a = at_most(ABS(x), BY_PRECISION(10.1f, 27.3)), centre = BY_PRECISION(2, 3);
    real inverse = 1 / (a + centre), t = (a - centre) * inverse, square = a * a;
    real factor =
        inverse *
        BY_PRECISION(POLYNOMIAL(t, 1.0215827f, -0.6871608f, 0.27947026f, -0.036436673f, -0.021488314f, 0.006441449f,
                                0.0029898428f, -0.00075831846f, -0.00046900337f),
                     POLYNOMIAL(t, 1.0740069070883398, -0.8833944531698839, 0.5902283571040848, -0.31046726190057383,
                                0.11952776128792787, -0.026827234623305756, -0.0012124166381141464,
                                0.003034061973985652, -0.0005483095887232044, -0.00027677756998178375,
                                0.0001075609103024831, 3.0396611215302158e-05, -1.7468608794235238e-05,
                                -4.7439351070310344e-06, 2.7614012726647785e-06, 9.875696626442153e-07,
                                -4.0345084796586016e-07, -2.1838736059968614e-07, 4.4033648345735955e-08,
                                3.857979298653503e-08, -1.747583352061067e-09, -3.3569308986576606e-09));
    real tail = multiply_add(FUSED(-a, a, square), factor, factor) * exp_in_range(-square);
    return pick(a < NEGLIGIBLE, R(1), pick(has_sign(x), 2 - tail, tail));
}

HELPER int sign_of_gamma(real x)
{
    bool is_negative = (x < 0) & (FLOOR(x) != 2 * FLOOR(FLOOR(x) / 2));
    return x <= 0 && FLOOR(x) == x ? 0 : is_negative ? -1 : 1;
}

/* Stirling's formula with a fitted series, from 2 up. The power is applied in halves, as only the result may overflow.
 */
real BUILTIN tgamma(real x)
{
    real a = at_most(ABS(x), BY_PRECISION(43.0f, 190.0)), b = pick(a < 2, a + 2, a), u = 1 / b;
    real half_power = powr(b, multiply_add(b, R(0.5), R(-0.25)));
    real rest =
        BY_PRECISION(
            POLYNOMIAL(u, 2.5066283f, 0.20888495f, 0.008724232f, -0.006907924f, 0.00013330657f, 0.00093421014f),
            POLYNOMIAL(u, 2.5066282746310007, 0.20888568955248038, 0.008703570409990168, -0.006721091164585766,
                       -0.0005751789027170094, 0.001964853836859726, 0.00018048924614186057, -0.001535462969902346,
                       0.00020154680020366178, 0.0004959777179278211, 0.006198080243958266, -0.022292238626970093,
                       0.03771019899466617, -0.03758477515539107, 0.021421734851047623, -0.005436500466519687)) *
        half_power * exp_in_range(-b);
    if (has_sign(x)) {
        real reflected = -R(M_PI) * pick(a < 2, a + 1, u) / half_power / (sinpi(-x) * rest);
        return pick((x < 0) & (FLOOR(x) == x), R(NAN), reflected);
    }
    real gamma = rest / pick(a < 2, multiply_add(a, a, a), R(1)) * half_power;
    return pick(FLOOR(x) == x, RINT(gamma), gamma);
}

real BUILTIN lgamma(real x)
{
    return LIBRARY(lgamma)(x);
}

#define LGAMMA_R(space, ...)                       \
    real BUILTIN lgamma_r(real x, space int *sign) \
    {                                              \
        *sign = sign_of_gamma(x);                  \
        return lgamma(x);                          \
    }
EACH_WRITABLE_SPACE(LGAMMA_R)
