// The plain interpreter: every micro-op just as uop.h defines it.
#include "plain.h"

#include "base/bits.h"
#include "cpu/image.h"

struct Plain {
    Core *core;
    const Lifted *lifted; // NULL for a condition
    const UopList *list;
    Wave *wave;
    VEC(LaneValues) values; // by op
    const Watch *watches;
    size_t watch_count;
    uint64_t changed; // a bit for each
    struct StepValues previewed;
};

Plain *plain_create(Core *core)
{
    Plain *plain = NEW(Plain);
    plain->core = core;
    return plain;
}

void plain_free(Plain *plain)
{
    VEC_FREE(&plain->values);
    free(plain);
}

static unsigned wave_size(const Plain *plain)
{
    return plain->core->machine.context.target.wave_size;
}

static unsigned lane_count(const Plain *plain, const Uop *op)
{
    return op->uniform ? 1 : wave_size(plain);
}

static uint64_t *result_of(const Plain *plain, const Uop *op)
{
    return plain->values.items[op - plain->list->ops.items].lane;
}

static uint64_t value_of(const Plain *plain, unsigned op, unsigned lane)
{
    return plain->values.items[op].lane[plain->list->ops.items[op].uniform ? 0 : lane];
}

static uint64_t lanes_of(const Plain *plain, unsigned op)
{
    uint64_t lanes = 0;
    for (unsigned lane = 0; lane < wave_size(plain); lane++)
        lanes |= value_of(plain, op, lane) << lane;
    return lanes;
}

static uint64_t arg(const Plain *plain, const Uop *op, unsigned n, unsigned lane)
{
    return value_of(plain, uop_arg(plain->list, op, n), lane);
}

static uint64_t arg_lanes(const Plain *plain, const Uop *op, unsigned n)
{
    return lanes_of(plain, uop_arg(plain->list, op, n));
}

// ---- Watches.

uint64_t plain_watch(Plain *plain, const Watch *watches, size_t count)
{
    uint64_t changed = plain->changed;
    plain->watches = watches;
    plain->watch_count = count;
    plain->changed = 0;
    return changed;
}

// Notes that a register, or a byte, has a new value.
static void note_change(Plain *plain, unsigned kind, uint64_t where, unsigned lane)
{
    for (size_t i = 0; i < plain->watch_count; i++) {
        const Watch *watch = &plain->watches[i];
        bool covers = locations_overlap(watch->at, (Location){kind, where, 1}) &&
                      (kind != IN_VECTOR || watch->lanes >> lane & 1);
        plain->changed |= (uint64_t)covers << i;
    }
}

// ---- Lanes and registers.

static uint64_t scatter(const Plain *plain, const Uop *op, unsigned lane)
{
    for (unsigned sender = wave_size(plain); sender--;)
        if (arg(plain, op, 1, sender) == lane && arg(plain, op, 2, sender))
            return arg(plain, op, 0, sender);
    return 0;
}

static uint64_t evaluate(const Plain *plain, const Uop *op, unsigned lane, bool quickly)
{
    const Wave *wave = plain->wave;
    switch (op->kind) {
    case UOP_LANE: return lane;
    case UOP_ACTIVE: return wave_pair(wave, REG_EXEC) >> lane & 1;
    case UOP_LANE_BIT: return arg(plain, op, 0, 0) >> lane & 1;
    case UOP_BALLOT: return arg_lanes(plain, op, 0);
    case UOP_SHUFFLE: return arg(plain, op, 0, arg(plain, op, 1, lane) % wave_size(plain));
    case UOP_SCATTER: return scatter(plain, op, lane);
    case UOP_GET_SCALAR:
        return uop_width(plain->list, op->type) == 64 ? wave_pair(wave, op->imm)
                                                      : wave->scalar[op->imm];
    case UOP_GET_VECTOR: return wave->vector[op->imm][lane];
    case UOP_GET_SCALAR_AT: {
        uint64_t reg = op->imm + arg(plain, op, 0, 0);
        return reg < SGPR_COUNT ? wave->scalar[reg] : 0;
    }
    case UOP_GET_VECTOR_AT: {
        uint64_t reg = op->imm + arg(plain, op, 0, 0);
        return reg < VGPR_COUNT ? wave->vector[reg][lane] : 0;
    }
    default: {
        uint64_t args[UOP_MAX_PARAMS];
        for (unsigned n = 0; n < op->arg_count; n++)
            args[n] = arg(plain, op, n, lane);
        return (quickly ? uop_evaluate_quickly : uop_evaluate)(plain->list, op, args);
    }
    }
}

