// Each dword has a cell. Waves mostly access consecutive addresses, so a chunk of dwords shares one
// for as long as it's only accessed whole, by a run of lanes, and nothing conflicts.
#include "race_cells.h"

enum { CHUNK_DWORDS = 16, MAX_ACCESS_DWORDS = 16 };

typedef struct {
    Party write, reads[2]; // the reads are by different waves
} Cell;

typedef struct {
    Cell shared;
    Cell *own;                     // NULL until it's split
    uint32_t values[CHUNK_DWORDS]; // that were written
} Chunk;

static bool same_wave(const Party *earlier, const Party *now)
{
    return earlier->group == now->group && earlier->wave == now->wave;
}

// The races in LDS between two barriers all lack one more.
static uint64_t race_cause(const RaceVisit *v, const Party *earlier, bool wrote)
{
    if (v->space == SPACE_LDS)
        return v->checker->last_barrier[v->step->wave->index] + 1;
    return wrote ? program_address(v->step->machine->launch->program, earlier->pc)
                 : v->step->lifted->address;
}

OUT_OF_LINE static void report_conflict(const RaceVisit *v, FindingKind kind, const Party *earlier,
                                        Party now, uint64_t dword, bool writes, bool wrote)
{
    const Launch *launch = v->step->machine->launch;
    uint64_t other = program_address(launch->program, earlier->pc);
    // A game peeks at what other groups' atomics change, to save itself one.
    bool is_guess =
        (earlier->group == now.group ? launch->invented.guessed_threads
                                     : launch->invented.any && (earlier->atomic || now.atomic)) ||
        (writes && wrote && (earlier->lanes_are_guessed || now.lanes_are_guessed));
    if (kind == FINDING_RACE && is_guess)
        return;
    if (kind == FINDING_RACE && v->space == SPACE_LDS && !wrote)
        map_put(&v->checker->racing, other, v->checker);
    if (is_reported(v->checker, v->step->lifted, kind))
        return;
    Text name = {0};
    name_memory(v->checker, v->space, 4 * dword + __builtin_ctz(earlier->bytes & now.bytes), &name);
    const char *reason = kind == FINDING_RACE ? "with nothing to order it after another wave"
                         : kind == FINDING_LDS_EXCHANGE
                             ? "after another lane, with no barrier between"
                             : "after a lane of the wave's other half, with no barrier between";
    Finding *finding = report(
        v->checker, v->step, kind, kind == FINDING_RACE ? race_cause(v, earlier, wrote) : ANY_CAUSE,
        "lane %u %s %s %s", now.lane, writes ? "writes" : "reads", text_string(&name), reason);
    blame(finding, other, "lane %u of wave %u in group %u %s it at", earlier->lane, earlier->wave,
          earlier->group - 1, wrote ? "wrote" : "read");
    text_free(&name);
}

// Tells whether they conflict. That's reported, unless they stand for runs.
static inline bool compare(const RaceVisit *v, const Party *earlier, const Party *now,
                           uint64_t dword, bool writes, bool wrote)
{
    if (!(earlier->bytes & now->bytes) || !unordered(earlier, now, v->space == SPACE_LDS) ||
        (earlier->atomic && now->atomic))
        return false;
    bool races = !same_wave(earlier, now);
    bool same_lanes = earlier->lane == now->lane && earlier->lane_dwords == now->lane_dwords;
    if (!races && (v->space != SPACE_LDS || same_lanes || wrote == writes))
        return false;
    if (now->lane_dwords)
        return true;
    report_conflict(v, races ? FINDING_RACE : FINDING_LDS_EXCHANGE, earlier, *now, dword, writes,
                    wrote);
    if (!races && (earlier->lane ^ now->lane) & 32)
        report_conflict(v, FINDING_WAVE_HALVES, earlier, *now, dword, writes, wrote);
    return true;
}

static inline void remember(Party *slot, const Party *now)
{
    bool merges =
        same_wave(slot, now) && slot->barriers == now->barriers && slot->atomic == now->atomic;
    uint8_t bytes = merges ? slot->bytes | now->bytes : now->bytes;
    *slot = *now;
    slot->bytes = bytes;
}

// These two are false, having done nothing, if a run conflicts.
static inline bool read_cell(const RaceVisit *v, Cell *cell, const Party *now, uint64_t dword)
{
    if (compare(v, &cell->write, now, dword, false, true) && now->lane_dwords)
        return false;
    bool keeps_first =
        !same_wave(cell->reads, now) && unordered(cell->reads, now, v->space == SPACE_LDS);
    remember(&cell->reads[keeps_first], now);
    return true;
}

