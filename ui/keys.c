// What each key does. A key only names a command, so whatever it does can be typed or scripted.
#include "base/bits.h"
#include "screen.h"

enum { HIGHEST_RANK = 9 };

typedef struct {
    const char *title;
    const KeyBinding *bindings; // ended by a row with no command
} KeyGroup;

static const KeyBinding moving[] = {
    {.keys = {'s'}, "step", "step; step back", "step", 1},
    {.keys = {'S'}, "reverse-step", NULL, "back", 4},
    {.keys = {'n'}, "next", "step over a call; back", "next", 8},
    {.keys = {'N'}, "reverse-next", NULL},
    {.keys = {'c'}, "continue", "continue; backwards", "continue", 2},
    {.keys = {'C'}, "reverse-continue", NULL},
    {.keys = {'u'}, "until *{pc}", "run to selection; back", "to here", 7},
    {.keys = {'U'}, "reverse-until *{pc}", NULL},
    {.keys = {'f'}, "finish", "finish this call; back"},
    {.keys = {'F'}, "reverse-finish", NULL},
    {.keys = {'l'}, "step-line", "step a source line; back"},
    {.keys = {'L'}, "reverse-step-line", NULL},
    {.keys = {'r'}, "goto 0", "go to the start; the end", "rewind", 9},
    {.keys = {'e'}, "goto end", NULL},
    {.keys = {'t'}, "goto ...", "go to a step"},
    {.keys = {'.'}, "lane {next-lane}", "next lane; previous"},
    {.keys = {','}, "lane {previous-lane}", NULL},
    {.keys = {'>'}, "wave {next-wave}", "next wave; previous"},
    {.keys = {'<'}, "wave {previous-wave}", NULL},
    {.keys = {'}'}, "group {next-group}", "next group; previous"},
    {.keys = {'{'}, "group {previous-group}", NULL},
    {.command = NULL},
};

static const KeyBinding stopping[] = {
    {.keys = {'b'}, "{break-or-clear} *{pc}", "set or clear a breakpoint", "break", 4},
    {.keys = {'B'}, "break *{pc} if ...", "break on a condition"},
    {.keys = {'w'}, "watch {register}...", "watch a place"},
    {.keys = {'x'}, "catch ...", "catch NaNs, EXEC changes"},
    {.keys = {'='}, "set {place} = ...", "set a value"},
    {.keys = {'P'}, "patch *{pc} ...", "patch the instruction"},
    {.keys = {'R'}, "reload", "reload after an edit"},
    {.command = NULL},
};

static const KeyBinding asking[] = {
    {.keys = {'g'}, "gpu", "run the GPU to here", "gpu", 3},
    {.keys = {'d'}, "diverge", "find where it diverges", "diverge", 3},
    {.keys = {'y'}, "why {place}...", "show what made a value"},
    {.keys = {'K'}, "check", "point out bugs"},
    {.keys = {'a'}, "resume", "run the script's checks"},
    {.keys = {'m'}, "masks {next-masks}", "next lowering of masks"},
    {.keys = {'M'}, "float {next-float}", "exact or host floats"},
    {.keys = {'p'}, "print {register}...", "print; keep displaying"},
    {.keys = {'D'}, "display {register}...", NULL},
    {.keys = {'v'}, "format {formatted} next", "next format of a register"},
    {.command = NULL},
};

static const KeyBinding looking[] = {
    {.keys = {':'}, "...", "type a command", "prompt", 0},
    {.keys = {INPUT_UP, 'k'}, "scroll up", "select a row"},
    {.keys = {INPUT_DOWN, 'j'}, "scroll down", NULL},
    {.keys = {INPUT_LEFT}, "scroll left", "scroll across, or by lane"},
    {.keys = {INPUT_RIGHT}, "scroll right", NULL},
    {.keys = {INPUT_PAGE_UP}, "scroll page-up", "scroll by a page"},
    {.keys = {INPUT_PAGE_DOWN}, "scroll page-down", NULL},
    {.keys = {INPUT_HOME}, "scroll top", "first row; last row"},
    {.keys = {INPUT_END}, "scroll bottom", NULL},
    {.keys = {INPUT_ENTER}, "choose", "go there; show all lanes"},
    {.keys = {'/'}, "find ...", "search this pane", "find", 9},
    {.keys = {']'}, "find-next", "next match; previous"},
    {.keys = {'['}, "find-previous", NULL},
    {.keys = {'\t'}, "pane next", "next pane; previous", "pane", 5},
    {.keys = {INPUT_BACK_TAB}, "pane previous", NULL},
    {.keys = {'z'}, "zoom", "zoom this pane", "zoom", 6},
    {.keys = {' '}, "layout next", "next layout", "layout", 7},
    {.keys = {INPUT_ESCAPE, CONTROL('C')}, "dismiss", "back to the code"},
    {.keys = {CONTROL('L')}, "redraw", "draw the screen again"},
    {.keys = {'?', INPUT_F1}, "pane keys", "this help", "help", 0},
    {.keys = {'q'}, "quit", "quit", "quit", 0},
    {.command = NULL},
};