static void set_dword(Plain *plain, uint64_t reg, uint32_t value)
{
    if (plain->wave->scalar[reg] != value)
        note_change(plain, IN_SCALAR, reg, 0);
    plain->wave->scalar[reg] = value;
}

static void set_scalar(Plain *plain, const Uop *op, uint64_t reg)
{
    const UopList *list = plain->list;
    uint64_t value = arg(plain, op, 0, 0);
    set_dword(plain, reg, (uint32_t)value);
    if (uop_width(list, list->ops.items[uop_arg(list, op, 0)].type) == 64)
        set_dword(plain, reg + 1, value >> 32);
}

static void set_vector(Plain *plain, const Uop *op, uint64_t reg)
{
    EACH_BIT (lane, arg_lanes(plain, op, 1)) {
        uint32_t value = arg(plain, op, 0, lane);
        if (plain->wave->vector[reg][lane] != value)
            note_change(plain, IN_VECTOR, reg, lane);
        plain->wave->vector[reg][lane] = value;
    }
}

static void write_register(Plain *plain, const Uop *op)
{
    if (op->kind == UOP_SET_SCALAR)
        set_scalar(plain, op, op->imm);
    else if (op->kind == UOP_SET_VECTOR)
        set_vector(plain, op, op->imm);
    else if (op->kind == UOP_SET_SCALAR_AT && op->imm + arg(plain, op, 1, 0) < SGPR_COUNT)
        set_scalar(plain, op, op->imm + arg(plain, op, 1, 0));
    else if (op->kind == UOP_SET_VECTOR_AT && op->imm + arg(plain, op, 2, 0) < VGPR_COUNT)
        set_vector(plain, op, op->imm + arg(plain, op, 2, 0));
}

// ---- Memory.

// The bytes that exist of one lane's access; NULL if there are none.
static const uint8_t *locate(const Plain *plain, Access access, uint64_t address, size_t *size)
{
    const Machine *machine = &plain->core->machine;
    const uint8_t *bytes;
    if (access.space == SPACE_GLOBAL) {
        if (!(bytes = memory_view(machine->memory, address, size)))
            return NULL;
    } else {
        size_t total = access.space == SPACE_LDS ? machine->launch->lds_bytes : GDS_BYTES;
        if (address >= total)
            return NULL;
        bytes = (access.space == SPACE_LDS ? machine->lds : machine->gds) + address;
        *size = total - address;
    }
    *size = MIN(*size, access.bytes);
    return bytes;
}

static void read_bytes(const Plain *plain, Access access, uint64_t address, void *data)
{
    size_t size;
    const uint8_t *bytes = locate(plain, access, address, &size);
    if (bytes)
        memcpy(data, bytes, size);
}

static void write_bytes(Plain *plain, Access access, uint64_t address, const void *data)
{
    Machine *machine = &plain->core->machine;
    size_t size;
    const uint8_t *old = locate(plain, access, address, &size);
    if (!old)
        return;
    for (size_t i = 0; plain->watch_count && access.space != SPACE_GDS && i < size; i++)
        if (old[i] != ((const uint8_t *)data)[i])
            note_change(plain, access.space == SPACE_LDS ? IN_LDS : IN_MEMORY, address + i, 0);
    if (access.space == SPACE_GLOBAL)
        memory_write(machine->memory, address, data, size);
    else
        memcpy((access.space == SPACE_LDS ? machine->lds : machine->gds) + address, data, size);
}

// Gives an op that yields several dwords its own value, and its PARTs theirs.
static void deliver(Plain *plain, const Uop *op, unsigned lane, const uint32_t *dwords)
{
    const UopList *list = plain->list;
    result_of(plain, op)[lane] = dwords[0];
    for (const Uop *part = op + 1; part < list->ops.items + list->ops.count; part++)
        if (part->kind == UOP_PART && &list->ops.items[uop_arg(list, part, 0)] == op)
            result_of(plain, part)[lane] = dwords[part->imm];
}

