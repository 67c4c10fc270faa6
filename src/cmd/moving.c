// The commands that move through a run, and choose the group, wave and lane.
#include <inttypes.h>

#include "analysis.h"
#include "base/bits.h"
#include "base/progress.h"
#include "commands.h"
#include "debug/module.h"
#include "traces.h"

// A script's own moves say nothing unless they stop early.
static bool report_arrival(Call *call, bool stopped)
{
    bool typed = !call->origin.file && !call->console->quiet;
    if (stopped || typed)
        console_print_position(call->console, call->out);
    if (stopped || !call->console->quiet)
        show_displays(call);
    return !call->session->trace || !call->session->settings.history ||
           set_recorded_beside(call, NULL);
}

static bool is_reverse(const Call *call)
{
    return starts_with(call->command->name, "reverse-");
}

static bool make_move(Call *call, Move move)
{
    Hits hits;
    move.reverse = is_reverse(call);
    bool ok = call_end(call) && session_move(call->session, &move, &hits, call->error);
    VEC_FREE(&move.addresses);
    return ok && report_hits(call, &hits) && report_arrival(call, hits.count);
}

static bool make_counted_move(Call *call, MoveKind kind)
{
    Move move = {kind, .count = 1};
    if (kind >= MOVE_STEP_LINE && !call->session->program->lines.count)
        return fail(call->error, ERROR_INPUT,
                    "the program has no line table; compile it with -g, or use `step`");
    return (call_at_end(call) || call_integer(call, "the count", 0, UINT64_MAX, &move.count)) &&
           make_move(call, move);
}

static bool command_start(Call *call)
{
    if (!call_end(call) || !session_goto(call->session, 0, call->error))
        return false;
    call->session->moved = false; // so `run` stops at a breakpoint on the first instruction
    return report_arrival(call, false);
}

// By a command, so that what `save` writes does the same.
static bool start_again(Call *call)
{
    Styled unseen = {0};
    bool ok = call_end(call) && console_execute(call->console, "start", &unseen, call->error);
    styled_free(&unseen);
    return ok;
}

static bool command_run(Call *call)
{
    Session *session = call->session;
    if (session_module_is_alone(session))
        return command_dispatch(call);
    if (session->machine->finished && session->settings.history && !call->origin.file &&
        !start_again(call))
        return false;
    return make_move(call, (Move){MOVE_RUN, .count = 1}) &&
           (!session->settings.check || check_so_far(call)) &&
           (!session->settings.gpu || compare_with_device(call));
}

static bool command_continue(Call *call)
{
    uint64_t count = 1;
    if ((!call_at_end(call) && !call_integer(call, "the count", 1, UINT64_MAX, &count)) ||
        !call_end(call))
        return false;
    Move move = {MOVE_CONTINUE, is_reverse(call), .count = 1};
    Hits hits;
    do {
        if (!session_move(call->session, &move, &hits, call->error) ||
            !progress_tick("running", 0, 0, call->error))
            return false;
    } while (--count && hits.count);
    return report_hits(call, &hits) && report_arrival(call, hits.count);
}

static bool command_step(Call *call)
{
    return make_counted_move(call, MOVE_STEP);
}

static bool command_next(Call *call)
{
    return make_counted_move(call, MOVE_NEXT);
}

static bool command_step_line(Call *call)
{
    return make_counted_move(call, MOVE_STEP_LINE);
}

static bool command_next_line(Call *call)
{
    return make_counted_move(call, MOVE_NEXT_LINE);
}

static bool command_finish(Call *call)
{
    return make_move(call, (Move){MOVE_FINISH, .count = 1});
}

static bool command_until(Call *call)
{
    Move move = {MOVE_UNTIL, .count = 1};
    Names names = session_names(call->session);
    Scope scope = session_scope(call->session);
    return (call_at_end(call) ||
            location_resolve(call_take_rest(call), &names, &scope, &move.addresses, call->error)) &&
           make_move(call, move);
}

