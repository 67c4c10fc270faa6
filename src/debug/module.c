// Runs the session's module, alone or against the interpreter.
#include "debug/module.h"

#include <inttypes.h>

#include "match/match.h"

#include "debug/invented.h"
#include "debug/verdict.h"

static bool is_comparable(const Session *session, Error *error)
{
    if (session_module_is_alone(session))
        return fail(error, ERROR_INPUT,
                    "there is no guest program to compare the module with; `load` the code that it "
                    "was made from, or check it with `dispatch` and `expect`");
    if (session->faults.count)
        return fail(error, ERROR_INPUT, "a module can't be changed; use `mistranslate off`");
    VEC_EACH (edit, &session->machine->edits)
        if (edit->step || edit->at.in != IN_GDS)
            return fail(error, ERROR_INPUT,
                        "a module runs whole, so it can't follow an edit; `restart` drops them");
    return true;
}

bool session_take_module(Session *session, const char *path, const char *entry, Error *error)
{
    Module *module = module_load(path, entry, error);
    if (!module)
        return false;
    session_forget_pair(session);
    module_free(session->module);
    session->module = module;
    return true;
}

static bool open_pair(Session *session, Pair *pair, Error *error)
{
    *pair = (Pair){0};
    bool ok = is_comparable(session, error) &&
              pair_open(pair, session->module, session->program, session->launch.stage, error);
    pair->step_limit = session->settings.step_limit;
    return ok;
}

Invention *session_invent_for_module(Session *session, const Launch *given, Pair **pair)
{
    if (!session_choose_side(session, &(Error){0}) || !session->module ||
        session_module_is_alone(session))
        return NULL;
    *pair = NEW(Pair);
    Error error;
    if (!open_pair(session, *pair, &error) || !pair_check_invented(*pair, given, &error))
        (*pair)->failure = error;
    Invention *invention = (*pair)->invention;
    (*pair)->invention = NULL;
    return invention;
}

// The other side's machine may be of one of the pair's launches.
void session_forget_pair(Session *session)
{
    if (!session->pair)
        return;
    machine_free(session->gpu);
    session->gpu = NULL;
    pair_free(session->pair);
    free(session->pair);
    session->pair = NULL;
}

static bool is_at_the_end(const Comparison *comparison, uint64_t step, Error *error)
{
    return step >= comparison->steps ||
           fail(error, ERROR_INPUT,
                "a module runs whole, so it can be compared only at the end, after step %" PRIu64,
                comparison->steps);
}

static bool report(const Pair *pair, PairState *state, const WrongOutputs *wrong,
                   Comparison *comparison, Error *error)
{
    return pair_report(pair, state, wrong, comparison, error) &&
           add_feeders(pair_start(state), &comparison->divergences, error);
}

static bool add_state(const Pair *pair, PairState *state, uint64_t step, Verdict *verdict,
                      Error *error)
{
    Comparison comparison = {0};
    bool ok = pair_report(pair, state, NULL, &comparison, error) &&
              is_at_the_end(&comparison, step, error);
    if (ok)
        verdict_add(verdict, &comparison, state->seed);
    ok = ok && reach_add_run(&verdict->reach, pair_start(state), comparison.steps, error);
    comparison_free(&comparison);
    return ok;
}

static bool check_session(Session *session, Error *error)
{
    if (!is_comparable(session, error))
        return false;
    if (!session->invention) {
        session_forget_pair(session);
        session->pair = NEW(Pair);
        return open_pair(session, session->pair, error) &&
               pair_check_given(session->pair, session->machine, error);
    }
    // The module may have come after the states, which it has a say in.
    session->outdates_invention |= !session->pair;
    if (!session->pair &&
        (!session_invent(session, session->seed, error) || !session_start(session, error)))
        return false;
    if (session->pair->failure.kind)
        *error = session->pair->failure;
    return !session->pair->failure.kind;
}

// Leaves the session in the state that shows the first fault, as `diverge` goes there.
static bool show_first_fault(Session *session, const Verdict *verdict, Divergences *faults,
                             Error *error)
{
    uint64_t seed = verdict->culprits.count ? verdict->culprits.items->seed : session->seed;
    if (session->invention && seed != session->seed) {
        Pair *pair = session->pair;
        session->pair = NULL;
        bool ok = session_invent(session, seed, error) && session_start(session, error);
        session_forget_pair(session);
        session->pair = pair;
        if (!ok)
            return false;
    }
    session_forget_gpu(session);
    for (size_t i = 0; i < faults->count; i++)
        if (!session->invention || faults->items[i].seed == seed) {
            VEC_PUSH(&session->comparison.divergences, faults->items[i]);
            faults->items[i] = (Divergence){0};
        }
    VEC_EACH (state, &session->pair->states)
        if (!state->seed || state->seed == seed)
            return pair_report(session->pair, state, NULL, &session->comparison, error) &&
                   (session->gpu = pair_module_machine(state, error));
    return true;
}

