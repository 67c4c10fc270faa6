// The commands that only the screen has.
#include "base/bits.h"
#include "screen.h"

enum { SIDEWAYS_COLUMNS = 8 };

// A command may follow others that have changed the session, with nothing drawn in between.
static Screen *screen_of(Call *call)
{
    screen_refresh(call->context);
    return call->context;
}

// The nearest pane in sight, in reading order, to one side of the focus.
static PaneId neighbour(Screen *screen, int direction)
{
    bool zoomed = screen->zoomed;
    screen->focus = screen->focus == PANE_KEYS ? PANE_CODE : screen->focus;
    screen->zoomed = false;
    layout_arrange(screen);
    screen->zoomed = zoomed;
    Box from = screen_focus(screen)->box;
    PaneId best = screen->focus;
    unsigned nearest = UINT32_MAX;
    for (PaneId pane = 0; pane < PANE_COUNT; pane++) {
        Box box = screen->panes[pane].box;
        unsigned distance = direction * ((box.y - from.y) * 4096 + box.x - from.x); // wraps round
        if (box.width > 0 && distance && distance < nearest) {
            nearest = distance;
            best = pane;
        }
    }
    return best;
}

static bool run_pane(Call *call)
{
    static const char *const choices[] = {
#define X(id, name, ...) name,
        PANES(X)
#undef X
            "next",
        "previous", NULL};
    Screen *screen = screen_of(call);
    unsigned choice;
    if (!call_choice(call, "pane", choices, &choice))
        return false;
    if (choice == PANE_KEYS && screen->focus == PANE_KEYS)
        choice = PANE_CODE;
    layout_show(screen,
                choice < PANE_COUNT ? choice : neighbour(screen, choice == PANE_COUNT ? 1 : -1));
    return true;
}

static bool run_layout(Call *call)
{
    Screen *screen = call->context;
    unsigned layout = layout_names[screen->layout + 1] ? screen->layout + 1 : 0;
    if (!call_accept(call, "next") && !call_choice(call, "layout", layout_names, &layout))
        return false;
    layout_choose(screen, layout);
    return true;
}

static bool run_zoom(Call *call)
{
    Screen *screen = call->context;
    screen->zoomed = !screen->zoomed;
    return true;
}

static bool run_dismiss(Call *call)
{
    Screen *screen = call->context;
    if (screen->focus == PANE_CODE && !screen->zoomed)
        screen->visitor = NO_PANE;
    if (screen->focus != PANE_KEYS)
        output_put_away(screen);
    screen->focus = PANE_CODE;
    screen->zoomed = false;
    free(screen->match);
    screen->match = NULL;
    return true;
}

// Runs a command on this one's behalf. What it prints is dropped, so that the output stays as it
// is.
static bool run_quietly(Call *call, const char *command)
{
    Styled dropped = {0};
    bool done = console_execute(call->console, command, &dropped, call->error);
    styled_free(&dropped);
    return done;
}

static bool scroll_sideways(Call *call, int direction)
{
    Screen *screen = call->context;
    Pane *pane = screen_focus(screen);
    if (screen->focus != PANE_VGPRS) {
        pane->skip = MAX(pane->skip + direction * SIDEWAYS_COLUMNS, 0);
        return true;
    }
    char *command = binding_command(screen, binding_for(direction > 0 ? '.' : ','), call->error);
    bool done = command && run_quietly(call, command);
    free(command);
    return done;
}

static bool run_scroll(Call *call)
{
    static const char *const choices[] = {"up",        "down", "left",   "right", "page-up",
                                          "page-down", "top",  "bottom", NULL};
    enum { BY_ROW, SIDEWAYS, BY_PAGE, TO_END }; // the choices come in pairs
    Screen *screen = screen_of(call);
    Pane *pane = screen_focus(screen);
    unsigned choice;
    if (!call_choice(call, "direction", choices, &choice))
        return false;
    int direction = choice % 2 ? 1 : -1;
    if (choice / 2 == SIDEWAYS)
        return scroll_sideways(call, direction);
    if (choice / 2 == TO_END)
        pane_select(pane, direction > 0 ? pane->count : 0);
    else if (choice / 2 == BY_PAGE || screen->focus == PANE_KEYS)
        pane_scroll(pane, direction * (choice / 2 == BY_PAGE ? pane_page_rows(pane) : 1));
    else
        pane_select(pane, (int64_t)pane->selected + direction);
    return true;
}

static bool find(Call *call, int direction)
{
    Screen *screen = screen_of(call);
    if (!call_at_end(call)) {
        free(screen->match);
        screen->match = alloc_string(call_take_rest(call));
    }
    if (!screen->match)
        return fail(call->error, ERROR_INPUT,
                    "there is nothing to search for yet; use `find TEXT`");
    return pane_find(screen_focus(screen), screen->match, direction, call->error);
}

