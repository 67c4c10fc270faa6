// One instruction's micro-ops as terms.
#include "terms.h"

typedef struct {
    Decompiler *d;
    const UopList *list;
    const Inst *inst; // NULL in a function
    Ref *values;      // by op; 0 until asked for
    Logic known;      // wherever the instruction's results count
    bool has_vsharp;  // then its addresses are taken from its operands
    unsigned accesses;
} UopWalk;

static Ref value_of(UopWalk *walk, unsigned index);

static const Uop *op_of(const UopWalk *walk, const Uop *op, unsigned n)
{
    return &walk->list->ops.items[uop_arg(walk->list, op, n)];
}

static Ref arg(UopWalk *walk, const Uop *op, unsigned n)
{
    return n < op->arg_count ? value_of(walk, uop_arg(walk->list, op, n)) : 0;
}

static Logic condition(UopWalk *walk, const Uop *op, unsigned n)
{
    return term_logic(walk->d, arg(walk, op, n));
}

static Ref call_value(UopWalk *walk, const Uop *op)
{
    const UopList *function = op->function;
    Ref *values = alloc_zeroed(function->ops.count, sizeof *values);
    for (unsigned n = 0; n < op->arg_count; n++)
        values[n] = arg(walk, op, n);
    Ref result = term_of_float_call(walk->d, function, values)
                     ?: value_of(&(UopWalk){.d = walk->d, function, NULL, values, walk->known},
                                 function->result);
    free(values);
    return result;
}

// Logic on masks stays logic, and a mask that's compared with 0 asks about any lane.
static Ref on_masks(Decompiler *d, const Uop *op, Ref a, Ref b)
{
    bool is_logic = op->kind >= UOP_AND && op->kind <= UOP_NOT;
    bool is_test = op->kind == UOP_EQ || op->kind == UOP_NE;
    if (!op->uniform || (!is_logic && !is_test) || term_at(d, a)->type != mask_type(d) ||
        (!term_at(d, a)->is_mask && !term_at(d, b)->is_mask))
        return 0;
    Ref bit = term_of_logic(d, mask_logic(d, a));
    Ref other = b ? term_of_logic(d, mask_logic(d, b)) : 0;
    Logic f = term_logic(d, term_op(d, is_test ? UOP_XOR : op->kind, bit, other));
    if (is_logic)
        return term_ballot(d, GIVEN(f, wave_knows(d)));
    return term_of_logic(d, op->kind == UOP_NE ? any_lane(d, f) : NOT(any_lane(d, f)));
}

// DPP asks whether the lane that it reads is on. In whole-quad mode, a neighbour is.
static Ref neighbour_is_on(UopWalk *walk, const Uop *op)
{
    Decompiler *d = walk->d;
    if (op->kind != UOP_NE || d->launch->stage != STAGE_PIXEL || !walk->inst ||
        walk->inst->extension == EXTENSION_NONE || op_of(walk, op, 0)->kind != UOP_AND)
        return 0;
    const Uop *shift = op_of(walk, op_of(walk, op, 0), 0);
    bool is_on = shift->kind == UOP_SHR && op_of(walk, shift, 0)->kind == UOP_FROM_MASK &&
                 GIVEN(d->exec, wave_knows(d)) == d->present &&
                 stays_in_quad(d, arg(walk, shift, 1));
    return is_on ? term_of_logic(d, d->present) : 0;
}

// The median of a value and two constants.
static Ref as_clamp(UopWalk *walk, const Uop *op)
{
    Decompiler *d = walk->d;
    if (!walk->inst || walk->inst->opcode != OP_v_med3_f32 || op_of(walk, op, 0)->kind != UOP_OR ||
        op_of(walk, op, 1)->kind != UOP_FMIN ||
        op_of(walk, op_of(walk, op, 1), 0)->kind != UOP_FMIN)
        return 0;
    const Uop *outer = op_of(walk, op, 1), *inner = op_of(walk, outer, 0);
    Ref x[] = {arg(walk, inner, 0), arg(walk, inner, 1), arg(walk, outer, 1)};
    for (unsigned n = 0; n < 3; n++) {
        Ref a = x[(n + 1) % 3], b = x[(n + 2) % 3];
        uint64_t p, q;
        if (term_is_constant(d, a, &p) && term_is_constant(d, b, &q))
            return f32_from_bits(p) < f32_from_bits(q) ? term_float(d, TERM_CLAMP, x[n], a, b)
                                                       : term_float(d, TERM_CLAMP, x[n], b, a);
    }
    return 0;
}

