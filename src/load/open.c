// Tells what kind of file a program is in, and hands it to that kind's loader.
#include <ctype.h>
#include <elf.h>
#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "load/survey.h"
#include "loaders.h"

// Files that people take for a guest program.
static const struct {
    const char *magic, *what;
} foreign_files[] = {
    {"\x03\x02\x23\x07", "a SPIR-V module, which is a translator's output; give the AMD machine "
                         "code that it was made from"},
    {"; SPIR-V", "SPIR-V assembly, which is a translator's output; give the AMD machine code that "
                 "it was made from"},
    {"#version ", "GLSL source; give the AMD machine code that a driver makes of it"},
    {"DXBC", "a Direct3D shader; give the AMD machine code that a driver makes of it"},
    {"BC\xC0\xDE", "LLVM bitcode; compile it with `clang -target amdgcn-amd-amdhsa -mcpu=ARCH`"},
    {"__CLANG_OFFLOAD_BUNDLE__",
     "a bundle of code objects; take one out with `clang-offload-bundler --unbundle`"},
    {"{\"wtrace\"", "a trace; `replay` or `wavestep FILE` opens one whose name ends in .wtrace"},
    {"\x89PNG", "a PNG picture, not a program"},
    {"PK\x03\x04", "a zip archive; unpack it first"},
    {"\x1F\x8B\x08", "compressed with gzip; unpack it first"},
};

static bool has_magic(const InputFile *source, const char *magic)
{
    return source->size >= strlen(magic) && memcmp(source->bytes, magic, strlen(magic)) == 0;
}

static bool has_extension(const InputFile *source, const char *extension)
{
    const char *dot = strrchr(source->path, '.');
    return dot && strcasecmp(dot + 1, extension) == 0;
}

void loader_assume_arch(Loader *loader, Arch arch)
{
    if (!loader->options.arch_given)
        loader->options.target.arch = arch;
    loader->options.arch_given = true;
}

bool loader_require_arch(Loader *loader, const char *processor)
{
    Arch arch;
    if (!arch_parse(processor, &arch, loader->error))
        return fail(loader->error, ERROR_INPUT,
                    "this code is for %s, and wavestep runs gfx700, gfx1013 and gfx1030; build it "
                    "again with one of those as -mcpu",
                    processor);
    loader_assume_arch(loader, arch);
    if (loader->options.target.arch != arch)
        return fail(loader->error, ERROR_INPUT,
                    "this code is for %s, not %s; leave out --arch (`arch` in a script), as the "
                    "file states its own",
                    processor, arch_name(loader->options.target.arch));
    return true;
}

bool loader_settle_target(Loader *loader)
{
    Target target = loader->options.target;
    if (!loader->options.arch_given)
        return fail(loader->error, ERROR_INPUT,
                    "the file doesn't say which GPU it is for; pass --arch gfx700 (PS4), gfx1013 "
                    "(PS5) or gfx1030, or put `arch` before `load`");
    if (target.wave_size == 32 && !arch_is_rdna(target.arch))
        return fail(loader->error, ERROR_INPUT, "%s has only 64-lane waves; leave out `wave 32`",
                    arch_name(target.arch));
    loader->program->target = (Target){target.arch, target.wave_size == 32 ? 32 : 64};
    return true;
}

// One strange word may be data or an opcode of the console's own; several that all make sense to
// another generation are that generation's code.
static bool check_arch(const Program *program, const Survey *survey, Error *error)
{
    if (survey->invalid_words < 2)
        return true;
    Text fitting = {0};
    for (Arch arch = 0; arch < ARCH_COUNT; arch++) {
        Survey other = survey_code((Target){arch, 64}, program->image.items, program->code_size);
        if (!other.invalid_words && other.ends)
            text_printf(&fitting, "%s%s", fitting.length ? " or " : "", arch_name(arch));
    }
    bool ok = !fitting.length ||
              fail(error, ERROR_INPUT,
                   "this looks like %s code: %zu of its words are no %s instruction, the first at "
                   "byte 0x%x; use --arch %s (`arch` in a script)",
                   fitting.chars, survey->invalid_words, arch_name(program->target.arch),
                   survey->first_invalid, fitting.chars);
    text_free(&fitting);
    return ok;
}

