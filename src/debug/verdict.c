// Chooses a session's other side, and judges the session by it.
#include "debug/verdict.h"

#include "base/progress.h"
#include "debug/invented.h"
#include "debug/module.h"
#include "debug/translator.h"
#include "module/dump.h"

static bool wants_own(const Session *session)
{
    return session->settings.against && !strcmp(session->settings.against, "own");
}

// The module that is to be the other side, though the session has yet to load it; or NULL.
static char *awaited_module(const Session *session)
{
    const Settings *settings = &session->settings;
    if (session->module || settings->translator || wants_own(session))
        return NULL;
    if (settings->against)
        return alloc_string(settings->against);
    return session->source.path ? dump_find_module(session->source.path) : NULL;
}

char *session_name_side(const Session *session, AgainstKind *kind)
{
    char *awaited = awaited_module(session);
    const char *translator = session->settings.translator;
    bool has_module = session->module && !wants_own(session);
    *kind = awaited || has_module ? AGAINST_MODULE : translator ? AGAINST_TRANSLATOR : AGAINST_OWN;
    return awaited ?: alloc_string(has_module ? session->module->path : translator ?: "own");
}

bool session_require_own(const Session *session, const char *what, Error *error)
{
    AgainstKind kind;
    char *side = session_name_side(session, &kind);
    if (kind != AGAINST_OWN)
        fail(error, ERROR_UNCHECKED,
             "%s runs only wavestep's own SPIR-V, and the other side is the %s %s; if that is what "
             "you want, choose it with `against own`",
             what, kind == AGAINST_MODULE ? "module" : "translator", side);
    free(side);
    return kind == AGAINST_OWN;
}

bool session_choose_side(Session *session, Error *error)
{
    if (session->module && session->settings.translator)
        return fail(
            error, ERROR_INPUT,
            "the other side is a module or a translator, and both are given; leave one out");
    if (wants_own(session) && !session_module_is_alone(session)) {
        session_forget_pair(session);
        module_free(session->module);
        session->module = NULL;
    }
    char *path = awaited_module(session);
    const char *script = session->settings.against ? NULL : session->source.fenced_by;
    Fence outer = fence_swap((Fence){script, false});
    bool ok = !path || session_take_module(session, path, NULL, error);
    fence_swap(outer);
    if (!ok && error->kind == ERROR_INPUT && !session->settings.against)
        error->kind = ERROR_UNCHECKED; // the user didn't name the module, so it is no bad input
    free(path);
    return ok;
}

static void describe(const Session *session, Verdict *verdict)
{
    verdict->has_program = true;
    verdict->target = session->program->target;
    verdict->stage = session->launch.stage;
    verdict->invented = session->invented;
    verdict->against = session_name_side(session, &verdict->against_kind);
    reach_begin(&verdict->reach, session->program);
    if (session->program->is_dump) {
        Text text = {0};
        program_describe(session->program, verdict->stage, &text);
        verdict->description = text_take(&text);
    }
}

// Asking opens the device, so it is named only where it has been used.
static void name_device(const Session *session, Verdict *verdict)
{
    Error unseen;
    bool used = verdict->against_kind != AGAINST_MODULE || session->settings.gpu;
    if (verdict->against_kind == AGAINST_TRANSLATOR && !(used = session_confirms(session)))
        verdict->runs_on = verdict->runs_on ?: alloc_string("the SPIR-V interpreter");
    const DeviceInfo *info = used ? device_info(session->settings.device, &unseen) : NULL;
    if (info && !verdict->runs_on)
        verdict->runs_on = alloc_string(info->name);
}

// Status 1 is kept for what the sides or the guest did, and a run that was cut off is neither.
static bool give_up(const Session *session, Verdict *verdict, Error *error)
{
    if (error->kind == ERROR_FAILED && !progress_interrupted() &&
        (session->invented || !session->module))
        error->kind = ERROR_UNCHECKED;
    verdict_add_gap(verdict, error);
    return false;
}

