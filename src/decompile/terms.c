// Making terms, each only once, and choices between them.
#include "terms.h"

#include "base/hash.h"

enum { CONTENT_BYTES = offsetof(LaneTerm, uniform), CHOICES_OPENED = 48 };

static bool makes_float(const LaneTerm *term)
{
    if (term->kind < UOP_KIND_COUNT)
        return uop_class(term->kind) == CLASS_FLOAT && term->kind != UOP_FCMP &&
               term->kind != UOP_TO_INT;
    return (term->kind >= TERM_FSUB && term->kind <= TERM_FROM_HALF && term->type != TYPE_BOOL) ||
           term->kind == TERM_ATTRIBUTE;
}

static void inherit_from_condition(const Decompiler *d, LaneTerm *term)
{
    Words atoms = {0};
    logic_atoms(&d->logics, term->when, &atoms);
    VEC_EACH (atom, &atoms) {
        term->fixed &= term_at(d, *atom / 2)->fixed;
        term->of_lane &= term_at(d, *atom / 2)->of_lane;
    }
    term->uniform &= d->logics.nodes.items[term->when].uniform;
    VEC_FREE(&atoms);
}

// A term with no argument says for itself whether it's uniform or fixed.
static void inherit(const Decompiler *d, LaneTerm *term)
{
    bool chooses = term->kind == UOP_SELECT || term->kind == TERM_LOGIC;
    bool is_access = term->kind == UOP_LOAD || term->kind == UOP_IMAGE || has_effect(term);
    if (!term->args[0] && !chooses && !is_access)
        return;
    bool carries = term->kind == UOP_SELECT || term->kind == UOP_PAIR || term->kind == UOP_LOW ||
                   term->kind == UOP_HIGH;
    bool moves = term->kind == UOP_SHUFFLE || term->kind == TERM_FIRST;
    term->uniform = term->fixed = !term->epoch && term->kind != UOP_IMAGE;
    term->of_lane = !is_access && !moves;
    for (unsigned n = 0; n < TERM_ARGS; n++) {
        const LaneTerm *arg = term_at(d, term->args[n]);
        if (!term->args[n])
            continue;
        term->uniform &= arg->uniform;
        term->fixed &= arg->fixed;
        term->of_lane &= arg->of_lane;
        term->is_mask |= carries && arg->is_mask;
        term->is_float |= (moves || term->kind == UOP_SELECT) && arg->is_float;
    }
    if (chooses)
        inherit_from_condition(d, term);
    term->uniform |= term->kind == TERM_FIRST ||
                     (term->kind == UOP_SHUFFLE && term_at(d, term->args[1])->uniform);
}

Ref term_add(Decompiler *d, LaneTerm term)
{
    uint64_t key = hash_bytes(0, &term, CONTENT_BYTES);
    for (Ref ref; (ref = (uintptr_t)map_get(&d->by_content, key)); key++)
        if (!memcmp(term_at(d, ref), &term, CONTENT_BYTES))
            return ref;
    inherit(d, &term);
    term.is_float |= makes_float(&term);
    term.pc = d->pc;
    term.loop = d->loop;
    VEC_PUSH(&d->terms, term);
    map_put(&d->by_content, key, (void *)(uintptr_t)(d->terms.count - 1));
    return d->terms.count - 1;
}

Ref term_constant(Decompiler *d, UopType type, uint64_t bits)
{
    if (type == TYPE_BOOL)
        return term_of_logic(d, bits ? ALWAYS : NEVER);
    return term_add(d, (LaneTerm){UOP_CONST, type, .imm = type == TYPE_B32 ? (uint32_t)bits : bits,
                                  .uniform = true, .fixed = true, .of_lane = true});
}

Ref term_number(Decompiler *d, uint32_t bits)
{
    return term_constant(d, TYPE_B32, bits);
}

bool term_is_constant(const Decompiler *d, Ref ref, uint64_t *bits)
{
    *bits = term_at(d, ref)->imm;
    return ref && term_at(d, ref)->kind == UOP_CONST;
}

bool term_equals(const Decompiler *d, Ref ref, uint64_t bits)
{
    uint64_t own;
    return term_is_constant(d, ref, &own) && own == bits;
}

Ref term_of_logic(Decompiler *d, Logic f)
{
    return term_add(d, (LaneTerm){TERM_LOGIC, TYPE_BOOL, .when = f});
}

