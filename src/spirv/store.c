// STORE and ATOMIC micro-ops.
//
// Vulkan promises no order between invocations, so under `wave` the lanes take turns, lowest first,
// with a barrier before and after. Other lowerings leave the order to the device, as translators
// do.
#include <stdio.h>

#include "spirv/lower.h"

enum { MAX_DATA = 16 };

// The helper function that is being written.
typedef struct {
    const Uop *op;
    bool takes_turns;
    unsigned count;
    SpvParam params[ACCESS_IN_RANGE + MAX_DATA]; // the address, whether to act, and the data
    ArenaOffset location;
    SpvId result; // an atomic's variable
} Update;

static SpvId data(const Update *update, unsigned n)
{
    return update->params[2 + n].id;
}

// Whether nothing else can touch memory while a lane has its turn.
static bool is_alone(const Emitter *e, const Update *update)
{
    return update->takes_turns && !e->options.concurrent;
}

static SpvId atomic(SpvWriter *w, SpvOp op, SpvId type, SpvId pointer, SpvId value)
{
    SpvId scope = spv_u32(w, SpvScopeDevice);
    return spv_op(w, op, type, pointer, scope, spv_u32(w, SpvMemorySemanticsMaskNone), value);
}

// ---- Stores.

static void write_bits(Emitter *e, const Update *update, SpvId pointer, SpvId bits, SpvId mask)
{
    SpvWriter *w = e->w;
    SpvId kept = spv_op(w, SpvOpNot, w->u32, mask), set = spv_math(w, SpvOpBitwiseAnd, bits, mask);
    if (is_alone(e, update)) {
        kept = spv_math(w, SpvOpBitwiseAnd, spv_load(w, w->u32, pointer), kept);
        spv_store(w, pointer, spv_math(w, SpvOpBitwiseOr, kept, set));
        return;
    }
    // The word's other bytes may be another invocation's.
    SpvConstruct whole = {0};
    if (update->op->access.bytes >= 4) {
        whole = spv_if_else(w, spv_test_by(w, SpvOpIEqual, kept, 0));
        spv_store(w, pointer, bits);
        spv_else(w, whole);
    }
    atomic(w, SpvOpAtomicAnd, w->u32, pointer, kept);
    atomic(w, SpvOpAtomicOr, w->u32, pointer, set);
    if (whole.merge)
        spv_end_if(w, whole);
}

// The data's dword `index - back`, or 0 if there's none.
static SpvId data_at(SpvWriter *w, const Update *update, SpvId index, unsigned back)
{
    SpvId value = spv_u32(w, 0);
    for (unsigned n = 0; n + 2 < update->count; n++)
        value = spv_select(w, w->u32, spv_test_by(w, SpvOpIEqual, index, n + back), data(update, n),
                           value);
    return value;
}

// Writes the store's share of its word number `n`, and tells whether another follows.
static SpvId write_word(Emitter *e, const Update *update, SpvId n)
{
    SpvWriter *w = e->w;
    ArenaOffset location = update->location;
    SpvId ones = spv_u32(w, UINT32_MAX), skew = spv_math_by(w, SpvOpBitwiseAnd, location.offset, 3);
    SpvId shift = spv_math_by(w, SpvOpIMul, skew, 8);
    SpvId carried = spv_math_by(w, SpvOpShiftRightLogical, data_at(w, update, n, 1), 1);
    carried =
        spv_math(w, SpvOpShiftRightLogical, carried, spv_math_by(w, SpvOpBitwiseXor, shift, 31));
    SpvId bits = spv_math(w, SpvOpShiftLeftLogical, data_at(w, update, n, 0), shift);
    bits = spv_math(w, SpvOpBitwiseOr, bits, carried);

    SpvId size =
        spv_glsl(w, GLSLstd450UMin, w->u32, location.room, spv_u32(w, update->op->access.bytes));
    SpvId left = spv_math(w, SpvOpIAdd, skew, size);
    left = spv_math(w, SpvOpISub, left, spv_math_by(w, SpvOpIMul, n, 4));
    SpvId spare = spv_math(w, SpvOpISub, spv_u32(w, 4),
                           spv_glsl(w, GLSLstd450UMin, w->u32, left, spv_u32(w, 4)));
    SpvId mask = spv_math(w, SpvOpShiftRightLogical, ones, spv_math_by(w, SpvOpIMul, spare, 8));
    SpvId skipped = spv_select(w, w->u32, spv_test_by(w, SpvOpIEqual, n, 0), shift, spv_u32(w, 0));
    mask = spv_math(w, SpvOpBitwiseAnd, mask, spv_math(w, SpvOpShiftLeftLogical, ones, skipped));

    SpvId index =
        spv_math(w, SpvOpIAdd, spv_math_by(w, SpvOpShiftRightLogical, location.offset, 2), n);
    write_bits(e, update, space_word(e, update->op->access.space, index), bits, mask);
    return spv_test_by(w, SpvOpUGreaterThan, left, 4);
}

