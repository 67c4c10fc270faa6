// Output of LLVM's tools, kept in the user's cache folder.
//
// An entry is a Header, the names of the included files (each ending in NUL) and the output. It
// appears by a rename, so several copies of the program can share the folder.
#include "cache.h"

#include <inttypes.h>

#include "base/fence.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/limits.h"

typedef struct {
    uint64_t checksum; // of all that follows
    uint64_t tool;
    uint64_t inputs; // a hash of the key and of what the included files hold
    uint64_t names_size;
} Header;

enum { SEED_NAME = 1, SEED_INPUTS, SEED_CHECKSUM };

static char *entry_path(const CacheKey *key, bool create)
{
    char name[32];
    snprintf(name, sizeof name, "llvm/%016" PRIx64, hash_string(SEED_NAME, key->text));
    return path_in_user_folder(FOLDER_CACHE, name, create);
}

static uint64_t checksum(const Bytes *entry)
{
    size_t skipped = sizeof((Header){0}.checksum);
    return hash_bytes(SEED_CHECKSUM, entry->items + skipped, entry->count - skipped);
}

static bool hash_inputs(const CacheKey *key, const char *names, size_t size, uint64_t *hash)
{
    *hash = hash_string(SEED_INPUTS, key->text);
    bool ok = !size || !names[size - 1];
    Fence outer = fence_swap((Fence){fence_current().script, true}); // a refusal is only a miss
    for (const char *name = names; ok && name < names + size; name += strlen(name) + 1) {
        char *path = path_beside(key->source, name);
        Bytes bytes = {0};
        Error ignored;
        ok = file_read(path, LIMIT_FILE_BYTES, &bytes, &ignored);
        *hash = hash_bytes(hash_mix(*hash + bytes.count), bytes.items, bytes.count);
        VEC_FREE(&bytes);
        free(path);
    }
    fence_swap(outer);
    return ok;
}

static bool take_output(const CacheKey *key, const Bytes *entry, Bytes *output)
{
    Header header;
    if (entry->count < sizeof header)
        return false;
    memcpy(&header, entry->items, sizeof header);
    const char *names = (const char *)entry->items + sizeof header;
    size_t rest = entry->count - sizeof header;
    uint64_t inputs;
    if (header.checksum != checksum(entry) || header.names_size > rest ||
        (key->tool != CACHE_ANY_TOOL && key->tool != header.tool) ||
        !hash_inputs(key, names, header.names_size, &inputs) || inputs != header.inputs)
        return false;
    VEC_APPEND(output, names + header.names_size, rest - header.names_size);
    return true;
}

bool cache_find(const CacheKey *key, Bytes *output)
{
    char *path = entry_path(key, false);
    Bytes entry = {0};
    Error ignored;
    bool found = path && file_read_own(path, LIMIT_FILE_BYTES, &entry, &ignored) &&
                 take_output(key, &entry, output);
    VEC_FREE(&entry);
    free(path);
    return found;
}

void cache_store(const CacheKey *key, const Strings *includes, const Bytes *output)
{
    Header header = {.tool = key->tool};
    Bytes entry = {0};
    VEC_APPEND(&entry, &header, sizeof header);
    VEC_EACH (name, includes)
        VEC_APPEND(&entry, *name, strlen(*name) + 1);
    header.names_size = entry.count - sizeof header;

    char *path = entry_path(key, true);
    const char *names = (const char *)entry.items + sizeof header;
    if (path && hash_inputs(key, names, header.names_size, &header.inputs)) {
        VEC_APPEND(&entry, output->items, output->count);
        memcpy(entry.items, &header, sizeof header);
        header.checksum = checksum(&entry);
        memcpy(entry.items, &header, sizeof header);
        Error ignored;
        file_write(path, entry.items, entry.count, &ignored);
    }
    VEC_FREE(&entry);
    free(path);
}
