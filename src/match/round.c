// Finds the repair for one wrong output. Suspects and their variants are taken in stages, from the
// few that are likeliest to the many that are not, and the runs of the guest are bounded.
#include "base/bits.h"
#include "base/progress.h"
#include "search.h"

enum {
    MOST_BATCH = 96,
    MOST_TWINS = 12,
    TELLING_GAIN =
        3, // values that a repair must bring to match, if no output shows that it's right
};

typedef enum { BY_NEAR_VARIANTS, BY_FAR_VARIANTS, BY_BORROWING } RepairMeans;

// Suspects of a kind are counted from the first that ran if lacked, and otherwise from the nearest.
static const struct {
    RepairMeans means;
    uint8_t from[SUSPECT_UNUSED + 1], to[SUSPECT_UNUSED + 1];
    RepairEvidence least; // of the candidates that are tried then
} stages[] = {
    {BY_NEAR_VARIANTS, {0, 0, 0, 0, 0}, {2, 1, 0, 0, 0}, EVIDENCE_CLEAR},
    {BY_NEAR_VARIANTS, {2, 1, 0, 0, 0}, {8, 4, 10, 0, 0}, EVIDENCE_CLEAR},
    {BY_NEAR_VARIANTS, {8, 0, 0, 0, 0}, {24, 0, 0, 6, 0}, EVIDENCE_PLAUSIBLE},
    {BY_FAR_VARIANTS, {0, 0, 0, 0, 0}, {4, 1, 0, 0, 0}, EVIDENCE_PLAUSIBLE},
    {BY_NEAR_VARIANTS, {24, 4, 10, 6, 0}, {64, 8, 24, 16, 0}, EVIDENCE_PLAUSIBLE},
    {BY_FAR_VARIANTS, {4, 1, 0, 0, 0}, {12, 3, 4, 4, 0}, EVIDENCE_PLAUSIBLE},
    {BY_NEAR_VARIANTS, {0, 0, 0, 0, 0}, {0, 0, 0, 0, 24}, EVIDENCE_WEAK},
    {BY_BORROWING, {0, 0, 0, 0, 0}, {8, 0, 0, 0, 0}, EVIDENCE_WEAK},
};

typedef struct {
    RepairSearch *search;
    Inquiry *inquiry;
    size_t state;
    VEC(const SuspectStep *) by_kind[SUSPECT_UNUSED + 1];
    Candidates candidates;
    WrongOutputs wrong;

    Candidate best; // it has a suspect once there is one
    uint64_t best_weight;
    bool is_settled;
    Candidate gainful; // that mends no output, but makes the most values match
    size_t best_gain;
} Round;

bool is_slight(const WrongOutput *output)
{
    return wrong_weight(&(WrongOutputs){(WrongOutput *)output, 1, 1}) == 1;
}

uint64_t weigh_repairs(RepairSearch *search, size_t state, WrongOutputs *wrong)
{
    PairState *pair_state = &search->pair->states.items[state];
    bool never_ends = pair_state->wrong.count && pair_state->wrong.items->kind == OUTPUT_END;
    Error failure;
    search->trials -= search->trials > 0;
    if (!repairs_try(&search->repairs, pair_state, NULL, wrong, &failure)) {
        wrong->count = 0;
        return never_ends ? 0 : UINT64_MAX;
    }
    uint64_t weight = 0;
    VEC_EACH (output, wrong)
        weight += is_given_up(search, output) ? 0 : is_slight(output) ? 1 : GROSS_WEIGHT;
    return weight;
}

// Whether any is left that is as bad as the inquiry's, or only that very one.
static bool remains(const Round *r, bool only_its_own)
{
    uint64_t key = output_key(&r->inquiry->output);
    VEC_EACH (output, &r->wrong)
        if ((!only_its_own || output_key(output) == key) && !is_given_up(r->search, output) &&
            (r->inquiry->is_slight || !is_slight(output)))
            return true;
    return false;
}

// Another fault may spoil the same output. Then the values after this one show that it's mended.
static void weigh_gain(Round *r, const Candidate *candidate)
{
    GroupHistory history =
        repair_search_history(r->search, r->state, r->inquiry->output.invocation);
    size_t gain = history.clear - MIN(history.clear, r->inquiry->history.clear);
    if (gain > r->best_gain) {
        r->best_gain = gain;
        r->gainful = *candidate;
    }
    group_history_free(&history);
}

// The candidate is the last of the repairs, and has mended the output in its own state.
static void weigh_everywhere(Round *r, const Candidate *candidate, uint64_t weight)
{
    RepairSearch *search = r->search;
    bool is_whole = !remains(r, false), is_whole_if_ordinary = is_whole, does_harm = false;
    for (size_t i = 0; i < search->pair->states.count && weight < r->best_weight; i++) {
        if (i == r->state)
            continue;
        uint64_t own = weigh_repairs(search, i, &r->wrong);
        weight = own == UINT64_MAX ? own : weight + own;
        does_harm |= own > search->states[i].weight;
        is_whole &= !remains(r, false);
        is_whole_if_ordinary &= search->pair->states.items[i].is_edge || !remains(r, false);
    }
    if (weight >= r->best_weight)
        return;
    r->best = *candidate;
    r->best_weight = weight;
    r->is_settled =
        is_whole || (!does_harm && (is_whole_if_ordinary || candidate->evidence == EVIDENCE_CLEAR));
}

