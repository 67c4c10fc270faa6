// What the parts of an image read's lowering share.
#pragma once

#include "spirv/image.h"

typedef struct {
    Emitter *e;
    SpvWriter *w;
    ImageOp op;
    ImageForm form;
    SpvId f32, i32, texel, image_type; // types
    SpvId sampled;
    SpvId args[IMAGE_ARG_COUNT];
} ImageReader;

static inline SpvId floats(const ImageReader *reader, unsigned count)
{
    return spv_vector_type(reader->w, reader->f32, count);
}

static inline SpvId real(const ImageReader *reader, float value)
{
    return spv_f32(reader->w, value);
}

#define math(reader, op, ...) spv_op((reader)->w, SpvOp##op, (reader)->f32, __VA_ARGS__)
#define glsl(reader, op, ...) spv_glsl((reader)->w, GLSLstd450##op, (reader)->f32, __VA_ARGS__)

static inline SpvId float_arg(const ImageReader *reader, unsigned arg)
{
    return math(reader, Bitcast, reader->args[arg]);
}

static inline unsigned filtered_axes(const ImageReader *reader)
{
    return reader->form.view == VIEW_VOLUME ? 3 : 2;
}

static inline SpvId bare_image(const ImageReader *reader)
{
    return spv_op(reader->w, SpvOpImage, reader->image_type, reader->sampled);
}

// A place in one level, in texels.
typedef struct {
    SpvId level; // a u32
    SpvId at[3], size[3];
} Spot;

static inline bool is_exact(const ImageReader *reader)
{
    return reader->e->options.lowering.floats == FLOATS_EXACT;
}

// image_place.c
SpvId reader_level(const ImageReader *reader, SpvId level);
SpvId reader_size(const ImageReader *reader, SpvId level, unsigned axis);
SpvId reader_first_size(const ImageReader *reader, unsigned axis);
SpvId reader_coordinate(const ImageReader *reader, const SpvId at[3]);
SpvId reader_position(const ImageReader *reader, unsigned axis);
Spot reader_spot(const ImageReader *reader, SpvId level);
SpvId reader_spot_coordinate(const ImageReader *reader, const Spot *spot);
