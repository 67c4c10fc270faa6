// Saving and restoring a machine's state, other than guest memory.
#include "base/bits.h"
#include "core.h"

// A wave is saved as its written VGPRs and exports, then all from its scalars on.
enum { WAVE_TAIL_BYTES = sizeof(Wave) - offsetof(Wave, scalar) };

static size_t export_offset(size_t target)
{
    return offsetof(Wave, vector[REG_EXPORT]) + target * EXPORT_BYTES;
}

void group_save(const Core *core, GroupImage *image)
{
    const Machine *machine = &core->machine;
    size_t vector_bytes = core->written.vectors * sizeof machine->waves->vector[0];
    size_t lds_bytes = core->written.lds ? machine->launch->lds_bytes : 0;
    size_t wave_bytes = vector_bytes + WAVE_TAIL_BYTES +
                        (size_t)__builtin_popcountll(core->written.exports) * EXPORT_BYTES;
    image->index = machine->finished ? 0 : machine->group_index;
    image->extent = core->written;
    image->bytes.count = 0;
    VEC_RESERVE(&image->bytes, machine->wave_count * wave_bytes + lds_bytes);
    for (unsigned i = 0; i < machine->wave_count; i++) {
        const uint8_t *wave = (const uint8_t *)&machine->waves[i];
        VEC_APPEND(&image->bytes, wave, vector_bytes);
        EACH_BIT (target, core->written.exports)
            VEC_APPEND(&image->bytes, wave + export_offset(target), EXPORT_BYTES);
        VEC_APPEND(&image->bytes, wave + offsetof(Wave, scalar), WAVE_TAIL_BYTES);
    }
    VEC_APPEND(&image->bytes, machine->lds, lds_bytes);
}

void group_restore(Core *core, const GroupImage *image)
{
    Machine *machine = &core->machine;
    start_group(core, image->index);

    const uint8_t *next = image->bytes.items;
    size_t vector_bytes = image->extent.vectors * sizeof machine->waves->vector[0];
    for (unsigned i = 0; i < machine->wave_count; i++) {
        uint8_t *wave = (uint8_t *)&machine->waves[i];
        memcpy(wave, next, vector_bytes);
        next += vector_bytes;
        EACH_BIT (target, image->extent.exports) {
            memcpy(wave + export_offset(target), next, EXPORT_BYTES);
            next += EXPORT_BYTES;
        }
        memcpy(wave + offsetof(Wave, scalar), next, WAVE_TAIL_BYTES);
        next += WAVE_TAIL_BYTES;
    }
    if (image->extent.lds)
        memcpy(machine->lds, next, machine->launch->lds_bytes);

    Extent *written = &core->written;
    written->vectors = MAX(written->vectors, image->extent.vectors);
    written->scalars = MAX(written->scalars, image->extent.scalars);
    written->exports |= image->extent.exports;
    written->lds |= image->extent.lds;
    written->gds |= image->extent.gds;
}

void snapshot_take(const Core *core, Snapshot *snapshot)
{
    const Machine *machine = &core->machine;
    *snapshot = (Snapshot){.step = machine->step,
                           .finished = machine->finished,
                           .group_index = machine->group_index,
                           .turn = machine->turn,
                           .progress = core->progress,
                           .event_count = machine->events.count};
    group_save(core, &snapshot->group);
    VEC_APPEND(&snapshot->gds, machine->gds, core->written.gds ? GDS_BYTES : 0);
}

void snapshot_restore(Core *core, const Snapshot *snapshot)
{
    Machine *machine = &core->machine;
    machine->step = snapshot->step;
    machine->finished = snapshot->finished;
    machine->group_index = snapshot->group_index;
    machine->turn = snapshot->turn;
    machine->events.count = snapshot->event_count;
    core->progress = snapshot->progress;
    group_restore(core, &snapshot->group);
    if (snapshot->gds.count)
        memcpy(machine->gds, snapshot->gds.items, GDS_BYTES);
    else if (core->written.gds)
        memset(machine->gds, 0, GDS_BYTES);
}

void snapshot_free(Snapshot *snapshot)
{
    VEC_FREE(&snapshot->group.bytes);
    VEC_FREE(&snapshot->gds);
}
