// FLOAT micro-ops: a call to the exact function, or the device's own operation.
#include <math.h>

#include "spirv/lower.h"

static void ask_for_controls(Emitter *e, unsigned width)
{
    static const struct {
        FloatControl control;
        SpvCapability capability;
        SpvExecutionMode mode;
    } controls[] = {
        {CONTROL_KEEP_SPECIALS, SpvCapabilitySignedZeroInfNanPreserve,
         SpvExecutionModeSignedZeroInfNanPreserve},
        {CONTROL_KEEP_DENORMALS, SpvCapabilityDenormPreserve, SpvExecutionModeDenormPreserve},
        {CONTROL_ROUND_EVEN, SpvCapabilityRoundingModeRTE, SpvExecutionModeRoundingModeRTE},
    };
    unsigned offered = width == 64 ? e->options.facts.controls64 : e->options.facts.controls32;
    for (size_t i = 0; i < COUNT_OF(controls); i++)
        if (offered & controls[i].control) {
            spv_capability(e->w, controls[i].capability);
            spv_execution_mode(e->w, controls[i].mode, width);
        }
}

// An f16 is worked on as an f32.
static SpvId working_type(Emitter *e, FloatFormat format)
{
    unsigned width = format == FLOAT_F64 ? 64 : 32;
    if (e->options.lowering.floats == FLOATS_EXACT)
        ask_for_controls(e, width);
    return spv_float_type(e->w, width);
}

static SpvId from_bits(Emitter *e, FloatFormat format, SpvId bits)
{
    SpvWriter *w = e->w;
    SpvId type = working_type(e, format);
    if (format != FLOAT_F16)
        return spv_op(w, SpvOpBitcast, type, bits);
    SpvId both = spv_glsl(w, GLSLstd450UnpackHalf2x16, spv_vector_type(w, type, 2), bits);
    return spv_extract(w, type, both, 0);
}

static SpvId to_bits(Emitter *e, FloatFormat format, SpvId value)
{
    SpvWriter *w = e->w;
    if (format != FLOAT_F16)
        return spv_op(w, SpvOpBitcast, emit_type(e, float_type(format)), value);
    SpvId pair_type = spv_vector_type(w, working_type(e, format), 2);
    SpvId both = spv_op(w, SpvOpCompositeConstruct, pair_type, value, spv_f32(w, 0));
    return spv_glsl(w, GLSLstd450PackHalf2x16, w->u32, both);
}

static SpvId float_constant(Emitter *e, FloatFormat format, double value)
{
    if (format != FLOAT_F64)
        return spv_f32(e->w, (float)value);
    uint64_t bits = f64_bits(value);
    return spv_declare(e->w, SpvOpConstant, working_type(e, format), SPV_WORDS(bits, bits >> 32));
}

static SpvId compare(SpvWriter *w, unsigned relations, SpvId a, SpvId b)
{
    static const SpvOp ops[] = {
        [REL_LESS] = SpvOpFOrdLessThan,
        [REL_EQUAL] = SpvOpFOrdEqual,
        [REL_LESS | REL_EQUAL] = SpvOpFOrdLessThanEqual,
        [REL_GREATER] = SpvOpFOrdGreaterThan,
        [REL_LESS | REL_GREATER] = SpvOpFOrdNotEqual,
        [REL_GREATER | REL_EQUAL] = SpvOpFOrdGreaterThanEqual,
    };
    enum { ORDERED = REL_LESS | REL_EQUAL | REL_GREATER };
    // GLSL has no unordered comparisons, only the negations of ordered ones.
    if (relations & REL_UNORDERED)
        return spv_not(w, compare(w, ~relations & ORDERED, a, b));
    if (relations == ORDERED) {
        SpvId a_is_number = spv_test(w, SpvOpFOrdEqual, a, a);
        return spv_both(w, a_is_number, spv_test(w, SpvOpFOrdEqual, b, b));
    }
    return relations ? spv_test(w, ops[relations], a, b) : spv_bool(w, false);
}

static SpvId as_signed(SpvWriter *w, SpvId value)
{
    return spv_op(w, SpvOpBitcast, spv_int_type(w, 32, true), value);
}

