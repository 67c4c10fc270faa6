// Going backwards: return to a checkpoint, then run forwards again.
//
// A checkpoint is a snapshot and an undo log of the pages written between it and the next. They're
// taken by the clock, since what matters is how long a re-run takes; the states that they hold
// don't depend on it. Old ones are thinned out, so that the gaps grow with distance from now.
#include "base/bits.h"
#include "base/limits.h"
#include "base/progress.h"
#include "core.h"

// Between checkpoints. Saving a page takes a microsecond or two, so a run that writes many gets
// longer: what it loses then stays near a tenth, while going back still seems immediate.
#define LEAST_SECONDS 0.008
#define MOST_SECONDS 0.032
#define SECONDS_FOR_A_PAGE 30e-6
#define HISTORY_BYTES (160 * MIB)

enum {
    MAX_CHECKPOINTS = 256,
    RUN_UP_STEPS = 2048, // a seek leaves a checkpoint about this far back, for the next one
};

typedef struct {
    Snapshot snapshot;
    UndoLog undo;
} Checkpoint;

typedef struct History {
    VEC(Checkpoint) checkpoints; // by step, none later than the machine
    double due;
} History;

void machine_keep_history(Machine *machine)
{
    Core *core = core_of(machine);
    if (!core->history)
        core->history = NEW(History);
}

// Memory must not be logging to any checkpoint.
static void remove_checkpoint(History *history, size_t index)
{
    Checkpoint *checkpoint = &history->checkpoints.items[index];
    if (index > 0)
        undo_merge(&checkpoint[-1].undo, &checkpoint->undo);
    undo_free(&checkpoint->undo);
    snapshot_free(&checkpoint->snapshot);
    VEC_REMOVE(&history->checkpoints, index);
}

void history_forget(Core *core)
{
    memory_log_to(core->machine.memory, NULL);
    while (core->history && core->history->checkpoints.count)
        remove_checkpoint(core->history, 0);
}

void history_free(Core *core)
{
    history_forget(core);
    if (core->history)
        VEC_FREE(&core->history->checkpoints);
    free(core->history);
}

static size_t checkpoint_bytes(const Checkpoint *checkpoint)
{
    return checkpoint->snapshot.group.bytes.capacity + checkpoint->snapshot.gds.capacity +
           checkpoint->undo.count * PAGE_BYTES;
}

static size_t history_bytes(const History *history)
{
    size_t bytes = 0;
    VEC_EACH (checkpoint, &history->checkpoints)
        bytes += checkpoint_bytes(checkpoint);
    return bytes;
}

// The checkpoint whose loss leaves the smallest gap for its distance from `now`.
static size_t least_missed(const History *history, uint64_t now)
{
    const Checkpoint *all = history->checkpoints.items;
    size_t count = history->checkpoints.count, best = 0;
    double best_loss = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t before = i ? all[i - 1].snapshot.step : 0;
        uint64_t after = i + 1 < count ? all[i + 1].snapshot.step : now;
        double loss = (double)(after - before) / (double)(now - after + 1);
        if (i == 0 || loss < best_loss) {
            best = i;
            best_loss = loss;
        }
    }
    return best;
}

// Merging logs frees only the pages that they share. Where that's few, the oldest must go.
static void make_room(History *history, uint64_t now)
{
    if (history->checkpoints.count >= MAX_CHECKPOINTS)
        remove_checkpoint(history, least_missed(history, now));
    bool merging_helps = true;
    for (size_t bytes; (bytes = history_bytes(history)) > HISTORY_BYTES;) {
        size_t index = merging_helps ? least_missed(history, now) : 0;
        size_t own = checkpoint_bytes(&history->checkpoints.items[index]);
        remove_checkpoint(history, index);
        merging_helps = merging_helps && bytes - history_bytes(history) >= own / 4;
    }
}

static void take_checkpoint(Core *core)
{
    History *history = core->history;
    Machine *machine = &core->machine;
    size_t pages = history->checkpoints.count ? VEC_LAST(&history->checkpoints).undo.count : 0;
    double seconds = MAX(LEAST_SECONDS, (double)pages * SECONDS_FOR_A_PAGE);
    history->due = clock_seconds() + MIN(seconds, MOST_SECONDS);
    if (history->checkpoints.count &&
        VEC_LAST(&history->checkpoints).snapshot.step == machine->step)
        return;
    memory_log_to(machine->memory, NULL);
    make_room(history, machine->step);
    VEC_PUSH(&history->checkpoints, (Checkpoint){0});
    snapshot_take(core, &VEC_LAST(&history->checkpoints).snapshot);
    memory_log_to(machine->memory, &VEC_LAST(&history->checkpoints).undo);
}

void history_note(Core *core)
{
    if (core->history && clock_seconds() >= core->history->due)
        take_checkpoint(core);
}

// Goes back to the last checkpoint at or before `step`, or else to the start.
static void rewind_to(Core *core, uint64_t step)
{
    History *history = core->history;
    Memory *memory = core->machine.memory;
    if (!history || !history->checkpoints.count ||
        history->checkpoints.items[0].snapshot.step > step) {
        history_forget(core);
        memory_reset(memory, core->machine.launch);
        schedule_restart(core);
        return;
    }
    memory_log_to(memory, NULL);
    while (VEC_LAST(&history->checkpoints).snapshot.step > step)
        remove_checkpoint(history, history->checkpoints.count - 1);
    Checkpoint *checkpoint = &VEC_LAST(&history->checkpoints);
    undo_apply(&checkpoint->undo, memory);
    memory_log_to(memory, &checkpoint->undo);
    snapshot_restore(core, &checkpoint->snapshot);
    apply_due_edits(core);
    history->due = clock_seconds() + LEAST_SECONDS;
}

Stop machine_seek(Machine *machine, uint64_t step, Error *error)
{
    Core *core = core_of(machine);
    if (step < machine->step)
        rewind_to(core, step);
    if (core->history && step - machine->step > 2 * RUN_UP_STEPS) {
        Stop stop = machine_run(machine, &(RunPlan){.until_step = step - RUN_UP_STEPS}, error);
        if (stop.reason != STOP_REACHED)
            return stop;
        take_checkpoint(core);
    }
    return machine_run(machine, &(RunPlan){.until_step = step}, error);
}

Stop machine_replay(Machine *machine, uint64_t from_step, const Observer *observer, Error *error)
{
    uint64_t now = machine->step;
    Stop stop = machine_seek(machine, MIN(from_step, now), error);
    if (stop.reason != STOP_REACHED)
        return stop;
    RunPlan plan = {.until_step = now, .observers = observer, .observer_count = 1};
    stop = machine_run(machine, &plan, error);
    if (stop.reason != STOP_OBSERVER)
        return stop;
    Stop rest = machine_seek(machine, now, error);
    return rest.reason == STOP_INTERRUPTED ? rest : stop;
}
