// A session's commands, as a script.
#pragma once

#include "cmd/console.h"

typedef enum { LOG_WHOLE, LOG_SET_UP } LogPart;

// Appends them, with the invented state written out. Files are named as from `script`, or if that
// is NULL from anywhere.
void console_write_log(const Console *console, const char *script, LogPart part, Text *text);

// Names the files that `script` won't be let to read, so that the refusal is no surprise.
void console_warn_of_fence(const Console *console, const char *script, Styled *out);
