// Finds how a module uses each sampler, and cuts the launch's descriptors down to what a Vulkan
// sampler and view may be for those uses. Both sides then run with the same.
#include "confirming.h"
#include "image/sampler.h"
#include "isa/descriptor.h"
#include "module/types.h"

enum { LONGEST_CHAIN = 16, BIAS_BITS = 14, SURE_BIAS = 2 * FIELD_LOD_ONE };

const ImageSlot *confirming_slot(const Confirming *c, const SpirvImage *image)
{
    VEC_EACH (slot, &c->interface->images)
        if (slot->set == image->set && slot->binding == image->binding && slot->is_used)
            return slot;
    return NULL;
}

typedef enum { ORIGIN_OTHER, ORIGIN_THIS, ORIGIN_UNKNOWN } HandleOrigin;

// Where a sampled image gets its image, or its sampler, as the slot's kind asks.
static HandleOrigin origin_of(const Confirming *c, uint32_t id, const ImageSlot *slot,
                              uint32_t element)
{
    for (unsigned step = 0; step < LONGEST_CHAIN; step++) {
        const SpirvInstruction *at = spirv_definition(c->module, id);
        uint64_t index;
        switch (at->op) {
        case SpvOpVariable: return id == slot->variable ? ORIGIN_THIS : ORIGIN_OTHER;
        case SpvOpAccessChain:
        case SpvOpInBoundsAccessChain:
            if (spirv_constant(c->module, spirv_operand(at, 1), &index) && index != element)
                return ORIGIN_OTHER;
            break;
        case SpvOpSampledImage:
        case SpvOpImage:
        case SpvOpCopyObject:
        case SpvOpLoad: break;
        default: return ORIGIN_UNKNOWN;
        }
        id = spirv_operand(at, at->op == SpvOpSampledImage && slot->kind == SLOT_SAMPLER);
    }
    return ORIGIN_UNKNOWN;
}

// 0 for an instruction that filters nothing.
static unsigned use_by(const SpirvModule *module, const SpirvInstruction *at)
{
    SpvOp op = at->op;
    if (!(op >= SpvOpImageSampleImplicitLod && op <= SpvOpImageDrefGather &&
          op != SpvOpImageFetch) &&
        !(op >= SpvOpImageSparseSampleImplicitLod && op <= SpvOpImageSparseDrefGather &&
          op != SpvOpImageSparseFetch))
        return 0;
    const SpirvInstruction *type = spirv_definition(module, at->type);
    uint32_t texels = type->op == SpvOpTypeStruct ? spirv_operand(type, 1) : at->type;
    return (strstr(spirv_op_name(op), "Dref") ? USE_COMPARED : USE_PLAIN) |
           (spirv_type_shape(module, texels).kind == SCALAR_FLOAT ? USE_OF_FLOATS
                                                                  : USE_OF_INTEGERS);
}

// What comes through a parameter or a phi counts only for those that have no other use.
unsigned sampling_uses(const Confirming *c, const SpirvImage *image)
{
    const ImageSlot *slot = confirming_slot(c, image);
    unsigned uses[ORIGIN_UNKNOWN + 1] = {0};
    if (!slot || slot->kind == SLOT_STORAGE_IMAGE)
        return 0;
    VEC_EACH (at, &c->module->instructions) {
        unsigned use = use_by(c->module, at);
        if (use)
            uses[origin_of(c, at->operands[0], slot, image->element)] |= use;
    }
    return uses[ORIGIN_THIS] ?: uses[ORIGIN_UNKNOWN];
}

static void set_field(SpirvImage *image, DescriptorField id, uint64_t value)
{
    field_write(image->arch, id, image->sampler, value, &(Error){0});
}

#define FIELD(name) field_read(image->arch, SSHARP_##name, image->sampler)

