// What the files of `diverge` share.
#pragma once

#include "change_hash.h"
#include "group_batch.h"

// When the next batch is tried, and how large.
typedef struct {
    uint64_t first_group, groups;
    uint64_t pause; // in groups, after the smallest batch differs; it doubles until one agrees
    uint64_t group_start; // the step at which the interpreter last began a group
} BatchPace;

// The last stretch after which the sides differed.
typedef struct {
    Machine *start;         // its memory is right only in `written`
    ChangeHash change_hash; // at the start
    uint64_t end;
    Written written; // by either side, since the start
} BadInterval;

typedef struct {
    const GpuPlan *plan;
    Comparison *comparison;
    Error *error;
    Runner gpu;
    Machine *cpu;
    Written apart; // where the sides' memories may differ
    Tracker tracker;
    StepRecord record;
    BadInterval interval;
    GroupBatch *batch; // NULL until the first
    BatchPace pace;
    VEC(StopPoint) suspects;  // instructions that have differed, and get a close look each time
    VEC(unsigned) chances;    // that each has left
    uint64_t last_step;       // to compare up to
    uint64_t first_wrong_end; // the step after it, while `last_step` goes by that alone; else 0
    uint64_t wrong_steps;
    bool stopped;
} DeviceSearch;

// ---- diverge.c

// Finds what either side has written since they were last alike.
void search_note_writes(DeviceSearch *s);

void search_adopt_device_state(DeviceSearch *s, Written *apart);
SampleRules search_sample_rules(const DeviceSearch *s);

// ---- diverge_batches.c

extern const BatchPace first_batch_pace;

// How many groups a batch from here would have; 0 if none is due.
uint64_t search_batch_due(const DeviceSearch *s);

Observer search_batch_observer(DeviceSearch *s); // stops the interpreter where one is

// Takes both sides past `groups` groups if all agrees, and otherwise leaves them where they are.
bool search_try_batch(DeviceSearch *s, uint64_t groups);
