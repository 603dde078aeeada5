/* Integer functions, extended bit operations and integer dot products. */
#include "builtins.h"

#define EXTREMES(T)                             \
    T BUILTIN min(T x, T y)                     \
    {                                           \
        return __builtin_elementwise_min(x, y); \
    }                                           \
    T BUILTIN max(T x, T y)                     \
    {                                           \
        return __builtin_elementwise_max(x, y); \
    }                                           \
    T BUILTIN clamp(T x, T low, T high)         \
    {                                           \
        return min(max(x, low), high);          \
    }

#define ARITHMETIC(T)                                           \
    UNSIGNED(T) BUILTIN abs(T x)                                \
    {                                                           \
        return x < 0 ? -(UNSIGNED(T))x : x;                     \
    }                                                           \
    UNSIGNED(T) BUILTIN abs_diff(T x, T y)                      \
    {                                                           \
        return (UNSIGNED(T))max(x, y) - (UNSIGNED(T))min(x, y); \
    }                                                           \
    T BUILTIN add_sat(T x, T y)                                 \
    {                                                           \
        return __builtin_elementwise_add_sat(x, y);             \
    }                                                           \
    T BUILTIN sub_sat(T x, T y)                                 \
    {                                                           \
        return __builtin_elementwise_sub_sat(x, y);             \
    }                                                           \
    T BUILTIN hadd(T x, T y)                                    \
    {                                                           \
        return (x & y) + ((x ^ y) >> 1);                        \
    }                                                           \
    T BUILTIN rhadd(T x, T y)                                   \
    {                                                           \
        return (x | y) - ((x ^ y) >> 1);                        \
    }

#define BIT_FUNCTIONS(T)                                \
    T BUILTIN clz(T x)                                  \
    {                                                   \
        return __builtin_clzg((UNSIGNED(T))x, BITS(T)); \
    }                                                   \
    T BUILTIN ctz(T x)                                  \
    {                                                   \
        return __builtin_ctzg((UNSIGNED(T))x, BITS(T)); \
    }                                                   \
    T BUILTIN popcount(T x)                             \
    {                                                   \
        return __builtin_popcountg((UNSIGNED(T))x);     \
    }                                                   \
    T BUILTIN rotate(T x, T count)                      \
    {                                                   \
        return __builtin_elementwise_fshl(x, x, count); \
    }                                                   \
    T BUILTIN bit_reverse(T x)                          \
    {                                                   \
        return __builtin_elementwise_bitreverse(x);     \
    }

/* In order of type, so that what one kernel needs lies close together. */
#define OF_TYPE(T, ...) EXTREMES(T) ARITHMETIC(T) BIT_FUNCTIONS(T)
EACH_INTEGER(OF_TYPE)

/* A field may be empty or the whole value, and shift counts wrap. */
#define BIT_FIELDS(T, ...)                                                                  \
    UNSIGNED(T) BUILTIN bitfield_extract_unsigned(T base, uint offset, uint count)          \
    {                                                                                       \
        UNSIGNED(T) at_top = (UNSIGNED(T))base << (BITS(T) - offset - count);               \
        return count ? at_top >> (BITS(T) - count) : 0;                                     \
    }                                                                                       \
    SIGNED(T) BUILTIN bitfield_extract_signed(T base, uint offset, uint count)              \
    {                                                                                       \
        SIGNED(T) at_top = (UNSIGNED(T))base << (BITS(T) - offset - count);                 \
        return count ? at_top >> (BITS(T) - count) : 0;                                     \
    }                                                                                       \
    T BUILTIN bitfield_insert(T base, T insert, uint offset, uint count)                    \
    {                                                                                       \
        UNSIGNED(T) mask = count ? HIGHEST(UNSIGNED(T)) >> (BITS(T) - count) << offset : 0; \
        return (base & ~mask) | ((UNSIGNED(T))insert << offset & mask);                     \
    }
EACH_INTEGER(BIT_FIELDS)

