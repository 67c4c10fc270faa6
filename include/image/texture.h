// The image that a T# describes, and its texels in linear memory.
#pragma once

#include "image/layout.h"
#include "image/texel.h"

enum { TEXTURE_MAX_LEVELS = 16 };

typedef struct {
    uint32_t size[3]; // in texels; the third counts a volume's slices, or else the layers
    uint32_t row_bytes;
    uint64_t slice_bytes;
    uint64_t offset; // of its first slice, from the texture's address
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
    uint64_t address;
    unsigned levels, layers; // both 0 for a null T#
    bool tiled;

    const uint8_t *bytes; // at `address`. Past `size`, every byte reads as 0
    size_t size;

    // Filled as they're asked for, so decode the T# again after the bytes change.
    Level known_levels[TEXTURE_MAX_LEVELS];
    DecodedElement recent[2][2][2];
} Texture;

// Refuses, by name, a type or format that can't be read. It leaves the texture with no bytes.
bool texture_decode(Texture *texture, Arch arch, const uint32_t words[8], Error *error);

typedef struct {
    TextureType type;
    const char *format; // by AMD's name
    uint32_t size[3];   // as a Level's
    unsigned levels;
} TextureShape;

// Makes a linear T#, at address 0 until it's moved to a multiple of 256.
bool texture_create(Texture *texture, Arch arch, const TextureShape *shape, Error *error);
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
uint64_t texture_row_offset(Texture *texture, unsigned level, uint32_t y, uint32_t z);
void texture_copy_bytes(const Texture *texture, uint64_t offset, void *into, size_t size);

// The stored channels, as f32s or integers. Those that the format lacks are 0, 0 and 1.
void texture_read(Texture *texture, unsigned level, uint32_t x, uint32_t y, uint32_t z,
                  uint32_t texel[4]);
// The same for all the texels of a row of elements. Gives how many those are.
size_t texture_read_row(Texture *texture, unsigned level, uint32_t y, uint32_t z,
                        uint32_t (*into)[4]);

// "2d_array 64x32x3 8_8_8_8_unorm, 7 levels"
void texture_describe(Texture *texture, Text *text);

// Fails with "the T#'s format, NAME, WHY".
bool texture_refuse_format(const Texture *texture, const char *why, Error *error);
