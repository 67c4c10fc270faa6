// The record of one place where two executions part, whoever the other side is: our own SPIR-V on a
// device, a trace, or someone else's translator. The interpreter's side is `expected`.
#pragma once

#include <jansson.h>

#include "compare/difference.h"

typedef enum { OUTCOME_GOES_ON, OUTCOME_AT_BARRIER, OUTCOME_ENDED, OUTCOME_FAULTED } Outcome;

Outcome outcome_of_turn(TurnEnd end);

// How bits are shown as a number.
typedef enum { VALUE_INTEGER, VALUE_F16, VALUE_F32, VALUE_F64, VALUE_2F16, VALUE_MASK } ValueStyle;

// X(CAUSE, its `cause_id` in JSON, in words)
#define DIVERGENCE_CAUSES(X)                                                                       \
    X(UNKNOWN, "wrong-result", "wrong result")                                                     \
    X(NOT_FUSED, "not-fused", "multiply-add not fused")                                            \
    X(FUSED, "fused", "multiply-add fused")                                                        \
    X(DENORMAL_FLUSHED, "denormal-flushed", "denormal flushed")                                    \
    X(DENORMAL_KEPT, "denormal-kept", "denormal not flushed")                                      \
    X(ROUNDING_MODE, "rounding-mode", "rounded in another direction")                              \
    X(NAN_BITS, "nan-bits", "a different NaN")                                                     \
    X(NAN_HANDLING, "nan-handling", "NaN handled differently")                                     \
    X(ZERO_SIGN, "zero-sign", "sign of zero")                                                      \
    X(PRECISION, "precision", "less precise")                                                      \
    X(HARDWARE_RULE, "hardware-rule", "a quirk of the hardware is missing")                        \
    X(NOT_WRITTEN, "not-written", "result not written")                                            \
    X(INACTIVE_LANES, "inactive-lanes", "inactive lanes written")                                  \
    X(STRAY_WRITE, "stray-write", "stray write")                                                   \
    X(PARTIAL_MASK, "partial-mask", "mask holds only some of the wave's lanes")                    \
    X(WRONG_MASK, "wrong-mask", "wrong lane mask")                                                 \
    X(WRONG_FLAG, "wrong-flag", "wrong flag")                                                      \
    X(WRONG_STORE, "wrong-store", "wrong store")                                                   \
    X(WRONG_BRANCH, "wrong-branch", "wrong branch")                                                \
    X(RACE, "race", "a race between lanes")                                                        \
    X(ONE_SIDED_FAULT, "one-sided-fault", "only one side faults")                                  \
    X(DRIVER, "driver", "the driver is to blame")                                                  \
    /* From here on no step was run, so there are no values, and `detail` may be several lines */  \
    X(REFUSED, "refused", "the translator refuses it")                                             \
    X(CRASHED, "crashed", "the translator crashes")                                                \
    X(HUNG, "hung", "the translator hangs")                                                        \
    X(INVALID_MODULE, "invalid-module", "the module is invalid")                                   \
    X(DRIVER_FAILED, "driver-failed", "the driver fails on the module")                            \
    X(PROBES_WRONG, "probes-wrong", "the harness goes wrong even with none of the program")

typedef enum {
#define X(cause, ...) CAUSE_##cause,
    DIVERGENCE_CAUSES(X)
#undef X
        CAUSE_COUNT
} Cause;

const char *cause_name(Cause cause);
const char *cause_words(Cause cause);

// A register that the instruction read, as it was before.
typedef struct {
    Location at;
    char name[32];
    ValueStyle show;
    uint64_t values[MAX_LANES]; // a scalar fills them all
} OperandValues;

// An earlier instruction, and the interpreter's value that it passed on towards a wrong one.
typedef struct {
    uint64_t step;
    int64_t pc;
    char instruction[128], place[64];
    uint64_t value;
} Feeder;

// How sure it is that a module gets this very instruction wrong.
typedef enum {
    CERTAINTY_SEEN,      // the sides were compared after it, so there's no doubt to speak of
    CERTAINTY_CONFIRMED, // with the reported faults put into the guest, all outputs agree
    CERTAINTY_LIKELY,    // with this one put in, more do
    CERTAINTY_GUESS,     // nothing that was tried helps; the place and values are an output's
} Certainty;

