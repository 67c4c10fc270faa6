// OpenCL C, compiled by clang and linked by lld into a code object.
#include <limits.h>
#include <unistd.h>

#include "base/fence.h"
#include "base/file.h"
#include "isa/target_rules.h"
#include "loaders.h"
#include "toolchain/tool.h"

typedef struct {
    const char *path;
    char cpu_option[32];
    const char *wave_option;
    Tool compiler;
    char *library_option;               // which device library to link, or none
    char *object, *rule, *headers, *ir; // paths in the temporary folder
    char own_folder[PATH_MAX]; // of clang's own headers, which are no input; empty until it's seen
    bool has_assembly;         // the last compilation failed for that
    char lacking[128];         // the symbol for which the last link failed, or empty
} Compilation;

static bool is_own_header(const Compilation *compilation, const char *name)
{
    const char *folder = compilation->own_folder;
    return *folder && starts_with(name, folder) && !strchr(name + strlen(folder), '/');
}

// Reads the names after the colon of a Makefile rule, where a backslash escapes a space.
static void read_prerequisites(const char *rule, const Compilation *compilation, Strings *names)
{
    Text name = {0};
    for (const char *at = strchrnul(rule, ':'); *at++;) {
        bool escaped = (*at == '\\' && (at[1] == ' ' || at[1] == '#')) || starts_with(at, "$$");
        if (escaped)
            text_append(&name, ++at, 1);
        else if (*at && *at != ' ' && *at != '\n' && !starts_with(at, "\\\n"))
            text_append(&name, at, 1);
        else if (name.length && !is_own_header(compilation, name.chars))
            VEC_PUSH(names, text_take(&name));
        else
            text_free(&name);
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

static bool read_own_text(const char *path, Text *text, Error *error)
{
    Bytes bytes = {0};
    bool ok = file_read_own(path, LIMIT_FILE_BYTES, &bytes, error) &&
              text_decode(bytes.items, bytes.count, text, error);
    VEC_FREE(&bytes);
    return ok;
}

static bool admit_include(const Compilation *compilation, const char *name, Error *error)
{
    char *path = path_beside(compilation->path, name);
    bool ok = fence_current().script && strchr(name, '\\') // clang's lists respell those
                  ? fail(error, ERROR_INPUT, "a script may include '%s' only with --trust", name)
                  : file_admit(path, error);
    if (!ok)
        error_locate(error, compilation->path, 0);
    free(path);
    return ok;
}

// clang lists each file that it enters, even if it then fails. The first is its own header of
// built-ins, which tells where the rest of its own are.
static bool admit_headers(Compilation *compilation, Error *error)
{
    Text list = {0};
    Error none; // it never got as far
    read_own_text(compilation->headers, &list, &none);
    bool ok = true, first = true;
    for (char *rest = list.chars, *name; ok && (name = strsep(&rest, "\n")) && *name;) {
        if (first && *name == '/' && starts_with(basename(name), "opencl-c"))
            snprintf(compilation->own_folder, PATH_MAX, "%.*s", (int)(basename(name) - name), name);
        first = false;
        ok = is_own_header(compilation, name) || admit_include(compilation, name, error);
    }
    text_free(&list);
    unlink(compilation->headers); // clang would append to it
    return ok;
}

// clang runs in the source's folder, so that no path of this checkout gets into its output. What it
// says may quote a file, so that is dropped if the file is not to be read.
static bool run_compiler(Compilation *compilation, const char *option, const char *output,
                         Error *error)
{
    char *folder = path_beside(compilation->path, ".");
    char *source = alloc_printf("./%s", basename(compilation->path));
    // clang-format off
    const char *arguments[] = {
        "-x", "cl", "-cl-std=CL1.2", "-O2", "-target", "amdgcn-amd-amdhsa",
        compilation->library_option, compilation->cpu_option,
        "-gline-tables-only", "-fdebug-compilation-dir=.",
        "-fno-crash-diagnostics", "-MMD", "-MF", compilation->rule, "-MT", "object",
        "-Xclang", "-header-include-file", "-Xclang", compilation->headers,
        "-Xclang", "-sys-header-deps", compilation->wave_option,
        "-c", source, "-o", output, option, NULL,
    };
    // clang-format on
    Text complaint = {0};
    bool ok = tool_run(compilation->compiler, arguments, folder, &complaint, error);
    if (!ok)
        place_complaint(compilation->path, text_string(&complaint), error);
    bool admitted = admit_headers(compilation, error);
    compilation->has_assembly = admitted && strstr(text_string(&complaint), "assembly is disabled");
    text_free(&complaint);
    free(source);
    free(folder);
    return ok && admitted;
}

// Inline assembly can include files too, so it's first assembled where it can read none.
static bool assembly_includes_nothing(Compilation *compilation, Error *error)
{
    // clang-format off
    const char *arguments[] = {
        "-x", "ir", "-O2", "-target", "amdgcn-amd-amdhsa", "-nogpulib", compilation->cpu_option,
        "-fno-crash-diagnostics", compilation->wave_option,
        "-fno-temp-file", "-c", "-", "-o", compilation->object, NULL,
    };
    // clang-format on
    Text complaint = {0};
    bool ok =
        run_compiler(compilation, "-emit-llvm", compilation->ir, error) &&
        tool_run_sealed(compilation->compiler, arguments, NULL, compilation->ir, &complaint, error);
    if (complains_of_include(text_string(&complaint)))
        fail(error, ERROR_INPUT, "a script's inline assembly may include a file only with --trust");
    text_free(&complaint);
    return ok;
}

static bool compile(Compilation *compilation, Error *error)
{
    if (fence_current().script) {
        if (run_compiler(compilation, "-fno-gnu-inline-asm", compilation->object, error))
            return true;
        if (!compilation->has_assembly || !assembly_includes_nothing(compilation, error))
            return false;
    }
    return run_compiler(compilation, NULL, compilation->object, error);
}

static bool link_object(Compilation *compilation, const char *output, Error *error)
{
    const char *arguments[] = {"-shared", "--no-undefined", compilation->object,
                               "-o",      output,           NULL};
    Text complaint = {0};
    bool ok = tool_run(TOOL_LINKER, arguments, NULL, &complaint, error);
    const char *text = text_string(&complaint);
    const char *name = strstr(text, "error: undefined") ? strstr(text, "symbol: ") : NULL;
    if (!ok && name) {
        name += strlen("symbol: ");
        snprintf(compilation->lacking, sizeof compilation->lacking, "%.*s",
                 (int)strcspn(name, "\n"), name);
        fail(error, ERROR_INPUT,
             "%s is not defined; define it in the file, or load a code object that you linked",
             compilation->lacking);
    }
    text_free(&complaint);
    return ok;
}

// `library` is the folder of ROCm's device libraries, or NULL to link none.
static bool build_with(Compilation *compilation, const char *library, const char *output,
                       Error *error)
{
    compilation->compiler = library ? TOOL_LIBRARY_COMPILER : TOOL_COMPILER;
    compilation->library_option =
        library ? alloc_printf("--rocm-device-lib-path=%s", library) : alloc_string("-nogpulib");
    bool ok = compile(compilation, error) && link_object(compilation, output, error);
    free(compilation->library_option);
    return ok;
}

// Only a file that turns out to call built-ins needs their library installed.
static bool build_with_built_ins(Compilation *compilation, const char *output, Error *error)
{
    const char *library = device_library_folder();
    if (!library)
        return fail(error, ERROR_INPUT,
                    "%s is not defined; OpenCL's built-in functions come from ROCm's device "
                    "libraries, which `make setup` installs (Debian's rocm-device-libs)",
                    compilation->lacking);
    return build_with(compilation, library, output, error);
}

static bool make_code_object(Build *build, const char *folder, const char *output, Error *error)
{
    Compilation *compilation = build->context;
    compilation->object = alloc_printf("%s/kernel.o", folder);
    compilation->headers = alloc_printf("%s/headers", folder);
    compilation->ir = alloc_printf("%s/kernel.bc", folder);
    compilation->rule = alloc_printf("%s/kernel.d", folder);
    bool ok = build_with(compilation, NULL, output, error) ||
              (*compilation->lacking && build_with_built_ins(compilation, output, error));
    Text rule = {0};
    ok = ok && read_own_text(compilation->rule, &rule, error);
    read_prerequisites(text_string(&rule), compilation, &build->includes);
    text_free(&rule);
    free(compilation->ir);
    free(compilation->headers);
    free(compilation->rule);
    free(compilation->object);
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
             target_rules(target.arch)->processor);
    compilation.wave_option = target.wave_size == 64 ? "-mwavefrontsize64" : "-mno-wavefrontsize64";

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
