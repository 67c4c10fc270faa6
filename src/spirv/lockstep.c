// Keeping a wave together under `subgroup` and `bool`, so that it can be compared step by step.
//
// Between instructions the scalars hold one value for the whole wave. A read gives a lane only what
// its lowering would know of that, and a write joins the lanes' results. Where active lanes
// disagree, the join sides with one that has gone wrong, so the first wrong instruction shows.
// Lanes that a branch would part stay together, which only a whole module shows the outcome of.
#include "spirv/lower.h"

// Each is a bit for every SGPR, in the scalars from REG_LOWERING.
typedef enum {
    WRITTEN_AS_MASK,   // it's a ballot, and under `bool` its number is stale
    WRITTEN_AS_NUMBER, // under `bool` its bool is stale
} Tag;

static unsigned tag_register(Tag tag, unsigned reg)
{
    return REG_LOWERING + tag * (SGPR_COUNT / 32) + reg / 32;
}

static bool is_exec(unsigned reg)
{
    return (reg & ~1U) == REG_EXEC;
}

static SpvId has_tag(Emitter *e, Tag tag, unsigned reg)
{
    if (reg >= SGPR_COUNT || is_exec(reg))
        return spv_bool(e->w, is_exec(reg) && tag == WRITTEN_AS_MASK);
    SpvId tags = read_scalar(e, tag_register(tag, reg), TYPE_B32);
    return spv_test_by(e->w, SpvOpINotEqual,
                       spv_math_by(e->w, SpvOpBitwiseAnd, tags, 1U << reg % 32), 0);
}

// `value` is a bool, or 0 for false.
static void set_tag(Emitter *e, Tag tag, unsigned first, UopType type, SpvId value)
{
    SpvWriter *w = e->w;
    unsigned end = first + (type == TYPE_MASK ? wave_size(e) / 32 : 1);
    for (unsigned reg = first; reg < MIN(end, REG_EXEC); reg++) {
        uint32_t bit = 1U << reg % 32;
        SpvId tags =
            spv_math_by(w, SpvOpBitwiseAnd, read_scalar(e, tag_register(tag, reg), TYPE_B32), ~bit);
        if (value)
            tags = spv_select(w, w->u32, value, spv_math_by(w, SpvOpBitwiseOr, tags, bit), tags);
        write_scalar(e, tag_register(tag, reg), TYPE_B32, tags);
    }
}

static SpvId either(SpvWriter *w, SpvId a, SpvId b)
{
    return a ? spv_test(w, SpvOpLogicalOr, a, b) : b;
}

static SpvId is_active(Emitter *e)
{
    use_scalars(e, REG_EXEC, TYPE_MASK, REGISTER_READ);
    return spv_load(e->w, e->w->bool_type, exec_bit_variable(e));
}

// Whether a lane's bit of each result depends only on the same bit of the sources. Then a subgroup
// gets its own bits right, and the whole masks can stand in for its part of them. Addresses and
// relative moves are let through too, since the wave has to agree on those.
static bool sees_whole_masks(const UopList *uops)
{
    bool bitwise = true;
    VEC_EACH (op, &uops->ops)
        switch (op->kind) {
        case UOP_LOAD:
        case UOP_SET_SCALAR_AT:
        case UOP_BRANCH:
        case UOP_JUMP: return true;
        case UOP_CONST:
        case UOP_AND ... UOP_NOT:
        case UOP_EQ:
        case UOP_NE:
        case UOP_SELECT ... UOP_FROM_MASK:
        case UOP_GET_SCALAR:
        case UOP_SET_SCALAR: break;
        default: bitwise = false;
        }
    return bitwise;
}

void lockstep_begin(Emitter *e)
{
    e->state->lockstep = (Lockstep){.sees_whole_masks = sees_whole_masks(e->uops)};
}

// ---- Reading.

SpvId lockstep_bit(Emitter *e, unsigned reg, SpvId mask)
{
    SpvWriter *w = e->w;
    Lockstep *now = &e->state->lockstep;
    SpvId stale = has_tag(e, WRITTEN_AS_NUMBER, reg);
    now->read_number = either(w, now->read_number, stale);
    now->read_mask = either(w, now->read_mask, has_tag(e, WRITTEN_AS_MASK, reg));
    SpvId bit = lane_bit_of(e, mask);
    return spv_both(w, bit, spv_not(w, stale));
}

static SpvId view_of(Emitter *e, const Uop *op, SpvId value)
{
    SpvWriter *w = e->w;
    Lockstep *now = &e->state->lockstep;
    SpvId is_mask = has_tag(e, WRITTEN_AS_MASK, op->imm), type = emit_type(e, op->type);
    if (masks(e) == MASKS_BOOL)
        return spv_select(w, type, is_mask, spv_u32(w, 0), value);
    if (now->sees_whole_masks) {
        now->read_mask = either(w, now->read_mask, is_mask);
        return value;
    }
    SpvId own = subgroup_lanes(e);
    if (op->type != TYPE_MASK && wave_size(e) == 64)
        own = spv_extract(w, w->u32, own, op->imm & 1);
    now->lanes_may_differ = true;
    return spv_select(w, type, is_mask, spv_op(w, SpvOpBitwiseAnd, type, value, own), value);
}

// ---- Joining.

