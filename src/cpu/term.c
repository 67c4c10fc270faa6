// Choosing handlers for pure micro-ops.
#include "node.h"

static bool is_comparison(UopKind kind)
{
    return kind >= UOP_EQ && kind <= UOP_SLE;
}

static bool is_logic(UopKind kind)
{
    return kind == UOP_AND || kind == UOP_OR || kind == UOP_XOR;
}

static bool is_shift(UopKind kind)
{
    return kind == UOP_SHL || kind == UOP_SHR || kind == UOP_SAR;
}

static Term constant_term(const Builder *builder, UopType type, uint64_t bits)
{
    return uniform_term(type, scalar_constant(bits, term_dwords(builder, type)));
}

static Term half(Term term, unsigned n)
{
    return dword_term(dword_of(term, n));
}

// The constant that a dword was masked with, or all ones. It becomes what it was before.
static uint32_t take_mask(const Builder *builder, NodeOperand *dword)
{
    const Node *node = producer(builder, *dword);
    if (!node || node->name != UOP_AND || node->inputs[1].kind != PLACE_CONSTANT)
        return UINT32_MAX;
    *dword = node->inputs[0];
    return node->inputs[1].id;
}

Term pair_term(Builder *builder, NodeOperand low, NodeOperand high)
{
    if (is_row(low) || is_row(high))
        return (Term){TYPE_B64, true, low, high};
    NodeOperand both;
    if (join_dwords(low, high, &both))
        return uniform_term(TYPE_B64, both);
    // Addresses are pairs of registers with some bits of one left out.
    NodeOperand whole[] = {low, high};
    uint64_t kept = take_mask(builder, &whole[0]) | (uint64_t)take_mask(builder, &whole[1]) << 32;
    return uniform_term(TYPE_B64,
                        join_dwords(whole[0], whole[1], &both)
                            ? scalar_op(builder, UOP_AND, 2, both, scalar_constant(kept, 2))
                            : scalar_op(builder, UOP_PAIR, 2, low, high));
}

// Finds the operand that `a kind b` equals because of what b is.
static bool reduces(UopKind kind, NodeOperand a, NodeOperand b, NodeOperand *result)
{
    bool zero = holds_constant(b, 0), ones = holds_constant(b, UINT64_MAX);
    bool keeps = (kind == UOP_AND ? ones : zero) || (kind != UOP_XOR && same_place(a, b));
    *result = keeps ? a : b;
    return keeps || (kind == UOP_AND && zero) || (kind == UOP_OR && ones);
}

// `a & b` in one op with the op that gives b, if there's such a handler.
static bool fuse_and(Builder *builder, NodeOperand a, NodeOperand b, NodeOperand *result)
{
    const Node *source = producer(builder, b);
    if (source && source->name == UOP_NOT && is_row(a) == is_row(b)) {
        NodeOperand negated = source->inputs[0];
        *result = is_row(a) ? vector_op(builder, K_AND_NOT, false, TYPE_B32, 0, 2,
                                        (Term[]){dword_term(a), dword_term(negated)})
                                  .low
                            : scalar_op(builder, K_AND_NOT, a.dwords, a, negated);
        return true;
    }
    if (is_within(builder, b, a)) {
        *result = b;
        return true;
    }
    if (source && !is_row(a) && !is_row(b) &&
        same_place(source->inputs[NODE_MASK], every_lane(builder))) {
        Node comparison = *source;
        comparison.inputs[NODE_MASK] = a;
        *result = new_result(builder, add_node(builder, comparison), 0, PLACE_TEMPORARY, a.dwords);
        return true;
    }
    return false;
}

// Of two dwords, or two scalars of one size.
static NodeOperand bitwise(Builder *builder, UopKind kind, NodeOperand a, NodeOperand b)
{
    NodeOperand result;
    if (reduces(kind, a, b, &result) || reduces(kind, b, a, &result))
        return result;
    if (kind == UOP_AND && (fuse_and(builder, a, b, &result) || fuse_and(builder, b, a, &result)))
        return result;
    if (!is_row(a) && !is_row(b))
        return scalar_op(builder, kind, a.dwords, a, b);
    return vector_op(builder, kind, false, TYPE_B32, 0, 2, (Term[]){dword_term(a), dword_term(b)})
        .low;
}

static Term logic_term(Builder *builder, UopKind kind, Term a, Term b)
{
    if (!a.per_lane && !b.per_lane)
        return uniform_term(a.type, bitwise(builder, kind, a.low, b.low));
    if (a.type == TYPE_BOOL) {
        NodeOperand first = as_bools(builder, a);
        return bools_term(bitwise(builder, kind, first, as_bools(builder, b)));
    }
    NodeOperand low = bitwise(builder, kind, dword_of(a, 0), dword_of(b, 0));
    if (a.type == TYPE_B32)
        return dword_term(low);
    return pair_term(builder, low, bitwise(builder, kind, dword_of(a, 1), dword_of(b, 1)));
}

