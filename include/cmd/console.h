// The command layer. The screen, the line debugger and batch runs are its clients.
#pragma once

#include "cmd/command.h"
#include "cmd/lesson.h"
#include "cmd/script.h"
#include "view/viewer.h"

// A command that `save` will write.
typedef struct {
    char *text;
    Origin origin;
    char *path;                  // the file that it names, or NULL
    size_t path_start, path_end; // where in `text`
    bool kept;                   // `reload` runs it again
    unsigned last_breakpoint;    // the number given out before it, so that `reload` keeps numbers
} LogEntry;

struct Console {
    Session session;
    Settings settings; // what each case starts from
    Settings given;    // the command line's, while the prompt's choices for an opened program hold
    bool has_choices;

    // The client sets these.
    bool trust;           // --trust
    bool quiet;           // a move that just arrives says nothing, since the screen shows it
    int columns, rows;    // the room that output has
    const char *start_up; // the start-up file; NULL for none
    const Strings *extra; // -e's commands; may be NULL
    void (*on_lesson_end)(Console *console, Styled *out); // may be NULL

    bool quit;       // the user asked to
    char *path;      // of what was opened; NULL for nothing
    char *case_name; // NULL for a case with no name
    uint64_t seed;   // that the state of an opened dump is invented from
    Strings cases;   // the names of all the opened script's

    // The case's verdict so far. A failed `expect` or a divergence is no error: the script goes on.
    unsigned checks, failures;
    Error first_failure;

    Viewer *viewer; // NULL until console_viewer
    VEC(CommandTable) tables;
    Statements pending;    // of the opened script, from its first `run`
    VEC(LogEntry) log;     // of this case
    LogEntry *entry;       // of the command in progress
    Strings files;         // the names in origins
    size_t opened_entries; // how many of the log's came from opening `path`
    StatementReader typed; // lines that have yet to make a whole command
    char *repeat;          // what an empty line runs
    unsigned depth;        // of `source`
    bool reopening;        // `open` or `reload` is under way
    Lesson lesson;
    Statements triggered; // breakpoints' commands that have yet to run
};

Console *console_create(const Settings *settings);
void console_free(Console *console);
Viewer *console_viewer(Console *console);

// Adds a client's own commands. The rows and the context outlive the console.
void console_add_commands(Console *console, CommandTable table);

// Runs a line that the user typed. An empty one repeats a move, and one that leaves a brace open
// waits for more. Output is appended to `out`; an error is not.
bool console_type(Console *console, const char *line, Styled *out, Error *error);

// Runs a command for a key. `save` will write it, but an empty line won't repeat it.
bool console_execute(Console *console, const char *command, Styled *out, Error *error);

// Runs a command only for its output, as a pane does: no trace is left, and `version` stays.
bool console_query(Console *console, const char *command, Styled *out, Error *error);

// Runs a script's command. An error gets its place.
bool console_run(Console *console, const Statement *statement, Styled *out, Error *error);

// Runs statements until one fails or the user quits.
bool console_run_all(Console *console, const Statement *statements, size_t count, Styled *out,
                     Error *error);

// Forgets the case, as `case` does.
void console_reset(Console *console);

// Sets up a program, or one case of a script (NULL for the first) as far as its first `run`.
bool console_open(Console *console, const char *path, const char *case_name, Styled *out,
                  Error *error);

// The same for a case of a script that has been read.
bool console_open_case(Console *console, const char *path, const Script *script, size_t index,
                       Styled *out, Error *error);

// Checks a trace as a batch run's case, in constant memory unless other work is to follow.
bool console_replay(Console *console, const char *path, Styled *out, Error *error);

// Runs the start-up file and -e's commands. An interactive client calls this once its own commands
// are added. Errors go to `out`.
bool console_start_up(Console *console, Styled *out);

bool console_type_extra(Console *console, Styled *out, Error *error); // only -e's commands
bool console_end_input(Console *console, Error *error); // drops a half-typed command, and fails
bool console_source(Console *console, const char *path, bool trusted, Styled *out, Error *error);

// Appends the words that could stand at `point` in `line`, and gives where the word there starts.
size_t console_complete(Console *console, const char *line, size_t point, Strings *words);

// Appends help on a command or topic, or with "" the list of topics.
bool console_help(const Console *console, const char *subject, Styled *out, Error *error);
bool console_apropos(const Console *console, const char *text, Styled *out, Error *error);

// Appends every command and topic, in roff for the manual.
void console_write_reference(const Console *console, Text *roff);

// Appends a line on where the selected wave is.
void console_print_position(Console *console, Styled *out);

// Appends each divergence, and the lines that sum up. Those of the state `seed` lead to their
// steps.
void render_verdict(const Verdict *verdict, uint64_t seed, Styled *out);

// Counts a failed check, and writes its first line: "FILE:LINE: MESSAGE".
void call_fail_check(Call *call, const char *format, ...) __attribute__((format(printf, 2, 3)));
