// Following one group on the interpreter, to plan a probe and to read what it found.
#pragma once

#include "subject.h"

typedef struct {
    size_t next;      // the entry at which it's cut, or 0 if it has ended
    uint32_t *visits; // see walk_visits
    Shadow shadow;
    uint64_t exec;
} WaveWalk;

typedef struct {
    const Subject *subject;
    const Machine *start; // at the group's first step
    Machine *machine;     // at `step`, once it has walked there
    WaveWalk *waves;
    Words *tapes; // for each thread, the results of its supplied and logged instructions

    // NULL, or sees each step before the walk accounts for it, and returns false to stop.
    bool (*visit)(void *context, const Step *step, size_t index);
    void *context;
} Walk;

bool walk_open(Walk *walk, const Subject *subject, const Machine *start, Error *error);
void walk_close(Walk *walk); // also after a failure

bool walk_to(Walk *walk, uint64_t step, Error *error); // from the group's start

// A lane of MAX_LANES gives the visits of the wave as a whole.
uint32_t *walk_visits(const Walk *walk, unsigned wave, size_t index, unsigned lane);

static inline bool is_taped(const SubjectFacts *facts)
{
    return facts->supplied || facts->logged;
}
