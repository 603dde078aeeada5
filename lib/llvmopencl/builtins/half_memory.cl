/* Loads and stores that convert from and to half. The aligned forms give a vector of three the room of four. */
#include "builtins.h"

#define ROOM(N) (sizeof(half##N) / sizeof(half))

#define LOAD_VECTOR(N, space)                                           \
    float##N BUILTIN vload_half##N(size_t offset, const space half *p)  \
    {                                                                   \
        return __builtin_convertvector(vload##N(offset, p), float##N);  \
    }                                                                   \
    float##N BUILTIN vloada_half##N(size_t offset, const space half *p) \
    {                                                                   \
        return vload_half##N(0, p + offset * ROOM(N));                  \
    }

#define LOADS(space, ...)                                        \
    float BUILTIN vload_half(size_t offset, const space half *p) \
    {                                                            \
        return p[offset];                                        \
    }                                                            \
    EACH_VECTOR_WIDTH(LOAD_VECTOR, space)
EACH_SPACE(LOADS)

#define STORE_VECTOR(N, space, T, rounding)                                         \
    void BUILTIN vstore_half##N##rounding(T##N data, size_t offset, space half *p)  \
    {                                                                               \
        vstore##N(convert_half##N##rounding(data), offset, p);                      \
    }                                                                               \
    void BUILTIN vstorea_half##N##rounding(T##N data, size_t offset, space half *p) \
    {                                                                               \
        vstore_half##N##rounding(data, 0, p + offset * ROOM(N));                    \
    }

#define STORES(space, T, rounding)                                           \
    void BUILTIN vstore_half##rounding(T data, size_t offset, space half *p) \
    {                                                                        \
        p[offset] = convert_half##rounding(data);                            \
    }                                                                        \
    EACH_VECTOR_WIDTH(STORE_VECTOR, space, T, rounding)

#define WITH_ROUNDING(rounding) \
    EACH_WRITABLE_SPACE(STORES, float, rounding) EACH_WRITABLE_SPACE(STORES, double, rounding)
WITH_ROUNDING()
WITH_ROUNDING(_rte)
WITH_ROUNDING(_rtz)
WITH_ROUNDING(_rtp)
WITH_ROUNDING(_rtn)
