// Picks the few states of the pool that show the most, and adds others with unusual values.
#include "search.h"

enum {
    EXTRA_STATES = 3, // beyond those that run more code, or let more of it show
    SOURCES_MAX = 3,  // of the states with each kind of unusual values
    SALTS = 2,        // that are tried for each, in case one faults
};

static void keep(StateSearch *search, const PoolState *candidate)
{
    Invention *invention = search->invention;
    ValueKind values = candidate->recipe.values;
    InventedState summary = {invention->states.count + 1, values, values == VALUES_EDGE, true,
                             candidate->steps};
    VEC_PUSH(&invention->states, (KeptState){recipe_copy(&candidate->recipe), summary});
}

// What it has that `shown` lacks. `runs` counts the instructions that it runs or lets show.
static uint64_t gain(const StateSearch *search, const PoolState *candidate, const uint8_t *shown,
                     size_t *runs)
{
    uint64_t sum = 0;
    *runs = 0;
    for (size_t i = 0; i < candidate->features.count; i++) {
        if (candidate->features.items[i] && !shown[i]) {
            sum += feature_worth(search, i);
            *runs += search->features.items[i].kind <= FEATURE_SHOWS;
        }
    }
    return sum;
}

static void add_shown(const PoolState *candidate, uint8_t *shown)
{
    for (size_t i = 0; i < candidate->features.count; i++)
        shown[i] |= candidate->features.items[i];
}

// A state that sets off the shader's own assertion is no input that it would get, so it comes last.
static PoolState *most_gainful(const StateSearch *search, const uint8_t *shown, size_t *runs)
{
    PoolState *best = NULL;
    uint64_t most = 0;
    VEC_EACH (candidate, &search->pool) {
        size_t own_runs;
        uint64_t own = gain(search, candidate, shown, &own_runs);
        own = candidate->traps ? own_runs != 0 : 2 * own;
        if (own > most) {
            best = candidate;
            most = own;
            *runs = own_runs;
        }
    }
    return best;
}

// Gives how many of them run more code.
static size_t keep_best(StateSearch *search)
{
    uint8_t *shown = alloc_zeroed(search->features.count + 1, 1);
    size_t runs = 0, extras = 0;
    PoolState *best;
    while ((best = most_gainful(search, shown, &runs))) {
        if (runs || extras++ < EXTRA_STATES)
            keep(search, best);
        add_shown(best, shown);
    }
    const Program *program = search->launch.program;
    for (size_t i = 0; i < program->code_size / 4; i++)
        search->invention->reached.items[i] =
            search->sites[i] && shown[search->sites[i]->first_feature + FEATURE_RUNS];
    free(shown);
    return search->invention->states.count - MIN(extras, EXTRA_STATES);
}

// Each kind of values is tried on the paths of the best states, while that runs much more code.
static void keep_unusual(StateSearch *search, ValueKind values, size_t sources)
{
    Invention *invention = search->invention;
    Bytes shown = {0};
    size_t total = 0;
    for (size_t source = 0; source < sources; source++) {
        PoolState candidate;
        bool ends = false;
        for (unsigned salt = 1; salt <= SALTS && !ends; salt++) {
            StateRecipe recipe = recipe_copy(&invention->states.items[source].recipe);
            recipe.values = values;
            recipe.salt = salt + SALTS * source;
            ends = try_recipe(search, recipe, &candidate);
        }
        if (!ends)
            continue;
        while (shown.count <= search->features.count)
            VEC_PUSH(&shown, 0);
        size_t runs;
        gain(search, &candidate, shown.items, &runs);
        if (runs > total / 5) {
            keep(search, &candidate);
            add_shown(&candidate, shown.items);
            total += runs;
        }
        candidate_free(&candidate);
    }
    VEC_FREE(&shown);
}

// With none that ends, the first is still worth a look: it shows the user what is wrong.
static void keep_unending(StateSearch *search)
{
    Invention *invention = search->invention;
    PoolState candidate = {0};
    bool ends = try_recipe(search, candidate.recipe, &candidate);
    keep(search, &candidate);
    candidate_free(&candidate);
    if (search->failed)
        return;
    invention->states.items[0].summary.ends = ends;
    invention->states.items[0].summary.steps = search->machine->step;
    for (size_t i = 0; i < search->launch.program->code_size / 4; i++)
        invention->reached.items[i] =
            search->sites[i] && search->found.items[search->sites[i]->first_feature + FEATURE_RUNS];
}

void keep_states(StateSearch *search)
{
    Invention *invention = search->invention;
    size_t words = invention->settled.program->code_size / 4 + 1;
    invention->reached = (Bytes){alloc_zeroed(words, 1), words, words};
    size_t sources = keep_best(search);
    if (!invention->states.count)
        keep_unending(search);
    if (invention->options.first_is_enough || invent_is_empty(invention))
        return;
    for (ValueKind values = VALUES_SIGNED; values < VALUE_KIND_COUNT; values++)
        keep_unusual(search, values, MIN(sources, SOURCES_MAX));
}
