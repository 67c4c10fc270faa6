// Takes the results of a guest's step, and looks each up among a module's values.
#include "guest_results.h"

#include "cpu/access.h"
#include "launch/prepare.h"

enum {
    ROUGH_UNITS = 1 << 11, // what a device's sine may be off by
    MOST_PROBES = 3,       // rows that together cover a wave
    NEARBY_ROWS = 256,
    TELLING_LANES = 3, // that differ from the rest, for a pattern to be no accident
    TELLING_BITS = 10,
};

WaveView wave_view(const Machine *machine, const Wave *wave, unsigned subgroup_size)
{
    unsigned size = machine->context.target.wave_size;
    uint64_t stride = round_up(group_threads(machine->launch), subgroup_size);
    return (WaveView){machine->group_index * stride + wave->index * size,
                      low_bits(wave_threads(machine->launch, wave->index)), .wave_size = size};
}

Location register_of(const Step *step, const Uop *op)
{
    const UopList *uops = &step->lifted->uops;
    bool writes = uop_class(op->kind) == CLASS_WRITE;
    bool is_vector = op->kind == UOP_GET_VECTOR || op->kind == UOP_GET_VECTOR_AT ||
                     op->kind == UOP_SET_VECTOR || op->kind == UOP_SET_VECTOR_AT;
    UopType type = writes ? uops->ops.items[uop_arg(uops, op, 0)].type : op->type;
    Location at = register_location(is_vector, op->imm, uop_width(uops, type) == 64 ? 2 : 1);
    if (op->arg_count > (writes ? 1 + is_vector : 0)) {
        at.first += step_value(step, uop_arg(uops, op, op->arg_count - 1), 0);
        at.count = at.first < (is_vector ? VGPR_COUNT : SGPR_COUNT);
    }
    return at;
}

static void note_comparison(const Step *step, GuestResult *value)
{
    const UopList *uops = &step->lifted->uops;
    value->is_comparison = true;
    VEC_EACH (op, &uops->ops)
        for (unsigned n = 0; n < 2 && value->lanes; n++)
            if ((op->kind >= UOP_EQ && op->kind <= UOP_SLE) || op->kind == UOP_FCMP)
                value->compared[n] =
                    step_value(step, uop_arg(uops, op, n), __builtin_ctzll(value->lanes));
}

static void take_scalar(const Step *step, const Uop *op, bool is_preview, GuestResult *value)
{
    const Inst *inst = &step->lifted->inst;
    const UopList *uops = &step->lifted->uops;
    unsigned source = uop_arg(uops, op, 0);
    bool is_ballot = uops->ops.items[source].kind == UOP_BALLOT;
    value->bits =
        is_preview ? step_value(step, source, 0) : location_read(value->at, step->wave, 0);
    value->lanes = (is_ballot ? step->exec : UINT64_MAX) & low_bits(uops->wave_size);
    value->is_side_effect = (is_ballot || value->at.first == REG_SCC) &&
                            (inst->dst.kind != OPERAND_NONE) && value->at.first != inst->dst.reg;
    value->is_side_effect |= is_ballot && inst->dst.kind == OPERAND_VGPR;
    value->is_mask =
        is_ballot ||
        (uops->ops.items[source].type == TYPE_MASK && inst->src[0].kind == OPERAND_CONSTANT) ||
        value->at.first / 2 == REG_EXEC / 2;
    if (opcode_has(inst->opcode, OPF_RELATION))
        note_comparison(step, value);
}

static void add_stored(const Step *step, const Uop *op, GuestResults *values)
{
    for (unsigned n = ACCESS_DATA; n < op->arg_count; n++) {
        uint32_t spare[MAX_LANES];
        VEC_PUSH(values,
                 (GuestResult){memory_location(op->access.space, 0, n), step_acting_lanes(step, op),
                               .is_output = true, .row = NO_ROW});
        memcpy(VEC_LAST(values).dwords,
               step_dwords(step, uop_arg(&step->lifted->uops, op, n), false, spare),
               4 * step->lifted->uops.wave_size);
    }
}