// A loop, because each place in a module that writes memory is dear to compile.
static void write_store(Emitter *e, const Update *update)
{
    SpvWriter *w = e->w;
    if (update->op->access.bytes == 1) {
        write_word(e, update, spv_u32(w, 0));
        return;
    }
    CountedLoop words = begin_counted_loop(w, "word");
    end_counted_loop(w, words, write_word(e, update, words.count));
}

// ---- Atomics.

static const SpvOp device_atomics[] = {
    [ATOMIC_SWAP] = SpvOpAtomicExchange, [ATOMIC_ADD] = SpvOpAtomicIAdd,
    [ATOMIC_SUB] = SpvOpAtomicISub,      [ATOMIC_AND] = SpvOpAtomicAnd,
    [ATOMIC_OR] = SpvOpAtomicOr,         [ATOMIC_XOR] = SpvOpAtomicXor,
    [ATOMIC_UMIN] = SpvOpAtomicUMin,     [ATOMIC_UMAX] = SpvOpAtomicUMax,
};

// GLSL has no signed atomics on unsigned memory.
static SpvOp device_atomic(const Uop *op)
{
    return op->imm < COUNT_OF(device_atomics) ? device_atomics[op->imm] : SpvOpNop;
}

static SpvId updated(Emitter *e, const Update *update, SpvId old)
{
    SpvId args[UOP_MAX_PARAMS] = {old};
    for (unsigned n = 0; n + 2 < update->count; n++)
        args[1 + n] = data(update, n);
    const Uop *op = update->op;
    return spv_call_words(e->w, emit_type(e, op->type), emit_function(e, op->function), args,
                          update->count - 1);
}

static SpvId read_modify_write(Emitter *e, const Update *update, SpvId index)
{
    SpvWriter *w = e->w;
    Space space = update->op->access.space;
    SpvId low = space_word(e, space, index), old = spv_load(w, w->u32, low);
    if (update->op->type != TYPE_B64) {
        spv_store(w, low, updated(e, update, old));
        return old;
    }
    SpvId high = space_word(e, space, spv_math_by(w, SpvOpIAdd, index, 1)),
          pair = spv_vector_type(w, w->u32, 2);
    old = spv_op(w, SpvOpCompositeConstruct, pair, old, spv_load(w, w->u32, high));
    old = spv_op(w, SpvOpBitcast, emit_type(e, TYPE_B64), old);
    SpvId halves = spv_op(w, SpvOpBitcast, pair, updated(e, update, old));
    spv_store(w, low, spv_extract(w, w->u32, halves, 0));
    spv_store(w, high, spv_extract(w, w->u32, halves, 1));
    return old;
}

