// Remembers the files that have been read. They belong to the whole run, as any case may write.
#include "inputs.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "base/map.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Map files_read, files_written;

// A file is known by its real path, which outlasts an editor's saving of it, and by its inode,
// which its other names share. The time and size tell it from a later file with that inode.
typedef struct {
    uint64_t path, inode;
} FileKeys;

static bool keys_of(const char *path, FileKeys *keys)
{
    struct stat status;
    char *real = realpath(path, NULL);
    bool regular = real && !stat(real, &status) && S_ISREG(status.st_mode);
    if (regular) {
        uint64_t facts[] = {status.st_dev, status.st_ino, status.st_size, status.st_mtim.tv_sec,
                            status.st_mtim.tv_nsec};
        *keys = (FileKeys){hash_string(0, real), hash_bytes(1, facts, sizeof facts)};
    }
    free(real);
    return regular;
}

void inputs_add(const char *path)
{
    FileKeys keys;
    if (!keys_of(path, &keys))
        return;
    pthread_mutex_lock(&lock);
    if (!map_get(&files_written, keys.inode)) {
        map_put(&files_read, keys.path, &files_read);
        map_put(&files_read, keys.inode, &files_read);
    }
    pthread_mutex_unlock(&lock);
}

bool inputs_have(const char *path)
{
    FileKeys keys;
    if (!keys_of(path, &keys))
        return false;
    pthread_mutex_lock(&lock);
    bool found = map_get(&files_read, keys.path) || map_get(&files_read, keys.inode);
    pthread_mutex_unlock(&lock);
    return found;
}

void inputs_exempt(const char *path)
{
    FileKeys keys;
    if (!keys_of(path, &keys))
        return;
    pthread_mutex_lock(&lock);
    map_put(&files_written, keys.inode, &files_written);
    pthread_mutex_unlock(&lock);
}
