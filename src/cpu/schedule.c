// Whose turn it is: groups in order, and a group's waves round-robin between its barriers.
#include "base/bits.h"
#include "core.h"

// Long, since a device pays a dispatch for each turn; finite, so that a wave that spins on a flag
// lets the others set it.
enum { QUANTUM = 16384 };

// What a wave starts with, where copying it is quicker than working it out.
struct EntryImage {
    uint32_t thread_ids[3][MAX_LANES], scalars[REG_COVERAGE];
    uint64_t address;
};

static void start_wave(Core *core, Wave *wave)
{
    memset(wave->vector, 0, core->written.vectors * sizeof wave->vector[0]);
    memset(wave->scalar, 0, MAX(core->written.scalars, REG_COVERAGE) * sizeof wave->scalar[0]);
    launch_start_wave(core->machine.launch, wave);
}

static void copy_entry(Core *core, Wave *wave, const struct EntryImage *entry)
{
    const Launch *launch = core->machine.launch;
    unsigned ids = launch->entry.id_vgprs;
    memcpy(wave->vector, entry->thread_ids, ids * sizeof wave->vector[0]);
    if (core->written.vectors > ids)
        memset(wave->vector + ids, 0, (core->written.vectors - ids) * sizeof wave->vector[0]);
    memcpy(wave->scalar, entry->scalars,
           MAX(core->written.scalars, REG_SPARE) * sizeof wave->scalar[0]);
    wave->address = entry->address;
    launch_move_wave(launch, wave);
}

static void keep_entries(Core *core)
{
    const Machine *machine = &core->machine;
    core->entries = alloc_zeroed(machine->wave_count, sizeof *core->entries);
    for (unsigned i = 0; i < machine->wave_count; i++) {
        struct EntryImage *entry = &core->entries[i];
        memcpy(entry->thread_ids, machine->waves[i].vector, sizeof entry->thread_ids);
        memcpy(entry->scalars, machine->waves[i].scalar, sizeof entry->scalars);
        entry->address = machine->waves[i].address;
    }
}

static void start_group_at(Core *core, const uint32_t group[3])
{
    Machine *machine = &core->machine;
    const Launch *launch = machine->launch;
    if (core->written.lds)
        memset(machine->lds, 0, launch->lds_bytes);
    if (launch->presets.start_group)
        launch->presets.start_group(launch->presets.context, group, machine->lds,
                                    launch->lds_bytes);
    for (unsigned i = 0; i < machine->wave_count; i++) {
        Wave *wave = &machine->waves[i];
        for (unsigned axis = 0; axis < 3; axis++)
            wave->group[axis] = group[axis];
        wave->index = i;
        wave->status = WAVE_READY;
        EACH_BIT (target, core->written.exports)
            memset(wave->vector[REG_EXPORT + 4 * target], 0, EXPORT_BYTES);
        if (core->entries && core->written.scalars <= REG_COVERAGE)
            copy_entry(core, wave, &core->entries[i]);
        else
            start_wave(core, wave);
    }
}

void start_group(Core *core, uint64_t index)
{
    const uint32_t *groups = core->machine.launch->groups;
    uint32_t row = (uint32_t)index / groups[0];
    start_group_at(core,
                   (uint32_t[]){(uint32_t)index % groups[0], row % groups[1], row / groups[1]});
}

void schedule_restart(Core *core)
{
    Machine *machine = &core->machine;
    machine->step = machine->group_index = machine->events.count = machine->turn = 0;
    machine->finished = false;
    core->progress = (Progress){0};
    if (core->written.gds)
        memset(machine->gds, 0, GDS_BYTES);
    free(core->entries);
    core->entries = NULL;
    start_group(core, 0);
    if (core->group_count > 1 && launch_groups_start_alike(machine->launch))
        keep_entries(core);
    apply_due_edits(core);
}

static void next_group(Core *core)
{
    Machine *machine = &core->machine;
    machine->turn = 0;
    if (machine->group_index + 1 == core->group_count) {
        machine->finished = true;
        if (machine->group_index > 0)
            group_restore(core, &core->first_group);
        return;
    }
    if (machine->group_index == 0)
        group_save(core, &core->first_group);
    if (machine->memory->scratch)
        memory_clear_scratch(machine->memory);
    machine->group_index++;
    const uint32_t *last = machine->waves->group;
    if (last[0] + 1 < machine->launch->groups[0]) // which saves dividing
        start_group_at(core, (uint32_t[]){last[0] + 1, last[1], last[2]});
    else
        start_group(core, machine->group_index);
    core->progress.group_start = machine->step;
}

// The next ready wave after `turn`, which itself comes last; -1 if there's none.
static int next_ready(const Machine *machine)
{
    unsigned index = machine->turn;
    for (unsigned tried = 0; tried < machine->wave_count; tried++) {
        index = index + 1 == machine->wave_count ? 0 : index + 1;
        if (machine->waves[index].status == WAVE_READY)
            return (int)index;
    }
    return -1;
}

// Returns the first wave that was waiting, or -1.
static int release_barrier(Machine *machine)
{
    int first = -1;
    for (int i = (int)machine->wave_count - 1; i >= 0; i--) {
        if (machine->waves[i].status == WAVE_AT_BARRIER) {
            machine->waves[i].status = WAVE_READY;
            first = i;
        }
    }
    return first;
}

static void end_turn(Core *core, TurnEnd end)
{
    Machine *machine = &core->machine;
    if (end == TURN_AT_BARRIER)
        current_wave(core)->status = WAVE_AT_BARRIER;
    else if (end == TURN_ENDED)
        current_wave(core)->status = WAVE_ENDED;
    core->progress.turn_taken = 0;
    bool all_ended = end == TURN_ENDED && machine->wave_count == 1; // the commonest case
    int next = all_ended ? -1 : next_ready(machine);
    if (next < 0 && !all_ended)
        next = release_barrier(machine);
    if (next < 0)
        next_group(core);
    else
        machine->turn = (unsigned)next;
}

uint64_t machine_turn_steps(const Machine *machine)
{
    const Progress *progress = &((const Core *)machine)->progress;
    bool alone = machine->wave_count == 1 || next_ready(machine) == (int)machine->turn;
    uint64_t steps = alone ? UINT64_MAX - machine->step : QUANTUM - progress->turn_taken;
    if (progress->edits_applied < machine->edits.count)
        steps = MIN(steps, machine->edits.items[progress->edits_applied].step - machine->step);
    return steps;
}

void schedule_advance(Core *core, uint64_t steps, TurnEnd end)
{
    core->machine.step += steps;
    core->progress.turn_taken += steps;
    if (end != TURN_GOES_ON || core->progress.turn_taken >= QUANTUM)
        end_turn(core, end);
    if (core->progress.edits_applied < core->machine.edits.count)
        apply_due_edits(core);
}

void machine_end_steps(Machine *machine, uint64_t steps, TurnEnd end)
{
    // There's no telling what another engine wrote.
    core_of(machine)->written =
        (Extent){VGPR_COUNT, SCALAR_COUNT, low_bits(EXPORT_TARGETS), .lds = true, .gds = true};
    schedule_advance(core_of(machine), steps, end);
}
