// Placing terms, from the last to the first. Each goes in the innermost scope that holds its uses,
// so the ifs come from the choices and the guarded accesses that turn out to be needed.
#include "plan.h"

enum { STEPS_SEARCHED = 64, END = UINT32_MAX };

#define SCOPE(n) (&plan->scopes.items[n])

static uint32_t position_of(Ref ref)
{
    return 4 * ref;
}

static uint32_t add_scope(Placing *plan, uint32_t parent, uint32_t position, Logic condition)
{
    Decompiler *d = plan->d;
    const PlanScope *outer = SCOPE(parent);
    bool is_converged = outer->is_converged && d->logics.nodes.items[condition].uniform;
    VEC_PUSH(&plan->scopes, (PlanScope){.parent = parent,
                                        outer->depth + 1,
                                        position,
                                        outer->loop,
                                        BOTH(outer->known, condition),
                                        is_converged,
                                        END});
    return plan->scopes.count - 1;
}

static PlanStep *add_branch(Placing *plan, PlanStepKind kind, uint32_t scope, uint32_t position,
                            Logic condition, Ref term)
{
    Decompiler *d = plan->d;
    PlanStep step = {.kind = kind, position, term, condition};
    step.arms[0] = add_scope(plan, scope, position, condition);
    step.arms[1] = add_scope(plan, scope, position, NOT(condition));
    plan_use_logic(plan, kind == STEP_IF ? condition : NOT(condition), scope, position - 1);
    VEC_PUSH(&SCOPE(scope)->steps, step);
    return &VEC_LAST(&SCOPE(scope)->steps);
}

static void climb(Placing *plan, Placement *place)
{
    plan_widen(plan, place, SCOPE(place->scope)->parent, SCOPE(place->scope)->position);
}

static bool is_within(const Decompiler *d, uint32_t loop, uint32_t outer)
{
    while (loop > outer)
        loop = d->loops.items[loop].parent;
    return loop == outer;
}

static void note_access(Placing *plan, uint32_t scope, uint32_t position)
{
    for (;; position = SCOPE(scope)->position, scope = SCOPE(scope)->parent) {
        SCOPE(scope)->first_access = MIN(SCOPE(scope)->first_access, position);
        if (!scope)
            return;
    }
}

// The arm of a later `if` that a guarded access may move into, or 0.
static uint32_t arm_to_join(Placing *plan, uint32_t scope, Logic guard, uint32_t latest)
{
    Decompiler *d = plan->d;
    const PlanScope *own = SCOPE(scope);
    latest = MIN(latest, own->first_access);
    for (size_t n = own->steps.count; n-- > 0 && own->steps.count - n < STEPS_SEARCHED;) {
        const PlanStep *step = &own->steps.items[n];
        if (step->position > latest)
            break;
        int arms = step->kind == STEP_IF ? 2 : step->kind == STEP_BREAK;
        for (int arm = 0; arm < arms; arm++)
            if (IMPLIES(BOTH(own->known, guard), SCOPE(step->arms[arm])->known))
                return step->arms[arm];
    }
    return 0;
}

// From the term's scope down to one in which its guard is certain.
static uint32_t descend(Placing *plan, Ref ref, Logic guard)
{
    Decompiler *d = plan->d;
    const Placement *place = &plan->places[ref];
    uint32_t scope = place->scope, latest = place->first_use;
    for (Logic rest;
         (rest = GIVEN(guard, SCOPE(scope)->known)) != ALWAYS && !d->logics.overflowed;) {
        uint32_t arm = arm_to_join(plan, scope, guard, latest);
        scope = arm
                    ?: add_branch(plan, STEP_IF, scope, position_of(ref),
                                  logic_first_factor(&d->logics, rest), ref)
                           ->arms[0];
        // Its users in that arm aren't told apart, so it goes before them all.
        latest = arm && latest <= SCOPE(arm)->position ? 0 : END;
        if (!rest)
            break;
    }
    return scope;
}

// ---- Choices.

