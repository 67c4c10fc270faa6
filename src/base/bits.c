// Half-precision numbers, for which C11 has no type.
#include "base/bits.h"

#include <math.h>

double f16_from_bits(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                       : exponent == 0 ? ldexp(fraction, -24)
                                       : ldexp(fraction + 1024, exponent - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

uint16_t f16_bits(double value)
{
    unsigned sign = signbit(value) ? 0x8000 : 0;
    double magnitude = fabs(value);
    if (isnan(value))
        return sign | 0x7E00;
    if (magnitude >= 65520)
        return sign | 0x7C00;
    int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
    // The hidden bit, and a carry out of the fraction, add themselves to the exponent field.
    return sign | (((exponent + 14) << 10) + (int)nearbyint(ldexp(magnitude, 10 - exponent)));
}
