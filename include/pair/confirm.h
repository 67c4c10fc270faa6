// Runs a pair's module on a device too.
#pragma once

#include "compare/side.h"
#include "gpu/device.h"
#include "pair/pair.h"

// Adds a note of whether the device gives what the SPIR-V interpreter does in that state, or a
// divergence if the driver is at fault. What the device can't run is ERROR_DEVICE.
bool pair_confirm(const Pair *pair, PairState *state, Device *device, Comparison *comparison,
                  Error *error);
