// The selected instruction's lines in the other side's module, each with its values.
#include "base/bits.h"
#include "foreign_run.h"
#include "module/module.h"

typedef struct {
    Viewer *viewer;
    const ForeignRun *run;
    Syntax syntax;
    int64_t pc;
    Visit visit;
    const Divergence *fault; // in this instruction, or NULL
    int width;
    Styled *out;
    VEC(ValueMatch) results; // this instruction's
} Excerpt;

static const char *comment_of(const Excerpt *e)
{
    return e->syntax == SYNTAX_SPIRV ? ";" : "//";
}

static const Divergence *fault_at(const Session *session, int64_t pc)
{
    VEC_EACH (fault, &session->comparison.divergences)
        if (fault->pc == pc)
            return fault;
    return NULL;
}

// The guest's result that an instruction of the module holds. A move's is another instruction's.
static const ValueMatch *result_in(const Excerpt *e, uint32_t instruction)
{
    VEC_EACH (match, &e->results)
        if (match->instruction == instruction)
            return match;
    return NULL;
}

static void add_result_name(const Excerpt *e, const ValueMatch *match)
{
    if (!location_is_register(match->at))
        return;
    Text name = {0};
    VEC_EACH (each, &e->results)
        if (each->instruction == match->instruction && location_is_register(each->at)) {
            text_add(&name, name.length ? "," : "");
            location_name(each->at, &e->viewer->session->launch, &name);
        }
    styled_add(e->out, ROLE_DIM, " ");
    styled_add(e->out, match->at.in == IN_VECTOR ? ROLE_VECTOR : ROLE_SCALAR, name.chars);
    styled_add(e->out, ROLE_DIM, ":");
    text_free(&name);
}

static bool is_the_wrong_result(const Excerpt *e, const ValueMatch *match)
{
    const Divergence *fault = e->fault;
    return match && fault && fault->step == e->visit.step && fault->certainty != CERTAINTY_GUESS &&
           location_is_register(fault->at) && locations_overlap(fault->at, match->at);
}

// What the guest has where the module's result differs.
static void add_expected(const Excerpt *e, const ValueMatch *match, const IdValues *actual,
                         int column)
{
    const Divergence *fault = e->fault;
    IdValues expected = {actual->differing, .differing = actual->differing, .scalars = 1,
                         .bits = actual->bits, .kind = actual->kind};
    bool is_whole = actual->bits > 32 && fault->at.count > 1;
    unsigned shift = is_whole ? 0 : 32 * (match->at.first > fault->at.first);
    expected.bits = is_whole ? 64 : MIN(actual->bits, 32);
    EACH_BIT (lane, actual->differing) {
        uint64_t value = fault->expected[fault->per_lane ? lane : 0];
        expected.values[0][lane] =
            value >> (actual->bits == 1 && fault->show == VALUE_MASK ? lane : shift) &
            low_bits(expected.bits);
    }
    // A strip of only the lanes that differ would say that the others are off.
    EACH_BIT (lane, actual->bits == 1 ? actual->ran & ~actual->differing : 0)
        expected.values[0][lane] = actual->values[0][lane];
    expected.ran = actual->bits == 1 ? actual->ran : expected.ran;
    // Lane under lane, so that they can be compared.
    styled_printf(e->out, ROLE_ERROR, "\n  %s should be", fault->place);
    if (styled_column(e->out) + 2 > column)
        styled_end_line(e->out);
    styled_pad(e->out, column - 2);
    render_id_values(e->viewer, &expected, comment_of(e), e->width, e->out);
}

// Such as the one that makes a value undefined, which may be no result's.
static bool is_named_by_fault(const Excerpt *e, uint32_t instruction)
{
    return e->fault && e->fault->spirv.count == 1 &&
           !strcmp(e->fault->spirv.items[0],
                   spirv_instruction_text(e->viewer->session->module->spirv, instruction));
}

