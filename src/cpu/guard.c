// Tests that leave compiled code just before an instruction that may stop the run. The careful way
// of stepping then decides, so a test may be true too often, but never too seldom.
#include "node.h"

static void retreat_if(Builder *builder, NodeOperand tested)
{
    unsigned test = exit_test(builder, &tested);
    add_exit(builder, test, tested, builder->retreat);
}

// Retreats if a list's result is true in any lane.
static void retreat_if_holds(Builder *builder, const UopList *condition)
{
    translate_condition(builder, condition);
    if (!builder->failed)
        retreat_if(builder, builder->terms.items[condition->result].low);
}

void guard_stop_point(Builder *builder, const StopPoint *point)
{
    if (point->condition)
        retreat_if_holds(builder, point->condition);
    else
        retreat_if(builder, scalar_constant(1, 1));
}

// ---- Watches.

static NodeOperand dword_after(Builder *builder, const Writes *writes, NodeOperandKind kind,
                               unsigned reg)
{
    NodeOperand named = {kind, .dwords = 1, .id = reg}, value = named;
    VEC_EACH (write, writes) {
        if (!registers_overlap(write->to, named))
            continue;
        Term choices[] = {dword_term(write->value), dword_term(value), bools_term(write->mask)};
        bool covers = builder->in_exec && same_place(write->mask, exec_lanes(builder));
        value = kind == PLACE_SCALAR
                    ? dword_of(uniform_term(TYPE_B64, write->value), reg - write->to.id)
                : covers ? write->value
                         : vector_op(builder, UOP_SELECT, false, TYPE_B32, 0, 3, choices).low;
    }
    return value;
}

// None of the writes is indexed.
NodeOperand after_writes(Builder *builder, const Writes *writes, NodeOperand registers)
{
    NodeOperand low = dword_after(builder, writes, registers.kind, registers.id);
    if (registers.dwords == 1)
        return low;
    return pair_term(builder, low, dword_after(builder, writes, registers.kind, registers.id + 1))
        .low;
}

static NodeOperand changes(Builder *builder, const Write *write, uint64_t lanes)
{
    if (write->index.kind)
        return write->mask;
    if (!is_row(write->to))
        return scalar_op(builder, UOP_NE, 1, write->to, write->value);
    Term differs = binary_term(builder, UOP_NE, dword_term(write->to), dword_term(write->value));
    Term watched = bools_term(scalar_constant(lanes, builder->wave_size / 32));
    return binary_term(builder, UOP_AND, differs,
                       binary_term(builder, UOP_AND, bools_term(write->mask), watched))
        .low;
}

static bool is_watched(const Write *write, const Watch *watch)
{
    return locations_overlap(watch->at, (Location){is_row(write->to) ? IN_VECTOR : IN_SCALAR,
                                                   write->to.id, write->to.dwords});
}

// A condition is seldom true, so where there is one it's the only test. It would displace an
// observer's terms, and can't know which register an indexed write reaches.
static void guard_watch(Builder *builder, const Writes *writes, const Watch *watch)
{
    bool touches = false, conditional = watch->condition && !builder->observed;
    VEC_EACH (write, writes) {
        touches |= is_watched(write, watch);
        conditional &= !write->index.kind;
    }
    if (touches && conditional) {
        builder->pending = writes;
        retreat_if_holds(builder, watch->condition);
        builder->pending = NULL;
        return;
    }
    VEC_EACH (write, writes)
        if (is_watched(write, watch))
            add_exit(builder, K_EXIT_IF, changes(builder, write, watch->lanes), builder->retreat);
}

// ---- The interest of selective observers.

static void guard_exec(Builder *builder, const Writes *writes, Interest interest)
{
    NodeOperand before = exec_lanes(builder);
    bool written = false;
    VEC_EACH (write, writes)
        written |= registers_overlap(write->to, before);
    if (!written)
        return;
    NodeOperand after = after_writes(builder, writes, before);
    if (interest.exec_changed)
        retreat_if(builder, scalar_op(builder, UOP_NE, 1, before, after));
    if (interest.exec_empty)
        add_exit(builder, K_EXIT_UNLESS, after, builder->retreat);
    if (interest.lanes_off) {
        NodeOperand lost = scalar_op(builder, K_AND_NOT, before.dwords, before, after);
        NodeOperand wanted = scalar_constant(interest.lanes_off, before.dwords);
        retreat_if(builder, scalar_op(builder, UOP_AND, before.dwords, lost, wanted));
    }
}

// Where a float lies in a result's dword: how far it's shifted left to lose its sign, and what an
// infinity then is. NaNs are greater.
static const struct {
    OperandType type;
    unsigned dword, shift;
    uint32_t infinity;
} float_places[] = {
    {T_F16, 0, 1, 0xF8000000},   {T_F16, 0, 17, 0xF8000000}, {T_2F16, 0, 1, 0xF8000000},
    {T_2F16, 0, 17, 0xF8000000}, {T_F32, 0, 1, 0xFF000000},  {T_F64, 1, 1, 0xFFE00000},
};

