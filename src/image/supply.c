// Fills textures from pictures, files and patterns, and makes pictures of them.
#include "image/supply.h"

#include <inttypes.h>
#include <math.h>

#include "base/bits.h"
#include "base/hash.h"

// The pixels from `from` up to `to` that a texel of a level covers, along one axis.
typedef struct {
    size_t from, to;
} Cover;

static Cover cover(const Level *full, const Level *level, unsigned axis, size_t at)
{
    return (Cover){at * full->size[axis] / level->size[axis],
                   (at + 1) * full->size[axis] / level->size[axis]};
}

static void average(const Picture *picture, const Level *full, const Level *level,
                    const uint32_t at[3], uint8_t pixel[4])
{
    size_t sums[4] = {0}, count = 0;
    Cover xs = cover(full, level, 0, at[0]), ys = cover(full, level, 1, at[1]),
          zs = cover(full, level, 2, at[2]);
    for (size_t z = zs.from; z < zs.to; z++)
        for (size_t y = ys.from; y < ys.to; y++)
            for (size_t x = xs.from; x < xs.to; x++, count++)
                for (unsigned c = 0; c < 4; c++)
                    sums[c] += picture->pixels[(z * full->size[1] + y) * full->size[0] + x][c];
    for (unsigned c = 0; c < 4; c++)
        pixel[c] = (sums[c] + count / 2) / count;
}

// Each channel has bits of its own, so a texel is the sum of what each adds to black.
typedef struct {
    unsigned __int128 black, adds[4][UINT8_MAX + 1];
} TexelParts;

static void find_parts(TexelFormat format, TexelParts *parts)
{
    texel_from_pixel(format, (uint8_t[4]){0}, (uint8_t *)&parts->black);
    for (unsigned c = 0; c < 4; c++) {
        for (unsigned value = 0; value <= UINT8_MAX; value++) {
            uint8_t pixel[4] = {0};
            pixel[c] = value;
            texel_from_pixel(format, pixel, (uint8_t *)&parts->adds[c][value]);
            parts->adds[c][value] -= parts->black;
        }
    }
}

static void fill_level(Texture *texture, const Picture *picture, unsigned plane, uint8_t *memory)
{
    const Level *full = texture_level(texture, 0), *level = texture_level(texture, plane);
    const uint32_t *size = level->size;
    bool is_full = !memcmp(size, full->size, sizeof full->size);
    size_t bytes = texel_bytes(texture->format);
    uint8_t *row = alloc_zeroed(size[0] * bytes + TEXEL_MAX_BYTES, 1);
    TexelParts parts;
    find_parts(texture->format, &parts);
    for (uint32_t z = 0; z < size[2]; z++) {
        for (uint32_t y = 0; y < size[1]; y++) {
            for (uint32_t x = 0; x < size[0]; x++) {
                uint8_t pixel[4];
                if (is_full)
                    memcpy(pixel, picture->pixels[((size_t)z * size[1] + y) * size[0] + x], 4);
                else
                    average(picture, full, level, (uint32_t[]){x, y, z}, pixel);
                unsigned __int128 texel = parts.black;
                for (unsigned c = 0; c < 4; c++)
                    texel += parts.adds[c][pixel[c]];
                memcpy(row + x * bytes, &texel, sizeof texel);
            }
            texture_put_row(texture, plane, y, z, row, memory);
        }
    }
    free(row);
}

bool texture_fill_from_picture(Texture *texture, const Picture *picture, uint8_t *memory,
                               Error *error)
{
    const uint32_t *size = texture_level(texture, 0)->size;
    if (!texel_takes_pixels(texture->format))
        return texture_refuse_format(texture, "can't be made from a PNG; give a file of its bytes",
                                     error);
    if (picture->width != size[0] || picture->height != size[1] * size[2])
        return fail(error, ERROR_INPUT, "the picture is %u by %u, but the image needs %u by %u%s",
                    picture->width, picture->height, size[0], size[1] * size[2],
                    size[2] > 1 ? ": its slices one above the other" : "");
    for (unsigned level = 0; level < texture_planes(texture); level++)
        fill_level(texture, picture, level, memory);
    return true;
}

static uint64_t packed_size(Texture *texture)
{
    uint64_t size = 0;
    for (unsigned level = 0; level < texture_planes(texture); level++)
        size += texture_packed_bytes(texture, level);
    return size;
}