// Whether it's at hand before the condition is.
static bool is_older(Placing *plan, Ref arm, Logic condition)
{
    Words atoms = {0};
    logic_atoms(&plan->d->logics, condition, &atoms);
    const LaneTerm *term = term_at(plan->d, arm);
    bool is_old =
        term->kind == UOP_SHUFFLE || (is_restated(plan->d, arm) && term->kind != TERM_RESULT &&
                                      term->kind != UOP_PART && term->kind != UOP_ADD);
    VEC_EACH (atom, &atoms)
        is_old |= arm < *atom / 2;
    VEC_FREE(&atoms);
    return is_old;
}

static PlanStep *if_to_join(Placing *plan, const Placement *place)
{
    Decompiler *d = plan->d;
    PlanScope *scope = SCOPE(place->scope);
    for (size_t n = scope->steps.count; n-- > 0 && scope->steps.count - n < STEPS_SEARCHED;) {
        PlanStep *step = &scope->steps.items[n];
        if (step->position >= place->first_use)
            break;
        if (step->kind == STEP_IF &&
            (step->condition == place->condition || step->condition == NOT(place->condition)))
            return step;
    }
    return NULL;
}

// A choice that is only the start or the end of another may use that one's variable.
static void share_variable(Placing *plan, Ref ref)
{
    Placement *place = &plan->places[ref], *next = &plan->places[place->offered];
    if (!place->offered || place->is_float != next->is_float)
        return;
    bool is_start = next->early_arm >= 0;
    if (is_start ? place->scope == next->home && place->last_use <= next->first_use
                 : place->uses == 1 && place->first_use == END) {
        place->shares = place->offered;
    }
}

static void place_in_if(Placing *plan, Ref ref, PlanStep *step, const bool is_old[2])
{
    Placement *place = &plan->places[ref];
    LaneTerm term = *term_at(plan->d, ref);
    bool flips = step->condition != place->condition;
    VEC_PUSH(&step->choices, ref);
    share_variable(plan, ref);
    place->is_variable = true;
    place->early_arm = is_old[1] ? 1 : is_old[0] ? 0 : -1;
    place->first_use = step->position;
    Want want = place->is_float ? WANT_FLOAT : place->votes[WANT_INTEGER] ? WANT_INTEGER : WANT_ANY;
    for (int arm = 0; arm < 2; arm++) {
        if (arm == place->early_arm)
            plan_use(plan, term.args[arm], place->home, step->position - 1, want);
        else
            plan_use(plan, term.args[arm], step->arms[arm ^ flips], END, want);
        if (place->early_arm < 0 || arm == place->early_arm)
            plan->places[term.args[arm]].offered = ref;
    }
}

// False if it's an operator, like any other term.
static bool place_choice(Placing *plan, Ref ref)
{
    Decompiler *d = plan->d;
    LaneTerm term = *term_at(d, ref);
    Placement *place = &plan->places[ref];
    place->condition = GIVEN(term.when, SCOPE(place->scope)->known);
    if (place->condition <= ALWAYS) {
        place->alias = term.args[!place->condition];
        for (Want want = 0; want < WANT_COUNT; want++)
            for (uint32_t n = 0; n < MIN(place->votes[want], 2U); n++) {
                plan_use(plan, place->alias, place->scope, place->first_use, want);
                plan_widen(plan, &plan->places[place->alias], place->scope, place->last_use);
            }
        return true;
    }
    bool is_old[] = {is_older(plan, term.args[0], place->condition),
                     is_older(plan, term.args[1], place->condition)};
    if (!term.action || (is_old[0] && is_old[1])) {
        plan_use_logic(plan, place->condition, place->scope, position_of(ref));
        return false;
    }
    Logic condition = is_old[0] ? NOT(place->condition) : place->condition;
    place_in_if(plan, ref,
                if_to_join(plan, place)
                    ?: add_branch(plan, STEP_IF, place->scope, position_of(ref), condition, ref),
                is_old);
    return true;
}