// Hex is ambiguous: a group of digits may be a number, or bytes in the order of memory.
static bool check_byte_order(const Program *program, const Survey *survey, Error *error)
{
    if (survey->ends)
        return true;
    uint8_t *other = alloc_resize(NULL, program->code_size, 1);
    unsigned group = 4;
    for (; group > 1; group /= 2) {
        for (size_t i = 0; i < program->code_size; i++)
            other[i] = program->image.items[i ^ (group - 1)];
        Survey swapped = survey_code(program->target, other, program->code_size);
        if (swapped.ends && !swapped.invalid_words)
            break;
    }
    free(other);
    return group == 1 ||
           fail(error, ERROR_INPUT,
                "this is code only if each %u bytes are reversed; write s_endpgm as the word "
                "BF810000 or the bytes 00 00 81 BF, as `xxd -g 1` does",
                group);
}

bool loader_finish_code(Loader *loader)
{
    Program *program = loader->program;
    size_t size = program->image.count;
    if (!size)
        return fail(loader->error, ERROR_INPUT, "the file holds no code");
    if (size > LIMIT_CODE_BYTES)
        return fail(loader->error, ERROR_INPUT, "the code is %zu bytes, and the limit is %u MiB",
                    size, (unsigned)(LIMIT_CODE_BYTES / MIB));
    if (size % 4)
        return fail(loader->error, ERROR_INPUT,
                    "the code is truncated: %zu bytes are no whole number of 4-byte words", size);
    if (!loader_settle_target(loader))
        return false;
    program->code_size = size;

    Survey survey = survey_program(program);
    // No dump states its wave size, but its lane masks show it wherever it matters much.
    if (program->is_dump && !loader->options.wave_given && arch_is_rdna(program->target.arch) &&
        survey.has_narrow_masks && !survey.has_wide_masks)
        program->target.wave_size = 32;
    return check_byte_order(program, &survey, loader->error) &&
           check_arch(program, &survey, loader->error);
}

// Trackers often take an attachment only under a name such as .txt.
static bool is_script(const char *text)
{
    for (const char *line = text; *line; line += strcspn(line, "\n")) {
        line += strspn(line, " \t\n");
        if (starts_with(line, "asm ") || starts_with(line, "words 0") || starts_with(line, "load "))
            return true;
    }
    return false;
}

static bool load_text(Loader *loader, const InputFile *source, const char *text)
{
    const char *path = source->path;
    bool assembly = has_extension(source, "s") || has_extension(source, "asm");
    if (has_extension(source, "cl"))
        return load_opencl(loader, path, text);
    if (!assembly && is_script(text))
        return fail(loader->error, ERROR_INPUT,
                    "this is a script; to be opened as one, its name must end in .ws");
    if (is_sharpemu_listing(text))
        return read_sharpemu_listing(loader, path, text) && loader_finish_code(loader);
    if (is_objdump_listing(text) && (!assembly || strstr(text, "Disassembly of section")))
        return read_objdump_listing(loader, path, text) && loader_finish_code(loader);
    if (!assembly && (has_extension(source, "hex") || is_hex(text)))
        return read_hex(loader, path, text) && loader_finish_code(loader);
    return load_assembly_text(loader, path, text);
}

static bool load_binary(Loader *loader, const InputFile *source)
{
    Program *program = loader->program;
    char *fetch_path = NULL;
    if (read_shadps4_name(source->path, &program->stage, &fetch_path)) {
        program->is_dump = true;
        loader_assume_arch(loader, ARCH_GFX700);
    }
    bool ok = read_binary(loader, source) && loader_finish_code(loader);
    if (ok && fetch_path && !loader->options.alone && access(fetch_path, F_OK) == 0) {
        LoadOptions options = {program->target, true, true, .alone = true};
        Program *fetch = program_load(fetch_path, &options, loader->error);
        ok = fetch && program_add_fetch(program, fetch, loader->error);
        program_free(fetch);
    }
    free(fetch_path);
    return ok;
}

