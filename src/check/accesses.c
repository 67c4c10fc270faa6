// Where a step's loads, stores and atomics went, worked out once for all the listeners.
#include "checker.h"

typedef struct {
    uint32_t least, most;
} Bounds;

// No lane is below the AND of them all, or above their OR.
static inline Bounds bounds_of(const uint32_t *row, unsigned wave_size)
{
    Four all = ~(Four){0}, any = {0};
    for (const Four *half = (const Four *)row; half < (const Four *)(row + wave_size); half += 8) {
#pragma GCC unroll 8
        for (unsigned i = 0; i < 8; i++) {
            all &= half[i];
            any |= half[i];
        }
    }
    return (Bounds){all[0] & all[1] & all[2] & all[3], any[0] | any[1] | any[2] | any[3]};
}

// Whether every acting lane's address is from `start` up to `span` more, and has one high dword.
static bool lanes_lie_within(const Accessed *access, uint64_t start, uint64_t span)
{
    AddressRows rows = access->rows;
    unsigned wave_size = access->step->lifted->uops.wave_size;
    uint32_t high = rows.high[__builtin_ctzll(access->acting)];
    uint64_t from_start = ((uint64_t)high << 32 & ADDRESS_MASK) - start;
    if (!access->op->uniform) {
        Bounds lows = bounds_of(rows.low, wave_size), highs = {0};
        if (access->op->access.space == SPACE_GLOBAL)
            highs = bounds_of(rows.high, wave_size);
        if (highs.least == highs.most && from_start + lows.least <= span &&
            from_start + lows.most <= span)
            return true;
    }
    EACH_BIT (lane, access->acting)
        if (rows.high[lane] != high || from_start + rows.low[lane] > span)
            return false;
    return true;
}

static void find_addresses(Accessed *access)
{
    static const uint32_t zeros[MAX_LANES];
    const Step *step = access->step;
    unsigned id = arg_of(step, access->op, ACCESS_ADDRESS);
    if (access->op->uniform) {
        uint64_t address = step_value(step, id, 0);
        access->spare[0][0] = address;
        access->spare[1][0] = address >> 32;
        access->rows = (AddressRows){access->spare[0], access->spare[1]};
        return;
    }
    access->rows.low = step_dwords(step, id, false, access->spare[0]);
    access->rows.high = access->op->access.space == SPACE_GLOBAL
                            ? step_dwords(step, id, true, access->spare[1])
                            : zeros;
}

static void describe(Accessed *access, const Step *step, AccessOp *site)
{
    const Uop *op = op_of(step, site->id);
    const Launch *launch = step->machine->launch;
    access->step = step;
    access->op = op;
    access->asking =
        step_lanes(step, arg_of(step, op, ACCESS_ACTIVE)) & (op->uniform ? 1 : all_lanes(step));
    access->acting = access->asking & step_lanes(step, arg_of(step, op, ACCESS_IN_RANGE));
    find_addresses(access);
    access->buffer = NULL;
    access->is_inside = true;
    if (!access->acting)
        return;
    uint64_t start = 0, size = op->access.space == SPACE_LDS ? launch->lds_bytes : GDS_BYTES;
    if (op->access.space == SPACE_GLOBAL) {
        uint64_t first = address_in(access->rows, __builtin_ctzll(access->acting));
        const Buffer *buffer = site->buffer;
        if (!buffer || first - (buffer->address & ADDRESS_MASK) >= buffer->size)
            buffer = site->buffer = launch_buffer_at(launch, first);
        access->buffer = buffer;
        start = buffer ? buffer->address & ADDRESS_MASK : 0;
        size = buffer ? buffer->size : 0;
    }
    access->is_inside =
        size >= op->access.bytes && lanes_lie_within(access, start, size - op->access.bytes);
}

void find_accesses(Checker *checker, const Step *step)
{
    const AccessOps *ops = &checker->summary->accesses;
    VEC_RESERVE(&checker->accesses, ops->count);
    checker->accesses.count = ops->count;
    for (size_t i = 0; i < ops->count; i++)
        describe(&checker->accesses.items[i], step, &ops->items[i]);
}

const Accessed *access_by(const Checker *checker, const Uop *op)
{
    const Accessed *access = checker->accesses.items;
    while (access->op != op)
        access++;
    return access;
}
