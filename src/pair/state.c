// Decides whether the two sides agree on one state.
#include "base/progress.h"
#include "cpu/copy.h"
#include "launch/prepare.h"
#include "runs.h"

#define JUNK UINT64_C(0x4B3C614F4B3C614F) // large as an integer or a float, and true as a bool

enum {
    MOST_INVOCATIONS = 1 << 24,
    MOST_BY_CHANCE = 32, // wrong outputs that may be from adopting the wrong float
};

bool pair_state_open(PairState *state, const Pair *pair, const Machine *start, Launch *own_launch,
                     Error *error)
{
    const Launch *launch = own_launch ?: start->launch;
    PairRuns *runs = NEW(PairRuns);
    *state = (PairState){.launch = launch, .runs = runs};
    *runs = (PairRuns){pair->layout, pair->program, own_launch, .step_limit = pair->step_limit};
    runs->group_invocations = round_up(group_threads(launch), pair->layout->subgroup_size);
    if (launch_group_count(launch) * runs->group_invocations > MOST_INVOCATIONS)
        return fail(error, ERROR_UNCHECKED,
                    "a module is compared on at most %d threads; give fewer `groups`",
                    MOST_INVOCATIONS);
    runs->invocations = launch_group_count(launch) * runs->group_invocations;
    if (!(runs->start = machine_create(launch, error)) ||
        !(runs->guest.machine = machine_create(launch, error)) ||
        !(runs->module.memory = memory_create(launch, error)))
        return false;
    if (start)
        machine_copy(runs->start, start);
    return machine_seek(runs->start, 0, error).reason != STOP_INTERRUPTED;
}

void pair_state_free(PairState *state)
{
    PairRuns *runs = state->runs;
    guest_run_free(&runs->guest);
    module_run_free(&runs->module);
    machine_free(runs->start);
    if (runs->own_launch)
        launch_free(runs->own_launch);
    free(runs->own_launch);
    VEC_FREE(&runs->entry_states);
    VEC_FREE(&runs->tosses);
    map_free(&runs->hints, NULL);
    VEC_FREE(&runs->exported);
    map_free(&runs->undefined, NULL);
    free(runs);
    VEC_FREE(&state->wrong);
}

const Machine *pair_start(const PairState *state)
{
    return state->runs->start;
}

uint32_t pair_invocation(const PairState *state, uint64_t group, unsigned wave, unsigned lane)
{
    return group * state->runs->group_invocations +
           wave * state->launch->program->target.wave_size + lane;
}

// A vertex module takes what the guest fetched, and the last run may have been of another guest.
const SpirvResult *pair_module_result(PairState *state, Error *error)
{
    PairRuns *runs = state->runs;
    ModuleRun *module = &runs->module;
    if (!module->has_values &&
        ((runs->guest.fetched && !guest_run(runs, (GuestOptions){0}, error)) ||
         !module_run(runs, true, error)))
        return NULL;
    if (!module->floats.starts)
        float_index_build(&module->floats, &module->result, runs->layout->module->spirv,
                          runs->invocations);
    return &module->result;
}

static bool try_guest(PairState *state, GuestOptions options, WrongOutputs *wrong, Error *error)
{
    if (!pair_module_result(state, error) || !guest_run(state->runs, options, error))
        return false;
    compare_outputs(state->runs, wrong);
    return true;
}

bool pair_try(PairState *state, const Observer *observer, WrongOutputs *wrong, Error *error)
{
    return try_guest(state, (GuestOptions){state->runs->adoption, .observer = observer}, wrong,
                     error);
}

bool pair_guest_was_idle(const PairState *state)
{
    const PairRuns *runs = state->runs;
    for (size_t i = 0; runs->guest.exports && i < runs->layout->outputs.count * runs->invocations;
         i++)
        if (runs->guest.exports[i].is_written)
            return false;
    return !runs->guest.stores.count;
}

void pair_switch_fusing(PairState *state)
{
    Adoption *adoption = &state->runs->adoption;
    *adoption = *adoption == ADOPTS_IF_ABSENT ? ADOPTS_FUSED_FIRST : ADOPTS_IF_ABSENT;
}

// The guest's own value may be among the module's by chance, where the module fused. So both
// preferences are tried.
static bool allow_for_floats(PairState *state, Error *error)
{
    PairRuns *runs = state->runs;
    WrongOutputs other = {0};
    for (Adoption way = ADOPTS_IF_ABSENT; state->wrong.count && way <= ADOPTS_FUSED_FIRST; way++) {
        if (!pair_module_result(state, error))
            return false;
        if (!try_guest(state, (GuestOptions){.adoption = way}, &other, error) ||
            (way != ADOPTS_IF_ABSENT && other.count >= state->wrong.count))
            continue;
        WrongOutputs replaced = state->wrong;
        state->wrong = other;
        other = replaced;
        runs->adoption = way;
        runs->leeway = runs->guest.leeway;
    }
    VEC_FREE(&other);
    return !progress_interrupted();
}

