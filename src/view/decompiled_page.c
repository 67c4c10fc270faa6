// The program as GLSL for a person, with each line tied to the instruction that finishes it.
#include "debug/decompiled.h"
#include "translations.h"

static const ModuleText *decompiled_text(Viewer *viewer)
{
    ModuleText *text = &viewer->translations->texts[TEXT_DECOMPILED];
    if (!text->made)
        session_decompile(viewer->session, &text->lines, &text->error);
    text->made = true;
    return text;
}

// An instruction with no line of its own is part of a later one's.
static int64_t decompiled_home(Viewer *viewer, int width)
{
    (void)width;
    const SpirvListing *lines = &decompiled_text(viewer)->lines;
    const SpirvLine *best = NULL, *last = NULL;
    VEC_EACH (line, lines) {
        if (line->role == LINE_SUPPORT)
            continue;
        last = line;
        if (line->pc >= viewer_pc(viewer, viewer->cursor) && (!best || line->pc < best->pc))
            best = line;
    }
    return last ? (best ?: last) - lines->items : NO_ROW;
}

static size_t decompiled_count(Viewer *viewer, int width)
{
    (void)width;
    return decompiled_text(viewer)->lines.count ?: 1;
}

static void decompiled_row(Viewer *viewer, int width, size_t row, Styled *out)
{
    enum { MARGIN = 8 };
    const ModuleText *text = decompiled_text(viewer);
    if (!text->lines.count) {
        styled_add_error(out, &text->error);
        return;
    }
    const SpirvLine *line = &text->lines.items[row];
    if (line->role != LINE_SUPPORT) {
        bool selected = line->pc == text->lines.items[decompiled_home(viewer, width)].pc;
        styled_link(out, LINK_PC, line->pc);
        styled_printf(out, selected ? ROLE_CURRENT : ROLE_ADDRESS, "%s0x%02x", selected ? "›" : " ",
                      line->pc);
    }
    styled_pad(out, MARGIN);
    render_code(SYNTAX_C, line->text, strlen(line->text), out);
    styled_end_line(out);
}

const Page decompiled_page = {"Decompiled", .count = decompiled_count, .render_row = decompiled_row,
                              .home = decompiled_home};
