// Copies guest memory between a machine and the device's arena.
#include "mirror.h"

#include "base/bits.h"
#include "base/limits.h"

enum { CHUNK_BYTES = 4096, LONGEST_STORE = 64, READ_AT_ONCE = 3 << 18 };

static const char reading[] = "reading memory back";

static void send_bytes(Mirror *mirror, uint64_t address, const uint8_t *bytes, size_t size)
{
    const ArenaRegion *region = arena_region_at(&mirror->arena, address);
    uint64_t offset = region->offset + ((address & ADDRESS_MASK) - region->address);
    device_write(mirror->device, mirror->buffer, offset, bytes, size);
    written_add(&mirror->copied, offset, size);
}

// As much of it as lies in the buffer where it starts.
static void send_range(Mirror *mirror, const Machine *machine, uint64_t address, uint64_t size)
{
    size_t room;
    const uint8_t *bytes = memory_view(machine->memory, address, &room);
    if (bytes && size)
        send_bytes(mirror, address, bytes, MIN(size, room));
}

static bool is_filled(const Buffer *buffer)
{
    return buffer && buffer->fill;
}

// The arena starts as zeros, so what the launch leaves 0 needn't even be looked at.
static void send_launch(Mirror *mirror, Machine *machine)
{
    written_take_changes(&mirror->changed, machine);
    written_clear(&mirror->changed);
    VEC_EACH (buffer, &machine->launch->buffers)
        if (is_filled(buffer))
            send_range(mirror, machine, buffer->address, buffer->size);
    VEC_EACH (contents, &machine->launch->contents)
        if (!is_filled(launch_buffer_at(machine->launch, contents->address)))
            send_range(mirror, machine, contents->address, contents->bytes.count);
}

static Bytes zeros(size_t size)
{
    return (Bytes){alloc_zeroed(size, 1), size, size};
}

bool mirror_open(Mirror *mirror, Device *device, Machine *machine, Error *error)
{
    *mirror = (Mirror){.device = device};
    const DeviceInfo *info = device_info(device, error);
    if (!info || !arena_plan(&mirror->arena, machine->launch, 1, error))
        return false;
    uint32_t size = mirror->arena.size;
    if (size > info->max_storage_bytes)
        return fail(error, ERROR_DEVICE,
                    "the buffers come to %u MiB, and %s can bind only %u MiB; "
                    "use smaller ones, or another device",
                    (unsigned)(round_up(size, MIB) / MIB), info->name,
                    (unsigned)(info->max_storage_bytes / MIB));
    uint32_t table_end = MIN(mirror->arena.lds.offset, mirror->arena.gds.offset);
    VEC_EACH (region, &mirror->arena.regions)
        table_end = MIN(table_end, region->offset);
    mirror->table = zeros(table_end);
    mirror->lds = zeros(mirror->arena.lds.size);
    mirror->gds = zeros(mirror->arena.gds.size);
    VEC_RESERVE(&mirror->fetched, MIN(size, READ_AT_ONCE));
    arena_write_table(&mirror->arena, mirror->table.items);
    mirror->buffer = device_buffer(device, size);
    device_write(device, mirror->buffer, 0, mirror->table.items, table_end);
    send_launch(mirror, machine);
    return true;
}

void mirror_close(Mirror *mirror)
{
    device_release(mirror->device, mirror->buffer);
    arena_free(&mirror->arena);
    VEC_FREE(&mirror->table);
    VEC_FREE(&mirror->lds);
    VEC_FREE(&mirror->gds);
    VEC_FREE(&mirror->fetched);
    written_free(&mirror->copied);
    written_free(&mirror->stored);
    written_free(&mirror->changed);
}

static void send_change(void *context, uint64_t address, const uint8_t *bytes, size_t size)
{
    Mirror *mirror = context;
    send_bytes(mirror, address, bytes, size);
    written_add(&mirror->changed, address, size);
}

static void send_if_different(Mirror *mirror, const ArenaRegion *region, Bytes *last,
                              const void *bytes)
{
    if (!last->count || memcmp(last->items, bytes, last->count) == 0)
        return;
    memcpy(last->items, bytes, last->count);
    device_write(mirror->device, mirror->buffer, region->offset, bytes, last->count);
}

