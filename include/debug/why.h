// Provenance: the tree of instructions that made a value.
#pragma once

#include "debug/place.h"

// One value in the tree, and what made it.
typedef struct {
    Place place; // one lane of a VGPR, scalars or one of their bits, or an element of memory
    uint64_t value;
    enum { WHOLE_VALUE, LOW_HALF, HIGH_HALF } half; // of a VGPR that has a 16-bit view
    unsigned wave;                                  // whose register it is
    bool is_address; // it says where its parent came from, or in what format
    bool picks_lane; // such an address is a shuffle's, and is never left out

    enum { MADE_BY_STEP, MADE_AT_START, MADE_BY_EDIT } made;
    uint64_t step, address, group; // of the instruction or edit
    unsigned maker_wave, maker_lane;
    unsigned maker_op; // the micro-op whose value was written
    bool by_compare;   // that instruction made this bit of a lane mask

    size_t first_cause, cause_count; // in the tree
    bool repeats;                    // its causes are under an earlier node
    bool cut_off;                    // it has causes past the tree's limits
} WhyNode;

typedef VEC(WhyNode) WhyTree; // the root comes first

typedef enum { ADDRESSES_LEFT_OUT, ADDRESSES_NAMED, ADDRESSES_FOLLOWED } WhyAddresses;

typedef struct {
    unsigned depth; // in levels
    WhyAddresses addresses;
    bool wants_high_half; // of a VGPR that has a 16-bit view
} WhyReach;

// Explains a place's present value in `wave` of the machine's group. The machine ends where it was.
bool why_trace(Machine *machine, unsigned wave, Place place, WhyReach reach, WhyTree *tree,
               Error *error);

// The node that has this one's causes: itself, unless it repeats another.
const WhyNode *why_explainer(const WhyTree *tree, const WhyNode *node);

// ---- One level, in why_step.c.

// The register or memory that an op reads for a lane. False if it reads none.
bool why_place_read(const Step *step, unsigned op, unsigned lane, Place *place);

// Whether a call's argument has a say in its result. A format's conversion is given every dword of
// an element, and takes one channel of them; in other instructions all count.
bool why_argument_counts(const Step *step, const Uop *call, unsigned n, unsigned lane);

// If the step wrote `node`'s place, fills in who did, and replaces `causes` with what it read for
// that.
bool why_step_made(const Step *step, WhyNode *node, WhyTree *causes);
