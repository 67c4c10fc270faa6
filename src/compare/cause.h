// Works out why a register differs.
#pragma once

#include "compare/divergence.h"

// Sets `cause` and `detail` of a record that is otherwise whole.
void cause_find(const StepRecord *record, Divergence *divergence);

// `waivers_try` comes before the step. `waivers_find_rule` sets `rule` if doing without measured
// rules gives what the other side has, at least in the `vague` lanes, which have no other cause.
void waivers_try(StepRecord *record, const Machine *machine, const Lifted *lifted);
void waivers_find_rule(const StepRecord *record, uint64_t vague, Divergence *divergence);
void waivers_free(StepRecord *record);

double show_number(ValueStyle show, uint64_t bits); // of a float; the low half of VALUE_2F16
