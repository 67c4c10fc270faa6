// Gives a vertex or fragment module the inputs that stand for the guest's entry state.
#include <math.h>

#include "isa/target_rules.h"
#include "launch/pixel.h"
#include "launch/prepare.h"
#include "runs.h"

enum { MOST_SCALARS = 16 };

// One wave as it starts.
typedef struct {
    const PairRuns *runs;
    const Wave *wave;
    const Wave *complete; // of a pixel wave: with every input loaded
    uint32_t first;       // invocation
} Source;

uint32_t pair_pixel_inputs(const PairRuns *runs)
{
    const StageWords *words = &runs->start->launch->entry.words;
    return words->known[STAGE_PS_INPUT_ENA]
               ? words->value[STAGE_PS_INPUT_ENA] | words->value[STAGE_PS_INPUT_ADDR]
               : runs->layout->pixel_inputs;
}

// ---- Pixels.

// The guest's own VGPR if it has the input, since a script may have set that.
static uint32_t pixel_input(const Source *source, PixelInput input, unsigned part, unsigned lane)
{
    uint32_t inputs = pair_pixel_inputs(source->runs);
    bool is_weight = input == PERSPECTIVE_CENTRE || input == LINEAR_CENTRE;
    uint32_t own = inputs & (is_weight ? 7U << (input - 1) : 1U << input);
    if (!own)
        return source->complete->vector[pixel_input_vgpr(UINT16_MAX, input) + part][lane];
    PixelInput taken = own >> input & 1 ? input : (PixelInput)__builtin_ctz(own);
    return source->wave->vector[pixel_input_vgpr(inputs, taken) + part][lane];
}

// The pair that the guest takes for the attribute, if that is of the kind that the module declares.
static void weights_of(const Source *source, const InputRule *rule, unsigned lane, float weights[2])
{
    const Origins *origins = source->runs->layout->origins;
    const OriginNode *own = origin_node(origins, origins->attributes[rule->attribute].weights);
    uint32_t inputs = pair_pixel_inputs(source->runs);
    PixelInput kind = rule->slot->is_linear ? LINEAR_CENTRE : PERSPECTIVE_CENTRE;
    bool is_own = own->kind == FROM_ENTRY_VGPR &&
                  own->number >= pixel_input_vgpr(inputs, kind - 1) &&
                  own->number < pixel_input_vgpr(inputs, kind + 2);
    for (unsigned i = 0; i < 2; i++)
        weights[i] = f32_from_bits(is_own ? source->wave->vector[own->number + i][lane]
                                          : pixel_input(source, kind, i, lane));
}

// By the guest's own arithmetic, as Vulkan leaves the rounding open.
static uint32_t blend(const Source *source, const uint32_t parameters[3], const float weights[2])
{
    bool fuses = target_rules(source->runs->start->context.target.arch)->fuses_interpolation;
    float sum = f32_from_bits(parameters[0]);
    for (unsigned i = 0; i < 2; i++) {
        float slope = f32_from_bits(parameters[1 + i]);
        sum = fuses ? fmaf(slope, weights[i], sum) : slope * weights[i] + sum;
    }
    return f32_bits(sum);
}

static void feed_attribute(const Source *source, const InputRule *rule, unsigned lane,
                           uint64_t *values, uint64_t *at_vertices)
{
    const StageSlot *slot = rule->slot;
    unsigned width = slot->is_per_vertex ? slot->scalars / 3 : slot->scalars;
    uint64_t *corners = slot->is_per_vertex ? values : at_vertices;
    float weights[2];
    weights_of(source, rule, lane, weights);
    for (unsigned channel = 0; channel < MIN(width, 4 - slot->component % 4); channel++) {
        const uint32_t *parameters =
            &source->wave->scalar[REG_ATTRIBUTE +
                                  (rule->attribute * 4 + slot->component % 4 + channel) * 3];
        values[channel] = slot->is_flat ? parameters[0] : blend(source, parameters, weights);
        for (unsigned corner = 0; corners && corner < 3; corner++)
            corners[corner * width + channel] =
                !corner || rule->has_raw_corners
                    ? parameters[corner]
                    : f32_bits(f32_from_bits(parameters[0]) + f32_from_bits(parameters[corner]));
    }
}

