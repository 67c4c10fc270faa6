// Lays a graph's blocks out in order, and chooses the tests that make them nested loops and ifs.
#include "base/bits.h"
#include "flow/cfg.h"

enum { MAX_DEPTH = 64 }; // deeper ifs become a sequence; SPIR-V allows 1023 levels

static void order_blocks(Cfg *cfg)
{
    Graph graph = {.edges = cfg->edges};
    VEC_EACH (block, &cfg->blocks)
        VEC_PUSH(&graph.nodes, (GraphNode){block->first_edge, .edge_count = block->edge_count});
    graph_order(&graph, 0);
    CfgBlock *old = alloc_copy(cfg->blocks.items, cfg->blocks.count * sizeof *old);
    VEC_EACH (node, &graph.nodes) {
        CfgBlock *block = &cfg->blocks.items[node->position];
        *block = old[node - graph.nodes.items];
        block->loop = node->loop;
        block->loop_end = node->loop_end;
        cfg->has_dispatcher |= block->is_dispatched = node->is_dispatched;
    }
    VEC_EACH (edge, &cfg->edges)
        *edge = graph.nodes.items[*edge].position;
    graph.edges = (Words){0};
    graph_free(&graph);
    free(old);
}

// ---- Guards.

typedef struct {
    uint32_t reach; // how far on the next block to run after this one may be
    uint32_t first_source, forward_sources, back_sources;
} Links;

typedef struct {
    Cfg *cfg;
    Links *links;
} Guards;

static void find_links(Guards *g)
{
    const CfgBlock *blocks = g->cfg->blocks.items;
    for (uint32_t from = 0; from < g->cfg->blocks.count; from++) {
        Links *own = &g->links[from];
        bool goes_on = blocks[from].exit == EXIT_ONWARD || blocks[from].exit == EXIT_BRANCH;
        own->reach = goes_on ? 0 : UINT32_MAX;
        for (uint32_t n = 0; n < blocks[from].edge_count; n++) {
            uint32_t to = cfg_edges(g->cfg, &blocks[from])[n];
            own->reach = MAX(own->reach, to > from ? to : blocks[blocks[to].loop].loop_end);
            if (to <= from)
                g->links[to].back_sources++;
            else if (!g->links[to].forward_sources++)
                g->links[to].first_source = from;
        }
    }
}

// The block at `at`, or the loop that starts there, unless that's the loop which starts at
// `inside`.
static uint32_t item_end(const Guards *g, uint32_t at, uint32_t inside)
{
    uint32_t loop_end = g->cfg->blocks.items[at].loop_end;
    return loop_end && at != inside ? loop_end : at + 1;
}

// Past the run of items from `start` that only the first of them leads to.
static uint32_t dominated_end(const Guards *g, uint32_t start, uint32_t end, uint32_t inside)
{
    for (uint32_t at = item_end(g, start, inside), next; at < end; at = next) {
        const CfgBlock *block = &g->cfg->blocks.items[at];
        next = item_end(g, at, inside);
        if (block->is_dispatched && next == at + 1)
            return at;
        for (uint32_t i = at; i < next; i++)
            if (g->links[i].forward_sources && g->links[i].first_source < start)
                return at;
    }
    return end;
}

static bool plan(Guards *g, uint32_t start, uint32_t end, uint32_t inside, bool certain,
                 unsigned depth);

static void plan_loop(Guards *g, uint32_t start, unsigned depth)
{
    CfgBlock *head = &g->cfg->blocks.items[start],
             *last = &g->cfg->blocks.items[head->loop_end - 1];
    bool last_is_plain = plan(g, start, head->loop_end, start, !head->is_dispatched, depth + 1);
    bool only_last_repeats =
        g->links[start].back_sources == 1 && last->exit == EXIT_BRANCH &&
        (cfg_edges(g->cfg, last)[0] == start || cfg_edges(g->cfg, last)[1] == start);
    head->repeat =
        last_is_plain && only_last_repeats && !head->is_dispatched ? TEST_BRANCH : TEST_FLAG;
}

// Chooses the guards of a run of items, whose first may be `certain` to run. Tells whether its last
// block is in no guard or loop of the run's own.
static bool plan(Guards *g, uint32_t start, uint32_t end, uint32_t inside, bool certain,
                 unsigned depth)
{
    uint32_t reach = certain ? start : UINT32_MAX;
    bool is_plain = false;
    for (uint32_t at = start, next; at < end; at = next) {
        CfgBlock *block = &g->cfg->blocks.items[at];
        next = item_end(g, at, inside);
        bool is_loop = block->loop_end && at != inside;
        if (is_loop && (reach <= at || block->is_dispatched)) {
            plan_loop(g, at, depth);
            is_plain = false;
        } else if (reach <= at) {
            is_plain = true;
        } else {
            bool follows_branch =
                is_plain && !block->is_dispatched && g->links[at].forward_sources == 1 &&
                g->links[at].first_source == at - 1 && block[-1].exit == EXIT_BRANCH;
            block->guard = follows_branch ? TEST_BRANCH : TEST_FLAG;
            next = block->guard_end = depth < MAX_DEPTH ? dominated_end(g, at, end, inside) : next;
            plan(g, at, next, inside, true, depth + 1);
            is_plain = false;
        }
        for (uint32_t i = at; i < next; i++)
            reach = MAX(reach, g->links[i].reach);
    }
    return is_plain;
}

void cfg_structure(Cfg *cfg)
{
    order_blocks(cfg);
    Guards g = {cfg, alloc_zeroed(cfg->blocks.count, sizeof(Links))};
    find_links(&g);
    plan(&g, 0, cfg->blocks.count, UINT32_MAX, true, 0);
    free(g.links);
}
