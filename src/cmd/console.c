// Runs commands, from whichever client, and keeps the log of them.
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/progress.h"
#include "commands.h"

enum { DEFAULT_COLUMNS = 100, DEFAULT_ROWS = 24 };

Console *console_create(const Settings *settings)
{
    Console *console = NEW(Console);
    console->settings = *settings;
    console->columns = DEFAULT_COLUMNS;
    console->rows = DEFAULT_ROWS;
    console->seed = 1;
    session_init(&console->session, settings);
#define TABLE(name) console_add_commands(console, name##_commands);
#include "cmd/tables.def"
#undef TABLE
    return console;
}

void console_add_commands(Console *console, CommandTable table)
{
    VEC_PUSH(&console->tables, table);
}

void log_entry_free(LogEntry *entry)
{
    free(entry->text);
    free(entry->path);
}

static void forget_case(Console *console)
{
    session_free(&console->session);
    statements_free(&console->pending);
    statements_free(&console->triggered);
    lesson_free(&console->lesson);
    VEC_EACH (entry, &console->log)
        log_entry_free(entry);
    VEC_FREE(&console->log);
    console->opened_entries = 0;
}

void console_reset(Console *console)
{
    uint64_t version = console->session.version, code_version = console->session.code_version;
    forget_case(console);
    session_init(&console->session, &console->settings);
    console->session.version = version + 1;
    console->session.code_version = code_version + 1;
}

void console_free(Console *console)
{
    viewer_free(console->viewer);
    forget_case(console);
    free(console->path);
    free(console->case_name);
    free(console->repeat);
    text_free(&console->typed.text);
    strings_free(&console->cases);
    strings_free(&console->files);
    VEC_FREE(&console->tables);
    free(console);
}

const char *console_keep_name(Console *console, const char *file)
{
    VEC_EACH (kept, &console->files)
        if (!strcmp(*kept, file))
            return *kept;
    VEC_PUSH(&console->files, alloc_string(file));
    return VEC_LAST(&console->files);
}

static uint64_t current_step(const Console *console)
{
    return console->session.machine ? console->session.machine->step : 0;
}

// A script's command that never ends has swallowed the lines after it.
static bool braces_close(const Call *call, const char *text)
{
    if (!call->origin.file || statement_is_whole(text))
        return true;
    return fail(call->error, ERROR_INPUT,
                statement_is(text, "commands")
                    ? "`commands` has no `end`, or its '{' is never closed"
                    : "the '{' is never closed");
}

// Code that was loaded bare faults at its first access, and nothing says why it has no memory.
static void suggest_invent(const Session *session, Error *error)
{
    if (error->kind != ERROR_FAILED || !strstr(error->message, "outside every buffer") ||
        !session->source.path || session->program->kernel)
        return;
    VEC_EACH (buffer, &session->launch.buffers)
        if (buffer->kind == BUFFER_USER)
            return;
    size_t length = strlen(error->message);
    snprintf(error->message + length, sizeof error->message - length,
             "; the program has no state, and `invent` makes one");
}

// A pane's query and a breakpoint's commands have no log entry, and leave this to the command that
// they run within.
static bool run_verified(Call *call)
{
    Session *session = call->session;
    bool logged = call->console->entry, is_move = call->command->flags & COMMAND_REPEATS;
    if (logged && !is_move && !verify_moves(call))
        return false;
    uint64_t from = current_step(call->console);
    unsigned flags = call->command->flags;
    bool ok = (!(flags & COMMAND_SET_UP) || call_change_set_up(call)) &&
              (!(flags & COMMAND_STARTS) || session_start(session, call->error)) &&
              call->command->run(call) && call_end(call);
    if (!ok && flags & COMMAND_STARTS)
        suggest_invent(session, call->error);
    session->lowered |= flags & COMMAND_LOWERS;
    note_move(call, from);
    return ok && (!logged || !session->settings.history || verify_moves(call));
}

// An error that is about a whole file, such as a missing one, belongs to the line that names it.
static bool locate_error(const Call *call)
{
    Error *error = call->error;
    const char *colon = strrchr(error->place, ':');
    if (call->origin.file && *error->place && !(colon && isdigit((unsigned char)colon[1])))
        fail(error, error->kind, "%s: %s", error->place, error->message);
    return error_locate(error, call->origin.file, call->origin.line);
}

// Finds the command and runs it.
static bool dispatch(Call *call)
{
    if (call_at_end(call))
        return true;
    const char *text = call->rest;
    if (!find_command(call->console, !call->origin.file, call))
        return locate_error(call);
    unsigned flags = call->command->flags;
    Fence outer = fence_swap(fence_for(call->origin));
    if (flags & COMMAND_SET_UP && fence_current().script && !call->session->source.path)
        call->session->source.fenced_by = fence_current().script;
    bool ok = braces_close(call, text) && (!(flags & COMMAND_TRUSTED) || call_check_trust(call)) &&
              run_verified(call);
    fence_swap(outer);
    styled_finish(call->out);
    return ok || locate_error(call);
}

static Call make_call(Console *console, const char *text, Origin origin, Styled *out, Error *error)
{
    return (Call){console,          &console->session, .rest = text,
                  .origin = origin, .out = out,        .error = error};
}

// Breakpoints' commands. As in gdb, those after a move that stops at another are dropped.
static bool run_triggered(Console *console, Styled *out, Error *error)
{
    bool ok = true;
    while (ok && console->triggered.count) {
        Statements statements = console->triggered;
        console->triggered = (Statements){0};
        ok = progress_tick("running", 0, 0, error);
        for (size_t i = 0;
             ok && i < statements.count && !console->triggered.count && !console->quit; i++) {
            Call call = make_call(console, statements.items[i].text, statements.items[i].origin,
                                  out, error);
            ok = dispatch(&call);
        }
        statements_free(&statements);
    }
    statements_free(&console->triggered);
    return ok;
}

