// What the definitions of image instructions share.
#pragma once

#include "frame.h"
#include "image/layout.h"
#include "image/op.h"

// An instruction's descriptors and address registers. What it lacks is a constant 0.
typedef struct {
    Value tsharp[8], ssharp[4];
    Value type; // a TextureType
    Value offsets, bias, reference;
    Value gradients[2][3]; // across and down, on each axis
    Value at[3];           // as IMAGE_X, IMAGE_Y and IMAGE_Z take them
    Value level;           // of _mip and _l, or _cl's least
} ImageOperands;

ImageOperands image_operands(Lift *l);

// One of the properties up to PROPERTY_DEPTH, which don't depend on the format.
Value image_size(Lift *l, const ImageOperands *operands, TextureProperty property, Value level);

// How many of a level's texels a coordinate's unit spans.
Value image_scale(Lift *l, const ImageOperands *operands, unsigned axis, Value level);

// The level of detail in signed 256ths, with both biases; and what the S# and the T# make of it,
// as IMAGE_LEVEL.
Value image_detail(Lift *l, const ImageOperands *operands);
Value image_level(Lift *l, const ImageOperands *operands, Value detail);
