// The full-screen debugger.
#pragma once

#include "cmd/console.h"

// Takes over the terminal until the user quits. `output` is what opening the file printed. Returns
// the exit status.
int ui_main(Console *console, Styled *output);
