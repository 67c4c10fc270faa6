// Lowers an IMAGE op to a call of a function that reads its own Vulkan image.
//
// The device's sampler wraps, filters and compares. What Vulkan has no state for (offsets that
// aren't constants, three of the wrap modes, unnormalised arrays) is done to the coordinates, for
// one mip level at a time. Min and max filters, which few devices get right, are point samples.
#include <stdio.h>

#include "base/bits.h"
#include "image_reader.h"

// Robust access gives 0 for what lies outside.
static SpvId load_sample(const ImageReader *reader)
{
    SpvWriter *w = reader->w;
    SpvId point = spv_op_words(w, SpvOpCompositeConstruct, spv_vector_type(w, w->u32, 3),
                               reader->args + IMAGE_X, 3);
    return spv_op(w, SpvOpImageFetch, reader->texel, bare_image(reader), point,
                  SpvImageOperandsSampleMask, reader->args[IMAGE_LEVEL]);
}

// Each sample has its own layers, of the one level.
static SpvId load(const ImageReader *reader)
{
    if (reader->form.is_multisampled)
        return load_sample(reader);
    SpvWriter *w = reader->w;
    const SpvId *at = reader->args + IMAGE_X;
    unsigned samples_log2 = reader->form.samples_log2;
    SpvId asked = reader->args[IMAGE_LEVEL], level = reader_level(reader, asked), z = at[2];
    SpvId inside = samples_log2 ? spv_test_by(w, SpvOpULessThan, asked, 1 << samples_log2)
                                : spv_test(w, SpvOpIEqual, level, asked);
    for (unsigned axis = 0; axis < 3; axis++) {
        SpvId size = reader_size(reader, level, axis);
        if (axis == 2 && samples_log2) {
            size = spv_math_by(w, SpvOpShiftRightLogical, size, samples_log2);
            z = spv_math(w, SpvOpIAdd, z, spv_math(w, SpvOpIMul, size, asked));
        }
        inside = spv_both(w, inside, spv_test(w, SpvOpULessThan, at[axis], size));
    }
    SpvId uvec3 = spv_vector_type(w, w->u32, 3);
    SpvId point = spv_op(w, SpvOpCompositeConstruct, uvec3, at[0], at[1], z);
    point = spv_select(w, uvec3, inside, point, spv_zero(w, uvec3));
    SpvId texel = spv_op(w, SpvOpImageFetch, reader->texel, bare_image(reader), point,
                         SpvImageOperandsLodMask, level);
    return spv_select(w, reader->texel, inside, texel, spv_zero(w, reader->texel));
}

static SpvId reference(const ImageReader *reader)
{
    SpvId value = float_arg(reader, IMAGE_REFERENCE);
    return reader->form.clamps_reference
               ? glsl(reader, FClamp, value, real(reader, 0), real(reader, 1))
               : value;
}

static SpvId all_four(const ImageReader *reader, SpvId value)
{
    return spv_op(reader->w, SpvOpCompositeConstruct, reader->texel, value, value, value, value);
}

// A step across whichever face a direction meets, as a fraction of the face. It heads for the
// middle, since NVIDIA's driver takes a step that goes far over the edge for a shorter one.
static SpvId step_on_cube(const ImageReader *reader, SpvId direction, SpvId fraction)
{
    SpvWriter *w = reader->w;
    SpvId zero = real(reader, 0), at[3], size[3], step[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        at[axis] = spv_extract(w, reader->f32, direction, axis);
        size[axis] = glsl(reader, FAbs, at[axis]);
    }
    SpvId least = glsl(reader, FMin, glsl(reader, FMin, size[0], size[1]), size[2]);
    SpvId most = glsl(reader, FMax, glsl(reader, FMax, size[0], size[1]), size[2]);
    SpvId left = math(reader, FMul, math(reader, FAdd, most, most), fraction);
    for (unsigned axis = 0; axis < 3; axis++) {
        SpvId is_least = spv_test(w, SpvOpFOrdEqual, size[axis], least);
        SpvId length = spv_select(w, reader->f32, is_least, left, zero);
        SpvId goes_up = spv_test(w, SpvOpFOrdLessThan, at[axis], zero);
        step[axis] = spv_select(w, reader->f32, goes_up, length, math(reader, FSub, zero, length));
        left = math(reader, FSub, left, length);
    }
    return spv_op_words(w, SpvOpCompositeConstruct, floats(reader, 3), step, 3);
}

