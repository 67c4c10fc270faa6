// llvm-mc knows registers and modifiers only in lower case; people write them in either.
#pragma once

#include "base/map.h"
#include "base/text.h"

typedef struct {
    Map defined; // hashes of the labels, symbols and macros that the source makes
} Spelling;

// Each line is learnt before any is appended, as a label may be used before it's defined.
void spelling_learn(Spelling *spelling, const char *line);
void spelling_append(const Spelling *spelling, const char *line, Text *text);
void spelling_free(Spelling *spelling);
