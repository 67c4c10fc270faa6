// Converts texels on the host. For the formats of typed buffers this gives the bits that the
// lifter's micro-ops do, at the speed that sampling needs.
#include "image/texel.h"

#include <math.h>

#include "base/bits.h"
#include "block.h"

typedef unsigned __int128 Element;

static double srgb_to_linear(double encoded)
{
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

double linear_to_srgb(double linear)
{
    return linear <= 0.0031308 ? linear * 12.92 : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

// The 10- and 11-bit floats are an f16 with no sign and a shorter fraction.
static uint32_t decode_float(uint32_t bits, unsigned width)
{
    if (width == 32)
        return bits;
    uint32_t half = width == 16 ? bits : bits << (15 - width);
    if ((half & 0x7FFF) > 0x7C00)
        return (half & 0x8000) << 16 | 0x7FC00000 | (half & 0x3FF) << 13;
    return f32_bits((float)f16_from_bits(half));
}

static uint32_t decode_channel(uint32_t bits, unsigned width, unsigned number)
{
    double most = (double)low_bits(width), with_sign = (double)sign_extend(bits, width);
    switch (number) {
    case NUMBER_UNORM: return f32_bits((float)(bits / most));
    case NUMBER_SNORM: return f32_bits((float)fmax(with_sign / (double)low_bits(width - 1), -1));
    case NUMBER_USCALED: return f32_bits((float)bits);
    case NUMBER_SSCALED: return f32_bits((float)with_sign);
    case NUMBER_SINT: return sign_extend(bits, width);
    case NUMBER_SNORM_OGL: return f32_bits((float)((2 * with_sign + 1) / most));
    case NUMBER_FLOAT: return width == 8 ? bits : decode_float(bits, width); // 8 is a stencil
    case NUMBER_SRGB: return f32_bits((float)srgb_to_linear(bits / most));
    default: return bits;
    }
}

static void decode_block(TexelFormat format, const uint8_t *bytes, uint32_t (*texels)[4])
{
    BlockTexels decoded;
    block_decode(format.data - DATA_BC1 + 1, format.number == NUMBER_SNORM, bytes, decoded);
    for (unsigned i = 0; i < BLOCK_TEXELS && format.number == NUMBER_SRGB; i++)
        for (unsigned c = 0; c < 3; c++)
            decoded[i][c] = (float)srgb_to_linear(decoded[i][c]);
    memcpy(texels, decoded, sizeof decoded);
}

void texel_decode(TexelFormat format, const uint8_t *bytes, uint32_t (*texels)[4])
{
    if (texel_is_compressed(format)) {
        decode_block(format, bytes, texels);
        return;
    }
    Element element;
    memcpy(&element, bytes, sizeof element);
    int shared_exponent = (int)bit_field(element, 31, 27) - 24;
    uint32_t layout = texel_layout(format);
    for (unsigned c = 0; c < 4; c++) {
        unsigned width = layout >> 8 * c & 0xFF;
        uint32_t bits = element & low_bits(width);
        element >>= width;
        if (!width)
            texels[0][c] = c < 3 ? 0 : texel_is_integer(format) ? 1 : f32_bits(1);
        else if (format.data == DATA_5_9_9_9)
            texels[0][c] = f32_bits(ldexpf((float)bits, shared_exponent));
        else
            texels[0][c] = decode_channel(
                bits, width, c == 3 && format.number == NUMBER_SRGB ? NUMBER_UNORM : format.number);
    }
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
