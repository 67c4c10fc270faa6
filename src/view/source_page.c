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

static void read_source(SourceFile *source, const Program *program, uint32_t file)
{
    source_file_free(source);
    source->loaded = true;
    source->file = file;
    Error error;
    const char *path = program->source_files.items[file];
    struct stat status; // a line table can name anything, such as a pipe
    if (stat(path, &status) || !S_ISREG(status.st_mode) ||
        !file_read_text(path, LIMIT_FILE_BYTES, &source->text, &error))
        return;
    for (size_t at = 0; at < source->text.length; at += strcspn(source->text.chars + at, "\n") + 1)
        VEC_PUSH(&source->lines, (SourceLine){at, NO_LINK});
    VEC_EACH (row, &program->lines) {
        bool here = row->file == file && row->line && row->line <= source->lines.count;
        if (here && source->lines.items[row->line - 1].pc == NO_LINK)
            source->lines.items[row->line - 1].pc = row->pc;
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
        read_source(&viewer->source, viewer->session->program, row->file);
    return &viewer->source;
}

static bool is_on_line(const Viewer *viewer, uint64_t address, size_t line)
{
    const LineRow *row = line_at(viewer, address);
    return row && row->file == viewer->source.file && row->line == line;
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
            styled_printf(out, ROLE_DIM, "Can't read %s.",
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
    return row && row->line <= source_count(viewer, width) ? (int64_t)row->line - 1 : NO_ROW;
}

static void source_caption(Viewer *viewer, Styled *out)
{
    const SourceFile *source = source_of(viewer);
    if (source->loaded)
        styled_add(out, ROLE_DIM,
                   basename(viewer->session->program->source_files.items[source->file]));
}

const Page source_page = {"Source", .count = source_count, .render_row = source_row,
                          .home = source_home, .caption = source_caption};