// ---- Loops.

static bool gives_result(const Placing *plan, const Carried *carried)
{
    return carried->result && plan->places[carried->result].uses;
}

Ref trip_end(const Placing *plan, const Carried *carried)
{
    return gives_result(plan, carried) ? carried->last : carried->next;
}

// Whether a trip that ends for want of `condition` has changed nothing that is used afterwards.
static bool may_break_early(Placing *plan, const TermLoop *loop, Logic known, Logic condition)
{
    Decompiler *d = plan->d;
    VEC_EACH (number, &loop->carried) {
        const Carried *carried = &d->carried.items[*number];
        if (gives_result(plan, carried) &&
            term_given(d, carried->last, BOTH(known, NOT(condition))) != carried->phi)
            return false;
    }
    return true;
}

static void place_carried(Placing *plan, Carried *carried, uint32_t scope, uint32_t position,
                          uint32_t last_scope)
{
    Decompiler *d = plan->d;
    Ref end = trip_end(plan, carried);
    const LaneTerm *term = term_at(d, end), *phi = term_at(d, carried->phi);
    unsigned within = carried->key % 2 * (lane_count(d) == 64);
    if (phi->type == TYPE_B32 && phi->reg <= SGPR_COUNT && term->is_mask)
        add_hint(d, carried->key - within, HINT_MASK);
    carried->is_float |= term->is_float || term_at(d, carried->first)->is_float;
    Want want = carried->is_float ? WANT_FLOAT : WANT_ANY;
    plan_use(plan, carried->first, scope, position, want);
    plan_use(plan, end, last_scope, END, want);
}

static void place_loop(Placing *plan, Ref ref, uint32_t scope)
{
    Decompiler *d = plan->d;
    uint32_t number = term_at(d, ref)->imm, position = position_of(ref);
    const TermLoop *loop = &d->loops.items[number];
    uint32_t body = plan->bodies[number] = add_scope(plan, scope, position, loop->alive);
    SCOPE(body)->loop = number;
    SCOPE(body)->is_converged = true;
    VEC_PUSH(&SCOPE(scope)->steps, (PlanStep){STEP_LOOP, position, ref, .arms = {body}});
    for (Logic rest; (rest = GIVEN(loop->repeats, SCOPE(body)->known)) > ALWAYS;) {
        Logic factor = logic_first_factor(&d->logics, rest);
        if (!may_break_early(plan, loop, SCOPE(body)->known, factor))
            break;
        body = add_branch(plan, STEP_BREAK, body, position - 2, factor, ref)->arms[0];
    }
    SCOPE(body)->ends_trip = number;
    plan_use_logic(plan, NOT(loop->repeats), body, END);
    VEC_EACH (each, &loop->carried)
        if (d->carried.items[*each].is_needed)
            place_carried(plan, &d->carried.items[*each], scope, position, body);
}

// ---- Terms that reach other lanes.

static bool needs_company(const LaneTerm *term)
{
    return term->kind == UOP_BALLOT || term->kind == UOP_SHUFFLE || term->kind == UOP_BARRIER ||
           term->kind == TERM_WAVE_BARRIER ||
           (term->kind >= TERM_ANY && term->kind <= TERM_FIRST) ||
           (term->kind == UOP_IMAGE && term->action == TEXEL_SAMPLE);
}

// The lanes that it reads must be invocations, and must not have left a loop.
static void check_company(Placing *plan, const LaneTerm *term, uint32_t scope)
{
    Decompiler *d = plan->d;
    bool in_quads = d->launch->stage == STAGE_PIXEL &&
                    (term->kind != UOP_SHUFFLE || stays_in_quad(d, term->args[1]));
    bool takes_mask =
        term->kind == UOP_BALLOT || term->kind == TERM_ANY || term->kind == TERM_FIRST;
    bool is_barrier = term->kind == UOP_BARRIER || term->kind == TERM_WAVE_BARRIER;
    Logic read = takes_mask ? term->when : in_quads || is_barrier ? d->present : ALWAYS;
    d->pc = term->pc;
    for (uint32_t n = SCOPE(scope)->loop; n; n = d->loops.items[n].parent) {
        const TermLoop *loop = &d->loops.items[n];
        add_hint(d, loop->head, HINT_COMPANY);
        if (loop->by_lane && !IMPLIES(read, loop->alive))
            add_hint(d, loop->head, HINT_WHOLE_WAVE);
    }
    if (!d->tries_again && (!IMPLIES(read, d->present) || d->launch->stage == STAGE_MERGED))
        refuse(d, "it reads lanes that may be no invocation");
}

