// Finds each step at which the device and the interpreter part.
//
// Both sides take the same stretch of steps, and then their change hashes and states are compared.
// A change hash that differs stays different, even if the wrong value is overwritten, so halving a
// stretch that differs leads to its first such step. That step is then looked at closely.
// While whole groups agree, they go in batches, which group_batch.h describes.
#include <inttypes.h>
#include <pthread.h>

#include "base/bits.h"
#include "base/limits.h"
#include "cpu/copy.h"
#include "diverge_search.h"

enum {
    FIRST_STRETCH = 4096,
    STRETCH_AFTER_DIFFERENCE = 16, // since one is often followed by another
    LONGEST_STRETCH = 1 << 16,     // one that differs is run about twice
    STRETCH_WORTH_A_THREAD = 1 << 14,
    MOST_DIVERGENCES = 1000,
    MOST_WRONG_STEPS = 10000, // repeats included
    MOST_WRONG_WORDS = 1024,
    SPARE_STEPS = 10000,
    CHANCES = 6, // clean looks that clear a suspect: together, about the cost of finding it again
};

void search_note_writes(DeviceSearch *s)
{
    written_clear(&s->apart);
    written_take_changes(&s->apart, s->cpu);
    written_add_all(&s->apart, runner_changes(&s->gpu));
}

void search_adopt_device_state(DeviceSearch *s, Written *apart)
{
    written_copy(apart, s->cpu, s->gpu.machine);
    s->tracker.change_hash = s->gpu.change_hash;
}

static void go_back_to_doubt(DeviceSearch *s)
{
    written_copy(&s->interval.written, s->gpu.machine, s->interval.start);
    s->gpu.change_hash = s->interval.change_hash;
    s->pace.group_start = 0; // it may come at another step next time
    search_adopt_device_state(s, &s->interval.written);
}

typedef struct {
    Machine *machine;
    const RunPlan *plan;
    Stop stop;
    Error error;
} InterpreterRun;

static void *run_interpreter(void *context)
{
    InterpreterRun *run = context;
    run->stop = machine_run(run->machine, run->plan, &run->error);
    return NULL;
}

// Only a fault then stops the interpreter short, and no group starts, which is the launch's work.
static bool may_run_side_by_side(const DeviceSearch *s, uint64_t step)
{
    return step - s->cpu->step >= STRETCH_WORTH_A_THREAD && !s->suspects.count &&
           s->cpu->group_index + 1 == launch_group_count(s->cpu->launch);
}

// The device goes as far as the interpreter does.
static bool advance_both(DeviceSearch *s, const RunPlan *plan)
{
    InterpreterRun run = {.machine = s->cpu, .plan = plan};
    pthread_t thread;
    bool together = may_run_side_by_side(s, plan->until_step) &&
                    !pthread_create(&thread, NULL, run_interpreter, &run);
    bool ok = !together || runner_advance(&s->gpu, plan->until_step, s->error);
    if (together)
        pthread_join(thread, NULL);
    else
        run_interpreter(&run);
    if (ok && run.stop.reason == STOP_INTERRUPTED)
        *s->error = run.error;
    if (!ok || run.stop.reason == STOP_INTERRUPTED)
        return false;
    if (together && s->gpu.machine->step <= s->cpu->step)
        return true;
    if (together)
        runner_rewind(&s->gpu);
    return runner_advance(&s->gpu, s->cpu->step, s->error);
}