static inline bool write_cell(const RaceVisit *v, Cell *cell, const Party *now, uint64_t dword,
                              bool stores_the_same)
{
    bool repeats = stores_the_same && !cell->write.atomic;
    bool conflicts = !repeats && compare(v, &cell->write, now, dword, true, true);
    for (size_t i = 0; i < COUNT_OF(cell->reads); i++)
        conflicts |= compare(v, &cell->reads[i], now, dword, true, false);
    if (conflicts && now->lane_dwords)
        return false;
    remember(&cell->write, now);
    return true;
}

// ---- Chunks.

static inline Chunk *chunk_at(const RaceVisit *v, uint64_t dword)
{
    return shadow_at(&v->cells->chunks, v->space, dword / CHUNK_DWORDS, sizeof(Chunk));
}

static Party party_at(Party run, unsigned n)
{
    run.lane += run.lane_dwords ? n / run.lane_dwords : 0;
    run.lane_dwords = 0;
    return run;
}

OUT_OF_LINE static void split(RaceCells *cells, Chunk *chunk)
{
    const Cell *shared = &chunk->shared;
    chunk->own = alloc_zeroed(CHUNK_DWORDS, sizeof(Cell));
    VEC_PUSH(&cells->split, chunk->own);
    for (unsigned n = 0; n < CHUNK_DWORDS; n++)
        chunk->own[n] = (Cell){party_at(shared->write, n),
                               {party_at(shared->reads[0], n), party_at(shared->reads[1], n)}};
}

static inline Cell *own_cell(const RaceVisit *v, Chunk *chunk, uint64_t dword)
{
    if (!chunk->own)
        split(v->cells, chunk);
    return &chunk->own[dword % CHUNK_DWORDS];
}

void race_cells_free(RaceCells *cells)
{
    VEC_EACH (own, &cells->split)
        free(*own);
    VEC_FREE(&cells->split);
    shadow_free(&cells->chunks);
}

// The lanes, from the first on, that fill a chunk in order; 0 if they don't, or it has been split.
static inline uint64_t find_run(const Chunk *chunk, AddressRows rows, uint64_t lanes, unsigned size)
{
    unsigned first = __builtin_ctzll(lanes);
    if (chunk->own || rows.low[first] % (4 * CHUNK_DWORDS) ||
        (size != 4 && size != 8 && size != 16))
        return 0;
    unsigned count = 4 * CHUNK_DWORDS >> __builtin_ctz(size);
    if (~(lanes >> first) & low_bits(count))
        return 0;
    Four expected = rows.low[first] + (Four){0, 1, 2, 3} * size, differences = {0};
    for (unsigned lane = first; lane < first + count; lane += 4, expected += 4 * size)
        differences |= (*(const Four *)&rows.low[lane] ^ expected) |
                       (*(const Four *)&rows.high[lane] ^ rows.high[first]);
    return any_of_four((SignedFour)differences) ? 0 : low_bits(count) << first;
}

static Party as_run(Party first, unsigned size)
{
    first.bytes = 15;
    first.lane_dwords = size / 4;
    return first;
}

// Scattered lanes would each wait for the cache in turn.
static void prefetch_cells(const RaceVisit *v, AddressRows rows, uint64_t lanes)
{
    uint32_t first = rows.low[__builtin_ctzll(lanes)], last = rows.low[63 - __builtin_clzll(lanes)];
    if (v->space == SPACE_LDS || last - first < MAX_LANES * 16)
        return;
    EACH_BIT (lane, lanes) {
        uint64_t dword = address_in(rows, lane) / 4;
        const Chunk *chunk = chunk_at(v, dword);
        __builtin_prefetch(&chunk->values[dword % CHUNK_DWORDS]);
        if (chunk->own) {
            __builtin_prefetch(&chunk->own[dword % CHUNK_DWORDS].write);
            __builtin_prefetch(&chunk->own[dword % CHUNK_DWORDS].reads[1]);
        }
    }
}

// The bytes that an access has in its dword number n.
static unsigned bytes_within(uint64_t address, unsigned size, unsigned n)
{
    return low_bits(MIN(address % 4 + size - 4 * n, 4)) & (n ? 15 : 15 << address % 4);
}

// ---- Reads.

