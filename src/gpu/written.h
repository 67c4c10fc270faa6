// What has been written lately. Machines that were alike are copied and compared only there, so
// the cost follows the stores and not the size of the buffers.
#pragma once

#include "compare/difference.h"

typedef struct {
    uint64_t start, end;
} WrittenRange;

// A set of bytes. A zeroed one is empty.
typedef struct {
    VEC(WrittenRange) ranges;
    size_t tidy_count; // how many there were when they were last sorted and joined
} Written;

void written_add(Written *written, uint64_t start, uint64_t size);
void written_add_all(Written *written, const Written *more);
void written_take_changes(Written *written, Machine *machine); // see memory_take_changes
void written_tidy(Written *written);                           // into order, with no overlap
void written_clear(Written *written);
void written_free(Written *written);

// These are machine_copy and diff_memory, for machines whose memories are alike outside `written`.
void written_copy(Written *written, Machine *to, const Machine *from);
void written_diff(Written *written, const Machine *expected, const Machine *actual, size_t most,
                  Differences *found);

// Adds `more` to `written`, and copies the bytes that are new to it.
void written_extend(Written *written, Written *more, Machine *to, const Machine *from);

bool machines_agree(Written *written, const Machine *expected, const Machine *actual);
bool scalars_agree(const Wave *expected, const Wave *actual);