// GLSL has no comparison at an explicit level of an array, so this gives a gradient that picks it.
// The other is zero: a device may measure the ellipse that the two span, or add them up.
static SpvId compare_at(const ImageReader *reader, SpvId place, SpvId lod)
{
    SpvId zero = real(reader, 0), scale = glsl(reader, Exp2, lod);
    SpvId step = math(reader, FDiv, scale, reader_first_size(reader, 0));
    SpvId gradient = reader->form.view == VIEW_CUBES ? step_on_cube(reader, place, step)
                                                     : spv_op(reader->w, SpvOpCompositeConstruct,
                                                              floats(reader, 2), step, zero);
    SpvId none = spv_zero(reader->w, floats(reader, reader->form.view == VIEW_CUBES ? 3 : 2));
    return all_four(reader, math(reader, ImageSampleDrefExplicitLod, reader->sampled, place,
                                 reference(reader), SpvImageOperandsGradMask, gradient, none));
}

// The sampler takes the nearest level, and the first either magnified or minified. This aims low,
// since Vulkan's "Scale Factor Operation" lets a gradient come out up to half a level too high.
static SpvId sample_at(const ImageReader *reader, const Spot *spot)
{
    SpvWriter *w = reader->w;
    SpvId low = math(reader, FSub, math(reader, ConvertUToF, spot->level), real(reader, 0.25f));
    SpvId minified = glsl(reader, FMax, low, real(reader, 0.125f));
    SpvId lod =
        spv_select(w, reader->f32, spv_test_by(w, SpvOpIEqual, reader->args[IMAGE_LEVEL], 0),
                   real(reader, -1), minified);
    SpvId place = reader_spot_coordinate(reader, spot);
    if (reader->op.compares)
        return compare_at(reader, place, lod);
    return spv_op(w, SpvOpImageSampleExplicitLod, reader->texel, reader->sampled, place,
                  SpvImageOperandsLodMask, lod);
}

static SpvId whole_level(const ImageReader *reader)
{
    return spv_math_by(reader->w, SpvOpShiftRightLogical, reader->args[IMAGE_LEVEL], 8);
}

static SpvId in_levels(const ImageReader *reader, SpvId fixed_point)
{
    return math(reader, FMul, math(reader, ConvertUToF, fixed_point), real(reader, 0x1p-8f));
}

static unsigned reached_axes(const ImageReader *reader)
{
    return reader->op.action == IMAGE_GATHER || reader->form.z_filter ? 2 : filtered_axes(reader);
}

// A point sample of one of the texels within `reach` of a spot; `corner` has a bit for each axis.
static SpvId sample_corner(const ImageReader *reader, Spot spot, unsigned corner, SpvId reach)
{
    for (unsigned axis = 0; axis < reached_axes(reader); axis++) {
        SpvId moved = corner >> axis & 1 ? math(reader, FAdd, spot.at[axis], reach)
                                         : math(reader, FSub, spot.at[axis], reach);
        spot.at[axis] = math(reader, FAdd, glsl(reader, Floor, moved), real(reader, 0.5f));
    }
    return sample_at(reader, &spot);
}

static SpvId extreme(const ImageReader *reader, SpvId a, SpvId b)
{
    return spv_glsl(reader->w,
                    reader->form.reduction == REDUCE_MIN ? GLSLstd450FMin : GLSLstd450FMax,
                    reader->texel, a, b);
}

// `weight` is the second's.
static SpvId blend(const ImageReader *reader, SpvId first, SpvId second, SpvId weight)
{
    SpvWriter *w = reader->w;
    SpvId both =
        reader->form.reduction == REDUCE_BLEND
            ? spv_glsl(w, GLSLstd450FMix, reader->texel, first, second, all_four(reader, weight))
            : extreme(reader, first, second);
    return spv_select(w, reader->texel, spv_test(w, SpvOpFOrdEqual, weight, real(reader, 0)), first,
                      both);
}

