// Says in a few characters what all the lanes of a register hold, where they follow a pattern.
#pragma once

#include "registers.h"

// One register's lanes, or under FORMAT_F64 a pair's.
typedef struct {
    uint64_t values[MAX_LANES];
    unsigned count;
    DisplayFormat format;
    uint64_t off, changed, differing;
} LaneRow;

// For a set of lanes: off if all are, changed or differing if any is.
Marks lanes_marks(const LaneRow *lanes, uint64_t set);

// Adds "all 7", "= 16 + 4×lane" or "0-11: lane  12-63: 0". False if there's no pattern that fits.
bool fold_lanes(const LaneRow *lanes, int width, Styled *out);
