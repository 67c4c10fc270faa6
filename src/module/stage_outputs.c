// Finds the module's output for each channel that the guest exports.
#include "infer.h"

enum { MRT_COUNT = 8, POSITIONS = 4 };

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
    static const char *const swaps[] = {"xyzw", "zyxw", "wzyx", "wxyz", "yzwx"};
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

static void map_colour(ModuleLayout *layout, const OutputNames *names, unsigned target)
{
    const StageSlot *slot = find_output(layout, names->colour, target);
    if (!slot && layout->module->emulator) {
        set_reason(&layout->uncompared,
                   "the module has no output for mrt%u, as when no such target is bound", target);
        return;
    }
    bool is_moved = slot && slot->location + slot->index != target;
    if (is_moved && layout->module->emulator == &shadps4_emulator)
        set_reason(&layout->uncompared, "mrt%u goes to location %u, and shadPS4 moves no target",
                   target, slot->location);
    else if (is_moved)
        add_phrase(&layout->mapped, "the target of mrt%u is at location %u", target,
                   slot->location);
    char order[5] = "xyzw";
    if (slot)
        find_order(layout, target, slot, names->guesses_order, order);
    for (unsigned channel = 0; channel < 4; channel++) {
        const char *place = strchr(order, "xyzw"[channel]);
        if (place)
            add_output(layout, target, channel, packing_of(layout, target, slot), slot,
                       place - order);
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
    for (unsigned channel = 0; channel < COUNT_OF(built_ins); channel++) {
        const StageSlot *slot = built_in(layout, built_ins[channel]);
        add_output(layout, EXPORT_MRTZ, channel, PACKED_NOT, slot, 0);
        // Unlike a spare colour, this takes the place of what the rasteriser gives.
        if (slot && layout->module->emulator && !(use->channels >> channel & 1))
            set_reason(&layout->uncompared,
                       "the module has an output for mrtz.%c, which the guest doesn't export",
                       "xyzw"[channel]);
    }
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
        if (slots[channel])
            add_output(layout, target, channel, PACKED_NOT, slots[channel], 0);
        else
            set_reason(&layout->uncompared, "the module has no output for pos1.%c",
                       "xyzw"[channel]);
    }
    return target + 1;
}

// PA_CL_VS_OUT_CNTL says what each channel is, and the module's outputs are all that is left of it.
static void map_other_positions(ModuleLayout *layout, const OutputNames *names)
{
    const StageSlot *slots[2] = {built_in(layout, SpvBuiltInClipDistance),
                                 built_in(layout, SpvBuiltInCullDistance)};
    VEC_EACH (slot, &layout->module->interface.outputs)
        slots[0] = starts_with(slot->name, "cldist_attr") ? slot : slots[0];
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
    }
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
