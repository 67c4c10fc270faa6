// Removing nodes: those whose results nothing sees, and the moves of results into registers.
#include "node.h"

typedef struct {
    uint32_t count;
    uint32_t last; // the index of the node
} Uses;

typedef struct {
    Builder *builder;
    NodeOperand exec;
    Node *nodes;
    size_t count;
    Uses *uses; // by temporary
} Pass;

static void note_use(const Pass *pass, NodeOperand place, size_t node)
{
    if (is_temporary(place) && !pass->uses[place.id].count++)
        pass->uses[place.id].last = node;
}

// The registers that will be written before anything can see them: VGPRs in the lanes of EXEC.
typedef struct {
    bool scalars[SCALAR_COUNT], vectors[VECTOR_COUNT];
} Overwritten;

static bool is_needed(const Pass *pass, const Node *node, NodeOperand result,
                      const Overwritten *overwritten)
{
    if (result.kind == PLACE_VECTOR)
        return !overwritten->vectors[result.id] || !same_place(node->inputs[NODE_MASK], pass->exec);
    if (result.kind == PLACE_SCALAR)
        return !overwritten->scalars[result.id] ||
               !overwritten->scalars[result.id + result.dwords - 1];
    return is_temporary(result) && pass->uses[result.id].count;
}

static void mark(Overwritten *overwritten, NodeOperand place, bool value)
{
    if (place.kind == PLACE_VECTOR)
        overwritten->vectors[place.id] = value;
    if (place.kind == PLACE_SCALAR)
        overwritten->scalars[place.id] = overwritten->scalars[place.id + place.dwords - 1] = value;
}

static void step_back(const Pass *pass, const Node *node, Overwritten *overwritten)
{
    for (unsigned n = 0; n < OP_RESULTS; n++)
        if (!is_row(node->results[n]) || same_place(node->inputs[NODE_MASK], pass->exec))
            mark(overwritten, node->results[n], true);
    if (node->sees_registers)
        *overwritten = (Overwritten){0};
    else if (names_place(node->results, OP_RESULTS, pass->exec))
        memset(overwritten->vectors, false, sizeof overwritten->vectors);
    for (unsigned n = 0; n < NODE_INPUTS; n++) {
        if (node->is_fed && n == node->held)
            continue;
        mark(overwritten, node->inputs[n], false);
        note_use(pass, node->inputs[n], node - pass->nodes);
    }
}

// These two look at the nodes strictly between `from` and `to`.
static bool is_written(const Node *from, const Node *to, NodeOperand place)
{
    while (++from < to)
        if (names_place(from->results, OP_RESULTS, place))
            return true;
    return false;
}

static bool is_seen(const Node *from, const Node *to, NodeOperand place)
{
    while (++from < to)
        if (from->sees_registers || names_place(from->inputs, NODE_INPUTS, place))
            return true;
    return false;
}

// The nearest node before `user` that names a row, if it writes that and nothing between them can
// see the registers.
static Node *sole_writer(const Pass *pass, Node *user, NodeOperand row)
{
    enum { REACH = 64 };
    for (Node *node = user; node > pass->nodes && user - node < REACH;) {
        node--;
        if (names_place(node->results, OP_RESULTS, row))
            return node;
        if (node->sees_registers || names_place(node->inputs, NODE_INPUTS, row))
            break;
    }
    return NULL;
}

// A product that only a sum uses is worked out with it, and still rounded apart.
static bool absorb_product(const Pass *pass, Node *sum, unsigned n, const Overwritten *overwritten)
{
    HandlerTable *handlers = pass->builder->engine->handlers;
    bool flushes = sum->name == K_FADD_FTZ;
    NodeOperand row = sum->inputs[n], addend = sum->inputs[!n];
    if (sum->run != (*handlers)[flushes ? K_FADD_FTZ : UOP_FADD][0] || same_place(row, addend) ||
        (is_needed(pass, sum, row, overwritten) && !same_place(row, sum->results[0])))
        return false;
    Node *product = sole_writer(pass, sum, row);
    if (!product || product->run != (*handlers)[flushes ? K_FMUL_FTZ : UOP_FMUL][0] ||
        product->imm != sum->imm || product->skippable || sum->skippable ||
        !same_place(product->inputs[NODE_MASK], sum->inputs[NODE_MASK]) ||
        is_written(product, sum, product->inputs[0]) ||
        is_written(product, sum, product->inputs[1]) ||
        is_written(product, sum, product->inputs[NODE_MASK]))
        return false;
    sum->name = flushes ? K_FMAD_FTZ : UOP_FMAD;
    sum->run = (*handlers)[sum->name][0];
    sum->imm |= n ? FLOAT_SWAPPED : 0;
    memcpy(sum->inputs, (NodeOperand[]){product->inputs[0], product->inputs[1], addend},
           3 * sizeof addend);
    *product = (Node){0};
    return true;
}

