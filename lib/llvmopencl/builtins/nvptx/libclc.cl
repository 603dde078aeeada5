/* The GPU's maths library. This file alone is compiled for NVPTX, and linked with libclc. */
#define FROM_LIBCLC(name)                                                   \
    __attribute__((noinline)) float __weft_lanewise_##name##_f32(float x)   \
    {                                                                       \
        return name(x);                                                     \
    }                                                                       \
    __attribute__((noinline)) double __weft_lanewise_##name##_f64(double x) \
    {                                                                       \
        return name(x);                                                     \
    }
FROM_LIBCLC(sin)
FROM_LIBCLC(cos)
FROM_LIBCLC(tan)
FROM_LIBCLC(lgamma)
