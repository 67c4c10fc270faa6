// Finds elements at the speed that sampling needs, from a few values of the address function.
#include "base/bits.h"
#include "base/hash.h"
#include "block.h"
#include "image/texture.h"

// Each instruction decodes its T# anew, so each thread keeps what it has lately worked out. These
// depend only on their keys.
static _Thread_local Level known_levels[64];
static _Thread_local struct {
    uint64_t key, offset;
} known_slices[1024];

static void address_args(const Texture *texture, unsigned level, uint64_t args[ELEMENT_ARG_COUNT])
{
    memset(args, 0, ELEMENT_ARG_COUNT * sizeof *args);
    for (unsigned i = 1; i < ELEMENT_X; i++)
        args[ELEMENT_TSHARP + i] = texture->words[i];
    args[ELEMENT_TSHARP] = texture->swizzle >> 8;
    args[ELEMENT_LEVEL] = level;
    args[ELEMENT_BYTES] = texture->element_bytes;
    args[ELEMENT_COMPRESSED] = texel_is_compressed(texture->format);
}

static uint64_t evaluate(const Texture *texture, unsigned level, unsigned axis, uint32_t place)
{
    uint64_t args[ELEMENT_ARG_COUNT];
    address_args(texture, level, args);
    args[ELEMENT_X + axis] = place;
    return uop_evaluate_function(element_offset_function(texture->arch, texture->tiling), args);
}

static void work_out(const Texture *texture, unsigned level, const uint64_t *args, Level *known)
{
    for (unsigned axis = 0; axis < 3; axis++)
        known->size[axis] =
            texture_property_of(texture->arch, PROPERTY_WIDTH + axis, texture->words, level);
    uint64_t within =
        uop_evaluate_function(block_bytes_function(texture->arch, texture->tiling), args) - 1;
    uint64_t origin = evaluate(texture, level, 0, 0);
    known->block_mask = within;
    for (unsigned axis = 0; axis < 2; axis++) {
        uint32_t last = (known->size[axis] - 1) / texture_element_side(texture);
        for (unsigned bit = 0; !bit || (texture->tiling.tiled && last >> bit); bit++) {
            uint64_t offset = evaluate(texture, level, axis, 1 << bit);
            known->steps[axis][bit] =
                ((offset & ~within) - (origin & ~within)) | ((offset ^ origin) & within);
        }
    }
}

const Level *texture_level(Texture *texture, unsigned level)
{
    Level *own = &texture->levels_met[level];
    if (texture->has_met >> level & 1)
        return own;
    uint64_t args[ELEMENT_ARG_COUNT];
    address_args(texture, level, args);
    uint64_t key = hash_bytes(texture->tiling.bits * ARCH_COUNT + texture->arch, args, sizeof args);
    Level *known = &known_levels[key % COUNT_OF(known_levels)];
    if (known->key != key) {
        *known = (Level){.key = key};
        work_out(texture, level, args, known);
    }
    *own = *known;
    if (texture->type != TEXTURE_3D)
        own->size[2] = texture->layers;
    texture->has_met |= 1 << level;
    return own;
}

static uint64_t slice_offset(const Texture *texture, const Level *known, unsigned level, uint32_t z)
{
    uint64_t key = known->key + z;
    __auto_type slice = &known_slices[key % COUNT_OF(known_slices)];
    if (slice->key != key) {
        slice->key = key;
        slice->offset = evaluate(texture, level, 2, z);
    }
    return slice->offset;
}

uint64_t texture_offset(Texture *texture, unsigned level, uint32_t x, uint32_t y, uint32_t z)
{
    const Level *known = texture_level(texture, level);
    uint64_t start = slice_offset(texture, known, level, z);
    if (texel_is_compressed(texture->format))
        x /= BLOCK_SIDE, y /= BLOCK_SIDE;
    if (!texture->tiling.tiled)
        return start + x * known->steps[0][0] + y * known->steps[1][0];

    uint64_t above = ~(uint64_t)known->block_mask, sum = start & above, flips = start;
    EACH_BIT (bit, (x & low_bits(SIDE_BITS)) | (y & low_bits(SIDE_BITS)) << SIDE_BITS) {
        uint64_t step = known->steps[bit / SIDE_BITS][bit % SIDE_BITS];
        sum += step & above;
        flips ^= step;
    }
    return sum | (flips & known->block_mask);
}

// Any element of a tiled slice's last blocks, or of its last part, may be the last in memory.
static uint64_t level_end(Texture *texture, unsigned level)
{
    const Level *known = texture_level(texture, level);
    const uint32_t *size = known->size;
    if (!texture->tiling.tiled)
        return texture_offset(texture, level, 0, size[1] - 1, size[2] - 1) + known->steps[1][0];
    uint64_t end = 0;
    unsigned side = texture_element_side(texture);
    for (uint32_t y = 0; y < MIN(size[1], 8 * side); y += side)
        for (uint32_t x = 0; x < MIN(size[0], 8 * side); x += side) {
            uint64_t offset =
                texture_offset(texture, level, size[0] - 1 - x, size[1] - 1 - y, size[2] - 1);
            end = MAX(end, (offset | known->block_mask) + 1);
        }
    return end;
}

uint64_t texture_extent(Texture *texture)
{
    uint64_t end = 0;
    for (unsigned i = 0; i < texture_planes(texture); i++)
        end = MAX(end, level_end(texture, i));
    return end;
}
