// Turns the guest's coordinates into places in a level, and those into Vulkan's.
#include "base/bits.h"
#include "image_reader.h"

SpvId reader_level(const ImageReader *reader, SpvId level)
{
    SpvWriter *w = reader->w;
    SpvId levels = spv_op(w, SpvOpImageQueryLevels, reader->i32, bare_image(reader));
    return spv_glsl(w, GLSLstd450UMin, w->u32, level, spv_math_by(w, SpvOpISub, levels, 1));
}

// `level` is an id, or 0 for the first. This halves the size itself, since lavapipe answers a query
// for only one lane's level.
SpvId reader_size(const ImageReader *reader, SpvId level, unsigned axis)
{
    SpvWriter *w = reader->w;
    SpvId sizes = spv_op(w, SpvOpImageQuerySizeLod, spv_vector_type(w, w->u32, 3),
                         bare_image(reader), spv_u32(w, 0));
    SpvId size = spv_extract(w, w->u32, sizes, axis);
    if (!level || axis >= filtered_axes(reader))
        return size;
    return spv_glsl(w, GLSLstd450UMax, w->u32, spv_math(w, SpvOpShiftRightLogical, size, level),
                    spv_u32(w, 1));
}

SpvId reader_first_size(const ImageReader *reader, unsigned axis)
{
    return math(reader, ConvertUToF, reader_size(reader, 0, axis));
}

// Not every driver's RoundEven works.
static SpvId round_even(const ImageReader *reader, SpvId bits)
{
    Uop round = {.kind = UOP_FROUND, .mode.format = FLOAT_F32};
    SpvId function =
        emit_function(reader->e, float_exact_function(&round, reader->e->options.facts.floats));
    return math(reader, Bitcast, spv_call(reader->w, reader->w->u32, function, bits));
}

static SpvId whole_z(const ImageReader *reader)
{
    return glsl(reader, FMax, round_even(reader, reader->args[IMAGE_Z]), real(reader, 0));
}

static SpvId cube_face(const ImageReader *reader)
{
    SpvWriter *w = reader->w;
    SpvId z = spv_op(w, SpvOpConvertFToU, w->u32, whole_z(reader));
    return spv_glsl(w, GLSLstd450UMin, w->u32, spv_math_by(w, SpvOpBitwiseAnd, z, 7),
                    spv_u32(w, 5));
}

static SpvId cube_number(const ImageReader *reader)
{
    return glsl(reader, Floor, math(reader, FMul, whole_z(reader), real(reader, 0.125f)));
}

// The vector that goes s across the lane's face, t down it and `out` away from the cube's centre.
static SpvId on_face(const ImageReader *reader, SpvId s, SpvId t, SpvId out)
{
    SpvWriter *w = reader->w;
    SpvId minus_s = math(reader, FNegate, s), minus_t = math(reader, FNegate, t);
    SpvId in = math(reader, FNegate, out);
    const SpvId faces[][3] = {{out, minus_t, minus_s}, {in, minus_t, s},  {s, out, t},
                              {s, in, minus_t},        {s, minus_t, out}, {minus_s, minus_t, in}};
    SpvId face = cube_face(reader), type = floats(reader, 3), vector = 0;
    for (unsigned i = 0; i < COUNT_OF(faces); i++) {
        SpvId made = spv_op_words(w, SpvOpCompositeConstruct, type, faces[i], 3);
        vector = i ? spv_select(w, type, spv_test_by(w, SpvOpIEqual, face, i), made, vector) : made;
    }
    return vector;
}

static SpvId face_layer(const ImageReader *reader)
{
    SpvId last = math(reader, FSub, reader_first_size(reader, 2), real(reader, 6));
    SpvId first =
        glsl(reader, FMin, math(reader, FMul, cube_number(reader), real(reader, 6)), last);
    return math(reader, FAdd, first, math(reader, ConvertUToF, cube_face(reader)));
}

