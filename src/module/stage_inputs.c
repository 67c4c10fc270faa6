// Works out a pixel shader's attributes, and SPI_PS_INPUT_ADDR, which no dump has.
#include "infer.h"
#include "launch/pixel.h"

enum { MOST_WAYS = 4, UNEXPLAINED = 16, IMPOSSIBLE = 1000 };

static const InputRule *rule_of_attribute(const ModuleLayout *layout, unsigned attribute)
{
    VEC_EACH (rule, &layout->inputs)
        if (rule->kind == INPUT_OF_ATTRIBUTE && rule->attribute == attribute)
            return rule;
    return NULL;
}

static void read_input_control(ModuleLayout *layout, unsigned attribute)
{
    static const char *const defaults[] = {"0, 0, 0, 0", "0, 0, 0, 1", "1, 1, 1, 0", "1, 1, 1, 1"};
    const AttributeUse *use = &layout->origins->attributes[attribute];
    const InputRule *rule = rule_of_attribute(layout, attribute);
    if (rule && rule->slot->is_flat && (use->is_blended || use->reads_rest)) {
        layout->input_control[attribute] = INPUT_FLAT;
        add_phrase(&layout->assumed, "attr%u is flat", attribute);
    } else if (!rule && layout->module->emulator == &shadps4_emulator &&
               (use->is_blended || use->reads_first)) {
        unsigned value = layout_guess(layout, GUESS_DEFAULT_INPUT, attribute, COUNT_OF(defaults));
        layout->input_control[attribute] = INPUT_USE_DEFAULT | value << INPUT_DEFAULT_SHIFT;
        add_phrase(&layout->assumed, "attr%u is always {%s}", attribute, defaults[value]);
    }
}

void layout_map_attributes(ModuleLayout *layout, const char *prefix)
{
    if (layout->module->interface.stage != SpvExecutionModelFragment)
        return;
    VEC_EACH (slot, &layout->module->interface.inputs) {
        int attribute = prefix ? name_number(slot->name, prefix) : (int)slot->location;
        if (slot->is_built_in || attribute < 0 || attribute >= ATTRIBUTE_COUNT)
            continue;
        InputRule rule = {slot, INPUT_OF_ATTRIBUTE, .attribute = attribute};
        const AttributeUse *use = &layout->origins->attributes[attribute];
        rule.has_raw_corners = use->reads_rest && !use->is_blended &&
                               layout_guess(layout, GUESS_RAW_CORNERS, attribute, 2);
        if (rule.has_raw_corners)
            add_phrase(&layout->mapped, "attr%d has its corners as they are, not as differences",
                       attribute);
        VEC_PUSH(&layout->inputs, rule);
    }
    for (unsigned attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++)
        read_input_control(layout, attribute);
}

void layout_take_stated_inputs(ModuleLayout *layout)
{
    VEC_EACH (stated, &layout->module->stage.inputs) {
        for (size_t i = layout->inputs.count; i--;)
            if (layout->inputs.items[i].slot->location == stated->location)
                VEC_REMOVE(&layout->inputs, i);
        VEC_EACH (slot, &layout->module->interface.inputs)
            if (!slot->is_built_in && slot->location == stated->location)
                VEC_PUSH(&layout->inputs,
                         (InputRule){slot, INPUT_OF_REGISTERS, .registers = stated});
    }
}

// ---- The VGPRs.

typedef struct {
    uint32_t weights, data;       // the VGPRs that the guest reads
    uint32_t perspective, linear; // those whose attributes the module interpolates so
    uint32_t supplied, needed;    // PixelInputs that the module has, and that it surely uses
    const int *pinned;
} Evidence;

typedef struct {
    uint32_t inputs;
    unsigned cost;
    uint8_t meanings[PIXEL_VGPRS]; // of those that the guest reads: a PixelInput, plus 1
} Arrangement;

static void gather_interpolation(const ModuleLayout *layout, Evidence *evidence)
{
    const Origins *origins = layout->origins;
    VEC_EACH (rule, &layout->inputs) {
        const OriginNode *node = origin_node(origins, origins->attributes[rule->attribute].weights);
        const StageSlot *slot = rule->slot;
        if (rule->kind == INPUT_OF_ATTRIBUTE && node->kind == FROM_ENTRY_VGPR &&
            node->number < PIXEL_VGPRS && slot->is_used && !slot->is_flat && !slot->is_per_vertex &&
            !slot->is_explicit)
            *(slot->is_linear ? &evidence->linear : &evidence->perspective) |= 1U << node->number;
    }
    // Of two pairs of weights, the first is then more likely a perspective one than a second linear
    // one.
    if (layout->module->emulator && layout->module->emulator->spreads_linear &&
        __builtin_popcount(evidence->linear) > 1) {
        evidence->perspective |= evidence->linear & -evidence->linear;
        evidence->linear &= ~evidence->perspective;
    }
}

