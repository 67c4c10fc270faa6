// Gives a subgroup its inputs when it starts, and collects its outputs when it ends.
#include "subgroup.h"

// Where a subgroup stands in the launch.
typedef struct {
    const Subgroup *s;
    const uint32_t *group;
    uint32_t index, threads; // in the group; how many that has
} SubgroupPlace;

static bool subgroup_built_in(const Subgroup *s, SpvBuiltIn built_in, unsigned lane, unsigned n,
                              uint64_t *value)
{
    uint64_t mask;
    switch (built_in) {
    case SpvBuiltInSubgroupSize: *value = s->size; return true;
    case SpvBuiltInSubgroupLocalInvocationId: *value = lane; return true;
    case SpvBuiltInHelperInvocation: *value = s->helpers >> lane & 1; return true;
    case SpvBuiltInDeviceIndex: *value = 0; return true;
    case SpvBuiltInSubgroupEqMask: mask = lane_bit_of(lane); break;
    case SpvBuiltInSubgroupGeMask: mask = ~low_bits(lane); break;
    case SpvBuiltInSubgroupGtMask: mask = ~low_bits(lane + 1); break;
    case SpvBuiltInSubgroupLeMask: mask = low_bits(lane + 1); break;
    case SpvBuiltInSubgroupLtMask: mask = low_bits(lane); break;
    default: return false;
    }
    *value = n < 2 ? (mask & low_bits(s->size)) >> 32 * n & UINT32_MAX : 0;
    return true;
}

static bool compute_built_in(const SubgroupPlace *place, SpvBuiltIn built_in, unsigned lane,
                             unsigned axis, uint64_t *value)
{
    const Subgroup *s = place->s;
    const uint32_t *threads = s->run->program->threads;
    uint32_t index = place->index * s->size + lane, local = index;
    for (unsigned before = 0; before < axis; before++)
        local /= threads[before];
    local %= threads[axis];
    switch (built_in) {
    case SpvBuiltInLocalInvocationIndex: *value = index; break;
    case SpvBuiltInLocalInvocationId: *value = local; break;
    case SpvBuiltInGlobalInvocationId: *value = place->group[axis] * threads[axis] + local; break;
    case SpvBuiltInWorkgroupId: *value = place->group[axis]; break;
    case SpvBuiltInWorkgroupSize: *value = threads[axis]; break;
    case SpvBuiltInNumWorkgroups: *value = s->run->launch->groups[axis]; break;
    case SpvBuiltInSubgroupId: *value = place->index; break;
    case SpvBuiltInNumSubgroups: *value = (place->threads + s->size - 1) / s->size; break;
    default: return false;
    }
    return true;
}

static bool is_compute(const Subgroup *s)
{
    return s->run->program->interface.stage == SpvExecutionModelGLCompute;
}

static void give_built_in(const SubgroupPlace *place, const StageVariable *variable,
                          const StageSlot *slot)
{
    const Subgroup *s = place->s;
    for (uint32_t n = 0; n < MIN(slot->scalars, 4) && slot->first + n < variable->scalars; n++) {
        ScalarRow *row = row_at(s, variable->row + slot->first + n);
        EACH_BIT (lane, s->alive)
            if (!subgroup_built_in(s, slot->built_in, lane, n, &row->lanes[lane]) &&
                !(is_compute(s) && n < 3 &&
                  compute_built_in(place, slot->built_in, lane, n, &row->lanes[lane])))
                return;
        row->marks = (LaneMarks){0};
    }
}

// `values` has `stride` for each invocation, or is NULL.
static void give_copy(const Subgroup *s, const StageVariable *variable, unsigned copy,
                      const uint64_t *values, size_t stride)
{
    for (uint32_t n = 0; n < variable->scalars; n++) {
        ScalarRow *row = row_at(s, variable->row + copy * variable->scalars + n);
        row->marks = (LaneMarks){{[MARK_TAINT] = values ? 0 : s->alive}, {CAUSE_UNGIVEN}};
        EACH_BIT (lane, values ? s->alive : 0)
            row->lanes[lane] = values[((size_t)s->number * s->size + lane) * stride + n];
    }
}

