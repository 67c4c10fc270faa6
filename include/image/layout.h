// What a T# says of its image's shape and of where its texels lie. Each is a function of micro-ops,
// which instructions call and the texture unit evaluates, so the two can't differ.
#pragma once

#include "image/tiling.h"
#include "uop/build.h"

// By the hardware's numbers. Any lower one makes a null T#.
typedef enum {
    TEXTURE_1D = 8,
    TEXTURE_2D,
    TEXTURE_3D,
    TEXTURE_CUBE,
    TEXTURE_1D_ARRAY,
    TEXTURE_2D_ARRAY,
    TEXTURE_2D_MSAA,
    TEXTURE_2D_MSAA_ARRAY,
} TextureType;

// A level counts from the T#'s base level. A multisampled image has only one, and wherever a level
// is asked for it takes the number of a sample.
typedef enum {
    PROPERTY_LEVELS, // 0 for a null T#
    PROPERTY_SAMPLES,
    PROPERTY_WIDTH, // these three are of one level, in texels
    PROPERTY_HEIGHT,
    PROPERTY_DEPTH, // of a volume, or else the layers, of which a cube has six
} TextureProperty;

Value texture_property(Arch arch, TextureProperty property, const Value tsharp[8], Value level);
uint32_t texture_property_of(Arch arch, TextureProperty property, const uint32_t tsharp[8],
                             unsigned level);

// The address function. An element is a texel, or a compressed format's block; x and y count those.
// It gives a B64, from the T#'s address less the bits of tiling_swizzle_mask.
enum {
    ELEMENT_TSHARP, // its first six dwords
    ELEMENT_X = ELEMENT_TSHARP + 6,
    ELEMENT_Y,
    ELEMENT_Z,
    ELEMENT_LEVEL,
    ELEMENT_BYTES,
    ELEMENT_COMPRESSED, // a BOOL
    ELEMENT_ARG_COUNT,
};
const UopList *element_offset_function(Arch arch, Tiling tiling);

// Of the same arguments, the bytes in one of the level's blocks. Each bit of x and of y adds to the
// offset's bits from there up, and is XORed into those below. A linear image's blocks count as 1.
const UopList *block_bytes_function(Arch arch, Tiling tiling);

// What IMAGE_LOCATE gives, from all but the last of the same arguments.
const UopList *locate_function(Arch arch, Tiling tiling);
