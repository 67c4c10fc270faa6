// Putting trials through the translator.
#pragma once

#include "foreign/judge.h"
#include "scene.h"

typedef struct {
    Casting casting;
    Translator translator;
    bool confirms;
    const char *usual_notes; // the self-test's, which no other trial repeats

    // The finding's `script` is the script itself, or empty.
    bool (*settle)(void *context, const AuditTrial *trial, const AuditFinding *finding,
                   Error *error);
    void *context;
} AuditBench;

// Settles each trial, in as few translations as it can. They have the same set-up.
bool bench_try(const AuditBench *bench, const AuditTrial *const *trials, size_t count,
               Error *error);

void finding_free(AuditFinding *finding);

// A scene, and what the translator made of it.
typedef struct {
    Scene scene;
    Machine *start;
    Comparison comparison;
    TrialStatus status;
    Error unchecked; // why it's untried
} Hearing;

typedef enum { HEAR_QUICKLY, HEAR_PRUNED, HEAR_AND_NAME } Manner;

// False only if the audit can't go on. Close it in either case.
bool hearing_open(Hearing *hearing, const AuditBench *bench, const AuditTrial *const *trials,
                  size_t count, Cut cut, Manner manner, Error *error);
void hearing_close(Hearing *hearing);

// ---- fault.c

// Says what is wrong with a trial that failed alone, and writes the least script that shows it.
bool explain_fault(const AuditBench *bench, const AuditTrial *trial, const Hearing *whole,
                   AuditFinding *finding, Error *error);
