// What a stranger's script may read: the files below its own folder and below those that the user
// has allowed, with links resolved, and none under a hidden name there. Every read of a user's file
// asks, so the fence holds for whatever a command goes on to open. A fence belongs to a thread.
#pragma once

#include "base/error.h"

typedef struct {
    const char *script; // whose folder it goes round; NULL for no fence
    bool quiet;         // the user is not to be asked
} Fence;

Fence fence_swap(Fence fence); // gives the one that stood before, to put back
Fence fence_current(void);

// Allows a file, or what is below a folder, to every script. Call it before any thread starts.
bool fence_allow(const char *path, Error *error);
void fence_forget_allowed(void);

// Who is asked about a file that is not allowed. The answer holds from then on.
typedef bool FenceAsker(void *context, const char *question);
void fence_ask_with(FenceAsker *asker, void *context);

// The refusal names the file, and the way to allow it.
bool fence_check(const char *path, Error *error);
