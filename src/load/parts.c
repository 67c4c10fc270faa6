// Programs that come in two files, and which files of a folder are programs.
#include <strings.h>

#include "base/file.h"
#include "loaders.h"

static const uint32_t s_endpgm = 0xBF810000;

static Program *load_part(const Loader *loader, char *path)
{
    LoadOptions options = {loader->program->target, true, true, .alone = true};
    Program *part = program_load(path, &options, loader->error);
    free(path);
    return part;
}

// The main part follows the prologue's last instruction, unless tables of its own lie there. One
// that is missing is replaced by an s_endpgm, so that the prologue can still be run.
static bool add_main_part(Loader *loader, char *path)
{
    Program *program = loader->program;
    Program *part = path ? load_part(loader, path)
                         : program_from_code(program->target, &s_endpgm, sizeof s_endpgm);
    if (!part)
        return false;
    program->reasons.lacks =
        path ? part->reasons.lacks : "the main part that it jumps to is missing";
    if (program->data.count && VEC_LAST(&program->data).end == program->code_size &&
        !survey_program(program).knows_own_address)
        program->image.count = program->code_size =
            program->data.items[--program->data.count].start;
    program->main_pc = program->code_size;
    program_append(program, part, "main");
    program_free(part);
    return program->code_size <= LIMIT_CODE_BYTES ||
           fail(loader->error, ERROR_INPUT, "with its main part the program is over %u MiB",
                (unsigned)(LIMIT_CODE_BYTES / MIB));
}

bool load_other_part(Loader *loader, const char *path)
{
    if (loader->options.alone || !loader->program->is_dump)
        return true;
    if (is_fetch_prologue(loader->program))
        return add_main_part(loader, find_main_part(path));
    char *fetch_path = find_fetch_shader(path);
    if (!fetch_path)
        return true;
    Program *fetch = load_part(loader, fetch_path);
    bool ok = fetch && program_add_fetch(loader->program, fetch, loader->error);
    program_free(fetch);
    return ok;
}

bool path_has_ending(const char *path, const char *const *endings)
{
    size_t length = strlen(path);
    for (; *endings; endings++)
        if (length > strlen(*endings) && !strcasecmp(path + length - strlen(*endings), *endings))
            return true;
    return false;
}

// A texture's bytes may well decode, but no path through them does some work and then ends.
static bool runs_as_shader(const InputFile *file)
{
    Error error;
    LoadOptions options = {{ARCH_OF_PS5, 64}, .alone = true, .all_kernels = true};
    Program *program = program_from_bytes(file->path, file->bytes, file->size, &options, &error);
    options.arch_given = true; // code that fits several is a shader all the same
    program = program ?: program_from_bytes(file->path, file->bytes, file->size, &options, &error);
    if (!program)
        return false;
    Survey survey = survey_program(program);
    bool runs = program->is_dump || program->kernel ||
                (survey.ends && (survey.needs_state || survey.exports) && !survey.invalid_words &&
                 !program->reasons.lacks);
    program_free(program);
    return runs;
}

// Saves decoding a whole texture.
static bool may_be_code(const InputFile *file)
{
    return file->size >= 4 && (opens_as_ps5_shader(file->bytes) ||
                               memmem(file->bytes, file->size, &s_endpgm, sizeof s_endpgm));
}

// A listing counts even if it has several programs or is damaged, so that it is reported.
static bool holds_shader(const char *path)
{
    Bytes bytes = {0};
    Text decoded = {0};
    Error error;
    bool holds = file_read(path, LIMIT_CODE_BYTES, &bytes, &error);
    InputFile file = {path, bytes.items, bytes.count};
    const char *text =
        holds && text_decode(file.bytes, file.size, &decoded, &error) ? text_string(&decoded) : "";
    if (strstr(text, "RecompileRequest:") || is_shadps4_log(text) || is_refusal_log(text))
        holds = false;
    bool may_run = *text ? is_hex(text) || is_objdump_listing(text) || is_sharpemu_listing(text)
                         : may_be_code(&file);
    holds = holds && (is_fpps4_dump(&file) || is_clrx_listing(text) || is_rocgdb_listing(text) ||
                      is_umr_listing(text) || is_aco_listing(text) || has_arrays(text) ||
                      is_anyps5_request(text) || (may_run && runs_as_shader(&file)));
    text_free(&decoded);
    VEC_FREE(&bytes);
    return holds;
}

// A file with a dump's name counts even if it is damaged, so that it is reported.
bool path_is_dump(const char *path)
{
    static const char *const named[] = {".bin", ".ir.txt", NULL};
    static const char *const always[] = {".req", ".sb", ".prgcap", ".prgbundle", NULL};
    static const char *const never[] = {".spv", ".log",           ".rdna2",   ".ws",
                                        ".s",   ".irprogram.txt", ".asl.txt", ".srtprogram.txt",
                                        NULL};
    DumpName name = dump_name(path);
    if (name.is_part) {
        char *prologue = find_prologue(path);
        bool alone = !prologue && name.stage == STAGE_MERGED && path_has_ending(path, named);
        free(prologue);
        return alone;
    }
    if (path_has_ending(path, always) || (name.reason && path_has_ending(path, named)))
        return true;
    return !path_has_ending(path, never) && holds_shader(path);
}
