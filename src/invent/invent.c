// An invention's life, and the state that each seed stands for.
#include "invention.h"

enum { VARIATIONS_TRIED = 8 };

Invention *invent_search(const Launch *launch, const Program *program, const InventOptions *options,
                         Error *error)
{
    if (program->kernel) {
        fail(error, ERROR_INPUT,
             "a code object says what it starts with; give it `buffer` and `arg` lines");
        return NULL;
    }
    Invention *invention = NEW(Invention);
    invention->target = program->target;
    InventOptions *own = &invention->options;
    *own = *options;
    memset(&own->rules, 0, sizeof own->rules);
    memset(&own->fixed_sgprs, 0, sizeof own->fixed_sgprs);
    VEC_APPEND(&own->rules, options->rules.items, options->rules.count);
    VEC_APPEND(&own->fixed_sgprs, options->fixed_sgprs.items, options->fixed_sgprs.count);
    launch_copy(&invention->base, launch);
    invention->base.program = program;
    launch_copy(&invention->settled, &invention->base);
    bool ok = given_find(invention, error) && search_states(invention, error);
    if (ok)
        return invention;
    invention_free(invention);
    return NULL;
}

void invention_free(Invention *invention)
{
    if (!invention)
        return;
    VEC_EACH (state, &invention->states)
        VEC_FREE(&state->recipe.chosen);
    VEC_FREE(&invention->states);
    VEC_FREE(&invention->reached);
    VEC_FREE(&invention->slots);
    VEC_FREE(&invention->options.rules);
    VEC_FREE(&invention->options.fixed_sgprs);
    state_layout_free(&invention->layout);
    usage_free(&invention->usage);
    machine_free(invention->given.machine);
    launch_free(&invention->settled);
    launch_free(&invention->base);
    free(invention);
}

size_t invent_state_count(const Invention *invention)
{
    return invention->states.count;
}

InventedState invent_state_at(const Invention *invention, size_t index)
{
    return invention->states.items[index].summary;
}

bool invent_is_empty(const Invention *invention)
{
    VEC_EACH (block, &invention->layout.blocks)
        for (size_t i = 0; i < block->size / 4; i++)
            if (!block->cells || !block->cells[i].is_given)
                return false;
    return true;
}

bool invent_reaches(const Invention *invention, uint32_t pc)
{
    return pc / 4 < invention->reached.count && invention->reached.items[pc / 4];
}

const Usage *invent_usage(const Invention *invention)
{
    return &invention->usage;
}

// False only on an error.
static bool try_blocks(Invention *invention, bool *ends, Error *error)
{
    Launch launch;
    launch_copy(&launch, &invention->settled);
    Graphics applied = invention->applied;
    Machine *machine =
        state_install(invention, &launch, error) ? machine_create(&launch, error) : NULL;
    invention->applied = applied;
    Stop stop = {.reason = STOP_INTERRUPTED};
    Error fault;
    if (machine)
        stop = machine_run(machine, &(RunPlan){.until_step = invention->step_limit}, &fault);
    if (machine && stop.reason == STOP_INTERRUPTED)
        *error = fault;
    *ends = stop.reason == STOP_FINISHED;
    machine_free(machine);
    launch_free(&launch);
    return stop.reason != STOP_INTERRUPTED;
}

// Another seed takes a kept state's paths with other values. If none of those ends, it's that
// state.
static bool fill_blocks(Invention *invention, uint64_t seed, Error *error)
{
    const KeptState *kept = &invention->states.items[(seed - 1) % invention->states.count];
    bool is_kept = seed - 1 < invention->states.count, ends = false;
    for (uint64_t i = 0; i < VARIATIONS_TRIED && !is_kept && !ends; i++) {
        StateRecipe recipe = kept->recipe;
        recipe.salt = hash_mix(hash_mix(seed) + i);
        recipe.base = i < VARIATIONS_TRIED / 2 ? recipe.salt : recipe.base;
        state_fill(invention, &recipe);
        if (!try_blocks(invention, &ends, error))
            return false;
    }
    if (!ends)
        state_fill(invention, &kept->recipe);
    return true;
}

bool invent_apply(Invention *invention, uint64_t seed, Launch *launch, Error *error)
{
    return fill_blocks(invention, seed, error) && state_install(invention, launch, error);
}

bool invent_launch(Invention *invention, uint64_t seed, Launch *launch, Error *error)
{
    launch_copy(launch, &invention->settled);
    return invent_apply(invention, seed, launch, error);
}
