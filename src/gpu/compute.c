// Queues work for the worker.
#include "base/bits.h"
#include "base/hash.h"
#include "handle.h"

enum { MAX_PIPELINES = 512 }; // past this the worker drops them all, to bound its memory

static DeviceObject create(Device *device, RequestKind kind, const void *shape, size_t size)
{
    batch_request(&device->batch, kind, ++device->last_object, shape, size);
    return device->last_object;
}

DeviceObject device_buffer(Device *device, uint64_t size)
{
    return create(device, REQUEST_BUFFER, &size, sizeof size);
}

DeviceObject device_image(Device *device, const ImageShape *shape)
{
    return create(device, REQUEST_IMAGE, shape, sizeof *shape);
}

DeviceObject device_sampler(Device *device, const SamplerShape *shape)
{
    return create(device, REQUEST_SAMPLER, shape, sizeof *shape);
}

void device_release(Device *device, DeviceObject object)
{
    if (object)
        batch_request(&device->batch, REQUEST_RELEASE, object, NULL, 0);
}

void device_write(Device *device, DeviceObject buffer, uint64_t offset, const void *bytes,
                  size_t size)
{
    RequestBatch *batch = &device->batch;
    Transfer transfer = {offset, size, batch->write_bytes};
    batch_request(batch, REQUEST_WRITE, buffer, &transfer, sizeof transfer);
    batch_add(batch, bytes, size);
    batch->write_bytes += round_up(size, TRANSFER_ALIGNMENT);
}

void device_read(Device *device, DeviceObject buffer, uint64_t offset, void *into, size_t size)
{
    RequestBatch *batch = &device->batch;
    Transfer transfer = {offset, size, batch->read_bytes};
    batch_request(batch, REQUEST_READ, buffer, &transfer, sizeof transfer);
    VEC_PUSH(&batch->reads, (PendingRead){into, size});
    batch->read_bytes += round_up(size, TRANSFER_ALIGNMENT);
}

void device_write_image(Device *device, DeviceObject image, unsigned level, const void *bytes,
                        size_t size)
{
    device_write(device, image, level, bytes, size);
}

static const char *entry_of(const Shader *shader)
{
    return shader->entry ? shader->entry : "main";
}

// Of all that goes into a pipeline: the shader, and the layout that the bindings imply.
static uint64_t pipeline_key(const Dispatch *dispatch)
{
    const Shader *shader = &dispatch->shader;
    uint64_t key =
        shader->hash ? shader->hash : hash_bytes(0, shader->words, 4 * shader->word_count);
    key = hash_string(key, entry_of(shader));
    for (size_t i = 0; i < shader->constant_count; i++)
        key = hash_bytes(key, &shader->constants[i], sizeof(SpecConstant));
    for (size_t i = 0; i < dispatch->binding_count; i++)
        key = hash_bytes(key, &dispatch->bindings[i], offsetof(Binding, object));
    return hash_mix(hash_mix(key + shader->subgroup_size) + dispatch->push_size);
}

static void add_compile(RequestBatch *batch, const Dispatch *dispatch)
{
    const Shader *shader = &dispatch->shader;
    CompileRequest request = {
        .word_count = shader->word_count,
        .entry_bytes = strlen(entry_of(shader)) + 1,
        .constant_count = shader->constant_count,
        .binding_count = dispatch->binding_count,
        .push_size = dispatch->push_size,
        .subgroup_size = shader->subgroup_size,
    };
    batch_add(batch, &request, sizeof request);
    batch_add(batch, shader->words, 4 * shader->word_count);
    batch_add(batch, entry_of(shader), request.entry_bytes);
    batch_add(batch, shader->constants, shader->constant_count * sizeof(SpecConstant));
    batch_add(batch, dispatch->bindings, dispatch->binding_count * sizeof(Binding));
}

// Gives the pipeline's key.
static uint64_t compile_once(Device *device, RequestKind kind, const Dispatch *dispatch)
{
    uint64_t key = pipeline_key(dispatch);
    if (map_get(&device->compiled, key))
        return key;
    RequestBatch *batch = &device->batch;
    if (device->compiled.count == MAX_PIPELINES) {
        batch_request(batch, REQUEST_FORGET, 0, NULL, 0);
        map_free(&device->compiled, NULL);
    }
    batch_request(batch, kind, key, NULL, 0);
    add_compile(batch, dispatch);
    map_put(&device->compiled, key, device);
    return key;
}

void device_prepare(Device *device, const Dispatch *dispatch)
{
    compile_once(device, REQUEST_PREPARE, dispatch);
}

static void add_dispatch(RequestBatch *batch, const Dispatch *dispatch)
{
    DispatchRequest request = {.binding_count = dispatch->binding_count,
                               .push_size = dispatch->push_size};
    memcpy(request.groups, dispatch->groups, sizeof request.groups);
    batch_add(batch, &request, sizeof request);
    batch_add(batch, dispatch->bindings, dispatch->binding_count * sizeof(Binding));
    batch_add(batch, dispatch->push, dispatch->push_size);
}

void device_dispatch(Device *device, const Dispatch *dispatch)
{
    uint64_t key = compile_once(device, REQUEST_COMPILE, dispatch);
    batch_request(&device->batch, REQUEST_DISPATCH, key, NULL, 0);
    add_dispatch(&device->batch, dispatch);
}

void device_draw(Device *device, const Draw *draw)
{
    batch_request(&device->batch, REQUEST_DRAW, 0, draw, sizeof *draw);
    for (unsigned stage = 0; stage < DRAW_STAGES; stage++)
        add_compile(&device->batch, &(Dispatch){.shader = draw->stages[stage]});
    add_dispatch(&device->batch, &draw->resources);
    batch_add(&device->batch, draw->calls, draw->call_count * sizeof(DrawCall));
}

static bool run_queue(Device *device, const char *what, Bytes *answers, Error *error)
{
    if (device_connect(device, error) &&
        (device->interpreter ? interpreter_exchange(device->interpreter, &device->batch,
                                                    device->patience, answers, error)
                             : link_exchange(&device->link, &device->batch, what, device->patience,
                                             answers, error)))
        return true;
    interpreter_close(device->interpreter);
    device->interpreter = NULL;
    batch_free(&device->batch);
    map_free(&device->compiled, NULL);
    return false;
}

bool device_finish(Device *device, const char *what, Error *error)
{
    return run_queue(device, what, NULL, error);
}

bool device_format_features(Device *device, VkFormat format, VkFormatFeatureFlags *features,
                            Error *error)
{
    Bytes answers = {0};
    batch_request(&device->batch, REQUEST_FORMAT, 0, &format, sizeof format);
    bool ok = run_queue(device, "asking about a format", &answers, error);
    if (ok)
        memcpy(features, answers.items, sizeof *features);
    VEC_FREE(&answers);
    return ok;
}
