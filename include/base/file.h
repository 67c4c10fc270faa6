// Reading whole files, and writing them whole or not at all.
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "base/text.h"
#include "base/vec.h"

// Asks the fence whether a user's file may be read, and keeps the run from writing over it.
bool file_admit(const char *path, Error *error);

// Admits the file, and appends it to `bytes`. One longer than `limit` is refused.
bool file_read(const char *path, size_t limit, Bytes *bytes, Error *error);

// The same for one of wavestep's own, as in its cache or a temporary folder, which is no input.
bool file_read_own(const char *path, size_t limit, Bytes *bytes, Error *error);

// Appends text as an editor saved it, as UTF-8, less its byte-order mark and with "\n" for "\r\n".
// Binary data is refused by name.
bool text_decode(const void *bytes, size_t size, Text *text, Error *error);
bool file_read_text(const char *path, size_t limit, Text *text, Error *error);

// A file that appears under its name only when committed. It may not replace an input.
typedef struct {
    FILE *stream;
    char *path, *temporary;
} NewFile;

bool file_create(NewFile *file, const char *path, Error *error);
bool file_commit(NewFile *file, Error *error);
void file_discard(NewFile *file);
bool file_write(const char *path, const void *bytes, size_t size, Error *error);

// What follows `folder` in `path`, from its slash on; "" if they're the same, and NULL if it lies
// elsewhere. Both are real paths.
const char *path_below(const char *folder, const char *path);

// The caller frees each of these strings.
char *path_beside(const char *file, const char *path); // `path`, if relative, from `file`'s folder
char *path_make_temporary_folder(Error *error);

typedef enum { FOLDER_CACHE, FOLDER_CONFIG, FOLDER_STATE } UserFolder;

// `name` in wavestep's XDG folder, whose parents are made if `create` is set. NULL with no home.
char *path_in_user_folder(UserFolder folder, const char *name, bool create);

void path_remove_tree(const char *folder);
