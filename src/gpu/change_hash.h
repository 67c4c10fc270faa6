// Follows the interpreter and keeps the trail that a segment would (see spirv/segment.h).
#pragma once

#include "spirv/segment.h"

typedef struct {
    Trail trail;
    size_t count; // of the registers that the instruction under way writes
    SegmentRegister written[TRAIL_MAX_WRITES];
    uint32_t before[TRAIL_MAX_WRITES][MAX_LANES];
} Tracker;

Observer tracker_observer(Tracker *tracker);
