// Turning nodes into ops, by giving every place an offset from the wave.
#include "node.h"

enum { TEMPORARIES = 192, CONSTANTS = 2048, CONSTANT_ROWS = 256 };

typedef uint32_t Row[MAX_LANES];

// The machine has room for twice its waves, and each wave's workspace is the same distance on.
typedef struct {
    uint64_t temporaries[TEMPORARIES], constants[CONSTANTS];
    Row temporary_rows[TEMPORARIES], constant_rows[CONSTANT_ROWS], spare_rows[HIGH_ROW];
} Workspace;

_Static_assert(offsetof(Wave, vector) == 0, "indexed handlers count VGPRs from the wave's start");
_Static_assert(sizeof(Workspace) <= sizeof(Wave), "a workspace takes the room of a wave");

static uint32_t in_workspace(const Engine *engine, size_t offset)
{
    return engine->core->machine.wave_count * sizeof(Wave) + offset;
}

static void write_constant(const Engine *engine, NodeOperand constant, uint32_t offset)
{
    const Machine *machine = &engine->core->machine;
    for (unsigned i = 0; i < machine->wave_count; i++) {
        uint8_t *bytes = (uint8_t *)&machine->waves[i] + offset;
        if (!is_row(constant))
            put64(bytes, constant.id);
        for (unsigned lane = 0; is_row(constant) && lane < MAX_LANES; lane++)
            put32(bytes + 4 * lane, constant.id);
    }
}

uint32_t pool_offset(Engine *engine, NodeOperand constant)
{
    Map *pool = is_row(constant) ? &engine->constant_rows : &engine->constants;
    uintptr_t offset = (uintptr_t)map_get(pool, constant.id);
    if (offset || pool->count == (is_row(constant) ? CONSTANT_ROWS : CONSTANTS))
        return offset;
    offset = in_workspace(
        engine, is_row(constant) ? offsetof(Workspace, constant_rows) + pool->count * sizeof(Row)
                                 : offsetof(Workspace, constants) + pool->count * sizeof(uint64_t));
    write_constant(engine, constant, offset);
    map_put(pool, constant.id, (void *)offset);
    return offset;
}

typedef struct {
    uint32_t last_use; // the node's index
    uint32_t slot;
    bool held;
} Temporary;

// Slots of one size. The last one freed is given out first, as it's likely to be in the cache.
typedef struct {
    uint32_t freed[TEMPORARIES];
    unsigned freed_count, used_count;
} Slots;

typedef struct {
    Engine *engine;
    Temporary *temporaries;
    Slots slots[2]; // of scalars, and of rows
} Layout;

static uint32_t offset_of(const Layout *layout, NodeOperand place)
{
    switch (place.kind) {
    case PLACE_SCALAR: return offsetof(Wave, scalar) + 4 * place.id;
    case PLACE_VECTOR: return offsetof(Wave, vector) + sizeof(Row) * place.id;
    case PLACE_TEMPORARY:
        return in_workspace(layout->engine,
                            offsetof(Workspace, temporaries) + 4 * place.part +
                                sizeof(uint64_t) * layout->temporaries[place.id].slot);
    case PLACE_TEMPORARY_ROW:
        return in_workspace(layout->engine, offsetof(Workspace, temporary_rows) +
                                                sizeof(Row) * layout->temporaries[place.id].slot);
    case PLACE_SPARE_ROW:
        return in_workspace(layout->engine,
                            offsetof(Workspace, spare_rows) + sizeof(Row) * place.id);
    case PLACE_NONE: return 0;
    default: return pool_offset(layout->engine, place);
    }
}

static bool hold(Layout *layout, NodeOperand place)
{
    Slots *slots = &layout->slots[is_row(place)];
    if (!is_temporary(place))
        return true;
    if (!slots->freed_count && slots->used_count == TEMPORARIES)
        return false;
    layout->temporaries[place.id].held = true;
    layout->temporaries[place.id].slot =
        slots->freed_count ? slots->freed[--slots->freed_count] : slots->used_count++;
    return true;
}

static void release(Layout *layout, NodeOperand place, size_t node)
{
    Temporary *temporary = is_temporary(place) ? &layout->temporaries[place.id] : NULL;
    if (temporary && temporary->held && temporary->last_use <= node) {
        Slots *slots = &layout->slots[is_row(place)];
        slots->freed[slots->freed_count++] = temporary->slot;
        temporary->held = false;
    }
}

// A chain has an op of its own.
static size_t count_ops(const Node *nodes, size_t count)
{
    size_t ops = 0;
    while (count--)
        ops += (nodes[count].run != NULL) + (nodes[count].role == STARTS_CHAIN);
    return ops;
}

