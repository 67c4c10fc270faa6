// Decodes an S# for one use of it, into what the filter and a device's code both go by.
#include "image/sampler.h"

#include <assert.h>

#include "base/bits.h"
#include "image/rules.h"
#include "isa/descriptor.h"

enum { CUBE_FACES = 6 };

static unsigned field(const ImageUse *use, const uint32_t *ssharp, DescriptorField id)
{
    return field_read(use->texture.arch, id, ssharp);
}

static bool holds(const ImageUse *use, MeasuredRule rule)
{
    assert(texture_unit_follows(rule));
    return rule_holds_unless(use->texture.arch, rule, use->op.waived);
}

// The depth formats with a stencil weren't measured.
static bool is_comparable(const ImageUse *use)
{
    TexelFormat format = use->texture.format;
    return (format.data == DATA_16 && format.number == NUMBER_UNORM) ||
           (format.data == DATA_32 && format.number == NUMBER_FLOAT) ||
           format.data > DATA_RESERVED || !holds(use, RULE_DEPTH_FORMATS);
}

static ImageView view_of(ImageUse *use, const uint32_t *ssharp)
{
    Texture *texture = &use->texture;
    if (!texture->levels || use->op.action == IMAGE_LOCATE ||
        (use->op.compares && !is_comparable(use)))
        return VIEW_NOTHING;
    if (texture->type == TEXTURE_3D)
        return VIEW_VOLUME;
    if (texture->type != TEXTURE_CUBE || use->op.action == IMAGE_LOAD)
        return VIEW_LAYERS;
    texture_keep_layers(texture, texture->layers / CUBE_FACES * CUBE_FACES);
    const uint32_t *size = texture_level(texture, 0)->size;
    bool wraps_round = !field(use, ssharp, SSHARP_disable_cube_wrap) && !use->op.in_row;
    return wraps_round && size[0] == size[1] ? VIEW_CUBES : VIEW_FACES;
}

static bool has_unnormalized_limits(const ImageUse *use, const uint32_t *ssharp)
{
    return use->form.unnormalized && field(use, ssharp, SSHARP_force_unnormalized) &&
           holds(use, RULE_UNNORMALIZED_SAMPLER);
}

static void decode_wraps(ImageUse *use, const uint32_t *ssharp)
{
    TextureType type = use->texture.type;
    unsigned axes = use->form.view == VIEW_CUBES                     ? 0
                    : type == TEXTURE_1D || type == TEXTURE_1D_ARRAY ? 1
                    : type == TEXTURE_3D                             ? 3
                                                                     : 2;
    for (unsigned axis = 0; axis < 3; axis++) {
        Wrap wrap = axis < axes ? field(use, ssharp, SSHARP_clamp_x + axis) : WRAP_CLAMP;
        if (wrap <= WRAP_MIRROR && has_unnormalized_limits(use, ssharp))
            wrap = wrap == WRAP_MIRROR ? WRAP_MIRROR_ONCE : WRAP_CLAMP;
        use->sampler.wrap[axis] = wrap;
        if (wrap == WRAP_MIRROR_ONCE_HALF_BORDER || wrap == WRAP_MIRROR_ONCE_BORDER)
            use->form.mirrored |= 1 << axis;
        if (wrap == WRAP_MIRROR_ONCE_HALF_BORDER || wrap == WRAP_HALF_BORDER)
            use->form.clamped |= 1 << axis;
    }
}

static void decode_steps(ImageUse *use, const uint32_t *ssharp)
{
    Sampler *sampler = &use->sampler;
    if (holds(use, RULE_COORDINATE_STEPS))
        sampler->point_steps = field(use, ssharp, SSHARP_trunc_coord) ? STEPS_DOWN : STEPS_NEAREST;
    if (holds(use, RULE_WEIGHT_STEPS))
        sampler->linear_steps = sampler->point_steps ?: STEPS_NEAREST;
}

// Only where it differs from what the other axes have.
static ZFilter z_filter_of(const ImageUse *use, const uint32_t *ssharp)
{
    unsigned filter = field(use, ssharp, SSHARP_z_filter);
    bool linear = filter == Z_FILTER_LINEAR;
    if (use->form.view != VIEW_VOLUME || filter > Z_FILTER_LINEAR || !holds(use, RULE_Z_FILTER) ||
        (linear == use->sampler.magnifies_linearly && linear == use->sampler.minifies_linearly))
        return Z_FILTER_AS_XY;
    return filter;
}

