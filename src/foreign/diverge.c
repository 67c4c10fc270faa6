// Taking a dispatch through a translator, group by group.
#include "foreign/diverge.h"

#include "base/bits.h"
#include "search.h"

static bool search_open(Search *search, const Translator *translator, const GpuPlan *plan,
                        Comparison *comparison, Error *error)
{
    *search = (Search){plan, .bench.translator = *translator, .comparison = comparison};
    const Launch *launch = plan->machine->launch;
    if (plan->override_count || plan->machine->edits.count)
        return fail(error, ERROR_INPUT,
                    "another translator gets the program as it starts, so `mistranslate`, `patch` "
                    "and a `set` in mid-run can't reach it; undo them, or use `translator off`");
    const DeviceInfo *info = device_info(translator->device, error);
    if (!info)
        return false;
    search->subgroup_size = info->subgroup_size;
    return subject_make(&search->subject, launch, plan->until_step, error) &&
           (search->start = machine_create(launch, error)) &&
           walk_open(&search->walk, &search->subject, search->start, error);
}

static void search_close(Search *search)
{
    walk_close(&search->walk);
    machine_free(search->start);
    subject_free(&search->subject);
    bench_free(&search->bench);
}

static bool enter_group(Search *search, size_t group, Error *error)
{
    const uint64_t *ends = search->subject.group_ends.items;
    search->end = ends[group];
    return machine_seek(search->start, group ? ends[group - 1] : 0, error).reason !=
           STOP_INTERRUPTED;
}

// Takes the registers and LDS that a group ended with, if it's the one that the machine shows.
static void take_group(Machine *machine, const Trial *trial)
{
    for (unsigned wave = 0; wave < machine->wave_count; wave++)
        trial_apply(trial, &machine->waves[wave]);
    VEC_EACH (word, &trial->words)
        if (word->at.in == IN_LDS && word->at.first + 4 <= machine->launch->lds_bytes)
            memcpy(machine->lds + word->at.first, &word->actual, sizeof word->actual);
}

static bool refuse_outcome(const ForeignModule *module, Error *error)
{
    Text text = {0};
    foreign_module_explain(module, &text);
    fail(error, module->outcome == FOREIGN_DEVICE_LACKS ? ERROR_DEVICE : ERROR_FAILED,
         "the translation did not run (%s): %s", foreign_outcome_name(module->outcome), text.chars);
    text_free(&text);
    return false;
}

// Each group starts from the memory that the device left, as a list of the words that differ.
static bool run_groups(Search *search, Machine *machine, Error *error)
{
    const Subject *subject = &search->subject;
    Trial last = {0};
    bool ok = true;
    for (size_t group = 0; ok && group < subject->group_ends.count; group++) {
        Trial trial = {0};
        ProbePlan plan = {search->dialect, .discreet = true};
        ok = enter_group(search, group, error) && walk_to(&search->walk, search->end, error) &&
             trial_translate(&trial, &search->bench, &search->walk, plan, error) &&
             trial_run(&trial, &search->bench, &search->walk, &last.words, error) &&
             (trial_ran(&trial) || refuse_outcome(trial.module, error));
        if (ok && group == (subject->finished ? 0 : subject->group_ends.count - 1))
            take_group(machine, &trial);
        trial_free(&last);
        last = trial;
    }
    VEC_EACH (word, &last.words)
        for (unsigned n = 0; word->at.in == IN_MEMORY && n < 4; n++)
            memory_write(machine->memory, word->at.first + n, &(uint8_t){word->actual >> 8 * n}, 1);
    trial_free(&last);
    return ok;
}

static Machine *device_machine(Search *search, Error *error)
{
    Subject *subject = &search->subject;
    for (size_t i = 0; i < subject->listing.entries.count; i++)
        subject->facts[i].logged = false;
    Machine *machine = machine_create(subject->launch, error);
    if (machine &&
        machine_seek(machine, VEC_LAST(&subject->group_ends), error).reason != STOP_INTERRUPTED &&
        run_groups(search, machine, error))
        return machine;
    machine_free(machine);
    return NULL;
}

static void note_wide_group(Search *search)
{
    unsigned threads = search->subject.threads, width = search->subgroup_size;
    if (threads > width)
        add_note(search,
                 "A group has %u threads and the device's subgroups have %u, so the device may be "
                 "at fault if the translator takes a subgroup for a wave; try -e 'threads %u'.",
                 threads, width, width);
}

// Wrong probes would pass for wrong registers.
static bool probes_work(Search *search, Error *error)
{
    if (test_probes(search, error) == VERDICT_ERROR)
        return false;
    if (!search->probes_wrong)
        return true;
    note_wide_group(search);
    const char *notes = text_string(&search->comparison->notes);
    return fail(error, ERROR_FAILED, "%s, so no register can be read. %.*s",
                cause_words(CAUSE_PROBES_WRONG), (int)strcspn(notes, "\n"), notes);
}

