// Assembly, by llvm-mc. It is given one file, whose every line we can trace to the user's own.
#include <strings.h>

#include "base/bits.h"
#include "base/fence.h"
#include "base/file.h"
#include "isa/target_rules.h"
#include "loaders.h"
#include "toolchain/case.h"
#include "toolchain/tool.h"

#define INPUT_NAME "wavestep-input.s"

typedef struct {
    Loader *loader;
    VEC(AsmLine) lines; // with included files in place
    Strings kept;       // what `lines` point into
    size_t bytes;       // of all the lines
    Text source;
    bool reads_files; // llvm-mc itself, so that its output can't be cached
    Error unreadable; // why the first file that a line names couldn't be put in its place
    char triple[48];  // empty unless the source states it
} Assembly;

static bool add_text(Assembly *assembly, const char *path, char *text, unsigned depth);

// What follows the directive, if the line is that one; else NULL.
static const char *directive_operands(const char *line, const char *directive)
{
    line += strspn(line, " \t");
    size_t length = strlen(directive);
    if (strncasecmp(line, directive, length) != 0 || !line[length] ||
        !strchr(" \t\"", line[length]))
        return NULL;
    return line + length + strspn(line + length, " \t");
}

// The file that an .include line names, or NULL. The caller frees the path.
static char *included_path(const AsmLine *line)
{
    const char *quoted = directive_operands(line->text, ".include");
    if (!quoted || *quoted++ != '"')
        return NULL;
    char *name = alloc_printf("%.*s", (int)strcspn(quoted, "\""), quoted);
    char *path = path_beside(line->file, name);
    free(name);
    return path;
}

// It's an error only if llvm-mc says so too, as the line may be in a branch that it skips.
static bool note_unreadable(Assembly *assembly, const AsmLine *line, const Error *why)
{
    if (assembly->unreadable.kind)
        return false;
    assembly->unreadable = *why;
    return error_locate(&assembly->unreadable, line->file, line->line);
}

// Takes ", NUMBER" if that comes next.
static void take_operand(const char **at, size_t *number)
{
    char *end;
    if (**at != ',')
        return;
    const char *start = skip_blanks(*at + 1);
    size_t value = strtoull(start, &end, 0);
    *number = end > start ? value : *number;
    *at = skip_blanks(end);
}

// The line with the bytes in place of its `.incbin "FILE"[, SKIP[, COUNT]]`, or NULL.
static char *embed_bytes(Assembly *assembly, const AsmLine *line)
{
    const char *start = strcasestr(line->text, ".incbin");
    const char *quoted = start ? directive_operands(start, ".incbin") : NULL;
    const char *rest = quoted && *quoted++ == '"' ? strchr(quoted, '"') : NULL;
    if (!rest || memchr(line->text, '"', start - line->text))
        return NULL;
    char *name = alloc_printf("%.*s", (int)(rest - quoted), quoted);
    char *path = path_beside(line->file, name);
    size_t skip = 0, count = SIZE_MAX;
    rest = skip_blanks(rest + 1);
    take_operand(&rest, &skip);
    take_operand(&rest, &count);
    Bytes bytes = {0};
    Error why;
    Text text = {0};
    if ((file_read(path, IMAGE_BYTES_MAX, &bytes, &why) || note_unreadable(assembly, line, &why)) &&
        (!*rest || *rest == ';' || starts_with(rest, "//")) && skip <= bytes.count) {
        text_printf(&text, "%.*s.byte ", (int)(start - line->text), line->text);
        for (size_t i = 0; i < MIN(count, bytes.count - skip); i++)
            text_printf(&text, i ? ",%u" : "%u", bytes.items[skip + i]);
    }
    VEC_FREE(&bytes);
    free(path);
    free(name);
    return text.chars;
}

static bool add_line(Assembly *assembly, AsmLine line, unsigned depth)
{
    Error *error = assembly->loader->error;
    char *embedded = embed_bytes(assembly, &line);
    if (embedded) {
        VEC_PUSH(&assembly->kept, embedded);
        line.text = embedded;
    }
    assembly->bytes += strlen(line.text) + sizeof line;
    if (assembly->bytes > LIMIT_FILE_BYTES || depth > LIMIT_SOURCE_DEPTH) {
        fail(error, ERROR_INPUT,
             "assembly may be %u MiB, with .include nested %d deep; does a file include itself?",
             (unsigned)(LIMIT_FILE_BYTES / MIB), LIMIT_SOURCE_DEPTH);
        return error_locate(error, line.file, line.line);
    }
    char *path = included_path(&line);
    Text text = {0};
    Error why;
    if (path && (file_read_text(path, LIMIT_FILE_BYTES, &text, &why) ||
                 note_unreadable(assembly, &line, &why))) {
        VEC_PUSH(&assembly->kept, path);
        return add_text(assembly, path, text_take(&text), depth + 1);
    }
    text_free(&text);
    free(path);
    assembly->reads_files |= strcasestr(line.text, ".inc") != NULL;
    VEC_PUSH(&assembly->lines, line);
    return true;
}

