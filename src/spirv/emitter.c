// Walking an instruction's micro-ops, and handing each to the file that lowers its class.
#include "spirv/lower.h"

Emitter *emitter_create(SpvWriter *w, const EmitOptions *options)
{
    Emitter *e = NEW(Emitter);
    *e = (Emitter){.w = w, .options = *options, .state = NEW(EmitState)};
    if (masks(e) == MASKS_BOOL && wave_size(e) != 64)
        e->options.lowering.masks = MASKS_WAVE;
    e->options.waves = MAX(options->waves, 1);
    e->state->file = spv_string(w, GUEST_FILE);
    return e;
}

void emitter_free(Emitter *e)
{
    if (!e)
        return;
    VEC_FREE(&e->state->values);
    VEC_FREE(&e->state->parts);
    VEC_FREE(&e->state->numbers);
    map_free(&e->state->functions, NULL);
    free(e->state);
    free(e);
}

void emit_start(Emitter *e)
{
    start_lanes(e);
}

SpvId emit_value(const Emitter *e, unsigned op)
{
    return e->state->scope.values[op];
}

SpvId emit_arg(const Emitter *e, const Uop *op, unsigned n)
{
    return emit_value(e, uop_arg(e->state->scope.list, op, n));
}

SpvId condition_arg(Emitter *e, const Uop *op, unsigned n)
{
    const Uop *condition = arg_op(e, op, n);
    return condition->kind == UOP_CONST && condition->imm ? 0 : emit_arg(e, op, n);
}

SpvId named_variable(Emitter *e, SpvStorageClass storage, SpvId type, const char *name)
{
    SpvWriter *w = e->w;
    SpvId variable = spv_recall(w, name, 0);
    if (variable)
        return variable;
    SpvId initial = storage == SpvStorageClassPrivate ? spv_zero(w, type) : 0;
    return spv_remember(w, name, 0, spv_variable(w, storage, type, name, initial));
}

SpvId helper(Emitter *e, const char *name, HelperBody *body, const void *detail)
{
    SpvId function = spv_recall(e->w, name, 0);
    return function ? function : spv_remember(e->w, name, 0, body(e, name, detail));
}

CountedLoop begin_counted_loop(SpvWriter *w, const char *name)
{
    CountedLoop loop = {.variable = spv_variable(w, SpvStorageClassFunction, w->u32, name, 0)};
    spv_store(w, loop.variable, spv_u32(w, 0));
    loop.construct = spv_loop(w);
    loop.count = spv_load(w, w->u32, loop.variable);
    return loop;
}

void end_counted_loop(SpvWriter *w, CountedLoop loop, SpvId again)
{
    spv_store(w, loop.variable, spv_math_by(w, SpvOpIAdd, loop.count, 1));
    spv_end_loop_while(w, loop.construct, again);
}

static void write_line(Emitter *e, Column column)
{
    e->state->column = column;
    spv_do(e->w, SpvOpLine, e->state->file, e->state->pc, column);
}

void emit_driver_line(Emitter *e)
{
    spv_do(e->w, SpvOpLine, e->state->file, DRIVER_LINE, 0);
}

void mark(Emitter *e, Column column)
{
    if (e->options.mark_masks && column != e->state->column)
        write_line(e, column);
}

static void report_fault(Emitter *e, const Uop *op, SpvId on)
{
    ArenaOffset location = locate(e, op->access.space, emit_arg(e, op, ACCESS_ADDRESS));
    SpvId outside = spv_test_by(e->w, SpvOpIEqual, location.room, 0);
    e->options.hooks.fault(e, op, spv_both(e->w, on, outside));
}

static SpvId lower_image(Emitter *e, const Uop *op, SpvId *dwords)
{
    for (unsigned i = 0; i < EMIT_MAX_PARTS; i++)
        dwords[i] = spv_u32(e->w, 0);
    if (e->options.hooks.image)
        e->options.hooks.image(e, op, dwords);
    return dwords[0];
}

static SpvId lower_memory(Emitter *e, const Uop *op)
{
    SpvWriter *w = e->w;
    SpvId *dwords = &e->state->parts.items[op_index(e, op) * EMIT_MAX_PARTS];
    if (op->kind == UOP_IMAGE)
        return lower_image(e, op, dwords);

    SpvId on = spv_both(w, e->predicate, condition_arg(e, op, ACCESS_ACTIVE));
    on = spv_both(w, on, condition_arg(e, op, ACCESS_IN_RANGE));
    if (op->access.faults && e->options.hooks.fault)
        report_fault(e, op, on);
    if (op->kind == UOP_ATOMIC)
        return lower_atomic(e, op, on);
    if (op->kind == UOP_STORE) {
        queue_store(e, op, on);
        return 0;
    }
    lower_load(e, op, on, dwords);
    return dwords[0];
}

static SpvId lower(Emitter *e, const Uop *op)
{
    if (op->kind == UOP_PART)
        return e->state->parts.items[uop_arg(e->uops, op, 0) * EMIT_MAX_PARTS + op->imm];
    if (masks(e) == MASKS_BOOL && involves_mask(e, op))
        return lower_bool(e, op);
    switch (uop_class(op->kind)) {
    case CLASS_PURE: return lower_pure(e, op);
    case CLASS_FLOAT: return lower_float(e, op);
    case CLASS_LANES: return lower_lanes(e, op);
    case CLASS_READ: return lower_read(e, op);
    case CLASS_MEMORY: return lower_memory(e, op);
    case CLASS_WRITE: lower_write(e, op); break;
    case CLASS_EVENT:
        if (e->options.hooks.event)
            e->options.hooks.event(e, op->imm, emit_arg(e, op, 0));
        break;
    case CLASS_FLOW: break;
    }
    return 0;
}

static void begin_instruction(Emitter *e, const UopList *uops, uint32_t pc)
{
    EmitState *state = e->state;
    VEC_RESERVE(&state->values, uops->ops.count);
    VEC_RESERVE(&state->numbers, uops->ops.count);
    VEC_RESERVE(&state->parts, uops->ops.count * EMIT_MAX_PARTS);
    e->uops = uops;
    state->scope = (LoweringScope){uops, state->values.items};
    state->pc = pc;
    state->exec_written = false;
    write_line(e, COLUMN_OPERATION);
    if (in_lockstep(e))
        lockstep_begin(e);
}

EmitFlow emit_instruction(Emitter *e, const UopList *uops, uint32_t pc)
{
    begin_instruction(e, uops, pc);
    for (size_t i = 0; i < uops->ops.count; i++) {
        const Uop *op = &uops->ops.items[i];
        if (e->state->stores.count && op->kind != UOP_STORE && uop_class(op->kind) >= CLASS_MEMORY)
            flush_stores(e);
        mark(e, op->kind == UOP_ACTIVE ? COLUMN_MASK : COLUMN_OPERATION);
        SpvId value = lower(e, op);
        e->state->values.items[i] = in_lockstep(e) ? lockstep_value(e, op, value) : value;
    }
    if (e->state->stores.count)
        flush_stores(e);
    if (e->state->exec_written && (masks(e) != MASKS_BOOL || e->options.lockstep)) {
        mark(e, COLUMN_MASK);
        refresh_exec_bit(e);
    }
    const Uop *flow = uop_flow(uops);
    return (EmitFlow){flow, flow && flow->arg_count ? emit_arg(e, flow, 0) : 0};
}
