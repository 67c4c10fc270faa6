// Keeps buffers, images and decoded modules in memory, and runs dispatches on spirv_run.
#include "interpreter.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/bits.h"
#include "base/map.h"
#include "image/sampler.h"
#include "isa/descriptor.h"
#include "spirv_run/run.h"
#include "worker.h"

enum { STEPS_A_SECOND = 1000000, SHARED_BYTES = 1 << 16, MOST_STORAGE_BYTES = 1 << 30 };

// Images are kept as this target's, which has every shape that Vulkan has.
static const Arch image_arch = ARCH_GFX1030;

typedef struct {
    bool is_live;
    uint8_t *bytes;
    uint64_t size;
    Texture *texture;
    SpirvImage sampler;
} HeldObject;

typedef struct {
    SpirvModule *module;
    SpirvProgram *program;
    unsigned subgroup_size;
} HeldModule;

struct InterpreterDevice {
    Map objects, modules;
    SpirvResult result;
};

void interpreter_describe(DeviceInfo *info, DeviceFacts *facts)
{
    enum { ALL_CONTROLS = CONTROL_KEEP_SPECIALS | CONTROL_KEEP_DENORMALS | CONTROL_ROUND_EVEN };
    *info = (DeviceInfo){
        .name = INTERPRETER_NAME,
        .driver = "wavestep " WAVESTEP_VERSION,
        .kind = "software",
        .vulkan_major = 1,
        .vulkan_minor = 3,
        .subgroup_size = SPIRV_MOST_LANES,
        .least_subgroup = 1,
        .most_subgroup = SPIRV_MOST_LANES,
        .shared_bytes = SHARED_BYTES,
        .max_storage_bytes = MOST_STORAGE_BYTES,
        .storage_alignment = sizeof(uint32_t),
        .subtexel_bits = 8,
        .mipmap_bits = 8,
        .has_float64 = true,
        .is_interpreter = true,
    };
    Abilities everything;
    memset(&everything, 0xFF, sizeof everything);
    abilities_name_features(&everything, info->features, sizeof info->features);
    *facts = (DeviceFacts){SPIRV_MOST_LANES,
                           SHARED_BYTES,
                           {true, true, true, true},
                           ALL_CONTROLS,
                           ALL_CONTROLS,
                           false,
                           false};
}

InterpreterDevice *interpreter_open(void)
{
    return NEW(InterpreterDevice);
}

static void empty_object(HeldObject *object)
{
    free(object->bytes);
    free(object->texture);
    *object = (HeldObject){0};
}

static void free_object(void *object)
{
    empty_object(object);
    free(object);
}

static void free_module(void *value)
{
    HeldModule *held = value;
    spirv_program_free(held->program);
    spirv_module_free(held->module);
    free(held);
}

void interpreter_close(InterpreterDevice *device)
{
    if (!device)
        return;
    map_free(&device->objects, free_object);
    map_free(&device->modules, free_module);
    spirv_result_free(&device->result);
    free(device);
}

static HeldObject *add_object(InterpreterDevice *device, DeviceObject id, uint64_t size,
                              Error *error)
{
    HeldObject *object = NEW(HeldObject);
    map_put(&device->objects, id, object);
    *object = (HeldObject){.is_live = true, .bytes = calloc(size + 1, 1), .size = size};
    if (object->bytes)
        return object;
    fail(error, ERROR_DEVICE, "the SPIR-V interpreter can't allocate %" PRIu64 " bytes", size);
    return NULL;
}

static HeldObject *find_object(const InterpreterDevice *device, DeviceObject id, Error *error)
{
    HeldObject *object = map_get(&device->objects, id);
    if (object && object->is_live)
        return object;
    fail(error, ERROR_FAILED, "an object on the device was used after it was lost or released");
    return NULL;
}

// What is in any other format is decoded to one of these first.
static const char *format_name(VkFormat format)
{
    switch (format) {
    case VK_FORMAT_R32G32B32A32_SFLOAT: return "32_32_32_32_float";
    case VK_FORMAT_R32G32B32A32_UINT: return "32_32_32_32_uint";
    case VK_FORMAT_D32_SFLOAT: return "32_float";
    default: return NULL;
    }
}

