// What is known of each register on one path through the code.
#pragma once

#include "flow/usage.h"
#include "lift/lift.h"

// A zeroed one is unknown.
typedef struct {
    InputRegion *area; // if it comes from the dword at `offset` there
    uint32_t offset;
    uint32_t number; // the constant, or what has been added to that dword
    bool constant;
    bool changed;  // it's no plain copy
    bool indexed;  // something unknown has been added
    bool per_lane; // each lane loaded its own, from anywhere in the area
    bool repeats;  // it was loaded from an unknown distance past `offset`
} KnownValue;

typedef struct {
    uint64_t address;
    KnownValue scalar[SGPR_COUNT], vector[VGPR_COUNT];
} Path;

// One dword of an operand.
KnownValue path_operand(const Path *path, const Operand *operand, unsigned dword);

// Notes what the instruction's operands are used for. For a load, gives the first dword loaded.
KnownValue note_uses(Usage *usage, const Path *path, const Inst *inst, Arch arch);
InputRegion *usage_add_area(Usage *usage);
