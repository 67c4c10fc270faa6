// Makes up the registers, tables, buffers and images that a shader needs and its dump lacks.
#pragma once

#include "launch/launch.h"

typedef struct {
    uint64_t seed;
    bool choose_threads; // the group's shape is free too
} InventOptions;

// Appends set-up commands, one to a string, which give plausible values to whatever the code reads
// and the prepared launch doesn't supply.
bool invent_state(const Launch *launch, InventOptions options, Strings *commands, Error *error);
