// Provenance: the tree of instructions that made a value.
#pragma once

#include "debug/place.h"

// One value in the tree, and what made it.
typedef struct {
    Place place; // one lane of a VGPR, scalars or one of their bits, or an element of memory
    uint64_t value;
    unsigned wave;   // whose register it is
    bool is_address; // it chose the memory or lane that its parent came from, and isn't followed

    enum { MADE_BY_STEP, MADE_AT_START, MADE_BY_EDIT } made;
    uint64_t step, address, group; // of the instruction or edit
    unsigned maker_wave, maker_lane;
    bool by_compare; // that instruction made this bit of a lane mask

    size_t first_cause, cause_count; // in the tree
    bool repeats;                    // its causes are under an earlier node
    bool cut_off;                    // it has causes past the tree's limits
} WhyNode;

typedef VEC(WhyNode) WhyTree; // the root comes first

// Explains a place's present value in `wave` of the machine's group, `depth` levels down. The
// machine ends where it was.
bool why_trace(Machine *machine, unsigned wave, Place place, unsigned depth, WhyTree *tree,
               Error *error);

// ---- The two halves of one level, in why_step.c.

// If the step wrote `node`'s place, fills in who did, and replaces `causes` with what it read for
// that.
bool why_step_made(const Step *step, WhyNode *node, WhyTree *causes);
