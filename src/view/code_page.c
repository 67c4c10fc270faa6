// The disassembly, with breakpoints, branch arrows, nesting and idioms.
#include <math.h>

#include "base/bits.h"
#include "view/pages.h"

enum { ROOMY = 64, LABEL_COLUMN = 66 };

static int pc_digits(const Disassembly *code)
{
    int digits = 2;
    while (code->bytes.count > UINT64_C(1) << 4 * digits)
        digits++;
    return digits;
}

static void take_out(char *text, const char *found, size_t start, size_t length)
{
    for (char *at = text; (at = strstr(at, found));)
        memmove(at + start, at + start + length, strlen(at + start + length) + 1);
}

// What says least goes first: an encoding's suffix, and if it's still too long, spaces.
static void shorten(char *text, bool narrow, int room)
{
    static const char *const suffixes[] = {"_e32 ", "_e64 ", "_dpp ", "_sdwa "};
    for (size_t i = 0; i < COUNT_OF(suffixes) && (narrow || (int)strlen(text) > room); i++)
        take_out(text, suffixes[i], 0, strlen(suffixes[i]) - 1);
    if ((int)strlen(text) > room)
        take_out(text, ", ", 1, 1);
}

// As a word, and as a float or as characters where it looks like one.
static void add_data_word(const Disassembly *code, const OutlineEntry *entry, Styled *out)
{
    uint32_t word = 0;
    char letters[5] = {0};
    memcpy(&word, code->bytes.items + entry->offset, MIN(code->bytes.count - entry->offset, 4));
    memcpy(letters, &word, sizeof word);
    float size = fabsf(f32_from_bits(word));
    Inst inst;
    disassembly_decode(code, entry, &inst);
    styled_printf(out, ROLE_DIM, "data 0x%08x", word);
    if (inst.opcode == OP_s_code_end)
        styled_add(out, ROLE_COMMENT, "  padding");
    else if (strspn(letters, "abcdefghijklmnopqrstuvwxyz0123456789") == sizeof word)
        styled_printf(out, ROLE_COMMENT, "  \"%s\"", letters);
    else if (size >= 1e-6F && size <= 1e6F)
        styled_printf(out, ROLE_COMMENT, "  %g", f32_from_bits(word));
}

static void add_arms(const Disassembly *code, const OutlineEntry *entry, Styled *out)
{
    const JumpTable *table = jump_table_of(&code->outline.tables, entry->offset);
    for (size_t i = 0; table && i < table->arms.count; i++)
        styled_printf(out, ROLE_LABEL, "%s0x%0*x", i ? ", " : " to ", pc_digits(code),
                      table->arms.items[i]);
}

static void add_instruction(const Disassembly *code, const OutlineEntry *entry, bool narrow,
                            int room, Styled *out)
{
    Inst inst;
    Text text = {0};
    disassembly_decode(code, entry, &inst);
    if (entry->is_data) {
        add_data_word(code, entry, out);
    } else if (entry->target == NO_ENTRY) {
        isa_print(code->target, &inst, &text);
        shorten(text.chars, narrow, room);
        render_code(SYNTAX_ASSEMBLY, text.chars, strlen(text.chars), out);
        add_arms(code, entry, out);
    } else {
        styled_add(out, ROLE_KEYWORD, opcode_info(inst.opcode)->name);
        styled_printf(out, ROLE_LABEL, " 0x%0*x", pc_digits(code),
                      code->outline.entries.items[entry->target].offset);
    }
    text_free(&text);
}

void render_instruction(const Disassembly *code, const OutlineEntry *entry, int width, Styled *out)
{
    add_instruction(code, entry, false, width - styled_column(out), out);
}

static void add_gutter(const Viewer *viewer, uint64_t address, Styled *out)
{
    const Verdict *verdict = &viewer->session->verdict;
    const char *mark = " ";
    VEC_EACH (culprit, &verdict->culprits)
        if (culprit->pc == viewer_pc(viewer, address))
            mark = "≠";
    VEC_EACH (divergence, &viewer->session->comparison.divergences)
        if (divergence->pc == viewer_pc(viewer, address))
            mark = "≠";
    VEC_EACH (breakpoint, &viewer->session->breakpoints)
        VEC_EACH (place, &breakpoint->addresses)
            if (*place == address && (breakpoint->enabled || *mark == ' '))
                mark = !breakpoint->enabled ? "○" : breakpoint->condition.expr ? "◆" : "●";
    styled_add(out, ROLE_BREAKPOINT, mark);
    const Wave *wave = session_wave(viewer->session);
    bool current = wave->address == address && wave->status != WAVE_ENDED;
    styled_add(out, ROLE_CURRENT, current ? "▶" : " ");
    styled_printf(out, current ? ROLE_CURRENT : ROLE_ADDRESS, "0x%0*llx ", pc_digits(&viewer->code),
                  (unsigned long long)(address - viewer->code.address));
}