// Vulkan's coordinate for a place that is given from 0 to 1 on each filtered axis.
SpvId reader_coordinate(const ImageReader *reader, const SpvId at[3])
{
    SpvWriter *w = reader->w;
    if (reader->form.view == VIEW_CUBES) {
        SpvId half = real(reader, 0.5f);
        SpvId s = math(reader, FSub, at[0], half), t = math(reader, FSub, at[1], half);
        SpvId direction = on_face(reader, s, t, half);
        return spv_op(w, SpvOpCompositeConstruct, floats(reader, 4), direction,
                      cube_number(reader));
    }
    SpvId z = reader->form.view == VIEW_VOLUME  ? at[2]
              : reader->form.view == VIEW_FACES ? face_layer(reader)
                                                : whole_z(reader);
    return spv_op(w, SpvOpCompositeConstruct, floats(reader, 3), at[0], at[1], z);
}

// On a cube a place stays short of the edge, where a direction would be on either face.
#define CUBE_MARGIN 0x1p-22f

SpvId reader_position(const ImageReader *reader, unsigned axis)
{
    SpvId at = float_arg(reader, IMAGE_X + axis);
    if (reader->form.view != VIEW_CUBES && reader->form.view != VIEW_FACES)
        return at;
    return glsl(reader, FClamp, math(reader, FSub, at, real(reader, 1)), real(reader, CUBE_MARGIN),
                real(reader, 1 - CUBE_MARGIN));
}

static SpvId offset_along(const ImageReader *reader, unsigned axis)
{
    SpvWriter *w = reader->w;
    SpvId top = spv_math_by(w, SpvOpShiftLeftLogical, reader->args[IMAGE_OFFSETS], 26 - 8 * axis);
    return math(reader, ConvertSToF, spv_math_by(w, SpvOpShiftRightArithmetic, top, 26));
}

static SpvId in_steps(const ImageReader *reader, SpvId at, SpvId size)
{
    SpvId fine = math(reader, FMul, at, real(reader, 256));
    fine = reader->form.steps == STEPS_DOWN
               ? glsl(reader, Floor, fine)
               : round_even(reader, spv_op(reader->w, SpvOpBitcast, reader->w->u32, fine));
    at = math(reader, FMul, fine, real(reader, 0x1p-8f));
    if (reader->form.view != VIEW_CUBES && reader->form.view != VIEW_FACES)
        return at;
    return glsl(reader, FClamp, at, math(reader, FMul, size, real(reader, CUBE_MARGIN)),
                math(reader, FMul, size, real(reader, 1 - CUBE_MARGIN)));
}

Spot reader_spot(const ImageReader *reader, SpvId level)
{
    Spot spot = {.level = reader_level(reader, level)};
    for (unsigned axis = 0; axis < filtered_axes(reader); axis++) {
        SpvId size = math(reader, ConvertUToF, reader_size(reader, spot.level, axis));
        SpvId at = reader_position(reader, axis);
        if (!reader->form.unnormalized)
            at = math(reader, FMul, at, size);
        if (reader->form.steps && is_exact(reader))
            at = in_steps(reader, at, size);
        if (reader->op.offsets && reader->form.view != VIEW_CUBES)
            at = math(reader, FAdd, at, offset_along(reader, axis));
        if (reader->form.half_texel_steps)
            at = math(reader, FMul, glsl(reader, Floor, math(reader, FAdd, at, at)),
                      real(reader, 0.5f));
        if (reader->form.mirrored >> axis & 1)
            at = glsl(reader, FMax, glsl(reader, FAbs, at), real(reader, 0.5f));
        if (reader->form.clamped >> axis & 1)
            at = glsl(reader, FClamp, at, real(reader, 0x1p-8f),
                      math(reader, FSub, size, real(reader, 0x1p-8f)));
        spot.at[axis] = at;
        spot.size[axis] = size;
    }
    return spot;
}

SpvId reader_spot_coordinate(const ImageReader *reader, const Spot *spot)
{
    SpvId at[3] = {0};
    for (unsigned axis = 0; axis < filtered_axes(reader); axis++)
        at[axis] = math(reader, FDiv, spot->at[axis], spot->size[axis]);
    return reader_coordinate(reader, at);
}
