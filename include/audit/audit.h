// Putting every opcode, encoding and modifier through someone else's translator.
//
// A trial is an instruction, or a few, that is run on many sets of operands by both the translator
// and the interpreter. Trials form a tree: the harness's self-test, then each form of each opcode,
// then its modifiers. One is tried only if its parent works, so a fault is reported once.
#pragma once

#include <jansson.h>

#include "base/vec.h"
#include "isa/target.h"

typedef enum {
    TRIAL_PENDING,
    TRIAL_RIGHT,
    TRIAL_WRONG,
    TRIAL_UNSUPPORTED,
    TRIAL_CRASHED, // or hung, or gave an invalid module
    TRIAL_DRIVER,  // went wrong, but the device is to blame
    TRIAL_UNTRIED,
    TRIAL_STATUSES,
} TrialStatus;

const char *trial_status_name(TrialStatus status); // "right"

// The texts are fit for a terminal.
typedef struct {
    const char *name; // "v_add_f32", "v_add_f32_e64.clamp", "idiom.if-else"
    TrialStatus status;
    Text code;    // its instructions, in a line
    Text message; // may be empty, and may have several lines
    Text script;  // the path of the script that shows its fault, if it has one
} AuditFinding;

typedef struct {
    Target target;
    const char *translator;
    const char *device; // as device_create takes it
    const char *filter; // a pattern that a trial's name must hold, or NULL
    const char *folder; // for the scripts and the journal
    uint64_t seed;
    unsigned jobs;
    double patience; // as in Translator
    bool resume;     // keep what the folder's journal has settled
} AuditSettings;

typedef struct Audit Audit;

// Chooses the trials, which are those that the filter matches and their parents. The settings
// outlive the audit.
Audit *audit_plan(const AuditSettings *settings, Error *error);
void audit_free(Audit *audit); // takes NULL

// Settles every trial, calling progress_tick. If this fails, some are left pending.
bool audit_run(Audit *audit, Error *error);

size_t audit_size(const Audit *audit);
const AuditFinding *audit_finding(const Audit *audit, size_t index);
json_t *finding_json(const AuditFinding *finding);
