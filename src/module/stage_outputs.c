// Finds the module's output for each channel that the guest exports.
#include "infer.h"

enum { MRT_COUNT = 8, POSITIONS = 4, LAYER_BITS = 11 };

static const StageSlot *find_output(const ModuleLayout *layout, const char *prefix, unsigned number)
{
    VEC_EACH (slot, &layout->module->interface.outputs)
        if (!slot->is_built_in && (prefix ? name_number(slot->name, prefix) == (int)number
                                          : slot->location + slot->index == number))
            return slot;
    return NULL;
}

static const StageSlot *built_in(const ModuleLayout *layout, SpvBuiltIn which)
{
    const StageSlot *slot = interface_built_in(&layout->module->interface.outputs, which);
    return slot && slot->is_used ? slot : NULL;
}

// Some hosts get clip distances as a parameter, and discard in the pixel stage.
static bool is_passed_distance(const StageSlot *slot)
{
    return starts_with(slot->name, "cldist_attr");
}

static void add_output(ModuleLayout *layout, unsigned target, unsigned channel, Packing packing,
                       const StageSlot *slot, unsigned scalar)
{
    if (!(layout->origins->exports[target].channels >> channel & 1))
        return;
    OutputRule rule = {target, channel, .packing = packing};
    if (slot && scalar < slot->scalars) {
        rule.slot = slot;
        rule.scalar = slot->first + scalar;
    }
    VEC_PUSH(&layout->outputs, rule);
}

// The target's export format is in neither file, but the guest packs for it.
static Packing packing_of(ModuleLayout *layout, unsigned target, const StageSlot *slot)
{
    const ExportUse *use = &layout->origins->exports[target];
    if (!use->is_compressed)
        return PACKED_NOT;
    if (slot && slot->kind != SCALAR_FLOAT)
        return slot->kind == SCALAR_SINT ? PACKED_SINT : PACKED_UINT;
    switch (use->packer) {
    case OP_v_cvt_pkrtz_f16_f32: return PACKED_F16;
    case OP_v_cvt_pknorm_u16_f32: return PACKED_UNORM;
    case OP_v_cvt_pknorm_i16_f32: return PACKED_SNORM;
    default: return PACKED_F16 + layout_guess(layout, GUESS_PACKING, target, 3);
    }
}

// `order` gets the guest's channel for each of the output's.
static void find_order(ModuleLayout *layout, unsigned target, const StageSlot *slot, bool guesses,
                       char order[5])
{
    static const char *const swaps[] = {"xyzw", "zyxw", "wzyx", "wxyz", "yzwx", "yxwz"};
    const SpirvModule *spirv = layout->module->spirv;
    memcpy(order,
           swaps[guesses ? layout_guess(layout, GUESS_TARGET_ORDER, target, COUNT_OF(swaps)) : 0],
           5);
    VEC_EACH (store, &spirv->instructions) {
        if (store->op != SpvOpStore || spirv_operand(store, 0) != slot->variable)
            continue;
        const SpirvInstruction *value = spirv_definition(spirv, spirv_operand(store, 1));
        bool swaps_it = layout->module->emulator && value->op == SpvOpVectorShuffle &&
                        spirv_operand(value, 0) == spirv_operand(value, 1);
        for (unsigned i = 0; swaps_it && i < 4; i++)
            order[i] = "xyzw"[spirv_operand(value, 2 + i) % 4];
    }
    if (strcmp(order, swaps[0]) != 0)
        add_phrase(&layout->mapped, "the target of mrt%u takes its channels as %s", target, order);
}

// Where a clip distance is passed as a parameter, it takes the first Location.
static void check_location(ModuleLayout *layout, const StageSlot *slot, const char *kind,
                           unsigned number)
{
    unsigned first = 0;
    VEC_EACH (other, &layout->module->interface.outputs)
        first |= is_passed_distance(other);
    if (slot->location + slot->index != first + number)
        set_reason(&layout->uncompared, "%s%u goes to location %u, and %s moves no output", kind,
                   number, slot->location, layout->module->emulator->name);
}

