// Puts a launch's buffers and images on a device, and reads back those that may change.
#include "base/map.h"
#include "confirming.h"
#include "image/encode.h"
#include "isa/descriptor.h"

enum { MOST_UNIFORM_BYTES = 1 << 16, MOST_TEXELS = 1 << 22 };

// ---- Buffers.

static bool is_written(const Confirming *c, uint32_t buffer)
{
    VEC_EACH (write, &c->expected.writes)
        if (write->kind == WRITTEN_BUFFER && write->resource == buffer)
            return true;
    return c->expected.lacks_writes;
}

static bool overlap(const SpirvBuffer *a, const SpirvBuffer *b)
{
    return (uintptr_t)a->bytes < (uintptr_t)b->bytes + b->size &&
           (uintptr_t)b->bytes < (uintptr_t)a->bytes + a->size;
}

// Windows that overlap share one buffer, if the device can bind each where it lies in that.
static SpirvBuffer backing_of(const Confirming *c, const SpirvBuffer *window)
{
    SpirvBuffer whole = {.bytes = window->bytes, .size = window->size};
    for (uint64_t before = 0; before != whole.size;) {
        before = whole.size;
        for (const SpirvBuffer *other = c->launch.buffers;
             other < c->launch.buffers + c->launch.buffer_count; other++) {
            if (!overlap(&whole, other) ||
                (other->bytes - whole.bytes) % c->info->storage_alignment)
                continue;
            uint8_t *end = MAX(whole.bytes + whole.size, other->bytes + other->size);
            whole.bytes = MIN(whole.bytes, other->bytes);
            whole.size = end - whole.bytes;
        }
    }
    return whole;
}

static bool check_aliases(Confirming *c, uint32_t index)
{
    const SpirvBuffer *window = &c->launch.buffers[index];
    for (uint32_t i = 0; i < c->launch.buffer_count; i++) {
        const SpirvBuffer *other = &c->launch.buffers[i];
        if (overlap(window, other) && (other->bytes - window->bytes) % c->info->storage_alignment &&
            is_written(c, index))
            return fail(c->error, ERROR_DEVICE,
                        "two of the module's buffers overlap, and %s can bind them only a multiple "
                        "of %u bytes apart",
                        c->info->name, c->info->storage_alignment);
    }
    return true;
}

static bool upload_buffer(Confirming *c, Map *backings, const BufferSlot *slot, uint32_t element)
{
    Binding binding = {slot->set, slot->binding, element,
                       .type = slot->is_uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                                : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER};
    for (uint32_t i = 0; i < c->launch.buffer_count && !binding.object; i++) {
        const SpirvBuffer *window = &c->launch.buffers[i];
        if (window->is_unbound || !window->size || window->set != slot->set ||
            window->binding != slot->binding || window->element != element)
            continue;
        if (!check_aliases(c, i))
            return false;
        SpirvBuffer whole = backing_of(c, window);
        DeviceObject *object = map_get(backings, (uintptr_t)whole.bytes);
        if (!object) {
            map_put(backings, (uintptr_t)whole.bytes,
                    object = confirming_alloc(c, 1, sizeof *object));
            *object = confirming_keep(c, device_buffer(c->device, whole.size));
            device_write(c->device, *object, 0, whole.bytes, whole.size);
        }
        binding.object = *object;
        binding.offset = window->bytes - whole.bytes;
        binding.size = slot->is_uniform ? MIN(window->size, MOST_UNIFORM_BYTES) : window->size;
        if (slot->is_read_only)
            continue;
        WatchedRange *range = confirming_watch(c, WATCH_BUFFER, i, (window->size + 3) / 4);
        range->object = binding.object;
        range->offset = binding.offset;
    }
    if (!binding.object)
        binding.object = confirming_keep(c, device_buffer(c->device, 4));
    VEC_PUSH(&c->bindings, binding);
    return true;
}

// ---- Images.

typedef struct {
    SpvImageFormat declared;
    VkFormat format;
    TexelFormat texels;
} StoredFormat;

