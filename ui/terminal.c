// The only file that knows ncurses.
#include "terminal.h"

#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/progress.h"

enum { ESCAPE_MILLISECONDS = 25, WAIT_MILLISECONDS = 250 };

// There is one terminal, and signal handlers must reach it.
static struct {
    SCREEN *screen;
    bool colour, unicode;
    volatile sig_atomic_t interrupted, ending_signal;
} terminal;

static void on_interrupt(int number)
{
    if (number == SIGINT)
        terminal.interrupted = true;
    else
        terminal.ending_signal = number;
    progress_interrupt();
}

static void on_crash(int number)
{
    endwin();
    raise(number);
}

// Done before ncurses starts, which then handles only SIGTSTP and SIGWINCH.
static void handle_signals(void)
{
    static const int interrupts[] = {SIGINT, SIGTERM, SIGHUP};
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGQUIT};
    static char spare_stack[1 << 17]; // the crash may be a stack overflow
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    struct sigaction interrupt = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    struct sigaction crash = {.sa_handler = on_crash, .sa_flags = SA_RESETHAND | SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(interrupts); i++)
        sigaction(interrupts[i], &interrupt, NULL);
    for (size_t i = 0; i < COUNT_OF(crashes); i++)
        sigaction(crashes[i], &crash, NULL);
    signal(SIGPIPE, SIG_IGN); // a command that writes to a closed pipe fails, and the rest goes on
}

bool terminal_open(Error *error)
{
    handle_signals();
    terminal.screen = newterm(NULL, stdout, stdin);
    if (!terminal.screen || !tigetstr("cup")) {
        terminal_close();
        return fail(error, ERROR_INPUT,
                    "the terminal type '%s' can't show the screen; set TERM to one that can, such "
                    "as xterm, or pipe commands in for the line debugger",
                    getenv("TERM") ?: "");
    }
    cbreak();
    noecho();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    typeahead(-1);
    set_escdelay(ESCAPE_MILLISECONDS);
    mouseinterval(0);
    terminal_use_mouse(true);
    terminal.unicode = !strcmp(nl_langinfo(CODESET), "UTF-8");
    terminal.colour = printing_for(STDOUT_FILENO).colour && has_colors() && start_color() == OK &&
                      use_default_colors() == OK;
    return true;
}

void terminal_close(void)
{
    if (terminal.screen) {
        endwin();
        delscreen(terminal.screen);
        terminal.screen = NULL;
    }
    if (terminal.ending_signal) {
        signal(terminal.ending_signal, SIG_DFL);
        raise(terminal.ending_signal);
    }
}

void terminal_use_mouse(bool on)
{
    if (terminal.screen)
        mousemask(on ? BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED : 0, NULL);
}

static Input read_mouse(void)
{
    MEVENT event;
    if (getmouse(&event) != OK)
        return (Input){.key = INPUT_NONE};
    Input input = {INPUT_NONE, event.x, event.y};
    if (event.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED))
        input.key = event.bstate & BUTTON4_PRESSED ? INPUT_WHEEL_UP : INPUT_WHEEL_DOWN;
    if (event.bstate & BUTTON1_PRESSED)
        input.key = INPUT_CLICK;
    return input;
}

static uint32_t special_key(wint_t code)
{
    switch (code) {
    case KEY_RESIZE: return INPUT_RESIZE;
    case KEY_UP: return INPUT_UP;
    case KEY_DOWN: return INPUT_DOWN;
    case KEY_LEFT: return INPUT_LEFT;
    case KEY_RIGHT: return INPUT_RIGHT;
    case KEY_PPAGE: return INPUT_PAGE_UP;
    case KEY_NPAGE: return INPUT_PAGE_DOWN;
    case KEY_HOME: return INPUT_HOME;
    case KEY_END: return INPUT_END;
    case KEY_BTAB: return INPUT_BACK_TAB;
    case KEY_DC: return INPUT_DELETE;
    case KEY_F(1): return INPUT_F1;
    case KEY_ENTER: return INPUT_ENTER;
    case KEY_BACKSPACE: return INPUT_BACKSPACE;
    default: return INPUT_NONE;
    }
}

// A sequence that the terminal's description lacks would otherwise be taken for several keys.
static uint32_t after_escape(void)
{
    int next = getch();
    if (next != '[' && next != 'O') {
        if (next != ERR)
            ungetch(next);
        return INPUT_ESCAPE;
    }
    do
        next = getch();
    while (next != ERR && next < '@');
    return INPUT_NONE;
}

void terminal_forget_interrupt(void)
{
    terminal.interrupted = false;
}

bool terminal_has_gone(void)
{
    return poll(&(struct pollfd){.fd = STDIN_FILENO}, 1, 0) > 0;
}

Input terminal_read(void)
{
    for (;;) {
        if (terminal.ending_signal)
            return (Input){.key = INPUT_CLOSED};
        if (terminal.interrupted) {
            terminal.interrupted = false;
            return (Input){.key = CONTROL('C')};
        }
        wint_t code;
        int kind = get_wch(&code);
        if (kind == KEY_CODE_YES)
            return code == KEY_MOUSE ? read_mouse() : (Input){.key = special_key(code)};
        if (kind == OK && code == INPUT_ESCAPE)
            return (Input){.key = after_escape()};
        if (kind == OK)
            return (Input){.key = code == CONTROL('H') ? INPUT_BACKSPACE : code};
        poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, WAIT_MILLISECONDS);
        if (terminal_has_gone())
            return (Input){.key = INPUT_CLOSED};
    }
}

