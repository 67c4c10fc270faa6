// Where each pane goes.
#include "base/bits.h"
#include "screen.h"

enum { MOST_SLOTS = 10, ROOMY_WIDTH = 140, ROOMY_HEIGHT = 36, SOURCE_GUTTER = 7 };

// In percent of the room between the masks and the output.
typedef struct {
    uint8_t left, top, right, bottom;
} Area;

typedef struct {
    PaneId pane;
    Area area;
} Slot;

typedef struct {
    Area wide, tall; // what a visitor covers
    Slot slots[MOST_SLOTS];
} Layout;

const char *const layout_names[] = {"main", "source", "masks", "module", "state", NULL};

static const Layout layouts[] = {
    {{0, 56, 100, 100},
     {0, 56, 100, 100},
     {{PANE_CODE, {0, 0, 58, 56}},
      {PANE_GLSL, {58, 0, 100, 27}},
      {PANE_SPIRV, {58, 27, 100, 56}},
      {PANE_VGPRS, {0, 56, 58, 100}},
      {PANE_SGPRS, {58, 56, 100, 100}}}},
    {{0, 60, 100, 100},
     {50, 0, 100, 60},
     {{PANE_CODE, {0, 0, 50, 60}},
      {PANE_SOURCE, {50, 0, 100, 60}},
      {PANE_VGPRS, {0, 60, 58, 100}},
      {PANE_SGPRS, {58, 60, 100, 100}}}},
    {{0, 45, 100, 100},
     {58, 0, 100, 45},
     {{PANE_CODE, {0, 0, 58, 45}}, {PANE_SGPRS, {58, 0, 100, 45}}, {PANE_EXEC, {0, 45, 100, 100}}}},
    {{0, 50, 100, 100},
     {48, 0, 100, 50},
     {{PANE_CODE, {0, 0, 48, 50}},
      {PANE_SPIRV_MODULE, {48, 0, 100, 50}},
      {PANE_GLSL_MODULE, {0, 50, 100, 100}}}},
    {{0, 64, 100, 100},
     {50, 0, 100, 64},
     {{PANE_CODE, {0, 0, 50, 40}},
      {PANE_WAVES, {50, 0, 100, 40}},
      {PANE_BREAKPOINTS, {0, 40, 50, 64}},
      {PANE_DISPLAYS, {50, 40, 100, 64}},
      {PANE_MEMORY, {0, 64, 50, 100}},
      {PANE_TIMELINE, {50, 64, 100, 100}}}},
};

// The main one, where there's room. A program that wasn't compiled from source has EXEC's history
// in that place.
static const Layout roomy_layout = {{0, 62, 100, 100},
                                    {33, 0, 100, 62},
                                    {{PANE_CODE, {0, 0, 33, 62}},
                                     {PANE_SOURCE, {33, 0, 69, 42}},
                                     {PANE_EXPLAIN, {33, 42, 69, 62}},
                                     {PANE_GLSL, {69, 0, 100, 16}},
                                     {PANE_SPIRV, {69, 16, 100, 42}},
                                     {PANE_MEMORY, {69, 42, 100, 62}},
                                     {PANE_VGPRS, {0, 62, 69, 100}},
                                     {PANE_SGPRS, {69, 62, 100, 100}}}};

// The main ones where the other side is a module, whose lines and values are what is being read.
static const Layout pair_layout = {{0, 60, 100, 100},
                                   {48, 0, 100, 60},
                                   {{PANE_CODE, {0, 0, 48, 60}},
                                    {PANE_SPIRV, {48, 0, 100, 60}},
                                    {PANE_VGPRS, {0, 60, 48, 100}},
                                    {PANE_GLSL, {48, 60, 100, 100}}}};
static const Layout roomy_pair_layout = {{0, 68, 100, 100},
                                         {38, 0, 100, 68},
                                         {{PANE_CODE, {0, 0, 38, 68}},
                                          {PANE_SPIRV, {38, 0, 100, 40}},
                                          {PANE_GLSL, {38, 40, 100, 68}},
                                          {PANE_VGPRS, {0, 68, 69, 100}},
                                          {PANE_SGPRS, {69, 68, 100, 100}}}};

// The main one in a lesson. The source takes no more columns than it needs.
static Layout lesson_layout(const Screen *screen)
{
    Box all = terminal_box();
    int needed = 0;
    VEC_EACH (line, &screen->console->session.source.shader)
        needed = MAX(needed, (int)strlen(line->text) + SOURCE_GUTTER);
    uint8_t split = MIN(MAX(100 - (100 * needed + all.width - 1) / all.width, 50), 64);
    if (screen->console->session.module)
        return (Layout){{0, 0, 100, 100},
                        {48, 0, 100, 100},
                        {{PANE_CODE, {0, 0, 48, 100}}, {PANE_SPIRV, {48, 0, 100, 100}}}};
    if (all.height < ROOMY_HEIGHT)
        return (Layout){{0, 0, 100, 100},
                        {split, 0, 100, 100},
                        {{PANE_CODE, {0, 0, split, 100}}, {PANE_SOURCE, {split, 0, 100, 100}}}};
    split = all.width < ROOMY_WIDTH ? split : 50;
    return (Layout){{0, 60, 100, 100},
                    {split, 0, 100, 60},
                    {{PANE_CODE, {0, 0, split, 60}},
                     {PANE_SOURCE, {split, 0, 100, 60}},
                     {PANE_VGPRS, {0, 60, split, 100}},
                     {PANE_GLSL, {split, 60, 100, 100}}}};
}

