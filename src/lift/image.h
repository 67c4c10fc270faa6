// What the definitions of image instructions share.
#pragma once

#include "format.h"
#include "image/layout.h"
#include "image/op.h"
#include "uop/field.h"

// An instruction's descriptors and address registers. What it lacks is a constant 0.
typedef struct {
    Value tsharp[8], ssharp[4];
    Value type; // a TextureType
    Value offsets, bias, reference;
    Value gradients[2][3]; // across and down, on each axis
    Value at[3];           // as IMAGE_X, IMAGE_Y and IMAGE_Z take them
    Value level;           // of _mip and _l, or _cl's least; or the number of a sample
} ImageOperands;

ImageOperands image_operands(Lift *l);

Value tsharp_field(Lift *l, const ImageOperands *operands, DescriptorField field);
Value ssharp_field(Lift *l, const ImageOperands *operands, DescriptorField field);
ElementFormat image_format(Lift *l, const ImageOperands *operands);

Value image_size(Lift *l, const ImageOperands *operands, TextureProperty property, Value level);

// How many of a level's texels a coordinate's unit spans.
Value image_scale(Lift *l, const ImageOperands *operands, unsigned axis, Value level);

// The level of detail in signed 256ths, with both biases; and what the S# and the T# make of it,
// as IMAGE_LEVEL.
Value image_detail(Lift *l, const ImageOperands *operands);
Value image_level(Lift *l, const ImageOperands *operands, Value detail);

// The instruction's IMAGE op. `op` need have only its action, and what the opcode doesn't tell.
void use_texture_unit(Lift *l, ImageOp op, const ImageOperands *operands, Value results[4]);

// Writes results to consecutive registers or their halves; or those of four that dmask enables.
void write_results(Lift *l, const Value *results, unsigned count);
void write_enabled(Lift *l, const Value channels[4]);

// These reach the image's memory themselves. An atomic's param is how it combines.
Define define_texel_store, define_packed_load, define_image_atomic;
Define define_several_load, define_several_store, define_packed_gather; // param: how many texels
Define define_ray;
