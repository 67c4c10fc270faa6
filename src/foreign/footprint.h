// What a run of the guest takes from its entry state, and where it leaves its results.
#pragma once

#include "base/map.h"
#include "cpu/machine.h"

// A dword of each lane that a harness sets or stores.
typedef struct {
    enum {
        ITEM_VECTOR,
        ITEM_SCALAR, // SCC too
        ITEM_BIT,    // the lane's own bit of a mask, which is all that some translators keep
    } kind;
    unsigned reg;
} Item;

uint32_t item_value(Item item, const Wave *wave, unsigned lane);

// What a scalar register holds, which decides how every translator can take and show it.
typedef enum {
    HOLDS_ITS_FIRST, // value, which may be either of the next two
    HOLDS_NUMBER,
    HOLDS_MASK,
    HOLDS_UNSHOWN, // a mask's high half, the SCC of a mask, or a code address
} Holding;

typedef struct {
    uint8_t of[REG_SCC + 1];     // a Holding
    bool is_patchy[REG_SCC + 1]; // lanes that go their own ways may have skipped its last write
    bool has_parted;             // there has been a branch on a mask
} Holdings;

void holdings_step(Holdings *holdings, const Step *step);

// The registers that a READ or WRITE op reaches. `step` may be NULL: an index then counts as 0.
Location op_registers(const UopList *uops, const Uop *op, const Step *step);

typedef struct {
    bool is_named;      // by any instruction, even one that doesn't run
    bool is_input;      // read before it's written
    bool is_mask_input; // as a mask, or as 64 bits that may be one
    bool is_written;
    bool may_stay;       // as it started, in some lane
    uint8_t holds;       // at the end
    uint64_t last_write; // a step of the first group
} RegisterUse;

// Of LDS or GDS.
typedef struct {
    bool is_named, is_input, is_written;
    uint32_t bytes; // up to the highest that is reached
    uint64_t last_write;
} SharedUse;

typedef struct {
    const Machine *start;
    const Launch *launch;
    Machine *end;
    const Holdings *first_holdings; // NULL if they aren't known

    RegisterUse scalars[REG_CLOCK], vectors[VGPR_COUNT];
    SharedUse shared[SPACE_GDS + 1];
    Map first_steps; // by address: one more than the step at which it first runs

    bool names_outputs;  // it has an instruction that stores or exports
    bool has_outputs;    // it stores, or exports
    bool leaves_results; // in registers or LDS, where nothing reads them
    bool exports, interpolates, uses_images, has_barrier;
    bool goes_before_entry;
} Footprint;

// Runs a copy of `start` to its end. Both pointers outlive the footprint. NULL on failure.
Footprint *footprint_find(const Machine *start, const Holdings *first_holdings, uint64_t step_limit,
                          Error *error);
void footprint_free(Footprint *footprint); // takes NULL

// NULL on failure. It's at step 0, with the same edits.
Machine *machine_restarted(const Machine *start, Error *error);

// A wave as it starts. `number` counts through the dispatch.
void entry_wave(const Launch *launch, uint64_t number, Wave *wave);

static inline uint64_t wave_count(const Launch *launch)
{
    return launch_group_count(launch) * launch_waves_per_group(launch);
}

// Whether only a translator that knows of stages and images can take the instruction.
static inline bool needs_graphics(Opcode opcode)
{
    return opcode == OP_exp || opcode_has(opcode, OPF_INTERPOLATES) ||
           opcode_info(opcode)->encoding == ENC_MIMG;
}