bool foreign_run(const Translator *translator, const GpuPlan *plan, Machine **machine, Error *error)
{
    Search search;
    Comparison notes = {0};
    bool ok =
        search_open(&search, translator, plan, &notes, error) && enter_group(&search, 0, error);
    *machine = ok && probes_work(&search, error) ? device_machine(&search, error) : NULL;
    ok = *machine && !search.subject.fault.kind;
    if (*machine && !ok)
        *error = search.subject.fault;
    search_close(&search);
    comparison_free(&notes);
    return ok;
}

static bool same_values(const Divergence *a, const Divergence *b)
{
    return a->step == b->step && a->at.in == b->at.in && a->at.first == b->at.first &&
           a->lanes == b->lanes && !memcmp(a->actual, b->actual, sizeof a->actual);
}

static bool could_be_drivers(const Divergence *divergence)
{
    return divergence->at.in == IN_VECTOR && divergence->cause != CAUSE_STRAY_WRITE;
}

// Where the plain SPIR-V operation gives the very same values on this device, the translator has
// only trusted the driver.
static bool blame_driver(const GpuPlan *plan, Divergences *found, Error *error)
{
    GpuPlan plain = *plan;
    plain.lowering = (Lowering){MASKS_WAVE, FLOATS_HOST};
    plain.until_step = 0;
    VEC_EACH (divergence, found)
        plain.until_step = could_be_drivers(divergence) ? divergence->step + 1 : plain.until_step;
    Comparison own = {0};
    bool ok = !plain.until_step || gpu_diverge(&plain, &own, error);
    VEC_EACH (divergence, found)
        VEC_EACH (ours, &own.divergences) {
            if (!same_values(divergence, ours))
                continue;
            free(divergence->detail);
            divergence->detail = alloc_printf(
                "%s; the plain SPIR-V operation gives these very values on this device",
                cause_words(divergence->cause));
            divergence->cause = CAUSE_DRIVER;
        }
    comparison_free(&own);
    return ok;
}

static int by_step(const void *a, const void *b)
{
    uint64_t first = ((const Divergence *)a)->step, second = ((const Divergence *)b)->step;
    return (first > second) - (first < second);
}

static void add_cautions(Search *search)
{
    if (search->bench.warning.length)
        add_note(search, "Warning: %s", search->bench.warning.chars);
    bool ran_wrongly = search->probes_wrong;
    VEC_EACH (divergence, &search->comparison->divergences)
        ran_wrongly |= divergence->cause < CAUSE_REFUSED;
    if (ran_wrongly)
        note_wide_group(search);
}

static SearchVerdict search_groups(Search *search, Error *error)
{
    SearchVerdict verdict = VERDICT_AGREES;
    for (size_t group = 0; verdict == VERDICT_AGREES && group < search->subject.group_ends.count;
         group++) {
        verdict = enter_group(search, group, error) ? VERDICT_AGAIN : VERDICT_ERROR;
        while (verdict == VERDICT_AGAIN)
            verdict = search_group(search, error);
        if (verdict == VERDICT_AGREES)
            search->comparison->steps = search->end;
    }
    return verdict;
}

static bool sum_up(Search *search, SearchVerdict verdict, Error *error)
{
    Comparison *comparison = search->comparison;
    Divergences *found = &comparison->divergences;
    if (found->count)
        qsort(found->items, found->count, sizeof *found->items, by_step);
    comparison->fault = verdict == VERDICT_STOP ? (Error){0} : search->subject.fault;
    comparison->end = verdict == VERDICT_STOP    ? COMPARED_TO_FINDING
                      : comparison->fault.kind   ? COMPARED_TO_FAULT
                      : search->subject.finished ? COMPARED_TO_END
                                                 : COMPARED_TO_STEP;
    bool translates = true;
    VEC_EACH (divergence, found)
        translates &= divergence->cause < CAUSE_REFUSED;
    add_cautions(search);
    return (!translates || (comparison->actual = device_machine(search, error))) &&
           blame_driver(search->plan, found, error);
}

bool foreign_diverge(const Translator *translator, const GpuPlan *plan, Comparison *comparison,
                     Error *error)
{
    Search search;
    *comparison = (Comparison){0};
    SearchVerdict verdict = search_open(&search, translator, plan, comparison, error)
                                ? search_groups(&search, error)
                                : VERDICT_ERROR;
    bool ok = verdict != VERDICT_ERROR && sum_up(&search, verdict, error);
    search_close(&search);
    return ok;
}