// Takes both sides towards `step`, stopping before a suspect, the interpreter's fault or a batch.
// If they then differ, that stretch is the one in doubt, and they go back to its start. One that
// `narrows` the stretch in doubt doesn't stop for a batch.
static bool try_stretch(DeviceSearch *s, uint64_t step, bool narrows, bool *agreed)
{
    Observer observers[] = {
        tracker_observer(&s->tracker),
        search_batch_observer(s),
    };
    RunPlan plan = {.until_step = step,
                    .points = s->suspects.items,
                    .point_count = s->suspects.count,
                    .observers = observers,
                    .observer_count = 1 + !narrows};
    if (!advance_both(s, &plan))
        return false;
    search_note_writes(s);
    *agreed = memcmp(&s->tracker.change_hash, &s->gpu.change_hash,
                     4 * s->cpu->context.target.wave_size) == 0 &&
              machines_agree(&s->apart, s->cpu, s->gpu.machine);
    if (!*agreed)
        written_clear(&s->interval.written);
    if (!*agreed || narrows)
        written_extend(&s->interval.written, &s->apart, s->interval.start, s->gpu.origin);
    if (*agreed)
        return true;
    machine_copy_registers(s->interval.start, s->gpu.origin);
    s->interval.change_hash = s->gpu.origin_change_hash;
    s->interval.end = s->cpu->step;
    go_back_to_doubt(s);
    return true;
}

// Shortens the stretch in doubt until its last step is the first that differs, and leaves both
// sides at its start. That's one step, unless the difference shows only in a longer dispatch.
static bool narrow(DeviceSearch *s)
{
    BadInterval *interval = &s->interval;
    bool agreed;
    while (interval->end - interval->start->step > 1 && s->cpu->step < interval->end)
        if (!try_stretch(s, s->cpu->step + MAX((interval->end - s->cpu->step) / 2, 1), true,
                         &agreed))
            return false;
    if (s->cpu->step == interval->start->step)
        return true;

    // Its pieces agreed, so lanes are racing. Each try now has to run from the start.
    go_back_to_doubt(s);
    for (uint64_t sound = interval->start->step; interval->end - sound > 1;) {
        uint64_t middle = sound + (interval->end - sound) / 2;
        if (!try_stretch(s, middle, true, &agreed))
            return false;
        sound = agreed ? middle : sound;
        go_back_to_doubt(s);
    }
    return true;
}

// The count of suspects if it's none of them.
static size_t suspect_at(const DeviceSearch *s, uint64_t address)
{
    size_t index = 0;
    while (index < s->suspects.count && s->suspects.items[index].address != address)
        index++;
    return index;
}

static bool at_suspect(const DeviceSearch *s)
{
    return suspect_at(s, s->cpu->waves[s->cpu->turn].address) < s->suspects.count;
}

static void judge_suspect(DeviceSearch *s, uint64_t address, bool differed)
{
    size_t index = suspect_at(s, address);
    if (index == s->suspects.count) {
        VEC_PUSH(&s->suspects, (StopPoint){.address = address});
        VEC_PUSH(&s->chances, CHANCES);
    } else if (differed) {
        s->chances.items[index] = CHANCES;
    } else if (!--s->chances.items[index]) {
        VEC_REMOVE(&s->suspects, index);
        VEC_REMOVE(&s->chances, index);
    }
}

// A wrong value may keep a loop from ending, so from the first one on the comparison is given only
// about twice the steps that the program takes by itself. That is at least twice those before it,
// and mostly they are enough.
static void bound_search_for_now(DeviceSearch *s)
{
    s->first_wrong_end = s->cpu->step;
    s->last_step = MIN(s->last_step, 2 * s->cpu->step + SPARE_STEPS);
}

static bool bound_search(DeviceSearch *s)
{
    Machine *alone = machine_for_plan(s->plan, s->error);
    RunPlan plan = {.until_step =
                        MIN(s->plan->until_step, s->first_wrong_end + DEFAULT_STEP_LIMIT)};
    s->first_wrong_end = 0;
    bool ok = alone && machine_run(alone, &plan, s->error).reason != STOP_INTERRUPTED;
    if (ok)
        s->last_step = MIN(s->plan->until_step, 2 * alone->step + SPARE_STEPS);
    machine_free(alone);
    return ok;
}

static void stop(DeviceSearch *s, int end)
{
    s->comparison->end = end;
    s->stopped = true;
}

