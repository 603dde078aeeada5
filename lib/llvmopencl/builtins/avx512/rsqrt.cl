/* AVX-512 estimates to 14 bits, subnormals included, so one Newton step is enough. AVX2's estimate needs so much
 * repair that a square root and a division are as fast. */
#include "floating.h"

WEFT_PURE float __weft_lanewise_estimate_rsqrt(float x);

float BUILTIN rsqrt(float x)
{
    float estimate = __weft_lanewise_estimate_rsqrt(x), error = multiply_add(-x * estimate, estimate, 1.0f);
    /* For zero and infinity the estimate is exact and the error is a NaN. */
    return multiply_add(0.5f * estimate, error < 1 ? error : 1, estimate);
}
