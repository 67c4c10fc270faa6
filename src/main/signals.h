// Signals that stop the work in good order, so that no child or temporary file is left behind.
#pragma once

#include <stdbool.h>

// Ctrl-C interrupts. Outside a debugger, a second one ends the program at once.
void signals_catch(bool debugging);

int signals_ending(void); // SIGTERM, SIGHUP or SIGPIPE once one has come, and otherwise 0
void signals_obey(void);  // ends the program by that signal, if there has been one
