// Finds the loops of a graph, and an order that nests them.
//
// A loop is a strongly connected component. Without the edges into its entries it falls apart into
// smaller ones, which are its body in order. Any graph yields to this, reducible or not.
#include "flow/graph.h"

enum { MAX_DEPTH = 64 }; // deeper loops become one, of which every node is an entry

typedef struct {
    Words sources;
    uint32_t set;       // the part of the graph that it's being ordered in
    uint32_t next_edge; // for a search to follow
    bool seen;
    bool is_entry; // of a loop, so that edges into it no longer count
} Vertex;

typedef struct {
    Graph *graph;
    Vertex *vertices;
    uint32_t sets, root;
} Layout;

static bool is_open(const Layout *l, uint32_t at, uint32_t set)
{
    return l->vertices[at].set == set && !l->vertices[at].is_entry;
}

// Appends in postorder.
static void search(Layout *l, uint32_t root, Words *postorder)
{
    Words path = {0};
    VEC_PUSH(&path, root);
    while (path.count) {
        const GraphNode *node = &l->graph->nodes.items[VEC_LAST(&path)];
        Vertex *vertex = &l->vertices[VEC_LAST(&path)];
        vertex->seen = true;
        if (vertex->next_edge == node->edge_count) {
            VEC_PUSH(postorder, path.items[--path.count]);
            continue;
        }
        uint32_t to = l->graph->edges.items[node->first_edge + vertex->next_edge++];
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

static void lay_out(Layout *l, const Words *members, const Words *roots, uint32_t loop,
                    unsigned depth);

static void lay_out_loop(Layout *l, const Words *members, unsigned depth)
{
    Words entries = {0};
    VEC_EACH (member, members) {
        Vertex *vertex = &l->vertices[*member];
        vertex->is_entry = *member == l->root || depth == MAX_DEPTH;
        VEC_EACH (source, &vertex->sources)
            vertex->is_entry |= l->vertices[*source].set != vertex->set;
        if (vertex->is_entry)
            VEC_PUSH(&entries, *member);
    }
    uint32_t start = l->graph->order.count;
    lay_out(l, members, &entries, start, depth + 1);
    GraphNode *nodes = l->graph->nodes.items;
    nodes[l->graph->order.items[start]].loop_end = l->graph->order.count;
    VEC_EACH (entry, &entries)
        nodes[*entry].is_dispatched = entries.count > 1;
    VEC_FREE(&entries);
}

// `members` are one set, all of which `roots` lead to.
static void lay_out(Layout *l, const Words *members, const Words *roots, uint32_t loop,
                    unsigned depth)
{
    uint32_t set = l->vertices[roots->items[0]].set;
    VEC_EACH (member, members) {
        l->vertices[*member].seen = false;
        l->vertices[*member].next_edge = 0;
    }
    Words postorder = {0}, component = {0};
    VEC_EACH (root, roots)
        search(l, *root, &postorder);
    while (postorder.count) {
        uint32_t at = postorder.items[--postorder.count];
        component.count = 0;
        if (l->vertices[at].set != set)
            continue;
        if (take_component(l, at, &component)) {
            lay_out_loop(l, &component, depth);
            continue;
        }
        l->graph->nodes.items[at].position = l->graph->order.count;
        l->graph->nodes.items[at].loop = loop;
        VEC_PUSH(&l->graph->order, at);
    }
    VEC_FREE(&component);
    VEC_FREE(&postorder);
}

// Edges from what is laid out later don't count, so dead code makes no new entry to a loop.
static void lay_out_from(Layout *l, uint32_t root)
{
    Words members = {0};
    search(l, l->root = root, &members);
    VEC_EACH (member, &members) {
        const GraphNode *node = &l->graph->nodes.items[*member];
        for (uint32_t n = 0; n < node->edge_count; n++)
            VEC_PUSH(&l->vertices[l->graph->edges.items[node->first_edge + n]].sources, *member);
    }
    lay_out(l, &members, &(Words){&root, 1, 1}, NO_LOOP, 0);
    VEC_FREE(&members);
}

void graph_order(Graph *graph, uint32_t root)
{
    Layout l = {graph, .vertices = alloc_zeroed(graph->nodes.count, sizeof(Vertex))};
    lay_out_from(&l, root);
    for (uint32_t at = 0; at < graph->nodes.count; at++)
        if (!l.vertices[at].seen)
            lay_out_from(&l, at);
    for (uint32_t at = 0; at < graph->nodes.count; at++)
        VEC_FREE(&l.vertices[at].sources);
    free(l.vertices);
}

void graph_free(Graph *graph)
{
    VEC_FREE(&graph->nodes);
    VEC_FREE(&graph->edges);
    VEC_FREE(&graph->order);
}
