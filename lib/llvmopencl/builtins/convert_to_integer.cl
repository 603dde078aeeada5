/* Conversions to integer types. */
#include "floating.h"

#define EACH_ROUNDING(F, ...) \
    F(, , __VA_ARGS__)        \
    F(_rtz, , __VA_ARGS__)    \
    F(_rte, RINT, __VA_ARGS__) F(_rtn, FLOOR, __VA_ARGS__) F(_rtp, __builtin_elementwise_ceil, __VA_ARGS__)

/* Each limit of TO, or that of FROM if it is the tighter. */
#define FLOOR_IN(FROM, TO) ((FROM)((long)LOWEST(TO) > (long)LOWEST(FROM) ? (long)LOWEST(TO) : (long)LOWEST(FROM)))
#define CEILING_IN(FROM, TO) \
    ((FROM)((ulong)HIGHEST(TO) < (ulong)HIGHEST(FROM) ? (ulong)HIGHEST(TO) : (ulong)HIGHEST(FROM)))

#define SATURATE_INTEGER(FROM, TO)                                                                                \
    HELPER TO saturate_##TO(FROM x)                                                                               \
    {                                                                                                             \
        return __builtin_elementwise_min(__builtin_elementwise_max(x, FLOOR_IN(FROM, TO)), CEILING_IN(FROM, TO)); \
    }

#define FROM_INTEGER(suffix, round, FROM, TO)     \
    TO BUILTIN convert_##TO##suffix(FROM x)       \
    {                                             \
        return x;                                 \
    }                                             \
    TO BUILTIN convert_##TO##_sat##suffix(FROM x) \
    {                                             \
        return saturate_##TO(x);                  \
    }

/* Where FROM cannot hold the highest integer, it rounds it up, to the first value that is out of range.
 * A narrow result goes by way of int, which is what CPUs convert to. */
#define SATURATE_FLOAT(FROM, TO, digits)                                                  \
    HELPER TO truncate_##TO(FROM x)                                                       \
    {                                                                                     \
        return BITS(TO) < 32 ? (TO)(int)x : (TO)x;                                        \
    }                                                                                     \
    HELPER TO saturate_##TO(FROM x)                                                       \
    {                                                                                     \
        FROM low = LOWEST(TO), high = (FROM)HIGHEST(TO), raised = x > low ? x : low;      \
        if (IS_SIGNED(TO))                                                                \
            raised = pick(is_nan(x), (FROM)0, raised);                                    \
        TO in_range = truncate_##TO(BITS(TO) <= digits ? at_most(raised, high) : raised); \
        return BITS(TO) > digits && x >= high ? HIGHEST(TO) : in_range;                   \
    }

#define FROM_FLOAT(suffix, round, FROM, WIDE, TO) \
    TO BUILTIN convert_##TO##suffix(FROM x)       \
    {                                             \
        return truncate_##TO(round((WIDE)x));     \
    }                                             \
    TO BUILTIN convert_##TO##_sat##suffix(FROM x) \
    {                                             \
        return saturate_##TO(round((WIDE)x));     \
    }

#define BETWEEN_INTEGERS(FROM, TO) SATURATE_INTEGER(FROM, TO) EACH_ROUNDING(FROM_INTEGER, FROM, TO)

#define CONVERSIONS_TO(TO)                        \
    SATURATE_FLOAT(float, TO, FLT_MANT_DIG)       \
    SATURATE_FLOAT(double, TO, DBL_MANT_DIG)      \
    EACH_ROUNDING(FROM_FLOAT, float, float, TO)   \
    EACH_ROUNDING(FROM_FLOAT, double, double, TO) \
    EACH_ROUNDING(FROM_FLOAT, half, float, TO)    \
    EACH_INTEGER(BETWEEN_INTEGERS, TO)
CONVERSIONS_TO(char)
CONVERSIONS_TO(uchar)
CONVERSIONS_TO(short)
CONVERSIONS_TO(ushort)
CONVERSIONS_TO(int)
CONVERSIONS_TO(uint)
CONVERSIONS_TO(long)
CONVERSIONS_TO(ulong)
