// What the commands of traces.c share with other files.
#pragma once

#include "cmd/command.h"

// Makes the session's other side the interpreter's state with the last step's recorded values, and
// appends those to `text` unless it's NULL.
bool set_recorded_beside(Call *call, Text *text);
