// The whole screen: the status bar, the masks, the panes and the rules between them, the line that
// explains, asks or shows progress, and the key line.
#include "base/bits.h"
#include "base/progress.h"
#include "debug/verdict.h"
#include "screen.h"

#define PROGRESS_INTERVAL 0.1 // seconds

static void draw_row(int y, const Styled *text, size_t line, Drawing drawing)
{
    terminal_draw((Box){0, y, terminal_box().width, 1}, text, line, drawing);
}

// ---- The status bar, which says less the narrower it is.

static void add_position(const Session *session, int detail, Styled *out)
{
    const Machine *machine = session->machine;
    const uint32_t *group = session_wave(session)->group, *groups = session->launch.groups;
    styled_printf(out, ROLE_HEADING, "step %llu", (unsigned long long)machine->step);
    if (machine->finished)
        styled_add(out, ROLE_HEADING, " (end)");
    else if (session->total_steps)
        styled_printf(out, ROLE_PLAIN, " of %llu", (unsigned long long)session->total_steps);
    if (groups[1] > 1 || groups[2] > 1)
        styled_printf(out, ROLE_PLAIN, "  group %u,%u,%u", group[0], group[1], group[2]);
    else if (groups[0] > 1)
        styled_printf(out, ROLE_PLAIN, detail > 2 ? "  group %u of %u" : "  group %u", group[0],
                      groups[0]);
    if (machine->wave_count > 1)
        styled_printf(out, ROLE_PLAIN, detail ? "  wave %u of %u" : "  wave %u", session->wave,
                      machine->wave_count);
    if (session->lane != NO_LANE)
        styled_printf(out, ROLE_PLAIN, "  lane %d", session->lane);
}

static void add_verdict(const Verdict *verdict, Styled *out)
{
    if (verdict->has_program)
        styled_printf(out, ROLE_HEADING, "%s, %u/%u ran  ",
                      verdict_status_names[verdict_status(verdict)], verdict->reach.executed,
                      verdict->reach.instructions);
}

static void add_status(const Screen *screen, int detail, Styled *left, Styled *right)
{
    const Console *console = screen->console;
    const Session *session = &console->session;
    styled_add(left, ROLE_HEADING, detail > 3 || !console->path ? " wavestep  " : " ");
    if (console->path && detail > 0)
        styled_printf(left, ROLE_PLAIN, "%s  ", basename(console->path));
    if (console->case_name && detail > 3)
        styled_printf(left, ROLE_PLAIN, "%s  ", console->case_name);
    if (!screen->has_session)
        return;
    Target target = session->program->target;
    if (detail > 1)
        styled_printf(left, ROLE_PLAIN, "%s wave%u  ", arch_name(target.arch), target.wave_size);
    add_position(session, detail, left);
    if (session->invented)
        styled_add(right, ROLE_HEADING, "invented state  ");
    add_verdict(&session->verdict, right);
    AgainstKind side = session->verdict.against_kind;
    if (!session->verdict.against)
        free(session_name_side(session, &side));
    if (side != AGAINST_OWN) {
        styled_printf(right, ROLE_PLAIN, "GPU: %s ",
                      side == AGAINST_MODULE ? "module" : "translator");
        return;
    }
    Lowering lowering = session->settings.lowering;
    if (detail > 2 || lowering.masks)
        styled_printf(right, ROLE_PLAIN, "masks %s  ", mask_lowering_names[lowering.masks]);
    if (detail > 2 || lowering.floats)
        styled_printf(right, ROLE_PLAIN, "float %s ", float_lowering_names[lowering.floats]);
}

static void draw_status(Screen *screen)
{
    Styled left = {0}, right = {0};
    int spare = -1;
    for (int detail = 4; detail >= 0 && spare < 2; detail--) {
        styled_clear(&left);
        styled_clear(&right);
        add_status(screen, detail, &left, &right);
        spare = terminal_box().width - styled_column(&left) - styled_column(&right);
    }
    screen->time_bar = (Box){0};
    if (screen->has_session && screen->console->session.total_steps && spare >= 16) {
        styled_add(&left, ROLE_PLAIN, "  ");
        screen->time_bar = (Box){styled_column(&left), 0, spare - 4, 1};
        render_time_bar(screen->viewer, spare - 4, &left);
    }
    styled_pad(&left, terminal_box().width - styled_column(&right));
    styled_add_all(&left, &right);
    draw_row(0, &left, 0, (Drawing){.emphasis = EMPHASIS_BAR});
    styled_free(&left);
    styled_free(&right);
}