// A mask is set if any lane's view of it is, unless an active lane would branch the other way.
static SpvId join_test(Emitter *e, const Uop *op, SpvId value)
{
    SpvWriter *w = e->w;
    SpvId differs = op->kind == UOP_EQ ? spv_not(w, value) : value, joined = emit_any(e, differs);
    if (uop_flow(e->uops)) {
        SpvId active = is_active(e), strays = emit_any(e, spv_both(w, active, spv_not(w, differs)));
        joined = spv_both(w, joined, spv_not(w, strays));
    }
    joined = op->kind == UOP_EQ ? spv_not(w, joined) : joined;
    SpvId as_numbers = masks(e) == MASKS_BOOL ? e->state->numbers.items[op_index(e, op)] : 0;
    SpvId read_mask = e->state->lockstep.read_mask;
    if (!as_numbers || uop_flow(e->uops))
        return joined;
    return read_mask ? spv_select(w, w->bool_type, read_mask, joined, as_numbers) : as_numbers;
}

// A subgroup can't reach the lane that a scalar is read from unless it holds that lane.
static void note_lane_read(Emitter *e, const Uop *op)
{
    SpvWriter *w = e->w;
    SpvId distance = spv_math(w, SpvOpBitwiseXor, emit_arg(e, op, 1), emit_lane(e));
    SpvId size = spv_builtin(w, SpvBuiltInSubgroupSize, w->u32);
    e->state->lockstep.is_wrong = spv_test(w, SpvOpUGreaterThanEqual, distance, size);
}

SpvId lockstep_value(Emitter *e, const Uop *op, SpvId value)
{
    if (op->kind == UOP_GET_SCALAR && op->imm < SGPR_COUNT &&
        (op->type == TYPE_B32 || masks(e) == MASKS_SUBGROUP))
        return view_of(e, op, value);
    if ((op->kind == UOP_EQ || op->kind == UOP_NE) && involves_mask(e, op))
        return join_test(e, op, value);
    if (op->kind == UOP_SHUFFLE && op->uniform)
        note_lane_read(e, op);
    e->state->lockstep.lanes_may_differ |= op->kind == UOP_SHUFFLE || op->kind == UOP_ATOMIC;
    return value;
}

static SpvId highest_lane(Emitter *e, SpvId mask)
{
    SpvWriter *w = e->w;
    SpvId found = spv_glsl(w, GLSLstd450FindUMsb, mask_number_type(e), mask);
    if (wave_size(e) == 32)
        return found;
    SpvId low = spv_extract(w, w->u32, found, 0), high = spv_extract(w, w->u32, found, 1);
    SpvId in_high = spv_test_by(w, SpvOpINotEqual, high, UINT32_MAX);
    return spv_select(w, w->u32, in_high, spv_math_by(w, SpvOpIAdd, high, 32), low);
}

// The last active lane speaks for the wave: the first one's subgroup is the likeliest to be right.
static SpvId join_number(Emitter *e, UopType type, SpvId value)
{
    SpvWriter *w = e->w;
    SpvId speakers = read_scalar(e, REG_EXEC, TYPE_MASK), zero = spv_u32(w, 0);
    if (e->state->lockstep.is_wrong) {
        SpvId wrong = emit_ballot(e, spv_both(w, is_active(e), e->state->lockstep.is_wrong));
        speakers = spv_select(w, mask_number_type(e), mask_is_set(e, wrong), wrong, speakers);
    }
    SpvId lane = spv_glsl(w, GLSLstd450SMax, w->u32, highest_lane(e, speakers), zero);
    if (type != TYPE_BOOL)
        return emit_shuffle(e, value, lane);
    value = emit_shuffle(e, spv_select(w, w->u32, value, spv_u32(w, 1), zero), lane);
    return spv_test(w, SpvOpINotEqual, value, zero);
}

void lockstep_write_bool(Emitter *e, unsigned reg, SpvId bit, SpvId number)
{
    SpvWriter *w = e->w;
    const Lockstep *now = &e->state->lockstep;
    SpvId is_mask = number ? now->read_mask : spv_bool(w, true), value = number;
    if (is_mask)
        value = emit_ballot(e, bit);
    if (is_mask && number)
        value = spv_select(w, mask_number_type(e), is_mask, value, number);
    write_scalar(e, reg, TYPE_MASK, value);

    SpvId is_number = now->read_number;
    VEC_EACH (op, &e->uops->ops)
        if (op->type == TYPE_MASK &&
            (op->kind == UOP_TO_MASK || (op->kind == UOP_CONST && op->imm + 1 > 1)))
            is_number = spv_bool(w, true);
    if (is_number && is_mask)
        is_number = spv_both(w, is_number, spv_not(w, is_mask));
    set_tag(e, WRITTEN_AS_MASK, reg, TYPE_MASK, is_mask);
    set_tag(e, WRITTEN_AS_NUMBER, reg, TYPE_MASK, is_number);
}

void lockstep_write(Emitter *e, unsigned reg, UopType type, SpvId value)
{
    const Lockstep *now = &e->state->lockstep;
    SpvId is_mask = masks(e) == MASKS_SUBGROUP ? now->read_mask : 0;
    if (type == TYPE_MASK && !now->sees_whole_masks) {
        value = emit_ballot(e, lane_bit_of(e, value));
        is_mask = spv_bool(e->w, true);
    } else if (now->lanes_may_differ) {
        value = join_number(e, type, value);
    }
    if (masks(e) == MASKS_BOOL && is_exec(reg))
        value = read_scalar(e, reg, type);
    write_scalar(e, reg, type, value);
    set_tag(e, WRITTEN_AS_MASK, reg, type, is_mask);
    if (masks(e) == MASKS_BOOL)
        set_tag(e, WRITTEN_AS_NUMBER, reg, type, spv_bool(e->w, true));
}
