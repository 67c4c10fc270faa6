// What the parts of the walk through a program's code share.
#pragma once

#include "known.h"

enum { SPILLS_MAX = 32 };

// An SGPR that is kept in one lane of a VGPR.
typedef struct {
    uint32_t place; // 1 + the VGPR times MAX_LANES + the lane; 0 for none
    KnownValue value;
} SpilledValue;

// What is known of each register on one path through the code.
typedef struct {
    uint64_t address;
    KnownValue scalar[REG_SCC + 1], vector[VGPR_COUNT];
    SpilledValue spills[SPILLS_MAX];
    unsigned spill_count;
} CodePath;

// What the walk remembers of a word of the code.
typedef struct {
    bool seen, visited; // the second is forgotten to go round a loop again
    bool lapped;        // a branch back that has been taken
    bool in_loop;
    InputRegion *region, *sampler; // that it last reached
    uint32_t offset;               // in the first, when it first did
} CodeWord;

typedef struct {
    KnownValue low, high;
} KnownPair;

struct UsageWalk {
    Usage *usage;
    const Given *given;
    const Program *program;
    CodeWord *words;
    Map fixed_regions; // by address
    CodePath start;
    VEC(CodePath) pending;
    VEC(CodePath) waves;   // of a run that is being followed
    uint64_t steps_left;   // of that run
    size_t laps_left;      // in instructions
    VEC(KnownPair) values; // of an instruction's micro-ops

    // The instruction at hand.
    CodePath *path;
    const Inst *inst;
    uint32_t pc;
    bool loads_given; // it has read what may be the given state's, at an unknown place
};

static inline CodeWord *walk_word(const UsageWalk *walk)
{
    return &walk->words[walk->pc / 4];
}

// For what the shape of the state depends on.
#define LEARN(usage, place, value)                                                                 \
    do {                                                                                           \
        __typeof__(place) learnt_ = (value);                                                       \
        (usage)->version += (place) != learnt_;                                                    \
        (place) = learnt_;                                                                         \
    } while (0)

// usage.c
InputRegion *usage_add_region(Usage *usage, Use use); // NULL if there are too many
InputField *usage_field(Usage *usage, InputRegion *region, uint32_t offset); // or too far

// follow_values.c
KnownValue walk_operand(UsageWalk *walk, const Operand *operand, unsigned dword);
void note_whole(Usage *usage, const KnownValue *value, Use use);
void follow_arithmetic(UsageWalk *walk, const UopList *uops);

// follow_memory.c
void follow_access(UsageWalk *walk);

// follow_reference.c. Each gives NULL where it can't tell what is meant. `rest` is what has been
// added to the address.
InputRegion *follow_pointer(UsageWalk *walk, const Operand *operand, KnownValue *rest);
InputRegion *follow_buffer(UsageWalk *walk, KnownValue *rest);
InputRegion *follow_image(UsageWalk *walk);
InputRegion *follow_bvh(UsageWalk *walk, const KnownValue *node);
void follow_sampler(UsageWalk *walk);
void follow_missing_code(UsageWalk *walk);
void clear_high_halves(Usage *usage, const KnownValue *offset, const KnownValue *high);
void note_reached(UsageWalk *walk, InputRegion *region); // by the instruction at hand
