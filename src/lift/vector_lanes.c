// Vector instructions that reach other lanes or other registers, and DPP.
#include "frame.h"

static Value lane_is_active(Lift *l, Value lane)
{
    Value exec = uop_unary(UOP_FROM_MASK, get_scalar(l, REG_EXEC, TYPE_MASK));
    return ne(band(shr(exec, lane), 1), 0);
}

// A lane with nothing to read gets 0 under `bound_ctrl`, and otherwise doesn't write.
static Value fetch_from_lane(Lift *l, Value value, Value lane, Value exists, bool fetch_inactive,
                             bool bound_ctrl)
{
    if (!fetch_inactive)
        exists = band(exists, lane_is_active(l, lane));
    if (bound_ctrl)
        return pick(exists, shuffle(l, value, lane), 0);
    l->enable = band(l->enable, exists);
    return shuffle(l, value, lane);
}

// The place in its row of 16 that a lane reads. It's past 15 where a shift leaves the row.
static Value dpp_source(Lift *l, unsigned control)
{
    enum { ROW_SHL = 0x10, ROW_SHR, ROW_ROR, ROW_MIRRORS = 0x14, ROW_SHARE, ROW_XMASK };
    Value own = band(lane_id(l), 15);
    unsigned count = control & 15;
    if (control < 0x100)
        return bor(band(own, 12), band(shr(control, shl(band(own, 3), 1)), 3));
    if (control >> 4 >= ROW_SHARE && !l->rules->has_row_share)
        unsupported(l, "this DPP control is not known");
    switch (control >> 4) {
    case ROW_SHL: return add(own, count);
    case ROW_SHR: return sub(own, count);
    case ROW_ROR: return band(sub(own, count), 15);
    case ROW_SHARE: return number(l, count);
    case ROW_XMASK: return bxor(own, count);
    default:
        if (control >> 1 != ROW_MIRRORS << 3)
            unsupported(l, "this DPP control is not known");
        return bxor(own, count ? 7 : 15);
    }
}

Value fetch_through_dpp(Lift *l, Value value)
{
    const Inst *inst = l->inst;
    Value lane = lane_id(l);
    if (inst->extension == EXTENSION_DPP8) {
        Value place = band(shr(inst->dpp.control, mul(band(lane, 7), 3)), 7);
        return fetch_from_lane(l, value, bor(band(lane, ~7U), place), truth(l, true),
                               inst->dpp.fetch_inactive, true);
    }
    if (inst->dpp.row_mask != 15)
        l->enable = band(l->enable, bit_set(shr(inst->dpp.row_mask, shr(lane, 4)), 0));
    if (inst->dpp.bank_mask != 15)
        l->enable = band(l->enable, bit_set(shr(inst->dpp.bank_mask, ubits(lane, 2, 2)), 0));
    Value place = dpp_source(l, inst->dpp.control);
    return fetch_from_lane(l, value, bor(band(lane, ~15U), band(place, 15)), ult(place, 16),
                           inst->dpp.fetch_inactive, inst->dpp.bound_ctrl);
}

// param: 16 to read the neighbouring row. op_sel holds fetch-inactive and bound-control.
DEFINE(row_permutation)
{
    Value lane = lane_id(l), place = band(low32(shr(pair(b, c), shl(lane, 2))), 15);
    return fetch_from_lane(l, a, bor(bxor(band(lane, ~15U), l->param), place), truth(l, true),
                           l->inst->op_sel & 1, l->inst->op_sel & 2);
}

static Value wrap_lane(Lift *l, Value lane)
{
    return band(lane, l->uops->wave_size - 1);
}

DEFINE(read_lane)
{
    return shuffle(l, a, b.list ? wrap_lane(l, b) : first_active_lane(l));
}

DEFINE(write_lane)
{
    l->enable = eq(lane_id(l), wrap_lane(l, b));
    return a;
}

// param: the first lane that a's bits stand for.
DEFINE(count_below)
{
    Value lane = lane_id(l), below = sub(shl(1, lane), 1);
    below = l->param ? pick(ult(lane, 32), 0, below) : pick(ult(lane, 32), below, -1);
    return add(popcount(band(a, below)), b);
}

