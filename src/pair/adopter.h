// What the files that adopt a module's floats share.
#pragma once

#include "runs.h"

enum { QUIRK_SETS = 4 };

typedef uint64_t LaneValues[MAX_LANES];

typedef struct {
    PairRuns *runs;
    const Step *step;
    const FloatIndex *floats;
    uint32_t first;                                  // invocation
    const Uop *multiply_add, *approximation, *image; // that the instruction has, or NULL
    LaneValues *what_ifs[QUIRK_SETS];                // of each op, once they're needed
    Adoption adoption;
    int fusing_votes;
    int64_t pc;
} Adopter;

static inline const UopList *uops_of(const Adopter *adopter)
{
    return &adopter->step->lifted->uops;
}

// ---- adopt_single.c

void adopt_single(Adopter *adopter, const Uop *write, unsigned lane, uint32_t *bits);
// Where a result goes straight to an output, that says which of the module's floats it is.
void follow_hint(Adopter *adopter, unsigned lane, uint32_t own, uint32_t *bits);
int count_fusing_votes(Adopter *adopter, const Uop *write, uint64_t written);
