// Another translator as the session's other side.
#include "debug/translator.h"

#include "foreign/judge.h"

static bool is_judgeable(const Session *session, Error *error)
{
    bool is_changed = session->faults.count;
    VEC_EACH (edit, &session->machine->edits)
        is_changed |= edit->step || edit->at.in != IN_GDS;
    return !is_changed ||
           fail(error, ERROR_INPUT,
                "another translator gets the program as it starts, so `mistranslate`, `patch` "
                "and a `set` in mid-run can't reach it; undo them, or use `translator off`");
}

static void show_result(const Divergence *divergence, Machine *machine)
{
    if (!location_is_register(divergence->at) || divergence->certainty == CERTAINTY_GUESS ||
        machine->finished)
        return;
    EACH_BIT (lane, divergence->per_lane ? divergence->lanes : 1)
        location_write(divergence->at, &machine->waves[divergence->wave], lane,
                       divergence->actual[lane]);
}

// A module runs whole. Before the end, all that is known of it is what a wrong step gives.
static bool stop_early(const Session *session, uint64_t step, Comparison *comparison, Error *error)
{
    Machine *machine = comparison->actual;
    machine_copy(machine, session->machine);
    if (machine_seek(machine, step, error).reason == STOP_INTERRUPTED)
        return false;
    comparison->steps = step;
    comparison->end = COMPARED_TO_STEP;
    Divergences *found = &comparison->divergences;
    for (size_t i = found->count; i--;) {
        if (found->items[i].step + 1 == step)
            show_result(&found->items[i], machine);
        if (found->items[i].step < step || found->items[i].cause >= CAUSE_REFUSED)
            continue;
        divergence_free(&found->items[i]);
        VEC_REMOVE(found, i);
    }
    return true;
}

static bool refuse_outcome(const Divergence *divergence, Error *error)
{
    return fail(error, ERROR_FAILED, "the translation did not run (%s): %s",
                cause_name(divergence->cause), divergence->detail);
}

bool translator_side(void *context, uint64_t step, Machine **actual, Comparison *comparison,
                     Error *error)
{
    Session *session = context;
    const Settings *settings = &session->settings;
    Translator translator = {settings->translator, settings->device, settings->translator_seconds};
    Judging judging = {settings->step_limit, .wants_registers = session->expects_registers,
                       .confirms = comparison && session_confirms(session)};
    Comparison own = {0}, *result = comparison ?: &own;
    bool ok = is_judgeable(session, error) &&
              foreign_judge(&translator, session->machine, judging, result, error);
    if (ok && result->actual && step < result->steps)
        ok = stop_early(session, step, result, error);
    if (comparison)
        return ok;
    ok = ok && (own.actual || refuse_outcome(own.divergences.items, error));
    *actual = ok ? own.actual : NULL;
    own.actual = ok ? NULL : own.actual;
    comparison_free(&own);
    return ok;
}
