// What commands have printed. Its pane grows to show the latest, and shrinks once that's been read.
#include "base/bits.h"
#include "screen.h"

enum { LINES_KEPT = 1000, LINES_OF_A_COMMAND = 50000 };

void fill_output(Screen *screen, int width, Styled *content)
{
    Output *output = &screen->output;
    if (output->wrapped_width == width)
        return;
    output->wrapped_width = width;
    styled_clear(content);
    styled_add_wrapped(content, &output->log, width);
    Pane *pane = &screen->panes[PANE_OUTPUT];
    size_t rows = content->lines.count;
    pane->top = rows - MIN(output->fresh_rows, rows);
    pane->selected = MIN(pane->top, rows - 1);
    for (size_t row = MIN(rows, pane->top + pane_page_rows(pane)); row-- > pane->top;)
        if (content->lines.items[row].links[LINK_STEP] != NO_LINK)
            pane->selected = row;
}

static void add_lines(Styled *out, const Styled *from, size_t first, size_t end)
{
    for (size_t line = first; line < end; line++) {
        styled_add_line(out, from, line, INT16_MAX);
        styled_end_line(out);
    }
}

static void forget_old_lines(Styled *log)
{
    if (log->lines.count < 2 * LINES_KEPT)
        return;
    Styled kept = {0};
    add_lines(&kept, log, log->lines.count - LINES_KEPT, log->lines.count);
    styled_free(log);
    *log = kept;
}

static size_t count_steps(const Styled *text)
{
    size_t count = 0;
    int64_t last = NO_LINK;
    VEC_EACH (line, &text->lines) {
        count += line->links[LINK_STEP] != NO_LINK && line->links[LINK_STEP] != last;
        last = line->links[LINK_STEP];
    }
    return count;
}

void output_add(Screen *screen, const char *command, const Styled *text, bool arrived)
{
    Output *output = &screen->output;
    Styled fresh = {0}, wrapped = {0};
    if (command) {
        styled_add(&fresh, ROLE_KEY, ":");
        styled_printf(&fresh, ROLE_DIM, "%s\n", command);
    }
    add_lines(&fresh, text, 0, MIN(text->lines.count, LINES_OF_A_COMMAND));
    if (text->lines.count > LINES_OF_A_COMMAND)
        styled_printf(&fresh, ROLE_WARNING,
                      "... and %zu more lines; `wavestep run -e` prints all\n",
                      text->lines.count - LINES_OF_A_COMMAND);
    styled_add_wrapped(&wrapped, &fresh, terminal_box().width);
    forget_old_lines(&output->log);
    styled_add_all(&output->log, &fresh);
    output->fresh_rows = wrapped.lines.count;
    output->wrapped_width = 0;

    // What is long has to be scrolled, and a list of steps is there to choose from. That leaves
    // the code in sight, unless it's a tree or a table, which is read as a whole.
    bool is_diagram = text->lines.count && VEC_LAST(&text->lines).whole;
    size_t steps = count_steps(text), room = layout_output_limit(screen) - 1;
    bool is_list = steps > 1 && !screen_has_lesson(screen);
    if ((is_list || output->fresh_rows > room) &&
        !(arrived && steps && !screen_has_lesson(screen))) {
        screen->focus = PANE_OUTPUT;
        screen->zoomed = (!steps || is_diagram) && output->fresh_rows > room;
    }
    styled_free(&fresh);
    styled_free(&wrapped);
}

void output_put_away(Screen *screen)
{
    if (screen_has_lesson(screen))
        return;
    if (screen->output.fresh_rows)
        screen->output.wrapped_width = 0;
    screen->output.fresh_rows = 0;
}
