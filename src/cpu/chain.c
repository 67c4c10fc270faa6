// Gathering a trace's nodes into chains, and ordering them so that each link feeds the next.
#include "node.h"

enum { WINDOW = 24 }; // how far ahead a node may be taken from

#define TRAITS(name, body, shape, traits) [name] = {shape, traits},
const LinkFacts link_facts[HANDLER_COUNT] = {[K_MOVE] = {UNARY, 0},
                                             LINKS(TRAITS) OTHER_LINKS(TRAITS)};

static bool is_linkable(const Builder *builder, const Node *node)
{
    LinkFacts kind = link_facts[node->name];
    return kind.shape && node->run == (*builder->engine->handlers)[node->name][0] &&
           (!(kind.traits & FLUSHES) || builder->engine->can_flush);
}

// ---- Scalars for sources, in place of rows that only repeat them.

// The scalar that a node fills a row with, or none.
static NodeOperand repeated_by(const Node *node)
{
    if (node->skippable || (node->name != K_SPLAT && node->name != K_MOVE))
        return (NodeOperand){0};
    return node->name == K_SPLAT ? node->inputs[0] : node->inputs[HIGH_ROW];
}

typedef struct {
    Builder *builder;
    // One more than the index of the last node to write each register.
    uint32_t scalar_writers[SCALAR_COUNT], vector_writers[VECTOR_COUNT];
} Writers;

static bool is_unchanged_since(const Writers *writers, NodeOperand scalar, size_t node)
{
    for (unsigned n = 0; scalar.kind == PLACE_SCALAR && n < scalar.dwords; n++)
        if (writers->scalar_writers[scalar.id + n] > node)
            return false;
    return true;
}

// The scalar that a row repeats in the lanes of `mask`, or none.
static NodeOperand scalar_in(const Writers *writers, NodeOperand row, NodeOperand mask)
{
    Builder *builder = writers->builder;
    NodeOperand none = {0}, constant = scalar_constant(row.id, 1);
    if (row.kind == PLACE_CONSTANT_ROW)
        return pool_offset(builder->engine, constant) ? constant : none;
    if (row.kind == PLACE_VECTOR && !writers->vector_writers[row.id])
        return none;
    size_t index =
        row.kind == PLACE_VECTOR ? writers->vector_writers[row.id] - 1 : row.id / OP_RESULTS;
    const Node *writer = &builder->nodes.items[index];
    NodeOperand scalar = repeated_by(writer), written = writer->inputs[NODE_MASK];
    bool covers = same_place(written, every_lane(builder)) ||
                  (same_place(written, mask) && is_unchanged_since(writers, mask, index));
    return covers && is_unchanged_since(writers, scalar, index) ? scalar : none;
}

static void note_writer(Writers *writers, const Node *node, size_t index)
{
    if (node->name == UOP_SET_VECTOR_AT)
        memset(writers->vector_writers, 0, sizeof writers->vector_writers);
    for (const NodeOperand *result = node->results; result < node->results + OP_RESULTS; result++) {
        if (result->kind == PLACE_VECTOR)
            writers->vector_writers[result->id] = index + 1;
        for (unsigned n = 0; result->kind == PLACE_SCALAR && n < result->dwords; n++)
            writers->scalar_writers[result->id + n] = index + 1;
    }
}

static void give_scalar(Node *node, unsigned n, NodeOperand scalar)
{
    node->inputs[n] = (NodeOperand){PLACE_SPARE_ROW, .dwords = 1, .id = n};
    node->inputs[HIGH_ROW + n] = scalar;
}

void use_scalar_sources(Builder *builder)
{
    Writers writers = {.builder = builder};
    VEC_EACH (node, &builder->nodes) {
        if (node->name == K_SPLAT && node->results[0].kind == PLACE_VECTOR && !node->skippable) {
            node->run = (*builder->engine->handlers)[node->name = K_MOVE][0];
            give_scalar(node, 0, node->inputs[0]);
        } else if (node->run && is_linkable(builder, node)) {
            for (unsigned n = 0; n < link_source_count(node); n++) {
                NodeOperand scalar = scalar_in(&writers, node->inputs[n], node->inputs[NODE_MASK]);
                if (scalar.kind)
                    give_scalar(node, n, scalar);
            }
        }
        note_writer(&writers, node, node - builder->nodes.items);
    }
}

// ---- The order.

// Places as bits. Several share each one, which only keeps some nodes in order that needn't be.
typedef unsigned __int128 Places;

