// Copies guest memory between a machine and the device's arena.
#include "mirror.h"

#include "base/bits.h"
#include "base/limits.h"

enum { CHUNK_BYTES = 4096 };

bool mirror_open(Mirror *mirror, Device *device, const Launch *launch, Error *error)
{
    *mirror = (Mirror){.device = device};
    const DeviceInfo *info = device_info(device, error);
    if (!info || !arena_plan(&mirror->arena, launch, 1, error))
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
    return true;
}

void mirror_close(Mirror *mirror)
{
    device_release(mirror->device, mirror->buffer);
    arena_free(&mirror->arena);
    free(mirror->bytes);
}

static void send_if_different(Mirror *mirror, size_t offset, const uint8_t *bytes, size_t size)
{
    if (memcmp(mirror->bytes + offset, bytes, size) == 0)
        return;
    memcpy(mirror->bytes + offset, bytes, size);
    device_write(mirror->device, mirror->buffer, offset, bytes, size);
}

static void send_change(void *context, uint64_t address, const uint8_t *bytes, size_t size)
{
    Mirror *mirror = context;
    const ArenaRegion *region = arena_region_at(&mirror->arena, address);
    send_if_different(mirror, region->offset + (address - region->address), bytes, size);
}

void mirror_send(Mirror *mirror, Machine *machine)
{
    const Arena *arena = &mirror->arena;
    memory_take_changes(machine->memory, send_change, mirror);
    send_if_different(mirror, arena->lds.offset, machine->lds, machine->launch->lds_bytes);
    send_if_different(mirror, arena->gds.offset, machine->gds, GDS_BYTES);
}

// Writing only the chunks that differ leaves the rest of the machine's pages untouched.
static void take_region(Mirror *mirror, const ArenaRegion *region, Machine *machine)
{
    size_t size;
    const uint8_t *held = memory_view(machine->memory, region->address, &size);
    const uint8_t *fetched = mirror->bytes + region->offset;
    const Program *program = machine->launch->program;
    uint64_t code = program_address(program, 0) - region->address;
    if (code < region->size)
        mirror->fetched_code |=
            memcmp(held + code, fetched + code, MIN(program->code_size, region->size - code)) != 0;
    for (size_t at = 0; at < region->size; at += CHUNK_BYTES) {
        size_t length = MIN(CHUNK_BYTES, region->size - at);
        if (memcmp(held + at, fetched + at, length) != 0)
            memory_write(machine->memory, region->address + at, fetched + at, length);
    }
}

typedef VEC(const ArenaRegion *) Regions;

static Regions regions_behind(const Mirror *mirror, const Launch *launch, Fetch what)
{
    Regions regions = {0};
    VEC_EACH (region, &mirror->arena.regions)
        if (mirror->is_behind[SPACE_GLOBAL] && region->size &&
            (what == FETCH_ALL ||
             launch_buffer_at(launch, region->address)->kind == BUFFER_SCRATCH))
            VEC_PUSH(&regions, region);
    if (mirror->is_behind[SPACE_LDS])
        VEC_PUSH(&regions, &mirror->arena.lds);
    if (mirror->is_behind[SPACE_GDS] && what == FETCH_ALL)
        VEC_PUSH(&regions, &mirror->arena.gds);
    return regions;
}

bool mirror_fetch(Mirror *mirror, Machine *machine, Fetch what, Error *error)
{
    const Arena *arena = &mirror->arena;
    Regions regions = regions_behind(mirror, machine->launch, what);
    VEC_EACH (region, &regions)
        device_read(mirror->device, mirror->buffer, (*region)->offset,
                    mirror->bytes + (*region)->offset, (*region)->size);
    bool ok = !regions.count || device_finish(mirror->device, "reading memory back", error);
    for (size_t i = 0; ok && i < regions.count; i++) {
        const ArenaRegion *region = regions.items[i];
        if (region == &arena->lds)
            memcpy(machine->lds, mirror->bytes + region->offset, machine->launch->lds_bytes);
        else if (region == &arena->gds)
            memcpy(machine->gds, mirror->bytes + region->offset, GDS_BYTES);
        else
            take_region(mirror, region, machine);
    }
    VEC_FREE(&regions);
    mirror->is_behind[SPACE_LDS] = false;
    if (what == FETCH_ALL)
        mirror->is_behind[SPACE_GLOBAL] = mirror->is_behind[SPACE_GDS] = false;
    return ok;
}
