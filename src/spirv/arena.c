// Laying out guest memory in one buffer.
#include "spirv/lower.h"

static int by_address(const void *a, const void *b)
{
    uint64_t first = ((const ArenaRegion *)a)->address, second = ((const ArenaRegion *)b)->address;
    return (first > second) - (first < second);
}

// Sizes past 32 bits are cut short here, and then refused by their sum.
static ArenaRegion place(uint64_t *end, uint64_t address, uint64_t size, uint64_t copies)
{
    uint64_t stride = round_up(address % 16 + size + ARENA_PADDING, 16);
    ArenaRegion region = {address, size, *end + address % 16, copies > 1 ? stride : 0};
    *end += stride * copies;
    return region;
}

bool arena_plan(Arena *arena, const Launch *launch, uint64_t groups, Error *error)
{
    *arena = (Arena){0};
    uint64_t end = ARENA_PADDING + launch->buffers.count * TABLE_ROW_DWORDS * 4;
    end = round_up(end, 16);
    // The code comes first, as the adapter's reply spells out every byte up to its end.
    for (int is_code = 1; is_code >= 0; is_code--)
        VEC_EACH (buffer, &launch->buffers)
            if (buffer->size && (buffer->kind == BUFFER_CODE) == is_code)
                VEC_PUSH(&arena->regions, place(&end, buffer->address & ADDRESS_MASK, buffer->size,
                                                buffer->kind == BUFFER_SCRATCH ? groups : 1));
    if (arena->regions.count)
        qsort(arena->regions.items, arena->regions.count, sizeof(ArenaRegion), by_address);
    arena->lds = place(&end, 0, launch->lds_bytes, launch->lds_bytes ? groups : 1);
    arena->gds = place(&end, 0, GDS_BYTES, 1);
    arena->size = end;
    if (end <= UINT32_MAX)
        return true;
    arena_free(arena);
    return fail(error, ERROR_INPUT,
                "the buffers, with LDS and scratch, take %llu MiB, and a device's side of the "
                "guest must be under 4096 MiB; use smaller buffers or fewer groups",
                (unsigned long long)(end >> 20));
}

void arena_free(Arena *arena)
{
    VEC_FREE(&arena->regions);
}

const ArenaRegion *arena_region_at(const Arena *arena, uint64_t address)
{
    VEC_EACH (region, &arena->regions)
        if ((address & ADDRESS_MASK) - region->address < region->size)
            return region;
    return NULL;
}

void arena_write_table(const Arena *arena, uint8_t *bytes)
{
    bytes += ARENA_PADDING;
    VEC_EACH (region, &arena->regions) {
        const uint32_t row[TABLE_ROW_DWORDS] = {
            [ROW_LOW] = region->address,         [ROW_HIGH] = region->address >> 32,
            [ROW_SIZE] = region->size,           [ROW_OFFSET] = region->offset,
            [ROW_STRIDE] = region->group_stride,
        };
        memcpy(bytes, row, sizeof row);
        bytes += sizeof row;
    }
}
