// Compares registers, bytes and whole machines.
#include "compare/difference.h"

#include "base/bits.h"

void diff_registers(const Wave *expected, const Wave *actual, unsigned wave_size,
                    Differences *found)
{
    for (unsigned reg = 0; reg < VECTOR_COUNT; reg++) {
        const uint32_t *a = expected->vector[reg], *b = actual->vector[reg];
        if (memcmp(a, b, 4 * wave_size) == 0)
            continue;
        uint64_t lanes = 0;
        for (unsigned lane = 0; lane < wave_size; lane++)
            lanes |= (uint64_t)(a[lane] != b[lane]) << lane;
        int first = __builtin_ctzll(lanes);
        VEC_PUSH(found, (Difference){{IN_VECTOR, reg, 1}, a[first], b[first], lanes});
    }
    for (unsigned reg = 0; reg < SCALAR_COUNT; reg++) {
        uint32_t a = expected->scalar[reg], b = actual->scalar[reg];
        if (a != b && (reg < REG_LOWERING || reg >= REG_LOWERING + LOWERING_REGS))
            VEC_PUSH(found, (Difference){{IN_SCALAR, reg, 1}, a, b, 0});
    }
}

void diff_bytes(Location at, const void *expected, const void *actual, size_t most,
                Differences *found)
{
    if (!at.count || memcmp(expected, actual, at.count) == 0)
        return;
    for (size_t n = 0; n < at.count && found->count < most; n += 4) {
        Difference word = {.at = {at.in, (at.first + n) & ADDRESS_MASK, MIN(4, at.count - n)}};
        memcpy(&word.expected, (const uint8_t *)expected + n, word.at.count);
        memcpy(&word.actual, (const uint8_t *)actual + n, word.at.count);
        if (word.expected != word.actual)
            VEC_PUSH(found, word);
    }
}

void diff_buffer(const Memory *expected, const Memory *actual, const Buffer *buffer, size_t most,
                 Differences *found)
{
    uint64_t at = buffer->address, end = at + buffer->size;
    for (size_t size, room;
         found->count < most && (size = memory_next_written(expected, actual, &at, end));
         at += size)
        diff_bytes((Location){IN_MEMORY, at, size}, memory_view(expected, at, &room),
                   memory_view(actual, at, &room), most, found);
}

void diff_memory(const Machine *expected, const Machine *actual, size_t most, Differences *found)
{
    VEC_EACH (buffer, &expected->launch->buffers)
        diff_buffer(expected->memory, actual->memory, buffer, most, found);
    diff_shared_memory(expected, actual, most, found);
}

void diff_shared_memory(const Machine *expected, const Machine *actual, size_t most,
                        Differences *found)
{
    diff_bytes((Location){IN_LDS, 0, expected->launch->lds_bytes}, expected->lds, actual->lds, most,
               found);
    diff_bytes((Location){IN_GDS, 0, GDS_BYTES}, expected->gds, actual->gds, most, found);
}

size_t diff_count(const void *expected, const void *actual, size_t size, size_t unit, size_t *first)
{
    const uint8_t *a = expected, *b = actual;
    size_t count = 0;
    for (size_t at = size && memcmp(a, b, size) != 0 ? 0 : size; at < size; at += unit)
        if (memcmp(a + at, b + at, MIN(unit, size - at)) != 0 && !count++)
            *first = at;
    return count;
}
