// Ballots, shuffles and votes: subgroup operations where the subgroup is the wave, and otherwise
// exchanges through shared memory.
//
// Barriers are dear to compile, so an exchange has only one. Each uses the other of two slots than
// the last did, and a lane that runs ahead can't overwrite what the rest have yet to read.
#include "spirv/lower.h"

static bool subgroup_is_wave(const Emitter *e)
{
    return e->options.facts.subgroup_size == wave_size(e);
}

bool emit_waves_need_barriers(const Emitter *e)
{
    return !subgroup_is_wave(e) && (masks(e) == MASKS_WAVE || e->options.lockstep);
}

SpvScope wave_scope(const Emitter *e)
{
    return emit_waves_need_barriers(e) ? SpvScopeWorkgroup : SpvScopeSubgroup;
}

static void note_barrier(Emitter *e)
{
    e->state->fenced = e->w->function->block;
}

void emit_wave_barrier(Emitter *e)
{
    spv_barrier(e->w, wave_scope(e));
    note_barrier(e);
}

static SpvId private_variable(Emitter *e, SpvId type, const char *name)
{
    return named_variable(e, SpvStorageClassPrivate, type, name);
}

// Vulkan doesn't say which local invocations make up a subgroup, so where that is the wave, its
// own numbers are the ones to go by.
SpvId invocation(Emitter *e)
{
    SpvWriter *w = e->w;
    if (!subgroup_is_wave(e))
        return spv_builtin(w, SpvBuiltInLocalInvocationIndex, w->u32);
    SpvId lane = subgroup_lane(e);
    if (e->options.waves == 1)
        return lane;
    SpvId wave = spv_builtin(w, SpvBuiltInSubgroupId, w->u32);
    return spv_math(w, SpvOpIAdd, spv_math_by(w, SpvOpIMul, wave, wave_size(e)), lane);
}

SpvId emit_lane(Emitter *e)
{
    return spv_load(e->w, e->w->u32, private_variable(e, e->w->u32, "lane"));
}

SpvId emit_wave_index(Emitter *e)
{
    if (e->options.waves == 1)
        return spv_u32(e->w, 0);
    return spv_math_by(e->w, SpvOpShiftRightLogical, invocation(e), __builtin_ctz(wave_size(e)));
}

static SpvId mask_variable(Emitter *e, const char *name)
{
    return private_variable(e, mask_number_type(e), name);
}

static SpvId lane_bit_body(Emitter *e, const char *name, const void *detail)
{
    (void)detail;
    SpvWriter *w = e->w;
    SpvParam mask = {mask_number_type(e), "mask", 0};
    spv_begin_function(w, name, w->bool_type, &mask, 1);
    SpvId own = spv_load(w, mask.type, mask_variable(e, "lane_mask"));
    return spv_end_function(w, mask_is_set(e, spv_op(w, SpvOpBitwiseAnd, mask.type, mask.id, own)));
}

SpvId lane_bit_of(Emitter *e, SpvId mask)
{
    return spv_call(e->w, e->w->bool_type, helper(e, "lane_bit", lane_bit_body, NULL), mask);
}

// ---- Through shared memory.

static SpvId shared_word(Emitter *e, const char *name, unsigned count, SpvId index)
{
    SpvWriter *w = e->w;
    SpvId array =
        named_variable(e, SpvStorageClassWorkgroup, spv_array_type(w, w->u32, count), name);
    SpvId pointer = spv_pointer_type(w, SpvStorageClassWorkgroup, w->u32);
    return spv_op(w, SpvOpAccessChain, pointer, array, index);
}

static void shared_atomic(SpvWriter *w, SpvOp op, SpvId pointer, SpvId value)
{
    SpvId scope = spv_u32(w, SpvScopeWorkgroup);
    spv_op(w, op, w->u32, pointer, scope, spv_u32(w, SpvMemorySemanticsMaskNone), value);
}

// Counts an exchange. The low bit of the result picks its slot.
static SpvId next_exchange(Emitter *e)
{
    SpvWriter *w = e->w;
    SpvId variable = private_variable(e, w->u32, "exchanges");
    SpvId count = spv_math_by(w, SpvOpIAdd, spv_load(w, w->u32, variable), 1);
    spv_store(w, variable, count);
    return count;
}

// Two slots for each wave, and then two for the group's votes.
static unsigned ballot_slots(const Emitter *e)
{
    return 2 * e->options.waves + 2;
}

