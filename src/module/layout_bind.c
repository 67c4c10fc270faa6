// Applies a layout to one state.
#include "base/limits.h"
#include "infer.h"
#include "isa/descriptor.h"

typedef struct {
    const ModuleLayout *layout;
    const Machine *machine;
    OriginValues values;
    ModuleInputs *inputs;
    Error *error;
} Binder;

static bool is_stated(const ModuleLayout *layout, const Launch *launch, StageWord word)
{
    return launch->words.known[word] || layout->origins->program->words.known[word];
}

static void shape_mode(const ModuleLayout *layout, Launch *launch)
{
    Arch arch = layout->origins->program->target.arch;
    uint32_t rsrc1 = 0;
    for (unsigned i = 0; i < 4; i++)
        field_write(arch, RSRC1_round_mode_32 + i, &rsrc1, layout->mode >> 2 * i & 3, &(Error){0});
    field_write(arch, RSRC1_dx10_clamp, &rsrc1, 1, &(Error){0});
    stage_words_set(&launch->words, STAGE_RSRC1, rsrc1);
}

// The emulators give the face as 1 or 0.
static void shape_pixel_inputs(const ModuleLayout *layout, Launch *launch)
{
    stage_words_set(&launch->words, STAGE_PS_INPUT_ENA, layout->pixel_inputs);
    stage_words_set(&launch->words, STAGE_PS_INPUT_ADDR, layout->pixel_inputs);
    if (layout->pixel_inputs >> FRONT_FACE & 1 && !is_stated(layout, launch, STAGE_BARYC_CNTL))
        stage_words_set(&launch->words, STAGE_BARYC_CNTL, BARYC_FRONT_FACE_ALL_BITS);
    for (unsigned attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        launch->graphics.input_control[attribute] |= layout->input_control[attribute];
}

void layout_shape_launch(const ModuleLayout *layout, Launch *launch)
{
    const Interface *interface = &layout->module->interface;
    if (!launch->threads[0] && !layout->origins->program->threads[0])
        memcpy(launch->threads, interface->threads, sizeof launch->threads);
    if (layout->lds_bytes && launch->lds_bytes == LIMIT_LDS_BYTES)
        launch->lds_bytes = layout->lds_bytes;
    if (layout->mode != MODE_DEFAULT && !is_stated(layout, launch, STAGE_RSRC1))
        shape_mode(layout, launch);
    if (interface->stage == SpvExecutionModelFragment &&
        !is_stated(layout, launch, STAGE_PS_INPUT_ENA))
        shape_pixel_inputs(layout, launch);
}

static bool descriptor_words(const Binder *binder, const GuestAccess *access,
                             const OriginId *origins, size_t count, uint32_t *words)
{
    for (size_t i = 0; i < count; i++) {
        if (!origin_node(binder->layout->origins, origins[i])->is_static)
            return fail(binder->error, ERROR_UNCHECKED,
                        "the instruction at 0x%x takes a descriptor that only a run can tell, so "
                        "there is no saying what was bound for it",
                        access->pc);
        words[i] = binder->values.items[origins[i]];
    }
    return true;
}

static void append_dwords(const Binder *binder, const Words *origins, size_t first, Bytes *bytes)
{
    for (size_t i = first; i < origins->count; i++) {
        uint32_t value = binder->values.items[origins->items[i]];
        VEC_APPEND(bytes, (const uint8_t *)&value, sizeof value);
    }
}

static bool find_window(const Binder *binder, const BufferRule *rule, BufferBinding *binding)
{
    uint32_t words[4];
    if (!descriptor_words(binder, rule->access, rule->access->base, COUNT_OF(words), words))
        return false;
    size_t room;
    binding->is_window = true;
    binding->address = ((words[0] | (uint64_t)words[1] << 32) + rule->offset) & ADDRESS_MASK;
    binding->size = memory_view(binder->machine->memory, binding->address, &room) ? room : 0;
    if (rule->kind == BUFFER_OF_VSHARP) {
        Arch arch = binder->machine->context.target.arch;
        uint64_t stride = field_read(arch, VSHARP_stride, words);
        binding->size =
            MIN(binding->size, field_read(arch, VSHARP_num_records, words) * MAX(stride, 1));
    }
    return true;
}

static bool bind_buffer(const Binder *binder, const BufferRule *rule)
{
    const BufferSlot *slot = rule->slot;
    const Launch *launch = binder->machine->launch;
    if (module_inputs_find(binder->inputs, slot, rule->element))
        return true;
    BufferBinding binding = {slot->set, slot->binding, rule->element, slot->is_uniform,
                             .is_gds = rule->kind == BUFFER_OF_GDS};
    if (rule->access && !find_window(binder, rule, &binding))
        return false;
    append_dwords(binder, &rule->dwords, 0, &binding.data);
    if (rule->kind == BUFFER_OF_DWORDS)
        binding.size = MAX(rule->size, binding.data.count);
    if (rule->kind == BUFFER_OF_GDS)
        binding.size = GDS_BYTES;
    if (rule->kind == BUFFER_OF_LDS)
        binding.size = MAX(launch->lds_bytes, rule->size) * launch_group_count(launch);
    VEC_PUSH(&binder->inputs->buffers, binding);
    return true;
}

static bool bind_image(const Binder *binder, const ImageRule *rule)
{
    const ImageSlot *slot = rule->slot;
    const GuestAccess *access = rule->access;
    Arch arch = binder->machine->context.target.arch;
    ImageBinding binding = {slot->set, slot->binding, rule->element,
                            .has_image = slot->kind != SLOT_SAMPLER};
    if ((binding.has_image && !descriptor_words(binder, access, access->base, 8, binding.tsharp)) ||
        !descriptor_words(binder, access, access->sampler, 4, binding.ssharp))
        return false;
    if (rule->level)
        field_write(arch, TSHARP_base_level, binding.tsharp,
                    MIN(field_read(arch, TSHARP_base_level, binding.tsharp) + rule->level,
                        field_read(arch, TSHARP_last_level, binding.tsharp)),
                    binder->error);
    if (binder->layout->samplers_are_plain) {
        field_write(arch, SSHARP_force_unnormalized, binding.ssharp, 0, binder->error);
        field_write(arch, SSHARP_force_degamma, binding.ssharp, 0, binder->error);
    }
    VEC_PUSH(&binder->inputs->images, binding);
    return true;
}

// What the user gave comes first.
static void bind_push(const Binder *binder)
{
    const ModuleLayout *layout = binder->layout;
    const Launch *launch = binder->machine->launch;
    Bytes all = {0}, *push = &binder->inputs->push;
    for (unsigned axis = 0; layout->pushes_threads && axis < 3; axis++) {
        uint32_t threads = MIN((uint64_t)launch->groups[axis] * launch->threads[axis], UINT32_MAX);
        VEC_APPEND(&all, (const uint8_t *)&threads, sizeof threads);
    }
    append_dwords(binder, &layout->push, 0, &all);
    if (layout->module->interface.has_push && push->count < all.count)
        VEC_APPEND(push, all.items + push->count, all.count - push->count);
    VEC_FREE(&all);
}

static bool check_threads(const uint32_t *own, const uint32_t *given, Error *error)
{
    return !own[0] || !memcmp(own, given, 3 * sizeof *own) ||
           fail(error, ERROR_INPUT,
                "the module was made for `threads %u %u %u`, but the case has %u %u %u", own[0],
                own[1], own[2], given[0], given[1], given[2]);
}

bool layout_bind(const ModuleLayout *layout, const Machine *machine, ModuleInputs *inputs,
                 Error *error)
{
    const Module *module = layout->module;
    module_inputs_copy(inputs, &module->inputs);
    if (!module->emulator)
        return true;
    Binder binder = {layout, machine, .inputs = inputs, .error = error};
    origins_evaluate(layout->origins, machine, &binder.values);
    bool ok = check_threads(module->interface.threads, machine->launch->threads, error);
    VEC_EACH (rule, &layout->buffers)
        ok = ok && bind_buffer(&binder, rule);
    VEC_EACH (rule, &layout->images)
        ok = ok && bind_image(&binder, rule);
    bind_push(&binder);
    VEC_FREE(&binder.values);
    return ok;
}

bool layout_check_inputs(const ModuleLayout *layout, const ModuleInputs *inputs, Error *error)
{
    return module_inputs_check(inputs, &layout->module->interface, error) ||
           (layout->gap && fail(error, ERROR_UNCHECKED, "%s, so %s", layout->gap, error->message));
}
