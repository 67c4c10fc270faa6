// Terms as SPIR-V values, each in the type that its use wants.
#include "write.h"

#include "spirv/lower.h"

SpvId form_type(Writing *g, Form form)
{
    switch (form) {
    case FORM_FLOAT: return spv_float_type(g->w, 32);
    case FORM_DOUBLE: return spv_float_type(g->w, 64);
    case FORM_INT: return spv_int_type(g->w, 32, true);
    case FORM_UINT64: return spv_int_type(g->w, 64, false);
    case FORM_BOOL: return g->w->bool_type;
    default: return g->w->u32;
    }
}

SpvId form_vector(Writing *g, Form form, unsigned count)
{
    return spv_vector_type(g->w, form_type(g, form), count);
}

static Form form_for(UopType type, bool is_float)
{
    return type == TYPE_BOOL  ? FORM_BOOL
           : type == TYPE_B64 ? (is_float ? FORM_DOUBLE : FORM_UINT64)
           : is_float         ? FORM_FLOAT
                              : FORM_UINT;
}

Form form_of(const Writing *g, Ref ref)
{
    const LaneTerm *term = term_at(g->d, ref);
    const Placement *place = &g->plan->places[ref];
    if (place->alias)
        return form_of(g, place->alias);
    if (g->slots[ref].id)
        return g->slots[ref].form;
    if (term->kind == TERM_PHI || term->kind == TERM_RESULT)
        return form_for(term->type, g->d->carried.items[term->imm].is_float);
    if (term->kind == UOP_PART)
        return texel_form(g, term_at(g->d, term->args[0]));
    return term->kind == UOP_LOAD ? loaded_form(g, ref) : form_for(term->type, place->is_float);
}

unsigned value_width(const Writing *g, Ref ref)
{
    const LaneTerm *term = term_at(g->d, ref);
    const ShaderResource *resource =
        &g->d->resources.items[term->kind == UOP_IMAGE ? term->resource : 0];
    if (term->kind != UOP_IMAGE || term->action == TEXEL_LEVELS)
        return 1;
    return term->action == TEXEL_SIZE                           ? shape_axes(resource->shape)
           : resource->compares && term->action != TEXEL_GATHER ? 1
                                                                : 4;
}

static WrittenValue write_constant(Writing *g, uint64_t bits, Form form)
{
    // GLSL has no literal for an infinity or a NaN.
    if (form == FORM_FLOAT && bit_field(bits, 30, 23) == 0xFF)
        form = FORM_UINT;
    uint32_t words[] = {bits, bits >> 32};
    SpvId id =
        spv_declare(g->w, SpvOpConstant, form_type(g, form), words, 1 + (form >= FORM_UINT64));
    return (WrittenValue){id, form};
}

static WrittenValue write_restated(Writing *g, Ref ref, Form wanted)
{
    const LaneTerm *term = term_at(g->d, ref);
    switch (term->kind) {
    case UOP_CONST: return write_constant(g, term->imm, wanted);
    case TERM_LOGIC: return (WrittenValue){write_logic(g, term->when), FORM_BOOL};
    case UOP_LOAD: return write_access(g, ref);
    case UOP_ADD: return write_term(g, ref);
    case TERM_STRIDE: return write_stride(g, term);
    default: return write_input(g, ref);
    }
}

SpvId write_as(Writing *g, Ref ref, Form form)
{
    Slot slot = slot_of(g, ref);
    WrittenValue value = slot.id ? (WrittenValue){read_slot(g, slot), slot.form}
                                 : write_restated(g, resolved(g->plan, ref), form);
    return value.form == form ? value.id : spv_op(g->w, SpvOpBitcast, form_type(g, form), value.id);
}

// ---- Conditions.

static SpvId write_atom(Writing *g, Ref atom, bool holds)
{
    SpvId value = write_as(g, atom, FORM_BOOL);
    bool is_negated = g->negated[atom] || term_at(g->d, atom)->kind == TERM_LIVE;
    return holds == is_negated ? spv_not(g->w, value) : value;
}

