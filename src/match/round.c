// Finds the repair for one wrong output. Suspects and their variants are taken in stages, from the
// few that are likeliest to the many that are not, and the runs of the guest are bounded.
#include "round.h"

#include "base/bits.h"
#include "base/progress.h"

enum {
    MOST_BATCH = 96,
    LAST_LIKELY_STAGE = 5,
    MOST_TWINS = 12,
    RIVAL_TRIALS = 16, // for a better one, once a repair that no value vouches for has worked
    RIVAL_MARGIN = 8,  // in cost
    COMMON_RARITY = 2,
    RARITY_MARGIN = 2, // for a neighbour to be tried
    TELLING_GAIN = 3,  // that a repair needs if no output shows that it's right
};

typedef enum { BY_NEAR_VARIANTS, BY_FAR_VARIANTS, BY_FEEDERS, BY_BORROWING } RepairMeans;

// Suspects of a kind are counted from the first that ran if lacked, and otherwise from the nearest.
static const struct {
    RepairMeans means;
    uint8_t from[SUSPECT_KINDS], to[SUSPECT_KINDS];
    unsigned most_cost; // of the candidates that are tried then
    unsigned trials;
} stages[] = {
    {BY_NEAR_VARIANTS, {0, 0, 0, 0, 0}, {1, 1, 0, 0, 0}, COST_OF_PLAUSIBLE - 1, 12},
    {BY_NEAR_VARIANTS, {1, 0, 0, 0, 0}, {3, 0, 0, 0, 0}, COST_OF_PLAUSIBLE - 1, 12},
    {BY_FEEDERS, {0, 0, 0, 0, 0}, {1, 0, 0, 0, 0}, COST_OF_PLAUSIBLE - 1, 12},
    {BY_NEAR_VARIANTS, {3, 1, 0, 0, 0}, {8, 4, 10, 0, 0}, COST_OF_PLAUSIBLE - 1, 12},
    {BY_FAR_VARIANTS, {0, 0, 0, 0, 0}, {1, 0, 0, 0, 0}, COST_OF_PLAUSIBLE - 1, 6},
    {BY_NEAR_VARIANTS, {8, 0, 0, 0, 0}, {24, 0, 0, 6, 0}, COST_OF_PLAUSIBLE + 8, 30},
    {BY_FAR_VARIANTS, {1, 0, 0, 0, 0}, {4, 1, 0, 0, 0}, COST_OF_PLAUSIBLE + 14, 40},
    {BY_NEAR_VARIANTS, {24, 4, 10, 6, 0}, {64, 8, 24, 16, 0}, COST_OF_PLAUSIBLE + 18, 40},
    {BY_FAR_VARIANTS, {4, 1, 0, 0, 0}, {12, 3, 4, 4, 0}, COST_OF_PLAUSIBLE + 22, 40},
    {BY_NEAR_VARIANTS, {0, 0, 0, 0, 0}, {0, 0, 0, 0, 24}, UINT32_MAX, 80},
    {BY_BORROWING, {0, 0, 0, 0, 0}, {6, 0, 0, 0, 0}, UINT32_MAX, 28},
};

static bool are_twins(const Candidate *a, const Candidate *b)
{
    return a->suspect == b->suspect && a->effect == b->effect;
}

// Its twins gave the same at that step, so they're worth a run only if it comes close.
static void try_with_twins(RepairRound *r, Candidate *candidate)
{
    unsigned chances = try_candidate(r, candidate) ? MOST_TWINS
                       : candidate->evidence == EVIDENCE_CLEAR &&
                               r->gainful.candidate.suspect == candidate->suspect
                           ? 2
                           : 0;
    VEC_EACH (twin, &r->candidates) {
        if (twin->is_tried || !are_twins(twin, candidate))
            continue;
        twin->is_tried = true;
        if (chances && !(r->best.candidate.suspect && !r->best.weight) && chances--)
            try_candidate(r, twin);
    }
}

static Candidate *cheapest(const RepairRound *r, unsigned most_cost)
{
    Candidate *next = NULL;
    VEC_EACH (candidate, &r->candidates)
        if (!candidate->is_tried && candidate->cost <= most_cost &&
            (!next || candidate->cost < next->cost))
            next = candidate;
    return next;
}

static bool is_vouched_for(const RepairRound *r)
{
    return r->best.candidate.suspect && r->best.candidate.evidence == EVIDENCE_CLEAR;
}

// The next instruction may be wrong too, so that only this one's value matches.
static bool has_common_slip(const RepairRound *r)
{
    return !r->best.candidate.suspect && r->gainful.gain && r->gainful.candidate.cost <= 1;
}

// A repair that leaves other outputs wrong stands only once the likely whole ones have been tried.
static bool is_over(const RepairRound *r)
{
    bool has_part =
        is_vouched_for(r) || (!r->best.candidate.suspect && r->gainful.gain >= TELLING_GAIN);
    return r->best.is_whole || progress_interrupted() ||
           (has_common_slip(r) && stages[r->stage].means == BY_BORROWING) ||
           (has_part && (r->inquiry->is_slight || r->stage > LAST_LIKELY_STAGE));
}

