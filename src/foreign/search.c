// The search: a plain run and a hashed one show whether anything is wrong, the hash says by when,
// and cuts close in on a step before which all is right and after which something isn't.
#include "search.h"

#include "base/bits.h"
#include "base/progress.h"

enum { MOST_HASHED = 1500 }; // results in one translation, for translators that limit its size

bool search_try(Search *search, uint64_t step, ProbePlan plan, Trial *trial, Error *error)
{
    *trial = (Trial){0};
    plan.dialect = search->dialect;
    return progress_tick("probing the translator", step, VEC_LAST(&search->subject.group_ends),
                         error) &&
           walk_to(&search->walk, step, error) &&
           trial_translate(trial, &search->bench, &search->walk, plan, error) &&
           trial_run(trial, &search->bench, &search->walk, NULL, error);
}

static bool any_hash_differs(const Search *search, const Trial *trial)
{
    bool differs = false;
    for (unsigned thread = 0; thread < search->subject.threads; thread++)
        differs |= trial_hash_differs(trial, thread);
    return differs;
}

SearchVerdict test_probes(Search *search, Error *error)
{
    if (search->dialect_tested)
        return VERDICT_AGREES;
    search->dialect_tested = true;
    Trial trials[DIALECT_COUNT] = {0};
    SearchVerdict verdict = VERDICT_STOP;
    for (Dialect dialect = 0; verdict == VERDICT_STOP && dialect < DIALECT_COUNT; dialect++) {
        Trial *trial = &trials[search->dialect = dialect];
        if (!search_try(search, search->start->step, (ProbePlan){.alone = true}, trial, error))
            verdict = VERDICT_ERROR;
        else if (trial_ran(trial) && !trial_differs(trial) && !any_hash_differs(search, trial))
            verdict = dialect == DIALECT_PLAIN ? VERDICT_AGREES : VERDICT_AGAIN;
    }
    if (verdict == VERDICT_AGAIN)
        add_note(search, "The translator fails on the usual probes, so others were used.");
    if (verdict == VERDICT_STOP) {
        search->dialect = DIALECT_PLAIN;
        search->probes_wrong = trial_ran(trials);
        verdict =
            search->probes_wrong ? blame_probes(search) : blame_translation(search, trials, error);
    }
    for (Dialect dialect = 0; dialect < DIALECT_COUNT; dialect++)
        trial_free(&trials[dialect]);
    return verdict;
}

static SearchVerdict vet(Search *search, const Trial *trial, Error *error)
{
    ForeignOutcome outcome = trial->module->outcome;
    if (outcome == FOREIGN_RAN && !trial_differs(trial) && !any_hash_differs(search, trial))
        return VERDICT_AGREES;
    bool worth_testing = outcome != FOREIGN_HUNG && outcome != FOREIGN_DEVICE_LACKS;
    SearchVerdict verdict = worth_testing ? test_probes(search, error) : VERDICT_AGREES;
    bool probes_translate = verdict == VERDICT_AGREES || search->probes_wrong;
    return probes_translate && !trial_ran(trial) ? blame_translation(search, trial, error)
                                                 : verdict;
}

// Where the step before `step` would have led if it were a branch that went the other way.
static bool find_other_way(Search *search, uint64_t step, size_t *site, Error *error)
{
    const Listing *listing = &search->subject.listing;
    *site = 0;
    if (step == search->start->step)
        return true;
    if (!walk_to(&search->walk, step - 1, error))
        return false;
    const WaveWalk *wave = &search->walk.waves[search->walk.machine->turn];
    size_t branch = wave->next;
    uint64_t target;
    if (!opcode_has(listing->entries.items[branch].opcode, OPF_BRANCH) ||
        !listing_reference(listing, branch, &target) ||
        listing_find(listing, target) == LISTING_NONE)
        return true;
    if (!walk_to(&search->walk, step, error))
        return false;
    *site = wave->next == branch + 1 ? listing_find(listing, target) : branch + 1;
    return true;
}

// All is right at step `right`, and `after` shows what isn't at `wrong`.
typedef struct {
    uint64_t right, wrong;
    Trial after;
    bool discreet;
} Bracket;

// A module that can't run counts as wrong, since a fault may send it into an endless loop.
static bool narrow(Search *search, Bracket *bracket, uint64_t step, Error *error)
{
    Trial trial = {0};
    ProbePlan plan = {.discreet = bracket->discreet};
    bool ok = find_other_way(search, step, &plan.other_site, error) &&
              search_try(search, step, plan, &trial, error);
    if (ok && (!trial_ran(&trial) || trial_differs(&trial))) {
        trial_free(&bracket->after);
        bracket->after = trial;
        bracket->wrong = step;
        return true;
    }
    bracket->right = step;
    trial_free(&trial);
    return ok;
}

// A cause is most often just before where it shows, so the first strides back are short.
static SearchVerdict close_in(Search *search, Bracket *bracket, uint64_t stride, Error *error)
{
    for (uint64_t gap; (gap = bracket->wrong - bracket->right) > 1; stride = MIN(2 * stride, gap))
        if (!narrow(search, bracket, bracket->wrong - MIN(stride, gap / 2), error))
            return VERDICT_ERROR;
    return trial_ran(&bracket->after) ? blame_step(search, bracket->right, &bracket->after, error)
                                      : blame_translation(search, &bracket->after, error);
}