// ---- Any term.

static void check_name(Placing *plan, const LaneTerm *term)
{
    Decompiler *d = plan->d;
    d->pc = term->pc;
    if (term->kind == TERM_LOST && term->imm)
        add_hint(d, d->loops.items[term->imm].head, HINT_WHOLE_WAVE);
    else if (term->kind == TERM_LOST || term->kind == TERM_PARAMETER)
        plan->lacks =
            term->kind == TERM_LOST || term->imm % 3 ? term - d->terms.items : plan->lacks;
    else if (term->kind == UOP_LANE && d->launch->stage == STAGE_MERGED)
        plan->lacks = term - d->terms.items;
}

static void choose_type(Placing *plan, Ref ref)
{
    Decompiler *d = plan->d;
    const LaneTerm *term = term_at(d, ref);
    Placement *place = &plan->places[ref];
    uint32_t floats = place->votes[WANT_FLOAT], integers = place->votes[WANT_INTEGER];
    if (is_sign_change(d, term))
        place->is_float = !integers && (floats || term_at(d, term->args[0])->is_float);
    else
        place->is_float = term->is_float || floats > integers;
    if (term->kind == UOP_LOAD || term->kind == UOP_IMAGE) {
        d->resources.items[term->resource].votes[VIEW_FLOAT] += floats;
        d->resources.items[term->resource].votes[VIEW_UINT] += integers;
    }
    if ((term->kind == TERM_PHI || term->kind == TERM_RESULT) && floats > integers) {
        plan->needs_more |= !d->carried.items[term->imm].is_float;
        d->carried.items[term->imm].is_float = true;
    }
}

static void place_term(Placing *plan, Ref ref, bool is_effect)
{
    Decompiler *d = plan->d;
    LaneTerm term = *term_at(d, ref);
    Placement *place = &plan->places[ref];
    bool is_access = term.kind == TERM_LOOP || (term.resource && term.epoch) || is_effect;
    if (is_effect) {
        if (!place->uses)
            *place = (Placement){.scope = plan->bodies[term.loop], .first_use = END};
        plan_widen(plan, place, plan->bodies[term.loop], END);
    } else if (is_access && plan->next_effect[1] &&
               is_within(d, SCOPE(plan->next_effect[0])->loop,
                         term.loop)) { // it can't be put off past a store
        plan_widen(plan, place, plan->next_effect[0], plan->next_effect[1]);
    }
    bool keeps_company =
        needs_company(&term) ||
        (term.kind == TERM_LOOP && hints_for(d, d->loops.items[term.imm].head) & HINT_COMPANY);
    while (!is_within(d, term.loop, SCOPE(place->scope)->loop) ||
           (keeps_company && !SCOPE(place->scope)->is_converged))
        climb(plan, place);
    place->home = place->scope;
    plan->uses_may_be_skipped = place->may_be_skipped;
    if (term.kind == UOP_SELECT && place_choice(plan, ref))
        return;
    plan->uses_may_be_skipped |= term.kind == UOP_SELECT;
    if (is_effect || term.kind == UOP_LOAD || term.kind == TERM_LOOP)
        place->home = descend(plan, ref, term.when);
    else if (needs_company(&term))
        plan_use_logic(plan, term.when, place->home, position_of(ref));
    if (needs_company(&term))
        check_company(plan, &term, place->home);
    if (place->uses > 1 && term.kind != UOP_IMAGE && term.kind != TERM_LOOP && !is_effect)
        share_variable(plan, ref);
    place->is_variable = place->shares || (place->uses && place->home != place->scope) ||
                         (needs_company(&term) && place->may_be_skipped && place->uses == 1);
    if (is_access)
        note_access(plan, place->home, position_of(ref));
    if (is_effect) {
        plan->next_effect[0] = place->home;
        plan->next_effect[1] = position_of(ref);
    }
    if (term.kind == TERM_LOOP) {
        place_loop(plan, ref, place->home);
        return;
    }
    VEC_PUSH(&SCOPE(place->home)->steps, (PlanStep){.kind = STEP_TERM, position_of(ref), ref});
    plan_use_arguments(plan, ref, place->home, position_of(ref));
}

