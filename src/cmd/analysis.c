// The commands that run the program again to learn something: `check`, `profile` and `why`.
#include <inttypes.h>

#include "analysis.h"
#include "base/bits.h"
#include "base/progress.h"
#include "check/check.h"
#include "commands.h"
#include "debug/invented.h"

enum { PLACES_LISTED = 8 };

static void print_other_places(const Session *session, const Finding *finding, Styled *out)
{
    size_t count = finding->also.count;
    for (size_t i = 0; i < MIN(count, PLACES_LISTED); i++)
        styled_printf(out, ROLE_DIM, "%s0x%" PRIx64, i ? ", " : "  and at pc ",
                      (uint64_t)program_pc(session->program, finding->also.items[i]));
    if (count > PLACES_LISTED)
        styled_printf(out, ROLE_DIM, " and %zu more", count - PLACES_LISTED);
    if (count)
        styled_end_line(out);
}

static void print_finding(Call *call, const Finding *finding)
{
    Session *session = call->session;
    Styled *out = call->out;
    bool note = finding_is_note(finding->kind);
    if (!finding->seed)
        styled_link(out, LINK_STEP, (int64_t)finding->step);
    styled_printf(out, note ? ROLE_WARNING : ROLE_ERROR, "%s (%s): ", note ? "portability" : "bug",
                  finding_name(finding->kind));
    styled_printf(out, ROLE_PLAIN, "%s\n", finding->message);
    if (!finding->seed)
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
    print_other_places(session, finding, out);
    if (finding->seed)
        styled_printf(out, ROLE_DIM, "  in the state of `invent %" PRIu64 "`\n", finding->seed);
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

// A bug may lie in code that only another invented state runs. Gives how many were checked.
static size_t check_other_states(Session *session, Findings *findings, uint64_t *steps, bool *ok,
                                 Error *error)
{
    size_t count = 0;
    Launch launch;
    launch_copy(&launch, &session->launch);
    for (size_t i = 0; *ok && i < invent_state_count(session->invention); i++) {
        InventedState state = invent_state_at(session->invention, i);
        if (state.seed == session->seed || state.is_edge)
            continue;
        Machine *machine = invent_apply(session->invention, state.seed, &launch, error)
                               ? machine_create(&launch, error)
                               : NULL;
        size_t first = findings->count;
        *ok = machine && check_run(machine, last_step_allowed(session), findings, error);
        while (first < findings->count)
            findings->items[first++].seed = state.seed;
        *steps += machine ? machine->step : 0;
        count++;
        machine_free(machine);
    }
    invent_apply(session->invention, session->seed, &launch, &(Error){0}); // for `save`
    launch_free(&launch);
    return count;
}

static void sum_up(Call *call, const size_t counts[2], uint64_t steps, size_t states, bool is_full)
{
    Text of_states = {0};
    if (call->session->invented)
        text_printf(&of_states, " of %zu invented state%s", states, plural_s(states));
    styled_printf(call->out, counts[0] ? ROLE_ERROR : ROLE_GOOD,
                  "Checked %" PRIu64 " steps%s: %zu bug%s, %zu portability note%s%s.\n", steps,
                  text_string(&of_states), counts[0], plural_s(counts[0]), counts[1],
                  plural_s(counts[1]), is_full ? ", and the rest not kept" : "");
    text_free(&of_states);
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
    size_t states = 1;
    if (ok && machine->finished && session_has_other_states(call->session))
        states += check_other_states(call->session, &findings, &checked, &ok, call->error);
    ok = return_to(call, here, ok);

    size_t counts[2] = {0};
    for (unsigned notes = !wants_bugs; notes <= wants_notes; notes++)
        VEC_EACH (finding, &findings) {
            if (finding_is_note(finding->kind) != notes || (finding->step < from && !finding->seed))
                continue;
            if (!counts[notes]++ && !notes)
                call_count_failure(call, "the check finds a bug", finding->message);
            print_finding(call, finding);
        }
    if (sums_up)
        sum_up(call, counts, checked, states, findings.count >= MAX_FINDINGS);
    if (!from && wants_bugs && call->session->launch.invented.guessed_threads)
        styled_add(call->out, ROLE_WARNING,
                   "The group's size is a guess, so its waves' races and barriers weren't judged; "
                   "give `threads`, then `invent`.\n");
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

// The code's pane marks the rest from then on.
static bool note_what_ran(Call *call, uint64_t steps)
{
    Viewer *viewer = console_viewer(call->console);
    if (!viewer_update(viewer, call->error))
        return false;
    CodeReach *reach = &viewer->profiled;
    reach_free(reach);
    *reach = (CodeReach){0};
    reach_begin(reach, call->session->program);
    if (!reach_add_run(reach, call->session->machine, steps, call->error))
        return false;
    Text gaps = {0};
    reach_print_gaps(reach, &gaps);
    styled_printf(call->out, ROLE_PLAIN, "%u of %u instructions ran%s\n", reach->executed,
                  reach->instructions, text_string(&gaps));
    text_free(&gaps);
    return true;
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
    uint64_t steps = machine->step;
    return return_to(call, here, ok) && note_what_ran(call, steps);
}

// clang-format off
static const Command commands[] = {
    {"why", "PLACE [high] [depth N] [addresses]", command_why, COMMAND_STARTS, COMPLETE_PLACE,
     "Gives the formula that made a value, and then the tree of its instructions. It goes through "
     "registers, shuffles, LDS and memory back to the inputs, 12 levels deep unless told. "
     "Descriptors, pointers and indices are left out, unless you ask for `addresses`. `why "
     "exec[5]` names the compare that turned lane 5 off. A VGPR with no lane means the selected or "
     "first active one. Of two packed channels, as in a compressed export, `why mrt0.x.f16` follows "
     "the low one, and with `high` the other.\n\n"
     "The formula is that of one lane in this run, so of a selection it has only the side that was "
     "taken. Memory is named by its element, as `constants[12]`. Where the whole would be too long, "
     "`v5@0x28` stands for what the instruction at 0x28 left in v5, which the tree explains.",
     NULL},
    {"check", "[bugs | portability]", command_check, COMMAND_STARTS, COMPLETE_USAGE,
     "Runs the whole dispatch and points out bugs. They are: a register or LDS word that was never "
     "written, where it reaches an address, a branch or an output; a result used before its "
     "s_waitcnt; a race between waves; a barrier that not all waves reach; an access out of range. "
     "In a batch run a bug fails the case. Portability notes, which don't, mark what's right on AMD "
     "hardware and breaks in translation: lanes that exchange through LDS with no barrier, traffic "
     "between the halves of a wave64, a mask used as a number, a read of an inactive lane, an "
     "oversized shift, f32 denormals and an unfused multiply-add. Only barriers count as ordering "
     "accesses, so a lock made of atomics is reported as a race. Stores of the same value aren't.\n\n"
     "Each cause is reported once, and so is each kind of note, with the other pcs where it shows. "
     "A dump is checked in each of its invented states. What rests on an invented value is left "
     "out: an address or a range that was made up, a register that a branch on one may have left "
     "unwritten, and the races and barriers of a group whose size the code doesn't tell.",
     NULL},
    {"profile", "", command_profile, COMMAND_STARTS, COMPLETE_NOTHING,
     "Counts the opcodes that the whole dispatch executes. It also gives each one's mean number of "
     "active lanes, and says which code never ran. `disassemble` and the screen then mark that.",
     NULL},
    {0},
};
// clang-format on

const CommandTable analysis_commands = {"analysis", "Asking why, and finding bugs", commands, NULL};