static const KeyBinding panes[] = {
    {.keys = {'1'}, "pane code", "disassembly"},
    {.keys = {'2'}, "pane vgprs", "VGPRs and exports; SGPRs"},
    {.keys = {'3'}, "pane sgprs", NULL},
    {.keys = {'4'}, "pane spirv", "its SPIR-V; its GLSL"},
    {.keys = {'5'}, "pane glsl", NULL},
    {.keys = {'6'}, "pane memory", "buffers and LDS"},
    {.keys = {'7'}, "pane source", "source code"},
    {.keys = {'8'}, "pane exec", "EXEC over time"},
    {.keys = {'9'}, "pane waves", "the group's waves"},
    {.keys = {'0'}, "pane output", "what commands printed"},
    {.keys = {'$'}, "pane spirv-module", "whole SPIR-V; GLSL; to read"},
    {.keys = {'%'}, "pane glsl-module", NULL},
    {.keys = {'^'}, "pane decompiled", NULL},
    {.keys = {'|'}, "pane lowerings", "two lowerings, compared"},
    {.keys = {'i'}, "pane explain", "the instruction in words"},
    {.keys = {'T'}, "pane timeline", "timeline"},
    {.keys = {'!'}, "pane breakpoints", "breakpoints; displays"},
    {.keys = {'@'}, "pane displays", NULL},
    {.keys = {'E'}, "pane events", "messages and other events"},
    {.command = NULL},
};

static const KeyGroup groups[] = {
    {"Moving", moving}, {"Asking", asking},          {"Stopping and changing", stopping},
    {"Panes", panes},   {"Looking around", looking},
};

#define EACH_BINDING(binding)                                                                      \
    for (const KeyGroup *group = groups; group < groups + COUNT_OF(groups); group++)               \
        for (const KeyBinding *binding = group->bindings; binding->command; binding++)

const KeyBinding *binding_for(uint32_t key)
{
    EACH_BINDING(binding)
    if (key && (binding->keys[0] == key || binding->keys[1] == key))
        return binding;
    return NULL;
}

char *binding_command(Screen *screen, const KeyBinding *binding, Error *error)
{
    Text text = {0};
    for (const char *at = binding->command; *at;) {
        size_t length = *at == '{' ? strcspn(at, "}") + 1 : strcspn(at, "{");
        if (*at != '{') {
            text_append(&text, at, length);
        } else if (!fill_blank(screen, at + 1, length - 2, &text, error)) {
            text_free(&text);
            return NULL;
        }
        at += length;
    }
    return text_take(&text);
}

static void add_key(uint32_t key, Styled *out)
{
    static const struct {
        uint32_t key;
        const char *name;
    } names[] = {
        {INPUT_UP, "Up"},       {INPUT_DOWN, "Down"},    {INPUT_LEFT, "Left"},
        {INPUT_RIGHT, "Right"}, {INPUT_PAGE_UP, "PgUp"}, {INPUT_PAGE_DOWN, "PgDn"},
        {INPUT_HOME, "Home"},   {INPUT_END, "End"},      {INPUT_BACK_TAB, "Shift-Tab"},
        {INPUT_F1, "F1"},       {INPUT_ENTER, "Enter"},  {'\t', "Tab"},
        {INPUT_ESCAPE, "Esc"},  {' ', "Space"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i].key == key) {
            styled_add(out, ROLE_KEY, names[i].name);
            return;
        }
    }
    styled_printf(out, ROLE_KEY, key < ' ' ? "Ctrl-%c" : "%c", key < ' ' ? key + '@' : key);
}

void render_pane_key(PaneId pane, Styled *out)
{
    EACH_BINDING(binding)
    if (starts_with(binding->command, "pane ") &&
        !strcmp(binding->command + strlen("pane "), pane_types[pane].name))
        add_key(binding->keys[0], out);
}

static void add_hint(uint32_t key, const char *hint, Styled *out)
{
    styled_add(out, ROLE_PLAIN, styled_column(out) ? "  " : " ");
    add_key(key, out);
    styled_printf(out, ROLE_PLAIN, " %s", hint);
}

