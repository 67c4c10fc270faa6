// Decodes the instructions that work on each component alone.
#include <spirv/unified1/AMD_gcn_shader.h>
#include <spirv/unified1/AMD_shader_trinary_minmax.h>

#include "decoder.h"

// The rule's variant counts its operands.
RULE(each)
{
    DecodedValue operands[MOST_OPERANDS];
    unsigned forbidden = rule->variant <= 2 ? forbidden_wraps(d) : 0;
    for (unsigned n = 0; n < rule->variant; n++)
        operands[n] = value_at(d, n);
    for (uint32_t i = 0; i < d->type->scalars && !d->failed; i++) {
        RowRef in[MOST_OPERANDS] = {0};
        for (unsigned n = 0; n < rule->variant; n++)
            in[n] = part_of(d, operands[n], i);
        RowRef result = emit_operation(d, rule->operation, d->type->bits, rule->variant, in);
        give_row(
            d, remarked_if(d, result,
                           emit_wraps(d, rule->operation, in[0], in[rule->variant > 1], forbidden),
                           REMARK_WRAP));
    }
}

RULE(signed_remainder)
{
    each(d, rule);
    for (uint32_t i = 0; i < d->made.count; i++) {
        RowRef signs =
            APPLY(d, DO_OR, part_of(d, value_at(d, 0), i), part_of(d, value_at(d, 1), i));
        d->made.items[i] =
            remarked_if(d, d->made.items[i], APPLY(d, DO_SLT, signs, WORD(d, 0)), REMARK_REMAINDER);
    }
}

RULE(float_clamp)
{
    each(d, rule);
    for (uint32_t i = 0; i < d->made.count; i++) {
        RowRef least = part_of(d, value_at(d, 1), i), most = part_of(d, value_at(d, 2), i);
        uint64_t low, high;
        if (!known_value(d, least, &low) || !known_value(d, most, &high) ||
            value_of_width(low, least.bits) > value_of_width(high, most.bits))
            d->made.items[i] = remarked_if(d, d->made.items[i], APPLY(d, DO_FGT, least, most),
                                           REMARK_CROSSED_BOUNDS);
    }
}

RULE(change_sign)
{
    bool flushes = d->program->denormals[float_format_of(d->type->bits)] == DENORMALS_FLUSHED;
    for (uint32_t i = 0; i < components_of(d, d->type); i++) {
        RowRef x = part_of(d, value_at(d, 0), i);
        give_row(d, APPLY(d, rule->operation, flushes ? APPLY(d, DO_FCONVERT, x) : x));
    }
}

RULE(scale)
{
    for (uint32_t i = 0; i < components_of(d, d->type); i++)
        give_row(d, APPLY(d, DO_LDEXP, part_of(d, value_at(d, 0), i),
                          APPLY_TO(d, 64, DO_SIGN_EXTEND, part_of(d, value_at(d, 1), i))));
}

// The operation is the minimum or maximum. A median's variant is the other of those.
RULE(of_three)
{
    for (uint32_t i = 0; i < components_of(d, d->type); i++) {
        RowRef a = part_of(d, value_at(d, 0), i), b = part_of(d, value_at(d, 1), i);
        RowRef c = part_of(d, value_at(d, 2), i), best = APPLY(d, rule->operation, a, b);
        give_row(d, rule->variant
                        ? APPLY(d, rule->variant, best,
                                APPLY(d, rule->operation, APPLY(d, rule->variant, a, b), c))
                        : APPLY(d, rule->operation, best, c));
    }
}

// The operation gives a struct's first member, and the variant its second.
RULE(with_carry)
{
    DecodedValue a = value_at(d, 0), b = value_at(d, 1);
    for (uint32_t i = 0; i < components_of(d, a.type); i++)
        give_row(d, APPLY(d, rule->operation, part_of(d, a, i), part_of(d, b, i)));
    for (uint32_t i = 0; i < components_of(d, a.type); i++) {
        RowRef left = rule->operation == DO_ADD ? d->made.items[i] : part_of(d, a, i);
        give_row(d, APPLY_TO(d, left.bits, rule->variant, left, part_of(d, b, i)));
    }
}

