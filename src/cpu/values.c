// Showing observers the values of micro-ops.
#include "values.h"

#include "op.h"

static uint64_t scalar_in(const Step *step, const ValueSlot *slot)
{
    if (slot->form == SLOT_CONSTANT)
        return (uint64_t)slot->high << 32 | slot->low;
    const uint8_t *bytes = (const uint8_t *)step->wave + slot->low;
    return slot->wide ? get64(bytes) : get32(bytes);
}

uint64_t step_value(const Step *step, unsigned op, unsigned lane)
{
    if (step->values->lanes)
        return step->values->lanes[op].lane[step->lifted->uops.ops.items[op].uniform ? 0 : lane];
    const ValueSlot *slot = &step->values->slots[op];
    if (slot->form != SLOT_ROWS)
        return slot->form == SLOT_BOOLS ? scalar_in(step, slot) >> lane & 1 : scalar_in(step, slot);
    const uint8_t *wave = (const uint8_t *)step->wave + 4 * lane;
    return get32(wave + slot->low) | (slot->wide ? (uint64_t)get32(wave + slot->high) << 32 : 0);
}

uint64_t step_lanes(const Step *step, unsigned op)
{
    unsigned wave_size = step->machine->context.target.wave_size;
    if (!step->values->lanes) {
        const ValueSlot *slot = &step->values->slots[op];
        uint64_t value = scalar_in(step, slot);
        return slot->form == SLOT_BOOLS ? value : value ? low_bits(wave_size) : 0;
    }
    uint64_t lanes = 0;
    for (unsigned lane = 0; lane < wave_size; lane++)
        lanes |= step_value(step, op, lane) << lane;
    return lanes;
}

const uint32_t *step_dwords(const Step *step, unsigned op, bool high, uint32_t spare[MAX_LANES])
{
    const ValueSlot *slot = step->values->lanes ? NULL : &step->values->slots[op];
    if (slot && slot->form == SLOT_ROWS && (slot->wide || !high))
        return (const uint32_t *)((const uint8_t *)step->wave + (high ? slot->high : slot->low));
    if (slot && slot->form != SLOT_BOOLS) {
        uint32_t dword = step_value(step, op, 0) >> 32 * high;
        for (unsigned lane = 0; lane < MAX_LANES; lane++)
            spare[lane] = dword;
        return spare;
    }
    for (unsigned lane = 0; lane < step->machine->context.target.wave_size; lane++)
        spare[lane] = step_value(step, op, lane) >> 32 * high;
    return spare;
}
