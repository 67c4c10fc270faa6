// Repairs that are worth a run of the guest, found by looking at one step.
#pragma once

#include "repair.h"
#include "slice.h"

typedef enum {
    EVIDENCE_NONE,
    EVIDENCE_WEAK,      // nothing speaks against it
    EVIDENCE_PLAUSIBLE, // the module has what it gives, or nothing but a run can tell
    EVIDENCE_CLEAR,     // it gives a value that only the module has
} RepairEvidence;

// Candidates are tried in order of cost, which is how unlikely each is. These are the least.
enum { COST_OF_PLAUSIBLE = 20, COST_OF_WEAK = 28 };
enum { RARITY_OF_FAR = 4, RARITY_OF_BORROWING = 12 };

typedef struct {
    Repair repair;
    const SuspectStep *suspect;
    RepairEvidence evidence;
    uint64_t effect; // candidates of one suspect that are alike in that step have the same
    unsigned rarity; // of the slip itself, whatever speaks for it
    unsigned cost;
    bool is_tried;
} Candidate;

typedef VEC(Candidate) Candidates;

// One wrong output, and the guest's way to it under the repairs so far.
typedef struct {
    PairState *state;
    const Repairs *repairs;
    const WrongOutputs *wrong;
    WrongOutput output; // one of those
    bool is_slight;     // it's only a rounding away
    GroupHistory history;
    Suspects suspects;
} Inquiry;

// Appends the variants of these suspects that the module's values don't rule out.
void add_variant_candidates(Inquiry *inquiry, const SuspectStep *const *suspects, size_t count,
                            bool far, Candidates *candidates);

// Appends the module's values that may be a suspect's result. `elsewhere` is NULL, or the history
// of a state in which the instruction may have gone right.
void add_borrowing_candidates(Inquiry *inquiry, const SuspectStep *suspect,
                              const GroupHistory *elsewhere, Candidates *candidates);