static bool repeats_operand(const Step *step, const GuestResult *value)
{
    VEC_EACH (op, &step->lifted->uops.ops) {
        if (op->kind != UOP_GET_VECTOR)
            continue;
        uint32_t spare[MAX_LANES];
        if (same_in_lanes(value->dwords,
                          step_dwords(step, op - step->lifted->uops.ops.items, false, spare),
                          value->lanes))
            return true;
    }
    return false;
}

void guest_results_add(const Step *step, bool is_preview, GuestResults *values)
{
    const UopList *uops = &step->lifted->uops;
    const Inst *inst = &step->lifted->inst;
    VEC_EACH (op, &uops->ops) {
        if (op->kind == UOP_STORE)
            add_stored(step, op, values);
        Location at = uop_class(op->kind) == CLASS_WRITE ? register_of(step, op) : (Location){0};
        if (!at.count || (at.in == IN_SCALAR && at.first > REG_SCC))
            continue;
        VEC_PUSH(values, (GuestResult){at, .row = NO_ROW});
        GuestResult *value = &VEC_LAST(values);
        if (at.in == IN_SCALAR) {
            take_scalar(step, op, is_preview, value);
            continue;
        }
        value->lanes = step_lanes(step, uop_arg(uops, op, 1)) & low_bits(uops->wave_size);
        value->is_output = at.first >= REG_EXPORT;
        value->is_float = inst->dst.type == T_F32 || inst->encoding == ENC_MIMG ||
                          opcode_has(inst->opcode, OPF_FORMAT);
        uint32_t spare[MAX_LANES];
        memcpy(value->dwords,
               is_preview ? step_dwords(step, uop_arg(uops, op, 0), false, spare)
                          : step->wave->vector[at.first],
               4 * uops->wave_size);
        value->is_repeat = !is_preview && repeats_operand(step, value);
    }
}

bool guest_result_may_be_mask(const GuestResult *value, unsigned wave_size)
{
    return value->at.in == IN_SCALAR &&
           (value->at.first == REG_SCC || 32 * value->at.count == wave_size);
}

const uint32_t *guest_result_lanes(const GuestResult *value, unsigned n, bool as_bools,
                                   uint32_t spare[MAX_LANES])
{
    if (value->at.in != IN_SCALAR)
        return value->dwords;
    bool by_lane = as_bools && value->at.first != REG_SCC;
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        spare[lane] = by_lane ? value->bits >> lane & 1 : (uint32_t)(value->bits >> 32 * n);
    return spare;
}

// ---- Looking up.

// Whether agreeing in these lanes is more than chance.
static bool is_telling(const uint32_t *dwords, uint64_t lanes)
{
    uint32_t first = dwords[__builtin_ctzll(lanes)];
    unsigned others = 0, count = __builtin_popcountll(lanes);
    EACH_BIT (lane, lanes) {
        uint32_t bits =
            (int32_t)dwords[lane] < 0 && dwords[lane] >> 24 == 0xFF ? ~dwords[lane] : dwords[lane];
        bool is_round_float = bits >> 28 && !(bits << 14);
        if (bits && !is_round_float &&
            32 - __builtin_clz(bits) - __builtin_ctz(bits) >= TELLING_BITS)
            return true;
        others += dwords[lane] != first;
    }
    return others >= TELLING_LANES && count >= 2 * TELLING_LANES;
}

static bool is_comparison_op(SpvOp op)
{
    return (op >= SpvOpIEqual && op <= SpvOpFUnordGreaterThanEqual) || op == SpvOpIsNan;
}

// A module holds a comparison and its opposite alike, so only the row that compares counts. Where
// the lanes' pattern could be chance, that must have the same operands.
static Presence weigh(const GuestResult *value, const ModuleValues *module, const ValueQuery *query,
                      const RowMatch *match)
{
    bool telling = is_telling(query->dwords, match->agreeing);
    if (!value->is_comparison || !query->is_bool)
        return telling ? PRESENCE_CLEAR : PRESENCE_COMMON;
    unsigned lane =
        value->at.first == REG_SCC ? query->probe : (unsigned)__builtin_ctzll(value->lanes);
    uint32_t invocation = query->first_invocation + lane;
    bool is_clear =
        is_comparison_op(row_instruction(module, match->row)->op) &&
        (telling || (match->agreeing >> lane & 1 &&
                     row_has_operands(module, match->row, invocation, value->compared)));
    return is_clear ? PRESENCE_CLEAR : PRESENCE_COMMON;
}

