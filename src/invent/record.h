// A run, kept in enough detail to tell where each value came from and whether it mattered.
#pragma once

#include "invention.h"

enum { NO_OP = UINT32_MAX };

// An executed micro-op. Its number is its place in the recording.
typedef struct {
    uint64_t value;     // if it's uniform; for a BOOL, the lanes where it's true
    uint64_t sides[2];  // lanes; see record.c
    uint64_t live;      // the lanes in which it has a say in an output
    uint32_t row;       // in `rows`, of a value that can't be worked out again; else NO_OP
    uint32_t source[2]; // the last writes of the registers that it reads or writes; or NO_OP
    uint32_t step;
} RecordedOp;

typedef struct {
    const Lifted *lifted;
    uint32_t pc, first_op;
    uint64_t exec, last_lanes; // the second is the last EXEC that wasn't empty
    uint32_t exec_source[2];
    uint32_t last_branch; // the wave's step that last branched on a condition, or NO_OP
} RecordedStep;

typedef struct {
    uint32_t scalar[SCALAR_COUNT], vector[VGPR_COUNT]; // the op that last wrote each
    uint64_t last_lanes;
    uint32_t last_branch;
} RecordedWave;

// An access to no buffer, in one of its lanes.
typedef struct {
    uint32_t op, lane;
    uint64_t address;
} StrayAccess;

typedef struct {
    const Launch *launch;
    VEC(RecordedStep) steps; // up to a limit
    VEC(RecordedOp) ops;
    Words rows; // MAX_LANES dwords each; the high halves of a B64 are in the next
    Words stores;
    VEC(RecordedWave) waves;
    VEC(StrayAccess) strays;
    const Buffer *last_buffer;
} Recording;

void recording_clear(Recording *recording, const Launch *launch);
void recording_free(Recording *recording);
void record_wave(Recording *recording, const Machine *machine, const Wave *wave);
bool record_step(Recording *recording, const Step *step); // false once it's full

// Records the instruction that the machine has refused to run, as far as its addresses.
void record_fault(Recording *recording, Machine *machine);

void recording_find_live(Recording *recording); // live.c

static inline const RecordedStep *op_step(const Recording *recording, uint32_t op)
{
    return &recording->steps.items[recording->ops.items[op].step];
}

static inline const Uop *op_uop(const Recording *recording, uint32_t op)
{
    const RecordedStep *step = op_step(recording, op);
    return &step->lifted->uops.ops.items[op - step->first_op];
}

static inline uint32_t op_arg(const Recording *recording, uint32_t op, unsigned n)
{
    const RecordedStep *step = op_step(recording, op);
    return step->first_op + uop_arg(&step->lifted->uops, op_uop(recording, op), n);
}

// Of an op that is uniform, a BOOL, or has a row.
uint64_t op_value(const Recording *recording, uint32_t op, unsigned lane);

// An op that picks between two things, by a test that's worth seeing go both ways.
typedef enum {
    CHOICE_NONE,
    CHOICE_COMPARE, // sides[0]: its arguments are equal
    CHOICE_SELECT,
    CHOICE_EXTREME, // sides: the first argument is less, and greater
    CHOICE_CLAMP,   // sides: its argument is below 0, and above 1
    CHOICE_PRODUCT, // sides: each factor is 0, and so hides the other
} ChoiceKind;

ChoiceKind choice_kind(const Lifted *lifted, const Uop *op);
bool is_clamp(const Uop *op);
