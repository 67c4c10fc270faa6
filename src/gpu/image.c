// Makes Vulkan images and samplers from T#s and S#s, and keeps those that were lately used.
#include "gpu/image.h"

#include <inttypes.h>

#include "base/bits.h"
#include "base/limits.h"
#include "base/progress.h"
#include "spirv/image.h"

enum { MOST_SAMPLERS = 1024, MOST_IMAGES = 1024 };

struct CachedImage {
    uint32_t words[8];
    TexelFormat format;
    ImageShape shape;
    Bytes source; // the guest's bytes, as they were uploaded
    uint64_t texels, stamp;
    DeviceObject object;
};

struct CachedSampler {
    SamplerShape shape;
    DeviceObject object;
};

#define FIXED(name, suffix)                                                                        \
    [NUMBER_UNORM] = VK_FORMAT_##name##_UNORM##suffix, [NUMBER_SNORM] =                            \
                                                           VK_FORMAT_##name##_SNORM##suffix
#define COLOURS(name, suffix)                                                                      \
    [NUMBER_UNORM] = VK_FORMAT_##name##_UNORM##suffix, [NUMBER_SRGB] =                             \
                                                           VK_FORMAT_##name##_SRGB##suffix

// The Vulkan formats that store the same channels in the same bits. Integers are always decoded.
static const VkFormat own_formats[DATA_BC7 + 1][NUMBER_SRGB + 1] = {
    [DATA_8] = {FIXED(R8, ), [NUMBER_SRGB] = VK_FORMAT_R8_SRGB},
    [DATA_8_8] = {FIXED(R8G8, )},
    [DATA_8_8_8_8] = {FIXED(R8G8B8A8, ), [NUMBER_SRGB] = VK_FORMAT_R8G8B8A8_SRGB},
    [DATA_16] = {FIXED(R16, ), [NUMBER_FLOAT] = VK_FORMAT_R16_SFLOAT},
    [DATA_16_16] = {FIXED(R16G16, ), [NUMBER_FLOAT] = VK_FORMAT_R16G16_SFLOAT},
    [DATA_16_16_16_16] = {FIXED(R16G16B16A16, ), [NUMBER_FLOAT] = VK_FORMAT_R16G16B16A16_SFLOAT},
    [DATA_32] = {[NUMBER_FLOAT] = VK_FORMAT_R32_SFLOAT},
    [DATA_32_32] = {[NUMBER_FLOAT] = VK_FORMAT_R32G32_SFLOAT},
    [DATA_10_11_11] = {[NUMBER_FLOAT] = VK_FORMAT_B10G11R11_UFLOAT_PACK32},
    [DATA_2_10_10_10] = {FIXED(A2B10G10R10, _PACK32)},
    [DATA_5_6_5] = {[NUMBER_UNORM] = VK_FORMAT_B5G6R5_UNORM_PACK16},
    [DATA_5_9_9_9] = {[NUMBER_FLOAT] = VK_FORMAT_E5B9G9R9_UFLOAT_PACK32},
    [DATA_BC1] = {COLOURS(BC1_RGBA, _BLOCK)},
    {COLOURS(BC2, _BLOCK)},
    {COLOURS(BC3, _BLOCK)},
    {FIXED(BC4, _BLOCK)},
    {FIXED(BC5, _BLOCK)},
    {[NUMBER_UNORM] = VK_FORMAT_BC6H_UFLOAT_BLOCK, [NUMBER_SNORM] = VK_FORMAT_BC6H_SFLOAT_BLOCK},
    {COLOURS(BC7, _BLOCK)},
};

static VkFormat own_format(const ImageUse *use)
{
    TexelFormat format = use->texture.format;
    return format.number <= NUMBER_SRGB ? own_formats[format.data][format.number]
                                        : VK_FORMAT_UNDEFINED;
}

