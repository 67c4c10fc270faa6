// What the image ops share: one lane's arguments and results.
#pragma once

#include "subgroup.h"

// One lane's part in an image op.
typedef struct {
    Subgroup *s;
    const RowOp *op;
    ImageAccess access;
    unsigned lane;
    const SpirvImage *image;
    LaneMarks *marks;
} ImageLane;

static inline uint64_t argument(const ImageLane *at, unsigned n)
{
    return argument_row(at->s, at->op, n)->lanes[at->lane];
}

static inline float real(const ImageLane *at, unsigned n)
{
    return f32_from_bits(argument(at, n));
}

static inline void give(const ImageLane *at, const uint32_t *words)
{
    for (unsigned n = 0; n < at->op->results; n++)
        result_row(at->s, at->op, n)->lanes[at->lane] = words[n];
}

static inline void remark(const ImageLane *at, RemarkKind kind)
{
    remark_on(at->s, at->op->instruction, kind, lane_bit_of(at->lane), at->marks);
}

// Calls `act` for each of the lanes whose image is bound, and marks the results.
void image_each_lane(Subgroup *s, const RowOp *op, uint64_t lanes, void (*act)(const ImageLane *));
const SpirvImage *image_lane_resource(const ImageLane *at, unsigned n); // NULL if it's unbound
void image_give_undefined(const ImageLane *at, RemarkKind kind);

void image_check_format(const ImageLane *at); // against what the module declares

// Where the launch nudges, moves a texel's floats by what converting or filtering them may lose.
void image_nudge_texel(const ImageLane *at, uint32_t texel[4]);

// These go through the view's swizzle.
uint32_t image_channel(const ImageLane *at, const uint32_t texel[4], unsigned channel);
void image_give_selected(const ImageLane *at, const uint32_t texel[4]);
