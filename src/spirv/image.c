// Lowers an IMAGE op to a call of a function that reads its own Vulkan image.
//
// The device's sampler wraps, filters and compares. What Vulkan has no state for (offsets that
// aren't constants, three of the wrap modes, unnormalised arrays) is done to the coordinates, for
// one mip level at a time. Min and max filters, which few devices get right, are point samples.
#include "spirv/image.h"

#include <stdio.h>

#include "base/bits.h"

typedef struct {
    Emitter *e;
    SpvWriter *w;
    ImageOp op;
    ImageForm form;
    SpvId f32, i32, texel, image_type; // types
    SpvId sampled;
    SpvId args[IMAGE_ARG_COUNT];
} Location;

static SpvId floats(const Location *site, unsigned count)
{
    return spv_vector_type(site->w, site->f32, count);
}

static SpvId real(const Location *site, float value)
{
    return spv_f32(site->w, value);
}

#define math(site, op, ...) spv_op((site)->w, SpvOp##op, (site)->f32, __VA_ARGS__)
#define glsl(site, op, ...) spv_glsl((site)->w, GLSLstd450##op, (site)->f32, __VA_ARGS__)

static SpvId float_arg(const Location *site, unsigned arg)
{
    return math(site, Bitcast, site->args[arg]);
}

static unsigned filtered_axes(const Location *site)
{
    return site->form.view == VIEW_VOLUME ? 3 : 2;
}

static SpvId bare_image(const Location *site)
{
    return spv_op(site->w, SpvOpImage, site->image_type, site->sampled);
}

static SpvId existing_level(const Location *site, SpvId level)
{
    SpvWriter *w = site->w;
    SpvId levels = spv_op(w, SpvOpImageQueryLevels, site->i32, bare_image(site));
    return spv_glsl(w, GLSLstd450UMin, w->u32, level, spv_math_by(w, SpvOpISub, levels, 1));
}

// `level` is an id, or 0 for the first. This halves the size itself, since lavapipe answers a query
// for only one lane's level.
static SpvId level_size(const Location *site, SpvId level, unsigned axis)
{
    SpvWriter *w = site->w;
    SpvId sizes = spv_op(w, SpvOpImageQuerySizeLod, spv_vector_type(w, w->u32, 3), bare_image(site),
                         spv_u32(w, 0));
    SpvId size = spv_extract(w, w->u32, sizes, axis);
    if (!level || axis >= filtered_axes(site))
        return size;
    return spv_glsl(w, GLSLstd450UMax, w->u32, spv_math(w, SpvOpShiftRightLogical, size, level),
                    spv_u32(w, 1));
}

static SpvId first_level_size(const Location *site, unsigned axis)
{
    return math(site, ConvertUToF, level_size(site, 0, axis));
}

static SpvId load(const Location *site)
{
    SpvWriter *w = site->w;
    const SpvId *at = site->args + IMAGE_X;
    SpvId uvec3 = spv_vector_type(w, w->u32, 3);
    SpvId point = spv_op(w, SpvOpCompositeConstruct, uvec3, at[0], at[1], at[2]);
    SpvId level = existing_level(site, site->args[IMAGE_LEVEL]);
    SpvId inside = spv_test(w, SpvOpIEqual, level, site->args[IMAGE_LEVEL]);
    for (unsigned axis = 0; axis < 3; axis++)
        inside = spv_both(w, inside,
                          spv_test(w, SpvOpULessThan, at[axis], level_size(site, level, axis)));
    point = spv_select(w, uvec3, inside, point, spv_zero(w, uvec3));
    SpvId texel = spv_op(w, SpvOpImageFetch, site->texel, bare_image(site), point,
                         SpvImageOperandsLodMask, level);
    return spv_select(w, site->texel, inside, texel, spv_zero(w, site->texel));
}

static SpvId whole_z(const Location *site)
{
    // Not every driver's RoundEven works.
    Uop round = {.kind = UOP_FROUND, .mode.format = FLOAT_F32};
    SpvId function =
        emit_function(site->e, float_exact_function(&round, site->e->options.facts.floats));
    SpvId whole = spv_call(site->w, site->w->u32, function, site->args[IMAGE_Z]);
    return glsl(site, FMax, math(site, Bitcast, whole), real(site, 0));
}