static bool can_sample(Device *device, const ImageUse *use, VkFormat format, bool *can,
                       Error *error)
{
    VkFormatFeatureFlags has, needs = VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT;
    bool blends = use->sampler.magnifies_linearly || use->sampler.minifies_linearly ||
                  use->form.blends_levels;
    if (blends && !use->op.compares && !use->form.reduction) // every device filters comparisons
        needs |= VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT;
    if (!device_format_features(device, format, &has, error))
        return false;
    *can = (has & needs) == needs;
    return true;
}

// Vulkan has 0, 0 and 1 for the channels that a format lacks.
static bool selects_repeated_channel(const Texture *texture)
{
    for (unsigned c = 0; c < 4 && texture->rules.repeats_channels; c++)
        if (texture_select(texture, c) >= SELECT_X + texel_channels(texture->format))
            return true;
    return false;
}

// Vulkan lets a device round a custom border colour to the image's format, and forbids one with
// B5G6R5 unless the sampler names that format. Few devices have compressed volumes.
static bool must_be_decoded(const ImageUse *use)
{
    return !own_format(use) || use->op.compares || use->sampler.border == BORDER_FROM_TABLE ||
           selects_repeated_channel(&use->texture) ||
           (texel_is_compressed(use->texture.format) && use->form.view == VIEW_VOLUME);
}

static bool choose_format(Device *device, FloatLowering floats, const ImageUse *use,
                          VkFormat *format, Error *error)
{
    bool can = false;
    *format = own_format(use);
    if (floats == FLOATS_HOST && !must_be_decoded(use) &&
        !can_sample(device, use, *format, &can, error))
        return false;
    if (can)
        return true;
    *format = use->op.compares    ? VK_FORMAT_D32_SFLOAT
              : use->form.integer ? VK_FORMAT_R32G32B32A32_UINT
                                  : VK_FORMAT_R32G32B32A32_SFLOAT;
    return can_sample(device, use, *format, &can, error) &&
           (can || fail(error, ERROR_DEVICE,
                        "the device has no linear filter for 32-bit floats; try "
                        "`--float host`, or another device"));
}

// Gives the size of what it wrote.
static size_t pack_row(Texture *texture, VkFormat format, bool decoded, unsigned level,
                       const uint32_t at[2], uint8_t *into, uint32_t (*texels)[4])
{
    if (!decoded) {
        texture_get_row(texture, level, at[0], at[1], into);
        return texture_packed_row_bytes(texture, level);
    }
    size_t count = texture_read_row(texture, level, at[0], at[1], texels);
    size_t size = format == VK_FORMAT_D32_SFLOAT ? 4 : 16;
    for (size_t i = 0; i < count; i++)
        memcpy(into + i * size, texels[i], size);
    return count * size;
}

static bool upload(Device *device, ImageUse *use, const struct CachedImage *image, Error *error)
{
    Texture *texture = &use->texture;
    VkExtent3D extent = image->shape.extent;
    bool decoded = image->shape.format != own_format(use);
    unsigned side = texture_element_side(texture);
    uint32_t(*texels)[4] = alloc_zeroed((size_t)extent.width * side, sizeof *texels);
    Bytes bytes = {0};
    bool ok = true;
    unsigned samples = 1 << use->form.samples_log2; // whose layers go together, in one level
    for (unsigned level = 0; level < texture->levels * samples && ok; level++) {
        const uint32_t *size = texture_level(texture, level)->size;
        for (uint32_t z = 0; z < size[2]; z++) {
            for (uint32_t y = 0; y < size[1] && ok; y += side) {
                VEC_RESERVE(&bytes, bytes.count + (size_t)size[0] * side * sizeof *texels);
                bytes.count += pack_row(texture, image->shape.format, decoded, level,
                                        (uint32_t[]){y, z}, bytes.items + bytes.count, texels);
                ok = progress_tick("decoding an image", y, size[1], error);
            }
        }
        if (ok && (level + 1) % samples == 0) {
            device_write_image(device, image->object, level / samples, bytes.items, bytes.count);
            bytes.count = 0;
        }
    }
    VEC_FREE(&bytes);
    free(texels);
    return ok;
}