void mirror_send(Mirror *mirror, Machine *machine)
{
    memory_take_changes(machine->memory, send_change, mirror);
    send_if_different(mirror, &mirror->arena.lds, &mirror->lds, machine->lds);
    send_if_different(mirror, &mirror->arena.gds, &mirror->gds, machine->gds);
}

// Ranges are whole chunks of a region, so that those of neighbouring lanes come out the same.
static void note_region(Mirror *mirror, const ArenaRegion *region, const SegmentResult *result)
{
    uint64_t last_start = 0, last_end = 0, region_end = (uint64_t)region->offset + region->size;
    for (unsigned lane = 0; lane < MAX_LANES; lane++) {
        LaneStores stores = result->stores[lane];
        if (!(stores.regions & segment_region_bit(region)) || stores.high < region->offset ||
            stores.low >= region_end)
            continue;
        uint64_t start =
            (MAX(stores.low, region->offset) - region->offset) / CHUNK_BYTES * CHUNK_BYTES;
        uint64_t end =
            round_up((uint64_t)stores.high - region->offset + LONGEST_STORE, CHUNK_BYTES);
        if (start != last_start || end != last_end)
            written_add(&mirror->stored, region->offset + start, MIN(end, region->size) - start);
        last_start = start;
        last_end = end;
    }
}

void mirror_note_stores(Mirror *mirror, const Segment *segment, const SegmentResult *result)
{
    for (size_t space = 0; space < COUNT_OF(segment->stores_to); space++)
        mirror->is_behind[space] |= segment->stores_to[space];
    mirror->has_stored |= segment->stores_to[SPACE_GLOBAL];
    uint32_t regions = 0;
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        regions |= result->stores[lane].regions;
    VEC_EACH (region, &mirror->arena.regions)
        if (regions & segment_region_bit(region))
            note_region(mirror, region, result);
}

// Padding lies between regions, so a range of the arena is within one.
static uint64_t address_of(const Mirror *mirror, uint64_t offset)
{
    const ArenaRegion *region = mirror->arena.regions.items;
    while (offset - region->offset >= region->size)
        region++;
    return region->address + (offset - region->offset);
}

// Writing only the chunks that differ leaves the rest of the machine's pages untouched.
static void take_range(Mirror *mirror, WrittenRange range, const uint8_t *fetched, Machine *machine)
{
    const Program *program = machine->launch->program;
    uint64_t address = address_of(mirror, range.start), size = range.end - range.start;
    const uint8_t *held = memory_view(machine->memory, address, &(size_t){0});
    uint64_t code = program_address(program, 0) & ADDRESS_MASK;
    for (size_t at = 0; at < size; at += CHUNK_BYTES) {
        size_t length = MIN(CHUNK_BYTES, size - at);
        if (memcmp(held + at, fetched + at, length) == 0)
            continue;
        memory_write(machine->memory, address + at, fetched + at, length);
        mirror->fetched_code |=
            address + at < code + program->code_size && code < address + at + length;
    }
}

static void add_scratch(const Mirror *mirror, const Launch *launch, Written *ranges)
{
    VEC_EACH (buffer, &launch->buffers)
        if (buffer->kind == BUFFER_SCRATCH && buffer->size)
            written_add(ranges, arena_region_at(&mirror->arena, buffer->address)->offset,
                        buffer->size);
}

// The machine has no other changes, and these needn't be sent back.
static bool take_pieces(Mirror *mirror, Written *pieces, Machine *machine, Error *error)
{
    if (!device_finish(mirror->device, reading, error))
        return false;
    size_t at = 0;
    VEC_EACH (piece, &pieces->ranges) {
        take_range(mirror, *piece, mirror->fetched.items + at, machine);
        at += piece->end - piece->start;
    }
    written_take_changes(&mirror->changed, machine);
    written_clear(pieces);
    return true;
}

// In pieces that stay in the processor's cache. It also runs whatever else is queued.
static bool read_ranges(Mirror *mirror, Written *ranges, Machine *machine, Error *error)
{
    written_tidy(ranges);
    written_add_all(&mirror->copied, ranges);
    Written pieces = {0};
    size_t used = 0, size;
    bool ok = true;
    VEC_EACH (range, &ranges->ranges) {
        for (uint64_t start = range->start; ok && start < range->end; start += size) {
            size = MIN(range->end - start, READ_AT_ONCE - used);
            device_read(mirror->device, mirror->buffer, start, mirror->fetched.items + used, size);
            VEC_PUSH(&pieces.ranges, (WrittenRange){start, start + size});
            used = (used + size) % READ_AT_ONCE;
            ok = used || take_pieces(mirror, &pieces, machine, error);
        }
    }
    ok = ok && take_pieces(mirror, &pieces, machine, error);
    written_free(&pieces);
    return ok;
}