// ---- The rules between panes.

static bool has_title_at(const Screen *screen, int x, int y)
{
    for (const Pane *pane = screen->panes; pane < screen->panes + PANE_COUNT; pane++)
        if (pane->box.y == y && box_holds(pane->box, x, y))
            return true;
    return false;
}

static bool has_rule_at(const Screen *screen, int x, int y)
{
    for (const Pane *pane = screen->panes; pane < screen->panes + PANE_COUNT; pane++)
        if (pane->box.x == x + 1 && box_holds(pane->box, x + 1, y))
            return true;
    return false;
}

static void draw_rule(const Screen *screen, Box box)
{
    static const char *const joints[2][4] = {{"│", "┤", "┌", "┬"}, {"│", "┤", "├", "┼"}};
    Styled joint = {0};
    for (int x = box.x - 1, y = box.y; y < box.y + box.height; y++) {
        int titles = has_title_at(screen, x - 1, y) + 2 * has_title_at(screen, x + 1, y);
        styled_clear(&joint);
        styled_add(&joint, ROLE_DIM, joints[has_rule_at(screen, x, y - 1)][titles]);
        terminal_draw((Box){x, y, 1, 1}, &joint, 0, (Drawing){0});
    }
    styled_free(&joint);
}

// ---- The last two rows.

// Returns the cursor's column.
static int draw_typing(const Typing *typing, int y)
{
    Styled text = {0};
    char *line = alloc_string(typing->line);
    for (char *at = line; (at = strchr(at, '\n'));)
        *at = ' '; // libedit puts a search's pattern on a line of its own
    styled_add(&text, ROLE_KEY, ":");
    styled_append(&text, ROLE_PLAIN, line, typing->point);
    int column = styled_column(&text), skip = MAX(column - terminal_box().width + 4, 0);
    styled_add(&text, ROLE_PLAIN, line + typing->point);
    draw_row(y, &text, 0, (Drawing){.skip = skip});
    styled_free(&text);
    free(line);
    return column - skip;
}

static void draw_bottom(Screen *screen, const Typing *typing)
{
    Box all = terminal_box();
    Styled text = {0};
    int cursor = -1;
    if (typing) {
        cursor = draw_typing(typing, all.height - 2);
        render_prompt_keys(&text);
    } else {
        if (screen->has_session) {
            styled_add(&text, ROLE_CURRENT, "› ");
            render_sentence(screen->viewer, &text);
        }
        draw_row(all.height - 2, &text, 0, (Drawing){0});
        styled_clear(&text);
        render_key_line(screen, all.width, &text);
    }
    Drawing bar = {.emphasis = EMPHASIS_BAR};
    for (size_t count = screen->offers.lines.count, line = 0; line < count; line++)
        draw_row(all.height - BOTTOM_ROWS - count + line, &screen->offers, line, bar);
    draw_row(all.height - 1, &text, 0, bar);
    styled_free(&text);
    terminal_show(cursor, all.height - 2);
}

// A command is under way, so the panes are left as they were.
bool screen_confirm(void *context, const char *question)
{
    (void)context;
    Styled line = {0}, text = {0};
    styled_printf(&line, ROLE_WARNING, "%s\n", question);
    styled_add_wrapped(&text, &line, terminal_box().width);
    styled_add(&text, ROLE_HEADING, " y");
    styled_add(&text, ROLE_PLAIN, " allow that  ");
    styled_add(&text, ROLE_HEADING, "n");
    styled_add(&text, ROLE_PLAIN, " refuse");
    int rows = (int)text.lines.count;
    uint32_t key;
    do {
        for (int i = MAX(rows - terminal_box().height, 0); i < rows; i++)
            draw_row(terminal_box().height - rows + i, &text, i,
                     (Drawing){.emphasis = i == rows - 1 ? EMPHASIS_BAR : EMPHASIS_NONE});
        terminal_show(-1, -1);
        key = terminal_read().key;
    } while (key == INPUT_NONE || key > INPUT_CLOSED);
    styled_free(&line);
    styled_free(&text);
    return key == 'y' || key == 'Y';
}

