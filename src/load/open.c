// Tells what kind of file a program is in, and hands it to that kind's loader.
#include <ctype.h>
#include <elf.h>
#include <strings.h>

#include "base/file.h"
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
    {"PRGPCAP", "a capture of prosper's, a whole submit; take a shader out of it with prosper's "
                "`gpu_replay --dump-realized-shader` or `--dump-compute-raw`"},
    {"PRGBNDL", "a bundle of prosper's captures; take a shader out of it with prosper's "
                "`gpu_replay --dump-realized-shader` or `--dump-compute-raw`"},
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

// Lane masks are spelt differently in each wave size, so most assembly is for one alone.
static bool load_either_wave_size(Loader *loader, const char *path, const char *text)
{
    if (loader->favoured_reason)
        loader_assume_arch(loader, loader->favoured_arch, loader->favoured_reason);
    if (load_assembly_text(loader, path, text))
        return true;
    if (loader->options.wave_given || loader->program->image.count ||
        !strstr(loader->error->message, "wave64"))
        return false;
    Error wide_error = *loader->error;
    loader_state_wave_size(loader, 32, "it assembles only so");
    if (load_assembly_text(loader, path, text))
        return true;
    *loader->error = wide_error;
    return false;
}

// The first that fits is taken. A file that is named as assembly is that, unless it has the mark.
static const struct {
    bool (*fits)(const char *text);
    bool (*read)(Loader *loader, const char *path, const char *text);
    const char *mark;
} text_forms[] = {
    {is_anyps5_request, read_anyps5_request, NULL},
    {is_sharpemu_listing, read_sharpemu_listing, "address=0x"},
    {is_objdump_listing, read_objdump_listing, "Disassembly of section"},
    {is_clrx_listing, read_clrx_listing, ".rawcode"},
    {is_umr_listing, read_umr_listing, "pgm["},
    {is_rocgdb_listing, read_rocgdb_listing, "Dump of assembler code"},
    {has_arrays, read_arrays, NULL},
    {is_aco_listing, read_aco_listing, "(then repeated "},
    {is_refusal_log, read_refusal_log, NULL},
    {is_shadps4_log, read_shadps4_log, NULL},
};

static bool load_text(Loader *loader, const InputFile *source, const char *text)
{
    const char *path = source->path;
    bool assembly = has_extension(source, "s") || has_extension(source, "asm");
    if (has_extension(source, "cl"))
        return load_opencl(loader, path, text);
    if (!assembly && is_script(text))
        return fail(loader->error, ERROR_INPUT,
                    "this is a script; to be opened as one, its name must end in .ws");
    if (has_extension(source, "rdna2"))
        return fail(loader->error, ERROR_INPUT,
                    "KytyPS5's listing lacks the words of the code; open the .bin beside it");
    for (size_t i = 0; i < COUNT_OF(text_forms); i++) {
        const char *mark = text_forms[i].mark;
        if ((!assembly || (mark && strstr(text, mark))) && text_forms[i].fits(text))
            return text_forms[i].read(loader, path, text) && loader_finish_code(loader);
    }
    if (!assembly && (has_extension(source, "hex") || is_hex(text)))
        return read_hex(loader, path, text) && loader_finish_code(loader);
    return load_either_wave_size(loader, path, text);
}

static bool load_binary(Loader *loader, const InputFile *source)
{
    return is_fpps4_dump(source) ? load_fpps4_dump(loader, source)
                                 : read_binary(loader, source) && loader_finish_code(loader);
}

// Source text can be in any encoding, but machine code is sure to have control characters.
static bool looks_like_text(const InputFile *source)
{
    for (size_t i = 0; i < source->size; i++)
        if (source->bytes[i] < ' ' && !isspace(source->bytes[i]) && source->bytes[i] != '\033')
            return false;
    return true;
}

// umr and the emulators colour what they print, also into a file.
static void drop_colours(Text *text)
{
    char *kept = text->chars;
    for (const char *at = kept; *at; at++) {
        const char *end = starts_with(at, "\033[") ? at + 2 + strspn(at + 2, "0123456789;") : "";
        if (*end == 'm')
            at = end;
        else
            *kept++ = *at;
    }
    text_truncate(text, kept - text->chars);
}

static bool load_text_or_binary(Loader *loader, const InputFile *source)
{
    static const char *const text_extensions[] = {"s",   "asm", "cl", "hex", "txt",
                                                  "log", "req", "h",  "hpp", "cpp"};
    bool binary_name = has_extension(source, "bin") || has_extension(source, "sb");
    bool text_name =
        !binary_name && (has_magic(source, "\xFF\xFE") || has_magic(source, "\xFE\xFF"));
    for (size_t i = 0; i < COUNT_OF(text_extensions); i++)
        text_name |= has_extension(source, text_extensions[i]);
    if (is_fpps4_dump(source) || (!text_name && !looks_like_text(source)))
        return load_binary(loader, source);

    Text text = {0};
    bool ok = text_decode(source->bytes, source->size, &text, loader->error);
    if (ok && text.length)
        drop_colours(&text);
    // Text is sometimes saved under a binary's name. A lone word can't be told from code.
    if (binary_name && !(ok && source->size >= 8 &&
                         (is_hex(text_string(&text)) || is_anyps5_request(text_string(&text)))))
        ok = load_binary(loader, source);
    else
        ok = ok && load_text(loader, source, text_string(&text));
    text_free(&text);
    return ok;
}

static void read_name(Loader *loader, const char *path)
{
    DumpName name = dump_name(path);
    if (!name.reason)
        return;
    loader->program->is_dump = true;
    loader_favour_arch(loader, name.arch, name.reason);
    loader_state_stage(loader, name.stage, name.reason);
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
    if (!has_extension(source, "s") && !has_extension(source, "asm"))
        read_name(loader, source->path);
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
    Loader loader = {program_new(options->target), *options, .error = error};
    if (load_source(&loader, &(InputFile){path, bytes, size}) && load_other_part(&loader, path) &&
        start_at_label(&loader)) {
        infer_wave_size(&loader);
        if (!loader.program->kernel) // whose launch has its descriptor to go by
            program_keep_survey(loader.program);
        return loader.program;
    }
    error_locate(error, path, 0);
    program_free(loader.program);
    return NULL;
}

Program *program_load(const char *path, const LoadOptions *options, Error *error)
{
    Bytes bytes = {0};
    Program *program = NULL;
    char *prologue = options->alone ? NULL : find_prologue(path);
    path = prologue ?: path;
    if (file_read(path, LIMIT_FILE_BYTES, &bytes, error))
        program = program_from_bytes(path, bytes.items, bytes.count, options, error);
    VEC_FREE(&bytes);
    free(prologue);
    return program;
}

Program *program_assemble(Target target, const AsmLine *lines, size_t count, Error *error)
{
    Loader loader = {
        program_new(target), {target, .arch_given = true, .wave_given = true}, .error = error};
    if (load_assembly(&loader, lines, count))
        return loader.program;
    if (count)
        error_locate(error, lines[0].file, lines[0].line);
    program_free(loader.program);
    return NULL;
}