static void gather_built_ins(const ModuleLayout *layout, Evidence *evidence)
{
    VEC_EACH (slot, &layout->module->interface.inputs) {
        PixelInput input = pixel_input_of_built_in(slot->built_in);
        if (!slot->is_built_in || !slot->is_used || input == PIXEL_INPUT_COUNT)
            continue;
        uint32_t inputs = input == POSITION_X
                              ? module_parts_used(layout->module->spirv, slot->variable) << input
                              : 1U << input;
        evidence->supplied |= inputs;
        if (input != ANCILLARY && !(input == POSITION_X && evidence->pinned))
            evidence->needed |= inputs;
    }
}

// Sample, centre and centroid are one place here, so the centre stands for all three.
static PixelInput meaning_of(PixelInput input)
{
    return input <= PERSPECTIVE_CENTROID                        ? PERSPECTIVE_CENTRE
           : input >= LINEAR_SAMPLE && input <= LINEAR_CENTROID ? LINEAR_CENTRE
                                                                : input;
}

static unsigned cost_of_vgpr(const Evidence *evidence, PixelInput meaning, uint32_t bit)
{
    bool is_weight = meaning == PERSPECTIVE_CENTRE || meaning == LINEAR_CENTRE;
    if (evidence->weights & bit && !is_weight)
        return IMPOSSIBLE;
    if (evidence->weights & bit)
        return bit & (meaning == LINEAR_CENTRE ? evidence->perspective : evidence->linear)
                   ? UNEXPLAINED
                   : meaning == LINEAR_CENTRE;
    if (!(evidence->data & bit) || evidence->supplied >> meaning & 1)
        return 0;
    return meaning == FRONT_FACE ? UNEXPLAINED / 2 : UNEXPLAINED - 2;
}

static Arrangement arrange(const Evidence *evidence, uint32_t inputs)
{
    Arrangement arrangement = {inputs, .cost = __builtin_popcount(inputs)};
    uint32_t read = evidence->weights | evidence->data, met = 0;
    unsigned vgpr = 0;
    for (PixelInput input = 0; input < PIXEL_INPUT_COUNT; input++) {
        bool is_there = inputs >> input & 1;
        if (evidence->pinned && input >= POSITION_X && input <= POSITION_W &&
            evidence->pinned[input - POSITION_X] != (is_there ? (int)vgpr : -1))
            arrangement.cost += IMPOSSIBLE;
        for (unsigned i = 0; is_there && i < pixel_input_vgprs(input); i++, vgpr++) {
            arrangement.cost += cost_of_vgpr(evidence, meaning_of(input), 1U << vgpr);
            if (read >> vgpr & 1) {
                arrangement.meanings[vgpr] = meaning_of(input) + 1;
                met |= 1U << meaning_of(input);
            }
        }
    }
    arrangement.cost += IMPOSSIBLE * __builtin_popcount(evidence->weights >> vgpr) +
                        UNEXPLAINED * (__builtin_popcount(evidence->data >> vgpr) +
                                       __builtin_popcount(evidence->needed & ~met));
    return arrangement;
}

// Keeps the cheapest few that differ in what the guest reads, in order.
static void consider(Arrangement ways[MOST_WAYS], unsigned *count, const Arrangement *next)
{
    unsigned at = 0;
    while (at < *count && memcmp(ways[at].meanings, next->meanings, sizeof next->meanings) != 0)
        at++;
    if (at == *count && *count < MOST_WAYS)
        ++*count;
    else if (next->cost >= ways[at = MIN(at, MOST_WAYS - 1U)].cost)
        return;
    for (; at && ways[at - 1].cost > next->cost; at--)
        ways[at] = ways[at - 1];
    ways[at] = *next;
}

