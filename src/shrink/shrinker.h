// What the stages of shrinking share.
#pragma once

#include "cmd/console.h"
#include "test_case.h"

typedef struct {
    Text script;
    Text summary; // of the divergence that the script shows
    size_t instructions, lanes, values;
    unsigned trials; // that needed the other side
} Shrunk;

typedef struct {
    Session *session;
    const Divergence *fault; // the session's
    WaveHistory history;
    TestCase best;  // the smallest that shows the fault; at first, one with no code
    uint64_t lanes; // that diverge in it
    unsigned trials;
    Error *error;
    bool stopped; // by that error, after which every trial fails
} Shrinker;

// ---- trial.c

// Runs whole lines, unseen. Only a trusted script may name the files that the session has read.
bool run_trial_script(Console *console, const char *script, bool trusted, Error *error);

// Runs the lines of a script, the interpreter to its end, and then `diverge`. NULL unless that
// finds the fault first, at `pc`. The caller frees the console.
Console *show_fault(Shrinker *shrinker, const char *script, uint64_t pc);

// Takes the test case, which becomes the best if it shows the fault.
bool try_test_case(Shrinker *shrinker, TestCase test_case);

// Clears as many of `keep` as it can while `works` holds, in ever smaller runs.
typedef bool Works(void *context, const bool *keep);
void minimise(Shrinker *shrinker, bool *keep, size_t count, Works *works, void *context);

// ---- code.c and state.c

bool shrink_code(Shrinker *shrinker); // false if no case of one wave shows the fault
void shrink_state(Shrinker *shrinker);

// ---- module.c

// The session is where `diverge` left it. The script is to be at `path`, which may be NULL.
bool shrink_for_module(Console *console, const char *path, Shrunk *shrunk, Error *error);
