// What the commands of analysis.c share with other files.
#pragma once

#include "cmd/command.h"
#include "debug/why.h"

void add_why_value(const WhyNode *node, Text *text); // as an f32 too, if it looks like one
bool command_why(Call *call);
bool return_to(Call *call, uint64_t step,
               bool ok); // after work that moved the machine, and gave `ok`

// For --check. What it has reported is not reported again.
bool check_steps(Call *call, uint64_t step);
bool check_so_far(Call *call);
