// The formats of images: those of typed buffers, and sRGB, depth and compressed ones besides.
#pragma once

#include <stdbool.h>

#include "image/format.h"
#include "isa/target.h"

// Further data and number formats, by GCN's numbers.
enum {
    DATA_8_24 = DATA_FORMAT_COUNT,
    DATA_24_8,
    DATA_X24_8_32,
    DATA_5_9_9_9 = 34,
    DATA_BC1, // and so on
    DATA_BC5 = DATA_BC1 + 4,
    DATA_BC6, // whose UNORM and SNORM mean unsigned and signed floats
    DATA_BC7,
    NUMBER_SRGB = 9,
    NUMBER_6E4 = 16, // only a unified number has it: 4 bits of exponent over 6, with no infinity
};

// Unified numbers. The other three packed formats of 16 bits follow 5_6_5.
enum { UNIFIED_32_FLOAT = 22, UNIFIED_5_6_5 = 133, UNIFIED_32_FLOAT_CLAMP = 140 };
enum { TEXEL_MAX_BYTES = 16 };

typedef struct {
    uint8_t data, number;
} TexelFormat;

TexelFormat texel_format_from_unified(unsigned code);
TexelFormat texel_format_of_typed(Arch arch, unsigned code); // from an MTBUF instruction's field
TexelFormat texel_format_of_vsharp(Arch arch, const uint32_t words[4]);

unsigned texel_bytes(TexelFormat format); // of a texel or a block; 0 if this is no format
unsigned texel_channels(TexelFormat format);
uint32_t texel_layout(TexelFormat format);     // as format_layout; 0 if compressed
TexelFormat texel_as_srgb(TexelFormat format); // unchanged if it has no sRGB form

static inline bool texel_is_compressed(TexelFormat format)
{
    return format.data >= DATA_BC1;
}

static inline bool texel_is_integer(TexelFormat format)
{
    return format.number == NUMBER_UINT || format.number == NUMBER_SINT;
}

// The measured rules that conversions follow.
typedef struct {
    bool keeps_nan_bits, rounds_srgb, repeats_channels, blends_bytes;
    bool truncates_halves, rounds_two_bits_away;
} TexelRules;

// Decodes TEXEL_MAX_BYTES, of which the first count, to one texel or to a block's 16. Channels are
// f32s or integers, and those that the format lacks are 0, 0 and 1 unless they repeat.
void texel_decode(TexelFormat format, TexelRules rules, const uint8_t *bytes,
                  uint32_t (*texels)[4]);

// Stores a picture's pixel: its bytes as they are in an 8-bit, integer or scaled format, else as
// fractions of 255.
void texel_from_pixel(TexelFormat format, const uint8_t pixel[4], uint8_t bytes[TEXEL_MAX_BYTES]);

static inline bool texel_takes_pixels(TexelFormat format)
{
    return format.data < DATA_5_9_9_9 && format.number != NUMBER_6E4;
}

double linear_to_srgb(double linear);