static NodeOperand inverted(Builder *builder, NodeOperand place)
{
    if (is_row(place))
        return vector_op(builder, UOP_NOT, false, TYPE_B32, 0, 1, (Term[]){dword_term(place)}).low;
    return scalar_op(builder, UOP_NOT, place.dwords, place, (NodeOperand){0});
}

Term not_term(Builder *builder, Term a)
{
    if (a.type == TYPE_BOOL && !a.per_lane)
        return binary_term(builder, UOP_EQ, a, constant_term(builder, TYPE_BOOL, 0));
    a.low = inverted(builder, a.low);
    if (a.high.kind)
        a.high = inverted(builder, a.high);
    return a;
}

static Term shift_by(Builder *builder, UopKind kind, Term a, unsigned count)
{
    bool wide = a.type == TYPE_B64;
    count %= wide ? 64 : 32;
    if (!count)
        return a;
    if (wide && count >= 32) {
        Term moved = binary_term(builder, kind, half(a, kind != UOP_SHL),
                                 constant_term(builder, TYPE_B32, count - 32));
        Term fill = kind == UOP_SAR ? binary_term(builder, kind, half(a, 1),
                                                  constant_term(builder, TYPE_B32, 31))
                                    : constant_term(builder, TYPE_B32, 0);
        return kind == UOP_SHL ? pair_term(builder, fill.low, moved.low)
                               : pair_term(builder, moved.low, fill.low);
    }
    if (!wide)
        return vector_op(builder, K_SHL_BY + (kind - UOP_SHL), false, a.type, count, 1, &a);
    // This half comes first, as the other's register may be one of its sources.
    bool left = kind == UOP_SHL;
    Term both = vector_op(builder, K_FUNNEL, false, TYPE_B32, left ? count : 32 - count, 2,
                          (Term[]){half(a, 1), half(a, 0)});
    Term rest = binary_term(builder, kind, half(a, !left), constant_term(builder, TYPE_B32, count));
    return left ? pair_term(builder, rest.low, both.low) : pair_term(builder, both.low, rest.low);
}

// Finds what `a kind b` equals with no op. Constants that only inlining brings in make these
// common.
static bool simplifies(const Builder *builder, UopKind kind, Term a, Term b, Term *result)
{
    bool zero = !b.per_lane && holds_constant(b.low, 0),
         one = !b.per_lane && holds_constant(b.low, 1);
    *result = kind == UOP_MUL && zero ? b : a;
    if (kind == UOP_ULT && a.type == TYPE_B64 && zero) {
        *result = constant_term(builder, TYPE_BOOL, false);
        return true;
    }
    if (kind == UOP_MUL)
        return zero || one;
    const Node *source = producer(builder, a.low);
    if (kind == UOP_ADD && a.type == TYPE_B32 && source &&
        source->run == (*builder->engine->handlers)[UOP_SUB][0] &&
        same_place(source->inputs[1], b.low)) {
        result->low = source->inputs[0];
        return true;
    }
    if (kind == UOP_UMAX && a.type == TYPE_B32 && source &&
        source->run == (*builder->engine->handlers)[UOP_UMAX][0] &&
        (same_place(source->inputs[0], b.low) || same_place(source->inputs[1], b.low)))
        return true;
    return zero && (kind == UOP_ADD || kind == UOP_SUB || kind == UOP_UMAX || is_shift(kind));
}

Term binary_term(Builder *builder, UopKind kind, Term a, Term b)
{
    UopType type = is_comparison(kind) ? TYPE_BOOL : a.type;
    if (is_logic(kind))
        return logic_term(builder, kind, a, b);
    Term result;
    if (simplifies(builder, kind, a, b, &result) ||
        ((kind == UOP_ADD || kind == UOP_MUL) && simplifies(builder, kind, b, a, &result)))
        return result;
    if (!a.per_lane && !b.per_lane)
        return uniform_term(type,
                            scalar_op(builder, kind, term_dwords(builder, type), a.low, b.low));
    if (a.type == TYPE_BOOL) {
        Term differ = logic_term(builder, UOP_XOR, a, b);
        return kind == UOP_NE ? differ : not_term(builder, differ);
    }
    if (a.type == TYPE_B64 && kind == UOP_ADD)
        return add_by_halves(builder, a, b);
    if (a.type == TYPE_B64 && (kind == UOP_EQ || kind == UOP_NE)) {
        if (same_place(dword_of(a, 1), dword_of(b, 1)))
            return binary_term(builder, kind, half(a, 0), half(b, 0));
        Term differences = logic_term(builder, UOP_XOR, a, b);
        Term any = logic_term(builder, UOP_OR, half(differences, 0), half(differences, 1));
        return binary_term(builder, kind, any, constant_term(builder, TYPE_B32, 0));
    }
    if (fuse_carry(builder, kind, a, b, &result))
        return result;
    if (is_shift(kind) && b.low.kind == PLACE_CONSTANT)
        return shift_by(builder, kind, a, b.low.id);
    return vector_op(builder, kind, a.type == TYPE_B64, type, 0, 2, (Term[]){a, b});
}