// A value's first appearance is where it's computed, unless it's computed again just ahead.
static Presence find_row(const GuestResult *value, ModuleValues *module, const ValueQuery *query,
                         RowMatch *best)
{
    RowMatch matches[MOST_ROW_MATCHES];
    size_t count = module_values_find(module, query, matches);
    unsigned best_merit = 0;
    for (const RowMatch *match = matches; match < matches + count; match++) {
        int slack = query->tolerance ? __builtin_popcountll(match->agreeing) / 4 : 0;
        if (__builtin_popcountll(match->differing) > slack ||
            (value->is_output &&
             !is_module_output(module->module, row_instruction(module, match->row))))
            continue;
        Presence presence = weigh(value, module, query, match);
        bool is_ahead = match->row > query->near && match->row - query->near < NEARBY_ROWS;
        bool computes =
            value->is_output || !spirv_only_moves(row_instruction(module, match->row)->op);
        unsigned merit =
            4 * presence + 2 * (is_ahead && computes) + (is_ahead && presence == PRESENCE_COMMON);
        if (merit > best_merit) {
            best_merit = merit;
            *best = *match;
        }
    }
    return best_merit / 4;
}

static void find_lanes(GuestResult *value, ModuleValues *module, const WaveView *view,
                       ValueQuery query)
{
    uint64_t left = query.lanes;
    value->presence = PRESENCE_NONE;
    value->lacking = 0;
    value->row = NO_ROW;
    value->as_bools = query.is_bool;
    // Scalar code runs once for all lanes, and in a module for those that come there.
    unsigned probes = value->at.in == IN_VECTOR || value->is_comparison ? MOST_PROBES : 1;
    for (unsigned n = 0; left && n < probes && !value->lacking; n++) {
        query.probe = left >> view->lane & 1 ? view->lane : (unsigned)__builtin_ctzll(left);
        RowMatch match = {NO_ROW, 0, 0};
        Presence presence = find_row(value, module, &query, &match);
        if (!presence) {
            value->lacking = left;
        } else if (presence > value->presence) {
            value->presence = presence;
            value->row = match.row;
        }
        left &= ~(match.agreeing | match.differing);
    }
}

static bool is_constant(const ModuleValues *module, const uint32_t *dwords, uint64_t lanes)
{
    uint32_t first = dwords[__builtin_ctzll(lanes)];
    EACH_BIT (lane, lanes)
        if (dwords[lane] != first)
            return false;
    return module_has_constant(module, first);
}

static void find_number(GuestResult *value, ModuleValues *module, const WaveView *view,
                        ValueQuery query)
{
    find_lanes(value, module, view, query);
    if (value->lacking && is_constant(module, query.dwords, query.lanes)) {
        value->presence = is_telling(query.dwords, query.lanes) ? PRESENCE_CLEAR : PRESENCE_COMMON;
        value->lacking = 0;
    }
}

void guest_result_find(GuestResult *value, ModuleValues *module, const WaveView *view, bool rough)
{
    uint32_t spare[MAX_LANES];
    ValueQuery query = {.lanes = value->lanes & view->threads,
                        .first_invocation = view->first_invocation,
                        .near = view->cursor};
    value->presence = PRESENCE_COMMON;
    if (!query.lanes)
        return;
    if (guest_result_may_be_mask(value, view->wave_size)) {
        query.is_bool = true;
        query.dwords = guest_result_lanes(value, 0, true, spare);
        find_lanes(value, module, view, query);
        if (value->presence == PRESENCE_CLEAR || value->is_comparison || value->at.first == REG_SCC)
            return;
    }
    GuestResult as_mask = *value;
    query.is_bool = false;
    query.dwords = guest_result_lanes(value, 0, false, spare);
    query.tolerance = rough && value->is_float ? ROUGH_UNITS : 0;
    find_number(value, module, view, query);
    // A number's bits are some pattern of bools too.
    if (value->is_mask && as_mask.presence >= value->presence)
        *value = as_mask;
}
