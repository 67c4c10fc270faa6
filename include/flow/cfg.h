// The control-flow graph of the code that a wave can reach, laid out as nested ifs and loops.
//
// A block is code under one MODE, so the same bytes may be in several. Blocks are in an order in
// which each loop is a run of them, and every edge goes forwards or to an entry of a loop that
// holds its source. Running them in that order, each only if an edge has led to it, runs the
// program.
#pragma once

#include "cpu/machine.h"
#include "flow/graph.h"

// How it's known that a block is to run, or a loop to repeat.
typedef enum {
    TEST_NONE,   // it's certain
    TEST_BRANCH, // by the branch just before
    TEST_FLAG,   // by a flag of the block's own, which edges into it set
} CfgTest;

typedef enum {
    EXIT_STOP,   // no edge: s_endpgm, an unsupported instruction, or no code at all
    EXIT_ONWARD, // one edge
    EXIT_BRANCH, // two edges, the taken one first
    EXIT_JUMP,   // an edge to each address that the program is seen to make; it may go elsewhere
    EXIT_MODE,   // a register decides MODE: an edge to each likely value; it may be another
} CfgExit;

typedef struct {
    uint64_t address;
    uint32_t mode;
    uint32_t first_inst, inst_count; // in `insts`; none if the address is outside memory
    CfgExit exit;
    uint32_t first_edge, edge_count; // in `edges`

    CfgTest guard;      // a natural loop's guard is outside it
    uint32_t guard_end; // past the last block under that guard
    uint32_t loop_end;  // past the last block of the loop that starts here, or 0
    CfgTest repeat;     // that loop's
    // A loop with several entries is a dispatcher. Each of these has its guard inside the loop.
    bool is_dispatched;
    uint32_t loop; // where the innermost loop that holds it starts, or NO_LOOP
} CfgBlock;

typedef struct {
    uint64_t address;
    uint32_t first_op, op_count, first_arg; // in `pool`
} CfgInst;

typedef struct {
    VEC(CfgBlock) blocks; // the first is the entry
    Words edges;          // the blocks that they lead to
    VEC(CfgInst) insts;
    UopList pool; // the micro-ops of them all, end to end
    bool has_dispatcher;
} Cfg;

// Follows the code from where the first wave of a machine at step 0 starts.
bool cfg_build(const Machine *machine, Cfg *cfg, Error *error);
void cfg_free(Cfg *cfg);

// An instruction's micro-ops, borrowed from the pool. The first fills in a list that began zeroed.
static inline void cfg_borrow_uops(const Cfg *cfg, const CfgInst *inst, UopList *uops)
{
    uops->ops.items = cfg->pool.ops.items + inst->first_op;
    uops->ops.count = inst->op_count;
    uops->args.items = cfg->pool.args.items + inst->first_arg;
    uops->wave_size = cfg->pool.wave_size;
}

static inline UopList cfg_uops(const Cfg *cfg, const CfgInst *inst)
{
    UopList uops = {0};
    cfg_borrow_uops(cfg, inst, &uops);
    return uops;
}

static inline const uint32_t *cfg_edges(const Cfg *cfg, const CfgBlock *block)
{
    return cfg->edges.items + block->first_edge;
}

// Orders blocks that have only their exits and edges filled in, and fills in the rest. cfg_build
// calls it.
void cfg_structure(Cfg *cfg);

// Makes a ballot 0 where it only goes to registers that no path reads before writing them again.
void cfg_drop_unread_ballots(Cfg *cfg);
