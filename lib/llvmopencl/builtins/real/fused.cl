/* Stands in for a fused multiply-add on CPUs that have none. The sum may be rounded twice. */
#include "real.h"

real FUSED(real x, real y, real z)
{
#if REAL_BITS == 32
    return (double)x * y + z;
#else
    real_bits upper_half = ~(real_bits)0 << 27;
    real x_high = from_bits(bits_of(x) & upper_half), x_low = x - x_high;
    real y_high = from_bits(bits_of(y) & upper_half), y_low = y - y_high;
    real product = x * y;
    real excess = product - x_high * y_high - x_high * y_low - x_low * y_high - x_low * y_low;
    return product + z - excess;
#endif
}
