// Decodes subgroup and quad operations, and derivatives, into ballots, shuffles and scans.
#include <math.h>
#include <spirv/unified1/AMD_shader_ballot.h>

#include "decoder.h"

RowRef emit_shuffled(SpirvDecoder *d, RowRef value, RowRef lane, ShuffleKind kind)
{
    return emit_result(d, (RowOp){rows_shuffle, .arguments = 2, .variant = kind}, value.bits,
                       ROWS(value, lane));
}

static RowRef lane_with(SpirvDecoder *d, LaneOperation operation, uint32_t number)
{
    return APPLY(d, operation, d->lane, WORD(d, number));
}

RowRef emit_derivative(SpirvDecoder *d, RowRef value, unsigned axis, bool is_fine)
{
    RowRef first = lane_with(d, DO_AND, is_fine ? ~(1U << axis) : ~3U);
    RowRef second = APPLY(d, DO_OR, first, WORD(d, 1U << axis));
    return APPLY(d, DO_FSUB, emit_shuffled(d, value, second, SHUFFLE_IN_QUAD),
                 emit_shuffled(d, value, first, SHUFFLE_IN_QUAD));
}

// A device may give a fine derivative where a coarse one is asked for.
static RowRef slope_of(SpirvDecoder *d, RowRef value, unsigned axis, bool is_fine)
{
    RowRef fine = emit_derivative(d, value, axis, true);
    if (is_fine)
        return fine;
    RowRef coarse = emit_derivative(d, value, axis, false);
    return remarked_if(d, coarse, APPLY(d, DO_FNE, coarse, fine), REMARK_COARSE);
}

enum { ACROSS, DOWN, WIDTH };

// The operation is one of those three, and the variant says that it's fine.
RULE(derivative)
{
    for (uint32_t i = 0; i < components_of(d, d->type); i++) {
        RowRef x = part_of(d, value_at(d, 0), i);
        RowRef slope = slope_of(d, x, rule->operation == DOWN, rule->variant);
        if (rule->operation == WIDTH)
            slope = APPLY(d, DO_FADD, APPLY(d, DO_FABS, slope),
                          APPLY(d, DO_FABS, slope_of(d, x, DOWN, rule->variant)));
        give_row(d, slope);
    }
}

RULE(is_helper)
{
    give_row(d, emit_result(d, (RowOp){.run = rows_is_helper}, 1, NULL));
}

// Most of these instructions open with a scope. This steps past it.
static void take_scope(SpirvDecoder *d)
{
    SpvOp op = d->instruction->op;
    if (op >= SpvOpSubgroupBallotKHR && op <= SpvOpSubgroupReadInvocationKHR &&
        op != SpvOpGroupNonUniformRotateKHR)
        return;
    if (constant_at(d, 0) != SpvScopeSubgroup)
        lack(d, "group operations that are wider than a subgroup");
    d->operands += !d->failed;
    d->count -= !d->failed;
}

static RowRef ballot_of(SpirvDecoder *d, RowRef vote)
{
    return emit_result(d, (RowOp){rows_ballot, .arguments = 1}, 64, &vote);
}

static RowRef first_lane(SpirvDecoder *d)
{
    return APPLY_TO(d, 32, DO_LOWEST, ballot_of(d, constant_row(d, 1, true)));
}

static RowRef in_no_lane(SpirvDecoder *d, RowRef vote)
{
    return APPLY(d, DO_EQ, ballot_of(d, vote), WORD(d, 0));
}

RowRef emit_varies(SpirvDecoder *d, RowRef value)
{
    if (known_value(d, value, &(uint64_t){0}))
        return constant_row(d, 1, false);
    RowRef first = emit_shuffled(d, value, first_lane(d), SHUFFLE_ANY);
    return APPLY(d, DO_NOT, in_no_lane(d, APPLY(d, DO_NE, value, first)));
}

static RowRef uniform(SpirvDecoder *d, RowRef value, RemarkKind otherwise)
{
    return remarked_if(d, value, emit_varies(d, value), otherwise);
}

static void remark_on_result(SpirvDecoder *d, RowRef applies, RemarkKind kind)
{
    VEC_EACH (row, &d->made)
        *row = remarked_if(d, *row, applies, kind);
}

static void check_cluster(SpirvDecoder *d, uint64_t size)
{
    RowRef is_too_wide = APPLY(d, DO_UGT, constant_row(d, 64, size), d->subgroup_size);
    remark_on_result(d, __builtin_popcountll(size) == 1 ? is_too_wide : constant_row(d, 1, true),
                     REMARK_NO_RESULT);
}

