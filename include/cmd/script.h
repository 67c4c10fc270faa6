// Reading scripts: lines into statements, and statements into cases.
#pragma once

#include "debug/breakpoint.h"

// Joins the lines of a command: a list up to its closing brace, or `commands` up to `end`.
typedef struct {
    Text text;
    int braces;
    bool in_block;
} StatementReader;

// True if the line completes a statement, which the caller takes from `text`. Comments are dropped.
bool reader_add_line(StatementReader *reader, const char *line, size_t length);

typedef struct {
    char *name; // NULL for what comes before any `case`
    unsigned line;
    size_t first, count; // of the statements; the first is the `case` itself
} ScriptCase;

typedef struct {
    Statements statements;
    VEC(ScriptCase) cases; // at least one
} Script;

bool path_is_script(const char *path);

// The origins keep `path`.
bool script_read(const char *path, bool trusted, Script *script, Error *error);
void script_free(Script *script);

// The first if `name` is NULL. A name that two have is an error.
const ScriptCase *script_find_case(const Script *script, const char *name, Error *error);

// Whether a statement's first word is `name`.
bool statement_is(const char *text, const char *name);

bool statement_is_whole(const char *text); // leaves no brace open

void script_add_quoted(Text *text, const char *string); // as call_word reads it
