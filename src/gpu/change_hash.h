// Follows the interpreter and keeps the change hash that a segment would (see spirv/segment.h).
#pragma once

#include "spirv/segment.h"

typedef struct {
    ChangeHash change_hash;
    size_t count; // of the registers that the instruction under way writes
    Location written[CHANGE_HASH_MAX_WRITES];
    uint32_t before[CHANGE_HASH_MAX_WRITES][MAX_LANES];
} Tracker;

Observer tracker_observer(Tracker *tracker);
