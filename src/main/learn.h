// What the debugger and `wavestep learn` need of each other.
#pragma once

#include "options.h"

// Remembers the console's lesson as done, and says what comes next.
void note_lesson_done(Console *console, Styled *out);
