// The whole of a machine, of which other modules see only the first member.
#pragma once

#include "base/bits.h"
#include "cpu/machine.h"
#include "region.h"

// How much of a group's state anything may have written. Only that is cleared or saved.
typedef struct {
    unsigned vectors, scalars; // counts of VGPRs and of scalars, from 0
    uint64_t exports;          // a bit for each target
    bool lds, gds;
} Extent;

_Static_assert(EXPORT_TARGETS <= 64, "an extent has a bit for each");

static inline void extent_include_rows(Extent *extent, unsigned first, unsigned count)
{
    if (count && first < VGPR_COUNT)
        extent->vectors = MAX(extent->vectors, MIN(first + count, VGPR_COUNT));
    for (unsigned row = MAX(first, REG_EXPORT); row < first + count; row++)
        extent->exports |= UINT64_C(1) << (row - REG_EXPORT) / 4;
}

enum { EXPORT_BYTES = 4 * 4 * MAX_LANES }; // of a target

// A group's waves and LDS, as far as they can differ from its entry state.
typedef struct {
    uint64_t index;
    Extent extent;
    Bytes bytes;
} GroupImage;

// Where the schedule stands, beyond what Machine shows.
typedef struct {
    uint64_t group_start; // the step at which this group began
    uint64_t turn_taken;  // steps of the present turn
    size_t edits_applied;
} Progress;

// All of a machine at some step, but for guest memory and the lists that only grow.
typedef struct {
    uint64_t step;
    bool finished;
    uint64_t group_index;
    unsigned turn;
    Progress progress;
    size_t event_count;
    GroupImage group;
    Bytes gds;
} Snapshot;

enum { MOST_STEADY_DWORDS = 8 };

// A lifted instruction in the cache.
typedef struct Cached {
    Lifted lifted;
    struct Cached *other_mode;    // at the same address
    struct Block *trace, *single; // NULL until compiled
    bool visited;
    struct {
        struct Stretch *stretch; // that begins here, or NULL
        uint8_t visits, setbacks;
        bool is_met;
    } skimmed;
    // All of a descriptor but its address seldom changes, and knowing it saves most of the work.
    enum { DESCRIPTOR_UNSEEN, DESCRIPTOR_STEADY, DESCRIPTOR_VARIES } descriptor_state;
    uint32_t descriptor[MOST_STEADY_DWORDS]; // as steady_registers lists them
} Cached;

enum { RECENT_CODE = 512 };

typedef struct {
    Machine machine;
    uint64_t group_count;
    Progress progress;
    Extent written;
    GroupImage first_group;      // as it ended
    struct EntryImage *entries;  // for each wave; NULL unless all groups start alike
    Map code;                    // Cached, by address
    Cached *recent[RECENT_CODE]; // some of those, by the address's low bits
    struct Plain *plain;
    struct Engine *engine;
    struct History *history; // or NULL
} Core;

static inline Core *core_of(Machine *machine)
{
    return (Core *)machine;
}

static inline Wave *current_wave(const Core *core)
{
    return &core->machine.waves[core->machine.turn];
}

// memory.c
void memory_reset(Memory *memory, const Launch *launch); // to how it was created

// schedule.c
void schedule_restart(Core *core); // at step 0, given fresh memory
void schedule_advance(Core *core, uint64_t steps, TurnEnd end);
void start_group(Core *core, uint64_t index);
void apply_due_edits(Core *core);

// snapshot.c
void group_save(const Core *core, GroupImage *image);
void group_restore(Core *core, const GroupImage *image);
void snapshot_take(const Core *core, Snapshot *snapshot);
void snapshot_restore(Core *core, const Snapshot *snapshot);
void snapshot_free(Snapshot *snapshot);

// code.c
Cached *code_find(Core *core, uint64_t address, uint32_t mode);
void code_note_writes(Extent *written, const UopList *uops);
void code_free(Core *core);

// NULL outside memory.
static inline Cached *code_at(Core *core, uint64_t address, uint32_t mode)
{
    Cached **recent = &core->recent[address / 4 % RECENT_CODE];
    mode &= LIFT_MODE_BITS;
    if (!*recent || (*recent)->lifted.address != address || (*recent)->lifted.mode != mode ||
        core->machine.memory->code_written)
        *recent = code_find(core, address, mode);
    return *recent;
}

// history.c
void history_note(Core *core); // takes a checkpoint if one is due
void history_forget(Core *core);
void history_free(Core *core);

// fault.c: each fills in the error for the current wave's next instruction, and returns false.
bool fault_no_code(Core *core, Error *error);
bool fault_unsupported(Core *core, const Lifted *lifted, Error *error);
bool fault_image(Core *core, const Lifted *lifted, Error *error); // the error has the cause
bool fault_address(Core *core, const Lifted *lifted, const Uop *op, unsigned lane, uint64_t address,
                   Error *error);
