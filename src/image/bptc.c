// BC6H and BC7, which split a block into up to three subsets, each with its own two end colours.
// The tables are those of the Khronos Data Format Specification.
#include "block.h"

#include "base/bits.h"

// The subset of each texel, in one bit or two.
static const uint16_t two_subsets[64] = {
    0xCCCC, 0x8888, 0xEEEE, 0xECC8, 0xC880, 0xFEEC, 0xFEC8, 0xEC80, 0xC800, 0xFFEC, 0xFE80,
    0xE800, 0xFFE8, 0xFF00, 0xFFF0, 0xF000, 0xF710, 0x008E, 0x7100, 0x08CE, 0x008C, 0x7310,
    0x3100, 0x8CCE, 0x088C, 0x3110, 0x6666, 0x366C, 0x17E8, 0x0FF0, 0x718E, 0x399C, 0xAAAA,
    0xF0F0, 0x5A5A, 0x33CC, 0x3C3C, 0x55AA, 0x9696, 0xA55A, 0x73CE, 0x13C8, 0x324C, 0x3BDC,
    0x6996, 0xC33C, 0x9966, 0x0660, 0x0272, 0x04E4, 0x4E40, 0x2720, 0xC936, 0x936C, 0x39C6,
    0x639C, 0x9336, 0x9CC6, 0x817E, 0xE718, 0xCCF0, 0x0FCC, 0x7744, 0xEE22,
};
static const uint32_t three_subsets[64] = {
    0xAA685050, 0x6A5A5040, 0x5A5A4200, 0x5450A0A8, 0xA5A50000, 0xA0A05050, 0x5555A0A0, 0x5A5A5050,
    0xAA550000, 0xAA555500, 0xAAAA5500, 0x90909090, 0x94949494, 0xA4A4A4A4, 0xA9A59450, 0x2A0A4250,
    0xA5945040, 0x0A425054, 0xA5A5A500, 0x55A0A0A0, 0xA8A85454, 0x6A6A4040, 0xA4A45000, 0x1A1A0500,
    0x0050A4A4, 0xAAA59090, 0x14696914, 0x69691400, 0xA08585A0, 0xAA821414, 0x50A4A450, 0x6A5A0200,
    0xA9A58000, 0x5090A0A8, 0xA8A09050, 0x24242424, 0x00AA5500, 0x24924924, 0x24499224, 0x50A50A50,
    0x500AA550, 0xAAAA4444, 0x66660000, 0xA5A0A5A0, 0x50A050A0, 0x69286928, 0x44AAAA44, 0x66666600,
    0xAA444444, 0x54A854A8, 0x95809580, 0x96969600, 0xA85454A8, 0x80959580, 0xAA141414, 0x96960000,
    0xAAAA1414, 0xA05050A0, 0xA0A5A5A0, 0x96000000, 0x40804080, 0xA9A8A9A8, 0xAAAAAA44, 0x2A4A5254,
};

// The texel of each later subset whose index lacks its top bit, a hex digit for each partition.
static const char anchors[3][65] = {
    "FFFFFFFFFFFFFFFFF282288F28228822FF6828FF28222FF66268FF22FFFFF22F", // the second of two
    "33FF83FF88666533338F336A588685FF8F356A8FF3F5FFFF3F55585A5A8DFC33", // the second of three
    "F883FF38FFFFFFF8F8F3F8F83F6AFFA8F3FAA89A6F8F3668F3FFFFFFFFFF3FF8", // the third
};

typedef struct {
    unsigned __int128 bits;
} BitReader;

static BitReader read_block(const uint8_t *block)
{
    BitReader reader;
    memcpy(&reader.bits, block, sizeof reader.bits);
    return reader;
}

static unsigned take(BitReader *reader, unsigned count)
{
    unsigned bits = reader->bits & low_bits(count);
    reader->bits >>= count;
    return bits;
}

typedef struct {
    unsigned subsets, number;
} Partition;

static unsigned subset_of(Partition partition, unsigned texel)
{
    return partition.subsets == 3   ? three_subsets[partition.number] >> 2 * texel & 3
           : partition.subsets == 2 ? two_subsets[partition.number] >> texel & 1
                                    : 0;
}

static bool is_anchor(Partition partition, unsigned texel)
{
    unsigned subset = subset_of(partition, texel);
    if (subset == 0)
        return texel == 0;
    return anchors[partition.subsets + subset - 3][partition.number] == "0123456789ABCDEF"[texel];
}

// How far each texel lies towards the second end, in 64ths.
static void take_weights(BitReader *reader, Partition partition, unsigned index_bits,
                         unsigned weights[BLOCK_TEXELS])
{
    unsigned last = low_bits(index_bits);
    for (unsigned i = 0; i < BLOCK_TEXELS; i++)
        weights[i] = (take(reader, index_bits - is_anchor(partition, i)) * 64 + last / 2) / last;
}

