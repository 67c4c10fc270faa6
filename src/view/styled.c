// Building styled text, and measuring it.
#include "view/styled.h"

#include <limits.h>
#include <wchar.h>

#include "base/bits.h"

enum { TAB_STOP = 4 };

uint32_t styled_next_character(const char **chars)
{
    uint32_t character = (uint8_t) * (*chars)++;
    if (character < 0x80)
        return character;
    unsigned following = character >= 0xF0 ? 3 : character >= 0xE0 ? 2 : 1;
    character &= 0x3F >> following;
    while (following--)
        character = character << 6 | (*(*chars)++ & 0x3F);
    return character;
}

int styled_character_width(uint32_t character)
{
    int width = character < 0x80 ? 1 : wcwidth((wchar_t)character);
    return width < 0 ? 1 : width; // a locale without UTF-8 knows no widths
}

// How many of `length` bytes fit in `*room` columns, which it uses up.
static size_t fit(const char *chars, size_t length, int *room)
{
    const char *at = chars;
    while (at < chars + length) {
        const char *next = at;
        int width = styled_character_width(styled_next_character(&next));
        if (width > *room)
            break;
        *room -= width;
        at = next;
    }
    return at - chars;
}

const char *styled_line_text(const Styled *styled, size_t line, size_t *length)
{
    const StyledLine *row = &styled->lines.items[line];
    *length = 0;
    if (!row->span_count)
        return "";
    const Span *first = &styled->spans.items[row->first_span], *last = first + row->span_count - 1;
    *length = last->start + last->length - first->start;
    return styled->text.chars + first->start;
}

int styled_line_width(const Styled *styled, size_t line)
{
    size_t length;
    const char *chars = styled_line_text(styled, line, &length);
    int room = INT_MAX;
    fit(chars, length, &room);
    return INT_MAX - room;
}

int styled_column(const Styled *out)
{
    return out->open ? styled_line_width(out, out->lines.count - 1) : 0;
}

static StyledLine *open_line(Styled *out)
{
    if (!out->open) {
        StyledLine line = {.first_span = out->spans.count};
        for (int kind = 0; kind < LINK_COUNT; kind++)
            line.links[kind] = NO_LINK;
        VEC_PUSH(&out->lines, line);
        out->open = true;
    }
    return &VEC_LAST(&out->lines);
}

// `style` gives the role and colours. The characters are printable and on one line.
static void add_span(Styled *out, Span style, const char *chars, size_t length)
{
    if (!length)
        return;
    StyledLine *line = open_line(out);
    Span *last = line->span_count ? &VEC_LAST(&out->spans) : NULL;
    if (last && last->role == style.role && last->ink == style.ink && last->paper == style.paper) {
        last->length += length;
    } else {
        style.start = out->text.length;
        style.length = length;
        VEC_PUSH(&out->spans, style);
        line->span_count++;
    }
    text_append(&out->text, chars, length);
}

static void add_printable(Styled *out, Span style, const char *string)
{
    Text printable = {0};
    text_add_printable(&printable, string);
    for (const char *at = text_string(&printable); *at;) {
        size_t length = strcspn(at, "\n\t");
        add_span(out, style, at, length);
        at += length;
        if (*at == '\n')
            styled_end_line(out);
        else if (*at == '\t')
            add_span(out, style, "    ", TAB_STOP - styled_column(out) % TAB_STOP);
        at += *at != '\0';
    }
    text_free(&printable);
}

void styled_append(Styled *out, Role role, const char *chars, size_t length)
{
    size_t simple = 0;
    while (simple < length && chars[simple] >= ' ' && chars[simple] <= '~')
        simple++;
    if (simple == length) {
        add_span(out, (Span){.role = role}, chars, length);
        return;
    }
    Text copy = {0};
    text_append(&copy, chars, length);
    add_printable(out, (Span){.role = role}, text_string(&copy));
    text_free(&copy);
}

void styled_add(Styled *out, Role role, const char *string)
{
    styled_append(out, role, string, strlen(string));
}

void styled_printf(Styled *out, Role role, const char *format, ...)
{
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    styled_add(out, role, text_string(&text));
    text_free(&text);
}

