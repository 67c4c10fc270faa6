// The emulators whose dumps are known: which one made a module, and which module goes with a dump.
#include <fnmatch.h>

#include "base/folder.h"
#include "infer.h"
#include "module/dump.h"

static void infer_prosper(ModuleLayout *layout)
{
    set_reason(&layout->gap,
               "prosper numbers its bindings by the resource table in the game's shader "
               "header, which it doesn't dump");
    layout_infer_plainly(layout);
}

static void infer_fpps4(ModuleLayout *layout)
{
    set_reason(&layout->gap, "wavestep has no description of how fpPS4 binds its modules");
    layout_infer_plainly(layout);
}

static const Emulator prosper_emulator = {
    "prosper",
    "prosper",
    {{"success_vs_*_main_*.bin", "_main_"},
     {"success_?s_*.bin", ".bin"},
     {"vs_[0-2]_[0-9a-f]*.bin", ".bin"}},
    .infer = infer_prosper,
};

static const Emulator fpps4_emulator = {
    "fpPS4", "fpps4", {{"*_[cpv]s_????????.dump", ".dump"}}, .infer = infer_fpps4};

static const Emulator *const emulators[] = {&shadps4_emulator, &kytyps5_emulator,
                                            &sharpemu_emulator, &prosper_emulator, &fpps4_emulator};

const Emulator *emulator_named(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(emulators); i++)
        if (!strcmp(emulators[i]->word, word))
            return emulators[i];
    return NULL;
}

static bool has_mark(const Emulator *emulator, const Module *module)
{
    for (size_t i = 0; i < COUNT_OF(emulator->marks) && emulator->marks[i]; i++)
        if (module_variable(module->spirv, emulator->marks[i]))
            return true;
    return false;
}

// `name` has the form's suffix.
static char *replace_suffix(const char *name, const DumpPattern *form, const char *suffix)
{
    const char *last = strcasestr(name, form->suffix);
    for (const char *next; (next = strcasestr(last + 1, form->suffix));)
        last = next;
    return alloc_printf("%.*s%s", (int)(last - name), name, suffix);
}

static bool has_its_name(const Emulator *emulator, const Module *module)
{
    bool matches = false;
    for (size_t n = 0; n < COUNT_OF(emulator->dump_names) && emulator->dump_names[n].pattern; n++) {
        const DumpPattern *form = &emulator->dump_names[n];
        char *pattern = replace_suffix(form->pattern, form, ".spv");
        matches |= strcmp(pattern, "*.spv") != 0 &&
                   !fnmatch(pattern, basename(module->path), FNM_CASEFOLD);
        free(pattern);
    }
    return matches;
}

const Emulator *emulator_of_module(const Module *module)
{
    for (size_t i = 0; i < 2 * COUNT_OF(emulators); i++) {
        const Emulator *emulator = emulators[i % COUNT_OF(emulators)];
        if ((i < COUNT_OF(emulators) ? has_mark : has_its_name)(emulator, module))
            return emulator;
    }
    return NULL;
}

// ---- Pairing files.

// With no ".." where the dump's own path names the folder to leave.
static char *folder_of(const char *dump, const char *relative)
{
    int length = (int)(basename(dump) - dump), own = (int)strlen("original/");
    bool leaves = *relative && length >= own &&
                  !strncasecmp(dump + length - own, "original/", own) &&
                  (length == own || dump[length - own - 1] == '/');
    return leaves ? alloc_printf("%.*s", length - own, dump)
                  : alloc_printf("%.*s%s", length, dump, relative);
}

static const char *without_number(const char *name)
{
    return name + strspn(name, "0123456789");
}

// Whether the dump's folder has the same name under the module's number.
static bool has_own_dump(const char *module, const char *dump)
{
    const char *file = basename(dump);
    char *path = path_find(alloc_printf("%.*s%.*s%s", (int)(file - dump), dump,
                                        (int)(without_number(module) - module), module,
                                        without_number(file)));
    bool is_there = path;
    free(path);
    return is_there;
}

// The first by name of the modules that differ from `name` only in their opening number. One hash
// may stand for several shaders, so a module that has a dump of its own is not taken.
static char *find_renumbered(const char *dump, const char *folder, const char *name)
{
    char *start = alloc_printf("%s%s", folder, name), *best = NULL;
    Strings others = path_find_all(start, "", NAME_ANY_NUMBER);
    VEC_EACH (other, &others)
        if (!best && !has_own_dump(basename(*other), dump))
            best = alloc_string(*other);
    strings_free(&others);
    free(start);
    return best;
}

static char *find_in(const char *dump, const char *relative, const char *name, bool renumbered)
{
    char *folder = folder_of(dump, relative);
    char *path = renumbered ? find_renumbered(dump, folder, name)
                            : path_find(alloc_printf("%s%s", folder, name));
    free(folder);
    return path;
}

static char *find_module(const Emulator *emulator, const DumpPattern *form, const char *dump)
{
    char *name = replace_suffix(basename(dump), form, ".spv");
    char *path = find_in(dump, "", name, false);
    if (!path && emulator->keeps_code_apart)
        path = find_in(dump, "../", name, false) ?: find_in(dump, "../", name, true);
    free(name);
    if (!path && emulator->other_suffix)
        path = path_find(replace_suffix(dump, form, emulator->other_suffix));
    return path;
}

// A pair that someone has renamed is known by what is in its module.
static char *find_renamed(const char *dump)
{
    const char *dot = strrchr(basename(dump), '.');
    int stem = dot ? (int)(dot - dump) : (int)strlen(dump);
    char *path = path_find(alloc_printf("%.*s.spv", stem, dump));
    Module *module = path ? module_load(path, NULL, &(Error){0}) : NULL;
    bool is_known = module && emulator_of_module(module);
    module_free(module);
    if (is_known)
        return path;
    free(path);
    return NULL;
}

char *dump_find_module(const char *dump)
{
    for (size_t i = 0; i < COUNT_OF(emulators); i++)
        for (size_t n = 0; n < COUNT_OF(emulators[i]->dump_names); n++) {
            const DumpPattern *form = &emulators[i]->dump_names[n];
            if (form->pattern && fnmatch(form->pattern, basename(dump), FNM_CASEFOLD) == 0)
                return find_module(emulators[i], form, dump);
        }
    return find_renamed(dump);
}
