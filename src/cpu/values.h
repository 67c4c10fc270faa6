// Where the values of an executed instruction's micro-ops are.
#pragma once

#include "cpu/machine.h"

// The plain interpreter's. A uniform op has only lane 0.
typedef struct {
    uint64_t lane[MAX_LANES];
} LaneValues;

// Threaded code's, as offsets from the wave.
typedef struct {
    enum { SLOT_CONSTANT, SLOT_SCALAR, SLOT_BOOLS, SLOT_ROWS } form;
    bool wide;
    uint32_t low, high; // a constant's own dwords
} ValueSlot;

struct StepValues {
    const LaneValues *lanes; // or else NULL
    const ValueSlot *slots;
};
