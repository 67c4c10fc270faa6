// Compares many groups at once. The device runs all their waves side by side, with a dispatch for
// each segment, and the interpreter then runs them in order and holds each against its record.
//
// Nothing is assumed about what the groups share. If one depends on another's stores, the records
// come out different, as they do for a fault, and the caller goes back and takes them in turn.
#pragma once

#include "runner.h"

// What the device did with one wave.
typedef struct {
    Wave *wave;
    ChangeHash change_hash; // from 0
    uint64_t steps;
    Words samples; // for each step that read texels, the registers of its result
    size_t samples_checked;
} BatchWave;

enum { BATCH_MOST_WAVES = 256 };

// A zeroed one is ready, and is used again for each batch.
typedef struct {
    uint64_t first_group;
    size_t count; // of waves
    BatchWave waves[BATCH_MOST_WAVES];
    Wave *registers;               // mapped, so that those which no one touches cost nothing
    bool is_written[VECTOR_COUNT]; // by a segment, in any batch
    uint64_t steps;                // of all the waves
    bool has_ended;                // every wave has; if not, there is nothing to check
} GroupBatch;

// The device has one copy of scratch, and an edit is due at a step of the one schedule. It has one
// of LDS too, but most launches leave that alone, so a batch gives up only at a store there.
bool group_batch_suits(const Machine *machine);

// Runs `groups` groups, from the one that the runner's machine is about to start, for at most
// `most_steps` steps in all. Only the machine's memory changes. False if the device failed or the
// user interrupted.
bool group_batch_run(GroupBatch *batch, Runner *runner, uint64_t groups, uint64_t most_steps,
                     Error *error);

typedef struct {
    bool agrees;        // in all but memory, which is left to the caller
    uint64_t tolerated; // steps whose texels differed within tolerance, and were adopted
} BatchCheck;

// Takes `machine` through the same groups, or as far as they agree. False if interrupted.
bool group_batch_check(GroupBatch *batch, Machine *machine, SampleRules rules, BatchCheck *check,
                       Error *error);

void group_batch_free(GroupBatch *batch); // and the batch itself; it may be NULL
