/* Loads and stores of vectors that are aligned only as their elements are. */
#include "builtins.h"

#define LOAD(space, T, N)                                     \
    T##N BUILTIN vload##N(size_t offset, const space T *p)    \
    {                                                         \
        return *(const space loose_##T##N *)(p + offset * N); \
    }
#define STORE(space, T, N)                                       \
    void BUILTIN vstore##N(T##N data, size_t offset, space T *p) \
    {                                                            \
        *(space loose_##T##N *)(p + offset * N) = data;          \
    }

/* A vector of three occupies four. */
#define LOAD_THREE(space, T)                             \
    T##3 BUILTIN vload3(size_t offset, const space T *p) \
    {                                                    \
        p += offset * 3;                                 \
        return (T##3)(p[0], p[1], p[2]);                 \
    }
#define STORE_THREE(space, T)                                  \
    void BUILTIN vstore3(T##3 data, size_t offset, space T *p) \
    {                                                          \
        p += offset * 3;                                       \
        p[0] = data.x;                                         \
        p[1] = data.y;                                         \
        p[2] = data.z;                                         \
    }

#define OF_WIDTH(T, N)                                             \
    typedef T##N loose_##T##N __attribute__((aligned(sizeof(T)))); \
    EACH_SPACE(LOAD, T, N)                                         \
    EACH_WRITABLE_SPACE(STORE, T, N)

#define OF_TYPE(T, ...) \
    OF_WIDTH(T, 2)      \
    OF_WIDTH(T, 4) OF_WIDTH(T, 8) OF_WIDTH(T, 16) EACH_SPACE(LOAD_THREE, T) EACH_WRITABLE_SPACE(STORE_THREE, T)
EACH_TYPE(OF_TYPE)
