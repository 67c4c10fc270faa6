// Decodes a T#, and finds and reads its texels.
#include "image/texture.h"

#include "base/bits.h"
#include "block.h"

enum { GCN_LINEAR_ALIGNED = 8, RDNA_LINEAR = 0, LINEAR_GENERAL = 31 };

static uint64_t property(const Texture *texture, TextureProperty which, unsigned level)
{
    return texture_property_of(texture->arch, which, texture->words, level,
                               texel_bytes(texture->format), texel_is_compressed(texture->format));
}

bool texture_decode(Texture *texture, Arch arch, const uint32_t words[8], Error *error)
{
    unsigned tiling = bit_field(words[3], 24, 20);
    bool rdna = arch_is_rdna(arch);
    unsigned code = rdna ? bit_field(words[1], 28, 20) : bit_field(words[1], 29, 20);
    *texture = (Texture){
        .arch = arch,
        .type = words[3] >> 28,
        .format = texel_format_from_code(arch, code),
        .address = (words[0] | bit_field(words[1], 7, 0) << 32) << 8,
        .tiled = tiling != LINEAR_GENERAL && tiling != (rdna ? RDNA_LINEAR : GCN_LINEAR_ALIGNED),
    };
    memcpy(texture->words, words, sizeof texture->words);
    if (texture->type < TEXTURE_1D || code == 0)
        return true;
    if (texture->type >= TEXTURE_2D_MSAA)
        return fail(error, ERROR_FAILED,
                    "the T# is of a multisampled image, which has no linear layout");
    if (!texel_bytes(texture->format))
        return fail(error, ERROR_FAILED,
                    "the T#'s format field is %#x, which is no format that wavestep reads; `help "
                    "image` lists them",
                    code);

    texture->levels = property(texture, PROPERTY_LEVELS, 0);
    texture->layers = texture->type == TEXTURE_3D ? 1 : property(texture, PROPERTY_DEPTH, 0);
    return true;
}

bool texture_create(Texture *texture, Arch arch, const TextureShape *shape, Error *error)
{
    uint32_t width = shape->size[0] - 1, height = shape->size[1] - 1, depth = shape->size[2] - 1;
    uint32_t code, last_level = shape->levels - 1;
    if (!texel_format_code(arch, shape->format, &code))
        return fail(error, ERROR_INPUT, "%s has no such image format", arch_name(arch));
    uint32_t words[8] = {[1] = code << 20, [2] = height << 14, [4] = depth};
    words[3] = (uint32_t)shape->type << 28 | last_level << 16;
    for (unsigned c = 0; c < 4; c++) {
        bool stored = c < texel_channels(shape->format);
        words[3] |= (stored ? SELECT_X + c : c == 3 ? SELECT_ONE : SELECT_ZERO) << 3 * c;
    }
    if (arch_is_rdna(arch)) {
        words[1] |= width << 30;
        words[2] |= width >> 2 | 1u << 31;
        words[5] = last_level << 4;
    } else {
        unsigned pitch_texels = MAX(256 >> __builtin_ctz(texel_bytes(shape->format)), 64);
        words[2] |= width;
        words[3] |= GCN_LINEAR_ALIGNED << 20;
        words[4] = (shape->type == TEXTURE_CUBE ? depth / 6 : depth) |
                   (round_up(width + 1, pitch_texels) - 1) << 13;
        words[5] = shape->type == TEXTURE_3D ? 0 : depth << 13;
    }
    return texture_decode(texture, arch, words, error);
}

void texture_move(Texture *texture, uint64_t address)
{
    texture->address = address & ADDRESS_MASK;
    texture->words[0] = texture->address >> 8;
    texture->words[1] = (texture->words[1] & ~0xFFu) | texture->address >> 40;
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

// The texel or the block that holds a place.
static void read_element(Texture *texture, unsigned level, uint32_t x, uint32_t y, uint32_t z,
                         uint32_t texels[BLOCK_TEXELS][4])
{
    uint8_t bytes[TEXEL_MAX_BYTES] = {0};
    unsigned size = texel_bytes(texture->format);
    uint64_t column = (uint64_t)(x / texture_element_side(texture)) * size;
    texture_copy_bytes(texture, texture_row_offset(texture, level, y, z) + column, bytes, size);
    texel_decode(texture->format, bytes, texels);
}

void texture_read(Texture *texture, unsigned level, uint32_t x, uint32_t y, uint32_t z,
                  uint32_t texel[4])
{
    uint32_t texels[BLOCK_TEXELS][4];
    unsigned side = texture_element_side(texture);
    read_element(texture, level, x, y, z, texels);
    memcpy(texel, texels[y % side * side + x % side], sizeof *texels);
}

void texture_read_slice(Texture *texture, unsigned level, uint32_t z, uint32_t (*into)[4])
{
    const uint32_t *size = texture_level(texture, level)->size;
    unsigned side = texture_element_side(texture);
    for (uint32_t y = 0; y < size[1]; y += side) {
        for (uint32_t x = 0; x < size[0]; x += side) {
            uint32_t texels[BLOCK_TEXELS][4];
            read_element(texture, level, x, y, z, texels);
            for (size_t row = 0; row < MIN(side, size[1] - y); row++)
                memcpy(into[(y + row) * size[0] + x], texels[row * side],
                       MIN(side, size[0] - x) * sizeof *texels);
        }
    }
}

const char *texture_type_name(TextureType type)
{
    static const char *const names[] = {"1d", "2d", "3d", "cube", "1d-array", "2d-array"};
    return names[type - TEXTURE_1D];
}

void texture_describe(Texture *texture, Text *text)
{
    const uint32_t *size = texture_level(texture, 0)->size;
    text_printf(text, "%s %ux%u", texture_type_name(texture->type), size[0], size[1]);
    if (size[2] > 1)
        text_printf(text, "x%u", size[2]);
    text_add(text, " ");
    texel_format_name(texture->format, text);
    if (texture->levels > 1)
        text_printf(text, ", %u levels", texture->levels);
}
