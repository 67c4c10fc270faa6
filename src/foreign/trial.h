// Running a probed job on the interpreter and through the translator, and comparing the two.
#pragma once

#include "base/map.h"
#include "compare/divergence.h"
#include "foreign/translator.h"
#include "probe.h"

// What lasts from trial to trial.
typedef struct {
    Translator translator;
    Map modules;  // by all of a job but its memory's contents
    Text warning; // the validator's first
} Bench;

void bench_free(Bench *bench);

typedef struct {
    unsigned wave;
    Item item;
    uint64_t lanes;
    uint32_t values[MAX_LANES]; // the device's
} WrongRegister;

typedef struct {
    Probe probe;
    ForeignModule *module; // the bench's
    Words expected, found; // the probe's buffer afterwards
    VEC(WrongRegister) registers;
    Differences words;
    int lost_wave; // one that did not stop where it should, or -1
    uint32_t lost_site;
} Trial;

// Probes the group where the walk is, and translates that. Free the trial in any case.
bool trial_translate(Trial *trial, Bench *bench, const Walk *walk, ProbePlan plan, Error *error);

// Runs both sides, unless the module can't run. It may be repeated. `carried` is NULL, or memory
// that the device is to start with in place of the interpreter's.
bool trial_run(Trial *trial, Bench *bench, const Walk *walk, const Differences *carried,
               Error *error);

void trial_free(Trial *trial);

static inline bool trial_ran(const Trial *trial)
{
    return trial->module->outcome == FOREIGN_RAN;
}

static inline bool trial_differs(const Trial *trial)
{
    return trial->registers.count || trial->words.count || trial->lost_wave >= 0;
}

bool trial_hash_differs(const Trial *trial, unsigned thread);

// Gives the wave the device's value wherever that was wrong.
void trial_apply(const Trial *trial, Wave *wave);
void wrong_register_apply(const WrongRegister *wrong, Wave *wave);
