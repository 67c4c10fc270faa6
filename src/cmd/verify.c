// Compares and checks the steps that moves have taken. Each comparison starts from step 0, so a
// batch run puts it off until something other than a move comes.
#include "cmd/verify.h"

#include <inttypes.h>

#include "analysis.h"
#include "base/bits.h"
#include "commands.h"
#include "debug/module.h"
#include "debug/verdict.h"

enum { UNASKED_STEPS = 1 << 20 }; // of a case that never moves, and so may never end

static uint64_t steps_so_far(const Session *session)
{
    return session->machine->finished ? UINT64_MAX : session->machine->step;
}

static bool report_divergences(Call *call)
{
    Verdict verdict = {0};
    bool ok = session_add_comparison(call->session, &verdict, call->error);
    fail_on_verdict(call, &verdict);
    render_verdict(&verdict, call->session->seed, call->out);
    verdict_free(&verdict);
    return ok;
}

// What was reported for earlier steps isn't reported again.
static bool compare_up_to(Call *call, uint64_t step)
{
    Session *session = call->session;
    uint64_t compared = session->verified, checked = session->checked;
    if (!session_choose_side(session, call->error))
        return false;
    step = session->module ? UINT64_MAX : step; // it runs whole
    if (step <= compared)
        return true;
    if (!session_diverge(session, step, call->error))
        return false;
    session->verified = step;
    session->checked = checked;
    bool fresh = false;
    VEC_EACH (divergence, &session->comparison.divergences)
        fresh |= divergence->step >= compared;
    return !fresh || report_divergences(call);
}

bool compare_with_device(Call *call)
{
    return compare_up_to(call, steps_so_far(call->session));
}

static bool verify_up_to(Call *call, uint64_t step)
{
    const Settings *settings = &call->session->settings;
    return (!settings->check || check_steps(call, step)) &&
           (!settings->gpu || compare_up_to(call, step));
}

void note_move(Call *call, uint64_t from)
{
    Session *session = call->session;
    session->teaches |= !strcmp(call->command->name, "lesson");
    if (session->teaches || !session->machine || session->machine->step <= from ||
        session_module_is_alone(session) || !(session->settings.gpu || session->settings.check))
        return;
    session->owed = MAX(session->owed, steps_so_far(session));
    session->owed_by = call->origin;
    session->has_run = true;
}

bool verify_moves(Call *call)
{
    Session *session = call->session;
    uint64_t step = session->owed;
    session->owed = 0;
    Call move = *call;
    move.origin = session->owed_by;
    return !step || !session->machine || verify_up_to(&move, step) ||
           error_locate(call->error, move.origin.file, move.origin.line);
}

// The case didn't ask to be run, so a fault of the guest's only ends the checking.
static bool verify_unrun(Call *call)
{
    const Session *session = call->session;
    uint64_t steps = MIN(session->settings.step_limit ?: UINT64_MAX, UNASKED_STEPS);
    Machine *trial = machine_create(&session->launch, call->error);
    if (!trial)
        return false;
    Stop stop = machine_run(trial, &(RunPlan){.until_step = steps}, call->error);
    steps = trial->finished ? UINT64_MAX : trial->step;
    machine_free(trial);
    if (stop.reason == STOP_FAULT || stop.reason == STOP_REACHED)
        styled_printf(call->out, ROLE_WARNING,
                      "note: the case never runs, and its program %s after %" PRIu64
                      " steps, so only those are checked\n",
                      stop.reason == STOP_FAULT ? "faults" : "still goes on", steps);
    return stop.reason != STOP_INTERRUPTED && (!steps || verify_up_to(call, steps));
}

bool console_verify_case(Console *console, Styled *out, Error *error)
{
    Session *session = &console->session;
    Call call = {console, session, .rest = "", .out = out, .error = error};
    if (!session->settings.gpu && !session->settings.check)
        return true;
    if (!session->has_run && !session->teaches && session->machine && !session->machine->step &&
        !session_module_is_alone(session))
        return verify_unrun(&call);
    return verify_moves(&call);
}

// Another translator and a module can't follow an edit, and a module has no state but its last.
const Machine *device_for_expect(Call *call, bool *ok)
{
    Session *session = call->session;
    const Machine *machine = session->machine;
    *ok = verify_moves(call);
    if (!*ok || !session->settings.gpu)
        return NULL;
    bool own = !session->module && !session->settings.translator;
    bool follows = !machine->edits.count || (own && VEC_LAST(&machine->edits).step < machine->step);
    if (!session->teaches && !session_gpu_here(session) && machine->step && follows &&
        !session->module && !session->trace && !call->console->failures)
        *ok = session_run_gpu(session, machine->step, call->error);
    return *ok ? session_gpu_here(session) : NULL;
}
