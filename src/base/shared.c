// Keeps shared bytes in a file that has no name, so that the system does the copying on write.
#include "base/shared.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/alloc.h"

enum { MOST_OPEN_FILES = 200 }; // the rest of the process's descriptors are left for real files

struct SharedBytes {
    atomic_uint owners;
    int file;
    void *view;
    size_t size;
};

static bool write_whole(int file, const uint8_t *bytes, size_t size)
{
    for (ssize_t done; size; bytes += done, size -= done)
        if ((done = write(file, bytes, size)) <= 0)
            return false;
    return true;
}

SharedBytes *shared_create(const void *bytes, size_t size)
{
    int file = memfd_create("wavestep", MFD_CLOEXEC);
    if (file < 0)
        return NULL;
    void *view = file < MOST_OPEN_FILES && write_whole(file, bytes, size)
                     ? mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0)
                     : MAP_FAILED;
    if (view == MAP_FAILED) {
        close(file);
        return NULL;
    }
    SharedBytes *shared = NEW(SharedBytes);
    *shared = (SharedBytes){.file = file, .view = view, .size = size};
    return shared_keep(shared);
}

SharedBytes *shared_keep(SharedBytes *shared)
{
    if (shared)
        shared->owners++;
    return shared;
}

void shared_release(SharedBytes *shared)
{
    if (!shared || --shared->owners)
        return;
    munmap(shared->view, shared->size);
    close(shared->file);
    free(shared);
}

const uint8_t *shared_view(const SharedBytes *shared)
{
    return shared->view;
}

bool shared_map_copy(const SharedBytes *shared, uint8_t *at, size_t size)
{
    return mmap(at, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, shared->file, 0) == at;
}
