// Recognising an addition and its carry, so that one handler gives both. Every 64-bit address is
// made this way. What isn't recognised is still right, only slower.
#include "node.h"

enum { CARRY_IN = 2 }; // among K_ADD_CARRY's sources

static Node *made_by(const Builder *builder, NodeOperand place, unsigned name)
{
    Node *node = (Node *)producer(builder, place);
    return node && node->run == (*builder->engine->handlers)[name][0] ? node : NULL;
}

static bool is_constant_row(NodeOperand place, uint32_t bits)
{
    return place.kind == PLACE_CONSTANT_ROW && place.id == bits;
}

static bool has_addend(const Node *sum, NodeOperand addend)
{
    return same_place(sum->inputs[0], addend) || same_place(sum->inputs[1], addend);
}

static Term carry_of(Builder *builder, Node *sum)
{
    return bools_term(new_result(builder, sum, 1, PLACE_TEMPORARY, builder->wave_size / 32));
}

// Dwords go through chains, where a 64-bit handler would end one.
Term add_by_halves(Builder *builder, Term a, Term b)
{
    Term carry = bools_term(scalar_constant(0, builder->wave_size / 32)), sums[2];
    for (unsigned n = 0; n < 2; n++) {
        Term args[] = {dword_term(dword_of(a, n)), dword_term(dword_of(b, n)), carry};
        sums[n] = vector_op(builder, K_ADD_CARRY, false, TYPE_B32, 0, COUNT_OF(args), args);
        carry = carry_of(builder, made_by(builder, sums[n].low, K_ADD_CARRY));
    }
    return pair_term(builder, sums[0].low, sums[1].low);
}

// (x + y) + (carry ? 1 : 0)
static bool fuse_carry_in(Builder *builder, Term a, Term b, Term *result)
{
    const Node *bit = made_by(builder, b.low, UOP_SELECT), *sum = made_by(builder, a.low, UOP_ADD);
    if (!bit || !is_constant_row(bit->inputs[0], 1) || !is_constant_row(bit->inputs[1], 0))
        return false;
    Term args[] = {sum ? dword_term(sum->inputs[0]) : a,
                   dword_term(sum ? sum->inputs[1] : scalar_constant(0, 1)),
                   bools_term(bit->inputs[CARRY_IN])};
    *result = vector_op(builder, K_ADD_CARRY, false, TYPE_B32, 0, COUNT_OF(args), args);
    carry_of(builder, made_by(builder, result->low, K_ADD_CARRY));
    return true;
}

// x + y < x
static bool fuse_overflow(Builder *builder, Term a, Term b, Term *result)
{
    NodeOperand none = scalar_constant(0, builder->wave_size / 32);
    if (!made_by(builder, a.low, UOP_ADD) || !pool_offset(builder->engine, none))
        return false;
    NodeOperand addend = as_row(builder, b.low);
    Node *sum = made_by(builder, a.low, UOP_ADD);
    if (!has_addend(sum, addend))
        return false;
    sum->name = K_ADD_CARRY;
    sum->run = (*builder->engine->handlers)[K_ADD_CARRY][0];
    sum->inputs[CARRY_IN] = none;
    *result = carry_of(builder, sum);
    return true;
}

bool fuse_carry(Builder *builder, UopKind kind, Term a, Term b, Term *result)
{
    return a.type == TYPE_B32 && ((kind == UOP_ADD && fuse_carry_in(builder, a, b, result)) ||
                                  (kind == UOP_ULT && fuse_overflow(builder, a, b, result)));
}

// carry ? sum <= x : sum < x
bool fuse_carry_out(Builder *builder, Term carry, Term yes, Term no, Term *result)
{
    const Node *at_most = made_by(builder, yes.low, UOP_ULE),
               *below = made_by(builder, no.low, UOP_ULT);
    if (!at_most || !below)
        return false;
    for (unsigned n = 0; n < NODE_INPUTS; n++)
        if (!same_place(at_most->inputs[n], below->inputs[n]))
            return false;
    Node *sum = made_by(builder, below->inputs[0], K_ADD_CARRY);
    if (!sum || !has_addend(sum, below->inputs[1]) ||
        !same_place(sum->inputs[CARRY_IN], carry.low) ||
        !same_place(sum->inputs[NODE_MASK], below->inputs[NODE_MASK]))
        return false;
    *result = carry_of(builder, sum);
    return true;
}

void drop_carry(const Builder *builder, Node *sum)
{
    sum->results[1] = (NodeOperand){0};
    if (holds_constant(sum->inputs[CARRY_IN], 0))
        sum->inputs[CARRY_IN] = (NodeOperand){0};
    sum->name = sum->inputs[CARRY_IN].kind ? K_ADD_CARRY_IN : UOP_ADD;
    sum->run = (*builder->engine->handlers)[sum->name][0];
}