static ImageShape shape_of(ImageUse *use, VkFormat format)
{
    const uint32_t *size = texture_level(&use->texture, 0)->size;
    bool is_volume = use->form.view == VIEW_VOLUME;
    return (ImageShape){
        .format = format,
        .type = is_volume                      ? VK_IMAGE_VIEW_TYPE_3D
                : use->form.view == VIEW_CUBES ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY
                                               : VK_IMAGE_VIEW_TYPE_2D_ARRAY,
        .extent = {size[0], size[1], is_volume ? size[2] : 1},
        .levels = use->texture.levels,
        .layers = use->texture.layers << use->form.samples_log2,
    };
}

static void drop_image(ImageCache *cache, Device *device, size_t index)
{
    device_release(device, cache->images.items[index].object);
    VEC_FREE(&cache->images.items[index].source);
    cache->texels -= cache->images.items[index].texels;
    VEC_REMOVE(&cache->images, index);
}

// Takes the image out of the cache's order, or else makes a new one with no texels yet.
static struct CachedImage take_image(ImageCache *cache, Device *device, ImageUse *use,
                                     VkFormat format, bool *is_new)
{
    Texture *texture = &use->texture;
    struct CachedImage wanted = {.format = texture->format, .shape = shape_of(use, format)};
    memcpy(wanted.words, texture->words, sizeof wanted.words);
    for (size_t i = 0; i < cache->images.count; i++) {
        struct CachedImage image = cache->images.items[i];
        if (memcmp(image.words, wanted.words, sizeof image.words) == 0 &&
            image.format.number == wanted.format.number && image.shape.format == format &&
            image.shape.type == wanted.shape.type && image.shape.layers == wanted.shape.layers) {
            VEC_REMOVE(&cache->images, i);
            return image;
        }
    }
    *is_new = true;
    wanted.object = device_image(device, &wanted.shape);
    cache->texels += wanted.texels = texture_texel_count(texture);
    return wanted;
}

static bool bind_image(ImageCache *cache, Device *device, FloatLowering floats, ImageUse *use,
                       uint64_t stamp, DeviceObject *object, Error *error)
{
    Texture *texture = &use->texture;
    VkFormat format;
    if (texture_texel_count(texture) > LIMIT_IMAGE_TEXELS)
        return fail(error, ERROR_FAILED,
                    "the T# is of %" PRIu64 " texels, and a device is given at most %" PRIu64,
                    texture_texel_count(texture), LIMIT_IMAGE_TEXELS);
    if (!choose_format(device, floats, use, &format, error))
        return false;

    bool is_new = false;
    VEC_PUSH(&cache->images, take_image(cache, device, use, format, &is_new));
    struct CachedImage *image = &VEC_LAST(&cache->images);
    size_t size = MIN(texture_extent(texture), texture->size);
    *object = image->object;
    bool is_unwritten = !size || image->stamp == stamp;
    image->stamp = stamp;
    if (!is_new && (is_unwritten || memcmp(image->source.items, texture->bytes, size) == 0))
        return true;
    image->source.count = 0;
    VEC_APPEND(&image->source, texture->bytes, size);
    if (upload(device, use, image, error))
        return true;
    drop_image(cache, device, cache->images.count - 1);
    return false;
}

