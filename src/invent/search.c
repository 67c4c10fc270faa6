// The search. It keeps a pool of states, each of which showed something new, and makes more from
// them: first to reach all the code, then to take each choice both ways.
#include "search.h"

enum {
    FIRST_STATES = 2,  // that are tried before any is solved for
    FRESH_STATES = 10, // in all, while some code hasn't run
    RUNS_FOR_CODE = 240,
    RUNS_FOR_CHOICES = 6, // in a round
    ROUNDS_FOR_CHOICES = 6,
    RUNS_FOR_BRANCHES = 4,
    WORK_FOR_CODE = 3000000, // in micro-ops, or what takes as long
    WORK_PER_BYTE = 1000,    // of the code, beyond that
    LEAST_STEP_LIMIT = 6000,
    STEPS_PER_WORD = 16, // of the code, in each wave
};

static bool covers(const PoolState *candidate, const PoolState *other)
{
    for (size_t i = 0; i < other->features.count; i++)
        if (other->features.items[i] && !has_feature(&candidate->features, i))
            return false;
    return !candidate->traps || other->traps;
}

static bool mark_seen(StateSearch *search, const PoolState *candidate)
{
    bool gains = false;
    for (size_t i = 0; i < candidate->features.count; i++) {
        gains |= candidate->features.items[i] && !search->features.items[i].is_seen;
        search->features.items[i].is_seen |= candidate->features.items[i];
    }
    return gains;
}

static uint64_t worth(const StateSearch *search, const PoolState *candidate)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < candidate->features.count; i++)
        sum += candidate->features.items[i] ? feature_worth(search, i) : 0;
    return sum;
}

// The best that has more to give; NULL if there's none.
static PoolState *choose_parent(const StateSearch *search, Aim aim)
{
    PoolState *best = NULL;
    uint64_t most = 0;
    VEC_EACH (candidate, &search->pool) {
        uint64_t own = candidate->spent >> aim & 1 ? 0 : 1 + worth(search, candidate);
        best = own > most ? candidate : best;
        most = MAX(own, most);
    }
    return best;
}

// Takes it, and drops those that it makes needless. False if it adds nothing.
static bool offer(StateSearch *search, PoolState *candidate, bool is_wanted)
{
    if (!mark_seen(search, candidate) && !is_wanted) {
        candidate_free(candidate);
        return false;
    }
    for (size_t i = search->pool.count; i--;) {
        if (covers(candidate, &search->pool.items[i])) {
            candidate_free(&search->pool.items[i]);
            VEC_REMOVE(&search->pool, i);
        }
    }
    VEC_PUSH(&search->pool, *candidate);
    return true;
}

// Some code runs only in a loop's later trips, or on values far from 1.
static void try_fresh(StateSearch *search, uint64_t base)
{
    static const StateRecipe recipes[FRESH_STATES] = {
        [2] = {.trips = 6},           [3] = {.values = VALUES_SIGNED}, [4] = {.trips = 14},
        [5] = {.values = VALUES_FEW}, [6] = {.values = VALUES_LARGE},  [8] = {.trips = 62}};
    StateRecipe recipe = recipes[base];
    recipe.base = base;
    PoolState candidate;
    if (try_recipe(search, recipe, &candidate))
        offer(search, &candidate, true);
}

// What is learnt of the shape changes the states, so those from before are run again.
static void refresh_pool(StateSearch *search)
{
    bool learnt = search->learns, is_stale = false;
    search->learns = search->follows = false;
    for (size_t i = search->pool.count; i-- && !search->failed;) {
        PoolState *old = &search->pool.items[i], fresh;
        if (old->version == search->invention->usage.version)
            continue;
        is_stale = true;
        bool ends = try_recipe(search, recipe_copy(&old->recipe), &fresh);
        candidate_free(old);
        if (ends)
            *old = fresh;
        else
            VEC_REMOVE(&search->pool, i);
    }
    search->learns = learnt;
    for (size_t i = 0; is_stale && i < search->features.count; i++)
        search->features.items[i].is_seen = false;
    VEC_EACH (candidate, &search->pool)
        mark_seen(search, candidate);
}

// A goal isn't to blame if another's success kept the run from it, and a jump may have more
// targets.
static void refund_tries(StateSearch *search, const Goals *goals)
{
    for (size_t i = 0; i < goals->count; i++) {
        Feature *feature = &search->features.items[goals->items[i].feature];
        const SearchSite *site = search->sites[goals->items[i].pc / 4];
        feature->tries -= site->last_run != search->runs || site->targets.count;
    }
}

static void swap_recordings(StateSearch *search)
{
    Recording recording = search->recording;
    search->recording = search->spare;
    search->spare = recording;
}

// Makes the recording and the blocks a state's own again. The spare recording may still be that.
static bool return_to(StateSearch *search, PoolState *parent)
{
    if (search->spare_run == parent->run && parent->run > search->machine_run) {
        swap_recordings(search);
    } else if (search->runs != parent->run) {
        PoolState again;
        if (!try_recipe(search, recipe_copy(&parent->recipe), &again))
            return false;
        again.spent = parent->spent;
        candidate_free(parent);
        *parent = again;
        mark_seen(search, parent);
    }
    state_fill(search->invention, &parent->recipe);
    search->spare_run = 0;
    return true;
}