bool texture_fill_from_packed(Texture *texture, const uint8_t *bytes, size_t size, uint8_t *memory,
                              Error *error)
{
    if (size != packed_size(texture))
        return fail(error, ERROR_INPUT,
                    "the file has %zu bytes, but the image's texels take %" PRIu64
                    " with no header or padding; check its size, format and levels",
                    size, packed_size(texture));
    for (unsigned level = 0; level < texture_planes(texture); level++) {
        const uint32_t *extent = texture_level(texture, level)->size;
        size_t row = texture_packed_row_bytes(texture, level);
        for (uint32_t z = 0; z < extent[2]; z++)
            for (uint32_t y = 0; y < extent[1]; y += texture_element_side(texture), bytes += row)
                texture_put_row(texture, level, y, z, bytes, memory);
    }
    return true;
}

bool texture_fill_with_pattern(Texture *texture, uint64_t seed, uint8_t *memory, Error *error)
{
    if (!texel_takes_pixels(texture->format)) {
        Random random = {seed};
        for (uint64_t i = 0, size = texture_extent(texture); i < size; i++)
            memory[i] = random_next(&random);
        return true;
    }
    const uint32_t *size = texture_level(texture, 0)->size;
    Picture picture;
    if (!picture_create(&picture, size[0], size[1] * size[2], error))
        return false;
    uint32_t side = MAX(size[0] / 4, 1);
    for (uint64_t y = 0; y < picture.height; y++) {
        for (uint64_t left = 0; left < picture.width; left += side) {
            uint64_t colour = hash_mix(hash_mix(seed + 1) + (y / side << 32) + left / side);
            for (uint32_t x = 0; x < MIN(side, picture.width - left); x++) {
                unsigned shade = 32 * (x + (uint32_t)(y % side)) / side;
                for (unsigned c = 0; c < 4; c++)
                    picture.pixels[y * picture.width + left + x][c] =
                        (uint8_t)(colour >> 8 * c) * 3 / 4 + shade;
            }
        }
    }
    bool ok = texture_fill_from_picture(texture, &picture, memory, error);
    for (unsigned sample = 1; sample < texture->samples; sample++) {
        uint8_t *bytes = picture.pixels[0];
        for (size_t i = 0; i < (size_t)4 * picture.width * picture.height; i++)
            bytes[i] += 13;
        fill_level(texture, &picture, sample, memory);
    }
    picture_free(&picture);
    return ok;
}

static uint8_t shown(const Texture *texture, const uint32_t texel[4], unsigned channel)
{
    unsigned select = texture_select(texture, channel);
    if (select < SELECT_X)
        return select == SELECT_ONE ? UINT8_MAX : 0;
    uint32_t bits = texel[select - SELECT_X];
    if (texel_is_integer(texture->format))
        return texture->format.number == NUMBER_SINT && (int32_t)bits < 0 ? 0
                                                                          : MIN(bits, UINT8_MAX);
    double value = f32_from_bits(bits);
    if (texture->format.number == NUMBER_SRGB && select != SELECT_X + 3)
        value = linear_to_srgb(value);
    return picture_byte(value);
}

// One of `stride` places from the start of a cell. At a fixed place, stripes could pass for a
// colour.
static uint32_t place_in_cell(uint32_t cell, uint32_t stride, uint32_t size, uint64_t salt)
{
    return stride == 1 ? cell
                       : cell * stride + hash_mix(salt + 1) % MIN(stride, size - cell * stride);
}

bool texture_to_picture(Texture *texture, unsigned level, unsigned slice, uint64_t most_pixels,
                        Picture *picture, Error *error)
{
    const uint32_t *size = texture_level(texture, level)->size;
    uint32_t stride = (uint32_t)ceil(sqrt((double)size[0] * size[1] / (double)most_pixels));
    if (!picture_create(picture, (size[0] - 1) / stride + 1, (size[1] - 1) / stride + 1, error))
        return false;
    unsigned side = texture_element_side(texture); // rows go together, so a block is decoded once
    for (uint32_t top = 0; top < picture->height; top += side) {
        for (uint32_t column = 0; column < picture->width; column++) {
            for (uint32_t row = top; row < MIN(top + side, picture->height); row++) {
                size_t index = (size_t)row * picture->width + column;
                uint32_t texel[4];
                texture_read(texture, level, place_in_cell(column, stride, size[0], index),
                             place_in_cell(row, stride, size[1], row), slice, texel);
                for (unsigned c = 0; c < 4; c++)
                    picture->pixels[index][c] = shown(texture, texel, c);
            }
        }
    }
    return true;
}