// Takes `text`.
static bool add_text(Assembly *assembly, const char *path, char *text, unsigned depth)
{
    VEC_PUSH(&assembly->kept, text);
    for (unsigned number = 1; text && *text; number++)
        if (!add_line(assembly, (AsmLine){strsep(&text, "\n"), path, number}, depth))
            return false;
    return true;
}

// A whole code object names its processor, its wave size, and the system whose directives it uses.
static bool read_stated_target(Assembly *assembly)
{
    LoadOptions *options = &assembly->loader->options;
    Error *error = assembly->loader->error;
    VEC_EACH (line, &assembly->lines) {
        const char *wave32 = directive_operands(line->text, ".amdhsa_wavefront_size32");
        if (wave32 && !options->wave_given)
            options->target.wave_size = *wave32 == '0' ? 64 : 32;
        const char *triple = directive_operands(line->text, ".amdgcn_target");
        if (!triple)
            triple = directive_operands(line->text, ".amd_amdgpu_isa");
        const char *name = triple ? strstr(triple, "gfx") : NULL;
        if (!name)
            continue;
        const char *system_end = strstr(triple, "--gfx");
        if (system_end && starts_with(triple, "\"amdgcn-"))
            snprintf(assembly->triple, sizeof assembly->triple, "%.*s",
                     (int)(system_end - triple - 1), triple + 1);
        char processor[16];
        snprintf(processor, sizeof processor, "%.*s", (int)strcspn(name, ":+\""), name);
        if (!loader_require_arch(assembly->loader, processor))
            return error_locate(error, line->file, line->line);
    }
    return true;
}

static bool write_source(Assembly *assembly)
{
    Loader *loader = assembly->loader;
    bool ok = true;
    Spelling spelling = {0};
    VEC_EACH (line, &assembly->lines)
        spelling_learn(&spelling, line->text);
    VEC_EACH (line, &assembly->lines) {
        // To llvm-mc, '# 12 "name"' would renumber the lines. Backticks fence code in a report.
        const char *start = skip_blanks(line->text);
        size_t before = assembly->source.length;
        if (*start != '#' && !starts_with(start, "```"))
            spelling_append(&spelling, line->text, &assembly->source);
        if (ok &&
            !encode_beyond_llvm(loader->program->target, &assembly->source, before, loader->error))
            ok = error_locate(loader->error, line->file, line->line);
        text_add(&assembly->source, "\n");
    }
    spelling_free(&spelling);
    return ok;
}

// An error at the end of the input belongs to the last line.
static const AsmLine *input_line(const Assembly *assembly, unsigned number)
{
    return &assembly->lines.items[MIN(MAX(number, 1), assembly->lines.count) - 1];
}

static void place_complaint(const Assembly *assembly, const char *complaint, Error *error)
{
    Diagnostic first, place;
    if (!next_diagnostic(&complaint, "error", &first))
        return;
    // An error in a macro is followed by a note for each call on the way to it.
    for (place = first; strcmp(place.file, INPUT_NAME) != 0;)
        if (!next_diagnostic(&complaint, "note", &place))
            return;
    const AsmLine *line = input_line(assembly, place.line);
    Target target = assembly->loader->program->target;
    fail(error, ERROR_INPUT, "cannot assemble `%.200s` for %s wave%u: %.*s",
         line->text + strspn(line->text, " \t"), arch_name(target.arch), target.wave_size,
         (int)strcspn(first.message, "\n"), first.message);
    error_locate(error, line->file, line->line);
}

// Files are put in place above, where the fence sees them. Macros can spell a directive in ways
// that no search would find, so a stranger's source that could hold one is kept from every file.
static bool needs_sealing(const Assembly *assembly)
{
    const char *source = text_string(&assembly->source);
    return fence_current().script && strchr(source, '"') &&
           (assembly->reads_files || strcasestr(source, ".macro") || strcasestr(source, ".irp"));
}