static bool name_faults(Session *session, Verdict *verdict, Error *error)
{
    Divergences faults = {0};
    bool ok = match_pair(session->pair, &faults, NULL, error);
    VEC_EACH (fault, &faults)
        verdict_add_fault(verdict, fault, fault->seed);
    ok = ok && show_first_fault(session, verdict, &faults, error);
    divergences_free(&faults);
    return ok;
}

bool session_judge_module(Session *session, uint64_t step, Verdict *verdict, Error *error)
{
    if (!check_session(session, error))
        return false;
    Pair *pair = session->pair;
    verdict->runs_on = alloc_string("the SPIR-V interpreter");
    pair_list_assumptions(pair, &verdict->assumed);
    VEC_EACH (state, &pair->states)
        if (!add_state(pair, state, step, verdict, error))
            return false;
    verdict->states += pair->other_states;
    // A script's `expect`s are checked against the device too, where it can have that very state.
    bool dispatches =
        session->settings.gpu && !session->invention && module_suits_dispatch(session->module);
    if (session->settings.gpu &&
        !session_confirm_module(session, dispatches || pair_differs(pair), verdict, error))
        return false;
    if (pair_differs(pair))
        return name_faults(session, verdict, error);
    if (pair->layout->uncompared)
        return fail(error, ERROR_UNCHECKED, "the other outputs agree, but %s",
                    pair->layout->uncompared);
    if (!dispatches)
        return show_first_fault(session, verdict, &(Divergences){0}, error);
    return session_diverge(session, step, error) &&
           (!session->comparison.divergences.count ||
            session_add_comparison(session, verdict, error));
}

bool session_module_inputs(const Session *session, ModuleInputs *inputs, Error *error)
{
    Origins origins;
    ModuleLayout layout;
    origins_find(&origins, session->program);
    layout_infer(&layout, session->module, &origins, NULL);
    Machine *start = machine_create(&session->launch, error);
    bool ok = start && layout_bind(&layout, start, inputs, error);
    machine_free(start);
    module_layout_free(&layout);
    origins_free(&origins);
    return ok;
}

static bool run_as_first_guessed(Session *session, Machine *machine, Error *error)
{
    Origins origins;
    ModuleLayout layout;
    origins_find(&origins, session->program);
    layout_infer(&layout, session->module, &origins, NULL);
    bool ok =
        module_run_on_device(session->module, &layout, session->settings.device, machine, error);
    module_layout_free(&layout);
    origins_free(&origins);
    return ok;
}

// The interpreter has settled the guesses, and tells which floats Vulkan leaves open.
static bool run_on_device(Session *session, const Pair *pair, PairState *state, Error *error)
{
    Machine *results = machine_create(&session->launch, error);
    bool ok = results &&
              module_run_on_device(session->module, pair->layout, session->settings.device, results,
                                   error) &&
              pair_try_memory(state, results, &state->wrong, error);
    machine_free(results);
    return ok;
}

bool module_side(void *context, uint64_t step, Machine **actual, Comparison *comparison,
                 Error *error)
{
    Session *session = context;
    Pair pair;
    Comparison unwanted = {0};
    bool ok = open_pair(session, &pair, error) && pair_check_given(&pair, session->machine, error);
    PairState *state = pair.states.items;
    ok = ok &&
         ((comparison && !session->settings.gpu) || run_on_device(session, &pair, state, error)) &&
         report(&pair, state, comparison ? &state->wrong : NULL, comparison ?: &unwanted, error) &&
         is_at_the_end(comparison ?: &unwanted, step, error) &&
         (*actual = pair_module_machine(state, error));
    comparison_free(&unwanted);
    pair_free(&pair);
    return ok;
}

static void take_results(Machine *machine, const Machine *results)
{
    VEC_EACH (buffer, &machine->launch->buffers) {
        size_t size;
        const uint8_t *now = memory_view(results->memory, buffer->address, &size);
        if (!now || !memcmp(now, memory_view(machine->memory, buffer->address, &size), size))
            continue;
        Edit edit = {.step = machine->step, .at.in = IN_MEMORY, .at.first = buffer->address};
        VEC_APPEND(&edit.bytes, now, buffer->size);
        machine_edit(machine, edit);
    }
}

bool session_dispatch_module(Session *session, Error *error)
{
    Machine *results = machine_create(&session->launch, error);
    if (!results)
        return false;
    machine_copy(results, session->machine);
    bool ok = run_as_first_guessed(session, results, error) &&
              machine_seek(session->machine, UINT64_MAX, error).reason == STOP_FINISHED;
    if (ok)
        take_results(session->machine, results);
    machine_free(results);
    return ok;
}
