// One group's run on the guest, with what each step read and wrote, held against a module's run.
#pragma once

#include "guest_results.h"
#include "match/matching.h"

enum { HISTORY_MOST_STEPS = 1 << 16 };

typedef struct {
    uint64_t step, address;
    uint64_t exec;
    uint32_t wave;
    Opcode opcode;
    uint32_t first_value, value_count; // in `values`
    uint32_t first_read, read_count;   // in `reads`
    uint32_t cursor;                   // its wave's, before it
    bool crosses_lanes, is_branch, is_export;
    Location loaded, stored; // all that its lanes span; the count is 0 for nothing
} MatchedStep;

typedef struct {
    ModuleValues *module;
    uint64_t group;
    unsigned lane; // to look at first
    VEC(MatchedStep) steps;
    GuestResults values;
    VEC(Location) reads;
    VEC(WaveView) waves;
    Map matched;     // the module's rows that some result clearly is
    size_t agreeing; // those, less what it may load and not use; the right repair adds most
    size_t lacked;   // how many vectors the module lacks
} GroupHistory;

// An observer's `after`. It keeps the first steps of the history's group, and ignores the others.
bool history_add_step(void *history, const Step *step);
void group_history_free(GroupHistory *history);

void matching_add_history(Matching *matching, const GroupHistory *history, const Program *program);

static inline GuestResult *step_values(const GroupHistory *history, const MatchedStep *step)
{
    return history->values.items + step->first_value;
}

// The step that last wrote one of a step's reads, or NULL.
const MatchedStep *history_writer(const GroupHistory *history, const MatchedStep *step,
                                  uint32_t read);

// Modules load more than they use, so it says little that one has what such an instruction gives.
static inline bool may_be_unused(Opcode opcode)
{
    return opcode_has(opcode, OPF_LOAD | OPF_INTERPOLATES) ||
           opcode_info(opcode)->encoding == ENC_MIMG;
}

// The first half of an interpolation, which no module has.
bool is_partial_result(Opcode opcode);
