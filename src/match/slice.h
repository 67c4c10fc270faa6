// The instructions that may be to blame for a wrong output.
#pragma once

#include "history.h"
#include "pair/pair.h"

typedef enum {
    SUSPECT_LACKED,  // the module lacks its result
    SUSPECT_OUTPUT,  // it stores or exports
    SUSPECT_CONTROL, // it branches or works on a mask
    SUSPECT_UNSURE,  // the module has its result, but perhaps by chance
    SUSPECT_UNUSED,  // the module has its result, but may not put it where it belongs
    SUSPECT_KINDS,
} SuspectKind;

typedef struct {
    SuspectKind kind;
    const MatchedStep *step; // the first time that it was lacked, or else a time near those
    uint64_t lanes;          // that lead to the output
    uint32_t lacked;         // a bit for each of the step's values that is needed and lacked
    uint64_t distance;       // in steps, from where the sides first seem to part
} SuspectStep;

typedef VEC(SuspectStep) Suspects;

// One for each instruction, in the order that those steps ran. The history is of the output's group
// and lane.
Suspects slice_suspects(const GroupHistory *history, const WrongOutput *output);

// ---- neighbours.c

enum { MOST_NEIGHBOURS = 12 };

// The steps that give it operands which may be wrong; and those with the steps that use its result.
Suspects feeders_of(const GroupHistory *history, const SuspectStep *centre);
Suspects neighbours_of(const GroupHistory *history, const SuspectStep *centre);