// What differs after the step that both sides have just taken, if anything does.
static bool find_difference(DeviceSearch *s, Divergence *divergence)
{
    const StepRecord *record = &s->record;
    Outcome cpu = step_record_outcome(record), gpu = s->gpu.outcome;
    if (cpu != gpu) {
        divergence_in_outcome(record, cpu, gpu, divergence);
        return true;
    }
    if (cpu == OUTCOME_FAULTED)
        return false;
    if (divergence_in_wave(record, s->gpu.last_wave, divergence))
        return true;
    Differences words = {0};
    written_diff(&s->apart, s->cpu, s->gpu.machine, MOST_WRONG_WORDS, &words);
    if (words.count)
        divergence_in_memory(record, words.items, words.count, divergence);
    free(words.items);
    return words.count;
}

SampleRules search_sample_rules(const DeviceSearch *s)
{
    const DeviceInfo *info = device_info(s->plan->device, &(Error){0});
    return (SampleRules){s->plan->lowering.floats,
                         {info ? info->subtexel_bits : 0, info ? info->mipmap_bits : 0}};
}

static void record(DeviceSearch *s, Divergence *divergence)
{
    Comparison *comparison = s->comparison;
    SampleRules rules = search_sample_rules(s);
    if (divergence_is_tolerable(&s->record, divergence, rules.floats == FLOATS_HOST) ||
        !image_narrow_divergence(&s->record, s->cpu, s->gpu.last_wave, rules, divergence)) {
        comparison->tolerated++;
        divergence_free(divergence);
        return;
    }
    divergences_add(&comparison->divergences, divergence);
    if (++s->wrong_steps == MOST_WRONG_STEPS || comparison->divergences.count == MOST_DIVERGENCES)
        stop(s, COMPARED_TOO_UNLIKE);
    if (s->wrong_steps == 1)
        bound_search_for_now(s);
}

static bool judge_step(DeviceSearch *s, uint64_t from)
{
    Divergence divergence;
    bool differs = find_difference(s, &divergence);
    if (s->record.step == from) {
        judge_suspect(s, s->record.before->address, differs);
    } else if (differs) {
        divergence.cause = CAUSE_RACE;
        free(divergence.detail);
        divergence.detail = alloc_string("it goes away when each step is dispatched alone");
    } else {
        return fail(s->error, ERROR_FAILED,
                    "the device differed somewhere in steps %" PRIu64 " to %" PRIu64 ", but not "
                    "when they were run again; its lanes race, or it's faulty",
                    from, s->record.step);
    }
    if (differs)
        record(s, &divergence);
    return true;
}

// Takes both sides through `step`, the device in one go, and compares what that step did.
static bool look_closely(DeviceSearch *s, uint64_t step)
{
    uint64_t from = s->cpu->step;
    if (machine_run(s->cpu, &(RunPlan){.until_step = step}, s->error).reason == STOP_INTERRUPTED ||
        (!step_record_step(&s->record, s->cpu, s->error) && !s->record.faulted))
        return false;
    if (s->record.faulted)
        s->comparison->fault = *s->error;

    Wave after;
    s->gpu.last_wave = &after;
    bool ok = runner_advance(&s->gpu, step + 1, s->error);
    if (ok)
        search_note_writes(s);
    ok = ok && judge_step(s, from);
    s->gpu.last_wave = NULL;
    if (s->record.faulted || s->gpu.outcome == OUTCOME_FAULTED)
        stop(s, COMPARED_TO_FAULT);
    search_adopt_device_state(s, &s->apart);
    return ok;
}

typedef struct {
    DeviceSearch *search;
    TexelAdoption adoption;
} SampleGlance;

static bool adopt_texels(void *context, const Step *step)
{
    SampleGlance *glance = context;
    DeviceSearch *s = glance->search;
    glance->adoption = image_adopt_texels(step, &s->cpu->waves[s->cpu->turn],
                                          s->gpu.last_wave->vector + step->lifted->inst.dst.reg,
                                          search_sample_rules(s));
    return true;
}

