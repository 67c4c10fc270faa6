// Finds the registers that hold an instruction's operands and results.
#include "operands.h"

#include "base/bits.h"

const Uop *writer_of(const StepRecord *record, Location reg)
{
    const UopList *uops = &record->uops;
    VEC_EACH (op, &uops->ops) {
        if (uop_class(op->kind) != CLASS_WRITE)
            continue;
        bool writes_vector = op->kind == UOP_SET_VECTOR || op->kind == UOP_SET_VECTOR_AT;
        unsigned first = op->imm;
        if (op->kind == UOP_SET_SCALAR_AT || op->kind == UOP_SET_VECTOR_AT)
            first += step_record_value(record, uop_arg(uops, op, op->arg_count - 1), 0);
        bool is_pair = uop_width(uops, uops->ops.items[uop_arg(uops, op, 0)].type) == 64;
        if (locations_overlap(register_location(writes_vector, first, 1 + is_pair), reg))
            return op;
    }
    return NULL;
}

static ValueStyle show_of(OperandType type)
{
    switch (type) {
    case T_F16: return VALUE_F16;
    case T_F32: return VALUE_F32;
    case T_F64: return VALUE_F64;
    case T_2F16: return VALUE_2F16;
    case T_MASK: return VALUE_MASK;
    default: return VALUE_INTEGER;
    }
}

Location location_of_operand(const Operand *operand, ValueStyle *show)
{
    OperandType type = operand->type;
    bool is_register = operand->kind == OPERAND_SGPR || operand->kind == OPERAND_VGPR;
    bool is_one_value =
        operand->dwords == 1 || type == T_MASK || type == T_F64 || type == T_U64 || type == T_I64;
    *show = show_of(type);
    return register_location(operand->kind == OPERAND_VGPR, operand->reg,
                             is_register && is_one_value ? operand->dwords : 0);
}

Location location_of_result(const StepRecord *record, Location reg, ValueStyle *show)
{
    const Inst *inst = &record->inst;
    Location masks[] = {register_location(false, REG_EXEC, record->uops.wave_size / 32),
                        register_location(false, REG_VCC, record->uops.wave_size / 32)};
    *show = VALUE_MASK;
    if (locations_overlap(masks[0], reg))
        return masks[0];
    if (reg.in == IN_SCALAR && reg.first >= REG_COVERAGE && reg.first < REG_ATTRIBUTE)
        return register_location(false, reg.first & ~1U, masks[0].count);
    const Operand *results[] = {&inst->dst, &inst->sdst};
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        Location at = location_of_operand(results[i], show);
        if (locations_overlap(at, reg))
            return at;
    }
    *show = locations_overlap(masks[1], reg) ? VALUE_MASK : VALUE_INTEGER;
    if (*show == VALUE_MASK)
        return masks[1];
    if (reg.in == IN_VECTOR &&
        (reg.first >= REG_EXPORT || image_opcode_has(inst->opcode, IMG_SAMPLER)))
        *show = inst->export.compressed || inst->image.d16 ? VALUE_2F16 : VALUE_F32;
    return reg;
}
