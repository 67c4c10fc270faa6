// A stage's inputs and outputs, and the user SGPRs as push constants.
#include "flow/names.h"
#include "write.h"

typedef struct {
    unsigned count;
    int weights; // the VGPR of i, or -1 if it's flat
} AttributeUse;

static void decorate_interpolation(Writing *g, SpvId variable, int weights)
{
    const char *name = weights < 0 ? "" : entry_vgpr_name(g->d->launch, weights) ?: "";
    if (weights < 0)
        spv_decorate(g->w, variable, SpvDecorationFlat);
    else if (*name ? !ends_with(name, "_i") : weights % 2)
        refuse(g->d, "it interpolates with weights of its own");
    if (starts_with(name, "linear"))
        spv_decorate(g->w, variable, SpvDecorationNoPerspective);
    if (strstr(name, "centroid"))
        spv_decorate(g->w, variable, SpvDecorationCentroid);
    if (strstr(name, "sample"))
        spv_decorate(g->w, variable, SpvDecorationSample);
}

static unsigned channel_number(const LaneTerm *term)
{
    return term->kind == TERM_ATTRIBUTE ? term->imm : term->imm / 3;
}

static void declare_attributes(Writing *g)
{
    AttributeUse uses[ATTRIBUTE_COUNT] = {0};
    Slot variables[ATTRIBUTE_COUNT] = {0};
    for (Ref ref = 1; ref < g->plan->term_count; ref++) {
        const LaneTerm *term = term_at(g->d, ref);
        if (!g->plan->places[ref].uses ||
            (term->kind != TERM_ATTRIBUTE && term->kind != TERM_PARAMETER))
            continue;
        AttributeUse *use = &uses[channel_number(term) / 4];
        int weights = term->kind == TERM_ATTRIBUTE ? (int)term->resource : -1;
        if (use->count && use->weights != weights)
            refuse(g->d, "it interpolates one attribute in two ways");
        *use = (AttributeUse){MAX(use->count, MAX(channel_number(term) % 4 + 1, 2U)), weights};
    }
    for (unsigned n = 0; n < ATTRIBUTE_COUNT; n++) {
        if (!uses[n].count)
            continue;
        char *name = alloc_printf("attr%u", n);
        SpvId variable = spv_variable(g->w, SpvStorageClassInput,
                                      form_vector(g, FORM_FLOAT, uses[n].count), name, 0);
        free(name);
        spv_decorate(g->w, variable, SpvDecorationLocation, n);
        decorate_interpolation(g, variable, uses[n].weights);
        g->locations = n + 1;
        variables[n] = (Slot){variable, FORM_FLOAT, uses[n].count, .is_variable = true};
        g->d->weights[n] = MAX(uses[n].weights, 0);
    }
    for (Ref ref = 1; ref < g->plan->term_count; ref++) {
        const LaneTerm *term = term_at(g->d, ref);
        if (term->kind == TERM_ATTRIBUTE || term->kind == TERM_PARAMETER) {
            g->slots[ref] = variables[channel_number(term) / 4];
            g->slots[ref].channel = channel_number(term) % 4;
        }
    }
}

static void declare_vgpr(Writing *g, Ref ref)
{
    char *name = alloc_printf("v%u", (unsigned)term_at(g->d, ref)->imm);
    SpvId variable =
        spv_variable(g->w, SpvStorageClassInput, form_type(g, form_of(g, ref)), name, 0);
    free(name);
    spv_decorate(g->w, spv_remember(g->w, "input", ref, variable), SpvDecorationLocation,
                 g->locations++);
    if (g->w->model == SpvExecutionModelFragment && form_of(g, ref) != FORM_FLOAT)
        spv_decorate(g->w, variable, SpvDecorationFlat);
}

static void declare_sgprs(Writing *g, const Ref by_number[SGPR_COUNT])
{
    SpvWriter *w = g->w;
    SpvId types[SGPR_COUNT];
    unsigned numbers[SGPR_COUNT], count = 0;
    for (unsigned reg = 0; reg < SGPR_COUNT; reg++) {
        if (!by_number[reg])
            continue;
        types[count] = form_type(g, form_of(g, by_number[reg]));
        numbers[count] = reg;
        spv_remember(w, "input", by_number[reg], ++count);
    }
    if (!count)
        return;
    SpvId block = spv_declare_unique(w, SpvOpTypeStruct, types, count);
    spv_name(w, block, "UserData");
    spv_decorate(w, block, SpvDecorationBlock);
    for (unsigned n = 0; n < count; n++) {
        char *name = alloc_printf("s%u", numbers[n]);
        spv_member_name(w, block, n, name);
        spv_decorate_member(w, block, n, SpvDecorationOffset, 4 * n);
        free(name);
    }
    g->push = spv_variable(w, SpvStorageClassPushConstant, block, NAMELESS, 0);
}

