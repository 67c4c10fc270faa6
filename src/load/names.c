// What the emulators' names for their files say, and which files belong together.
#include <ctype.h>
#include <strings.h>

#include "base/folder.h"
#include "loaders.h"

// In a pattern, `#` is a number in hex, `@` the stage's two letters, and `*` anything. Downloading
// may add to the end of a name, as in "NAME (1).bin" and "NAME.bin.txt", so only its start counts.
static const struct {
    const char *pattern, *reason;
    Arch arch;
    bool is_part;
} names[] = {
    {"vs_0x#.fetch", "by shadPS4's name", ARCH_OF_PS4, true},
    {"vs_0x#_#.copy", "by shadPS4's name", ARCH_OF_PS4, true}, // a geometry shader's
    {"@_0x#", "by shadPS4's name", ARCH_OF_PS4, false},
    {"#_new_shader_@_#", "by KytyPS5's name", ARCH_OF_PS5, false},
    {"success_@_#_#_main_#", "by prosper's name", ARCH_OF_PS5, true},
    {"success_@_#_#", "by prosper's name", ARCH_OF_PS5, false},
    {"exec_@_#", "by prosper's name", ARCH_OF_PS5, false},
    {"@_#_#.bin", "by prosper's name", ARCH_OF_PS5, false},
    {"*.@.ir", "by SharpEmu's name", ARCH_OF_PS5, false},
    {"*.depth-@.ir", "by SharpEmu's name", ARCH_OF_PS5, false},
};

static bool read_stage(const char *letters, Stage *stage)
{
    static const struct {
        char letters[3];
        Stage stage;
    } stages[] = {
        {"fs", STAGE_PIXEL},  {"ps", STAGE_PIXEL}, {"vs", STAGE_VERTEX}, {"gs", STAGE_GEOMETRY},
        {"es", STAGE_EXPORT}, {"hs", STAGE_HULL},  {"ls", STAGE_LOCAL},  {"cs", STAGE_COMPUTE},
    };
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        if (strncasecmp(letters, stages[i].letters, 2) == 0) {
            *stage = stages[i].stage;
            return true;
        }
    }
    return false;
}

// Gives the end of the part of `name` that fits, or NULL.
static const char *match(const char *pattern, const char *name, Stage *stage)
{
    for (; *pattern; pattern++) {
        size_t length = *pattern == '#'   ? strspn(name, HEX_DIGITS)
                        : *pattern == '@' ? 2 * read_stage(name, stage)
                                          : tolower((unsigned char)*name) == *pattern;
        for (; *pattern == '*' && *name; name++) {
            const char *end = match(pattern + 1, name, stage);
            if (end)
                return end;
        }
        if (!length || *pattern == '*')
            return NULL;
        name += length;
    }
    return isalnum((unsigned char)*name) ? NULL : name;
}

DumpName dump_name(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Stage stage = STAGE_VERTEX;
        if (!match(names[i].pattern, basename(path), &stage))
            continue;
        bool merged = names[i].arch == ARCH_OF_PS5 && stage == STAGE_VERTEX;
        return (DumpName){names[i].reason, names[i].arch, merged ? STAGE_MERGED : stage,
                          names[i].is_part};
    }
    return (DumpName){0};
}

// The fetch shader is named for the vertex stage, however that runs.
char *find_fetch_shader(const char *path)
{
    Stage stage;
    const char *name = basename(path), *end = match("@_0x#", name, &stage);
    if (!end || dump_name(path).is_part ||
        (stage != STAGE_VERTEX && stage != STAGE_EXPORT && stage != STAGE_LOCAL))
        return NULL;
    return path_find(alloc_printf("%.*svs%.*s.fetch.bin", (int)(name - path), path,
                                  (int)(end - name - 2), name + 2));
}

static const char *end_of_prosper_hashes(const char *path)
{
    Stage stage;
    return match("success_@_#_#", basename(path), &stage);
}

char *find_main_part(const char *prologue)
{
    const char *end = end_of_prosper_hashes(prologue);
    if (!end)
        return NULL;
    char *start = alloc_printf("%.*s_main_", (int)(end - prologue), prologue);
    char *path = path_find_first(start, ".bin", NAME_ANY_MIDDLE);
    free(start);
    return path;
}

char *find_prologue(const char *main_part)
{
    const char *end = end_of_prosper_hashes(main_part);
    return end && dump_name(main_part).is_part
               ? path_find(alloc_printf("%.*s.bin", (int)(end - main_part), main_part))
               : NULL;
}
