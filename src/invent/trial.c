// Runs one state. Where it faults, strays from its buffers or has no end, mends the state or what
// is known of its shape, and runs it again.
#include "base/progress.h"
#include "search.h"

enum {
    RERUNS_MAX = 10,
    GROWTHS_MAX = 16,
    LONG_RUNS_MAX = 3,
    STEPS_MAX = 1 << 21,
    LOOP_STEPS_SEARCHED = 2000,
    TRIPS_ALLOWED = 3,
};

void candidate_free(PoolState *candidate)
{
    VEC_FREE(&candidate->recipe.chosen);
    VEC_FREE(&candidate->features);
}

// A machine lasts as long as the buffers stay the same.
static bool start_machine(StateSearch *search, const StateRecipe *recipe)
{
    Invention *invention = search->invention;
    bool is_stale = invention->layout.version != invention->usage.version;
    if (is_stale || !search->machine || !search->machine->step) {
        machine_free(search->machine);
        search->machine = NULL;
        launch_free(&search->launch);
        launch_copy(&search->launch, &invention->settled);
    }
    if (is_stale)
        state_layout_make(invention);
    state_fill(invention, recipe);
    VEC_EACH (block, &invention->layout.blocks)
        search->work += block->size / (block->cells ? 8 : 128);
    if (!state_install(invention, &search->launch, search->error))
        return false;
    if (search->machine)
        return machine_seek(search->machine, 0, search->error).reason != STOP_INTERRUPTED;
    search->machine_run = search->runs;
    search->work += 8 * (uint64_t)search->launch.program->code_size;
    return (search->machine = machine_create(&search->launch, search->error));
}

static Stop run(StateSearch *search)
{
    search->runs++;
    Observer observers[] = {features_observer(search), {0}};
    if (search->follows)
        observers[1] = usage_walk_observer(search->walk);
    RunPlan plan = {search->invention->step_limit, .observers = observers,
                    .observer_count = 1 + search->follows};
    Error error;
    Stop stop = machine_run(search->machine, &plan, &error);
    if (stop.reason == STOP_FAULT && is_recorded(search, search->machine))
        record_fault(&search->recording, search->machine);
    if (stop.reason == STOP_INTERRUPTED)
        *search->error = error;
    if (search->follows)
        usage_walk_on(search->walk);
    return stop;
}

// ---- Accesses that miss.

static bool grow(StateSearch *search, const StrayAccess *stray)
{
    Invention *invention = search->invention;
    const RecordedStep *step = op_step(&search->recording, stray->op);
    InputRegion *region = usage_walk_region(search->walk, step->pc);
    int64_t offset = region ? (int64_t)(stray->address - region->address) : 0;
    if (!region || !region->address)
        region = state_region_near(invention, stray->address, &offset);
    if (!region || region->use == USE_IMAGE)
        return false;
    int64_t end = offset + op_uop(&search->recording, stray->op)->access.bytes;
    if (offset < 0 && -offset <= REGION_LEAD_MAX / 2 && -offset > region->lead &&
        region->use == USE_POINTER)
        region->lead = round_up(-2 * offset, 256);
    else if (offset >= 0 && end <= REGION_BYTES_MAX && end > region->reached &&
             (!region->limit || (uint64_t)end <= region->limit))
        region->reached = MIN(end + end / 2, REGION_BYTES_MAX);
    else
        return false;
    invention->usage.version++;
    return true;
}

static uint32_t slice_address(StateSearch *search, const StrayAccess *stray)
{
    Slice *slice = &search->slice;
    slice->may_steer = slice->is_bold = true;
    slice->whole_wave = false;
    slice_clear(slice);
    return slice_of(slice, op_arg(&search->recording, stray->op, ACCESS_ADDRESS), stray->lane);
}

// The walk keeps only the last value of a register that lanes fill in different branches. So it
// may not know that a field is a pointer or an index.
static void blame_fields(StateSearch *search, const StrayAccess *stray, bool faulted)
{
    slice_address(search, stray);
    uint32_t pc = op_step(&search->recording, stray->op)->pc;
    VEC_EACH (leaf, &search->slice.leaves) {
        InputField *field = leaf->cell.field;
        if (field && faulted && !field->target && leaf->address < VECTOR_CELLS &&
            pc < search->launch.program->code_size && leaf->first_value > REGION_BYTES_MAX &&
            (uint32_t)stray->address - leaf->first_value < REGION_LEAD_MAX) {
            usage_walk_add_pointer(search->walk, field, pc);
            return;
        }
    }
    VEC_EACH (leaf, &search->slice.leaves) {
        InputField *field = leaf->cell.field;
        if (field && field->use < USE_HALVES && !field->parts.count)
            usage_note(&search->invention->usage, field, UINT32_MAX, USE_INDEX);
    }
}

static void learn_from_strays(StateSearch *search, bool faulted)
{
    const Recording *recording = &search->recording;
    uint64_t version = search->invention->usage.version;
    uint32_t last_pc = NO_OP;
    VEC_EACH (stray, &recording->strays) {
        bool is_fault = faulted && stray == &VEC_LAST(&recording->strays);
        uint32_t pc = op_step(recording, stray->op)->pc;
        if ((is_fault || search->growths < GROWTHS_MAX) && !grow(search, stray) &&
            (is_fault || pc != last_pc))
            blame_fields(search, stray, is_fault);
        last_pc = pc;
    }
    search->growths += version != search->invention->usage.version;
}