// `entry` is NULL on a row that arrows only pass through.
static void add_arrows(const Disassembly *code, Arrows arrows, const OutlineEntry *entry,
                       Styled *out)
{
    if (!code->arrow_columns)
        return;
    static const char *const joints[2][3] = {{"╭", "╰", "├"}, {"┬", "┴", "┼"}};
    bool across = false;
    for (int column = code->arrow_columns - 1; column >= 0; column--) {
        bool up = arrows.up >> column & 1, down = arrows.down >> column & 1;
        if (arrows.ends >> column & 1)
            styled_add(out, ROLE_DIM, joints[across][2 * up + down - 1]);
        else
            styled_add(out, ROLE_DIM, across ? "─" : up && down ? "│" : " ");
        across |= arrows.ends >> column & 1;
    }
    styled_add(out, ROLE_DIM, entry && entry->is_target ? "›" : across ? "─" : " ");
}

static void add_idioms(const OutlineEntry *entry, Styled *out)
{
    if (entry->starts)
        styled_printf(out, ROLE_LABEL, " %s%s", idiom_label(entry->starts),
                      entry->idiom ? "," : "");
    if (entry->idiom)
        styled_printf(out, ROLE_LABEL, " %s", idiom_label(entry->idiom));
}

// A move's literal has no type, so there its looks decide.
static void add_literal(const Disassembly *code, const OutlineEntry *entry, Styled *out)
{
    enum { LARGEST_DIVISOR = 1 << 24 };
    Inst inst;
    disassembly_decode(code, entry, &inst);
    const char *name = opcode_info(inst.opcode)->name;
    bool is_untyped =
        strstr(name, "mov_b32") || strstr(name, "cndmask") || strstr(name, "cselect_b32");
    for (const Operand *source = inst.src; !entry->is_data && source < inst.src + 3; source++) {
        uint32_t dword = source->value;
        DisplayFormat format = format_of_type(source->type)
                                   ?: is_untyped ? format_guess(&dword, 1)
                                                 : FORMAT_HEX;
        if (source->kind != OPERAND_CONSTANT || source->code != CODE_LITERAL || format < FORMAT_F16)
            continue;
        float real = f32_from_bits(dword), divisor = roundf(1 / fabsf(real));
        Cell cell = format_cell(format, source->value, false);
        // 0.1 says as much as 1/10 does.
        bool is_short = strlen(format_cell(format, source->value, true).chars) <= strlen("-0.001");
        if (format == FORMAT_F32 && !is_short && divisor > 1 && divisor <= LARGEST_DIVISOR &&
            1 / divisor == fabsf(real))
            styled_printf(out, ROLE_COMMENT, " %s1/%.0f", real < 0 ? "-" : "", divisor);
        else
            styled_printf(out, ROLE_COMMENT, " %.*s",
                          (int)strcspn(cell.chars, source->type == T_F16 ? "," : ""), cell.chars);
        return;
    }
}

static bool is_patched(const Viewer *viewer, uint64_t address)
{
    const Machine *machine = viewer->session->machine;
    VEC_EACH (edit, &machine->edits)
        if (edit->is_patch && edit->step <= machine->step &&
            address - edit->at.first < edit->bytes.count)
            return true;
    return false;
}

// How many ifs and loops it's inside; those that it opens or closes don't count.
static int nesting(const Outline *outline, const OutlineEntry *entry)
{
    const MaskScope *scopes = outline->scopes.items;
    uint32_t before = entry->scope_before, after = entry->scope_after;
    uint32_t scope = scopes[before].depth < scopes[after].depth ? before : after;
    if (before != after && scopes[before].depth == scopes[after].depth)
        scope = scopes[after].parent;
    int depth = 0;
    for (; scope; scope = scopes[scope].parent)
        depth += scopes[scope].idiom != IDIOM_SAVE && scopes[scope].idiom != IDIOM_WHOLE_QUADS;
    return depth;
}

