// Runs the module on a state: on a copy of its memory, with what the layout binds.
#include "cpu/image.h"
#include "isa/descriptor.h"
#include "runs.h"

enum { LEAST_STEPS = 200000, STEPS_FOR_EACH = 2000 }; // SharpEmu takes 900 for a formatted load
enum { UNKNOWN_FACTOR = 16 }; // another translator may have exact floats, or lanes that take turns

typedef struct {
    VEC(SpirvBuffer) buffers;
    VEC(SpirvImage) images;
    Texture *textures;
    VEC(Bytes) own;         // the buffers that are no guest memory
    LaunchBorrower *borrow; // or NULL
    void *borrower;
} Bound;

static uint8_t *window_bytes(PairRuns *runs, const Window *window, size_t *room)
{
    ModuleRun *module = &runs->module;
    *room = window->size;
    if (!window->is_gds)
        return memory_open(module->memory, window->address, room);
    VEC_APPEND(&module->gds, runs->start->gds, GDS_BYTES - module->gds.count);
    *room = GDS_BYTES;
    return module->gds.items;
}

// Copies between a buffer of the module's own and what its windows stand for.
static void transfer(PairRuns *runs, const BufferBinding *binding, uint8_t *own, bool in)
{
    VEC_EACH (window, &binding->windows) {
        size_t room;
        uint8_t *guest = window_bytes(runs, window, &room);
        if (guest && window->offset < binding->size)
            memcpy(in ? own + window->offset : guest, in ? guest : own + window->offset,
                   MIN(MIN(room, window->size), binding->size - window->offset));
    }
}

static void bind_buffer(PairRuns *runs, const BufferBinding *binding, Bound *bound)
{
    ModuleRun *module = &runs->module;
    SpirvBuffer buffer = {binding->set, binding->binding, binding->index, .size = binding->size};
    if (binding->is_window || binding->is_gds) {
        Window whole = {binding->address, binding->size, .is_gds = binding->is_gds};
        size_t room;
        buffer.bytes = window_bytes(runs, &whole, &room);
        buffer.size = MIN(buffer.size, room);
        VEC_PUSH(&module->windows, (BoundWindow){bound->buffers.count, whole});
    } else {
        buffer.bytes = alloc_zeroed(binding->size + 1, 1);
        VEC_PUSH(&bound->own, (Bytes){.items = buffer.bytes});
        if (binding->data.count)
            memcpy(buffer.bytes, binding->data.items, MIN(binding->data.count, binding->size));
        transfer(runs, binding, buffer.bytes, true);
        VEC_EACH (window, &binding->windows)
            VEC_PUSH(&module->windows, (BoundWindow){bound->buffers.count, *window});
    }
    VEC_PUSH(&bound->buffers, buffer);
}

// An image shares the bytes of a buffer that holds all of it, so that each sees the other's stores.
static uint8_t *bound_memory_at(const ModuleRun *module, const Bound *bound, uint64_t address,
                                size_t *size)
{
    uint8_t *bytes = memory_open(module->memory, address, size);
    VEC_EACH (bound_window, &module->windows) {
        const Window *window = &bound_window->window;
        const SpirvBuffer *buffer = &bound->buffers.items[bound_window->buffer];
        uint64_t at = address - window->address;
        if (bytes && !window->is_gds && at < window->size && at + *size <= window->size &&
            window->offset + at + *size <= buffer->size)
            return buffer->bytes + window->offset + at;
    }
    return bytes;
}

static bool bind_image(PairRuns *runs, const ImageBinding *binding, Bound *bound, Error *error)
{
    const Machine *start = runs->start;
    SpirvImage image = {binding->set, binding->binding, binding->index,
                        .arch = start->context.target.arch};
    memcpy(image.sampler, binding->ssharp, sizeof image.sampler);
    const Buffer *colours = launch_find_buffer(start->launch, BORDER_COLOURS);
    if (colours)
        memory_read(start->memory,
                    colours->address +
                        sizeof image.border_colour *
                            field_read(image.arch, SSHARP_border_color_ptr, image.sampler),
                    image.border_colour, sizeof image.border_colour);
    if (binding->has_image) {
        image.texture = &bound->textures[bound->images.count];
        if (!machine_texture(start, binding->tsharp, image.texture, error))
            return false;
        const Emulator *emulator = runs->layout->module->emulator;
        if (emulator && emulator->host_order)
            image.written_order = emulator->host_order(image.texture->format.data);
        image.texture->bytes = image.writable =
            bound_memory_at(&runs->module, bound, image.texture->address, &image.texture->size);
    }
    VEC_PUSH(&bound->images, image);
    VEC_PUSH(&runs->module.image_addresses, image.texture ? image.texture->address : NOT_GUEST);
    return true;
}

