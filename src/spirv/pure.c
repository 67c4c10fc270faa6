// Integer and logic micro-ops, and functions of them.
#include <assert.h>

#include "spirv/lower.h"

SpvId mask_number_type(Emitter *e)
{
    return spv_vector_type(e->w, e->w->u32, wave_size(e) / 32);
}

SpvId emit_type(Emitter *e, UopType type)
{
    switch (type) {
    case TYPE_BOOL: return e->w->bool_type;
    case TYPE_B32: return e->w->u32;
    case TYPE_B64: return spv_int_type(e->w, 64, false);
    case TYPE_MASK: return mask_number_type(e);
    default: return e->w->void_type;
    }
}

SpvId mask_constant(Emitter *e, uint64_t bits)
{
    SpvId low = spv_u32(e->w, bits);
    if (wave_size(e) == 32)
        return low;
    SpvId high = spv_u32(e->w, bits >> 32);
    return spv_composite(e->w, mask_number_type(e), low, high);
}

SpvId mask_from_number(Emitter *e, SpvId number)
{
    return wave_size(e) == 32 ? number : spv_op(e->w, SpvOpBitcast, mask_number_type(e), number);
}

SpvId mask_to_number(Emitter *e, SpvId mask)
{
    return wave_size(e) == 32 ? mask : spv_op(e->w, SpvOpBitcast, emit_type(e, TYPE_B64), mask);
}

SpvId compare_masks(Emitter *e, bool equal, SpvId a, SpvId b)
{
    SpvWriter *w = e->w;
    SpvId type = spv_vector_type(w, w->bool_type, wave_size(e) / 32);
    SpvId halves = spv_op(w, equal ? SpvOpIEqual : SpvOpINotEqual, type, a, b);
    if (wave_size(e) == 32)
        return halves;
    return spv_op(w, equal ? SpvOpAll : SpvOpAny, w->bool_type, halves);
}

SpvId mask_is_set(Emitter *e, SpvId mask)
{
    return compare_masks(e, false, mask, mask_constant(e, 0));
}

static SpvId lower_constant(Emitter *e, const Uop *op)
{
    switch (op->type) {
    case TYPE_BOOL: return spv_bool(e->w, op->imm);
    case TYPE_B64: return spv_u64(e->w, op->imm);
    case TYPE_MASK: return mask_constant(e, op->imm);
    default: return spv_u32(e->w, op->imm);
    }
}

// SPIR-V leaves a shift by the width or more undefined.
static SpvId shift_count(Emitter *e, const Uop *op)
{
    const Uop *count = arg_op(e, op, 1);
    uint32_t limit = op->type == TYPE_B64 ? 63 : 31;
    if (count->kind == UOP_CONST)
        return spv_u32(e->w, count->imm & limit);
    return spv_math_by(e->w, SpvOpBitwiseAnd, emit_arg(e, op, 1), limit);
}

static SpvId multiply_high_body(Emitter *e, const char *name, const void *detail)
{
    SpvWriter *w = e->w;
    bool is_signed = ((const Uop *)detail)->kind == UOP_SMULHI;
    SpvParam params[] = {{w->u32, "a", 0}, {w->u32, "b", 0}};
    spv_begin_function(w, name, w->u32, params, COUNT_OF(params));
    SpvId wide = emit_type(e, TYPE_B64);
    SpvOp widen = is_signed ? SpvOpSConvert : SpvOpUConvert;
    SpvId a = spv_op(w, widen, wide, params[0].id), b = spv_op(w, widen, wide, params[1].id);
    SpvId product = spv_op(w, SpvOpIMul, wide, a, b);
    SpvId high = spv_op(w, SpvOpShiftRightLogical, wide, product, spv_u32(w, 32));
    return spv_end_function(w, spv_op(w, SpvOpUConvert, w->u32, high));
}