static Layout layout_of(const Screen *screen)
{
    Box all = terminal_box();
    const Session *session = &screen->console->session;
    if (screen_has_lesson(screen) && !screen->layout &&
        (!session->module || all.height < ROOMY_HEIGHT))
        return lesson_layout(screen);
    bool roomy = all.width >= ROOMY_WIDTH && all.height >= ROOMY_HEIGHT;
    if (session->module && !screen->layout)
        return roomy ? roomy_pair_layout : pair_layout;
    return roomy && !screen->layout ? roomy_layout : layouts[screen->layout];
}

static PaneId pane_in(const Screen *screen, const Slot *slot)
{
    const Program *program = screen->console->session.program;
    bool has_source = screen->console->session.source.shader.count ||
                      (screen->has_session && program->kernel && program->lines.count);
    return slot->pane == PANE_SOURCE && !screen->layout && !has_source ? PANE_EXEC : slot->pane;
}

static bool has_place(const Screen *screen, PaneId pane)
{
    Layout layout = layout_of(screen);
    for (const Slot *slot = layout.slots; slot->area.right; slot++)
        if (pane_in(screen, slot) == pane)
            return true;
    return pane == PANE_OUTPUT || pane == PANE_KEYS ||
           (pane == PANE_DISPLAYS && screen->console->session.displays.count);
}

void layout_choose(Screen *screen, unsigned layout)
{
    screen->layout = layout;
    screen->visitor = NO_PANE;
    screen->focus = PANE_CODE;
    screen->zoomed = false;
}

void layout_show(Screen *screen, PaneId pane)
{
    if (!has_place(screen, pane))
        screen->visitor = pane;
    screen->focus = pane;
}

// A rule is drawn in the column before each pane that doesn't start a row.
static Box box_of(Area area, Box room)
{
    int left = room.width * area.left / 100 + (area.left > 0);
    int top = (room.height * area.top + 50) / 100, bottom = (room.height * area.bottom + 50) / 100;
    return (Box){left, room.y + top, room.width * area.right / 100 - left, bottom - top};
}

static bool overlap(Area a, Area b)
{
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

static void place_panes(Screen *screen, Box room)
{
    Layout layout = layout_of(screen);
    if (!has_place(screen, screen->focus))
        screen->visitor = screen->focus; // a resize took its place away
    if (screen->visitor != NO_PANE && has_place(screen, screen->visitor))
        screen->visitor = NO_PANE;
    Area covered = {0};
    if (screen->visitor != NO_PANE)
        covered = pane_types[screen->visitor].traits & WIDE ? layout.wide : layout.tall;
    for (const Slot *slot = layout.slots; slot->area.right; slot++) {
        if (pane_in(screen, slot) == screen->focus && overlap(slot->area, covered)) {
            screen->visitor = NO_PANE;
            covered = (Area){0};
        }
    }
    for (const Slot *slot = layout.slots; slot->area.right; slot++)
        if (!overlap(slot->area, covered))
            screen->panes[pane_in(screen, slot)].box = box_of(slot->area, room);
    if (screen->visitor != NO_PANE)
        screen->panes[screen->visitor].box = box_of(covered, room);
}

int layout_output_limit(const Screen *screen)
{
    return terminal_box().height * (screen_has_lesson(screen) ? 5 : 3) / 8;
}

void layout_arrange(Screen *screen)
{
    Box room = terminal_box();
    size_t displays = screen->console->session.displays.count;
    int least = MAX(room.height / 8, 2), wanted = (int)MAX(screen->output.fresh_rows, displays) + 1;
    int output = MAX(least, MIN(wanted, layout_output_limit(screen)));
    room.y = 1 + (int)screen->masks.lines.count;
    room.height -= room.y + BOTTOM_ROWS;
    for (PaneId pane = 0; pane < PANE_COUNT; pane++)
        screen->panes[pane].box = (Box){0};
    if (screen->zoomed || screen->focus == PANE_KEYS) {
        screen_focus(screen)->box = room;
        if (screen->focus == PANE_OUTPUT || screen->focus == PANE_KEYS ||
            !screen->output.fresh_rows)
            return;
    }
    room.height -= output;
    screen->panes[PANE_OUTPUT].box = (Box){0, room.y + room.height, room.width, output};
    if (screen->zoomed || !screen->has_session || room.height < (screen_has_lesson(screen) ? 4 : 8))
        screen->panes[screen->focus == PANE_OUTPUT ? PANE_CODE : screen->focus].box = room;
    else
        place_panes(screen, room);

    // Displays share the output's rows, while it has no news that needs them all.
    Box *band = &screen->panes[PANE_OUTPUT].box;
    if (displays && !screen->panes[PANE_DISPLAYS].box.width &&
        (!screen->output.fresh_rows || screen->focus == PANE_DISPLAYS)) {
        screen->panes[PANE_DISPLAYS].box = box_of((Area){35, 0, 100, 100}, *band);
        band->width = screen->panes[PANE_DISPLAYS].box.x - 1;
    }
}
