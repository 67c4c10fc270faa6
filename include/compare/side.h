// The other side: whatever runs a launch, to be held against the interpreter.
#pragma once

#include "compare/divergence.h"
#include "compare/output_tally.h"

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
    bool has_registers;    // a translator's module has shown those too
    Text notes;            // whole lines, for before the summary
    Error fault;           // the interpreter's, or ERROR_NONE
    Machine *actual;       // the other side's machine after `steps`
    OutputTallies outputs; // where only those were compared
} Comparison;

void comparison_free(Comparison *comparison);

// Runs the other side from step 0 up to `step`, which is UINT64_MAX for the end, and gives its
// machine, for the caller to free. If the guest faults there, that is stopped before the fault.
// Unless `comparison` is NULL it also compares, and `machine` is then the comparison's own.
typedef bool Side(void *context, uint64_t step, Machine **machine, Comparison *comparison,
                  Error *error);
