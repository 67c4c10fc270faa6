// The screen's state, and its parts.
#pragma once

#include "cmd/console.h"
#include "pane.h"
#include "prompt.h"

typedef struct {
    Styled log;
    size_t fresh_rows; // that the latest command took; 0 once they've been read
    int wrapped_width; // of the pane's rows; 0 when they're stale
} Output;

struct Screen {
    Console *console;
    Viewer *viewer;
    Prompt *prompt;
    bool has_session; // if not, the session's panes show `no_session`
    Error no_session;

    Pane panes[PANE_COUNT];
    unsigned layout;
    PaneId focus, visitor; // a visitor is shown though the layout has no place for it
    bool zoomed;
    Styled masks; // the rows under the status bar
    Box time_bar;

    Output output;
    Styled offers; // completions, above the prompt
    char *match;   // the text last searched for

    double work_started, progress_shown;
};

static inline Pane *screen_focus(Screen *screen)
{
    return &screen->panes[screen->focus];
}

// A lesson's pages go in the output, which then has more room and stays while the learner steps.
static inline bool screen_has_lesson(const Screen *screen)
{
    return screen->console->lesson.guided;
}

// Whether what has the screen is read as in a pager, where q leaves that and not the program.
static inline bool screen_is_paging(const Screen *screen)
{
    return screen->focus == PANE_KEYS || (screen->focus == PANE_OUTPUT && screen->zoomed);
}

// Whether Enter is for the lesson, and not for the selected row.
static inline bool enter_turns_page(const Screen *screen)
{
    return screen_has_lesson(screen) &&
           (screen->focus == PANE_CODE || screen->focus == PANE_OUTPUT);
}

// ---- layout.c

enum { SMALLEST_WIDTH = 40, SMALLEST_HEIGHT = 10, BOTTOM_ROWS = 2 };

extern const char *const layout_names[]; // ended by NULL

void layout_choose(Screen *screen, unsigned layout);
void layout_show(Screen *screen, PaneId pane); // and gives it the focus
void layout_arrange(Screen *screen);           // sets each pane's box
int layout_output_limit(const Screen *screen); // the most rows that the output grows to

// ---- draw.c

// The prompt's line, where one is being typed.
typedef struct {
    const char *line;
    size_t point;
} Typing;

void screen_refresh(Screen *screen); // without drawing
void screen_draw(Screen *screen, const Typing *typing);
bool screen_confirm(void *context, const char *question); // a FenceAsker
void screen_show_progress(void *context, const char *what, uint64_t done, uint64_t total);

// ---- output.c

// `arrived` says that the text tells where a move stopped, which the panes show better.
void output_add(Screen *screen, const char *command, const Styled *text, bool arrived);
void output_put_away(Screen *screen);

// ---- keys.c

typedef struct {
    uint32_t keys[2];
    const char *command; // {NAME} stands for what is selected; a final "..." opens the prompt
    const char *help;    // NULL to share the row before
    const char *hint;    // for the key line; may be NULL
    int rank;            // the key line keeps the lowest when it's short of room
} KeyBinding;

const KeyBinding *binding_for(uint32_t key);
uint32_t key_while_paging(uint32_t key); // the one that it then stands for

// The command with its blanks filled in, which the caller frees.
char *binding_command(Screen *screen, const KeyBinding *binding, Error *error);
void render_key_line(Screen *screen, int width, Styled *out);
void render_prompt_keys(Styled *out);
void render_pane_key(PaneId pane, Styled *out);

// ---- blanks.c

// Appends what {NAME} stands for.
bool fill_blank(Screen *screen, const char *name, size_t length, Text *text, Error *error);

// ---- commands.c

extern const Command screen_commands[];
