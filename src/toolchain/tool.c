// Finds and runs LLVM's programs, and caches what they make.
#include "toolchain/tool.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/child.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/limits.h"
#include "cache.h"

enum { OLDEST_LLVM = 14, NEWEST_LLVM = 30, TOOL_SECONDS = 300, TOOL_MIB = 2048 };

static const struct {
    const char *name, *variable, *package, *job;
} tools[] = {
    [TOOL_ASSEMBLER] = {"llvm-mc", "WAVESTEP_LLVM_MC", "llvm", "assembly"},
    [TOOL_COMPILER] = {"clang", "WAVESTEP_CLANG", "clang", "OpenCL C"},
    [TOOL_LIBRARY_COMPILER] = {"clang", "WAVESTEP_CLANG", "clang", "OpenCL C"},
    [TOOL_LINKER] = {"ld.lld", "WAVESTEP_LLD", "lld", "OpenCL C"},
};

// Bitcode needs a clang as new as the one that made it, which need not be the default one.
typedef struct {
    const char *folder, *compiler;
} DeviceLibrary;

static const DeviceLibrary device_libraries[] = {
    {"/usr/lib/x86_64-linux-gnu/amdgcn/bitcode", "clang-15"},     // Debian 12
    {"/usr/lib/llvm-17/lib/clang/17/amdgcn/bitcode", "clang-17"}, // Debian 13
    {"/opt/rocm/amdgcn/bitcode", "/opt/rocm/llvm/bin/clang"},
};

static DeviceLibrary installed_device_library(void)
{
    const char *chosen = getenv("WAVESTEP_DEVICE_LIBS");
    if (chosen && *chosen)
        return (DeviceLibrary){.folder = chosen};
    for (size_t i = 0; i < COUNT_OF(device_libraries); i++)
        if (access(device_libraries[i].folder, R_OK) == 0)
            return device_libraries[i];
    return (DeviceLibrary){0};
}

const char *device_library_folder(void)
{
    return installed_device_library().folder;
}

static char *if_runnable(char *path)
{
    if (access(path, X_OK) == 0)
        return path;
    free(path);
    return NULL;
}

// Relative entries of PATH are passed over: a tool runs in the folder of a file from a stranger.
static char *search_path(const char *name)
{
    const char *at = getenv("PATH");
    char *found = NULL;
    while (at && *at && !found) {
        int length = strcspn(at, ":");
        if (*at == '/')
            found = if_runnable(alloc_printf("%.*s/%s", length, at, name));
        at += length + (at[length] == ':');
    }
    return found;
}

// The name is kept as it is, since lld and clang go by the one that they are called by.
char *find_program(const char *name)
{
    if (!strchr(name, '/'))
        return search_path(name);
    char *folder = *name == '/' ? NULL : getcwd(NULL, 0);
    char *path = folder ? alloc_printf("%s/%s", folder, name) : alloc_string(name);
    free(folder);
    return if_runnable(path);
}

static char *find_tool(Tool tool, Error *error);

// An older lld refuses a newer clang's objects, so the one installed with clang comes first.
static char *linker_beside_compiler(void)
{
    Error ignored;
    char *compiler = find_tool(TOOL_COMPILER, &ignored);
    char *installed = compiler ? realpath(compiler, NULL) : NULL;
    char *path = installed ? if_runnable(path_beside(installed, tools[TOOL_LINKER].name)) : NULL;
    free(installed);
    free(compiler);
    return path;
}

// The caller frees the path. NULL if there's none.
static char *find_tool(Tool tool, Error *error)
{
    const char *chosen = getenv(tools[tool].variable);
    if (chosen && *chosen) {
        char *path = find_program(chosen);
        if (!path)
            fail(error, ERROR_INPUT, "%s names '%s', which is no program here; mend or unset it",
                 tools[tool].variable, chosen);
        return path;
    }
    const char *own = tool == TOOL_LIBRARY_COMPILER ? installed_device_library().compiler : NULL;
    char *path = tool == TOOL_LINKER ? linker_beside_compiler() : own ? find_program(own) : NULL;
    if (!path)
        path = search_path(tools[tool].name);
    for (int version = NEWEST_LLVM; !path && version >= OLDEST_LLVM; version--) {
        char name[32];
        snprintf(name, sizeof name, "%s-%d", tools[tool].name, version);
        path = search_path(name);
    }
    if (!path)
        fail(error, ERROR_INPUT,
             "%s needs %s, of LLVM %d or newer, and it isn't on PATH; install it (`apt install "
             "%s`), or name it in %s",
             tools[tool].job, tools[tool].name, OLDEST_LLVM, tools[tool].package,
             tools[tool].variable);
    return path;
}

