// The commands that write and replay traces.
#include "traces.h"

#include <inttypes.h>

#include "analysis.h"
#include "commands.h"
#include "trace/trace.h"

bool set_recorded_beside(Call *call, Text *text)
{
    Session *session = call->session;
    Machine *other = machine_create(&session->launch, call->error);
    if (!other)
        return false;
    machine_copy(other, session->machine);
    Text unseen = {0};
    bool found = false;
    bool ok = !other->step || trace_overlay(session->trace, &session->trace_marks, other,
                                            text ? text : &unseen, &found, call->error);
    text_free(&unseen);
    machine_free(found ? session->gpu : other);
    if (found)
        session->gpu = other;
    return ok;
}

static bool command_recorded(Call *call)
{
    Session *session = call->session;
    if (!session->trace)
        return fail(call->error, ERROR_INPUT, "no trace is open; `replay FILE` opens one");
    Text text = {0};
    bool ok = call_end(call) && set_recorded_beside(call, &text);
    if (ok && text.length)
        styled_printf(call->out, ROLE_PLAIN, "Recorded for step %" PRIu64 ":\n%s",
                      session->machine->step - 1, text.chars);
    else if (ok)
        styled_add(call->out, ROLE_PLAIN, "The trace has no values for the step just taken.\n");
    text_free(&text);
    return ok;
}

static void report_difference(Call *call, const Divergence *difference)
{
    Text text = {0};
    divergence_summary(difference, &text);
    call_count_failure(call, "the trace differs", text_string(&text));
    text_truncate(&text, 0);
    divergence_print(difference, "trace", &text);
    styled_link(call->out, LINK_STEP, (int64_t)difference->step + 1);
    styled_add(call->out, ROLE_PLAIN, text_string(&text));
    text_free(&text);
}

// A replay that stops with the guest to blame still leaves a session to look into.
static bool replay_into_session(Call *call, const char *path, bool keep, uint64_t *checked)
{
    Session *session = call->session;
    if (session_has_program(session) || session->launch.buffers.count || session->presets.count)
        return fail(call->error, ERROR_INPUT,
                    "a trace brings its own set-up, so `replay` comes first in a case; at the "
                    "prompt, use `open`");
    Replay replay = {.launch = &session->launch};
    bool ok = trace_replay(path, keep, session->settings.step_limit, &replay, call->error);
    if (!ok && (call->error->kind != ERROR_FAILED || !replay.machine)) {
        replay_free(&replay);
        return false;
    }
    session->program = replay.program;
    session->machine = replay.machine;
    session->trace = alloc_string(path);
    session->trace_marks = replay.marks;
    session->code_version++;
    *checked = replay.checked;
    if (replay.differs) {
        report_difference(call, &replay.first);
        VEC_PUSH(&session->comparison.divergences, replay.first);
    }
    return ok;
}

static bool open_for_looking(Call *call, const char *path)
{
    Session *session = call->session;
    uint64_t checked = 0;
    if (!replay_into_session(call, path, true, &checked)) {
        if (!session->trace)
            return false;
        styled_add_error(call->out, call->error);
    }
    const Divergences *differences = &session->comparison.divergences;
    if (!differences->count)
        styled_printf(call->out, ROLE_GOOD, "%" PRIu64 " recorded step%s with the interpreter.\n",
                      checked, checked == 1 ? " agrees" : "s agree");
    machine_keep_history(session->machine);
    return session_goto(session, differences->count ? differences->items->step + 1 : 0,
                        call->error) &&
           set_recorded_beside(call, NULL);
}

static bool command_replay(Call *call)
{
    char *path = call_path(call, "the trace");
    uint64_t checked;
    bool ok = path && call_end(call) &&
              (call->session->settings.history ? open_for_looking(call, path)
                                               : replay_into_session(call, path, true, &checked));
    free(path);
    return ok;
}

bool console_replay(Console *console, const char *path, Styled *out, Error *error)
{
    Session *session = &console->session;
    Call call = {.console = console,
                 .session = session,
                 .rest = "",
                 .origin = {path, 0, false},
                 .out = out,
                 .error = error};
    bool goes_back = session->settings.gpu || session->settings.check ||
                     (console->extra && console->extra->count);
    uint64_t checked;
    return replay_into_session(&call, path, goes_back, &checked) &&
           (console->failures || ((!session->settings.gpu || compare_with_device(&call)) &&
                                  (!session->settings.check || check_so_far(&call))));
}

static bool command_record(Call *call)
{
    Session *session = call->session;
    char *path = call_path(call, "the trace");
    bool on_device = call_accept(call, "gpu"), so_far = call_accept(call, "here");
    uint64_t steps;
    Error fault;
    bool ok = path && call_end(call) &&
              trace_record(session, path, on_device, so_far ? session->machine->step : UINT64_MAX,
                           &steps, &fault, call->error);
    if (ok)
        styled_printf(call->out, ROLE_PLAIN, "Recorded %" PRIu64 " step%s in %s%s.\n", steps,
                      steps == 1 ? "" : "s", path, fault.kind ? ", up to a fault" : "");
    free(path);
    return ok;
}

// clang-format off
static const Command commands[] = {
    {"record", "FILE [gpu] [here]", command_record, COMMAND_STARTS | COMMAND_TRUSTED | COMMAND_UNSAVED | COMMAND_LOWERS, COMPLETE_FILE,
     "Writes a trace of the run, with the changes made in mid-run. It covers the whole dispatch, or "
     "with `here` the steps so far. With `gpu` the values are the device's. A name that ends in "
     "`.gz` is compressed.",
     NULL},
    {"replay", "FILE", command_replay, 0, COMPLETE_FILE,
     "Sets the case up from a trace, and checks each recorded value. In a batch run a difference fails "
     "the case. At the prompt it goes to the first one, and from then on the recorded values stand "
     "where the device's would.",
     NULL},
    {"recorded", "", command_recorded, COMMAND_UNSAVED, COMPLETE_NOTHING,
     "Shows what the open trace says of the step just taken.", NULL},
    {0},
};
// clang-format on

const CommandTable trace_commands = {"traces", "Traces", commands, NULL};
