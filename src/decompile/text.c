// SPIRV-Cross's GLSL, laid out for a reader: short literals, a line for each block, and comments.
#include <ctype.h>
#include <stdio.h>

#include "write.h"

enum { LEAST_IN_HEX = 0x10000 };

static bool is_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

// The fewest digits that give the same float.
static void add_float(const char *start, const char *end, Text *out)
{
    float value = strtof(start, NULL);
    char digits[32];
    for (int count = 1; count <= 9 && !is_word(*end); count++) {
        snprintf(digits, sizeof digits, "%.*g", count, value);
        if (strtof(digits, NULL) == value && strlen(digits) + 2 < (size_t)(end - start)) {
            text_printf(out, strpbrk(digits, ".e") ? "%s" : "%s.0", digits);
            return;
        }
    }
    text_append(out, start, end - start);
}

static const char *add_number(const char *start, bool is_mask, Text *out)
{
    char *end;
    unsigned long long whole = strtoull(start, &end, 0);
    if (*end == '.' || *end == 'e') {
        strtod(start, &end);
        add_float(start, end, out);
    } else if (*end == 'u' && (whole >= LEAST_IN_HEX || (is_mask && whole > 15))) {
        text_printf(out, "0x%llX", whole);
    } else {
        text_append(out, start, end - start);
    }
    return end;
}

static void add_tidied(const char *at, Text *out)
{
    while (*at) {
        const char *end = at;
        while (is_word(*end))
            end++;
        if (isdigit((unsigned char)*at)) {
            end = add_number(at, ends_with(text_string(out), "& "), out);
        } else if (starts_with(at, NAMELESS) && *end == '.') {
            end++;
        } else if (starts_with(at, NAMELESS)) {
            text_truncate(out, out->length - 1);
        } else {
            end += end == at;
            text_append(out, at, end - at);
        }
        at = end;
    }
}

static void add_comment(Decompiler *d, Text *line)
{
    const char *binding = strstr(line->chars, "binding = ");
    uint32_t number = binding ? strtoul(binding + strlen("binding = "), NULL, 10) + 1 : 0;
    VEC_EACH (resource, &d->resources) {
        if (number && resource->binding == number) {
            text_add(line, " // ");
            describe_resource(d, resource, line);
        }
    }
    const char *attribute = strstr(line->chars, " in ") ? strstr(line->chars, " attr") : NULL;
    unsigned weights =
        attribute ? d->weights[strtoul(attribute + strlen(" attr"), NULL, 10) % ATTRIBUTE_COUNT]
                  : 0;
    if (weights)
        text_printf(line, " // by the weights in v%u and v%u", weights, weights + 1);
    else if (strstr(line->chars, "constant_id"))
        text_add(line, " // in dwords, from its V#");
    else if (strstr(line->chars, "subgroupBallot("))
        text_printf(line, " // a mask of %u lanes is used as a number", lane_count(d));
    else if (strstr(line->chars, "subgroupAny("))
        text_printf(line, " // all %u lanes of the wave decide this", lane_count(d));
}

static void drop_phrase(Text *line, const char *phrase)
{
    char *at = strstr(line->chars, phrase);
    if (!at)
        return;
    size_t length = strlen(phrase);
    memmove(at, at + length, strlen(at + length) + 1);
    line->length -= length;
}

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
        if (depth == 1 && *at == ' ') {
            *loosest = MAX(*loosest, binding_of(at + 1));
            at += strcspn(at + 1, " ") + 1;
            *loosest = *at && at[-1] != ',' ? *loosest : LOOSE;
            at -= !*at;
        }
    }
    return NULL;
}

// SPIRV-Cross puts every operand in parentheses.
static void drop_parentheses(Text *line)
{
    for (char *open = line->chars; (open = strchr(open + 1, '('));) {
        int inner;
        char *close = scan_group(open, &inner), *before = open - 2;
        if (!close || !strchr(" ([", open[-1]) || before <= line->chars ||
            !strchr(" ;,)]", close[1]) || (open[-1] == ' ' && is_word(*before)))
            continue;
        while (open[-1] == ' ' && before > line->chars && !strchr(" )]", before[-1]) &&
               !is_word(before[-1]))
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

static void finish_line(Decompiler *d, Text *line, uint32_t mark, SpirvListing *lines)
{
    drop_phrase(line, "set = 0, ");
    drop_phrase(line, ", std430");
    drop_parentheses(line);
    add_comment(d, line);
    bool is_statement = mark && line->chars[0] == ' ' && strlen(skip_blanks(line->chars)) > 1;
    VEC_PUSH(lines, (SpirvLine){.text = text_take(line),
                                is_statement ? LINE_OPERATION : LINE_SUPPORT,
                                is_statement ? mark - 1 : 0});
}

// The number of the temporary, such as _12, that starts here; else 0.
static unsigned long temporary_at(const char *line, const char *at)
{
    return *at == '_' && (at == line || !is_word(at[-1])) ? strtoul(at + 1, NULL, 10) : 0;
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

// SPIRV-Cross names some values that it needn't, and what an atomic gives even if that is unused.
static void drop_temporaries(SpirvListing *lines)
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
        if (name && name < value &&
            (uintptr_t)map_get(&counts, temporary_at(line->text, name + 1)) == 1)
            memmove(line->text + strspn(line->text, " "), value + strlen(" = "), strlen(value) - 2);
        if (line != &VEC_LAST(lines) && fold_into(line->text, &counts, line + 1))
            free(line->text);
        else
            lines->items[kept++] = *line;
    }
    lines->count = kept;
    map_free(&counts, NULL);
}

bool print_module(Decompiler *d, const Words *module, SpirvListing *lines, Error *error)
{
    SpirvListing raw = {0};
    if (!listing_of_module(module, LANGUAGE_GLSL, &raw, error))
        return false;
    Text line = {0};
    uint32_t mark = 0;
    bool in_main = false;
    VEC_EACH (each, &raw) {
        const char *text = skip_blanks(each->text);
        if (starts_with(text, "#line ")) {
            mark = strtoul(text + strlen("#line "), NULL, 10);
            continue;
        }
        bool is_spare =
            *text == '#' && !starts_with(text, "#version") && !starts_with(text, "#extension");
        if (!*text || is_spare || strstr(text, "GL_GOOGLE_cpp_style_line_directive"))
            continue;
        if (starts_with(text, "void main("))
            VEC_PUSH(lines, (SpirvLine){.text = alloc_string("")});
        in_main |= starts_with(text, "void main(");
        text_add(&line, line.length ? " " : "");
        add_tidied(line.length ? text : each->text, &line);
        bool is_open = strchr(line.chars, '{') && !strchr(line.chars, '}');
        if (in_main || *text == '#' || (ends_with(text, ";") && !is_open))
            finish_line(d, &line, mark, lines);
    }
    drop_temporaries(lines);
    text_free(&line);
    spirv_listing_free(&raw);
    return true;
}
