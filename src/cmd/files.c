// Opening, sourcing, reloading and saving: the commands that deal in whole scripts.
#include <ctype.h>

#include "base/file.h"
#include "base/limits.h"
#include "cmd/help.h"
#include "opening.h"
#include "trace/trace.h"

static void replace_string(char **string, const char *value)
{
    char *copy = value ? alloc_string(value) : NULL;
    free(*string);
    *string = copy;
}

static bool ends_set_up(const char *text)
{
    return statement_is(text, "run") || statement_is(text, "dispatch") ||
           statement_is(text, "lesson");
}

static size_t count_set_up(const Statement *statements, size_t count)
{
    size_t set_up = 0;
    while (set_up < count && !ends_set_up(statements[set_up].text))
        set_up++;
    return set_up;
}

static bool set_up_case(Console *console, const Script *script, const ScriptCase *chosen,
                        Styled *out, Error *error)
{
    if (!chosen->count)
        return true;
    const Statement *statements = script->statements.items + chosen->first;
    size_t set_up = count_set_up(statements, chosen->count);
    bool ok = console_run_all(console, statements, set_up, out, error);
    for (size_t i = set_up; i < chosen->count; i++)
        VEC_PUSH(&console->pending,
                 (Statement){alloc_string(statements[i].text), statements[i].origin});
    return ok;
}

static bool open_script(Console *console, Styled *out, Error *error)
{
    Script script;
    const char *path = console_keep_name(console, console->path);
    if (!script_read(path, console->trust, &script, error))
        return false;
    VEC_EACH (each, &script.cases)
        if (each->name)
            VEC_PUSH(&console->cases, alloc_string(each->name));
    const ScriptCase *chosen = script_find_case(&script, console->case_name, error);
    bool ok =
        chosen ? set_up_case(console, &script, chosen, out, error) : error_locate(error, path, 0);
    script_free(&script);
    return ok;
}

bool console_open_case(Console *console, const char *path, const Script *script, size_t index,
                       Styled *out, Error *error)
{
    replace_string(&console->path, path);
    replace_string(&console->case_name, script->cases.items[index].name);
    console_reset(console);
    bool ok = set_up_case(console, script, &script->cases.items[index], out, error);
    console->opened_entries = console->log.count;
    return ok;
}

static bool open_program(Console *console, Styled *out, Error *error)
{
    Text command = {0};
    text_add(&command, path_is_trace(console->path) ? "replay " : "load ");
    script_add_quoted(&command, console->path);
    bool ok = console->case_name
                  ? fail(error, ERROR_INPUT, "only a script has cases; leave out --case")
                  : console_execute(console, command.chars, out, error);
    text_free(&command);
    return ok && (path_is_trace(console->path) || settle_opened_program(console, out, error));
}

bool console_open(Console *console, const char *path, const char *case_name, Styled *out,
                  Error *error)
{
    replace_string(&console->path, path);
    replace_string(&console->case_name, case_name);
    strings_free(&console->cases);
    console_reset(console);
    bool ok = (path_is_script(console->path) ? open_script : open_program)(console, out, error);
    console->opened_entries = console->log.count;
    return ok || error_locate(error, console->path, 0);
}

bool console_source(Console *console, const char *path, bool trusted, Styled *out, Error *error)
{
    Script script;
    if (console->depth == LIMIT_SOURCE_DEPTH)
        return fail(error, ERROR_INPUT,
                    "`source` is nested more than %d deep; does a script source itself?",
                    LIMIT_SOURCE_DEPTH);
    if (!script_read(console_keep_name(console, path), trusted, &script, error))
        return false;
    console->depth++;
    bool ok =
        console_run_all(console, script.statements.items, script.statements.count, out, error);
    console->depth--;
    script_free(&script);
    return ok;
}

static bool command_source(Call *call)
{
    Console *console = call->console;
    char *path = call_path(call, "the file");
    bool ok = path && call_end(call) &&
              console_source(console, path, console->trust, call->out, call->error);
    free(path);
    return ok;
}

static bool start_any_lesson(Call *call)
{
    return !console_has_lesson(call->console) ||
           lesson_go_on(call->console, call->out, call->error);
}

static bool command_case(Call *call)
{
    Console *console = call->console;
    const char *name = call_take_rest(call);
    if (!*name)
        return call_usage(call, "the name is missing");
    for (const char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("_-.", *c))
            return fail(call->error, ERROR_INPUT,
                        "a case's name is letters, digits, '_', '-' and '.'");
    VEC_EACH (each, &console->cases)
        if (!call->origin.file && !strcmp(*each, name))
            return console_reopen(call, console->path, name, false) && start_any_lesson(call);
    replace_string(&console->case_name, name);
    console_reset(console);
    return true;
}

