// Converts texels on the host. For the formats of typed buffers this gives the bits that the
// lifter's micro-ops do, at the speed that sampling needs.
#include "image/texel.h"

#include <math.h>

#include "base/bits.h"
#include "block.h"

typedef unsigned __int128 Element;

static float srgb_to_linear(double encoded, TexelRules rules)
{
    double linear = encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
    int exponent;
    double fraction = frexp(linear, &exponent);
    return (float)(rules.rounds_srgb ? ldexp(nearbyint(fraction * 256), exponent - 8) : linear);
}

double linear_to_srgb(double linear)
{
    return linear <= 0.0031308 ? linear * 12.92 : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

// The 10- and 11-bit floats are an f16 with no sign and a shorter fraction.
static uint32_t decode_float(uint32_t bits, unsigned width, TexelRules rules)
{
    if (width == 32)
        return bits;
    uint32_t half = width == 16 ? bits : bits << (15 - width);
    if ((half & 0x7FFF) > 0x7C00)
        return (half & 0x8000) << 16 | (rules.keeps_nan_bits ? 0x7F800000 : 0x7FC00000) |
               (half & 0x3FF) << 13;
    return f32_bits((float)f16_from_bits(half));
}

static float decode_6e4(uint32_t bits)
{
    int exponent = (int)bits >> 6;
    return ldexpf((float)((bits & 63) + (exponent ? 64 : 0)), MAX(exponent, 1) - 7 - 6);
}

static uint32_t decode_channel(uint32_t bits, unsigned width, unsigned number, TexelRules rules)
{
    double most = (double)low_bits(width), with_sign = (double)sign_extend(bits, width);
    switch (number) {
    case NUMBER_UNORM: return f32_bits((float)(bits / most));
    case NUMBER_SNORM: return f32_bits((float)fmax(with_sign / (double)low_bits(width - 1), -1));
    case NUMBER_USCALED: return f32_bits((float)bits);
    case NUMBER_SSCALED: return f32_bits((float)with_sign);
    case NUMBER_SINT: return sign_extend(bits, width);
    case NUMBER_SNORM_OGL: return f32_bits((float)((2 * with_sign + 1) / most));
    case NUMBER_FLOAT:
        return width == 8 ? bits : decode_float(bits, width, rules); // 8 is a stencil
    case NUMBER_SRGB: return f32_bits(srgb_to_linear(bits / most, rules));
    case NUMBER_6E4: return f32_bits(decode_6e4(bits));
    default: return bits;
    }
}

static void decode_block(TexelFormat format, TexelRules rules, const uint8_t *bytes,
                         uint32_t (*texels)[4])
{
    BlockTexels decoded;
    block_decode(format.data - DATA_BC1 + 1, format.number == NUMBER_SNORM, rules.blends_bytes,
                 bytes, decoded);
    for (unsigned i = 0; i < BLOCK_TEXELS && format.number == NUMBER_SRGB; i++)
        for (unsigned c = 0; c < 3; c++)
            decoded[i][c] = srgb_to_linear(decoded[i][c], rules);
    memcpy(texels, decoded, sizeof decoded);
}

static void decode_texel(TexelFormat format, TexelRules rules, const uint8_t *bytes,
                         uint32_t texel[4])
{
    Element element;
    memcpy(&element, bytes, sizeof element);
    int shared_exponent = (int)bit_field(element, 31, 27) - 24;
    uint32_t layout = texel_layout(format);
    for (unsigned c = 0; c < 4; c++) {
        unsigned width = layout >> 8 * c & 0xFF;
        uint32_t bits = element & low_bits(width);
        element >>= width;
        bool is_plain_alpha = c == 3 && format.number >= NUMBER_SRGB;
        if (!width)
            texel[c] = c < 3 ? 0 : texel_is_integer(format) ? 1 : f32_bits(1);
        else if (format.data == DATA_5_9_9_9)
            texel[c] = f32_bits(ldexpf((float)bits, shared_exponent));
        else
            texel[c] =
                decode_channel(bits, width, is_plain_alpha ? NUMBER_UNORM : format.number, rules);
    }
}

void texel_decode(TexelFormat format, TexelRules rules, const uint8_t *bytes, uint32_t (*texels)[4])
{
    bool compressed = texel_is_compressed(format);
    if (compressed)
        decode_block(format, rules, bytes, texels);
    else
        decode_texel(format, rules, bytes, texels[0]);
    unsigned channels = rules.repeats_channels ? texel_channels(format) : 4;
    for (unsigned c = channels; c < 4; c++)
        for (unsigned i = 0; i < (compressed ? BLOCK_TEXELS : 1); i++)
            texels[i][c] = texels[i][c - channels];
}

static uint32_t encode_channel(uint8_t byte, unsigned width, unsigned number)
{
    double fraction = byte / 255.0;
    if (width == 8)
        return byte;
    switch (number) {
    case NUMBER_UNORM: return llround(fraction * (double)low_bits(width));
    case NUMBER_SNORM:
    case NUMBER_SNORM_OGL: return llround(fraction * (double)low_bits(width - 1));
    case NUMBER_FLOAT:
        return width == 32 ? f32_bits((float)fraction)
                           : (uint32_t)f16_bits(fraction) >> (15 - MIN(width, 15));
    default: return MIN(byte, low_bits(width));
    }
}

void texel_from_pixel(TexelFormat format, const uint8_t pixel[4], uint8_t bytes[TEXEL_MAX_BYTES])
{
    Element element = 0;
    for (unsigned c = texel_channels(format); c-- > 0;) {
        unsigned width = texel_layout(format) >> 8 * c & 0xFF;
        element = element << width | encode_channel(pixel[c], width, format.number);
    }
    memcpy(bytes, &element, sizeof element);
}