// A pointer to the slot's mask, or with `half` to one dword of it.
static SpvId ballot_slot(Emitter *e, SpvId index, SpvId half)
{
    SpvWriter *w = e->w;
    SpvId type = spv_array_type(w, mask_number_type(e), ballot_slots(e));
    SpvId chain[] = {named_variable(e, SpvStorageClassWorkgroup, type, "ballots"), index, half};
    SpvId pointer =
        spv_pointer_type(w, SpvStorageClassWorkgroup, half ? w->u32 : mask_number_type(e));
    return spv_op_words(w, SpvOpAccessChain, pointer, chain, half && wave_size(e) == 64 ? 3 : 2);
}

// A slot is never cleared: a lane remembers the bit that it left there, and flips it if need be.
static SpvId shared_ballot(Emitter *e, SpvId condition)
{
    SpvWriter *w = e->w;
    SpvId slot = spv_math_by(w, SpvOpBitwiseAnd, next_exchange(e), 1), zero = spv_u32(w, 0);
    SpvId memory = private_variable(e, w->u32, "ballot_bits");
    SpvId left = spv_load(w, w->u32, memory), lane = emit_lane(e);
    SpvId old = spv_math_by(w, SpvOpBitwiseAnd, spv_math(w, SpvOpShiftRightLogical, left, slot), 1);
    SpvId flip =
        spv_math(w, SpvOpBitwiseXor, old, spv_select(w, w->u32, condition, spv_u32(w, 1), zero));
    spv_store(w, memory,
              spv_math(w, SpvOpBitwiseXor, left, spv_math(w, SpvOpShiftLeftLogical, flip, slot)));

    SpvId bit = spv_math(w, SpvOpShiftLeftLogical, flip, spv_math_by(w, SpvOpBitwiseAnd, lane, 31));
    SpvId index = spv_math(w, SpvOpIAdd, spv_math_by(w, SpvOpIMul, emit_wave_index(e), 2), slot);
    shared_atomic(w, SpvOpAtomicXor,
                  ballot_slot(e, index, spv_math_by(w, SpvOpShiftRightLogical, lane, 5)), bit);
    spv_barrier(w, SpvScopeWorkgroup);
    return spv_load(w, mask_number_type(e), ballot_slot(e, index, 0));
}

// The invocation that is lane `lane` of this wave.
static SpvId invocation_of(Emitter *e, SpvId lane)
{
    SpvId first = spv_math_by(e->w, SpvOpIMul, emit_wave_index(e), wave_size(e));
    return spv_math(e->w, SpvOpIAdd, first,
                    spv_math_by(e->w, SpvOpBitwiseAnd, lane, wave_size(e) - 1));
}

static SpvId shared_shuffle(Emitter *e, SpvId value, SpvId lane)
{
    SpvWriter *w = e->w;
    unsigned size = wave_size(e) * e->options.waves;
    SpvId slot =
        spv_math_by(w, SpvOpIMul, spv_math_by(w, SpvOpBitwiseAnd, next_exchange(e), 1), size);
    SpvId own = spv_math(w, SpvOpIAdd, slot, invocation(e));
    spv_store(w, shared_word(e, "shuffled", 2 * size, own), value);
    spv_barrier(w, SpvScopeWorkgroup);
    SpvId source = spv_math(w, SpvOpIAdd, slot, invocation_of(e, lane));
    return spv_load(w, w->u32, shared_word(e, "shuffled", 2 * size, source));
}

// Whoever agrees stamps a slot with the number of this exchange.
static SpvId group_vote_body(Emitter *e, const char *name, const void *detail)
{
    (void)detail;
    SpvWriter *w = e->w;
    SpvParam condition = {w->bool_type, "condition", 0};
    spv_begin_function(w, name, w->bool_type, &condition, 1);
    SpvId stamp = next_exchange(e), slot = spv_math_by(w, SpvOpBitwiseAnd, stamp, 1);
    SpvId pointer =
        ballot_slot(e, spv_math_by(w, SpvOpIAdd, slot, ballot_slots(e) - 2), spv_u32(w, 0));
    shared_atomic(w, SpvOpAtomicUMax, pointer,
                  spv_select(w, w->u32, condition.id, stamp, spv_u32(w, 0)));
    spv_barrier(w, SpvScopeWorkgroup);
    return spv_end_function(w, spv_test(w, SpvOpIEqual, spv_load(w, w->u32, pointer), stamp));
}

// ---- Through the subgroup.

static SpvId subgroup_scope(SpvWriter *w, SpvCapability capability)
{
    spv_capability(w, SpvCapabilityGroupNonUniform);
    spv_capability(w, capability);
    return spv_u32(w, SpvScopeSubgroup);
}