// `call` is left with the command that was found, if any.
static bool run_logged(Call *call)
{
    Console *console = call->console;
    uint64_t step = current_step(console);
    LogEntry entry = {.text = alloc_string(call->rest),
                      .origin = call->origin,
                      .last_breakpoint = console->session.last_breakpoint};
    LogEntry *outer = console->entry;
    console->entry = &entry;
    bool done = dispatch(call);
    console->entry = NULL;
    bool ok = run_triggered(console, call->out, call->error) && done;
    console->entry = outer;
    console->session.version++;

    if (done && call->command && !(call->command->flags & (COMMAND_UNSAVED | COMMAND_TRUSTED))) {
        entry.kept |= call->command->flags & COMMAND_KEPT;
        VEC_PUSH(&console->log, entry);
    } else {
        log_entry_free(&entry);
    }
    // A move that was cut short won't end at the same step again.
    if (!done && current_step(console) != step)
        VEC_PUSH(&console->log,
                 (LogEntry){.text = alloc_printf("goto %" PRIu64, current_step(console))});
    return ok;
}

bool console_run(Console *console, const Statement *statement, Styled *out, Error *error)
{
    Call call = make_call(console, statement->text, statement->origin, out, error);
    return run_logged(&call);
}

bool console_run_all(Console *console, const Statement *statements, size_t count, Styled *out,
                     Error *error)
{
    for (size_t i = 0; i < count && !console->quit; i++) {
        if (!progress_tick("running the script", i, count, error))
            return error_locate(error, statements[i].origin.file, statements[i].origin.line);
        if (!console_run(console, &statements[i], out, error))
            return false;
    }
    return true;
}

static const Origin user = {.trusted = true};

bool console_execute(Console *console, const char *command, Styled *out, Error *error)
{
    Call call = make_call(console, command, user, out, error);
    return run_logged(&call);
}

bool console_query(Console *console, const char *command, Styled *out, Error *error)
{
    LogEntry *outer = console->entry;
    console->entry = NULL;
    Call call = make_call(console, command, user, out, error);
    bool ok = dispatch(&call);
    console->entry = outer;
    return ok;
}

// By a command, so that what `save` writes does the same.
static void switch_breakpoint(Console *console, const char *verb, unsigned number)
{
    char *command = alloc_printf("%s %u", verb, number);
    Styled unseen = {0};
    Error gone; // the script may have deleted it
    console_execute(console, command, &unseen, &gone);
    styled_free(&unseen);
    free(command);
}

HeldBreakpoints hold_breakpoints(Console *console)
{
    HeldBreakpoints held = {0};
    VEC_EACH (breakpoint, &console->session.breakpoints)
        if (breakpoint->typed && breakpoint->enabled)
            VEC_PUSH(&held, breakpoint->number);
    VEC_EACH (number, &held)
        switch_breakpoint(console, "disable", *number);
    return held;
}

void release_breakpoints(Console *console, HeldBreakpoints *held)
{
    VEC_EACH (number, held)
        switch_breakpoint(console, "enable", *number);
    VEC_FREE(held);
}

// The command that a line completes or repeats, if any.
static char *take_typed(Console *console, const char *line)
{
    if (reader_add_line(&console->typed, line, strlen(line)))
        return text_take(&console->typed.text);
    bool again = console->repeat && !console->typed.text.length && !line[strspn(line, " \t\r\n")];
    return again ? alloc_string(console->repeat) : NULL;
}

bool console_type(Console *console, const char *line, Styled *out, Error *error)
{
    char *typed = lesson_command_for(console, line) ?: take_typed(console, line);
    if (!typed)
        return true;
    char *text = spell_out(console, typed);
    free(typed);
    Call call = make_call(console, text, user, out, error);
    bool ok = run_logged(&call);
    free(console->repeat);
    console->repeat = ok && call.command->flags & COMMAND_REPEATS ? alloc_string(text) : NULL;
    free(text);
    return ok;
}

bool console_type_extra(Console *console, Styled *out, Error *error)
{
    for (size_t i = 0; console->extra && i < console->extra->count && !console->quit; i++) {
        // An argument may hold several lines.
        for (const char *at = console->extra->items[i]; *at; at += strspn(at, "\n")) {
            char *line = alloc_printf("%.*s", (int)strcspn(at, "\n"), at);
            at += strlen(line);
            bool ok = console_type(console, line, out, error);
            free(line);
            if (!ok)
                return error_locate(error, "-e", i + 1);
        }
    }
    return console_end_input(console, error) || error_locate(error, "-e", 0);
}

bool console_end_input(Console *console, Error *error)
{
    bool whole = !console->typed.text.length;
    text_free(&console->typed.text);
    console->typed = (StatementReader){0};
    return whole ||
           fail(error, ERROR_INPUT, "the last command's '{' or `commands` is never closed");
}

bool console_start_up(Console *console, Styled *out)
{
    Error error;
    bool ok = true;
    if (console->start_up && !access(console->start_up, F_OK) &&
        !(ok = console_source(console, console->start_up, true, out, &error)))
        styled_add_error(out, &error);
    if (console_type_extra(console, out, &error) &&
        (!console_has_lesson(console) || console->lesson.guided ||
         lesson_go_on(console, out, &error)))
        return ok;
    styled_add_error(out, &error);
    return false;
}
