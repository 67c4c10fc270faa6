// Making, copying and editing machines.
#include <sys/mman.h>

#include "base/bits.h"
#include "cpu/copy.h"
#include "engine.h"
#include "plain.h"

// The waves, as much again for their workspaces, LDS and GDS. It's mapped, so that what a program
// leaves alone costs nothing.
static size_t state_bytes(const Machine *machine)
{
    return 2 * machine->wave_count * sizeof(Wave) + machine->launch->lds_bytes + GDS_BYTES;
}

Machine *machine_create(const Launch *launch, Error *error)
{
    Simd simd;
    Memory *memory = engine_choose_simd(&simd, error) ? memory_create(launch, error) : NULL;
    if (!memory)
        return NULL;
    Core *core = NEW(Core);
    Machine *machine = &core->machine;
    *machine = (Machine){
        .launch = launch,
        .context = {.target = launch->program->target,
                    .has_lds = launch->lds_bytes > 0,
                    .has_scratch = launch->scratch_bytes > 0,
                    .first_shared_vgpr = launch->first_shared_vgpr},
        .wave_count = launch_waves_per_group(launch),
        .memory = memory,
    };
    machine->waves = mmap(NULL, state_bytes(machine), PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (machine->waves == MAP_FAILED) {
        memory_free(memory);
        free(core);
        fail(error, ERROR_INPUT, "no memory for the waves' registers");
        return NULL;
    }
    machine->lds = (uint8_t *)(machine->waves + 2 * machine->wave_count);
    machine->gds = machine->lds + launch->lds_bytes;
    core->group_count = launch_group_count(launch);
    core->plain = plain_create(core);
    core->engine = engine_create(core, simd);
    // Presets can read what they write, so that must be cleared too.
    if (launch->presets.start_wave) {
        core->written.scalars = SCALAR_COUNT;
        extent_include_rows(&core->written, 0, launch->presets.vector_count);
    }
    core->written.lds = launch->presets.start_group != NULL;
    schedule_restart(core);
    return machine;
}

static void keep_edits(Machine *machine, size_t count)
{
    while (machine->edits.count > count)
        free(machine->edits.items[--machine->edits.count].bytes.items);
}

void machine_free(Machine *machine)
{
    if (!machine)
        return;
    Core *core = core_of(machine);
    history_free(core);
    engine_free(core->engine);
    code_free(core);
    plain_free(core->plain);
    keep_edits(machine, 0);
    VEC_FREE(&machine->edits);
    VEC_FREE(&machine->events);
    VEC_FREE(&core->first_group.bytes);
    free(core->entries);
    munmap(machine->waves, state_bytes(machine));
    memory_free(machine->memory);
    free(core);
}

void machine_copy_registers(Machine *to, const Machine *from)
{
    Core *core = core_of(to);
    const Core *source = (const Core *)from;
    history_forget(core);

    keep_edits(to, 0);
    VEC_EACH (edit, &from->edits) {
        VEC_PUSH(&to->edits, *edit);
        VEC_LAST(&to->edits).bytes = (Bytes){0};
        VEC_APPEND(&VEC_LAST(&to->edits).bytes, edit->bytes.items, edit->bytes.count);
    }
    to->events.count = 0;
    VEC_APPEND(&to->events, from->events.items, from->events.count);

    GroupImage *first = &core->first_group;
    first->extent = source->first_group.extent;
    first->bytes.count = 0;
    VEC_APPEND(&first->bytes, source->first_group.bytes.items, source->first_group.bytes.count);

    Snapshot snapshot = {0};
    snapshot_take(source, &snapshot);
    snapshot_restore(core, &snapshot);
    snapshot_free(&snapshot);
}

void machine_copy(Machine *to, const Machine *from)
{
    machine_copy_registers(to, from);
    memory_copy(to->memory, from->memory);
}

void machine_add_event(Machine *machine, uint64_t step, uint64_t address, EventKind kind,
                       uint32_t value)
{
    const Wave *wave = &machine->waves[machine->turn];
    Event event = {
        .step = step, .address = address, .wave = wave->index, .kind = kind, .value = value};
    memcpy(event.group, wave->group, sizeof event.group);
    if (machine->events.count < MAX_EVENTS)
        VEC_PUSH(&machine->events, event);
}

const uint8_t *machine_bytes(const Machine *machine, Location at, size_t *size)
{
    if (at.in == IN_MEMORY)
        return memory_view(machine->memory, at.first, size);
    size_t total = at.in == IN_LDS ? machine->launch->lds_bytes : GDS_BYTES;
    *size = total - at.first;
    return at.first < total ? (at.in == IN_LDS ? machine->lds : machine->gds) + at.first : NULL;
}

// Copies as much of an edit's bytes as fits.
static void overwrite(void *space, size_t size, uint64_t offset, const Bytes *bytes)
{
    if (offset < size && bytes->count)
        memcpy((uint8_t *)space + offset, bytes->items, MIN(bytes->count, size - offset));
}

static void edit_vector(Wave *wave, const Edit *edit)
{
    EACH_BIT (lane, edit->lanes)
        if (4 * lane + 4 <= edit->bytes.count)
            memcpy(&wave->vector[edit->at.first][lane], edit->bytes.items + 4 * lane, 4);
}

static void apply_edit(Core *core, const Edit *edit)
{
    Machine *machine = &core->machine;
    Wave *wave = &machine->waves[edit->wave];
    switch (edit->at.in) {
    case IN_SCALAR:
        overwrite(wave->scalar, sizeof wave->scalar, 4 * edit->at.first, &edit->bytes);
        core->written.scalars = SCALAR_COUNT;
        break;
    case IN_VECTOR:
        edit_vector(wave, edit);
        extent_include_rows(&core->written, edit->at.first, 1);
        break;
    case IN_PC: wave->address = edit->at.first; break;
    case IN_MEMORY:
        memory_write(machine->memory, edit->at.first, edit->bytes.items, edit->bytes.count);
        break;
    case IN_LDS:
        overwrite(machine->lds, machine->launch->lds_bytes, edit->at.first, &edit->bytes);
        core->written.lds = true;
        break;
    case IN_GDS:
        overwrite(machine->gds, GDS_BYTES, edit->at.first, &edit->bytes);
        core->written.gds = true;
        break;
    case IN_STATUS: break;
    }
}

void apply_due_edits(Core *core)
{
    const Machine *machine = &core->machine;
    size_t *next = &core->progress.edits_applied;
    while (*next < machine->edits.count && machine->edits.items[*next].step <= machine->step)
        apply_edit(core, &machine->edits.items[(*next)++]);
}

void machine_edit(Machine *machine, Edit edit)
{
    Core *core = core_of(machine);
    keep_edits(machine, core->progress.edits_applied);
    edit.step = machine->step;
    size_t unit = edit.at.in == IN_VECTOR ? 4 * MAX_LANES : edit.at.in == IN_SCALAR ? 4 : 1;
    edit.at.count = round_up(edit.bytes.count, unit) / unit;
    VEC_PUSH(&machine->edits, edit);
    apply_due_edits(core);
}
