// Encodes a texel. This gives the bits that the lifter's micro-ops do.
#include "image/encode.h"

#include <math.h>

#include "base/bits.h"

// The 10- and 11-bit floats are an f16 with no sign and a shorter fraction, and are truncated.
static uint32_t encode_float(uint32_t bits, unsigned width, TexelRules rules)
{
    double x = f32_from_bits(bits);
    if (width == 32)
        return bits;
    uint32_t half = f16_bits(x) | (isnan(x) ? bits >> 13 & 0x3FF : 0);
    if (width > 15 && isnan(x) && rules.keeps_nan_bits)
        return (bits >> 16 & 0x8000) | 0x7C00 | MAX(bits >> 13 & 0x3FF, 1);
    if (width > 15)
        return half - (rules.truncates_halves && fabs(f16_from_bits(half)) > fabs(x));
    half &= 0x7FFF;
    return x < 0 ? 0 : (half - (f16_from_bits(half) > fabs(x))) >> (15 - width);
}

static uint32_t encode_channel(uint32_t bits, unsigned width, unsigned number, TexelRules rules)
{
    double x = isnan(f32_from_bits(bits)) ? 0 : f32_from_bits(bits);
    double most = (double)low_bits(width), most_signed = (double)low_bits(width - 1);
    switch (number) {
    case NUMBER_FLOAT: return encode_float(bits, width, rules);
    case NUMBER_UNORM: return llrint(fmin(fmax(x, 0), 1) * most);
    case NUMBER_SRGB: return llrint(linear_to_srgb(fmin(fmax(x, 0), 1)) * most);
    case NUMBER_SNORM:
    case NUMBER_SNORM_OGL:
        return (width == 2 && rules.rounds_two_bits_away ? llround : llrint)(fmin(fmax(x, -1), 1) *
                                                                             most_signed);
    case NUMBER_USCALED: return (int64_t)fmin(fmax(x, 0), most);
    case NUMBER_SSCALED: return (int64_t)fmin(fmax(x, -most_signed - 1), most_signed);
    case NUMBER_SINT: return (int64_t)fmin(fmax((int32_t)bits, -most_signed - 1), most_signed);
    default: return (int64_t)fmin(bits, most);
    }
}

void texel_encode(TexelFormat format, TexelRules rules, const uint32_t channels[4],
                  uint8_t bytes[TEXEL_MAX_BYTES])
{
    unsigned __int128 element = 0;
    for (unsigned c = texel_channels(format); c-- > 0;) {
        unsigned width = texel_layout(format) >> 8 * c & 0xFF;
        unsigned number = c == 3 && format.number == NUMBER_SRGB ? NUMBER_UNORM : format.number;
        element = element << width |
                  (encode_channel(channels[c], width, number, rules) & low_bits(width));
    }
    memcpy(bytes, &element, sizeof element);
}