static SpvId cube_face(const Location *site)
{
    SpvWriter *w = site->w;
    SpvId z = spv_op(w, SpvOpConvertFToU, w->u32, whole_z(site));
    return spv_glsl(w, GLSLstd450UMin, w->u32, spv_math_by(w, SpvOpBitwiseAnd, z, 7),
                    spv_u32(w, 5));
}

static SpvId cube_number(const Location *site)
{
    return glsl(site, Floor, math(site, FMul, whole_z(site), real(site, 0.125f)));
}

// The vector that goes s across the lane's face, t down it and `out` away from the cube's centre.
static SpvId on_face(const Location *site, SpvId s, SpvId t, SpvId out)
{
    SpvWriter *w = site->w;
    SpvId minus_s = math(site, FNegate, s), minus_t = math(site, FNegate, t);
    SpvId in = math(site, FNegate, out);
    const SpvId faces[][3] = {{out, minus_t, minus_s}, {in, minus_t, s},  {s, out, t},
                              {s, in, minus_t},        {s, minus_t, out}, {minus_s, minus_t, in}};
    SpvId face = cube_face(site), type = floats(site, 3), vector = 0;
    for (unsigned i = 0; i < COUNT_OF(faces); i++) {
        SpvId made = spv_op_words(w, SpvOpCompositeConstruct, type, faces[i], 3);
        vector = i ? spv_select(w, type, spv_test_by(w, SpvOpIEqual, face, i), made, vector) : made;
    }
    return vector;
}

static SpvId face_layer(const Location *site)
{
    SpvId last = math(site, FSub, first_level_size(site, 2), real(site, 6));
    SpvId first = glsl(site, FMin, math(site, FMul, cube_number(site), real(site, 6)), last);
    return math(site, FAdd, first, math(site, ConvertUToF, cube_face(site)));
}

// Vulkan's coordinate for a place that is given from 0 to 1 on each filtered axis.
static SpvId coordinate(const Location *site, const SpvId at[3])
{
    SpvWriter *w = site->w;
    if (site->form.view == VIEW_CUBES) {
        SpvId half = real(site, 0.5f);
        SpvId s = math(site, FSub, at[0], half), t = math(site, FSub, at[1], half);
        SpvId direction = on_face(site, s, t, half);
        return spv_op(w, SpvOpCompositeConstruct, floats(site, 4), direction, cube_number(site));
    }
    SpvId z = site->form.view == VIEW_VOLUME  ? at[2]
              : site->form.view == VIEW_FACES ? face_layer(site)
                                              : whole_z(site);
    return spv_op(w, SpvOpCompositeConstruct, floats(site, 3), at[0], at[1], z);
}

// On a cube it stays short of the edge, where a direction would be on either face.
static SpvId given_position(const Location *site, unsigned axis)
{
    SpvId at = float_arg(site, IMAGE_X + axis);
    if (site->form.view != VIEW_CUBES && site->form.view != VIEW_FACES)
        return at;
    return glsl(site, FClamp, math(site, FSub, at, real(site, 1)), real(site, 0x1p-22f),
                real(site, 1 - 0x1p-22f));
}

static SpvId offset_along(const Location *site, unsigned axis)
{
    SpvWriter *w = site->w;
    SpvId top = spv_math_by(w, SpvOpShiftLeftLogical, site->args[IMAGE_OFFSETS], 26 - 8 * axis);
    return math(site, ConvertSToF, spv_math_by(w, SpvOpShiftRightArithmetic, top, 26));
}

// A place in one level, in texels.
typedef struct {
    SpvId level; // a u32
    SpvId at[3], size[3];
} Spot;

static Spot spot_in_level(const Location *site, SpvId level)
{
    Spot spot = {.level = existing_level(site, level)};
    for (unsigned axis = 0; axis < filtered_axes(site); axis++) {
        SpvId size = math(site, ConvertUToF, level_size(site, spot.level, axis));
        SpvId at = given_position(site, axis);
        if (!site->form.unnormalized)
            at = math(site, FMul, at, size);
        if (site->op.offsets && site->form.view != VIEW_CUBES)
            at = math(site, FAdd, at, offset_along(site, axis));
        if (site->form.mirrored >> axis & 1)
            at = glsl(site, FMax, glsl(site, FAbs, at), real(site, 0.5f));
        if (site->form.clamped >> axis & 1)
            at = glsl(site, FClamp, at, real(site, 0x1p-8f),
                      math(site, FSub, size, real(site, 0x1p-8f)));
        spot.at[axis] = at;
        spot.size[axis] = size;
    }
    return spot;
}

