// Answering a request with the whole-module translator.
#include "foreign/adapter.h"

#include "base/bits.h"
#include "foreign/job.h"
#include "spirv/translate.h"

static bool refuse(TranslatorReply *reply, int64_t pc, const char *message)
{
    *reply = (TranslatorReply){.refused = true, .pc = pc, .message = alloc_string(message)};
    return true;
}

// All guest memory is in one buffer, so each region is a window within that. The code is no region
// of the request's, and goes in as data.
static BufferBinding arena_element(const Launch *launch, const Arena *arena)
{
    BufferBinding element = {.binding = BINDING_ARENA, .size = arena->size};
    Bytes *data = &element.data;
    *data = (Bytes){alloc_zeroed(arena->size, 1), arena->size, arena->size};
    arena_write_table(arena, data->items);
    VEC_EACH (buffer, &launch->buffers) {
        const ArenaRegion *region = arena_region_at(arena, buffer->address);
        if (buffer->size && buffer->kind == BUFFER_USER)
            VEC_PUSH(&element.windows,
                     (Window){buffer->address, region->size, region->offset, false});
        else if (buffer->size && buffer->kind == BUFFER_CODE)
            memcpy(data->items + region->offset, launch->program->image.items, region->size);
    }
    while (data->count && !data->items[data->count - 1])
        data->count--;
    return element;
}

static void describe(const Launch *launch, const Translation *translation, unsigned subgroup_size,
                     TranslatorReply *reply)
{
    unsigned lanes = launch_waves_per_group(launch) * launch->program->target.wave_size;
    reply->subgroup_size = subgroup_size && lanes % subgroup_size == 0 ? subgroup_size : 0;
    VEC_PUSH(&reply->elements, arena_element(launch, &translation->arena));

    BufferBinding entry = {.binding = BINDING_ENTRY, .size = 4 * translation->entry.count};
    VEC_APPEND(&entry.data, (const uint8_t *)translation->entry.items, entry.size);
    VEC_PUSH(&reply->elements, entry);

    uint64_t outputs = launch_group_count(launch) * lanes * translation->outputs.count;
    VEC_PUSH(&reply->elements, (BufferBinding){.binding = BINDING_OUTPUT,
                                               .size = 4 * (OUTPUT_HEADER_DWORDS + outputs)});
}

static void answer(const Launch *launch, const TranslateOptions *options, TranslatorReply *reply,
                   Words *module)
{
    Translation translation;
    Error error;
    if (!translate(launch, options, &translation, &error)) {
        refuse(reply, -1, error.message);
    } else if (translation.image_count) {
        refuse(reply, -1, "the protocol has no images");
    } else {
        describe(launch, &translation, options->facts.subgroup_size, reply);
        VEC_APPEND(module, translation.module.items, translation.module.count);
    }
    translation_free(&translation);
}

bool adapter_translate(const Adapter *adapter, TranslatorRequest *request, TranslatorReply *reply,
                       Words *module, Error *error)
{
    int64_t refused = -1;
    *reply = (TranslatorReply){.pc = -1};
    if (adapter->plant_count &&
        !plants_apply(adapter->plants, adapter->plant_count, &request->job, &refused, error))
        return refuse(reply, -1, error->message);
    if (refused >= 0)
        return refuse(reply, refused, "this opcode is refused, as --plant asks");
    JobLaunch job;
    TranslateOptions options = {.lowering = adapter->lowering,
                                .facts.subgroup_size = request->device.subgroup_size,
                                .only_to_run = true};
    bool made = job_launch_make(&job, &request->job, error);
    if (made)
        answer(&job.launch, &options, reply, module);
    job_launch_free(&job);
    return made;
}
