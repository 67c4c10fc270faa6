// Choosing handlers for loads, stores, atomics and image reads.
#include "image/op.h"
#include "node.h"

typedef struct {
    Builder *builder;
    const UopList *list;
    const Uop *op;
} Translation;

static Term argument(const Translation *at, unsigned n)
{
    return at->builder->terms.items[uop_arg(at->list, at->op, n)];
}

// Takes the uniform addends out of the address, since the handler adds a base for nothing.
static void split_address(const Translation *at, Node *node)
{
    Builder *builder = at->builder;
    const Term *terms = builder->terms.items;
    unsigned rest = uop_arg(at->list, at->op, ACCESS_ADDRESS);
    Term base =
        uniform_term(terms[rest].type, scalar_constant(0, term_dwords(builder, terms[rest].type)));
    for (const Uop *sum; (sum = &at->list->ops.items[rest])->kind == UOP_ADD;) {
        unsigned uniform = !terms[uop_arg(at->list, sum, 1)].per_lane;
        if (terms[uop_arg(at->list, sum, uniform)].per_lane)
            break;
        base = binary_term(builder, UOP_ADD, base, terms[uop_arg(at->list, sum, uniform)]);
        rest = uop_arg(at->list, sum, !uniform);
    }
    if (base.type == TYPE_B32)
        base = pair_term(builder, base.low, scalar_constant(0, 1));
    node->inputs[SOURCE_BASE] = base.low;
    node->inputs[SOURCE_LOW] = as_row(builder, dword_of(terms[rest], 0));
    if (terms[rest].type == TYPE_B64 && !holds_constant(dword_of(terms[rest], 1), 0))
        node->inputs[SOURCE_HIGH] = as_row(builder, dword_of(terms[rest], 1));
}

static void add_data(const Translation *at, Node *node)
{
    unsigned source = SOURCE_DATA;
    for (unsigned n = ACCESS_DATA; n < at->op->arg_count; n++) {
        Term data = argument(at, n);
        for (unsigned dword = 0; dword < term_dwords(at->builder, data.type); dword++) {
            if (source < OP_SOURCES)
                node->inputs[source++] = as_row(at->builder, dword_of(data, dword));
            else
                at->builder->failed = true;
        }
    }
}

static Node new_access(const Translation *at, bool may_give_up)
{
    Builder *builder = at->builder;
    Engine *engine = builder->engine;
    const Uop *op = at->op;
    Region *regions[] = {
        [SPACE_GLOBAL] = &engine->nowhere, [SPACE_LDS] = &engine->lds, [SPACE_GDS] = &engine->gds};
    AccessSite site = {builder->retreat,
                       regions[op->access.space],
                       engine->core->machine.memory,
                       engine,
                       op->access,
                       op->imm,
                       op->function,
                       at->list,
                       op};
    builder->failed |= may_give_up && builder->committed;
    return (Node){.name = op->kind,
                  .has_effect = may_give_up || op->kind != UOP_LOAD,
                  .sees_registers = may_give_up,
                  .site = new_site(builder, site)};
}

// Gives the op, and each of its PARTs, a dword.
static void deliver(const Translation *at, const NodeOperand *dwords)
{
    const Uop *ops = at->list->ops.items;
    size_t index = at->op - ops;
    Term *terms = at->builder->terms.items;
    terms[index] = at->op->type == TYPE_B64 ? pair_term(at->builder, dwords[0], dwords[1])
                                            : dword_term(dwords[0]);
    for (size_t i = index + 1; i < at->list->ops.count; i++)
        if (ops[i].kind == UOP_PART && uop_arg(at->list, &ops[i], 0) == index)
            terms[i] = dword_term(dwords[ops[i].imm]);
}

// If `*value` is `rest name other`, leaves it `rest` and returns `other`; or else returns `none`.
static NodeOperand peel(const Builder *builder, NodeOperand *value, unsigned name, uint64_t none)
{
    const Node *node = producer(builder, *value);
    if (!node || node->name != name)
        return scalar_constant(none, 2);
    *value = node->inputs[0];
    return node->inputs[1];
}

