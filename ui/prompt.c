// Runs libedit out of sight: it takes keys from a callback, and what it would draw is dropped.
#include "prompt.h"

#include <errno.h>
#include <fcntl.h>
#include <histedit.h>
#include <unistd.h>

#include "base/file.h"

enum { HISTORY_LINES = 1000 };

struct Prompt {
    EditLine *editor;
    History *history;
    FILE *nowhere;
    int pty; // libedit edits only on a terminal, and mustn't change the modes of the real one
    const Question *question;
    bool started, cancelled;
};

static uint32_t editing_key(uint32_t key)
{
    switch (key) {
    case INPUT_UP: return CONTROL('P');
    case INPUT_DOWN: return CONTROL('N');
    case INPUT_LEFT: return CONTROL('B');
    case INPUT_RIGHT: return CONTROL('F');
    case INPUT_HOME: return CONTROL('A');
    case INPUT_END: return CONTROL('E');
    case INPUT_DELETE: return CONTROL('D');
    default: return key;
    }
}

static void insert(Prompt *prompt, const char *text)
{
    if (text && *text)
        el_insertstr(prompt->editor, text);
}

// Gives a key for libedit, or INPUT_NONE where the prompt dealt with it.
static uint32_t take_key(Prompt *prompt)
{
    const Question *question = prompt->question;
    const LineInfo *info = el_line(prompt->editor);
    Text line = {0};
    text_append(&line, info->buffer, info->lastchar - info->buffer);
    size_t point = info->cursor - info->buffer;
    uint32_t key = editing_key(question->read(question->context, text_string(&line), point));
    prompt->cancelled = key == INPUT_ESCAPE || key == CONTROL('C') || key == INPUT_CLOSED ||
                        (!line.length && (key == INPUT_BACKSPACE || key == CONTROL('D')));
    if (key == '\t') {
        char *more = question->complete(question->context, text_string(&line), point);
        insert(prompt, more);
        free(more);
    }
    text_free(&line);
    return key == '\t' || key > INPUT_NONE ? INPUT_NONE : key;
}

static int read_character(EditLine *editor, wchar_t *character)
{
    Prompt *prompt;
    el_get(editor, EL_CLIENTDATA, &prompt);
    if (!prompt->started)
        insert(prompt, prompt->question->start);
    prompt->started = true;
    while (!prompt->cancelled) {
        *character = (wchar_t)take_key(prompt);
        if (*character != INPUT_NONE && !prompt->cancelled)
            return 1;
    }
    return 0;
}

// Reading the file anew before each change keeps what another copy of the program has added.
static void update_history(Prompt *prompt, const char *line)
{
    HistEvent event;
    char *path = path_in_user_folder(FOLDER_STATE, "history", line != NULL);
    if (path && !access(path, R_OK | W_OK)) {
        history(prompt->history, &event, H_CLEAR);
        history(prompt->history, &event, H_LOAD, path);
    }
    if (line)
        history(prompt->history, &event, H_ENTER, line);
    NewFile file;
    Error ignored; // a history that can't be kept is no reason to trouble a debugging session
    if (path && line && file_create(&file, path, &ignored)) {
        history(prompt->history, &event, H_SAVE_FP, file.stream);
        file_commit(&file, &ignored);
    }
    free(path);
}

Prompt *prompt_create(Error *error)
{
    Prompt *prompt = NEW(Prompt);
    prompt->pty = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    prompt->nowhere = prompt->pty < 0 ? NULL : fopen("/dev/null", "r+e");
    if (prompt->nowhere)
        prompt->editor = el_init_fd("wavestep", prompt->nowhere, prompt->nowhere, prompt->nowhere,
                                    prompt->pty, prompt->pty, prompt->pty);
    if (!prompt->editor) {
        fail(error, ERROR_INPUT, "can't set up the prompt: %s", strerror(errno));
        prompt_free(prompt);
        return NULL;
    }
    HistEvent event;
    prompt->history = history_init();
    history(prompt->history, &event, H_SETSIZE, HISTORY_LINES);
    history(prompt->history, &event, H_SETUNIQUE, 1);
    update_history(prompt, NULL);
    el_set(prompt->editor, EL_CLIENTDATA, prompt);
    el_set(prompt->editor, EL_EDITOR, "emacs");
    el_set(prompt->editor, EL_HIST, history, prompt->history);
    el_set(prompt->editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(prompt->editor, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_wset(prompt->editor, EL_GETCFN, read_character);
    return prompt;
}

void prompt_free(Prompt *prompt)
{
    if (prompt->editor)
        el_end(prompt->editor);
    if (prompt->history)
        history_end(prompt->history);
    if (prompt->nowhere)
        fclose(prompt->nowhere);
    if (prompt->pty >= 0)
        close(prompt->pty);
    free(prompt);
}

char *prompt_ask(Prompt *prompt, const Question *question)
{
    prompt->question = question;
    prompt->started = prompt->cancelled = false;
    int count;
    const char *typed = el_gets(prompt->editor, &count);
    if (!typed || prompt->cancelled)
        return NULL;
    char *line = alloc_printf("%.*s", (int)strcspn(typed, "\n"), typed);
    if (*line)
        update_history(prompt, line);
    return line;
}
