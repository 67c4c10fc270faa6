// The dumps and modules of a corpus that lack their other half, and so must not pass for checked.
#include <sys/stat.h>

#include "base/hash.h"
#include "base/map.h"
#include "batch.h"
#include "module/dump.h"

// One file has many paths, through links and "..".
static uint64_t file_key(const char *path)
{
    struct stat status;
    return stat(path, &status) ? hash_string(0, path)
                               : hash_mix(hash_mix(status.st_dev) ^ status.st_ino);
}

static uint64_t folder_key(const char *path)
{
    char *folder = alloc_printf("%.*s.", (int)(basename(path) - path), path);
    uint64_t key = file_key(folder);
    free(folder);
    return key;
}

// The modules that have a dump, and the folders of those dumps.
static Map find_paired(const Corpus *corpus)
{
    Map paired = {0};
    VEC_EACH (each, &corpus->files) {
        CaseFile *file = *each;
        char *module = file->path ? dump_find_module(file->path) : NULL;
        if (module) {
            map_put(&paired, file_key(module), file);
            map_put(&paired, folder_key(file->path), file);
        }
        free(module);
    }
    return paired;
}

void corpus_mark_pairs(Corpus *corpus)
{
    Map paired = find_paired(corpus);
    VEC_EACH (each, &corpus->files) {
        CaseFile *file = *each;
        file->among_pairs =
            file->path && map_get(&paired, folder_key(file->path)) && path_is_dump(file->path);
    }
    map_free(&paired, NULL);
}

void corpus_keep_lone_modules(const Corpus *corpus, Strings *modules)
{
    Map paired = find_paired(corpus);
    size_t kept = 0;
    VEC_EACH (module, modules) {
        if (map_get(&paired, file_key(*module)))
            free(*module);
        else
            modules->items[kept++] = *module;
    }
    modules->count = kept;
    map_free(&paired, NULL);
}
