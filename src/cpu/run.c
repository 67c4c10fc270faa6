// Running a machine until something in the plan stops it.
#include "base/progress.h"
#include "plain.h"

enum { STEPS_PER_TICK = 1024 };

typedef struct {
    Core *core;
    const RunPlan *plan;
    uint64_t first_step;
    Stop stop;
    Error *error;
} Run;

// Returns false, for `return stop_for(...)`.
static bool stop_for(Run *run, unsigned reason, size_t index)
{
    run->stop.reason = reason;
    run->stop.index = index;
    return false;
}

static void announce_waves(const Run *run)
{
    const Machine *machine = &run->core->machine;
    for (size_t i = 0; i < run->plan->observer_count; i++) {
        const Observer *observer = &run->plan->observers[i];
        for (unsigned wave = 0; observer->start_wave && wave < machine->wave_count; wave++)
            observer->start_wave(observer->context, machine, &machine->waves[wave]);
    }
}

static bool pass_points(Run *run)
{
    Core *core = run->core;
    for (size_t i = 0; i < run->plan->point_count && core->machine.step != run->first_step; i++) {
        const StopPoint *point = &run->plan->points[i];
        if (point->address == current_wave(core)->address &&
            (!point->condition || plain_test(core->plain, point->condition)))
            return stop_for(run, STOP_POINT, i);
    }
    return true;
}

static bool tell_before(Run *run, const Step *step)
{
    for (size_t i = 0; i < run->plan->observer_count; i++) {
        const Observer *observer = &run->plan->observers[i];
        if (observer->before &&
            !observer->before(observer->context, step->machine, step->wave, step->lifted))
            return stop_for(run, STOP_OBSERVER, i);
    }
    return true;
}

// Every observer sees the step, even if an earlier one wants to stop.
static bool tell_after(Run *run, const Step *step)
{
    bool going = true;
    for (size_t i = 0; i < run->plan->observer_count; i++) {
        const Observer *observer = &run->plan->observers[i];
        if (observer->after && !observer->after(observer->context, step) && going)
            going = stop_for(run, STOP_OBSERVER, i);
    }
    return going;
}

static bool step_carefully(Run *run)
{
    Core *core = run->core;
    Machine *machine = &core->machine;
    const Wave *wave = current_wave(core);
    if (!pass_points(run))
        return false;
    if (machine->step == core->progress.group_start)
        announce_waves(run);
    const Cached *cached = code_at(core, wave->address, wave->scalar[REG_MODE]);
    if (!cached) {
        fault_no_code(core, run->error);
        return stop_for(run, STOP_FAULT, 0);
    }
    Step step = {machine->step,
                 machine,
                 wave,
                 &cached->lifted,
                 wave_pair(wave, REG_EXEC),
                 plain_values(core->plain)};
    TurnEnd end;
    if (!tell_before(run, &step))
        return false;
    if (!plain_execute(core->plain, step.lifted, &end, run->error))
        return stop_for(run, STOP_FAULT, 0);
    run->stop.wave = machine->turn;
    bool going = tell_after(run, &step);
    schedule_advance(core, 1, end);
    const Watch *changed = plain_watch(core->plain, run->plan->watches, run->plan->watch_count);
    return changed ? stop_for(run, STOP_WATCH, changed - run->plan->watches) : going;
}

Stop machine_run(Machine *machine, const RunPlan *plan, Error *error)
{
    Core *core = core_of(machine);
    Run run = {core, plan, machine->step, {STOP_REACHED, 0, machine->turn}, error};
    plain_watch(core->plain, plan->watches, plan->watch_count);
    while (!machine->finished && machine->step < plan->until_step) {
        if (machine->step % STEPS_PER_TICK == 0) {
            history_note(core);
            if (!progress_tick("running", machine->group_index, core->group_count, error)) {
                stop_for(&run, STOP_INTERRUPTED, 0);
                return run.stop;
            }
        }
        if (!step_carefully(&run))
            return run.stop;
    }
    stop_for(&run, machine->finished ? STOP_FINISHED : STOP_REACHED, 0);
    return run.stop;
}
