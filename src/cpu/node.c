// Adding nodes, and bringing values into the form that a handler takes.
#include <assert.h>

#include "node.h"

enum { ROWS_FOR_SINGLES = 32, SHARED_NODES = 256 };

static bool is_pooled(Builder *builder, NodeOperand constant)
{
    // Most of the rows are kept for traces, since those are the hot code.
    if (is_row(constant) && builder->observed &&
        builder->engine->constant_rows.count >= ROWS_FOR_SINGLES)
        return map_get(&builder->engine->constant_rows, constant.id);
    return pool_offset(builder->engine, constant) != 0;
}

static NodeOperand load_constant(Builder *builder, NodeOperand constant)
{
    Node node = {scalar_handlers[UOP_CONST][constant.dwords - 1], UOP_CONST, .imm = constant.id};
    return new_result(builder, add_node(builder, node), 0, PLACE_TEMPORARY, constant.dwords);
}

Node *add_node(Builder *builder, Node node)
{
    assert(node.run);
    for (NodeOperand *input = node.inputs; input < node.inputs + NODE_INPUTS; input++)
        if (input->kind == PLACE_CONSTANT && !is_pooled(builder, *input))
            *input = load_constant(builder, *input);
    VEC_PUSH(&builder->nodes, node);
    return &VEC_LAST(&builder->nodes);
}

NodeOperand new_result(Builder *builder, Node *node, unsigned n, NodeOperandKind kind,
                       unsigned dwords)
{
    uint64_t index = node - builder->nodes.items;
    return node->results[n] = (NodeOperand){kind, .dwords = dwords, .id = index * OP_RESULTS + n};
}

const Node *producer(const Builder *builder, NodeOperand place)
{
    if (!is_temporary(place))
        return NULL;
    const Node *node = &builder->nodes.items[place.id / OP_RESULTS];
    return same_place(node->results[0], place) ? node : NULL;
}

bool names_place(const NodeOperand *places, size_t count, NodeOperand place)
{
    for (size_t i = 0; i < count; i++)
        if (registers_overlap(places[i], place) ||
            (is_temporary(place) && is_temporary(places[i]) && places[i].id == place.id))
            return true;
    return false;
}

AccessSite *new_site(Builder *builder, AccessSite site)
{
    VEC_PUSH(&builder->block->sites, alloc_copy(&site, sizeof site));
    return VEC_LAST(&builder->block->sites);
}

void add_exit(Builder *builder, unsigned name, NodeOperand tested, Exit exit)
{
    bool sized = name == K_EXIT_IF || name == K_EXIT_UNLESS;
    builder->failed |= exit.careful && builder->committed;
    add_node(builder, (Node){scalar_handlers[name][sized && tested.dwords == 2], name,
                             .has_effect = true, .sees_registers = true, .inputs = {tested},
                             .site = new_site(builder, (AccessSite){.exit = exit})});
}

void assume_equal(Builder *builder, NodeOperand a, NodeOperand b)
{
    add_node(builder, (Node){scalar_handlers[K_EXIT_IF_UNEQUAL][0], K_EXIT_IF_UNEQUAL,
                             .has_effect = true, .sees_registers = true, .inputs = {a, b},
                             .site = new_site(builder, (AccessSite){.exit = builder->retreat})});
}

unsigned term_dwords(const Builder *builder, UopType type)
{
    return type == TYPE_MASK ? builder->wave_size / 32 : type == TYPE_B64 ? 2 : 1;
}

static bool is_twin(const Node *old, const Node *node)
{
    if (old->run != node->run || old->imm != node->imm || old->skippable ||
        !is_temporary(old->results[0]))
        return false;
    for (unsigned n = 0; n < NODE_INPUTS; n++)
        if (!same_place(old->inputs[n], node->inputs[n]))
            return false;
    return true;
}