static bool command_open(Call *call)
{
    char *path = call_path(call, "the file"), *name = NULL;
    bool ok = path && (!call_accept(call, "case") || (name = call_word(call, "the case's name"))) &&
              call_end(call) && open_another(call, path, name);
    free(path);
    free(name);
    return ok && start_any_lesson(call);
}

static bool command_reload_and_start(Call *call)
{
    return command_reload(call) && start_any_lesson(call);
}

static bool command_resume(Call *call)
{
    Console *console = call->console;
    if (console_has_lesson(console))
        return lesson_go_on(console, call->out, call->error);
    Statements rest = console->pending;
    if (!rest.count)
        return fail(call->error, ERROR_INPUT,
                    "nothing is left of the script; `reload` starts it again");
    console->pending = (Statements){0};
    unsigned checks = console->checks, failures = console->failures;
    HeldBreakpoints held = hold_breakpoints(console);
    bool ok = console_run_all(console, rest.items, rest.count, call->out, call->error);
    release_breakpoints(console, &held);
    statements_free(&rest);
    if (ok && console->failures == failures)
        styled_printf(call->out, ROLE_GOOD, "The script has ended; checks that held: %u.\n",
                      console->checks - checks);
    return ok;
}

static bool command_echo(Call *call)
{
    char *text = call_at_end(call) || *call->rest != '"' ? alloc_string(call_take_rest(call))
                                                         : call_word(call, "the text");
    if (text) {
        add_marked_text(call->out, text);
        styled_end_line(call->out);
    }
    free(text);
    return text;
}

static bool command_help(Call *call)
{
    return console_help(call->console, call_take_rest(call), call->out, call->error);
}

static bool command_apropos(Call *call)
{
    return call_at_end(call)
               ? call_usage(call, "the text is missing")
               : console_apropos(call->console, call_take_rest(call), call->out, call->error);
}

static bool command_quit(Call *call)
{
    return call->console->quit = call_end(call);
}

static const Command commands[] = {
    {"case", "NAME", command_case, COMMAND_UNSAVED, COMPLETE_CASE,
     "Starts a fresh, named case. Everything before it is forgotten. The name is letters, digits, "
     "`_`, `-` and `.`. A script with no `case` is one case. At the prompt, the name of a case of "
     "the opened script opens that one.",
     NULL},
    {"open", "FILE [case NAME]", command_open, COMMAND_UNSAVED, COMPLETE_FILE,
     "Opens another script or program. A script stops before its first `run`.", NULL},
    {"resume", "", command_resume, COMMAND_UNSAVED, COMPLETE_NOTHING,
     "Runs the rest of the opened script. That is its first `run` and all that follows, so its "
     "checks are made. It passes the breakpoints that you typed. A lesson goes on by one page.",
     NULL},
    {"reload", "", command_reload_and_start, COMMAND_UNSAVED, COMPLETE_NOTHING,
     "Reads the script and the program again, after an edit. The run is back at step 0. The "
     "set-up, breakpoints and displays that you typed are kept; patches and mid-run changes are "
     "not. If a file has an error, nothing changes.",
     NULL},
    {"source", "FILE", command_source, COMMAND_UNSAVED, COMPLETE_FILE,
     "Runs the commands in a file. They are trusted only under `--trust`.", NULL},
    {"save", "FILE", command_save, COMMAND_TRUSTED, COMPLETE_FILE,
     "Writes a script that repeats this session. It has the set-up and the commands so far, less "
     "those that failed or wrote a file.",
     NULL},
    {"echo", "[TEXT]", command_echo, COMMAND_RAW, COMPLETE_NOTHING,
     "Prints a line of text. Put it in double quotes if it has a `#`. Words between backquotes are "
     "shown as something to type.",
     NULL},
    {"help", "[COMMAND | TOPIC]", command_help, COMMAND_UNSAVED, COMPLETE_COMMAND,
     "Explains a command or a topic. Alone, it lists them.", "h"},
    {"apropos", "TEXT", command_apropos, COMMAND_UNSAVED, COMPLETE_NOTHING,
     "Lists the commands and topics whose help has the text.", NULL},
    {"quit", "", command_quit, COMMAND_UNSAVED, COMPLETE_NOTHING,
     "Leaves wavestep. In a batch run it ends the case.", "q exit"},
    {0},
};

const CommandTable script_commands = {"scripts", "Scripts and sessions", commands, NULL};
