// Where a step's loads, stores and atomics went, worked out once for all the listeners.
#include "checker.h"

// Whether in each of these lanes the row is from `least` to `span` more.
static bool all_within(const uint32_t *row, uint64_t lanes, uint32_t least, uint32_t span)
{
    if (lanes == UINT64_MAX || lanes == UINT32_MAX) {
        SignedFour any = {0};
        const Four *end = (const Four *)(row + (lanes == UINT32_MAX ? 32 : 64));
        uint32_t shift = INT32_MIN - least; // so that a signed compare does it
        int32_t most = INT32_MIN + span;
        for (const Four *four = (const Four *)row; four < end; four += 4)
            any |= ((SignedFour)(four[0] + shift) > most) | ((SignedFour)(four[1] + shift) > most) |
                   ((SignedFour)(four[2] + shift) > most) | ((SignedFour)(four[3] + shift) > most);
        return !any_of_four(any);
    }
    EACH_BIT (lane, lanes)
        if (row[lane] - least > span)
            return false;
    return true;
}

static bool lies_inside(const Accessed *access, uint64_t start, uint64_t size)
{
    unsigned lane = __builtin_ctzll(access->acting), bytes = access->op->access.bytes;
    uint64_t floor = address_in(access->rows, lane) & ~(uint64_t)UINT32_MAX;
    uint64_t least = MAX(start, floor);
    if (start + size < least + bytes)
        return false;
    uint64_t most = MIN(start + size - bytes, floor + UINT32_MAX);
    return all_within(access->rows.low, access->acting, least, most - least) &&
           (access->op->access.space != SPACE_GLOBAL ||
            all_within(access->rows.high, access->acting, access->rows.high[lane], 0));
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

static void describe(Accessed *access, const Step *step, const Uop *op)
{
    const Launch *launch = step->machine->launch;
    access->step = step;
    access->op = op;
    access->asking =
        step_lanes(step, arg_of(step, op, ACCESS_ACTIVE)) & (op->uniform ? 1 : all_lanes(step));
    access->acting = access->asking & step_lanes(step, arg_of(step, op, ACCESS_IN_RANGE));
    find_addresses(access);
    access->buffer = NULL;
    if (!access->acting) {
        access->is_inside = true;
    } else if (op->access.space == SPACE_GLOBAL) {
        const Buffer *buffer = access->buffer =
            launch_buffer_at(launch, address_in(access->rows, __builtin_ctzll(access->acting)));
        access->is_inside =
            buffer && lies_inside(access, buffer->address & ADDRESS_MASK, buffer->size);
    } else {
        access->is_inside =
            lies_inside(access, 0, op->access.space == SPACE_LDS ? launch->lds_bytes : GDS_BYTES);
    }
}

void find_accesses(Checker *checker, const Step *step)
{
    const OpNumbers *ops = &checker->summary->accesses;
    VEC_RESERVE(&checker->accesses, ops->count);
    checker->accesses.count = ops->count;
    for (size_t i = 0; i < ops->count; i++)
        describe(&checker->accesses.items[i], step, op_of(step, ops->items[i]));
}

const Accessed *access_by(const Checker *checker, const Uop *op)
{
    const Accessed *access = checker->accesses.items;
    while (access->op != op)
        access++;
    return access;
}
