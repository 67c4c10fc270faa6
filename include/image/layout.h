// What a T# says of its image's shape and of where its texels lie. Each property is a function of
// micro-ops, which stores and resinfo call and the texture unit evaluates, so the two can't differ.
#pragma once

#include "isa/target.h"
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

// Those from PROPERTY_WIDTH on are of one level, counted from the T#'s base level.
typedef enum {
    PROPERTY_LEVELS, // 0 for a null T#
    PROPERTY_WIDTH,  // these three are in texels
    PROPERTY_HEIGHT,
    PROPERTY_DEPTH, // of a volume, or else the layers, of which a cube has six
    PROPERTY_ROW_BYTES,
    PROPERTY_SLICE_BYTES, // a B64, like the next
    PROPERTY_OFFSET,      // of the first layer, from the T#'s address
} TextureProperty;

// `element_bytes` is the size of a texel, or of a block if `compressed` (a BOOL).
Value texture_property(Arch arch, TextureProperty property, const Value tsharp[8], Value level,
                       Value element_bytes, Value compressed);
uint64_t texture_property_of(Arch arch, TextureProperty property, const uint32_t tsharp[8],
                             unsigned level, unsigned element_bytes, bool compressed);