typedef struct {
    Node node;
    Places reads, writes;
    bool linkable;
} Waiting;

typedef struct {
    Waiting waiting[WINDOW];
    unsigned count;
    const Node *last;    // of the chain in hand, or NULL
    Denormals denormals; // that it needs
} Ordering;

static Places places_of(const NodeOperand *operands, size_t count)
{
    Places places = 0;
    for (const NodeOperand *at = operands; at < operands + count; at++) {
        if (is_temporary(*at))
            places |= (Places)1 << (104 + at->id / OP_RESULTS % 24);
        for (unsigned n = 0; is_register(*at) && n < at->dwords; n++)
            places |= (Places)1 << (is_row(*at) ? at->id % 64 : 64 + (at->id + n) % 40);
    }
    return places;
}

static Denormals denormals_for(const Node *node)
{
    unsigned traits = link_facts[node->name].traits;
    if (traits & FLUSHES)
        return node->imm & FLOAT_TINY ? TINY_RESULTS_FLUSHED : DENORMAL_SOURCES_FLUSHED;
    return traits & SEES_DENORMALS && !(node->imm & FLOAT_FLUSHED) ? DENORMALS_KEPT : ANY_DENORMALS;
}

static bool can_follow(const Ordering *order, const Waiting *next)
{
    const Node *last = order->last;
    if (!last || !next->linkable)
        return false;
    NodeOperand mask = last->inputs[NODE_MASK];
    Denormals wanted = denormals_for(&next->node);
    return same_place(next->node.inputs[NODE_MASK], mask) &&
           !names_place(last->results, OP_RESULTS, mask) &&
           (wanted == order->denormals || wanted == ANY_DENORMALS ||
            order->denormals == ANY_DENORMALS);
}

// A chain goes on for as long as it can, and between chains comes whatever else is ready.
static unsigned choose_next(const Ordering *order)
{
    Places reads = 0, writes = 0;
    unsigned best = 0, best_merit = 0;
    for (unsigned i = 0; i < order->count; i++) {
        const Waiting *next = &order->waiting[i];
        if (!(next->reads & writes) && !(next->writes & (reads | writes))) {
            unsigned merit = !can_follow(order, next) ? !next->linkable
                             : names_place(next->node.inputs, HIGH_ROW, order->last->results[0])
                                 ? 3
                                 : 2;
            if (merit > best_merit)
                best = i, best_merit = merit;
        }
        reads |= next->reads;
        writes |= next->writes;
    }
    return best;
}

static void place_next(Ordering *order, Node *place)
{
    Waiting *next = &order->waiting[choose_next(order)];
    bool follows = can_follow(order, next);
    *place = next->node;
    place->role = follows ? FOLLOWS_LINK : next->linkable ? STARTS_CHAIN : UNLINKED;
    if (!follows || order->denormals == ANY_DENORMALS)
        order->denormals = denormals_for(place);
    place->denormals = order->denormals;
    order->last = next->linkable ? place : NULL;
    memmove(next, next + 1, (order->waiting + --order->count - next) * sizeof *next);
}

static void order_between(const Builder *builder, Node *first, const Node *end)
{
    Ordering order;
    order.count = order.denormals = 0;
    order.last = NULL;
    Node *next = first;
    for (Node *place = first;; place++) {
        for (; order.count < WINDOW && next < end; next++) {
            if (next->run)
                order.waiting[order.count++] =
                    (Waiting){*next, places_of(next->inputs, NODE_INPUTS),
                              places_of(next->results, OP_RESULTS), is_linkable(builder, next)};
        }
        if (!order.count)
            return;
        while (!place->run) // a skip counts the removed nodes too
            place++;
        place_next(&order, place);
    }
}

// Nothing moves across an effect, an exit, a skip or the place where one lands.
void form_chains(Builder *builder)
{
    Node *nodes = builder->nodes.items;
    bool *landings = alloc_zeroed(builder->nodes.count, sizeof(bool));
    for (size_t i = 0, first = 0; i < builder->nodes.count; i++) {
        bool skips = nodes[i].name == K_SKIP_UNLESS;
        bool stays = skips || nodes[i].has_effect || nodes[i].sees_registers;
        if (skips)
            landings[i + nodes[i].imm] = true;
        if (stays || landings[i]) {
            order_between(builder, nodes + first, nodes + i);
            first = i + stays;
        }
    }
    free(landings);
}