static Ref chosen(UopWalk *walk, const Uop *op)
{
    Decompiler *d = walk->d;
    Logic f = GIVEN(condition(walk, op, 0), op->uniform ? wave_knows(d) : walk->known);
    if (f <= ALWAYS)
        return arg(walk, op, f ? 1 : 2);
    Ref a = arg(walk, op, 1);
    return term_select(d, f, a, arg(walk, op, 2), false);
}

static Ref pure_value(UopWalk *walk, const Uop *op)
{
    Decompiler *d = walk->d;
    switch (op->kind) {
    case UOP_CONST:
        return term_constant(d, op->type == TYPE_MASK ? mask_type(d) : op->type, op->imm);
    case UOP_CALL: return call_value(walk, op);
    case UOP_SELECT: return as_clamp(walk, op) ?: chosen(walk, op);
    case UOP_TO_MASK:
    case UOP_FROM_MASK: return arg(walk, op, 0);
    default: break;
    }
    Ref known = neighbour_is_on(walk, op);
    if (known)
        return known;
    Ref a = arg(walk, op, 0), b = arg(walk, op, 1);
    return on_masks(d, op, a, b) ?: term_op(d, op->kind, a, b);
}

static Ref compute(UopWalk *walk, const Uop *op)
{
    Decompiler *d = walk->d;
    Ref args[3] = {0};
    switch (op->kind) {
    case UOP_LANE: return term_lane(d);
    case UOP_ACTIVE: return term_of_logic(d, d->exec);
    case UOP_LANE_BIT: return term_of_logic(d, mask_logic(d, arg(walk, op, 0)));
    case UOP_BALLOT: return term_ballot(d, GIVEN(condition(walk, op, 0), wave_knows(d)));
    case UOP_SHUFFLE: args[0] = arg(walk, op, 0); return term_shuffle(d, args[0], arg(walk, op, 1));
    case UOP_GET_VECTOR:
        return read_register(d, SCALAR_COUNT + op->imm,
                             BOTH(walk->known, d->present) ?: walk->known);
    case UOP_GET_SCALAR:
        return op->type == TYPE_MASK ? read_mask(d, op->imm, wave_knows(d))
                                     : read_register(d, op->imm, walk->known);
    default: break;
    }
    if (uop_class(op->kind) == CLASS_PURE)
        return pure_value(walk, op);
    if (uop_class(op->kind) != CLASS_FLOAT) {
        refuse(d, "it indexes registers, or sends values to other lanes");
        return term_constant(d, op->type, 0);
    }
    for (unsigned n = 0; n < op->arg_count; n++)
        args[n] = arg(walk, op, n);
    return term_of_float_op(d, op, args);
}

static Ref value_of(UopWalk *walk, unsigned index)
{
    if (!walk->values[index])
        walk->values[index] = compute(walk, &walk->list->ops.items[index]);
    return walk->values[index];
}

// ---- Memory.

static LaneTerm place_of(UopWalk *walk, const Uop *op, Ref *bytes, Logic *in_range)
{
    Decompiler *d = walk->d;

    LaneTerm place = walk->has_vsharp
                         ? buffer_place(d, walk->inst, walk->accesses, bytes)
                         : address_place(d, op->access.space, arg(walk, op, ACCESS_ADDRESS), bytes);
    walk->accesses += (op->access.bytes + 3) / 4;
    Logic active = walk->has_vsharp ? d->exec : condition(walk, op, ACCESS_ACTIVE);
    bool has_no_limit = op->access.space == SPACE_LDS &&
                        term_equals(d, read_register(d, REG_M0, wave_knows(d)), UINT32_MAX);
    *in_range = walk->has_vsharp || has_no_limit ? ALWAYS : condition(walk, op, ACCESS_IN_RANGE);
    place.when = acting(d, BOTH(active, *in_range));
    *in_range = GIVEN(BOTH(active, *in_range), walk->known);
    return place;
}

static void walk_load(UopWalk *walk, const Uop *op, LaneTerm place, Ref bytes, Logic acts)
{
    Decompiler *d = walk->d;
    const Uop *ops = walk->list->ops.items;
    if (op->access.bytes == 2 && !term_equals(d, term_op_by(d, UOP_AND, bytes, 1), 0))
        refuse(d, "it loads 16 bits from where they may lie in two dwords");
    VEC_EACH (part, &walk->list->ops) {
        if (part != op && (part->kind != UOP_PART || op_of(walk, part, 0) != op))
            continue;
        Ref value =
            add_load(d, place, part == op ? 0 : part->imm, walk->inst->encoding == ENC_SMEM);
        if (op->access.bytes < 4)
            value =
                term_op_by(d, UOP_AND, term_op(d, UOP_SHR, value, term_op_by(d, UOP_SHL, bytes, 3)),
                           low_bits(8 * op->access.bytes));
        walk->values[part - ops] = term_select(d, acts, value, term_number(d, 0), false);
    }
}