// Likewise, but the second part goes through a pointer if there is one.
RULE(take_apart)
{
    DecodedValue x = value_at(d, 0);
    bool stores = d->count > 1;
    const DecodedType *second = stores ? pointee_of(d, value_at(d, 1).type)
                                : d->type->members && d->type->length == 2
                                    ? d->type->members[1].type
                                    : d->type;
    RowRef parts[4];
    uint32_t count = components_of(d, x.type);
    for (uint32_t i = 0; i < count; i++) {
        give_row(d, APPLY(d, rule->operation, part_of(d, x, i)));
        parts[i] = APPLY_TO(d, second->bits, rule->variant, part_of(d, x, i));
    }
    if (stores)
        emit_store(d, value_at(d, 1), parts, count);
    else
        VEC_APPEND(&d->made, parts, count);
}

RULE(select_each)
{
    DecodedValue condition = value_at(d, 0), chosen = value_at(d, 1), other = value_at(d, 2);
    for (uint32_t i = 0; i < d->type->scalars && !d->failed; i++)
        give_row(d, APPLY_TO(d, part_of(d, chosen, i).bits, DO_SELECT, part_of(d, condition, i),
                             part_of(d, chosen, i), part_of(d, other, i)));
    d->result = chosen;
}

RULE(read_clock)
{
    RowRef time = emit_result(d, (RowOp){.run = rows_clock}, 64, NULL);
    for (uint32_t i = 0; i < components_of(d, d->type); i++)
        give_row(d, APPLY_TO(d, d->type->bits, DO_PART, time, WORD(d, 32 * (uint64_t)i)));
}

#define TRINARY(name) EXTENDED(SET_TRINARY, AMD_shader_trinary_minmax##name##AMD)

