// Decodes an S# for one use of it, into what the filter and a device's code both go by.
#include "image/sampler.h"

#include "base/bits.h"
#include "isa/descriptor.h"

enum { CUBE_FACES = 6 };

static unsigned field(const ImageUse *use, const uint32_t *ssharp, const char *name)
{
    Record record = descriptor_record(use->texture.arch, DESCRIPTOR_SAMPLER);
    return record_get(&record, ssharp, name);
}

static ImageView view_of(ImageUse *use, const uint32_t *ssharp)
{
    Texture *texture = &use->texture;
    if (!texture->levels || use->op.action == IMAGE_CHECK)
        return VIEW_NOTHING;
    if (texture->type == TEXTURE_3D)
        return VIEW_VOLUME;
    if (texture->type != TEXTURE_CUBE || use->op.action == IMAGE_LOAD)
        return VIEW_LAYERS;
    texture_keep_layers(texture, texture->layers / CUBE_FACES * CUBE_FACES);
    const uint32_t *size = texture_level(texture, 0)->size;
    bool wraps_round = !field(use, ssharp, "disable_cube_wrap") && !use->op.in_row;
    return wraps_round && size[0] == size[1] ? VIEW_CUBES : VIEW_FACES;
}

static void decode_wraps(ImageUse *use, const uint32_t *ssharp)
{
    static const char *const names[] = {"clamp_x", "clamp_y", "clamp_z"};
    TextureType type = use->texture.type;
    unsigned axes = use->form.view == VIEW_CUBES                     ? 0
                    : type == TEXTURE_1D || type == TEXTURE_1D_ARRAY ? 1
                    : type == TEXTURE_3D                             ? 3
                                                                     : 2;
    for (unsigned axis = 0; axis < 3; axis++) {
        Wrap wrap = axis < axes ? field(use, ssharp, names[axis]) : WRAP_CLAMP;
        use->sampler.wrap[axis] = wrap;
        if (wrap == WRAP_MIRROR_ONCE_HALF_BORDER || wrap == WRAP_MIRROR_ONCE_BORDER)
            use->form.mirrored |= 1 << axis;
        if (wrap == WRAP_MIRROR_ONCE_HALF_BORDER || wrap == WRAP_HALF_BORDER)
            use->form.clamped |= 1 << axis;
    }
}

// An anisotropic filter is taken for its plain kind, and integers are never blended.
static void decode_filters(ImageUse *use, const uint32_t *ssharp)
{
    if (use->op.action == IMAGE_GATHER || use->form.integer)
        return;
    unsigned reduction = field(use, ssharp, "filter_mode");
    use->sampler.magnifies_linearly = field(use, ssharp, "xy_mag_filter") & 1;
    use->sampler.minifies_linearly = field(use, ssharp, "xy_min_filter") & 1;
    use->form.blends_levels =
        field(use, ssharp, "mip_filter") >= MIP_FILTER_LINEAR && use->texture.levels > 1;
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
    sampler->border = field(use, ssharp, "border_color_type");
    sampler->border_index = field(use, ssharp, "border_color_ptr");
    uint32_t one = use->form.integer ? 1 : f32_bits(1);
    for (unsigned c = 0; c < 4; c++)
        if (sampler->border == BORDER_WHITE || (sampler->border == BORDER_BLACK && c == 3))
            sampler->border_colour[c] = one;
}

bool image_use_decode(ImageUse *use, const uint32_t ssharp[4], Error *error)
{
    ImageOp op = use->op;
    TexelFormat *format = &use->texture.format;
    use->sampler = (Sampler){0};
    use->form.bits = 0;
    use->form.view = view_of(use, ssharp);
    use->form.integer = texel_is_integer(*format);
    if (op.action == IMAGE_CHECK && use->texture.levels)
        return (format->data < DATA_FORMAT_COUNT && format->number != NUMBER_SRGB) ||
               texture_refuse_format(&use->texture,
                                     "is read-only; store through a unorm or uint T# of the image",
                                     error);
    if (use->form.view == VIEW_NOTHING || op.action == IMAGE_LOAD)
        return true;
    if (op.compares && (use->form.integer || use->form.view == VIEW_VOLUME))
        return fail(error, ERROR_FAILED, "a depth comparison has no meaning for the T#'s %s image",
                    use->form.integer ? "integer" : "3d");

    decode_wraps(use, ssharp);
    decode_filters(use, ssharp);
    decode_border(use, ssharp);
    if (field(use, ssharp, "force_degamma"))
        *format = texel_as_srgb(*format);
    if (format->number == NUMBER_SRGB && field(use, ssharp, "skip_degamma"))
        format->number = NUMBER_UNORM;
    use->form.unnormalized = (op.unnormalized || field(use, ssharp, "force_unnormalized")) &&
                             use->texture.type != TEXTURE_CUBE;
    if (op.compares) {
        use->sampler.relations = field(use, ssharp, "depth_compare_func");
        use->form.clamps_reference = format->number == NUMBER_UNORM;
    }
    if (op.action == IMAGE_GATHER) {
        use->form.has_levels = use->texture.levels > 1;
        use->form.component = op.compares ? 0 : texture_select(&use->texture, op.channel) & 3;
    }
    return true;
}
