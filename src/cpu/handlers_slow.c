// Memory ops a lane at a time, for accesses that the vector handlers can't take in one piece.
#include "engine.h"

// Where a lane's access begins, and how many of its bytes exist.
typedef struct {
    Region *region; // NULL if none do
    uint64_t offset;
    unsigned size;
} Piece;

static uint32_t source_lane(const Op *op, const uint8_t *wave, unsigned source, unsigned lane)
{
    return get32(wave + op->sources[source] + 4 * lane);
}

// False if a lane faults.
static bool find_pieces(const Op *op, const uint8_t *wave, uint64_t lanes, Piece *pieces)
{
    AccessSite *site = op->site;
    uint64_t base = get64(wave + op->sources[SOURCE_BASE]);
    EACH_BIT (lane, lanes) {
        uint64_t high = op->sources[SOURCE_HIGH] ? source_lane(op, wave, SOURCE_HIGH, lane) : 0;
        uint64_t offset = base + (high << 32 | source_lane(op, wave, SOURCE_LOW, lane));
        Region *region = site_region(site, &offset);
        if (!region && site->access.faults && site->access.space == SPACE_GLOBAL)
            return false;
        pieces[lane] =
            (Piece){region, offset, region ? MIN(site->access.bytes, region->size - offset) : 0};
    }
    return true;
}

static void put_results(const Op *op, uint8_t *wave, unsigned lane, const void *dwords)
{
    for (unsigned n = 0; 4 * n < op->site->access.bytes; n++)
        put32(wave + op->results[n] + 4 * lane, get32((const uint8_t *)dwords + 4 * n));
}

Exit *load_slowly(const Op *op, uint8_t *wave)
{
    uint64_t acting = get_lanes(op, wave + op->sources[SOURCE_ACTING]);
    Piece pieces[MAX_LANES];
    if (!find_pieces(op, wave, acting, pieces))
        return &op->site->exit;
    EACH_BIT (lane, get_lanes(op, wave + op->mask)) {
        uint32_t dwords[OP_RESULTS] = {0};
        const Piece *piece = &pieces[lane];
        if (acting >> lane & 1 && piece->region)
            memcpy(dwords, piece->region->bytes + piece->offset, piece->size);
        put_results(op, wave, lane, dwords);
    }
    NEXT_OP;
}

static uint32_t combine(AtomicKind kind, uint32_t old, uint32_t data)
{
    switch (kind) {
    case ATOMIC_ADD: return old + data;
    case ATOMIC_SUB: return old - data;
    case ATOMIC_AND: return old & data;
    case ATOMIC_OR: return old | data;
    case ATOMIC_XOR: return old ^ data;
    case ATOMIC_UMIN: return MIN(old, data);
    case ATOMIC_UMAX: return MAX(old, data);
    case ATOMIC_SMIN: return MIN((int32_t)old, (int32_t)data);
    case ATOMIC_SMAX: return MAX((int32_t)old, (int32_t)data);
    default: return data;
    }
}

void atomic_apply(const Op *op, uint8_t *wave, unsigned lane, uint8_t *bytes)
{
    const AccessSite *site = op->site;
    if (site->access.bytes == 4 && site->atomic != ATOMIC_OTHER) {
        uint32_t old = get32(bytes);
        put32(bytes, combine(site->atomic, old, source_lane(op, wave, SOURCE_DATA, lane)));
        put32(wave + op->results[0] + 4 * lane, old);
        return;
    }
    uint64_t args[UOP_MAX_PARAMS] = {0};
    memcpy(&args[0], bytes, site->access.bytes);
    for (unsigned n = 1, source = SOURCE_DATA; n < site->function->param_count; n++) {
        args[n] = source_lane(op, wave, source++, lane);
        if (site->function->ops.items[n].type == TYPE_B64)
            args[n] |= (uint64_t)source_lane(op, wave, source++, lane) << 32;
    }
    uint64_t updated = uop_evaluate_function(site->function, args);
    memcpy(bytes, &updated, site->access.bytes);
    put_results(op, wave, lane, &args[0]);
}

static void get_data(const Op *op, const uint8_t *wave, unsigned lane, uint32_t *dwords)
{
    for (unsigned n = 0; 4 * n < op->site->access.bytes; n++)
        dwords[n] = source_lane(op, wave, SOURCE_DATA + n, lane);
}

static bool needs_care(const Op *op, const uint8_t *wave, unsigned lane, const Piece *piece)
{
    const AccessSite *site = op->site;
    const Region *region = piece->region;
    if (span_overlaps(region->code, piece->offset, piece->size))
        return true;
    if (!span_overlaps(region->watched, piece->offset, piece->size))
        return false;
    uint32_t dwords[OP_RESULTS];
    if (!site->function) {
        get_data(op, wave, lane, dwords);
        if (memcmp(region->bytes + piece->offset, dwords, piece->size) == 0)
            return false;
    }
    unsigned kind = site->access.space == SPACE_LDS ? IN_LDS : IN_MEMORY;
    for (size_t i = 0; i < site->engine->plan->watch_count; i++)
        if (locations_overlap(site->engine->plan->watches[i].at,
                              (Location){kind, region->address + piece->offset, piece->size}))
            return true;
    return false;
}

static void write_piece(const Op *op, uint8_t *wave, unsigned lane, const Piece *piece)
{
    uint8_t *bytes = region_open(op->site->memory, piece->region, piece->offset, piece->size);
    uint32_t dwords[OP_RESULTS] = {0};
    if (op->site->function) {
        memcpy(dwords, bytes, piece->size);
        atomic_apply(op, wave, lane, (uint8_t *)dwords);
    } else {
        get_data(op, wave, lane, dwords);
    }
    memcpy(bytes, dwords, piece->size);
}

Exit *write_slowly(const Op *op, uint8_t *wave)
{
    uint64_t acting = get_lanes(op, wave + op->sources[SOURCE_ACTING]);
    Piece pieces[MAX_LANES];
    if (!find_pieces(op, wave, acting, pieces))
        return &op->site->exit;
    EACH_BIT (lane, acting) {
        if (!pieces[lane].region)
            acting &= ~(UINT64_C(1) << lane);
        else if (needs_care(op, wave, lane, &pieces[lane]))
            return &op->site->exit;
    }
    EACH_BIT (lane, acting)
        write_piece(op, wave, lane, &pieces[lane]);
    EACH_BIT (lane, op->site->function ? all_lanes(op) & ~acting : 0)
        put_results(op, wave, lane, &(uint64_t){0});
    NEXT_OP;
}
