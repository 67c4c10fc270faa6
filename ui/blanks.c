// What the {BLANKS} in a key's command stand for.
#include "base/bits.h"
#include "screen.h"

typedef void Filler(Screen *screen, int argument, Text *text);

static void fill_pc(Screen *screen, int direction, Text *text)
{
    (void)direction;
    text_printf(text, "0x%llx",
                (unsigned long long)viewer_pc(screen->viewer, screen->viewer->cursor));
}

// The selected row's register, or else the selected instruction's first; NO_LINK if neither has
// one.
static int64_t selected_register(Screen *screen)
{
    int64_t reg = pane_link(screen_focus(screen), LINK_REGISTER);
    Inst inst;
    if (reg != NO_LINK || !viewer_selected(screen->viewer, &inst))
        return reg;
    RegisterOperands operands;
    register_operands(&inst, &operands);
    if (!operands.count)
        return NO_LINK;
    return operands.items[0].reg + (operands.items[0].kind == OPERAND_VGPR ? LINK_VECTOR : 0);
}

static void fill_register(Screen *screen, int with_lane, Text *text)
{
    int64_t reg = selected_register(screen);
    int lane = screen->console->session.lane;
    if (reg >= LINK_VECTOR)
        vector_name(reg - LINK_VECTOR, text);
    else if (reg != NO_LINK)
        scalar_name(screen->viewer->code.target.arch, reg, text);
    if (reg >= LINK_VECTOR && with_lane && lane != NO_LANE)
        text_printf(text, "[%d]", lane);
}

static void fill_formatted(Screen *screen, int direction, Text *text)
{
    if (screen->focus == PANE_MEMORY)
        text_add(text, "memory");
    else
        fill_register(screen, direction, text);
}

static void fill_break_or_clear(Screen *screen, int direction, Text *text)
{
    (void)direction;
    bool has_one = false;
    VEC_EACH (breakpoint, &screen->console->session.breakpoints)
        VEC_EACH (address, &breakpoint->addresses)
            has_one |= *address == screen->viewer->cursor;
    text_add(text, has_one ? "clear" : "break");
}

static void add_neighbour(uint64_t index, int direction, uint64_t count, Text *text)
{
    text_printf(text, "%llu", (unsigned long long)((index + count + direction) % count));
}

static void fill_lane(Screen *screen, int direction, Text *text)
{
    int lane = screen->console->session.lane;
    add_neighbour(viewer_lane(screen->viewer), lane == NO_LANE && direction > 0 ? 0 : direction,
                  screen->viewer->code.target.wave_size, text);
}

static void fill_wave(Screen *screen, int direction, Text *text)
{
    const Session *session = &screen->console->session;
    add_neighbour(session->wave, direction, session->machine->wave_count, text);
}

static void fill_group(Screen *screen, int direction, Text *text)
{
    const Session *session = &screen->console->session;
    const uint32_t *group = session_wave(session)->group, *size = session->launch.groups;
    add_neighbour(group[0] + size[0] * (group[1] + (uint64_t)size[1] * group[2]), direction,
                  launch_group_count(&session->launch), text);
}

static void fill_masks(Screen *screen, int direction, Text *text)
{
    // A mask as a bool for each invocation is for wave64 alone.
    unsigned count = screen->viewer->code.target.wave_size == 64 ? MASKS_BOOL + 1 : MASKS_BOOL;
    text_add(text,
             mask_lowering_names[(screen->console->session.settings.lowering.masks + direction) %
                                 count]);
}

static void fill_float(Screen *screen, int direction, Text *text)
{
    text_add(
        text,
        float_lowering_names[(screen->console->session.settings.lowering.floats + direction) % 2]);
}

bool fill_blank(Screen *screen, const char *name, size_t length, Text *text, Error *error)
{
    static const struct {
        const char *name;
        Filler *fill;
        int argument;
    } blanks[] = {
        {"pc", fill_pc, 0},
        {"register", fill_register, false},
        {"place", fill_register, true},
        {"formatted", fill_formatted, false},
        {"break-or-clear", fill_break_or_clear, 0},
        {"next-lane", fill_lane, 1},
        {"previous-lane", fill_lane, -1},
        {"next-wave", fill_wave, 1},
        {"previous-wave", fill_wave, -1},
        {"next-group", fill_group, 1},
        {"previous-group", fill_group, -1},
        {"next-masks", fill_masks, 1},
        {"next-float", fill_float, 1},
    };
    if (!screen->has_session) {
        *error = screen->no_session;
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(blanks); i++)
        if (strlen(blanks[i].name) == length && !memcmp(blanks[i].name, name, length))
            blanks[i].fill(screen, blanks[i].argument, text);
    return true;
}
