// Works an instruction out again as a processor with other floating-point habits would.
#include "base/bits.h"
#include "cause.h"
#include "operands.h"

static uint64_t evaluate(const UopList *list, Uop op, const uint64_t *args, unsigned habits);

static uint64_t evaluate_call(const UopList *function, const uint64_t *params, unsigned habits)
{
    uint64_t *values = alloc_zeroed(function->ops.count, sizeof *values);
    for (size_t i = 0; i < function->ops.count; i++) {
        const Uop *op = &function->ops.items[i];
        uint64_t args[UOP_MAX_PARAMS] = {0};
        for (unsigned n = 0; n < op->arg_count; n++)
            args[n] = values[uop_arg(function, op, n)];
        values[i] = op->kind == UOP_PARAM ? params[op->imm] : evaluate(function, *op, args, habits);
    }
    uint64_t result = values[function->result];
    free(values);
    return result;
}

static uint64_t evaluate(const UopList *list, Uop op, const uint64_t *args, unsigned habits)
{
    if (op.kind == UOP_CALL)
        return evaluate_call(op.function, args, habits);
    if (uop_class(op.kind) != CLASS_FLOAT || op.mode.native)
        return uop_evaluate(list, &op, args);
    if (op.kind == UOP_FMA && habits & HABIT_UNFUSES)
        op.kind = UOP_FMAD;
    else if (op.kind == UOP_FMAD && habits & HABIT_FUSES)
        op.kind = UOP_FMA;
    if (habits & (HABIT_FLUSHES | HABIT_KEEPS))
        op.mode.flush_in = op.mode.flush_out = !!(habits & HABIT_FLUSHES);
    if (habits & (HABIT_ROUNDS_EVEN | HABIT_TRUNCATES))
        op.mode.round = habits & HABIT_TRUNCATES ? ROUND_ZERO : ROUND_EVEN;
    return uop_evaluate(list, &op, args);
}

typedef uint64_t Lanes[MAX_LANES];

// What was read from registers, memory or other lanes stays as the step record has it.
static void evaluate_op(const UopList *uops, unsigned index, unsigned habits, Lanes *values)
{
    const Uop *op = &uops->ops.items[index];
    UopClass class = uop_class(op->kind);
    uint64_t ballot = 0;
    for (unsigned lane = 0; op->kind == UOP_BALLOT && lane < uops->wave_size; lane++)
        ballot |= values[uop_arg(uops, op, 0)][lane] << lane;
    for (unsigned lane = 0; lane < uops->wave_size; lane++) {
        if (op->kind == UOP_BALLOT)
            values[index][lane] = ballot;
        if ((class != CLASS_PURE && class != CLASS_FLOAT) || op->kind == UOP_PART)
            continue;
        uint64_t args[UOP_MAX_PARAMS] = {0};
        for (unsigned n = 0; n < op->arg_count; n++)
            args[n] = values[uop_arg(uops, op, n)][lane];
        values[index][lane] = evaluate(uops, *op, args, habits);
    }
}

bool what_if(const StepRecord *record, Location at, unsigned habits, uint64_t results[MAX_LANES])
{
    const UopList *uops = &record->uops;
    const Uop *low = writer_of(record, (Location){at.in, at.first, 1});
    const Uop *high = writer_of(record, (Location){at.in, at.first + at.count - 1, 1});
    if (!low || !high)
        return false;
    Lanes *values = alloc_copy(record->values.items, uops->ops.count * sizeof(Lanes));
    for (unsigned op = 0; op < uops->ops.count; op++)
        evaluate_op(uops, op, habits, values);
    for (unsigned lane = 0; lane < MAX_LANES; lane++) {
        results[lane] = values[uop_arg(uops, low, 0)][lane];
        if (high != low)
            results[lane] |= values[uop_arg(uops, high, 0)][lane] << 32;
    }
    free(values);
    return true;
}