// Goes backwards, counting uses afresh. A link that feeds the next stays, but may not be stored.
static void remove_dead(const Pass *pass, bool absorbs_products)
{
    Overwritten overwritten = {0};
    for (size_t i = pass->count, next_kept = i; i--;) {
        Node *node = &pass->nodes[i];
        if (!node->run)
            continue;
        bool needed = node->has_effect || node->role != UNLINKED ||
                      (node->name == K_SKIP_UNLESS && next_kept < i + node->imm);
        for (unsigned n = 0; n < OP_RESULTS; n++)
            needed |= is_needed(pass, node, node->results[n], &overwritten);
        if (!needed) {
            *node = (Node){0};
            continue;
        }
        next_kept = i;
        if (node->name == K_ADD_CARRY && !is_needed(pass, node, node->results[1], &overwritten))
            drop_carry(pass->builder, node);
        if (absorbs_products && !absorb_product(pass, node, 1, &overwritten))
            absorb_product(pass, node, 0, &overwritten);
        node->is_stored =
            is_row(node->results[0]) && is_needed(pass, node, node->results[0], &overwritten);
        step_back(pass, node, &overwritten);
    }
}

// Whether `node` could write what `move` does, that much earlier.
static bool can_hoist(const Node *node, const Node *move)
{
    NodeOperand to = move->results[0];
    return move->name == K_MOVE && is_register(to) && !is_seen(node, move, to) &&
           !is_written(node, move, to) && !is_written(node, move, move->inputs[NODE_MASK]);
}

// Other uses of the scalar then read the register.
static void absorb_scalar_move(const Pass *pass, Node *node, unsigned n)
{
    NodeOperand result = node->results[n];
    Node *last = &pass->nodes[pass->uses[result.id].last], *move = node + 1;
    while (move <= last && !(move->name == K_MOVE && same_place(move->inputs[0], result)))
        move++;
    if (move > last || !can_hoist(node, move) || is_written(move, last, move->results[0]))
        return;
    NodeOperand to = node->results[n] = move->results[0];
    *move = (Node){0};
    for (Node *user = node + 1; user <= last; user++)
        for (NodeOperand *input = user->inputs; input < user->inputs + NODE_INPUTS; input++)
            if (input->kind == PLACE_TEMPORARY && input->id == result.id)
                *input =
                    (NodeOperand){PLACE_SCALAR, .dwords = input->dwords, .id = to.id + input->part};
}

// Carries would be lost outside a narrower mask.
static bool can_take_mask(const Pass *pass, const Node *node, const Node *move)
{
    NodeOperand own = node->inputs[NODE_MASK];
    if (same_place(own, move->inputs[NODE_MASK]))
        return true;
    return same_place(own, every_lane(pass->builder)) && node->name != K_ADD_CARRY;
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
        if (uses.count > 1 || !can_hoist(node, move) || !can_take_mask(pass, node, move) ||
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

static void remove_dead_again(const Pass *pass, bool absorbs_products)
{
    memset(pass->uses, 0, pass->count * OP_RESULTS * sizeof(Uses));
    remove_dead(pass, absorbs_products);
}

void optimise(Builder *builder)
{
    Pass pass = {builder, exec_lanes(builder), builder->nodes.items, builder->nodes.count,
                 alloc_zeroed(builder->nodes.count * OP_RESULTS, sizeof(Uses))};
    if (builder->observed) {
        VEC_EACH (term, &builder->terms) {
            note_use(&pass, term->low, pass.count);
            note_use(&pass, term->high, pass.count);
        }
    }
    remove_dead(&pass, false);
    for (Node *node = pass.nodes; !builder->observed && node < pass.nodes + pass.count; node++) {
        if (node->results[0].kind == PLACE_TEMPORARY_ROW)
            absorb_row_moves(&pass, node);
        for (unsigned n = 0; n < OP_RESULTS; n++)
            if (node->results[n].kind == PLACE_TEMPORARY)
                absorb_scalar_move(&pass, node, n);
    }
    if (!builder->observed && builder->engine->links) {
        remove_dead_again(&pass, true);
        use_scalar_sources(builder);
        remove_dead_again(&pass, false);
        form_chains(builder);
        choose_held_rows(builder);
        remove_dead_again(&pass, false);
    }
    free(pass.uses);
}
