// Moves a wave to and from a segment's state buffer.
#include "base/bits.h"
#include "spirv/segment.h"

static uint32_t *row_of(const Segment *segment, const Words *state, size_t row)
{
    return state->items + row * segment->wave_size;
}

static void fill_row(const Segment *segment, Words *state, size_t row, uint32_t value)
{
    uint32_t *lanes = row_of(segment, state, row);
    for (unsigned lane = 0; lane < segment->wave_size; lane++)
        lanes[lane] = value;
}

void segment_pack(const Segment *segment, const Wave *wave, const ChangeHash *change_hash,
                  uint32_t start, uint32_t steps, Words *state)
{
    size_t row = segment->first_register_row, row_bytes = 4 * segment->wave_size;
    size_t count = (row + segment->registers.count) * segment->wave_size;
    VEC_RESERVE(state, count);
    state->count = count;
    memset(state->items, 0, row * row_bytes);
    fill_row(segment, state, ROW_AT, start);
    fill_row(segment, state, ROW_LEFT, steps);
    memcpy(row_of(segment, state, ROW_CHANGE_HASH), change_hash->lanes, row_bytes);
    VEC_EACH (reg, &segment->registers) {
        if (reg->in == IN_VECTOR)
            memcpy(row_of(segment, state, row++), wave->vector[reg->first], row_bytes);
        else
            fill_row(segment, state, row++, wave->scalar[reg->first]);
    }
}

size_t segment_result_bytes(const Segment *segment)
{
    return (segment->first_register_row + segment->written_count) * 4 * segment->wave_size;
}

static void unpack_exit(const Segment *segment, const Words *state, uint32_t at,
                        SegmentResult *result)
{
    if (at < segment->addresses.count) {
        result->exit.to = segment->addresses.items[at];
        return;
    }
    result->exit = segment->exits.items[at - segment->addresses.count];
    size_t row = ROW_RESULTS;
    for (unsigned i = 0; i < result->exit.event_count; i++)
        result->event_values[i] = *row_of(segment, state, row++);
    if (result->exit.jumps)
        result->exit.to = *row_of(segment, state, row) | (uint64_t)*row_of(segment, state, row + 1)
                                                             << 32;
}

bool segment_unpack(const Segment *segment, const Words *state, uint32_t steps, Wave *wave,
                    ChangeHash *change_hash, SegmentResult *result)
{
    uint32_t at = *row_of(segment, state, ROW_AT), left = *row_of(segment, state, ROW_LEFT);
    uint32_t left_at_fault = 0;
    for (unsigned lane = 0; lane < segment->wave_size; lane++)
        left_at_fault = MAX(left_at_fault, row_of(segment, state, ROW_FAULT)[lane]);
    if (at >= segment->addresses.count + segment->exits.count || left >= steps ||
        left_at_fault > steps)
        return false;
    *result =
        (SegmentResult){.steps = steps - MAX(left, left_at_fault), .faulted = left_at_fault > 0};
    unpack_exit(segment, state, at, result);

    size_t row_bytes = 4 * segment->wave_size;
    wave->address = result->exit.to;
    memcpy(change_hash->lanes, row_of(segment, state, ROW_CHANGE_HASH), row_bytes);
    for (size_t i = 0; i < segment->written_count; i++) {
        Location reg = segment->registers.items[i];
        const uint32_t *row = row_of(segment, state, segment->first_register_row + i);
        if (reg.in == IN_VECTOR)
            memcpy(wave->vector[reg.first], row, row_bytes);
        else
            wave->scalar[reg.first] = *row;
    }
    return true;
}
