// Works back from a run's stores, exports and branches to the lanes in which each value mattered.
#include "record.h"

static uint64_t lanes_of(const Recording *recording, uint32_t op, unsigned n)
{
    return recording->ops.items[op_arg(recording, op, n)].value;
}

// Those in which an op is itself an effect.
static uint64_t own_lanes(const Recording *recording, uint32_t number, const Uop *op)
{
    switch (op->kind) {
    case UOP_STORE:
    case UOP_ATOMIC:
        return lanes_of(recording, number, ACCESS_ACTIVE) &
               lanes_of(recording, number, ACCESS_IN_RANGE);
    case UOP_SET_VECTOR: return op->imm >= REG_EXPORT ? lanes_of(recording, number, 1) : 0;
    case UOP_SET_SCALAR: return op->imm > REG_SCC ? UINT64_MAX : 0;
    case UOP_SET_SCALAR_AT:
    case UOP_SET_VECTOR_AT: return UINT64_MAX;
    default: return uop_class(op->kind) >= CLASS_EVENT ? UINT64_MAX : 0;
    }
}

// Those in which argument `n` is what the op's value depends on.
static uint64_t passed_lanes(const Recording *recording, uint32_t number, const Uop *op, unsigned n)
{
    const uint64_t *sides = recording->ops.items[number].sides;
    switch (op->kind) {
    case UOP_SET_VECTOR: return n ? UINT64_MAX : lanes_of(recording, number, 1);
    case UOP_SELECT: return !n ? UINT64_MAX : lanes_of(recording, number, 0) ^ (n == 2 ? ~0ULL : 0);
    case UOP_FMUL:
    case UOP_FMA:
    case UOP_FMAD: return n < 2 ? ~sides[!n] : UINT64_MAX;
    case UOP_UMIN:
    case UOP_SMIN:
    case UOP_FMIN: return ~sides[!n];
    case UOP_UMAX:
    case UOP_SMAX:
    case UOP_FMAX: return ~sides[n];
    case UOP_CALL: return ~(sides[0] | sides[1]);
    default: return UINT64_MAX;
    }
}

// A mask keeps its lanes apart while it's moved about. Any other scalar matters to all of them.
static bool mixes_lanes(const Uop *op)
{
    if (op->kind == UOP_SHUFFLE || op->kind == UOP_SCATTER)
        return true;
    return op->uniform && op->type != TYPE_MASK && op->kind != UOP_SET_SCALAR &&
           op->kind != UOP_GET_SCALAR && op->kind != UOP_FROM_MASK;
}

void recording_find_live(Recording *recording)
{
    RecordedOp *ops = recording->ops.items;
    for (uint32_t number = recording->ops.count; number--;) {
        const RecordedStep *step = op_step(recording, number);
        const UopList *uops = &step->lifted->uops;
        const Uop *op = &uops->ops.items[number - step->first_op];
        uint64_t live = ops[number].live |= own_lanes(recording, number, op);
        if (!live)
            continue;
        live = mixes_lanes(op) ? UINT64_MAX : live;
        for (unsigned n = 0; n < op->arg_count; n++)
            ops[step->first_op + uop_arg(uops, op, n)].live |=
                live & passed_lanes(recording, number, op, n);
        if (op->kind == UOP_SET_VECTOR)
            live &= ~lanes_of(recording, number, 1);
        for (unsigned i = 0; i < 2; i++)
            if (ops[number].source[i] != NO_OP)
                ops[ops[number].source[i]].live |= live;
    }
}
