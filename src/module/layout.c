// Works out a layout by an emulator's description, and keeps its guesses and its reasons.
#include "infer.h"

static Guess *find_guess(const Guesses *guesses, uint64_t key)
{
    VEC_EACH (guess, guesses)
        if (guess->key == key)
            return guess;
    return NULL;
}

uint32_t guesses_taken(const Guesses *guesses, uint64_t key)
{
    const Guess *guess = find_guess(guesses, key);
    return guess ? guess->taken : 0;
}

void guesses_take(Guesses *guesses, uint64_t key, uint32_t way)
{
    if (!find_guess(guesses, key))
        VEC_PUSH(guesses, (Guess){.key = key});
    find_guess(guesses, key)->taken = way;
}

unsigned layout_guess(ModuleLayout *layout, LayoutGuessKind kind, uint32_t which, unsigned ways)
{
    uint64_t key = (uint64_t)kind << 32 | which;
    uint32_t taken = guesses_taken(&layout->guesses, key);
    guesses_take(&layout->guesses, key, taken < ways ? taken : 0);
    find_guess(&layout->guesses, key)->ways = ways;
    find_guess(&layout->guesses, key)->shapes_state = kind >= GUESS_GROUP_IDS;
    find_guess(&layout->guesses, key)->swaps_channels = kind == GUESS_TARGET_ORDER;
    find_guess(&layout->guesses, key)->can_hide_faults =
        kind == GUESS_STRIDE || kind == GUESS_TARGET_ORDER;
    return guesses_taken(&layout->guesses, key);
}

void add_phrase(Strings *phrases, const char *format, ...)
{
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    VEC_PUSH(phrases, text_take(&text));
}

void set_reason(char **reason, const char *format, ...)
{
    if (*reason)
        return;
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    *reason = text_take(&text);
}

Accesses distinct_accesses(const Origins *origins, AccessTest *wanted, AccessMatch *same)
{
    Accesses distinct = {0};
    VEC_EACH (access, &origins->accesses) {
        bool is_new = wanted(origins, access);
        for (size_t i = 0; same && is_new && i < distinct.count; i++)
            is_new = !same(origins, distinct.items[i], access);
        if (is_new)
            VEC_PUSH(&distinct, access);
    }
    return distinct;
}

bool layout_expect_count(ModuleLayout *layout, const char *things, size_t in_module,
                         size_t in_guest)
{
    if (in_module != in_guest)
        set_reason(&layout->gap,
                   "the count of %s is %zu in the module, where %s would make it %zu for this code",
                   things, in_module, layout->module->emulator->name, in_guest);
    return in_module == in_guest;
}

const BufferSlot *layout_buffer_named(const ModuleLayout *layout, const char *name)
{
    VEC_EACH (slot, &layout->module->interface.buffers)
        if (!strcmp(slot->name, name))
            return slot;
    return NULL;
}

const ImageSlot *layout_image_slot(const ModuleLayout *layout, uint32_t variable)
{
    VEC_EACH (slot, &layout->module->interface.images)
        if (slot->variable == variable)
            return slot;
    return NULL;
}

const StageSlot *layout_input_slot(const ModuleLayout *layout, uint32_t variable)
{
    VEC_EACH (slot, &layout->module->interface.inputs)
        if (slot->variable == variable)
            return slot;
    return NULL;
}

void layout_add_image(ModuleLayout *layout, const ImageSlot *slot, uint32_t element,
                      const GuestAccess *access)
{
    VEC_PUSH(&layout->images, (ImageRule){slot, element, access, 0});
    if (slot->kind != SLOT_SAMPLER)
        layout_read_image_format(layout, slot, access);
    if (slot->kind == SLOT_STORAGE_IMAGE && image_opcode_has(access->inst.opcode, IMG_MIP) &&
        !spirv_has_capability(layout->module->spirv, SpvCapabilityImageReadWriteLodAMD))
        set_reason(&layout->doubt,
                   "the levels that the instruction at 0x%x stores to are bound one by one, and "
                   "neither file says which they are",
                   access->pc);
}

void layout_infer_plainly(ModuleLayout *layout)
{
    layout_map_attributes(layout, NULL);
    layout_find_pixel_inputs(layout, NULL);
    layout_map_outputs(layout, &(OutputNames){.has_other_positions = true});
}

// An emulator that follows the guest's float mode states it in execution modes.
static void read_float_mode(ModuleLayout *layout)
{
    static const struct {
        SpvExecutionMode mode;
        uint8_t bits, shift, value;
        const char *words;
    } rows[] = {
        {SpvExecutionModeDenormPreserve, 32, MODE_DENORM_SHIFT, 3, "f32 denormals are kept"},
        {SpvExecutionModeDenormFlushToZero, 16, MODE_DENORM_SHIFT + 2, 0,
         "f16 denormals are flushed"},
        {SpvExecutionModeRoundingModeRTZ, 32, MODE_ROUND_SHIFT, ROUND_ZERO,
         "f32 rounds toward zero"},
        {SpvExecutionModeRoundingModeRTZ, 16, MODE_ROUND_SHIFT + 2, ROUND_ZERO,
         "f16 rounds toward zero"},
    };
    const Module *module = layout->module;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        for (const SpirvInstruction *stated = NULL;
             (stated = spirv_execution_mode(module->spirv, module->interface.function, rows[i].mode,
                                            stated));)
            if (spirv_operand(stated, 2) == rows[i].bits) {
                layout->mode = (layout->mode & ~(3U << rows[i].shift)) | rows[i].value
                                                                             << rows[i].shift;
                add_phrase(&layout->assumed, "%s", rows[i].words);
            }
}

void layout_infer(ModuleLayout *layout, const Module *module, Origins *origins,
                  const Guesses *taken)
{
    *layout = (ModuleLayout){module, origins, .subgroup_size = origins->program->target.wave_size,
                             .mode = MODE_DEFAULT};
    for (size_t i = 0; taken && i < taken->count; i++)
        guesses_take(&layout->guesses, taken->items[i].key, taken->items[i].taken);
    const uint32_t *threads = module->interface.threads;
    if (threads[0])
        add_phrase(&layout->assumed, "groups of %u x %u x %u threads", threads[0], threads[1],
                   threads[2]);
    read_float_mode(layout);
    (module->emulator ? module->emulator->infer : layout_infer_plainly)(layout);
    layout_take_stated_inputs(layout);
    layout_take_stated_outputs(layout);
    if (module->subgroup_size)
        layout->subgroup_size = module->subgroup_size;
}

void module_layout_free(ModuleLayout *layout)
{
    VEC_EACH (rule, &layout->buffers)
        VEC_FREE(&rule->dwords);
    VEC_FREE(&layout->guesses);
    VEC_FREE(&layout->buffers);
    VEC_FREE(&layout->images);
    VEC_FREE(&layout->push);
    VEC_FREE(&layout->inputs);
    VEC_FREE(&layout->outputs);
    VEC_FREE(&layout->invent.rules);
    VEC_FREE(&layout->invent.fixed_sgprs);
    VEC_FREE(&layout->formats);
    strings_free(&layout->assumed);
    strings_free(&layout->mapped);
    free(layout->gap);
    free(layout->doubt);
    free(layout->uncompared);
    *layout = (ModuleLayout){0};
}