// The index of the first node that could have read what a place now holds.
static size_t holds_since(const Builder *builder, NodeOperand place)
{
    if (place.kind == PLACE_SCALAR)
        return MAX(builder->scalar_written_at[place.id],
                   builder->scalar_written_at[place.id + place.dwords - 1]);
    if (place.kind == PLACE_VECTOR)
        return builder->vector_written_at[place.id];
    return is_temporary(place) ? place.id / OP_RESULTS + 1 : 0;
}

// Adds a node with no effect, unless there is a recent one just like it. Inlining makes many, and
// instructions repeat each other's tests and the decoding of descriptors.
static Node *add_shared(Builder *builder, Node node)
{
    size_t first = builder->nodes.count - MIN(builder->nodes.count, SHARED_NODES);
    for (unsigned n = 0; n < NODE_INPUTS; n++)
        first = MAX(first, holds_since(builder, node.inputs[n]));
    for (size_t i = first; i < builder->nodes.count; i++)
        if (is_twin(&builder->nodes.items[i], &node))
            return &builder->nodes.items[i];
    return add_node(builder, node);
}

size_t begin_skip(Builder *builder, NodeOperand needed)
{
    add_node(builder, (Node){scalar_handlers[K_SKIP_UNLESS][needed.dwords - 1], K_SKIP_UNLESS,
                             .inputs = {needed}});
    return builder->nodes.count - 1;
}

void end_skip(Builder *builder, size_t skip)
{
    builder->nodes.items[skip].imm = builder->nodes.count - skip;
    for (size_t i = skip; i < builder->nodes.count; i++)
        builder->nodes.items[i].skippable = true;
}

NodeOperand scalar_op(Builder *builder, unsigned name, unsigned result_dwords, NodeOperand a,
                      NodeOperand b)
{
    Node node = {scalar_handlers[name][a.dwords - 1], name, .inputs = {a, b}};
    return new_result(builder, add_shared(builder, node), 0, PLACE_TEMPORARY, result_dwords);
}

static Node vector_node(const Builder *builder, unsigned name, bool wide)
{
    return (Node){(*builder->engine->handlers)[name][wide], name,
                  .inputs[NODE_MASK] = every_lane(builder)};
}

Term vector_op(Builder *builder, unsigned name, bool wide, UopType type, uint64_t imm,
               unsigned count, const Term *args)
{
    Node node = vector_node(builder, name, wide);
    node.imm = imm;
    if (builder->in_exec)
        node.inputs[NODE_MASK] = exec_lanes(builder);
    for (unsigned n = 0; n < count; n++) {
        if (args[n].type == TYPE_BOOL) {
            node.inputs[n] = as_bools(builder, args[n]);
            continue;
        }
        node.inputs[n] = as_row(builder, dword_of(args[n], 0));
        if (args[n].type == TYPE_B64)
            node.inputs[HIGH_ROW + n] = as_row(builder, dword_of(args[n], 1));
    }
    Node *added = add_shared(builder, node);
    if (type == TYPE_BOOL)
        return bools_term(new_result(builder, added, 0, PLACE_TEMPORARY, builder->wave_size / 32));
    Term term = {type, true, .low = new_result(builder, added, 0, PLACE_TEMPORARY_ROW, 1)};
    if (type == TYPE_B64)
        term.high = new_result(builder, added, 1, PLACE_TEMPORARY_ROW, 1);
    return term;
}

NodeOperand copy_of(Builder *builder, NodeOperand place)
{
    if (!is_row(place))
        return scalar_op(builder, K_MOVE, place.dwords, place, (NodeOperand){0});
    return vector_op(builder, K_MOVE, false, TYPE_B32, 0, 1, (Term[]){dword_term(place)}).low;
}

NodeOperand dword_of(Term term, unsigned n)
{
    if (term.per_lane)
        return n ? term.high : term.low;
    NodeOperand place = term.low;
    place.dwords = 1;
    if (place.kind == PLACE_CONSTANT)
        place.id = (uint32_t)(place.id >> 32 * n);
    else if (place.kind == PLACE_SCALAR)
        place.id += n;
    else
        place.part += n;
    return place;
}

