// Works out why a register differs.
#pragma once

#include "compare/divergence.h"

// Sets `cause` and `detail` of a record that is otherwise whole.
void cause_find(const StepRecord *record, Divergence *divergence);

double show_number(ValueStyle show, uint64_t bits); // of a float; the low half of VALUE_2F16
