// Checks a pair on its states, and tries the layout's other guesses before it says that they
// differ.
#include "base/progress.h"
#include "runs.h"

enum { MOST_ROUNDS = 3, INVENTED_STEP_LIMIT = 4000000 };

// Where the states come from: one that is given, or a launch to invent the rest of.
typedef struct {
    const Machine *start;
    const Launch *launch;
    bool first_is_enough;
} StateSource;

static SpvExecutionModel model_of(Stage stage)
{
    switch (stage) {
    case STAGE_COMPUTE: return SpvExecutionModelGLCompute;
    case STAGE_PIXEL: return SpvExecutionModelFragment;
    case STAGE_VERTEX:
    case STAGE_MERGED: return SpvExecutionModelVertex;
    default: return SpvExecutionModelMax;
    }
}

bool pair_open(Pair *pair, const Module *module, const Program *program, Stage stage, Error *error)
{
    *pair = (Pair){.module = module};
    SpvExecutionModel model = module->interface.stage;
    if (model_of(stage) == SpvExecutionModelMax ||
        (model != SpvExecutionModelVertex && model != SpvExecutionModelFragment &&
         model != SpvExecutionModelGLCompute))
        return fail(error, ERROR_UNCHECKED,
                    "this is a %s module for the %s stage, and only compute, pixel and vertex "
                    "shaders can be compared with their modules",
                    execution_model_name(model), stage_name(stage));
    if (model != model_of(stage))
        return fail(error, ERROR_UNCHECKED, "this is a %s module, and the guest is a %s shader",
                    execution_model_name(model), stage_name(stage));
    SpirvChoices choices = {module->interface.entry, module->constants.items,
                            module->constants.count};
    pair->program = spirv_program_create(module->spirv, &choices, error);
    if (!pair->program)
        return false;
    pair->origins = NEW(Origins);
    origins_find(pair->origins, program);
    return true;
}

// Frees what one choice of guesses has made.
static void forget_attempt(Pair *pair)
{
    VEC_EACH (state, &pair->states)
        pair_state_free(state);
    VEC_FREE(&pair->states);
    if (pair->invention)
        invention_free(pair->invention);
    if (pair->layout)
        module_layout_free(pair->layout);
    free(pair->layout);
    pair->invention = NULL;
    pair->layout = NULL;
}

void pair_free(Pair *pair)
{
    forget_attempt(pair);
    if (pair->origins)
        origins_free(pair->origins);
    free(pair->origins);
    spirv_program_free(pair->program);
    *pair = (Pair){0};
}

bool pair_differs(const Pair *pair)
{
    VEC_EACH (state, &pair->states)
        if (state->wrong.count)
            return true;
    return false;
}

static bool add_state(Pair *pair, const Machine *start, Launch *own, InventedState invented,
                      Error *error)
{
    PairState state;
    bool ok = pair_state_open(&state, pair, start, own, error);
    state.seed = invented.seed;
    state.is_edge = invented.is_edge;
    // One state that needs the module's values tells that the others will.
    state.runs->module.has_values =
        pair->states.count && VEC_LAST(&pair->states).runs->module.has_values;
    VEC_PUSH(&pair->states, state);
    return ok && pair_state_check(&VEC_LAST(&pair->states), error);
}

static bool add_invented_state(Pair *pair, InventedState state, Error *error)
{
    Launch *launch = NEW(Launch);
    if (invent_launch(pair->invention, state.seed, launch, error))
        return add_state(pair, NULL, launch, state, error);
    launch_free(launch);
    free(launch);
    return false;
}

static bool add_invented_states(Pair *pair, const StateSource *source, Error *error)
{
    const ModuleLayout *layout = pair->layout;
    if (layout->needs_real_state)
        return fail(
            error, ERROR_UNCHECKED,
            "the module has a game's SGPRs compiled in, so no state can be invented for it");
    Launch shaped;
    launch_copy(&shaped, source->launch);
    layout_shape_launch(layout, &shaped);
    InventOptions options = layout->invent;
    options.first_is_enough = source->first_is_enough;
    pair->invention = invent_search(&shaped, pair->origins->program, &options, error);
    launch_free(&shaped);
    size_t count = pair->invention ? invent_state_count(pair->invention) : 0;
    bool ok = count;
    for (size_t i = 0; ok && i < 2 * count; i++) {
        InventedState state = invent_state_at(pair->invention, i % count);
        if (state.is_edge == (i >= count))
            ok = add_invented_state(pair, state, error);
    }
    return ok;
}