static void give_shuffled(SpirvDecoder *d, RowRef lane, ShuffleKind kind)
{
    for (uint32_t i = 0; i < components_of(d, d->type); i++)
        give_row(d, emit_shuffled(d, part_of(d, value_at(d, 0), i), lane, kind));
}

RULE(elect)
{
    take_scope(d);
    give_row(d, APPLY(d, DO_EQ, d->lane, first_lane(d)));
}

RULE(any)
{
    take_scope(d);
    give_row(d, APPLY(d, DO_NOT, in_no_lane(d, scalar_at(d, 0))));
}

RULE(all)
{
    take_scope(d);
    give_row(d, in_no_lane(d, APPLY(d, DO_NOT, scalar_at(d, 0))));
}

RULE(all_equal)
{
    take_scope(d);
    DecodedValue value = value_at(d, 0);
    RowRef first = first_lane(d), differs = constant_row(d, 1, false);
    for (uint32_t i = 0; i < components_of(d, value.type); i++) {
        RowRef own = part_of(d, value, i);
        differs = APPLY(d, DO_OR, differs,
                        APPLY(d, value.type->kind == SCALAR_FLOAT ? DO_NOT_FEQ : DO_NE, own,
                              emit_shuffled(d, own, first, SHUFFLE_ANY)));
    }
    give_row(d, in_no_lane(d, differs));
}

RULE(ballot)
{
    take_scope(d);
    RowRef votes = ballot_of(d, scalar_at(d, 0));
    for (uint64_t i = 0; i < 4; i++)
        give_row(d, i < 2 ? APPLY_TO(d, 32, DO_PART, votes, WORD(d, 32 * i)) : WORD(d, 0));
}

// A ballot's bits for the lanes below `end`.
static RowRef mask_at(SpirvDecoder *d, uint32_t operand, RowRef end)
{
    DecodedValue value = value_at(d, operand);
    return APPLY(d, DO_AND, emit_joined(d, ROWS(part_of(d, value, 0), part_of(d, value, 1)), 2),
                 APPLY_TO(d, 64, DO_LANES_BELOW, end));
}

RULE(ballot_bit)
{
    take_scope(d);
    give_row(d, APPLY(d, DO_BIT, mask_at(d, 0, d->subgroup_size), scalar_at(d, 1)));
    remark_on_result(d, APPLY(d, DO_UGE, scalar_at(d, 1), d->subgroup_size), REMARK_INDEX);
}

RULE(inverse_ballot)
{
    take_scope(d);
    RowRef mask = mask_at(d, 0, d->subgroup_size);
    give_row(d, APPLY(d, DO_BIT, mask, d->lane));
    remark_on_result(d, emit_varies(d, mask), REMARK_NOT_UNIFORM);
}

RULE(ballot_count)
{
    take_scope(d);
    SpvGroupOperation which = literal_at(d, 0);
    RowRef end = which == SpvGroupOperationReduce
                     ? d->subgroup_size
                     : lane_with(d, DO_ADD, which == SpvGroupOperationInclusiveScan);
    give_row(d, APPLY_TO(d, d->type->bits, DO_COUNT, mask_at(d, 1, end)));
}

RULE(ballot_find)
{
    take_scope(d);
    give_row(d, APPLY_TO(d, d->type->bits, rule->operation, mask_at(d, 0, d->subgroup_size)));
}

RULE(broadcast_first)
{
    take_scope(d);
    give_shuffled(d, first_lane(d), SHUFFLE_ANY);
}

// The operation makes the source of the lane and the operand.
RULE(shuffle)
{
    take_scope(d);
    give_shuffled(d, APPLY_TO(d, 64, rule->operation, d->lane, scalar_at(d, 1)), SHUFFLE_ANY);
}

RULE(broadcast)
{
    take_scope(d);
    give_shuffled(d, uniform(d, scalar_at(d, 1), REMARK_VARYING_LANE), SHUFFLE_ANY);
}

RULE(quad_broadcast)
{
    take_scope(d);
    RowRef index = uniform(d, scalar_at(d, 1), REMARK_VARYING_LANE);
    give_shuffled(d, APPLY(d, DO_OR, lane_with(d, DO_AND, ~3U), index), SHUFFLE_IN_QUAD);
    remark_on_result(d, APPLY(d, DO_UGE, index, WORD(d, 4)), REMARK_INDEX);
}

