// Where the run stands: among the group's waves, and in time.
#include "base/bits.h"
#include "view/pages.h"

enum { WAVE_STATE_COLUMN = 22, MOST_MARKS = 500 };

static void waves_render(Viewer *viewer, int width, Styled *out)
{
    static const char *const states[] = {"ready", "at barrier", "ended"};
    const Machine *machine = viewer->session->machine;
    Target target = viewer->code.target;
    for (unsigned index = 0; index < machine->wave_count; index++) {
        const Wave *wave = &machine->waves[index];
        bool runs_next = index == machine->turn && wave->status == WAVE_READY;
        styled_link(out, LINK_WAVE, index);
        styled_add(out, ROLE_CURRENT, index == viewer->session->wave ? "▶" : " ");
        styled_printf(out, ROLE_HEADING, "wave %-2u ", index);
        styled_add(out,
                   wave->status == WAVE_AT_BARRIER ? ROLE_WARNING
                   : runs_next                     ? ROLE_GOOD
                                                   : ROLE_DIM,
                   runs_next ? "its turn" : states[wave->status]);
        const OutlineEntry *entry = disassembly_entry(&viewer->code, wave->address);
        if (wave->status != WAVE_ENDED) {
            styled_pad(out, WAVE_STATE_COLUMN - 2);
            render_counted_strip(
                (Strip){wave_mask(wave, target, REG_EXEC), .lanes = target.wave_size},
                (width - WAVE_STATE_COLUMN) / 2, out);
            styled_printf(out, ROLE_ADDRESS, " 0x%llx ",
                          (unsigned long long)viewer_pc(viewer, wave->address));
            if (entry)
                render_instruction(&viewer->code, entry, width, out);
        }
        styled_end_line(out);
    }
}

static int64_t waves_home(Viewer *viewer, int width)
{
    (void)width;
    return viewer->session->wave;
}

static void waves_caption(Viewer *viewer, Styled *out)
{
    const uint32_t *group = session_wave(viewer->session)->group,
                   *size = viewer->session->launch.groups;
    styled_printf(out, ROLE_DIM, "group %u,%u,%u of %u×%u×%u", group[0], group[1], group[2],
                  size[0], size[1], size[2]);
}

const Page waves_page = {"Waves", .render = waves_render, .home = waves_home,
                         .caption = waves_caption};

// ---- The timeline.

typedef struct {
    uint64_t step; // to go to
    const char *sign;
    Role role;
    char *text;
} Mark;

typedef VEC(Mark) Marks;

static int earlier_first(const void *a, const void *b)
{
    const Mark *x = a, *y = b;
    return x->step != y->step ? (x->step > y->step) - (x->step < y->step)
                              : strcmp(x->text, y->text);
}

static Marks find_marks(const Viewer *viewer)
{
    const Session *session = viewer->session;
    const Machine *machine = session->machine;
    Marks marks = {0};
    VEC_EACH (divergence, &session->comparison.divergences) {
        Text text = {0};
        text_printf(&text, "%s: %s", divergence->place, cause_words(divergence->cause));
        VEC_PUSH(&marks, (Mark){divergence->step + 1, "≠", ROLE_ERROR, text_take(&text)});
    }
    VEC_EACH (edit, &machine->edits)
        if (marks.count < MOST_MARKS && (!marks.count || VEC_LAST(&marks).step != edit->step))
            VEC_PUSH(&marks, (Mark){edit->step, "=", ROLE_CHANGED,
                                    alloc_string(edit->is_patch ? "patched" : "set a value")});
    VEC_EACH (event, &machine->events)
        if (marks.count < MOST_MARKS)
            VEC_PUSH(&marks, (Mark){event->step + 1, "◆", ROLE_LABEL,
                                    alloc_printf("event in wave %u", event->wave)});
    if (marks.count)
        qsort(marks.items, marks.count, sizeof(Mark), earlier_first);
    return marks;
}

static void marks_free(Marks *marks)
{
    VEC_EACH (mark, marks)
        free(mark->text);
    VEC_FREE(marks);
}

// The last step that the bar covers: the end, or until that's known, some way past now.
static uint64_t bar_length(const Viewer *viewer)
{
    uint64_t step = viewer->session->machine->step;
    return MAX(viewer->session->total_steps ?: step + step / 2 + 1, step);
}

static int bar_column(const Viewer *viewer, int width, uint64_t step)
{
    return (int)((double)MIN(step, bar_length(viewer)) / bar_length(viewer) * (width - 1) + 0.5);
}

uint64_t time_bar_step(const Viewer *viewer, int width, int column)
{
    return (uint64_t)((double)column / MAX(width - 1, 1) * bar_length(viewer) + 0.5);
}

void render_time_bar(const Viewer *viewer, int width, Styled *out)
{
    Marks marks = find_marks(viewer);
    int now = bar_column(viewer, width, viewer->session->machine->step);
    size_t next = 0;
    for (int column = 0; column < width; column++) {
        const Mark *mark = NULL;
        for (; next < marks.count && bar_column(viewer, width, marks.items[next].step) == column;
             next++)
            mark = &marks.items[next];
        if (column == now)
            styled_add(out, ROLE_CURRENT, "●");
        else if (mark)
            styled_add(out, mark->role, mark->sign);
        else
            styled_add(out, column < now ? ROLE_LANES : ROLE_DIM, column < now ? "━" : "·");
    }
    marks_free(&marks);
}

static void add_mark(const Mark *mark, Styled *out)
{
    styled_link(out, LINK_STEP, mark->step);
    styled_printf(out, mark->role, "%s ", mark->sign);
    styled_printf(out, ROLE_ADDRESS, "step %-8llu ", (unsigned long long)mark->step);
    styled_printf(out, ROLE_PLAIN, "%s\n", mark->text);
}

static void timeline_render(Viewer *viewer, int width, Styled *out)
{
    const Session *session = viewer->session;
    render_time_bar(viewer, width, out);
    styled_end_line(out);
    Marks marks = find_marks(viewer);
    VEC_PUSH(&marks, (Mark){0, " ", ROLE_PLAIN, alloc_string("dispatch starts")});
    VEC_PUSH(&marks, (Mark){session->machine->step, "●", ROLE_CURRENT, alloc_string("now")});
    if (session->total_steps)
        VEC_PUSH(&marks, (Mark){session->total_steps, " ", ROLE_PLAIN, alloc_string("the end")});
    qsort(marks.items, marks.count, sizeof(Mark), earlier_first);
    VEC_EACH (mark, &marks)
        add_mark(mark, out);
    if (!session->total_steps)
        styled_add(out, ROLE_DIM, "  The end is not known until it has been reached.\n");
    marks_free(&marks);
}

const Page timeline_page = {"Timeline", .render = timeline_render, .heading_rows = 1};