void styled_repeat(Styled *out, Role role, const char *string, int count)
{
    Text text = {0};
    for (int i = 0; i < count; i++)
        text_add(&text, string);
    styled_add(out, role, text_string(&text));
    text_free(&text);
}

void styled_add_pixel(Styled *out, const char *glyph, uint32_t ink, uint32_t paper)
{
    add_printable(out, (Span){.role = ROLE_PIXEL, .ink = ink, .paper = paper}, glyph);
}

void styled_add_error(Styled *out, const Error *error)
{
    styled_finish(out);
    if (*error->place)
        styled_printf(out, ROLE_HEADING, "%s: ", error->place);
    styled_add(out, ROLE_ERROR, error->message);
    styled_finish(out);
}

void styled_pad(Styled *out, int column)
{
    styled_repeat(out, ROLE_PLAIN, " ", column - styled_column(out));
}

void styled_end_line(Styled *out)
{
    open_line(out);
    out->open = false;
}

void styled_finish(Styled *out)
{
    out->open = false;
}

void styled_link(Styled *out, LinkKind kind, int64_t value)
{
    open_line(out)->links[kind] = value;
}

void styled_keep_whole(Styled *out)
{
    open_line(out)->whole = true;
}

// Adds `length` bytes of a line, from byte `offset` of it.
static void add_part(Styled *out, const Styled *from, size_t line, size_t offset, size_t length)
{
    const StyledLine *row = &from->lines.items[line];
    for (int kind = 0; kind < LINK_COUNT; kind++)
        if (row->links[kind] != NO_LINK)
            styled_link(out, kind, row->links[kind]);
    if (row->whole)
        styled_keep_whole(out);
    for (size_t i = 0; i < row->span_count && length; i++) {
        const Span *span = &from->spans.items[row->first_span + i];
        size_t skipped = MIN(offset, span->length), taken = MIN(length, span->length - skipped);
        add_span(out, *span, from->text.chars + span->start + skipped, taken);
        offset -= skipped;
        length -= taken;
    }
}

void styled_add_line(Styled *out, const Styled *from, size_t line, int width)
{
    size_t length;
    const char *chars = styled_line_text(from, line, &length);
    add_part(out, from, line, 0, fit(chars, length, &width));
}

void styled_add_all(Styled *out, const Styled *from)
{
    for (size_t line = 0; line < from->lines.count; line++) {
        styled_add_line(out, from, line, INT_MAX);
        if (line + 1 < from->lines.count || !from->open)
            styled_end_line(out);
    }
}

// How many bytes of what's left of a line go on the next row: whole words, unless that wastes half.
static size_t wrap_length(const char *chars, size_t length, int room)
{
    size_t taken = fit(chars, length, &room);
    if (taken == length || chars[taken] == ' ')
        return taken;
    for (size_t end = taken; end > taken / 2; end--)
        if (chars[end] == ' ' || (chars[end - 1] == '(' && chars[end - 2] != ' '))
            return end;
    return taken;
}

void styled_add_wrapped(Styled *out, const Styled *from, int width)
{
    width = MAX(width, 8);
    for (size_t line = 0; line < from->lines.count; line++) {
        size_t length, at = 0;
        const char *chars = styled_line_text(from, line, &length);
        int indent = 0;
        while ((size_t)indent < length && chars[indent] == ' ')
            indent++;
        indent = MIN(indent + 2, width / 2);
        do {
            styled_pad(out, at ? indent : 0);
            size_t taken = from->lines.items[line].whole
                               ? length
                               : wrap_length(chars + at, length - at, width - (at ? indent : 0));
            add_part(out, from, line, at, taken);
            styled_end_line(out);
            for (at += taken; at < length && chars[at] == ' ';)
                at++;
        } while (at < length);
    }
}

void styled_clear(Styled *styled)
{
    text_truncate(&styled->text, 0);
    styled->spans.count = styled->lines.count = 0;
    styled->open = false;
}

void styled_free(Styled *styled)
{
    text_free(&styled->text);
    VEC_FREE(&styled->spans);
    VEC_FREE(&styled->lines);
    styled->open = false;
}