static const struct {
    SpvOp on_numbers, on_bools;
    enum GLSLstd450 extended;
} spellings[UOP_KIND_COUNT] = {
    [UOP_ADD] = {.on_numbers = SpvOpIAdd},
    [UOP_SUB] = {.on_numbers = SpvOpISub},
    [UOP_MUL] = {.on_numbers = SpvOpIMul},
    [UOP_AND] = {.on_numbers = SpvOpBitwiseAnd, .on_bools = SpvOpLogicalAnd},
    [UOP_OR] = {.on_numbers = SpvOpBitwiseOr, .on_bools = SpvOpLogicalOr},
    [UOP_XOR] = {.on_numbers = SpvOpBitwiseXor, .on_bools = SpvOpLogicalNotEqual},
    [UOP_NOT] = {.on_numbers = SpvOpNot, .on_bools = SpvOpLogicalNot},
    [UOP_SHL] = {.on_numbers = SpvOpShiftLeftLogical},
    [UOP_SHR] = {.on_numbers = SpvOpShiftRightLogical},
    [UOP_SAR] = {.on_numbers = SpvOpShiftRightArithmetic},
    [UOP_UMIN] = {.extended = GLSLstd450UMin},
    [UOP_UMAX] = {.extended = GLSLstd450UMax},
    [UOP_SMIN] = {.extended = GLSLstd450SMin},
    [UOP_SMAX] = {.extended = GLSLstd450SMax},
    [UOP_POPCOUNT] = {.on_numbers = SpvOpBitCount},
    [UOP_BITREV] = {.on_numbers = SpvOpBitReverse},
    [UOP_FIND_LSB] = {.extended = GLSLstd450FindILsb},
    [UOP_FIND_MSB] = {.extended = GLSLstd450FindUMsb},
    [UOP_EQ] = {.on_numbers = SpvOpIEqual, .on_bools = SpvOpLogicalEqual},
    [UOP_NE] = {.on_numbers = SpvOpINotEqual, .on_bools = SpvOpLogicalNotEqual},
    [UOP_ULT] = {.on_numbers = SpvOpULessThan},
    [UOP_ULE] = {.on_numbers = SpvOpULessThanEqual},
    [UOP_SLT] = {.on_numbers = SpvOpSLessThan},
    [UOP_SLE] = {.on_numbers = SpvOpSLessThanEqual},
    [UOP_SELECT] = {.on_numbers = SpvOpSelect, .on_bools = SpvOpSelect},
    [UOP_LOW] = {.on_numbers = SpvOpUConvert},
};

SpvId spell(Emitter *e, UopKind kind, bool on_bools, SpvId type, const SpvId *args, unsigned count)
{
    SpvWriter *w = e->w;
    if (spellings[kind].extended) {
        SpvId operands[] = {w->glsl, spellings[kind].extended, args[0], args[count - 1]};
        return spv_op_words(w, SpvOpExtInst, type, operands, 2 + count);
    }
    SpvOp op = on_bools ? spellings[kind].on_bools : spellings[kind].on_numbers;
    assert(op != SpvOpNop);
    return spv_op_words(w, op, type, args, count);
}

// A subgroup can answer only for its own lanes.
static SpvId visible_part(Emitter *e, const Uop *op, unsigned n)
{
    const Uop *mask = arg_op(e, op, n);
    if (masks(e) != MASKS_SUBGROUP || (mask->kind == UOP_CONST && !mask->imm))
        return emit_arg(e, op, n);
    SpvId own = subgroup_lanes(e);
    return spv_op(e->w, SpvOpBitwiseAnd, mask_number_type(e), emit_arg(e, op, n), own);
}

SpvId emit_hidden_one(Emitter *e)
{
    SpvWriter *w = e->w;
    if (w->model != SpvExecutionModelGLCompute) // no other stage has this built-in
        return spv_u32(w, 1);
    SpvId groups = spv_builtin(w, SpvBuiltInNumWorkgroups, spv_vector_type(w, w->u32, 3));
    return spv_glsl(w, GLSLstd450UMin, w->u32, spv_extract(w, w->u32, groups, 0), spv_u32(w, 1));
}

static SpvId keep_bits_body(Emitter *e, const char *name, const void *detail)
{
    SpvWriter *w = e->w;
    SpvParam bits = {*(const SpvId *)detail, "bits", 0};
    spv_begin_function(w, name, bits.type, &bits, 1);
    SpvId one = emit_hidden_one(e);
    if (bits.type != w->u32)
        one = spv_op(w, SpvOpUConvert, bits.type, one);
    return spv_end_function(w, spv_op(w, SpvOpIMul, bits.type, bits.id, one));
}

// Mesa 22 takes a choice between the constants -1.0 and 0.0, or 1.0 and -0.0, for a bool's
// conversion to float, and gives the zero the wrong sign. So it isn't told that -1.0 and -0.0 are
// constants.
SpvId emit_constant(Emitter *e, UopType type, uint64_t bits)
{
    FloatFormat format = type == TYPE_B64 ? FLOAT_F64 : FLOAT_F32;
    SpvId id = emit_type(e, type),
          value = type == TYPE_B64 ? spv_u64(e->w, bits) : spv_u32(e->w, bits);
    if (e->options.lowering.floats != FLOATS_EXACT ||
        (bits != float_bits(format, -1) && bits != float_sign_bit(format)))
        return value;
    return spv_call(e->w, id,
                    helper(e, type == TYPE_B64 ? "keep_bits64" : "keep_bits", keep_bits_body, &id),
                    value);
}

