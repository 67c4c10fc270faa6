// What is worked out once about an instruction, and about a stretch of them.
#pragma once

#include "cpu/skim.h"
#include "registers.h"

typedef unsigned __int128 SgprSet;
typedef VEC(uint16_t) OpNumbers;

typedef struct {
    unsigned id;
    const Buffer *buffer; // where it last went, or NULL
} AccessOp;

typedef VEC(AccessOp) AccessOps;

// How many loads an s_waitcnt lets be outstanding.
typedef struct {
    uint8_t vmcnt, lgkmcnt;
} Allowance;

typedef struct {
    const Lifted *lifted; // this and the next three say what it was made for
    uint64_t address;
    uint32_t mode, words[INST_MAX_WORDS];

    RegisterSet reads;  // EXEC is always among them
    RegisterSet writes; // a VGPR only if EXEC guards that
    bool is_plain;      // those are all its registers, and each lane reads its own
    bool meets;         // it's a barrier or an end
    bool must_be_seen;  // so it's in no stretch
    AccessOps accesses;
    unsigned listeners; // a bit for each whose `after` has a use for it

    // The listeners' own.
    struct {
        uint8_t queues; // that it joins, as bits
        bool is_wait;
        Allowance allowance;
    } waits;
    struct {
        SgprSet sources;        // that it takes as numbers
        SgprSet result;         // which is a mask if a source is
        SgprSet made;           // masks in any case
        bool treats_bits_apart; // it would mean the same if each lane had only its own bit
    } masks;
    OpNumbers may_not_port;
} Summary;

typedef struct {
    const Summary *summary;
    RegisterSet written; // by this and those before it
    Allowance allowance; // the least of theirs
    SgprSet masks;       // the SGPRs that hold one afterwards, given `masks_before`
} StretchMember;

// Only the last member may change EXEC.
typedef struct {
    VEC(StretchMember) members;
    RegisterSet reads;
    RegisterSet inputs;   // those that are read before the stretch writes them
    RegisterSet screened; // after the alarms so far, no active lane of these is denormal
    SgprSet masks_before; // when it was last admitted; 0 before that
} Stretch;

// The place in a RegisterSet of what a GET_ or SET_ op names; FOLLOWED_REGISTERS if it has none.
unsigned register_number(const Uop *op);
unsigned register_dwords(const UopList *uops, const Uop *op);

static inline bool is_summary_of(const Summary *summary, const Lifted *lifted)
{
    return summary->lifted == lifted && summary->address == lifted->address &&
           summary->mode == lifted->mode &&
           !memcmp(summary->words, lifted->inst.words, sizeof summary->words);
}

void summarize(Summary *summary, const Lifted *lifted); // but for the listeners' parts
void summary_discard(void *summary);

bool stretch_add(Stretch *stretch, const Summary *summary); // false if it can't follow