static SpvId spot_coordinate(const Location *site, const Spot *spot)
{
    SpvId at[3] = {0};
    for (unsigned axis = 0; axis < filtered_axes(site); axis++)
        at[axis] = math(site, FDiv, spot->at[axis], spot->size[axis]);
    return coordinate(site, at);
}

static SpvId reference(const Location *site)
{
    SpvId value = float_arg(site, IMAGE_REFERENCE);
    return site->form.clamps_reference ? glsl(site, FClamp, value, real(site, 0), real(site, 1))
                                       : value;
}

static SpvId all_four(const Location *site, SpvId value)
{
    return spv_op(site->w, SpvOpCompositeConstruct, site->texel, value, value, value, value);
}

// A step across whichever face a direction meets, as a fraction of the face. It heads for the
// middle, since NVIDIA's driver takes a step that goes far over the edge for a shorter one.
static SpvId step_on_cube(const Location *site, SpvId direction, SpvId fraction)
{
    SpvWriter *w = site->w;
    SpvId zero = real(site, 0), at[3], size[3], step[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        at[axis] = spv_extract(w, site->f32, direction, axis);
        size[axis] = glsl(site, FAbs, at[axis]);
    }
    SpvId least = glsl(site, FMin, glsl(site, FMin, size[0], size[1]), size[2]);
    SpvId most = glsl(site, FMax, glsl(site, FMax, size[0], size[1]), size[2]);
    SpvId left = math(site, FMul, math(site, FAdd, most, most), fraction);
    for (unsigned axis = 0; axis < 3; axis++) {
        SpvId is_least = spv_test(w, SpvOpFOrdEqual, size[axis], least);
        SpvId length = spv_select(w, site->f32, is_least, left, zero);
        SpvId goes_up = spv_test(w, SpvOpFOrdLessThan, at[axis], zero);
        step[axis] = spv_select(w, site->f32, goes_up, length, math(site, FSub, zero, length));
        left = math(site, FSub, left, length);
    }
    return spv_op_words(w, SpvOpCompositeConstruct, floats(site, 3), step, 3);
}

// GLSL has no comparison at an explicit level of an array, so this gives a gradient that picks it.
// The other is zero: a device may measure the ellipse that the two span, or add them up.
static SpvId compare_at(const Location *site, SpvId place, SpvId lod)
{
    SpvId zero = real(site, 0), scale = glsl(site, Exp2, lod);
    SpvId step = math(site, FDiv, scale, first_level_size(site, 0));
    SpvId gradient = site->form.view == VIEW_CUBES
                         ? step_on_cube(site, place, step)
                         : spv_op(site->w, SpvOpCompositeConstruct, floats(site, 2), step, zero);
    SpvId none = spv_zero(site->w, floats(site, site->form.view == VIEW_CUBES ? 3 : 2));
    return all_four(site, math(site, ImageSampleDrefExplicitLod, site->sampled, place,
                               reference(site), SpvImageOperandsGradMask, gradient, none));
}

// The sampler takes the nearest level, and the first either magnified or minified. This aims low,
// since Vulkan's "Scale Factor Operation" lets a gradient come out up to half a level too high.
static SpvId sample_at(const Location *site, const Spot *spot)
{
    SpvWriter *w = site->w;
    SpvId low = math(site, FSub, math(site, ConvertUToF, spot->level), real(site, 0.25f));
    SpvId minified = glsl(site, FMax, low, real(site, 0.125f));
    SpvId lod = spv_select(w, site->f32, spv_test_by(w, SpvOpIEqual, site->args[IMAGE_LEVEL], 0),
                           real(site, -1), minified);
    SpvId place = spot_coordinate(site, spot);
    if (site->op.compares)
        return compare_at(site, place, lod);
    return spv_op(w, SpvOpImageSampleExplicitLod, site->texel, site->sampled, place,
                  SpvImageOperandsLodMask, lod);
}