static void feed_weights(const Source *source, const StageSlot *slot, PixelInput input,
                         unsigned lane, uint64_t *values)
{
    bool has_all_three = input != PERSPECTIVE_PULL_MODEL && slot->scalars == 3;
    for (unsigned part = 0; part < pixel_input_vgprs(input); part++)
        values[has_all_three + part] = pixel_input(source, input, part, lane);
    if (has_all_three)
        values[0] = f32_bits(1 - f32_from_bits(values[1]) - f32_from_bits(values[2]));
}

static void feed_pixel_built_in(const Source *source, const StageSlot *slot, unsigned lane,
                                uint64_t *values)
{
    PixelInput input = pixel_input_of_built_in(slot->built_in);
    if (input < LINE_STIPPLE) {
        feed_weights(source, slot, input, lane, values);
    } else if (input == POSITION_X) {
        for (unsigned part = 0; part < 4; part++)
            values[part] = pixel_input(source, POSITION_X + part, 0, lane);
        values[3] = f32_bits(1 / f32_from_bits(values[3]));
    } else if (input == FRONT_FACE) {
        values[0] = (int32_t)pixel_input(source, input, 0, lane) > 0;
    } else if (input == ANCILLARY) {
        uint32_t word = pixel_input(source, input, 0, lane);
        values[0] =
            slot->built_in == SpvBuiltInLayer ? bit_field(word, 26, 16) : bit_field(word, 11, 8);
    } else if (input == SAMPLE_COVERAGE) {
        values[0] = pixel_input(source, input, 0, lane);
    }
}

// ---- Any stage.

static void feed_vertex_built_in(const Source *source, const StageSlot *slot, unsigned lane,
                                 uint64_t *values)
{
    bool merged = is_merged(source->runs->start->launch);
    if (slot->built_in == SpvBuiltInVertexIndex)
        values[0] = source->wave->vector[merged ? 5 : 0][lane];
    // v1 and v2 count instances too, and invented state fills only those that the guest reads.
    const uint32_t(*vector)[MAX_LANES] = source->wave->vector;
    if (slot->built_in == SpvBuiltInInstanceIndex)
        values[0] = merged ? vector[8][lane] : vector[3][lane] ?: vector[1][lane] ?: vector[2][lane];
    const ModuleLayout *layout = source->runs->layout;
    Location first = slot->built_in == SpvBuiltInVertexIndex     ? layout->first_vertex
                     : slot->built_in == SpvBuiltInInstanceIndex ? layout->first_instance
                                                                 : (Location){0};
    if (first.count)
        values[0] = (uint32_t)(values[0] + location_read(first, source->wave, lane));
}

static const InputRule *rule_of(const ModuleLayout *layout, const StageSlot *slot)
{
    VEC_EACH (rule, &layout->inputs)
        if (rule->slot == slot)
            return rule;
    return NULL;
}

static uint32_t fetched_input(const InputRule *rule, uint32_t loaded)
{
    double value = f32_from_bits(loaded);
    if (rule->old_snorm != 0)
        value = (value * rule->old_snorm - 1) / 2;
    return rule->is_scaled ? (uint32_t)llround(value) : loaded;
}

static void feed_lane(const Source *source, const StageSlot *slot, const InputRule *rule,
                      unsigned lane, const SpirvInput *input)
{
    const PairRuns *runs = source->runs;
    size_t invocation = source->first + lane, at = invocation * slot->variable_scalars;
    uint64_t values[MOST_SCALARS] = {0}, corners[3 * MOST_SCALARS] = {0};
    if (!rule) {
        (source->complete ? feed_pixel_built_in : feed_vertex_built_in)(source, slot, lane, values);
    } else if (rule->kind == INPUT_OF_ATTRIBUTE) {
        feed_attribute(source, rule, lane, values, corners);
    } else if (rule->kind == INPUT_OF_REGISTERS) {
        for (unsigned i = slot->component; i < rule->registers->count; i++)
            values[i - slot->component] =
                location_read(rule->registers->registers[i], source->wave, lane);
    } else {
        size_t row = (rule - runs->layout->inputs.items) * runs->invocations + invocation;
        for (unsigned i = 0; i < MOST_SCALARS; i++)
            values[i] = rule->kind == INPUT_OF_ONES
                            ? f32_bits(1)
                            : fetched_input(rule, runs->guest.fetched[4 * row + i % 4]);
    }
    memcpy((uint64_t *)input->values + at + slot->first, values, slot->scalars * sizeof *values);
    if (input->at_vertices)
        memcpy((uint64_t *)input->at_vertices + 3 * at, corners,
               3 * sizeof *values * slot->scalars);
}

