// Laying a graph out as nested loops and ifs.
//
// A loop is a strongly connected component. Without the edges into its entries it falls apart into
// smaller ones, which are its body in order. Any graph yields to this, reducible or not.
#include "base/bits.h"
#include "flow/cfg.h"

// Deeper loops become a dispatcher, and deeper ifs a sequence. SPIR-V allows 1023 levels.
enum { MAX_DEPTH = 64 };

typedef struct {
    Words sources;
    uint32_t set;       // the part of the graph that it's being ordered in
    uint32_t next_edge; // for a search to follow
    bool seen;
    bool is_entry; // of a loop, so that edges into it no longer count
    uint32_t position;
} Vertex;

typedef struct {
    Cfg *cfg;
    Vertex *vertices;
    uint32_t sets;
    Words order;
} Layout;

static bool is_open(const Layout *l, uint32_t block, uint32_t set)
{
    return l->vertices[block].set == set && !l->vertices[block].is_entry;
}

// Appends in postorder. The taken edge goes first, which puts the fall-through first in the end.
static void search(Layout *l, uint32_t root, Words *postorder)
{
    Words path = {0};
    VEC_PUSH(&path, root);
    while (path.count) {
        const CfgBlock *block = &l->cfg->blocks.items[VEC_LAST(&path)];
        Vertex *vertex = &l->vertices[VEC_LAST(&path)];
        vertex->seen = true;
        if (vertex->next_edge == block->edge_count) {
            VEC_PUSH(postorder, path.items[--path.count]);
            continue;
        }
        uint32_t to = cfg_edges(l->cfg, block)[vertex->next_edge++];
        if (is_open(l, to, vertex->set) && !l->vertices[to].seen)
            VEC_PUSH(&path, to);
    }
    VEC_FREE(&path);
}

// Moves `root`, and what leads to it, into a set of their own. Tells whether they form a cycle.
static bool take_component(Layout *l, uint32_t root, Words *component)
{
    uint32_t old_set = l->vertices[root].set, set = l->vertices[root].set = ++l->sets;
    bool cycles = false;
    VEC_PUSH(component, root);
    for (size_t i = 0; i < component->count && !l->vertices[root].is_entry; i++)
        VEC_EACH (source, &l->vertices[component->items[i]].sources) {
            Vertex *vertex = &l->vertices[*source];
            if (vertex->set == old_set) {
                vertex->set = set;
                VEC_PUSH(component, *source);
            }
            cycles |= vertex->set == set;
        }
    return cycles;
}

static void lay_out(Layout *l, const Words *members, const Words *roots, unsigned depth);

static void lay_out_loop(Layout *l, const Words *members, unsigned depth)
{
    Words entries = {0};
    VEC_EACH (member, members) {
        Vertex *vertex = &l->vertices[*member];
        vertex->is_entry = *member == 0 || depth == MAX_DEPTH;
        VEC_EACH (source, &vertex->sources)
            vertex->is_entry |= l->vertices[*source].set != vertex->set;
        if (vertex->is_entry)
            VEC_PUSH(&entries, *member);
    }
    uint32_t start = l->order.count;
    lay_out(l, members, &entries, depth + 1);
    CfgBlock *blocks = l->cfg->blocks.items;
    blocks[l->order.items[start]].loop_end = l->order.count;
    VEC_EACH (entry, &entries) {
        blocks[*entry].entry_of = start;
        blocks[*entry].is_dispatched = entries.count > 1;
    }
    l->cfg->has_dispatcher |= entries.count > 1;
    VEC_FREE(&entries);
}

// `members` are one set, all of which `roots` lead to.
static void lay_out(Layout *l, const Words *members, const Words *roots, unsigned depth)
{
    uint32_t set = l->vertices[roots->items[0]].set;
    VEC_EACH (member, members) {
        l->vertices[*member].seen = false;
        l->vertices[*member].next_edge = 0;
    }
    Words postorder = {0};
    VEC_EACH (root, roots)
        search(l, *root, &postorder);
    while (postorder.count) {
        uint32_t block = postorder.items[--postorder.count];
        Words component = {0};
        if (l->vertices[block].set != set)
            continue;
        if (take_component(l, block, &component))
            lay_out_loop(l, &component, depth);
        else
            VEC_PUSH(&l->order, block);
        VEC_FREE(&component);
    }
    VEC_FREE(&postorder);
}

static void renumber(Layout *l)
{
    Cfg *cfg = l->cfg;
    CfgBlock *old = alloc_copy(cfg->blocks.items, cfg->blocks.count * sizeof *old);
    for (uint32_t position = 0; position < l->order.count; position++) {
        cfg->blocks.items[position] = old[l->order.items[position]];
        l->vertices[l->order.items[position]].position = position;
    }
    VEC_EACH (edge, &cfg->edges)
        *edge = l->vertices[*edge].position;
    free(old);
}

static void order_blocks(Cfg *cfg)
{
    Layout l = {.cfg = cfg, .vertices = alloc_zeroed(cfg->blocks.count, sizeof(Vertex))};
    Words all = {0};
    for (uint32_t from = 0; from < cfg->blocks.count; from++) {
        VEC_PUSH(&all, from);
        const CfgBlock *block = &cfg->blocks.items[from];
        for (uint32_t n = 0; n < block->edge_count; n++)
            VEC_PUSH(&l.vertices[cfg_edges(cfg, block)[n]].sources, from);
    }
    lay_out(&l, &all, &(Words){.items = all.items, .count = 1}, 0);
    renumber(&l);
    VEC_EACH (block, &all)
        VEC_FREE(&l.vertices[*block].sources);
    VEC_FREE(&all);
    VEC_FREE(&l.order);
    free(l.vertices);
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
            own->reach = MAX(own->reach, to > from ? to : blocks[blocks[to].entry_of].loop_end);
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