Box terminal_box(void)
{
    return terminal.screen ? (Box){0, 0, COLS, LINES} : (Box){0, 0, 80, 24};
}

// ---- Drawing.

typedef struct {
    attr_t attributes;
    int ink, paper; // -1 for the terminal's own
} Pen;

static int nearest_colour(uint32_t rgb)
{
    int red = rgb >> 16, green = rgb >> 8 & 255, blue = rgb & 255;
    if (COLORS >= 1 << 24)
        return MAX(rgb, 8); // the first eight are the named colours
    if (COLORS < 256)
        return (red >> 7) | (green >> 7) << 1 | (blue >> 7) << 2;
    int index = 0;
    for (int shift = 16; shift >= 0; shift -= 8) {
        int level = rgb >> shift & 255; // the cube's levels are 0, then 95 to 255 by 40
        index = index * 6 + (level < 48 ? 0 : MAX(level - 35, 60) / 40);
    }
    return 16 + index;
}

static attr_t attributes_of(unsigned look)
{
    return (look & LOOK_BOLD ? A_BOLD : 0) | (look & LOOK_DIM ? A_DIM : 0) |
           (look & LOOK_UNDERLINE ? A_UNDERLINE : 0) | (look & LOOK_REVERSE ? A_REVERSE : 0);
}

static Pen pen_for(const Span *span, Emphasis emphasis)
{
    const RoleStyle *style = role_style(span->role);
    if (terminal.colour && span->role == ROLE_PIXEL)
        return (Pen){A_NORMAL, nearest_colour(span->ink), nearest_colour(span->paper)};
    // Reverse video reads well on light and dark terminals alike, where no one background does.
    if (emphasis == EMPHASIS_SELECTED || emphasis == EMPHASIS_BAR) {
        attr_t attributes = attributes_of(style->colourless_look & ~LOOK_DIM) ^ A_REVERSE;
        return (Pen){attributes, -1, -1};
    }
    attr_t extra = emphasis == EMPHASIS_QUIET ? A_BOLD : A_NORMAL;
    if (!terminal.colour)
        return (Pen){attributes_of(style->colourless_look) | extra, -1, -1};
    if (style->ink256 && COLORS == 256)
        return (Pen){attributes_of(style->look & ~LOOK_DIM) | extra, style->ink256, -1};
    return (Pen){attributes_of(style->look) | extra, style->ink ? style->ink : -1, -1};
}

static void take_pen(Pen pen)
{
    int pair = pen.ink < 0 && pen.paper < 0 ? 0 : MAX(alloc_pair(pen.ink, pen.paper), 0);
    attr_set(pen.attributes, 0, &pair);
}

static void put_character(uint32_t character)
{
    wchar_t shown = terminal.unicode ? (wchar_t)character : styled_ascii(character);
    addnwstr(&shown, 1);
}

const char *find_text(const char *from, const char *end, const char *match)
{
    size_t length = match ? strlen(match) : 0;
    for (; length && from + length <= end; from++)
        if (!strncasecmp(from, match, length))
            return from;
    return end;
}

// Returns the columns filled.
static int draw_spans(int width, const Styled *styled, size_t line, Drawing drawing)
{
    size_t length;
    const char *at = styled_line_text(styled, line, &length), *end = at + length;
    const char *match = find_text(at, end, drawing.match);
    int column = -drawing.skip, filled = 0;
    const StyledLine *row = &styled->lines.items[line];
    for (size_t i = 0; i < row->span_count; i++) {
        const Span *span = &styled->spans.items[row->first_span + i];
        Pen pen = pen_for(span, drawing.emphasis);
        take_pen(pen);
        for (const char *span_end = at + span->length; at < span_end;) {
            if (match != end && at >= match + strlen(drawing.match))
                match = find_text(at, end, drawing.match), take_pen(pen);
            if (at >= match)
                take_pen((Pen){pen.attributes ^ A_REVERSE, pen.ink, pen.paper});
            uint32_t character = styled_next_character(&at);
            int start = column;
            column += styled_character_width(character);
            if (start < 0)
                continue;
            if (column > width || (column == width && at < end)) {
                take_pen(pen_for(&(Span){.role = ROLE_DIM}, drawing.emphasis));
                put_character(terminal.unicode ? U'…' : '>');
                return filled + 1;
            }
            put_character(span->role == ROLE_PIXEL && !terminal.colour
                              ? (uint32_t)styled_shade(span)
                              : character);
            filled += column - start;
        }
    }
    return filled;
}

void terminal_draw(Box box, const Styled *styled, size_t line, Drawing drawing)
{
    if (box.width <= 0 || move(box.y, box.x) == ERR)
        return;
    int filled = line < styled->lines.count ? draw_spans(box.width, styled, line, drawing) : 0;
    take_pen(pen_for(&(Span){.role = ROLE_PLAIN}, drawing.emphasis));
    for (; filled < box.width; filled++)
        addch(' ');
}

void terminal_clear(void)
{
    erase();
}

void terminal_show(int cursor_x, int cursor_y)
{
    curs_set(cursor_x >= 0);
    move(MAX(cursor_y, 0), MAX(cursor_x, 0));
    refresh();
}

void terminal_repaint(void)
{
    if (terminal.screen)
        clearok(curscr, true);
}
