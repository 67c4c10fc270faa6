// Decodes a T#, and finds and reads its texels.
#include "image/texture.h"

#include "base/bits.h"
#include "block.h"
#include "isa/descriptor.h"
#include "isa/target_rules.h"

static uint64_t field(const Texture *texture, DescriptorField id)
{
    return field_read(texture->arch, id, texture->words);
}

static void print_field(const Texture *texture, DescriptorField id, Text *text)
{
    field_print(field_of(texture->arch, id), texture->words, text);
}

static void print_format(const Texture *texture, Text *text)
{
    if (has_unified_formats(target_rules(texture->arch))) {
        print_field(texture, TSHARP_format, text);
        return;
    }
    print_field(texture, TSHARP_data_format, text);
    text_add(text, "_");
    print_field(texture, TSHARP_num_format, text);
}

bool texture_refuse_format(const Texture *texture, const char *why, Error *error)
{
    Text name = {0};
    print_format(texture, &name);
    fail(error, ERROR_FAILED, "the T#'s format, %s, %s", text_string(&name), why);
    text_free(&name);
    return false;
}

void texture_waive(Texture *texture, MeasuredRule waived)
{
    Arch arch = texture->arch;
    texture->rules = (TexelRules){
        .keeps_nan_bits = rule_holds_unless(arch, RULE_HALF_NAN_BITS, waived),
        .rounds_srgb = rule_holds_unless(arch, RULE_SRGB_PRECISION, waived),
        .repeats_channels = rule_holds_unless(arch, RULE_REPEATED_CHANNELS, waived),
        .blends_bytes = rule_holds_unless(arch, RULE_BC_BYTE_COLOURS, waived),
        .truncates_halves = rule_holds_unless(arch, RULE_HALF_STORE_TRUNCATES, waived),
        .rounds_two_bits_away = rule_holds_unless(arch, RULE_TWO_BIT_SNORM, waived),
    };
}

static bool is_fmask(unsigned code, bool unified)
{
    return unified ? code >= 156 && code <= 168 : code >= 44 && code <= 56;
}

bool texture_decode(Texture *texture, Arch arch, const uint32_t words[8], Error *error)
{
    *texture = (Texture){.arch = arch, .samples = 1};
    memcpy(texture->words, words, sizeof texture->words);
    bool unified = has_unified_formats(target_rules(arch));
    unsigned code = field(texture, unified ? TSHARP_format : TSHARP_data_format);
    texture->type = field(texture, TSHARP_type);
    texture->address = field(texture, TSHARP_base_address);
    texture->format = unified ? texel_format_from_unified(code)
                              : (TexelFormat){code, field(texture, TSHARP_num_format)};
    texture_waive(texture, RULE_NONE);
    if (texture->type < TEXTURE_1D || code == 0)
        return true;
    texture->element_bytes = texel_bytes(texture->format);
    if (!texture->element_bytes)
        return texture_refuse_format(
            texture,
            is_fmask(code, unified) ? "is of an FMASK, and wavestep reads no compressed samples"
                                    : "is none that wavestep reads; see `help image`",
            error);
    if (!tiling_decode(&texture->tiling, arch, words, texture->element_bytes, error))
        return false;

    texture->swizzle = texture->address & tiling_swizzle_mask(arch, texture->tiling);
    texture->address -= texture->swizzle;
    texture->samples = 1 << texture->tiling.samples_log2;
    texture->levels = texture_property_of(arch, PROPERTY_LEVELS, words, 0);
    texture->layers =
        texture->type == TEXTURE_3D ? 1 : texture_property_of(arch, PROPERTY_DEPTH, words, 0);
    return true;
}

void texture_take_as_linear(Texture *texture)
{
    texture->address += texture->swizzle;
    texture->swizzle = texture->tiling.bits = texture->has_met = 0;
}

typedef struct {
    DescriptorField id;
    uint64_t value;
} FieldSetting;

static bool change_fields(Texture *texture, const FieldSetting *settings, size_t count,
                          Error *error)
{
    uint32_t words[8];
    memcpy(words, texture->words, sizeof words);
    for (size_t i = 0; i < count; i++)
        if (!field_write(texture->arch, settings[i].id, words, settings[i].value, error))
            return false;
    return texture_decode(texture, texture->arch, words, error);
}

