// Cuts a diverging case down to a script that shows the same fault, and little else.
#pragma once

#include "cmd/console.h"

// Shrinks the console's first divergence. The script goes to `path`, and a summary to `out`; with
// no path, it is appended to `script`. The session may be left in the state that shows the fault.
bool shrink(Console *console, const char *path, Text *script, Styled *out, Error *error);

extern const CommandTable shrink_commands;
