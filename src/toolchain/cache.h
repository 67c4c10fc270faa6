// Output of LLVM's tools, kept in the user's cache folder. Whatever goes wrong is only a miss.
#pragma once

#include <stdbool.h>

#include "base/vec.h"

enum { CACHE_ANY_TOOL = 0 };

typedef struct {
    const char *text;   // the options and the source, with no path that differs between checkouts
    const char *source; // the file that includes are relative to
    uint64_t tool;      // its version; CACHE_ANY_TOOL where none is installed
} CacheKey;

bool cache_find(const CacheKey *key, Bytes *output);
void cache_store(const CacheKey *key, const Strings *includes, const Bytes *output);