Logic term_logic(Decompiler *d, Ref ref)
{
    const LaneTerm *term = term_at(d, ref);
    if (term->kind == TERM_LOGIC)
        return term->when;
    bool has_cause = term->kind == TERM_ANY || term->kind == TERM_QUAD_ANY;
    return logic_atom(&d->logics, ref, term->uniform, has_cause ? term->when : NEVER);
}

// An output modifier makes -0 into +0, and GLSL doesn't keep a zero's sign anyway.
static bool only_signs_zero(Decompiler *d, Logic condition, Ref a, Ref b)
{
    LogicNode node = d->logics.nodes.items[condition];
    const LaneTerm *test = term_at(d, node.atom), *other = term_at(d, b);
    if (node.low != NEVER || node.high != ALWAYS || !term_equals(d, a, 0) ||
        other->kind != UOP_FMUL || term_at(d, other->args[1])->kind != UOP_CONST)
        return false;
    return test->kind == UOP_EQ
               ? test->args[0] == b && term_equals(d, test->args[1], 1U << 31)
               : test->kind == UOP_FCMP && test->imm == REL_EQUAL &&
                     test->args[0] == other->args[0] && term_equals(d, test->args[1], 0);
}

// As the scalar unit takes a minimum or a maximum.
static Ref as_extreme(Decompiler *d, Logic condition, Ref a, Ref b)
{
    LogicNode node = d->logics.nodes.items[condition];
    if (node.low > ALWAYS || node.high > ALWAYS)
        return 0;
    LaneTerm test = *term_at(d, node.atom);
    bool in_order = test.args[0] == a && test.args[1] == b;
    if ((test.kind != UOP_ULT && test.kind != UOP_SLT) ||
        (!in_order && (test.args[0] != b || test.args[1] != a)))
        return 0;
    return term_op(d, (test.kind == UOP_ULT ? UOP_UMIN : UOP_SMIN) + (in_order != node.high), a, b);
}

Ref term_select(Decompiler *d, Logic condition, Ref a, Ref b, bool is_write)
{
    if (condition <= ALWAYS || a == b)
        return condition ? a : b;
    if (term_at(d, a)->type == TYPE_BOOL) {
        Logic if_true = term_logic(d, a), if_false = term_logic(d, b);
        return term_of_logic(d, logic_choose(&d->logics, condition, if_true, if_false));
    }
    if (!is_write && only_signs_zero(d, condition, a, b))
        return b;
    Ref extreme = is_write ? 0 : as_extreme(d, condition, a, b);
    if (extreme)
        return extreme;
    // A write within an `if` goes inside that one's choice.
    LaneTerm old = *term_at(d, b);
    if (is_write && old.kind == UOP_SELECT && old.action && IMPLIES(condition, old.when)) {
        Ref inner = term_select(d, GIVEN(condition, old.when), a, old.args[0], true);
        d->terms.items[inner].reg = term_at(d, inner)->reg ?: old.reg;
        return term_select(d, old.when, inner, old.args[1], true);
    }
    return term_add(d, (LaneTerm){UOP_SELECT, old.type, is_write, condition, .args = {a, b}});
}

static Ref open_choices(Decompiler *d, Ref ref, Logic known, int *fuel)
{
    LaneTerm term = *term_at(d, ref);
    if (term.kind == TERM_LOGIC)
        return term_of_logic(d, GIVEN(term.when, known));
    if (term.kind != UOP_SELECT || --*fuel < 0)
        return ref;
    Logic condition = GIVEN(term.when, known);
    if (condition <= ALWAYS)
        return open_choices(d, term.args[!condition], known, fuel);
    Ref a = open_choices(d, term.args[0], BOTH(known, term.when), fuel);
    Ref b = open_choices(d, term.args[1], BOTH(known, NOT(term.when)), fuel);
    if (a == term.args[0] && b == term.args[1])
        return ref;
    Ref simpler = term_select(d, term.when, a, b, term.action);
    LaneTerm *made = &d->terms.items[simpler];
    if (simpler == d->terms.count - 1 && !made->reg) {
        made->reg = term.reg;
        made->pc = term.pc;
    }
    return simpler;
}

Ref term_given(Decompiler *d, Ref ref, Logic known)
{
    return open_choices(d, ref, known, &(int){CHOICES_OPENED});
}