static SearchVerdict follow_suspect(Search *search, const Suspect *suspect, Error *error)
{
    uint64_t first = search->start->step;
    Bracket bracket = {.right = first};
    SearchVerdict verdict = VERDICT_ERROR;
    if (!narrow(search, &bracket, MIN(suspect->step + 1, search->end), error))
        return VERDICT_ERROR;
    if (bracket.after.module) {
        verdict = close_in(search, &bracket, 1, error);
    } else if (suspect->wrong.lanes) {
        add_note(search, "A probe that cuts the program short cures this fault; only the hash of "
                         "its results shows it.");
        verdict = blame_register(search, suspect->step, &suspect->wrong, error);
    } else {
        verdict = VERDICT_AGREES;
    }
    trial_free(&bracket.after);
    return verdict;
}

// What the hashed runs showed.
typedef struct {
    Suspect suspect;
    bool ends_wrong;
} Hashed;

static size_t end_of_window(const Subject *subject, size_t from)
{
    size_t to = from;
    for (size_t results = 0; to < subject->listing.entries.count && results < MOST_HASHED; to++)
        results += subject->facts[to].results.count;
    return to;
}

static SearchVerdict run_hashed(Search *search, Hashed *hashed, Error *error)
{
    SearchVerdict verdict = VERDICT_AGREES;
    ProbePlan plan = {0};
    while (verdict == VERDICT_AGREES && plan.hash_to < search->subject.listing.entries.count) {
        plan.hash_from = plan.hash_to;
        plan.hash_to = end_of_window(&search->subject, plan.hash_from);
        Trial trial;
        verdict = search_try(search, search->end, plan, &trial, error) ? vet(search, &trial, error)
                                                                       : VERDICT_ERROR;
        hashed->ends_wrong |= trial_differs(&trial);
        if (verdict == VERDICT_AGREES && any_hash_differs(search, &trial) &&
            !find_suspect(search, &trial, &hashed->suspect, error))
            verdict = VERDICT_ERROR;
        trial_free(&trial);
    }
    return verdict;
}

// No hashed result is wrong, so it's a store, a stray write, or a fault that the hash cures.
static SearchVerdict follow_ending(Search *search, const Trial *plain, const Hashed *hashed,
                                   Error *error)
{
    Bracket bracket = {.right = search->start->step, .discreet = trial_differs(plain)};
    if (!hashed->ends_wrong)
        add_note(search, "A probe cured the fault: it's gone once results are hashed, which names "
                         "EXEC and VCC. It was found with probes that don't.");
    SearchVerdict verdict = !narrow(search, &bracket, search->end, error) ? VERDICT_ERROR
                            : bracket.after.module ? close_in(search, &bracket, UINT32_MAX, error)
                                                   : VERDICT_AGREES;
    if (verdict == VERDICT_AGREES)
        add_note(search, "The program ends wrongly only while its results are hashed, so the "
                         "translator may get the probes wrong.");
    trial_free(&bracket.after);
    return verdict;
}

static bool stored_nothing(const Search *search, const Trial *trial)
{
    bool should = false, did = false;
    for (unsigned thread = 0; thread < search->subject.threads; thread++) {
        size_t at = probe_row(&trial->probe, thread) + SLOT_SITE;
        should |= trial->expected.items[at] != 0;
        did |= trial->found.items[at] != 0;
    }
    return should && !did;
}

// Probes leave one s_endpgm, which would hide that a translator stops decoding at the first.
static SearchVerdict try_early_end(Search *search, Error *error)
{
    const Listing *listing = &search->subject.listing;
    size_t index = 0;
    while (!opcode_has(listing->entries.items[index].opcode, OPF_END))
        index++;
    if (index + 2 >= listing->entries.count)
        return VERDICT_AGREES;
    Trial trial;
    ProbePlan plan = {.discreet = true, .keeps_ends = true};
    SearchVerdict verdict =
        search_try(search, search->end, plan, &trial, error) ? VERDICT_AGREES : VERDICT_ERROR;
    if (verdict == VERDICT_AGREES && (!trial_ran(&trial) || stored_nothing(search, &trial)))
        verdict = blame_early_end(search, index);
    trial_free(&trial);
    return verdict;
}

SearchVerdict search_group(Search *search, Error *error)
{
    Trial plain;
    Hashed hashed = {.suspect.step = UINT64_MAX};
    SearchVerdict verdict =
        search_try(search, search->end, (ProbePlan){.discreet = true}, &plain, error)
            ? vet(search, &plain, error)
            : VERDICT_ERROR;
    if (verdict == VERDICT_AGREES)
        verdict = run_hashed(search, &hashed, error);
    if (verdict == VERDICT_AGREES && hashed.suspect.step != UINT64_MAX)
        verdict = follow_suspect(search, &hashed.suspect, error);
    if (verdict == VERDICT_AGREES && (hashed.ends_wrong || trial_differs(&plain)))
        verdict = follow_ending(search, &plain, &hashed, error);
    if (verdict == VERDICT_AGREES)
        verdict = try_early_end(search, error);
    if ((verdict == VERDICT_AGREES || verdict == VERDICT_STOP) && trial_ran(&plain) &&
        !read_log(search, &plain, verdict == VERDICT_STOP ? search->comparison->steps : search->end,
                  error))
        verdict = VERDICT_ERROR;
    trial_free(&plain);
    return verdict;
}
