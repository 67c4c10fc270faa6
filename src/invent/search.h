// What the parts of the search share.
#pragma once

#include "isa/lanes.h"
#include "slice.h"

// The things that a state may show of an instruction, in the order of its features.
typedef enum {
    FEATURE_RUNS,
    FEATURE_SHOWS, // its result has a say in an output
    FEATURE_TAKEN, // these two are a conditional branch's
    FEATURE_FALLS,
    FEATURE_SIDE, // from here on, CHOICE_SIDES for each choice in it
} FeatureKind;

enum { CHOICE_SIDES = 3 };
enum { TRIES_FOR_CODE = 12, FIRST_BOLD_TRY = 5 }; // at one goal

typedef struct {
    uint8_t kind;     // FeatureKind
    bool is_seen;     // in a state of the pool
    bool was_skipped; // of a branch's taken side, under AIM_AT_OVERWRITES
    uint8_t tries;
} Feature;

// An instruction that has been reached.
typedef struct {
    uint32_t first_feature, choices;
    uint64_t last_run;
    VEC(uint64_t) targets; // of a jump
} SearchSite;

// A state that ran to its end.
typedef struct {
    StateRecipe recipe;
    Bytes features; // whether it has each; it lacks those past the end
    uint64_t run;   // that it comes from
    uint64_t version, steps;
    size_t strays;
    bool traps;
    unsigned spent; // a bit for each Aim that has no more to try from it
} PoolState;

typedef enum {
    AIM_AT_CODE,
    AIM_AT_CHOICES,
    AIM_AT_BRANCHES,
    AIM_AT_OVERWRITES, // skipping code that may replace a result which has yet to show
    AIM_AT_SKIPS,      // of what no lane runs, which hide more than they show
} Aim;

// A feature that the recording came near, and where.
typedef struct {
    uint32_t feature, pc, step, op;
    uint32_t chances; // how many such places there were
    uint8_t side;
} Goal;

typedef VEC(Goal) Goals;

typedef struct {
    Invention *invention;
    UsageWalk *walk;
    Random random;
    Error *error;
    bool failed; // `error` says why

    Launch launch; // of the machine; it has the layout's buffers
    Machine *machine;
    uint64_t machine_run; // the last before it was made, whose instructions are gone
    Recording recording, spare;
    uint64_t spare_run; // that the second is of, or 0
    bool records_all;   // and not only the first and last waves
    Slice slice;
    bool follows; // the next run is followed by the walk
    bool learns;  // runs may change the usage
    uint64_t runs, work;
    unsigned growths, long_runs;

    SearchSite **sites; // for each word of the code
    VEC(Feature) features;
    Bytes found;       // the features of the last run
    bool found_unseen; // it reached code that the walk hasn't
    VEC(PoolState) pool;
} StateSearch;

// features.c
Observer features_observer(StateSearch *search);                     // it records too
bool is_recorded(const StateSearch *search, const Machine *machine); // the wave whose turn it is
void features_of_recording(StateSearch *search);
SearchSite *site_at(const StateSearch *search, uint64_t address);
uint64_t side_lanes(const Recording *recording, uint32_t op, ChoiceKind kind, unsigned side);
bool has_feature(const Bytes *features, size_t feature);
unsigned feature_worth(const StateSearch *search, size_t feature);

// trial.c. Runs a recipe, mending it and the usage if need be. If it ends, the candidate takes it;
// else it's freed. Either way the recording is of its last run.
bool try_recipe(StateSearch *search, StateRecipe recipe, PoolState *candidate);
void candidate_free(PoolState *candidate);

// aim.c. Adds to the recipe of the last run what should reach some goals, and gives those.
void aim_at_goals(StateSearch *search, Aim aim, StateRecipe *recipe, Goals *solved);
void take_solution(StateSearch *search, bool spreads,
                   StateRecipe *recipe); // from the slice's leaves
bool solve_branch(StateSearch *search, const RecordedStep *step, bool taken, unsigned tries);

// keep.c
void keep_states(StateSearch *search);

static inline bool branch_was_taken(const Recording *recording, const RecordedStep *step)
{
    const UopList *uops = &step->lifted->uops;
    return recording->ops.items[step->first_op + uop_arg(uops, uop_flow(uops), 0)].value & 1;
}

static inline bool is_conditional_branch(const Lifted *lifted)
{
    const Uop *flow = uop_flow(&lifted->uops);
    return flow && flow->kind == UOP_BRANCH && opcode_has(lifted->inst.opcode, OPF_CONDITIONAL);
}