static bool fetch_ranges(Mirror *mirror, Machine *machine, Written *ranges, bool lds, bool gds,
                         Error *error)
{
    const Arena *arena = &mirror->arena;
    if (!ranges->ranges.count && !lds && !gds)
        return true;
    if (lds)
        device_read(mirror->device, mirror->buffer, arena->lds.offset, mirror->lds.items,
                    arena->lds.size);
    if (gds)
        device_read(mirror->device, mirror->buffer, arena->gds.offset, mirror->gds.items,
                    arena->gds.size);
    if (!read_ranges(mirror, ranges, machine, error))
        return false;
    if (lds)
        memcpy(machine->lds, mirror->lds.items, arena->lds.size);
    if (gds)
        memcpy(machine->gds, mirror->gds.items, arena->gds.size);
    return true;
}

bool mirror_fetch(Mirror *mirror, Machine *machine, Fetch what, Error *error)
{
    bool *is_behind = mirror->is_behind, all = what == FETCH_ALL;
    Written scratch = {0};
    if (!all && is_behind[SPACE_GLOBAL])
        add_scratch(mirror, machine->launch, &scratch);
    bool ok = fetch_ranges(mirror, machine, all ? &mirror->stored : &scratch, is_behind[SPACE_LDS],
                           all && is_behind[SPACE_GDS], error);
    written_free(&scratch);
    is_behind[SPACE_LDS] = false;
    if (all) {
        is_behind[SPACE_GLOBAL] = is_behind[SPACE_GDS] = false;
        written_clear(&mirror->stored);
    }
    return ok;
}

// A part of the arena that has been read back.
typedef struct {
    size_t start, end;
    uint8_t *bytes;
    size_t first_wrong; // SIZE_MAX if no byte is
} Piece;

// Compares whatever the piece has of a range, and leaves zeros there.
static void check_range(Piece *piece, WrittenRange range, const uint8_t *expected)
{
    size_t start = MAX(range.start, piece->start), end = MIN(range.end, piece->end), first;
    if (start >= end)
        return;
    uint8_t *actual = piece->bytes + (start - piece->start);
    if (diff_count(expected + (start - range.start), actual, end - start, 1, &first))
        piece->first_wrong = MIN(piece->first_wrong, start + first);
    memset(actual, 0, end - start);
}

// `next` is the first copied range that may reach into the piece.
static bool check_piece(const Mirror *mirror, const Machine *machine, Piece piece, size_t *next,
                        Error *error)
{
    check_range(&piece, (WrittenRange){0, mirror->table.count}, mirror->table.items);
    for (; *next < mirror->copied.ranges.count; ++*next) {
        WrittenRange range = mirror->copied.ranges.items[*next];
        check_range(&piece, range,
                    memory_view(machine->memory, address_of(mirror, range.start), &(size_t){0}));
        if (range.end > piece.end)
            break;
    }
    size_t size = piece.end - piece.start, first = 0;
    if (piece.bytes[0] || diff_count(piece.bytes, piece.bytes + 1, size - 1, 1, &first))
        piece.first_wrong = MIN(piece.first_wrong, piece.start + first + !piece.bytes[0]);
    return piece.first_wrong == SIZE_MAX ||
           fail(error, ERROR_FAILED,
                "the device changed byte %zu of its copy of the buffers, where no instruction "
                "stored; its driver has miscompiled the module, so try another device",
                piece.first_wrong);
}

bool mirror_check_rest(Mirror *mirror, Machine *machine, Error *error)
{
    if (!mirror->has_stored)
        return true;
    mirror_send(mirror, machine);
    written_tidy(&mirror->copied);
    size_t end = mirror->arena.lds.offset, next = 0;
    for (size_t start = 0; start < end; start += READ_AT_ONCE) {
        Piece piece = {start, MIN(start + READ_AT_ONCE, end), mirror->fetched.items, SIZE_MAX};
        device_read(mirror->device, mirror->buffer, start, piece.bytes, piece.end - start);
        if (!device_finish(mirror->device, reading, error) ||
            !check_piece(mirror, machine, piece, &next, error))
            return false;
    }
    return true;
}
