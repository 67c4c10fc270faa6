// Takes `set` statements apart into their values, and puts those that are wanted together again.
#include "set_up.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/bits.h"
#include "cmd/script.h"

enum { NO_ELEMENT = -1, VALUES_IN_A_LINE = 8 };

static char *trimmed(const char *start, const char *end)
{
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (end > start && isspace((unsigned char)end[-1]))
        end--;
    return alloc_printf("%.*s", (int)(end - start), start);
}

// Where a list's first value goes: lane 0 of "v3", or element 8 of "data.f32[8]", which loses that.
static int64_t take_first_element(char *place)
{
    char *open = strchr(place, '['), *end = NULL;
    if (!open)
        return *place == 'v' && isdigit((unsigned char)place[1]) ? 0 : NO_ELEMENT;
    int64_t first = strtoll(open + 1, &end, 0);
    if (!memchr(place, '.', open - place) || strcmp(end, "]") != 0)
        return NO_ELEMENT;
    *open = '\0';
    return first;
}

static void add_list(SetUp *set_up, const char *place, int64_t first, const char *list,
                     size_t statement)
{
    for (const char *at = list + 1; *at && *at != '}'; first++) {
        const char *end = at + strcspn(at, ",}");
        char *value = trimmed(at, end);
        if (*value)
            VEC_PUSH(set_up, (SetUpPart){alloc_string(place), first, value, statement});
        else
            free(value);
        at = end + (*end == ',');
    }
}

// Descriptors, pointers and modes stay, since a module may have them compiled in.
static void add_statement(SetUp *set_up, const char *text, size_t statement)
{
    const char *equals = statement_is(text, "set") ? strchr(text, '=') : NULL;
    if (!equals || strpbrk(equals, "(&") || strstr(text, "mode")) {
        VEC_PUSH(set_up, (SetUpPart){alloc_string(text), NO_ELEMENT, NULL, statement});
        return;
    }
    char *place = trimmed(text + strspn(text, " \t") + strlen("set"), equals);
    char *value = trimmed(equals + 1, equals + strlen(equals));
    int64_t first = *value == '{' ? take_first_element(place) : NO_ELEMENT;
    if (first == NO_ELEMENT) {
        VEC_PUSH(set_up, (SetUpPart){place, NO_ELEMENT, value, statement});
        return;
    }
    add_list(set_up, place, first, value, statement);
    free(place);
    free(value);
}

SetUp set_up_read(const char *script)
{
    SetUp set_up = {0};
    StatementReader reader = {0};
    size_t statements = 0;
    for (const char *at = script; *at; at += strcspn(at, "\n"), at += *at == '\n') {
        if (!reader_add_line(&reader, at, strcspn(at, "\n")))
            continue;
        char *text = text_take(&reader.text);
        add_statement(&set_up, text, statements++);
        free(text);
    }
    text_free(&reader.text);
    return set_up;
}

void set_up_free(SetUp *set_up)
{
    VEC_EACH (part, set_up) {
        free(part->place);
        free(part->value);
    }
    VEC_FREE(set_up);
}

// How many values from `first` make one list. A register's lanes are set one by one.
static size_t run_length(const SetUp *set_up, const bool *keep, size_t first)
{
    const SetUpPart *parts = set_up->items;
    bool is_register = *parts[first].place == 'v' && isdigit((unsigned char)parts[first].place[1]);
    size_t end = first + 1;
    while (!is_register && end < set_up->count && keep[end] &&
           parts[end].statement == parts[first].statement)
        end++;
    return end - first;
}

void set_up_write(const SetUp *set_up, const bool *keep, Text *script)
{
    for (size_t i = 0, count; i < set_up->count; i += count) {
        const SetUpPart *part = &set_up->items[i];
        count = 1;
        if (!part->value)
            text_printf(script, "%s\n", part->place);
        if (!part->value || !keep[i])
            continue;
        text_printf(script, "set %s", part->place);
        if (part->element != NO_ELEMENT)
            text_printf(script, "[%" PRId64 "]", part->element);
        count = run_length(set_up, keep, i);
        for (size_t n = 0; n < count; n++)
            text_printf(script, "%s%s",
                        !n                     ? (count > 1 ? " = {" : " = ")
                        : n % VALUES_IN_A_LINE ? ", "
                                               : ",\n    ",
                        part[n].value);
        text_add(script, count > 1 ? "}\n" : "\n");
    }
}
