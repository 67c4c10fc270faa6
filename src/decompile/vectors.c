// Finds the channels that go together. From each use of several floats at once, such as an export
// or a dot product, it goes back while their terms are alike.
#include "plan.h"

enum { MOVE_MAX = 128 }; // steps that a term may be put off by

#define PLACE(ref) (&plan->places[ref])

Ref resolved(const Placing *plan, Ref ref)
{
    while (PLACE(ref)->alias)
        ref = PLACE(ref)->alias;
    return ref;
}

// A run is a stretch of steps with no control flow and no effect, within which terms may move.
static void number_steps(Placing *plan)
{
    uint32_t run = 0;
    VEC_EACH (scope, &plan->scopes) {
        run++;
        VEC_EACH (step, &scope->steps) {
            if (step->kind != STEP_TERM || has_effect(term_at(plan->d, step->term))) {
                run++;
                continue;
            }
            PLACE(step->term)->run = run;
            PLACE(step->term)->step = PLACE(step->term)->moved_to = step - scope->steps.items;
        }
    }
}

// Whether it can wait for the step of `last`. Steps count from the end.
static bool can_wait(const Placing *plan, Ref ref, Ref last)
{
    const Placement *place = PLACE(ref);
    uint32_t target = PLACE(last)->step;
    if (!place->run || place->run != PLACE(last)->run || place->step - target > MOVE_MAX)
        return false;
    for (uint32_t n = target; n < place->step; n++) {
        Ref other = plan->scopes.items[place->home].steps.items[n].term;
        for (unsigned arg = 0; arg < TERM_ARGS && PLACE(other)->moved_to >= target; arg++)
            if (resolved(plan, term_at(plan->d, other)->args[arg]) == ref)
                return false;
    }
    return true;
}

static bool is_free(const Placing *plan, Ref ref)
{
    const Placement *place = PLACE(ref);
    return place->run && !place->vector && !place->is_absorbed && place->home == place->scope &&
           place->is_float && term_at(plan->d, ref)->type == TYPE_B32;
}

static uint32_t add_vector(Placing *plan, VectorKind kind, const Ref *refs, unsigned count)
{
    TermVector vector = {.kind = kind, count};
    memcpy(vector.members, refs, count * sizeof *refs);
    VEC_PUSH(&plan->vectors, vector);
    return plan->vectors.count - 1;
}

static void group(Placing *plan, const Ref *given, unsigned count);

// ---- Variables. Any may be one vector, since each channel can still be set alone.

static void group_choices(Placing *plan, const Ref *refs, unsigned count)
{
    Ref roots[4] = {0}, arms[2][4] = {0};
    bool is_new = true;
    for (unsigned n = 0; n < count; n++) {
        if (PLACE(refs[n])->is_visited)
            return;
        for (roots[n] = refs[n]; PLACE(roots[n])->shares;)
            roots[n] = PLACE(roots[n])->shares;
        is_new &= !PLACE(roots[n])->vector;
        for (unsigned other = 0; other < n; other++)
            is_new &= roots[other] != roots[n];
    }
    uint32_t vector = is_new ? add_vector(plan, VECTOR_VARIABLE, roots, count) : 0;
    for (unsigned n = 0; n < count; n++) {
        PLACE(refs[n])->is_visited = true;
        PLACE(roots[n])->vector = vector ?: PLACE(roots[n])->vector;
        for (int arm = 0; arm < 2; arm++)
            arms[arm][n] = term_at(plan->d, refs[n])->args[arm];
    }
    group(plan, arms[0], count);
    group(plan, arms[1], count);
}

static void group_carried(Placing *plan, const Ref *refs, unsigned count)
{
    Ref phis[4] = {0}, firsts[4] = {0}, ends[4] = {0};
    for (unsigned n = 0; n < count; n++) {
        const Carried *carried = &plan->d->carried.items[term_at(plan->d, refs[n])->imm];
        phis[n] = carried->phi;
        firsts[n] = carried->first;
        ends[n] = trip_end(plan, carried);
        bool repeats = false;
        for (unsigned other = 0; other < n; other++)
            repeats |= phis[other] == phis[n];
        if (repeats || PLACE(phis[n])->vector || !carried->is_float ||
            term_at(plan->d, phis[n])->loop != term_at(plan->d, phis[0])->loop)
            return;
    }
    uint32_t vector = add_vector(plan, VECTOR_VARIABLE, phis, count);
    for (unsigned n = 0; n < count; n++)
        PLACE(phis[n])->vector = vector;
    group(plan, ends, count);
    group(plan, firsts, count);
}