static void load_uniform(const Translation *at, Term acting)
{
    Builder *builder = at->builder;
    Term address = argument(at, ACCESS_ADDRESS);
    if (address.type == TYPE_B32)
        address = pair_term(builder, address.low, scalar_constant(0, 1));
    Node node = new_access(at, true);
    node.run = scalar_handlers[K_LOCATE][0];
    node.inputs[SOURCE_BASE] = as_scalar(builder, address);
    node.inputs[SOURCE_ACTING] = as_scalar(builder, acting);
    node.inputs[SOURCE_OFFSET] = peel(builder, &node.inputs[SOURCE_BASE], UOP_ADD, 0);
    node.inputs[SOURCE_KEPT_BITS] = peel(builder, &node.inputs[SOURCE_BASE], UOP_AND, UINT64_MAX);
    NodeOperand pointer = new_result(builder, add_node(builder, node), 0, PLACE_TEMPORARY, 2);

    NodeOperand dwords[MAX_ACCESS_BYTES / 4];
    // In pairs, since an address that was written in halves is slow to read.
    for (unsigned n = 0; 4 * n < at->op->access.bytes; n += 2) {
        bool is_pair = 4 * n + 8 <= at->op->access.bytes;
        Node fetch = {scalar_handlers[K_FETCH][is_pair], K_FETCH, .inputs = {pointer},
                      .imm = 4 * n};
        Term fetched = uniform_term(
            is_pair ? TYPE_B64 : TYPE_B32,
            new_result(builder, add_node(builder, fetch), 0, PLACE_TEMPORARY, 1 + is_pair));
        for (unsigned part = 0; part <= is_pair; part++)
            dwords[n + part] = dword_of(fetched, part);
    }
    deliver(at, dwords);
}

static bool may_give_up(const Translation *at)
{
    Access access = at->op->access;
    if (at->op->kind == UOP_LOAD)
        return access.space == SPACE_GLOBAL && access.faults;
    return access.space == SPACE_GLOBAL ||
           (access.space == SPACE_LDS && at->builder->engine->lds.watched.end);
}

// A store can be repeated, unless it may have changed what its instruction loads.
static bool follows_load(const Translation *at)
{
    for (const Uop *op = at->list->ops.items; op < at->op; op++)
        if (op->kind == UOP_LOAD)
            return true;
    return false;
}

// A uniform access is lane 0's.
static void access_lanes(const Translation *at, Term acting)
{
    Builder *builder = at->builder;
    const Uop *op = at->op;
    Node node = new_access(at, may_give_up(at));
    unsigned size = op->access.bytes < 4 ? op->access.bytes - 1 : op->access.bytes / 4 + 1;
    node.run = (*builder->engine->handlers)[op->kind == UOP_LOAD ? K_LOAD + size : op->kind][0];
    if (op->uniform)
        acting = binary_term(builder, UOP_AND, acting,
                             bools_term(scalar_constant(1, builder->wave_size / 32)));
    node.inputs[SOURCE_ACTING] = as_bools(builder, acting);
    if (op->kind == UOP_LOAD)
        node.inputs[NODE_MASK] = every_lane(builder);
    split_address(at, &node);
    add_data(at, &node);
    Node *added = add_node(builder, node);
    builder->committed |= op->kind == UOP_ATOMIC || (op->kind == UOP_STORE && follows_load(at));
    if (op->kind == UOP_STORE)
        return;

    NodeOperand dwords[OP_RESULTS];
    unsigned count = (op->access.bytes + 3) / 4;
    for (unsigned n = 0; n < count; n++)
        dwords[n] = new_result(builder, added, n, PLACE_TEMPORARY_ROW, 1);
    for (unsigned n = 0; op->uniform && n < count; n++)
        dwords[n] = as_scalar(builder, dword_term(dwords[n]));
    deliver(at, dwords);
}

static void access_image(const Translation *at)
{
    Builder *builder = at->builder;
    Node node = new_access(at, true);
    node.run = (*builder->engine->handlers)[UOP_IMAGE][0];
    node.inputs[0] = as_bools(builder, argument(at, IMAGE_ACTIVE));
    node.inputs[NODE_MASK] = every_lane(builder);
    for (unsigned n = IMAGE_X; n < IMAGE_ARG_COUNT; n++)
        node.inputs[1 + n - IMAGE_X] = as_row(builder, argument(at, n).low);
    Node *added = add_node(builder, node);
    NodeOperand channels[OP_RESULTS];
    for (unsigned n = 0; n < OP_RESULTS; n++)
        channels[n] = new_result(builder, added, n, PLACE_TEMPORARY_ROW, 1);
    deliver(at, channels);
}

void translate_access(Builder *builder, const UopList *list, const Uop *op)
{
    Translation at = {builder, list, op};
    if (op->kind == UOP_IMAGE) {
        access_image(&at);
        return;
    }
    Term acting =
        binary_term(builder, UOP_AND, argument(&at, ACCESS_ACTIVE), argument(&at, ACCESS_IN_RANGE));
    if (op->kind == UOP_LOAD && op->uniform && op->access.bytes >= 4)
        load_uniform(&at, acting);
    else if (op->access.bytes <= 4 * OP_RESULTS)
        access_lanes(&at, acting);
    else
        builder->failed = true;
}
