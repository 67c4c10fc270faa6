// Scrolling, selection, search and drawing, for every pane.
#include "base/bits.h"
#include "base/hash.h"
#include "base/progress.h"
#include "screen.h"

#define TITLED(text)                                                                               \
    &(const Page)                                                                                  \
    {                                                                                              \
        .title = text                                                                              \
    }

const PaneType pane_types[] = {
#define X(id, ...) {.name = __VA_ARGS__},
    PANES(X)
#undef X
};

static bool makes_rows(const Pane *pane)
{
    return pane->type->page->render_row && pane->screen->has_session;
}

static size_t heading_rows(const Pane *pane)
{
    return pane->screen->has_session ? MIN(pane->type->page->heading_rows, pane->count) : 0;
}

int pane_page_rows(const Pane *pane)
{
    return MAX(pane->box.height - 1 - (int)heading_rows(pane), 1);
}

// Gives the text that holds a row, and turns `*row` into its line there.
static const Styled *row_text(Pane *pane, size_t *row)
{
    if (makes_rows(pane)) {
        styled_clear(&pane->content);
        if (*row < pane->count)
            pane->type->page->render_row(pane->screen->viewer, pane->box.width, *row,
                                         &pane->content);
        *row = 0;
    }
    return &pane->content;
}

int64_t pane_link(Pane *pane, LinkKind kind)
{
    size_t line = pane->selected;
    const Styled *text = row_text(pane, &line);
    return line < text->lines.count ? text->lines.items[line].links[kind] : NO_LINK;
}

static size_t clamp(int64_t value, int64_t least, int64_t most)
{
    return MAX(MIN(value, most), least);
}

// Scrolls as little as will show the selected row with a few around it. After a jump, it goes a
// third of the way down, since what follows matters more.
static void keep_in_sight(Pane *pane)
{
    int64_t first = heading_rows(pane), rows = pane_page_rows(pane), margin = MIN(rows / 3, 4);
    int64_t row = pane->selected = clamp(pane->selected, first, (int64_t)pane->count - 1);
    int64_t top = pane->top;
    if (row < top - 1 || row > top + rows)
        top = row - rows / 3;
    top = clamp(top, row - rows + 1 + margin, row - margin);
    pane->top = clamp(top, first, (int64_t)pane->count - rows);
}

static uint64_t state_of(const Viewer *viewer)
{
    return hash_mix(viewer->moment ^ viewer->cursor) ^ viewer->code_key;
}

static void tie_to_selection(Pane *pane)
{
    Viewer *viewer = pane->screen->viewer;
    int64_t pc = pane->type->traits & TIED ? pane_link(pane, LINK_PC) : NO_LINK;
    if (pc == NO_LINK)
        return;
    viewer->cursor = program_address(viewer->session->program, pc);
    pane->seen = state_of(viewer);
}

void pane_select(Pane *pane, int64_t row)
{
    pane->selected = MAX(row, 0);
    keep_in_sight(pane);
    tie_to_selection(pane);
}

void pane_scroll(Pane *pane, int64_t rows)
{
    pane->top = MAX((int64_t)pane->top + rows, 0);
    pane_select(pane, (int64_t)pane->selected + rows);
}

bool pane_select_at(Pane *pane, int y)
{
    int offset = y - pane->box.y - 1 - (int)heading_rows(pane);
    if (offset < 0 || pane->top + offset >= pane->count)
        return false;
    pane->selected = pane->top + offset; // the window stays, so a second click finds the same row
    tie_to_selection(pane);
    return true;
}

bool pane_find(Pane *pane, const char *text, int direction, Error *error)
{
    for (size_t n = 1; n <= pane->count; n++) {
        size_t row = (pane->selected + pane->count + direction * n) % pane->count, line = row,
               length;
        const Styled *styled = row_text(pane, &line);
        const char *chars = styled_line_text(styled, line, &length);
        if (row >= heading_rows(pane) && find_text(chars, chars + length, text) < chars + length) {
            pane_select(pane, row);
            return true;
        }
        if (n % 1024 == 0 && !progress_tick("searching", n, pane->count, error))
            return false;
    }
    return fail(error, ERROR_INPUT, "'%s' is not in the %s pane", text, pane->type->name);
}

// Its lines are left whole, for the pane to wrap.
static void add_query(Screen *screen, const char *query, Styled *out)
{
    Console *console = screen->console;
    int columns = console->columns;
    console->columns = INT16_MAX;
    Error error;
    if (!console_query(console, query, out, &error))
        styled_add_error(out, &error);
    console->columns = columns;
    if (!out->lines.count)
        styled_add(out, ROLE_DIM, "None.");
}