SpvId choosable_arg(Emitter *e, const Uop *op, unsigned n)
{
    const Uop *arg = arg_op(e, op, n);
    bool is_number = arg->type == TYPE_B32 || arg->type == TYPE_B64;
    return arg->kind == UOP_CONST && is_number ? emit_constant(e, arg->type, arg->imm)
                                               : emit_arg(e, op, n);
}

SpvId lower_pure(Emitter *e, const Uop *op)
{
    if (op->kind == UOP_CONST)
        return lower_constant(e, op);
    if (op->kind == UOP_CALL)
        return lower_call(e, op, op->function);

    SpvWriter *w = e->w;
    SpvId args[3] = {0};
    for (unsigned n = 0; n < op->arg_count; n++)
        args[n] = op->kind == UOP_SELECT ? choosable_arg(e, op, n) : emit_arg(e, op, n);
    UopType source = arg_op(e, op, 0)->type;
    switch (op->kind) {
    case UOP_UMULHI:
    case UOP_SMULHI: {
        const char *name = op->kind == UOP_SMULHI ? "mul_hi_i32" : "mul_hi_u32";
        return spv_call(w, w->u32, helper(e, name, multiply_high_body, op), args[0], args[1]);
    }
    case UOP_SHL:
    case UOP_SHR:
    case UOP_SAR: args[1] = shift_count(e, op); break;
    case UOP_PAIR: {
        SpvId halves =
            spv_op_words(w, SpvOpCompositeConstruct, spv_vector_type(w, w->u32, 2), args, 2);
        return spv_op(w, SpvOpBitcast, emit_type(e, TYPE_B64), halves);
    }
    case UOP_HIGH:
        args[0] = spv_op(w, SpvOpBitcast, spv_vector_type(w, w->u32, 2), args[0]);
        return spv_extract(w, w->u32, args[0], 1);
    case UOP_TO_MASK: return mask_from_number(e, args[0]);
    case UOP_FROM_MASK: return mask_to_number(e, args[0]);
    case UOP_EQ:
    case UOP_NE:
        if (source != TYPE_MASK)
            break;
        args[0] = visible_part(e, op, 0);
        return compare_masks(e, op->kind == UOP_EQ, args[0], visible_part(e, op, 1));
    default: break;
    }
    return spell(e, op->kind, source == TYPE_BOOL, emit_type(e, op->type), args, op->arg_count);
}

static SpvId write_function(Emitter *e, const UopList *function)
{
    const Uop *ops = function->ops.items;
    SpvParam params[UOP_MAX_PARAMS];
    for (unsigned i = 0; i < function->param_count; i++)
        params[i] = (SpvParam){emit_type(e, ops[i].type), function->param_names[i], 0};
    spv_begin_function(e->w, function->name, emit_type(e, ops[function->result].type), params,
                       function->param_count);

    LoweringScope caller = e->state->scope;
    SpvId values[function->ops.count];
    e->state->scope = (LoweringScope){function, values};
    for (size_t i = 0; i < function->ops.count; i++)
        values[i] = i < function->param_count               ? params[i].id
                    : uop_class(ops[i].kind) == CLASS_FLOAT ? lower_float(e, &ops[i])
                                                            : lower_pure(e, &ops[i]);
    e->state->scope = caller;
    return spv_end_function(e->w, values[function->result]);
}

SpvId emit_function(Emitter *e, const UopList *function)
{
    SpvId id = (uintptr_t)map_get(&e->state->functions, (uintptr_t)function);
    if (!id) {
        id = write_function(e, function);
        map_put(&e->state->functions, (uintptr_t)function, (void *)(uintptr_t)id);
    }
    return id;
}

SpvId lower_call(Emitter *e, const Uop *op, const UopList *function)
{
    SpvId args[UOP_MAX_PARAMS];
    for (unsigned n = 0; n < op->arg_count; n++)
        args[n] = emit_arg(e, op, n);
    return spv_call_words(e->w, emit_type(e, op->type), emit_function(e, function), args,
                          op->arg_count);
}
