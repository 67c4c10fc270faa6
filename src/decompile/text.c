// SPIRV-Cross's GLSL, laid out for a reader: short literals, a line for each block, and comments.
#include <ctype.h>
#include <stdio.h>

#include "write.h"

enum { LEAST_IN_HEX = 0x10000 };

bool is_word_char(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

// The fewest digits that give the same float.
static void add_float(const char *start, const char *end, Text *out)
{
    float value = strtof(start, NULL);
    char digits[32];
    for (int count = 1; count <= 9 && !is_word_char(*end); count++) {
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
        while (is_word_char(*end))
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
        is_spare |= !strcmp(text, "continue;");               // only ever at a loop's end
        is_spare |= ends_with(text, "emoryBarrierShared();"); // the barrier that follows is one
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
    join_stores(lines);
    text_free(&line);
    spirv_listing_free(&raw);
    return true;
}