static void adapt_sampler(SpirvImage *image, unsigned uses, bool device_blends)
{
    static const DescriptorField cleared[] = {
        SSHARP_force_unnormalized, SSHARP_force_degamma, SSHARP_skip_degamma, SSHARP_trunc_coord,
        SSHARP_disable_cube_wrap,  SSHARP_filter_mode,   SSHARP_z_filter};
    for (size_t i = 0; i < COUNT_OF(cleared); i++)
        set_field(image, cleared[i], 0);
    // A border is either of floats or of integers.
    Wrap outside = uses & USE_OF_FLOATS && uses & USE_OF_INTEGERS ? WRAP_CLAMP : WRAP_BORDER;
    for (DescriptorField axis = SSHARP_clamp_x; axis <= SSHARP_clamp_z; axis++)
        if (field_read(image->arch, axis, image->sampler) >= WRAP_HALF_BORDER)
            set_field(image, axis, outside);
    if (FIELD(border_color_type) != BORDER_CLEAR)
        set_field(image, SSHARP_border_color_type, BORDER_WHITE);
    int64_t bias = MAX(MIN(sign_extend(FIELD(lod_bias), BIAS_BITS), SURE_BIAS), -SURE_BIAS);
    set_field(image, SSHARP_lod_bias, bias);
    if (device_blends && !(uses & USE_OF_INTEGERS))
        return;
    set_field(image, SSHARP_xy_mag_filter, 0);
    set_field(image, SSHARP_xy_min_filter, 0);
    set_field(image, SSHARP_mip_filter, MIN(FIELD(mip_filter), MIP_FILTER_POINT));
}

// Vulkan's levels end at one texel, and a storage image has only its first.
static void adapt_texture(Confirming *c, SpirvImage *image, const ImageSlot *slot)
{
    Texture *texture = image->texture =
        memcpy(confirming_alloc(c, 1, sizeof(Texture)), image->texture, sizeof(Texture));
    field_write(image->arch, TSHARP_min_lod, texture->words, 0, &(Error){0});
    if (!slot || !texture->levels)
        return;
    if (slot->dim != SpvDimCube && texture->type == TEXTURE_CUBE)
        texture->type = TEXTURE_2D_ARRAY;
    const uint32_t *size = texture_level(texture, 0)->size;
    uint32_t sides = size[0] | size[1] | (texture->type == TEXTURE_3D ? size[2] : 1);
    unsigned most = slot->kind == SLOT_STORAGE_IMAGE ? 1 : 32 - __builtin_clz(sides);
    texture->levels = MIN(texture->levels, most);
}

bool adapt_images(Confirming *c)
{
    VkFormatFeatureFlags features = 0;
    if (c->launch.image_count &&
        !device_format_features(c->device, VK_FORMAT_R32G32B32A32_SFLOAT, &features, c->error))
        return false;
    VEC_APPEND(&c->images, c->launch.images, c->launch.image_count);
    c->launch.images = c->images.items;
    VEC_EACH (image, &c->images) {
        const ImageSlot *slot = confirming_slot(c, image);
        unsigned uses = sampling_uses(c, image);
        if (uses & USE_PLAIN && uses & USE_COMPARED && slot->kind != SLOT_SAMPLED_IMAGE)
            return fail(c->error, ERROR_DEVICE,
                        "the module uses the sampler at binding %u.%u both with a depth comparison "
                        "and without, which no Vulkan sampler allows",
                        image->set, image->binding);
        image->arch = image->texture ? image->texture->arch : image->arch;
        adapt_sampler(image, uses, features & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT);
        if (image->texture)
            adapt_texture(c, image, slot);
    }
    return true;
}

DeviceObject upload_sampler(Confirming *c, const SpirvImage *image)
{
    static const VkSamplerAddressMode wraps[] = {
        VK_SAMPLER_ADDRESS_MODE_REPEAT, VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
        VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE,
        [WRAP_BORDER] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER};
    unsigned uses = sampling_uses(c, image);
    bool has_levels = FIELD(mip_filter) != MIP_FILTER_NONE;
    float most = MIN((float)FIELD(max_lod) / FIELD_LOD_ONE, has_levels ? VK_LOD_CLAMP_NONE : 0.25F);
    VkSamplerCreateInfo info = {
        VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .magFilter = 1 & FIELD(xy_mag_filter),
        .minFilter = 1 & FIELD(xy_min_filter),
        .mipmapMode = FIELD(mip_filter) >= MIP_FILTER_LINEAR,
        .addressModeU = wraps[FIELD(clamp_x)],
        .addressModeV = wraps[FIELD(clamp_y)],
        .addressModeW = wraps[FIELD(clamp_z)],
        .mipLodBias = (float)sign_extend(FIELD(lod_bias), BIAS_BITS) / FIELD_LOD_ONE,
        .compareEnable = (uses & USE_COMPARED) != 0,
        .compareOp = FIELD(depth_compare_func),
        .minLod = MIN((float)FIELD(min_lod) / FIELD_LOD_ONE, most),
        .maxLod = most,
        .borderColor = 2 * FIELD(border_color_type) + ((uses & USE_OF_INTEGERS) != 0),
    };
    return confirming_keep(c, device_sampler(c->device, &(SamplerShape){.info = info}));
}
