// EXEC over time: steps down, lanes across. A lane that's off shows which saved mask it waits in.
#include "base/bits.h"
#include "view/pages.h"

enum { STEP_WIDTH = 7, LABEL_WIDTH = 9 };

static void add_saved_masks(const Outline *outline, Target target, uint32_t scope, Styled *out)
{
    if (!scope)
        return;
    const MaskScope *mask = &outline->scopes.items[scope];
    add_saved_masks(outline, target, mask->parent, out);
    styled_printf(out, ROLE_MASK, "%s%u ", mask->parent ? "  " : "", mask->depth);
    styled_printf(out, ROLE_LABEL, "%s",
                  idiom_label(mask->idiom == IDIOM_ELSE_LANES ? IDIOM_IF : mask->idiom));
    styled_add(out, ROLE_DIM, " in ");
    render_mask_name(target, mask->reg, out);
}

static void exec_caption(Viewer *viewer, Styled *out)
{
    const Disassembly *code = &viewer->code;
    const Wave *wave = session_wave(viewer->session);
    const OutlineEntry *entry = disassembly_entry(code, wave->address);
    if (entry && wave->status != WAVE_ENDED)
        add_saved_masks(&code->outline, code->target, entry->scope_before, out);
}

static void add_step(Viewer *viewer, const RecentStep *step, int strip_width, int width,
                     Styled *out)
{
    const Disassembly *code = &viewer->code;
    const OutlineEntry *entry = disassembly_entry(code, step->address);
    styled_link(out, LINK_STEP, step->step + 1);
    styled_printf(out, ROLE_ADDRESS, "%*llu ", STEP_WIDTH - 1, (unsigned long long)step->step + 1);
    render_strip((Strip){step->exec, code->target.wave_size, .waits = step->waits}, strip_width,
                 out);
    Inst then;
    if (session_edited_instruction(viewer->session, step->address, step->step, &then)) {
        Text text = {0};
        isa_print(code->target, &then, &text);
        styled_add(out, ROLE_PLAIN, " ");
        render_code(SYNTAX_ASSEMBLY, text_string(&text), text.length, out);
        text_free(&text);
        return;
    }
    if (!entry)
        return;
    const MaskScope *scopes = code->outline.scopes.items;
    int before = scopes[entry->scope_before].depth, after = scopes[entry->scope_after].depth;
    bool turns = before == after && entry->scope_before != entry->scope_after;
    styled_add(out, ROLE_PLAIN, " ");
    styled_repeat(out, ROLE_MASK, "│", MIN(before, after) - turns);
    styled_add(out, ROLE_MASK, turns ? "├" : before < after ? "╭" : before > after ? "╰" : "");
    if (entry->idiom || entry->starts)
        styled_printf(out, ROLE_LABEL, "%s: ", idiom_label(entry->idiom ?: entry->starts));
    render_instruction(code, entry, width, out);
}

static void exec_row(Viewer *viewer, int width, size_t row, Styled *out)
{
    const RecentSteps *recent = viewer_trail(viewer);
    unsigned lanes = viewer->code.target.wave_size;
    int strip_width = MIN(width - STEP_WIDTH - LABEL_WIDTH, MAX(width / 2, (int)lanes));
    styled_keep_whole(out);
    if (row) {
        add_step(viewer, &recent->steps.items[row - 1], strip_width, width, out);
    } else {
        styled_printf(out, ROLE_DIM, "%*s ", STEP_WIDTH - 1, "step");
        render_lane_ruler(lanes, strip_width, out);
        styled_add(out, ROLE_DIM,
                   recent->steps.count ? " ■ on, 1-9 waits in that saved mask"
                                       : " no steps to show");
    }
    styled_end_line(out);
}

static size_t exec_count(Viewer *viewer, int width)
{
    (void)width;
    return 1 + viewer_trail(viewer)->steps.count;
}

static int64_t exec_home(Viewer *viewer, int width)
{
    return exec_count(viewer, width) - 1;
}

const Page exec_page = {"EXEC",
                        .count = exec_count,
                        .render_row = exec_row,
                        .home = exec_home,
                        .caption = exec_caption,
                        .heading_rows = 1};