bool texture_create(Texture *texture, Arch arch, const TextureShape *shape, Error *error)
{
    enum { RENDER_SWIZZLE = 27, THIN_2D_INDEX = 14, SAMPLES_LOG2 = 2 };
    uint32_t words[8];
    descriptor_defaults(arch, DESCRIPTOR_IMAGE, words);
    if (!descriptor_set_format(arch, DESCRIPTOR_IMAGE, words, shape->format, error) ||
        !texture_decode(texture, arch, words, error))
        return false;
    if (!texture->levels)
        return texture_refuse_format(texture, "holds nothing", error);

    unsigned channels = texel_channels(texture->format), depth = shape->size[2];
    unsigned row_alignment = MAX(256 >> __builtin_ctz(texture->element_bytes), 64);
    bool counts_cubes = shape->type == TEXTURE_CUBE && field_of(arch, TSHARP_last_array);
    bool multisampled = shape->type >= TEXTURE_2D_MSAA;
    unsigned last_level = multisampled ? SAMPLES_LOG2 : shape->levels - 1;
    const FieldSetting settings[] = {
        {TSHARP_type, shape->type},
        {TSHARP_width, shape->size[0]},
        {TSHARP_height, shape->size[1]},
        {TSHARP_depth, counts_cubes ? depth / 6 : depth},
        {TSHARP_pitch, round_up(shape->size[0], row_alignment)},
        {TSHARP_last_array, shape->type == TEXTURE_3D ? 0 : depth - 1},
        {TSHARP_last_level, last_level},
        {TSHARP_max_mip, last_level},
        {TSHARP_dst_sel_y, channels > 1 ? SELECT_X + 1 : SELECT_ZERO},
        {TSHARP_dst_sel_z, channels > 2 ? SELECT_X + 2 : SELECT_ZERO},
        {TSHARP_dst_sel_w, channels > 3 ? SELECT_X + 3 : SELECT_ONE},
        {TSHARP_sw_mode, multisampled ? RENDER_SWIZZLE : field(texture, TSHARP_sw_mode)},
        {TSHARP_tiling_index, multisampled ? THIN_2D_INDEX : field(texture, TSHARP_tiling_index)},
    };
    return change_fields(texture, settings, COUNT_OF(settings), error);
}

bool texture_set_samples(Texture *texture, unsigned samples, Error *error)
{
    unsigned samples_log2 = __builtin_ctz(samples);
    const FieldSetting settings[] = {{TSHARP_last_level, samples_log2},
                                     {TSHARP_max_mip, samples_log2}};
    return change_fields(texture, settings, COUNT_OF(settings), error);
}

bool texture_set_tiling(Texture *texture, unsigned mode, Error *error)
{
    return change_fields(texture, &(FieldSetting){tiling_field(texture->arch), mode}, 1, error);
}

uint32_t texture_alignment(const Texture *texture)
{
    return (tiling_swizzle_mask(texture->arch, texture->tiling) | 255) + 1;
}

void texture_move(Texture *texture, uint64_t address)
{
    texture->address = address & ADDRESS_MASK;
    field_write(texture->arch, TSHARP_base_address, texture->words,
                texture->address + texture->swizzle, &(Error){0});
}

void texture_keep_layers(Texture *texture, unsigned layers)
{
    texture->layers = layers;
    texture->has_met = 0;
}

unsigned texture_element_side(const Texture *texture)
{
    return texel_is_compressed(texture->format) ? BLOCK_SIDE : 1;
}

size_t texture_packed_row_bytes(Texture *texture, unsigned level)
{
    unsigned side = texture_element_side(texture);
    return (size_t)(texture_level(texture, level)->size[0] + side - 1) / side *
           texture->element_bytes;
}

uint64_t texture_packed_bytes(Texture *texture, unsigned level)
{
    const uint32_t *size = texture_level(texture, level)->size;
    unsigned side = texture_element_side(texture);
    return (uint64_t)texture_packed_row_bytes(texture, level) * ((size[1] + side - 1) / side) *
           size[2];
}

