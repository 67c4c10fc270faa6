// How a T# arranges its texels in memory, whatever the image's size.
#pragma once

#include "isa/descriptor.h"

// What the address function is specialised on. All zero is linear.
typedef union {
    struct {
        uint16_t tiled : 1;
        uint16_t mode : 5;      // the T#'s tiling index or swizzle mode
        uint16_t alternate : 1; // the PS4 Pro's own pipes and banks
        uint16_t volume : 1;
        uint16_t bytes_log2 : 3; // of a texel, or of a compressed format's block
        uint16_t samples_log2 : 3;
    };
    uint16_t bits;
} Tiling;

enum { TILING_ALIGNMENT = 1 << 16 }; // suits every mode

DescriptorField tiling_field(Arch arch); // the one that holds the mode

// Refuses, by name, a mode that such an image can't have.
bool tiling_decode(Tiling *tiling, Arch arch, const uint32_t tsharp[8], unsigned element_bytes,
                   Error *error);

// The bits of a T#'s address that are no part of it: they are XORed into each texel's.
uint32_t tiling_swizzle_mask(Arch arch, Tiling tiling);
