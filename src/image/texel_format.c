// Which formats an image can have, and their numbers in a T#.
#include "base/bits.h"
#include "image/texel.h"
#include "isa/descriptor.h"
#include "isa/target_rules.h"

#define HAS(number) (1 << NUMBER_##number)

enum {
    INTEGERS = HAS(UINT) | HAS(SINT),
    FIXED = HAS(UNORM) | HAS(SNORM) | HAS(USCALED) | HAS(SSCALED) | HAS(SNORM_OGL) | INTEGERS,
    BYTES = FIXED | HAS(SRGB),
    ANY = FIXED | HAS(FLOAT),
    COLOURS = HAS(UNORM) | HAS(SRGB),
    EITHER_SIGN = HAS(UNORM) | HAS(SNORM),
};

static const struct {
    uint32_t numbers;        // a bit for each that it can have
    uint8_t bytes, channels; // where image/format.h doesn't give a layout
    uint32_t layout;
} data_formats[] = {
    [DATA_8] = {.numbers = BYTES},
    [DATA_16] = {.numbers = ANY},
    [DATA_8_8] = {.numbers = BYTES},
    [DATA_32] = {.numbers = ANY},
    [DATA_16_16] = {.numbers = ANY},
    [DATA_10_11_11] = {.numbers = ANY},
    [DATA_11_11_10] = {.numbers = ANY},
    [DATA_10_10_10_2] = {.numbers = FIXED},
    [DATA_2_10_10_10] = {.numbers = FIXED | HAS(6E4)},
    [DATA_8_8_8_8] = {.numbers = BYTES},
    [DATA_32_32] = {.numbers = ANY},
    [DATA_16_16_16_16] = {.numbers = ANY},
    [DATA_32_32_32] = {.numbers = ANY},
    [DATA_32_32_32_32] = {.numbers = ANY},
    [DATA_5_6_5] = {.numbers = HAS(UNORM)},
    [DATA_1_5_5_5] = {.numbers = HAS(UNORM)},
    [DATA_5_5_5_1] = {.numbers = HAS(UNORM)},
    [DATA_4_4_4_4] = {.numbers = HAS(UNORM)},
    [DATA_8_24] = {HAS(UNORM) | HAS(UINT), 4, 2, 0x0818},
    [DATA_24_8] = {HAS(UNORM) | HAS(UINT), 4, 2, 0x1808},
    [DATA_X24_8_32] = {HAS(FLOAT) | HAS(UINT), 8, 2, 0x0820},
    [DATA_5_9_9_9] = {HAS(FLOAT), 4, 3, 0x090909},
    [DATA_BC1] = {COLOURS, 8, 4, 0},
    {COLOURS, 16, 4, 0},
    {COLOURS, 16, 4, 0},
    {EITHER_SIGN, 8, 1, 0},
    {EITHER_SIGN, 16, 2, 0},
    {EITHER_SIGN, 16, 3, 0},
    {COLOURS, 16, 4, 0},
};

// The unified numbers beyond those of buffers. Each run gives the next numbers to its number
// formats.
static const struct {
    uint8_t first, data;
    uint32_t numbers;
} image_only_runs[] = {
    {128, DATA_8, HAS(SRGB)},
    {129, DATA_8_8, HAS(SRGB)},
    {130, DATA_8_8_8_8, HAS(SRGB)},
    {131, DATA_2_10_10_10, HAS(6E4)},
    {132, DATA_5_9_9_9, HAS(FLOAT)},
    {UNIFIED_5_6_5, DATA_5_6_5, HAS(UNORM)},
    {134, DATA_1_5_5_5, HAS(UNORM)},
    {135, DATA_5_5_5_1, HAS(UNORM)},
    {136, DATA_4_4_4_4, HAS(UNORM)},
    {UNIFIED_32_FLOAT_CLAMP, DATA_32, HAS(FLOAT)},
    {141, DATA_8_24, HAS(UNORM) | HAS(UINT)},
    {143, DATA_24_8, HAS(UNORM) | HAS(UINT)},
    {145, DATA_X24_8_32, HAS(UINT) | HAS(FLOAT)},
    {169, DATA_BC1, COLOURS},
    {171, DATA_BC1 + 1, COLOURS},
    {173, DATA_BC1 + 2, COLOURS},
    {175, DATA_BC1 + 3, EITHER_SIGN},
    {177, DATA_BC5, EITHER_SIGN},
    {179, DATA_BC6, EITHER_SIGN},
    {181, DATA_BC7, COLOURS},
};

static bool exists(TexelFormat format)
{
    return format.data < COUNT_OF(data_formats) &&
           data_formats[format.data].numbers >> format.number & 1;
}

TexelFormat texel_format_from_unified(unsigned code)
{
    for (const FormatRun *run = format_runs; run->data != DATA_INVALID; run++) {
        unsigned number = run->first_number + code - run->first;
        if (code >= run->first && code < run[1].first)
            return (TexelFormat){run->data, number == NUMBER_SNORM_OGL ? NUMBER_FLOAT : number};
    }
    for (size_t i = 0; i < COUNT_OF(image_only_runs); i++) {
        unsigned next = image_only_runs[i].first;
        EACH_BIT (number, image_only_runs[i].numbers)
            if (next++ == code)
                return (TexelFormat){image_only_runs[i].data, number};
    }
    return (TexelFormat){DATA_INVALID, 0};
}

TexelFormat texel_format_of_typed(Arch arch, unsigned code)
{
    return has_unified_formats(target_rules(arch)) ? texel_format_from_unified(code)
                                                   : (TexelFormat){code & 15, code >> 4};
}

TexelFormat texel_format_of_vsharp(Arch arch, const uint32_t words[4])
{
    if (has_unified_formats(target_rules(arch)))
        return texel_format_from_unified(field_read(arch, VSHARP_format, words));
    return (TexelFormat){field_read(arch, VSHARP_data_format, words),
                         field_read(arch, VSHARP_num_format, words)};
}

uint32_t texel_layout(TexelFormat format)
{
    return format_layout(format.data) | data_formats[format.data].layout;
}

unsigned texel_bytes(TexelFormat format)
{
    if (!exists(format))
        return 0;
    // Multiplying sums the layout's bytes.
    return format.data < DATA_FORMAT_COUNT ? (format_layout(format.data) * 0x01010101 >> 24) / 8
                                           : data_formats[format.data].bytes;
}

unsigned texel_channels(TexelFormat format)
{
    return format.data < DATA_FORMAT_COUNT ? 4 - __builtin_clz(format_layout(format.data)) / 8
                                           : data_formats[format.data].channels;
}

TexelFormat texel_as_srgb(TexelFormat format)
{
    TexelFormat srgb = {format.data, NUMBER_SRGB};
    return format.number == NUMBER_UNORM && exists(srgb) ? srgb : format;
}
