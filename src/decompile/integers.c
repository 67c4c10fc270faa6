// Integer and logic terms, simplified as they are made. Every rule here is exact.
#include <spirv/unified1/spirv.h>

#include "terms.h"

enum { BITS_DEPTH = 5 };

static unsigned width_of(const Decompiler *d, Ref ref)
{
    return term_at(d, ref)->type == TYPE_B64 ? 64 : 32;
}

Ref term_op_by(Decompiler *d, UopKind kind, Ref a, uint64_t b)
{
    bool shifts = kind >= UOP_SHL && kind <= UOP_SAR;
    return term_op(d, kind, a, term_constant(d, shifts ? TYPE_B32 : term_at(d, a)->type, b));
}

// Whether it's `kind` of something and a constant.
static bool is_op_by(const Decompiler *d, Ref ref, UopKind kind, uint64_t *constant)
{
    return term_at(d, ref)->kind == kind && term_is_constant(d, term_at(d, ref)->args[1], constant);
}

static uint64_t possible_bits(const Decompiler *d, Ref ref, unsigned depth)
{
    const LaneTerm *term = term_at(d, ref);
    uint64_t all = low_bits(width_of(d, ref)), by;
    if (term->kind == UOP_CONST || term->kind == UOP_LANE)
        return term->kind == UOP_CONST ? term->imm : lane_count(d) - 1;
    if (term->kind == TERM_BUILT_IN && term->imm / 4 == SpvBuiltInLocalInvocationId)
        return low_bits(32 - __builtin_clz(d->launch->threads[term->imm % 4]));
    if (term->kind == TERM_HALVES && term_equals(d, term->args[1], 0))
        return 0xFFFF;
    if (term->kind < UOP_ADD || term->kind > UOP_HIGH || depth == BITS_DEPTH)
        return all;
    uint64_t a = possible_bits(d, term->args[0], depth + 1);
    uint64_t b = term->args[1] ? possible_bits(d, term->args[1], depth + 1) : 0;
    switch (term->kind) {
    case UOP_AND: return a & b;
    case UOP_OR:
    case UOP_XOR:
    case UOP_SELECT: return a | b;
    case UOP_PAIR: return a | b << 32;
    case UOP_ADD: return a & b ? all & ~(((a | b) & -(a | b)) - 1) : a | b;
    case UOP_MUL: return all & ~((a & -a) * (b & -b) - 1);
    case UOP_SHL: return is_op_by(d, ref, UOP_SHL, &by) ? a << by & all : all;
    case UOP_SHR: return is_op_by(d, ref, UOP_SHR, &by) ? a >> by : all;
    default: return all;
    }
}

static Ref on_bools(Decompiler *d, UopKind kind, Logic a, Logic b)
{
    Logic f = kind == UOP_NOT   ? NOT(a)
              : kind == UOP_AND ? BOTH(a, b)
              : kind == UOP_OR  ? EITHER(a, b)
                                : logic_choose(&d->logics, a, NOT(b), b);
    return term_of_logic(d, kind == UOP_EQ ? NOT(f) : f);
}

// A bool that was kept as a number, such as SCC in an SGPR.
static bool is_choice_of_constants(const Decompiler *d, Ref ref)
{
    const LaneTerm *term = term_at(d, ref);
    return term->kind == UOP_SELECT && term_at(d, term->args[0])->kind == UOP_CONST &&
           term_at(d, term->args[1])->kind == UOP_CONST;
}

static Ref apply_to_arms(Decompiler *d, UopKind kind, Ref choice, Ref b)
{
    LaneTerm term = *term_at(d, choice);
    Ref if_true = term_op(d, kind, term.args[0], b);
    return term_select(d, term.when, if_true, term_op(d, kind, term.args[1], b), term.action);
}

static Ref masked(Decompiler *d, Ref a, uint64_t mask)
{
    LaneTerm x = *term_at(d, a);
    uint64_t possible = possible_bits(d, a, 0), inner;
    if (!(possible & mask) || !(possible & ~mask))
        return possible & mask ? a : term_constant(d, x.type, 0);
    if (is_op_by(d, a, UOP_AND, &inner))
        return term_op_by(d, UOP_AND, x.args[0], mask & inner);
    for (int n = 0; n < 2 && x.kind == UOP_OR; n++)
        if (!(possible_bits(d, x.args[n], 0) & mask))
            return term_op_by(d, UOP_AND, x.args[!n], mask);
    return 0;
}

static Ref shifted_down(Decompiler *d, Ref a, uint64_t by)
{
    LaneTerm x = *term_at(d, a);
    uint64_t inner, all = low_bits(width_of(d, a));
    if (!(possible_bits(d, a, 0) >> by))
        return term_constant(d, x.type, 0);
    if (is_op_by(d, a, UOP_SHL, &inner) && inner <= by)
        return term_op_by(d, UOP_AND, term_op_by(d, UOP_SHR, x.args[0], by - inner), all >> by);
    for (int n = 0; n < 2 && x.kind == UOP_OR; n++)
        if (!(possible_bits(d, x.args[n], 0) >> by))
            return term_op_by(d, UOP_SHR, x.args[!n], by);
    return 0;
}

