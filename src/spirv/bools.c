// The `bool` lowering: a mask is this lane's bit and nothing more.
//
// Each SGPR pair has a bool beside its number, and the opcode decides which is meant. A 64-bit move
// or logic operation could mean either, so it works on both. A compare sets only the bool, any
// other write only the number, and EXEC is only a bool. Whatever reads the other one gets a stale
// value.
#include "spirv/lower.h"

static SpvId *number_of(Emitter *e, const Uop *op)
{
    return &e->state->numbers.items[op_index(e, op)];
}

static SpvId bit_variable(Emitter *e, unsigned reg)
{
    if (reg == REG_EXEC)
        return exec_bit_variable(e);
    SpvId *variable = &e->state->bits[reg];
    if (*variable)
        return *variable;
    Text name = {0};
    if (reg == REG_VCC)
        text_add(&name, "vcc");
    else
        scalar_name(e->options.target.arch, reg, &name);
    text_add(&name, "_bit");
    return *variable = register_variable(e, e->w->bool_type, &name);
}

void start_bool(Emitter *e, unsigned reg)
{
    if (e->state->bits[reg])
        spv_store(e->w, e->state->bits[reg], lane_bit_of(e, load_mask(e, reg)));
}

SpvId mask_bit(Emitter *e, unsigned reg)
{
    return e->state->bits[reg] ? spv_load(e->w, e->w->bool_type, e->state->bits[reg])
                               : lane_bit_of(e, load_mask(e, reg));
}

static SpvId read_bool(Emitter *e, const Uop *op)
{
    unsigned reg = op->imm;
    use_scalars(e, reg, TYPE_MASK, REGISTER_READ);
    if (reg != REG_EXEC)
        *number_of(e, op) = load_mask(e, reg);
    if (reg != REG_EXEC && e->options.lockstep)
        return lockstep_bit(e, reg, *number_of(e, op));
    return spv_load(e->w, e->w->bool_type, bit_variable(e, reg));
}

static void write_bool(Emitter *e, const Uop *op)
{
    unsigned reg = op->imm;
    SpvId bit = emit_arg(e, op, 0), number = reg == REG_EXEC ? 0 : *number_of(e, arg_op(e, op, 0));
    if (e->options.lockstep) {
        lockstep_write_bool(e, reg, bit, number);
        return;
    }
    mark(e, reg == REG_EXEC ? COLUMN_MASK : COLUMN_OPERATION);
    spv_store(e->w, bit_variable(e, reg), bit);
    if (number)
        write_scalar(e, reg, TYPE_MASK, number);
}

// Logic, EQ, NE and SELECT.
static SpvId combine(Emitter *e, const Uop *op)
{
    SpvId bits[3] = {0}, numbers[3] = {0};
    bool has_numbers = true;
    for (unsigned n = 0; n < op->arg_count; n++) {
        const Uop *arg = arg_op(e, op, n);
        bits[n] = emit_arg(e, op, n);
        numbers[n] = arg->type == TYPE_MASK ? *number_of(e, arg) : bits[n];
        has_numbers = has_numbers && numbers[n];
    }
    if (has_numbers && op->type == TYPE_MASK)
        *number_of(e, op) = spell(e, op->kind, false, mask_number_type(e), numbers, op->arg_count);
    else if (has_numbers && e->options.lockstep)
        *number_of(e, op) = compare_masks(e, op->kind == UOP_EQ, numbers[0], numbers[1]);
    if (op->type == TYPE_BOOL && bits[1] == spv_bool(e->w, false))
        return op->kind == UOP_EQ ? spv_not(e->w, bits[0]) : bits[0];
    return spell(e, op->kind, true, e->w->bool_type, bits, op->arg_count);
}

bool involves_mask(const Emitter *e, const Uop *op)
{
    return op->type == TYPE_MASK || (op->arg_count && arg_op(e, op, 0)->type == TYPE_MASK);
}

SpvId lower_bool(Emitter *e, const Uop *op)
{
    SpvId *number = number_of(e, op);
    *number = 0;
    switch (op->kind) {
    case UOP_CONST:
        *number = mask_constant(e, op->imm);
        return spv_bool(e->w, op->imm == UINT64_MAX);
    case UOP_TO_MASK:
        *number = mask_from_number(e, emit_arg(e, op, 0));
        return spv_bool(e->w, false);
    case UOP_FROM_MASK: {
        // Lane instructions find the active lanes by asking the host's subgroup.
        SpvId known = *number_of(e, arg_op(e, op, 0));
        return mask_to_number(e, known ? known : partial_ballot(e, emit_arg(e, op, 0)));
    }
    case UOP_BALLOT:
    case UOP_LANE_BIT: return emit_arg(e, op, 0);
    case UOP_GET_SCALAR: return read_bool(e, op);
    case UOP_SET_SCALAR: write_bool(e, op); return 0;
    default: return combine(e, op);
    }
}