static void give_input(const Subgroup *s, const StageVariable *variable)
{
    const SpirvLaunch *launch = s->run->launch;
    SpirvInput input = {0};
    for (size_t i = 0; i < launch->input_count && !is_compute(s); i++)
        if (launch->inputs[i].variable == variable->id)
            input = launch->inputs[i];
    size_t scalars = variable->scalars;
    give_copy(s, variable, INPUT_PLAIN, input.values, scalars);
    if (variable->copies == 1)
        return;
    give_copy(s, variable, INPUT_CENTROID, input.at_centroid ? input.at_centroid : input.values,
              scalars);
    for (unsigned vertex = 0; vertex < 3; vertex++)
        give_copy(s, variable, INPUT_VERTEX + vertex,
                  input.at_vertices ? input.at_vertices + vertex * scalars : NULL, 3 * scalars);
}

static void find_lanes(Subgroup *s, const SubgroupPlace *place)
{
    const uint8_t *states = is_compute(s) ? NULL : s->run->launch->states;
    s->alive = low_bits(MIN(s->size, place->threads - place->index * s->size));
    s->helpers = s->discarded = 0;
    EACH_BIT (lane, states ? s->alive : 0) {
        InvocationState state = states[(size_t)s->number * s->size + lane];
        s->helpers |= (uint64_t)(state == INVOCATION_HELPER) << lane;
        s->alive &= ~((uint64_t)(state == INVOCATION_ABSENT) << lane);
    }
}

void stage_start(Subgroup *s, const uint32_t group[3], uint32_t index)
{
    const SpirvProgram *program = s->run->program;
    const uint32_t *threads = program->threads;
    SubgroupPlace place = {s, group, index,
                           is_compute(s) ? threads[0] * threads[1] * threads[2]
                                         : s->run->launch->invocations};
    find_lanes(s, &place);
    VEC_EACH (variable, &program->inputs) {
        give_input(s, variable);
        VEC_EACH (slot, &program->interface.inputs)
            if (slot->variable == variable->id && slot->is_built_in)
                give_built_in(&place, variable, slot);
    }
    memset(s->writers, 0, (size_t)program->output_scalars * s->size * sizeof *s->writers);
}

static SpirvOutputScalar output_of(const Subgroup *s, const StageVariable *variable, uint32_t n,
                                   unsigned lane)
{
    OutputWriter writer = s->writers[(size_t)(variable->first_writer + n) * s->size + lane];
    if (!writer.instruction)
        return (SpirvOutputScalar){0};
    const ScalarRow *row = row_at(s, variable->row + n);
    RemarkNumber causes[MARK_KINDS] = {0};
    if (!(s->helpers >> lane & 1))
        marks_reach_output(s, &row->marks, lane, causes);
    return (SpirvOutputScalar){row->lanes[lane],       true,
                               writer.instruction - 1, writer.step,
                               causes[MARK_TAINT],     causes[MARK_LEAN]};
}

void stage_finish(const Subgroup *s)
{
    if (is_compute(s))
        return;
    SpirvResult *result = s->run->result;
    size_t first = (size_t)s->number * s->size;
    for (unsigned lane = 0; lane < s->size && first + lane < result->states.count; lane++) {
        if (s->discarded >> lane & 1)
            result->states.items[first + lane] = INVOCATION_DISCARDED;
        for (size_t i = 0; i < result->outputs.count; i++) {
            const StageVariable *variable = &s->run->program->outputs.items[i];
            for (uint32_t n = 0; n < variable->scalars; n++)
                result->outputs.items[i].values[(first + lane) * variable->scalars + n] =
                    output_of(s, variable, n, lane);
        }
    }
}