// Brings the address back to the start of the instruction's region.
static bool mend_address(StateSearch *search, StateRecipe *recipe)
{
    if (!search->recording.strays.count)
        return false;
    const StrayAccess *stray = &VEC_LAST(&search->recording.strays);
    const InputRegion *region =
        usage_walk_region(search->walk, op_step(&search->recording, stray->op)->pc);
    if (!region)
        return false;
    const RegionLayout *layout = &search->invention->layout.regions.items[region->number];
    Slice *slice = &search->slice;
    VEC_EACH (copy, &layout->copies) {
        uint32_t address = slice_address(search, stray);
        uint32_t start = slice_constant(slice, TYPE_B64, copy->address);
        uint32_t offset = slice_binary(slice, UOP_SUB, TYPE_B64, address, start);
        uint32_t size = slice_constant(slice, TYPE_B64, layout->size / 2 + 1);
        slice_require(slice, slice_binary(slice, UOP_ULT, TYPE_BOOL, offset, size), true);
        if (slice_solve(slice, &search->random)) {
            take_solution(search, true, recipe);
            return true;
        }
    }
    return false;
}

// ---- Loops that don't end.

// The first trips are left as they are. NULL if the branch goes both ways at the recording's end.
static const RecordedStep *early_trip(const Recording *recording, const RecordedStep *last)
{
    const RecordedStep *chosen = last;
    unsigned trips = 0;
    bool taken = branch_was_taken(recording, last);
    VEC_EACH (step, &recording->steps) {
        if (step->pc != last->pc)
            continue;
        if (branch_was_taken(recording, step) == taken)
            chosen = trips++ <= TRIPS_ALLOWED ? step : chosen;
        else if (step >= recording->steps.items + recording->steps.count / 2)
            return NULL;
    }
    return trips > 2 * TRIPS_ALLOWED ? chosen : NULL;
}

// Of the branches that keep going one way, one must be the way out.
static bool mend_loop(StateSearch *search, StateRecipe *recipe)
{
    const Recording *recording = &search->recording;
    Words branches = {0};
    size_t count = recording->steps.count;
    for (size_t i = count; i-- > count - MIN(count, LOOP_STEPS_SEARCHED);) {
        const RecordedStep *step = &recording->steps.items[i];
        bool is_new = is_conditional_branch(step->lifted);
        for (size_t n = 0; is_new && n < branches.count; n++)
            is_new = recording->steps.items[branches.items[n]].pc != step->pc;
        if (is_new)
            VEC_PUSH(&branches, i);
    }
    search->slice.may_steer = true;
    search->slice.is_bold = false;
    bool solved = false;
    size_t first = random_next(&search->random) >> 1;
    for (size_t n = 0; n < branches.count && !solved; n++) {
        const RecordedStep *step = early_trip(
            recording, &recording->steps.items[branches.items[(first + n) % branches.count]]);
        solved =
            step && solve_branch(search, step, !branch_was_taken(recording, step), search->runs);
    }
    if (solved)
        take_solution(search, true, recipe);
    VEC_FREE(&branches);
    return solved;
}

// The code may just be long. With no observer it's quick to see.
static bool allow_more_steps(StateSearch *search)
{
    if (search->long_runs++ >= LONG_RUNS_MAX)
        return false;
    Stop stop = machine_run(search->machine, &(RunPlan){.until_step = STEPS_MAX}, &(Error){0});
    if (stop.reason == STOP_FINISHED)
        search->invention->step_limit = 2 * search->machine->step;
    return stop.reason == STOP_FINISHED;
}

// Whether there's reason to run it again.
static bool mend(StateSearch *search, Stop stop, StateRecipe *recipe)
{
    Invention *invention = search->invention;
    bool ended = stop.reason == STOP_FINISHED, followed = search->follows;
    bool is_plain = recipe->values == VALUES_PLAIN;
    search->follows = search->learns && !followed &&
                      (search->found_unseen || (stop.reason == STOP_FAULT && is_plain));
    search->found_unseen = false;
    if (search->follows || invention->layout.version != invention->usage.version)
        return true;
    if (!ended && search->learns && !is_recorded(search, search->machine))
        return search->records_all = true;
    if (search->learns && is_plain)
        learn_from_strays(search, stop.reason == STOP_FAULT);
    if (ended || invention->layout.version != invention->usage.version)
        return invention->layout.version != invention->usage.version;
    if (!search->learns)
        return false;
    return stop.reason == STOP_FAULT ? mend_address(search, recipe)
                                     : mend_loop(search, recipe) || allow_more_steps(search);
}

static bool has_trapped(const Machine *machine)
{
    VEC_EACH (event, &machine->events)
        if (event->kind == EVENT_TRAP || event->kind == EVENT_HALT)
            return true;
    return false;
}

bool try_recipe(StateSearch *search, StateRecipe recipe, PoolState *candidate)
{
    Invention *invention = search->invention;
    Stop stop = {.reason = STOP_FAULT};
    uint64_t version = 0;
    bool again = true;
    for (unsigned runs = 0; again && !search->failed; runs++) {
        search->failed = !progress_tick("inventing state", search->runs, 0, search->error) ||
                         !start_machine(search, &recipe) ||
                         (stop = run(search)).reason == STOP_INTERRUPTED;
        version = invention->layout.version;
        again = !search->failed && runs < (search->pool.count ? RERUNS_MAX / 2 : RERUNS_MAX) &&
                mend(search, stop, &recipe);
    }
    if (search->failed || stop.reason != STOP_FINISHED) {
        VEC_FREE(&recipe.chosen);
        return false;
    }
    features_of_recording(search);
    *candidate = (PoolState){recipe,
                             .run = search->runs,
                             .version = version,
                             .steps = search->machine->step,
                             .strays = search->recording.strays.count,
                             .traps = has_trapped(search->machine)};
    VEC_APPEND(&candidate->features, search->found.items, search->found.count);
    return true;
}