static bool run_find(Call *call)
{
    return find(call, 1);
}

static bool run_find_previous(Call *call)
{
    return find(call, -1);
}

// Following a branch is going to where it leads.
static int64_t chosen_pc(Screen *screen)
{
    const Disassembly *code = &screen->viewer->code;
    const OutlineEntry *entry = disassembly_entry(code, screen->viewer->cursor);
    if (screen->focus != PANE_CODE)
        return pane_link(screen_focus(screen), LINK_PC);
    if (!entry || entry->target == NO_ENTRY)
        return NO_LINK;
    return code->pc + code->outline.entries.items[entry->target].offset;
}

// A folded register has a row, and perhaps another for the GPU.
static bool is_unfolded(const Pane *pane, int64_t reg)
{
    unsigned rows = 0;
    VEC_EACH (line, &pane->content.lines)
        rows += line->links[LINK_REGISTER] == reg;
    return rows > 2;
}

static bool run_choose(Call *call)
{
    Screen *screen = screen_of(call);
    Pane *pane = screen_focus(screen);
    if (!screen->has_session)
        return true;
    long long step = pane_link(pane, LINK_STEP), wave = pane_link(pane, LINK_WAVE);
    long long lane = pane_link(pane, LINK_LANE), reg = pane_link(pane, LINK_REGISTER);
    long long pc = chosen_pc(screen);
    Text commands = {0};
    if (step != NO_LINK)
        text_printf(&commands, "goto %lld\n", step);
    if (step != NO_LINK && viewer_divergence_before(screen->viewer, step))
        text_add(&commands, "gpu\n");
    if (wave != NO_LINK)
        text_printf(&commands, "wave %lld\n", wave);
    if (lane != NO_LINK)
        text_printf(&commands, "lane %lld\n", lane);
    if (pc != NO_LINK)
        text_printf(&commands, "select *%lld\n", pc);
    if (reg >= LINK_VECTOR && !commands.length) {
        text_add(&commands, is_unfolded(pane, reg) ? "fold " : "unfold ");
        vector_name(reg - LINK_VECTOR, &commands);
    }
    if (step != NO_LINK || pc != NO_LINK)
        screen->zoomed &= screen->focus == PANE_CODE;
    bool done = true;
    for (char *rest = commands.chars, *line; done && (line = strsep(&rest, "\n")) && *line;)
        done = run_quietly(call, line);
    text_free(&commands);
    return done;
}

static bool run_redraw(Call *call)
{
    (void)call;
    terminal_repaint();
    return true;
}

static bool run_mouse(Call *call)
{
    unsigned on;
    if (!call_choice(call, "setting", (const char *const[]){"off", "on", NULL}, &on))
        return false;
    terminal_use_mouse(on);
    return true;
}

const Command screen_commands[] = {
    {"pane",
     "next | previous"
#define X(id, name, ...) " | " name
     PANES(X),
#undef X
     run_pane, COMMAND_UNSAVED, COMPLETE_USAGE, "Shows a pane, and gives it the focus.", NULL},
    {"layout", "next | main | source | masks | module | state", run_layout, COMMAND_UNSAVED,
     COMPLETE_USAGE, "Chooses which panes are shown.", NULL},
    {"zoom", "", run_zoom, COMMAND_UNSAVED, COMPLETE_NOTHING,
     "Gives the pane with the focus the whole screen, or takes that back.", NULL},
    {"dismiss", "", run_dismiss, COMMAND_UNSAVED, COMPLETE_NOTHING,
     "Returns to the code. It ends a zoom and a search, and shrinks the output. Used again, it "
     "hides a pane that the layout has no place for.",
     NULL},
    {"scroll", "up | down | left | right | page-up | page-down | top | bottom", run_scroll,
     COMMAND_UNSAVED, COMPLETE_USAGE, "Moves the selection in the pane with the focus.", NULL},
    {"find", "[TEXT]", run_find, COMMAND_UNSAVED | COMMAND_RAW, COMPLETE_NOTHING,
     "Selects the pane's next row that holds TEXT, in any case.", "find-next"},
    {"find-previous", "[TEXT]", run_find_previous, COMMAND_UNSAVED | COMMAND_RAW, COMPLETE_NOTHING,
     "Selects the pane's previous row that holds TEXT.", NULL},
    {"choose", "", run_choose, COMMAND_UNSAVED, COMPLETE_NOTHING,
     "Goes where the selected row leads. That is a step, a wave, a lane, an instruction or a "
     "branch's target. A vector register is unfolded, or folded again.",
     NULL},
    {"redraw", "", run_redraw, COMMAND_UNSAVED, COMPLETE_NOTHING, "Draws the screen again.", NULL},
    {"mouse", "on | off", run_mouse, COMMAND_UNSAVED, COMPLETE_USAGE,
     "Says whether the screen takes the mouse. With it off, the terminal selects text as usual.",
     NULL},
    {0},
};
