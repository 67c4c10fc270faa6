// The files that this run has read, which it must not write over under any name.
#pragma once

#include <stdbool.h>

void inputs_add(const char *path);
bool inputs_have(const char *path);

// What the run has written is no input when it's read back, unless it has changed since.
void inputs_exempt(const char *path);
