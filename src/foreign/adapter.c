// Answering a request with the whole-module translator.
#include "foreign/adapter.h"

#include "adapter_images.h"
#include "base/bits.h"
#include "job.h"
#include "spirv/translate.h"

static bool refuse(TranslatorReply *reply, int64_t pc, const char *message)
{
    reply_free(reply);
    *reply = (TranslatorReply){.refused = true, .pc = pc, .message = alloc_string(message)};
    return true;
}

// All guest memory is in one buffer, so each region is a window within that. The code is no region
// of the request's, and goes in as data.
static BufferBinding arena_element(const Launch *launch, const Arena *arena, bool has_gds)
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
    if (has_gds)
        VEC_PUSH(&element.windows, (Window){0, arena->gds.size, arena->gds.offset, true});
    while (data->count && !data->items[data->count - 1])
        data->count--;
    return element;
}

static void describe_stage(const Translation *translation, StageBindings *stage)
{
    for (size_t i = 0; i < translation->inputs.count; i++) {
        if (i % 4 == 0)
            VEC_PUSH(&stage->inputs, (InputBinding){.location = i / 4});
        InputBinding *input = &VEC_LAST(&stage->inputs);
        input->registers[input->count++] = translation->inputs.items[i];
    }
    for (size_t i = 0; i < translation->outputs.count; i++)
        VEC_PUSH(&stage->outputs, (OutputBinding){i, translation->outputs.items[i]});
}

static void describe(const ForeignJob *job, const Launch *launch, const Translation *translation,
                     unsigned subgroup_size, TranslatorReply *reply)
{
    unsigned lanes = launch_waves_per_group(launch) * launch->program->target.wave_size;
    reply->heeds_stage = true;
    VEC_PUSH(&reply->elements, arena_element(launch, &translation->arena, job->gds_bytes));

    BufferBinding entry = {.binding = BINDING_ENTRY, .size = 4 * translation->entry.count};
    VEC_APPEND(&entry.data, (const uint8_t *)translation->entry.items, entry.size);
    VEC_PUSH(&reply->elements, entry);
    if (job->stage != STAGE_COMPUTE) {
        describe_stage(translation, &reply->stage);
        return;
    }
    reply->subgroup_size = subgroup_size && lanes % subgroup_size == 0 ? subgroup_size : 0;
    uint64_t outputs = launch_group_count(launch) * lanes * translation->outputs.count;
    VEC_PUSH(&reply->elements, (BufferBinding){.binding = BINDING_OUTPUT,
                                               .size = 4 * (OUTPUT_HEADER_DWORDS + outputs)});
}

static bool is_input(const void *job, Location at)
{
    return foreign_job_is_input(job, at);
}

// A draw has no shared memory to make a wave of, so there a subgroup is taken for one.
static void answer(const Adapter *adapter, const TranslatorRequest *request, const Launch *launch,
                   TranslatorReply *reply, Words *module)
{
    const ForeignJob *job = &request->job;
    bool draws = job->stage != STAGE_COMPUTE;
    AdapterImages images;
    adapter_images_open(&images, launch, adapter->lowering.floats == FLOATS_EXACT, reply);
    TranslateOptions options = {
        adapter->lowering,
        {.subgroup_size = draws ? job->target.wave_size : request->device.subgroup_size,
         .lanes_in_order = request->device.is_interpreter},
        .only_to_run = true,
        .image_form = adapter_image_form,
        .context = &images,
        .is_input = draws ? is_input : NULL,
        .stage = job,
    };
    Translation translation = {0};
    Error error;
    if (images.unknown_pc >= 0) {
        refuse(reply, adapter->plant_count ? -1 : images.unknown_pc,
               "a module has one image for each instruction, and this one may take several");
    } else if (translate(launch, &options, &translation, &error)) {
        describe(job, launch, &translation, options.facts.subgroup_size, reply);
        VEC_APPEND(module, translation.module.items, translation.module.count);
    } else {
        refuse(reply, -1, error.message);
    }
    translation_free(&translation);
    image_sites_free(&images.sites);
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
    bool made = job_launch_make(&job, &request->job, error);
    if (made)
        answer(adapter, request, &job.launch, reply, module);
    job_launch_free(&job);
    return made;
}