static bool command_goto(Call *call)
{
    uint64_t now = call->session->machine->step, step = UINT64_MAX;
    bool ahead = call_accept_sign(call, "+"), behind = !ahead && call_accept_sign(call, "-");
    if (call_accept(call, "start"))
        step = 0;
    else if (!call_accept(call, "end") && !call_integer(call, "the step", 0, INT64_MAX, &step))
        return false;
    if (step <= INT64_MAX)
        step = ahead ? now + step : behind ? now - MIN(now, step) : step;
    return call_end(call) && session_goto(call->session, step, call->error) &&
           report_arrival(call, false);
}

static bool command_restart(Call *call)
{
    if (!call_end(call))
        return false;
    if (call->session->trace)
        return session_goto(call->session, 0, call->error) && report_arrival(call, false);
    session_restart(call->session);
    call->session->wave = 0;
    return session_start(call->session, call->error) && report_arrival(call, false);
}

static bool command_group(Call *call)
{
    const Launch *launch = &call->session->launch;
    uint64_t index, y = 0, z = 0;
    if (!call_integer(call, "the group", 0, launch_group_count(launch) - 1, &index))
        return false;
    if (!call_at_end(call)) {
        if (index >= launch->groups[0])
            return fail(call->error, ERROR_INPUT, "the group's x is 0 to %u",
                        launch->groups[0] - 1);
        if (!call_integer(call, "the group's y", 0, launch->groups[1] - 1, &y) ||
            (!call_at_end(call) &&
             !call_integer(call, "the group's z", 0, launch->groups[2] - 1, &z)))
            return false;
    }
    index += launch->groups[0] * (y + launch->groups[1] * z);
    return call_end(call) && session_goto_group(call->session, index, call->error) &&
           report_arrival(call, false);
}

// A group has at most 32 waves, so the two meanings can't be confused.
static bool command_wave(Call *call)
{
    Session *session = call->session;
    uint64_t number;
    if (!call_integer(call, "the wave", 0, UINT64_MAX, &number) || !call_end(call))
        return false;
    if (number == 32 || number == 64)
        return set_wave_size(call, number);
    if (!session_has_program(session))
        return fail(call->error, ERROR_INPUT, "a wave has 32 or 64 lanes, not %" PRIu64, number);
    if (!session_start(session, call->error))
        return false;
    if (number >= session->machine->wave_count)
        return fail(call->error, ERROR_INPUT,
                    "there is no wave %" PRIu64
                    ": the group's are 0 to %u, and a wave's size is 32 or 64",
                    number, session->machine->wave_count - 1);
    session->wave = number;
    return report_arrival(call, false);
}

static bool command_lane(Call *call)
{
    uint64_t lane = NO_LANE;
    if (!call_accept(call, "all") &&
        !call_integer(call, "the lane", 0, call->session->program->target.wave_size - 1, &lane))
        return false;
    call->session->lane = (int)lane;
    return true;
}

static bool command_backtrace(Call *call)
{
    Session *session = call->session;
    Addresses frames = {0};
    VEC_PUSH(&frames, session_wave(session)->address);
    bool ok = session_call_stack(session, &frames, call->error);
    for (size_t i = 0; ok && i < frames.count; i++) {
        styled_printf(call->out, ROLE_PLAIN, "#%-2zu ", i);
        add_instruction(session, frames.items[i], call->out);
        styled_end_line(call->out);
    }
    VEC_FREE(&frames);
    return ok;
}

enum { MOVES = COMMAND_STARTS | COMMAND_REPEATS };

