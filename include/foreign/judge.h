// Judges someone else's translator on one launch: has it translated, runs the module on the SPIR-V
// interpreter, and names the instructions that it gets wrong.
//
// The translator gets the program as it is. Only where the protocol can't carry the entry state, or
// results stay in registers, does a harness of guest code go round it.
#pragma once

#include "compare/side.h"
#include "foreign/translator.h"

// A zeroed one does all that `diverge` does.
typedef struct {
    uint64_t step_limit;  // of the guest; 0 for none
    bool outputs_only;    // what stays in registers or LDS is no result
    bool wants_registers; // it is, even where the code has used it
    bool names_nothing;   // quick: a divergence is at the store or export, or of the whole program
    bool confirms;        // the module also runs on the translator's device
} Judging;

// `start` is at step 0, with no edits but of GDS. A refusal, a crash, a hang and an invalid module
// are divergences, with a cause from CAUSE_REFUSED on. Otherwise `comparison->actual` is a finished
// machine with the module's results. What can't be compared is ERROR_UNCHECKED. Free the comparison
// in either case. Any number of threads may do this at once, unless it confirms.
bool foreign_judge(const Translator *translator, const Machine *start, Judging judging,
                   Comparison *comparison, Error *error);
