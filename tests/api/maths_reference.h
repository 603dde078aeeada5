/* The maths built-ins as the specification defines them, in long double, with its error bounds. */
#pragma once

#include <limits.h>
#include <math.h>

struct arguments {
    long double x, y;
    int n;
};

struct maths_function {
    const char *expression; /* Of x, y and int n. It may write to r, which is like x, and to int q. */
    long double (*reference)(struct arguments);
    float ulps, half_ulps; /* 0.5 is correctly rounded. */
    bool either_zero;
};

static long double sine_of_half_turns(long double x)
{
    long double r = remainderl(x, 2);
    r = fabsl(r) > 0.5L ? copysignl(1, r) - r : r;
    return r == 0 ? copysignl(0, x) : sinl(r * M_PIl);
}

static long double cosine_of_half_turns(long double x)
{
    return sinl((0.5L - fabsl(remainderl(x, 2))) * M_PIl);
}

static long double positive_power(long double x, long double y)
{
    bool undefined = x < 0 || isunordered(x, y) || (y == 0 && (x == 0 || isinf(x))) || (x == 1 && isinf(y));
    return undefined ? NAN : powl(fabsl(x), y);
}

static long double root(long double x, int n)
{
    if (n == 0 || (x < 0 && n % 2 == 0))
        return NAN;
    return copysignl(powl(fabsl(x), 1.0L / n), n % 2 ? x : 1);
}

static long double low_quotient(long double x, long double y)
{
    if (isnan(remainderl(x, y)))
        return 0;
    long double rest = fmodl(x, 128 * y);
    return isinf(y) ? 0 : fmodl(rintl((rest - remainderl(rest, y)) / y), 128);
}

static long double gamma_sign(long double x)
{
    return x <= 0 && x == floorl(x) ? 0 : x < 0 && fmodl(floorl(x), 2) != 0 ? -1 : 1;
}

static long double extreme(long double x, long double y, long double order, long double tie)
{
    return order > 0 ? x : order < 0 ? y : tie;
}

