// Putting every opcode, encoding, modifier and idiom through someone else's translator.
//
// A trial is a small shader that is run on many sets of operands, as the translator's module and on
// the interpreter. Trials form a tree: the harness's self-tests, then each form of each opcode,
// then its modifiers. One is tried only if its parent works. What goes wrong is gathered into
// causes.
#pragma once

#include <jansson.h>

#include "base/vec.h"
#include "isa/target.h"
#include "load/census.h"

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

// The texts are fit for a terminal, and any may be empty.
typedef struct {
    const char *name; // "v_add_f32", "v_add_f32_e64.clamp", "idiom.if-else"
    TrialStatus status;
    Text code;    // its instructions, in a line
    Text message; // may have several lines; of a right trial, a note in each
    Text script;  // the path of the script that shows its fault
    Text culprit; // the opcode that is to blame
    Text topic;   // the measured rule that it lacks, or the constructs left of a shrunk program
} AuditFinding;

typedef struct {
    Target target;
    const char *translator;
    const char *device; // that confirms, as device_create takes it
    bool confirms;
    const char *filter; // a pattern that a trial's name must hold, or NULL
    const char *folder; // for the scripts and the journal
    uint64_t seed;
    unsigned jobs;
    double patience; // as in Translator
    bool resume;     // keep what the folder's journal has settled
} AuditSettings;

typedef struct Audit Audit;

// Chooses the trials, which are those that the filter matches and those that they rest on. The
// settings outlive the audit.
Audit *audit_plan(const AuditSettings *settings, Error *error);
void audit_free(Audit *audit); // takes NULL

// Settles every trial, calling progress_tick. If this fails, some are left pending.
bool audit_run(Audit *audit, Error *error);

size_t audit_size(const Audit *audit);
const AuditFinding *audit_finding(const Audit *audit, size_t index);
json_t *finding_json(const AuditFinding *finding);

// Trials that go wrong for one reason, as far as can be told from outside.
typedef struct {
    TrialStatus status;               // TRIAL_RIGHT for a note
    char *name;                       // "v_bfm_b32", "*.clamp", "v_cmp_*_f64", "rule flush-tiny"
    char *message;                    // one line
    VEC(const AuditFinding *) trials; // the first is the likeliest to matter, and has the script
    size_t waiting;                   // trials that rest on these, and so were not tried
    double weight;                    // a guess at the share of shaders that it touches
    uint64_t programs;                // of the game's, that have its most used opcode
} AuditCause;

typedef VEC(AuditCause) AuditCauses;

// Of an audit that has run, the heaviest first. `game` may be NULL.
AuditCauses audit_causes(const Audit *audit, const Census *game);
void audit_causes_free(AuditCauses *causes);
json_t *audit_cause_json(const AuditCause *cause);
