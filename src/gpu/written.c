// Sets of written bytes, and copying and comparing machines within one.
#include "written.h"

#include "base/bits.h"
#include "cpu/copy.h"

enum { CHUNK_BYTES = 4096, UNTIDY_RANGES = 256 };

static int by_start(const void *left, const void *right)
{
    const WrittenRange *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

void written_tidy(Written *written)
{
    WrittenRange *ranges = written->ranges.items;
    if (written->ranges.count == written->tidy_count)
        return;
    qsort(ranges, written->ranges.count, sizeof *ranges, by_start);
    size_t last = 0;
    VEC_EACH (range, &written->ranges) {
        if (range->start <= ranges[last].end)
            ranges[last].end = MAX(ranges[last].end, range->end);
        else
            ranges[++last] = *range;
    }
    written->tidy_count = written->ranges.count = last + 1;
}

void written_add(Written *written, uint64_t start, uint64_t size)
{
    VEC_PUSH(&written->ranges, (WrittenRange){start, start + size});
    if (written->ranges.count > 2 * written->tidy_count + UNTIDY_RANGES)
        written_tidy(written);
}

void written_add_all(Written *written, const Written *more)
{
    VEC_EACH (range, &more->ranges)
        written_add(written, range->start, range->end - range->start);
}

static void add_change(void *written, uint64_t address, const uint8_t *bytes, size_t size)
{
    (void)bytes;
    written_add(written, address, size);
}

void written_take_changes(Written *written, Machine *machine)
{
    memory_take_changes(machine->memory, add_change, written);
}

void written_clear(Written *written)
{
    written->tidy_count = written->ranges.count = 0;
}

void written_free(Written *written)
{
    VEC_FREE(&written->ranges);
    written->tidy_count = 0;
}

// A range may run on from one buffer into its neighbour.
static void copy_range(uint64_t start, uint64_t end, Machine *to, const Machine *from)
{
    size_t size;
    for (uint64_t at = start; at < end; at += size) {
        const uint8_t *held = memory_view(to->memory, at, &size);
        const uint8_t *wanted = memory_view(from->memory, at, &size);
        size = MIN(MIN(size, CHUNK_BYTES), end - at);
        if (memcmp(held, wanted, size) != 0)
            memory_write(to->memory, at, wanted, size);
    }
}

void written_copy(Written *written, Machine *to, const Machine *from)
{
    machine_copy_registers(to, from);
    written_tidy(written);
    VEC_EACH (range, &written->ranges)
        copy_range(range->start, range->end, to, from);
}

void written_extend(Written *written, Written *more, Machine *to, const Machine *from)
{
    written_tidy(written);
    written_tidy(more);
    size_t next = 0;
    VEC_EACH (range, &more->ranges) {
        uint64_t at = range->start;
        for (; next < written->ranges.count; next++) {
            WrittenRange held = written->ranges.items[next];
            copy_range(at, MIN(held.start, range->end), to, from);
            at = MAX(at, held.end);
            if (held.end > range->end)
                break;
        }
        copy_range(at, range->end, to, from);
    }
    written_add_all(written, more);
}

void written_diff(Written *written, const Machine *expected, const Machine *actual, size_t most,
                  Differences *found)
{
    written_tidy(written);
    VEC_EACH (buffer, &expected->launch->buffers) {
        uint64_t base = buffer->address & ADDRESS_MASK;
        VEC_EACH (range, &written->ranges) {
            uint64_t start = MAX(range->start, base), end = MIN(range->end, base + buffer->size);
            size_t size;
            if (start < end)
                diff_bytes((Location){IN_MEMORY, start, end - start},
                           memory_view(expected->memory, start, &size),
                           memory_view(actual->memory, start, &size), most, found);
        }
    }
    diff_shared_memory(expected, actual, most, found);
}

// Those from REG_LOWERING are the device's own.
bool scalars_agree(const Wave *expected, const Wave *actual)
{
    return memcmp(expected->scalar, actual->scalar, 4 * REG_LOWERING) == 0 &&
           memcmp(expected->scalar + REG_COVERAGE, actual->scalar + REG_COVERAGE,
                  4 * (SCALAR_COUNT - REG_COVERAGE)) == 0;
}

static bool waves_agree(const Wave *a, const Wave *b)
{
    return a->address == b->address && a->status == b->status && scalars_agree(a, b) &&
           memcmp(a->vector, b->vector, sizeof a->vector) == 0;
}

bool machines_agree(Written *written, const Machine *expected, const Machine *actual)
{
    if (expected->step != actual->step || expected->finished != actual->finished ||
        expected->turn != actual->turn)
        return false;
    for (unsigned i = 0; i < expected->wave_count; i++)
        if (!waves_agree(&expected->waves[i], &actual->waves[i]))
            return false;
    Differences words = {0};
    written_diff(written, expected, actual, 1, &words);
    free(words.items);
    return !words.count;
}