// The channels that an export format of fewer than four leaves, if the module stores just those.
static unsigned kept_channels(const ModuleLayout *layout, unsigned target, const StageSlot *slot)
{
    enum { FORMAT_32_R = 1, FORMAT_32_GR = 3, FORMAT_32_AR = 9 };
    uint32_t stored = module_parts_used(layout->module->spirv, slot->variable);
    bool is_format = stored == FORMAT_32_R || stored == FORMAT_32_GR || stored == FORMAT_32_AR;
    const ExportUse *use = &layout->origins->exports[target];
    return is_format && !use->is_compressed && !(stored & ~use->channels) ? stored : 0xF;
}

static bool takes_bias(const SpirvModule *spirv, const StageSlot *slot, float bias)
{
    VEC_EACH (store, &spirv->instructions) {
        if (store->op != SpvOpStore ||
            module_chain(spirv, spirv_operand(store, 0)).variable != slot->variable)
            continue;
        const SpirvInstruction *value = module_operand(spirv, store, 1);
        if (value->op == SpvOpFSub &&
            module_number(spirv, spirv_operand(value, 1)) == f32_bits(bias))
            return true;
    }
    return false;
}

static void map_colour(ModuleLayout *layout, const OutputNames *names, unsigned target)
{
    const StageSlot *slot = find_output(layout, names->colour, target);
    if (!slot && layout->module->emulator) {
        set_reason(&layout->uncompared,
                   "the module has no output for mrt%u, as when no such target is bound", target);
        return;
    }
    if (slot && names->keeps_locations)
        check_location(layout, slot, "mrt", target);
    else if (slot && slot->location + slot->index != target)
        add_phrase(&layout->mapped, "the target of mrt%u is at location %u", target,
                   slot->location);
    char order[5] = "xyzw";
    unsigned kept = slot && names->has_export_formats ? kept_channels(layout, target, slot) : 0xF;
    if (slot)
        find_order(layout, target, slot, names->guesses_order, order);
    bool is_biased = slot && names->colour_bias != 0 &&
                     takes_bias(layout->module->spirv, slot, names->colour_bias);
    if (is_biased)
        add_phrase(&layout->mapped, "mrt%u is compared before the host's bias is taken from it",
                   target);
    EACH_BIT (channel, layout->origins->exports[target].channels) {
        const char *place = strchr(order, "xyzw"[channel]);
        if (!place || !(kept >> channel & 1)) {
            set_reason(&layout->uncompared,
                       "the module leaves out mrt%u.%c, as for a target of fewer channels", target,
                       "xyzw"[channel]);
            continue;
        }
        add_output(layout, target, channel, packing_of(layout, target, slot), slot, place - order);
        VEC_LAST(&layout->outputs).bias = is_biased ? names->colour_bias : 0;
    }
}

static void map_depth(ModuleLayout *layout)
{
    static const SpvBuiltIn built_ins[] = {SpvBuiltInFragDepth, SpvBuiltInFragStencilRefEXT,
                                           SpvBuiltInSampleMask};
    const ExportUse *use = &layout->origins->exports[EXPORT_MRTZ];
    if (use->is_compressed) {
        set_reason(&layout->uncompared, "mrtz is compressed, in a format that neither file has");
        return;
    }
    for (unsigned channel = 0; channel < COUNT_OF(built_ins); channel++)
        add_output(layout, EXPORT_MRTZ, channel, PACKED_NOT, built_in(layout, built_ins[channel]),
                   0);
    if (use->channels >> COUNT_OF(built_ins))
        set_reason(&layout->uncompared, "Vulkan has no output for mrtz.w, the alpha for coverage");
}

