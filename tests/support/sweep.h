// Programs that pack many random instructions together, and waves that give them hard operands.
#pragma once

#include "isa/generate.h"
#include "launch/launch.h"

typedef struct {
    Target target;
    uint32_t mode;
    uint64_t seed;
    Random random;
    Words code;
} Sweep;

// Appends an instruction of this form, with whatever keeps it from faulting or from spoiling the
// next one's operands. False if no such instruction can run.
bool sweep_add(Sweep *sweep, InstForm form);

// Ends the code, and sets up a launch of it in which every group has other operands and EXEC. The
// sweep outlives the launch.
Program *sweep_launch(Sweep *sweep, unsigned groups, Launch *launch);