/* WIDE has twice the bits of T. */
#define WIDENING(T, WIDE)                                                               \
    T BUILTIN mul_hi(T x, T y)                                                          \
    {                                                                                   \
        return (WIDE)x * (WIDE)y >> BITS(T);                                            \
    }                                                                                   \
    T BUILTIN mad_sat(T x, T y, T z)                                                    \
    {                                                                                   \
        return clamp((WIDE)((WIDE)x * (WIDE)y + z), (WIDE)LOWEST(T), (WIDE)HIGHEST(T)); \
    }                                                                                   \
    WIDE BUILTIN upsample(T high, UNSIGNED(T) low)                                      \
    {                                                                                   \
        return (UNSIGNED(WIDE))high << BITS(T) | low;                                   \
    }
WIDENING(char, short)
WIDENING(uchar, ushort)
WIDENING(short, int)
WIDENING(ushort, uint)
WIDENING(int, long)
WIDENING(uint, ulong)

/* Four 32-bit products vectorise; a 128-bit one does not. */
ulong BUILTIN mul_hi(ulong x, ulong y)
{
    ulong x0 = (uint)x, x1 = x >> 32, y0 = (uint)y, y1 = y >> 32;
    ulong first = x1 * y0 + (x0 * y0 >> 32), second = x0 * y1 + (uint)first;
    return x1 * y1 + (first >> 32) + (second >> 32);
}

long BUILTIN mul_hi(long x, long y)
{
    return mul_hi((ulong)x, (ulong)y) - (x >> 63 & y) - (y >> 63 & x);
}

ulong BUILTIN mad_sat(ulong x, ulong y, ulong z)
{
    return mul_hi(x, y) ? ULONG_MAX : add_sat(x * y, z);
}

long BUILTIN mad_sat(long x, long y, long z)
{
    ulong low = (ulong)x * (ulong)y + (ulong)z;
    long high = mul_hi(x, y) + (z >> 63) + (low < (ulong)z);
    return high == (long)low >> 63 ? low : high < 0 ? LONG_MIN : LONG_MAX;
}

#define MAD_HI(T, ...)                                     \
    T BUILTIN mad_hi(T x, T y, T z)                        \
    {                                                      \
        return (UNSIGNED(T))mul_hi(x, y) + (UNSIGNED(T))z; \
    }
EACH_INTEGER(MAD_HI)

/* Signed arithmetic here tells the vectoriser that an index made this way has a stride. */
#define MULTIPLY_24(T)             \
    T BUILTIN mul24(T x, T y)      \
    {                              \
        return x * y;              \
    }                              \
    T BUILTIN mad24(T x, T y, T z) \
    {                              \
        return x * y + z;          \
    }
MULTIPLY_24(int)
MULTIPLY_24(uint)

#define DOT_PRODUCT(R, A, B, signs)                                      \
    R BUILTIN dot(A x, B y)                                              \
    {                                                                    \
        return x.s0 * y.s0 + x.s1 * y.s1 + x.s2 * y.s2 + x.s3 * y.s3;    \
    }                                                                    \
    R BUILTIN dot_acc_sat(A x, B y, R sum)                               \
    {                                                                    \
        return add_sat(dot(x, y), sum);                                  \
    }                                                                    \
    R BUILTIN dot_4x8packed_##signs##_##R(uint x, uint y)                \
    {                                                                    \
        return dot(AS(A, x), AS(B, y));                                  \
    }                                                                    \
    R BUILTIN dot_acc_sat_4x8packed_##signs##_##R(uint x, uint y, R sum) \
    {                                                                    \
        return dot_acc_sat(AS(A, x), AS(B, y), sum);                     \
    }
DOT_PRODUCT(uint, uchar4, uchar4, uu)
DOT_PRODUCT(int, char4, char4, ss)
DOT_PRODUCT(int, uchar4, char4, us)
DOT_PRODUCT(int, char4, uchar4, su)
