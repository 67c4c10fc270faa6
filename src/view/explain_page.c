// The last step and the selected instruction, in words.
#include "base/bits.h"
#include "view/pages.h"

static void add_descriptors(Viewer *viewer, const Inst *inst, Styled *out)
{
    (void)viewer, (void)inst, (void)out;
}

static void explain_render(Viewer *viewer, int width, Styled *out)
{
    (void)width;
    styled_add(out, ROLE_HEADING, "Last step: ");
    render_sentence(viewer, out);
    styled_end_line(out);
    Inst inst;
    const OutlineEntry *entry = viewer_selected(viewer, &inst);
    if (!entry)
        return;
    const Wave *wave = session_wave(viewer->session);
    bool is_next = viewer->cursor == wave->address && wave->status != WAVE_ENDED;
    styled_link(out, LINK_PC, viewer_pc(viewer, viewer->cursor));
    styled_add(out, ROLE_HEADING, is_next ? "Next: " : "Selected: ");
    render_instruction(&viewer->code, entry, out);
    Text words = {0};
    if (inst.opcode != OP_INVALID)
        lift_describe(&inst, &words);
    styled_printf(out, ROLE_PLAIN, "\n  %s", text_string(&words));
    styled_finish(out);
    text_free(&words);
    add_descriptors(viewer, &inst, out);
}

const Page explain_page = {"Explain", .render = explain_render, .wraps = true};