static void try_candidates(RepairRound *r, unsigned most_cost)
{
    Candidate *next;
    while (r->trials && !is_over(r) && (next = cheapest(r, most_cost)))
        try_with_twins(r, next);
    r->trials = RIVAL_TRIALS;
    while (r->trials && r->best.is_whole && !(is_vouched_for(r) && !r->best.weight) &&
           !r->inquiry->is_slight && (next = cheapest(r, r->best.candidate.cost + RIVAL_MARGIN)))
        try_with_twins(r, next);
}

// The earliest that helps is taken, since a later one would hide the faults before it.
static void try_borrowings(RepairRound *r, const SuspectStep *const *batch, size_t count)
{
    RepairSearch *search = r->search;
    GroupHistory elsewhere = {0};
    for (size_t i = 0; i < search->pair->states.count && !elsewhere.module; i++)
        if (!search->states[i].wrong.count)
            elsewhere = repair_search_history(search, i, 0);
    for (size_t i = 0; i < count && !r->best.candidate.suspect && r->gainful.gain <= 1; i++) {
        r->candidates.count = 0;
        r->trials = stages[r->stage].trials;
        add_borrowing_candidates(r->inquiry, batch[i], elsewhere.module ? &elsewhere : NULL,
                                 &r->candidates);
        try_candidates(r, UINT32_MAX);
    }
    group_history_free(&elsewhere);
}

static void add_near_candidates(RepairRound *r, const Suspects *suspects)
{
    const SuspectStep *batch[MOST_NEIGHBOURS];
    for (size_t i = 0; i < suspects->count; i++)
        batch[i] = &suspects->items[i];
    add_variant_candidates(r->inquiry, batch, suspects->count, false, &r->candidates);
}

// The module has what a load gives whether or not it uses that. So the values first part one step
// after a load of the wrong channel, say.
static void add_feeder_candidates(RepairRound *r, const SuspectStep *first_lacked)
{
    size_t first = r->candidates.count;
    r->feeders = feeders_of(&r->inquiry->history, first_lacked);
    add_near_candidates(r, &r->feeders);
    for (size_t i = first; i < r->candidates.count; i++) {
        Candidate *c = &r->candidates.items[i];
        if ((c->evidence == EVIDENCE_PLAUSIBLE || c->repair.variant.kind == VARIANT_ATTRIBUTE) &&
            may_be_unused(c->suspect->step->opcode) && c->rarity <= COMMON_RARITY)
            c->cost = COST_OF_PLAUSIBLE - 1;
    }
}

static void take_stage(RepairRound *r, size_t stage)
{
    const SuspectStep *batch[MOST_BATCH];
    size_t count = 0;
    for (SuspectKind kind = 0; kind < SUSPECT_KINDS; kind++)
        for (size_t i = stages[stage].from[kind];
             i < MIN(stages[stage].to[kind], r->by_kind[kind].count); i++)
            batch[count++] = r->by_kind[kind].items[i];
    if (stages[stage].means == BY_BORROWING) {
        try_borrowings(r, batch, count);
        return;
    }
    if (stages[stage].means == BY_FEEDERS && count) {
        add_feeder_candidates(r, batch[0]);
    } else {
        add_variant_candidates(r->inquiry, batch, count, stages[stage].means == BY_FAR_VARIANTS,
                               &r->candidates);
    }
    r->trials = stages[stage].trials;
    try_candidates(r, stages[stage].most_cost);
}

static bool is_tried_whole(const RepairRound *r, const Candidate *candidate)
{
    VEC_EACH (whole, &r->wholes)
        if (whole->candidate.repair.address == candidate->repair.address &&
            whole->candidate.rarity <= candidate->rarity && whole->weight <= r->best.weight &&
            fit_of(whole) >= fit_of(&r->best))
            return true;
    return false;
}

// A wrong operand can look like a wrong use of it, as an inverted compare does like a select with
// its sides swapped. So the steps round the one that was mended have their turn.
static void try_neighbours(RepairRound *r)
{
    r->neighbours = neighbours_of(&r->inquiry->history, r->best.candidate.suspect);
    r->candidates.count = 0;
    add_near_candidates(r, &r->neighbours);
    VEC_EACH (candidate, &r->candidates)
        candidate->cost = candidate->evidence == EVIDENCE_CLEAR
                              ? candidate->rarity / 2
                              : candidate->rarity + (candidate->evidence == EVIDENCE_WEAK);
    r->trials = RIVAL_TRIALS + 2 * r->best.candidate.rarity;
    for (Candidate *next; r->trials && !progress_interrupted();) {
        unsigned rarity = r->best.candidate.rarity;
        if (!(next = cheapest(r, is_vouched_for(r) ? rarity : rarity + RARITY_MARGIN)))
            break;
        next->is_tried = true;
        if (is_tried_whole(r, next) || try_candidate(r, next))
            continue;
        VEC_EACH (twin, &r->candidates)
            twin->is_tried |= are_twins(twin, next);
    }
}

