// A program that is opened by itself: what it is taken for, and changing that afterwards.
#include "opening.h"

#include <inttypes.h>

#include "base/bits.h"
#include "load/survey.h"

void add_conclusion(const Session *session, Styled *out)
{
    const Launch *launch = &session->launch;
    const Program *program = session->program;
    Text line = {0};
    program_describe(program, launch->stage_given ? launch->stage : program->stage, &line);
    styled_printf(out, ROLE_PLAIN, "%s\n", line.chars);
    text_free(&line);
}

static bool execute_and_free(Console *console, char *command, Styled *out, Error *error)
{
    bool ok = console_execute(console, command, out, error);
    free(command);
    return ok;
}

// Whoever gives bare code memory with -e is setting it up by hand.
static bool is_set_up_by_hand(const Console *console)
{
    static const char *const commands[] = {"buffer", "image", "invent", "source"};
    for (size_t i = 0; console->extra && i < console->extra->count * COUNT_OF(commands); i++)
        if (statement_is(console->extra->items[i / COUNT_OF(commands)],
                         commands[i % COUNT_OF(commands)]))
            return true;
    return false;
}

bool settle_opened_program(Console *console, Styled *out, Error *error)
{
    Session *session = &console->session;
    const Program *program = session->program;
    if (program->kernel)
        return true;
    const char *reason;
    Stage shown = survey_stage(program, &reason);
    bool by_hand = !program->is_dump && is_set_up_by_hand(console);
    bool takes_stage = !by_hand && !session->launch.stage_given && !program->reasons.stage &&
                       shown != STAGE_COMPUTE;
    bool invents = program->is_dump || (!by_hand && survey_program(program).needs_state);
    // By a command, so that what `save` writes does the same.
    if (takes_stage &&
        !execute_and_free(console, alloc_printf("stage %s", stage_name(shown)), out, error))
        return false;
    bool narrow = program->target.wave_size == 32 && program->reasons.wave_size;
    if (invents || takes_stage || narrow || program->reasons.arch)
        add_conclusion(session, out);
    return !invents ||
           execute_and_free(console, alloc_printf("invent %" PRIu64, console->seed), out, error);
}

bool open_another(Call *call, const char *path, const char *case_name)
{
    Console *console = call->console;
    Settings chosen = console->settings;
    if (console->has_choices)
        console->settings = console->given;
    bool ok = console_reopen(call, path, case_name, false);
    if (!ok)
        console->settings = chosen;
    return ok;
}

// Whether this is typed, for a program that was opened by itself and is wholly open.
static bool changes_opened_program(const Call *call)
{
    const Console *console = call->console;
    return !call->origin.file && console->opened_entries && !console->reopening &&
           !path_is_script(console->path) && !call->session->trace;
}

// What was invented rests on the old choice, so the file is opened again as if by the command line.
static bool reopen_with(Call *call, const Settings *wanted)
{
    Console *console = call->console;
    Settings before = console->settings;
    if (!console->has_choices)
        console->given = before;
    console->has_choices = true;
    console->settings = *wanted;
    bool ok = console_reopen(call, console->path, NULL, true);
    if (!ok)
        console->settings = before;
    return ok;
}

static bool go_back_to_set_up(Call *call)
{
    Session *session = call->session;
    bool restarts = !call->origin.file && !session->trace && !session_in_set_up(session);
    Styled unseen = {0};
    bool ok = !restarts || console_execute(call->console, "restart", &unseen, call->error);
    styled_free(&unseen);
    if (ok && restarts)
        styled_add(call->out, ROLE_PLAIN, "The run is back at step 0.\n");
    return ok && call_change_set_up(call);
}

static bool has_target(const Program *program, const LoadOptions *wanted)
{
    return (!wanted->arch_given || program->target.arch == wanted->target.arch) &&
           (!wanted->wave_given || program->target.wave_size == wanted->target.wave_size);
}

bool change_target(Call *call, const LoadOptions *wanted)
{
    Session *session = call->session;
    const ProgramSource *source = &session->source;
    if (changes_opened_program(call) && !has_target(session->program, wanted)) {
        Settings settings = call->console->settings;
        settings.load = *wanted;
        return reopen_with(call, &settings);
    }
    if (changes_opened_program(call)) {
        add_conclusion(session, call->out);
        return true;
    }
    if (!go_back_to_set_up(call))
        return false;
    LoadOptions before = session->settings.load;
    session->settings.load = *wanted;
    if (!source->path)
        session_drop_program(session);
    if (!source->path || has_target(session->program, wanted) ||
        session_load(session, source->path, source->kernel, call->error))
        return true;
    session->settings.load = before;
    return false;
}

bool change_stage(Call *call, Stage stage)
{
    Launch *launch = &call->session->launch;
    if (changes_opened_program(call)) {
        Settings settings = call->console->settings;
        settings.stage = stage;
        settings.stage_given = true;
        return reopen_with(call, &settings);
    }
    if (!go_back_to_set_up(call))
        return false;
    launch->stage = stage;
    launch->stage_given = true;
    return true;
}