static SpvId whole_level(const Location *site)
{
    return spv_math_by(site->w, SpvOpShiftRightLogical, site->args[IMAGE_LEVEL], 8);
}

static SpvId in_levels(const Location *site, SpvId fixed_point)
{
    return math(site, FMul, math(site, ConvertUToF, fixed_point), real(site, 0x1p-8f));
}

// A point sample of one of the texels within `reach` of a spot; `corner` has a bit for each axis.
static SpvId sample_corner(const Location *site, Spot spot, unsigned corner, SpvId reach)
{
    unsigned axes = site->op.action == IMAGE_GATHER ? 2 : filtered_axes(site);
    for (unsigned axis = 0; axis < axes; axis++) {
        SpvId moved = corner >> axis & 1 ? math(site, FAdd, spot.at[axis], reach)
                                         : math(site, FSub, spot.at[axis], reach);
        spot.at[axis] = math(site, FAdd, glsl(site, Floor, moved), real(site, 0.5f));
    }
    return sample_at(site, &spot);
}

static SpvId extreme(const Location *site, SpvId a, SpvId b)
{
    return spv_glsl(site->w, site->form.reduction == REDUCE_MIN ? GLSLstd450FMin : GLSLstd450FMax,
                    site->texel, a, b);
}

static SpvId sample_level(const Location *site, SpvId level)
{
    Spot spot = spot_in_level(site, level);
    if (site->form.reduction == REDUCE_BLEND)
        return sample_at(site, &spot);
    SpvId magnified = spv_test_by(site->w, SpvOpIEqual, site->args[IMAGE_LEVEL], 0);
    SpvId reach =
        spv_select(site->w, site->f32, magnified, real(site, 0.5f * site->form.reduces_magnified),
                   real(site, 0.5f * site->form.reduces_minified));
    SpvId result = sample_corner(site, spot, 0, reach);
    for (unsigned corner = 1; corner < 1u << filtered_axes(site); corner++)
        result = extreme(site, result, sample_corner(site, spot, corner, reach));
    return result;
}

static SpvId sample_by_level(const Location *site)
{
    SpvWriter *w = site->w;
    SpvId first = sample_level(site, whole_level(site));
    if (!site->form.blends_levels)
        return first;

    SpvId second = sample_level(site, spv_math_by(w, SpvOpIAdd, whole_level(site), 1));
    SpvId fraction = spv_math_by(w, SpvOpBitwiseAnd, site->args[IMAGE_LEVEL], 255);
    SpvId both = site->form.reduction == REDUCE_BLEND
                     ? spv_glsl(w, GLSLstd450FMix, site->texel, first, second,
                                all_four(site, in_levels(site, fraction)))
                     : extreme(site, first, second);
    return spv_select(w, site->texel, spv_test_by(w, SpvOpIEqual, fraction, 0), first, both);
}

static SpvId sample(const Location *site)
{
    if (samples_by_level(site->op, site->form))
        return sample_by_level(site);
    SpvId at[3] = {0};
    for (unsigned axis = 0; axis < filtered_axes(site); axis++)
        at[axis] = given_position(site, axis);
    return spv_op(site->w, SpvOpImageSampleExplicitLod, site->texel, site->sampled,
                  coordinate(site, at), SpvImageOperandsLodMask,
                  in_levels(site, site->args[IMAGE_LEVEL]));
}

static SpvId gather(const Location *site)
{
    SpvWriter *w = site->w;
    Spot spot = spot_in_level(site, whole_level(site));
    if (!gathers_by_points(site->op, site->form))
        return spv_op(w, site->op.compares ? SpvOpImageDrefGather : SpvOpImageGather, site->texel,
                      site->sampled, spot_coordinate(site, &spot),
                      site->op.compares ? reference(site) : spv_u32(w, site->form.component));

    SpvId channels[4];
    for (unsigned i = 0; i < 4; i++) {
        Spot moved = spot;
        if (site->op.in_row)
            moved.at[0] = math(site, FAdd, spot.at[0], real(site, (float)i - 1.5f));
        SpvId texel =
            sample_corner(site, moved, gather_corner(i), real(site, site->op.in_row ? 0 : 0.5f));
        channels[i] =
            spv_extract(w, site->form.integer ? w->u32 : site->f32, texel, site->form.component);
    }
    return spv_op_words(w, SpvOpCompositeConstruct, site->texel, channels, 4);
}