// 0 if no rule applies, as with the rest.
static Ref with_constant(Decompiler *d, UopKind kind, Ref a, Ref b, uint64_t k)
{
    LaneTerm x = *term_at(d, a);
    uint64_t inner, all = low_bits(width_of(d, a));
    if (is_choice_of_constants(d, a) && kind != UOP_PAIR)
        return apply_to_arms(d, kind, a, b);
    switch (kind) {
    case UOP_SUB: return k > all / 2 || !k ? term_op_by(d, UOP_ADD, a, -k) : 0;
    case UOP_ADD:
        if (is_op_by(d, a, UOP_ADD, &inner))
            return term_op_by(d, UOP_ADD, x.args[0], inner + k);
        return k ? 0 : a;
    case UOP_MUL:
        if (is_op_by(d, a, UOP_MUL, &inner))
            return term_op_by(d, UOP_MUL, x.args[0], inner * k);
        return k > 1 ? 0 : k ? a : b;
    case UOP_AND: return masked(d, a, k);
    case UOP_SHR: return k ? shifted_down(d, a, k) : a;
    case UOP_OR:
    case UOP_XOR:
    case UOP_SHL:
    case UOP_SAR: return k ? 0 : a;
    case UOP_ULT: return possible_bits(d, a, 0) < k || !k ? term_constant(d, TYPE_BOOL, k) : 0;
    default: return 0;
    }
}

static Ref half_of(Decompiler *d, UopKind kind, Ref a)
{
    LaneTerm x = *term_at(d, a);
    if (x.kind == UOP_PAIR)
        return x.args[kind == UOP_HIGH];
    if (x.kind == UOP_SELECT && !x.is_float)
        return apply_to_arms(d, kind, a, 0);
    uint64_t by;
    if (kind == UOP_LOW && is_op_by(d, a, UOP_SHL, &by) && by < 32)
        return term_op_by(d, UOP_SHL, term_op(d, UOP_LOW, x.args[0], 0), by);
    if (kind == UOP_LOW && x.kind == UOP_ADD) {
        Ref low = term_op(d, UOP_LOW, x.args[0], 0);
        return term_op(d, UOP_ADD, low, term_op(d, UOP_LOW, x.args[1], 0));
    }
    return 0;
}

// Whether `carry` is 1 where `sum`, of two dwords, has wrapped, and otherwise 0.
static bool is_carry_of(Decompiler *d, Ref carry, Ref sum)
{
    const LaneTerm *choice = term_at(d, carry), *parts = term_at(d, sum);
    if (choice->kind != UOP_SELECT || parts->kind != UOP_ADD ||
        !term_equals(d, choice->args[0], 1) || !term_equals(d, choice->args[1], 0))
        return false;
    LogicNode node = d->logics.nodes.items[choice->when];
    const LaneTerm *test = term_at(d, node.atom);
    return node.low == NEVER && node.high == ALWAYS && test->kind == UOP_ULT &&
           test->args[0] == sum &&
           (test->args[1] == parts->args[0] || test->args[1] == parts->args[1]);
}

static Ref paired(Decompiler *d, Ref a, Ref b)
{
    LaneTerm low = *term_at(d, a), high = *term_at(d, b);
    if (low.kind == UOP_LOW && high.kind == UOP_HIGH && low.args[0] == high.args[0])
        return low.args[0];
    if (low.kind == UOP_SELECT && high.kind == UOP_SELECT && low.when == high.when &&
        ((low.is_mask && high.is_mask) || is_choice_of_constants(d, a))) {
        Ref if_true = term_op(d, UOP_PAIR, low.args[0], high.args[0]);
        Ref if_false = term_op(d, UOP_PAIR, low.args[1], high.args[1]);
        return term_select(d, low.when, if_true, if_false, low.action);
    }
    if (high.kind == UOP_ADD && is_carry_of(d, high.args[1], a)) {
        bool second = term_at(d, low.args[1])->kind == term_at(d, high.args[0])->kind;
        Ref base = term_op(d, UOP_PAIR, low.args[second], high.args[0]);
        return term_op(d, UOP_ADD, base, term_op_by(d, UOP_PAIR, low.args[!second], 0));
    }
    return 0;
}

