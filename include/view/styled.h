// Styled text: lines of spans, each with a role that says what it is. Everything that can be seen
// is first made as this; a pane, a terminal or a page then decides what a role looks like.
//
// Text is made printable as it's added, so a user's string may be passed as it is. Write symbols as
// UTF-8: those in styled_ascii's table are respelled where a terminal has none.
#pragma once

#include <stdint.h>

#include "base/text.h"
#include "base/vec.h"

typedef enum { INK_DEFAULT, INK_RED, INK_GREEN, INK_YELLOW, INK_BLUE, INK_MAGENTA, INK_CYAN } Ink;
enum { LOOK_BOLD = 1, LOOK_DIM = 2, LOOK_UNDERLINE = 4, LOOK_REVERSE = 8 };

// X(ROLE, name, one of 8 colours, one of 256 or 0 for the same, look, look without colour)
#define STYLED_ROLES(X)                                                                            \
    X(PLAIN, "plain", INK_DEFAULT, 0, 0, 0)                                                        \
    X(DIM, "dim", INK_DEFAULT, 244, LOOK_DIM, LOOK_DIM) /* asides, rules, inactive lanes */        \
    X(HEADING, "heading", INK_DEFAULT, 0, LOOK_BOLD, LOOK_BOLD)                                    \
    X(GOOD, "good", INK_GREEN, 0, 0, 0)                                                            \
    X(WARNING, "warning", INK_YELLOW, 0, 0, LOOK_BOLD)                                             \
    X(ERROR, "error", INK_RED, 0, LOOK_BOLD, LOOK_BOLD)                                            \
    X(KEY, "key", INK_CYAN, 0, LOOK_BOLD, LOOK_BOLD) /* something to press or type */              \
    X(ADDRESS, "address", INK_DEFAULT, 244, LOOK_DIM, LOOK_DIM)                                    \
    X(LABEL, "label", INK_YELLOW, 0, 0, 0)                                                         \
    X(KEYWORD, "keyword", INK_BLUE, 33, LOOK_BOLD, LOOK_BOLD) /* mnemonics too */                  \
    X(SCALAR, "scalar", INK_CYAN, 0, 0, 0)                                                         \
    X(VECTOR, "vector", INK_GREEN, 0, 0, 0)                                                        \
    X(NUMBER, "number", INK_DEFAULT, 173, 0, 0)                                                    \
    X(COMMENT, "comment", INK_DEFAULT, 244, LOOK_DIM, LOOK_DIM)                                    \
    X(MASK, "mask", INK_MAGENTA, 170, 0, LOOK_UNDERLINE) /* code that applies a lane mask */       \
    X(LANES, "lanes", INK_GREEN, 0, 0, 0)                /* lanes that are on */                   \
    X(CURRENT, "current", INK_GREEN, 0, LOOK_BOLD, LOOK_BOLD)                                      \
    X(BREAKPOINT, "breakpoint", INK_RED, 0, LOOK_BOLD, LOOK_BOLD)                                  \
    X(CHANGED, "changed", INK_YELLOW, 0, LOOK_BOLD, LOOK_BOLD)                                     \
    X(DIFFERS, "differs", INK_RED, 0, LOOK_BOLD | LOOK_REVERSE, LOOK_REVERSE)                      \
    X(INVENTED, "invented", INK_MAGENTA, 0, 0, 0)                                                  \
    X(PIXEL, "pixel", INK_DEFAULT, 0, 0, 0) /* the span has colours of its own */

typedef enum {
#define X(role, ...) ROLE_##role,
    STYLED_ROLES(X)
#undef X
        ROLE_COUNT
} Role;

typedef struct {
    const char *name;
    uint8_t ink, ink256; // `ink256` stands in for LOOK_DIM too
    uint8_t look, colourless_look;
} RoleStyle;

const RoleStyle *role_style(Role role);

typedef struct {
    size_t start, length; // bytes of Styled.text
    Role role;
    uint32_t ink, paper; // ROLE_PIXEL: 0xRRGGBB
} Span;

// Where choosing a line leads. A line may have one of each.
typedef enum { LINK_PC, LINK_STEP, LINK_WAVE, LINK_LANE, LINK_REGISTER, LINK_COUNT } LinkKind;
enum { NO_LINK = -1, LINK_VECTOR = 0x10000 }; // LINK_REGISTER: a scalar, or LINK_VECTOR + a vector

typedef struct {
    size_t first_span, span_count;
    int64_t links[LINK_COUNT];
    bool whole; // better cut than wrapped
} StyledLine;

// A zeroed one is empty.
typedef struct {
    Text text; // every line's characters, with no newlines
    VEC(Span) spans;
    VEC(StyledLine) lines;
    bool open; // the last line hasn't ended
} Styled;

// "\n" ends a line, and a tab becomes spaces.
void styled_add(Styled *out, Role role, const char *string);
void styled_append(Styled *out, Role role, const char *chars, size_t length);
void styled_printf(Styled *out, Role role, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void styled_repeat(Styled *out, Role role, const char *string, int count);
void styled_add_pixel(Styled *out, const char *glyph, uint32_t ink, uint32_t paper);
void styled_add_error(Styled *out, const Error *error); // a whole line: "PLACE: MESSAGE"
void styled_pad(Styled *out, int column);               // spaces up to there, if any are needed
void styled_end_line(Styled *out);                      // as "\n"
void styled_finish(Styled *out);                        // ends the last line if it's open

// Ties the open line, or else the one about to be written, to a place.
void styled_link(Styled *out, LinkKind kind, int64_t value);
void styled_keep_whole(Styled *out); // likewise, marks it `whole`

// Adds up to `width` columns of a line of `from`, and its links, to the open line.
void styled_add_line(Styled *out, const Styled *from, size_t line, int width);
void styled_add_all(Styled *out, const Styled *from);
// The same, breaking long lines between words.
void styled_add_wrapped(Styled *out, const Styled *from, int width);

int styled_column(const Styled *out); // the width of the open line
int styled_line_width(const Styled *styled, size_t line);
const char *styled_line_text(const Styled *styled, size_t line, size_t *length); // not terminated

void styled_clear(Styled *styled); // keeps its memory
void styled_free(Styled *styled);

// Reads the character at `*chars`, which is valid UTF-8, and moves past it.
uint32_t styled_next_character(const char **chars);
int styled_character_width(uint32_t character);
char styled_ascii(uint32_t character); // one column for one; '?' if there's nothing like it

char styled_shade(const Span *pixel); // stands for a ROLE_PIXEL character where there's no colour

typedef struct {
    bool colour; // ANSI escape sequences
    bool ascii;
} Printing;

// What suits a file descriptor, given NO_COLOR, TERM and the locale's name.
Printing printing_for(int descriptor);

// Appends the text; a line that has ended is followed by "\n".
void styled_print(const Styled *styled, Printing printing, Text *text);