RULE(quad_swap)
{
    take_scope(d);
    give_shuffled(d, lane_with(d, DO_XOR, constant_at(d, 1) + 1), SHUFFLE_IN_QUAD);
}

RULE(rotate)
{
    take_scope(d);
    RowRef within = APPLY(d, DO_SUB, d->count > 2 ? scalar_at(d, 2) : d->subgroup_size, WORD(d, 1));
    RowRef moved = APPLY(d, DO_AND, APPLY(d, DO_ADD, d->lane, scalar_at(d, 1)), within);
    give_shuffled(d, APPLY(d, DO_OR, APPLY(d, DO_AND, d->lane, APPLY(d, DO_NOT, within)), moved),
                  SHUFFLE_ANY);
    remark_on_result(d, emit_varies(d, scalar_at(d, 1)), REMARK_NOT_UNIFORM);
    if (d->count > 2)
        check_cluster(d, constant_at(d, 2));
}

static RowRef identity_of(SpirvDecoder *d, LaneOperation operation, unsigned bits)
{
    switch (operation) {
    case DO_MUL: return constant_row(d, bits, 1);
    case DO_AND:
    case DO_UMIN: return constant_row(d, bits, UINT64_MAX);
    case DO_SMIN: return constant_row(d, bits, low_bits(bits - 1));
    case DO_SMAX: return constant_row(d, bits, ~low_bits(bits - 1));
    case DO_FMUL: return float_row(d, bits, 1);
    case DO_NMIN: return float_row(d, bits, INFINITY);
    case DO_NMAX: return float_row(d, bits, -INFINITY);
    default: return constant_row(d, bits, 0);
    }
}

RULE(scan)
{
    take_scope(d);
    SpvGroupOperation which = literal_at(d, 0);
    if (which > SpvGroupOperationClusteredReduce)
        lack(d, "partitioned group operations");
    RowOp op = {rows_scan,
                .arguments = 2,
                .operation = rule->operation,
                .variant = which,
                .bits = d->type->bits,
                .result_bits = d->type->bits,
                .number = which == SpvGroupOperationClusteredReduce ? constant_at(d, 2) : 0};
    follow_float_modes(d, &op);
    for (uint32_t i = 0; i < components_of(d, d->type); i++)
        give_row(d, emit_result(d, op, d->type->bits,
                                ROWS(part_of(d, value_at(d, 1), i),
                                     identity_of(d, rule->operation, d->type->bits))));
    if (which == SpvGroupOperationClusteredReduce)
        check_cluster(d, op.number);
    if (rule->operation == DO_NMIN || rule->operation == DO_NMAX)
        VEC_EACH (row, &d->made)
            *row = remarked_if(d, *row, APPLY(d, DO_IS_NAN, *row), REMARK_DOMAIN);
}

RULE(swizzle_quads)
{
    RowRef place = lane_with(d, DO_AND, 3), offset = scalar_at(d, 1);
    for (uint32_t i = 1; i < 4; i++)
        offset = APPLY_TO(d, 32, DO_SELECT, APPLY(d, DO_EQ, place, WORD(d, i)),
                          part_of(d, value_at(d, 1), i), offset);
    give_shuffled(d, APPLY(d, DO_ADD, lane_with(d, DO_AND, ~3U), offset), SHUFFLE_OR_ZERO);
}

RULE(swizzle_by_masks)
{
    static const LaneOperation steps[] = {DO_AND, DO_OR, DO_XOR};
    RowRef source = d->lane;
    for (uint32_t i = 0; i < COUNT_OF(steps); i++)
        source = APPLY(d, steps[i], source, part_of(d, value_at(d, 1), i));
    give_shuffled(d,
                  APPLY(d, DO_OR, APPLY(d, DO_AND, source, WORD(d, 31)), lane_with(d, DO_AND, 32)),
                  SHUFFLE_OR_ZERO);
}

RULE(write_lane)
{
    RowRef is_chosen = APPLY(d, DO_EQ, d->lane, scalar_at(d, 2));
    for (uint32_t i = 0; i < components_of(d, d->type); i++)
        give_row(d, APPLY_TO(d, d->type->bits, DO_SELECT, is_chosen, part_of(d, value_at(d, 1), i),
                             part_of(d, value_at(d, 0), i)));
}

RULE(count_below)
{
    RowRef below = APPLY(d, DO_AND, APPLY_TO(d, 64, DO_LANES_BELOW, d->lane), scalar_at(d, 0));
    give_row(d, APPLY_TO(d, d->type->bits, DO_COUNT, below));
}

