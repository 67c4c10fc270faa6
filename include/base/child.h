// Runs another program, with no shell.
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct {
    enum { CHILD_EXITED, CHILD_SIGNALLED, CHILD_TIMED_OUT } end;
    int code;    // the exit status or the signal
    Text output; // the first megabyte of stdout and stderr together; the caller frees it
} ChildResult;

// `argv[0]` is looked up on PATH. `folder` may be NULL. False if it couldn't be started or the user
// interrupted it.
bool child_run(const char *const argv[], const char *folder, double timeout_seconds,
               ChildResult *result, Error *error);

typedef struct {
    size_t most_bytes; // of its memory, and of a file that it writes
    // NULL, or its standard input. It can then have only one other file open, so a compiler that
    // holds its output can include nothing, however its source spells that. `argv[0]` is a path.
    const char *sealed_input;
} ChildCaps;

// The same for a program whose input is a stranger's.
bool child_run_capped(const char *const argv[], const char *folder, double timeout_seconds,
                      ChildCaps caps, ChildResult *result, Error *error);

// The same for a call, in a copy of this process, of a library that may abort on a stranger's
// input. The function's result is the exit status.
bool child_call(const char *name, int (*function)(void *context), void *context,
                double timeout_seconds, ChildResult *result, Error *error);