bool session_add_comparison(const Session *session, Verdict *verdict, Error *error)
{
    if (!verdict->has_program)
        describe(session, verdict);
    verdict_add(verdict, &session->comparison, session->seed);
    if (session->comparison.steps)
        name_device(session, verdict);
    return reach_add_run(&verdict->reach, session->machine, session->comparison.steps, error);
}

// What was found before a failure is still reported.
static bool judge_state(Session *session, uint64_t step, Verdict *verdict, Error *error)
{
    const Comparison *comparison = &session->comparison;
    if (session_diverge(session, step, error))
        return session_add_comparison(session, verdict, error) || give_up(session, verdict, error);
    give_up(session, verdict, error);
    Error unseen;
    if (comparison->divergences.count || comparison->steps) {
        session_add_comparison(session, verdict, &unseen);
        verdict->ending = verdict->ending ?: "; the rest was not compared";
    }
    return false;
}

// A fault may need two unusual values to meet, so a translator gets more states of a small shader.
static size_t more_states(const Session *session, const Verdict *verdict)
{
    enum { MOST = 16, BUDGET = 1200 }; // in steps
    return session->settings.translator ? MIN(MOST, BUDGET / (verdict->steps + 1)) : 0;
}

// Past the kept states, each is the last edge state with other values.
static InventedState other_state(const Invention *invention, size_t index)
{
    size_t count = invent_state_count(invention), edge = count - 1;
    if (index < count)
        return invent_state_at(invention, index);
    while (edge && !invent_state_at(invention, edge).is_edge)
        edge--;
    InventedState state = invent_state_at(invention, edge);
    state.seed += count * (index - count + 1);
    state.values = VALUES_EDGE;
    return state;
}

// Once there is a fault to mend, only code that hasn't run is worth more states. The session comes
// back to its own state and step.
static bool judge_other_states(Session *session, Verdict *verdict, Error *error)
{
    uint64_t own = session->seed, step = session->machine->step;
    bool ok = true, moved = session->moved;
    size_t count = invent_state_count(session->invention), more = more_states(session, verdict);
    for (size_t i = 0; ok && i < count + more; i++) {
        InventedState state = other_state(session->invention, i);
        bool has_all_run = verdict->reach.executed == verdict->reach.instructions;
        if (state.seed == own ||
            (verdict->culprits.count && (has_all_run || state.values != VALUES_PLAIN)))
            continue;
        ok = session_invent(session, state.seed, error) && session_start(session, error)
                 ? judge_state(session, UINT64_MAX, verdict, error)
                 : give_up(session, verdict, error);
    }
    Error unseen;
    if (session->seed != own && session_invent(session, own, ok ? error : &unseen) &&
        session_start(session, ok ? error : &unseen))
        machine_seek(session->machine, step, &unseen);
    session->moved = moved;
    return ok && session->machine;
}

static bool judge_side(Session *session, uint64_t step, Verdict *verdict, Error *error)
{
    if (!session_choose_side(session, error))
        return give_up(session, verdict, error);
    if (session->module)
        return session_judge_module(session, step, verdict, error) ||
               give_up(session, verdict, error);
    return judge_state(session, step, verdict, error) &&
           (step != UINT64_MAX || !session_has_other_states(session) ||
            judge_other_states(session, verdict, error));
}

bool session_judge(Session *session, uint64_t step, Verdict *verdict, Error *error)
{
    if (!session_start(session, error)) {
        verdict_add_gap(verdict, error);
        return false;
    }
    describe(session, verdict);
    bool ok = judge_side(session, step, verdict, error);
    const char *lacks = session->program->reasons.lacks;
    if (ok && lacks && !verdict->culprits.count) {
        fail(error, ERROR_UNCHECKED, "only a part of the program was compared: %s", lacks);
        return give_up(session, verdict, error);
    }
    if (ok && session->invented && !verdict->culprits.count &&
        !output_tallies_check(&verdict->outputs, error))
        return give_up(session, verdict, error);
    if (ok && step && !verdict->reach.executed && !verdict->gap && !verdict->culprits.count) {
        fail(error, ERROR_UNCHECKED, "none of the program's instructions ran");
        return give_up(session, verdict, error);
    }
    return ok;
}
