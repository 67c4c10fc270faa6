// Runs a session forwards to a stop, or searches backwards for one.
#include "debug/move.h"

#include <inttypes.h>

#include "base/bits.h"
#include "stops.h"
#include "stride.h"

static uint64_t step_limit(const Session *session)
{
    return session->settings.step_limit ? session->settings.step_limit : UINT64_MAX;
}

static bool within_limit(const Session *session, uint64_t wanted, Error *error)
{
    const Machine *machine = session->machine;
    if (machine->finished || machine->step < step_limit(session) || machine->step >= wanted)
        return true;
    const Wave *wave = &machine->waves[machine->turn];
    return fail(error, ERROR_FAILED,
                "stopped at the limit of %" PRIu64 " steps, at pc 0x%" PRIx64
                " in wave %u of group %" PRIu64
                "; the program may never end, or --max-steps allows more",
                machine->step, (uint64_t)program_pc(session->program, wave->address), wave->index,
                machine->group_index);
}

// Every move ends here.
static bool settle(Session *session, unsigned wave, bool ok, Error *error)
{
    const Machine *machine = session->machine;
    session->moved = true;
    session->wave = machine->finished ? 0 : ok ? wave : machine->turn;
    if (machine->finished)
        session->total_steps = machine->step;
    if (!session->preset_error.kind)
        return ok;
    *error = session->preset_error;
    session->preset_error.kind = ERROR_NONE;
    return false;
}

// `stride` is NULL to run until the plan's step.
static bool run_to_stop(Stops *stops, const Stride *stride, Hits *hits, unsigned *wave,
                        Error *error)
{
    Machine *machine = stops->session->machine;
    for (;;) {
        Stop stop = machine_run(machine, &stops->plan, error);
        if (stop_is_error(stop) || !stops_check_last(stops, stop, hits, error))
            return false;
        bool wave_ended = stride && !stride->left && stride->wave == ANY_WAVE &&
                          stride->group_index == machine->group_index;
        *wave = hits->count || wave_ended ? stop.wave : machine->turn;
        unsigned before = hits->count;
        if (!stops_check_next(stops, hits, error))
            return false;
        if (hits->count > before)
            *wave = machine->turn;
        if (hits->count || machine->finished || machine->step >= stops->plan.until_step ||
            (stride && !stride->left))
            return true;
    }
}

static bool move_forwards(Session *session, const Move *move, Hits *hits, Error *error)
{
    Machine *machine = session->machine;
    if (machine->finished)
        return settle(session, 0, true, error);
    // A lone wave's steps are the machine's, and need no observer.
    bool counted = move->kind == MOVE_STEP && machine->wave_count == 1;
    bool observed = move->kind > MOVE_CONTINUE && !counted;
    uint64_t until = UINT64_MAX;
    if (counted)
        until = machine->step + MIN(move->count, UINT64_MAX - machine->step);

    Stride stride = stride_begin(session, move);
    Observer observer = stride_observer(&stride);
    Stops stops;
    stops_prepare(&stops, session, true, observed ? &observer : NULL);
    stops.plan.until_step = MIN(until, step_limit(session));
    if (stops.watches.count)
        machine_keep_history(machine); // to tell what the old value was

    unsigned wave = machine->turn;
    bool ok = move->kind != MOVE_RUN || session->moved || stops_check_next(&stops, hits, error);
    if (ok && !hits->count)
        ok = run_to_stop(&stops, observed ? &stride : NULL, hits, &wave, error);
    if (ok && !hits->count && (!observed || stride.left))
        ok = within_limit(session, until, error);
    stops_free(&stops);
    return settle(session, wave, ok, error);
}

// Runs the steps from `first` up to `end`, and keeps the last at which something stops.
static bool find_last_hit(Stops *stops, uint64_t first, uint64_t end, Hits *last, Error *error)
{
    Machine *machine = stops->session->machine;
    if (stop_is_error(machine_seek(machine, first, error)))
        return false;
    stops->plan.until_step = end;
    while (machine->step < end) {
        Hits next = {.step = machine->step}, made = {0};
        if (!stops_check_next(stops, &next, error))
            return false;
        Stop stop = machine_run(machine, &stops->plan, error);
        if (stop_is_error(stop) || !stops_check_last(stops, stop, &made, error))
            return false;
        if (made.count || next.count)
            *last = made.count ? made : next;
    }
    return true;
}

// A watchpoint stops a move backwards before the instruction that made the change.
static bool move_backwards(Session *session, const Move *move, Hits *hits, Error *error)
{
    Machine *machine = session->machine;
    uint64_t end = machine->step, target = 0;
    machine_keep_history(machine);
    bool ok = true;
    if (move->kind == MOVE_STEP && machine->wave_count == 1) {
        target = end - MIN(end, move->count);
    } else if (move->kind > MOVE_CONTINUE) {
        Stride stride = stride_begin(session, move);
        ok = stride_back(&stride, machine, &target, error);
    }

    Stops stops;
    stops_prepare(&stops, session, false, NULL);
    bool any = stops.points.count || stops.watches.count || stops.plan.observer_count;
    for (uint64_t window = next_window(0); ok && any && !hits->count && end > target;
         window = next_window(window)) {
        uint64_t first = end - MIN(window, end - target);
        ok = find_last_hit(&stops, first, end, hits, error);
        end = first;
    }
    stops_free(&stops);
    ok = ok && !stop_is_error(machine_seek(machine, hits->count ? hits->step : target, error));
    return settle(session, machine->turn, ok, error);
}

bool session_move(Session *session, const Move *move, Hits *hits, Error *error)
{
    *hits = (Hits){0};
    if (!session_start(session, error))
        return false;
    return !move->count ||
           (move->reverse ? move_backwards : move_forwards)(session, move, hits, error);
}

bool session_goto(Session *session, uint64_t step, Error *error)
{
    if (!session_start(session, error))
        return false;
    Machine *machine = session->machine;
    if (step < machine->step)
        machine_keep_history(machine);
    bool ok = !stop_is_error(machine_seek(machine, MIN(step, step_limit(session)), error)) &&
              within_limit(session, step, error);
    return settle(session, machine->turn, ok, error);
}

// Goes back, in strides that double, to a step before that group's first, or else to step 0.
static bool back_before_group(Session *session, uint64_t index, Error *error)
{
    const Machine *machine = session->machine;
    uint64_t stride = machine->step / (machine->group_index + 1) + 1;
    for (; machine->step && (machine->finished || machine->group_index >= index); stride *= 2)
        if (!session_goto(session, index ? machine->step - MIN(stride, machine->step) : 0, error))
            return false;
    return true;
}

bool session_goto_group(Session *session, uint64_t index, Error *error)
{
    Machine *fresh = session_start(session, error) ? machine_create(&session->launch, error) : NULL;
    if (!fresh)
        return false;
    StopPoint entry = {.address = fresh->waves[0].address};
    machine_free(fresh);
    if (!back_before_group(session, index, error))
        return false;
    Machine *machine = session->machine;
    RunPlan plan = {.until_step = step_limit(session), .points = &entry, .point_count = 1};
    Stop stop = {.reason = STOP_REACHED};
    while (!stop_is_error(stop) && machine->group_index < index && machine->step < plan.until_step)
        stop = machine_run(machine, &plan, error);
    bool ok = !stop_is_error(stop) && within_limit(session, UINT64_MAX, error);
    return settle(session, machine->turn, ok, error);
}