// What the keys do in this pane that they don't in others.
static void add_pane_hints(Screen *screen, Styled *out)
{
    Pane *pane = screen_focus(screen);
    int64_t reg = pane_link(pane, LINK_REGISTER);
    if (screen_is_paging(screen))
        add_hint('q', "back", out);
    else if (screen->focus != PANE_CODE || screen->zoomed)
        add_hint(INPUT_ESCAPE, "code", out);
    if (enter_turns_page(screen))
        add_hint(INPUT_ENTER, screen->console->lesson.state == LESSON_ASKS ? "answer" : "go on",
                 out);
    else if (pane_link(pane, LINK_STEP) != NO_LINK || pane_link(pane, LINK_WAVE) != NO_LINK)
        add_hint(INPUT_ENTER, "go there", out);
    else if (reg >= LINK_VECTOR)
        add_hint(INPUT_ENTER, "lanes", out);
    if (reg != NO_LINK)
        add_hint('y', "why", out);
    if (reg != NO_LINK || screen->focus == PANE_MEMORY)
        add_hint('v', "format", out);
    if (screen_is_paging(screen) && pane->top + pane_page_rows(pane) < pane->count)
        add_hint(' ', "more", out);
}

void render_prompt_keys(Styled *out)
{
    add_hint(INPUT_ENTER, "run", out);
    add_hint('\t', "complete", out);
    add_hint(INPUT_UP, "history", out);
    add_hint(INPUT_ESCAPE, "cancel  ", out);
    styled_add(out, ROLE_KEY, "help");
    styled_add(out, ROLE_PLAIN, " lists the commands");
}

uint32_t key_while_paging(uint32_t key)
{
    return key == 'q' ? INPUT_ESCAPE : key == ' ' ? INPUT_PAGE_DOWN : key;
}

void render_key_line(Screen *screen, int width, Styled *out)
{
    bool paging = screen_is_paging(screen);
    for (int rank = HIGHEST_RANK; rank >= 0; rank--) {
        styled_clear(out);
        if (paging || width >= 2 * SMALLEST_WIDTH - 16)
            add_pane_hints(screen, out);
        EACH_BINDING(binding)
        if (binding->hint && binding->rank <= rank &&
            (!paging || key_while_paging(binding->keys[0]) == binding->keys[0]))
            add_hint(binding->keys[0], binding->hint, out);
        if (styled_column(out) <= width)
            return;
    }
}

// ---- The help overlay.

enum { HELP_COLUMN = 40, HELP_KEY_WIDTH = 14 };

static void add_help(Styled *out)
{
    for (const KeyGroup *group = groups; group < groups + COUNT_OF(groups); group++) {
        styled_printf(out, ROLE_HEADING, " %s\n", group->title);
        const char *help = NULL;
        for (const KeyBinding *binding = group->bindings; binding->command; binding++) {
            help = binding->help ?: help;
            for (size_t i = 0; i < COUNT_OF(binding->keys) && binding->keys[i]; i++) {
                styled_add(out, ROLE_PLAIN, " ");
                add_key(binding->keys[i], out);
            }
            if (binding[1].command && !binding[1].help)
                continue;
            styled_pad(out, HELP_KEY_WIDTH);
            styled_printf(out, ROLE_PLAIN, " %s\n", help);
        }
        styled_end_line(out);
    }
    static const struct {
        Role role;
        const char *mark, *meaning;
    } legend[] = {
        {ROLE_CURRENT, "▶", "runs next"},
        {ROLE_BREAKPOINT, "● ◆ ○", "break: always, if, never"},
        {ROLE_LANES, "■", "a lane that is on"},
        {ROLE_DIM, "·", "a lane that is off"},
        {ROLE_LANES, "◧ ◨ ▒", "some of a cell's lanes"},
        {ROLE_CHANGED, "*", "changed by the last step"},
        {ROLE_ERROR, "≠", "differs on the GPU"},
        {ROLE_LABEL, "r w", "selection reads, writes"},
        {ROLE_MASK, "m", "code applying the mask"},
    };
    styled_add(out, ROLE_HEADING, " Marks\n");
    for (size_t i = 0; i < COUNT_OF(legend); i++) {
        styled_printf(out, legend[i].role, " %s", legend[i].mark);
        styled_pad(out, HELP_KEY_WIDTH);
        styled_printf(out, ROLE_PLAIN, " %s\n", legend[i].meaning);
    }
}

void fill_keys(Screen *screen, int width, Styled *content)
{
    (void)screen;
    Styled help = {0};
    add_help(&help);
    styled_clear(content);
    size_t columns = MIN(MAX(width / HELP_COLUMN, 1), 4), line = 0;
    size_t starts[4 + 1] = {0}, rows = 0; // a column takes whole groups, until it has its share
    for (size_t column = 1; column <= columns; column++) {
        line = MAX(line, help.lines.count * column / columns - (column < columns ? 8 : 0));
        while (line < help.lines.count && help.lines.items[line - 1].span_count)
            line++;
        starts[column] = line;
        rows = MAX(rows, line - starts[column - 1]);
    }
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < columns; column++) {
            if (starts[column] + row >= starts[column + 1])
                continue;
            styled_pad(content, column * (width / columns));
            styled_add_line(content, &help, starts[column] + row, width / columns);
        }
        styled_end_line(content);
    }
    styled_free(&help);
}
