// Works out why a register differs.
#pragma once

#include "compare/divergence.h"

// Sets `cause` and `detail` of a record that is otherwise whole.
void cause_find(const StepRecord *record, Divergence *divergence);

// What-ifs about how floats are computed, as bits.
typedef enum {
    HABIT_UNFUSES = 1,
    HABIT_FUSES = 2,
    HABIT_FLUSHES = 4,
    HABIT_KEEPS = 8,
    HABIT_ROUNDS_EVEN = 16,
    HABIT_TRUNCATES = 32,
} FloatQuirk;

// What the step would have written to a register site, in each lane, on a processor with these
// habits. False if the step doesn't write it.
bool what_if(const StepRecord *record, Location at, unsigned habits, uint64_t values[MAX_LANES]);

// The op that only approximates its function, if the instruction has one.
const Uop *approximating_op(const UopList *uops);

double show_number(ValueStyle show, uint64_t bits); // of a float; the low half of SHOW_2F16
