// The full-screen debugger.
#pragma once

#include "cmd/console.h"

// Gives a console the screen's commands, before any file is opened. Until ui_main they act on a
// screen that isn't drawn, so a script that uses them also runs in batch.
void ui_attach(Console *console);
void ui_detach(Console *console); // just before the console is freed

// Takes over the terminal until the user quits. `output` is what opening the file printed. Returns
// the exit status.
int ui_main(Console *console, Styled *output);