// Lanes often read the same address. Of those, only the first and the last need a look: one of the
// two differs from any lane that wrote there, and is in the other half if any is.
static uint64_t distinct_readers(AddressRows rows, uint64_t lanes, unsigned wave_size)
{
    enum { ROW = 16 };
    uint64_t same_as_last = 0, same_as_last_row = 0;
    EACH_BIT (lane, lanes & lanes << 1)
        same_as_last |= (uint64_t)(address_in(rows, lane) == address_in(rows, lane - 1)) << lane;
    if (same_as_last)
        return lanes & ~(same_as_last & same_as_last >> 1);
    size_t repeated = (wave_size - ROW) * sizeof *rows.low;
    if (lanes & lanes << ROW && !memcmp(rows.low, rows.low + ROW, repeated) &&
        !memcmp(rows.high, rows.high + ROW, repeated))
        same_as_last_row = lanes & lanes << ROW;
    return lanes & ~(same_as_last_row & same_as_last_row >> ROW);
}

void visit_read(const RaceVisit *v, Party now, AddressRows rows, uint64_t lanes, unsigned size)
{
    lanes = distinct_readers(rows, lanes, v->step->lifted->uops.wave_size);
    prefetch_cells(v, rows, lanes);
    while (lanes) {
        now.lane = __builtin_ctzll(lanes);
        uint64_t address = address_in(rows, now.lane), dword = address / 4;
        Chunk *chunk = chunk_at(v, dword);
        uint64_t run = find_run(chunk, rows, lanes, size);
        if (run && read_cell(v, &chunk->shared, (Party[]){as_run(now, size)}, dword)) {
            lanes &= ~run;
            continue;
        }
        for (unsigned n = 0; 4 * n < address % 4 + size; n++, dword++) {
            now.bytes = bytes_within(address, size, n);
            read_cell(v, own_cell(v, chunk_at(v, dword), dword), &now, dword);
        }
        lanes &= lanes - 1;
    }
}

// ---- Writes.

typedef struct {
    unsigned size;
    unsigned count; // 0 for an atomic
    const uint32_t *rows[MAX_ACCESS_DWORDS];
} Stored;

static bool write_run(const RaceVisit *v, Chunk *chunk, Party first, const Stored *stored)
{
    uint32_t values[CHUNK_DWORDS] = {0};
    if (stored->size == 4 && stored->count)
        memcpy(values, stored->rows[0] + first.lane, sizeof values);
    else
        for (unsigned n = 0; n < stored->count; n++)
            for (unsigned at = n, lane = first.lane; at < CHUNK_DWORDS; at += stored->count)
                values[at] = stored->rows[n][lane++];
    Party now = as_run(first, stored->size);
    if (!write_cell(v, &chunk->shared, &now, 0,
                    stored->count && !memcmp(values, chunk->values, sizeof values)))
        return false;
    memcpy(chunk->values, values, sizeof values);
    return true;
}

// A byte's place in a dword, as bits, for each set of its bytes.
static uint32_t byte_bits(unsigned bytes)
{
    return (bytes * 0x204081U & 0x01010101U) * 0xFF;
}

static void write_lane(const RaceVisit *v, Party now, uint64_t address, const Stored *stored)
{
    uint64_t carried = 0, dword = address / 4;
    for (unsigned n = 0; 4 * n < address % 4 + stored->size; n++, dword++, carried >>= 32) {
        now.bytes = bytes_within(address, stored->size, n);
        if (n < stored->count)
            carried |= (uint64_t)stored->rows[n][now.lane] << 8 * (address % 4);
        Chunk *chunk = chunk_at(v, dword);
        Cell *cell = own_cell(v, chunk, dword);
        uint32_t *value = &chunk->values[dword % CHUNK_DWORDS];
        uint32_t changes = (*value ^ carried) & byte_bits(now.bytes);
        write_cell(v, cell, &now, dword,
                   stored->count && !(changes & byte_bits(cell->write.bytes)));
        *value ^= changes;
    }
}

void visit_write(const RaceVisit *v, Party now, const Accessed *access)
{
    const Uop *op = access->op;
    uint32_t spare[MAX_ACCESS_DWORDS][MAX_LANES];
    Stored stored;
    stored.size = op->access.bytes;
    stored.count = op->kind == UOP_STORE ? op->arg_count - ACCESS_DATA : 0;
    for (unsigned n = 0; n < stored.count; n++)
        stored.rows[n] =
            step_dwords(v->step, arg_of(v->step, op, ACCESS_DATA + n), false, spare[n]);
    prefetch_cells(v, access->rows, access->acting);
    for (uint64_t lanes = access->acting; lanes;) {
        now.lane = __builtin_ctzll(lanes);
        uint64_t address = address_in(access->rows, now.lane);
        Chunk *chunk = chunk_at(v, address / 4);
        uint64_t run = find_run(chunk, access->rows, lanes, stored.size);
        if (run && write_run(v, chunk, now, &stored)) {
            lanes &= ~run;
            continue;
        }
        write_lane(v, now, address, &stored);
        lanes &= lanes - 1;
    }
}
