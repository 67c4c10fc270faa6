// Decides whether a stranger's script may read a file.
#include "base/fence.h"

#include <errno.h>

#include "base/file.h"

static Strings allowed; // real paths

static _Thread_local struct {
    Fence fence;
    FenceAsker *asker;
    void *context;
    Strings granted, declined; // real paths
} state;

Fence fence_swap(Fence fence)
{
    Fence before = state.fence;
    state.fence = fence;
    return before;
}

Fence fence_current(void)
{
    return state.fence;
}

bool fence_allow(const char *path, Error *error)
{
    char *real = realpath(path, NULL);
    if (real)
        VEC_PUSH(&allowed, real);
    return real || fail(error, ERROR_INPUT, "can't allow %s: %s", path, strerror(errno));
}

void fence_forget_allowed(void)
{
    strings_free(&allowed);
    strings_free(&state.granted);
    strings_free(&state.declined);
}

void fence_ask_with(FenceAsker *asker, void *context)
{
    state.asker = asker;
    state.context = context;
}

static bool is_under_any(const Strings *roots, const char *real)
{
    VEC_EACH (root, roots) {
        const char *rest = path_below(*root, real);
        if (rest && !strstr(rest, "/."))
            return true;
    }
    return false;
}

// A script that comes through a pipe has no folder.
static char *folder_of(const char *script)
{
    if (!strcmp(script, "/dev/stdin") || starts_with(script, "/dev/fd/"))
        return NULL;
    char *beside = path_beside(script, "."), *folder = realpath(beside, NULL);
    free(beside);
    return folder;
}

static bool user_allows(const char *real, const char *why)
{
    if (!state.asker || state.fence.quiet || is_under_any(&state.declined, real))
        return false;
    char *question =
        alloc_printf("%s wants to read %s, which is %s.", state.fence.script, real, why);
    bool yes = state.asker(state.context, question);
    VEC_PUSH(yes ? &state.granted : &state.declined, alloc_string(real));
    free(question);
    return yes;
}

bool fence_check(const char *path, Error *error)
{
    if (!state.fence.script)
        return true;
    char *real = realpath(path, NULL);
    if (!real)
        return fail(error, ERROR_INPUT, "can't read %s: %s", path, strerror(errno));
    char *folder = folder_of(state.fence.script);
    const char *rest = folder ? path_below(folder, real) : NULL;
    const char *why = rest ? "under a hidden name" : "outside the script's folder";
    bool ok = (rest && !strstr(rest, "/.")) || is_under_any(&allowed, real) ||
              is_under_any(&state.granted, real) || user_allows(real, why) ||
              fail(error, ERROR_INPUT,
                   "%s is %s, so the script may not read it; to allow that, pass --allow with that "
                   "file or its folder, or --trust",
                   real, why);
    free(folder);
    free(real);
    return ok;
}
