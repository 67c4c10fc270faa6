// Keeps one step of the interpreter's for a close look.
#include "cause.h"

static void keep_wave(Wave **copy, const Wave *wave)
{
    if (!*copy)
        *copy = aligned_alloc(_Alignof(Wave), sizeof(Wave));
    if (!*copy)
        abort();
    **copy = *wave;
}

static void keep_instruction(StepRecord *record, const Lifted *lifted)
{
    UopList *uops = &record->uops;
    uops->ops.count = uops->args.count = 0;
    uops->wave_size = record->launch->program->target.wave_size;
    record->inst = lifted ? lifted->inst : (Inst){0};
    if (!lifted)
        return;
    VEC_APPEND(&uops->ops, lifted->uops.ops.items, lifted->uops.ops.count);
    VEC_APPEND(&uops->args, lifted->uops.args.items, lifted->uops.args.count);
}

static bool keep_values(void *context, const Step *step)
{
    StepRecord *record = context;
    keep_wave(&record->after, step->wave);
    const UopList *uops = &record->uops;
    for (unsigned op = 0; op < uops->ops.count; op++) {
        bool has_value = uops->ops.items[op].type != TYPE_VOID;
        for (unsigned lane = 0; lane < MAX_LANES; lane++)
            VEC_PUSH(&record->values,
                     has_value && lane < uops->wave_size ? step_value(step, op, lane) : 0);
    }
    return true;
}

bool step_record_step(StepRecord *record, Machine *machine, Error *error)
{
    const Wave *wave = &machine->waves[machine->turn];
    record->step = machine->step;
    record->launch = machine->launch;
    record->values.count = 0;
    keep_wave(&record->before, wave);
    const Lifted *lifted =
        machine_lifted(machine, wave->address, wave->scalar[REG_MODE] & LIFT_MODE_BITS);
    keep_instruction(record, lifted);
    waivers_free(record);
    if (lifted)
        waivers_try(record, machine, lifted);

    Observer observer = {.after = keep_values, .context = record};
    RunPlan plan = {.until_step = machine->step + 1, .observers = &observer, .observer_count = 1};
    Stop stop = machine_run(machine, &plan, error);
    record->faulted = stop.reason == STOP_FAULT;
    if (record->faulted)
        keep_wave(&record->after, record->before);
    return !record->faulted && stop.reason != STOP_INTERRUPTED;
}

void step_record_free(StepRecord *record)
{
    free(record->before);
    free(record->after);
    uop_list_free(&record->uops);
    VEC_FREE(&record->values);
    waivers_free(record);
    *record = (StepRecord){0};
}

Outcome outcome_of_turn(TurnEnd end)
{
    return end == TURN_ENDED        ? OUTCOME_ENDED
           : end == TURN_AT_BARRIER ? OUTCOME_AT_BARRIER
                                    : OUTCOME_GOES_ON;
}

Outcome step_record_outcome(const StepRecord *record)
{
    if (record->faulted)
        return OUTCOME_FAULTED;
    const Uop *flow = uop_flow(&record->uops);
    return flow && flow->kind == UOP_END       ? OUTCOME_ENDED
           : flow && flow->kind == UOP_BARRIER ? OUTCOME_AT_BARRIER
                                               : OUTCOME_GOES_ON;
}
