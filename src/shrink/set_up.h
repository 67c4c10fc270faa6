// A script's set-up, taken apart so that each value that it sets can be left out.
#pragma once

#include "base/text.h"
#include "base/vec.h"

typedef struct {
    char *place;      // "data.f32" or "v3" for an element of a list; otherwise all of it
    int64_t element;  // or -1
    char *value;      // NULL for a statement that has to stay, which is then `place`
    size_t statement; // that it came from
} SetUpPart;

typedef VEC(SetUpPart) SetUp;

SetUp set_up_read(const char *script);
void set_up_free(SetUp *set_up);

// Appends a line for each statement that has to stay, and for each run of the values in `keep`.
void set_up_write(const SetUp *set_up, const bool *keep, Text *script);