static bool is_the_interpreters(const StageSlot *slot)
{
    return slot->is_built_in && (slot->built_in == SpvBuiltInHelperInvocation ||
                                 (slot->built_in >= SpvBuiltInSubgroupSize &&
                                  slot->built_in <= SpvBuiltInSubgroupLocalInvocationId) ||
                                 (slot->built_in >= SpvBuiltInSubgroupEqMask &&
                                  slot->built_in <= SpvBuiltInSubgroupLtMask));
}

static const SpirvInput *input_of(SpirvInputs *inputs, const StageSlot *slot, size_t invocations)
{
    VEC_EACH (input, inputs)
        if (input->variable == slot->variable)
            return input;
    size_t count = invocations * slot->variable_scalars;
    VEC_PUSH(inputs, (SpirvInput){slot->variable, alloc_zeroed(count, sizeof(uint64_t)),
                                  .at_vertices = slot->is_explicit
                                                     ? alloc_zeroed(3 * count, sizeof(uint64_t))
                                                     : NULL});
    return &VEC_LAST(inputs);
}

static bool feed_wave(PairRuns *runs, const Source *source, SpirvInputs *inputs, Error *error)
{
    const ModuleLayout *layout = runs->layout;
    unsigned lanes = wave_threads(runs->start->launch, source->wave->index);
    uint64_t exec = wave_pair(source->wave, REG_EXEC);
    for (unsigned lane = 0; lane < lanes; lane++)
        runs->entry_states.items[source->first + lane] =
            exec >> lane & 1                                 ? INVOCATION_LIVE
            : source->complete && exec >> (lane & ~3U) & 0xF ? INVOCATION_HELPER
                                                             : INVOCATION_ABSENT;
    VEC_EACH (slot, &layout->module->interface.inputs) {
        const InputRule *rule = rule_of(layout, slot);
        if (!slot->is_used || is_the_interpreters(slot))
            continue;
        if ((!rule && !slot->is_built_in) || slot->scalars > MOST_SCALARS)
            return fail(error, ERROR_UNCHECKED, "%s%sthere is no telling what input %u (%s) holds",
                        layout->gap ?: "", layout->gap ? ", so " : "", slot->location, slot->name);
        const SpirvInput *input = input_of(inputs, slot, runs->invocations);
        for (unsigned lane = 0; lane < lanes; lane++)
            feed_lane(source, slot, rule, lane, input);
    }
    return true;
}

static void start_wave(const Launch *launch, uint64_t group, unsigned index, Wave *wave)
{
    memset(wave, 0, sizeof *wave);
    wave->index = index;
    for (unsigned axis = 0; axis < 3; group /= launch->groups[axis++])
        wave->group[axis] = group % launch->groups[axis];
    launch_start_wave(launch, wave);
}

bool feed_stage(PairRuns *runs, SpirvInputs *inputs, Error *error)
{
    const Launch *launch = runs->start->launch;
    if (launch->stage == STAGE_COMPUTE)
        return true;
    VEC_RESERVE(&runs->entry_states, runs->invocations);
    memset(runs->entry_states.items, INVOCATION_ABSENT, runs->invocations);
    Launch complete = *launch;
    complete.presets = (Presets){0};
    complete.invented = (InventedEntry){0};
    stage_words_set(&complete.entry.words, STAGE_PS_INPUT_ENA, UINT16_MAX);

    Wave *waves = aligned_alloc(_Alignof(Wave), 2 * sizeof(Wave));
    bool ok = true;
    for (uint64_t group = 0; ok && group < launch_group_count(launch); group++)
        for (unsigned index = 0; ok && index < launch_waves_per_group(launch); index++) {
            Source source = {runs, &waves[0], launch->stage == STAGE_PIXEL ? &waves[1] : NULL,
                             group * runs->group_invocations +
                                 index * launch->program->target.wave_size};
            start_wave(launch, group, index, &waves[0]);
            if (source.complete)
                start_wave(&complete, group, index, &waves[1]);
            ok = feed_wave(runs, &source, inputs, error);
        }
    free(waves);
    return ok;
}

void spirv_inputs_free(SpirvInputs *inputs)
{
    VEC_EACH (input, inputs) {
        free((void *)input->values);
        free((void *)input->at_vertices);
    }
    VEC_FREE(inputs);
}