// Gives whether it mends the output.
static bool try_candidate(Round *r, Candidate *candidate)
{
    RepairSearch *search = r->search;
    candidate->is_tried = true;
    VEC_PUSH(&search->repairs, candidate->repair);
    uint64_t weight = weigh_repairs(search, r->state, &r->wrong);
    bool mends = weight < search->states[r->state].weight && !remains(r, true);
    if (mends)
        weigh_everywhere(r, candidate, weight);
    else if (weight != UINT64_MAX && !r->best.suspect &&
             candidate->suspect->kind == SUSPECT_LACKED &&
             (candidate->evidence == EVIDENCE_CLEAR || candidate->repair.borrows))
        weigh_gain(r, candidate);
    search->repairs.count--;
    return mends;
}

// Its twins gave the same at that step, so they're worth a run only if it comes close.
static void try_with_twins(Round *r, Candidate *candidate)
{
    unsigned chances = try_candidate(r, candidate)             ? MOST_TWINS
                       : candidate->evidence == EVIDENCE_CLEAR ? 2
                                                               : 0;
    VEC_EACH (twin, &r->candidates) {
        if (twin->is_tried || twin->suspect != candidate->suspect ||
            twin->effect != candidate->effect)
            continue;
        twin->is_tried = true;
        bool is_perfect = r->best.suspect && r->best_weight < GROSS_WEIGHT;
        if (chances && !is_perfect && chances--)
            try_candidate(r, twin);
    }
}

static bool goes_before(const Candidate *a, const Candidate *b)
{
    if (a->evidence != b->evidence)
        return a->evidence > b->evidence;
    if (a->evidence == EVIDENCE_CLEAR || (a->repair.borrows && b->repair.borrows))
        return a->suspect->step < b->suspect->step;
    return a->suspect->distance < b->suspect->distance;
}

static bool is_over(const Round *r)
{
    return r->is_settled || !r->search->trials || progress_interrupted() ||
           (!r->best.suspect && r->best_gain >= TELLING_GAIN && !r->gainful.repair.borrows);
}

static void try_candidates(Round *r, RepairEvidence least)
{
    for (;;) {
        Candidate *next = NULL;
        VEC_EACH (candidate, &r->candidates)
            if (!candidate->is_tried && candidate->evidence >= least &&
                (!next || goes_before(candidate, next)))
                next = candidate;
        // Clear ones are few, and one that mends the output beats one that only gains values.
        if (!next || r->is_settled || !r->search->trials ||
            (is_over(r) && next->evidence < EVIDENCE_CLEAR))
            return;
        try_with_twins(r, next);
    }
}

static void add_borrowings(Round *r, const SuspectStep *const *batch, size_t count)
{
    RepairSearch *search = r->search;
    GroupHistory elsewhere = {0};
    for (size_t i = 0; i < search->pair->states.count && !elsewhere.module; i++)
        if (!search->states[i].wrong.count)
            elsewhere = repair_search_history(search, i, 0);
    for (size_t i = 0; i < count; i++)
        add_borrowing_candidates(r->inquiry, batch[i], elsewhere.module ? &elsewhere : NULL,
                                 &r->candidates);
    group_history_free(&elsewhere);
}

static void take_stage(Round *r, size_t stage)
{
    enum { BORROWING_TRIALS = 120 };
    const SuspectStep *batch[MOST_BATCH];
    size_t count = 0;
    for (SuspectKind kind = 0; kind <= SUSPECT_UNUSED; kind++)
        for (size_t i = stages[stage].from[kind];
             i < MIN(stages[stage].to[kind], r->by_kind[kind].count); i++)
            batch[count++] = r->by_kind[kind].items[i];
    if (stages[stage].means == BY_BORROWING) {
        r->candidates.count = 0;
        r->search->trials = BORROWING_TRIALS;
        add_borrowings(r, batch, count);
    } else if (r->search->trials) {
        add_variant_candidates(r->inquiry, batch, count, stages[stage].means == BY_FAR_VARIANTS,
                               &r->candidates);
    }
    try_candidates(r, stages[stage].least);
}

static int nearest_first(const void *a, const void *b)
{
    const SuspectStep *first = *(const SuspectStep *const *)a,
                      *second = *(const SuspectStep *const *)b;
    return (first->distance > second->distance) - (first->distance < second->distance)
               ?: (int)(first - second);
}

Certainty find_repair(RepairSearch *search, Inquiry *inquiry, const SuspectStep **blamed)
{
    Round r = {search, inquiry, .state = inquiry->state - search->pair->states.items};
    for (size_t i = 0; i < search->pair->states.count; i++)
        r.best_weight += search->states[i].weight;
    VEC_EACH (suspect, &inquiry->suspects)
        VEC_PUSH(&r.by_kind[suspect->kind], suspect);
    for (SuspectKind kind = SUSPECT_LACKED + 1; kind <= SUSPECT_UNUSED; kind++)
        if (r.by_kind[kind].count)
            qsort((void *)r.by_kind[kind].items, r.by_kind[kind].count, sizeof(SuspectStep *),
                  nearest_first);

    bool may_try = search->trials;
    for (size_t stage = 0; may_try && stage < COUNT_OF(stages); stage++)
        if (!is_over(&r) ||
            (!search->trials && !r.is_settled && stages[stage].means == BY_BORROWING))
            take_stage(&r, stage);
    const Candidate *chosen = r.best.suspect ? &r.best : r.best_gain > 1 ? &r.gainful : NULL;
    if (chosen) {
        VEC_PUSH(&search->repairs, chosen->repair);
        *blamed = chosen->suspect;
    }
    for (SuspectKind kind = 0; kind <= SUSPECT_UNUSED; kind++)
        free((void *)r.by_kind[kind].items);
    VEC_FREE(&r.candidates);
    VEC_FREE(&r.wrong);
    return chosen ? CERTAINTY_LIKELY : CERTAINTY_GUESS;
}