static SpvId sample_spot(const ImageReader *reader, Spot spot)
{
    if (reader->form.reduction == REDUCE_BLEND)
        return sample_at(reader, &spot);
    const float half = 0.5f - 0x1p-9f; // which stops short of a texel whose weight is 0
    SpvId magnified = spv_test_by(reader->w, SpvOpIEqual, reader->args[IMAGE_LEVEL], 0);
    SpvId reach = spv_select(reader->w, reader->f32, magnified,
                             real(reader, half * reader->form.reduces_magnified),
                             real(reader, half * reader->form.reduces_minified));
    SpvId result = sample_corner(reader, spot, 0, reach);
    for (unsigned corner = 1; corner < 1u << reached_axes(reader); corner++)
        result = extreme(reader, result, sample_corner(reader, spot, corner, reach));
    return result;
}

// Vulkan has one filter for all axes, so slices with their own are sampled at their centres.
static SpvId sample_level(const ImageReader *reader, SpvId level)
{
    Spot spot = reader_spot(reader, level);
    if (!reader->form.z_filter)
        return sample_spot(reader, spot);
    bool linear = reader->form.z_filter == Z_FILTER_LINEAR;
    SpvId z = math(reader, FSub, spot.at[2], real(reader, linear ? 0.5f : 0)),
          slice = glsl(reader, Floor, z);
    spot.at[2] = math(reader, FAdd, slice, real(reader, 0.5f));
    SpvId first = sample_spot(reader, spot);
    if (!linear)
        return first;
    spot.at[2] = math(reader, FAdd, slice, real(reader, 1.5f));
    return blend(reader, first, sample_spot(reader, spot), math(reader, FSub, z, slice));
}

static SpvId sample_by_level(const ImageReader *reader)
{
    SpvWriter *w = reader->w;
    SpvId first = sample_level(reader, whole_level(reader));
    if (!reader->form.blends_levels)
        return first;
    SpvId second = sample_level(reader, spv_math_by(w, SpvOpIAdd, whole_level(reader), 1));
    SpvId fraction = spv_math_by(w, SpvOpBitwiseAnd, reader->args[IMAGE_LEVEL], 255);
    return blend(reader, first, second, in_levels(reader, fraction));
}

static SpvId sample(const ImageReader *reader)
{
    if (samples_by_level(reader->op, reader->form, is_exact(reader)))
        return sample_by_level(reader);
    SpvId at[3] = {0};
    for (unsigned axis = 0; axis < filtered_axes(reader); axis++)
        at[axis] = reader_position(reader, axis);
    return spv_op(reader->w, SpvOpImageSampleExplicitLod, reader->texel, reader->sampled,
                  reader_coordinate(reader, at), SpvImageOperandsLodMask,
                  in_levels(reader, reader->args[IMAGE_LEVEL]));
}

static SpvId gather(const ImageReader *reader)
{
    SpvWriter *w = reader->w;
    Spot spot = reader_spot(reader, whole_level(reader));
    if (!gathers_by_points(reader->op, reader->form))
        return spv_op(w, reader->op.compares ? SpvOpImageDrefGather : SpvOpImageGather,
                      reader->texel, reader->sampled, reader_spot_coordinate(reader, &spot),
                      reader->op.compares ? reference(reader) : spv_u32(w, reader->form.component));

    SpvId channels[4];
    for (unsigned i = 0; i < 4; i++) {
        Spot moved = spot;
        if (reader->op.in_row)
            moved.at[0] = math(reader, FAdd, spot.at[0], real(reader, (float)i - 1.5f));
        SpvId texel = sample_corner(reader, moved, gather_corner(i),
                                    real(reader, reader->op.in_row ? 0 : 0.5f));
        channels[i] = spv_extract(w, reader->form.integer ? w->u32 : reader->f32, texel,
                                  reader->form.component);
    }
    return spv_op_words(w, SpvOpCompositeConstruct, reader->texel, channels, 4);
}

