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

// Like engine_run. Once it has taken `enough` steps it begins no other stretch.
uint64_t stretches_run(Stretches *stretches, uint64_t budget, uint64_t enough, TurnEnd *end);

void stretches_forget(Stretches *stretches);