static void fill(Pane *pane)
{
    const PaneType *type = pane->type;
    Screen *screen = pane->screen;
    Styled text = {0};
    if (!screen->has_session)
        styled_add(&text, ROLE_PLAIN, screen->no_session.message);
    else if (type->query)
        add_query(screen, type->query, &text);
    else
        type->page->render(screen->viewer, pane->box.width, &text);
    styled_clear(&pane->content);
    bool wraps = type->page->wraps || type->query || !screen->has_session;
    if (wraps)
        styled_add_wrapped(&pane->content, &text, pane->box.width);
    // Of a list, the start of each entry is worth more than the whole of the first.
    if (!wraps || (type->query && (int)pane->content.lines.count > pane_page_rows(pane))) {
        styled_clear(&pane->content);
        styled_add_all(&pane->content, &text);
    }
    styled_free(&text);
}

static void go_home(Pane *pane)
{
    Screen *screen = pane->screen;
    if (pane->type->page->home) {
        int64_t home = pane->type->page->home(screen->viewer, pane->box.width);
        pane->selected = home == NO_ROW ? pane->selected : (size_t)home;
        if (pane->type->page->render)
            pane->top = 0; // its rows are new ones
    } else if (pane != screen_focus(screen)) {
        pane->top = pane->selected = 0;
    }
}

void pane_refresh(Pane *pane)
{
    Screen *screen = pane->screen;
    if (pane->type->fill)
        pane->type->fill(screen, pane->box.width, &pane->content);
    else if (!makes_rows(pane))
        fill(pane);
    pane->count = makes_rows(pane) ? pane->type->page->count(screen->viewer, pane->box.width)
                                   : pane->content.lines.count;
    size_t selected = pane->selected;
    if (screen->has_session && !pane->type->fill && pane->seen != state_of(screen->viewer)) {
        pane->seen = state_of(screen->viewer);
        go_home(pane);
    }
    size_t rows = pane_page_rows(pane), first = heading_rows(pane);
    pane->top = clamp(pane->top, first, (int64_t)pane->count - (int64_t)rows);
    if (selected != pane->selected || selected - pane->top >= rows || selected >= pane->count)
        keep_in_sight(pane);
}

// "─ 2 VGPRs ─ caption ──── ↓ ", in heavier lines for the pane with the focus.
static void draw_title(Pane *pane, bool focused)
{
    const Page *page = pane->type->page;
    const char *rule = focused ? "━" : "─";
    Role rule_role = focused ? ROLE_KEY : ROLE_DIM;
    Styled title = {0}, caption = {0};
    styled_printf(&title, rule_role, "%s ", rule);
    render_pane_key(pane - pane->screen->panes, &title);
    styled_printf(&title, ROLE_HEADING, focused ? " [%s] " : " %s ", page->title);
    if (page->caption && pane->screen->has_session)
        page->caption(pane->screen->viewer, &caption);
    if (caption.open) {
        styled_add_line(&title, &caption, 0, pane->box.width - styled_column(&title) - 4);
        styled_add(&title, ROLE_PLAIN, " ");
    }
    bool above = pane->top > heading_rows(pane),
         below = pane->top + pane_page_rows(pane) < pane->count;
    styled_repeat(&title, rule_role, rule, pane->box.width - styled_column(&title) - 3);
    styled_printf(&title, rule_role, "%s%s%s", above ? "↑" : rule, below ? "↓" : rule, rule);
    terminal_draw(pane->box, &title, 0, (Drawing){0});
    styled_free(&title);
    styled_free(&caption);
}

void pane_draw(Pane *pane)
{
    Screen *screen = pane->screen;
    bool focused = pane == screen_focus(screen), tied = pane->type->traits & TIED;
    draw_title(pane, focused);
    for (int y = 0; y < pane->box.height - 1; y++) {
        size_t heading = heading_rows(pane);
        size_t row = (size_t)y < heading ? (size_t)y : pane->top + y - heading, line = row;
        const Styled *text = row_text(pane, &line);
        Drawing drawing = {.skip = pane->skip, .match = screen->match};
        if (row == pane->selected && row < pane->count && screen->has_session &&
            pane != &screen->panes[PANE_KEYS])
            drawing.emphasis = focused ? EMPHASIS_SELECTED : tied ? EMPHASIS_QUIET : EMPHASIS_NONE;
        terminal_draw((Box){pane->box.x, pane->box.y + 1 + y, pane->box.width, 1}, text, line,
                      drawing);
    }
}
