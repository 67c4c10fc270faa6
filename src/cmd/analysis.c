// The commands that run the program again to learn something: `check`, `profile` and `why`.
#include <inttypes.h>

#include "analysis.h"
#include "base/bits.h"
#include "base/progress.h"
#include "check/check.h"
#include "commands.h"

static void print_finding(Call *call, const Finding *finding)
{
    Session *session = call->session;
    Styled *out = call->out;
    bool note = finding_is_note(finding->kind);
    styled_link(out, LINK_STEP, (int64_t)finding->step);
    styled_printf(out, note ? ROLE_WARNING : ROLE_ERROR, "%s (%s): ", note ? "portability" : "bug",
                  finding_name(finding->kind));
    styled_printf(out, ROLE_PLAIN, "%s\n", finding->message);
    styled_link(out, LINK_STEP, (int64_t)finding->step);
    styled_printf(out, ROLE_DIM, "  step %" PRIu64 ", group %" PRIu64 ", wave %u, ", finding->step,
                  finding->group, finding->wave);
    add_instruction_at(session, finding->address, finding->step, out);
    styled_end_line(out);
    if (finding->other) {
        styled_printf(out, ROLE_DIM, "  %s ", finding->other);
        add_instruction_at(session, finding->other_address, finding->step, out);
        styled_end_line(out);
    }
}

static uint64_t last_step_allowed(const Session *session)
{
    return session->settings.step_limit ? session->settings.step_limit : UINT64_MAX;
}

bool return_to(Call *call, uint64_t step, bool ok)
{
    // An interrupt would stop the way back too, and a person would lose their place.
    bool interrupted = call->session->settings.history && progress_interrupted();
    if (interrupted)
        progress_reset(0);
    Error unseen;
    Stop stop = machine_seek(call->session->machine, step, ok ? call->error : &unseen);
    if (interrupted)
        progress_interrupt();
    return !stop_is_error(stop) && ok;
}

// Bugs come first, then the notes.
static bool check_up_to(Call *call, uint64_t from, uint64_t step, bool wants_bugs, bool wants_notes,
                        bool sums_up)
{
    Machine *machine = call->session->machine;
    uint64_t here = machine->step;
    Findings findings = {0};
    bool ok = check_run(machine, step, &findings, call->error);
    uint64_t checked = machine->step;
    ok = return_to(call, here, ok);

    size_t counts[2] = {0};
    for (unsigned notes = !wants_bugs; notes <= wants_notes; notes++)
        VEC_EACH (finding, &findings) {
            if (finding_is_note(finding->kind) != notes || finding->step < from)
                continue;
            if (!counts[notes]++ && !notes)
                call_count_failure(call, "the check finds a bug", finding->message);
            print_finding(call, finding);
        }
    if (sums_up)
        styled_printf(call->out, counts[0] ? ROLE_ERROR : ROLE_GOOD,
                      "Checked %" PRIu64 " steps: %zu bug%s, %zu portability note%s%s.\n", checked,
                      counts[0], counts[0] == 1 ? "" : "s", counts[1], counts[1] == 1 ? "" : "s",
                      findings.count < MAX_FINDINGS ? "" : ", and the rest not kept");
    findings_free(&findings);
    return ok;
}

bool check_steps(Call *call, uint64_t step)
{
    Session *session = call->session;
    uint64_t from = session->checked;
    session->checked = MAX(from, step);
    return step <= from || check_up_to(call, from, step, true, true, false);
}

bool check_so_far(Call *call)
{
    const Machine *machine = call->session->machine;
    return check_steps(call, machine->finished ? UINT64_MAX : machine->step);
}

static bool command_check(Call *call)
{
    bool only_bugs = call_accept(call, "bugs"),
         only_notes = !only_bugs && call_accept(call, "portability");
    return call_end(call) &&
           check_up_to(call, 0, last_step_allowed(call->session), !only_notes, !only_bugs, true);
}

typedef struct {
    Opcode opcode;
    uint64_t steps, lanes;
} Tally;

static bool count_step(void *context, const Machine *machine, const Wave *wave,
                       const Lifted *lifted)
{
    Tally *tally = (Tally *)context + lifted->inst.opcode;
    tally->opcode = lifted->inst.opcode;
    tally->steps++;
    tally->lanes += __builtin_popcountll(wave_mask(wave, machine->context.target, REG_EXEC));
    return true;
}

static int by_steps(const void *left, const void *right)
{
    const Tally *a = left, *b = right;
    return a->steps != b->steps ? (a->steps < b->steps) - (a->steps > b->steps)
                                : (int)a->opcode - (int)b->opcode;
}

static bool command_profile(Call *call)
{
    Machine *machine = call->session->machine;
    uint64_t here = machine->step;
    Tally *tallies = alloc_zeroed(OP_COUNT, sizeof *tallies);
    Observer observer = {.before = count_step, .context = tallies};
    RunPlan plan = {.until_step = last_step_allowed(call->session),
                    .observers = &observer,
                    .observer_count = 1};
    bool ok = return_to(call, 0, call_end(call)) &&
              !stop_is_error(machine_run(machine, &plan, call->error));
    qsort(tallies, OP_COUNT, sizeof *tallies, by_steps);
    styled_add(call->out, ROLE_HEADING, "       steps  lanes  opcode\n");
    for (const Tally *tally = tallies; tally < tallies + OP_COUNT && tally->steps; tally++)
        styled_printf(call->out, ROLE_PLAIN, "%12" PRIu64 "  %5.1f  %s\n", tally->steps,
                      (double)tally->lanes / (double)tally->steps,
                      opcode_info(tally->opcode)->name);
    free(tallies);
    return return_to(call, here, ok);
}

// clang-format off
static const Command commands[] = {
    {"why", "PLACE [depth N]", command_why, COMMAND_STARTS, COMPLETE_PLACE,
     "Shows the tree of instructions that made a value. It goes through registers, shuffles, LDS "
     "and memory back to the inputs, 12 levels deep unless told. `why exec[5]` names the compare "
     "that turned lane 5 off. A VGPR with no lane means the selected or first active one.",
     NULL},
    {"check", "[bugs | portability]", command_check, COMMAND_STARTS, COMPLETE_USAGE,
     "Runs the whole dispatch and points out bugs. They are: a register or LDS word that was never "
     "written, where it reaches an address, a branch or an output; a result used before its "
     "s_waitcnt; a race between waves; a barrier that not all waves reach; an access out of range. "
     "In a batch run a bug fails the case. Portability notes, which don't, mark what's right on AMD "
     "hardware and breaks in translation: lanes that exchange through LDS with no barrier, traffic "
     "between the halves of a wave64, a mask used as a number, a read of an inactive lane, an "
     "oversized shift, f32 denormals and an unfused multiply-add. Only barriers count as ordering "
     "accesses, so a lock made of atomics is reported as a race. Stores of the same value aren't.",
     NULL},
    {"profile", "", command_profile, COMMAND_STARTS, COMPLETE_NOTHING,
     "Counts the opcodes that the whole dispatch executes. It also gives each one's mean number of "
     "active lanes.",
     NULL},
    {0},
};
// clang-format on

const CommandTable analysis_commands = {"analysis", "Asking why, and finding bugs", commands, NULL};
