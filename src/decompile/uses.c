// Where each term is used, and as what.
#include "plan.h"

enum { SMALL_ADDEND = 4096 };

bool is_restated(const Decompiler *d, Ref ref)
{
    const LaneTerm *term = term_at(d, ref);
    if (term->kind == UOP_LOAD)
        return !term->epoch && !term->args[ARG_ELEMENT] &&
               term_at(d, term->args[ARG_INDEX])->kind == UOP_CONST;
    if (term->kind == UOP_ADD) // such as the next dword's index
        return term->type == TYPE_B32 && term_at(d, term->args[1])->kind == UOP_CONST &&
               term_at(d, term->args[1])->imm < SMALL_ADDEND;
    return term->kind == UOP_CONST || term->kind == UOP_LANE || term->kind == UOP_PART ||
           (term->kind >= TERM_LOGIC && term->kind <= TERM_STRIDE) || term->kind == TERM_PHI ||
           term->kind == TERM_RESULT || term->kind == TERM_LOST;
}

bool is_sign_change(const Decompiler *d, const LaneTerm *term)
{
    return term->type == TYPE_B32 && term->kind >= UOP_AND && term->kind <= UOP_XOR &&
           term_equals(d, term->args[1], term->kind == UOP_AND ? INT32_MAX : 1U << 31);
}

bool shuffle_pattern(const Decompiler *d, const LaneTerm *term, uint32_t *kept, uint32_t *flipped)
{
    const LaneTerm *lane = term_at(d, term->args[1]);
    uint64_t bits = 0;
    if (lane->kind == UOP_XOR && term_is_constant(d, lane->args[1], &bits))
        lane = term_at(d, lane->args[0]);
    else
        bits = 0;
    *flipped = bits;
    *kept = lane_count(d) - 1;
    if (lane->kind == UOP_AND && term_equals(d, lane->args[1], *kept & ~3U) && bits < 4) {
        *kept &= ~3U;
        lane = term_at(d, lane->args[0]);
    }
    return lane->kind == UOP_LANE;
}

void plan_widen(Placing *plan, Placement *place, uint32_t scope, uint32_t position)
{
    const PlanScope *scopes = plan->scopes.items;
    while (place->scope != scope) {
        if (scopes[place->scope].depth >= scopes[scope].depth) {
            place->first_use = place->last_use = scopes[place->scope].position;
            place->scope = scopes[place->scope].parent;
        } else {
            position = scopes[scope].position;
            scope = scopes[scope].parent;
        }
    }
    place->first_use = MIN(place->first_use, position);
    place->last_use = MAX(place->last_use, position);
}

static void use_carried(Placing *plan, const LaneTerm *term, uint32_t scope, uint32_t position)
{
    Decompiler *d = plan->d;
    Carried *carried = &d->carried.items[term->imm];
    plan->needs_more |= term->kind == TERM_PHI && !carried->is_needed;
    carried->is_needed = true;
    Ref loop = carried->result;
    while (term->kind == TERM_RESULT && (term_at(d, loop)->kind != TERM_LOOP))
        loop--;
    if (term->kind == TERM_RESULT)
        plan_use(plan, loop, scope, position, WANT_ANY);
}

void plan_use(Placing *plan, Ref ref, uint32_t scope, uint32_t position, Want want)
{
    Decompiler *d = plan->d;
    if (!ref)
        return;
    LaneTerm term = *term_at(d, ref);
    Placement *place = &plan->places[ref];
    if (!place->uses++) {
        place->scope = scope;
        place->first_use = place->last_use = position;
    }
    place->votes[want]++;
    place->may_be_skipped |= plan->uses_may_be_skipped;
    plan_widen(plan, place, scope, position);
    if (term.kind == UOP_PART)
        plan_use(plan, term.args[0], scope, position, want);
    else if (term.kind == UOP_ADD && is_restated(d, ref))
        plan_use(plan, term.args[0], scope, position, WANT_INTEGER);
    else if (term.kind == TERM_LOGIC)
        plan_use_logic(plan, term.when, scope, position);
    else if (term.kind == TERM_PHI || term.kind == TERM_RESULT)
        use_carried(plan, &term, scope, position);
}

void plan_use_logic(Placing *plan, Logic f, uint32_t scope, uint32_t position)
{
    Decompiler *d = plan->d;
    Words atoms = {0};
    logic_atoms(&d->logics, GIVEN(f, plan->scopes.items[scope].known), &atoms);
    bool before = plan->uses_may_be_skipped;
    plan->uses_may_be_skipped |= atoms.count > 1;
    VEC_EACH (atom, &atoms)
        plan_use(plan, *atom / 2, scope, position, *atom % 2 ? WANT_ANY : WANT_NEGATED);
    plan->uses_may_be_skipped = before;
    VEC_FREE(&atoms);
}

static Want argument_want(const Placing *plan, Ref ref, unsigned n)
{
    const Decompiler *d = plan->d;
    const LaneTerm *term = term_at(d, ref);
    const Placement *place = &plan->places[ref];
    Want own = place->is_float ? WANT_FLOAT : place->votes[WANT_INTEGER] ? WANT_INTEGER : WANT_ANY;
    switch (term->kind) {
    case UOP_SELECT:
    case TERM_FIRST: return own;
    case UOP_SHUFFLE: return n ? WANT_INTEGER : own;
    case UOP_STORE: return n == ARG_DATA ? WANT_ANY : WANT_INTEGER;
    case UOP_FLDEXP: return n ? WANT_INTEGER : WANT_FLOAT;
    case UOP_FROM_INT:
    case TERM_FROM_HALF: return WANT_INTEGER;
    case UOP_IMAGE:
        if (term->action == TEXEL_STORE && n >= ARG_EXTRA)
            return d->resources.items[term->resource].texels ? WANT_INTEGER : WANT_FLOAT;
        return n && term->action < TEXEL_FETCH ? WANT_FLOAT : WANT_INTEGER;
    default: break;
    }
    bool takes_floats = term->kind < UOP_KIND_COUNT ? uop_class(term->kind) == CLASS_FLOAT
                                                    : term->kind >= TERM_FSUB;
    return takes_floats || (is_sign_change(d, term) && place->is_float) ? WANT_FLOAT : WANT_INTEGER;
}

void plan_use_arguments(Placing *plan, Ref ref, uint32_t scope, uint32_t position)
{
    LaneTerm term = *term_at(plan->d, ref);
    uint32_t kept, flipped;
    if (term.kind == UOP_SHUFFLE && shuffle_pattern(plan->d, &term, &kept, &flipped))
        term.args[1] = 0;
    for (unsigned n = 0; n < TERM_ARGS; n++)
        if (term.args[n])
            plan_use(plan, term.args[n], scope, position, argument_want(plan, ref, n));
}
