// The terminal: taking it over, always giving it back, and drawing styled text on it.
#pragma once

#include "view/styled.h"

// Keys are characters, or above them one of these.
enum {
    INPUT_NONE = 0x110000, // nothing came
    INPUT_CLOSED,          // the terminal has gone, or the program was asked to end
    INPUT_RESIZE,
    INPUT_UP,
    INPUT_DOWN,
    INPUT_LEFT,
    INPUT_RIGHT,
    INPUT_PAGE_UP,
    INPUT_PAGE_DOWN,
    INPUT_HOME,
    INPUT_END,
    INPUT_BACK_TAB,
    INPUT_DELETE,
    INPUT_F1,
    INPUT_CLICK,
    INPUT_WHEEL_UP,
    INPUT_WHEEL_DOWN,
};

#define CONTROL(letter) ((letter)&0x1F)
enum { INPUT_ESCAPE = 27, INPUT_ENTER = '\n', INPUT_BACKSPACE = 127 };

typedef struct {
    uint32_t key;
    int x, y; // of the mouse
} Input;

typedef struct {
    int x, y, width, height;
} Box;

static inline bool box_holds(Box box, int x, int y)
{
    return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}

// From here on, Ctrl-C interrupts long work and otherwise arrives as a key.
bool terminal_open(Error *error);
// If a signal asked the program to end, this ends it by that signal.
void terminal_close(void);

Input terminal_read(void);
void terminal_forget_interrupt(void); // it has stopped some work, and is no key as well
bool terminal_has_gone(void);         // no SIGHUP says so unless it is the controlling one

Box terminal_box(void); // 80 by 24 while it isn't open

typedef enum {
    EMPHASIS_NONE,
    EMPHASIS_QUIET,    // the selected line of a pane without the focus
    EMPHASIS_SELECTED, // and of the one with it
    EMPHASIS_BAR,
} Emphasis;

typedef struct {
    Emphasis emphasis;
    int skip;          // columns scrolled off to the left
    const char *match; // text to pick out, or NULL
} Drawing;

// The first match in any case at or after `from`, or else `end`. `match` may be NULL.
const char *find_text(const char *from, const char *end, const char *match);

// Fills the first row of `box` with a line, which may be past the end of `styled`.
void terminal_draw(Box box, const Styled *styled, size_t line, Drawing drawing);
void terminal_clear(void);

void terminal_show(int cursor_x, int cursor_y); // negative for no cursor
void terminal_repaint(void);                    // on the next terminal_show, from nothing
void terminal_use_mouse(bool on);
