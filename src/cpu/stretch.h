// The stretches of one run of a skimmer.
#pragma once

#include "cpu/skim.h"
#include "engine.h"

typedef struct Stretches {
    Engine *engine;
    const Skimmer *skimmer;
    void *context;
    VEC(Cached *) met; // the instructions whose `skimmed` is in use
} Stretches;

enum { MOST_SETBACKS = 3 }; // then an instruction is left out of every stretch

static inline bool may_be_skimmed(const Cached *cached)
{
    return cached && cached->skimmed.setbacks < MOST_SETBACKS;
}

// Like engine_run. Once it has taken `enough` steps it begins no other stretch.
uint64_t stretches_run(Stretches *stretches, uint64_t budget, uint64_t enough, TurnEnd *end);

void stretches_forget(Stretches *stretches);