static bool make_image(InterpreterDevice *device, DeviceObject id, const ImageShape *shape,
                       Error *error)
{
    bool is_volume = shape->type == VK_IMAGE_VIEW_TYPE_3D;
    TextureShape wanted = {
        is_volume                                      ? TEXTURE_3D
        : shape->type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY ? TEXTURE_CUBE
                                                       : TEXTURE_2D_ARRAY,
        format_name(shape->format),
        {shape->extent.width, shape->extent.height,
         is_volume ? shape->extent.depth : shape->layers},
        shape->levels,
    };
    Texture texture;
    if (!wanted.format || !texture_create(&texture, image_arch, &wanted, error))
        return fail(error, ERROR_DEVICE, "the SPIR-V interpreter can't make such an image");
    HeldObject *object = add_object(device, id, texture_extent(&texture), error);
    if (!object)
        return false;
    texture.bytes = object->bytes;
    texture.size = object->size;
    object->texture = alloc_copy(&texture, sizeof texture);
    return true;
}

static void write_level(HeldObject *image, unsigned level, const uint8_t *bytes)
{
    const uint32_t *size = texture_level(image->texture, level)->size;
    size_t row_bytes = texture_packed_row_bytes(image->texture, level);
    for (uint32_t z = 0; z < size[2]; z++)
        for (uint32_t y = 0; y < size[1]; y++, bytes += row_bytes)
            texture_put_row(image->texture, level, y, z, bytes, image->bytes);
}

static bool make_sampler(InterpreterDevice *device, DeviceObject id, const SamplerShape *shape,
                         Error *error)
{
    static const Wrap wraps[] = {WRAP_REPEAT, WRAP_MIRROR, WRAP_CLAMP, WRAP_BORDER,
                                 WRAP_MIRROR_ONCE};
    const VkSamplerCreateInfo *info = &shape->info;
    const struct {
        DescriptorField id;
        uint64_t value;
    } fields[] = {
        {SSHARP_clamp_x, wraps[info->addressModeU]},
        {SSHARP_clamp_y, wraps[info->addressModeV]},
        {SSHARP_clamp_z, wraps[info->addressModeW]},
        {SSHARP_xy_mag_filter, info->magFilter},
        {SSHARP_xy_min_filter, info->minFilter},
        {SSHARP_mip_filter, MIP_FILTER_POINT + info->mipmapMode},
        {SSHARP_depth_compare_func, info->compareOp},
        {SSHARP_border_color_type, BORDER_FROM_TABLE},
    };
    HeldObject *object = add_object(device, id, 0, error);
    if (!object)
        return false;
    descriptor_defaults(image_arch, DESCRIPTOR_SAMPLER, object->sampler.sampler);
    memcpy(object->sampler.border_colour, shape->border, sizeof shape->border);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (!field_write(image_arch, fields[i].id, object->sampler.sampler, fields[i].value, error))
            return false;
    return true;
}

// Exactly one of `from` and `into` is given.
static bool transfer(InterpreterDevice *device, DeviceObject id, Transfer where, const void *from,
                     void *into, Error *error)
{
    HeldObject *object = find_object(device, id, error);
    if (!object || !where.size)
        return object;
    if (object->texture && from)
        write_level(object, where.where, from);
    else if (where.where + where.size > object->size)
        return fail(error, ERROR_FAILED, "a copy runs past the end of a buffer on the device");
    else
        memcpy(into ? into : object->bytes + where.where, from ? from : object->bytes + where.where,
               where.size);
    return true;
}

static bool compile(InterpreterDevice *device, uint64_t key, Shader shader, Error *error)
{
    HeldModule *held = NEW(HeldModule);
    map_put(&device->modules, key, held);
    held->subgroup_size = shader.subgroup_size ? shader.subgroup_size : SPIRV_MOST_LANES;
    held->module = spirv_parse(shader.words, shader.word_count, error);
    SpirvChoices choices = {shader.entry, shader.constants, shader.constant_count};
    return held->module && (held->program = spirv_program_create(held->module, &choices, error));
}

