// The plain interpreter, which can run any instruction: a micro-op at a time, a lane at a time.
#pragma once

#include "core.h"
#include "values.h"

typedef struct Plain Plain;

Plain *plain_create(Core *core);
void plain_free(Plain *plain);

// Executes the current wave's next instruction, without telling the schedule. False on a fault.
bool plain_execute(Plain *plain, const Lifted *lifted, TurnEnd *end, struct StepValues *values,
                   Error *error);

// Whether a StopPoint's condition holds for the current wave.
bool plain_test(Plain *plain, const UopList *condition);

// From now on compares each write with these. Returns a bit for each that a write has changed since
// the last call.
uint64_t plain_watch(Plain *plain, const Watch *watches, size_t count);
