// Finds each step at which the device and the interpreter part.
//
// Both sides take the same stretch of steps, and then their trails and whole states are compared.
// A trail that differs stays different, even if the wrong value is overwritten, so halving a
// stretch that differs leads to its first such step. That step is then looked at closely.
#include <inttypes.h>

#include "base/bits.h"
#include "base/limits.h"
#include "runner.h"
#include "spirv/emitter.h"
#include "trail.h"

enum {
    FIRST_STRETCH = 4096,
    STRETCH_AFTER_DIFFERENCE = 16, // since one is often followed by another
    LONGEST_STRETCH = 1 << 20,
    MOST_DIVERGENCES = 1000,
    MOST_WRONG_STEPS = 10000, // repeats included
    MOST_WRONG_WORDS = 1024,  // looked at after one step
    SPARE_STEPS = 10000,
    CHANCES = 6, // clean looks that clear a suspect: together, about the cost of finding it again
};

typedef struct {
    const GpuPlan *plan;
    Comparison *comparison;
    Error *error;
    Runner gpu;
    Machine *cpu;
    Tracker tracker;
    Witness witness;
    VEC(StopPoint) suspects; // instructions that have differed, and get a close look each time
    VEC(unsigned) chances;   // that each has left
    uint64_t last_step;      // to compare up to
    uint64_t wrong_steps;
    bool stopped;
} Search;

// The scalars from REG_LOWERING are the device's own.
static bool waves_agree(const Wave *a, const Wave *b)
{
    return a->address == b->address && a->status == b->status &&
           memcmp(a->scalar, b->scalar, 4 * REG_LOWERING) == 0 &&
           memcmp(a->scalar + REG_COVERAGE, b->scalar + REG_COVERAGE,
                  4 * (SCALAR_COUNT - REG_COVERAGE)) == 0 &&
           memcmp(a->vector, b->vector, sizeof a->vector) == 0;
}

typedef VEC(WrongWord) WrongWords;

static void compare_bytes(Space space, uint64_t address, const uint8_t *cpu, const uint8_t *gpu,
                          size_t size, WrongWords *words)
{
    if (memcmp(cpu, gpu, size) == 0)
        return;
    for (size_t at = 0; at < size && words->count < MOST_WRONG_WORDS; at += 4) {
        WrongWord word = {.space = space, .address = address + at};
        memcpy(&word.cpu, cpu + at, MIN(4, size - at));
        memcpy(&word.gpu, gpu + at, MIN(4, size - at));
        if (word.cpu != word.gpu)
            VEC_PUSH(words, word);
    }
}

static WrongWords compare_memory(const Machine *cpu, const Machine *gpu)
{
    WrongWords words = {0};
    VEC_EACH (buffer, &cpu->launch->buffers) {
        size_t size;
        const uint8_t *ours = memory_view(cpu->memory, buffer->address, &size);
        const uint8_t *theirs = memory_view(gpu->memory, buffer->address, &size);
        if (buffer->size)
            compare_bytes(SPACE_GLOBAL, buffer->address & ADDRESS_MASK, ours, theirs, size, &words);
    }
    compare_bytes(SPACE_LDS, 0, cpu->lds, gpu->lds, cpu->launch->lds_bytes, &words);
    compare_bytes(SPACE_GDS, 0, cpu->gds, gpu->gds, GDS_BYTES, &words);
    return words;
}

static bool sides_agree(const Search *s)
{
    const Machine *cpu = s->cpu, *gpu = s->gpu.machine;
    if (cpu->step != gpu->step || cpu->finished != gpu->finished || cpu->turn != gpu->turn ||
        memcmp(&s->tracker.trail, &s->gpu.trail, 4 * cpu->context.target.wave_size) != 0)
        return false;
    for (unsigned i = 0; i < cpu->wave_count; i++)
        if (!waves_agree(&cpu->waves[i], &gpu->waves[i]))
            return false;
    WrongWords words = compare_memory(cpu, gpu);
    free(words.items);
    return !words.count;
}

static void adopt_device_state(Search *s)
{
    machine_copy(s->cpu, s->gpu.machine);
    s->tracker.trail = s->gpu.trail;
}

// Takes both sides towards `step`, stopping before a suspect or the interpreter's fault. If they
// then differ they go back to where they were. `reached` is how far the interpreter got.
static bool try_stretch(Search *s, uint64_t step, uint64_t *reached, bool *agreed)
{
    Observer observer = tracker_observer(&s->tracker);
    RunPlan plan = {.until_step = step,
                    .points = s->suspects.items,
                    .point_count = s->suspects.count,
                    .observers = &observer,
                    .observer_count = 1};
    if (machine_run(s->cpu, &plan, s->error).reason == STOP_INTERRUPTED ||
        !runner_advance(&s->gpu, s->cpu->step, s->error))
        return false;
    *reached = s->cpu->step;
    *agreed = sides_agree(s);
    if (!*agreed) {
        runner_rewind(&s->gpu);
        adopt_device_state(s);
    }
    return true;
}

// Leaves both sides just before the first step that differs, given that one before `differs` does.
static bool narrow(Search *s, uint64_t differs)
{
    while (differs - s->cpu->step > 1) {
        uint64_t reached;
        bool agreed;
        if (!try_stretch(s, s->cpu->step + (differs - s->cpu->step) / 2, &reached, &agreed))
            return false;
        differs = agreed ? differs : reached;
    }
    return true;
}

// The count of suspects if it's none of them.
static size_t suspect_at(const Search *s, uint64_t address)
{
    size_t index = 0;
    while (index < s->suspects.count && s->suspects.items[index].address != address)
        index++;
    return index;
}

