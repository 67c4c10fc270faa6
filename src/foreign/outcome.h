// Recording why a translator's module did not run.
#pragma once

#include "foreign/translator.h"

// Returns true, since an outcome is no error.
bool set_outcome(ForeignModule *module, ForeignOutcome outcome, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