static int blend(int first, int second, unsigned weight)
{
    return (first * (int)(64 - weight) + second * (int)weight + 32) >> 6;
}

// ---- BC7

typedef struct {
    uint8_t subsets;
    uint8_t partition, rotation, index_swap, colour, alpha; // these and the rest count bits
    uint8_t ends_per_low_bit; // an extra lowest bit for each end (1) or each subset (2)
    uint8_t index, second_index;
} Bc7Mode;

static const Bc7Mode bc7_modes[] = {
    {3, 4, 0, 0, 4, 0, 1, 3, 0}, {2, 6, 0, 0, 6, 0, 2, 3, 0}, {3, 6, 0, 0, 5, 0, 0, 2, 0},
    {2, 6, 0, 0, 7, 0, 1, 2, 0}, {1, 0, 2, 1, 5, 6, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 2, 2},
    {1, 0, 0, 0, 7, 7, 1, 4, 0}, {2, 6, 0, 0, 5, 5, 1, 2, 0},
};

static void bc7_take_ends(BitReader *reader, const Bc7Mode *mode, unsigned ends[6][4])
{
    unsigned count = 2 * mode->subsets, extra = mode->ends_per_low_bit != 0, low_bit = 0;
    for (unsigned c = 0; c < 4; c++)
        for (unsigned e = 0; e < count; e++)
            ends[e][c] = take(reader, c < 3 ? mode->colour : mode->alpha);
    for (unsigned e = 0; e < count; e++) {
        if (extra && e % mode->ends_per_low_bit == 0)
            low_bit = take(reader, 1);
        for (unsigned c = 0; c < 4; c++) {
            unsigned width = (c < 3 ? mode->colour : mode->alpha) + extra;
            unsigned top = (ends[e][c] << extra | low_bit) << (8 - width);
            ends[e][c] = c == 3 && !mode->alpha ? UINT8_MAX : top | top >> width;
        }
    }
}

void bc7_decode(const uint8_t *block, BlockTexels texels)
{
    if (block[0] == 0) { // a reserved mode
        memset(texels, 0, sizeof(BlockTexels));
        return;
    }
    unsigned number = __builtin_ctz(block[0]);
    const Bc7Mode *mode = &bc7_modes[number];
    BitReader reader = read_block(block);
    take(&reader, number + 1);
    Partition partition = {mode->subsets, take(&reader, mode->partition)};
    unsigned alpha_place = (take(&reader, mode->rotation) + 3) % 4;
    bool swapped = take(&reader, mode->index_swap);

    unsigned ends[6][4], weights[2][BLOCK_TEXELS];
    bc7_take_ends(&reader, mode, ends);
    take_weights(&reader, partition, mode->index, weights[0]);
    if (mode->second_index)
        take_weights(&reader, partition, mode->second_index, weights[1]);

    for (unsigned i = 0; i < BLOCK_TEXELS; i++) {
        unsigned end = 2 * subset_of(partition, i);
        for (unsigned c = 0; c < 4; c++) {
            unsigned weight = weights[mode->second_index && (c == 3) != swapped][i];
            unsigned place = c == 3 ? alpha_place : c == alpha_place ? 3 : c;
            texels[i][place] = (float)blend(ends[end][c], ends[end + 1][c], weight) / UINT8_MAX;
        }
    }
}

// ---- BC6H

typedef struct {
    uint8_t code;    // the block's first two bits, or five
    uint8_t subsets; // end 0 and 1 are the first subset's
    uint8_t width;   // of an end
    bool deltas;     // the later ends are differences from the first
    // The header's fields in order: a channel, an end, and the first and last of its bits in hex.
    const char *fields;
} Bc6Mode;

