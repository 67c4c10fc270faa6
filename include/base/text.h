// A growable string. A zeroed one is empty.
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "base/error.h"

typedef struct {
    char *chars; // NUL-terminated, or NULL while empty
    size_t length, capacity;
} Text;

void text_append(Text *text, const char *chars, size_t length);
void text_add(Text *text, const char *string);
void text_printf(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_vprintf(Text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
void text_add_error(Text *text, const Error *error); // "PLACE: MESSAGE"

// These two turn what isn't printable UTF-8 into \xNN, and keep newlines and tabs.
void text_add_printable(Text *text, const char *string); // for a terminal or a JSON string
void text_add_markup(Text *text, const char *string);    // for XML or HTML

const char *text_string(const Text *text); // never NULL
char *text_take(Text *text);               // the caller frees the string; `text` is left empty
void text_truncate(Text *text, size_t length);
void text_free(Text *text);

bool starts_with(const char *string, const char *prefix);
bool ends_with(const char *string, const char *suffix);

static inline const char *plural_s(unsigned long long count)
{
    return count == 1 ? "" : "s";
}

static inline const char *skip_blanks(const char *at)
{
    return at + strspn(at, " \t");
}

// Finds the known name nearest to a mistyped one: offer each, then read `best` (NULL if none is
// near).
typedef struct {
    const char *typed, *best;
    unsigned distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *name);
