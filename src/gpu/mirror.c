// Copies guest memory between a machine and the device's arena.
#include "mirror.h"

#include "base/bits.h"
#include "base/limits.h"

enum { CHUNK_BYTES = 4096, LONGEST_STORE = 64, CHECKED_AT_ONCE = 3 << 18 };

static const char reading[] = "reading memory back";

static void send_if_different(Mirror *mirror, size_t offset, const uint8_t *bytes, size_t size)
{
    if (memcmp(mirror->bytes + offset, bytes, size) == 0)
        return;
    memcpy(mirror->bytes + offset, bytes, size);
    device_write(mirror->device, mirror->buffer, offset, bytes, size);
}

// As much of it as lies in the buffer where it starts.
static void send_range(Mirror *mirror, const Machine *machine, uint64_t address, uint64_t size)
{
    size_t room;
    const uint8_t *bytes = memory_view(machine->memory, address, &room);
    const ArenaRegion *region = arena_region_at(&mirror->arena, address);
    if (region && size)
        send_if_different(mirror, region->offset + region->size - room, bytes, MIN(size, room));
}

// The arena starts as zeros, so what the launch leaves 0 needn't even be looked at.
static void send_launch(Mirror *mirror, Machine *machine)
{
    written_take_changes(&mirror->changed, machine);
    written_clear(&mirror->changed);
    VEC_EACH (buffer, &machine->launch->buffers)
        send_range(mirror, machine, buffer->address, buffer->fill ? buffer->size : 0);
    VEC_EACH (contents, &machine->launch->contents)
        send_range(mirror, machine, contents->address, contents->bytes.count);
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
    mirror->bytes = calloc(size, 1);
    if (!mirror->bytes)
        return fail(error, ERROR_INPUT, "no memory for a copy of the buffers; use smaller ones");
    arena_write_table(&mirror->arena, mirror->bytes);

    uint32_t table_end = MIN(mirror->arena.lds.offset, mirror->arena.gds.offset);
    VEC_EACH (region, &mirror->arena.regions)
        table_end = MIN(table_end, region->offset);
    mirror->buffer = device_buffer(device, size);
    device_write(device, mirror->buffer, 0, mirror->bytes, table_end);
    send_launch(mirror, machine);
    return true;
}

void mirror_close(Mirror *mirror)
{
    device_release(mirror->device, mirror->buffer);
    arena_free(&mirror->arena);
    free(mirror->bytes);
    written_free(&mirror->stored);
    written_free(&mirror->changed);
}

static void send_change(void *context, uint64_t address, const uint8_t *bytes, size_t size)
{
    Mirror *mirror = context;
    const ArenaRegion *region = arena_region_at(&mirror->arena, address);
    send_if_different(mirror, region->offset + (address - region->address), bytes, size);
    written_add(&mirror->changed, address, size);
}

void mirror_send(Mirror *mirror, Machine *machine)
{
    const Arena *arena = &mirror->arena;
    memory_take_changes(machine->memory, send_change, mirror);
    send_if_different(mirror, arena->lds.offset, machine->lds, machine->launch->lds_bytes);
    send_if_different(mirror, arena->gds.offset, machine->gds, GDS_BYTES);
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
static void take_range(Mirror *mirror, WrittenRange range, Machine *machine)
{
    const Program *program = machine->launch->program;
    uint64_t address = address_of(mirror, range.start), size = range.end - range.start;
    const uint8_t *held = memory_view(machine->memory, address, &(size_t){0});
    const uint8_t *fetched = mirror->bytes + range.start;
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

static void queue_read(Mirror *mirror, uint64_t offset, uint64_t size)
{
    device_read(mirror->device, mirror->buffer, offset, mirror->bytes + offset, size);
}

static void add_scratch(const Mirror *mirror, const Launch *launch, Written *ranges)
{
    VEC_EACH (buffer, &launch->buffers)
        if (buffer->kind == BUFFER_SCRATCH && buffer->size)
            written_add(ranges, arena_region_at(&mirror->arena, buffer->address)->offset,
                        buffer->size);
}

static bool fetch_ranges(Mirror *mirror, Machine *machine, Written *ranges, bool lds, bool gds,
                         Error *error)
{
    const Arena *arena = &mirror->arena;
    if (!ranges->ranges.count && !lds && !gds)
        return true;
    written_tidy(ranges);
    VEC_EACH (range, &ranges->ranges)
        queue_read(mirror, range->start, range->end - range->start);
    if (lds)
        queue_read(mirror, arena->lds.offset, arena->lds.size);
    if (gds)
        queue_read(mirror, arena->gds.offset, arena->gds.size);
    if (!device_finish(mirror->device, reading, error))
        return false;
    VEC_EACH (range, &ranges->ranges)
        take_range(mirror, *range, machine);
    if (lds)
        memcpy(machine->lds, mirror->bytes + arena->lds.offset, arena->lds.size);
    if (gds)
        memcpy(machine->gds, mirror->bytes + arena->gds.offset, arena->gds.size);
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

static bool check_piece(Mirror *mirror, size_t offset, size_t size, const uint8_t *piece,
                        Error *error)
{
    size_t first;
    return !diff_count(mirror->bytes + offset, piece, size, 1, &first) ||
           fail(error, ERROR_FAILED,
                "the device changed byte %zu of its copy of the buffers, where no instruction "
                "stored; its driver has miscompiled the module, so try another device",
                offset + first);
}

bool mirror_check_rest(Mirror *mirror, Error *error)
{
    size_t end = mirror->has_stored ? mirror->arena.lds.offset : 0;
    uint8_t *piece = alloc_resize(NULL, MIN(end, CHECKED_AT_ONCE) + 1, 1);
    alloc_prefer_huge_pages(mirror->bytes, end);
    bool ok = true;
    for (size_t offset = 0; ok && offset < end; offset += CHECKED_AT_ONCE) {
        size_t size = MIN(CHECKED_AT_ONCE, end - offset);
        device_read(mirror->device, mirror->buffer, offset, piece, size);
        ok = device_finish(mirror->device, reading, error) &&
             check_piece(mirror, offset, size, piece, error);
    }
    free(piece);
    return ok;
}
