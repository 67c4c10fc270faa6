// Files and paths.
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <iconv.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fence.h"
#include "inputs.h"

static bool fail_with_errno(Error *error, const char *action, const char *path)
{
    return fail(error, ERROR_INPUT, "can't %s %s: %s", action, path, strerror(errno));
}

static bool read_stream(FILE *stream, const char *path, size_t limit, Bytes *bytes, Error *error)
{
    struct stat status;
    bool too_long = fstat(fileno(stream), &status) == 0 && (uint64_t)status.st_size > limit;
    size_t start = bytes->count;
    while (!too_long && !feof(stream)) {
        VEC_RESERVE(bytes, bytes->count + BUFSIZ);
        bytes->count += fread(bytes->items + bytes->count, 1, BUFSIZ, stream);
        if (ferror(stream))
            return fail_with_errno(error, "read", path);
        too_long = bytes->count - start > limit;
    }
    return !too_long ||
           fail(error, ERROR_INPUT, "%s is longer than the limit of %zu bytes", path, limit);
}

bool file_read_own(const char *path, size_t limit, Bytes *bytes, Error *error)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return fail_with_errno(error, "read", path);
    bool ok = read_stream(stream, path, limit, bytes, error);
    fclose(stream);
    return ok;
}

bool file_admit(const char *path, Error *error)
{
    if (!fence_check(path, error))
        return false;
    inputs_add(path);
    return true;
}

bool file_read(const char *path, size_t limit, Bytes *bytes, Error *error)
{
    return file_admit(path, error) && file_read_own(path, limit, bytes, error);
}

typedef struct {
    const char *saved, *meant;
} Respelling;

// What editors and web pages put in text, and nobody can see there.
static const Respelling *find_respelling(const char *at, const char *end)
{
    static const Respelling respellings[] = {
        {"\r\n", "\n"},
        {"\r", "\n"},
        {"\xEF\xBB\xBF", ""}, // a byte-order mark, which joining files leaves in the middle
        {"\xE2\x80\x8B", ""}, // a zero-width space
        {"\xC2\xA0", " "},    // a no-break space
        {0},
    };
    for (const Respelling *each = respellings; each->saved; each++)
        if (strlen(each->saved) <= (size_t)(end - at) &&
            !memcmp(at, each->saved, strlen(each->saved)))
            return each;
    return NULL;
}

// PowerShell's `>` writes this.
static bool decode_utf16(const char *bytes, size_t size, Text *text, Error *error)
{
    size_t room = size / 2 * 3;
    char *utf8 = alloc_resize(NULL, room, 1), *end = utf8;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    bool opened = (intptr_t)converter != -1;
    bool ok = opened && iconv(converter, (char **)&bytes, &size, &end, &room) != SIZE_MAX
                  ? text_decode(utf8, end - utf8, text, error)
                  : fail(error, ERROR_INPUT, "this file can't be read as UTF-16; save it as UTF-8");
    if (opened)
        iconv_close(converter);
    free(utf8);
    return ok;
}

bool text_decode(const void *bytes, size_t size, Text *text, Error *error)
{
    if (!size)
        return true;
    const char *at = bytes, *end = at + size;
    if (size >= 2 && (memcmp(at, "\xFF\xFE", 2) == 0 || memcmp(at, "\xFE\xFF", 2) == 0))
        return decode_utf16(at, size, text, error);
    if (memchr(at, '\0', size))
        return fail(error, ERROR_INPUT,
                    "this file has NUL bytes, so it's binary, or UTF-16 with no byte-order mark; "
                    "save text as UTF-8");
    const char *plain = at; // the start of what has yet to be appended
    while (at < end) {
        const Respelling *found = *at == '\r' || *at & 0x80 ? find_respelling(at, end) : NULL;
        if (!found) {
            at++;
            continue;
        }
        text_append(text, plain, at - plain);
        text_add(text, found->meant);
        plain = at += strlen(found->saved);
    }
    text_append(text, plain, end - plain);
    return true;
}

