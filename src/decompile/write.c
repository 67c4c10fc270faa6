// A plan's scopes as ifs and loops.
#include "write.h"

enum { WEIGHT_MAX = 9 }; // of a line

void mark_line(Writing *g, uint32_t pc)
{
    spv_do(g->w, SpvOpLine, g->file, pc + 1, 0);
}

// Roughly, the operators that would be printed for it.
static unsigned weigh(const Writing *g, Ref ref)
{
    const Placement *place = &g->plan->places[ref];
    const TermVector *dot = &g->plan->vectors.items[place->dot];
    unsigned weight = 1;
    for (unsigned n = 0; n < TERM_ARGS && !place->dot; n++)
        weight += g->weights[resolved(g->plan, term_at(g->d, ref)->args[n])];
    for (unsigned side = 0; side < 2 && place->dot; side++)
        weight += 1 + g->weights[dot->operands[side][0]];
    return weight;
}

static void write_step_vector(Writing *g, const TermVector *vector)
{
    SpvId parts[4], id;
    unsigned weight = weigh(g, vector->last);
    mark_line(g, term_at(g->d, vector->last)->pc);
    if (vector->kind == VECTOR_OPERATION) {
        id = write_vector_operation(g, vector);
    } else {
        for (unsigned n = 0; n < vector->count; n++) {
            WrittenValue part = write_term(g, vector->members[n]);
            parts[n] = part.form == FORM_FLOAT
                           ? part.id
                           : spv_op(g->w, SpvOpBitcast, form_type(g, FORM_FLOAT), part.id);
        }
        id = spv_op_words(g->w, SpvOpCompositeConstruct, form_vector(g, FORM_FLOAT, vector->count),
                          parts, vector->count);
    }
    const Placement *place = &g->plan->places[vector->last];
    bool is_long = weight > WEIGHT_MAX && place->first_use != UINT32_MAX;
    keep_value(g, vector->members, vector->count, (Slot){id, FORM_FLOAT, .width = vector->count},
               is_long);
    for (unsigned n = 0; n < vector->count && !is_long && place->uses == 1; n++)
        g->weights[vector->members[n]] = weight;
}

static void write_step_term(Writing *g, Ref ref)
{
    const LaneTerm *term = term_at(g->d, ref);
    const Placement *place = &g->plan->places[ref];
    const TermVector *vector = &g->plan->vectors.items[place->vector];
    if (vector->last == ref)
        write_step_vector(g, vector);
    if (vector->last || place->is_absorbed)
        return;
    unsigned weight = weigh(g, ref);
    mark_line(g, term->pc);
    WrittenValue value = write_term(g, ref);
    if (!value.id || !place->uses)
        return;
    // SPIRV-Cross would repeat a load at each use, and name its index instead.
    bool in_variable =
        !place->shares &&
        (place->is_variable || (term->kind == UOP_LOAD && place->uses > 1) ||
         (weight > WEIGHT_MAX && term->kind != UOP_IMAGE && place->first_use != UINT32_MAX));
    keep_value(g, &ref, 1, (Slot){value.id, value.form, .width = value_width(g, ref)}, in_variable);
    g->weights[ref] = in_variable || place->uses > 1 ? 0 : weight;
}

// `side` is an arm of the `if`, or -1 for before it.
static void set_choices(Writing *g, const PlanStep *step, int side)
{
    Assignments assignments = {0};
    for (size_t n = step->choices.count; n-- > 0;) {
        Ref ref = step->choices.items[n];
        const Placement *place = &g->plan->places[ref];
        int arm = side < 0 ? place->early_arm : side ^ (place->condition != step->condition);
        if (arm < 0 || (side >= 0 && arm == place->early_arm))
            continue;
        Ref from = term_at(g->d, ref)->args[arm];
        Slot variable = variable_of(g, ref);
        if (g->plan->places[from].shares != ref)
            VEC_PUSH(&assignments, {variable, from,
                                    .pc = term_at(g->d, is_restated(g->d, from) ? ref : from)->pc});
    }
    assign_all(g, &assignments);
}

static bool arm_is_empty(const Writing *g, const PlanStep *step, int side)
{
    VEC_EACH (ref, &step->choices) {
        const Placement *place = &g->plan->places[*ref];
        if ((side ^ (place->condition != step->condition)) != place->early_arm)
            return false;
    }
    return !g->plan->scopes.items[step->arms[side]].steps.count;
}

static void mark_condition(Writing *g, Logic f)
{
    Words atoms = {0};
    logic_atoms(&g->d->logics, f, &atoms);
    Ref last = 0;
    VEC_EACH (atom, &atoms)
        last = MAX(last, *atom / 2);
    VEC_FREE(&atoms);
    mark_line(g, term_at(g->d, last)->pc);
}

static void write_scope(Writing *g, uint32_t number, const SpvConstruct *loop);