// Takes one step. Texels mostly differ within tolerance, which is far cheaper to see than a cause.
static bool take_suspect(DeviceSearch *s)
{
    uint64_t from = s->cpu->step;
    const Wave *wave = &s->cpu->waves[s->cpu->turn];
    uint64_t address = wave->address;
    const Lifted *lifted = machine_lifted(s->cpu, address, wave->scalar[REG_MODE] & LIFT_MODE_BITS);
    if (!lifted || !image_reader(&lifted->uops))
        return look_closely(s, from);

    Wave after = *wave; // as it stays if the device faults
    SampleGlance glance = {s, TEXELS_TOO_FAR};
    Observer observer = {.after = adopt_texels, .context = &glance};
    RunPlan plan = {.until_step = from + 1, .observers = &observer, .observer_count = 1};
    s->gpu.last_wave = &after;
    bool ok = runner_advance(&s->gpu, from + 1, s->error) &&
              machine_run(s->cpu, &plan, s->error).reason != STOP_INTERRUPTED;
    s->gpu.last_wave = NULL;
    if (!ok)
        return false;
    search_note_writes(s);
    if (glance.adoption == TEXELS_TOO_FAR || !machines_agree(&s->apart, s->cpu, s->gpu.machine)) {
        runner_rewind(&s->gpu);
        search_adopt_device_state(s, &s->apart);
        return look_closely(s, from);
    }
    s->tracker.change_hash = s->gpu.change_hash;
    s->comparison->tolerated += glance.adoption == TEXELS_ADOPTED;
    judge_suspect(s, address, glance.adoption == TEXELS_ADOPTED);
    return true;
}

// Moves on by at least a step, and by at most `*stretch`, which grows while the sides agree.
static bool make_progress(DeviceSearch *s, uint64_t *stretch)
{
    uint64_t from = s->cpu->step;
    bool agreed = true;
    if (!at_suspect(s) && !try_stretch(s, MIN(from + *stretch, s->last_step), false, &agreed))
        return false;
    if (!agreed) {
        *stretch = STRETCH_AFTER_DIFFERENCE;
        return narrow(s) && look_closely(s, MAX(s->interval.end, from + 1) - 1);
    }
    if (s->cpu->step == from + *stretch)
        *stretch = MIN(4 * *stretch, LONGEST_STRETCH);
    return s->cpu->step > from || search_batch_due(s) ||
           take_suspect(s); // at a suspect, or at a fault
}

static bool search(DeviceSearch *s)
{
    uint64_t stretch = FIRST_STRETCH;
    written_take_changes(&s->apart, s->cpu); // all of it, though the sides start alike
    while (!s->stopped && !s->cpu->finished) {
        if (s->cpu->step >= s->last_step && s->first_wrong_end && !bound_search(s))
            return false;
        if (s->cpu->step >= s->last_step)
            break;
        if (search_batch_due(s) ? !search_try_batch(s, search_batch_due(s))
                                : !make_progress(s, &stretch))
            return false;
    }
    if (!s->stopped)
        stop(s, s->cpu->finished                     ? COMPARED_TO_END
                : s->last_step < s->plan->until_step ? COMPARED_TOO_UNLIKE
                                                     : COMPARED_TO_STEP);
    return true;
}

bool gpu_diverge(const GpuPlan *plan, Comparison *comparison, Error *error)
{
    *comparison = (Comparison){0};
    DeviceSearch s = {.plan = plan,
                      .comparison = comparison,
                      .error = error,
                      .last_step = plan->until_step,
                      .pace = first_batch_pace};
    s.cpu = runner_open(&s.gpu, plan, error) ? machine_for_plan(plan, error) : NULL;
    s.interval.start = s.cpu ? machine_for_plan(plan, error) : NULL;
    bool ok =
        s.interval.start && search(&s) && mirror_check_rest(&s.gpu.mirror, s.gpu.machine, error);
    if (ok) {
        comparison->steps = s.gpu.machine->step;
        comparison->actual = s.gpu.machine;
        s.gpu.machine = NULL;
    }
    runner_close(&s.gpu);
    machine_free(s.cpu);
    machine_free(s.interval.start);
    group_batch_free(s.batch);
    written_free(&s.apart);
    written_free(&s.interval.written);
    step_record_free(&s.record);
    VEC_FREE(&s.suspects);
    VEC_FREE(&s.chances);
    return ok;
}