// The first try guesses 0, which saves a load. It leaves the old value in the result.
static void swap_until_done(Emitter *e, const Update *update, SpvId pointer)
{
    SpvWriter *w = e->w;
    SpvId type = emit_type(e, update->op->type), relaxed = spv_u32(w, SpvMemorySemanticsMaskNone);
    SpvConstruct tries = spv_loop(w);
    SpvId guess = spv_load(w, type, update->result), value = updated(e, update, guess);
    SpvId found = spv_op(w, SpvOpAtomicCompareExchange, type, pointer, spv_u32(w, SpvScopeDevice),
                         relaxed, relaxed, value, guess);
    spv_break_unless(w, tries, spv_test(w, SpvOpINotEqual, found, guess));
    spv_store(w, update->result, found);
    spv_end_loop(w, tries);
}

static void write_atomic(Emitter *e, const Update *update)
{
    SpvWriter *w = e->w;
    const Uop *op = update->op;
    bool wide = op->type == TYPE_B64;
    SpvId index = spv_math_by(w, SpvOpShiftRightLogical, update->location.offset, 2);
    if (is_alone(e, update) && (wide || !device_atomic(op))) {
        spv_store(w, update->result, read_modify_write(e, update, index));
        return;
    }
    if (wide)
        spv_capability(w, SpvCapabilityInt64Atomics);
    SpvId pointer = wide ? arena_qword(e, spv_math_by(w, SpvOpShiftRightLogical, index, 1))
                         : space_word(e, op->access.space, index);
    if (device_atomic(op))
        spv_store(w, update->result,
                  atomic(w, device_atomic(op), emit_type(e, op->type), pointer, data(update, 0)));
    else
        swap_until_done(e, update, pointer);
}

// ---- Taking turns.

// Where subgroups run in order anyway, only the lanes of each need turns, and no barrier between.
static unsigned turn_count(const Emitter *e)
{
    DeviceFacts facts = e->options.facts;
    return facts.subgroups_in_order && facts.subgroup_size ? MIN(facts.subgroup_size, wave_size(e))
                                                           : wave_size(e);
}

static void act_if(Emitter *e, const Update *update, SpvId condition)
{
    SpvConstruct acts = spv_if(e->w, condition);
    (update->op->kind == UOP_STORE ? write_store : write_atomic)(e, update);
    spv_end_if(e->w, acts);
}

// Whether some lane's words fail to lie above those of the lane before, so that two may share one.
static SpvId lanes_may_meet(Emitter *e, const Update *update)
{
    SpvWriter *w = e->w;
    SpvId start = update->location.offset, lane = emit_lane(e);
    SpvId last = spv_math_by(w, SpvOpIAdd, start, update->op->access.bytes - 1);
    SpvId before =
        spv_math_by(w, SpvOpBitwiseAnd, spv_math_by(w, SpvOpISub, lane, 1), wave_size(e) - 1);
    SpvId taken = emit_shuffle(e, spv_math_by(w, SpvOpBitwiseOr, last, 3), before);
    return emit_any(e, spv_both(w, spv_test_by(w, SpvOpINotEqual, lane, 0),
                                spv_test(w, SpvOpULessThanEqual, start, taken)));
}

static void act_in_turns(Emitter *e, const Update *update, SpvId condition)
{
    SpvWriter *w = e->w;
    unsigned turns = turn_count(e);
    bool in_order = turns < wave_size(e);
    // A turn waits for memory on a GPU, so a segment takes just one where it can. A whole module
    // is for reading too, and is left plain.
    SpvId last = spv_u32(w, turns - 1);
    if (e->options.lockstep && !in_order)
        last = spv_select(w, w->u32, lanes_may_meet(e, update), last, spv_u32(w, 0));
    SpvId own = spv_math(w, SpvOpBitwiseAnd, emit_lane(e), last);
    CountedLoop loop = begin_counted_loop(w, "turn");
    act_if(e, update, spv_both(w, condition, spv_test(w, SpvOpIEqual, loop.count, own)));
    if (!in_order)
        spv_barrier(w, wave_scope(e));
    end_counted_loop(w, loop, spv_test(w, SpvOpULessThan, loop.count, last));
    if (in_order)
        spv_barrier(w, wave_scope(e));
}

