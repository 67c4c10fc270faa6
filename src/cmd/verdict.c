// The commands that choose the other side, and give the verdict of comparing with it.
#include "debug/verdict.h"

#include <inttypes.h>

#include "base/file.h"
#include "commands.h"
#include "debug/module.h"

// A culprit's first line leads to just after its step, if that is in the state in hand.
static void add_culprit(const Culprit *culprit, bool linked, Styled *out)
{
    size_t heading = strcspn(culprit->text, "\n");
    if (linked)
        styled_link(out, LINK_STEP, (int64_t)culprit->step + 1);
    styled_append(out, ROLE_WARNING, culprit->text, heading);
    styled_add(out, ROLE_PLAIN, culprit->text + heading);
}

static void render(const Verdict *verdict, uint64_t seed, void (*sum_up)(const Verdict *, Text *),
                   Styled *out)
{
    VEC_EACH (culprit, &verdict->culprits)
        add_culprit(culprit, culprit->seed == seed, out);
    Text summary = {0};
    sum_up(verdict, &summary);
    styled_add(out, ROLE_PLAIN, text_string(&summary));
    text_free(&summary);
}

void render_verdict(const Verdict *verdict, uint64_t seed, Styled *out)
{
    render(verdict, seed, verdict_print_summary, out);
}

void fail_on_verdict(Call *call, const Verdict *verdict)
{
    if (verdict->culprits.count)
        call_count_failure(call, "the device diverges", verdict->culprits.items->summary);
}

static bool open_state(Call *call, uint64_t seed)
{
    char *command = alloc_printf("invent %" PRIu64, seed);
    bool ok = console_execute(call->console, command, call->out, call->error) &&
              session_diverge(call->session, UINT64_MAX, call->error);
    free(command);
    return ok;
}

static bool go_to_first_divergence(Call *call)
{
    Session *session = call->session;
    if (!session->comparison.divergences.count)
        return true;
    // If the interpreter faults at that very step, it stays just before it.
    const Divergence *first = session->comparison.divergences.items;
    if (!session_goto(session, first->step + 1, call->error) &&
        session->machine->step != first->step)
        return false;
    if (!session->machine->finished &&
        !memcmp(session_wave(session)->group, first->group, sizeof first->group))
        session->wave = first->wave;
    return !session->settings.history || session->module || first->cause >= CAUSE_REFUSED ||
           session_run_gpu(session, session->machine->step, call->error);
}

bool command_diverge(Call *call)
{
    Session *session = call->session;
    uint64_t step = UINT64_MAX;
    if ((!call_at_end(call) && !call_integer(call, "the step", 0, UINT64_MAX, &step)) ||
        !call_end(call))
        return false;
    Verdict verdict = {0};
    bool ok = session_judge(session, step, &verdict, call->error);
    const Culprit *first = verdict.culprits.count ? verdict.culprits.items : NULL;
    if (ok && first && first->seed != session->seed)
        ok = open_state(call, first->seed);
    else if (ok && verdict.states > 1 && !session->comparison.steps) // other states displaced it
        ok = session_diverge(session, step, call->error);
    fail_on_verdict(call, &verdict);
    // A lesson's page has little room, and says itself what is compared.
    bool brief = verdict.states && call->origin.file && console_has_lesson(call->console);
    render(&verdict, session->seed, brief ? verdict_print_count : verdict_print_summary, call->out);
    if (ok && !first && verdict.gap && step == UINT64_MAX)
        ok = fail(call->error, verdict.gap_kind, "%s", verdict.gap);
    ok = ok && go_to_first_divergence(call);
    session->verified = ok ? step : 0;
    verdict_free(&session->verdict);
    session->verdict = verdict;
    return ok;
}

// The command line's choice comes before a script's.
bool call_may_choose_side(Call *call)
{
    const Settings *given = &call->console->settings;
    if (!call->origin.file || (!given->translator && !given->against))
        return true;
    styled_printf(call->out, ROLE_WARNING, "note: `%s` in %s:%u gives way to --%s\n",
                  call->command->name, call->origin.file, call->origin.line,
                  given->against ? "against" : "translator");
    return false;
}

void forget_side(Session *session)
{
    free(session->translator);
    free(session->against);
    session->settings.translator = session->translator = NULL;
    session->settings.against = session->against = NULL;
    session_forget_gpu(session);
}

static bool choose_against(Call *call)
{
    Session *session = call->session;
    bool own = !strcasecmp(call->rest, "own") && call_accept(call, "own");
    char *side = own ? alloc_string("own") : call_path(call, "the module");
    bool ok = side && (own || file_admit(side, call->error));
    if (!ok || !call_may_choose_side(call)) {
        free(side);
        return ok;
    }
    forget_side(session);
    if (!session_module_is_alone(session)) {
        module_free(session->module);
        session->module = NULL;
    }
    session->settings.against = session->against = side;
    return true;
}

bool command_against(Call *call)
{
    if (!call_at_end(call) && !choose_against(call))
        return false;
    Verdict sides = {0};
    Text text = {0};
    sides.against = session_name_side(call->session, &sides.against_kind);
    verdict_print_sides(&sides, &text);
    if (!call->origin.file && !call->console->reopening)
        styled_printf(call->out, ROLE_PLAIN, "`diverge` compares %s.\n", text.chars);
    text_free(&text);
    verdict_free(&sides);
    return true;
}
