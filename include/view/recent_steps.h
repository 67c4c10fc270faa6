// What the selected wave did lately, found by running its last steps again.
#pragma once

#include "view/disassembly.h"

enum { TRAIL_STEPS = 1024 }; // over all waves

typedef struct {
    uint64_t step, address;
    uint64_t exec;            // after it
    uint8_t waits[MAX_LANES]; // for a lane that's off, the depth of the scope that keeps it, or 0
} RecentStep;

typedef struct {
    Space space;
    uint64_t address, size;
    bool writes;
} Touch;

typedef struct {
    VEC(RecentStep) steps;
    uint8_t written_as[VGPR_COUNT]; // the OperandType of each register's latest result among them
    ScalarSet masks, numbers;       // what they left in scalar registers; the others have no bit
    // The rest is of the latest step, and only if this wave took it.
    bool took_last;
    Wave before, after;
    Inst inst;
    VEC(Touch) touches;
} RecentSteps;

void recent_steps_follow(RecentSteps *recent, Session *session, const Disassembly *code);
void recent_steps_free(RecentSteps *recent);

// A mask that starts at a scalar register, as wide as the wave.
uint64_t wave_mask(const Wave *wave, Target target, unsigned reg);
