/* Relational functions. Truth is 1 in a scalar and all ones in a vector's component. */
#include "floating.h"

#define TEST(T, name, parameters, condition)     \
    int BUILTIN name parameters                  \
    {                                            \
        return condition;                        \
    }                                            \
    SIGNED(T) BUILTIN COMPONENT(name) parameters \
    {                                            \
        return -(SIGNED(T))(condition);          \
    }

#define TESTS(T, smallest_normal)                                                  \
    TEST(T, isequal, (T x, T y), x == y)                                           \
    TEST(T, isnotequal, (T x, T y), x != y)                                        \
    TEST(T, isgreater, (T x, T y), x > y)                                          \
    TEST(T, isgreaterequal, (T x, T y), x >= y)                                    \
    TEST(T, isless, (T x, T y), x < y)                                             \
    TEST(T, islessequal, (T x, T y), x <= y)                                       \
    TEST(T, islessgreater, (T x, T y), __builtin_islessgreater(x, y))              \
    TEST(T, isordered, (T x, T y), !__builtin_isunordered(x, y))                   \
    TEST(T, isunordered, (T x, T y), __builtin_isunordered(x, y))                  \
    TEST(T, isfinite, (T x), ABS(x) < (T)INFINITY)                                 \
    TEST(T, isinf, (T x), is_infinite(x))                                          \
    TEST(T, isnan, (T x), is_nan(x))                                               \
    TEST(T, isnormal, (T x), (ABS(x) >= smallest_normal) & (ABS(x) < (T)INFINITY)) \
    TEST(T, signbit, (T x), has_sign(x))
TESTS(float, FLT_MIN)
TESTS(double, DBL_MIN)
TESTS(half, HALF_MIN)

#define SELECT(T, C)                                      \
    T BUILTIN select(T no, T yes, C condition)            \
    {                                                     \
        return condition ? yes : no;                      \
    }                                                     \
    T BUILTIN COMPONENT(select)(T no, T yes, C condition) \
    {                                                     \
        return (SIGNED(T))condition < 0 ? yes : no;       \
    }

#define SELECTIONS(T, ...)                                                                        \
    SELECT(T, SIGNED(T))                                                                          \
    SELECT(T, UNSIGNED(T))                                                                        \
    T BUILTIN bitselect(T no, T yes, T mask)                                                      \
    {                                                                                             \
        UNSIGNED(T) a = AS(UNSIGNED(T), no), b = AS(UNSIGNED(T), yes), m = AS(UNSIGNED(T), mask); \
        return AS(T, (UNSIGNED(T))(a ^ ((a ^ b) & m)));                                           \
    }
EACH_TYPE(SELECTIONS)

#define REDUCTION(T, name, operator)            \
    int BUILTIN name(T x)                       \
    {                                           \
        return x < 0;                           \
    }                                           \
    int BUILTIN name(T##2 x)                    \
    {                                           \
        return name(x.s0) operator name(x.s1);  \
    }                                           \
    int BUILTIN name(T##3 x)                    \
    {                                           \
        return name(x.s01) operator name(x.s2); \
    }                                           \
    int BUILTIN name(T##4 x)                    \
    {                                           \
        return name(x.lo operator x.hi);        \
    }                                           \
    int BUILTIN name(T##8 x)                    \
    {                                           \
        return name(x.lo operator x.hi);        \
    }                                           \
    int BUILTIN name(T##16 x)                   \
    {                                           \
        return name(x.lo operator x.hi);        \
    }
EACH_SIGNED(REDUCTION, any, |)
EACH_SIGNED(REDUCTION, all, &)
