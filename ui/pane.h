// A pane: a page seen through a window. Scrolling, selecting and searching are the same in all.
#pragma once

#include "terminal.h"
#include "view/pages.h"

typedef struct Screen Screen;
typedef struct Pane Pane;

// X(ID, name, traits, where its rows come from...)
#define PANES(X)                                                                                   \
    X(CODE, "code", TIED, &code_page)                                                              \
    X(VGPRS, "vgprs", WIDE, &vector_page)                                                          \
    X(SGPRS, "sgprs", 0, &scalar_page)                                                             \
    X(SPIRV, "spirv", 0, &spirv_page)                                                              \
    X(GLSL, "glsl", 0, &glsl_page)                                                                 \
    X(MEMORY, "memory", WIDE, &memory_page)                                                        \
    X(SOURCE, "source", TIED, &source_page)                                                        \
    X(EXEC, "exec", WIDE, &exec_page)                                                              \
    X(WAVES, "waves", WIDE, &waves_page)                                                           \
    X(SPIRV_MODULE, "spirv-module", TIED, &spirv_module_page)                                      \
    X(GLSL_MODULE, "glsl-module", TIED, &glsl_module_page)                                         \
    X(DECOMPILED, "decompiled", TIED | WIDE, &decompiled_page)                                     \
    X(LOWERINGS, "lowerings", WIDE, &lowerings_page)                                               \
    X(EXPLAIN, "explain", WIDE, &explain_page)                                                     \
    X(TIMELINE, "timeline", WIDE, &timeline_page)                                                  \
    X(BREAKPOINTS, "breakpoints", WIDE, TITLED("Breakpoints"), .query = "info breakpoints")        \
    X(DISPLAYS, "displays", WIDE, TITLED("Displays"), .query = "display")                          \
    X(EVENTS, "events", WIDE, TITLED("Events"), .query = "info events")                            \
    X(OUTPUT, "output", WIDE, TITLED("Output"), .fill = fill_output)                               \
    X(KEYS, "keys", WIDE, TITLED("Keys"), .fill = fill_keys)

typedef enum {
#define X(id, ...) PANE_##id,
    PANES(X)
#undef X
        PANE_COUNT,
    NO_PANE = PANE_COUNT,
} PaneId;

enum {
    TIED = 1 << 0, // selecting a row selects its instruction
    WIDE = 1 << 1, // needs columns more than rows
};

typedef struct {
    const char *name;
    unsigned traits;
    const Page *page;
    // For what is no page of the session: a command's output, or else a function's.
    const char *query;
    void (*fill)(Screen *screen, int width, Styled *content); // `content` is as it left it
} PaneType;

extern const PaneType pane_types[PANE_COUNT];

void fill_output(Screen *screen, int width, Styled *content);
void fill_keys(Screen *screen, int width, Styled *content);

struct Pane {
    const PaneType *type;
    Screen *screen;
    Box box;        // with its title; 0 wide while hidden
    Styled content; // all the rows, unless the page makes them one at a time
    size_t count, top, selected;
    int skip;
    uint64_t seen; // the moment and selection that it last went home for
};

// Brings a pane that's in sight up to date with the session and its own size.
void pane_refresh(Pane *pane);
void pane_draw(Pane *pane);

int pane_page_rows(const Pane *pane); // that scroll
void pane_select(Pane *pane, int64_t row);
void pane_scroll(Pane *pane, int64_t rows); // moves the window, and the selection along with it
bool pane_select_at(Pane *pane, int y);     // false if no row is there
bool pane_find(Pane *pane, const char *text, int direction, Error *error);
int64_t pane_link(Pane *pane, LinkKind kind); // of the selected row
