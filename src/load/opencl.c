// OpenCL C, compiled by clang and linked by lld into a code object.
#include "base/file.h"
#include "loaders.h"
#include "tool.h"

typedef struct {
    const char *path;
    char cpu_option[32];
    const char *wave_option; // NULL for the processor's own size
} Compilation;

// Reads the names after the colon of a Makefile rule, where a backslash escapes a space.
static void read_prerequisites(const char *rule, Strings *names)
{
    Text name = {0};
    for (const char *at = strchrnul(rule, ':'); *at++;) {
        bool escaped = (*at == '\\' && (at[1] == ' ' || at[1] == '#')) || starts_with(at, "$$");
        if (escaped)
            text_append(&name, ++at, 1);
        else if (*at && *at != ' ' && *at != '\n' && !starts_with(at, "\\\n"))
            text_append(&name, at, 1);
        else if (name.length)
            VEC_PUSH(names, text_take(&name));
    }
}

static void place_complaint(const char *path, const char *complaint, Error *error)
{
    const char *at = complaint, *again = complaint;
    Diagnostic found;
    if (!next_diagnostic(&at, "error", &found) && !next_diagnostic(&again, "fatal error", &found))
        return;
    char *file = path_from_compiler(path, found.file);
    fail(error, ERROR_INPUT, "%.*s", (int)strcspn(found.message, "\n"), found.message);
    error_locate(error, file, found.line);
    free(file);
}

// clang runs in the source's folder, so that no path of this checkout gets into its output.
static bool compile(const Compilation *compilation, const char *object, const char *rule,
                    Error *error)
{
    char *folder = path_beside(compilation->path, ".");
    char *source = alloc_printf("./%s", basename(compilation->path));
    // clang-format off
    const char *arguments[] = {
        "-x", "cl", "-cl-std=CL1.2", "-O2", "-target", "amdgcn-amd-amdhsa", "-nogpulib",
        compilation->cpu_option, "-gline-tables-only", "-fdebug-compilation-dir=.",
        "-fno-crash-diagnostics", "-MMD", "-MF", rule, "-MT", "object",
        "-c", source, "-o", object, compilation->wave_option, NULL,
    };
    // clang-format on
    Text complaint = {0};
    bool ok = tool_run(TOOL_COMPILER, arguments, folder, &complaint, error);
    if (!ok)
        place_complaint(compilation->path, text_string(&complaint), error);
    text_free(&complaint);
    free(source);
    free(folder);
    return ok;
}

static bool link_object(const char *object, const char *output, Error *error)
{
    const char *arguments[] = {"-shared", "--no-undefined", object, "-o", output, NULL};
    Text complaint = {0};
    bool ok = tool_run(TOOL_LINKER, arguments, NULL, &complaint, error);
    const char *text = text_string(&complaint);
    const char *name = strstr(text, "error: undefined") ? strstr(text, "symbol: ") : NULL;
    if (!ok && name) {
        name += strlen("symbol: ");
        fail(error, ERROR_INPUT,
             "%.*s is not defined, and no device library is linked; define it in the file, use "
             "clang's __builtin_amdgcn_* functions, or load a code object that you linked",
             (int)strcspn(name, "\n"), name);
    }
    text_free(&complaint);
    return ok;
}

static bool make_code_object(Build *build, const char *folder, const char *output, Error *error)
{
    char *object = alloc_printf("%s/kernel.o", folder);
    char *rule_path = alloc_printf("%s/kernel.d", folder);
    Text rule = {0};
    bool ok = compile(build->context, object, rule_path, error) &&
              link_object(object, output, error) &&
              file_read_text(rule_path, LIMIT_FILE_BYTES, &rule, error);
    read_prerequisites(text_string(&rule), &build->includes);
    text_free(&rule);
    free(rule_path);
    free(object);
    return ok;
}

bool load_opencl(Loader *loader, const char *path, const char *text)
{
    if (loader->options.alone)
        return fail(loader->error, ERROR_INPUT, "this is source code, not machine code");
    if (!loader_settle_target(loader))
        return false;
    Program *program = loader->program;
    Target target = program->target;
    Compilation compilation = {.path = path};
    snprintf(compilation.cpu_option, sizeof compilation.cpu_option, "-mcpu=%s",
             arch_name(target.arch));
    if (arch_is_rdna(target.arch) && target.wave_size == 64)
        compilation.wave_option = "-mwavefrontsize64";

    char *key = alloc_printf("clang %s wave%u %s\n%s", arch_name(target.arch), target.wave_size,
                             basename(path), text);
    Build build = {TOOL_COMPILER, key, path, make_code_object, .context = &compilation};
    Bytes object = {0};
    bool ok = build_output(&build, &object, loader->error) &&
              load_elf(loader, object.items, object.count);
    if (ok && !program->kernel)
        ok = fail(loader->error, ERROR_INPUT,
                  "the file defines no kernel; declare one as `kernel void NAME(...)`");
    program_resolve_source_files(program, path);
    VEC_FREE(&object);
    free(key);
    return ok;
}