// ---- Dot products.

static bool is_lone(const Placing *plan, Ref ref, UopKind kind, Ref sum)
{
    return term_at(plan->d, ref)->kind == kind && is_free(plan, ref) && PLACE(ref)->uses == 1 &&
           !PLACE(ref)->shares && PLACE(ref)->run == PLACE(sum)->run;
}

// Appends the products of a sum, and the sums between. False if it has anything else.
static bool find_products(const Placing *plan, Ref ref, Ref sum, Words *products, Words *sums)
{
    for (int n = 0; n < 2; n++) {
        Ref arg = resolved(plan, term_at(plan->d, ref)->args[n]);
        bool is_product = is_lone(plan, arg, UOP_FMUL, sum);
        if (sums->count > 2 || (!is_product && !is_lone(plan, arg, UOP_FADD, sum)))
            return false;
        VEC_PUSH(is_product ? products : sums, arg);
        if (!is_product && !find_products(plan, arg, sum, products, sums))
            return false;
    }
    return true;
}

// Where a value stands among its like.
static uint64_t rank_of(const Decompiler *d, Ref ref)
{
    const LaneTerm *term = term_at(d, ref);
    return term->kind == TERM_ATTRIBUTE || term->kind == UOP_PART ? term->imm : ref;
}

static void align_operands(const Placing *plan, Ref operands[][4], unsigned count)
{
    const Decompiler *d = plan->d;
    for (unsigned n = 1; n < count; n++) {
        int likeness[2] = {0};
        for (int swap = 0; swap < 2; swap++)
            for (int side = 0; side < 2; side++) {
                Ref first = operands[side][0], own = operands[side ^ swap][n];
                likeness[swap] +=
                    2 * (first == own) + (term_at(d, first)->kind == term_at(d, own)->kind);
            }
        Ref other = operands[0][n];
        if (likeness[1] > likeness[0]) {
            operands[0][n] = operands[1][n];
            operands[1][n] = other;
        }
    }
}

static void make_dot(Placing *plan, Ref sum, Words *products, const Words *sums)
{
    Ref *items = products->items, first = term_at(plan->d, items[0])->args[0];
    Ref last = term_at(plan->d, VEC_LAST(products))->args[0];
    bool reverses = rank_of(plan->d, first) > rank_of(plan->d, last);
    uint32_t number = PLACE(sum)->dot = add_vector(plan, VECTOR_DOT, items, products->count);
    TermVector *dot = &plan->vectors.items[number];
    for (unsigned n = 0; n < dot->count; n++)
        for (int side = 0; side < 2; side++)
            dot->operands[side][reverses ? dot->count - 1 - n : n] =
                resolved(plan, term_at(plan->d, items[n])->args[side]);
    align_operands(plan, dot->operands, dot->count);
    VEC_APPEND(products, sums->items, sums->count);
    VEC_EACH (part, products) {
        PLACE(*part)->is_absorbed = true;
        PLACE(*part)->moved_to = PLACE(sum)->step;
    }
}

static void find_dot(Placing *plan, Ref sum)
{
    Words products = {0}, sums = {0};
    if (term_at(plan->d, sum)->kind == UOP_FADD && is_free(plan, sum) &&
        find_products(plan, sum, sum, &products, &sums) && products.count >= 3 &&
        products.count <= 4)
        make_dot(plan, sum, &products, &sums);
    VEC_FREE(&products);
    VEC_FREE(&sums);
}

// ---- Operations.

static bool works_on_vectors(const Placing *plan, Ref ref)
{
    const LaneTerm *term = term_at(plan->d, ref);
    switch (term->kind) {
    case UOP_FADD: return !PLACE(ref)->dot;
    case UOP_FMUL:
    case UOP_FMIN:
    case UOP_FMAX:
    case UOP_FROUND:
    case UOP_SELECT:
    case UOP_FRSQ ... UOP_FCOS:
    case TERM_FSUB ... TERM_CLAMP: return true;
    default: return is_sign_change(plan->d, term);
    }
}

