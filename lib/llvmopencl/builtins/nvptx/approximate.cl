/* Maths that the GPU has an instruction for. */
#include "builtins.h"

WEFT_PURE float approximate_exp2(float x) __asm__("llvm.nvvm.ex2.approx.f32");
WEFT_PURE float approximate_log2(float x) __asm__("llvm.nvvm.lg2.approx.f");
WEFT_PURE float approximate_sin(float x) __asm__("llvm.nvvm.sin.approx.f");
WEFT_PURE float approximate_cos(float x) __asm__("llvm.nvvm.cos.approx.f");
WEFT_PURE float approximate_sqrt(float x) __asm__("llvm.nvvm.sqrt.approx.f");
WEFT_PURE float approximate_rsqrt(float x) __asm__("llvm.nvvm.rsqrt.approx.f");
WEFT_PURE float normal_rsqrt(float x) __asm__("llvm.nvvm.rsqrt.approx.ftz.f");
WEFT_PURE float approximate_quotient(float x, float y) __asm__("llvm.nvvm.div.approx.f");

#define NATIVE(name, result)             \
    float BUILTIN native_##name(float x) \
    {                                    \
        return result;                   \
    }
NATIVE(exp2, approximate_exp2(x))
NATIVE(exp, approximate_exp2(x *M_LOG2E_F))
NATIVE(exp10, approximate_exp2(x *(float)(M_LN10 / M_LN2)))
NATIVE(log2, approximate_log2(x))
NATIVE(log, M_LN2_F *approximate_log2(x))
NATIVE(log10, (float)(M_LN2 / M_LN10) * approximate_log2(x))
NATIVE(sin, approximate_sin(x))
NATIVE(cos, approximate_cos(x))
NATIVE(tan, approximate_quotient(approximate_sin(x), approximate_cos(x)))
NATIVE(sqrt, approximate_sqrt(x))
NATIVE(rsqrt, approximate_rsqrt(x))
NATIVE(recip, approximate_quotient(1, x))

#define RELAXED_IS_NATIVE(name)          \
    float BUILTIN RELAXED(name)(float x) \
    {                                    \
        return native_##name(x);         \
    }
RELAXED_IS_NATIVE(exp2)
RELAXED_IS_NATIVE(exp)
RELAXED_IS_NATIVE(log2)
RELAXED_IS_NATIVE(log)
RELAXED_IS_NATIVE(sqrt)
RELAXED_IS_NATIVE(sin)
RELAXED_IS_NATIVE(cos)

float BUILTIN native_divide(float x, float y)
{
    return approximate_quotient(x, y);
}

float BUILTIN native_powr(float x, float y)
{
    return approximate_exp2(y * approximate_log2(x));
}

/* Within 2 ULP, as OpenCL asks. */
float BUILTIN rsqrt(float x)
{
    return approximate_rsqrt(x);
}

/* Correctly rounded. The GPU's own sequence branches to a slow path, which negative values take. */
float BUILTIN sqrt(float x)
{
    bool is_tiny = x < 0x1p-100f;
    float scaled = is_tiny ? x * 0x1p64f : x, inverse = normal_rsqrt(scaled), root = scaled * inverse;
    root = __builtin_elementwise_fma(__builtin_elementwise_fma(-root, root, scaled), 0.5f * inverse, root);
    return x == 0 || x == INFINITY ? x : is_tiny ? root * 0x1p-32f : root;
}

#define EXTREMES(T)                                \
    T BUILTIN fmin(T x, T y)                       \
    {                                              \
        return __builtin_elementwise_minnum(x, y); \
    }                                              \
    T BUILTIN fmax(T x, T y)                       \
    {                                              \
        return __builtin_elementwise_maxnum(x, y); \
    }
EXTREMES(float)
EXTREMES(double)
