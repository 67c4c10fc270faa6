// Errors are values: a function that can fail returns false or NULL and fills in an Error.
#pragma once

#include <stdbool.h>

// The numbers are the program's exit statuses.
typedef enum {
    ERROR_NONE = 0,
    ERROR_FAILED = 1, // a check failed, the guest faulted, the sides diverged, or a run was cut off
    ERROR_INPUT = 2,  // bad input or usage
    ERROR_DEVICE = 3, // no usable device
    ERROR_UNCHECKED = 4, // the comparison that was asked for could not be made
} ErrorKind;

typedef struct {
    ErrorKind kind;
    char place[512];    // "FILE:LINE", "FILE" or empty
    char message[2048]; // what is wrong, and how to mend it
} Error;

// Replaces `error`, with no place yet. Returns false, for `return fail(...)`. The arguments may
// include the old message, to add to it.
bool fail(Error *error, ErrorKind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Gives `error` a place unless it has one; line 0 names the whole file. Returns false.
bool error_locate(Error *error, const char *file, unsigned line);

// Puts "CONTEXT: " before the message. Returns false.
bool error_prefix(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
