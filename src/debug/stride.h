// Where a stride ends. Forwards that's seen as the wave runs; backwards, from a log of its steps.
#pragma once

#include "debug/move.h"

enum { ANY_WAVE = -1 };

typedef struct {
    const Move *move;
    const Program *program;
    uint64_t left; // strides
    int wave;      // ANY_WAVE takes up the next that executes
    uint64_t group_index;

    // Of the stride under way.
    bool moved;
    int depth; // in calls, from where it began
    uint64_t start_address;
    uint64_t line; // file and line, or 0 for none
} Stride;

Stride stride_begin(const Session *session, const Move *move);

// Stops a run when `left` reaches 0.
Observer stride_observer(Stride *stride);

// Finds the step at which the strides end. It leaves the machine at some earlier step.
bool stride_back(Stride *stride, Machine *machine, uint64_t *step, Error *error);

// The span of steps to search next, when searching backwards: it starts small and grows.
uint64_t next_window(uint64_t window);
