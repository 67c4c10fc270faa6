// Records a group's steps, and finds each result among the module's values as it goes.
#include "history.h"

#include "cpu/access.h"

void group_history_free(GroupHistory *history)
{
    VEC_FREE(&history->steps);
    VEC_FREE(&history->values);
    VEC_FREE(&history->reads);
    VEC_FREE(&history->waves);
    map_free(&history->matched, NULL);
}

bool is_partial_result(Opcode opcode)
{
    return opcode == OP_v_interp_p1_f32 || opcode == OP_v_interp_p1ll_f16 ||
           opcode == OP_v_interp_p1lv_f16;
}

static bool operand_holds(const Operand *operand, Location at)
{
    return operand->kind == OPERAND_SGPR &&
           locations_overlap((Location){IN_SCALAR, operand->reg, operand->dwords}, at);
}

// Descriptors, pointers and M0's part in LDS and attributes become bindings, and so no values.
static bool is_binding(const Inst *inst, Location at)
{
    bool is_m0 = at.in == IN_SCALAR && at.first == REG_M0;
    return operand_holds(&inst->memory.base, at) || operand_holds(&inst->image.sampler, at) ||
           (is_m0 && (inst->encoding == ENC_DS || opcode_has(inst->opcode, OPF_INTERPOLATES)));
}

static void add_access(const Step *step, const Uop *op, Location *span)
{
    EACH_BIT (lane, step_acting_lanes(step, op)) {
        unsigned address = uop_arg(&step->lifted->uops, op, ACCESS_ADDRESS);
        uint64_t first = step_value(step, address, lane) & ADDRESS_MASK;
        uint64_t end = MAX(first + op->access.bytes, span->first + span->count);
        first = span->count ? MIN(first, span->first) : first;
        *span = memory_location(op->access.space, first, end - first);
    }
}

static void add_op(GroupHistory *history, const Step *step, const Uop *op, MatchedStep *kept)
{
    const UopList *uops = &step->lifted->uops;
    Location read = {IN_SCALAR, REG_EXEC, op->kind == UOP_ACTIVE ? uops->wave_size / 32 : 0};
    if (uop_class(op->kind) == CLASS_READ)
        read = register_of(step, op);
    if (read.count && !is_binding(&step->lifted->inst, read))
        VEC_PUSH(&history->reads, read);
    kept->crosses_lanes |= op->kind == UOP_SHUFFLE || op->kind == UOP_SCATTER;
    kept->is_branch |=
        op->kind == UOP_BRANCH && opcode_has(step->lifted->inst.opcode, OPF_CONDITIONAL);
    if (op->kind == UOP_LOAD || op->kind == UOP_ATOMIC)
        add_access(step, op, &kept->loaded);
    if (op->kind == UOP_STORE || op->kind == UOP_ATOMIC)
        add_access(step, op, &kept->stored);
}

// Only where a value came from tells a mask from a number.
static void follow_masks(GroupHistory *history, const MatchedStep *kept)
{
    bool *holds_mask = history->waves.items[kept->wave].holds_mask, reads_mask = false;
    for (uint32_t n = 0; n < kept->read_count && opcode_info(kept->opcode)->encoding <= ENC_SOP2;
         n++) {
        Location read = history->reads.items[kept->first_read + n];
        reads_mask |= read.first < SGPR_COUNT && (holds_mask[read.first] || read.first == REG_EXEC);
    }
    for (uint32_t n = 0; n < kept->value_count; n++) {
        GuestResult *value = &step_values(history, kept)[n];
        if (value->at.in != IN_SCALAR || value->at.first >= SGPR_COUNT)
            continue;
        value->is_mask |=
            reads_mask && guest_result_may_be_mask(value, history->waves.items->wave_size);
        holds_mask[value->at.first] = value->is_mask;
    }
}

static void match_values(GroupHistory *history, const MatchedStep *kept)
{
    WaveView *view = &history->waves.items[kept->wave];
    uint64_t on = kept->exec & view->threads;
    bool is_counted = opcode_has(kept->opcode, OPF_INTERPOLATES);
    view->lane = on >> history->lane & 1 || !on ? history->lane : (unsigned)__builtin_ctzll(on);
    for (uint32_t n = 0; n < kept->value_count && !is_partial_result(kept->opcode); n++) {
        GuestResult *value = &step_values(history, kept)[n];
        guest_result_find(value, history->module, view, false);
        history->lacked += value->lacking && value->at.in == IN_VECTOR && !value->is_output;
        if (value->presence != PRESENCE_CLEAR || value->row == NO_ROW || value->is_output)
            continue;
        value->is_repeat |= !!map_get(&history->matched, value->row);
        size_t before = history->matched.count;
        map_put(&history->matched, value->row, history);
        if (history->matched.count > before && !(is_counted && may_be_unused(kept->opcode)))
            history->agreeing++;
        is_counted |= history->matched.count > before;
        view->cursor = MAX(view->cursor, value->row);
    }
}

bool history_add_step(void *context, const Step *step)
{
    GroupHistory *history = context;
    const Machine *machine = step->machine;
    if (machine->group_index != history->group || history->steps.count == HISTORY_MOST_STEPS)
        return true;
    while (history->waves.count < machine->wave_count)
        VEC_PUSH(&history->waves, wave_view(machine, &machine->waves[history->waves.count],
                                            history->module->run->subgroup_size));
    MatchedStep kept = {.step = step->step,
                        .address = step->lifted->address,
                        .exec = step->exec,
                        .wave = step->wave->index,
                        .opcode = step->lifted->inst.opcode,
                        .first_value = history->values.count,
                        .first_read = history->reads.count,
                        .cursor = history->waves.items[step->wave->index].cursor,
                        .is_export = step->lifted->inst.encoding == ENC_EXP};
    VEC_EACH (op, &step->lifted->uops.ops)
        add_op(history, step, op, &kept);
    guest_results_add(step, false, &history->values);
    kept.value_count = history->values.count - kept.first_value;
    kept.read_count = history->reads.count - kept.first_read;
    follow_masks(history, &kept);
    match_values(history, &kept);
    VEC_PUSH(&history->steps, kept);
    return true;
}

const MatchedStep *history_writer(const GroupHistory *history, const MatchedStep *step,
                                  uint32_t read)
{
    Location at = history->reads.items[step->first_read + read];
    for (const MatchedStep *earlier = step; earlier-- > history->steps.items;)
        for (uint32_t n = 0; n < earlier->value_count && earlier->wave == step->wave; n++)
            if (locations_overlap(step_values(history, earlier)[n].at, at))
                return earlier;
    return NULL;
}
