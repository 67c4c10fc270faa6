// The entry states that a trace gives, as a launch's presets.
#pragma once

#include "reader.h"

// Makes the launch a captured one, whose every wave starts with `common`'s registers.
void capture_begin(Launch *launch, const State *common);

// Adds a start line's registers. Unless `keep` is set, those of earlier groups are forgotten.
bool capture_add(Launch *launch, const Line *line, const Machine *machine, bool keep, Error *error);