typedef struct {
    uint64_t step; // the instructions executed before it, over all waves
    uint32_t group[3], wave;
    int64_t pc;
    char *instruction;
    uint64_t exec; // before
    VEC(OperandValues) operands;
    VEC(Feeder) feeders; // the latest first; only where the fault may lie in any of them

    Location at; // the pc's values are pcs, and the status's are Outcomes
    char *place; // as a script names it: "v3", "s[4:5]", "out.u32[7]", "pc"
    ValueStyle show;

    // The lanes that differ, with a value for each. In a mask they are the bits that differ, and in
    // memory the lanes that stored there, each with its dword's address. A value that belongs to no
    // lane (a scalar, a mask, a stray store) has `per_lane` false and is at index 0.
    uint64_t lanes;
    bool per_lane;
    uint64_t expected[MAX_LANES], actual[MAX_LANES], addresses[MAX_LANES];
    char *also; // NULL, or the other places that differ after the same step

    Cause cause;
    unsigned rule;  // the MeasuredRule that the other side seems to lack, or 0
    char *detail;   // NULL, or more about the cause
    uint64_t count; // how often this instruction went wrong in this way; the rest is of the first

    // Of a module that ran whole. Any of the strings may be NULL.
    Certainty certainty;
    char *deed;        // follows the mnemonic: "is computed as v_sub_f32"
    char *computed_as; // the instruction that does what the module does
    char *effect;      // on an output: "out.u32[3] is 0x1, and should be 0x2"
    Strings spirv;     // the module's lines for it
    uint64_t seed;     // of the state that shows it
} Divergence;

typedef VEC(Divergence) Divergences; // in order of execution

void divergence_free(Divergence *divergence);
void divergences_free(Divergences *list);

// Takes `divergence`: appends it, or counts it if it repeats one that's there.
void divergences_add(Divergences *list, Divergence *divergence);

// ---- Making one.

typedef struct Waiver Waiver; // what a step would write if a measured rule didn't hold

// A step of the interpreter's, kept with the value of each micro-op.
typedef struct {
    uint64_t step;
    const Launch *launch;
    Wave *before, *after;
    Inst inst;
    UopList uops;
    VEC(uint64_t) values; // [op][MAX_LANES]
    bool faulted;         // then nothing changed, and there are no values
    VEC(Waiver) waivers;
} StepRecord;

// Takes the machine's next step. False if that faulted (the step record is still good) or was
// interrupted. `record` is zeroed or used before.
bool step_record_step(StepRecord *record, Machine *machine, Error *error);
void step_record_free(StepRecord *record);
Outcome step_record_outcome(const StepRecord *record);

static inline uint64_t step_record_value(const StepRecord *record, unsigned op, unsigned lane)
{
    return record->values.items[op * MAX_LANES + lane];
}

// Compares the registers and next address that the step left with `other`, the same wave on the
// other side. False if they agree; else the record is whole, cause included.
bool divergence_in_wave(const StepRecord *record, const Wave *other, Divergence *divergence);

// Both make a whole record. `words` has at least one.
void divergence_in_memory(const StepRecord *record, const Difference *words, size_t count,
                          Divergence *divergence);
void divergence_in_outcome(const StepRecord *record, Outcome expected, Outcome actual,
                           Divergence *divergence);

// Whether it's only the leeway that Vulkan gives a plain float operation (if `host_floats`) or an
// image filter. An unfused multiply-add or a flushed denormal never is.
bool divergence_is_tolerable(const StepRecord *record, const Divergence *divergence,
                             bool host_floats);

// ---- Showing one.

void value_print(Location at, ValueStyle show, uint64_t bits, Text *text); // "0x3f800000 (1)"
void lanes_print(uint64_t lanes, Text *text);                      // "lane 3", "lanes 0-3, 7"
void divergence_summary(const Divergence *divergence, Text *text); // one line, with no newline

// Several lines, the first of them unindented. `other` names the other side, as "gpu" or "trace".
void divergence_print(const Divergence *divergence, const char *other, Text *text);

json_t *divergence_json(const Divergence *divergence);