// `x` holds the sources as floats, but for an integer one.
static SpvId arithmetic(Emitter *e, const Uop *op, const SpvId *x)
{
    static const enum GLSLstd450 extended[UOP_KIND_COUNT] = {
        [UOP_FMA] = GLSLstd450Fma,    [UOP_FMIN] = GLSLstd450FMin,
        [UOP_FMAX] = GLSLstd450FMax,  [UOP_FRSQ] = GLSLstd450InverseSqrt,
        [UOP_FSQRT] = GLSLstd450Sqrt, [UOP_FEXP2] = GLSLstd450Exp2,
        [UOP_FLOG2] = GLSLstd450Log2, [UOP_FSIN] = GLSLstd450Sin,
        [UOP_FCOS] = GLSLstd450Cos,
    };
    static const enum GLSLstd450 roundings[] = {GLSLstd450RoundEven, GLSLstd450Ceil,
                                                GLSLstd450Floor, GLSLstd450Trunc};
    SpvWriter *w = e->w;
    FloatFormat format = op->mode.format;
    SpvId type = working_type(e, format), first = x[0];
    switch (op->kind) {
    case UOP_FADD: return spv_op(w, SpvOpFAdd, type, x[0], x[1]);
    case UOP_FMUL: return spv_op(w, SpvOpFMul, type, x[0], x[1]);
    case UOP_FMAD: return spv_op(w, SpvOpFAdd, type, spv_op(w, SpvOpFMul, type, x[0], x[1]), x[2]);
    case UOP_FROUND: return spv_glsl(w, roundings[op->mode.round], type, x[0]);
    case UOP_FLDEXP: return spv_glsl(w, GLSLstd450Ldexp, type, x[0], as_signed(w, x[1]));
    case UOP_FRCP: return spv_op(w, SpvOpFDiv, type, float_constant(e, format, 1), x[0]);
    case UOP_FCONVERT:
        return type == working_type(e, op->imm) ? x[0] : spv_op(w, SpvOpFConvert, type, x[0]);
    case UOP_FROM_INT:
        return op->imm ? spv_op(w, SpvOpConvertSToF, type, as_signed(w, x[0]))
                       : spv_op(w, SpvOpConvertUToF, type, x[0]);
    case UOP_FSIN:
    case UOP_FCOS:
        first = spv_op(w, SpvOpFMul, type, x[0], float_constant(e, format, 2 * M_PI));
        break;
    default: break;
    }
    SpvId operands[] = {w->glsl, extended[op->kind], first, x[1], x[2]};
    return spv_op_words(w, SpvOpExtInst, type, operands, 2 + op->arg_count);
}

static SpvId to_integer(SpvWriter *w, bool is_signed, SpvId x)
{
    if (!is_signed)
        return spv_op(w, SpvOpConvertFToU, w->u32, x);
    SpvId whole = spv_op(w, SpvOpConvertFToS, spv_int_type(w, 32, true), x);
    return spv_op(w, SpvOpBitcast, w->u32, whole);
}

// Mesa 22's lavapipe gets RoundEven and Trunc wrong for doubles, and at some widths for floats too.
// Its Floor is right. `variant` is the op's mode.
static Value round_by_floor(UopList *function, uint32_t variant)
{
    FloatMode mode = {.bits = variant};
    bool to_even = mode.round == ROUND_EVEN;
    function_name(function, "%s_%s", mode.format == FLOAT_F64 ? "double" : "float",
                  to_even ? "round_even" : "trunc");
    Value x = function_param(function, float_type(mode.format), "x");
    uint64_t sign = float_sign_bit(mode.format), half = float_bits(mode.format, 0.5);
    FloatMode down = mode;
    down.round = ROUND_DOWN;
    Value magnitude = band(x, sign - 1), whole = float_op(UOP_FROUND, down, magnitude);
    if (to_even) {
        Value fraction = f_add(mode, magnitude, bor(whole, sign)),
              halved = f_mul(mode, whole, half);
        Value is_odd = f_cmp(mode, REL_GREATER, halved, float_op(UOP_FROUND, down, halved));
        Value goes_up = bor(f_cmp(mode, REL_GREATER, fraction, half),
                            band(is_odd, f_cmp(mode, REL_EQUAL, fraction, half)));
        whole = pick(goes_up, f_add(mode, whole, float_bits(mode.format, 1)), whole);
    }
    return bor(whole, band(x, sign));
}

SpvId lower_float(Emitter *e, const Uop *op)
{
    if (op->mode.native && op->kind == UOP_FROUND &&
        (op->mode.round == ROUND_EVEN || op->mode.round == ROUND_ZERO))
        return lower_call(e, op, uop_function(round_by_floor, op->mode.bits));
    if (!op->mode.native && e->options.lowering.floats == FLOATS_EXACT)
        return lower_call(e, op, float_exact_function(op, e->options.facts.floats));

    FloatFormat source = op->kind == UOP_FCONVERT ? op->imm : op->mode.format;
    SpvId x[3] = {0};
    for (unsigned n = 0; n < op->arg_count; n++) {
        bool is_integer = op->kind == UOP_FROM_INT || (op->kind == UOP_FLDEXP && n == 1);
        x[n] = is_integer ? emit_arg(e, op, n) : from_bits(e, source, emit_arg(e, op, n));
    }
    if (op->kind == UOP_FCMP)
        return compare(e->w, op->imm, x[0], x[1]);
    if (op->kind == UOP_TO_INT)
        return to_integer(e->w, op->imm, x[0]);
    SpvId result = arithmetic(e, op, x);
    if (op->mode.native && (op->kind == UOP_FADD || op->kind == UOP_FMUL || op->kind == UOP_FMA))
        spv_decorate(e->w, result, SpvDecorationNoContraction);
    return to_bits(e, op->mode.format, result);
}
