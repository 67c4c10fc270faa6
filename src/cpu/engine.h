// The fast interpreter: instructions compiled to threaded code when they're first reached.
#pragma once

#include "base/limits.h"
#include "core.h"
#include "link.h"
#include "values.h"

enum {
    MAX_TRACE_STEPS = 96,
    KEPT_IMAGES = 128,
    MAX_SURPRISES = 16, // each costs a fresh start, so after these no descriptor is assumed
};

// A trace runs from an instruction through those that follow when no conditional branch is taken.
// A single is one instruction, with the values of all its micro-ops kept for observers.
struct Block {
    Op *ops;
    ChainLink *links;
    uint32_t steps; // the most that it takes; 0 if only the plain interpreter can run the first
    Block **owner;
    VEC(AccessSite *) sites;
    ValueSlot *slots; // a single's, by micro-op
};

typedef struct Engine {
    Core *core;
    HandlerTable *handlers; // for vectors; NULL to leave everything to the plain interpreter
    const LinkTable *links; // NULL where there are no chains
    bool can_flush;         // in those
    const RunPlan *plan;    // blocks test its stop points and watches
    uint64_t plan_hash;
    Region lds, gds, nowhere;
    uint8_t open_pages[MAX(LIMIT_LDS_BYTES, GDS_BYTES) / PAGE_BYTES]; // for those: always 0
    Map constants, constant_rows;          // in the waves' workspaces, by bits
    struct KeptImage *images[KEPT_IMAGES]; // by a hash of their descriptors
    VEC(Block *) blocks;
    size_t bytes;       // that they take
    unsigned surprises; // descriptors that have turned out to vary
    struct {
        uint64_t paid_off_at; // the step by which winning will have made up for the losses
        bool given_up;
    } bets;
    struct Stretches *stretches; // NULL unless a skimmer is running
} Engine;

// Lists the SGPRs that shape an instruction's access, and returns how many there are.
unsigned steady_registers(const Inst *inst, unsigned registers[MOST_STEADY_DWORDS]);

static inline void leave(Wave *wave, const Exit *exit, TurnEnd *end)
{
    if (!exit->jumped)
        wave->address = exit->address;
    *end = exit->end;
}

// Once, without going on to the next.
static inline const Exit *block_run(const Block *block, Wave *wave, TurnEnd *end)
{
    const Exit *exit = block->ops->run(block->ops, (uint8_t *)wave);
    leave(wave, exit, end);
    return exit;
}

typedef struct {
    HandlerTable *handlers;
    const LinkTable *links;
} Simd;

// Picks the widest vectors that the processor has, unless WAVESTEP_SIMD names others.
bool engine_choose_simd(Simd *simd, Error *error);

Engine *engine_create(Core *core, Simd simd);
void engine_free(Engine *engine);
void engine_forget(Engine *engine); // everything compiled
void engine_follow(Engine *engine, const RunPlan *plan);

// Runs the current wave for up to `budget` steps without telling the schedule, and returns how many
// it took. It stops early before anything that might fault or end the plan.
uint64_t engine_run(Engine *engine, uint64_t budget, TurnEnd *end);

// Takes one step in the same way, if it can.
bool engine_step(Engine *engine, Cached *cached, TurnEnd *end, struct StepValues *values);

// block.c
void block_release(Block *block); // what it holds
void compile_block(Engine *engine, Cached *first, bool single, Block *block);
