// UOP_IMAGE: the part of an image instruction that needs a texture unit.
//
// The lifter works out the level of detail, the swizzle and resinfo with ordinary micro-ops, and
// stores and atomics are ordinary memory accesses, so an instruction has at most one IMAGE op. That
// gives four B32s, itself and PART 1 to 3. A read gives the channels as they're stored, before the
// T#'s selects, as floats or integers. What inactive lanes get is unspecified.
#pragma once

#include "uop/uop.h"

typedef enum {
    // Where texels side by side lie, from the multiple of TILING_ALIGNMENT below the T#'s address;
    // all ones past 4 GB. It faults unless they can be stored to, and needs no binding.
    IMAGE_LOCATE,
    IMAGE_LOAD,   // integer coordinates and level; 0 outside the image
    IMAGE_SAMPLE, // float coordinates
    IMAGE_GATHER, // one channel of the four texels that a linear filter would blend
} ImageAction;

// The op's imm.
typedef union {
    struct {
        uint8_t action;  // ImageAction
        uint8_t channel; // of a gather, after the T#'s selects
        bool compares, offsets, unnormalized;
        bool in_row;    // a gather takes four texels side by side, two to either side of the place
        uint8_t texels; // how many to locate
        uint8_t waived; // a MeasuredRule, as in LiftContext
    };
    uint64_t imm;
} ImageOp;

// Every IMAGE op has all of these, as B32s but for the first; what it doesn't use is a constant 0.
enum {
    IMAGE_ACTIVE,                      // a BOOL
    IMAGE_TEXTURE,                     // the T#: 8 uniform dwords
    IMAGE_SAMPLER = IMAGE_TEXTURE + 8, // the S#: 4 uniform dwords
    IMAGE_X = IMAGE_SAMPLER + 4,       // when sampling a cube, from 1 to 2 across a face, as is y
    IMAGE_Y,
    IMAGE_Z,         // depth or layer; when sampling a cube, face + 8 * layer
    IMAGE_LEVEL,     // above the T#'s base, or a sample. When sampling it's in 256ths, and 0 means
                     // magnified
    IMAGE_REFERENCE, // to compare with
    IMAGE_OFFSETS,   // in texels: 6 signed bits in a byte for each axis
    IMAGE_ARG_COUNT,
    IMAGE_TEXEL_BYTES = IMAGE_REFERENCE, // when locating
};

static inline ImageOp image_op(const Uop *op)
{
    return (ImageOp){.imm = op->imm};
}

// An instruction's IMAGE op, or NULL.
static inline const Uop *image_op_in(const UopList *uops)
{
    VEC_EACH (op, &uops->ops)
        if (op->kind == UOP_IMAGE)
            return op;
    return NULL;
}

#define IMAGE_UNBOUND UINT32_MAX // in place of the binding of an op that needs none

// The same, but only one that reads texels, and so needs an image bound on a device.
static inline const Uop *image_reader(const UopList *uops)
{
    const Uop *op = image_op_in(uops);
    return op && image_op(op).action != IMAGE_LOCATE ? op : NULL;
}
