// Building strings, and keeping other people's strings harmless.
#include "base/text.h"

#include <ctype.h>
#include <stdio.h>

#include "base/bits.h"
#include "base/vec.h"

static char *room_for(Text *text, size_t length)
{
    if (text->length + length >= text->capacity)
        text->chars = vec_grow(text->chars, &text->capacity, text->length + length + 32, 1);
    return text->chars + text->length;
}

void text_append(Text *text, const char *chars, size_t length)
{
    if (!length)
        return;
    memcpy(room_for(text, length), chars, length);
    text->chars[text->length += length] = '\0';
}

void text_add(Text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

void text_vprintf(Text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *end = room_for(text, 0);
    size_t room = text->capacity - text->length;
    int written = vsnprintf(end, room, format, arguments);
    size_t length = MAX(written, 0);
    if (length >= room)
        vsnprintf(room_for(text, length), length + 1, format, again);
    va_end(again);
    text->chars[text->length += length] = '\0';
}

void text_printf(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

void text_add_error(Text *text, const Error *error)
{
    text_printf(text, "%s%s%s", error->place, error->place[0] ? ": " : "", error->message);
}

// The length of the character at `bytes`, or 0 if it's a control or no UTF-8. This can't be left to
// mbrtowc, because reports must be the same in every locale.
static size_t printable_length(const unsigned char *bytes)
{
    if (*bytes < 0x80)
        return (*bytes >= ' ' && *bytes != 0x7F) || *bytes == '\n' || *bytes == '\t';
    size_t length = *bytes >= 0xF8   ? 0
                    : *bytes >= 0xF0 ? 4
                    : *bytes >= 0xE0 ? 3
                    : *bytes >= 0xC0 ? 2
                                     : 0;
    uint32_t code = *bytes & 0x7F >> length;
    for (size_t i = 1; i < length; i++) {
        if (bytes[i] >> 6 != 2)
            return 0;
        code = code << 6 | (bytes[i] & 0x3F);
    }
    static const uint32_t least[] = {[2] = 0xA0, [3] = 0x800, [4] = 0x10000};
    bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    bool invalid = (code >= 0xD800 && code <= 0xDFFF) || (code | 1) == 0xFFFF || code > 0x10FFFF;
    return code < least[length] || reorders || invalid ? 0 : length;
}

static void add_escaped(Text *text, const char *string, const char *as_entities)
{
    while (*string) {
        size_t length = printable_length((const unsigned char *)string);
        if (!length)
            text_printf(text, "\\x%02x", (unsigned char)*string);
        else if (strchr(as_entities, *string))
            text_printf(text, "&#%d;", *string);
        else
            text_append(text, string, length);
        string += MAX(length, 1);
    }
}

void text_add_printable(Text *text, const char *string)
{
    add_escaped(text, string, "");
}

void text_add_markup(Text *text, const char *string)
{
    add_escaped(text, string, "<>&\"'");
}

const char *text_string(const Text *text)
{
    return text->chars ? text->chars : "";
}

char *text_take(Text *text)
{
    char *string = text->chars ? text->chars : alloc_string("");
    *text = (Text){0};
    return string;
}

void text_truncate(Text *text, size_t length)
{
    if (length < text->length)
        text->chars[text->length = length] = '\0';
}

void text_free(Text *text)
{
    free(text->chars);
    *text = (Text){0};
}

bool starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *string, const char *suffix)
{
    size_t length = strlen(string), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}

enum { LONGEST_NAME = 48 };

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Insertions, deletions, replacements and swaps of neighbours.
static unsigned edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            unsigned best = cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
            best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    return cost[a_length][b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *name)
{
    size_t typed_length = strnlen(suggestion->typed, LONGEST_NAME + 1), length = strlen(name);
    if (typed_length > LONGEST_NAME || length > LONGEST_NAME)
        return;
    unsigned distance = edit_distance(suggestion->typed, typed_length, name, length);
    bool near = distance <= 1 + typed_length / 5 && distance < MIN(typed_length, length);
    if (near && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = name;
        suggestion->distance = distance;
    }
}