static SpvId write_diagram(Writing *g, Logic f, Map *written)
{
    SpvWriter *w = g->w;
    LogicNode node = g->d->logics.nodes.items[f];
    SpvId id = (uintptr_t)map_get(written, f);
    if (id || f <= ALWAYS)
        return id ?: spv_bool(w, f);
    if (node.low <= ALWAYS && node.high <= ALWAYS)
        return write_atom(g, node.atom, node.high);
    if (node.low > ALWAYS && node.high > ALWAYS) {
        SpvId atom = write_atom(g, node.atom, true), high = write_diagram(g, node.high, written);
        id = spv_select(w, w->bool_type, atom, high, write_diagram(g, node.low, written));
    } else {
        bool ends_low = node.low <= ALWAYS, is_or = ends_low ? node.low : node.high;
        SpvId atom = write_atom(g, node.atom, ends_low != is_or);
        id = spv_test(w, is_or ? SpvOpLogicalOr : SpvOpLogicalAnd, atom,
                      write_diagram(g, ends_low ? node.high : node.low, written));
    }
    map_put(written, f, (void *)(uintptr_t)id);
    return id;
}

SpvId write_logic(Writing *g, Logic f)
{
    Decompiler *d = g->d;
    Map written = {0};
    SpvId id = write_diagram(g, GIVEN(f, g->known), &written);
    map_free(&written, NULL);
    return id;
}

// ---- Operators.

static const struct {
    SpvOp op;
    enum GLSLstd450 extended;
} float_spellings[TERM_LOST] = {
    [UOP_FADD] = {.op = SpvOpFAdd},
    [UOP_FMUL] = {.op = SpvOpFMul},
    [TERM_FSUB] = {.op = SpvOpFSub},
    [TERM_FDIV] = {.op = SpvOpFDiv},
    [UOP_FCONVERT] = {.op = SpvOpFConvert},
    [TERM_IS_NAN] = {.op = SpvOpIsNan},
    [UOP_FMA] = {.extended = GLSLstd450Fma},
    [UOP_FMIN] = {.extended = GLSLstd450FMin},
    [UOP_FMAX] = {.extended = GLSLstd450FMax},
    [UOP_FRSQ] = {.extended = GLSLstd450InverseSqrt},
    [UOP_FSQRT] = {.extended = GLSLstd450Sqrt},
    [UOP_FEXP2] = {.extended = GLSLstd450Exp2},
    [UOP_FLOG2] = {.extended = GLSLstd450Log2},
    [UOP_FSIN] = {.extended = GLSLstd450Sin},
    [UOP_FCOS] = {.extended = GLSLstd450Cos},
    [UOP_FLDEXP] = {.extended = GLSLstd450Ldexp},
    [TERM_FRACT] = {.extended = GLSLstd450Fract},
    [TERM_CLAMP] = {.extended = GLSLstd450FClamp},
};

// `x` holds its arguments, each a scalar or each a vector.
static SpvId spell_float(Writing *g, const LaneTerm *term, SpvId type, const SpvId *x,
                         unsigned count)
{
    static const enum GLSLstd450 roundings[] = {GLSLstd450RoundEven, GLSLstd450Ceil,
                                                GLSLstd450Floor, GLSLstd450Trunc};
    static const SpvOp comparisons[] = {
        0, SpvOpFOrdLessThan,        SpvOpFOrdEqual, SpvOpFOrdLessThanEqual, SpvOpFOrdGreaterThan,
        0, SpvOpFOrdGreaterThanEqual};
    SpvWriter *w = g->w;
    if (is_sign_change(g->d, term)) {
        SpvId size = term->kind == UOP_XOR ? x[0] : spv_glsl(w, GLSLstd450FAbs, type, x[0]);
        return term->kind == UOP_AND ? size : spv_op(w, SpvOpFNegate, type, size);
    }
    SpvOp op = term->kind == UOP_FCMP     ? comparisons[term->imm]
               : term->kind == UOP_TO_INT ? (term->imm ? SpvOpConvertFToS : SpvOpConvertFToU)
                                          : float_spellings[term->kind].op;
    SpvId operands[] = {w->glsl,
                        term->kind == UOP_FROUND ? roundings[term->action]
                                                 : float_spellings[term->kind].extended,
                        x[0], x[1], x[2]};
    return op ? spv_op_words(w, op, type, x, count)
              : spv_op_words(w, SpvOpExtInst, type, operands, 2 + count);
}

static WrittenValue write_float(Writing *g, const LaneTerm *term)
{
    Form form =
        term->kind == UOP_TO_INT ? (term->imm ? FORM_INT : FORM_UINT) : form_for(term->type, true);
    SpvId x[3] = {0};
    unsigned count = 0;
    for (; term->args[count] && !(count && is_sign_change(g->d, term)); count++)
        x[count] = write_as(g, term->args[count],
                            term->kind == UOP_FLDEXP && count
                                ? FORM_INT
                                : form_for(term_at(g->d, term->args[count])->type, true));
    return (WrittenValue){spell_float(g, term, form_type(g, form), x, count), form};
}

