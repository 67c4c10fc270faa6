// What `diverge` concludes about one program, over all the states that it was run in: what was
// compared with what, how much of it ran, and where the sides part.
#pragma once

#include "compare/reach.h"
#include "compare/side.h"

typedef enum { STATUS_UNCHECKED, STATUS_AGREES, STATUS_DIFFERS, STATUS_COUNT } VerdictStatus;

extern const char *const verdict_status_names[];

typedef enum { AGAINST_OWN, AGAINST_MODULE, AGAINST_TRANSLATOR } AgainstKind;

// A divergence as it is reported. It outlasts the state that showed it.
typedef struct {
    uint64_t step, seed;
    int64_t pc;
    Cause cause;
    char *opcode;
    char *reason;  // follows "because": "v_add_f32 gives a wrong result"
    char *summary; // one line
    char *text;    // whole lines
    json_t *json;
} Culprit;

// A zeroed one is unchecked.
typedef struct {
    bool has_program;
    Target target;
    Stage stage;
    char *description; // what a dump was taken for, and why; else NULL
    AgainstKind against_kind;
    char *against; // "own", a module's path or a translator's command; NULL until it's chosen
    char *runs_on; // the device, or NULL

    bool invented;
    unsigned states; // compared, to their ends or not
    uint64_t steps, tolerated;
    CodeReach reach;
    OutputTallies outputs;

    VEC(Culprit) culprits; // the likeliest cause first
    Strings assumed;       // what the files leave open about the other side, a phrase each
    Strings notes;         // what is worth knowing and no fault, a line each
    const char *ending;    // follows the count of steps if a comparison stopped early; else NULL
    char *gap;             // why something was left uncompared, or NULL
    bool gap_has_place;
    ErrorKind gap_kind; // the exit status for that
} Verdict;

void verdict_free(Verdict *verdict);

// Adds one state's comparison. `seed` counts only if the state is invented.
void verdict_add(Verdict *verdict, const Comparison *comparison, uint64_t seed);
void verdict_add_fault(Verdict *verdict, const Divergence *divergence, uint64_t seed); // by itself

// Says that something couldn't be compared, so that the sides can no longer be said to agree. The
// first reason is kept.
void verdict_add_gap(Verdict *verdict, const Error *why);

VerdictStatus verdict_status(const Verdict *verdict);
ErrorKind verdict_exit_status(const Verdict *verdict);

// The notes, and then the lines that sum up. The culprits' own text goes before it.
void verdict_print_summary(const Verdict *verdict, Text *text);
void verdict_print_count(const Verdict *verdict, Text *text); // of those, "1 divergence in 9 steps"
void verdict_print_sides(const Verdict *verdict, Text *text); // "X with Y", with no newline
json_t *verdict_json(const Verdict *verdict);
