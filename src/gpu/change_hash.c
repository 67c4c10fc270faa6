// The interpreter's side of the change hash, in the same order as spirv/segment_hash.c.
#include "change_hash.h"

#include "base/bits.h"

static bool note_registers(void *context, const Machine *machine, const Wave *wave,
                           const Lifted *lifted)
{
    (void)machine;
    Tracker *tracker = context;
    tracker->count = change_hash_registers(&lifted->uops, tracker->written);
    for (size_t i = 0; i < tracker->count; i++) {
        Location reg = tracker->written[i];
        if (reg.in == IN_VECTOR)
            memcpy(tracker->before[i], wave->vector[reg.first], sizeof tracker->before[i]);
        else
            tracker->before[i][0] = wave->scalar[reg.first];
    }
    return true;
}

static void mix_everywhere(ChangeHash *change_hash, uint32_t value, uint32_t tag)
{
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        change_hash->lanes[lane] = change_hash_mix(change_hash->lanes[lane], value, tag);
}

static void mix_changes(uint32_t *restrict change_hash, const uint32_t *before,
                        const uint32_t *after, uint32_t tag)
{
    for (unsigned lane = 0; lane < MAX_LANES; lane++) {
        uint32_t changed = -(uint32_t)(before[lane] != after[lane]);
        change_hash[lane] ^=
            changed & (change_hash[lane] ^ change_hash_mix(change_hash[lane], after[lane], tag));
    }
}

static void trace_arguments(ChangeHash *change_hash, const Step *step, const Uop *op, uint32_t tag)
{
    const UopList *uops = &step->lifted->uops;
    uint64_t acting = low_bits(uops->wave_size);
    for (unsigned n = 0; n < op->arg_count; n++)
        if (uops->ops.items[uop_arg(uops, op, n)].type == TYPE_BOOL)
            acting &= step_lanes(step, uop_arg(uops, op, n));
    for (unsigned n = 0; n < op->arg_count; n++) {
        unsigned arg = uop_arg(uops, op, n);
        UopType type = uops->ops.items[arg].type;
        unsigned halves = type == TYPE_B64 ? 2 : type == TYPE_B32;
        for (unsigned half = 0; half < halves; half++) {
            uint32_t spare[MAX_LANES];
            const uint32_t *values = step_dwords(step, arg, half, spare);
            EACH_BIT (lane, acting)
                change_hash->lanes[lane] =
                    change_hash_mix(change_hash->lanes[lane], values[lane], tag);
        }
    }
}

static void trace_flow(ChangeHash *change_hash, const Step *step, const Uop *flow, uint32_t tag)
{
    if (flow->kind != UOP_BRANCH && flow->kind != UOP_JUMP)
        mix_everywhere(change_hash, flow->kind, tag);
    else if (flow->kind == UOP_JUMP || step_value(step, uop_arg(&step->lifted->uops, flow, 0), 0))
        mix_everywhere(change_hash, step->wave->address, tag);
}

static bool trace(void *context, const Step *step)
{
    Tracker *tracker = context;
    ChangeHash *change_hash = &tracker->change_hash;
    const Lifted *lifted = step->lifted;
    uint32_t tag = change_hash_tag(lifted->address, (Location){0});
    VEC_EACH (op, &lifted->uops.ops)
        if (change_hash_takes_arguments(op))
            trace_arguments(change_hash, step, op, tag);
    for (size_t i = 0; i < tracker->count; i++) {
        Location reg = tracker->written[i];
        uint32_t own_tag = change_hash_tag(lifted->address, reg);
        if (reg.in == IN_VECTOR)
            mix_changes(change_hash->lanes, tracker->before[i], step->wave->vector[reg.first],
                        own_tag);
        else if (tracker->before[i][0] != step->wave->scalar[reg.first])
            mix_everywhere(change_hash, step->wave->scalar[reg.first], own_tag);
    }
    const Uop *flow = uop_flow(&lifted->uops);
    if (flow)
        trace_flow(change_hash, step, flow, tag);
    return true;
}

Observer tracker_observer(Tracker *tracker)
{
    return (Observer){.before = note_registers, .after = trace, .context = tracker};
}