static void add_entry(const Viewer *viewer, const OutlineEntry *entry, int width, Styled *out)
{
    const Disassembly *code = &viewer->code;
    Styled line = {0}, labels = {0};
    add_gutter(viewer, code->address + entry->offset, &line);
    add_arrows(code, code->arrows[entry - code->outline.entries.items], entry, &line);
    int depth = nesting(&code->outline, entry);
    styled_repeat(&line, ROLE_PLAIN, " ", width < ROOMY ? MIN(depth, 3) : 2 * MIN(depth, 6));
    add_idioms(entry, &labels);
    if (is_patched(viewer, code->address + entry->offset))
        styled_add(&labels, ROLE_CHANGED, " patched");
    const Verdict *verdict = &viewer->session->verdict;
    const CodeReach *reach = verdict->states ? &verdict->reach : &viewer->profiled;
    int64_t pc = viewer_pc(viewer, code->address + entry->offset);
    render_resource_name(viewer, pc, &labels);
    if (reach->instructions && reach_missed(reach, pc))
        styled_add(&labels, ROLE_WARNING, " not run");
    add_literal(code, entry, &labels);

    int room = width - styled_column(&labels);
    add_instruction(code, entry, width < ROOMY, room - styled_column(&line), &line);

    // A label says more than the last operand does, so it wins, except in the selected instruction.
    bool cut = labels.open && styled_column(&line) > room &&
               viewer->cursor != code->address + entry->offset;
    styled_add_line(out, &line, 0, cut ? room - 1 : INT16_MAX);
    styled_add(out, ROLE_DIM, cut ? "…" : "");
    if (labels.open) {
        styled_pad(out, width < LABEL_COLUMN + 18 ? room : LABEL_COLUMN);
        styled_add_all(out, &labels);
    }
    styled_free(&line);
    styled_free(&labels);
}

static void code_row(Viewer *viewer, int width, size_t row, Styled *out)
{
    const Disassembly *code = &viewer->code;
    CodeRow what = code->rows.items[row];
    const OutlineEntry *entry = &code->outline.entries.items[what.entry];
    styled_link(out, LINK_PC, code->pc + entry->offset);
    if (what.symbol) {
        uint8_t passing = code->arrows[what.entry].up;
        styled_pad(out, pc_digits(code) + (code->arrow_columns ? 5 : 4));
        add_arrows(code, (Arrows){.up = passing, .down = passing}, NULL, out);
        styled_printf(out, ROLE_LABEL, "%.*s:", (int)strcspn(what.symbol->name, "\n"),
                      what.symbol->name);
    } else {
        add_entry(viewer, entry, width, out);
    }
    styled_end_line(out);
}

static size_t code_count(Viewer *viewer, int width)
{
    (void)width;
    return viewer->code.rows.count;
}

static int64_t code_home(Viewer *viewer, int width)
{
    (void)width;
    const OutlineEntry *entry = disassembly_entry(&viewer->code, viewer->cursor);
    return entry ? (int64_t)disassembly_row_of(&viewer->code, entry) : NO_ROW;
}

static void code_caption(Viewer *viewer, Styled *out)
{
    const Session *session = viewer->session;
    const Buffer *buffer = launch_buffer_at(&session->launch, viewer->cursor);
    const Symbol *symbol =
        program_symbol_before(session->program, viewer_pc(viewer, viewer->cursor));
    if (viewer->code.pc && buffer)
        styled_printf(out, ROLE_DIM, "in %s", buffer->name);
    else if (symbol && *symbol->name != '.')
        styled_add(out, ROLE_DIM, symbol->name);
    const Program *program = session->program;
    const LineRow *row =
        viewer->code.pc ? NULL : program_line_at(program, viewer_pc(viewer, viewer->cursor));
    if (row && row->line && program->kernel)
        styled_printf(out, ROLE_DIM, "%s%s:%u", styled_column(out) ? ", " : "",
                      basename(program->source_files.items[row->file]), row->line);
}

const Page code_page = {"Code", .count = code_count, .render_row = code_row, .home = code_home,
                        .caption = code_caption};
