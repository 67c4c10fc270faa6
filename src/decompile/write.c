// A plan's scopes as ifs and loops.
#include "write.h"

enum { WEIGHT_MAX = 9 }; // of a line

static void mark_line(Writing *g, uint32_t pc)
{
    spv_do(g->w, SpvOpLine, g->file, pc + 1, 0);
}

// After the register that holds it, so that it can be found in the code.
static char *fresh_name(Writing *g, Ref ref)
{
    const LaneTerm *term = term_at(g->d, ref);
    unsigned reg = term->type == TYPE_BOOL || term->reg > SCALAR_COUNT + VGPR_COUNT ? 0 : term->reg;
    unsigned number = ++g->names[reg];
    if (!reg)
        return alloc_printf("%s%u",
                            term->type == TYPE_BOOL   ? "c"
                            : term->kind == UOP_IMAGE ? "texel"
                                                      : "t",
                            number);
    Text name = {0};
    if (reg > SCALAR_COUNT)
        vector_name(reg - 1 - SCALAR_COUNT, &name);
    else
        scalar_name(g->d->launch->program->target.arch, reg - 1, &name);
    text_printf(&name, "_%u", number);
    return text_take(&name);
}

static SpvId new_variable(Writing *g, Ref named_after, SpvId type)
{
    char *name = fresh_name(g, named_after);
    SpvId variable = spv_variable(g->w, SpvStorageClassFunction, type, name, 0);
    free(name);
    return variable;
}

static SpvId variable_of(Writing *g, Ref ref)
{
    Ref shares = g->plan->places[ref].shares;
    if (!g->values[ref].id) {
        Form form = form_of(g, ref);
        SpvId id = shares ? variable_of(g, shares) : new_variable(g, ref, form_type(g, form));
        g->values[ref] = (WrittenValue){id, form};
    }
    return g->values[ref].id;
}

static unsigned weigh(Writing *g, Ref ref)
{
    while (g->plan->places[ref].alias)
        ref = g->plan->places[ref].alias;
    return g->weights[ref];
}

static void write_step_term(Writing *g, Ref ref)
{
    const LaneTerm *term = term_at(g->d, ref);
    Placement *place = &g->plan->places[ref];
    unsigned weight = 1;
    for (unsigned n = 0; n < TERM_ARGS; n++)
        weight += weigh(g, term->args[n]);
    mark_line(g, term->pc);
    WrittenValue value = write_term(g, ref);
    if (!value.id || !place->uses)
        return;
    place->is_variable |=
        weight > WEIGHT_MAX && term->kind != UOP_IMAGE && place->first_use != UINT32_MAX;
    if (place->shares) {
        SpvId variable = variable_of(g, place->shares);
        Form form = g->values[place->shares].form;
        spv_store(g->w, variable,
                  value.form == form ? value.id
                                     : spv_op(g->w, SpvOpBitcast, form_type(g, form), value.id));
        value = g->values[place->shares];
    } else if (place->is_variable) {
        SpvId variable = new_variable(g, ref, form_vector(g, value.form, value_width(g, ref)));
        spv_store(g->w, variable, value.id);
        value.id = variable;
    } else if (place->uses > 1) {
        char *name = fresh_name(g, ref);
        spv_name(g->w, value.id, name);
        free(name);
    } else {
        g->weights[ref] = weight;
    }
    g->values[ref] = value;
}

// All are read before any is set, since one may be made from another's old value.
typedef struct {
    SpvId variable, value;
    uint32_t pc;
} Assignment;

typedef VEC(Assignment) Assignments;

static void assign_all(Writing *g, Assignments *assignments)
{
    VEC_EACH (each, assignments) {
        mark_line(g, each->pc);
        spv_store(g->w, each->variable, each->value);
    }
    VEC_FREE(assignments);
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
        SpvId variable = variable_of(g, ref);
        if (g->plan->places[from].shares != ref)
            VEC_PUSH(&assignments, {variable, write_as(g, from, g->values[ref].form),
                                    term_at(g->d, is_restated(g->d, from) ? ref : from)->pc});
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
        Ref end = carried->result && g->plan->places[carried->result].uses ? carried->last
                                                                           : carried->next;
        if (carried->is_needed && end != carried->phi)
            VEC_PUSH(&assignments, {g->carried[*number], write_as(g, end, form_of(g, carried->phi)),
                                    term_at(d, end)->pc});
    }
    assign_all(g, &assignments);
    mark_condition(g, ends);
    if (condition)
        leave_if(g, condition, loop);
}

static void write_loop(Writing *g, const PlanStep *step)
{
    Decompiler *d = g->d;
    mark_line(g, term_at(d, step->term)->pc);
    VEC_EACH (number, &d->loops.items[term_at(d, step->term)->imm].carried) {
        const Carried *carried = &d->carried.items[*number];
        if (!carried->is_needed)
            continue;
        Form form = form_of(g, carried->phi);
        g->carried[*number] = new_variable(g, carried->phi, form_type(g, form));
        spv_store(g->w, g->carried[*number], write_as(g, carried->first, form));
    }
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
                 alloc_zeroed(plan->term_count, sizeof(WrittenValue)),
                 alloc_zeroed(plan->term_count, sizeof(bool)),
                 alloc_zeroed(plan->term_count, sizeof(unsigned)),
                 alloc_zeroed(d->carried.count + 1, sizeof(SpvId)),
                 .file = spv_string(&w, "pc")};
    declare_inputs(&g);
    spv_begin_function(&w, "main", w.void_type, NULL, 0);
    write_scope(&g, 0, NULL);
    Words module = spv_finish(&w, spv_end_function(&w, 0), d->launch->threads);
    if (g.has_pointers)
        allow_pointers(&module);
    spv_free(&w);
    free(g.values);
    free(g.negated);
    free(g.weights);
    free(g.carried);
    return module;
}
