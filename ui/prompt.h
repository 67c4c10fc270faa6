// The line that commands are typed on. libedit does the editing and the history; the screen reads
// the keys and draws the line.
#pragma once

#include "terminal.h"

typedef struct Prompt Prompt;

typedef struct {
    // Shows the line, with the cursor `point` bytes into it, and waits for a key.
    uint32_t (*read)(void *context, const char *line, size_t point);
    // What to insert at `point`, which the prompt frees. May give NULL.
    char *(*complete)(void *context, const char *line, size_t point);
    void *context;
    const char *start; // what the line holds at first

} Question;

// This must come before terminal_open, as libedit loads a terminal description of its own.
Prompt *prompt_create(Error *error);
void prompt_free(Prompt *prompt);

// The line, which the caller frees; NULL if the user backed out.
char *prompt_ask(Prompt *prompt, const Question *question);