// A module that has to change the position for the host's clip space reads it back first.
static void map_position(ModuleLayout *layout)
{
    const StageSlot *slot = built_in(layout, SpvBuiltInPosition);
    uint32_t read_back = 0;
    VEC_EACH (load, &layout->module->spirv->instructions)
        if (layout->module->emulator == &shadps4_emulator && slot && !read_back &&
            load->op == SpvOpLoad && spirv_operand(load, 0) == slot->variable)
            read_back = load->result;
    if (read_back)
        add_phrase(&layout->mapped, "pos0 is compared before it is moved to the host's clip space");
    for (unsigned channel = 0; channel < 4; channel++)
        add_output(layout, EXPORT_POS0, channel, PACKED_NOT, slot, channel);
    VEC_EACH (rule, &layout->outputs)
        rule->read_back = rule->target == EXPORT_POS0 ? read_back : 0;
}

// Gives the first target after those that it has mapped.
static unsigned map_point_size_and_layer(ModuleLayout *layout)
{
    const StageSlot *slots[4] = {built_in(layout, SpvBuiltInPointSize), NULL,
                                 built_in(layout, SpvBuiltInLayer),
                                 built_in(layout, SpvBuiltInViewportIndex)};
    unsigned target = EXPORT_POS0 + 1;
    if (!slots[0] && !slots[2] && !slots[3])
        return target;
    EACH_BIT (channel, layout->origins->exports[target].channels) {
        if (!slots[channel]) {
            set_reason(&layout->uncompared, "the module has no output for pos1.%c",
                       "xyzw"[channel]);
            continue;
        }
        add_output(layout, target, channel, PACKED_NOT, slots[channel], 0);
        if (slots[channel]->built_in == SpvBuiltInLayer)
            VEC_LAST(&layout->outputs).ignored = ~low_bits(LAYER_BITS);
    }
    return target + 1;
}

// PA_CL_VS_OUT_CNTL says what each channel is, and the module's outputs are all that is left of it.
static void map_other_positions(ModuleLayout *layout, const OutputNames *names)
{
    const StageSlot *slots[2] = {built_in(layout, SpvBuiltInClipDistance),
                                 built_in(layout, SpvBuiltInCullDistance)};
    VEC_EACH (slot, &layout->module->interface.outputs)
        slots[0] = is_passed_distance(slot) ? slot : slots[0];
    uint32_t left[2] = {0};
    for (unsigned i = 0; i < 2; i++)
        left[i] = slots[i] ? module_parts_used(layout->module->spirv, slots[i]->variable) : 0;
    for (unsigned target = map_point_size_and_layer(layout); target < EXPORT_POS0 + POSITIONS;
         target++)
        EACH_BIT (channel, layout->origins->exports[target].channels) {
            if (names->has_other_positions && !(left[0] | left[1])) {
                set_reason(&layout->uncompared, "the module has no output for pos%u.%c",
                           target - EXPORT_POS0, "xyzw"[channel]);
                return;
            }
            bool culls = !left[0] || (!names->packs_distances && left[1] &&
                                      __builtin_ctz(left[1]) < __builtin_ctz(left[0]));
            add_output(layout, target, channel, PACKED_NOT, left[culls] ? slots[culls] : NULL,
                       left[culls] ? __builtin_ctz(left[culls]) : 0);
            left[culls] &= left[culls] - 1;
        }
}

// ---- Outputs that only the module has.

static bool is_written(const SpirvModule *spirv, const StageSlot *slot, bool zeros_count)
{
    VEC_EACH (store, &spirv->instructions) {
        if (store->op != SpvOpStore && store->op != SpvOpCopyMemory)
            continue;
        Chain chain = module_chain(spirv, spirv_operand(store, 0));
        uint32_t member = chain.count ? module_number(spirv, chain.indices[0]) : 0, built_in = 0;
        bool is_of_block =
            chain.count && spirv_decorated(spirv, spirv_pointee(spirv, slot->variable), member,
                                           SpvDecorationBuiltIn, &built_in);
        if (chain.variable == slot->variable && (!is_of_block || built_in == slot->built_in) &&
            (zeros_count || module_operand(spirv, store, 1)->op != SpvOpConstantNull))
            return true;
    }
    return false;
}