static Ref reduced(Decompiler *d, UopKind kind, Ref a, Ref b)
{
    LaneTerm x = *term_at(d, a), y = *term_at(d, b);
    uint64_t k;
    switch (kind) {
    case UOP_NE: return term_op(d, UOP_NOT, term_op(d, UOP_EQ, a, b), 0);
    case UOP_ULE: return term_op(d, UOP_NOT, term_op(d, UOP_ULT, b, a), 0);
    case UOP_SLE: return term_op(d, UOP_NOT, term_op(d, UOP_SLT, b, a), 0);
    case UOP_LOW:
    case UOP_HIGH: return half_of(d, kind, a);
    case UOP_PAIR: return paired(d, a, b);
    case UOP_EQ:
    case UOP_ULT:
    case UOP_SLT:
        if (a == b)
            return term_constant(d, TYPE_BOOL, kind == UOP_EQ);
        break;
    case UOP_OR:
        if (x.kind == TERM_HALVES && term_equals(d, x.args[1], 0) && is_op_by(d, b, UOP_SHL, &k) &&
            k == 16 && term_at(d, y.args[0])->kind == TERM_HALVES)
            return term_add(d, (LaneTerm){TERM_HALVES, TYPE_B32,
                                          .args = {x.args[0], term_at(d, y.args[0])->args[0]}});
        break;
    default: break;
    }
    if ((kind == UOP_OR || kind == UOP_AND) && is_choice_of_constants(d, a) &&
        is_choice_of_constants(d, b))
        return apply_to_arms(d, kind, a, b);
    return term_is_constant(d, b, &k) ? with_constant(d, kind, a, b, k) : 0;
}

static bool commutes(UopKind kind)
{
    return kind == UOP_ADD || (kind >= UOP_MUL && kind <= UOP_XOR) ||
           (kind >= UOP_UMIN && kind <= UOP_SMAX) || kind == UOP_EQ || kind == UOP_NE;
}

Ref term_op(Decompiler *d, UopKind kind, Ref a, Ref b)
{
    UopType source = term_at(d, a)->type;
    if (source == TYPE_BOOL) {
        Logic first = term_logic(d, a);
        return on_bools(d, kind, first, b ? term_logic(d, b) : NEVER);
    }
    UopType type = kind >= UOP_EQ && kind <= UOP_SLE     ? TYPE_BOOL
                   : kind == UOP_PAIR                    ? TYPE_B64
                   : kind == UOP_LOW || kind == UOP_HIGH ? TYPE_B32
                                                         : source;
    uint64_t x, y = 0;
    if (kind >= UOP_SHL && kind <= UOP_SAR)
        b = term_op_by(d, UOP_AND, b, width_of(d, a) - 1);
    if (term_is_constant(d, a, &x) && (!b || term_is_constant(d, b, &y)))
        return term_constant(d, type, fold_op(kind, type, source, x, y));
    if (term_is_constant(d, a, &x) && commutes(kind))
        return term_op(d, kind, b, a);
    Ref ref = reduced(d, kind, a, b) ?: term_add(d, (LaneTerm){kind, type, .args = {a, b}});
    return type == TYPE_BOOL ? term_of_logic(d, term_logic(d, simplest_of_lane(d, ref))) : ref;
}

// A word that the shader is given may hold more than an index, in the bits that a shift drops.
static bool may_have_flags(const Decompiler *d, Ref ref)
{
    const LaneTerm *term = term_at(d, ref);
    if (term->kind == TERM_FIRST)
        return may_have_flags(d, term->args[0]);
    return term->kind == TERM_SGPR || term->kind == TERM_VGPR || term->kind == UOP_LOAD ||
           term->kind == UOP_PART || term->kind == UOP_SELECT;
}

// Any other offset that wraps past 4 GB isn't followed.
static Ref quarter(Decompiler *d, Ref bytes, unsigned depth)
{
    LaneTerm x = *term_at(d, bytes);
    uint64_t k;
    if (term_is_constant(d, bytes, &k))
        return k % 4 ? 0 : term_number(d, (int32_t)k / 4);
    if (is_op_by(d, bytes, UOP_SHL, &k) && k >= 2) {
        Ref index = may_have_flags(d, x.args[0])
                        ? term_op_by(d, UOP_AND, x.args[0], UINT32_MAX >> k)
                        : x.args[0];
        return term_op_by(d, UOP_MUL, index, 1U << (k - 2));
    }
    if (is_op_by(d, bytes, UOP_MUL, &k) && k % 4 == 0)
        return term_op_by(d, UOP_MUL, x.args[0], (uint32_t)((int32_t)k / 4));
    if (x.kind != UOP_ADD || depth == BITS_DEPTH)
        return 0;
    Ref a = quarter(d, x.args[0], depth + 1), b = quarter(d, x.args[1], depth + 1);
    return a && b ? term_op(d, UOP_ADD, a, b) : 0;
}

Ref dword_index(Decompiler *d, Ref bytes)
{
    uint64_t k;
    if (is_op_by(d, bytes, UOP_AND, &k) && k == ~3U)
        bytes = term_at(d, bytes)->args[0];
    return quarter(d, bytes, 0) ?: term_op_by(d, UOP_SHR, bytes, 2);
}
