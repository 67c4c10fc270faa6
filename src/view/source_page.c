// The source file that the selected instruction was compiled from.
#include <sys/stat.h>

#include "base/bits.h"
#include "base/file.h"
#include "base/limits.h"
#include "view/pages.h"

static const LineRow *line_at(const Viewer *viewer, uint64_t address)
{
    const Program *program = viewer->session->program;
    uint64_t pc = viewer_pc(viewer, address);
    const LineRow *row = pc < program->code_size ? program_line_at(program, pc) : NULL;
    while (row && !row->line) // code that belongs to no line is shown with what came before
        row = row > program->lines.items ? row - 1 : NULL;
    return row;
}

// A script's `shader` lines stand in for the script itself, as the source of its `asm` lines.
static const Statements *shader_of(const Session *session)
{
    return session->source.shader.count && session->source.has_assembly ? &session->source.shader
                                                                        : NULL;
}

// From 1, among the lines that are shown.
static uint32_t shown_line(const Session *session, const LineRow *row)
{
    const Statements *shader = shader_of(session);
    uint32_t line = shader ? 1 : row->line;
    while (shader && line < shader->count && shader->items[line].origin.line < row->line)
        line++;
    return line;
}

static bool read_text(const Session *session, uint32_t file, Text *text, bool *refused)
{
    const Statements *shader = shader_of(session);
    if (shader) {
        VEC_EACH (line, shader)
            text_printf(text, "%s\n", line->text);
        return true;
    }
    Error error;
    const char *path = session->program->source_files.items[file];
    struct stat status; // a line table can name anything, such as a pipe
    const char *script = session->source.fenced_by;
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return false;
    Fence outer = fence_swap((Fence){script && strcmp(path, script) != 0 ? script : NULL, true});
    *refused = !fence_check(path, &error);
    bool ok = file_read_text(path, LIMIT_FILE_BYTES, text, &error);
    fence_swap(outer);
    return ok;
}

static void read_source(SourceFile *source, const Session *session, uint32_t file)
{
    source_file_free(source);
    source->loaded = true;
    source->file = file;
    source->refused = false;
    if (!read_text(session, file, &source->text, &source->refused))
        return;
    for (size_t at = 0; at < source->text.length; at += strcspn(source->text.chars + at, "\n") + 1)
        VEC_PUSH(&source->lines, (SourceLine){at, NO_LINK});
    VEC_EACH (row, &session->program->lines) {
        uint32_t line = shown_line(session, row);
        bool here = row->file == file && row->line && line <= source->lines.count;
        if (here && source->lines.items[line - 1].pc == NO_LINK)
            source->lines.items[line - 1].pc = row->pc;
    }
    for (size_t line = source->lines.count; line-- > 1;)
        if (source->lines.items[line - 1].pc == NO_LINK)
            source->lines.items[line - 1].pc = source->lines.items[line].pc;
}

void source_file_free(SourceFile *source)
{
    text_free(&source->text);
    VEC_FREE(&source->lines);
    source->loaded = false;
}

static const SourceFile *source_of(Viewer *viewer)
{
    const LineRow *row = line_at(viewer, viewer->cursor);
    if (row && (!viewer->source.loaded || viewer->source.file != row->file))
        read_source(&viewer->source, viewer->session, row->file);
    return &viewer->source;
}

static bool is_on_line(const Viewer *viewer, uint64_t address, size_t line)
{
    const LineRow *row = line_at(viewer, address);
    return row && row->file == viewer->source.file && shown_line(viewer->session, row) == line;
}

static bool has_breakpoint(const Viewer *viewer, size_t line)
{
    VEC_EACH (breakpoint, &viewer->session->breakpoints)
        VEC_EACH (address, &breakpoint->addresses)
            if (breakpoint->enabled && is_on_line(viewer, *address, line))
                return true;
    return false;
}

static void source_row(Viewer *viewer, int width, size_t row, Styled *out)
{
    (void)width;
    const SourceFile *source = source_of(viewer);
    if (!source->lines.count) {
        if (source->loaded)
            styled_printf(out, ROLE_DIM,
                          source->refused ? "The script may not read %s; --allow lets it."
                                          : "Can't read %s.",
                          viewer->session->program->source_files.items[source->file]);
        else
            styled_add(out, ROLE_DIM, "No source line is known for this instruction.");
        styled_end_line(out);
        return;
    }
    const Wave *wave = session_wave(viewer->session);
    bool current = wave->status != WAVE_ENDED && is_on_line(viewer, wave->address, row + 1);
    SourceLine line = source->lines.items[row];
    styled_link(out, LINK_PC, line.pc);
    styled_add(out, ROLE_BREAKPOINT, has_breakpoint(viewer, row + 1) ? "●" : " ");
    styled_printf(out, current ? ROLE_CURRENT : ROLE_ADDRESS, "%s%*zu ", current ? "▶" : " ",
                  source->lines.count > 999 ? 5 : 3, row + 1);
    const char *chars = source->text.chars + line.start;
    render_code(SYNTAX_C, chars, strcspn(chars, "\n"), out);
    styled_end_line(out);
}

static size_t source_count(Viewer *viewer, int width)
{
    (void)width;
    return MAX(source_of(viewer)->lines.count, 1);
}

static int64_t source_home(Viewer *viewer, int width)
{
    const LineRow *row = line_at(viewer, viewer->cursor);
    uint32_t line = row ? shown_line(viewer->session, row) : 0;
    return line && line <= source_count(viewer, width) ? (int64_t)line - 1 : NO_ROW;
}

static void source_caption(Viewer *viewer, Styled *out)
{
    const SourceFile *source = source_of(viewer);
    if (source->loaded && !shader_of(viewer->session))
        styled_add(out, ROLE_DIM,
                   basename(viewer->session->program->source_files.items[source->file]));
}

const Page source_page = {"Source", .count = source_count, .render_row = source_row,
                          .home = source_home, .caption = source_caption};
