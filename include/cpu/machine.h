// A dispatch in progress: its memory, the current group's waves, and whose turn it is.
//
// Groups run in order. A group's waves take turns at barriers, at s_sleep and after a fixed
// quantum. Time is `step`, the count of instructions executed over all waves, so a launch and its
// edits decide every state.
#pragma once

#include "cpu/memory.h"
#include "launch/location.h"
#include "lift/lift.h"

// An instruction and its meaning under one MODE.
typedef struct {
    uint64_t address;
    uint32_t mode;
    Inst inst;
    UopList uops;
} Lifted;

// A change that the user made, which happens just before the instruction of its step.
typedef struct {
    uint64_t step;
    Location at;    // machine_edit sets its count; the pc's new address is `first`
    uint32_t wave;  // in the group that's running then
    uint64_t lanes; // of a vector: which lanes of `bytes`, a dword each, to take
    Bytes bytes;
    bool is_patch; // of code
} Edit;

typedef struct {
    uint64_t step, address;
    uint32_t group[3], wave;
    EventKind kind;
    uint32_t value;
} Event;

enum { MAX_EVENTS = 65536 };

typedef struct Machine {
    const Launch *launch;
    LiftContext context;
    uint64_t step;
    bool finished;        // then `waves` and `lds` are as group 0 ended
    uint64_t group_index; // counting along x, then y, then z
    Wave *waves;
    unsigned wave_count;
    unsigned turn; // the wave that executes the next step
    Memory *memory;
    uint8_t *lds, *gds;
    VEC(Edit) edits;   // by step
    VEC(Event) events; // so far, up to MAX_EVENTS
} Machine;

// The launch is prepared, and outlives the machine.
Machine *machine_create(const Launch *launch, Error *error);
void machine_free(Machine *machine);

// The instruction at `address`, lifted once and kept until its bytes change. NULL outside memory.
const Lifted *machine_lifted(Machine *machine, uint64_t address, uint32_t mode);

// The bytes from a location in memory, LDS or GDS up to the end of what holds them; NULL outside.
const uint8_t *machine_bytes(const Machine *machine, Location at, size_t *size);

// Applies an edit now, and again whenever its step is reached anew. Takes its bytes. The edits and
// history after this step are dropped.
void machine_edit(Machine *machine, Edit edit);

// ---- The schedule, for any engine: the interpreter, or a device with a machine of its own.

typedef enum { TURN_GOES_ON, TURN_YIELDED, TURN_AT_BARRIER, TURN_ENDED } TurnEnd;

// How many steps wave `turn` may take before the schedule or an edit has a say; at least 1.
uint64_t machine_turn_steps(const Machine *machine);

// Accounts for steps that wave `turn` took, then moves on to the next wave or group and applies
// edits.
void machine_end_steps(Machine *machine, uint64_t steps, TurnEnd end);

// Records an event of wave `turn`.
void machine_add_event(Machine *machine, uint64_t step, uint64_t address, EventKind kind,
                       uint32_t value);

// Makes `to`, a machine of the same launch, the same as `from`, edits included.
void machine_copy(Machine *to, const Machine *from);

// ---- The interpreter.

// One executed instruction, with the value of each of its micro-ops.
typedef struct {
    uint64_t step;
    const Machine *machine;
    const Wave *wave; // after the instruction, but before the schedule moves on
    const Lifted *lifted;
    uint64_t exec; // before
    const struct StepValues *values;
} Step;

// As uop_evaluate gives values. A register's old value is that of the op that read it.
uint64_t step_value(const Step *step, unsigned op, unsigned lane);
uint64_t step_lanes(const Step *step, unsigned op); // where a BOOL op is true

// The low or high dword of an op in every lane: in place if it can be, and otherwise in `spare`.
const uint32_t *step_dwords(const Step *step, unsigned op, bool high, uint32_t spare[MAX_LANES]);

// Works out what an instruction would do as the next step, and changes nothing. False if it would
// fault. The values last until the next step or preview, and only those of `lanes` can be trusted.
bool machine_preview(const Machine *machine, const Lifted *lifted, uint64_t lanes, Step *step);

typedef struct {
    // Any may be NULL. `start_wave` sees each wave just before its group's first step. `before` and
    // `after` see every instruction, which is the slow way to run, and return false to stop there.
    void (*start_wave)(void *context, const Machine *machine, const Wave *wave);
    bool (*before)(void *context, const Machine *machine, const Wave *wave, const Lifted *lifted);
    bool (*after)(void *context, const Step *step);
    void *context;
    bool selective; // it needn't see steps beyond the plan's `interest`, so the run stays quick
    // NULL, or gives what to run in place of an instruction, with the same address and size. It
    // is asked at every step, before `before`, and may give the instruction back.
    const Lifted *(*replace)(void *context, const Lifted *lifted);
} Observer;

// Steps that leave EXEC, or a float result of an active lane, like this.
typedef struct {
    bool nan, infinity;
    bool exec_changed, exec_empty;
    uint64_t lanes_off; // any of these has been turned off
} Interest;

// Stops before the instruction at `address`, except in a run's first step.
typedef struct {
    uint64_t address;
    // NULL, or a list that only reads, whose `result` is a BOOL: stop if it's true in any lane.
    const UopList *condition;
} StopPoint;

// Stops after an instruction that changes these registers (in these lanes) or bytes.
typedef struct Watch {
    Location at; // not GDS or the pc
    uint64_t lanes;
    // NULL, or a list like a StopPoint's. If it's false after the change, the run needn't stop.
    const UopList *condition;
} Watch;

typedef struct {
    uint64_t until_step; // UINT64_MAX for the end
    const StopPoint *points;
    size_t point_count;
    const Watch *watches;
    size_t watch_count; // at most 64
    const Observer *observers;
    size_t observer_count;
    Interest interest;
} RunPlan;

typedef struct {
    enum {
        STOP_REACHED, // until_step
        STOP_FINISHED,
        STOP_POINT,
        STOP_WATCH,
        STOP_OBSERVER,
        STOP_FAULT,       // before the faulting instruction; the Error names it and its place
        STOP_INTERRUPTED, // by progress_tick
    } reason;
    size_t index;     // of the point, watch or observer
    unsigned wave;    // that took the last step
    uint64_t watches; // STOP_WATCH: a bit for each that changed, of which `index` is the first
} Stop;

Stop machine_run(Machine *machine, const RunPlan *plan, Error *error);

// ---- History.

// From now on keeps checkpoints, in bounded memory, that make going back quick.
void machine_keep_history(Machine *machine);

// Goes to any step, backwards or forwards. Without history, going back starts again from step 0.
// Later edits are kept.
Stop machine_seek(Machine *machine, uint64_t step, Error *error);

// Shows `observer` the steps from `from_step` up to now, or until it returns false. Unless that's
// interrupted, the machine ends as it was.
Stop machine_replay(Machine *machine, uint64_t from_step, const Observer *observer, Error *error);
