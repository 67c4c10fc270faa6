// What kinds of float the guest's outputs have been. One that is only ever a NaN agrees with any
// translation, since the NaN washes out whatever went into it.
#pragma once

#include "base/map.h"
#include "compare/divergence.h"

typedef struct {
    uint32_t pc, channel;
    uint64_t nans, zeros_and_infinities, numbers;
} OutputTally;

// A zeroed one is empty.
typedef struct {
    VEC(OutputTally) outputs;
    Map numbers; // of those, from 1, by pc and channel
} OutputTallies;

void output_tallies_count(OutputTallies *tallies, uint32_t pc, uint32_t channel, ValueStyle show,
                          uint32_t bits);
void output_tallies_add(OutputTallies *tallies, const OutputTallies *more);
void output_tallies_free(OutputTallies *tallies);

// Fails as unchecked if some output says nothing of how it was computed.
bool output_tallies_check(const OutputTallies *tallies, Error *error);