static void describe(ModuleLayout *layout, const Arrangement *arrangement)
{
    static const char *const words[PIXEL_INPUT_COUNT] = {
        [PERSPECTIVE_CENTRE] = "a perspective weight",
        [PERSPECTIVE_PULL_MODEL] = "of the pull model",
        [LINEAR_CENTRE] = "a linear weight",
        [POSITION_X] = "x",
        [POSITION_Y] = "y",
        [POSITION_Z] = "z",
        [POSITION_W] = "w",
        [FRONT_FACE] = "the face, as 1 or 0",
        [ANCILLARY] = "the ancillary word",
        [SAMPLE_COVERAGE] = "the coverage",
        [POSITION_FIXED] = "the fixed-point position",
    };
    Text text = {0};
    for (unsigned vgpr = 0; vgpr < PIXEL_VGPRS; vgpr++) {
        unsigned meaning = arrangement->meanings[vgpr];
        if (meaning && (vgpr > 1 || meaning != PERSPECTIVE_CENTRE + 1))
            text_printf(&text, "%sv%u is %s", text.length ? ", " : " (", vgpr, words[meaning - 1]);
    }
    add_phrase(&layout->assumed, "the pixel inputs are 0x%x%s%s", arrangement->inputs,
               text_string(&text), text.length ? ")" : "");
    text_free(&text);
}

void layout_find_pixel_inputs(ModuleLayout *layout, const int pinned[4])
{
    static const uint8_t pairs[] = {0, 2, 6, 7}; // of sample, centre and centroid
    if (layout->module->interface.stage != SpvExecutionModelFragment)
        return;
    const Origins *origins = layout->origins;
    Evidence evidence = {origins->weight_vgprs, origins->data_vgprs, .pinned = pinned};
    gather_interpolation(layout, &evidence);
    gather_built_ins(layout, &evidence);
    Arrangement ways[MOST_WAYS];
    unsigned count = 0;
    for (uint32_t n = 0; n < 32 << 8; n++) {
        uint32_t weights = pairs[n & 3] | (n >> 4 & 1) << PERSPECTIVE_PULL_MODEL |
                           pairs[n >> 2 & 3] << LINEAR_SAMPLE;
        // The hardware needs some weights, and the last inputs are of use only if they're read.
        if (!weights || __builtin_popcount(n >> 9) > __builtin_popcount(evidence.data))
            continue;
        Arrangement next = arrange(&evidence, weights | n >> 5 << POSITION_X);
        consider(ways, &count, &next);
    }
    while (count > 1 && ways[count - 1].cost >= ways[0].cost + UNEXPLAINED / 2)
        count--;
    const Arrangement *taken = &ways[layout_guess(layout, GUESS_PIXEL_INPUTS, 0, count)];
    layout->pixel_inputs = taken->inputs;
    describe(layout, taken);
}

PixelInput pixel_input_of_built_in(SpvBuiltIn built_in)
{
    switch (built_in) {
    case SpvBuiltInFragCoord: return POSITION_X;
    case SpvBuiltInFrontFacing: return FRONT_FACE;
    case SpvBuiltInLayer:
    case SpvBuiltInSampleId: return ANCILLARY;
    case SpvBuiltInSampleMask: return SAMPLE_COVERAGE;
    case SpvBuiltInBaryCoordKHR:
    case SpvBuiltInBaryCoordSmoothAMD ... SpvBuiltInBaryCoordSmoothSampleAMD:
        return PERSPECTIVE_CENTRE;
    case SpvBuiltInBaryCoordPullModelAMD: return PERSPECTIVE_PULL_MODEL;
    case SpvBuiltInBaryCoordNoPerspKHR:
    case SpvBuiltInBaryCoordNoPerspAMD ... SpvBuiltInBaryCoordNoPerspSampleAMD:
        return LINEAR_CENTRE;
    default: return PIXEL_INPUT_COUNT;
    }
}

void layout_add_fetches(ModuleLayout *layout, const Accesses *fetches,
                        bool (*is_fetched)(const StageSlot *))
{
    Resources used = module_resources_used(layout->module->spirv, SpvStorageClassInput);
    size_t count = 0;
    VEC_EACH (resource, &used) {
        const StageSlot *slot = layout_input_slot(layout, resource->variable);
        if (!slot || !is_fetched(slot) || count++ >= fetches->count)
            continue;
        const GuestAccess *fetch = fetches->items[count - 1];
        VEC_PUSH(&layout->inputs, (InputRule){slot, INPUT_OF_FETCH, .fetch = fetch});
        layout_read_fetch_format(layout, slot, fetch);
    }
    if (!layout_expect_count(layout, "vertex inputs", count, fetches->count))
        layout->inputs.count = 0;
    VEC_FREE(&used);
}
