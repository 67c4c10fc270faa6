// What the diverging wave did on its way to the divergence, and the state that each step met.
#pragma once

#include "compare/divergence.h"
#include "debug/place.h"

// A dword of state: a scalar, one lane of a vector, or memory.
typedef struct {
    uint64_t where;
    uint32_t value;
    uint8_t kind; // Storage
    uint8_t lane;
    bool is_read, is_written; // by the step that met it
} Fact;

typedef VEC(Fact) Facts;

// Names its register or dword, whatever the lane.
static inline uint64_t fact_home(const Fact *fact)
{
    return fact->where << 3 | fact->kind;
}

typedef struct {
    uint64_t pc;
    uint32_t words[INST_MAX_WORDS];
    unsigned size; // in bytes
    bool changes_flow;
    Facts met;
} PastStep;

typedef struct {
    VEC(PastStep) steps; // the diverging one is last
    bool from_entry;     // the first is the wave's first
    Facts registers;     // all of them, before the last step
} WaveHistory;

// Covers the few thousand steps up to the fault. `planted` is what the device ran there, or NULL.
// `machine` isn't moved.
bool wave_history_record(const Machine *machine, const Divergence *fault, const Bytes *planted,
                         WaveHistory *history, Error *error);
void wave_history_free(WaveHistory *history);
