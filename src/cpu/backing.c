// Where a region's bytes come from. A launch makes many machines, so what's large is mapped to be
// copied on write, and then costs only as much as is written.
#include <sys/mman.h>

#include "base/bits.h"
#include "base/limits.h"
#include "core.h"

#define TILE_BYTES (2 * MIB) // of a fill, which is mapped again and again

enum { MAPPING_UNIT = 65536 }; // a multiple of any system's page

static void fill(uint8_t *bytes, size_t size, uint32_t word)
{
    for (size_t i = 0; i < size / 4; i++)
        memcpy(bytes + 4 * i, &word, 4);
    memcpy(bytes + size / 4 * 4, &word, size % 4);
}

static void fill_at_once(uint8_t *bytes, size_t size, uint32_t word)
{
    alloc_prefer_huge_pages(bytes, size);
    fill(bytes, size, word);
}

static bool map_fill(const Region *region)
{
    uint8_t *bytes = alloc_resize(NULL, TILE_BYTES, 1);
    fill(bytes, TILE_BYTES, region->fill);
    SharedBytes *tile = shared_create(bytes, TILE_BYTES);
    free(bytes);
    bool ok = tile;
    for (size_t at = region->origin_size; ok && at < region->size; at += TILE_BYTES)
        ok = shared_map_copy(tile, region->bytes + at, MIN(TILE_BYTES, region->size - at));
    shared_release(tile);
    return ok;
}

static bool map_region(Region *region, const Contents *origin, bool maps_fill)
{
    Region mapped = *region;
    mapped.is_mapped = true;
    mapped.bytes =
        mmap(NULL, region->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped.bytes == MAP_FAILED)
        return false;
    if (origin) {
        mapped.origin = shared_keep(origin->shared);
        mapped.origin_size = origin->bytes.count / MAPPING_UNIT * MAPPING_UNIT;
    }
    if ((origin && !shared_map_copy(mapped.origin, mapped.bytes, mapped.origin_size)) ||
        (maps_fill && !map_fill(&mapped))) {
        backing_free(&mapped);
        return false;
    }
    if (region->fill && !maps_fill)
        fill_at_once(mapped.bytes + mapped.origin_size, region->size - mapped.origin_size,
                     region->fill);
    *region = mapped;
    return true;
}

bool backing_create(Region *region, const Launch *launch, uint64_t *fill_allowance)
{
    const Contents *origin = NULL;
    VEC_EACH (contents, &launch->contents)
        if (contents->shared && (contents->address & ADDRESS_MASK) == region->address &&
            contents->bytes.count <= region->size)
            origin = contents;
    uint64_t filled = region->fill ? region->size : 0;
    bool maps_fill = filled > MAX(*fill_allowance, 2 * TILE_BYTES);
    if (filled <= *fill_allowance)
        *fill_allowance -= filled;
    if ((origin || maps_fill) && map_region(region, origin, maps_fill))
        return true;
    region->bytes = calloc(region->size, 1);
    if (region->bytes && filled)
        fill_at_once(region->bytes, filled, region->fill);
    return region->bytes;
}

void backing_restore(const Region *region, uint64_t offset, size_t size)
{
    if (offset < region->origin_size)
        memcpy(region->bytes + offset, shared_view(region->origin) + offset, size);
    else
        fill(region->bytes + offset, size, region->fill);
}

void backing_free(Region *region)
{
    if (region->is_mapped)
        munmap(region->bytes, region->size);
    else
        free(region->bytes);
    shared_release(region->origin);
}
