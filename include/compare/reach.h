// How much of a program has been compared: which of its instructions ran, in any state.
#pragma once

#include "cpu/machine.h"

// A zeroed one knows no program.
typedef struct {
    Bytes marks;           // for each dword of code
    uint32_t instructions; // up to the program's true end
    uint32_t executed;     // a vector one counts only with a lane on
} CodeReach;

void reach_begin(CodeReach *reach, const Program *program);
void reach_free(CodeReach *reach);

// Adds what the machine's launch and edits execute in their first `steps`. False if interrupted.
bool reach_add_run(CodeReach *reach, const Machine *machine, uint64_t steps, Error *error);

bool reach_missed(const CodeReach *reach, int64_t pc); // an instruction starts there, and never ran

// The first run of missed instructions at or after `*first`, as the pcs of its first and last.
bool reach_next_gap(const CodeReach *reach, uint32_t *first, uint32_t *last);
void reach_print_gaps(const CodeReach *reach, Text *text); // "; not reached: 0x10-0x18", or nothing