static void declare_image(Location *site, uint32_t binding)
{
    SpvWriter *w = site->w;
    ImageView view = site->form.view;
    SpvId channel = site->form.integer ? w->u32 : site->f32;
    spv_capability(w, SpvCapabilityImageQuery);
    if (view == VIEW_CUBES)
        spv_capability(w, SpvCapabilitySampledCubeArray);
    SpvDim dim = view == VIEW_CUBES ? SpvDimCube : view == VIEW_VOLUME ? SpvDim3D : SpvDim2D;
    site->texel = spv_vector_type(w, channel, 4);
    site->image_type = spv_type(w, SpvOpTypeImage, channel, dim, site->op.compares,
                                view != VIEW_VOLUME, false, 1, SpvImageFormatUnknown);

    char name[32];
    snprintf(name, sizeof name, "texture%u", binding);
    SpvId type = spv_type(w, SpvOpTypeSampledImage, site->image_type);
    SpvId variable = spv_variable(w, SpvStorageClassUniformConstant, type, name, 0);
    spv_decorate(w, variable, SpvDecorationDescriptorSet, IMAGE_SET);
    spv_decorate(w, variable, SpvDecorationBinding, binding);
    site->sampled = spv_load(w, type, variable);
}

static unsigned parameter_count(ImageOp op)
{
    return (op.offsets ? IMAGE_OFFSETS : op.compares ? IMAGE_REFERENCE : IMAGE_LEVEL) + 1 - IMAGE_X;
}

static SpvId reader_function(Emitter *e, ImageOp op, ImageForm form, uint32_t binding)
{
    static const struct {
        const char *name;
        SpvId (*body)(const Location *site);
    } actions[] = {
        [IMAGE_LOAD] = {"load", load},
        [IMAGE_SAMPLE] = {"sample", sample},
        [IMAGE_GATHER] = {"gather", gather},
    };
    SpvWriter *w = e->w;
    SpvId known = spv_recall(w, "image", binding);
    if (known)
        return known;

    SpvParam params[] = {{w->u32, "x", 0},     {w->u32, "y", 0},         {w->u32, "z", 0},
                         {w->u32, "level", 0}, {w->u32, "reference", 0}, {w->u32, "offsets", 0}};
    char name[32];
    snprintf(name, sizeof name, "%s_texture%u", actions[op.action].name, binding);
    SpvId uvec4 = spv_vector_type(w, w->u32, 4);
    spv_begin_function(w, name, uvec4, params, parameter_count(op));
    Location site = {.e = e, .w = w, .op = op, .form = form, .f32 = spv_float_type(w, 32)};
    site.i32 = spv_int_type(w, 32, true);
    for (unsigned i = 0; i < parameter_count(op); i++)
        site.args[IMAGE_X + i] = params[i].id;
    declare_image(&site, binding);
    SpvId texel = actions[op.action].body(&site);
    SpvId bits = form.integer ? texel : spv_op(w, SpvOpBitcast, uvec4, texel);
    return spv_remember(w, "image", binding, spv_end_function(w, bits));
}

void emit_image(Emitter *e, const Uop *op, ImageForm form, uint32_t binding,
                SpvId dwords[EMIT_MAX_PARTS])
{
    SpvWriter *w = e->w;
    ImageOp image = image_op(op);
    SpvId result = 0;
    if (image.action != IMAGE_CHECK && form.view != VIEW_NOTHING) {
        SpvId args[IMAGE_ARG_COUNT];
        for (unsigned i = 0; i < parameter_count(image); i++)
            args[i] = emit_arg(e, op, IMAGE_X + i);
        result =
            spv_call_words(w, spv_vector_type(w, w->u32, 4),
                           reader_function(e, image, form, binding), args, parameter_count(image));
    }
    for (unsigned i = 0; i < 4; i++)
        dwords[i] = result ? spv_extract(w, w->u32, result, i) : spv_u32(w, 0);
}
