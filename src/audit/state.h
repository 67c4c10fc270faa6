// An audit's own state.
#pragma once

#include <pthread.h>

#include "journal.h"
#include "trial.h"

typedef struct {
    AuditFinding finding;
    bool is_chosen;
    int blocker;    // the trial whose failure left this one untried, or NO_PARENT
    uint64_t setup; // a hash of it
} AuditEntry;

struct Audit {
    const AuditSettings *settings;
    Plan plan;
    AuditEntry *entries;       // for each trial of the plan
    VEC(size_t) chosen, queue; // in the order of the report, and those that are left
    VEC(int) constructs;       // the trial that vouches for each construct of programs
    Journal journal;

    pthread_mutex_t lock; // over all that changes during a run
    pthread_cond_t changed;
    size_t settled, busy, workers;
    Error error; // the first
};

// The share of shaders that have what it tries: of a game's, or with NULL a guess at any game's.
double trial_weight(Target target, const AuditTrial *trial, const Census *game);
