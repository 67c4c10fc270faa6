// Runs the guest with one candidate repair, and weighs what comes of it against the round's best.
#include "round.h"

enum { VALUE_WORTH = 3 }; // in rarity, of each value that matches

bool is_slight(const WrongOutput *output)
{
    return wrong_weight(&(WrongOutputs){(WrongOutput *)output, 1, 1}) == 1;
}

uint64_t weigh_repairs(RepairSearch *search, size_t state, WrongOutputs *wrong)
{
    PairState *pair_state = &search->pair->states.items[state];
    bool never_ends = pair_state->wrong.count && pair_state->wrong.items->kind == OUTPUT_END;
    Error failure;
    if (!repairs_try(&search->repairs, pair_state, NULL, wrong, &failure)) {
        wrong->count = 0;
        return never_ends ? 0 : UINT64_MAX;
    }
    uint64_t weight = 0;
    VEC_EACH (output, wrong)
        weight += is_given_up(search, output) ? 0 : is_slight(output) ? 1 : GROSS_WEIGHT;
    return weight;
}

typedef enum { ANY_OUTPUT, SAME_WRITER, SAME_OUTPUT } Kinship;

// Whether any is left that is as bad as the inquiry's.
static bool remains(const RepairRound *r, Kinship kinship)
{
    const WrongOutput *own = &r->inquiry->output;
    VEC_EACH (output, &r->wrong) {
        bool is_kin = kinship == SAME_OUTPUT ? output_key(output) == output_key(own)
                      : kinship == SAME_WRITER
                          ? output->pc == own->pc && output->channel == own->channel
                          : true;
        if (is_kin && !is_given_up(r->search, output) &&
            (r->inquiry->is_slight || !is_slight(output)))
            return true;
    }
    return false;
}

static bool spoils_others(const RepairRound *r)
{
    Map was_wrong = {0};
    bool spoils = false;
    VEC_EACH (output, r->inquiry->wrong)
        map_put(&was_wrong, output_key(output), output);
    VEC_EACH (output, &r->wrong)
        spoils |= !map_get(&was_wrong, output_key(output));
    map_free(&was_wrong, NULL);
    return spoils;
}

// The candidate in hand is the last of the repairs.
static void weigh_values(RepairRound *r, RepairOutcome *outcome)
{
    GroupHistory history =
        repair_search_history(r->search, r->state, r->inquiry->output.invocation);
    outcome->lacked = (int64_t)history.lacked;
    outcome->gain = (int64_t)history.agreeing - (int64_t)r->inquiry->history.agreeing;
    group_history_free(&history);
}

// Two repairs may give the same outputs. The module's values then tell which it has, and failing
// those, which slip is the commoner.
bool is_better_outcome(const RepairOutcome *a, const RepairOutcome *b)
{
    if (!b->candidate.suspect || a->is_whole != b->is_whole)
        return !b->candidate.suspect || a->is_whole;
    if (a->weight == b->weight && a->candidate.repair.borrows != b->candidate.repair.borrows)
        return b->candidate.repair.borrows;
    if (a->weight != b->weight)
        return a->weight < b->weight;
    int64_t lead =
        VALUE_WORTH * (fit_of(a) - fit_of(b)) + b->candidate.rarity - a->candidate.rarity;
    // Whatever is wrong with a value, the store of it could have done the same.
    return lead ? lead > 0
                : b->candidate.suspect->kind == SUSPECT_OUTPUT &&
                      a->candidate.suspect->kind != SUSPECT_OUTPUT;
}

// Any change mends some outputs by chance, so one that leaves others wrong must do no harm, and
// must either bring values to match or mend all that one instruction writes.
static void weigh_everywhere(RepairRound *r, const Candidate *candidate, uint64_t weight)
{
    RepairSearch *search = r->search;
    RepairOutcome outcome = {*candidate, weight, .is_whole = !remains(r, ANY_OUTPUT)};
    bool mends_writer = !remains(r, SAME_WRITER) && !spoils_others(r);
    for (size_t i = 0; i < search->pair->states.count; i++) {
        bool is_edge = search->pair->states.items[i].is_edge;
        if (i == r->state)
            continue;
        uint64_t own = weigh_repairs(search, i, &r->wrong), before = search->states[i].weight;
        if (own == UINT64_MAX ||
            (!is_edge && own > before && (!before || own - before > before / 8)))
            return;
        outcome.weight += own;
        outcome.is_whole &= (is_edge && !r->inquiry->state->is_edge) || !remains(r, ANY_OUTPUT);
        mends_writer &= is_edge || !remains(r, SAME_WRITER);
    }
    weigh_values(r, &outcome);
    if (outcome.is_whole)
        VEC_PUSH(&r->wholes, outcome);
    // Fewer lanes match more easily, so values can't vouch for a change of masks or branches.
    bool is_vouched = outcome.gain > 0 && (candidate->suspect->kind != SUSPECT_CONTROL ||
                                           candidate->evidence == EVIDENCE_CLEAR);
    is_vouched |= candidate->evidence == EVIDENCE_CLEAR && (r->inquiry->is_slight || !weight);
    if ((outcome.is_whole || is_vouched || (mends_writer && outcome.gain >= 0)) &&
        is_better_outcome(&outcome, &r->best))
        r->best = outcome;
}

bool try_candidate(RepairRound *r, Candidate *candidate)
{
    RepairSearch *search = r->search;
    candidate->is_tried = true;
    r->trials -= r->trials > 0;
    search->trials++;
    VEC_PUSH(&search->repairs, candidate->repair);
    uint64_t weight = weigh_repairs(search, r->state, &r->wrong);
    bool mends = weight < search->states[r->state].weight && !remains(r, SAME_OUTPUT);
    if (mends && !(r->best.is_whole && remains(r, ANY_OUTPUT))) {
        weigh_everywhere(r, candidate, weight);
    } else if (weight / 2 <= search->states[r->state].weight && !r->best.candidate.suspect &&
               candidate->suspect->kind == SUSPECT_LACKED &&
               (candidate->evidence == EVIDENCE_CLEAR || candidate->repair.borrows)) {
        RepairOutcome outcome = {*candidate, .weight = weight};
        weigh_values(r, &outcome);
        if (outcome.gain > r->gainful.gain)
            r->gainful = outcome;
    }
    search->repairs.count--;
    return mends;
}