static const Bc6Mode bc6_modes[] = {
    {0x00, 2, 10, true,
     "g244 b244 b344 r009 g009 b009 r104 g344 g203 g104 b300 g303 b104 b311 b203 r204 b322 r304 "
     "b333"},
    {0x01, 2, 7, true,
     "g255 g345 r006 b301 b244 g006 b255 b322 g244 b006 b333 b354 r105 g203 g105 g303 b105 b203 "
     "r205 r305"},
    {0x02, 2, 11, true,
     "r009 g009 b009 r104 r0AA g203 g103 g0AA b300 g303 b103 b0AA b311 b203 r204 b322 r304 b333"},
    {0x06, 2, 11, true,
     "r009 g009 b009 r103 r0AA g344 g203 g104 g0AA g303 b103 b0AA b311 b203 r203 b300 b322 r303 "
     "g244 b333"},
    {0x0A, 2, 11, true,
     "r009 g009 b009 r103 r0AA b244 g203 g103 g0AA b300 g303 b104 b0AA b203 r203 b312 r303 b343"},
    {0x0E, 2, 9, true,
     "r008 b244 g008 g244 b008 b344 r104 g344 g203 g104 b300 g303 b104 b311 b203 r204 b322 r304 "
     "b333"},
    {0x12, 2, 8, true,
     "r007 g344 b244 g007 b322 g244 b007 b334 r105 g203 g104 b300 g303 b104 b311 b203 r205 r305"},
    {0x16, 2, 8, true,
     "r007 b300 b244 g007 g254 b007 g355 b344 r104 g344 g203 g105 g303 b104 b311 b203 r204 b322 "
     "r304 b333"},
    {0x1A, 2, 8, true,
     "r007 b311 b244 g007 b255 g244 b007 b354 r104 g344 g203 g104 b300 g303 b105 b203 r204 b322 "
     "r304 b333"},
    {0x1E, 2, 6, false,
     "r005 g344 b301 b244 g005 g255 b255 b322 g244 b005 g355 b333 b354 r105 g203 g105 g303 b105 "
     "b203 r205 r305"},
    {0x03, 1, 10, false, "r009 g009 b009 r109 g109 b109"},
    {0x07, 1, 11, true, "r009 g009 b009 r108 r0AA g108 g0AA b108 b0AA"},
    {0x0B, 1, 12, true, "r009 g009 b009 r107 r0BA g107 g0BA b107 b0BA"},
    {0x0F, 1, 16, true, "r009 g009 b009 r103 r0FA g103 g0FA b103 b0FA"},
};

static int hex_digit(char digit)
{
    return digit <= '9' ? digit - '0' : digit - 'A' + 10;
}

// Spreads an end over 16 bits.
static int bc6_unquantize(int value, unsigned width, bool is_signed)
{
    unsigned size_bits = width - is_signed, full = low_bits(16 - is_signed);
    unsigned size = value < 0 ? -value : value;
    if (width < 16 && size != 0)
        size =
            size >= low_bits(size_bits) ? full : (size * (full + 1) + (full + 1) / 2) >> size_bits;
    return value < 0 ? -(int)size : (int)size;
}

static void bc6_take_ends(BitReader *reader, const Bc6Mode *mode, bool is_signed, int ends[4][3])
{
    unsigned bits[4][3] = {{0}}, widths[4][3] = {{0}};
    for (const char *field = mode->fields; *field; field += field[4] ? 5 : 4) {
        unsigned c = field[0] == 'r' ? 0 : field[0] == 'g' ? 1 : 2, e = field[1] - '0';
        int first = hex_digit(field[2]), last = hex_digit(field[3]), step = first <= last ? 1 : -1;
        for (int bit = first; bit != last + step; bit += step, widths[e][c]++)
            bits[e][c] |= take(reader, 1) << bit;
    }
    for (unsigned e = 0; e < 2u * mode->subsets; e++) {
        for (unsigned c = 0; c < 3; c++) {
            uint64_t value = bits[e][c];
            if (e > 0 && mode->deltas)
                value = (bits[0][c] + sign_extend(value, widths[e][c])) & low_bits(mode->width);
            ends[e][c] = bc6_unquantize(is_signed ? sign_extend(value, mode->width) : (int)value,
                                        mode->width, is_signed);
        }
    }
}

void bc6_decode(bool is_signed, const uint8_t *block, BlockTexels texels)
{
    BitReader reader = read_block(block);
    unsigned code = take(&reader, block[0] & 2 ? 5 : 2);
    const Bc6Mode *mode = bc6_modes;
    while (mode->code != code)
        if (++mode == bc6_modes + COUNT_OF(bc6_modes))
            return; // a reserved mode is black

    int ends[4][3];
    unsigned weights[BLOCK_TEXELS];
    bc6_take_ends(&reader, mode, is_signed, ends);
    Partition partition = {mode->subsets, take(&reader, mode->subsets == 2 ? 5 : 0)};
    take_weights(&reader, partition, mode->subsets == 2 ? 3 : 4, weights);

    for (unsigned i = 0; i < BLOCK_TEXELS; i++) {
        unsigned end = 2 * subset_of(partition, i);
        for (unsigned c = 0; c < 3; c++) {
            int value = blend(ends[end][c], ends[end + 1][c], weights[i]);
            unsigned size = (value < 0 ? -value : value) * 31 >> (is_signed ? 5 : 6);
            texels[i][c] = (float)f16_from_bits(size | (value < 0) << 15);
        }
    }
}