static void declare_image(ImageReader *reader, uint32_t binding)
{
    SpvWriter *w = reader->w;
    ImageView view = reader->form.view;
    SpvId channel = reader->form.integer ? w->u32 : reader->f32;
    spv_capability(w, SpvCapabilityImageQuery);
    if (view == VIEW_CUBES)
        spv_capability(w, SpvCapabilitySampledCubeArray);
    SpvDim dim = view == VIEW_CUBES ? SpvDimCube : view == VIEW_VOLUME ? SpvDim3D : SpvDim2D;
    reader->texel = spv_vector_type(w, channel, 4);
    reader->image_type =
        spv_type(w, SpvOpTypeImage, channel, dim, reader->op.compares, view != VIEW_VOLUME,
                 reader->form.is_multisampled, 1, SpvImageFormatUnknown);

    char name[32];
    snprintf(name, sizeof name, "texture%u", binding);
    SpvId type = spv_type(w, SpvOpTypeSampledImage, reader->image_type);
    SpvId variable = spv_variable(w, SpvStorageClassUniformConstant, type, name, 0);
    spv_decorate(w, variable, SpvDecorationDescriptorSet, IMAGE_SET);
    spv_decorate(w, variable, SpvDecorationBinding, binding);
    reader->sampled = spv_load(w, type, variable);
}

// Vulkan leaves a comparison with a NaN open.
static SpvId unless_unordered(const ImageReader *reader, SpvId texel)
{
    SpvWriter *w = reader->w;
    SpvId size = spv_math_by(w, SpvOpBitwiseAnd, reader->args[IMAGE_REFERENCE], INT32_MAX);
    return spv_select(w, reader->texel, spv_test_by(w, SpvOpUGreaterThan, size, 0x7F800000),
                      all_four(reader, real(reader, reader->form.passes_unordered)), texel);
}

static unsigned parameter_count(ImageOp op)
{
    return (op.offsets ? IMAGE_OFFSETS : op.compares ? IMAGE_REFERENCE : IMAGE_LEVEL) + 1 - IMAGE_X;
}

static SpvId reader_function(Emitter *e, ImageOp op, ImageForm form, uint32_t binding)
{
    static const struct {
        const char *name;
        SpvId (*body)(const ImageReader *reader);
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
    ImageReader reader = {.e = e, .w = w, .op = op, .form = form, .f32 = spv_float_type(w, 32)};
    reader.i32 = spv_int_type(w, 32, true);
    for (unsigned i = 0; i < parameter_count(op); i++)
        reader.args[IMAGE_X + i] = params[i].id;
    declare_image(&reader, binding);
    SpvId texel = actions[op.action].body(&reader);
    if (op.compares)
        texel = unless_unordered(&reader, texel);
    SpvId bits = form.integer ? texel : spv_op(w, SpvOpBitcast, uvec4, texel);
    return spv_remember(w, "image", binding, spv_end_function(w, bits));
}

static void locate(Emitter *e, const Uop *op, Tiling tiling, SpvId dwords[EMIT_MAX_PARTS])
{
    SpvWriter *w = e->w;
    SpvId function = emit_function(e, locate_function(e->options.target.arch, tiling));
    SpvId args[ELEMENT_COMPRESSED];
    for (unsigned i = 0; i < ELEMENT_COMPRESSED; i++)
        args[i] = emit_arg(e, op, i < ELEMENT_X ? IMAGE_TEXTURE + i : IMAGE_X + i - ELEMENT_X);
    SpvId x = args[ELEMENT_X];
    for (unsigned i = 0; i < 4; i++) {
        bool is_wanted = i < image_op(op).texels;
        args[ELEMENT_X] = i && is_wanted ? spv_math_by(w, SpvOpIAdd, x, i) : x;
        dwords[i] =
            is_wanted ? spv_call_words(w, w->u32, function, args, COUNT_OF(args)) : spv_u32(w, 0);
    }
}

void emit_image(Emitter *e, const Uop *op, ImageForm form, uint32_t binding,
                SpvId dwords[EMIT_MAX_PARTS])
{
    SpvWriter *w = e->w;
    ImageOp image = image_op(op);
    SpvId result = 0;
    if (image.action == IMAGE_LOCATE) {
        locate(e, op, form.tiling, dwords);
        return;
    }
    if (form.view != VIEW_NOTHING) {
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
