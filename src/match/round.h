// What a round of the search knows, while it looks for the repair of one wrong output.
#pragma once

#include "search.h"

// What came of a candidate in every state.
typedef struct {
    Candidate candidate; // it has a suspect if there is one
    uint64_t weight;
    int64_t gain;   // in the module's rows that are matched
    int64_t lacked; // as its history counts
    bool is_whole;  // it leaves nothing as bad as the inquiry's output in any ordinary state
} RepairOutcome;

typedef struct {
    RepairSearch *search;
    Inquiry *inquiry;
    size_t state;
    VEC(const SuspectStep *) by_kind[SUSPECT_KINDS];
    Candidates candidates;
    WrongOutputs wrong;
    size_t stage;
    unsigned trials; // that are left in this stage

    Suspects feeders;    // of the first result that the module lacks
    Suspects neighbours; // of the instruction that was mended
    VEC(RepairOutcome) wholes;
    RepairOutcome best;
    RepairOutcome gainful; // that mends no output, but makes the most values match
} RepairRound;

static inline int64_t fit_of(const RepairOutcome *outcome)
{
    return outcome->gain - outcome->lacked;
}

// ---- trial.c

// Gives whether it mends the output. If not, another fault may spoil that too, and then the values
// that follow this one show whether it's mended.
bool try_candidate(RepairRound *r, Candidate *candidate);
bool is_better_outcome(const RepairOutcome *a, const RepairOutcome *b);
