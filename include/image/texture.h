// The image that a T# describes, and its texels in memory.
#pragma once

#include "image/layout.h"
#include "image/texel.h"
#include "isa/measured.h"

enum { TEXTURE_MAX_LEVELS = 16, SIDE_BITS = 16 };

// A mip level; or, of a multisampled image, one sample of every texel.
typedef struct {
    uint32_t size[3]; // in texels; the third counts a volume's slices, or else the layers

    // For texture_offset: what each bit of x and of y does, as block_bytes_function says.
    uint32_t block_mask;
    uint64_t steps[2][SIDE_BITS], key;
} Level;

typedef struct {
    uint64_t end; // of its bytes, from the texture's address; 0 for none
    uint32_t texels[16][4];
} DecodedElement;

// Only what the T# lets a shader see: level 0 is its base level, and layer 0 its first layer.
typedef struct {
    Arch arch;
    uint32_t words[8];
    TextureType type;
    TexelFormat format;
    TexelRules rules;
    unsigned element_bytes;
    Tiling tiling;
    uint64_t address;
    uint32_t swizzle;        // what the T# has beyond `address`; see tiling_swizzle_mask
    unsigned levels, layers; // both 0 for a null T#
    unsigned samples;

    const uint8_t *bytes; // at `address`. Past `size`, every byte reads as 0
    size_t size;

    // Filled as they're asked for, so decode the T# again after the bytes change.
    uint16_t has_met; // a bit for each of these
    Level levels_met[TEXTURE_MAX_LEVELS];
    DecodedElement recent[2][2][2];
} Texture;

// Refuses, by name, a tiling or format that can't be read. It leaves the texture with no bytes.
bool texture_decode(Texture *texture, Arch arch, const uint32_t words[8], Error *error);
void texture_waive(Texture *texture, MeasuredRule waived); // decodes texels without that rule
void texture_take_as_linear(Texture *texture);             // whatever tiling its T# states

// How many values `level` takes below: its levels, or else its samples.
static inline unsigned texture_planes(const Texture *texture)
{
    return texture->samples > 1 ? texture->samples : texture->levels;
}

typedef struct {
    TextureType type;
    const char *format; // by AMD's name
    uint32_t size[3];   // as a Level's
    unsigned levels;
} TextureShape;

// Makes a T# at address 0. It's linear unless it's multisampled.
bool texture_create(Texture *texture, Arch arch, const TextureShape *shape, Error *error);
// These change the T# of one so made. A multisampled type has 4 samples at first.
bool texture_set_samples(Texture *texture, unsigned samples, Error *error);
bool texture_set_tiling(Texture *texture, unsigned mode, Error *error);

uint32_t texture_alignment(const Texture *texture); // of an address that it may be moved to
void texture_move(Texture *texture, uint64_t address);
void texture_keep_layers(Texture *texture, unsigned layers); // only the first so many

const Level *texture_level(Texture *texture, unsigned level);
uint64_t texture_extent(Texture *texture); // the bytes from its address to its last texel's end
uint64_t texture_texel_count(Texture *texture);

unsigned texture_select(const Texture *texture, unsigned channel); // SELECT_ZERO and so on

// An element is a texel, or a compressed format's block. A row is of elements, but `y` counts
// texels.
unsigned texture_element_side(const Texture *texture);
size_t texture_packed_row_bytes(Texture *texture, unsigned level); // with no padding
uint64_t texture_packed_bytes(Texture *texture, unsigned level);
// Of the element that holds a texel, from the texture's address.
uint64_t texture_offset(Texture *texture, unsigned level, uint32_t x, uint32_t y, uint32_t z);
// Copy a row of elements, untiled, out of the texture's bytes and into memory like them.
void texture_get_row(Texture *texture, unsigned level, uint32_t y, uint32_t z, uint8_t *row);
void texture_put_row(Texture *texture, unsigned level, uint32_t y, uint32_t z, const uint8_t *row,
                     uint8_t *memory);
void texture_copy_bytes(const Texture *texture, uint64_t offset, void *into, size_t size);

// The stored channels, as texel_decode gives them.
void texture_read(Texture *texture, unsigned level, uint32_t x, uint32_t y, uint32_t z,
                  uint32_t texel[4]);
// The same for all the texels of a row of elements. Gives how many those are.
size_t texture_read_row(Texture *texture, unsigned level, uint32_t y, uint32_t z,
                        uint32_t (*into)[4]);

// "2d_array 64x32x3 8_8_8_8_unorm, 7 levels"
void texture_describe(Texture *texture, Text *text);

// Fails with "the T#'s format, NAME, WHY".
bool texture_refuse_format(const Texture *texture, const char *why, Error *error);
