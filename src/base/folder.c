// Lists the files below a folder, and finds one by a name that is only roughly known.
#include "base/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/hash.h"
#include "base/limits.h"
#include "base/map.h"
#include "base/progress.h"
#include "base/text.h"

// Stops once it has more than `most`. Gives an errno, or 0.
static int read_names(DIR *folder, size_t most, Strings *names)
{
    while (names->count <= most) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry)
            return errno;
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            VEC_PUSH(names, alloc_string(entry->d_name));
    }
    return 0;
}

static void sort_names(Strings *names, int (*compare)(const void *, const void *))
{
    if (names->count)
        qsort(names->items, names->count, sizeof *names->items, compare);
}

// ---- Listing. fts would hold a whole folder in memory before it could be counted.

typedef struct {
    const char *root;
    size_t limit, entries;
    Map entered; // by device and inode
    FolderFiles *files;
    Error *error;
} FolderWalk;

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool add_file(FolderWalk *walk, const char *path, int problem, bool is_special)
{
    VEC_PUSH(walk->files, (FolderFile){alloc_string(path), problem, is_special});
    return true;
}

static bool visit(FolderWalk *walk, int parent, const char *name, const char *path, unsigned depth);

static bool visit_entries(FolderWalk *walk, DIR *folder, const char *path, unsigned depth)
{
    Strings names = {0};
    int problem = read_names(folder, walk->limit - walk->entries, &names);
    if (problem)
        add_file(walk, path, problem, false);
    walk->entries += names.count;
    bool ok = walk->entries <= walk->limit ||
              fail(walk->error, ERROR_INPUT,
                   "there are more than %zu files and folders below %s; name a part of them",
                   walk->limit, walk->root);
    if (ok)
        sort_names(&names, by_name);
    for (size_t i = 0; ok && i < names.count; i++) {
        char *below = alloc_printf("%s%s%s", path, ends_with(path, "/") ? "" : "/", names.items[i]);
        ok = progress_tick("reading", walk->files->count, 0, walk->error) &&
             visit(walk, dirfd(folder), names.items[i], below, depth + 1);
        free(below);
    }
    strings_free(&names);
    return ok;
}

// A link that leads nowhere is a file, which fails when it's read.
static bool visit(FolderWalk *walk, int parent, const char *name, const char *path, unsigned depth)
{
    struct stat status;
    if (strlen(path) >= PATH_MAX)
        return add_file(walk, path, ENAMETOOLONG, false);
    if (fstatat(parent, name, &status, 0))
        return add_file(walk, path, depth && (errno == ENOENT || errno == ELOOP) ? 0 : errno,
                        false);
    if (!S_ISDIR(status.st_mode))
        return add_file(walk, path, 0, !S_ISREG(status.st_mode));

    uint64_t key = hash_mix(hash_mix(status.st_dev) ^ status.st_ino);
    if (map_get(&walk->entered, key))
        return true;
    map_put(&walk->entered, key, walk);
    if (depth > LIMIT_FOLDER_DEPTH)
        return fail(walk->error, ERROR_INPUT,
                    "folders are nested more than %d deep below %s; name one further down",
                    LIMIT_FOLDER_DEPTH, walk->root);
    int descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return add_file(walk, path, errno, false);
    DIR *folder = fdopendir(descriptor);
    if (!folder) {
        close(descriptor);
        return add_file(walk, path, ENOMEM, false);
    }
    bool ok = visit_entries(walk, folder, path, depth);
    closedir(folder);
    return ok;
}

bool folder_list(const char *folder, size_t limit, FolderFiles *files, Error *error)
{
    FolderWalk walk = {folder, limit, .files = files, .error = error};
    bool ok = visit(&walk, AT_FDCWD, folder, folder, 0);
    map_free(&walk.entered, NULL);
    return ok;
}

void folder_files_free(FolderFiles *files)
{
    VEC_EACH (file, files)
        free(file->path);
    VEC_FREE(files);
}

// ---- Finding. Each dump of a folder asks, so the last few folders' names are kept, in order.

typedef struct {
    uint64_t key; // of the folder's path, and of when it last changed
    double expires;
    Strings names;
} FolderIndex;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static FolderIndex indexes[4];

static const char *past_number(const char *name)
{
    return name + strspn(name, "0123456789");
}

static int by_rough_name(const void *a, const void *b)
{
    return strcasecmp(past_number(*(char *const *)a), past_number(*(char *const *)b))
               ?: by_name(a, b);
}

// Two changes in a moment may leave one time on a folder, so an index also expires.
static const Strings *names_in(const char *path)
{
    enum { SECONDS_KEPT = 2 };
    struct stat status = {0};
    stat(path, &status);
    uint64_t facts[] = {status.st_ino, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    uint64_t key = hash_bytes(hash_string(0, path), facts, sizeof facts);
    FolderIndex *oldest = indexes;
    for (FolderIndex *index = indexes; index < indexes + COUNT_OF(indexes); index++) {
        if (index->key == key && clock_seconds() < index->expires)
            return &index->names;
        oldest = index->expires < oldest->expires ? index : oldest;
    }
    strings_free(&oldest->names);
    DIR *folder = opendir(path);
    if (folder) {
        read_names(folder, LIMIT_FOLDER_ENTRIES, &oldest->names);
        closedir(folder);
    }
    sort_names(&oldest->names, by_rough_name);
    *oldest = (FolderIndex){key, clock_seconds() + SECONDS_KEPT, oldest->names};
    return &oldest->names;
}

static bool is_regular(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool name_fits(const char *name, const char *start, const char *ending, NameMatch match)
{
    if (match == NAME_ANY_NUMBER)
        name = past_number(name), start = past_number(start);
    size_t length = strlen(name), ends = strlen(start) + strlen(ending);
    return (match == NAME_ANY_MIDDLE ? length >= ends : length == ends) &&
           !strncasecmp(name, start, strlen(start)) &&
           !strcasecmp(name + length - strlen(ending), ending);
}

// The first that doesn't come before `rough`.
static size_t find_first(const Strings *names, const char *rough)
{
    size_t low = 0, high = names->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcasecmp(past_number(names->items[middle]), rough) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Strings path_find_all(const char *start, const char *ending, NameMatch match)
{
    Strings found = {0};
    const char *name = basename(start);
    int length = (int)(name - start);
    char *folder = alloc_printf("%.*s.", length, start);
    char *whole = alloc_printf("%s%s", name, match == NAME_ANY_MIDDLE ? "" : ending);
    const char *rough = past_number(whole);
    pthread_mutex_lock(&lock);
    const Strings *names = names_in(folder);
    for (size_t i = find_first(names, rough);
         i < names->count && !strncasecmp(past_number(names->items[i]), rough, strlen(rough));
         i++) {
        if (!name_fits(names->items[i], name, ending, match))
            continue;
        char *path = alloc_printf("%.*s%s", length, start, names->items[i]);
        if (is_regular(path))
            VEC_PUSH(&found, path);
        else
            free(path);
    }
    pthread_mutex_unlock(&lock);
    free(whole);
    free(folder);
    return found;
}

char *path_find_first(const char *start, const char *ending, NameMatch match)
{
    Strings found = path_find_all(start, ending, match);
    char *first = found.count ? alloc_string(found.items[0]) : NULL;
    strings_free(&found);
    return first;
}

char *path_find(char *path)
{
    if (is_regular(path))
        return path;
    char *found = path_find_first(path, "", NAME_WHOLE);
    free(path);
    return found;
}