// Source text can be in any encoding, but machine code is sure to have control characters.
static bool looks_like_text(const InputFile *source)
{
    for (size_t i = 0; i < source->size; i++)
        if (source->bytes[i] < ' ' && !isspace(source->bytes[i]))
            return false;
    return true;
}

static bool load_text_or_binary(Loader *loader, const InputFile *source)
{
    static const char *const text_extensions[] = {"s", "asm", "cl", "hex", "txt"};
    bool binary_name = has_extension(source, "bin") || has_extension(source, "sb");
    bool text_name =
        !binary_name && (has_magic(source, "\xFF\xFE") || has_magic(source, "\xFE\xFF"));
    for (size_t i = 0; i < COUNT_OF(text_extensions); i++)
        text_name |= has_extension(source, text_extensions[i]);
    if (!text_name && !looks_like_text(source))
        return load_binary(loader, source);

    Text text = {0};
    bool ok = text_decode(source->bytes, source->size, &text, loader->error);
    // Hex is sometimes saved under a binary's name. A lone word can't be told from code.
    if (binary_name && !(ok && source->size >= 8 && is_hex(text_string(&text))))
        ok = load_binary(loader, source);
    else
        ok = ok && load_text(loader, source, text_string(&text));
    text_free(&text);
    return ok;
}

static bool load_source(Loader *loader, const InputFile *source)
{
    if (!source->size)
        return fail(loader->error, ERROR_INPUT, "the file is empty");
    for (size_t i = 0; i < COUNT_OF(foreign_files); i++)
        if (has_magic(source, foreign_files[i].magic))
            return fail(loader->error, ERROR_INPUT, "this is %s", foreign_files[i].what);
    if (has_magic(source, ELFMAG)) {
        bool ok = load_elf(loader, source->bytes, source->size);
        program_resolve_source_files(loader->program, source->path);
        return ok;
    }
    if (has_extension(source, "hsaco") || has_extension(source, "co"))
        return fail(loader->error, ERROR_INPUT,
                    "this is no code object, as it has no ELF header; name raw machine code .bin");
    return load_text_or_binary(loader, source);
}

static bool start_at_label(Loader *loader)
{
    const char *label = loader->options.kernel;
    if (!label || loader->program->kernel)
        return true;
    const Symbol *symbol = program_find_symbol(loader->program, label);
    if (!symbol)
        return fail(loader->error, ERROR_INPUT, "there is no kernel or label named '%s'", label);
    loader->program->entry = symbol->pc;
    return true;
}

Program *program_from_bytes(const char *path, const void *bytes, size_t size,
                            const LoadOptions *options, Error *error)
{
    Loader loader = {program_new(options->target), *options, error};
    if (load_source(&loader, &(InputFile){path, bytes, size}) && start_at_label(&loader))
        return loader.program;
    error_locate(error, path, 0);
    program_free(loader.program);
    return NULL;
}

Program *program_load(const char *path, const LoadOptions *options, Error *error)
{
    Bytes bytes = {0};
    Program *program = NULL;
    if (file_read(path, LIMIT_FILE_BYTES, &bytes, error))
        program = program_from_bytes(path, bytes.items, bytes.count, options, error);
    VEC_FREE(&bytes);
    return program;
}

Program *program_assemble(Target target, const AsmLine *lines, size_t count, Error *error)
{
    Loader loader = {program_new(target), {target, .arch_given = true, .wave_given = true}, error};
    if (load_assembly(&loader, lines, count))
        return loader.program;
    if (count)
        error_locate(error, lines[0].file, lines[0].line);
    program_free(loader.program);
    return NULL;
}