static bool at_suspect(const Search *s)
{
    return suspect_at(s, s->cpu->waves[s->cpu->turn].address) < s->suspects.count;
}

static void judge_suspect(Search *s, uint64_t address, bool differed)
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
// about twice the steps that the program takes by itself.
static bool bound_search(Search *s)
{
    Machine *alone = machine_for_plan(s->plan, s->error);
    RunPlan plan = {.until_step = MIN(s->last_step, s->cpu->step + DEFAULT_STEP_LIMIT)};
    bool ok = alone && machine_run(alone, &plan, s->error).reason != STOP_INTERRUPTED;
    if (ok)
        s->last_step = MIN(s->last_step, 2 * alone->step + SPARE_STEPS);
    machine_free(alone);
    return ok;
}

static void stop(Search *s, int end)
{
    s->comparison->end = end;
    s->stopped = true;
}

// What differs after the step that both sides have just taken, if anything does.
static bool find_difference(const Search *s, Divergence *divergence)
{
    const Witness *witness = &s->witness;
    Outcome cpu = witness_outcome(witness), gpu = s->gpu.outcome;
    if (cpu != gpu) {
        divergence_in_outcome(witness, cpu, gpu, divergence);
        return true;
    }
    if (cpu == OUTCOME_FAULTED)
        return false;
    if (divergence_in_wave(witness, s->gpu.last_wave, divergence))
        return true;
    WrongWords words = compare_memory(s->cpu, s->gpu.machine);
    if (words.count)
        divergence_in_memory(witness, words.items, words.count, divergence);
    free(words.items);
    return words.count;
}

static bool record(Search *s, Divergence *divergence)
{
    Comparison *comparison = s->comparison;
    FloatLowering floats = s->plan->lowering.floats;
    if (divergence_is_tolerable(&s->witness, divergence, floats == FLOATS_HOST) ||
        (divergence->site.kind == SITE_VECTOR &&
         image_step_is_tolerable(&s->witness, s->cpu, s->gpu.last_wave, floats))) {
        comparison->tolerated++;
        divergence_free(divergence);
        return true;
    }
    divergences_add(&comparison->divergences, divergence);
    if (++s->wrong_steps == MOST_WRONG_STEPS || comparison->divergences.count == MOST_DIVERGENCES)
        stop(s, COMPARED_TOO_UNLIKE);
    return s->wrong_steps > 1 || bound_search(s);
}

// Takes one step on each side.
static bool look_closely(Search *s)
{
    uint64_t step = s->cpu->step;
    if (!witness_step(&s->witness, s->cpu, s->error) && !s->witness.faulted)
        return false;
    if (s->witness.faulted)
        s->comparison->fault = *s->error;

    Wave after;
    s->gpu.last_wave = &after;
    bool ok = runner_advance(&s->gpu, step + 1, s->error);
    Divergence divergence;
    bool differs = ok && find_difference(s, &divergence);
    ok = ok && (!differs || record(s, &divergence));
    judge_suspect(s, s->witness.before->address, differs);
    s->gpu.last_wave = NULL;
    if (s->witness.faulted || s->gpu.outcome == OUTCOME_FAULTED)
        stop(s, COMPARED_TO_FAULT);
    adopt_device_state(s);
    return ok;
}

static bool search(Search *s)
{
    uint64_t stretch = FIRST_STRETCH;
    while (!s->stopped && !s->cpu->finished && s->cpu->step < s->last_step) {
        uint64_t from = s->cpu->step, reached = from;
        bool agreed = true;
        if (!at_suspect(s) && !try_stretch(s, MIN(from + stretch, s->last_step), &reached, &agreed))
            return false;
        if (!agreed)
            stretch = STRETCH_AFTER_DIFFERENCE;
        else if (reached == from + stretch)
            stretch = MIN(4 * stretch, LONGEST_STRETCH);
        bool is_stuck = reached == from; // at a suspect, or at a fault
        if ((!agreed || is_stuck) && !(narrow(s, MAX(reached, from + 1)) && look_closely(s)))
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
    Search s = {
        .plan = plan, .comparison = comparison, .error = error, .last_step = plan->until_step};
    s.cpu = runner_open(&s.gpu, plan, error) ? machine_for_plan(plan, error) : NULL;
    bool ok = s.cpu && search(&s);
    if (ok) {
        comparison->steps = s.gpu.machine->step;
        comparison->gpu = s.gpu.machine;
        s.gpu.machine = NULL;
    }
    runner_close(&s.gpu);
    machine_free(s.cpu);
    witness_free(&s.witness);
    VEC_FREE(&s.suspects);
    VEC_FREE(&s.chances);
    return ok;
}

void comparison_free(Comparison *comparison)
{
    divergences_free(&comparison->divergences);
    machine_free(comparison->gpu);
    comparison->gpu = NULL;
}

void comparison_print(const Comparison *comparison, Text *text)
{
    size_t count = comparison->divergences.count;
    VEC_EACH (divergence, &comparison->divergences)
        divergence_print(divergence, "gpu", text);
    if (count)
        text_printf(text, "%zu divergence%s", count, count == 1 ? "" : "s");
    else
        text_add(text, "no divergence");
    text_printf(text, " in %" PRIu64 " step%s", comparison->steps,
                comparison->steps == 1 ? "" : "s");
    if (comparison->tolerated)
        text_printf(text, " (%" PRIu64 " more within tolerance)", comparison->tolerated);
    if (comparison->end == COMPARED_TO_FAULT)
        text_add(text, ", up to a fault");
    if (comparison->end == COMPARED_TOO_UNLIKE)
        text_add(text, "; the sides are too unlike to compare further, so mend these first");
    text_add(text, "\n");
}
