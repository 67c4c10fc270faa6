// Which bits of the guest's state were never written, and where each came to light.
#pragma once

#include "shadow.h"

// A read of state that nothing had written.
typedef struct {
    Location at;      // a register or a byte of LDS; its count is 0 for none
    uint64_t address; // of the instruction
} TaintSource;

typedef struct {
    uint64_t whole, partly; // the lanes in which all bits are unknown, or those of `bits`
    TaintSource source;     // none if it's the register itself that was never written
    uint32_t bits[MAX_LANES];
} VectorTaint;

typedef struct {
    RegisterSet doubtful;             // any other register is known, whatever the rest says of it
    uint32_t scalars[SGPR_COUNT + 1]; // and SCC
    TaintSource scalar_sources[SGPR_COUNT + 1];
    bool has_scalar_sources; // or else they're all none
    RegisterSet touched;     // the vectors that differ from never having been written
    VectorTaint vectors[VGPR_COUNT];
} WaveTaint;

static inline uint32_t scalar_taint(const WaveTaint *taint, unsigned reg)
{
    return set_has(&taint->doubtful, FIRST_SCALAR + reg) ? taint->scalars[reg] : 0;
}

// Brings a vector's record up to date.
static inline VectorTaint *touch_vector(WaveTaint *taint, unsigned reg)
{
    VectorTaint *vector = &taint->vectors[reg];
    bool is_doubtful = set_has(&taint->doubtful, reg);
    if (!is_doubtful || !set_has(&taint->touched, reg)) {
        set_add(&taint->touched, reg);
        vector->whole = is_doubtful ? UINT64_MAX : 0;
        vector->partly = 0;
        vector->source.at.count = 0;
    }
    return vector;
}

static inline void clean_lanes(WaveTaint *taint, unsigned reg, uint64_t lanes)
{
    VectorTaint *vector = touch_vector(taint, reg);
    vector->whole &= ~lanes;
    vector->partly &= ~lanes;
}

// What a wave's entry state and the user's `set`s give a value, whatever that value is.
typedef struct {
    uint32_t scalars[SGPR_COUNT + 1]; // unknown bits
    uint64_t vectors[VGPR_COUNT];     // known lanes
    RegisterSet given_vectors;        // those that have any
    RegisterSet doubtful;
} EntryTaint;

void find_entry_taint(const Launch *launch, const Wave *wave, EntryTaint *taint);
bool *find_preset_lds(const Launch *launch); // for each byte; NULL if none is set

// The unknown bits of a pure or float op's value in one lane, from those of its arguments.
uint64_t propagate_taint(const Step *step, const Uop *op, unsigned lane, const uint64_t *args);

// LDS starts unknown, and scratch holds what was stored there.
typedef struct {
    bool *preset_lds;
    ShadowMemory words;
    // The dwords of this group's LDS that are wholly known, whatever their words say.
    bool is_known[LIMIT_LDS_BYTES / 4];
    size_t known_count;
    bool scratch_has_unknown; // this group has stored unknown bits there
} MemoryTaint;

typedef struct {
    uint64_t lanes[MAX_LANES]; // the unknown bits; valid only where `any` says
    uint64_t any;
    TaintSource source;
} OpTaint;

// The step in hand.
typedef struct {
    Checker *checker;
    const Step *step;
    WaveTaint *wave;
    MemoryTaint *memory;
    uint64_t lanes; // that matter: the active ones, unless the instruction looks across lanes
    OpTaint *ops;
} TaintFlow;

// taint_memory.c
void start_memory_taint(MemoryTaint *memory, const Machine *machine); // for each group
void memory_taint_free(MemoryTaint *memory);
bool is_followed(const TaintFlow *f, Space space, uint64_t address);
uint32_t load_taint(const TaintFlow *f, Space space, uint64_t address, unsigned bytes,
                    TaintSource *source);
void store_taint(const TaintFlow *f, Space space, uint64_t address, unsigned bytes, uint64_t bits,
                 TaintSource source);
// For a step whose registers are all known. False, having done nothing, unless its loads are too.
bool access_only_known(const TaintFlow *f);

// taint_flow.c: follows every op of the step, and reports what unknown bits reach.
void follow_taint(TaintFlow flow);
