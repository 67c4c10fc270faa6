// Reading text a line and a token at a time. Each take_ function moves past what it finds.
#pragma once

#include <ctype.h>
#include <strings.h>

#include "loaders.h"

static inline const char *next_line(const char *line)
{
    line = strchrnul(line, '\n');
    return line + (*line == '\n');
}

// Visits the start of each line, and its number.
#define EACH_LINE(line, number, text)                                                              \
    for (unsigned number = 1, number##_once = 1; number##_once; number##_once = 0)                 \
        for (const char *line = (text); *line; line = next_line(line), number++)

// For text that says so before its code has been made.
static inline bool refuse_long_code(Error *error)
{
    return fail(error, ERROR_INPUT, "by this line the code is over the limit of %u MiB",
                (unsigned)(LIMIT_CODE_BYTES / MIB));
}

// Where `part` is in the rest of this line, in any letter case; or NULL.
static inline const char *find_in_line(const char *line, const char *part)
{
    const char stops[] = {'\n', (char)tolower(*part), (char)toupper(*part), '\0'};
    for (; *(line += strcspn(line, stops)) && *line != '\n'; line++)
        if (strncasecmp(line, part, strlen(part)) == 0)
            return line;
    return NULL;
}

static inline bool at_line_end(const char *at)
{
    return strchr("\n", *skip_blanks(at));
}

static inline bool take(const char **at, const char *literal)
{
    bool found = strncasecmp(*at, literal, strlen(literal)) == 0;
    *at += found ? strlen(literal) : 0;
    return found;
}

// A number of `least` to `most` hex digits.
static inline bool take_hex(const char **at, size_t least, size_t most, uint64_t *value)
{
    size_t length = strspn(*at, HEX_DIGITS);
    if (length < least || length > most)
        return false;
    *value = hex_value(*at, length);
    *at += length;
    return true;
}

// Appends words of 8 digits, with or without 0x, that any of `separators` part. Gives their number.
static inline size_t take_words(const char **at, const char *separators, Bytes *code)
{
    for (size_t count = 0;; count++) {
        const char *end = skip_hex_prefix(*at + strspn(*at, separators));
        uint64_t word;
        if (!take_hex(&end, 8, 8, &word) || isalnum((unsigned char)*end))
            return count;
        VEC_APPEND(code, (const uint8_t *)&word, 4);
        *at = end;
    }
}
