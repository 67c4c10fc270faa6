// The guest memory that a capture brings: runs of bytes, kept in order and apart.
#include "loaders.h"

static void add_run(Program *program, uint64_t start, uint64_t end, const uint8_t *bytes)
{
    if (start >= end)
        return;
    VEC_PUSH(&program->captured.memory, (CapturedMemory){.address = start});
    VEC_APPEND(&VEC_LAST(&program->captured.memory).bytes, bytes, end - start);
}

// The code is in memory already.
void program_add_captured(Program *program, uint64_t address, const uint8_t *bytes, size_t size)
{
    uint64_t end = address + size, code_end = program->address + program->image.count;
    add_run(program, address, MIN(end, program->address), bytes);
    if (size && end > code_end) {
        uint64_t start = MAX(address, code_end);
        add_run(program, start, end, bytes + (start - address));
    }
}

static int compare_runs(const void *left, const void *right)
{
    const CapturedMemory *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

void program_merge_captured(Program *program)
{
    CapturedMemory *runs = program->captured.memory.items, *last = runs;
    size_t count = program->captured.memory.count;
    if (!count)
        return;
    qsort(runs, count, sizeof *runs, compare_runs);
    for (CapturedMemory *run = runs + 1; run < runs + count; run++) {
        uint64_t end = last->address + last->bytes.count;
        if (run->address > end) {
            *++last = *run;
            continue;
        }
        size_t shared = MIN(end - run->address, run->bytes.count);
        VEC_APPEND(&last->bytes, run->bytes.items + shared, run->bytes.count - shared);
        VEC_FREE(&run->bytes);
    }
    program->captured.memory.count = last - runs + 1;
}

bool program_captured(const Program *program, uint64_t address, uint64_t size)
{
    const CapturedMemory *runs = program->captured.memory.items;
    size_t low = 0, high = program->captured.memory.count;
    address &= ADDRESS_MASK;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (runs[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    uint64_t offset = low ? address - runs[low - 1].address : 0;
    return low && offset <= runs[low - 1].bytes.count && size <= runs[low - 1].bytes.count - offset;
}
