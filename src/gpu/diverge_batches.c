// Decides when `diverge` takes a batch of groups, and takes it.
#include "base/bits.h"
#include "diverge_search.h"

enum {
    BATCH_STEPS = 1 << 22,
    BATCH_SPARE = 4,  // a wave may take this many times the usual steps
    BATCH_GROWTH = 4, // also the fewest groups that are worth a batch
};

const BatchPace first_batch_pace = {.first_group = 1, .groups = BATCH_GROWTH, .pause = 1};

uint64_t search_batch_due(const DeviceSearch *s)
{
    const Machine *cpu = s->cpu;
    if (cpu->step != s->pace.group_start || cpu->group_index < s->pace.first_group ||
        !group_batch_suits(cpu))
        return 0;
    uint64_t usual_steps = cpu->step / cpu->group_index;
    uint64_t groups = MIN(s->pace.groups, launch_group_count(cpu->launch) - cpu->group_index);
    groups = MIN(groups, BATCH_MOST_WAVES / cpu->wave_count);
    groups = MIN(groups, MIN(BATCH_STEPS / BATCH_SPARE, s->last_step - cpu->step) / usual_steps);
    return groups < BATCH_GROWTH ? 0 : groups;
}

static void note_group_start(void *search, const Machine *machine, const Wave *wave)
{
    (void)wave;
    ((DeviceSearch *)search)->pace.group_start = machine->step;
}

static bool goes_on_in_turn(void *search, const Machine *machine, const Wave *wave,
                            const Lifted *lifted)
{
    (void)machine, (void)wave, (void)lifted;
    return !search_batch_due(search);
}

Observer search_batch_observer(DeviceSearch *s)
{
    return (Observer){.start_wave = note_group_start, .before = goes_on_in_turn, .context = s};
}

// A batch that differs is tried again smaller, and the smallest is then left to the stretches.
static void pace_batches(BatchPace *pace, uint64_t first_group, uint64_t groups, bool agreed)
{
    pace->groups = agreed ? BATCH_GROWTH * groups : MAX(groups / BATCH_GROWTH, BATCH_GROWTH);
    if (agreed) {
        pace->pause = 1;
    } else if (groups == BATCH_GROWTH) {
        pace->first_group = first_group + pace->pause;
        pace->pause *= 2;
    }
}

bool search_try_batch(DeviceSearch *s, uint64_t groups)
{
    s->batch = s->batch ?: NEW(GroupBatch);
    uint64_t first_group = s->cpu->group_index;
    BatchCheck check;
    runner_set_origin(&s->gpu);
    if (!group_batch_run(s->batch, &s->gpu, groups, BATCH_STEPS, s->error) ||
        !group_batch_check(s->batch, s->cpu, search_sample_rules(s), &check, s->error))
        return false;
    search_note_writes(s);
    Differences words = {0};
    written_diff(&s->apart, s->cpu, s->gpu.machine, 1, &words);
    free(words.items);
    bool agreed = check.agrees && !words.count && s->cpu->step <= s->last_step;
    pace_batches(&s->pace, first_group, groups, agreed);
    if (agreed) {
        written_copy(&s->apart, s->gpu.machine, s->cpu);
        s->comparison->tolerated += check.tolerated;
        s->pace.group_start = s->cpu->step;
    } else {
        runner_rewind(&s->gpu);
        search_adopt_device_state(s, &s->apart);
    }
    return true;
}