// An anisotropic filter is taken for its plain kind, and integers are never blended.
static void decode_filters(ImageUse *use, const uint32_t *ssharp)
{
    if (use->op.action == IMAGE_GATHER || use->form.integer)
        return;
    unsigned reduction = field(use, ssharp, SSHARP_filter_mode);
    use->sampler.magnifies_linearly = field(use, ssharp, SSHARP_xy_mag_filter) & 1;
    use->sampler.minifies_linearly = field(use, ssharp, SSHARP_xy_min_filter) & 1;
    if (has_unnormalized_limits(use, ssharp)) {
        use->sampler.minifies_linearly = use->sampler.magnifies_linearly;
        use->form.half_texel_steps =
            use->sampler.magnifies_linearly && field(use, ssharp, SSHARP_mc_coord_trunc);
    }
    use->form.z_filter = z_filter_of(use, ssharp);
    use->form.blends_levels =
        field(use, ssharp, SSHARP_mip_filter) >= MIP_FILTER_LINEAR && use->texture.levels > 1;
    use->form.reduction = reduction > REDUCE_MAX || use->op.compares ? REDUCE_BLEND : reduction;
    use->form.reduces_magnified = use->form.reduction && use->sampler.magnifies_linearly;
    use->form.reduces_minified = use->form.reduction && use->sampler.minifies_linearly;
}

static void decode_border(ImageUse *use, const uint32_t *ssharp)
{
    Sampler *sampler = &use->sampler;
    if (sampler->wrap[0] < WRAP_HALF_BORDER && sampler->wrap[1] < WRAP_HALF_BORDER &&
        sampler->wrap[2] < WRAP_HALF_BORDER)
        return;
    sampler->border = field(use, ssharp, SSHARP_border_color_type);
    sampler->border_index = field(use, ssharp, SSHARP_border_color_ptr);
    uint32_t one = use->form.integer ? 1 : f32_bits(1);
    for (unsigned c = 0; c < 4; c++)
        if (sampler->border == BORDER_WHITE || (sampler->border == BORDER_BLACK && c == 3))
            sampler->border_colour[c] = one;
}

static void decode_gamma(ImageUse *use, const uint32_t *ssharp)
{
    TexelFormat *format = &use->texture.format;
    if (field(use, ssharp, SSHARP_force_degamma)) {
        if (format->data == DATA_8_8_8_8 && format->number == NUMBER_UINT &&
            holds(use, RULE_INTEGER_DEGAMMA))
            format->number = NUMBER_UNORM;
        *format = texel_as_srgb(*format);
    } else if (format->number == NUMBER_SRGB && field(use, ssharp, SSHARP_skip_degamma)) {
        format->number = NUMBER_UNORM;
    }
}

static bool decode_comparison(ImageUse *use, const uint32_t *ssharp, Error *error)
{
    if (use->form.integer || use->form.view == VIEW_VOLUME)
        return fail(error, ERROR_FAILED, "a depth comparison has no meaning for the T#'s %s image",
                    use->form.integer ? "integer" : "3d");
    unsigned relations = field(use, ssharp, SSHARP_depth_compare_func);
    use->sampler.relations = relations;
    use->sampler.sees_unordered = holds(use, RULE_UNORDERED_DEPTH);
    use->form.passes_unordered = relations & REL_LESS && relations & REL_GREATER;
    use->form.clamps_reference = use->texture.format.number == NUMBER_UNORM;
    return true;
}

static bool decode_location(ImageUse *use, Error *error)
{
    TexelFormat format = use->texture.format;
    use->form.tiling = use->texture.tiling;
    return !use->texture.levels ||
           (format.data < DATA_FORMAT_COUNT && format.number <= NUMBER_FLOAT) ||
           texture_refuse_format(
               &use->texture, "is read-only; store through a unorm or uint T# of the image", error);
}

bool image_use_decode(ImageUse *use, const uint32_t ssharp[4], Error *error)
{
    ImageOp op = use->op;
    Texture *texture = &use->texture;
    use->sampler = (Sampler){0};
    use->form.bits = 0;
    use->form.view = view_of(use, ssharp);
    if (op.action == IMAGE_LOCATE)
        return decode_location(use, error);
    if (op.waived)
        texture_waive(texture, op.waived);
    if (op.action == IMAGE_LOAD)
        use->form.samples_log2 = texture->tiling.samples_log2;
    else
        decode_gamma(use, ssharp);
    use->form.integer = texel_is_integer(texture->format);
    if (use->form.view == VIEW_NOTHING || op.action == IMAGE_LOAD)
        return true;

    use->form.unnormalized = (op.unnormalized || field(use, ssharp, SSHARP_force_unnormalized)) &&
                             texture->type != TEXTURE_CUBE;
    decode_wraps(use, ssharp);
    decode_steps(use, ssharp);
    decode_filters(use, ssharp);
    decode_border(use, ssharp);
    bool is_linear = op.action == IMAGE_GATHER || use->sampler.magnifies_linearly ||
                     use->sampler.minifies_linearly;
    use->form.steps = is_linear ? use->sampler.linear_steps : use->sampler.point_steps;
    if (op.action == IMAGE_GATHER) {
        use->form.has_levels = texture->levels > 1;
        use->form.component = op.compares ? 0 : texture_select(texture, op.channel) & 3;
    }
    return !op.compares || decode_comparison(use, ssharp, error);
}
