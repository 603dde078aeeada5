/* Conversions to floating-point types. Each rounds to the nearest value, sees on which side of the argument that
 * fell, and steps once if it is the wrong one. */
#include "floating.h"

enum rounding { TO_NEAREST, TO_ZERO, UP, DOWN, TO_ODD };

#define CORRECT(T, ...)                                                                                  \
    HELPER T correct(T nearest, bool is_above, bool is_below, enum rounding rounding)                    \
    {                                                                                                    \
        bool is_negative = has_sign(nearest);                                                            \
        bool is_outer = is_negative ? is_below : is_above, is_inner = is_negative ? is_above : is_below; \
        UNSIGNED(T) bits = AS(UNSIGNED(T), nearest);                                                     \
        switch (rounding) {                                                                              \
        case TO_NEAREST: break;                                                                          \
        case TO_ZERO: bits -= is_outer; break;                                                           \
        case UP: bits += is_below ? (is_negative ? -1 : 1) : 0; break;                                   \
        case DOWN: bits += is_above ? (is_negative ? 1 : -1) : 0; break;                                 \
        case TO_ODD: bits = (bits - is_outer) | is_outer | is_inner; break;                              \
        }                                                                                                \
        return AS(T, bits);                                                                              \
    }
EACH_FLOAT(CORRECT)

#define BETWEEN_FLOATS(FROM, TO)                                                                        \
    HELPER TO to_##TO(FROM x, enum rounding rounding)                                                   \
    {                                                                                                   \
        TO nearest = x;                                                                                 \
        return BITS(TO) >= BITS(FROM) ? nearest : correct(nearest, nearest > x, nearest < x, rounding); \
    }
EACH_FLOAT(BETWEEN_FLOATS, float)
EACH_FLOAT(BETWEEN_FLOATS, double)
BETWEEN_FLOATS(half, half)
BETWEEN_FLOATS(float, half)

/* Rounding to odd keeps all that a second rounding needs to know. */
HELPER half to_half(double x, enum rounding rounding)
{
    return to_half(to_float(x, TO_ODD), rounding);
}

/* The highest integer is rounded up, out of its type's range. */
#define FROM_INTEGER(FROM, TO, digits)                                                      \
    HELPER TO to_##TO(FROM x, enum rounding rounding)                                       \
    {                                                                                       \
        TO nearest = x;                                                                     \
        if (BITS(FROM) <= digits)                                                           \
            return nearest;                                                                 \
        bool is_beyond = nearest >= (TO)HIGHEST(FROM);                                      \
        FROM back = pick(is_beyond, (TO)0, nearest);                                        \
        return correct(nearest, is_beyond | (back > x), !is_beyond & (back < x), rounding); \
    }
EACH_INTEGER(FROM_INTEGER, float, FLT_MANT_DIG)
EACH_INTEGER(FROM_INTEGER, double, DBL_MANT_DIG)

/* An integer that a float cannot hold is far beyond every half. */
#define INTEGER_TO_HALF(FROM, ...)                      \
    HELPER half to_half(FROM x, enum rounding rounding) \
    {                                                   \
        return to_half((float)x, rounding);             \
    }
EACH_INTEGER(INTEGER_TO_HALF)

#define CONVERSIONS(FROM, TO)             \
    TO BUILTIN convert_##TO(FROM x)       \
    {                                     \
        return to_##TO(x, TO_NEAREST);    \
    }                                     \
    TO BUILTIN convert_##TO##_rte(FROM x) \
    {                                     \
        return to_##TO(x, TO_NEAREST);    \
    }                                     \
    TO BUILTIN convert_##TO##_rtz(FROM x) \
    {                                     \
        return to_##TO(x, TO_ZERO);       \
    }                                     \
    TO BUILTIN convert_##TO##_rtp(FROM x) \
    {                                     \
        return to_##TO(x, UP);            \
    }                                     \
    TO BUILTIN convert_##TO##_rtn(FROM x) \
    {                                     \
        return to_##TO(x, DOWN);          \
    }
EACH_TYPE(CONVERSIONS, float)
EACH_TYPE(CONVERSIONS, double)
EACH_TYPE(CONVERSIONS, half)
