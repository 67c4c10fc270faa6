// Running a machine until something in the plan stops it.
#include "base/progress.h"
#include "plain.h"
#include "stretch.h"

// Work is counted in compiled steps. A careful step takes longer, and a plain one far longer.
enum { WORK_PER_TICK = 8192, CAREFUL_WORK = 8, PLAIN_WORK = 256 };

typedef struct {
    Core *core;
    const RunPlan *plan;
    uint64_t first_step;
    uint64_t work; // since the last tick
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

static const Lifted *replace(const Run *run, const Lifted *lifted)
{
    for (size_t i = 0; i < run->plan->observer_count; i++)
        if (run->plan->observers[i].replace)
            lifted = run->plan->observers[i].replace(run->plan->observers[i].context, lifted);
    return lifted;
}

static bool step_carefully(Run *run)
{
    Core *core = run->core;
    Machine *machine = &core->machine;
    const Wave *wave = current_wave(core);
    if (!pass_points(run))
        return false;
    Cached *cached = code_at(core, wave->address, wave->scalar[REG_MODE]);
    if (!cached) {
        fault_no_code(core, run->error);
        return stop_for(run, STOP_FAULT, 0);
    }
    struct StepValues values;
    const Lifted *lifted = replace(run, &cached->lifted);
    if (lifted != &cached->lifted)
        code_note_writes(&core->written, &lifted->uops);
    Step step = {machine->step, machine, wave, lifted, wave_pair(wave, REG_EXEC), &values};
    if (!tell_before(run, &step))
        return false;
    TurnEnd end;

    run->work += CAREFUL_WORK;
    if (lifted != &cached->lifted || !engine_step(core->engine, cached, &end, &values)) {
        run->work += PLAIN_WORK;
        if (!plain_execute(core->plain, step.lifted, &end, &values, run->error))
            return stop_for(run, STOP_FAULT, 0);
        run->stop.watches = plain_watch(core->plain, run->plan->watches, run->plan->watch_count);
    }
    run->stop.wave = machine->turn;
    bool going = tell_after(run, &step);
    schedule_advance(core, 1, end);

    return run->stop.watches ? stop_for(run, STOP_WATCH, __builtin_ctzll(run->stop.watches))
                             : going;
}

// False if the next step has to be a careful one.
static bool step_quickly(Run *run)
{
    Core *core = run->core;
    Machine *machine = &core->machine;
    Stretches *stretches = core->engine->stretches;
    const Wave *wave = current_wave(core);
    if (stretches && !may_be_skimmed(code_at(core, wave->address, wave->scalar[REG_MODE])))
        return false;
    uint64_t budget = MIN(run->plan->until_step - machine->step, machine_turn_steps(machine));
    TurnEnd end;
    uint64_t steps = stretches ? stretches_run(stretches, budget, WORK_PER_TICK, &end)
                               : engine_run(core->engine, MIN(budget, WORK_PER_TICK), &end);
    if (!steps)
        return false;
    run->stop.wave = machine->turn;
    run->work += steps;
    schedule_advance(core, steps, end);
    return !stretches || end != TURN_GOES_ON || steps >= MIN(budget, WORK_PER_TICK);
}

static bool tick(Run *run)
{
    Core *core = run->core;
    run->work = 0;
    history_note(core);
    uint64_t groups = core->group_count > 1 ? core->group_count : 0;
    return progress_tick("running", core->machine.group_index, groups, run->error) ||
           stop_for(run, STOP_INTERRUPTED, 0);
}

static bool sees_every_step(const RunPlan *plan)
{
    for (size_t i = 0; i < plan->observer_count; i++)
        if ((plan->observers[i].before || plan->observers[i].after || plan->observers[i].replace) &&
            !plan->observers[i].selective)
            return true;
    return false;
}

Stop machine_run(Machine *machine, const RunPlan *plan, Error *error)
{
    Core *core = core_of(machine);
    Run run = {core, plan, machine->step, WORK_PER_TICK, {.wave = machine->turn}, error};
    bool observed = sees_every_step(plan) && !core->engine->stretches;
    plain_watch(core->plain, plan->watches, plan->watch_count);
    engine_follow(core->engine, plan);
    while (!machine->finished && machine->step < plan->until_step) {
        if (run.work >= WORK_PER_TICK && !tick(&run))
            return run.stop;
        if (machine->step == core->progress.group_start)
            announce_waves(&run);
        if ((observed || !step_quickly(&run)) && !step_carefully(&run))
            return run.stop;
    }
    stop_for(&run, machine->finished ? STOP_FINISHED : STOP_REACHED, 0);
    return run.stop;
}

Stop machine_skim(Machine *machine, uint64_t until_step, const Observer *observer,
                  const Skimmer *skimmer, Error *error)
{
    Engine *engine = core_of(machine)->engine;
    Stretches stretches = {.engine = engine, .skimmer = skimmer, .context = observer->context};
    engine->stretches = engine->handlers ? &stretches : NULL;
    Stop stop = machine_run(
        machine, &(RunPlan){until_step, .observers = observer, .observer_count = 1}, error);
    stretches_forget(&stretches);
    engine->stretches = NULL;
    return stop;
}
