// Making the links of a chain from its nodes, and redoing a statement that they can't manage.
#include "node.h"

static unsigned traits_of(const Node *node)
{
    return link_facts[node->name].traits;
}

static bool writes_scalar(const Node *node)
{
    return traits_of(node) & GIVES_BOOLS || node->name == K_ADD_CARRY;
}

static bool is_scalar_source(const Node *node, unsigned n)
{
    return node->inputs[n].kind == PLACE_SPARE_ROW;
}

// Which source is best held, given the row that is.
static unsigned choose_held(const Node *node, NodeOperand held)
{
    unsigned choice = 0;
    for (unsigned n = link_source_count(node); n--;) {
        if (same_place(node->inputs[n], held))
            return n;
        if (!is_scalar_source(node, n))
            choice = n;
    }
    return choice;
}

void choose_held_rows(Builder *builder)
{
    NodeOperand held = {0};
    const Node *before = NULL;
    VEC_EACH (node, &builder->nodes) {
        if (!node->role)
            continue;
        node->held = choose_held(node, node->role == FOLLOWS_LINK ? held : (NodeOperand){0});
        node->keeps_held = node->role == FOLLOWS_LINK && !is_scalar_source(node, node->held) &&
                           same_place(node->inputs[node->held], held);
        node->is_fed = node->keeps_held && !writes_scalar(before);
        held = traits_of(node) & GIVES_BOOLS ? node->inputs[node->held] : node->results[0];
        before = node;
    }
}

static uint32_t source_offset(const Node *node, const Op *op, unsigned n)
{
    return op->sources[is_scalar_source(node, n) ? HIGH_ROW + n : n];
}

static void give_work(const LinkTable *table, const Node *node, ChainLink *link)
{
    link->result = link->op->results[node->name == K_ADD_CARRY];
    link->imm = link->op->imm;
    bool swapped = node->held == 1 && link_facts[node->name].shape != ORDERED;
    unsigned form = swapped ? 0 : 4 * node->held;
    for (unsigned n = 0, operand = 0; n < HIGH_ROW; n++) {
        if (n == node->held)
            continue;
        form |= is_scalar_source(node, n) << operand;
        link->operands[operand++] = source_offset(node, link->op, n);
    }
    memcpy(link->run, table->links[node->name][form], sizeof link->run);
}

// The next link passes on any NaN that matters, and under FLUSHES it does the flushing.
static Settling settling_for(const Node *node, const Node *next, bool ends_statement)
{
    if (traits_of(node) & BALKS_AT_NAN)
        return CHECK_FOR_NAN;
    if (!(traits_of(node) & GIVES_FLOAT) || (!ends_statement && traits_of(next) & TAKES_FLOAT))
        return LEAVE_AS_IS;
    return traits_of(node) & FLUSHES ? FLUSH_AND_CHECK : CHECK_FOR_NAN;
}

// `op` is the one before the next node's, and that node is NULL at the chain's end.
static ChainLink joint_before(const Node *next, const Op *op)
{
    ChainLink joint = {
        .result = op->results[0], .onward = LEAVE_CHAIN, .ends_statement = true, .op = op};
    if (!next)
        return joint;
    joint.onward = next->keeps_held                     ? KEEP_HELD
                   : is_scalar_source(next, next->held) ? HOLD_SCALAR
                                                        : HOLD_ROW;
    joint.next_held = source_offset(next, op + 1, next->held);
    joint.ends_statement = !next->is_fed;
    return joint;
}

// A move needs no link of its own, and a joint with nothing to do is left out.
static ChainLink *add_links(const LinkTable *table, const Node *node, const Node *next,
                            const Op *op, ChainLink *link)
{
    ChainLink joint = joint_before(next, op);
    joint.ends_statement |= node->is_stored;
    Settling settling = settling_for(node, next, joint.ends_statement);
    bool has_joint = settling || node->is_stored || joint.onward;
    if (node->name != K_MOVE) {
        *link = has_joint ? (ChainLink){.op = op} : joint;
        give_work(table, node, link++);
    }
    if (has_joint) {
        memcpy(joint.run, table->joints[settling][node->is_stored][joint.onward], sizeof joint.run);
        *link++ = joint;
    }
    return link;
}

ChainLink *make_chain(const Engine *engine, const Node *const *nodes, size_t count, Op *op,
                      ChainLink *links)
{
    ChainLink *end = links;
    *end++ = joint_before(nodes[0], op);
    for (size_t i = 0; i < count; i++)
        end = add_links(engine->links, nodes[i], i + 1 < count ? nodes[i + 1] : NULL, op + 1 + i,
                        end);
    Denormals denormals = nodes[count - 1]->denormals;
    for (ChainLink *link = links; link < end; link++)
        link->denormals = denormals == ANY_DENORMALS ? DENORMALS_KEPT : denormals;
    Handler *enter = links->denormals != DENORMALS_KEPT ? engine->links->enter_flushing
                     : links->onward == HOLD_ROW        ? engine->links->enter_with_row
                                                        : engine->links->enter_with_scalar;
    *op = (Op){enter, .mask = op[1].mask, .halves = op[1].halves, .links = links};
    return end;
}

static Exit *stop(const Op *op, uint8_t *wave)
{
    (void)op, (void)wave;
    return NULL;
}

static void run_alone(const Op *op, uint8_t *wave)
{
    const Op ops[] = {*op, {.run = stop}};
    for (unsigned n = 0; n < HIGH_ROW; n++)
        for (size_t lane = 0; op->sources[HIGH_ROW + n] && lane < MAX_LANES; lane++)
            put32(wave + op->sources[n] + 4 * lane, get32(wave + op->sources[HIGH_ROW + n]));
    op->run(ops, wave);
}

const ChainLink *redo_statement(const ChainLink *link, uint8_t *wave)
{
    const ChainLink *before = link - 1;
    while (!before->ends_statement)
        before--;
    while (!link->ends_statement)
        link++;
    for (const Op *op = before->op + 1; op <= link->op; op++)
        run_alone(op, wave);
    return link;
}
