// Keeps the first and the last write to each wave's registers, and to each page.
#include "write_index.h"

#include "cpu/access.h"

enum { PAGE_BITS = 12 };

typedef struct {
    uint64_t first, last; // steps
} WriteSpan;

// The keys of a place are consecutive.
static uint64_t key_of(Location at, unsigned wave, uint64_t offset)
{
    uint64_t where = at.first + offset;
    return (uint64_t)at.in << 56 | (location_is_register(at) ? (uint64_t)wave << 32 | where
                                                             : (where & ADDRESS_MASK) >> PAGE_BITS);
}

static void note(WriteIndex *index, Location at, const Step *step)
{
    unsigned wave = step->wave->index;
    for (uint64_t key = key_of(at, wave, 0); key <= key_of(at, wave, at.count - 1); key++) {
        WriteSpan *span = map_get(&index->spans, key);
        if (!span) {
            span = alloc_copy(&(WriteSpan){step->step, step->step}, sizeof *span);
            map_put(&index->spans, key, span);
        }
        *span = (WriteSpan){MIN(span->first, step->step), MAX(span->last, step->step)};
    }
}

void write_index_note(WriteIndex *index, const Step *step)
{
    const UopList *uops = &step->lifted->uops;
    if (step->step >= index->first_step)
        return;
    VEC_EACH (op, &uops->ops) {
        if (uop_class(op->kind) == CLASS_WRITE)
            note(index, step_registers(step, op), step);
        if (op->kind != UOP_STORE && op->kind != UOP_ATOMIC)
            continue;
        EACH_BIT (lane, step_acting_lanes(step, op)) {
            uint64_t address = step_value(step, uop_arg(uops, op, ACCESS_ADDRESS), lane);
            note(index, memory_location(op->access.space, address, op->access.bytes), step);
        }
    }
}

uint64_t write_index_quiet_from(const WriteIndex *index, Location at, unsigned wave, uint64_t end)
{
    uint64_t from = index->first_step;
    for (uint64_t key = key_of(at, wave, 0); key <= key_of(at, wave, at.count - 1); key++) {
        const WriteSpan *span = map_get(&index->spans, key);
        if (span && span->first < end)
            from = MAX(from, span->last + 1);
    }
    return MIN(from, end);
}

void write_index_free(WriteIndex *index)
{
    map_free(&index->spans, free);
}