static void describe_sampler(const ImageUse *use, FloatLowering floats, SamplerShape *shape)
{
    static const VkSamplerAddressMode wraps[] = {
        VK_SAMPLER_ADDRESS_MODE_REPEAT, VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT,
        VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE, VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE,
        VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER};
    static const VkBorderColor borders[][2] = {
        {VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK, VK_BORDER_COLOR_INT_TRANSPARENT_BLACK},
        {VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK, VK_BORDER_COLOR_INT_OPAQUE_BLACK},
        {VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE, VK_BORDER_COLOR_INT_OPAQUE_WHITE},
        {VK_BORDER_COLOR_FLOAT_CUSTOM_EXT, VK_BORDER_COLOR_INT_CUSTOM_EXT},
    };
    const Sampler *sampler = &use->sampler;
    memset(shape, 0, sizeof *shape); // padding too, since shapes are compared as bytes
    VkSamplerCreateInfo *info = &shape->info;
    info->sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO;
    if (use->form.reduction == REDUCE_BLEND) {
        info->magFilter = sampler->magnifies_linearly ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
        info->minFilter = sampler->minifies_linearly ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    }
    if (use->form.blends_levels && !samples_by_level(use->op, use->form, floats == FLOATS_EXACT))
        info->mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR;
    info->addressModeU = wraps[MIN(sampler->wrap[0], COUNT_OF(wraps) - 1)];
    info->addressModeV = wraps[MIN(sampler->wrap[1], COUNT_OF(wraps) - 1)];
    info->addressModeW = wraps[MIN(sampler->wrap[2], COUNT_OF(wraps) - 1)];
    info->compareEnable = use->op.compares;
    info->compareOp = sampler->relations; // which has a bit each for less, equal and greater too
    info->maxLod = VK_LOD_CLAMP_NONE;
    info->borderColor = borders[sampler->border][use->form.integer];
    memcpy(shape->border, sampler->border_colour, sizeof shape->border);
}

static DeviceObject bind_sampler(ImageCache *cache, Device *device, FloatLowering floats,
                                 const ImageUse *use)
{
    VEC_RESERVE(&cache->samplers, cache->samplers.count + 1);
    struct CachedSampler *wanted = &cache->samplers.items[cache->samplers.count];
    describe_sampler(use, floats, &wanted->shape);
    VEC_EACH (sampler, &cache->samplers)
        if (memcmp((char *)&sampler->shape, (char *)&wanted->shape, sizeof wanted->shape) == 0)
            return sampler->object;
    cache->samplers.count++;
    return wanted->object = device_sampler(device, &wanted->shape);
}

bool image_bind(ImageCache *cache, Device *device, FloatLowering floats, ImageUse *use,
                uint64_t stamp, Binding *binding, Error *error)
{
    binding->set = IMAGE_SET;
    binding->type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    binding->sampler = bind_sampler(cache, device, floats, use);
    return bind_image(cache, device, floats, use, stamp, &binding->object, error);
}

Binding *image_bind_sites(ImageCache *cache, Device *device, FloatLowering floats,
                          ImageSites *sites, Error *error)
{
    Binding *bindings = alloc_zeroed(sites->uses.count + 1, sizeof *bindings);
    for (uint32_t i = 0; i < sites->uses.count; i++) {
        bindings[i].binding = i;
        if (sites->uses.items[i].form.view != VIEW_NOTHING &&
            !image_bind(cache, device, floats, &sites->uses.items[i], 0, &bindings[i], error)) {
            free(bindings);
            return NULL;
        }
    }
    return bindings;
}

static void shrink(ImageCache *cache, Device *device, size_t images, size_t samplers)
{
    while (cache->images.count > images || cache->texels > 2 * LIMIT_IMAGE_TEXELS)
        drop_image(cache, device, 0);
    while (cache->samplers.count > samplers) {
        device_release(device, cache->samplers.items[0].object);
        VEC_REMOVE(&cache->samplers, 0);
    }
}

void image_cache_trim(ImageCache *cache, Device *device)
{
    shrink(cache, device, MOST_IMAGES, MOST_SAMPLERS);
}

void image_cache_free(ImageCache *cache, Device *device)
{
    shrink(cache, device, 0, 0);
    VEC_FREE(&cache->images);
    VEC_FREE(&cache->samplers);
}