void declare_inputs(Writing *g)
{
    declare_attributes(g);
    Ref sgprs[SGPR_COUNT] = {0};
    for (Ref ref = 1; ref < g->plan->term_count; ref++) {
        const LaneTerm *term = term_at(g->d, ref);
        if (g->plan->places[ref].uses && term->kind == TERM_VGPR)
            declare_vgpr(g, ref);
        if (g->plan->places[ref].uses && term->kind == TERM_SGPR)
            sgprs[term->imm] = ref;
    }
    declare_sgprs(g, sgprs);
}

static WrittenValue write_built_in(Writing *g, SpvBuiltIn which, unsigned component)
{
    bool is_index = which == SpvBuiltInVertexIndex || which == SpvBuiltInInstanceIndex;
    Form form = which == SpvBuiltInFragCoord ? FORM_FLOAT : is_index ? FORM_INT : FORM_UINT;
    unsigned count = which == SpvBuiltInFragCoord                ? 4
                     : is_index || which == SpvBuiltInSubgroupId ? 1
                                                                 : 3;
    SpvId value = spv_builtin(g->w, which, form_vector(g, form, count));
    return (WrittenValue){
        count == 1 ? value : spv_extract(g->w, form_type(g, form), value, component), form};
}

// TERM_LIVE is written as its opposite.
WrittenValue write_input(Writing *g, Ref ref)
{
    SpvWriter *w = g->w;
    const LaneTerm *term = term_at(g->d, ref);
    Form form = form_of(g, ref);
    switch (term->kind) {
    case TERM_PRESENT: return (WrittenValue){spv_bool(w, true), FORM_BOOL};
    case TERM_LIVE:
        return (WrittenValue){spv_builtin(w, SpvBuiltInHelperInvocation, w->bool_type), FORM_BOOL};
    case UOP_LANE:
        return (WrittenValue){spv_builtin(w, SpvBuiltInSubgroupLocalInvocationId, w->u32),
                              FORM_UINT};
    case TERM_BUILT_IN: return write_built_in(g, term->imm / 4, term->imm % 4);
    case TERM_VGPR:
        return (WrittenValue){spv_load(w, form_type(g, form), spv_recall(w, "input", ref)), form};
    default: break;
    }
    SpvId type = form_type(g, form), member = spv_u32(w, spv_recall(w, "input", ref) - 1);
    SpvId pointer = spv_pointer_type(w, SpvStorageClassPushConstant, type);
    return (WrittenValue){spv_load(w, type, spv_op(w, SpvOpAccessChain, pointer, g->push, member)),
                          form};
}

static void write_output(Writing *g, const PlanOutput *output, uint32_t *spare_location)
{
    SpvWriter *w = g->w;
    unsigned target = output->target, count = target == EXPORT_POS0 ? 4 : output->count;
    Form form = output->is_raw ? FORM_UINT : FORM_FLOAT;
    if (target == EXPORT_MRTZ && (count > 1 || output->is_raw))
        refuse(g->d, "it exports stencil or coverage");
    Text name = {0};
    export_target_name(target, &name);
    SpvId variable =
        spv_variable(w, SpvStorageClassOutput, form_vector(g, form, count), name.chars, 0);
    text_free(&name);
    if (target == EXPORT_POS0 || target == EXPORT_MRTZ)
        spv_decorate(w, variable, SpvDecorationBuiltIn,
                     target == EXPORT_POS0 ? SpvBuiltInPosition : SpvBuiltInFragDepth);
    else
        spv_decorate(w, variable, SpvDecorationLocation,
                     target < EXPORT_MRTZ      ? target
                     : target >= EXPORT_PARAM0 ? target - EXPORT_PARAM0
                                               : (*spare_location)++);
    spv_do(w, SpvOpLine, g->file, g->d->export_pcs[target] + 1, 0);
    spv_store(w, variable, write_vector(g, output->channels, count, form));
}

void write_outputs(Writing *g)
{
    uint32_t spare_location = 0;
    VEC_EACH (output, &g->plan->outputs)
        spare_location = output->target >= EXPORT_PARAM0 ? output->target - EXPORT_PARAM0 + 1 : 0;
    VEC_EACH (output, &g->plan->outputs)
        write_output(g, output, &spare_location);
}