// Among zeros, infinities and NaNs such chances are common, and a lane may need some of each
// preference. A toss that doesn't mend its lane is replaced.
static void toss_for_lanes(PairState *state)
{
    enum { TOSSES = 12 };
    PairRuns *runs = state->runs;
    if (!state->wrong.count || state->wrong.count > MOST_BY_CHANCE ||
        (state->seed && !state->is_edge))
        return;

    while (runs->tosses.count < runs->invocations)
        VEC_PUSH(&runs->tosses, 0);
    for (unsigned toss = 1; state->wrong.count && toss <= TOSSES + 1; toss++) {
        VEC_EACH (output, &state->wrong)
            if (output->invocation < runs->invocations)
                runs->tosses.items[output->invocation] = toss <= TOSSES ? toss : 0;
        if (!pair_try(state, NULL, &state->wrong, &(Error){0}))
            return;
    }
}

static void keep_if_among(WrongOutputs *wrong, const WrongOutputs *others)
{
    Map also_wrong = {0};
    VEC_EACH (output, others)
        map_put(&also_wrong, output_key(output), output);
    size_t kept = 0;
    VEC_EACH (output, wrong)
        if (map_get(&also_wrong, output_key(output)))
            wrong->items[kept++] = *output;
    wrong->count = kept;
    map_free(&also_wrong, NULL);
}

// The float that is nearest to the guest's may be one that the module only met on its way, such as
// one of the two levels that it blends. A hint for one result may spoil another that equals it.
static void hint_from_outputs(PairState *state)
{
    PairRuns *runs = state->runs;
    VEC_EACH (output, &state->wrong)
        if (output->how == OUTPUT_WRONG)
            map_put(&runs->hints, hint_key(output->invocation, output->expected),
                    (void *)(uintptr_t)(UINT64_C(1) << 32 | output->actual));
    WrongOutputs hinted = {0};
    // Where a fault remains, an output may be another result's, and would mislead its repair.
    if (runs->hints.count && pair_try(state, NULL, &hinted, &(Error){0}) &&
        hinted.count <= MOST_BY_CHANCE) {
        keep_if_among(&state->wrong, &hinted);
        runs->leeway = runs->guest.leeway;
    } else {
        map_free(&runs->hints, NULL);
    }
    VEC_FREE(&hinted);
}

// An output that changes with what the hardware leaves undefined has no right value.
static void drop_undefined(PairState *state)
{
    PairRuns *runs = state->runs;
    WrongOutputs again = {0};
    Map stable = {0};
    if (!state->wrong.count ||
        !try_guest(state, (GuestOptions){runs->adoption, .poisons = true}, &again, &(Error){0}))
        return;
    VEC_EACH (output, &again)
        map_put(&stable, output_key(output), output);
    size_t kept = 0;
    VEC_EACH (output, &state->wrong) {
        const WrongOutput *twin = map_get(&stable, output_key(output));
        if (twin && twin->expected == output->expected)
            state->wrong.items[kept++] = *output;
        else
            map_put(&runs->undefined, output_key(output), runs);
    }
    state->wrong.count = kept;
    map_free(&stable, NULL);
    VEC_FREE(&again);
}

static bool reads_back(const ModuleLayout *layout)
{
    VEC_EACH (rule, &layout->outputs)
        if (rule->read_back)
            return true;
    return false;
}

static bool compare_once(PairState *state, Error *error)
{
    PairRuns *runs = state->runs;
    if (!guest_run(runs, (GuestOptions){0}, error))
        return false;
    runs->steps = runs->guest.machine->step;
    if (!module_run(runs, runs->module.has_values || reads_back(runs->layout), error))
        return false;
    compare_outputs(runs, &state->wrong);
    runs->leeway = runs->guest.leeway;
    if (runs->module.never_ends)
        return true;
    if (!allow_for_floats(state, error))
        return false;
    hint_from_outputs(state);
    toss_for_lanes(state);
    drop_undefined(state);
    return true;
}

static bool taints_an_output(const SpirvResult *result)
{
    VEC_EACH (remark, &result->remarks)
        if (spirv_remark_taints(remark->kind) && remark->reaches_output)
            return true;
    return false;
}

// An undefined value is 0 at first, as the guest's are. If that agrees, it may be by luck.
bool pair_state_check(PairState *state, Error *error)
{
    PairRuns *runs = state->runs;
    runs->adoption = ADOPTS_IF_ABSENT;
    runs->tosses.count = 0;
    map_free(&runs->hints, NULL);
    if (!compare_once(state, error))
        return false;
    if (state->wrong.count || !taints_an_output(&runs->module.result))
        return true;
    runs->module.undefined_bits = JUNK;
    return compare_once(state, error);
}

// A device may round as the interpreter does, or as the guest does.
bool pair_try_memory(PairState *state, const Machine *actual, WrongOutputs *wrong, Error *error)
{
    if (!pair_module_result(state, error))
        return false;
    memory_copy(state->runs->module.memory, actual->memory);
    WrongOutputs plain = {0};
    bool ok =
        try_guest(state, (GuestOptions){0}, &plain, error) && pair_try(state, NULL, wrong, error);
    keep_if_among(wrong, &plain);
    VEC_FREE(&plain);
    return ok;
}

Machine *pair_module_machine(PairState *state, Error *error)
{
    PairRuns *runs = state->runs;
    Machine *machine =
        guest_run(runs, (GuestOptions){0}, error) ? machine_create(state->launch, error) : NULL;
    if (!machine)
        return NULL;
    machine_copy_registers(machine, runs->guest.machine);
    memory_copy(machine->memory, runs->module.memory);
    return machine;
}
