// Registers as an instruction sees them: which belong together, and what kind of number they hold.
#pragma once

#include "compare/divergence.h"

// An operand that is one value in registers; any other has a count of 0.
Location location_of_operand(const Operand *operand, ValueStyle *show);

// The value that this register is part of, as the instruction writes it.
Location location_of_result(const StepRecord *record, Location reg, ValueStyle *show);

// The op by which the instruction writes this register, or NULL.
const Uop *writer_of(const StepRecord *record, Location reg);