static const Command commands[] = {
    {"run", "", command_run, COMMAND_STARTS, COMPLETE_NOTHING,
     "Runs to the end of the dispatch, or to a breakpoint. At the end, the registers, LDS and "
     "exports are those that wave 0 of group 0 ended with. Under `--gpu` the device runs too: a "
     "divergence fails the case, and each `expect` is checked on both sides. Typed in the debugger "
     "once the dispatch has ended, it starts again.",
     "r"},
    {"continue", "[N]", command_continue, MOVES, COMPLETE_NOTHING,
     "Goes on to the next breakpoint, or to the end. With N, it passes the stops before the Nth.",
     "c"},
    {"step", "[N]", command_step, MOVES, COMPLETE_NOTHING,
     "Executes N instructions of the selected wave. Other waves take their turns meanwhile, so a "
     "step over a barrier ends once all have reached it. When the wave ends, the next one is "
     "followed.",
     "s si stepi"},
    {"next", "[N]", command_next, MOVES, COMPLETE_NOTHING,
     "Steps, counting a whole call as one instruction.", "n ni nexti"},
    {"finish", "", command_finish, MOVES, COMPLETE_NOTHING,
     "Runs until the current call returns. Outside any call, that is until the wave ends.", "fin"},
    {"until", "[LOCATION]", command_until, MOVES, COMPLETE_LOCATION,
     "Runs until the selected wave reaches a location. If that wave ends first, the next is "
     "followed. With no location it runs until the wave is past this instruction, which leaves a "
     "loop.",
     "u advance"},
    {"step-line", "[N]", command_step_line, MOVES, COMPLETE_NOTHING,
     "Steps to the next source line.", "sl"},
    {"next-line", "[N]", command_next_line, MOVES, COMPLETE_NOTHING,
     "Steps to the next source line, over calls.", "nl"},
    {"reverse-continue", "[N]", command_continue, MOVES, COMPLETE_NOTHING,
     "Goes back to the last breakpoint, or to the start. A watchpoint or catchpoint stops it just "
     "before the instruction that set it off. Going backwards counts no hits.",
     "rc"},
    {"reverse-step", "[N]", command_step, MOVES, COMPLETE_NOTHING,
     "Undoes N instructions of the selected wave.", "rs rsi reverse-stepi"},
    {"reverse-next", "[N]", command_next, MOVES, COMPLETE_NOTHING, "Steps backwards, over calls.",
     "rn rni reverse-nexti"},
    {"reverse-finish", "", command_finish, MOVES, COMPLETE_NOTHING,
     "Goes back to the call that the wave is in. Outside any call, that is to the wave's start.",
     "rfin"},
    {"reverse-until", "[LOCATION]", command_until, MOVES, COMPLETE_LOCATION,
     "Goes back to when the wave was last at a location. With none, it goes back to before this "
     "instruction, which leaves a loop by its top.",
     "ru"},
    {"reverse-step-line", "[N]", command_step_line, MOVES, COMPLETE_NOTHING,
     "Goes back to where a source line began.", "rsl"},
    {"reverse-next-line", "[N]", command_next_line, MOVES, COMPLETE_NOTHING,
     "Goes back to where a source line began, over calls.", "rnl"},
    {"goto", "STEP | +N | -N | start | end", command_goto, MOVES, COMPLETE_USAGE,
     "Goes to a step, past any breakpoints. Steps count the instructions of all waves, so `goto "
     "+1` executes one in whichever wave's turn it is, and selects the wave that comes next.",
     NULL},
    {"start", "", command_start, COMMAND_STARTS, COMPLETE_NOTHING,
     "Goes back to step 0. The changes made in mid-run are made again at their steps.", "starti"},
    {"restart", "", command_restart, 0, COMPLETE_NOTHING,
     "Goes back to step 0, and forgets the changes made in mid-run. The set-up can then be "
     "changed.",
     NULL},
    {"group", "N | X Y [Z]", command_group, COMMAND_STARTS, COMPLETE_NOTHING,
     "Goes to the first step of a workgroup. Groups run in order, along x, then y, then z.", NULL},
    {"wave", "32 | 64 | N", command_wave, 0, COMPLETE_NOTHING,
     "Sets the wave's size, or selects a wave of this group. The size is set-up. Unless given, it "
     "is what a loaded program shows, or else 64. Selecting a wave, 0 to 31, never changes the "
     "schedule.",
     NULL},
    {"lane", "N | all", command_lane, COMMAND_STARTS, COMPLETE_USAGE,
     "Selects a lane, whose values `print` then shows. `set` and `expect` still mean every lane.",
     NULL},
    {"backtrace", "", command_backtrace, COMMAND_STARTS, COMPLETE_NOTHING,
     "Lists the calls that the selected wave is in.", "bt where"},
    {0},
};

const CommandTable moving_commands = {"moving", "Moving through a run", commands, NULL};
