// Styled text as plain characters, or with a terminal's escape sequences.
#include <unistd.h>

#include "base/bits.h"
#include "view/styled.h"

const RoleStyle *role_style(Role role)
{
    static const RoleStyle styles[] = {
#define X(role, ...) {__VA_ARGS__},
        STYLED_ROLES(X)
#undef X
    };
    return &styles[role];
}

char styled_ascii(uint32_t character)
{
    static const struct {
        const char *symbols;
        char ascii;
    } spellings[] = {
        {"─━—–", '-'},   {"│┃┆", '|'}, {"┌┐└┘├┤┬┴┼╭╮╰╯", '+'},
        {"█■▀▄▓▮", '#'}, {"·░…", '.'}, {"▒◧◨", ':'},
        {"●◆•", '*'},    {"○◇□", 'o'}, {"▶►→›", '>'},
        {"◀←‹", '<'},    {"↑▲", '^'},  {"↓▼", 'v'},
        {"≠", '!'},      {"×", 'x'},   {"≈", '~'},
    };
    if (character < 0x80)
        return (char)character;
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        for (const char *symbol = spellings[i].symbols; *symbol;)
            if (styled_next_character(&symbol) == character)
                return spellings[i].ascii;
    return '?';
}

char styled_shade(const Span *pixel)
{
    static const char shades[] = " .:-=+*#%@";
    static const unsigned weights[] = {19, 183, 54}; // of blue, green and red, in 256ths
    unsigned luma = 0;
    for (int i = 0; i < 3; i++)
        luma += weights[i] * ((pixel->ink >> 8 * i & 255) + (pixel->paper >> 8 * i & 255));
    return shades[luma * strlen(shades) / (2 * 256 * 256)];
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

Printing printing_for(int descriptor)
{
    const char *locale = variable("LC_ALL") ?: variable("LC_CTYPE") ?: variable("LANG") ?: "C";
    bool terminal = isatty(descriptor);
    return (Printing){
        .colour =
            terminal && !variable("NO_COLOR") && strcmp(variable("TERM") ?: "dumb", "dumb") != 0,
        .ascii = terminal && !strcasestr(locale, "UTF-8") && !strcasestr(locale, "UTF8"),
    };
}

static void print_style(const Span *span, Text *text)
{
    static const char *const looks[] = {";1", ";2", ";4", ";7"};
    const RoleStyle *style = role_style(span->role);
    text_add(text, "\033[0");
    EACH_BIT (bit, style->look)
        text_add(text, looks[bit]);
    if (style->ink)
        text_printf(text, ";3%u", style->ink);
    for (int paper = 0; paper < 2 && span->role == ROLE_PIXEL; paper++) {
        uint32_t rgb = paper ? span->paper : span->ink;
        text_printf(text, ";%d8;2;%u;%u;%u", 3 + paper, rgb >> 16, rgb >> 8 & 255, rgb & 255);
    }
    text_add(text, "m");
}

static void print_span(const Styled *styled, const Span *span, Printing printing, Text *text)
{
    const char *chars = styled->text.chars + span->start, *end = chars + span->length;
    bool coloured = printing.colour && span->role != ROLE_PLAIN;
    if (coloured)
        print_style(span, text);
    bool shaded = span->role == ROLE_PIXEL && !printing.colour;
    if (!printing.ascii && !shaded)
        text_append(text, chars, span->length);
    while ((printing.ascii || shaded) && chars < end) {
        char ascii = styled_ascii(styled_next_character(&chars));
        text_append(text, &(char){shaded ? styled_shade(span) : ascii}, 1);
    }
    if (coloured)
        text_add(text, "\033[0m");
}

void styled_print(const Styled *styled, Printing printing, Text *text)
{
    for (size_t n = 0; n < styled->lines.count; n++) {
        const StyledLine *line = &styled->lines.items[n];
        for (size_t i = 0; i < line->span_count; i++)
            print_span(styled, &styled->spans.items[line->first_span + i], printing, text);
        if (n + 1 < styled->lines.count || !styled->open)
            text_add(text, "\n");
    }
}