// A dword is taken to be aligned, unless the code or the state shows otherwise.
static void check_alignment(Decompiler *d, const LaneTerm *place, Ref bytes, unsigned size,
                            bool drops_bits)
{
    const ShaderResource *resource = &d->resources.items[place->resource];
    const LaneTerm *sum = term_at(d, bytes);
    uint64_t base = 0, added;
    term_evaluate(d, resource->words[0], 0, 0, &base);
    bool is_odd =
        term_is_constant(d, sum->kind == UOP_ADD ? sum->args[1] : bytes, &added) && added % 4;
    if (!drops_bits && (base % 4 || (size < 4 ? resource->kind == BOUND_ANYWHERE : is_odd)))
        refuse(d, "an access may not be aligned to a dword");
}

static void walk_access(UopWalk *walk, const Uop *op)
{
    Decompiler *d = walk->d;
    Ref bytes;
    Logic acts;
    LaneTerm place = place_of(walk, op, &bytes, &acts);
    if (op->access.space != SPACE_LDS || op->access.bytes >= 4)
        check_alignment(d, &place, bytes, op->access.bytes, walk->inst->encoding == ENC_SMEM);
    if (op->kind == UOP_LOAD) {
        walk_load(walk, op, place, bytes, acts);
        return;
    }
    bool swaps_if_equal = op->function && starts_with(op->function->name, "atomic_cmpswap32");
    if (op->access.bytes < 4 || walk->inst->encoding == ENC_SMEM ||
        (op->kind == UOP_ATOMIC && (op->type != TYPE_B32 || !(op->imm || swaps_if_equal)))) {
        refuse(d, "GLSL has no such store or atomic");
        return;
    }
    place.kind = op->kind;
    Ref index = place.args[ARG_INDEX];
    for (unsigned n = 0; n < op->access.bytes / 4U; n++) {
        place.action = op->imm;
        place.args[ARG_INDEX] = term_op_by(d, UOP_ADD, index, n);
        place.args[ARG_DATA] = arg(walk, op, ACCESS_DATA + n);
        place.args[ARG_COMPARED] = swaps_if_equal ? arg(walk, op, ACCESS_DATA + 1) : 0;
        Ref old = add_effect(d, place);
        walk->values[op - walk->list->ops.items] =
            term_select(d, acts, old, term_number(d, 0), false);
    }
}

// ---- The instruction.

static void walk_write(UopWalk *walk, const Uop *op)
{
    Decompiler *d = walk->d;
    Ref value = arg(walk, op, 0);
    if (op->kind == UOP_SET_VECTOR)
        write_register(d, SCALAR_COUNT + op->imm, simplest_of_lane(d, value),
                       walk->has_vsharp ? d->exec : condition(walk, op, 1));
    else if (op->kind != UOP_SET_SCALAR)
        refuse(d, "it indexes registers");
    else if (op_of(walk, op, 0)->type == TYPE_MASK)
        write_mask(d, op->imm, value);
    else
        write_register(d, op->imm, value, ALWAYS);
}

static bool is_bookkeeping(const Uop *op)
{
    return op->kind == UOP_SET_SCALAR && op->imm >= REG_COVERAGE;
}

static Ref walk_ops(UopWalk *walk)
{
    enum { MESSAGE_ALLOCATE = 9 }; // which a merged shader owes the fixed function
    Decompiler *d = walk->d;
    VEC_EACH (op, &walk->list->ops)
        if (uop_class(op->kind) == CLASS_MEMORY && !d->refusal)
            walk_access(walk, op);
    if (d->refusal)
        return 0;
    const Uop *flow = uop_flow(walk->list);
    Ref decider = flow ? arg(walk, flow, 0) : 0;
    VEC_EACH (op, &walk->list->ops) {
        if (op->kind == UOP_EVENT &&
            (walk->inst->opcode != OP_s_sendmsg || (walk->inst->simm16 & 15) != MESSAGE_ALLOCATE))
            refuse(d, "it sends a message or traps");
        bool writes = uop_class(op->kind) == CLASS_WRITE && !is_bookkeeping(op);
        for (unsigned n = 0; writes && n < (walk->has_vsharp ? 1 : op->arg_count); n++)
            arg(walk, op, n);
    }
    VEC_EACH (op, &walk->list->ops)
        if (uop_class(op->kind) == CLASS_WRITE && !is_bookkeeping(op))
            walk_write(walk, op);
    if (flow && flow->kind == UOP_BARRIER)
        add_effect(d, (LaneTerm){UOP_BARRIER, .when = acting(d, d->present)});
    return decider;
}

