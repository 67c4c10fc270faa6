// What an engine keeps of the images that it has lately read, so that a wave needn't decode them.
#pragma once

#include "cpu/image.h"
#include "op.h"

enum { KEPT_ELEMENTS = 128 };

// One layer of one level, with a Level's steps in 32 bits.
typedef struct {
    uint64_t key; // 0 for none
    bool fits;    // every offset does
    uint32_t size[2], start, block_mask, steps[2][SIDE_BITS];
} ImagePlane;

// It goes by the bytes, so it stays right when memory changes.
typedef struct {
    bool is_filled;
    uint8_t bytes[TEXEL_MAX_BYTES];
    uint32_t texels[16][4];
} KeptElement;

typedef struct KeptImage {
    uint32_t descriptors[IMAGE_X];
    bool is_reusable;
    ImageUse use;
    bool suits_vectors;   // it's a blend of floats from a 1D or 2D image, or an array of those
    bool has_byte_values; // each channel is one byte, whose meanings follow
    TexelFormat byte_format;
    TexelRules byte_rules;
    uint32_t byte_values[256][4];
    ImagePlane planes[TEXTURE_MAX_LEVELS];
    KeptElement elements[KEPT_ELEMENTS];
} KeptImage;

// image.c. The first fills in an IMAGE op's T# and S#; the second shows a texture memory as it is
// now.
void image_descriptors(const UopList *uops, const Uop *op, const uint32_t *scalars,
                       uint32_t args[IMAGE_X]);
void machine_view_texture(const Machine *machine, Texture *texture);

// For an IMAGE op as the wave's SGPRs stand; NULL if that faults.
KeptImage *kept_image(const Op *op, const uint8_t *wave);

const ImagePlane *kept_plane(KeptImage *image, unsigned level, uint32_t layer);
const KeptElement *kept_element(KeptImage *image, uint32_t offset); // of one that's in memory

// The rows from IMAGE_X on follow the op's first source, which is the lanes that act.
static inline const uint8_t *image_row(const Op *op, const uint8_t *wave, unsigned arg)
{
    return wave + op->sources[1 + arg - IMAGE_X];
}

// Reads one lane's texel, whatever the image.
void read_image_lane(KeptImage *image, const Op *op, const uint8_t *wave, unsigned lane,
                     uint32_t results[OP_RESULTS][MAX_LANES]);
