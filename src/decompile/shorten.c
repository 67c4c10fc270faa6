// Taking out of SPIRV-Cross's lines what a reader doesn't need, with their meaning unchanged.
#include "write.h"

// Lower binds tighter. Those that few readers know, such as a shift's, are all LOOSE.
enum { PRODUCT = 1, SUM, COMPARISON, LOOSE };

// Of the operator at `at`, which has spaces round it.
static int binding_of(const char *at)
{
    if (at[1] == ' ' && strchr("*/+-", *at))
        return *at == '*' || *at == '/' ? PRODUCT : SUM;
    bool compares = at[1] == '=' ? strchr("<>=!", *at) != NULL : at[1] == ' ' && strchr("<>", *at);
    return compares ? COMPARISON : LOOSE;
}

// Where the group that opens at `at` closes, and the loosest operator within it.
static char *scan_group(char *at, int *loosest)
{
    *loosest = 0;
    for (int depth = 0; *at; at++) {
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        if (!depth)
            return at;
        if (depth == 1 && *at == ' ' && at[-1] != ',') {
            *loosest = MAX(*loosest, binding_of(at + 1));
            at += strcspn(at + 1, " ") + 1;

            at -= !*at;
        }
    }
    return NULL;
}

// SPIRV-Cross puts every operand in parentheses.
void drop_parentheses(Text *line)
{
    for (char *open = line->chars; (open = strchr(open + 1, '('));) {
        int inner;
        char *close = scan_group(open, &inner), *before = open - 2;
        if (!close || !strchr(" ([", open[-1]) || before <= line->chars ||
            !strchr(" ;,)]", close[1]) || (open[-1] == ' ' && is_word_char(*before)))
            continue;
        while (open[-1] == ' ' && before > line->chars && !strchr(" )]", before[-1]) &&
               !is_word_char(before[-1]))
            before--;
        int left = open[-1] == ' ' ? binding_of(before) : LOOSE;
        int right = close[1] == ' ' ? binding_of(close + 2) : LOOSE;
        bool is_bitwise = (open[-1] == ' ' && strchr("&|^<>", *before) && left == LOOSE &&
                           !strchr("&|", before[1])) ||
                          (close[1] == ' ' && strchr("&|^<>", close[2]) && right == LOOSE &&
                           !strchr("&|", close[3]));
        if (inner >= left || inner > right || (inner == right && inner > SUM) ||
            (is_bitwise && inner))
            continue;
        memmove(close, close + 1, strlen(close));
        memmove(open, open + 1, strlen(open));
        line->length -= 2;
        open--;
    }
}

// The number of the temporary, such as _12, that starts here; else 0.
static unsigned long temporary_at(const char *line, const char *at)
{
    return *at == '_' && (at == line || !is_word_char(at[-1])) ? strtoul(at + 1, NULL, 10) : 0;
}

// Puts a call that is used only in the next line there, where that line is sure to make it.
static bool fold_into(const char *text, const Map *counts, SpirvLine *next)
{
    const char *name = strstr(text, " _"), *value = strstr(text, " = ");
    if (!name || !value || name > value || strstr(text, "//") ||
        !starts_with(value, " = subgroup") ||
        (uintptr_t)map_get(counts, temporary_at(text, name + 1)) != 2 || strchr(next->text, '?') ||
        strstr(next->text, "&&") || strstr(next->text, "||") || strstr(next->text, "for (") ||
        strstr(next->text, "while ("))
        return false;
    int loosest;
    const char *close = scan_group(strchr(value, '('), &loosest), *use = next->text;
    while (*use && temporary_at(next->text, use) != temporary_at(text, name + 1))
        use++;
    if (!*use || !close || close[1] != ';')
        return false;
    value += strlen(" = ");
    char *joined =
        alloc_printf("%.*s%.*s%s", (int)(use - next->text), next->text, (int)(close + 1 - value),
                     value, use + 1 + strspn(use + 1, "0123456789"));
    free(next->text);
    next->text = joined;
    return true;
}

