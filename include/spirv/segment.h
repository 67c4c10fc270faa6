// A stretch of a program as a module that advances waves, for `gpu` and `diverge`.
//
// Each workgroup of a dispatch is a wave. Where it starts and how many steps it may take
// are data, so one compile serves every prefix. It ends early where the wave leaves the segment or
// ends its turn, and before any driver's limit on loops.
#pragma once

#include "cpu/machine.h"
#include "image/sampler.h"
#include "launch/location.h"
#include "spirv/arena.h"
#include "spirv/lowering.h"

enum { SEGMENT_ARENA_BINDING, SEGMENT_STATE_BINDING, SEGMENT_BINDINGS }; // storage buffers of set 0

enum { SEGMENT_MAX_EVENTS = 4 }; // of a step

// What counts as one step: an instruction, or those that were planted in its place.
typedef struct {
    uint64_t address, next;
    uint32_t pc, mode;
    const UopList *parts; // only the last may change the flow, and none is unsupported
    size_t part_count;
} SegmentStep;

// MODE after the step; false if that depends on a register.
bool segment_mode_after(const SegmentStep *step, uint32_t *mode);

static inline const Uop *segment_flow(const SegmentStep *step)
{
    return uop_flow(&step->parts[step->part_count - 1]);
}

typedef struct {
    Target target;
    Lowering lowering;
    DeviceFacts facts;
    const Arena *arena;
    ImageForm image;  // what an IMAGE op reads, at binding 0 of IMAGE_SET
    bool on_hardware; // where a dispatch may loop for longer
} SegmentOptions;

// A way out of a segment.
typedef struct {
    uint64_t from, to; // addresses
    bool jumps;        // to an address that the module gives, and not to `to`
    TurnEnd end;
    EventKind events[SEGMENT_MAX_EVENTS];
    unsigned event_count;
} SegmentExit;

// The state buffer is rows of a dword for each lane of each wave: these, the registers that the
// segment writes, and then those that it only reads.
enum {
    ROW_AT,          // the index of the next step; past the steps, of an exit
    ROW_LEFT,        // how many more steps may be taken
    ROW_CHANGE_HASH, // see change_hash_mix
    ROW_FAULT,       // ROW_LEFT before the first step in which this lane faulted, or 0
    ROW_STORED_LOW,  // the three members of LaneStores
    ROW_STORED_HIGH,
    ROW_STORED_REGIONS,
    ROW_RESULTS,
    SEGMENT_MAX_RESULTS = SEGMENT_MAX_EVENTS + 2, // its events' values, then a jump's address
    SEGMENT_MAX_ROWS = ROW_RESULTS + SEGMENT_MAX_RESULTS + SCALAR_COUNT + VECTOR_COUNT,
};

typedef struct {
    Words module;
    unsigned wave_size;
    VEC(uint64_t) addresses; // of each step
    VEC(SegmentExit) exits;
    VEC(Location) registers;
    size_t first_register_row, written_count;
    bool stores_to[SPACE_GDS + 1];
} Segment;

// Takes at least the first of `steps`, which are in order of address, and all of them unless
// together they loop too much.
void segment_build(Segment *segment, const SegmentOptions *options, const SegmentStep *steps,
                   size_t count);
void segment_free(Segment *segment);

// ---- The change hash: for each lane, a running hash of every change to a register, store and
// branch. It's kept in a register, since it's places that store that make a module slow to compile.

typedef struct {
    uint32_t lanes[MAX_LANES];
} ChangeHash;

enum { CHANGE_HASH_SHIFT = 15, CHANGE_HASH_FACTOR = 0x2C1B3C6D };

// One-to-one in `change_hash` and in `value`, so a single difference is never lost.
static inline uint32_t change_hash_mix(uint32_t change_hash, uint32_t value, uint32_t tag)
{
    return (change_hash ^ change_hash >> CHANGE_HASH_SHIFT) * CHANGE_HASH_FACTOR + (value ^ tag);
}

// Tells what changed, and where. `what` is a register, or 0 for a store or branch.
static inline uint32_t change_hash_tag(uint64_t address, Location what)
{
    return (uint32_t)address << 9 ^ (what.in == IN_VECTOR) << 10 ^ (uint32_t)what.first;
}

enum { CHANGE_HASH_MAX_WRITES = 32 };

// The registers that an instruction writes by number, whose changes go into the change hash.
size_t change_hash_registers(const UopList *uops, Location written[CHANGE_HASH_MAX_WRITES]);

// Whether an op goes into the change hash by its arguments instead.
static inline bool change_hash_takes_arguments(const Uop *op)
{
    return op->kind == UOP_STORE || op->kind == UOP_ATOMIC || op->kind == UOP_SET_SCALAR_AT ||
           op->kind == UOP_SET_VECTOR_AT;
}

// ---- Running one.

// The contents of the state buffer, for a dispatch of `waves` workgroups.
typedef struct {
    Words words;
    size_t waves;
} SegmentState;

void segment_begin_state(const Segment *segment, size_t waves, SegmentState *state);

// Fills in wave number `slot`, for up to `steps` steps from step `start`.
void segment_pack(const Segment *segment, const Wave *wave, const ChangeHash *change_hash,
                  uint32_t start, uint32_t steps, SegmentState *state, size_t slot);

// How much of the buffer a dispatch writes.
size_t segment_result_bytes(const Segment *segment, const SegmentState *state);

// Bounds on where in the buffers a lane began its stores and atomics, as offsets in the arena.
typedef struct {
    uint32_t low, high;
    uint32_t regions; // the segment_region_bit of each; 0 if it made none
} LaneStores;

enum { REGION_BIT_SHIFT = 27 };

static inline uint32_t segment_region_bit(const ArenaRegion *region)
{
    return 1U << ((region->offset + region->size) * CHANGE_HASH_FACTOR >> REGION_BIT_SHIFT);
}

typedef struct {
    uint32_t steps; // taken; or, if it faulted, taken before that
    bool faulted;   // then the wave and memory have gone on past the fault
    SegmentExit exit;
    uint32_t event_values[SEGMENT_MAX_EVENTS];
    LaneStores stores[MAX_LANES];
} SegmentResult;

// Takes what a dispatch left into the wave and the change hash. False if that makes no sense.
bool segment_unpack(const Segment *segment, const SegmentState *state, size_t slot, uint32_t steps,
                    Wave *wave, ChangeHash *change_hash, SegmentResult *result);