// A fault may need two unusual values to meet, so a small shader gets more states of those kinds.
// Each seed past the kept ones is one of them with other values.
static bool add_more_states(Pair *pair, Error *error)
{
    enum { BUDGET = 40000, STATE_COST = 800, STEP_COST = 12 }; // in a module's steps
    uint64_t spent = 0, count = invent_state_count(pair->invention);
    VEC_EACH (state, &pair->states)
        spent +=
            STATE_COST + state->runs->module.result.step_count + STEP_COST * state->runs->steps;
    uint64_t each = spent / count;
    for (uint64_t n = count; spent + each < BUDGET && n < BUDGET && !pair_differs(pair); n++) {
        InventedState state = invent_state_at(pair->invention, n % count);
        state.seed = n + 1;
        if (state.values == VALUES_PLAIN || (!state.is_edge && n / count % 2 == 0))
            continue;
        if (!add_invented_state(pair, state, error))
            return false;
        spent += each;
        if (!VEC_LAST(&pair->states).wrong.count) {
            pair_state_free(&pair->states.items[--pair->states.count]);
            pair->other_states++;
        }
    }
    return true;
}

// Replaces the pair's layout and states. `guesses` may be the old layout's.
static bool attempt(Pair *pair, const StateSource *source, const Guesses *guesses, Error *error)
{
    ModuleLayout *layout = NEW(ModuleLayout);
    layout_infer(layout, pair->module, pair->origins, guesses);
    forget_attempt(pair);
    pair->layout = layout;
    return source->start ? add_state(pair, source->start, NULL, (InventedState){0}, error)
                         : add_invented_states(pair, source, error);
}

// How wrong the outputs are on the whole, from 0 to about GROSS_WEIGHT.
static double wrongness(const Pair *pair)
{
    double weight = 0, compared = 1;
    VEC_EACH (state, &pair->states) {
        weight += (double)wrong_weight(&state->wrong);
        // With a stride of 0, every lane's store is one output.
        uint64_t outputs = state->runs->compared;
        VEC_EACH (store, &state->runs->guest.stores)
            outputs -= outputs && store != state->runs->guest.stores.items &&
                       store->address == store[-1].address;
        compared += (double)MAX(outputs, state->wrong.count);
    }
    return weight / compared;
}

// Other guesses bring other states, so only a clear gain counts. But a format is found by the
// values that the module computes, and stands even if a fault leaves the outputs as wrong.
#define CLEAR_GAIN 0.75
#define NO_LOSS 1.1
#define NEARLY_ALL 0.05

static bool take_if_better(Pair *pair, const StateSource *source, const Guesses *guesses,
                           double ratio)
{
    Pair other = {pair->module, pair->program, pair->origins, .step_limit = pair->step_limit};
    bool is_better = attempt(&other, source, guesses, &(Error){0}) &&
                     wrongness(&other) < ratio * wrongness(pair);
    forget_attempt(is_better ? pair : &other);
    if (is_better)
        *pair = other;
    return is_better;
}

static PairState *worst_state(const Pair *pair)
{
    PairState *worst = pair->states.items;
    VEC_EACH (state, &pair->states)
        if (state->wrong.count &&
            (!worst->wrong.count ||
             (!state->is_edge && wrong_weight(&state->wrong) > wrong_weight(&worst->wrong))))
            worst = state;
    return worst;
}

static bool try_formats(Pair *pair, const StateSource *source)
{
    Guesses guesses = {0};
    VEC_APPEND(&guesses, pair->layout->guesses.items, pair->layout->guesses.count);
    bool gained = !source->start && fit_formats(pair, worst_state(pair), &guesses) &&
                  take_if_better(pair, source, &guesses, NO_LOSS);
    VEC_FREE(&guesses);
    return gained;
}

static bool lacks_an_export(const Pair *pair)
{
    VEC_EACH (state, &pair->states)
        VEC_EACH (output, &state->wrong)
            if (output->kind == OUTPUT_EXPORT && output->how == OUTPUT_MISSING)
                return true;
    return false;
}

// Another order can mend only channels of which one has the value that another should have.
static bool has_swapped_channels(const Pair *pair)
{
    VEC_EACH (state, &pair->states)
        VEC_EACH (output, &state->wrong)
            for (const WrongOutput *other = output; other-- > state->wrong.items &&
                                                    other->invocation == output->invocation &&
                                                    output->kind == OUTPUT_EXPORT;) {
                WrongOutput swapped = *output;
                swapped.actual = other->actual;
                if (swapped.actual == swapped.expected ||
                    wrong_weight(&(WrongOutputs){&swapped, 1, 1}) == 1)
                    return true;
            }
    return false;
}

