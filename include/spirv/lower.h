// What the emitter's files share. Each `lower_` function takes a micro-op of the list in hand.
#pragma once

#include "base/bits.h"
#include "spirv/emitter.h"

// An instruction or a function that is being lowered.
typedef struct {
    const UopList *list;
    SpvId *values;
} LoweringScope;

// A row of the arena's table of regions.
enum { ROW_LOW, ROW_HIGH, ROW_SIZE, ROW_OFFSET, ROW_STRIDE, TABLE_ROW_DWORDS };

// OpLine's file, its line for code that is no instruction's, and its columns.
#define GUEST_FILE "guest"
enum { DRIVER_LINE = INT32_MAX };
typedef enum { COLUMN_OPERATION, COLUMN_MASK } Column;

// What lockstep.c has seen of the instruction in hand. The ids are bools, or 0 for false.
typedef struct {
    bool sees_whole_masks, lanes_may_differ;
    SpvId read_mask, read_number; // a source was last written as one
    SpvId is_wrong;               // this lane's result
} Lockstep;

// An instruction's like stores, which share one piece of code.
enum { MAX_QUEUED_STORES = 4 };
typedef struct {
    unsigned count;
    const Uop *ops[MAX_QUEUED_STORES];
    SpvId on[MAX_QUEUED_STORES];
} StoreQueue;

typedef struct EmitState {
    LoweringScope scope;
    Words values;  // of the instruction's ops
    Words parts;   // EMIT_MAX_PARTS for each op; only a wide LOAD's or an IMAGE's are set
    Words numbers; // under `bool`, each MASK's second life as a number, or 0
    Map functions; // ids by UopList
    SpvId file;
    uint32_t pc;
    Column column;

    SpvId scalars[SCALAR_COUNT], vectors[VECTOR_COUNT];
    SpvId exec_bit, bits[SCALAR_COUNT]; // the second are `bool`'s
    Lockstep lockstep;
    StoreQueue stores;
    bool exec_written; // by this instruction
    SpvId fenced;      // the block in which no memory has been read since a barrier, if any
} EmitState;

static inline unsigned wave_size(const Emitter *e)
{
    return e->options.target.wave_size;
}

static inline MaskLowering masks(const Emitter *e)
{
    return e->options.lowering.masks;
}

static inline bool in_lockstep(const Emitter *e)
{
    return e->options.lockstep && masks(e) != MASKS_WAVE;
}

static inline const Uop *arg_op(const Emitter *e, const Uop *op, unsigned n)
{
    const UopList *list = e->state->scope.list;
    return &list->ops.items[uop_arg(list, op, n)];
}

static inline unsigned op_index(const Emitter *e, const Uop *op)
{
    return op - e->state->scope.list->ops.items;
}

// emitter.c
void mark(Emitter *e, Column column);
SpvId condition_arg(Emitter *e, const Uop *op, unsigned n); // 0 for a constant true
// A variable that's made on first use. A Private one starts as 0.
SpvId named_variable(Emitter *e, SpvStorageClass storage, SpvId type, const char *name);

// A helper function is written, on first use, by a body that begins and ends it under `name`.
typedef SpvId HelperBody(Emitter *e, const char *name, const void *detail);
SpvId helper(Emitter *e, const char *name, HelperBody *body, const void *detail);

// A loop that runs at least once. `count` is the number of trips before this one.
typedef struct {
    SpvConstruct construct;
    SpvId variable, count;
} CountedLoop;

CountedLoop begin_counted_loop(SpvWriter *w, const char *name);
void end_counted_loop(SpvWriter *w, CountedLoop loop, SpvId again);

// pure.c and floats.c
SpvId mask_number_type(Emitter *e); // a u32 in wave32, or a vector of two
SpvId mask_constant(Emitter *e, uint64_t bits);
SpvId compare_masks(Emitter *e, bool equal, SpvId a, SpvId b);
SpvId mask_is_set(Emitter *e, SpvId mask); // whether any bit is
SpvId mask_from_number(Emitter *e, SpvId number);
SpvId mask_to_number(Emitter *e, SpvId mask);
SpvId spell(Emitter *e, UopKind kind, bool on_bools, SpvId type, const SpvId *args, unsigned count);
SpvId choosable_arg(Emitter *e, const Uop *op, unsigned n); // one that may end up in a select
SpvId lower_pure(Emitter *e, const Uop *op);
SpvId lower_call(Emitter *e, const Uop *op, const UopList *function);
SpvId lower_float(Emitter *e, const Uop *op);

// registers.c
SpvId register_variable(Emitter *e, SpvId type, Text *name); // frees the name
SpvId read_scalar(Emitter *e, unsigned reg, UopType type);
SpvId load_mask(Emitter *e, unsigned reg); // the number, in the mask's type

void use_scalars(Emitter *e, unsigned reg, UopType type, unsigned how);
SpvId exec_bit_variable(Emitter *e);
void refresh_exec_bit(Emitter *e);
SpvId lower_read(Emitter *e, const Uop *op);
void write_scalar(Emitter *e, unsigned reg, UopType type, SpvId value); // under the predicate
void lower_write(Emitter *e, const Uop *op);

// lanes.c
void start_lanes(Emitter *e);
SpvId invocation(Emitter *e); // the thread's number in its group
SpvId lane_bit_of(Emitter *e, SpvId mask);
SpvId subgroup_lanes(Emitter *e); // the mask of this invocation's subgroup
SpvId subgroup_lane(Emitter *e);
SpvId partial_ballot(Emitter *e, SpvId condition); // of the subgroup, in its place in the wave
SpvScope wave_scope(const Emitter *e);
SpvId guest_shuffle(Emitter *e, SpvId value, SpvId lane); // as the lowering does it
SpvId lower_lanes(Emitter *e, const Uop *op);

// bools.c
bool involves_mask(const Emitter *e, const Uop *op);
SpvId lower_bool(Emitter *e, const Uop *op);
SpvId mask_bit(Emitter *e, unsigned reg);  // this lane's, under any lowering; not for EXEC
void start_bool(Emitter *e, unsigned reg); // from the number that a driver has just set

// lockstep.c
void lockstep_begin(Emitter *e);
SpvId lockstep_value(Emitter *e, const Uop *op, SpvId value); // what stands for an op's value
SpvId lockstep_bit(Emitter *e, unsigned reg, SpvId mask);
void lockstep_write(Emitter *e, unsigned reg, UopType type, SpvId value);
void lockstep_write_bool(Emitter *e, unsigned reg, SpvId bit, SpvId number); // `number` may be 0

// locate.c
typedef struct {
    SpvId offset; // in bytes; that of zeros, if `room` is 0
    SpvId room;   // the bytes from there to the end of the buffer
} ArenaOffset;

static inline SpvId address_type(Emitter *e, Space space)
{
    return emit_type(e, space == SPACE_GLOBAL ? TYPE_B64 : TYPE_B32);
}

const char *space_name(Space space);
ArenaOffset locate(Emitter *e, Space space, SpvId address);
SpvId space_word(Emitter *e, Space space, SpvId index); // a pointer
SpvId arena_qword(Emitter *e, SpvId index);

// load.c and store.c
void lower_load(Emitter *e, const Uop *op, SpvId on, SpvId dwords[EMIT_MAX_PARTS]);
SpvId lower_atomic(Emitter *e, const Uop *op, SpvId on);
void queue_store(Emitter *e, const Uop *op, SpvId on);
void flush_stores(Emitter *e); // before any other access, and any write to a register
