// Decodes a T#, and finds and reads its texels.
#include "image/texture.h"

#include "base/bits.h"
#include "block.h"
#include "isa/descriptor.h"
#include "isa/target_rules.h"

enum { GCN_LINEAR_ALIGNED = 8, RDNA_LINEAR = 0, LINEAR_GENERAL = 31 };

static uint64_t property(const Texture *texture, TextureProperty which, unsigned level)
{
    return texture_property_of(texture->arch, which, texture->words, level,
                               texel_bytes(texture->format), texel_is_compressed(texture->format));
}

static uint64_t field(const Texture *texture, const char *name)
{
    Record record = descriptor_record(texture->arch, DESCRIPTOR_IMAGE);
    return record_get(&record, texture->words, name);
}

static void print_field(const Texture *texture, const char *name, Text *text)
{
    Record record = descriptor_record(texture->arch, DESCRIPTOR_IMAGE);
    field_print(record_find(&record, name, &(Error){0}), texture->words, text);
}

static void print_format(const Texture *texture, Text *text)
{
    print_field(texture,
                has_unified_formats(target_rules(texture->arch)) ? "format" : "data_format", text);
    if (!has_unified_formats(target_rules(texture->arch))) {
        text_add(text, "_");
        print_field(texture, "num_format", text);
    }
}

bool texture_refuse_format(const Texture *texture, const char *why, Error *error)
{
    Text name = {0};
    print_format(texture, &name);
    fail(error, ERROR_FAILED, "the T#'s format, %s, %s", text_string(&name), why);
    text_free(&name);
    return false;
}

bool texture_decode(Texture *texture, Arch arch, const uint32_t words[8], Error *error)
{
    *texture = (Texture){.arch = arch};
    memcpy(texture->words, words, sizeof texture->words);
    bool unified = has_unified_formats(target_rules(arch));
    unsigned code = field(texture, unified ? "format" : "data_format");
    unsigned tiling = field(texture, unified ? "sw_mode" : "tiling_index");
    texture->type = field(texture, "type");
    texture->address = field(texture, "base_address");
    texture->tiled =
        tiling != LINEAR_GENERAL && tiling != (unified ? RDNA_LINEAR : GCN_LINEAR_ALIGNED);
    texture->format = unified ? texel_format_from_unified(code)
                              : (TexelFormat){code, field(texture, "num_format")};
    if (texture->type < TEXTURE_1D || code == 0)
        return true;
    if (texture->type >= TEXTURE_2D_MSAA)
        return fail(error, ERROR_FAILED,
                    "the T# is of a multisampled image, which has no linear layout");
    if (!texel_bytes(texture->format))
        return texture_refuse_format(texture, "is none that wavestep reads; see `help image`",
                                     error);

    texture->levels = property(texture, PROPERTY_LEVELS, 0);
    texture->layers = texture->type == TEXTURE_3D ? 1 : property(texture, PROPERTY_DEPTH, 0);
    return true;
}

// Each generation has only some of the fields.
static bool set_field(Texture *texture, const char *name, uint64_t value, Error *error)
{
    Record record = descriptor_record(texture->arch, DESCRIPTOR_IMAGE);
    const Field *found = record_find(&record, name, &(Error){0});
    return !found || field_set(found, texture->words, value, error);
}