void screen_show_progress(void *context, const char *what, uint64_t done, uint64_t total)
{
    Screen *screen = context;
    double now = clock_seconds();
    if (now - MAX(screen->progress_shown, screen->work_started) < PROGRESS_INTERVAL)
        return;
    screen->progress_shown = now;
    if (terminal_has_gone())
        progress_interrupt();
    Styled text = {0};
    styled_printf(&text, ROLE_WARNING, "%s… ", what);
    if (total && done <= total) {
        int filled = (int)(20.0 * done / total);
        styled_repeat(&text, ROLE_LANES, "■", filled);
        styled_repeat(&text, ROLE_DIM, "·", 20 - filled);
        styled_printf(&text, ROLE_PLAIN, " %.0f%%  ", 100.0 * done / total);
    } else if (done) {
        styled_printf(&text, ROLE_PLAIN, "%llu  ", (unsigned long long)done);
    }
    styled_printf(&text, ROLE_DIM, "%.1f s\n", now - screen->work_started);
    styled_add(&text, ROLE_HEADING, " Ctrl-C");
    styled_add(&text, ROLE_PLAIN, " stop");
    draw_row(terminal_box().height - 2, &text, 0, (Drawing){0});
    draw_row(terminal_box().height - 1, &text, 1, (Drawing){.emphasis = EMPHASIS_BAR});
    styled_free(&text);
    terminal_show(-1, -1);
}

// ---- All of it.

static bool is_too_small(void)
{
    return terminal_box().width < SMALLEST_WIDTH || terminal_box().height < SMALLEST_HEIGHT;
}

void screen_refresh(Screen *screen)
{
    screen->has_session =
        session_has_program(&screen->console->session)
            ? viewer_update(screen->viewer, &screen->no_session)
            : fail(&screen->no_session, ERROR_INPUT,
                   "There is no program yet. Type `:open FILE` for a script, a dump or a trace, or "
                   "`:help`. Outside, `wavestep learn` gives lessons.");
    styled_clear(&screen->masks);
    if (screen->has_session)
        render_masks(screen->viewer, terminal_box().width, &screen->masks);
    layout_arrange(screen);
    screen->viewer->vector_rows = screen->panes[PANE_VGPRS].box.height - 1;
    for (Pane *pane = screen->panes; pane < screen->panes + PANE_COUNT; pane++)
        if (pane->box.width > 0)
            pane_refresh(pane);
}

static void draw_too_small(void)
{
    Styled text = {0}, wrapped = {0};
    styled_printf(&text, ROLE_PLAIN, "Too small: wavestep needs %dx%d. q quits.", SMALLEST_WIDTH,
                  SMALLEST_HEIGHT);
    styled_add_wrapped(&wrapped, &text, terminal_box().width);
    for (size_t line = 0; line < wrapped.lines.count; line++)
        draw_row(line, &wrapped, line, (Drawing){0});
    styled_free(&text);
    styled_free(&wrapped);
    terminal_show(-1, -1);
}

void screen_draw(Screen *screen, const Typing *typing)
{
    terminal_clear();
    if (is_too_small()) {
        draw_too_small();
        return;
    }
    draw_status(screen);
    for (size_t line = 0; line < screen->masks.lines.count; line++)
        draw_row(1 + line, &screen->masks, line, (Drawing){0});
    for (Pane *pane = screen->panes; pane < screen->panes + PANE_COUNT; pane++) {
        if (pane->box.width > 0)
            pane_draw(pane);
        if (pane->box.x > 0)
            draw_rule(screen, pane->box);
    }
    draw_bottom(screen, typing);
}
