// Which formats an image can have, and what they're called in a T# and by people.
#include <strings.h>

#include "base/bits.h"
#include "base/vec.h"
#include "image/texel.h"

#define HAS(number) (1 << NUMBER_##number)

enum {
    INTEGERS = HAS(UINT) | HAS(SINT),
    FIXED = HAS(UNORM) | HAS(SNORM) | HAS(USCALED) | HAS(SSCALED) | HAS(SNORM_OGL) | INTEGERS,
    BYTES = FIXED | HAS(SRGB),
    ANY = FIXED | HAS(FLOAT),
    COLOURS = HAS(UNORM) | HAS(SRGB),
    EITHER_SIGN = HAS(UNORM) | HAS(SNORM),
    GCN_DATA_BITS = 6,
};

static const struct {
    const char *name;
    uint16_t numbers;        // a bit for each that it can have
    uint8_t bytes, channels; // where image/format.h doesn't give a layout
    uint32_t layout;
} data_formats[] = {
    [DATA_8] = {"r8", BYTES},
    [DATA_16] = {"r16", ANY},
    [DATA_8_8] = {"rg8", BYTES},
    [DATA_32] = {"r32", ANY},
    [DATA_16_16] = {"rg16", ANY},
    [DATA_10_11_11] = {"rg11b10", ANY},
    [DATA_11_11_10] = {"r10gb11", ANY},
    [DATA_10_10_10_2] = {"r2gba10", FIXED},
    [DATA_2_10_10_10] = {"rgb10a2", FIXED},
    [DATA_8_8_8_8] = {"rgba8", BYTES},
    [DATA_32_32] = {"rg32", ANY},
    [DATA_16_16_16_16] = {"rgba16", ANY},
    [DATA_32_32_32] = {"rgb32", ANY},
    [DATA_32_32_32_32] = {"rgba32", ANY},
    [DATA_5_6_5] = {"r5g6b5", HAS(UNORM)},
    [DATA_1_5_5_5] = {"rgb5a1", HAS(UNORM)},
    [DATA_5_5_5_1] = {"r1gba5", HAS(UNORM)},
    [DATA_4_4_4_4] = {"rgba4", HAS(UNORM)},
    [DATA_8_24] = {"r24g8", HAS(UNORM) | HAS(UINT), 4, 2, 0x0818},
    [DATA_24_8] = {"r8g24", HAS(UNORM) | HAS(UINT), 4, 2, 0x1808},
    [DATA_X24_8_32] = {"r32g8", HAS(FLOAT) | HAS(UINT), 8, 2, 0x0820},
    [DATA_5_9_9_9] = {"rgb9e5", HAS(FLOAT), 4, 3, 0x090909},
    [DATA_BC1] = {"bc1", COLOURS, 8, 4},
    {"bc2", COLOURS, 16, 4},
    {"bc3", COLOURS, 16, 4},
    {"bc4", EITHER_SIGN, 8, 1},
    {"bc5", EITHER_SIGN, 16, 2},
    {"bc6", EITHER_SIGN, 16, 3},
    {"bc7", COLOURS, 16, 4},
};

static const char *const number_names[] = {"unorm", "snorm",     "uscaled", "sscaled", "uint",
                                           "sint",  "snorm_ogl", "float",   NULL,      "srgb"};

// RDNA's numbers beyond those of buffers. Each run gives the next numbers to its number formats.
static const struct {
    uint8_t first, data;
    uint16_t numbers;
} rdna_runs[] = {
    {128, DATA_8, HAS(SRGB)},
    {129, DATA_8_8, HAS(SRGB)},
    {130, DATA_8_8_8_8, HAS(SRGB)},
    {132, DATA_5_9_9_9, HAS(FLOAT)},
    {RDNA_5_6_5, DATA_5_6_5, HAS(UNORM)},
    {134, DATA_1_5_5_5, HAS(UNORM)},
    {135, DATA_5_5_5_1, HAS(UNORM)},
    {136, DATA_4_4_4_4, HAS(UNORM)},
    {RDNA_32_FLOAT_CLAMP, DATA_32, HAS(FLOAT)},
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

TexelFormat texel_format_from_code(Arch arch, unsigned code)
{
    if (!arch_is_rdna(arch))
        return (TexelFormat){code & low_bits(GCN_DATA_BITS), code >> GCN_DATA_BITS};
    for (const FormatRun *run = format_runs; run->data != DATA_INVALID; run++) {
        unsigned number = run->first_number + code - run->first;
        if (code >= run->first && code < run[1].first)
            return (TexelFormat){run->data, number == NUMBER_SNORM_OGL ? NUMBER_FLOAT : number};
    }
    for (size_t i = 0; i < COUNT_OF(rdna_runs); i++) {
        unsigned next = rdna_runs[i].first;
        EACH_BIT (number, rdna_runs[i].numbers)
            if (next++ == code)
                return (TexelFormat){rdna_runs[i].data, number};
    }
    return (TexelFormat){DATA_INVALID, 0};
}

bool texel_format_code(Arch arch, TexelFormat format, uint32_t *code)
{
    for (*code = 0; *code < 1 << (GCN_DATA_BITS + 4); ++*code) {
        TexelFormat found = texel_format_from_code(arch, *code);
        if (found.data == format.data && found.number == format.number)
            return exists(format);
    }
    return false;
}

void texel_format_name(TexelFormat format, Text *name)
{
    const char *number = number_names[format.number];
    if (format.data == DATA_BC6)
        number = format.number == NUMBER_SNORM ? "sfloat" : "ufloat";
    text_printf(name, "%s_%s", data_formats[format.data].name, number);
}

bool texel_format_parse(const char *name, TexelFormat *format, Error *error)
{
    Strings known = {0};
    Suggestion suggestion = {.typed = name};
    bool found = false;
    for (unsigned data = 0; data < COUNT_OF(data_formats); data++) {
        EACH_BIT (number, data_formats[data].numbers) {
            Text text = {0};
            texel_format_name((TexelFormat){data, number}, &text);
            VEC_PUSH(&known, text_take(&text));
            suggestion_offer(&suggestion, VEC_LAST(&known));
            if (strcasecmp(name, VEC_LAST(&known)) == 0)
                *format = (TexelFormat){data, number}, found = true;
        }
    }
    if (!found && suggestion.best)
        fail(error, ERROR_INPUT, "there's no format '%s'; did you mean %s?", name, suggestion.best);
    else if (!found)
        fail(error, ERROR_INPUT, "there's no format '%s'; `help image` lists them", name);
    strings_free(&known);
    return found;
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
