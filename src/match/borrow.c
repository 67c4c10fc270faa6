// Finds the module's own result for an instruction that it gets wrong in a way that no variant has.
#include "base/bits.h"
#include "candidates.h"

enum {
    MOST_PROBES = 4,
    MOST_LOOKALIKES = 4,
    MOST_STRANGERS = 24,
    STRANGER_REACH = 2048, // in rows
    NEAR_UNITS = 1 << 16,  // less than 1% of a float
};

typedef struct {
    Inquiry *inquiry;
    const SuspectStep *suspect;
    const GuestResult *value;
    ModuleValues *module;
    WaveView view;
    Candidates *candidates;
    size_t first; // of this value's candidates
} Borrower;

static bool offer(Borrower *b, const ModuleValues *module, uint32_t row, RepairEvidence evidence)
{
    Borrowing borrowing = {b->value->at, row_step(module, row)->instruction,
                           module->rows.items[row].word};
    bool fits = row_step(module, row)->bits == 1
                    ? guest_result_may_be_mask(b->value, b->view.wave_size)
                    : b->value->at.count == 1;
    for (size_t i = b->first; i < b->candidates->count; i++) {
        const Borrowing *other = &b->candidates->items[i].repair.borrowing;
        fits &= other->instruction != borrowing.instruction || other->word != borrowing.word;
    }
    Repair repair = {b->suspect->step->address, true, .borrowing = borrowing};
    if (fits)
        VEC_PUSH(b->candidates,
                 (Candidate){repair, b->suspect, evidence, b->candidates->count,
                             RARITY_OF_BORROWING,
                             .cost = evidence == EVIDENCE_WEAK ? COST_OF_WEAK : COST_OF_PLAUSIBLE});
    return fits;
}

// What the module had for the same instruction when it went right.
static void add_earlier_match(Borrower *b, const GroupHistory *history)
{
    VEC_EACH (step, &history->steps)
        for (uint32_t n = 0; step->address == b->suspect->step->address && n < step->value_count;
             n++) {
            const GuestResult *value = &step_values(history, step)[n];
            if (value->presence == PRESENCE_CLEAR && value->row != NO_ROW &&
                locations_overlap(value->at, b->value->at)) {
                offer(b, history->module, value->row, EVIDENCE_PLAUSIBLE);
                return;
            }
        }
}

// Rows that agree in some of the lanes, or nearly.
static void add_lookalikes(Borrower *b, uint32_t tolerance)
{
    uint32_t spare[MAX_LANES];
    bool as_bools = b->value->is_comparison || b->value->is_mask;
    ValueQuery query = {guest_result_lanes(b->value, 0, as_bools, spare),
                        b->value->lanes & b->view.threads,
                        b->view.first_invocation,
                        .near = b->suspect->step->cursor,
                        .is_bool = as_bools,
                        .tolerance = as_bools ? 0 : tolerance};
    RowMatch best[MOST_LOOKALIKES] = {0}, matches[MOST_ROW_MATCHES];
    unsigned count = __builtin_popcountll(query.lanes), seen = 0;
    EACH_BIT (lane, query.lanes) {
        if (seen++ % MAX(count / MOST_PROBES, 1))
            continue;
        query.probe = lane;
        for (size_t n = module_values_find(b->module, &query, matches), i = 0; i < n; i++) {
            RowMatch match = matches[i];
            for (unsigned k = 0; k < MOST_LOOKALIKES && match.row != best[k].row; k++)
                if (__builtin_popcountll(match.agreeing) > __builtin_popcountll(best[k].agreeing)) {
                    RowMatch worse = best[k];
                    best[k] = match;
                    match = worse;
                }
        }
    }
    for (unsigned k = 0; k < MOST_LOOKALIKES && best[k].agreeing; k++)
        offer(b, b->module, best[k].row,
              4 * __builtin_popcountll(best[k].agreeing) >= (int)count ? EVIDENCE_PLAUSIBLE
                                                                       : EVIDENCE_WEAK);
}

// The values that the module computes next, and that the guest has nowhere.
static void add_strangers(Borrower *b)
{
    const GroupHistory *history = &b->inquiry->history;
    uint32_t invocation = b->view.first_invocation + b->view.lane,
             cursor = b->suspect->step->cursor;
    unsigned size = b->module->run->subgroup_size, lane = invocation % size, count = 0;
    Map known = {0};
    VEC_EACH (value, &history->values)
        if (!value->lacking && value->presence == PRESENCE_CLEAR)
            map_put(&known,
                    value->at.in == IN_SCALAR ? (uint32_t)value->bits : value->dwords[b->view.lane],
                    b);
    size_t end = MIN(b->module->rows.count, (size_t)cursor + STRANGER_REACH);
    for (uint32_t row = cursor; row < end && count < MOST_STRANGERS; row++) {
        const SpirvStep *step = row_step(b->module, row);
        bool wants_bool = b->value->is_comparison || b->value->is_mask;
        if (step->subgroup != invocation / size || !(step->active >> lane & 1) || !step->id ||
            wants_bool != (step->bits == 1))
            continue;
        uint32_t bits = row_dwords(b->module, row)[lane];
        if (wants_bool || !map_get(&known, bits))
            count += offer(b, b->module, row, EVIDENCE_WEAK);
        map_put(&known, bits, b);
    }
    map_free(&known, NULL);
}

void add_borrowing_candidates(Inquiry *inquiry, const SuspectStep *suspect,
                              const GroupHistory *elsewhere, Candidates *candidates)
{
    const GroupHistory *history = &inquiry->history;
    EACH_BIT (n, suspect->lacked) {
        Borrower b = {inquiry,
                      suspect,
                      &step_values(history, suspect->step)[n],
                      history->module,
                      history->waves.items[suspect->step->wave],
                      candidates,
                      candidates->count};
        uint64_t lanes = b.value->lacking & suspect->lanes;
        b.view.lane = lanes >> history->lane & 1 ? history->lane : (unsigned)__builtin_ctzll(lanes);
        add_earlier_match(&b, history);
        if (elsewhere)
            add_earlier_match(&b, elsewhere);
        add_lookalikes(&b, 0);
        if (b.value->is_float)
            add_lookalikes(&b, NEAR_UNITS);
        add_strangers(&b);
    }
}