bool file_read_text(const char *path, size_t limit, Text *text, Error *error)
{
    Bytes bytes = {0};
    bool ok = file_read(path, limit, &bytes, error) &&
              (text_decode(bytes.items, bytes.count, text, error) || error_locate(error, path, 0));
    VEC_FREE(&bytes);
    return ok;
}

bool file_create(NewFile *file, const char *path, Error *error)
{
    static atomic_uint serial;
    *file = (NewFile){0};
    if (inputs_have(path))
        return fail(error, ERROR_INPUT,
                    "%s is an input, which is never written over; choose another name", path);
    // Renaming over a link, a device or a pipe would replace it instead of writing to it.
    char *target = realpath(path, NULL);
    *file = (NewFile){.path = target ? target : alloc_string(path)};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode)) {
        file->stream = fopen(path, "we");
    } else if (!exists || access(path, W_OK) == 0) { // renaming would pass over a write protection
        file->temporary = alloc_printf("%s.%d-%u.part", file->path, getpid(), serial++);
        file->stream = fopen(file->temporary, "wxe");
        if (exists && file->stream)
            fchmod(fileno(file->stream), status.st_mode & ACCESSPERMS);
    }
    if (file->stream)
        return true;
    fail_with_errno(error, "write", path);
    file_discard(file);
    return false;
}

bool file_commit(NewFile *file, Error *error)
{
    bool written = !ferror(file->stream);
    written = fclose(file->stream) == 0 && written;
    file->stream = NULL;
    bool ok = (written && (!file->temporary || rename(file->temporary, file->path) == 0)) ||
              fail_with_errno(error, "write", file->path);
    if (ok)
        inputs_exempt(file->path);
    file_discard(file);
    return ok;
}

void file_discard(NewFile *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->temporary)
        unlink(file->temporary);
    free(file->path);
    free(file->temporary);
    *file = (NewFile){0};
}

bool file_write(const char *path, const void *bytes, size_t size, Error *error)
{
    NewFile file;
    if (!file_create(&file, path, error))
        return false;
    if (size)
        fwrite(bytes, 1, size, file.stream);
    return file_commit(&file, error);
}

const char *path_below(const char *folder, const char *path)
{
    size_t length = strcmp(folder, "/") ? strlen(folder) : 0;
    bool below = !strncmp(path, folder, length) && (path[length] == '/' || !path[length]);
    return below ? path + length : NULL;
}

char *path_beside(const char *file, const char *path)
{
    const char *slash = file ? strrchr(file, '/') : NULL;
    if (path[0] == '/' || !slash)
        return alloc_string(path);
    return alloc_printf("%.*s/%s", (int)(slash - file), file, path);
}

char *path_make_temporary_folder(Error *error)
{
    const char *parent = getenv("TMPDIR");
    char *path = alloc_printf("%s/wavestep-XXXXXX", parent && *parent ? parent : P_tmpdir);
    if (mkdtemp(path))
        return path;
    fail_with_errno(error, "make", path);
    free(path);
    return NULL;
}

char *path_in_user_folder(UserFolder folder, const char *name, bool create)
{
    static const struct {
        const char *variable, *under_home;
    } folders[] = {
        [FOLDER_CACHE] = {"XDG_CACHE_HOME", ".cache"},
        [FOLDER_CONFIG] = {"XDG_CONFIG_HOME", ".config"},
        [FOLDER_STATE] = {"XDG_STATE_HOME", ".local/state"},
    };
    const char *chosen = getenv(folders[folder].variable), *home = getenv("HOME");
    char *path;
    if (chosen && *chosen)
        path = alloc_printf("%s/wavestep/%s", chosen, name);
    else if (home && *home)
        path = alloc_printf("%s/%s/wavestep/%s", home, folders[folder].under_home, name);
    else
        return NULL;
    for (char *slash = path; create && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700); // a failure shows when the file is opened
        *slash = '/';
    }
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void path_remove_tree(const char *folder)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
