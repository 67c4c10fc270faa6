// Running the guest with some instructions changed, to see whether it then does as the module does.
#pragma once

#include "history.h"
#include "pair/pair.h"
#include "variants.h"

// A result that the guest takes from the module, each time in turn, in place of its own.
typedef struct {
    Location at;
    uint32_t instruction, word; // the module's
} Borrowing;

typedef struct {
    uint64_t address;
    bool borrows;
    Borrowing borrowing;
    InstVariant variant;
    uint64_t partner; // the address of an interpolation's first half, which changes too; or 0
} Repair;

typedef VEC(Repair) Repairs; // of several variants at one address, the last holds

// Any may be NULL.
typedef struct {
    // `original` is the program's own instruction, and `lifted` what is about to run.
    bool (*before)(void *context, const Machine *machine, const Lifted *original,
                   const Lifted *lifted);
    bool (*after)(void *context, const Step *step);
    void *context;
    bool *borrowed; // set before `after`, to whether the step took another value from the module
} RepairWatcher;

// As pair_try. `watcher` may be NULL.
bool repairs_try(const Repairs *repairs, PairState *state, const RepairWatcher *watcher,
                 WrongOutputs *wrong, Error *error);

// Fills the steps of a history whose module, group and lane are set.
void repairs_record(const Repairs *repairs, PairState *state, GroupHistory *history);

// Equal for two previews that write the same registers and memory, and go the same way.
uint64_t step_effect(const Step *step);
