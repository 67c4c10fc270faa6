// Turning what each lane hashed or logged back into steps of the interpreter's.
#include "base/bits.h"
#include "search.h"

// A lane's hash is right over its first `right` results, and wrong over `wrong`.
typedef struct {
    bool differs;
    uint32_t right, wrong, seen;
    uint32_t right_hash, wrong_hash; // the device's
} Span;

typedef struct {
    const Search *search;
    const Probe *probe;
    Span *spans;
    Suspect found;
} Hunt;

static void start_spans(const Trial *trial, unsigned threads, Span *spans)
{
    for (unsigned thread = 0; thread < threads; thread++) {
        size_t row = probe_row(&trial->probe, thread);
        spans[thread] = (Span){trial_hash_differs(trial, thread),
                               .wrong = HASH_ALL - trial->expected.items[row + SLOT_LEFT] + 1,
                               .right_hash = probe_words(&trial->probe.job)[row + SLOT_HASH],
                               .wrong_hash = trial->found.items[row + SLOT_HASH]};
    }
}

static uint32_t middle(const Span *span)
{
    return span->right + (span->wrong - span->right + 1) / 2;
}

// How many results to hash is data, and each lane's own, so all bisect at once in one module.
static bool bisect(Search *search, Trial *trial, Span *spans, Error *error)
{
    unsigned threads = search->subject.threads;
    for (bool open = true; open && trial_ran(trial);) {
        for (unsigned thread = 0; thread < threads; thread++)
            probe_words(&trial->probe.job)[probe_row(&trial->probe, thread) + SLOT_LEFT] =
                middle(&spans[thread]);
        if (!trial_run(trial, &search->bench, &search->walk, NULL, error))
            return false;
        open = false;
        for (Span *span = spans; trial_ran(trial) && span < spans + threads; span++) {
            uint32_t hash = trial->found.items[probe_row(&trial->probe, span - spans) + SLOT_HASH];
            bool settled = span->wrong - span->right <= 1;
            if (trial_hash_differs(trial, span - spans))
                span->wrong = middle(span), span->wrong_hash = hash;
            else if (!settled)
                span->right = middle(span), span->right_hash = hash;
            open |= span->differs && !settled;
        }
    }
    return true;
}

static bool hunt_step(void *context, const Step *step, size_t index)
{
    Hunt *hunt = context;
    const Subject *subject = &hunt->search->subject;
    unsigned wave = step->wave->index;
    uint64_t lanes = wave_pair(step->wave, REG_EXEC) & subject_lanes(subject, wave);
    WrongRegister *wrong = &hunt->found.wrong;
    if (!probe_hashes(hunt->probe, subject, index))
        return true;
    VEC_EACH (result, &subject->facts[index].results) {
        EACH_BIT (lane, lanes) {
            Span *span = &hunt->spans[wave * subject->target.wave_size + lane];
            if (!span->differs || span->seen++ != span->right)
                continue;
            wrong->lanes |= UINT64_C(1) << lane;
            wrong->values[lane] =
                folded_value(hunt->probe->plan.dialect, span->right_hash, span->wrong_hash);
        }
        if (wrong->lanes) {
            hunt->found.step = step->step;
            wrong->wave = wave;
            wrong->item = *result;
            return false;
        }
    }
    return true;
}

static bool walk_with(Search *search, uint64_t until, bool (*visit)(void *, const Step *, size_t),
                      void *context, Error *error)
{
    Walk *walk = &search->walk;
    walk->visit = visit;
    walk->context = context;
    bool walked = walk_to(walk, until, error);
    walk->visit = NULL;
    return walked;
}

// A lane that hashes more results than it should has no wrong one, and makes the end the suspect.
bool find_suspect(Search *search, Trial *trial, Suspect *suspect, Error *error)
{
    Span *spans = alloc_zeroed(search->subject.threads, sizeof *spans);
    Hunt hunt = {search, &trial->probe, spans, .found.step = search->end};
    start_spans(trial, search->subject.threads, spans);
    bool ok = bisect(search, trial, spans, error) &&
              walk_with(search, search->end, hunt_step, &hunt, error);
    if (hunt.found.step < suspect->step)
        *suspect = hunt.found;
    free(spans);
    return ok;
}

typedef struct {
    const Search *search;
    const Trial *trial;
    VEC(Suspect) wrong; // by step
} Log;

static bool log_step(void *context, const Step *step, size_t index)
{
    Log *log = context;
    const Subject *subject = &log->search->subject;
    const uint32_t *found = log->trial->found.items, *given = probe_words(&log->trial->probe.job);
    unsigned wave = step->wave->index, taped = 0;
    VEC_EACH (result, &subject->facts[index].results) {
        if (!subject->facts[index].logged || !item_is_vgpr(*result))
            continue;
        Suspect entry = {step->step, {wave, *result, 0, {0}}};
        EACH_BIT (lane, step->exec & subject_lanes(subject, wave)) {
            unsigned thread = wave * subject->target.wave_size + lane;
            size_t at = given[probe_row(&log->trial->probe, thread) + SLOT_TAPE] / 4 +
                        2 * (log->search->walk.tapes[thread].count + taped);
            entry.wrong.values[lane] = found[at + 1];
            entry.wrong.lanes |= (uint64_t)(found[at + 1] != given[at]) << lane;
        }
        if (entry.wrong.lanes)
            VEC_PUSH(&log->wrong, entry);
        taped++;
    }
    return true;
}

bool read_log(Search *search, const Trial *trial, uint64_t until, Error *error)
{
    Log log = {search, trial, {0}};
    StepRecord record = {0};
    Machine *machine = search->walk.machine;
    bool ok = walk_with(search, until, log_step, &log, error);
    machine_copy(machine, search->start);
    for (size_t i = 0; ok && i < log.wrong.count;) {
        uint64_t step = log.wrong.items[i].step;
        ok = machine_run(machine, &(RunPlan){.until_step = step}, error).reason !=
                 STOP_INTERRUPTED &&
             step_record_step(&record, machine, error);
        if (!ok)
            break;
        Wave other = *record.after;
        for (; i < log.wrong.count && log.wrong.items[i].step == step; i++)
            wrong_register_apply(&log.wrong.items[i].wrong, &other);
        Divergence divergence;
        if (divergence_in_wave(&record, &other, &divergence))
            judge(search, &record, &divergence);
    }
    step_record_free(&record);
    VEC_FREE(&log.wrong);
    return ok;
}