// A given state settles all but what is bound and what is compared.
static bool try_ways(Pair *pair, const StateSource *source, size_t index)
{
    Guess guess = pair->layout->guesses.items[index];
    bool gained = false;
    if (guess.swaps_channels && !lacks_an_export(pair) && !has_swapped_channels(pair))
        return false;
    for (uint32_t way = 0; way < guess.ways && pair_differs(pair); way++) {
        if (way == guess.taken || (source->start && guess.shapes_state) || progress_interrupted())
            continue;
        Guesses guesses = {0};
        VEC_APPEND(&guesses, pair->layout->guesses.items, pair->layout->guesses.count);
        guesses_take(&guesses, guess.key, way);
        gained |=
            take_if_better(pair, source, &guesses, guess.can_hide_faults ? NEARLY_ALL : CLEAR_GAIN);
        VEC_FREE(&guesses);
    }
    return gained;
}

// Gives whether any guess has changed.
static bool improve(Pair *pair, const StateSource *source)
{
    bool changed = false, gained = true;
    for (unsigned round = 0; gained && round < MOST_ROUNDS && pair_differs(pair); round++) {
        gained = try_formats(pair, source);
        // A format brings other data, which may tell more of it.
        if (gained && pair_differs(pair))
            try_formats(pair, source);
        for (size_t i = 0; i < pair->layout->guesses.count; i++)
            gained |= try_ways(pair, source, i);
        changed |= gained;
    }
    return changed;
}

static bool has_other_guesses(const ModuleLayout *layout)
{
    VEC_EACH (guess, &layout->guesses)
        if (guess->ways > 1)
            return true;
    return layout->formats.count;
}

static bool differs_grossly(const Pair *pair)
{
    VEC_EACH (state, &pair->states)
        if (!state->is_edge && wrong_weight(&state->wrong) > state->wrong.count)
            return true;
    return false;
}

// Whether some output was left out for having no right value, and no other was there to compare.
static bool has_only_undefined_outputs(const Pair *pair)
{
    bool has_undefined = false;
    VEC_EACH (state, &pair->states) {
        const PairRuns *runs = state->runs;
        uint64_t survivals = state->launch->stage == STAGE_PIXEL ? runs->invocations : 0;
        if (state->wrong.count || runs->compared > runs->undefined.count + survivals)
            return false;
        has_undefined |= runs->undefined.count;
    }
    return has_undefined;
}

static bool conclude(const Pair *pair, Error *error)
{
    if (!progress_tick("comparing", 0, 0, error))
        return false;
    VEC_EACH (state, &pair->states) {
        const char *doubt = pair->layout->doubt;
        if (state->runs->module.result.lacks_steps && !state->runs->module.never_ends)
            doubt = "the run is too long to keep the module's floats; give less work";
        if (state->wrong.count && doubt)
            return fail(error, ERROR_UNCHECKED, "the outputs differ, but that may be no fault: %s",
                        doubt);
    }
    return !has_only_undefined_outputs(pair) ||
           fail(error, ERROR_UNCHECKED,
                "every output comes from registers or LDS that the guest never wrote");
}

bool pair_check_given(Pair *pair, const Machine *start, Error *error)
{
    StateSource source = {.start = start};
    if (!attempt(pair, &source, NULL, error))
        return false;
    improve(pair, &source);
    return conclude(pair, error);
}

// A wrong guess may have suited the first state by chance.
static void improve_or_start_over(Pair *pair, const StateSource *source)
{
    improve(pair, source);
    Pair other = {pair->module, pair->program, pair->origins, .step_limit = pair->step_limit};
    bool is_better = differs_grossly(pair) && attempt(&other, source, NULL, &(Error){0});
    if (is_better)
        improve(&other, source);
    is_better = is_better && wrongness(&other) <= wrongness(pair);
    forget_attempt(is_better ? pair : &other);
    if (is_better)
        *pair = other;
}

// The guesses are settled on one state, which is quick. Only a difference that this doesn't show
// has them tried on all.
bool pair_check_invented(Pair *pair, const Launch *launch, Error *error)
{
    StateSource one = {.launch = launch, .first_is_enough = true}, all = {.launch = launch};
    pair->step_limit = pair->step_limit ?: INVENTED_STEP_LIMIT;
    ModuleLayout first;
    layout_infer(&first, pair->module, pair->origins, NULL);
    bool is_open = has_other_guesses(&first), is_explained = false;
    module_layout_free(&first);
    if (is_open && attempt(pair, &one, NULL, error)) {
        improve(pair, &one);
        is_explained = differs_grossly(pair);
    }
    if (!attempt(pair, &all, pair->layout ? &pair->layout->guesses : NULL, error))
        return false;
    if (is_open && !is_explained && differs_grossly(pair))
        improve_or_start_over(pair, &all);
    return add_more_states(pair, error) && conclude(pair, error);
}
