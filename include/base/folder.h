// Finding files in folders.
#pragma once

#include "base/error.h"
#include "base/vec.h"

typedef struct {
    char *path;
    int problem;     // the errno of what can't be looked into, though it may be a folder; or 0
    bool is_special; // a pipe, socket or device, which reading could hang on
} FolderFile;

typedef VEC(FolderFile) FolderFiles;

// Appends all the files below `folder` by name, or just that if it is a file. Links are followed,
// and a folder that has several names is listed under the first. More than `limit` entries are
// refused. Free `files` in either case.
bool folder_list(const char *folder, size_t limit, FolderFiles *files, Error *error);
void folder_files_free(FolderFiles *files);

// The regular file at `path`, or else the first whose name differs only in letter case; or NULL. It
// takes `path`, and the caller frees the result.
char *path_find(char *path);

typedef enum {
    NAME_WHOLE,      // it's the start and the ending
    NAME_ANY_MIDDLE, // with anything between them
    NAME_ANY_NUMBER, // whole, but for the digits that it opens with
} NameMatch;

// The regular files whose paths are `start` and then `ending`, with their names in any letter case.
Strings path_find_all(const char *start, const char *ending, NameMatch match);
char *path_find_first(const char *start, const char *ending, NameMatch match); // or NULL