SpvId subgroup_lane(Emitter *e)
{
    spv_capability(e->w, SpvCapabilityGroupNonUniform);
    return spv_builtin(e->w, SpvBuiltInSubgroupLocalInvocationId, e->w->u32);
}

static SpvId subgroup_ballot(Emitter *e, SpvId condition, unsigned dwords)
{
    SpvWriter *w = e->w;
    SpvId scope = subgroup_scope(w, SpvCapabilityGroupNonUniformBallot);
    SpvId all =
        spv_op(w, SpvOpGroupNonUniformBallot, spv_vector_type(w, w->u32, 4), scope, condition);
    if (dwords == 1)
        return spv_extract(w, w->u32, all, 0);
    return spv_op(w, SpvOpVectorShuffle, spv_vector_type(w, w->u32, 2), all, all, 0, 1);
}

// The subgroup's bits, moved to where its lanes are in the wave. A subgroup may also hold two
// waves.
static SpvId partial_ballot_body(Emitter *e, const char *name, const void *detail)
{
    (void)detail;
    SpvWriter *w = e->w;
    SpvParam condition = {w->bool_type, "condition", 0};
    spv_begin_function(w, name, mask_number_type(e), &condition, 1);
    SpvId wide = emit_type(e, TYPE_B64), own = subgroup_lane(e);
    SpvId bits = spv_op(w, SpvOpBitcast, wide, subgroup_ballot(e, condition.id, 2));
    SpvId in_wave = spv_math_by(w, SpvOpBitwiseAnd, own, wave_size(e) - 1);
    bits = spv_op(w, SpvOpShiftRightLogical, wide, bits, spv_math(w, SpvOpISub, own, in_wave));
    bits =
        spv_op(w, SpvOpShiftLeftLogical, wide, bits, spv_math(w, SpvOpISub, emit_lane(e), in_wave));
    if (wave_size(e) == 32)
        bits = spv_op(w, SpvOpUConvert, w->u32, bits);
    return spv_end_function(w, mask_from_number(e, bits));
}

SpvId partial_ballot(Emitter *e, SpvId condition)
{
    SpvId function = helper(e, "subgroup_ballot", partial_ballot_body, NULL);
    return spv_call(e->w, mask_number_type(e), function, condition);
}

SpvId subgroup_lanes(Emitter *e)
{
    return spv_load(e->w, mask_number_type(e), mask_variable(e, "subgroup_lanes"));
}

static SpvId subgroup_shuffle(SpvWriter *w, SpvId value, SpvId lane)
{
    SpvId scope = subgroup_scope(w, SpvCapabilityGroupNonUniformShuffle);
    return spv_op(w, SpvOpGroupNonUniformShuffle, w->u32, scope, value, lane);
}

// ---- Across the wave.

static SpvId ballot_body(Emitter *e, const char *name, const void *detail)
{
    (void)detail;
    SpvParam condition = {e->w->bool_type, "condition", 0};
    spv_begin_function(e->w, name, mask_number_type(e), &condition, 1);
    return spv_end_function(e->w, shared_ballot(e, condition.id));
}

SpvId emit_ballot(Emitter *e, SpvId condition)
{
    if (subgroup_is_wave(e))
        return subgroup_ballot(e, condition, wave_size(e) / 32);
    note_barrier(e);
    return spv_call(e->w, mask_number_type(e), helper(e, "ballot", ballot_body, NULL), condition);
}

SpvId emit_any_in_group(Emitter *e, SpvId condition)
{
    note_barrier(e);
    SpvId function = helper(e, "any_in_group", group_vote_body, NULL);
    return spv_call(e->w, e->w->bool_type, function, condition);
}

SpvId emit_any(Emitter *e, SpvId condition)
{
    if (e->options.waves == 1 && !subgroup_is_wave(e))
        return emit_any_in_group(e, condition);
    return mask_is_set(e, emit_ballot(e, condition));
}

// `detail` is NULL across the wave, and otherwise lane numbers wrap at the subgroup's size.
static SpvId shuffle_body(Emitter *e, const char *name, const void *detail)
{
    SpvWriter *w = e->w;
    SpvParam params[] = {{w->u32, "value", 0}, {w->u32, "source", 0}};
    spv_begin_function(w, name, w->u32, params, COUNT_OF(params));
    if (!detail)
        return spv_end_function(w, shared_shuffle(e, params[0].id, params[1].id));
    SpvId last = spv_math_by(w, SpvOpISub, spv_builtin(w, SpvBuiltInSubgroupSize, w->u32), 1);
    SpvId source = spv_math(w, SpvOpBitwiseAnd, invocation_of(e, params[1].id), last);
    return spv_end_function(w, subgroup_shuffle(w, params[0].id, source));
}

