// Uses the log of a session's commands: `reload` runs some of them again, and `save` writes them.
#include "cmd/save.h"

#include "base/bits.h"
#include "base/file.h"
#include "commands.h"

// The way from `folder` to `path`, if that stays within `folder` or the working one, so that the
// two files can be moved together. Otherwise `path` itself. All are real paths.
static char *path_from(const char *folder, const char *path)
{
    char *here = realpath(".", NULL), *top = alloc_string(folder);
    bool may_climb = here && here[1] && path_below(here, folder) && path_below(here, path);
    Text way = {0};
    for (; may_climb && !path_below(top, path); *strrchr(top, '/') = '\0')
        text_add(&way, "../");
    const char *rest = path_below(top, path);
    text_add(&way, rest && *rest ? rest + 1 : path);
    free(top);
    free(here);
    return text_take(&way);
}

static void add_path(Text *text, const char *path, const char *folder)
{
    char *full = realpath(path, NULL), *near = full && folder ? path_from(folder, full) : NULL;
    script_add_quoted(text, near ?: full ?: path);
    free(near);
    free(full);
}

static void add_entry(Text *text, const LogEntry *entry, const char *folder)
{
    if (entry->path) {
        text_append(text, entry->text, entry->path_start);
        add_path(text, entry->path, folder);
    }
    text_add(text, entry->text + entry->path_end);
}

// What the command line chose.
static void add_settings(Text *text, const Settings *settings, const char *folder)
{
    if (settings->load.arch_given)
        text_printf(text, "arch %s\n", arch_name(settings->load.target.arch));
    if (settings->load.wave_given)
        text_printf(text, "wave %u\n", settings->load.target.wave_size);
    if (settings->stage_given)
        text_printf(text, "stage %s\n", stage_name(settings->stage));
    if (settings->against && !strcmp(settings->against, "own"))
        text_add(text, "against own\n");
    else if (settings->against) {
        text_add(text, "against ");
        add_path(text, settings->against, folder);
        text_add(text, "\n");
    }
    lowering_write(settings->lowering, text);
}

void console_warn_of_fence(const Console *console, const char *script, Styled *out)
{
    Fence outer = fence_swap((Fence){script, true});
    Error why;
    Strings paths = {0};
    if (console->settings.against && strcmp(console->settings.against, "own") != 0)
        VEC_PUSH(&paths, alloc_string(console->settings.against));
    VEC_EACH (entry, &console->log)
        if (entry->path)
            VEC_PUSH(&paths, alloc_string(entry->path));
    VEC_EACH (path, &paths)
        if (!fence_check(*path, &why))
            styled_printf(out, ROLE_WARNING, "It names %s, so it will need --allow with that.\n",
                          *path);
    strings_free(&paths);
    fence_swap(outer);
}

void console_write_log(const Console *console, const char *script, LogPart part, Text *text)
{
    char *beside = script ? path_beside(script, ".") : NULL;
    char *folder = beside ? realpath(beside, NULL) : NULL;
    add_settings(text, &console->settings, folder);
    const char *kernel = console->settings.load.kernel;
    VEC_EACH (entry, &console->log) {
        if (save_invented_state(console, entry, text) ||
            (part == LOG_SET_UP && (!entry->kept || statement_is(entry->text, "invent"))))
            continue;
        add_entry(text, entry, folder);
        if (kernel && statement_is(entry->text, "load") && !entry->text[entry->path_end])
            text_printf(text, " kernel %s", kernel);
        text_add(text, "\n");
    }
    free(folder);
    free(beside);
}

bool command_save(Call *call)
{
    const Console *console = call->console;
    char *path = call_path(call, "the file");
    if (!path || !call_end(call)) {
        free(path);
        return false;
    }
    Text text = {0};
    if (console->case_name)
        text_printf(&text, "case %s\n", console->case_name);
    console_write_log(console, path, LOG_WHOLE, &text);
    bool ok = file_write(path, text_string(&text), text.length, call->error);
    if (ok) {
        styled_printf(call->out, ROLE_PLAIN, "Wrote %s.\n", path);
        console_warn_of_fence(console, path, call->out);
    }
    text_free(&text);
    free(path);
    return ok;
}

typedef VEC(LogEntry) Kept;

// A command that no longer makes sense, such as a breakpoint on a label that has gone, is only
// reported; one that loads the program has to work.
static bool open_and_repeat(Console *console, const char *path, const char *case_name,
                            const Kept *kept, Styled *out, Error *error)
{
    if (!path)
        console_reset(console);
    else if (!console_open(console, path, case_name, out, error))
        return false;
    Styled quiet = {0};
    bool ok = true;
    VEC_EACH (command, kept) {
        Session *session = &console->session;
        session->last_breakpoint = MAX(session->last_breakpoint, command->last_breakpoint);
        if (!ok ||
            console_run(console, &(Statement){command->text, command->origin}, &quiet, error))
            continue;
        ok = !statement_is(command->text, "load");
        if (ok)
            styled_printf(out, ROLE_WARNING, "Dropped `%s`: %s\n", command->text, error->message);
    }
    styled_free(&quiet);
    return ok && (!session_has_program(&console->session) ||
                  session_make_program(&console->session, error));
}

bool console_reopen(Call *call, const char *path, const char *case_name, bool keep)
{
    Console *console = call->console;
    if (!call->origin.trusted || console->reopening)
        return fail(call->error, ERROR_INPUT,
                    "`%s` is for the prompt; a script can `source` another", call->command->name);
    Kept kept = {0}; // each with its origin, so that none gains the user's trust
    for (size_t i = console->opened_entries; keep && i < console->log.count; i++) {
        const LogEntry *entry = &console->log.items[i];
        Text text = {0};
        if (!entry->kept)
            continue;
        add_entry(&text, entry, NULL);
        VEC_PUSH(&kept, (LogEntry){text_take(&text), entry->origin,
                                   .last_breakpoint = entry->last_breakpoint});
    }
    // A rehearsal, so that a file with an error costs nothing.
    Console *trial = console_create(&console->settings);
    trial->trust = console->trust;
    while (trial->tables.count < console->tables.count)
        console_add_commands(trial, console->tables.items[trial->tables.count]);
    trial->reopening = console->reopening = true;
    Styled unseen = {0};
    bool ok = open_and_repeat(trial, path, case_name, &kept, &unseen, call->error) &&
              open_and_repeat(console, path, case_name, &kept, call->out, call->error);
    console->reopening = false;
    styled_free(&unseen);
    console_free(trial);
    VEC_EACH (entry, &kept)
        log_entry_free(entry);
    VEC_FREE(&kept);
    return ok;
}

bool command_reload(Call *call)
{
    Console *console = call->console;
    if (!call_end(call) || !console_reopen(call, console->path, console->case_name, true))
        return false;
    styled_add(call->out, ROLE_PLAIN, "Reloaded; the run is back at step 0.\n");
    return true;
}
