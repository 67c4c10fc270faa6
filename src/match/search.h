// The search for the repairs that make a guest do as its module does.
#pragma once

#include "candidates.h"

enum { MOST_RIVALS = 3 };

// One round's answer.
typedef struct {
    Certainty certainty;
    uint64_t address;
    uint64_t step;      // for a guess; otherwise the repairs at the address tell
    size_t state;       // that showed it
    WrongOutput output; // that it makes wrong there
    bool is_slight;
    bool may_hide;        // its repair could stand for a fault at another instruction
    unsigned rival_count; // other instructions' repairs that fit as well, the likeliest first
    struct {
        uint64_t address;
        InstVariant variant;
    } rivals[MOST_RIVALS];
} Blame;

typedef struct {
    ModuleValues values; // opened when first needed
    WrongOutputs wrong;  // under the repairs so far
    uint64_t weight;     // of those that haven't been given up on
} StateProgress;

typedef struct {
    Pair *pair;
    StateProgress *states;
    Repairs repairs;
    VEC(Blame) blames;
    Map given_up;    // the stores and exports whose wrong outputs only got a guess
    unsigned trials; // of candidates, so far
} RepairSearch;

bool repair_search_open(RepairSearch *search, Pair *pair, Error *error); // close it in either case
void repair_search_close(RepairSearch *search);
bool repair_search_run(RepairSearch *search, Error *error);

// The history of an invocation's group, under the repairs so far.
GroupHistory repair_search_history(RepairSearch *search, size_t index, uint32_t invocation);

// ---- round.c

// Adds the repair that best mends the inquiry's output, if there's one, and gives the blame its
// place and its rivals.
bool find_repair(RepairSearch *search, Inquiry *inquiry, Blame *blame);

// ---- trial.c

// Runs the repairs on a state, and weighs what is wrong then; UINT64_MAX if the guest fails.
uint64_t weigh_repairs(RepairSearch *search, size_t state, WrongOutputs *wrong);
bool is_slight(const WrongOutput *output);
bool is_given_up(const RepairSearch *search, const WrongOutput *output);