static void explain_sealing(const Assembly *assembly, Error *error)
{
    if (assembly->unreadable.kind) {
        *error = assembly->unreadable;
        return;
    }
    size_t length = strlen(error->message);
    snprintf(error->message + length, sizeof error->message - length,
             "; a script's code may include a file only by a plain `.include \"FILE\"` or `.incbin "
             "\"FILE\"` line, unless you pass --trust");
}

static bool run_assembler(Build *build, const char *folder, const char *output, Error *error)
{
    const Assembly *assembly = build->context;
    Target target = assembly->loader->program->target;
    char *input = alloc_printf("%s/" INPUT_NAME, folder);
    char *beside = path_beside(build->source, ".");
    char *search = realpath(beside, NULL);
    const char *wave = target.wave_size == 32 ? "-mattr=+wavefrontsize32,-wavefrontsize64"
                                              : "-mattr=-wavefrontsize32,+wavefrontsize64";
    // clang-format off
    const char *arguments[] = {
        "-triple", *assembly->triple ? assembly->triple : "amdgcn-amd-amdhsa",
        "-mcpu", target_rules(target.arch)->processor, wave, "-filetype=obj",
        "-g", "-fdebug-compilation-dir=.", "-save-temp-labels", "-I", search ? search : ".",
        INPUT_NAME, "-o", output, NULL,
    };
    // clang-format on
    Text complaint = {0};
    bool sealed = needs_sealing(assembly);
    bool ok = file_write(input, assembly->source.chars, assembly->source.length, error) &&
              (sealed ? tool_run_sealed(TOOL_ASSEMBLER, arguments, folder, input, &complaint, error)
                      : tool_run(TOOL_ASSEMBLER, arguments, folder, &complaint, error));
    if (!ok)
        place_complaint(assembly, text_string(&complaint), error);
    if (!ok && sealed && complains_of_include(text_string(&complaint)))
        explain_sealing(assembly, error);
    text_free(&complaint);
    free(search);
    free(beside);
    free(input);
    return ok;
}

// Rows in other files come from the source's own .loc directives.
static void trace_lines(const Assembly *assembly, const char *source)
{
    Program *program = assembly->loader->program;
    program_resolve_source_files(program, source);
    Strings stated = program->source_files;
    program->source_files = (Strings){0};
    VEC_EACH (row, &program->lines) {
        const char *file = stated.items[row->file];
        if (ends_with(file, INPUT_NAME)) {
            const AsmLine *line = input_line(assembly, row->line);
            file = line->file;
            row->line = row->line ? line->line : 0;
        }
        row->file = program_add_source_file(program, file);
    }
    strings_free(&stated);
}

static bool assemble(Assembly *assembly)
{
    Loader *loader = assembly->loader;
    if (!assembly->lines.count)
        return fail(loader->error, ERROR_INPUT, "the file holds no code");
    if (!read_stated_target(assembly) || !loader_settle_target(loader) || !write_source(assembly))
        return false;

    Target target = loader->program->target;
    char *key =
        assembly->reads_files
            ? NULL
            : alloc_printf("llvm-mc %s wave%u%s\n%s", arch_name(target.arch), target.wave_size,
                           needs_sealing(assembly) ? " sealed" : "", assembly->source.chars);
    const char *source = VEC_LAST(&assembly->lines).file;
    Build build = {TOOL_ASSEMBLER, key, source, run_assembler, .context = assembly};
    Bytes object = {0};
    bool ok = build_output(&build, &object, loader->error) &&
              load_elf(loader, object.items, object.count);
    if (ok)
        trace_lines(assembly, source);
    VEC_FREE(&object);
    free(key);
    return ok;
}

static void assembly_free(Assembly *assembly)
{
    VEC_FREE(&assembly->lines);
    strings_free(&assembly->kept);
    text_free(&assembly->source);
}

bool load_assembly(Loader *loader, const AsmLine *lines, size_t count)
{
    Assembly assembly = {.loader = loader};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = add_line(&assembly, (AsmLine){lines[i].text, lines[i].file ?: "", lines[i].line}, 0);
    ok = ok && assemble(&assembly);
    assembly_free(&assembly);
    return ok;
}

bool load_assembly_text(Loader *loader, const char *path, const char *text)
{
    if (loader->options.alone)
        return fail(loader->error, ERROR_INPUT, "this is source code, not machine code");
    Assembly assembly = {.loader = loader};
    bool ok = add_text(&assembly, path, alloc_string(text), 0) && assemble(&assembly);
    assembly_free(&assembly);
    return ok;
}