bool texture_create(Texture *texture, Arch arch, const TextureShape *shape, Error *error)
{
    uint32_t words[8];
    descriptor_defaults(arch, DESCRIPTOR_IMAGE, words);
    if (!descriptor_set_format(arch, DESCRIPTOR_IMAGE, words, shape->format, error) ||
        !texture_decode(texture, arch, words, error))
        return false;
    if (!texture->levels)
        return texture_refuse_format(texture, "holds nothing", error);

    unsigned channels = texel_channels(texture->format), depth = shape->size[2];
    unsigned row_alignment = MAX(256 >> __builtin_ctz(texel_bytes(texture->format)), 64);
    const struct {
        const char *name;
        uint64_t value;
    } fields[] = {
        {"type", shape->type},
        {"width", shape->size[0]},
        {"height", shape->size[1]},
        {"depth", shape->type == TEXTURE_CUBE && target_rules(arch)->descriptors == DESCRIPTORS_GCN
                      ? depth / 6
                      : depth},
        {"pitch", round_up(shape->size[0], row_alignment)},
        {"last_array", shape->type == TEXTURE_3D ? 0 : depth - 1},
        {"last_level", shape->levels - 1},
        {"max_mip", shape->levels - 1},
        {"dst_sel_y", channels > 1 ? SELECT_X + 1 : SELECT_ZERO},
        {"dst_sel_z", channels > 2 ? SELECT_X + 2 : SELECT_ZERO},
        {"dst_sel_w", channels > 3 ? SELECT_X + 3 : SELECT_ONE},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (!set_field(texture, fields[i].name, fields[i].value, error))
            return false;
    memcpy(words, texture->words, sizeof words);
    return texture_decode(texture, arch, words, error);
}

void texture_move(Texture *texture, uint64_t address)
{
    texture->address = address & ADDRESS_MASK;
    set_field(texture, "base_address", texture->address, &(Error){0});
}

void texture_keep_layers(Texture *texture, unsigned layers)
{
    texture->layers = layers;
    memset(texture->known_levels, 0, sizeof texture->known_levels);
}

const Level *texture_level(Texture *texture, unsigned level)
{
    Level *known = &texture->known_levels[level];
    if (!known->row_bytes) {
        for (unsigned axis = 0; axis < 3; axis++)
            known->size[axis] = property(texture, PROPERTY_WIDTH + axis, level);
        if (texture->type != TEXTURE_3D)
            known->size[2] = texture->layers;
        known->row_bytes = property(texture, PROPERTY_ROW_BYTES, level);
        known->slice_bytes = property(texture, PROPERTY_SLICE_BYTES, level);
        known->offset = property(texture, PROPERTY_OFFSET, level);
    }
    return known;
}

unsigned texture_element_side(const Texture *texture)
{
    return texel_is_compressed(texture->format) ? BLOCK_SIDE : 1;
}

uint64_t texture_row_offset(Texture *texture, unsigned level, uint32_t y, uint32_t z)
{
    const Level *known = texture_level(texture, level);
    return known->offset + z * known->slice_bytes +
           (uint64_t)(y / texture_element_side(texture)) * known->row_bytes;
}

size_t texture_packed_row_bytes(Texture *texture, unsigned level)
{
    unsigned side = texture_element_side(texture);
    return (size_t)(texture_level(texture, level)->size[0] + side - 1) / side *
           texel_bytes(texture->format);
}

uint64_t texture_packed_bytes(Texture *texture, unsigned level)
{
    const uint32_t *size = texture_level(texture, level)->size;
    unsigned side = texture_element_side(texture);
    return (uint64_t)texture_packed_row_bytes(texture, level) * ((size[1] + side - 1) / side) *
           size[2];
}

uint64_t texture_extent(Texture *texture)
{
    uint64_t end = 0;
    for (unsigned i = 0; i < texture->levels; i++) {
        const Level *level = texture_level(texture, i);
        uint64_t last_row = texture_row_offset(texture, i, level->size[1] - 1, level->size[2] - 1);
        end = MAX(end, last_row + level->row_bytes);
    }
    return end;
}

uint64_t texture_texel_count(Texture *texture)
{
    uint64_t count = 0;
    for (unsigned i = 0; i < texture->levels; i++) {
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

// The texel or the block that holds a place. Neighbours, which a filter takes together, have
// different slots.
static const DecodedElement *element_at(Texture *texture, unsigned level, uint32_t x, uint32_t y,
                                        uint32_t z)
{
    unsigned size = texel_bytes(texture->format), side = texture_element_side(texture);
    uint64_t offset = texture_row_offset(texture, level, y, z) + (uint64_t)(x / side) * size;
    DecodedElement *element = &texture->recent[level % 2][y / side % 2][x / side % 2];
    if (element->end != offset + size) {
        uint8_t bytes[TEXEL_MAX_BYTES] = {0};
        texture_copy_bytes(texture, offset, bytes, size);
        texel_decode(texture->format, bytes, element->texels);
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
    print_field(texture, "type", text);
    text_printf(text, " %ux%u", size[0], size[1]);
    if (size[2] > 1)
        text_printf(text, "x%u", size[2]);
    text_add(text, " ");
    print_format(texture, text);
    if (texture->levels > 1)
        text_printf(text, ", %u levels", texture->levels);
}
