// Finding the ballots that nothing reads. On the PS4 every vector addition makes one, of its carry,
// and where the subgroup isn't the wave each costs a barrier.
#include "flow/cfg.h"

// The scalar registers that may be read before they're next written.
typedef struct {
    bool has[SCALAR_COUNT];
} Live;

static unsigned dwords_of(const UopList *uops, UopType type)
{
    return type == TYPE_MASK ? uops->wave_size / 32 : 1;
}

static Uop *written_value(const UopList *uops, const Uop *write)
{
    return &uops->ops.items[uop_arg(uops, write, 0)];
}

// An instruction reads every register before it writes any.
static void step_back(const UopList *uops, Live *live)
{
    VEC_EACH (op, &uops->ops)
        if (op->kind == UOP_SET_SCALAR)
            memset(&live->has[op->imm], false, dwords_of(uops, written_value(uops, op)->type));
    VEC_EACH (op, &uops->ops) {
        if (op->kind == UOP_GET_SCALAR)
            memset(&live->has[op->imm], true, dwords_of(uops, op->type));
        else if (op->kind == UOP_GET_SCALAR_AT)
            memset(live->has, true, sizeof live->has);
    }
}

static unsigned count_uses(const UopList *uops, const Uop *value)
{
    unsigned uses = 0;
    VEC_EACH (op, &uops->ops)
        for (unsigned n = 0; n < op->arg_count; n++)
            uses += &uops->ops.items[uop_arg(uops, op, n)] == value;
    return uses;
}

// EXEC is read by every vector instruction, though no op names it.
static void drop_unread(const UopList *uops, const Live *live)
{
    VEC_EACH (op, &uops->ops) {
        if (op->kind != UOP_SET_SCALAR || (op->imm | 1) == REG_EXEC + 1)
            continue;
        Uop *value = written_value(uops, op);
        if (value->kind == UOP_BALLOT && count_uses(uops, value) == 1 &&
            !memchr(&live->has[op->imm], true, dwords_of(uops, TYPE_MASK)))
            *value = (Uop){.kind = UOP_CONST, .type = TYPE_MASK, .uniform = true};
    }
}

// Gives what is live at the block's start, from what is at its successors'.
static Live walk_back(const Cfg *cfg, const CfgBlock *block, const Live *at_start, bool drops)
{
    Live live = {0};
    for (uint32_t n = 0; n < block->edge_count; n++)
        for (unsigned reg = 0; reg < SCALAR_COUNT; reg++)
            live.has[reg] |= at_start[cfg_edges(cfg, block)[n]].has[reg];
    for (uint32_t n = block->inst_count; n-- > 0;) {
        UopList uops = cfg_uops(cfg, &cfg->insts.items[block->first_inst + n]);
        if (drops)
            drop_unread(&uops, &live);
        step_back(&uops, &live);
    }
    return live;
}

void cfg_drop_unread_ballots(Cfg *cfg)
{
    Live *at_start = alloc_zeroed(cfg->blocks.count, sizeof *at_start);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = cfg->blocks.count; i-- > 0;) {
            Live live = walk_back(cfg, &cfg->blocks.items[i], at_start, false);
            changed |= memcmp(&live, &at_start[i], sizeof live) != 0;
            at_start[i] = live;
        }
    }
    VEC_EACH (block, &cfg->blocks)
        walk_back(cfg, block, at_start, true);
    free(at_start);
}
