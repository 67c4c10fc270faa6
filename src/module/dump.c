// Finds the module that lies beside a dump.
#include "module/dump.h"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "base/bits.h"
#include "base/file.h"

typedef struct {
    const char *name;   // of the guest's code, as fnmatch takes it
    const char *suffix; // that ".spv" replaces
    const char *folder; // where else the module may be
    bool counted_apart; // the two names open with numbers that may be out of step
} Pairing;

static const Pairing pairings[] = {
    {"[cfvgehl]s_0x*_[0-9]*.bin", .suffix = ".bin"},                                     // shadPS4
    {"*_new_shader_?s_*.bin", .suffix = ".bin", .folder = "../", .counted_apart = true}, // KytyPS5
    {"*_new_shader_?s_*.rdna2", .suffix = ".rdna2", .folder = "../", .counted_apart = true},
    {"*.ir.txt", .suffix = ".ir.txt"},      // SharpEmu
    {"success_?s_*.bin", .suffix = ".bin"}, // prosper
};

static char *keep_if_file(char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISDIR(status.st_mode))
        return path;
    free(path);
    return NULL;
}

// With no ".." where the dump's own path names the folder to leave.
static char *folder_of(const char *dump, const char *relative)
{
    int length = (int)(basename(dump) - dump), own = (int)strlen("original/");
    bool leaves = *relative && length >= own && starts_with(dump + length - own, "original/") &&
                  (length == own || dump[length - own - 1] == '/');
    return leaves ? alloc_printf("%.*s", length - own, dump)
                  : alloc_printf("%.*s%s", length, dump, relative);
}

// The first by name of the modules that differ from `name` only in their opening number.
static char *find_renumbered(const char *folder, const char *name)
{
    const char *rest = name + strspn(name, "0123456789");
    char *best = NULL;
    DIR *listing = opendir(*folder ? folder : ".");
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *other = entry->d_name;
        if (!strcmp(other + strspn(other, "0123456789"), rest) &&
            (!best || strcmp(other, basename(best)) < 0)) {
            free(best);
            best = alloc_printf("%s%s", folder, other);
        }
    }
    if (listing)
        closedir(listing);
    return best;
}

static char *find_in(const char *dump, const char *relative, const char *name, bool renumbered)
{
    char *folder = folder_of(dump, relative);
    char *path = renumbered ? find_renumbered(folder, name)
                            : keep_if_file(alloc_printf("%s%s", folder, name));
    free(folder);
    return path;
}

char *dump_find_module(const char *dump)
{
    const char *file = basename(dump);
    for (const Pairing *row = pairings; row < pairings + COUNT_OF(pairings); row++) {
        if (fnmatch(row->name, file, 0) != 0)
            continue;
        char *name = alloc_printf("%.*s.spv", (int)(strlen(file) - strlen(row->suffix)), file);
        char *path = find_in(dump, "", name, false);
        if (!path && row->folder)
            path = find_in(dump, row->folder, name, false);
        if (!path && row->counted_apart)
            path = find_in(dump, row->folder, name, true);
        free(name);
        return path;
    }
    return NULL;
}