const DecodeRule arithmetic_rules[] = {
    {SpvOpSNegate, each, DO_NEGATE, 1},
    {SpvOpNot, each, DO_NOT, 1},
    {SpvOpLogicalNot, each, DO_NOT, 1},
    {SpvOpBitReverse, each, DO_REVERSE, 1},
    {SpvOpBitCount, each, DO_COUNT, 1},
    {SpvOpUConvert, each, DO_COPY, 1},
    {SpvOpSConvert, each, DO_SIGN_EXTEND, 1},
    {SpvOpFConvert, each, DO_FCONVERT, 1},
    {SpvOpConvertFToU, each, DO_TO_UNSIGNED, 1},
    {SpvOpConvertFToS, each, DO_TO_SIGNED, 1},
    {SpvOpConvertUToF, each, DO_FROM_UNSIGNED, 1},
    {SpvOpConvertSToF, each, DO_FROM_SIGNED, 1},
    {SpvOpConvertUToPtr, each, DO_COPY, 1},
    {SpvOpConvertPtrToU, each, DO_COPY, 1},
    {SpvOpQuantizeToF16, each, DO_QUANTIZE, 1},
    {SpvOpIsNan, each, DO_IS_NAN, 1},
    {SpvOpIsInf, each, DO_IS_INFINITE, 1},
    {SpvOpIAdd, each, DO_ADD, 2},
    {SpvOpISub, each, DO_SUB, 2},
    {SpvOpIMul, each, DO_MUL, 2},
    {SpvOpUDiv, each, DO_UDIV, 2},
    {SpvOpSDiv, each, DO_SDIV, 2},
    {SpvOpUMod, each, DO_UMOD, 2},
    {SpvOpSRem, signed_remainder, DO_SREM, 2},
    {SpvOpSMod, signed_remainder, DO_SMOD, 2},
    {SpvOpShiftLeftLogical, each, DO_SHL, 2},
    {SpvOpShiftRightLogical, each, DO_SHR, 2},
    {SpvOpShiftRightArithmetic, each, DO_SAR, 2},
    {SpvOpBitwiseAnd, each, DO_AND, 2},
    {SpvOpBitwiseOr, each, DO_OR, 2},
    {SpvOpBitwiseXor, each, DO_XOR, 2},
    {SpvOpLogicalAnd, each, DO_AND, 2},
    {SpvOpLogicalOr, each, DO_OR, 2},
    {SpvOpLogicalEqual, each, DO_EQ, 2},
    {SpvOpLogicalNotEqual, each, DO_NE, 2},
    {SpvOpPtrEqual, each, DO_EQ, 2},
    {SpvOpPtrNotEqual, each, DO_NE, 2},
    {SpvOpIEqual, each, DO_EQ, 2},
    {SpvOpINotEqual, each, DO_NE, 2},
    {SpvOpULessThan, each, DO_ULT, 2},
    {SpvOpULessThanEqual, each, DO_ULE, 2},
    {SpvOpUGreaterThan, each, DO_UGT, 2},
    {SpvOpUGreaterThanEqual, each, DO_UGE, 2},
    {SpvOpSLessThan, each, DO_SLT, 2},
    {SpvOpSLessThanEqual, each, DO_SLE, 2},
    {SpvOpSGreaterThan, each, DO_SGT, 2},
    {SpvOpSGreaterThanEqual, each, DO_SGE, 2},
    {SpvOpFAdd, each, DO_FADD, 2},
    {SpvOpFSub, each, DO_FSUB, 2},
    {SpvOpFMul, each, DO_FMUL, 2},
    {SpvOpFDiv, each, DO_FDIV, 2},
    {SpvOpFRem, each, DO_FREM, 2},
    {SpvOpFMod, each, DO_FMOD, 2},
    {SpvOpVectorTimesScalar, each, DO_FMUL, 2},
    {SpvOpMatrixTimesScalar, each, DO_FMUL, 2},
    {SpvOpOrdered, each, DO_ORDERED, 2},
    {SpvOpUnordered, each, DO_UNORDERED, 2},
    {SpvOpFOrdEqual, each, DO_FEQ, 2},
    {SpvOpFOrdNotEqual, each, DO_FNE, 2},
    {SpvOpFOrdLessThan, each, DO_FLT, 2},
    {SpvOpFOrdLessThanEqual, each, DO_FLE, 2},
    {SpvOpFOrdGreaterThan, each, DO_FGT, 2},
    {SpvOpFOrdGreaterThanEqual, each, DO_FGE, 2},
    {SpvOpFUnordEqual, each, DO_NOT_FNE, 2},
    {SpvOpFUnordNotEqual, each, DO_NOT_FEQ, 2},
    {SpvOpFUnordLessThan, each, DO_NOT_FGE, 2},
    {SpvOpFUnordLessThanEqual, each, DO_NOT_FGT, 2},
    {SpvOpFUnordGreaterThan, each, DO_NOT_FLE, 2},
    {SpvOpFUnordGreaterThanEqual, each, DO_NOT_FLT, 2},
    {SpvOpBitFieldUExtract, each, DO_UFIELD, 3},
    {SpvOpBitFieldSExtract, each, DO_SFIELD, 3},
    {SpvOpBitFieldInsert, each, DO_INSERT, 4},
    {SpvOpSelect, select_each},
    {SpvOpFNegate, change_sign, DO_FNEGATE},
    {SpvOpIAddCarry, with_carry, DO_ADD, DO_ULT},
    {SpvOpISubBorrow, with_carry, DO_SUB, DO_ULT},
    {SpvOpUMulExtended, with_carry, DO_MUL, DO_UMUL_HIGH},
    {SpvOpSMulExtended, with_carry, DO_MUL, DO_SMUL_HIGH},
    {SpvOpReadClockKHR, read_clock},
    {EXTENDED(SET_GCN, AMD_gcn_shaderTimeAMD), read_clock},

    {GLSL(Round), each, DO_ROUND_EITHER_WAY, 1},
    {GLSL(RoundEven), each, DO_ROUND, 1},
    {GLSL(Trunc), each, DO_TRUNC, 1},
    {GLSL(Floor), each, DO_FLOOR, 1},
    {GLSL(Ceil), each, DO_CEIL, 1},
    {GLSL(Fract), each, DO_FRACT, 1},
    {GLSL(SAbs), each, DO_SABS, 1},
    {GLSL(FSign), each, DO_FSIGN, 1},
    {GLSL(SSign), each, DO_SSIGN, 1},
    {GLSL(Radians), each, DO_RADIANS, 1},
    {GLSL(Degrees), each, DO_DEGREES, 1},
    {GLSL(Sin), each, DO_SIN, 1},
    {GLSL(Cos), each, DO_COS, 1},
    {GLSL(Tan), each, DO_TAN, 1},
    {GLSL(Asin), each, DO_ASIN, 1},
    {GLSL(Acos), each, DO_ACOS, 1},
    {GLSL(Atan), each, DO_ATAN, 1},
    {GLSL(Sinh), each, DO_SINH, 1},
    {GLSL(Cosh), each, DO_COSH, 1},
    {GLSL(Tanh), each, DO_TANH, 1},
    {GLSL(Asinh), each, DO_ASINH, 1},
    {GLSL(Acosh), each, DO_ACOSH, 1},
    {GLSL(Atanh), each, DO_ATANH, 1},
    {GLSL(Exp), each, DO_EXP, 1},
    {GLSL(Exp2), each, DO_EXP2, 1},
    {GLSL(Log), each, DO_LOG, 1},
    {GLSL(Log2), each, DO_LOG2, 1},
    {GLSL(Sqrt), each, DO_SQRT, 1},
    {GLSL(InverseSqrt), each, DO_INVERSE_SQRT, 1},
    {GLSL(FindILsb), each, DO_LOWEST, 1},
    {GLSL(FindUMsb), each, DO_UHIGHEST, 1},
    {GLSL(FindSMsb), each, DO_SHIGHEST, 1},
    {GLSL(Atan2), each, DO_ATAN2, 2},
    {GLSL(Pow), each, DO_POW, 2},
    {GLSL(FMin), each, DO_FMIN, 2},
    {GLSL(FMax), each, DO_FMAX, 2},
    {GLSL(NMin), each, DO_NMIN, 2},
    {GLSL(NMax), each, DO_NMAX, 2},
    {GLSL(UMin), each, DO_UMIN, 2},
    {GLSL(UMax), each, DO_UMAX, 2},
    {GLSL(SMin), each, DO_SMIN, 2},
    {GLSL(SMax), each, DO_SMAX, 2},
    {GLSL(Step), each, DO_EDGE, 2},
    {GLSL(FClamp), float_clamp, DO_FCLAMP, 3},
    {GLSL(NClamp), each, DO_NCLAMP, 3},
    {GLSL(UClamp), each, DO_UCLAMP, 3},
    {GLSL(SClamp), each, DO_SCLAMP, 3},
    {GLSL(FMix), each, DO_MIX, 3},
    {GLSL(SmoothStep), each, DO_SMOOTH_EDGE, 3},
    {GLSL(Fma), each, DO_FMA, 3},
    {GLSL(FAbs), change_sign, DO_FABS},
    {GLSL(Ldexp), scale},
    {GLSL(Modf), take_apart, DO_FRACTION, DO_TRUNC},
    {GLSL(ModfStruct), take_apart, DO_FRACTION, DO_TRUNC},
    {GLSL(Frexp), take_apart, DO_MANTISSA, DO_EXPONENT},
    {GLSL(FrexpStruct), take_apart, DO_MANTISSA, DO_EXPONENT},

    {TRINARY(FMin3), of_three, DO_FMIN},
    {TRINARY(FMax3), of_three, DO_FMAX},
    {TRINARY(FMid3), of_three, DO_FMIN, DO_FMAX},
    {TRINARY(UMin3), of_three, DO_UMIN},
    {TRINARY(UMax3), of_three, DO_UMAX},
    {TRINARY(UMid3), of_three, DO_UMIN, DO_UMAX},
    {TRINARY(SMin3), of_three, DO_SMIN},
    {TRINARY(SMax3), of_three, DO_SMAX},
    {TRINARY(SMid3), of_three, DO_SMIN, DO_SMAX},
    {0},
};