SpvId emit_shuffle(Emitter *e, SpvId value, SpvId lane)
{
    if (subgroup_is_wave(e))
        return subgroup_shuffle(e->w, value, lane);
    note_barrier(e);
    return spv_call(e->w, e->w->u32, helper(e, "shuffle", shuffle_body, NULL), value, lane);
}

SpvId guest_shuffle(Emitter *e, SpvId value, SpvId lane)
{
    if (masks(e) == MASKS_WAVE)
        return emit_shuffle(e, value, lane);
    return spv_call(e->w, e->w->u32, helper(e, "subgroup_shuffle", shuffle_body, e), value, lane);
}

// Each lane learns who its highest sender is, and then fetches the value.
static SpvId scatter_body(Emitter *e, const char *name, const void *detail)
{
    (void)detail;
    SpvWriter *w = e->w;
    SpvParam params[] = {{w->u32, "value", 0}, {w->u32, "target", 0}, {w->bool_type, "sends", 0}};
    spv_begin_function(w, name, w->u32, params, COUNT_OF(params));
    unsigned size = wave_size(e) * e->options.waves;
    SpvId zero = spv_u32(w, 0), own = shared_word(e, "senders", size, invocation(e));
    spv_store(w, own, zero);
    emit_wave_barrier(e);
    SpvId claim =
        spv_select(w, w->u32, params[2].id, spv_math_by(w, SpvOpIAdd, emit_lane(e), 1), zero);
    shared_atomic(w, SpvOpAtomicUMax,
                  shared_word(e, "senders", size, invocation_of(e, params[1].id)), claim);
    emit_wave_barrier(e);
    SpvId sender = spv_load(w, w->u32, own);
    SpvId lane =
        spv_math_by(w, SpvOpBitwiseAnd, spv_math_by(w, SpvOpISub, sender, 1), wave_size(e) - 1);
    SpvId value = guest_shuffle(e, params[0].id, lane);
    return spv_end_function(
        w, spv_select(w, w->u32, spv_test(w, SpvOpINotEqual, sender, zero), value, zero));
}

SpvId lower_lanes(Emitter *e, const Uop *op)
{
    SpvWriter *w = e->w;
    switch (op->kind) {
    case UOP_LANE: return emit_lane(e);
    case UOP_ACTIVE:
        use_scalars(e, REG_EXEC, TYPE_MASK, REGISTER_READ);
        return spv_load(w, w->bool_type, exec_bit_variable(e));
    case UOP_LANE_BIT: return lane_bit_of(e, emit_arg(e, op, 0));
    case UOP_BALLOT:
        return (masks(e) == MASKS_WAVE ? emit_ballot : partial_ballot)(e, emit_arg(e, op, 0));
    case UOP_SHUFFLE: return guest_shuffle(e, emit_arg(e, op, 0), emit_arg(e, op, 1));
    default:
        return spv_call(w, w->u32, helper(e, "scatter", scatter_body, NULL), emit_arg(e, op, 0),
                        emit_arg(e, op, 1), emit_arg(e, op, 2));
    }
}

void start_lanes(Emitter *e)
{
    SpvWriter *w = e->w;
    SpvId lane = spv_math_by(w, SpvOpBitwiseAnd, invocation(e), wave_size(e) - 1);
    spv_store(w, private_variable(e, w->u32, "lane"), lane);
    SpvId one = wave_size(e) == 64 ? spv_u64(w, 1) : spv_u32(w, 1);
    SpvId type = emit_type(e, wave_size(e) == 64 ? TYPE_B64 : TYPE_B32);
    SpvId own = mask_from_number(e, spv_op(w, SpvOpShiftLeftLogical, type, one, lane));
    spv_store(w, mask_variable(e, "lane_mask"), own);
    if (masks(e) == MASKS_SUBGROUP) {
        SpvId present = partial_ballot(e, spv_bool(w, true));
        spv_store(w, mask_variable(e, "subgroup_lanes"), present);
    }

    if (w->model != SpvExecutionModelGLCompute)
        return;
    SpvConstruct clears = spv_if(w, spv_test_by(w, SpvOpULessThan, invocation(e), ballot_slots(e)));
    spv_store(w, ballot_slot(e, invocation(e), 0), mask_constant(e, 0));
    spv_end_if(w, clears);
    spv_barrier(w, SpvScopeWorkgroup);
}
