// Where two executions of one launch differ. The interpreter's side is `expected`.
#pragma once

#include "cpu/machine.h"

// One register, the pc, or a dword of memory, which is shorter at the end of a buffer.
typedef struct {
    Location at;
    uint32_t expected, actual; // of a vector, in the first of `lanes`
    uint64_t lanes;            // those of a vector that differ
} Difference;

typedef VEC(Difference) Differences;

// Each appends. Vectors come before scalars; the pc and what a lowering keeps are left out.
void diff_registers(const Wave *expected, const Wave *actual, unsigned wave_size,
                    Differences *found);

// These stop when `found` has `most`. Memory is each buffer, then LDS and GDS.
void diff_bytes(Location at, const void *expected, const void *actual, size_t most,
                Differences *found);
void diff_buffer(const Memory *expected, const Memory *actual, const Buffer *buffer, size_t most,
                 Differences *found);
void diff_memory(const Machine *expected, const Machine *actual, size_t most, Differences *found);

// How many elements of `unit` bytes differ, and the offset of the first.
size_t diff_count(const void *expected, const void *actual, size_t size, size_t unit,
                  size_t *first);

// The part of diff_memory that is LDS and GDS.
void diff_shared_memory(const Machine *expected, const Machine *actual, size_t most,
                        Differences *found);