static void guard_float(Builder *builder, const Operand *result, const Write *write,
                        Interest interest)
{
    for (size_t i = 0; i < COUNT_OF(float_places); i++) {
        if (float_places[i].type != result->type ||
            write->to.id != result->reg + float_places[i].dword)
            continue;
        // The high dword of an f64 NaN may be that of an infinity.
        uint32_t least = float_places[i].infinity + (!interest.infinity && result->type != T_F64);
        builder->in_exec = same_place(write->mask, exec_lanes(builder));
        Term size = binary_term(builder, UOP_SHL, dword_term(write->value),
                                dword_term(scalar_constant(float_places[i].shift, 1)));
        Term reaches = binary_term(builder, UOP_ULE, dword_term(scalar_constant(least, 1)), size);
        retreat_if(builder, binary_term(builder, UOP_AND, reaches, bools_term(write->mask)).low);
        builder->in_exec = false;
    }
}

void guard_writes(Builder *builder, const Inst *inst, const Writes *writes)
{
    const RunPlan *plan = builder->engine->plan;
    for (size_t i = 0; i < plan->watch_count; i++)
        guard_watch(builder, writes, &plan->watches[i]);
    if (builder->observed)
        return;
    Interest interest = plan->interest;
    if (interest.exec_changed || interest.exec_empty || interest.lanes_off)
        guard_exec(builder, writes, interest);
    if ((interest.nan || interest.infinity) && inst->dst.kind == OPERAND_VGPR &&
        inst->encoding <= ENC_VINTRP)
        VEC_EACH (write, writes)
            if (is_row(write->to))
                guard_float(builder, &inst->dst, write, interest);
}

// ---- A skimmer's alarms.

static Term low_dword(const Builder *builder, unsigned id)
{
    return dword_term(dword_of(builder->terms.items[id], 0));
}

// An f32 handler that flushes nothing, on an op's first arguments.
static Term on_arguments(Builder *builder, unsigned name, const UopList *list, const Uop *op,
                         unsigned count)
{
    Term args[3];
    for (unsigned n = 0; n < count; n++)
        args[n] = low_dword(builder, uop_arg(list, op, n));
    return vector_op(builder, name, false, TYPE_B32, 0, count, args);
}

static void retreat_if_active(Builder *builder, Term holds)
{
    if (holds.per_lane)
        holds = binary_term(builder, UOP_AND, holds, bools_term(exec_lanes(builder)));
    retreat_if(builder, holds.low);
}

static void retreat_if_denormal(Builder *builder, Term value)
{
    if (is_flushed(builder, value.low))
        return;
    add_node(builder, (Node){(*builder->engine->handlers)[K_EXIT_IF_DENORMAL][0],
                             K_EXIT_IF_DENORMAL, .has_effect = true, .sees_registers = true,
                             .inputs = {as_row(builder, value.low), exec_lanes(builder)},
                             .site = new_site(builder, (AccessSite){.exit = builder->retreat})});
    builder->failed |= builder->committed;
}

static void add_alarm(Builder *builder, const UopList *list, const Alarm *alarm)
{
    const Uop *op = &list->ops.items[alarm->op];
    switch (alarm->kind) {
    case ALARM_DENORMAL: retreat_if_denormal(builder, low_dword(builder, alarm->op)); break;
    case ALARM_DENORMAL_PRODUCT:
        retreat_if_denormal(builder, on_arguments(builder, UOP_FMUL, list, op, 2));
        break;
    case ALARM_UNFUSED: {
        Term both[] = {on_arguments(builder, UOP_FMA, list, op, 3), low_dword(builder, alarm->op)};
        retreat_if_active(builder, vector_op(builder, K_FUNEQUAL, false, TYPE_BOOL, 0, 2, both));
        break;
    }
    case ALARM_AT_LEAST:
        retreat_if_active(builder, binary_term(builder, UOP_ULE,
                                               dword_term(scalar_constant(alarm->least, 1)),
                                               low_dword(builder, alarm->op)));
        break;
    }
}

// Each comes as early as it can. One that follows a result keeps it from going straight to its
// register.
void guard_value(Builder *builder, const UopList *list, unsigned id)
{
    VEC_EACH (alarm, builder->alarms) {
        const Uop *op = &list->ops.items[alarm->op];
        unsigned last_needed = alarm->kind == ALARM_DENORMAL_PRODUCT
                                   ? MAX(uop_arg(list, op, 0), uop_arg(list, op, 1))
                                   : alarm->op;
        if (last_needed == id)
            add_alarm(builder, list, alarm);
    }
}
