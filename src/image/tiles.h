// What the families of layouts share. Each lays a level out as rows of blocks, and within a block
// makes each bit of an element's offset the XOR of some bits of its place.
#pragma once

#include "image/layout.h"
#include "uop/field.h"

enum { MAX_LEVELS = 15, INTERLEAVE_LOG2 = 8 }; // the pipes take turns every 256 bytes

// A set of a place's bits, with 16 for each of x, y, z and the sample.
typedef uint64_t PlaceBits;
enum { AXIS_X, AXIS_Y, AXIS_Z, AXIS_SAMPLE };

static inline PlaceBits place_bit(unsigned axis, unsigned bit)
{
    return UINT64_C(1) << (16 * axis + bit);
}

typedef struct {
    unsigned side_log2[3]; // in elements
    unsigned bytes_log2;
    unsigned bit_count; // those past bytes_log2 choose one of the parts that a slice is split into
    PlaceBits bits[24];

    // The T#'s address gives a pipe and a bank to XOR in, which turn on with each slice of blocks.
    unsigned pipes_log2, banks_log2;
    unsigned pipe_turn, bank_turn; // the second counts in steps of 1 / pipes
} TileBlock;

// Adds bits to the offset from text such as "x0 y0 x3y4", which ends with the XOR of two.
void tile_append_bits(TileBlock *block, const char *text);

// The T# and the format, as a function's parameters.
typedef struct {
    Arch arch;
    Tiling tiling;
    Value words[8];
    Value element_bytes, compressed;
} Surface;

void surface_params(Surface *surface, UopList *function, unsigned first_word); // up to the sixth
Value surface_field(const Surface *surface, DescriptorField field);
Value surface_has_type(const Surface *surface, TextureType type);
Value surface_size(const Surface *surface, unsigned axis); // of the image's first level, in texels
Value surface_level(const Surface *surface, Value level); // from the first, not from the base level
Value surface_first_layer(const Surface *surface);

static inline Value in_elements(const Surface *surface, Value texels)
{
    return pick(surface->compressed, shr(add(texels, 3), 2), texels);
}

static inline Value halved(Value size, Value level)
{
    return umax(shr(size, level), 1);
}

// How many pieces of 2^`shift` it takes to cover `size`.
#define pieces(size, shift) add(shr(sub(size, 1), shift), 1)

// The memory of one level. A linear one has blocks of one element.
typedef struct {
    Value offset, slab_bytes; // B64s: to its first slice of blocks, and from one such to the next
    Value pitch;              // in blocks
    Value origin[2];          // in its block, if it shares one with other levels
    Value is_small;           // whether it has the second shape of block, if there are two
} LevelMemory;

enum { MAX_BLOCK_SHAPES = 2 };

typedef struct {
    // Gives the blocks that levels may have, the first level's first. None if there's no such mode.
    unsigned (*blocks)(Arch arch, Tiling tiling, TileBlock blocks[MAX_BLOCK_SHAPES]);
    // `level` counts from the image's first. There are no blocks if it's linear.
    LevelMemory (*level)(const Surface *surface, const TileBlock *blocks, unsigned count,
                         Value level);
} LayoutFamily;

extern const LayoutFamily tile_index_family, swizzle_mode_family;