static SpvParam parameter(Emitter *e, const Uop *op, unsigned n)
{
    static const char *const names[] = {"address", "enabled", "x", "y", "z", "w"};
    SpvId type = emit_type(e, arg_op(e, op, n > ACCESS_ACTIVE ? n + 1 : n)->type);
    return (SpvParam){type, n < COUNT_OF(names) ? names[n] : NULL, 0};
}

static SpvId update_body(Emitter *e, const char *name, const void *detail)
{
    SpvWriter *w = e->w;
    Update update = *(const Update *)detail;
    const Uop *op = update.op;
    bool is_atomic = op->kind == UOP_ATOMIC;
    for (unsigned n = 0; n < update.count; n++)
        update.params[n] = parameter(e, op, n);
    SpvId type = emit_type(e, op->type);
    spv_begin_function(w, name, type, update.params, update.count);
    if (is_atomic)
        update.result = spv_variable(w, SpvStorageClassFunction, type, "old", spv_zero(w, type));

    update.location = locate(e, op->access.space, update.params[0].id);
    SpvId fits = spv_test_by(w, SpvOpUGreaterThanEqual, update.location.room,
                             is_atomic ? op->access.bytes : 1);
    (update.takes_turns ? act_in_turns : act_if)(e, &update,
                                                 spv_both(w, update.params[1].id, fits));
    if (!update.takes_turns && masks(e) == MASKS_WAVE)
        spv_barrier(w, wave_scope(e));
    return spv_end_function(w, is_atomic ? spv_load(w, type, update.result) : 0);
}

static bool is_used(const Emitter *e, const Uop *op)
{
    VEC_EACH (user, &e->uops->ops)
        for (unsigned n = 0; n < user->arg_count; n++)
            if (arg_op(e, user, n) == op)
                return true;
    return false;
}

static bool order_can_show(const Emitter *e, const Uop *op)
{
    if (op->kind == UOP_STORE)
        return !e->options.facts.lanes_in_order;
    return op->type == TYPE_B64 || !device_atomic(op) || op->imm == ATOMIC_SWAP || is_used(e, op);
}

static SpvId update_function(Emitter *e, const Update *update)
{
    const Uop *op = update->op;
    const char *space = space_name(op->access.space);
    char name[128];
    if (op->kind == UOP_STORE)
        snprintf(name, sizeof name, "%s_store_b%u", space, 8 * op->access.bytes);
    else
        snprintf(name, sizeof name, "%s_%s%s", space, op->function->name,
                 update->takes_turns ? "_in_order" : "");
    return helper(e, name, update_body, update);
}

// Gives what the lane that acted for its wave got.
static SpvId broadcast(Emitter *e, UopType type, SpvId value)
{
    SpvWriter *w = e->w;
    SpvId first = spv_u32(w, 0), pair = spv_vector_type(w, w->u32, 2);
    if (type != TYPE_B64)
        return guest_shuffle(e, value, first);
    SpvId halves[2];
    value = spv_op(w, SpvOpBitcast, pair, value);
    for (unsigned n = 0; n < 2; n++)
        halves[n] = guest_shuffle(e, spv_extract(w, w->u32, value, n), first);
    value = spv_op_words(w, SpvOpCompositeConstruct, pair, halves, 2);
    return spv_op(w, SpvOpBitcast, emit_type(e, type), value);
}

static Update update_of(const Emitter *e, const Uop *op)
{
    return (Update){.op = op,
                    .takes_turns = masks(e) == MASKS_WAVE && order_can_show(e, op),
                    .count = op->arg_count - 1};
}