static void place_outputs(Placing *plan)
{
    Decompiler *d = plan->d;
    uint32_t scope = 0, position = position_of(plan->term_count);
    // What a helper does from here on can't be seen.
    Logic lives =
        d->launch->stage == STAGE_PIXEL ? GIVEN(d->survivors, BOTH(d->present, d->live)) : ALWAYS;
    if (d->live != ALWAYS) {
        scope = add_scope(plan, 0, position, d->live);
        VEC_PUSH(&SCOPE(0)->steps, (PlanStep){.kind = STEP_DISCARD, position, 0, ALWAYS, {scope}});
    }
    for (Logic rest = ALWAYS; rest && (rest = GIVEN(lives, SCOPE(scope)->known)) != ALWAYS;)
        scope =
            add_branch(plan, STEP_DISCARD, scope, position, logic_first_factor(&d->logics, rest), 0)
                ->arms[0];
    plan->last_scope = scope;
    VEC_EACH (output, &plan->outputs)
        for (unsigned n = 0; n < output->count; n++)
            plan_use(plan, output->channels[n], scope, END,
                     output->is_raw ? WANT_INTEGER : WANT_FLOAT);
}

static void forget_placements(Placing *plan)
{
    VEC_EACH (scope, &plan->scopes) {
        VEC_EACH (step, &scope->steps)
            VEC_FREE(&step->choices);
        VEC_FREE(&scope->steps);
    }
    VEC_FREE(&plan->scopes);
    free(plan->places);
    free(plan->bodies);
}

static void place_all(Placing *plan)
{
    Decompiler *d = plan->d;
    forget_placements(plan);
    plan->places = alloc_zeroed(plan->term_count, sizeof(Placement));
    plan->bodies = alloc_zeroed(d->loops.count, sizeof(uint32_t));
    plan->next_effect[1] = plan->needs_more = false;
    VEC_PUSH(&plan->scopes,
             (PlanScope){.known = d->present, .is_converged = true, .first_access = END});
    place_outputs(plan);
    for (Ref ref = plan->term_count - 1; ref && !d->logics.overflowed; ref--) {
        const LaneTerm *term = term_at(d, ref);
        bool is_effect =
            has_effect(term) || (term->kind == TERM_LOOP && d->loops.items[term->imm].has_effects);
        if (!plan->places[ref].uses && !is_effect)
            continue;
        choose_type(plan, ref);
        if (is_restated(d, ref))
            check_name(plan, term);
        else
            place_term(plan, ref, is_effect);
    }
}

void place_terms(Placing *plan, Decompiler *d)
{
    *plan = (Placing){.d = d};
    find_outputs(plan);
    plan->zero = term_number(d, 0);
    plan->term_count = d->terms.count;
    do
        place_all(plan);
    while (plan->needs_more && !d->refusal && !d->logics.overflowed);
    d->pc = term_at(d, plan->lacks)->pc;
    if (plan->lacks && !d->tries_again)
        refuse(d, "it needs a value that no GLSL input or function gives");
}

void placing_free(Placing *plan)
{
    forget_placements(plan);
    VEC_FREE(&plan->outputs);
    VEC_FREE(&plan->vectors);
}
