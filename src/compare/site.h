// Registers as an instruction sees them: which belong together, and what kind of number they hold.
#pragma once

#include "compare/divergence.h"

// An operand that is one value in registers; any other has 0 dwords.
Site site_of_operand(const Operand *operand, ValueStyle *show);

// The value that this register is part of, as the instruction writes it.
Site site_of_register(const StepRecord *record, bool is_vector, unsigned reg, ValueStyle *show);

uint64_t site_read(Site site, const Wave *wave, unsigned lane); // a register
bool site_has(Site site, bool is_vector, unsigned reg);
void site_name(Site site, const Launch *launch, Text *name);

// The op by which the instruction writes this register, or NULL.
const Uop *site_writer(const StepRecord *record, bool is_vector, unsigned reg);
