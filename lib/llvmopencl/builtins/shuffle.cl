/* Shuffles. A result is built from its halves, which keeps each of the many overloads tiny. */
#include "builtins.h"

#define MASK(T, N) PASTE(UNSIGNED(T), N)

#define PAIR(T, M)                                                                         \
    T##2 BUILTIN shuffle(T##M x, MASK(T, 2) mask)                                          \
    {                                                                                      \
        return (T##2)(x[mask.x % M], x[mask.y % M]);                                       \
    }                                                                                      \
    T##2 BUILTIN shuffle2(T##M x, T##M y, MASK(T, 2) mask)                                 \
    {                                                                                      \
        return (T##2)((mask.x & M ? y : x)[mask.x % M], (mask.y & M ? y : x)[mask.y % M]); \
    }

#define FROM_HALVES(T, M, N)                                             \
    T##N BUILTIN shuffle(T##M x, MASK(T, N) mask)                        \
    {                                                                    \
        return (T##N)(shuffle(x, mask.lo), shuffle(x, mask.hi));         \
    }                                                                    \
    T##N BUILTIN shuffle2(T##M x, T##M y, MASK(T, N) mask)               \
    {                                                                    \
        return (T##N)(shuffle2(x, y, mask.lo), shuffle2(x, y, mask.hi)); \
    }

#define FROM_WIDTH(T, M) PAIR(T, M) FROM_HALVES(T, M, 4) FROM_HALVES(T, M, 8) FROM_HALVES(T, M, 16)
#define OF_TYPE(T, ...) FROM_WIDTH(T, 2) FROM_WIDTH(T, 4) FROM_WIDTH(T, 8) FROM_WIDTH(T, 16)
EACH_TYPE(OF_TYPE)