#define AMD(name) EXTENDED(SET_BALLOT, AMD_shader_ballot##name##AMD)
// The same operation under the names that the core, the Groups capability and AMD have for it.
#define SCAN(name, operation)                                                                      \
    {SpvOpGroupNonUniform##name, scan, operation}, {SpvOpGroup##name, scan, operation},            \
    {                                                                                              \
        SpvOpGroup##name##NonUniformAMD, scan, operation                                           \
    }

const DecodeRule group_rules[] = {
    {SpvOpDPdx, derivative, ACROSS},
    {SpvOpDPdy, derivative, DOWN},
    {SpvOpFwidth, derivative, WIDTH},
    {SpvOpDPdxCoarse, derivative, ACROSS},
    {SpvOpDPdyCoarse, derivative, DOWN},
    {SpvOpFwidthCoarse, derivative, WIDTH},
    {SpvOpDPdxFine, derivative, ACROSS, true},
    {SpvOpDPdyFine, derivative, DOWN, true},
    {SpvOpFwidthFine, derivative, WIDTH, true},
    {SpvOpIsHelperInvocationEXT, is_helper},
    {SpvOpGroupNonUniformElect, elect},
    {SpvOpGroupNonUniformAny, any},
    {SpvOpSubgroupAnyKHR, any},
    {SpvOpGroupAny, any},
    {SpvOpGroupNonUniformAll, all},
    {SpvOpSubgroupAllKHR, all},
    {SpvOpGroupAll, all},
    {SpvOpGroupNonUniformAllEqual, all_equal},
    {SpvOpSubgroupAllEqualKHR, all_equal},
    {SpvOpGroupNonUniformBallot, ballot},
    {SpvOpSubgroupBallotKHR, ballot},
    {SpvOpGroupNonUniformInverseBallot, inverse_ballot},
    {SpvOpGroupNonUniformBallotBitExtract, ballot_bit},
    {SpvOpGroupNonUniformBallotBitCount, ballot_count},
    {SpvOpGroupNonUniformBallotFindLSB, ballot_find, DO_LOWEST_LANE},
    {SpvOpGroupNonUniformBallotFindMSB, ballot_find, DO_HIGHEST_LANE},
    {SpvOpGroupNonUniformBroadcastFirst, broadcast_first},
    {SpvOpSubgroupFirstInvocationKHR, broadcast_first},
    {SpvOpGroupNonUniformBroadcast, broadcast},
    {SpvOpSubgroupReadInvocationKHR, broadcast},
    {SpvOpGroupBroadcast, broadcast},
    {SpvOpGroupNonUniformShuffle, shuffle, DO_SECOND},
    {SpvOpGroupNonUniformShuffleXor, shuffle, DO_XOR},
    {SpvOpGroupNonUniformShuffleUp, shuffle, DO_SUB},
    {SpvOpGroupNonUniformShuffleDown, shuffle, DO_ADD},
    {SpvOpGroupNonUniformRotateKHR, rotate},
    {SpvOpGroupNonUniformQuadBroadcast, quad_broadcast},
    {SpvOpGroupNonUniformQuadSwap, quad_swap},
    SCAN(IAdd, DO_ADD),
    SCAN(FAdd, DO_FADD),
    SCAN(UMin, DO_UMIN),
    SCAN(UMax, DO_UMAX),
    SCAN(SMin, DO_SMIN),
    SCAN(SMax, DO_SMAX),
    SCAN(FMin, DO_NMIN),
    SCAN(FMax, DO_NMAX),
    {SpvOpGroupNonUniformIMul, scan, DO_MUL},
    {SpvOpGroupNonUniformFMul, scan, DO_FMUL},
    {SpvOpGroupNonUniformBitwiseAnd, scan, DO_AND},
    {SpvOpGroupNonUniformBitwiseOr, scan, DO_OR},
    {SpvOpGroupNonUniformBitwiseXor, scan, DO_XOR},
    {SpvOpGroupNonUniformLogicalAnd, scan, DO_AND},
    {SpvOpGroupNonUniformLogicalOr, scan, DO_OR},
    {SpvOpGroupNonUniformLogicalXor, scan, DO_XOR},
    {AMD(SwizzleInvocations), swizzle_quads},
    {AMD(SwizzleInvocationsMasked), swizzle_by_masks},
    {AMD(WriteInvocation), write_lane},
    {AMD(Mbcnt), count_below},
    {0},
};
