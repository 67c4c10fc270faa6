// Finding the first step of a group that a translator gets wrong.
#pragma once

#include "gpu/gpu.h"
#include "trial.h"

typedef struct {
    const GpuPlan *plan;
    Subject subject;
    Bench bench;
    unsigned subgroup_size;
    Machine *start; // at the first step of the group in hand
    uint64_t end;   // the step after its last
    Walk walk;
    Dialect dialect;
    bool dialect_tested;
    bool probes_wrong; // in every dialect, though they ran
    Comparison *comparison;
} Search;

typedef enum {
    VERDICT_AGREES,
    VERDICT_AGAIN, // the probes have changed, so the group must be tried anew
    VERDICT_STOP,  // something was found that the rest would only follow from
    VERDICT_ERROR,
} SearchVerdict;

SearchVerdict search_group(Search *search, Error *error);

// Finds, once, a dialect in which the probes alone are translated rightly.
SearchVerdict test_probes(Search *search, Error *error);

// Cuts the group at `step`, and runs it. Free the trial in any case.
bool search_try(Search *search, uint64_t step, ProbePlan plan, Trial *trial, Error *error);

// ---- In hashes.c.

// A result that the device got wrong, or the point from which a lane went another way.
typedef struct {
    uint64_t step; // UINT64_MAX for none
    WrongRegister wrong;
} Suspect;

// Makes `suspect` the first wrong result that a trial has hashed, unless it's already earlier.
bool find_suspect(Search *search, Trial *trial, Suspect *suspect, Error *error);

// Judges what the device made of each logged instruction before `until`.
bool read_log(Search *search, const Trial *trial, uint64_t until, Error *error);

// ---- In finding.c.

// Each records what was wrong after `step`: all that a cut there found, or one register.
SearchVerdict blame_step(Search *search, uint64_t step, const Trial *after, Error *error);
SearchVerdict blame_register(Search *search, uint64_t step, const WrongRegister *wrong,
                             Error *error);

// For a program that goes wrong only while the s_endpgm at this entry has code behind it.
SearchVerdict blame_early_end(Search *search, size_t index);

// For a module of probes alone that ran wrongly.
SearchVerdict blame_probes(Search *search);

// For a module that did not run.
SearchVerdict blame_translation(Search *search, const Trial *trial, Error *error);

// Takes a divergence of the step record's step, to report or to tolerate.
void judge(Search *search, const StepRecord *record, Divergence *divergence);

void add_note(Search *search, const char *format, ...) __attribute__((format(printf, 2, 3)));
