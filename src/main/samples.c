// Finds the samples beside an installed program, or beside one in its build folder.
#include "samples.h"

#include "base/bits.h"
#include "base/file.h"

char *sample_path(const char *name)
{
    static const char *const folders[] = {"../share/wavestep/samples", "../samples",
                                          "../../samples"};
    char *program = realpath("/proc/self/exe", NULL), *found = NULL;
    for (size_t i = 0; program && !found && i < COUNT_OF(folders); i++) {
        char *relative = alloc_printf("%s/%s", folders[i], name);
        char *path = path_beside(program, relative);
        found = realpath(path, NULL);
        free(path);
        free(relative);
    }
    free(program);
    return found;
}
