// Finds bugs in the guest program, and code that's right on AMD hardware but hard to translate, by
// watching a run.
#pragma once

#include "cpu/machine.h"

// X(KIND, name, whether it's only a note on portability)
#define FINDING_KINDS(X)                                                                           \
    X(UNWRITTEN, "unwritten", false)                                                               \
    X(MISSING_WAIT, "missing-wait", false)                                                         \
    X(RACE, "race", false)                                                                         \
    X(BARRIER, "barrier", false)                                                                   \
    X(OUT_OF_RANGE, "out-of-range", false)                                                         \
    X(LDS_EXCHANGE, "lds-exchange", true)                                                          \
    X(WAVE_HALVES, "wave-halves", true)                                                            \
    X(MASK_AS_NUMBER, "mask-as-number", true)                                                      \
    X(INACTIVE_LANE, "inactive-lane", true)                                                        \
    X(OVERSIZED_SHIFT, "oversized-shift", true)                                                    \
    X(DENORMAL, "denormal", true)                                                                  \
    X(UNFUSED, "unfused", true)

typedef enum {
#define X(kind, ...) FINDING_##kind,
    FINDING_KINDS(X)
#undef X
        FINDING_KIND_COUNT
} FindingKind;

const char *finding_name(FindingKind kind);
bool finding_is_note(FindingKind kind);

// The first time that one cause showed. All the notes of a kind count as having one cause.
typedef struct {
    FindingKind kind;
    uint64_t step, group, address;
    uint32_t wave;
    char *message;

    // The other party, or the cause: words that the instruction at `other_address` completes.
    char *other; // or NULL
    uint64_t other_address;

    uint64_t cause;     // tells it from the others of its kind
    VEC(uint64_t) also; // the other instructions where it shows
    uint64_t seed;      // for the caller: of the invented state that it showed in
} Finding;

typedef VEC(Finding) Findings; // in order of execution

enum { MAX_FINDINGS = 1000 };

// Runs the machine again from step 0 to `until_step`, and leaves it there. A fault or an interrupt
// is an error, with the findings so far. Those of an earlier run of the program are added to. What
// rests on invented state is left out.
bool check_run(Machine *machine, uint64_t until_step, Findings *findings, Error *error);
void findings_free(Findings *findings);