// False if it has no goal left that can be solved for.
static bool make_child(StateSearch *search, Aim aim, PoolState *parent)
{
    StateRecipe recipe = recipe_copy(&parent->recipe);
    Goals goals = {0};
    for (unsigned i = 0; i < (aim == AIM_AT_CODE ? FIRST_BOLD_TRY + 1 : 1) && !goals.count; i++)
        aim_at_goals(search, aim, &recipe, &goals);
    swap_recordings(search);
    search->spare_run = parent->run;
    PoolState child;
    bool has_goals = goals.count;
    if (!has_goals) {
        VEC_FREE(&recipe.chosen);
    } else if (try_recipe(search, recipe, &child)) {
        if (aim != AIM_AT_CODE && child.strays > parent->strays)
            candidate_free(&child);
        else if (offer(search, &child, false))
            refund_tries(search, &goals);
    }
    VEC_FREE(&goals);
    return has_goals;
}

static bool has_work_left(const StateSearch *search)
{
    return !search->failed && search->work < WORK_FOR_CODE + (uint64_t)WORK_PER_BYTE *
                                                                 search->launch.program->code_size;
}

static bool all_has_run(const StateSearch *search)
{
    const Program *program = search->launch.program;
    for (uint32_t pc = program_skip_data(program, 0); pc < program->code_size; pc += 4) {
        const SearchSite *site = search->sites[pc / 4];
        if (site ? !search->features.items[site->first_feature + FEATURE_RUNS].is_seen
                 : usage_walk_has_seen(search->walk, pc))
            return false;
        if (site && site->targets.count &&
            search->features.items[site->first_feature + FEATURE_TAKEN].tries < FIRST_BOLD_TRY)
            return false;
    }
    return true;
}

static void pursue(StateSearch *search, Aim aim, uint64_t until_run)
{
    PoolState *parent;
    while (search->runs < until_run && has_work_left(search) &&
           (aim != AIM_AT_CODE || !all_has_run(search)) && (parent = choose_parent(search, aim)))
        if (!return_to(search, parent) || !make_child(search, aim, parent))
            parent->spent |= 1 << aim;
}

// A path may hang on which way earlier branches went, which no slice shows. So where solving has
// got no further, other choices and fresh states are tried, and solved from in turn.
static void reach_code(StateSearch *search)
{
    for (uint64_t base = FIRST_STATES; search->runs < RUNS_FOR_CODE && has_work_left(search);) {
        pursue(search, AIM_AT_CODE, RUNS_FOR_CODE);
        refresh_pool(search);
        pursue(search, AIM_AT_CODE, RUNS_FOR_CODE);
        if (all_has_run(search) || base == FRESH_STATES)
            return;
        search->records_all = true;
        pursue(search, base % 2 ? AIM_AT_BRANCHES : AIM_AT_CHOICES, search->runs + 2);
        VEC_EACH (feature, &search->features)
            feature->tries -= feature->tries >= TRIES_FOR_CODE - 1 ? 2 : 0;
        try_fresh(search, base++);
    }
}

static size_t count_shown(const StateSearch *search)
{
    size_t count = 0;
    VEC_EACH (feature, &search->features)
        count += feature->kind == FEATURE_SHOWS && feature->is_seen;
    return count;
}

// A result that comes to show may lay bare the next thing that hides one.
static void show_results(StateSearch *search)
{
    size_t before = 0, now = count_shown(search);
    for (unsigned round = 0; round < ROUNDS_FOR_CHOICES && now > before; round++) {
        pursue(search, AIM_AT_BRANCHES, search->runs + RUNS_FOR_BRANCHES);
        pursue(search, AIM_AT_OVERWRITES, search->runs + RUNS_FOR_BRANCHES);
        pursue(search, AIM_AT_CHOICES, search->runs + RUNS_FOR_CHOICES);
        before = now;
        now = count_shown(search);
    }
}

static void explore(StateSearch *search)
{
    bool one_is_enough = search->invention->options.first_is_enough;
    search->follows = search->learns = true;
    for (uint64_t base = 0; base < FRESH_STATES && (!base || has_work_left(search)); base++) {
        if (search->pool.count && (one_is_enough || base >= FIRST_STATES))
            break;
        try_fresh(search, base);
    }
    if (!one_is_enough && search->pool.count)
        reach_code(search);
    search->learns = search->records_all = false;
    refresh_pool(search);
    if (one_is_enough)
        return;
    show_results(search);
    pursue(search, AIM_AT_SKIPS, search->runs + RUNS_FOR_BRANCHES);
}

static void search_free(StateSearch *search, const Program *program)
{
    for (size_t i = 0; i <= program->code_size / 4; i++) {
        if (search->sites[i])
            VEC_FREE(&search->sites[i]->targets);
        free(search->sites[i]);
    }
    free(search->sites);
    VEC_EACH (candidate, &search->pool)
        candidate_free(candidate);
    VEC_FREE(&search->pool);
    VEC_FREE(&search->features);
    VEC_FREE(&search->found);
    slice_free(&search->slice);
    recording_free(&search->recording);
    recording_free(&search->spare);
    machine_free(search->machine);
    launch_free(&search->launch);
    usage_walk_free(search->walk);
}

bool search_states(Invention *invention, Error *error)
{
    const Launch *settled = &invention->settled;
    const Program *program = settled->program;
    StateSearch search = {invention, usage_walk_start(&invention->usage, &invention->given),
                          .error = error,
                          .sites = alloc_zeroed(program->code_size / 4 + 1, sizeof(void *))};
    search.slice = (Slice){.invention = invention, .recording = &search.recording};
    search.failed = !settle_launch(invention, error);
    if (!search.failed) {
        uint64_t waves = launch_waves_per_group(settled) * MIN(launch_group_count(settled), 1024U);
        invention->step_limit = LEAST_STEP_LIMIT + STEPS_PER_WORD * waves * program->code_size / 4;
        explore(&search);
    }
    if (!search.failed)
        keep_states(&search);
    search_free(&search, program);
    return !search.failed;
}
