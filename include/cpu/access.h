// What an executed op did to memory or registers.
#pragma once

#include "base/bits.h"
#include "cpu/machine.h"

// The lanes that were active and in range. A uniform op acts once, as lane 0.
static inline uint64_t step_acting_lanes(const Step *step, const Uop *op)
{
    const UopList *uops = &step->lifted->uops;
    return step_lanes(step, uop_arg(uops, op, ACCESS_ACTIVE)) &
           step_lanes(step, uop_arg(uops, op, ACCESS_IN_RANGE)) &
           low_bits(op->uniform ? 1 : uops->wave_size);
}

// What an op of CLASS_READ or CLASS_WRITE named. An index may take it past the last register.
static inline Location step_registers(const Step *step, const Uop *op)
{
    const UopList *uops = &step->lifted->uops;
    bool writes = uop_class(op->kind) == CLASS_WRITE;
    bool is_vector = op->kind == UOP_GET_VECTOR || op->kind == UOP_GET_VECTOR_AT ||
                     op->kind == UOP_SET_VECTOR || op->kind == UOP_SET_VECTOR_AT;
    uint64_t reg = op->imm;
    if (op->arg_count > (writes ? 1 + is_vector : 0))
        reg += step_value(step, uop_arg(uops, op, op->arg_count - 1), 0);
    UopType type = writes ? uops->ops.items[uop_arg(uops, op, 0)].type : op->type;
    return (Location){is_vector ? IN_VECTOR : IN_SCALAR, reg, (uop_width(uops, type) + 31) / 32};
}
