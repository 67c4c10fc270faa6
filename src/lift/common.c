// Definitions and expressions that the scalar and vector units share.
#include "frame.h"

Value define_nothing(Lift *l, Value a, Value b, Value c)
{
    (void)l, (void)a, (void)b, (void)c;
    return NO_VALUE;
}

Value define_move(Lift *l, Value a, Value b, Value c)
{
    (void)b, (void)c;
    return has(l, INVERT_RESULT) ? bnot(a) : a;
}

Value define_logic(Lift *l, Value a, Value b, Value c)
{
    Value result =
        uop_binary(l->param, has(l, INVERT_A) ? bnot(a) : a, has(l, INVERT_B) ? bnot(b) : b);
    if (c.list)
        result = uop_binary(l->param, result, c);
    return has(l, INVERT_RESULT) ? bnot(result) : result;
}

Value define_shift(Lift *l, Value a, Value b, Value c)
{
    (void)c;
    return uop_binary(l->param, a, l->width == 16 ? band(b, 15) : b);
}

Value count_ones(Value x)
{
    return value_type(x) == TYPE_B32 ? popcount(x) : add(popcount(low32(x)), popcount(high32(x)));
}

Value lowest_one(Value x)
{
    if (value_type(x) == TYPE_B32)
        return find_lsb(x);
    return umin(find_lsb(low32(x)), bor(find_lsb(high32(x)), 32));
}

Value leading_zeros(Value x)
{
    Value zeros = value_type(x) == TYPE_B32 ? sub(31, find_msb(x)) : sub(63, find_msb64(x));
    return pick(eq(x, 0), -1, zeros);
}

Value leading_sign_bits(Value x)
{
    return leading_zeros(bxor(x, sar(x, uop_width(x.list, value_type(x)) - 1)));
}

Value saturate(Value x, unsigned width, bool is_signed)
{
    uint64_t most = low_bits(width - is_signed);
    return is_signed ? smax(smin(x, most), ~most) : umin(x, most);
}

FloatMode widening(const Lift *l, FloatMode to)
{
    bool holds_here = holds(l, RULE_WIDENING_KEEPS_SIGNAL);
    to.keeps_signal = holds_here && !to.ieee;
    to.ieee &= holds_here;
    return to;
}

Value is_infinity(FloatFormat format, Value x)
{
    return eq(band(x, float_sign_bit(format) - 1), float_bits(format, __builtin_inf()));
}

Value compare_integers(unsigned relations, bool is_signed, Value a, Value b)
{
    UopKind less = is_signed ? UOP_SLT : UOP_ULT, at_most = is_signed ? UOP_SLE : UOP_ULE;
    switch (relations & ~REL_UNORDERED) {
    case REL_LESS: return uop_binary(less, a, b);
    case REL_LESS | REL_EQUAL: return uop_binary(at_most, a, b);
    case REL_GREATER: return uop_binary(less, b, a);
    case REL_GREATER | REL_EQUAL: return uop_binary(at_most, b, a);
    case REL_EQUAL: return eq(a, b);
    case REL_LESS | REL_GREATER: return ne(a, b);
    default: return constant(a.list, TYPE_BOOL, relations != 0);
    }
}