// SPLIT_INDEX: M0 holds the source's index in bits 9:0 and the destination's in 25:16.
enum { FROM_INDEXED = 1, TO_INDEXED = 2, SPLIT_INDEX = 4, SWAPS = 8 };

static Value index_from_m0(Lift *l, unsigned low)
{
    Value m0 = get_scalar(l, REG_M0, TYPE_B32);
    return l->param & SPLIT_INDEX ? ubits(m0, low, 10) : m0;
}

static Value in_range(const Operand *operand, Value index)
{
    return ult(index, VGPR_COUNT - operand->reg);
}

static Value read_indexed(Lift *l, const Operand *operand, Value index)
{
    if (!holds(l, RULE_RELATIVE_READS_V0))
        return emit(l, UOP_GET_VECTOR_AT, TYPE_B32, operand->reg, VALUES(index));
    Value reg = pick(in_range(operand, index), add(index, operand->reg), 0);
    return emit(l, UOP_GET_VECTOR_AT, TYPE_B32, 0, VALUES(reg));
}

DEFINE(relative_move)
{
    const Operand *from = &l->inst->src[0], *to = &l->inst->dst;
    Value from_index = index_from_m0(l, 0), to_index = index_from_m0(l, 16);
    if (l->param & FROM_INDEXED && from->kind == OPERAND_VGPR)
        a = modify_source(l, 0, read_indexed(l, from, from_index));
    if (!(l->param & TO_INDEXED))
        return a;
    Value old = emit(l, UOP_GET_VECTOR_AT, TYPE_B32, to->reg, VALUES(to_index));
    if (l->param & SWAPS && holds(l, RULE_RELATIVE_READS_V0))
        l->enable = band(l->enable, band(in_range(from, from_index), in_range(to, to_index)));
    if (l->param & SWAPS)
        emit(l, UOP_SET_VECTOR_AT, TYPE_VOID, from->reg, VALUES(old, l->enable, from_index));
    emit(l, UOP_SET_VECTOR_AT, TYPE_VOID, to->reg,
         VALUES(place_result(l, a, old), l->enable, to_index));
    return NO_VALUE;
}

DEFINE(exchange)
{
    write_dword(l, &l->inst->src[0], 0, read_dword(l, &l->inst->dst, 0));
    return a;
}

// clang-format off
const Definition lane_definitions[OP_COUNT] = {
    [OP_v_readlane_b32] =      {read_lane,       "copies lane b to an SGPR, whatever EXEC says"},
    [OP_v_readfirstlane_b32] = {read_lane,       "copies the first active lane to an SGPR, or lane 0 if none is"},
    [OP_v_writelane_b32] =     {write_lane,      "copies a scalar to lane b, whatever EXEC says"},
    [OP_v_mbcnt_lo_u32_b32] =  {count_below,     "counts a mask's bits below this lane, in lanes 0 to 31, and adds b", 0},
    [OP_v_mbcnt_hi_u32_b32] =  {count_below,     "counts a mask's bits below this lane, in lanes 32 to 63, and adds b", 32},
    [OP_v_permlane16_b32] =    {row_permutation, "reads the lane of its own row of 16 that b and c choose", 0},
    [OP_v_permlanex16_b32] =   {row_permutation, "reads the lane of the neighbouring row of 16 that b and c choose", 16},

    [OP_v_swap_b32] =       {exchange,      "exchanges two VGPRs"},
    [OP_v_movrels_b32] =    {relative_move, "copies from the VGPR that is M0 past the source", FROM_INDEXED},
    [OP_v_movreld_b32] =    {relative_move, "copies to the VGPR that is M0 past the destination", TO_INDEXED},
    [OP_v_movrelsd_b32] =   {relative_move, "copies between the VGPRs that are M0 past both", FROM_INDEXED | TO_INDEXED},
    [OP_v_movrelsd_2_b32] = {relative_move, "copies between VGPRs indexed by the halves of M0", FROM_INDEXED | TO_INDEXED | SPLIT_INDEX},
    [OP_v_swaprel_b32] =    {relative_move, "exchanges VGPRs indexed by the halves of M0", FROM_INDEXED | TO_INDEXED | SPLIT_INDEX | SWAPS},
};
// clang-format on