bool join_dwords(NodeOperand low, NodeOperand high, NodeOperand *both)
{
    if (is_row(low) || low.kind != high.kind || low.dwords != 1 || high.dwords != 1)
        return false;
    *both = low;
    both->dwords = 2;
    if (low.kind == PLACE_CONSTANT)
        both->id |= high.id << 32;
    return same_place(dword_of(uniform_term(TYPE_B64, *both), 1), high);
}

NodeOperand as_row(Builder *builder, NodeOperand dword)
{
    if (is_row(dword))
        return dword;

    NodeOperand row = {PLACE_CONSTANT_ROW, .dwords = 1, .id = dword.id};
    if (dword.kind == PLACE_CONSTANT && is_pooled(builder, row))
        return row;
    Node node = vector_node(builder, K_SPLAT, false);
    node.inputs[0] = dword;
    return new_result(builder, add_shared(builder, node), 0, PLACE_TEMPORARY_ROW, 1);
}

bool is_within(const Builder *builder, NodeOperand bools, NodeOperand mask)
{
    if (bools.kind != PLACE_TEMPORARY)
        return same_place(bools, builder->within_exec) && same_place(mask, exec_lanes(builder));
    const Node *maker = &builder->nodes.items[bools.id / OP_RESULTS];
    return bools.id / OP_RESULTS >= holds_since(builder, mask) &&
           same_place(maker->results[bools.id % OP_RESULTS], bools) &&
           same_place(maker->inputs[NODE_MASK], mask);
}

void note_write(Builder *builder, NodeOperand written, NodeOperand value)
{
    NodeOperand exec = exec_lanes(builder);
    if (registers_overlap(written, exec) || registers_overlap(written, builder->within_exec))
        builder->within_exec = (NodeOperand){0};
    if (written.id == REG_VCC && is_within(builder, value, exec))
        builder->within_exec = written;
    for (unsigned n = 0;
         written.kind == PLACE_SCALAR && n < written.dwords && written.id + n < REG_EXEC; n++)
        builder->known[written.id + n] = value.kind == PLACE_CONSTANT
                                             ? dword_of(uniform_term(TYPE_B64, value), n)
                                             : (NodeOperand){0};
    uint32_t *written_at =
        is_row(written) ? builder->vector_written_at : builder->scalar_written_at;
    for (size_t reg = written.id;
         reg < written.id + written.dwords && (!is_row(written) || reg < VECTOR_COUNT); reg++)
        written_at[reg] = builder->nodes.count;
}

NodeOperand as_bools(Builder *builder, Term term)
{
    unsigned dwords = builder->wave_size / 32;
    if (term.per_lane)
        return term.low;
    if (term.low.kind == PLACE_CONSTANT)
        return scalar_constant(term.low.id ? UINT64_MAX : 0, dwords);
    Node node = {scalar_handlers[UOP_SELECT][dwords - 1], UOP_SELECT,
                 .inputs = {every_lane(builder), scalar_constant(0, dwords), term.low}};
    return new_result(builder, add_shared(builder, node), 0, PLACE_TEMPORARY, dwords);
}

NodeOperand as_scalar(Builder *builder, Term term)
{
    if (!term.per_lane)
        return term.low;
    if (term.type == TYPE_BOOL)
        return scalar_op(builder, UOP_AND, 1, dword_of(uniform_term(TYPE_MASK, term.low), 0),
                         scalar_constant(1, 1));
    // A row begins with lane 0's scalar.
    if (term.type == TYPE_B64)
        return scalar_op(builder, UOP_PAIR, 2, term.low, term.high);
    return scalar_op(builder, K_READ_LANE, 1, term.low, scalar_constant(0, 1));
}