static void name_output(const StageSlot *slot, bool is_pixel, Text *text)
{
    static const struct {
        SpvBuiltIn built_in;
        const char *words;
    } names[] = {
        {SpvBuiltInFragDepth, "mrtz.x"},
        {SpvBuiltInFragStencilRefEXT, "mrtz.y"},
        {SpvBuiltInSampleMask, "mrtz.z"},
        {SpvBuiltInPosition, "pos0"},
        {SpvBuiltInPointSize, "a point size"},
        {SpvBuiltInLayer, "a layer"},
        {SpvBuiltInViewportIndex, "a viewport"},
        {SpvBuiltInClipDistance, "a clip distance"},
        {SpvBuiltInCullDistance, "a cull distance"},
    };
    for (size_t i = 0; slot->is_built_in && i < COUNT_OF(names); i++)
        if (slot->built_in == names[i].built_in) {
            text_add(text, names[i].words);
            return;
        }
    if (slot->is_built_in)
        text_printf(text, "built-in %u", slot->built_in);
    else
        text_printf(text, "a %s at location %u", is_pixel ? "colour" : "parameter", slot->location);
}

// What comes of one depends on the pipeline's state, which neither file has.
static void find_spare_outputs(ModuleLayout *layout, const OutputNames *names)
{
    const Module *module = layout->module;
    VEC_EACH (slot, &module->interface.outputs) {
        bool is_distance =
            slot->is_built_in ? slot->built_in == SpvBuiltInClipDistance : is_passed_distance(slot);
        bool is_spare = !(is_distance && names->adds_distances);
        VEC_EACH (rule, &layout->outputs)
            is_spare &= rule->slot != slot;
        if (!is_spare || layout->uncompared || !is_written(module->spirv, slot, !names->is_padded))
            continue;
        Text name = {0};
        name_output(slot, module->interface.stage == SpvExecutionModelFragment, &name);
        set_reason(&layout->uncompared, "the module writes %s, which the guest doesn't export",
                   name.chars);
        text_free(&name);
    }
}

void layout_map_outputs(ModuleLayout *layout, const OutputNames *names)
{
    const ExportUse *exports = layout->origins->exports;
    for (unsigned target = EXPORT_MRT0; target < MRT_COUNT; target++)
        if (exports[target].channels)
            map_colour(layout, names, target);
    map_depth(layout);
    map_position(layout);
    map_other_positions(layout, names);
    for (unsigned target = EXPORT_PARAM0; target < EXPORT_TARGETS; target++) {
        const StageSlot *slot = find_output(layout, names->parameter, target - EXPORT_PARAM0);
        EACH_BIT (channel, exports[target].channels)
            add_output(layout, target, channel, packing_of(layout, target, slot), slot, channel);
        if (slot && names->keeps_locations)
            check_location(layout, slot, "param", target - EXPORT_PARAM0);
    }
    find_spare_outputs(layout, names);
}

void layout_take_stated_outputs(ModuleLayout *layout)
{
    const StageBindings *stage = &layout->module->stage;
    if (!stage->outputs.count)
        return;
    layout->outputs.count = 0;
    free(layout->uncompared);
    layout->uncompared = NULL;
    for (unsigned target = 0; target < EXPORT_TARGETS; target++) {
        const StageSlot *slot = NULL;
        VEC_EACH (stated, &stage->outputs)
            slot = stated->target == target ? find_output(layout, NULL, stated->location) : slot;
        if (slot || (target != EXPORT_NULL && target != EXPORT_PRIM))
            EACH_BIT (channel, layout->origins->exports[target].channels)
                add_output(layout, target, channel, packing_of(layout, target, slot), slot,
                           channel);
    }
}