static bool is_splat(const Ref *refs, unsigned count)
{
    return !memcmp(refs, refs + 1, (count - 1) * sizeof *refs);
}

SpvId write_vector_operation(Writing *g, const TermVector *vector)
{
    const LaneTerm *term = term_at(g->d, vector->last);
    SpvId type = form_vector(g, FORM_FLOAT, vector->count), x[3] = {0};
    for (int side = 1; side >= 0 && term->kind == UOP_FMUL; side--) {
        if (!is_splat(vector->operands[side], vector->count))
            continue;
        x[0] = write_vector(g, vector->operands[!side], vector->count, FORM_FLOAT);
        return spv_op(g->w, SpvOpVectorTimesScalar, type, x[0],
                      write_as(g, vector->operands[side][0], FORM_FLOAT));
    }
    unsigned count = 0;
    for (; term->args[count] && !(count && is_sign_change(g->d, term)); count++)
        x[count] = write_vector(g, vector->operands[count], vector->count, FORM_FLOAT);
    if (term->kind == UOP_SELECT)
        return spv_select(g->w, type, write_logic(g, g->plan->places[vector->last].condition), x[0],
                          x[1]);
    return spell_float(g, term, type, x, count);
}

static WrittenValue write_dot(Writing *g, const TermVector *dot)
{
    SpvId a = write_vector(g, dot->operands[0], dot->count, FORM_FLOAT);
    bool is_square = !memcmp(dot->operands[0], dot->operands[1], sizeof *dot->operands);
    SpvId b = is_square ? a : write_vector(g, dot->operands[1], dot->count, FORM_FLOAT);
    return (WrittenValue){spv_op(g->w, SpvOpDot, form_type(g, FORM_FLOAT), a, b), FORM_FLOAT};
}

static WrittenValue write_comparison(Writing *g, Ref ref, Form form)
{
    const LaneTerm *term = term_at(g->d, ref);
    const Placement *place = &g->plan->places[ref];
    bool negates = g->negated[ref] = place->votes[WANT_NEGATED] > place->votes[WANT_ANY];
    bool swaps = term_at(g->d, term->args[0])->kind == UOP_CONST;
    static const SpvOp ops[][2][2] = {
        {{SpvOpULessThan, SpvOpUGreaterThan}, {SpvOpUGreaterThanEqual, SpvOpULessThanEqual}},
        {{SpvOpSLessThan, SpvOpSGreaterThan}, {SpvOpSGreaterThanEqual, SpvOpSLessThanEqual}},
        {{SpvOpIEqual, SpvOpIEqual}, {SpvOpINotEqual, SpvOpINotEqual}},
    };
    SpvOp op = ops[term->kind == UOP_EQ ? 2 : term->kind == UOP_SLT][negates][swaps];
    SpvId a = write_as(g, term->args[swaps], form);
    return (WrittenValue){spv_test(g->w, op, a, write_as(g, term->args[!swaps], form)), FORM_BOOL};
}

static WrittenValue write_wide(Writing *g, const LaneTerm *term)
{
    SpvWriter *w = g->w;
    SpvId wide = form_type(g, FORM_UINT64), x;
    if (term->kind == UOP_PAIR) {
        x = term_equals(g->d, term->args[1], 0)
                ? spv_op(w, SpvOpUConvert, wide, write_as(g, term->args[0], FORM_UINT))
                : spv_op(w, SpvOpBitcast, wide, write_vector(g, term->args, 2, FORM_UINT));
        return (WrittenValue){x, FORM_UINT64};
    }
    if (term->kind == UOP_LOW || term->kind == UOP_HIGH) {
        x = write_as(g, term->args[0], FORM_UINT64);
    } else {
        bool is_signed = term->kind == UOP_SMULHI;
        SpvId type = spv_int_type(w, 64, is_signed), factors[2];
        for (int n = 0; n < 2; n++)
            factors[n] = spv_op(w, is_signed ? SpvOpSConvert : SpvOpUConvert, type,
                                write_as(g, term->args[n], is_signed ? FORM_INT : FORM_UINT));
        x = spv_op(w, SpvOpIMul, wide, factors[0], factors[1]);
    }
    if (term->kind != UOP_LOW)
        x = spv_op(w, SpvOpShiftRightLogical, wide, x, spv_u32(w, 32));
    return (WrittenValue){spv_op(w, SpvOpUConvert, w->u32, x), FORM_UINT};
}

