// Moves a wave to and from a segment's state buffer.
#include "base/bits.h"
#include "spirv/segment.h"

// One wave's part of each row.
typedef struct {
    uint32_t *first;
    size_t stride;
    unsigned lanes;
} WaveRows;

static WaveRows rows_of(const Segment *segment, const SegmentState *state, size_t slot)
{
    unsigned lanes = segment->wave_size;
    return (WaveRows){state->words.items + slot * lanes, state->waves * lanes, lanes};
}

static uint32_t *row_of(WaveRows rows, size_t row)
{
    return rows.first + row * rows.stride;
}

static void fill_row(WaveRows rows, size_t row, uint32_t value)
{
    uint32_t *lanes = row_of(rows, row);
    for (unsigned lane = 0; lane < rows.lanes; lane++)
        lanes[lane] = value;
}

void segment_begin_state(const Segment *segment, size_t waves, SegmentState *state)
{
    size_t stride = waves * segment->wave_size;
    size_t count = (segment->first_register_row + segment->registers.count) * stride;
    VEC_RESERVE(&state->words, count);
    state->words.count = count;
    state->waves = waves;
    memset(state->words.items, 0, 4 * segment->first_register_row * stride);
}

void segment_pack(const Segment *segment, const Wave *wave, const ChangeHash *change_hash,
                  uint32_t start, uint32_t steps, SegmentState *state, size_t slot)
{
    WaveRows rows = rows_of(segment, state, slot);
    size_t row = segment->first_register_row, row_bytes = 4 * segment->wave_size;
    fill_row(rows, ROW_AT, start);
    fill_row(rows, ROW_LEFT, steps);
    fill_row(rows, ROW_STORED_LOW, UINT32_MAX);
    memcpy(row_of(rows, ROW_CHANGE_HASH), change_hash->lanes, row_bytes);
    VEC_EACH (reg, &segment->registers) {
        if (reg->in == IN_VECTOR)
            memcpy(row_of(rows, row++), wave->vector[reg->first], row_bytes);
        else
            fill_row(rows, row++, wave->scalar[reg->first]);
    }
}

size_t segment_result_bytes(const Segment *segment, const SegmentState *state)
{
    size_t rows = segment->first_register_row + segment->written_count;
    return rows * 4 * segment->wave_size * state->waves;
}

static void unpack_exit(const Segment *segment, WaveRows rows, uint32_t at, SegmentResult *result)
{
    if (at < segment->addresses.count) {
        result->exit.to = segment->addresses.items[at];
        return;
    }
    result->exit = segment->exits.items[at - segment->addresses.count];
    size_t row = ROW_RESULTS;
    for (unsigned i = 0; i < result->exit.event_count; i++)
        result->event_values[i] = *row_of(rows, row++);
    if (result->exit.jumps)
        result->exit.to = *row_of(rows, row) | (uint64_t)*row_of(rows, row + 1) << 32;
}

bool segment_unpack(const Segment *segment, const SegmentState *state, size_t slot, uint32_t steps,
                    Wave *wave, ChangeHash *change_hash, SegmentResult *result)
{
    WaveRows rows = rows_of(segment, state, slot);
    uint32_t at = *row_of(rows, ROW_AT), left = *row_of(rows, ROW_LEFT);
    uint32_t left_at_fault = 0;
    for (unsigned lane = 0; lane < segment->wave_size; lane++)
        left_at_fault = MAX(left_at_fault, row_of(rows, ROW_FAULT)[lane]);
    if (at >= segment->addresses.count + segment->exits.count || left >= steps ||
        left_at_fault > steps)
        return false;
    *result =
        (SegmentResult){.steps = steps - MAX(left, left_at_fault), .faulted = left_at_fault > 0};
    unpack_exit(segment, rows, at, result);
    for (unsigned lane = 0; lane < segment->wave_size; lane++)
        result->stores[lane] =
            (LaneStores){row_of(rows, ROW_STORED_LOW)[lane], row_of(rows, ROW_STORED_HIGH)[lane],
                         row_of(rows, ROW_STORED_REGIONS)[lane]};

    size_t row_bytes = 4 * segment->wave_size;
    wave->address = result->exit.to;
    memcpy(change_hash->lanes, row_of(rows, ROW_CHANGE_HASH), row_bytes);
    for (size_t i = 0; i < segment->written_count; i++) {
        Location reg = segment->registers.items[i];
        const uint32_t *row = row_of(rows, segment->first_register_row + i);
        if (reg.in == IN_VECTOR)
            memcpy(wave->vector[reg.first], row, row_bytes);
        else
            wave->scalar[reg.first] = *row;
    }
    return true;
}