// The helper's arguments. A uniform access is made by one lane.
static void gather_arguments(Emitter *e, const Uop *op, SpvId on, SpvId *args)
{
    SpvWriter *w = e->w;
    if (op->uniform) {
        SpvId lane = masks(e) == MASKS_WAVE ? emit_lane(e) : subgroup_lane(e);
        on = spv_both(w, on, spv_test_by(w, SpvOpIEqual, lane, 0));
    }
    args[0] = emit_arg(e, op, ACCESS_ADDRESS);
    args[1] = on ? on : spv_bool(w, true);
    for (unsigned n = ACCESS_DATA; n < op->arg_count; n++)
        args[n - 1] = emit_arg(e, op, n);
}

// Lanes that are ahead mustn't overwrite what the others have yet to read.
static void prepare(Emitter *e, const Update *update, unsigned times)
{
    if (masks(e) == MASKS_WAVE && e->state->fenced != e->w->function->block)
        emit_wave_barrier(e);
    e->trips += times * (update->takes_turns ? turn_count(e) : wave_size(e)) *
                (3 + update->op->access.bytes / 4);
}

SpvId lower_atomic(Emitter *e, const Uop *op, SpvId on)
{
    Update update = update_of(e, op);
    SpvId args[COUNT_OF(update.params)];
    prepare(e, &update, 1);
    gather_arguments(e, op, on, args);
    SpvId old = spv_call_words(e->w, emit_type(e, op->type), update_function(e, &update), args,
                               update.count);
    return op->uniform && is_used(e, op) ? broadcast(e, op->type, old) : old;
}

void queue_store(Emitter *e, const Uop *op, SpvId on)
{
    StoreQueue *queue = &e->state->stores;
    if (queue->count &&
        (queue->count == MAX_QUEUED_STORES || queue->ops[0]->access.space != op->access.space ||
         queue->ops[0]->access.bytes != op->access.bytes))
        flush_stores(e);
    queue->ops[queue->count] = op;
    queue->on[queue->count++] = on;
}

// Takes the arguments of each queued store in turn, and loops over them.
static SpvId several_stores_body(Emitter *e, const char *name, const void *detail)
{
    SpvWriter *w = e->w;
    const Update *update = detail;
    unsigned times = e->state->stores.count, count = update->count;
    SpvParam params[MAX_QUEUED_STORES * COUNT_OF(update->params)];
    for (unsigned n = 0; n < times * count; n++)
        params[n] = parameter(e, update->op, n % count);
    spv_begin_function(w, name, w->void_type, params, times * count);
    CountedLoop loop = begin_counted_loop(w, "part");
    SpvId args[COUNT_OF(update->params)];
    for (unsigned n = 0; n < times * count; n++)
        args[n % count] = n < count ? params[n].id
                                    : spv_select(w, params[n].type,
                                                 spv_test_by(w, SpvOpIEqual, loop.count, n / count),
                                                 params[n].id, args[n % count]);
    spv_call_words(w, w->void_type, update_function(e, update), args, count);
    end_counted_loop(w, loop, spv_test_by(w, SpvOpULessThan, loop.count, times - 1));
    return spv_end_function(w, 0);
}

void flush_stores(Emitter *e)
{
    StoreQueue *queue = &e->state->stores;
    Update update = update_of(e, queue->ops[0]);
    SpvId args[MAX_QUEUED_STORES * COUNT_OF(update.params)], function = update_function(e, &update);
    prepare(e, &update, queue->count);
    for (unsigned n = 0; n < queue->count; n++)
        gather_arguments(e, queue->ops[n], queue->on[n], args + n * update.count);
    if (queue->count > 1) {
        char name[32];
        snprintf(name, sizeof name, "%s_store_%ux_b%u", space_name(update.op->access.space),
                 queue->count, 8 * update.op->access.bytes);
        function = helper(e, name, several_stores_body, &update);
    }
    spv_call_words(e->w, e->w->void_type, function, args, queue->count * update.count);
    queue->count = 0;
}
