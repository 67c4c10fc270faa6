// The interpreter's side of a batch of groups.
#include "change_hash.h"
#include "group_batch.h"

typedef struct {
    GroupBatch *batch;
    Machine *machine;
    SampleRules rules;
    BatchCheck *check;
    Tracker tracker;
    Observer hashing;
    size_t slot;  // of the wave whose change hash the tracker has
    size_t ended; // waves that have, and agreed
    ChangeHash change_hashes[BATCH_MOST_WAVES];
} BatchChecker;

static bool before_step(void *context, const Machine *machine, const Wave *wave,
                        const Lifted *lifted)
{
    BatchChecker *c = context;
    size_t slot =
        (machine->group_index - c->batch->first_group) * machine->wave_count + machine->turn;
    if (slot >= c->batch->count)
        return false;
    if (slot != c->slot) {
        c->change_hashes[c->slot] = c->tracker.change_hash;
        c->tracker.change_hash = c->change_hashes[slot];
        c->slot = slot;
    }
    return c->hashing.before(c->hashing.context, machine, wave, lifted);
}

// Takes the device's texels for the interpreter's, if they are near enough.
static bool adopt_sample(BatchChecker *c, const Step *step)
{
    BatchWave *record = &c->batch->waves[c->slot];
    size_t first = record->samples_checked;
    record->samples_checked += step->lifted->inst.dst.dwords * (size_t)MAX_LANES;
    if (!record->samples.count || record->samples_checked > record->samples.count)
        return false;
    TexelAdoption adoption = image_adopt_texels(step, &c->machine->waves[c->machine->turn],
                                                record->samples.items + first, c->rules);
    c->check->tolerated += adoption == TEXELS_ADOPTED;
    return adoption != TEXELS_TOO_FAR;
}

// A register that only the interpreter changed shows in the change hash.
static bool ends_alike(const BatchChecker *c, const Wave *wave)
{
    const BatchWave *record = &c->batch->waves[c->slot];
    size_t row_bytes = sizeof(uint32_t) * c->machine->context.target.wave_size;
    for (unsigned reg = 0; reg < VECTOR_COUNT; reg++)
        if (c->batch->is_written[reg] &&
            memcmp(wave->vector[reg], record->wave->vector[reg], row_bytes) != 0)
            return false;
    return wave->address == record->wave->address && scalars_agree(wave, record->wave) &&
           memcmp(&c->tracker.change_hash, &record->change_hash, row_bytes) == 0;
}

static bool after_step(void *context, const Step *step)
{
    BatchChecker *c = context;
    const UopList *uops = &step->lifted->uops;
    if (image_reader(uops) && !adopt_sample(c, step))
        return false;
    c->hashing.after(c->hashing.context, step);
    const Uop *flow = uop_flow(uops);
    if (!flow || flow->kind != UOP_END)
        return true;
    if (!ends_alike(c, step->wave))
        return false;
    c->ended++;
    return true;
}

bool group_batch_check(GroupBatch *batch, Machine *machine, SampleRules rules, BatchCheck *check,
                       Error *error)
{
    *check = (BatchCheck){0};
    if (!batch->has_ended)
        return true;
    BatchChecker *c = NEW(BatchChecker);
    *c = (BatchChecker){.batch = batch, .machine = machine, .rules = rules, .check = check};
    c->hashing = tracker_observer(&c->tracker);
    Observer observer = {.before = before_step, .after = after_step, .context = c};
    RunPlan plan = {
        .until_step = machine->step + batch->steps, .observers = &observer, .observer_count = 1};
    size_t events = machine->events.count;
    Stop stop = machine_run(machine, &plan, error);
    check->agrees = c->ended == batch->count && machine->step == plan.until_step &&
                    machine->events.count == events;
    free(c);
    return stop.reason != STOP_INTERRUPTED;
}