uint64_t texture_texel_count(Texture *texture)
{
    uint64_t count = 0;
    for (unsigned i = 0; i < texture_planes(texture); i++) {
        const uint32_t *size = texture_level(texture, i)->size;
        count += (uint64_t)size[0] * size[1] * size[2];
    }
    return count;
}

unsigned texture_select(const Texture *texture, unsigned channel)
{
    return texture->words[3] >> 3 * channel & 7;
}

void texture_copy_bytes(const Texture *texture, uint64_t offset, void *into, size_t size)
{
    size_t present = offset < texture->size ? MIN(texture->size - offset, size) : 0;
    if (present)
        memcpy(into, texture->bytes + offset, present);
    memset((uint8_t *)into + present, 0, size - present);
}

// How many bytes of a row surely lie together.
static size_t run_bytes(Texture *texture, unsigned level)
{
    return texture->tiling.tiled ? texture->element_bytes
                                 : texture_packed_row_bytes(texture, level);
}

void texture_get_row(Texture *texture, unsigned level, uint32_t y, uint32_t z, uint8_t *row)
{
    size_t run = run_bytes(texture, level), end = texture_packed_row_bytes(texture, level);
    for (size_t at = 0, x = 0; at < end; at += run, x += texture_element_side(texture))
        texture_copy_bytes(texture, texture_offset(texture, level, x, y, z), row + at, run);
}

void texture_put_row(Texture *texture, unsigned level, uint32_t y, uint32_t z, const uint8_t *row,
                     uint8_t *memory)
{
    size_t run = run_bytes(texture, level), end = texture_packed_row_bytes(texture, level);
    for (size_t at = 0, x = 0; at < end; at += run, x += texture_element_side(texture))
        memcpy(memory + texture_offset(texture, level, x, y, z), row + at, run);
}

// The texel or the block that holds a place. Neighbours, which a filter takes together, have
// different slots.
static const DecodedElement *element_at(Texture *texture, unsigned level, uint32_t x, uint32_t y,
                                        uint32_t z)
{
    unsigned size = texture->element_bytes, side = texture_element_side(texture);
    uint64_t offset = texture_offset(texture, level, x, y, z);
    DecodedElement *element = &texture->recent[level % 2][y / side % 2][x / side % 2];
    if (element->end != offset + size) {
        uint8_t bytes[TEXEL_MAX_BYTES] = {0};
        texture_copy_bytes(texture, offset, bytes, size);
        texel_decode(texture->format, texture->rules, bytes, element->texels);
        element->end = offset + size;
    }
    return element;
}

void texture_read(Texture *texture, unsigned level, uint32_t x, uint32_t y, uint32_t z,
                  uint32_t texel[4])
{
    unsigned side = texture_element_side(texture);
    const DecodedElement *element = element_at(texture, level, x, y, z);
    memcpy(texel, element->texels[y % side * side + x % side], sizeof *element->texels);
}

size_t texture_read_row(Texture *texture, unsigned level, uint32_t y, uint32_t z,
                        uint32_t (*into)[4])
{
    const uint32_t *size = texture_level(texture, level)->size;
    size_t side = texture_element_side(texture), rows = MIN(side, size[1] - y);
    for (uint32_t x = 0; x < size[0]; x += side) {
        const DecodedElement *element = element_at(texture, level, x, y, z);
        for (size_t row = 0; row < rows; row++)
            memcpy(into[row * size[0] + x], element->texels[row * side],
                   MIN(side, size[0] - x) * sizeof *into);
    }
    return rows * size[0];
}

void texture_describe(Texture *texture, Text *text)
{
    const uint32_t *size = texture_level(texture, 0)->size;
    print_field(texture, TSHARP_type, text);
    text_printf(text, " %ux%u", size[0], size[1]);
    if (size[2] > 1)
        text_printf(text, "x%u", size[2]);
    text_add(text, " ");
    print_format(texture, text);
    if (texture->levels > 1)
        text_printf(text, ", %u levels", texture->levels);
    if (texture->samples > 1)
        text_printf(text, ", %u samples", texture->samples);
    if (texture->tiling.tiled) {
        text_add(text, ", tiling ");
        print_field(texture, tiling_field(texture->arch), text);
    }
}