static bool place_node(Layout *layout, const Node *node, size_t index, Op *op)
{
    op->run = node->run;
    op->imm = node->name == K_SKIP_UNLESS ? count_ops(node, node->imm) : node->imm;
    if (node->site)
        op->site = node->site;
    op->mask = offset_of(layout, node->inputs[NODE_MASK]);
    for (unsigned n = 0; n < OP_SOURCES; n++)
        op->sources[n] = offset_of(layout, node->inputs[n]);
    for (unsigned n = 0; n < NODE_INPUTS; n++)
        release(layout, node->inputs[n], index);
    for (unsigned n = 0; n < OP_RESULTS; n++) {
        if (!hold(layout, node->results[n]))
            return false;
        op->results[n] = offset_of(layout, node->results[n]);
    }
    for (unsigned n = 0; n < OP_RESULTS; n++)
        release(layout, node->results[n], index);
    return true;
}

static ValueSlot slot_of(const Layout *layout, const Term *term)
{
    if (term->type == TYPE_VOID || term->low.kind == PLACE_CONSTANT)
        return (ValueSlot){SLOT_CONSTANT, false, (uint32_t)term->low.id, term->low.id >> 32};
    return (ValueSlot){is_row(term->low) ? SLOT_ROWS
                       : term->per_lane  ? SLOT_BOOLS
                                         : SLOT_SCALAR,
                       term->high.kind || term->low.dwords == 2, offset_of(layout, term->low),
                       offset_of(layout, term->high)};
}

static void use_at(Layout *layout, NodeOperand place, size_t node)
{
    if (is_temporary(place))
        layout->temporaries[place.id].last_use = node;
}

static void find_last_uses(Layout *layout, const Builder *builder)
{
    for (size_t i = 0; i < builder->nodes.count; i++)
        for (unsigned n = 0; n < NODE_INPUTS; n++)
            use_at(layout, builder->nodes.items[i].inputs[n], i);
    for (size_t i = 0; builder->observed && i < builder->terms.count; i++) {
        use_at(layout, builder->terms.items[i].low, builder->nodes.count);
        use_at(layout, builder->terms.items[i].high, builder->nodes.count);
    }
}

static size_t most_links(const Builder *builder)
{
    size_t links = 0;
    VEC_EACH (node, &builder->nodes)
        links += (node->role == STARTS_CHAIN) + 2 * (node->role != UNLINKED);
    return links;
}

static bool place_nodes(Layout *layout, const Builder *builder)
{
    Op *op = builder->block->ops;
    ChainLink *links = builder->block->links;
    VEC(const Node *) chain = {0};
    bool fits = true;
    for (size_t i = 0; fits && i < builder->nodes.count; i++) {
        const Node *node = &builder->nodes.items[i];
        if (!node->run)
            continue;
        if (chain.count && node->role != FOLLOWS_LINK) {
            links =
                make_chain(builder->engine, chain.items, chain.count, op - chain.count - 1, links);
            chain.count = 0;
        }
        if (node->role != UNLINKED)
            VEC_PUSH(&chain, node);
        op += node->role == STARTS_CHAIN;
        op->halves = builder->wave_size / 32;
        fits = place_node(layout, node, i, op++);
    }
    VEC_FREE(&chain);
    return fits;
}

bool lay_out(Builder *builder)
{
    Block *block = builder->block;
    Layout layout = {builder->engine, .temporaries = alloc_zeroed(builder->nodes.count * OP_RESULTS,
                                                                  sizeof(Temporary))};
    find_last_uses(&layout, builder);
    size_t count = count_ops(builder->nodes.items, builder->nodes.count),
           links = most_links(builder);
    block->ops = alloc_zeroed(count, sizeof(Op));
    block->links = links ? alloc_zeroed(links, sizeof(ChainLink)) : NULL;
    bool fits = place_nodes(&layout, builder);
    if (fits && !builder->observed)
        pair_scalar_ops(block->ops, count);
    if (fits && builder->observed) {
        block->slots = alloc_zeroed(builder->terms.count + 1, sizeof(ValueSlot));
        for (size_t i = 0; i < builder->terms.count; i++)
            block->slots[i] = slot_of(&layout, &builder->terms.items[i]);
    }
    builder->engine->bytes += count * sizeof(Op) + links * sizeof(ChainLink) +
                              block->sites.count * sizeof(AccessSite) +
                              builder->terms.count * sizeof(ValueSlot);
    free(layout.temporaries);
    return fits;
}