// Tells one installed version from another, without the cost of running it.
static uint64_t tool_identity(Tool tool)
{
    Error ignored;
    char *path = find_tool(tool, &ignored);
    struct stat status;
    bool found = path && stat(path, &status) == 0;
    free(path);
    return found ? hash_mix(hash_mix(status.st_size) + status.st_mtime) | 1 : CACHE_ANY_TOOL;
}

static bool judge_end(Tool tool, const ChildResult *result, Text *complaint, Error *error)
{
    const char *name = tools[tool].name, *output = text_string(&result->output);
    if (result->end == CHILD_TIMED_OUT)
        return fail(error, ERROR_INPUT, "%s was stopped after %d seconds", name, TOOL_SECONDS);
    if (result->end == CHILD_EXITED && result->code == 0)
        return true;
    if (strstr(output, "LLVM ERROR: out of memory"))
        return fail(error, ERROR_INPUT,
                    "%s ran out of memory, of which it may have %d MiB; look for a huge repeat "
                    "count, or an include with no end",
                    name, TOOL_MIB);
    text_add(complaint, output);
    const char *first_error = strstr(output, "error: ");
    const char *line = first_error ? first_error + strlen("error: ") : output;
    int length = MIN(strcspn(line, "\n"), 500);
    if (result->end == CHILD_SIGNALLED)
        return fail(error, ERROR_INPUT, "%s crashed (%s): %.*s", name, strsignal(result->code),
                    length, line);
    return fail(error, ERROR_INPUT, "%s failed: %.*s", name, length, line);
}

static bool run(Tool tool, const char *const arguments[], const char *folder,
                const char *sealed_input, Text *complaint, Error *error)
{
    char *path = find_tool(tool, error);
    if (!path)
        return false;
    VEC(const char *) argv = {0};
    VEC_PUSH(&argv, path);
    do
        VEC_PUSH(&argv, *arguments);
    while (*arguments++);

    ChildResult result = {0};
    bool ok = child_run_capped(argv.items, folder, TOOL_SECONDS,
                               (ChildCaps){TOOL_MIB * MIB, sealed_input}, &result, error) &&
              judge_end(tool, &result, complaint, error);
    text_free(&result.output);
    VEC_FREE(&argv);
    free(path);
    return ok;
}

bool tool_run(Tool tool, const char *const arguments[], const char *folder, Text *complaint,
              Error *error)
{
    return run(tool, arguments, folder, NULL, complaint, error);
}

bool tool_run_sealed(Tool tool, const char *const arguments[], const char *folder,
                     const char *input, Text *complaint, Error *error)
{
    return run(tool, arguments, folder, input, complaint, error);
}

bool complains_of_include(const char *complaint)
{
    return strstr(complaint, "Could not find inc");
}

static bool make_output(Build *build, Bytes *output, Error *error)
{
    char *made = path_make_temporary_folder(error);
    if (!made)
        return false;
    char *folder = realpath(made, NULL) ?: alloc_string(made); // the tools run elsewhere
    free(made);
    char *path = alloc_printf("%s/output", folder);
    bool ok = build->make(build, folder, path, error) &&
              file_read_own(path, LIMIT_FILE_BYTES, output, error);
    path_remove_tree(folder);
    free(path);
    free(folder);
    return ok;
}

bool build_output(Build *build, Bytes *output, Error *error)
{
    CacheKey key = {build->key, build->source, tool_identity(build->tool)};
    if (build->key && cache_find(&key, output))
        return true;
    bool ok = make_output(build, output, error);
    if (ok && build->key)
        cache_store(&key, &build->includes, output);
    strings_free(&build->includes);
    return ok;
}

// Takes ":NUMBER" off the end of `length` characters.
static bool take_last_number(const char *line, size_t *length, unsigned *number)
{
    const char *colon = memrchr(line, ':', *length);
    if (!colon)
        return false;
    char *end;
    *number = strtoul(colon + 1, &end, 10);
    bool whole = end > colon + 1 && end == line + *length;
    *length = colon - line;
    return whole;
}

bool next_diagnostic(const char **at, const char *kind, Diagnostic *diagnostic)
{
    char marker[32];
    snprintf(marker, sizeof marker, ": %s: ", kind);
    while (**at) {
        const char *line = *at, *end = strchrnul(line, '\n');
        *at = end + (*end == '\n');
        const char *found = memmem(line, end - line, marker, strlen(marker));
        size_t length = found ? found - line : 0;
        unsigned column;
        if (take_last_number(line, &length, &column) &&
            take_last_number(line, &length, &diagnostic->line)) {
            snprintf(diagnostic->file, sizeof diagnostic->file, "%.*s", (int)length, line);
            diagnostic->message = found + strlen(marker);
            return true;
        }
    }
    return false;
}
