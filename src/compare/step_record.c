// Keeps one step of the interpreter's for a close look.
#include "compare/divergence.h"

static void keep_wave(Wave **copy, const Wave *wave)
{
    if (!*copy)
        *copy = aligned_alloc(_Alignof(Wave), sizeof(Wave));
    if (!*copy)
        abort();
    **copy = *wave;
}

static void keep_instruction(Witness *witness, const Lifted *lifted)
{
    UopList *uops = &witness->uops;
    uops->ops.count = uops->args.count = 0;
    uops->wave_size = witness->launch->program->target.wave_size;
    witness->inst = lifted ? lifted->inst : (Inst){0};
    if (!lifted)
        return;
    VEC_APPEND(&uops->ops, lifted->uops.ops.items, lifted->uops.ops.count);
    VEC_APPEND(&uops->args, lifted->uops.args.items, lifted->uops.args.count);
}

static bool keep_values(void *context, const Step *step)
{
    Witness *witness = context;
    keep_wave(&witness->after, step->wave);
    const UopList *uops = &witness->uops;
    for (unsigned op = 0; op < uops->ops.count; op++) {
        bool has_value = uops->ops.items[op].type != TYPE_VOID;
        for (unsigned lane = 0; lane < MAX_LANES; lane++)
            VEC_PUSH(&witness->values,
                     has_value && lane < uops->wave_size ? step_value(step, op, lane) : 0);
    }
    return true;
}

bool witness_step(Witness *witness, Machine *machine, Error *error)
{
    const Wave *wave = &machine->waves[machine->turn];
    witness->step = machine->step;
    witness->launch = machine->launch;
    witness->values.count = 0;
    keep_wave(&witness->before, wave);
    keep_instruction(
        witness, machine_lifted(machine, wave->address, wave->scalar[REG_MODE] & LIFT_MODE_BITS));

    Observer observer = {.after = keep_values, .context = witness};
    RunPlan plan = {.until_step = machine->step + 1, .observers = &observer, .observer_count = 1};
    Stop stop = machine_run(machine, &plan, error);
    witness->faulted = stop.reason == STOP_FAULT;
    if (witness->faulted)
        keep_wave(&witness->after, witness->before);
    return !witness->faulted && stop.reason != STOP_INTERRUPTED;
}

void witness_free(Witness *witness)
{
    free(witness->before);
    free(witness->after);
    uop_list_free(&witness->uops);
    VEC_FREE(&witness->values);
    *witness = (Witness){0};
}

Outcome outcome_of_turn(TurnEnd end)
{
    return end == TURN_ENDED        ? OUTCOME_ENDED
           : end == TURN_AT_BARRIER ? OUTCOME_AT_BARRIER
                                    : OUTCOME_GOES_ON;
}

Outcome witness_outcome(const Witness *witness)
{
    if (witness->faulted)
        return OUTCOME_FAULTED;
    const Uop *flow = uop_flow(&witness->uops);
    return flow && flow->kind == UOP_END       ? OUTCOME_ENDED
           : flow && flow->kind == UOP_BARRIER ? OUTCOME_AT_BARRIER
                                               : OUTCOME_GOES_ON;
}