static bool applies_constant(const Node *node, unsigned name, uint32_t bits)
{
    return node && node->name == name && node->inputs[1].kind == PLACE_CONSTANT_ROW &&
           node->inputs[1].id == bits && !node->inputs[HIGH_ROW].kind;
}

// x <= infinity ? umin(x, 1) : 0, which is how an f32 is clamped.
static bool fuse_saturate(Builder *builder, Term condition, Term yes, Term no, Term *result)
{
    const Node *test = producer(builder, condition.low), *least = producer(builder, yes.low);
    if (!applies_constant(test, UOP_ULE, 0x7F800000) ||
        !applies_constant(least, UOP_UMIN, 0x3F800000) || !holds_constant(no.low, 0) ||
        !same_place(test->inputs[0], least->inputs[0]) ||
        !same_place(test->inputs[NODE_MASK], least->inputs[NODE_MASK]))
        return false;
    *result = vector_op(builder, K_SATURATE, false, TYPE_B32, 0, 1,
                        (Term[]){dword_term(test->inputs[0])});
    return true;
}

static Term select_term(Builder *builder, Term condition, Term yes, Term no)
{
    if (!condition.per_lane && condition.low.kind == PLACE_CONSTANT)
        return condition.low.id ? yes : no;
    if (same_place(yes.low, no.low) && same_place(yes.high, no.high) && yes.per_lane == no.per_lane)
        return yes;
    if (!condition.per_lane && !yes.per_lane && !no.per_lane) {
        Node node = {scalar_handlers[UOP_SELECT][yes.low.dwords - 1], UOP_SELECT,
                     .inputs = {yes.low, no.low, condition.low}};
        return uniform_term(yes.type, new_result(builder, add_node(builder, node), 0,
                                                 PLACE_TEMPORARY, yes.low.dwords));
    }
    condition = bools_term(as_bools(builder, condition));
    Term chosen;
    if (yes.type == TYPE_B32 && fuse_saturate(builder, condition, yes, no, &chosen))
        return chosen;
    if (yes.type == TYPE_BOOL) {
        if (fuse_carry_out(builder, condition, yes, no, &chosen))
            return chosen;
        chosen = logic_term(builder, UOP_AND, yes, condition);
        return logic_term(builder, UOP_OR, chosen,
                          logic_term(builder, UOP_AND, no, not_term(builder, condition)));
    }
    if (yes.type == TYPE_B32)
        return vector_op(builder, UOP_SELECT, false, TYPE_B32, 0, 3, (Term[]){yes, no, condition});
    Term low = select_term(builder, condition, half(yes, 0), half(no, 0));
    return pair_term(builder, low.low,
                     select_term(builder, condition, half(yes, 1), half(no, 1)).low);
}

static Term count_term(Builder *builder, UopKind kind, Term a)
{
    if (!a.per_lane && scalar_handlers[kind][0])
        return dword_term(scalar_op(builder, kind, 1, a.low, (NodeOperand){0}));
    return vector_op(builder, kind, false, TYPE_B32, 0, 1, &a);
}

static bool fold(const UopList *list, const Uop *op, const Term *args, uint64_t *result)
{
    uint64_t bits[UOP_MAX_PARAMS] = {0};
    for (unsigned n = 0; n < op->arg_count; n++) {
        if (args[n].per_lane || args[n].low.kind != PLACE_CONSTANT)
            return false;
        bits[n] = args[n].low.id;
    }
    *result = uop_evaluate(list, op, bits);
    return true;
}

Term translate_value(Builder *builder, const UopList *list, const Uop *op, const Term *args)
{
    uint64_t bits;
    if (fold(list, op, args, &bits))
        return constant_term(builder, op->type, bits);
    if (uop_class(op->kind) == CLASS_FLOAT)
        return translate_float(builder, op, args);
    switch (op->kind) {
    case UOP_CALL: return translate_call(builder, op->function, args);
    case UOP_NOT: return not_term(builder, args[0]);
    case UOP_SELECT: {
        // A mask is never made of rows.
        Term condition =
            op->type == TYPE_MASK ? uniform_term(TYPE_BOOL, as_scalar(builder, args[0])) : args[0];
        return select_term(builder, condition, args[1], args[2]);
    }
    case UOP_PAIR: return pair_term(builder, args[0].low, args[1].low);
    case UOP_LOW: return half(args[0], 0);
    case UOP_HIGH: return half(args[0], 1);
    case UOP_TO_MASK:
    case UOP_FROM_MASK: return uniform_term(op->type, as_scalar(builder, args[0]));
    case UOP_POPCOUNT:
    case UOP_BITREV:
    case UOP_FIND_LSB:
    case UOP_FIND_MSB: return count_term(builder, op->kind, args[0]);
    default: return binary_term(builder, op->kind, args[0], args[1]);
    }
}