static void access_lane(Plain *plain, const Uop *op, unsigned lane, bool acts)
{
    uint64_t address = arg(plain, op, ACCESS_ADDRESS, lane);
    if (op->kind == UOP_LOAD) {
        uint32_t dwords[MAX_ACCESS_BYTES / 4] = {0};
        if (acts)
            read_bytes(plain, op->access, address, dwords);
        deliver(plain, op, lane, dwords);
    } else if (!acts) {
        result_of(plain, op)[lane] = 0;
    } else if (op->kind == UOP_STORE) {
        uint32_t dwords[MAX_ACCESS_BYTES / 4];
        for (unsigned n = ACCESS_DATA; n < op->arg_count; n++)
            dwords[n - ACCESS_DATA] = arg(plain, op, n, lane);
        write_bytes(plain, op->access, address, dwords);
    } else {
        uint64_t args[UOP_MAX_PARAMS] = {0};
        read_bytes(plain, op->access, address, &args[0]);
        for (unsigned n = ACCESS_DATA; n < op->arg_count; n++)
            args[1 + n - ACCESS_DATA] = arg(plain, op, n, lane);
        uint64_t updated = uop_evaluate_function(op->function, args);
        write_bytes(plain, op->access, address, &updated);
        result_of(plain, op)[lane] = args[0];
    }
}

static uint64_t acting_lanes(const Plain *plain, const Uop *op)
{
    return arg_lanes(plain, op, ACCESS_ACTIVE) & arg_lanes(plain, op, ACCESS_IN_RANGE) &
           low_bits(lane_count(plain, op));
}

static bool access_memory(Plain *plain, const Uop *op, Error *error)
{
    uint64_t acting = acting_lanes(plain, op);
    if (plain->lifted && op->access.faults && op->access.space == SPACE_GLOBAL) {
        EACH_BIT (lane, acting) {
            uint64_t address = arg(plain, op, ACCESS_ADDRESS, lane);
            if (!memory_region(plain->core->machine.memory, address))
                return fault_address(plain->core, plain->lifted, op, lane, address, error);
        }
    }
    for (unsigned lane = 0; lane < lane_count(plain, op); lane++)
        access_lane(plain, op, lane, acting >> lane & 1);
    return true;
}

static bool access_image(Plain *plain, const Uop *op, uint64_t lanes, Error *error)
{
    uint64_t active = lanes & arg_lanes(plain, op, IMAGE_ACTIVE);
    ImageUse use;
    if (active && !machine_image_use(&plain->core->machine, plain->list, op, plain->wave->scalar,
                                     &use, error))
        return fault_image(plain->core, plain->lifted, error);
    for (unsigned lane = 0; lane < wave_size(plain); lane++) {
        uint32_t args[IMAGE_ARG_COUNT], texel[4] = {0};
        for (unsigned n = IMAGE_X; n < IMAGE_ARG_COUNT; n++)
            args[n] = arg(plain, op, n, lane);
        if (active >> lane & 1)
            image_read(&use, args, texel);
        deliver(plain, op, lane, texel);
    }
    return true;
}

// ---- Lists.

static bool execute(Plain *plain, const Uop *op, Error *error)
{
    Machine *machine = &plain->core->machine;
    switch (uop_class(op->kind)) {
    case CLASS_MEMORY:
        return op->kind == UOP_IMAGE ? access_image(plain, op, UINT64_MAX, error)
                                     : access_memory(plain, op, error);
    case CLASS_WRITE: write_register(plain, op); return true;
    case CLASS_EVENT:
        machine_add_event(machine, machine->step, plain->wave->address, op->imm,
                          arg(plain, op, 0, 0));
        return true;
    case CLASS_FLOW: return true;
    default:
        for (unsigned lane = 0; op->kind != UOP_PART && lane < lane_count(plain, op); lane++)
            result_of(plain, op)[lane] = evaluate(plain, op, lane, false);
        return true;
    }
}

