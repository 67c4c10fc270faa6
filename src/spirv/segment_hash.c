// Writes an instruction with the code that adds what it did to the change hash. gpu/change_hash.c
// does the same for the interpreter, in the same order.
#include "segment_writer.h"
#include "spirv/lower.h"

static SpvId mix(SpvWriter *w, SpvId change_hash, SpvId value, uint32_t tag)
{
    SpvId high = spv_math_by(w, SpvOpShiftRightLogical, change_hash, CHANGE_HASH_SHIFT);
    SpvId stirred = spv_math(w, SpvOpBitwiseXor, change_hash, high);
    SpvId product = spv_math_by(w, SpvOpIMul, stirred, CHANGE_HASH_FACTOR);
    return spv_math(w, SpvOpIAdd, product, spv_math_by(w, SpvOpBitwiseXor, value, tag));
}

static void set_if(SegmentWriter *s, unsigned row, SpvId condition, SpvId value)
{
    segment_set(s, row, spv_select(s->w, s->w->u32, condition, value, segment_get(s, row)));
}

// Keeps the lane's LaneStores, so that the host need read back only those parts of the buffers.
static void note_store(SegmentWriter *s, SpvId address, SpvId acts)
{
    SpvWriter *w = s->w;
    ArenaOffset at = locate(s->e, SPACE_GLOBAL, address);
    acts = spv_both(w, acts, spv_test_by(w, SpvOpINotEqual, at.room, 0));
    set_if(s, ROW_STORED_LOW, acts,
           spv_glsl(w, GLSLstd450UMin, w->u32, segment_get(s, ROW_STORED_LOW), at.offset));
    set_if(s, ROW_STORED_HIGH, acts,
           spv_glsl(w, GLSLstd450UMax, w->u32, segment_get(s, ROW_STORED_HIGH), at.offset));
    SpvId bit =
        spv_math_by(w, SpvOpIMul, spv_math(w, SpvOpIAdd, at.offset, at.room), CHANGE_HASH_FACTOR);
    bit = spv_math_by(w, SpvOpShiftRightLogical, bit, REGION_BIT_SHIFT);
    bit = spv_math(w, SpvOpShiftLeftLogical, spv_u32(w, 1), bit);
    set_if(s, ROW_STORED_REGIONS, acts,
           spv_math(w, SpvOpBitwiseOr, segment_get(s, ROW_STORED_REGIONS), bit));
}

// Stores, atomics and relative writes: their numbers, in the lanes where their conditions hold.
static void trace_arguments(SegmentWriter *s, const UopList *uops, const Uop *op, uint32_t tag)
{
    SpvWriter *w = s->w;
    SpvId acts = s->e->predicate, change_hash = segment_get(s, ROW_CHANGE_HASH);
    for (unsigned n = 0; n < op->arg_count; n++) {
        UopType type = uops->ops.items[uop_arg(uops, op, n)].type;
        SpvId value = emit_arg(s->e, op, n);
        if (type == TYPE_BOOL)
            acts = spv_both(w, acts, value);
        if (type == TYPE_B32)
            change_hash = mix(w, change_hash, value, tag);
        for (unsigned half = 0; type == TYPE_B64 && half < 2; half++)
            change_hash = mix(w, change_hash, segment_half(w, value, half), tag);
    }
    set_if(s, ROW_CHANGE_HASH, acts, change_hash);
    if (uop_class(op->kind) == CLASS_MEMORY && op->access.space == SPACE_GLOBAL)
        note_store(s, emit_arg(s->e, op, ACCESS_ADDRESS), acts);
}

static void trace_flow(SegmentWriter *s, EmitFlow flow, uint32_t tag)
{
    SpvWriter *w = s->w;
    UopKind kind = flow.op->kind;
    SpvId taken = spv_both(w, s->e->predicate, kind == UOP_BRANCH ? flow.value : 0);
    SpvId value = kind == UOP_JUMP ? segment_half(w, flow.value, 0)
                                   : spv_u32(w, kind == UOP_BRANCH ? flow.op->imm : kind);
    set_if(s, ROW_CHANGE_HASH, taken, mix(w, segment_get(s, ROW_CHANGE_HASH), value, tag));
}

SpvId segment_read_register(SegmentWriter *s, Location reg)
{
    return reg.in == IN_VECTOR ? emit_vector(s->e, reg.first) : emit_scalar(s->e, reg.first);
}

EmitFlow segment_write_traced(SegmentWriter *s, const SegmentStep *step, const UopList *uops)
{
    Location written[CHANGE_HASH_MAX_WRITES];
    SpvId before[CHANGE_HASH_MAX_WRITES];
    size_t count = change_hash_registers(uops, written);
    for (size_t i = 0; i < count; i++)
        before[i] = segment_read_register(s, written[i]);

    EmitFlow flow = emit_instruction(s->e, uops, step->pc);

    uint32_t tag = change_hash_tag(step->address, (Location){0});
    VEC_EACH (op, &uops->ops) {
        if (op->kind == UOP_STORE || op->kind == UOP_ATOMIC)
            s->segment->stores_to[op->access.space] = true;
        if (change_hash_takes_arguments(op))
            trace_arguments(s, uops, op, tag);
    }
    for (size_t i = 0; i < count; i++) {
        SpvId after = segment_read_register(s, written[i]);
        SpvId mixed = mix(s->w, segment_get(s, ROW_CHANGE_HASH), after,
                          change_hash_tag(step->address, written[i]));
        set_if(s, ROW_CHANGE_HASH, spv_test(s->w, SpvOpINotEqual, before[i], after), mixed);
    }
    if (flow.op)
        trace_flow(s, flow, tag);
    return flow;
}

size_t change_hash_registers(const UopList *uops, Location written[CHANGE_HASH_MAX_WRITES])
{
    size_t count = 0;
    VEC_EACH (op, &uops->ops) {
        if (op->kind != UOP_SET_SCALAR && op->kind != UOP_SET_VECTOR)
            continue;
        UopType type = uops->ops.items[uop_arg(uops, op, 0)].type;
        unsigned dwords = uop_width(uops, type) == 64 ? 2 : 1;
        for (unsigned i = 0; i < dwords && count < CHANGE_HASH_MAX_WRITES; i++)
            written[count++] = register_location(op->kind == UOP_SET_VECTOR, op->imm + i, 1);
    }
    return count;
}