// Signed where the operation is, or its first operand already was.
static Form integer_form(const Writing *g, const LaneTerm *term)
{
    if (term_at(g->d, term->args[0])->type == TYPE_B64)
        return FORM_UINT64;
    if (term->kind == UOP_SAR || term->kind == UOP_SMIN || term->kind == UOP_SMAX ||
        term->kind == UOP_SLT)
        return FORM_INT;
    bool is_either = (term->kind >= UOP_ADD && term->kind <= UOP_MUL) || term->kind == UOP_EQ;
    return is_either && form_of(g, term->args[0]) == FORM_INT ? FORM_INT : FORM_UINT;
}

static WrittenValue write_integer(Writing *g, Ref ref)
{
    const LaneTerm *term = term_at(g->d, ref);
    Form form = integer_form(g, term);
    if (term->type == TYPE_BOOL)
        return write_comparison(g, ref, form);
    SpvId x[2] = {write_as(g, term->args[0], form)}, type = form_type(g, form);
    uint64_t k;
    if (term->kind == UOP_ADD && form != FORM_UINT64 && term_is_constant(g->d, term->args[1], &k) &&
        k > UINT32_MAX - UINT16_MAX)
        return (WrittenValue){spv_op(g->w, SpvOpISub, type, x[0], write_constant(g, -k, form).id),
                              form};
    bool shifts = term->kind >= UOP_SHL && term->kind <= UOP_SAR && form != FORM_INT;
    if (term->args[1])
        x[1] = write_as(g, term->args[1], shifts ? FORM_UINT : form);
    return (WrittenValue){spell(&(Emitter){.w = g->w}, term->kind, false, type, x, 1 + !!x[1]),
                          form};
}

WrittenValue write_term(Writing *g, Ref ref)
{
    SpvWriter *w = g->w;
    const LaneTerm *term = term_at(g->d, ref);
    Form form = form_of(g, ref);
    SpvId x;
    switch (term->kind) {
    case UOP_SELECT: {
        SpvId condition = write_logic(g, g->plan->places[ref].condition);
        x = write_as(g, term->args[0], form);
        return (WrittenValue){
            spv_select(w, form_type(g, form), condition, x, write_as(g, term->args[1], form)),
            form};
    }
    case UOP_LOAD:
    case UOP_STORE:
    case UOP_ATOMIC: return write_access(g, ref);
    case UOP_IMAGE: return write_image(g, term);
    case UOP_BALLOT:
    case UOP_SHUFFLE:
    case UOP_BARRIER:
    case TERM_WAVE_BARRIER:
    case TERM_ANY ... TERM_FIRST: return write_across_lanes(g, ref);
    case UOP_PAIR ... UOP_HIGH:
    case UOP_UMULHI:
    case UOP_SMULHI: return write_wide(g, term);
    case UOP_FROM_INT:
        form = form_for(term->type, true);
        x = write_as(g, term->args[0], term->imm ? FORM_INT : FORM_UINT);
        return (WrittenValue){
            spv_op(w, term->imm ? SpvOpConvertSToF : SpvOpConvertUToF, form_type(g, form), x),
            form};
    case TERM_FROM_HALF:
        x = write_as(g, term->args[0], FORM_UINT);
        x = spv_glsl(w, GLSLstd450UnpackHalf2x16, form_vector(g, FORM_FLOAT, 2), x);
        return (WrittenValue){spv_extract(w, form_type(g, FORM_FLOAT), x, term->imm), FORM_FLOAT};
    case TERM_HALVES:
        x = write_vector(g, term->args, 2, FORM_FLOAT);
        return (WrittenValue){spv_glsl(w, GLSLstd450PackHalf2x16, w->u32, x), FORM_UINT};
    default: break;
    }
    if (g->plan->places[ref].dot)
        return write_dot(g, &g->plan->vectors.items[g->plan->places[ref].dot]);
    if (term->kind >= UOP_FADD)
        return write_float(g, term);
    return is_sign_change(g->d, term) && form == FORM_FLOAT ? write_float(g, term)
                                                            : write_integer(g, ref);
}