static unsigned replace_temporary(SpirvLine *line, unsigned long number, const char *with,
                                  size_t length)
{
    Text made = {0};
    unsigned count = 0;
    for (const char *at = line->text; *at; at++) {
        bool is_it = temporary_at(line->text, at) == number;
        text_append(&made, is_it ? with : at, is_it ? length : 1);
        at += is_it ? strspn(at + 1, "0123456789") : 0;
        count += is_it;
    }
    if (count && length) {
        free(line->text);
        line->text = text_take(&made);
    }
    text_free(&made);
    return count;
}

// Puts a variable's name back in place of a copy of it, if it isn't set before the copy's last use.
static bool undo_copy(SpirvLine *line, const SpirvLine *end, const Map *counts)
{
    enum { LOOK_AHEAD = 24 };
    const char *name = strstr(line->text, " _"), *value = strstr(line->text, " = ");
    unsigned long number = name && value && name < value ? temporary_at(line->text, name + 1) : 0;
    if (!number)
        return false;
    value += strlen(" = ");
    size_t length = 0;
    while (is_word_char(value[length]))
        length++;
    if (!length || value[length] != ';' || *value == '_')
        return false;
    size_t left = (uintptr_t)map_get(counts, number) - 1;
    SpirvLine *next = line + 1;
    for (; left && next < end && next < line + LOOK_AHEAD; next++) {
        const char *start = skip_blanks(next->text);
        left -= replace_temporary(next, number, "", 0);
        bool sets = !strncmp(start, value, length) && !is_word_char(start[length]);
        if ((sets && left) || starts_with(start, "for ") || starts_with(start, "while ") ||
            !strcmp(start, "do"))
            return false;
    }
    for (SpirvLine *each = line + 1; each < next && !left; each++)
        replace_temporary(each, number, value, length);
    return !left;
}

// SPIRV-Cross names some values that it needn't, and what an atomic gives even if that is unused.
void drop_temporaries(SpirvListing *lines)
{
    Map counts = {0};
    VEC_EACH (line, lines)
        for (const char *at = line->text; *at; at++) {
            unsigned long number = temporary_at(line->text, at);
            if (number)
                map_put(&counts, number, (void *)((uintptr_t)map_get(&counts, number) + 1));
        }
    size_t kept = 0;
    VEC_EACH (line, lines) {
        char *name = strstr(line->text, " _"), *value = strstr(line->text, " = atomic");
        if (name && value && name < value &&
            (uintptr_t)map_get(&counts, temporary_at(line->text, name + 1)) == 1)
            memmove(line->text + strspn(line->text, " "), value + strlen(" = "), strlen(value) - 2);
        if (undo_copy(line, lines->items + lines->count, &counts) ||
            (line != &VEC_LAST(lines) && fold_into(line->text, &counts, line + 1)))
            free(line->text);
        else
            lines->items[kept++] = *line;
    }
    lines->count = kept;
    map_free(&counts, NULL);
}

// The dwords that one instruction stores share a line, as far as they fit.
void join_stores(SpirvListing *lines)
{
    enum { LINE_WIDTH = 100 };
    size_t kept = 0;
    VEC_EACH (line, lines) {
        SpirvLine *last = kept ? &lines->items[kept - 1] : NULL;
        const char *text = skip_blanks(line->text);
        size_t lead = text - line->text + strcspn(text, " [");
        if (!last || line->role == LINE_SUPPORT || line->pc != last->pc ||
            line->text[lead] != '[' || strncmp(line->text, last->text, lead + 1) != 0 ||
            !ends_with(last->text, ";") || strlen(last->text) + strlen(text) >= LINE_WIDTH) {
            lines->items[kept++] = *line;
            continue;
        }
        char *joined = alloc_printf("%s %s", last->text, text);
        free(last->text);
        free(line->text);
        last->text = joined;
    }
    lines->count = kept;
}
