// Making SPIRV-Cross's GLSL of our own modules easier to read, with its meaning unchanged.
//
// It copies every register that an instruction reads to a temporary whenever a ballot or a store is
// near, not knowing that those leave registers alone. This puts the names back.
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/map.h"
#include "tools.h"

enum { LEAST_IN_HEX = 0xFFF, LOOK_AHEAD = 32 };

static bool is_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

// The next whole word in `text` that is `word`, or NULL. `text` starts between words.
static const char *find_word(const char *text, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = text; (at = strstr(at, word)); at += length)
        if ((at == text || !is_word(at[-1])) && !is_word(at[length]))
            return at;
    return NULL;
}

static size_t count_word(const char *text, const char *word)
{
    size_t count = 0;
    for (; (text = find_word(text, word)); text += strlen(word))
        count++;
    return count;
}

static void replace_word(SpirvLine *line, const char *word, const char *by)
{
    Text text = {0};
    const char *rest = line->text;
    for (const char *at; (at = find_word(rest, word)); rest = at + strlen(word))
        text_printf(&text, "%.*s%s", (int)(at - rest), rest, by);
    text_add(&text, rest);
    free(line->text);
    line->text = text_take(&text);
}

// Writes large literals in hex, and counts the mentions of each temporary by its number.
static void scan(SpirvLine *line, Map *mentions)
{
    Text text = {0};
    for (const char *at = line->text, *end; *at; at = end) {
        for (end = at + 1; is_word(*at) && is_word(*end);)
            end++;
        char *suffix;
        uint64_t number = strtoull(at + (*at == '_'), &suffix, 10);
        if (*at == '_' && suffix == end)
            map_put(mentions, number, (void *)((uintptr_t)map_get(mentions, number) + 1));
        if (isdigit((unsigned char)*at) && *suffix == 'u' && number >= LEAST_IN_HEX) {
            text_printf(&text, "0x%" PRIX64, number);
            at = suffix;
        }
        text_append(&text, at, end - at);
    }
    free(line->text);
    line->text = text_take(&text);
}

// `TYPE _12 = VALUE;`, where the value is a variable or a single call.
typedef struct {
    char name[16];
    char *value;
    bool is_call;
    size_t uses;
} Temporary;

static bool is_one_call(const char *text, const char *end)
{
    unsigned depth = 0;
    do
        depth += (*text == '(') - (*text == ')');
    while (++text < end && depth);
    return text == end;
}

static bool parse_temporary(const char *text, const Map *mentions, Temporary *temporary)
{
    int start = 0;
    if (sscanf(text, " %*[a-z0-9_] %15[_0-9] = %n", temporary->name, &start) != 1 || !start ||
        !ends_with(text, ";"))
        return false;
    const char *value = text + start, *end = value + strlen(value) - 1, *after = value;
    while (is_word(*after))
        after++;
    temporary->is_call = after > value && *after == '(' && is_one_call(after, end);
    if (!temporary->is_call && after != end)
        return false;
    temporary->uses = (uintptr_t)map_get(mentions, strtoull(temporary->name + 1, NULL, 10)) - 1;
    temporary->value = alloc_printf("%.*s", (int)(end - value), value);
    return true;
}

// Relative moves are the only helpers that write registers.
static bool may_change(const char *statement, const char *variable)
{
    statement += strspn(statement, " ");
    return find_word(statement, variable) == statement || strstr(statement, "gpr_at(") ||
           !ends_with(statement, ";");
}

// A call may move only into `x = _12;`, and a variable into instructions' statements up to the
// first that changes it. Gives the end of the lines that use the temporary, or NULL if it has to
// stay.
static SpirvLine *end_of_uses(SpirvLine *line, const SpirvLine *end, const Temporary *temporary)
{
    size_t found = 0;
    for (SpirvLine *next = line + 1;
         next < end && next <= line + LOOK_AHEAD && next->role != LINE_SUPPORT; next++) {

        const char *assigned = strstr(next->text, " = ");
        bool is_copy = assigned && find_word(assigned, temporary->name) == assigned + 3 &&
                       strlen(assigned + 3) == strlen(temporary->name) + 1;
        if (temporary->is_call)
            return is_copy && temporary->uses == 1 ? next + 1 : NULL;
        if ((found += count_word(next->text, temporary->name)) == temporary->uses)
            return next + 1;
        if (may_change(next->text, temporary->value))
            break;
    }
    return NULL;
}

void tidy_glsl(SpirvLine *lines, size_t count)
{
    Map mentions = {0};
    for (size_t i = 0; i < count; i++)
        if (*lines[i].text)
            scan(&lines[i], &mentions);
    for (SpirvLine *line = lines; line < lines + count; line++) {
        Temporary temporary;
        if (!parse_temporary(line->text, &mentions, &temporary))
            continue;
        SpirvLine *end = end_of_uses(line, lines + count, &temporary);
        for (SpirvLine *user = line + 1; end && user < end; user++)
            replace_word(user, temporary.name, temporary.value);
        if (end) {
            free(line->text);
            line->text = NULL;
        }
        free(temporary.value);
    }
    map_free(&mentions, NULL);
}