static void write_if(Writing *g, const PlanStep *step, const SpvConstruct *loop)
{
    set_choices(g, step, -1);
    bool has_else = !arm_is_empty(g, step, 1);
    mark_condition(g, step->condition);
    SpvConstruct construct =
        (has_else ? spv_if_else : spv_if)(g->w, write_logic(g, step->condition));
    for (int side = 0; side <= has_else; side++) {
        if (side)
            spv_else(g->w, construct);
        write_scope(g, step->arms[side], loop);
        set_choices(g, step, side);
    }
    spv_end_if(g->w, construct);
}

// Breaks out of `loop`, or with none discards.
static void leave_if(Writing *g, SpvId condition, const SpvConstruct *loop)
{
    SpvConstruct construct = spv_if(g->w, condition);
    if (loop)
        spv_do(g->w, SpvOpBranch, loop->merge);
    else
        spv_append(&g->w->function->body, SpvOpKill, NULL, 0);
    spv_label(g->w, construct.merge);
}

static void end_trip(Writing *g, const TermLoop *own, const SpvConstruct *loop)
{
    Decompiler *d = g->d;
    Logic ends = GIVEN(NOT(own->repeats), g->known);
    SpvId condition = ends ? write_logic(g, ends) : 0;
    Assignments assignments = {0};
    VEC_EACH (number, &own->carried) {
        const Carried *carried = &d->carried.items[*number];
        Ref end = trip_end(g->plan, carried);
        if (carried->is_needed && end != carried->phi)
            VEC_PUSH(&assignments, {g->slots[carried->phi], end, .pc = term_at(d, end)->pc});
    }
    assign_all(g, &assignments);
    mark_condition(g, ends);
    if (condition)
        leave_if(g, condition, loop);
}

static void write_loop(Writing *g, const PlanStep *step)
{
    Decompiler *d = g->d;
    Assignments assignments = {0};
    VEC_EACH (number, &d->loops.items[term_at(d, step->term)->imm].carried) {
        const Carried *carried = &d->carried.items[*number];
        if (carried->is_needed)
            VEC_PUSH(&assignments, {variable_of(g, carried->phi), carried->first,
                                    .pc = term_at(d, step->term)->pc});
    }
    assign_all(g, &assignments);
    mark_line(g, term_at(d, step->term)->pc);
    SpvConstruct loop = spv_plain_loop(g->w);
    write_scope(g, step->arms[0], &loop);
    spv_end_loop(g->w, loop);
}

static void write_scope(Writing *g, uint32_t number, const SpvConstruct *loop)
{
    Decompiler *d = g->d;
    const PlanScope *scope = &g->plan->scopes.items[number];
    for (size_t n = scope->steps.count; n-- > 0;) {
        const PlanStep *step = &scope->steps.items[n];
        g->known = scope->known;
        if (step->kind == STEP_TERM) {
            write_step_term(g, step->term);
        } else if (step->kind == STEP_IF) {
            write_if(g, step, loop);
        } else if (step->kind == STEP_LOOP) {
            write_loop(g, step);
        } else {
            mark_condition(g, step->condition);
            if (step->condition != ALWAYS)
                leave_if(g, write_logic(g, NOT(step->condition)), loop);
            write_scope(g, step->arms[0], loop);
        }
    }
    g->known = scope->known;
    if (scope->ends_trip)
        end_trip(g, &d->loops.items[scope->ends_trip], loop);
    if (number == g->plan->last_scope)
        write_outputs(g);
}

static void allow_pointers(Words *module)
{
    enum { HEADER_WORDS = 5 };
    uint32_t *at = module->items + HEADER_WORDS;
    while ((*at & SpvOpCodeMask) != SpvOpMemoryModel)
        at += *at >> SpvWordCountShift;
    at[1] = SpvAddressingModelPhysicalStorageBuffer64;
}

Words write_module(Placing *plan)
{
    Decompiler *d = plan->d;
    SpvWriter w;
    spv_init(&w);
    Stage stage = d->launch->stage;
    w.model = stage == STAGE_COMPUTE ? SpvExecutionModelGLCompute
              : stage == STAGE_PIXEL ? SpvExecutionModelFragment
                                     : SpvExecutionModelVertex;
    Writing g = {d,
                 plan,
                 &w,
                 alloc_zeroed(plan->term_count, sizeof(Slot)),
                 alloc_zeroed(plan->term_count, sizeof(bool)),
                 alloc_zeroed(plan->term_count, sizeof(unsigned)),

                 .file = spv_string(&w, "pc")};
    declare_inputs(&g);
    spv_begin_function(&w, "main", w.void_type, NULL, 0);
    write_scope(&g, 0, NULL);
    Words module = spv_finish(&w, spv_end_function(&w, 0), d->launch->threads);
    if (g.has_pointers)
        allow_pointers(&module);
    spv_free(&w);
    free(g.slots);
    free(g.negated);
    free(g.weights);

    return module;
}
