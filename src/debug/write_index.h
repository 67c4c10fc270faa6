// When each register and page was written, over a stretch of the past that grows backwards. It lets
// a search for a value's maker pass over the steps that an earlier search has seen.
#pragma once

#include "base/map.h"
#include "cpu/machine.h"

typedef struct {
    uint64_t first_step; // every step from here on has been noted
    Map spans;
} WriteIndex;

void write_index_note(WriteIndex *index, const Step *step);

// A step from which up to `end` nothing wrote to `at`, which is at most a page long.
uint64_t write_index_quiet_from(const WriteIndex *index, Location at, unsigned wave, uint64_t end);

void write_index_free(WriteIndex *index);
