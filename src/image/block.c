// BC1 to BC5, in which each texel is one of a few steps between two end values.
#include "block.h"

#include "base/bits.h"

static uint64_t half_block(const uint8_t *bytes)
{
    uint64_t bits;
    memcpy(&bits, bytes, sizeof bits);
    return bits;
}

static float between(int first, int second, unsigned step, unsigned steps, int full)
{
    return (float)(first * (int)(steps - step) + second * (int)step) / (float)((int)steps * full);
}

// Index 0 and 1 are the ends themselves.
static unsigned step_of(unsigned index, unsigned steps)
{
    return index == 0 ? 0 : index == 1 ? steps : index - 1;
}

// The ends are widened by repeating their top bits.
static float between_bytes(unsigned first, unsigned second, unsigned width, unsigned step,
                           unsigned steps)
{
    unsigned weight = (64 * step + 1) / steps; // 21 and 43 for thirds
    first = first << (8 - width) | first >> (2 * width - 8);
    second = second << (8 - width) | second >> (2 * width - 8);
    return (float)((first * (64 - weight) + second * weight + 32) >> 6) / UINT8_MAX;
}

static void decode_colours(uint64_t bits, bool may_cut_out, bool blends_bytes, BlockTexels texels)
{
    static const struct {
        unsigned high, low;
    } channels[] = {{15, 11}, {10, 5}, {4, 0}};
    uint16_t first = bits, second = bits >> 16;
    unsigned steps = may_cut_out && first <= second ? 2 : 3;
    for (unsigned i = 0; i < BLOCK_TEXELS; i++) {
        unsigned index = bits >> (32 + 2 * i) & 3;
        if (index > steps) {
            texels[i][3] = 0;
            continue;
        }
        for (unsigned c = 0; c < 3; c++) {
            unsigned high = channels[c].high, low = channels[c].low;
            unsigned from = bit_field(first, high, low), to = bit_field(second, high, low);
            unsigned width = high - low + 1, step = step_of(index, steps);
            texels[i][c] = blends_bytes ? between_bytes(from, to, width, step, steps)
                                        : between(from, to, step, steps, low_bits(width));
        }
    }
}

static void decode_channel(uint64_t bits, bool is_signed, unsigned channel, BlockTexels texels)
{
    int full = is_signed ? INT8_MAX : UINT8_MAX;
    int first = is_signed ? (int)sign_extend(bits, 8) : (uint8_t)bits;
    int second = is_signed ? (int)sign_extend(bits >> 8, 8) : (uint8_t)(bits >> 8);
    unsigned steps = first > second ? 7 : 5;
    for (unsigned i = 0; i < BLOCK_TEXELS; i++) {
        unsigned index = bits >> (16 + 3 * i) & 7;
        if (index > steps)
            texels[i][channel] = index == 7 ? 1 : is_signed ? -1 : 0;
        else
            texels[i][channel] =
                between(MAX(first, -full), MAX(second, -full), step_of(index, steps), steps, full);
    }
}

static void decode_explicit_alpha(uint64_t bits, BlockTexels texels)
{
    for (unsigned i = 0; i < BLOCK_TEXELS; i++)
        texels[i][3] = (float)(bits >> 4 * i & 15) / 15;
}

void block_decode(unsigned number, bool is_signed, bool blends_bytes, const uint8_t *block,
                  BlockTexels texels)
{
    for (unsigned i = 0; i < BLOCK_TEXELS; i++)
        memcpy(texels[i], (float[]){0, 0, 0, 1}, sizeof texels[i]);
    switch (number) {
    case 1: decode_colours(half_block(block), true, blends_bytes, texels); break;
    case 2:
        decode_explicit_alpha(half_block(block), texels);
        decode_colours(half_block(block + 8), false, blends_bytes, texels);
        break;
    case 3:
        decode_channel(half_block(block), false, 3, texels);
        decode_colours(half_block(block + 8), false, blends_bytes, texels);
        break;
    case 4: decode_channel(half_block(block), is_signed, 0, texels); break;
    case 5:
        decode_channel(half_block(block), is_signed, 0, texels);
        decode_channel(half_block(block + 8), is_signed, 1, texels);
        break;
    case 6: bc6_decode(is_signed, block, texels); break;
    default: bc7_decode(block, texels); break;
    }
}
