// Descriptors as commands' arguments.
#pragma once

#include "cmd/command.h"

// Fills the empty `words` with `count` dwords: those that start at a place, or the values given.
// Only a place starts the session. The caller frees them, also on failure.
bool call_take_dwords(Call *call, unsigned count, Words *words);