// Whether all that it reads counts only in the lanes that are on.
static bool keeps_to_own_lane(const UopList *uops)
{
    bool is_masked = false;
    VEC_EACH (op, &uops->ops) {
        if (op->kind == UOP_SHUFFLE)
            return false;
        is_masked |= op->kind == UOP_ACTIVE;
    }
    return is_masked;
}

static void note_export(Decompiler *d, const Inst *inst)
{
    unsigned target = inst->export.target;
    if (d->loop)
        refuse(d, "it exports in a loop");
    if (d->exported[target] && d->packed[target] != inst->export.compressed)
        refuse(d, "it exports to one target in two forms");
    if (target != EXPORT_NULL && inst->export.enable) {
        d->exported[target] = GIVEN(EITHER(d->exported[target], acting(d, d->exec)), ALWAYS);
        d->packed[target] = inst->export.compressed;
        d->export_pcs[target] = d->pc;
    }
    if (inst->export.valid_mask)
        d->survivors = GIVEN(logic_choose(&d->logics, d->path, d->exec, d->survivors), ALWAYS);
}

// Those whose micro-ops spell out what GLSL has a word for.
static bool walk_whole(Decompiler *d, const Inst *inst)
{
    if (inst->encoding == ENC_MIMG) {
        walk_image(d, inst);
    } else if (opcode_has(inst->opcode, OPF_FORMAT)) {
        walk_typed_load(d, inst);
    } else if (inst->encoding == ENC_SMEM && inst->memory.base.dwords == 4 &&
               opcode_has(inst->opcode, OPF_LOAD)) {
        walk_constants_load(d, inst);
    } else if (inst->opcode == OP_v_readfirstlane_b32 && inst->dst.kind == OPERAND_SGPR) {
        Ref value = read_operand(d, &inst->src[0], 0, wave_knows(d));
        if (!term_at(d, value)->uniform)
            value =
                term_add(d, (LaneTerm){TERM_FIRST, TYPE_B32, .when = GIVEN(d->exec, wave_knows(d)),
                                       .imm = d->loop, .args = {value}});
        write_register(d, inst->dst.reg, value, ALWAYS);
    } else if (inst->opcode == (lane_count(d) == 64 ? OP_s_wqm_b64 : OP_s_wqm_b32) &&
               inst->src[0].kind == OPERAND_SGPR && inst->dst.kind == OPERAND_SGPR) {
        Logic lanes = mask_logic(d, read_mask(d, inst->src[0].reg, wave_knows(d)));
        write_register(d, REG_SCC, term_of_logic(d, any_lane(d, lanes)), ALWAYS);
        write_mask(d, inst->dst.reg, term_ballot(d, whole_quads(d, lanes)));
    } else {
        return false;
    }
    return true;
}

Ref walk_instruction(Decompiler *d, const CfgInst *at, uint32_t mode)
{
    const Inst inst = machine_lifted(d->machine, at->address, mode)->inst;
    UopList uops = cfg_uops(&d->cfg, at);
    const Uop *flow = uop_flow(&uops);
    d->pc = program_pc(d->launch->program, at->address);
    if (flow && flow->kind == UOP_UNSUPPORTED)
        return refuse(d, "wavestep can't run this instruction");
    if (inst.opcode == OP_exp)
        note_export(d, &inst);
    if (walk_whole(d, &inst))
        return 0;
    bool has_vsharp = inst.encoding == ENC_MUBUF || inst.encoding == ENC_MTBUF ||
                      (inst.encoding == ENC_SMEM && inst.memory.base.dwords == 4);
    UopWalk walk = {.d = d,
                    &uops,
                    &inst,
                    alloc_zeroed(uops.ops.count + 1, sizeof(Ref)),
                    keeps_to_own_lane(&uops) ? lane_knows(d) : wave_knows(d),
                    has_vsharp};
    walk.known = walk.known ?: wave_knows(d);
    Ref decider = walk_ops(&walk);
    free(walk.values);
    return decider;
}