static void group_values(Placing *plan, const Ref *refs, unsigned count)
{
    const LaneTerm *first = term_at(plan->d, refs[0]);
    Ref last = refs[0];
    bool is_operation = true, are_named = true;
    for (unsigned n = 0; n < count; n++) {
        const LaneTerm *term = term_at(plan->d, refs[n]);
        if (!is_free(plan, refs[n]) || term->kind == UOP_SHUFFLE || term->kind == TERM_FIRST ||
            term->kind == UOP_IMAGE)
            return;
        is_operation &= works_on_vectors(plan, refs[n]) && term->action == first->action &&
                        PLACE(refs[n])->condition == PLACE(refs[0])->condition;
        are_named &= PLACE(refs[n])->uses > 1;
        last = PLACE(refs[n])->step < PLACE(last)->step ? refs[n] : last;
    }
    for (unsigned n = 0; n < count; n++)
        if ((!is_operation && !are_named) || !can_wait(plan, refs[n], last))
            return;
    uint32_t number =
        add_vector(plan, is_operation ? VECTOR_OPERATION : VECTOR_GATHERED, refs, count);
    TermVector vector = plan->vectors.items[number];
    vector.last = last;
    for (unsigned n = 0; n < count; n++) {
        PLACE(refs[n])->vector = number;
        PLACE(refs[n])->moved_to = PLACE(last)->step;
        for (unsigned arg = 0; arg < COUNT_OF(vector.operands); arg++)
            vector.operands[arg][n] = resolved(plan, term_at(plan->d, refs[n])->args[arg]);
    }
    if (first->kind == UOP_FADD || first->kind == UOP_FMUL)
        align_operands(plan, vector.operands, count);
    plan->vectors.items[number] = vector;
    for (unsigned arg = 0; arg < COUNT_OF(vector.operands) && is_operation; arg++)
        group(plan, vector.operands[arg], count);
}

static bool is_choice_in_if(const Placing *plan, Ref ref)
{
    return term_at(plan->d, ref)->kind == UOP_SELECT && !PLACE(ref)->run && PLACE(ref)->is_float;
}

// It takes as many as are alike from the start, so that rgb goes together without its alpha.
static void group(Placing *plan, const Ref *given, unsigned count)
{
    enum { DEPTH_MAX = 512 };
    Ref refs[4] = {0};
    unsigned alike = 0;
    for (bool differs = false; alike < count && !differs; alike += !differs) {
        Ref ref = refs[alike] = resolved(plan, given[alike]);
        differs = !ref || term_at(plan->d, ref)->type != TYPE_B32 ||
                  term_at(plan->d, ref)->kind != term_at(plan->d, refs[0])->kind ||
                  is_choice_in_if(plan, ref) != is_choice_in_if(plan, refs[0]);
        for (unsigned other = 0; other < alike; other++)
            differs |= refs[other] == ref;
    }
    if (alike < MIN(count, 3U) || alike < 2 || plan->depth == DEPTH_MAX)
        return;
    unsigned kind = term_at(plan->d, refs[0])->kind;
    plan->depth++;
    for (; alike >= MIN(count, 3U); alike--)
        (kind == TERM_PHI || kind == TERM_RESULT ? group_carried
         : is_choice_in_if(plan, refs[0])        ? group_choices
                                                 : group_values)(plan, refs, alike);
    plan->depth--;
}

static void group_arguments(Placing *plan, Ref ref)
{
    const LaneTerm *term = term_at(plan->d, ref);
    if (PLACE(ref)->dot) {
        TermVector dot = plan->vectors.items[PLACE(ref)->dot];
        group(plan, dot.operands[0], dot.count);
        group(plan, dot.operands[1], dot.count);
    } else if (term->kind == UOP_IMAGE && term->action < TEXEL_FETCH) {
        group(plan, &term->args[ARG_X], shape_axes(plan->d->resources.items[term->resource].shape));
    } else if (term->kind == UOP_IMAGE && term->action == TEXEL_STORE) {
        group(plan, &term->args[ARG_EXTRA], 4);
    } else if (term->kind == TERM_HALVES) {
        group(plan, term->args, 2);
    }
}

void find_vectors(Placing *plan)
{
    VEC_PUSH(&plan->vectors, (TermVector){0});
    number_steps(plan);
    for (Ref ref = plan->term_count - 1; ref; ref--)
        find_dot(plan, ref);
    VEC_EACH (output, &plan->outputs)
        group(plan, output->channels, output->count);
    Ref stored[4] = {0};
    unsigned count = 0; // of the dwords that one instruction stores, from its last
    for (Ref ref = plan->term_count - 1, last = 0; ref; ref--) {
        const LaneTerm *term = term_at(plan->d, ref);
        if (count && (term->pc != term_at(plan->d, last)->pc || count == 4)) {
            group(plan, stored + 4 - count, count);
            count = 0;
        }
        if (term->kind == UOP_STORE)
            stored[3 - count++] = term_at(plan->d, last = ref)->args[ARG_DATA];
        else if (PLACE(ref)->uses || has_effect(term))
            group_arguments(plan, ref);
    }
}