static bool execute_list(Plain *plain, const Lifted *lifted, const UopList *list, Error *error)
{
    plain->lifted = lifted;
    plain->list = list;
    plain->wave = current_wave(plain->core);
    VEC_RESERVE(&plain->values, list->ops.count + 1);
    VEC_EACH (op, &list->ops)
        if (!execute(plain, op, error))
            return false;
    return true;
}

static TurnEnd follow(Plain *plain, const Uop *flow)
{
    Wave *wave = plain->wave;
    wave->address += plain->lifted->inst.size;
    switch (flow ? flow->kind : UOP_KIND_COUNT) {
    case UOP_BRANCH:
        if (arg(plain, flow, 0, 0))
            wave->address = flow->imm;
        return TURN_GOES_ON;
    case UOP_JUMP: wave->address = arg(plain, flow, 0, 0); return TURN_GOES_ON;
    case UOP_BARRIER: return TURN_AT_BARRIER;
    case UOP_YIELD: return TURN_YIELDED;
    case UOP_END: wave->address = plain->lifted->address; return TURN_ENDED;
    default: return TURN_GOES_ON;
    }
}

bool plain_execute(Plain *plain, const Lifted *lifted, TurnEnd *end, struct StepValues *values,
                   Error *error)
{
    const Uop *flow = uop_flow(&lifted->uops);
    if (flow && flow->kind == UOP_UNSUPPORTED)
        return fault_unsupported(plain->core, lifted, error);
    if (!execute_list(plain, lifted, &lifted->uops, error))
        return false;
    *end = follow(plain, flow);
    *values = (struct StepValues){.lanes = plain->values.items};
    return true;
}

bool plain_test(Plain *plain, const UopList *condition)
{
    execute_list(plain, NULL, condition, NULL);
    return lanes_of(plain, condition->result) != 0;
}

// ---- Previews.

// An atomic only reads, and a store does nothing.
static bool preview_op(Plain *plain, const Uop *op, uint64_t lanes)
{
    Error ignored;
    if (op->kind == UOP_IMAGE)
        return access_image(plain, op, lanes, &ignored);
    if (op->kind == UOP_LOAD || op->kind == UOP_ATOMIC) {
        uint64_t acting = acting_lanes(plain, op);
        EACH_BIT (lane, op->uniform ? 1 : lanes) {
            uint32_t dwords[MAX_ACCESS_BYTES / 4] = {0};
            if (acting >> lane & 1)
                read_bytes(plain, op->access, arg(plain, op, ACCESS_ADDRESS, lane), dwords);
            deliver(plain, op, lane, dwords);
            if (op->kind == UOP_ATOMIC)
                result_of(plain, op)[lane] |= (uint64_t)dwords[1] << 32;
        }
    } else if (uop_class(op->kind) <= CLASS_READ && op->kind != UOP_PART) {
        EACH_BIT (lane, op->uniform ? 1 : lanes)
            result_of(plain, op)[lane] = evaluate(plain, op, lane, true);
    }
    return op->kind != UOP_UNSUPPORTED;
}

bool machine_preview(const Machine *machine, const Lifted *lifted, uint64_t lanes, Step *step)
{
    Plain *plain = ((const Core *)machine)->plain;
    plain->lifted = lifted;
    plain->list = &lifted->uops;
    plain->wave = current_wave(plain->core);
    VEC_EACH (op, &lifted->uops.ops)
        if (op->kind >= UOP_BALLOT && op->kind <= UOP_SCATTER)
            lanes = UINT64_MAX;
    lanes &= low_bits(wave_size(plain));
    VEC_RESERVE(&plain->values, lifted->uops.ops.count + 1);
    memset(plain->values.items, 0, lifted->uops.ops.count * sizeof(LaneValues));
    plain->previewed.lanes = plain->values.items;
    uint64_t exec = wave_pair(plain->wave, REG_EXEC);
    *step = (Step){machine->step, machine, plain->wave, lifted, exec, &plain->previewed};
    VEC_EACH (op, &lifted->uops.ops)
        if (!preview_op(plain, op, lanes))
            return false;
    return true;
}
