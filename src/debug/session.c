// A session's life: from set-up to a program and a machine, and back.
#include "debug/session.h"

#include "debug/module.h"
#include "invent/invent.h"
#include "presets.h"

void statements_free(Statements *statements)
{
    VEC_EACH (statement, statements)
        free(statement->text);
    VEC_FREE(statements);
}

void session_init(Session *session, const Settings *settings)
{
    *session = (Session){.settings = *settings, .lane = NO_LANE};
    launch_init(&session->launch);
    session->launch.stage = settings->stage;
    session->launch.stage_given = settings->stage_given;
}

void session_free(Session *session)
{
    free(session->translator);
    free(session->against);

    session_restart(session);
    session_drop_program(session);
    launch_free(&session->launch);
    invention_free(session->invention);
    free(session->trace);
    VEC_FREE(&session->trace_marks);
    free(session->source.path);
    free(session->source.kernel);
    program_free(session->source.fetch);
    statements_free(&session->source.lines);
    statements_free(&session->source.shader);
    VEC_FREE(&session->source.words);
    VEC_EACH (preset, &session->presets)
        preset_free(preset);
    VEC_FREE(&session->presets);
    VEC_EACH (breakpoint, &session->breakpoints)
        breakpoint_free(breakpoint);
    VEC_FREE(&session->breakpoints);
    VEC_EACH (display, &session->displays)
        free(display->text);
    VEC_FREE(&session->displays);
    VEC_EACH (fault, &session->faults)
        free(fault->assembly.text);
    VEC_FREE(&session->faults);
    module_free(session->module);
}

void session_restart(Session *session)
{
    session_forget_pair(session);
    session_forget_gpu(session);
    machine_free(session->machine);
    session->machine = NULL;
    session->total_steps = 0;
    session->moved = false;
    session->code_version++;
    if (session->default_threads)
        memset(session->launch.threads, 0, sizeof session->launch.threads);
    session->default_threads = false;
}

bool session_change_set_up(Session *session, Error *error)
{
    if (session->trace)
        return fail(error, ERROR_INPUT, "a trace's set-up is fixed; `set` and `patch` still work");
    if (!session_in_set_up(session))
        return fail(error, ERROR_INPUT,
                    "set-up comes before the first step; `restart` goes back there");
    session_restart(session);
    return true;
}

void session_drop_program(Session *session)
{
    program_free(session->program);
    session->launch.program = session->program = NULL;
    session->outdates_invention = true;
    session->presets_stored = 0; // a descriptor's bits depend on the target
}

static Program *assemble(const Session *session, Error *error)
{
    const ProgramSource *source = &session->source;
    Target target = session->settings.load.target;
    static const uint32_t s_endpgm = 0xBF810000;
    if (!source->lines.count) // a module alone
        return program_from_code(target, &s_endpgm, sizeof s_endpgm);
    if (!source->has_assembly)
        return program_from_code(target, source->words.items, source->words.count);
    AsmLine *lines = alloc_zeroed(source->lines.count, sizeof *lines);
    for (size_t i = 0; i < source->lines.count; i++) {
        const Statement *line = &source->lines.items[i];
        lines[i] = (AsmLine){line->text, line->origin.file, line->origin.line};
    }
    Fence outer = fence_swap((Fence){source->fenced_by, false});
    Program *program = program_assemble(target, lines, source->lines.count, error);
    fence_swap(outer);
    free(lines);
    return program;
}

// Takes `program`, which may be NULL. A breakpoint whose location has gone is left with no address.
static bool adopt_program(Session *session, Program *program, Error *error)
{
    const Program *fetch = session->source.fetch;
    if (!program || (fetch && !program_add_fetch(program, fetch, error))) {
        program_free(program);
        return false;
    }
    session_drop_program(session);
    session->launch.program = session->program = program;
    Names names = session_names(session);
    Scope scope = {.launch = &session->launch, .lane = NO_LANE};
    Error gone;
    VEC_EACH (breakpoint, &session->breakpoints) {
        breakpoint->addresses.count = 0;
        if (breakpoint->kind == BREAK_CODE)
            location_resolve(breakpoint->text, &names, &scope, &breakpoint->addresses, &gone);
    }
    if (session->lane >= (int)program->target.wave_size)
        session->lane = NO_LANE;
    return true;
}

bool session_add_fetch(Session *session, Program *fetch, Error *error)
{
    if (session->program && !program_add_fetch(session->program, fetch, error)) {
        program_free(fetch);
        return false;
    }
    program_free(session->source.fetch);
    session->source.fetch = fetch;
    session->outdates_invention = true;
    return true;
}

bool session_load(Session *session, const char *path, const char *kernel, Error *error)
{
    LoadOptions options = session->settings.load;
    if (kernel)
        options.kernel = kernel;
    if (!adopt_program(session, program_load(path, &options, error), error))
        return false;
    ProgramSource old = session->source; // the arguments may be its own
    session->source.path = alloc_string(path);
    session->source.fenced_by = fence_current().script;
    session->source.kernel = kernel ? alloc_string(kernel) : NULL;
    bool is_same = old.path && !strcmp(old.path, path);
    free(old.path);
    free(old.kernel);
    return is_same || launch_add_captured(&session->launch, session->program, error);
}

bool session_make_program(Session *session, Error *error)
{
    if (session->program)
        return true;
    if (!session_has_program(session))
        return fail(error, ERROR_INPUT,
                    "there is no program; give one with `load`, `asm` or `words`");
    return target_check(session->settings.load.target, error) &&
           adopt_program(session, assemble(session, error), error);
}

bool session_start(Session *session, Error *error)
{
    if (session->machine)
        return true;
    if (!session_make_program(session, error))
        return false;
    session->default_threads |= !session->launch.threads[0];
    if (!launch_prepare(&session->launch, session->program, error) ||
        !presets_start_machine(session, error)) {
        session_restart(session);
        return false;
    }
    if (session->wave >= session->machine->wave_count)
        session->wave = 0;
    if (session->settings.history)
        machine_keep_history(session->machine);
    session->code_version++;
    return true;
}

Names session_names(const Session *session)
{
    const Program *program = session->program;
    Arch arch = program ? program->target.arch : session->settings.load.target.arch;
    return (Names){arch, &session->launch, program};
}

Scope session_scope(const Session *session)
{
    return scope_of(session->machine, session->wave, session->lane);
}

const Wave *session_wave(const Session *session)
{
    return &session->machine->waves[session->wave];
}

Breakpoint *session_add_breakpoint(Session *session, Breakpoint breakpoint)
{
    breakpoint.number = ++session->last_breakpoint;
    breakpoint.enabled = true;
    VEC_PUSH(&session->breakpoints, breakpoint);
    return &VEC_LAST(&session->breakpoints);
}

Breakpoint *session_find_breakpoint(const Session *session, uint64_t number)
{
    VEC_EACH (breakpoint, &session->breakpoints)
        if (breakpoint->number == number)
            return breakpoint;
    return NULL;
}

void session_remove_breakpoint(Session *session, Breakpoint *breakpoint)
{
    breakpoint_free(breakpoint);
    VEC_REMOVE(&session->breakpoints, breakpoint - session->breakpoints.items);
}

void session_note_edit(Session *session)
{
    session_forget_gpu(session);
    if (!session->machine->finished)
        session->total_steps = 0;
}