static bool is_named(const Blame *blame, uint64_t address)
{
    bool found = blame->address == address;
    for (unsigned i = 0; i < blame->rival_count; i++)
        found |= blame->rivals[i].address == address;
    return found;
}

// The other instructions at which a change does as well, by outputs and by values.
static void name_rivals(const RepairRound *r, Blame *blame)
{
    while (blame->rival_count < MOST_RIVALS) {
        const RepairOutcome *next = NULL;
        VEC_EACH (whole, &r->wholes)
            if (!whole->candidate.repair.borrows && whole->weight == r->best.weight &&
                fit_of(whole) >= fit_of(&r->best) &&
                !is_named(blame, whole->candidate.repair.address) &&
                (!next || is_better_outcome(whole, next)))
                next = whole;
        if (!next)
            return;
        blame->rivals[blame->rival_count].address = next->candidate.repair.address;
        blame->rivals[blame->rival_count++].variant = next->candidate.repair.variant;
    }
}

// A module branches lane by lane, so the wave's run can't tell a wrong mask from a wrong test of
// it.
static bool is_test_of_mask(const GroupHistory *history, const MatchedStep *branch)
{
    if (branch == history->steps.items + history->steps.count ||
        (branch->opcode != OP_s_cbranch_scc0 && branch->opcode != OP_s_cbranch_scc1))
        return false;
    const MatchedStep *writer = branch->read_count ? history_writer(history, branch, 0) : NULL;
    for (uint32_t n = 0; writer && n < writer->value_count; n++)
        if (step_values(history, writer)[n].is_mask)
            return true;
    return false;
}

// Where the module lacks an operand too, a change that only makes the result fit proves little.
static bool may_hide_another(const GroupHistory *history, const Candidate *chosen)
{
    const MatchedStep *step = chosen->suspect->step;
    if (chosen->evidence == EVIDENCE_CLEAR)
        return false;
    bool hides = is_test_of_mask(history, step) ||
                 (chosen->suspect->kind == SUSPECT_CONTROL && is_test_of_mask(history, step + 1));
    for (uint32_t n = 0; n < step->read_count && chosen->suspect->kind != SUSPECT_OUTPUT; n++) {
        const MatchedStep *writer = history_writer(history, step, n);
        const GuestResult *value = writer ? step_values(history, writer) : NULL;
        hides |= value && value->lacking && !value->is_mask && !may_be_unused(writer->opcode);
    }
    return hides;
}

static int nearest_first(const void *a, const void *b)
{
    const SuspectStep *first = *(const SuspectStep *const *)a,
                      *second = *(const SuspectStep *const *)b;
    return (first->distance > second->distance) - (first->distance < second->distance)
               ?: (int)(first - second);
}

bool find_repair(RepairSearch *search, Inquiry *inquiry, Blame *blame)
{
    RepairRound r = {search, inquiry, .state = inquiry->state - search->pair->states.items};
    // An undefined value is 0 here, which all manner of changes would give.
    VEC_EACH (suspect, &inquiry->suspects)
        if (inquiry->output.how != OUTPUT_UNDEFINED || suspect->kind == SUSPECT_LACKED)
            VEC_PUSH(&r.by_kind[suspect->kind], suspect);
    for (SuspectKind kind = SUSPECT_LACKED + 1; kind < SUSPECT_KINDS; kind++)
        if (r.by_kind[kind].count)
            qsort((void *)r.by_kind[kind].items, r.by_kind[kind].count, sizeof(SuspectStep *),
                  nearest_first);
    for (; r.stage < COUNT_OF(stages) && !is_over(&r); r.stage++)
        take_stage(&r, r.stage);
    if (r.best.is_whole && !inquiry->is_slight)
        try_neighbours(&r);

    const Candidate *chosen = r.best.candidate.suspect                    ? &r.best.candidate
                              : r.gainful.gain > 1 || has_common_slip(&r) ? &r.gainful.candidate
                                                                          : NULL;
    if (chosen) {
        VEC_PUSH(&search->repairs, chosen->repair);
        blame->address = chosen->suspect->step->address;
        blame->step = chosen->suspect->step->step;
        blame->may_hide = !inquiry->is_slight && may_hide_another(&inquiry->history, chosen);
        name_rivals(&r, blame);
    }
    for (SuspectKind kind = 0; kind < SUSPECT_KINDS; kind++)
        free((void *)r.by_kind[kind].items);
    VEC_FREE(&r.candidates);
    VEC_FREE(&r.wrong);
    VEC_FREE(&r.feeders);
    VEC_FREE(&r.neighbours);
    VEC_FREE(&r.wholes);
    return chosen;
}