static bool take_binding(const InterpreterDevice *device, const Binding *binding,
                         SpirvBuffer *buffer, SpirvImage *image, Error *error)
{
    const HeldObject *object = find_object(device, binding->object, error);
    const HeldObject *sampler =
        binding->sampler ? find_object(device, binding->sampler, error) : object;
    if (!object || !sampler)
        return false;
    *buffer = (SpirvBuffer){.is_unbound = true};
    *image = sampler->sampler;
    image->set = object->texture ? binding->set : UINT32_MAX;
    image->binding = binding->binding;
    image->element = binding->element;
    image->texture = object->texture;
    if (object->texture)
        return true;
    if (binding->offset > object->size || binding->size > object->size - binding->offset)
        return fail(error, ERROR_FAILED, "a binding runs past the end of its buffer");
    *buffer = (SpirvBuffer){binding->set, binding->binding, binding->element,
                            object->bytes + binding->offset,
                            .size = binding->size ? binding->size : object->size - binding->offset};
    return true;
}

static bool dispatch(InterpreterDevice *device, uint64_t key, Dispatch wanted, double patience,
                     Error *error)
{
    const HeldModule *held = map_get(&device->modules, key);
    SpirvBuffer *buffers = alloc_zeroed(wanted.binding_count + 1, sizeof *buffers);
    SpirvImage *images = alloc_zeroed(wanted.binding_count + 1, sizeof *images);
    bool ok = true;
    for (size_t i = 0; ok && i < wanted.binding_count; i++)
        ok = take_binding(device, &wanted.bindings[i], &buffers[i], &images[i], error);
    SpirvLaunch launch = {
        .subgroup_size = held->subgroup_size,
        .groups = {wanted.groups[0], wanted.groups[1], wanted.groups[2]},
        .buffers = buffers,
        .buffer_count = wanted.binding_count,
        .images = images,
        .image_count = wanted.binding_count,
        .push = wanted.push,
        .push_size = wanted.push_size,
        .most_steps = (uint64_t)(patience * STEPS_A_SECOND),
        .limits_each_group = true,
    };
    ok = ok && spirv_run(held->program, &launch, &device->result, error);
    free(buffers);
    free(images);
    return ok;
}

// One batch, as it's read.
typedef struct {
    InterpreterDevice *device;
    const PendingRead *next_read;
    double patience;
    Bytes *answers;
    Error *error;
} Serving;

static bool serve(Serving *serving, const uint8_t **cursor)
{
    InterpreterDevice *device = serving->device;
    Error *error = serving->error;
    const Request *request = TAKE(Request, 1);
    uint64_t id = request->object;
    Transfer where;
    VkFormatFeatureFlags features;
    switch ((RequestKind)request->kind) {
    case REQUEST_FORMAT:
        features = format_name(*TAKE(VkFormat, 1)) ? UINT32_MAX : 0;
        VEC_APPEND(serving->answers, &features, sizeof features);
        return true;
    case REQUEST_BUFFER: return add_object(device, id, round_up(*TAKE(uint64_t, 1), 4), error);
    case REQUEST_IMAGE: return make_image(device, id, TAKE(ImageShape, 1), error);
    case REQUEST_SAMPLER: return make_sampler(device, id, TAKE(SamplerShape, 1), error);
    case REQUEST_RELEASE:
        if (map_get(&device->objects, id))
            empty_object(map_get(&device->objects, id));
        return true;
    case REQUEST_WRITE:
        where = *TAKE(Transfer, 1);
        return transfer(device, id, where, TAKE(uint8_t, where.size), NULL, error);
    case REQUEST_READ:
        return transfer(device, id, *TAKE(Transfer, 1), NULL, serving->next_read++->into, error);
    case REQUEST_PREPARE:
    case REQUEST_COMPILE: return compile(device, id, request_take_compile(cursor).shader, error);
    case REQUEST_DISPATCH:
        return dispatch(device, id, request_take_dispatch(cursor), serving->patience, error);
    case REQUEST_FORGET: map_free(&device->modules, free_module); return true;
    default: return fail(error, ERROR_DEVICE, "only a Vulkan device can do this");
    }
}

bool interpreter_exchange(InterpreterDevice *device, RequestBatch *batch, double patience,
                          Bytes *answers, Error *error)
{
    Serving serving = {device, batch->reads.items, patience, answers, error};
    const uint8_t *cursor = batch->requests.items;
    bool ok = true;
    while (ok && cursor && cursor < batch->requests.items + batch->requests.count)
        ok = serve(&serving, &cursor);
    batch_free(batch);
    return ok;
}
