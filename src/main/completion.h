// Completion of the command line, in a shell.
#pragma once

#include "base/text.h"

bool completion_write(const char *shell, Text *script, Error *error);