static bool keeps_denormals(const Machine *start)
{
    return start->waves[0].scalar[REG_MODE] >> MODE_DENORM_SHIFT & 3;
}

static bool launch_module(PairRuns *runs, const Bound *bound, const ModuleInputs *inputs,
                          const SpirvInputs *stage, Error *error)
{
    ModuleRun *module = &runs->module;
    const uint32_t *groups = runs->start->launch->groups;
    unsigned subgroup = runs->layout->subgroup_size;
    unsigned each = STEPS_FOR_EACH * (runs->layout->module->emulator ? 1 : UNKNOWN_FACTOR);
    SpirvLaunch launch = {
        subgroup,
        {groups[0], groups[1], groups[2]},
        runs->invocations,
        runs->entry_states.items,
        bound->buffers.items,
        bound->buffers.count,
        bound->images.items,
        bound->images.count,
        stage->items,
        stage->count,
        inputs->push.items,
        inputs->push.count,
        .flushes_denormals = !keeps_denormals(runs->start),
        .undefined_bits = module->undefined_bits,
        .most_steps = LEAST_STEPS + runs->steps * each / subgroup,
        .keeps_steps = module->has_values,
        .keeps_writes = true,
    };
    if (bound->borrow && !bound->borrow(bound->borrower, &launch, error))
        return false;
    bool ran = spirv_run(runs->program, &launch, &module->result, error);
    module->never_ends = module->result.ran_out_of_steps;
    return ran || module->never_ends;
}

static bool bind_and_run(PairRuns *runs, bool keeps_values, Bound bound, Error *error)
{
    ModuleRun *module = &runs->module;
    ModuleInputs inputs;
    SpirvInputs stage = {0};
    module->has_values = keeps_values;
    float_index_free(&module->floats);
    memory_copy(module->memory, runs->start->memory);
    module->gds.count = module->windows.count = module->image_addresses.count = 0;
    bool ok = layout_bind(runs->layout, runs->start, &inputs, error) &&
              layout_check_inputs(runs->layout, &inputs, error) && feed_stage(runs, &stage, error);
    bound.textures = alloc_zeroed(inputs.images.count + 1, sizeof(Texture));
    VEC_EACH (binding, &inputs.buffers)
        bind_buffer(runs, binding, &bound);
    VEC_EACH (binding, &inputs.images)
        ok = ok && bind_image(runs, binding, &bound, error);
    ok = ok && launch_module(runs, &bound, &inputs, &stage, error);
    for (size_t i = 0; ok && i < inputs.buffers.count; i++)
        transfer(runs, &inputs.buffers.items[i], bound.buffers.items[i].bytes, false);

    VEC_EACH (own, &bound.own)
        VEC_FREE(own);
    VEC_FREE(&bound.own);
    VEC_FREE(&bound.buffers);
    VEC_FREE(&bound.images);
    free(bound.textures);
    spirv_inputs_free(&stage);
    module_inputs_free(&inputs);
    return ok;
}

bool module_run(PairRuns *runs, bool keeps_values, Error *error)
{
    return bind_and_run(runs, keeps_values, (Bound){0}, error);
}

bool module_lend_launch(PairRuns *runs, LaunchBorrower *borrow, void *context, Error *error)
{
    return bind_and_run(runs, runs->module.has_values,
                        (Bound){.borrow = borrow, .borrower = context}, error);
}

void module_run_free(ModuleRun *module)
{
    spirv_result_free(&module->result);
    memory_free(module->memory);
    VEC_FREE(&module->windows);
    VEC_FREE(&module->image_addresses);
    VEC_FREE(&module->gds);
    float_index_free(&module->floats);
}