static void add_line(const Excerpt *e, const SpirvLine *line, bool has_values)
{
    const ValueMatch *match = has_values ? result_in(e, line->pc) : NULL;
    const char *code = line->text + strspn(line->text, " ");
    IdValues values = {0};
    if (has_values)
        values = foreign_values(e->viewer, e->run, e->visit, line->pc);
    if (is_the_wrong_result(e, match))
        values.differing =
            values.ran &
            (e->fault->per_lane || e->fault->show == VALUE_MASK ? e->fault->lanes : UINT64_MAX);
    if (match && location_is_register(match->at))
        styled_link(e->out, LINK_REGISTER,
                    match->at.first + (match->at.in == IN_VECTOR ? LINK_VECTOR : 0));
    styled_add(e->out, ROLE_ERROR, match && e->fault ? "≠" : " ");
    if (match)
        add_result_name(e, match);
    styled_add(e->out, ROLE_PLAIN, " ");
    render_code(e->syntax, code, strlen(code), e->out);
    int column = render_id_values(e->viewer, &values, comment_of(e), e->width, e->out);
    if (match && values.differing)
        add_expected(e, match, &values, column);
    styled_end_line(e->out);
}

// Where an instruction becomes several statements, the first has the values.
static size_t add_lines(const Excerpt *e, const SpirvListing *lines)
{
    size_t count = 0;
    VEC_EACH (line, lines) {
        if (line->role == LINE_SUPPORT ||
            (foreign_pc(e->run, line) != e->pc && !result_in(e, line->pc) &&
             !is_named_by_fault(e, line->pc)))
            continue;
        add_line(e, line, line == lines->items || line[-1].pc != line->pc);
        count++;
    }
    return count;
}

static void add_note(const Excerpt *e, Role role, const char *lead, const char *words)
{
    Styled line = {0};
    styled_printf(&line, role, "%s%s\n", lead, words);
    styled_add_wrapped(e->out, &line, e->width);
    styled_free(&line);
}

static void add_fault(const Excerpt *e)
{
    const Divergence *fault = e->fault;
    if (fault->computed_as)
        add_note(e, ROLE_ERROR, "≠ computed as ", fault->computed_as);
    else if (fault->deed)
        add_note(e, ROLE_ERROR, "≠ this ", fault->deed);
}

bool render_foreign_lines(Viewer *viewer, Syntax syntax, int width, Styled *out)
{
    if (!viewer_module(viewer))
        return false;
    const ForeignRun *run = foreign_run(viewer);
    int64_t pc = viewer_pc(viewer, viewer->cursor);
    Excerpt e = {viewer, run, syntax, pc, {0}, fault_at(viewer->session, pc), width, out, {0}};
    if (!run) {
        add_note(&e, ROLE_DIM, "", "The module has no guest. `spirv all` prints it.");
        return true;
    }
    const ModuleText *text = foreign_text(viewer, language_of(syntax));
    e.visit = foreign_visit(viewer, run);
    VEC_EACH (match, &run->matching.values)
        if (match->pc == pc)
            VEC_PUSH(&e.results, *match);
    size_t count = add_lines(&e, &text->lines);
    VEC_FREE(&e.results);
    if (!text->lines.count)
        add_note(&e, ROLE_WARNING, "", text->error.message);
    else if (run->failure.kind)
        add_note(&e, ROLE_WARNING, "The module has no values: ", run->failure.message);
    else if (!count && e.visit.count)
        add_note(&e, ROLE_DIM, "", "No line of the module is this one's own.");
    else if (!e.visit.count)
        add_note(&e, ROLE_DIM, "", "This wave doesn't run it in this state.");
    if (e.fault)
        add_fault(&e);
    return true;
}

void render_foreign_caption(Viewer *viewer, Styled *out)
{
    const Session *session = viewer->session;
    const ForeignRun *run = foreign_run(viewer);
    styled_printf(out, ROLE_DIM, "the module's, of 0x%llx",
                  (unsigned long long)viewer_pc(viewer, viewer->cursor));
    Visit visit = run ? foreign_visit(viewer, run) : (Visit){0};
    if (visit.count > 1)
        styled_printf(out, ROLE_DIM, ", run %u of %u", visit.index + 1, visit.count);
    if (session->machine->edits.count && VEC_LAST(&session->machine->edits).step)
        styled_add(out, ROLE_WARNING, ", unedited");
}
