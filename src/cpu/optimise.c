// Removing nodes: those whose results nothing sees, and the moves of results into registers.
#include "node.h"

typedef struct {
    uint32_t count;
    uint32_t last; // the index of the node
} Uses;

typedef struct {
    Node *nodes;
    size_t count;
    Uses *uses; // by temporary
} Pass;

static void note_use(const Pass *pass, NodeOperand place, size_t node)
{
    if (is_temporary(place) && !pass->uses[place.id].count++)
        pass->uses[place.id].last = node;
}

static bool is_needed(const Pass *pass, const Node *node, const bool *overwritten)
{
    for (const NodeOperand *result = node->results; result < node->results + OP_RESULTS; result++) {
        if (result->kind == PLACE_VECTOR || (is_temporary(*result) && pass->uses[result->id].count))
            return true;
        if (result->kind == PLACE_SCALAR &&
            !(overwritten[result->id] && overwritten[result->id + result->dwords - 1]))
            return true;
    }
    return node->has_effect;
}

static void mark(bool *overwritten, NodeOperand place, bool value)
{
    if (place.kind == PLACE_SCALAR)
        overwritten[place.id] = overwritten[place.id + place.dwords - 1] = value;
}

// Goes backwards, knowing which scalar registers will be written before anything can see them.
static void remove_dead(const Pass *pass)
{
    bool overwritten[SCALAR_COUNT] = {0};
    for (size_t i = pass->count, next_kept = i; i--;) {
        Node *node = &pass->nodes[i];
        if (node->name == K_SKIP_UNLESS ? next_kept >= i + node->imm
                                        : !is_needed(pass, node, overwritten)) {
            *node = (Node){0};
            continue;
        }
        next_kept = i;
        mark(overwritten, node->results[0], true);
        if (node->sees_registers)
            memset(overwritten, 0, sizeof overwritten);
        for (unsigned n = 0; n < NODE_INPUTS; n++) {
            mark(overwritten, node->inputs[n], false);
            note_use(pass, node->inputs[n], i);
        }
    }
}

static bool any_is(const NodeOperand *places, size_t count, NodeOperand place)
{
    for (size_t i = 0; i < count; i++)
        if (registers_overlap(places[i], place) ||
            (is_temporary(place) && is_temporary(places[i]) && places[i].id == place.id))
            return true;
    return false;
}

// These two look at the nodes strictly between `from` and `to`.
static bool is_written(const Node *from, const Node *to, NodeOperand place)
{
    while (++from < to)
        if (any_is(from->results, OP_RESULTS, place))
            return true;
    return false;
}

static bool is_seen(const Node *from, const Node *to, NodeOperand place)
{
    while (++from < to)
        if (from->sees_registers || any_is(from->inputs, NODE_INPUTS, place))
            return true;
    return false;
}

// Whether `node` could write what `move` does, that much earlier.
static bool can_hoist(const Node *node, const Node *move)
{
    NodeOperand to = move->results[0];
    return move->name == K_MOVE && is_register(to) && !is_seen(node, move, to) &&
           !is_written(node, move, to) && !is_written(node, move, move->inputs[NODE_MASK]);
}

// Other uses of the scalar then read the register.
static void absorb_scalar_move(const Pass *pass, Node *node)
{
    NodeOperand result = node->results[0];
    Node *last = &pass->nodes[pass->uses[result.id].last], *move = node + 1;
    while (move <= last && !(move->name == K_MOVE && same_place(move->inputs[0], result)))
        move++;
    if (move > last || !can_hoist(node, move) || is_written(move, last, move->results[0]))
        return;
    NodeOperand to = node->results[0] = move->results[0];
    *move = (Node){0};
    for (Node *user = node + 1; user <= last; user++)
        for (NodeOperand *input = user->inputs; input < user->inputs + NODE_INPUTS; input++)
            if (input->kind == PLACE_TEMPORARY && input->id == result.id)
                *input =
                    (NodeOperand){PLACE_SCALAR, .dwords = input->dwords, .id = to.id + input->part};
}

// The node takes on the moves' mask, so they must be its rows' only uses.
static void absorb_row_moves(const Pass *pass, Node *node)
{
    Node *moves[OP_RESULTS] = {0}, *previous = NULL;
    for (unsigned n = 0; n < OP_RESULTS && is_row(node->results[n]); n++) {
        Uses uses = pass->uses[node->results[n].id];
        if (!uses.count)
            continue;
        Node *move = moves[n] = &pass->nodes[uses.last];
        if (uses.count > 1 || !can_hoist(node, move) ||
            (previous && !same_place(previous->inputs[NODE_MASK], move->inputs[NODE_MASK])))
            return;
        previous = move;
    }
    for (unsigned n = 0; n < OP_RESULTS; n++) {
        if (moves[n]) {
            node->results[n] = moves[n]->results[0];
            node->inputs[NODE_MASK] = moves[n]->inputs[NODE_MASK];
            *moves[n] = (Node){0};
        }
    }
}

void optimise(Builder *builder)
{
    Pass pass = {builder->nodes.items, builder->nodes.count,
                 alloc_zeroed(builder->nodes.count * OP_RESULTS, sizeof(Uses))};
    if (builder->observed) {
        VEC_EACH (term, &builder->terms) {
            note_use(&pass, term->low, pass.count);
            note_use(&pass, term->high, pass.count);
        }
    }
    remove_dead(&pass);
    for (Node *node = pass.nodes; !builder->observed && node < pass.nodes + pass.count; node++) {
        if (node->results[0].kind == PLACE_TEMPORARY)
            absorb_scalar_move(&pass, node);
        else if (node->results[0].kind == PLACE_TEMPORARY_ROW &&
                 same_place(node->inputs[NODE_MASK], every_lane(builder)))
            absorb_row_moves(&pass, node);
    }
    free(pass.uses);
}