/* Name, OpenCL C, reference, bound for float and double, bound for half, and whether a zero's sign is open. */
#define MATHS_FUNCTIONS(F)                                                                                \
    F(acos, "acos(x)", acosl(a.x), 4, 2, false)                                                           \
    F(acosh, "acosh(x)", acoshl(a.x), 4, 2, false)                                                        \
    F(acospi, "acospi(x)", acosl(a.x) / M_PIl, 5, 2, false)                                               \
    F(asin, "asin(x)", asinl(a.x), 4, 2, false)                                                           \
    F(asinh, "asinh(x)", asinhl(a.x), 4, 2, false)                                                        \
    F(asinpi, "asinpi(x)", asinl(a.x) / M_PIl, 5, 2, false)                                               \
    F(atan, "atan(x)", atanl(a.x), 5, 2, false)                                                           \
    F(atan2, "atan2(x, y)", atan2l(a.x, a.y), 6, 2, false)                                                \
    F(atan2pi, "atan2pi(x, y)", atan2l(a.x, a.y) / M_PIl, 6, 2, false)                                    \
    F(atanh, "atanh(x)", atanhl(a.x), 5, 2, false)                                                        \
    F(atanpi, "atanpi(x)", atanl(a.x) / M_PIl, 5, 2, false)                                               \
    F(cbrt, "cbrt(x)", cbrtl(a.x), 2, 2, false)                                                           \
    F(ceil, "ceil(x)", ceill(a.x), 0, 0, false)                                                           \
    F(cos, "cos(x)", cosl(a.x), 4, 2, false)                                                              \
    F(cosh, "cosh(x)", coshl(a.x), 4, 2, false)                                                           \
    F(cospi, "cospi(x)", cosine_of_half_turns(a.x), 4, 2, false)                                          \
    F(erf, "erf(x)", erfl(a.x), 16, 4, false)                                                             \
    F(erfc, "erfc(x)", erfcl(a.x), 16, 4, false)                                                          \
    F(exp, "exp(x)", expl(a.x), 3, 2, false)                                                              \
    F(exp10, "exp10(x)", exp10l(a.x), 3, 2, false)                                                        \
    F(exp2, "exp2(x)", exp2l(a.x), 3, 2, false)                                                           \
    F(expm1, "expm1(x)", expm1l(a.x), 3, 2, false)                                                        \
    F(fdim, "fdim(x, y)", fdiml(a.x, a.y), 0.5F, 0.5F, false)                                             \
    F(floor, "floor(x)", floorl(a.x), 0, 0, false)                                                        \
    F(fma, "fma(x, y, x)", fmal(a.x, a.y, a.x), 0.5F, 0.5F, false)                                        \
    F(fmax, "fmax(x, y)", fmaxl(a.x, a.y), 0, 0, true)                                                    \
    F(fmin, "fmin(x, y)", fminl(a.x, a.y), 0, 0, true)                                                    \
    F(fmod, "fmod(x, y)", fmodl(a.x, a.y), 0, 0, false)                                                   \
    F(fract, "fract(x, &r)", isinf(a.x) || a.x == 0 ? copysignl(0, a.x) : a.x - floorl(a.x), 1, 1, false) \
    F(frexp, "frexp(x, &q)", frexpl(a.x, &a.n), 0, 0, false)                                              \
    F(frexp_exponent, "frexp(x, &q), q", isfinite(a.x) && a.x != 0 ? ilogbl(a.x) + 1 : 0, 0, 0, false)    \
    F(hypot, "hypot(x, y)", hypotl(a.x, a.y), 4, 2, false)                                                \
    F(ilogb, "ilogb(x)", isnan(a.x) ? INT_MAX : ilogbl(a.x), 0, 0, false)                                 \
    F(ldexp, "ldexp(x, n)", ldexpl(a.x, a.n), 0.5F, 0.5F, false)                                          \
    F(lgamma, "lgamma(fmin(fabs(x), 60000))", lgammal(fminl(fabsl(a.x), 60000)), 16, 4, false)            \
    F(lgamma_sign, "lgamma_r(x, &q), q", gamma_sign(a.x), 0, 0, false)                                    \
    F(log, "log(x)", logl(a.x), 3, 2, false)                                                              \
    F(log10, "log10(x)", log10l(a.x), 3, 2, false)                                                        \
    F(log1p, "log1p(x)", log1pl(a.x), 2, 2, false)                                                        \
    F(log2, "log2(x)", log2l(a.x), 3, 2, false)                                                           \
    F(logb, "logb(x)", logbl(a.x), 0, 0, false)                                                           \
    F(maxmag, "maxmag(x, y)", extreme(a.x, a.y, fabsl(a.x) - fabsl(a.y), fmaxl(a.x, a.y)), 0, 0, true)    \
    F(minmag, "minmag(x, y)", extreme(a.x, a.y, fabsl(a.y) - fabsl(a.x), fminl(a.x, a.y)), 0, 0, true)    \
    F(modf, "modf(x, &r)", modfl(a.x, &a.y), 0, 0, false)                                                 \
    F(pow, "pow(x, y)", powl(a.x, a.y), 16, 4, false)                                                     \
    F(pown, "pown(x, n)", powl(a.x, a.n), 16, 4, false)                                                   \
    F(powr, "powr(x, y)", positive_power(a.x, a.y), 16, 4, false)                                         \
    F(remainder, "remainder(x, y)", remainderl(a.x, a.y), 0, 0, false)                                    \
    F(remquo_quotient, "remquo(x, y, &q), q % 128", low_quotient(a.x, a.y), 0, 0, true)                   \
    F(rint, "rint(x)", rintl(a.x), 0, 0, false)                                                           \
    F(rootn, "rootn(x, n)", root(a.x, a.n), 16, 4, false)                                                 \
    F(round, "round(x)", roundl(a.x), 0, 0, false)                                                        \
    F(rsqrt, "rsqrt(x)", 1 / sqrtl(a.x), 2, 1, false)                                                     \
    F(sin, "sin(x)", sinl(a.x), 4, 2, false)                                                              \
    F(sincos_cosine, "sincos(x, &r), r", cosl(a.x), 4, 2, false)                                          \
    F(sinh, "sinh(x)", sinhl(a.x), 4, 2, false)                                                           \
    F(sinpi, "sinpi(x)", sine_of_half_turns(a.x), 4, 2, false)                                            \
    F(sqrt, "sqrt(x)", sqrtl(a.x), 0.5F, 0.5F, false)                                                     \
    F(tan, "tan(x)", tanl(a.x), 5, 2, false)                                                              \
    F(tanh, "tanh(x)", tanhl(a.x), 5, 2, false)                                                           \
    F(tanpi, "tanpi(x)", sine_of_half_turns(a.x) / cosine_of_half_turns(a.x), 6, 2, false)                \
    F(tgamma, "tgamma(x)", tgammal(a.x), 16, 4, false)                                                    \
    F(trunc, "trunc(x)", truncl(a.x), 0, 0, false)

#define DEFINE_REFERENCE(name, expression, reference, ...)  \
    static long double reference_##name(struct arguments a) \
    {                                                       \
        return reference;                                   \
    }
MATHS_FUNCTIONS(DEFINE_REFERENCE)

#define LIST_FUNCTION(name, expression, reference, ...) {expression, reference_##name, __VA_ARGS__},
static const struct maths_function maths_functions[] = {MATHS_FUNCTIONS(LIST_FUNCTION)};
