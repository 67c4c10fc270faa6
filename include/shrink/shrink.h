// Cuts a diverging case down to a script that shows the same fault, and little else of the program.
#pragma once

#include "debug/session.h"

typedef struct {
    Text script;
    Text summary; // of the divergence that the script shows
    size_t instructions, lanes, values;
    unsigned trials; // that needed the device
} Shrunk;

// Shrinks the session's first divergence. Free the result whether or not this fails.
bool shrink(Session *session, Shrunk *shrunk, Error *error);
void shrunk_free(Shrunk *shrunk);
