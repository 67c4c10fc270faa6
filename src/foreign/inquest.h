// What the files that judge a translator share.
#pragma once

#include "foreign/judge.h"
#include "trial.h"

// ---- In settle.c.

// Finds the trial that can be trusted: one whose harness the translator can take and gets right.
// `is_sound` is false if there is none. Free the trial in either case.
bool trial_settle(Trial *trial, const Translator *translator, const Footprint *footprint,
                  TrialPlan plan, bool *is_sound, Error *error);

// ---- In failure.c: a translation that gave no module to run.

// `bisects` translates again and again, to find the instruction at fault.
bool blame_translation(const Translator *translator, const Trial *trial, bool bisects,
                       Divergences *found, Error *error);
void blame_harness(Divergences *found);

// ---- In naming.c.

// Appends the faults of a trial that differs, in the terms of the original program.
bool name_faults(const Translator *translator, Trial *trial, bool is_quick, Divergences *found,
                 Error *error);

// Describes, as the doing of the record's step, what a trial has wrong. `wave` is the trial's that
// took the step. False if that is nothing which a finished machine shows.
bool describe_wrong_results(const Trial *trial, const StepRecord *record, unsigned wave,
                            Divergence *divergence);

// ---- In suspects.c.

typedef struct {
    uint64_t step;
    uint64_t address;
    Opcode opcode;
    enum { RANK_BLAMED, RANK_SOURCE, RANK_EARLIER, RANK_LATER, RANK_OTHER } rank;
    bool gives_scc;  // to the one that is blamed
    bool keeps_exec; // even if it's scalar code
} LoneSuspect;

typedef VEC(LoneSuspect) LoneSuspects;

LoneSuspects list_suspects(const Footprint *footprint, const Divergence *d);

// ---- In isolate.c.

// Has the instruction of one step translated by itself, in the state that it met. `divergence` is
// filled in, and its count isn't 0, only if it's wrong there.
bool isolate_step(const Translator *translator, const Trial *whole, const LoneSuspect *suspect,
                  Divergence *divergence, Error *error);
