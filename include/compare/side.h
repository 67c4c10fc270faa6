// The other side: whatever runs a launch, to be held against the interpreter.
#pragma once

#include "compare/divergence.h"

typedef struct {
    Divergences divergences;
    uint64_t tolerated; // steps that differed within tolerance
    uint64_t steps;     // compared
    enum {
        COMPARED_TO_STEP, // until_step
        COMPARED_TO_END,
        COMPARED_TO_FAULT,   // of both sides, which `fault` names, or of one, which is a divergence
        COMPARED_TOO_UNLIKE, // the sides part so often, or so widely, that the rest wasn't compared
        COMPARED_TO_FINDING, // the last divergence left nothing to go on from
    } end;
    Text notes;      // whole lines, for before the summary
    Error fault;     // the interpreter's, or ERROR_NONE
    Machine *actual; // the other side's machine after `steps`
} Comparison;

void comparison_free(Comparison *comparison);

// Both start from step 0, and go up to `step`, which is UINT64_MAX for the end.
typedef struct {
    // Gives the side's machine, for the caller to free. If the guest faults there, the result is
    // false but the machine may still be given, stopped before that instruction.
    bool (*run)(void *context, uint64_t step, Machine **machine, Error *error);
    // False only if the side failed or the user interrupted. Free `comparison` in either case.
    bool (*diverge)(void *context, uint64_t step, Comparison *comparison, Error *error);
} Side;