#define STORED(declared, format, data, number)                                                     \
    {                                                                                              \
        SpvImageFormat##declared, VK_FORMAT_##format,                                              \
        {                                                                                          \
            DATA_##data, NUMBER_##number                                                           \
        }                                                                                          \
    }
#define WHOLE(name, format, data)                                                                  \
    STORED(name##ui, format##_UINT, data, UINT), STORED(name##i, format##_SINT, data, SINT)
#define REAL(name, format, data)                                                                   \
    STORED(name##f, format##_SFLOAT, data, FLOAT), WHOLE(name, format, data)
#define FIXED(name, format, data)                                                                  \
    STORED(name, format##_UNORM, data, UNORM), STORED(name##Snorm, format##_SNORM, data, SNORM)

// The first nine serve for images that declare no format.
static const StoredFormat stored_formats[] = {
    REAL(Rgba32, R32G32B32A32, 32_32_32_32),
    REAL(Rg32, R32G32, 32_32),
    REAL(R32, R32, 32),
    REAL(Rgba16, R16G16B16A16, 16_16_16_16),
    REAL(Rg16, R16G16, 16_16),
    REAL(R16, R16, 16),
    FIXED(Rgba16, R16G16B16A16, 16_16_16_16),
    FIXED(Rg16, R16G16, 16_16),
    FIXED(R16, R16, 16),
    FIXED(Rgba8, R8G8B8A8, 8_8_8_8),
    FIXED(Rg8, R8G8, 8_8),
    FIXED(R8, R8, 8),
    WHOLE(Rgba8, R8G8B8A8, 8_8_8_8),
    WHOLE(Rg8, R8G8, 8_8),
    WHOLE(R8, R8, 8),
    STORED(R11fG11fB10f, B10G11R11_UFLOAT_PACK32, 10_11_11, FLOAT),
    STORED(Rgb10A2, A2B10G10R10_UNORM_PACK32, 2_10_10_10, UNORM),
    STORED(Rgb10a2ui, A2B10G10R10_UINT_PACK32, 2_10_10_10, UINT),
};

static const StoredFormat *format_for(const Confirming *c, const ImageSlot *slot,
                                      const SpirvImage *image)
{
    // A reference is clamped only for the second.
    static const StoredFormat depths[] = {STORED(Unknown, D32_SFLOAT, 32, FLOAT),
                                          STORED(Unknown, D16_UNORM, 16, UNORM)};
    TexelFormat own = image->texture->format;
    if (slot->kind == SLOT_STORAGE_IMAGE && slot->format != SpvImageFormatUnknown) {
        for (size_t i = 0; i < COUNT_OF(stored_formats); i++)
            if (stored_formats[i].declared == slot->format)
                return &stored_formats[i];
        return NULL;
    }
    if (slot->texels == SCALAR_FLOAT && sampling_uses(c, image) & USE_COMPARED)
        return &depths[own.data == DATA_16 && own.number == NUMBER_UNORM];
    // A write must have as many components as the device's image.
    unsigned channels = slot->kind == SLOT_STORAGE_IMAGE ? texel_channels(own) : 4;
    unsigned first = channels == 1 ? 6 : channels == 2 ? 3 : 0;
    return &stored_formats[first + (slot->texels == SCALAR_FLOAT  ? 0
                                    : slot->texels == SCALAR_UINT ? 1
                                                                  : 2)];
}

static bool suits(const ImageSlot *slot, Texture *texture)
{
    TextureType type = texture->type;
    SpvDim dim = type == TEXTURE_1D || type == TEXTURE_1D_ARRAY ? SpvDim1D
                 : type == TEXTURE_3D                           ? SpvDim3D
                 : type == TEXTURE_CUBE                         ? SpvDimCube
                                                                : SpvDim2D;
    if (!texture->levels)
        return false;
    const uint32_t *size = texture_level(texture, 0)->size;
    return dim == slot->dim && type < TEXTURE_2D_MSAA && !slot->is_multisampled &&
           (dim != SpvDimCube || (size[0] == size[1] && size[2] && size[2] % 6 == 0)) &&
           texel_is_integer(texture->format) == (slot->texels != SCALAR_FLOAT) &&
           texture_texel_count(texture) <= MOST_TEXELS;
}

static ImageShape shape_for(const ImageSlot *slot, const SpirvImage *image, VkFormat format)
{
    static const VkImageViewType views[][2] = {
        [SpvDim1D] = {VK_IMAGE_VIEW_TYPE_1D, VK_IMAGE_VIEW_TYPE_1D_ARRAY},
        [SpvDim2D] = {VK_IMAGE_VIEW_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY},
        [SpvDim3D] = {VK_IMAGE_VIEW_TYPE_3D, VK_IMAGE_VIEW_TYPE_3D},
        [SpvDimCube] = {VK_IMAGE_VIEW_TYPE_CUBE, VK_IMAGE_VIEW_TYPE_CUBE_ARRAY}};
    const uint32_t *size = texture_level(image->texture, 0)->size;
    bool is_volume = slot->dim == SpvDim3D, is_storage = slot->kind == SLOT_STORAGE_IMAGE;
    ImageShape shape = {format,
                        views[slot->dim][slot->is_layered],
                        {size[0], size[1], is_volume ? size[2] : 1},
                        image->texture->levels,
                        is_volume ? 1 : size[2],
                        .usage = is_storage ? VK_IMAGE_USAGE_STORAGE_BIT : 0};
    for (unsigned i = 0; i < 4 && !is_storage && !image->ignores_selects; i++) {
        unsigned select = texture_select(image->texture, i);
        shape.swizzle[i] = select >= SELECT_X     ? VK_COMPONENT_SWIZZLE_R + select - SELECT_X
                           : select == SELECT_ONE ? VK_COMPONENT_SWIZZLE_ONE
                                                  : VK_COMPONENT_SWIZZLE_ZERO;
    }
    return shape;
}

static size_t texels_in(Texture *texture, unsigned level)
{
    const uint32_t *size = texture_level(texture, level)->size;
    return (size_t)size[0] * size[1] * size[2];
}

void read_texels(Texture *texture, unsigned level, uint32_t *into)
{
    const uint32_t *size = texture_level(texture, level)->size;
    memset(texture->recent, 0, sizeof texture->recent);
    for (size_t i = 0; i < texels_in(texture, level); i++)
        texture_read(texture, level, i % size[0], i / size[0] % size[1], i / size[0] / size[1],
                     into + 4 * i);
}

static void upload_level(Confirming *c, DeviceObject object, Texture *texture, unsigned level,
                         TexelFormat stored)
{
    size_t count = texels_in(texture, level), size = texel_bytes(stored);
    uint32_t *texels = alloc_zeroed(4 * count, sizeof *texels);
    uint8_t *bytes = alloc_zeroed(count * size + TEXEL_MAX_BYTES, 1);
    read_texels(texture, level, texels);
    for (size_t i = 0; i < count; i++)
        texel_encode(stored, (TexelRules){0}, texels + 4 * i, bytes + i * size);
    device_write_image(c->device, object, level, bytes, count * size);
    free(bytes);
    free(texels);
}

static bool upload_texture(Confirming *c, const ImageSlot *slot, const SpirvImage *image,
                           DeviceObject *object)
{
    Texture *texture = image->texture;
    const StoredFormat *stored =
        texture && suits(slot, texture) ? format_for(c, slot, image) : NULL;
    if (!stored)
        return fail(c->error, ERROR_DEVICE, "no Vulkan image can stand for the T# at binding %u.%u",
                    slot->set, slot->binding);
    ImageShape shape = shape_for(slot, image, stored->format);
    *object = confirming_keep(c, device_image(c->device, &shape));
    for (unsigned level = 0; level < shape.levels; level++)
        upload_level(c, *object, texture, level, stored->texels);
    if (slot->kind == SLOT_STORAGE_IMAGE && texel_takes_pixels(texture->format)) {
        WatchedRange *range =
            confirming_watch(c, WATCH_IMAGE, image - c->launch.images, 4 * texels_in(texture, 0));
        range->object = *object;
        range->stored = stored->texels;
    }
    return true;
}

static bool upload_image(Confirming *c, const ImageSlot *slot, uint32_t element)
{
    static const VkDescriptorType types[] = {
        VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
        VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_SAMPLER};
    const SpirvImage *image = NULL;
    VEC_EACH (other, &c->images) // any stands in for an element that wasn't given
        if (confirming_slot(c, other) == slot && (!image || other->element == element))
            image = other;
    if (!image || slot->kind >= COUNT_OF(types))
        return fail(c->error, ERROR_DEVICE, "nothing is bound at %u.%u", slot->set, slot->binding);
    Binding binding = {slot->set, slot->binding, element, .type = types[slot->kind]};
    if (slot->kind == SLOT_SAMPLER || slot->kind == SLOT_COMBINED_IMAGE)
        binding.object = binding.sampler = upload_sampler(c, image);
    if (slot->kind != SLOT_SAMPLER && !upload_texture(c, slot, image, &binding.object))
        return false;
    VEC_PUSH(&c->bindings, binding);
    return true;
}

// ---- Both.

// An array with no length of its own has as many as are given.
static uint32_t elements_at(const Confirming *c, uint32_t set, uint32_t binding, uint32_t declared)
{
    enum { MOST_ELEMENTS = 1 << 12 }; // which no device is given anyway
    uint32_t count = MAX(declared, 1);
    for (size_t i = 0; !declared && i < c->launch.buffer_count; i++)
        if (c->launch.buffers[i].set == set && c->launch.buffers[i].binding == binding)
            count = MAX(count, c->launch.buffers[i].element + 1);
    VEC_EACH (image, &c->images)
        if (!declared && image->set == set && image->binding == binding)
            count = MAX(count, image->element + 1);
    return MIN(count, MOST_ELEMENTS + 1);
}

bool upload_resources(Confirming *c)
{
    Map backings = {0};
    bool ok = !spirv_has_capability(c->module, SpvCapabilityPhysicalStorageBufferAddresses) ||
              fail(c->error, ERROR_DEVICE, "the guest's addresses mean nothing on a device");
    VEC_EACH (slot, &c->interface->buffers)
        for (uint32_t i = 0;
             slot->is_used && i < elements_at(c, slot->set, slot->binding, slot->elements); i++)
            ok = ok && upload_buffer(c, &backings, slot, i);
    VEC_EACH (slot, &c->interface->images)
        for (uint32_t i = 0;
             slot->is_used && i < elements_at(c, slot->set, slot->binding, slot->elements); i++)
            ok = ok && upload_image(c, slot, i);
    map_free(&backings, NULL);
    return ok;
}

// An image on the device may hold more than the guest's format does.
static void convert_image(const Confirming *c, const WatchedRange *range)
{
    const Texture *own = c->launch.images[range->index].texture;
    uint32_t(*texels)[4] = (uint32_t(*)[4])(c->actual + range->first);
    for (size_t i = 0; i < range->count / 4; i++) {
        uint8_t bytes[TEXEL_MAX_BYTES];
        texel_decode(range->stored, (TexelRules){0},
                     (uint8_t *)range->staged + i * texel_bytes(range->stored), &texels[i]);
        texel_encode(own->format, own->rules, texels[i], bytes);
        texel_decode(own->format, own->rules, bytes, &texels[i]);
    }
}

bool finish_on_device(Confirming *c)
{
    VEC_EACH (range, &c->watched) {
        if (range->kind == WATCH_BUFFER)
            device_read(c->device, range->object, range->offset, c->actual + range->first,
                        c->launch.buffers[range->index].size);
        if (range->kind != WATCH_IMAGE)
            continue;
        size_t size = range->count / 4 * texel_bytes(range->stored);
        range->staged = confirming_alloc(c, size + TEXEL_MAX_BYTES, 1);
        device_read(c->device, range->object, 0, range->staged, size);
    }
    if (!device_finish(c->device, "running the module", c->error))
        return false;
    VEC_EACH (range, &c->watched)
        if (range->kind == WATCH_IMAGE)
            convert_image(c, range);
    return true;
}
