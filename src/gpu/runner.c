// Runs segments on the device.
#include "runner.h"

#include <inttypes.h>

#include "base/bits.h"
#include "base/progress.h"

// So many segments are compiled side by side, ahead of a wave that is likely to reach them.
enum { SEGMENTS_AT_ONCE = 8 };

static const char running[] = "running on the device";

static void take_edits(Machine *machine, const GpuPlan *plan, Error *error)
{
    if (!plan->machine->edits.count)
        return;
    machine_copy(machine, plan->machine);
    machine_seek(machine, 0, error);
}

Machine *machine_for_plan(const GpuPlan *plan, Error *error)
{
    Machine *machine = machine_create(plan->machine->launch, error);
    if (machine)
        take_edits(machine, plan, error);
    return machine;
}

bool runner_open(Runner *runner, const GpuPlan *plan, Error *error)
{
    *runner = (Runner){.segments.plan = plan};
    const Launch *launch = plan->machine->launch;
    if (!lowering_suits(plan->lowering, launch->program->target, error) ||
        !overrides_check(plan, error))
        return false;
    const DeviceFacts *facts = device_facts(plan->device, error);
    runner->machine = facts ? machine_create(launch, error) : NULL;
    if (!runner->machine || !mirror_open(&runner->mirror, plan->device, runner->machine, error))
        return false;
    take_edits(runner->machine, plan, error);
    runner->segments.options = (SegmentOptions){
        .target = launch->program->target,
        .lowering = plan->lowering,
        .facts = *facts,
        .arena = &runner->mirror.arena,
        .on_hardware = strcmp(device_info(plan->device, error)->kind, "software") != 0};
    runner->origin = machine_create(launch, error);
    return runner->origin;
}

void runner_close(Runner *runner)
{
    device_release(runner->segments.plan->device, runner->state_buffer);
    image_cache_free(&runner->images, runner->segments.plan->device);
    mirror_close(&runner->mirror);
    segments_free(&runner->segments);
    machine_free(runner->machine);
    machine_free(runner->origin);
    VEC_FREE(&runner->state.words);
}

bool runner_enter(Runner *runner, const Wave *wave, const SegmentEntry **entry, Error *error)
{
    Machine *machine = runner->machine;
    const GpuPlan *plan = runner->segments.plan;
    runner->image = (Binding){0};
    *entry = segments_enter(&runner->segments, machine, wave, (ImageForm){.bits = 0});
    const UopList *uops = *entry ? &(*entry)->compiled->image : NULL;
    if (!uops || !uops->ops.count)
        return true;
    if (image_reader(uops) && !mirror_fetch(&runner->mirror, machine, FETCH_ALL, error))
        return false;

    ImageUse use;
    if (!machine_image_use(machine, uops, image_op_in(uops), wave->scalar, &use, &(Error){0})) {
        if (wave_pair(wave, REG_EXEC) & low_bits(machine->context.target.wave_size)) {
            *entry = NULL;
            return true;
        }
        use.form = (ImageForm){.view = VIEW_NOTHING};
    }
    *entry = segments_enter(&runner->segments, machine, wave, use.form);
    image_cache_trim(&runner->images, plan->device);
    if (use.form.view == VIEW_NOTHING)
        return true;
    uint64_t stamp =
        memory_stamp(machine->memory, use.texture.address, texture_extent(&use.texture));
    return image_bind(&runner->images, plan->device, plan->lowering.floats, &use, stamp,
                      &runner->image, error);
}

// An image's binding is for the segment that has been entered.
static Dispatch dispatch_of(const Runner *runner, const Compiled *compiled,
                            Binding bindings[SEGMENT_BINDINGS + 1])
{
    const Segment *segment = &compiled->segment;
    bindings[0] = (Binding){.binding = SEGMENT_ARENA_BINDING,
                            .type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                            .object = runner->mirror.buffer};
    bindings[1] = (Binding){.binding = SEGMENT_STATE_BINDING,
                            .type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                            .object = runner->state_buffer};
    bindings[SEGMENT_BINDINGS] = runner->image;
    unsigned subgroup_size = runner->segments.options.facts.subgroup_size;
    return (Dispatch){
        .shader = {segment->module.items, segment->module.count, compiled->hash,
                   .subgroup_size = subgroup_size <= segment->wave_size ? subgroup_size : 0},
        .bindings = bindings,
        .binding_count = SEGMENT_BINDINGS + (runner->image.object != 0),
        .groups = {runner->state.waves, 1, 1},
    };
}

static void compile_ahead(Runner *runner, const Compiled *compiled, uint64_t steps)
{
    Binding bindings[SEGMENT_BINDINGS + 1];
    for (unsigned n = 0; compiled && n < SEGMENTS_AT_ONCE; n++) {
        size_t count = compiled->segment.addresses.count;
        const Compiled *next = steps > count && n + 1 < SEGMENTS_AT_ONCE
                                   ? segments_after(&runner->segments, runner->machine, compiled)
                                   : NULL;
        Dispatch dispatch = dispatch_of(runner, compiled, bindings);
        if (n || next) // the first takes its turn with the rest, so that the cores share evenly
            device_prepare(runner->segments.plan->device, &dispatch);
        steps -= count;
        compiled = next;
    }
}

bool runner_dispatch(Runner *runner, const Compiled *compiled, uint64_t steps, Error *error)
{
    Device *device = runner->segments.plan->device;
    Words *words = &runner->state.words;
    if (runner->state_room < 4 * words->count) {
        device_release(device, runner->state_buffer);
        runner->state_room = 4 * words->capacity;
        runner->state_buffer = device_buffer(device, runner->state_room);
    }
    Binding bindings[SEGMENT_BINDINGS + 1];
    Dispatch dispatch = dispatch_of(runner, compiled, bindings);
    compile_ahead(runner, compiled, steps);
    device_write(device, runner->state_buffer, 0, words->items, 4 * words->count);
    device_dispatch(device, &dispatch);
    device_read(device, runner->state_buffer, 0, words->items,
                segment_result_bytes(&compiled->segment, &runner->state));
    return device_finish(device, running, error);
}

static bool run_segment(Runner *runner, const SegmentEntry *entry, uint32_t steps,
                        SegmentResult *result, Error *error)
{
    const Segment *segment = &entry->compiled->segment;
    Wave *wave = &runner->machine->waves[runner->machine->turn];
    segment_begin_state(segment, 1, &runner->state);
    segment_pack(segment, wave, &runner->change_hash, entry->step, steps, &runner->state, 0);
    if (!runner_dispatch(runner, entry->compiled, steps, error))
        return false;
    if (segment_unpack(segment, &runner->state, 0, steps, wave, &runner->change_hash, result)) {
        mirror_note_stores(&runner->mirror, segment, result);
        return true;
    }
    return fail(error, ERROR_FAILED,
                "the device lost its place in the code after step %" PRIu64
                "; its driver has miscompiled the module, so try another device",
                runner->machine->step);
}

static bool edit_is_due(const Machine *machine, uint64_t step)
{
    VEC_EACH (edit, &machine->edits)
        if (edit->step == step)
            return true;
    return false;
}

static bool is_last_wave(const Machine *machine)
{
    for (unsigned i = 0; i < machine->wave_count; i++)
        if (i != machine->turn && machine->waves[i].status != WAVE_ENDED)
            return false;
    return true;
}

// The schedule writes to memory when it applies an edit or starts a group.
static bool end_steps(Runner *runner, const SegmentResult *result, Error *error)
{
    Machine *machine = runner->machine;
    const SegmentExit *exit = &result->exit;
    uint64_t step = machine->step + result->steps;
    for (unsigned i = 0; i < exit->event_count; i++)
        machine_add_event(machine, step - 1, exit->from, exit->events[i], result->event_values[i]);
    runner->outcome = outcome_of_turn(exit->end);
    if (runner->last_wave)
        *runner->last_wave = machine->waves[machine->turn];

    bool edits = edit_is_due(machine, step);
    bool host_writes = edits || (exit->end == TURN_ENDED && is_last_wave(machine));
    if (host_writes &&
        !mirror_fetch(&runner->mirror, machine, edits ? FETCH_ALL : FETCH_GROUP, error))
        return false;
    machine_end_steps(machine, result->steps, exit->end);
    if (host_writes)
        mirror_send(&runner->mirror, machine);
    return true;
}

// Sets `fault_step` if it ran past a fault, which leaves the machine fit only for rewinding.
static bool run_to(Runner *runner, uint64_t step, uint64_t *fault_step, Error *error)
{
    Machine *machine = runner->machine;
    mirror_send(&runner->mirror, machine);
    while (!machine->finished && machine->step < step) {
        if (!progress_tick(running, machine->group_index, launch_group_count(machine->launch),
                           error))
            return false;
        const SegmentEntry *entry;
        if (!runner_enter(runner, &machine->waves[machine->turn], &entry, error))
            return false;
        if (!entry) {
            runner->outcome = OUTCOME_FAULTED;
            break;
        }
        uint64_t steps = MIN(step - machine->step, machine_turn_steps(machine));
        SegmentResult result;
        if (!run_segment(runner, entry, MIN(steps, MOST_STEPS_IN_DISPATCH), &result, error))
            return false;
        if (result.faulted) {
            *fault_step = machine->step + result.steps;
            break;
        }
        if (!end_steps(runner, &result, error))
            return false;
    }
    return mirror_fetch(&runner->mirror, machine, FETCH_ALL, error);
}

// A segment doesn't see a store to its own instructions. After one, the steps are taken again
// singly, with memory fetched between them.
static bool run_following_code(Runner *runner, uint64_t step, uint64_t *fault_step, Error *error)
{
    Machine *machine = runner->machine;
    runner->outcome = OUTCOME_GOES_ON;
    runner->mirror.fetched_code = false;
    if (!run_to(runner, step, fault_step, error))
        return false;
    if (!runner->mirror.fetched_code || segments_are_current(&runner->segments, machine))
        return true;
    runner_rewind(runner);
    runner->outcome = OUTCOME_GOES_ON;
    *fault_step = UINT64_MAX;
    while (!machine->finished && machine->step < step && *fault_step == UINT64_MAX &&
           runner->outcome != OUTCOME_FAULTED)
        if (!run_to(runner, machine->step + 1, fault_step, error))
            return false;
    return true;
}

Written *runner_changes(Runner *runner)
{
    mirror_send(&runner->mirror, runner->machine);
    return &runner->mirror.changed;
}

void runner_set_origin(Runner *runner)
{
    written_copy(runner_changes(runner), runner->origin, runner->machine);
    written_clear(&runner->mirror.changed);
    runner->origin_change_hash = runner->change_hash;
}

bool runner_advance(Runner *runner, uint64_t step, Error *error)
{
    runner_set_origin(runner);
    uint64_t fault_step = UINT64_MAX;
    if (!run_following_code(runner, step, &fault_step, error))
        return false;
    if (fault_step == UINT64_MAX)
        return true;
    runner_rewind(runner);
    bool ok = run_following_code(runner, fault_step, &(uint64_t){UINT64_MAX}, error);
    runner->outcome = OUTCOME_FAULTED;
    return ok;
}

void runner_rewind(Runner *runner)
{
    written_copy(runner_changes(runner), runner->machine, runner->origin);
    runner->change_hash = runner->origin_change_hash;
}

// The interpreter has the words for a fault, if it has the same one from the same state.
static void explain_fault(Runner *runner, Error *error)
{
    const Machine *machine = runner->machine;
    machine_copy(runner->origin, machine);
    if (machine_run(runner->origin, &(RunPlan){.until_step = machine->step + 1}, error).reason !=
        STOP_FAULT)
        fail(error, ERROR_FAILED,
             "the instruction at pc 0x%" PRIx64 " (step %" PRIu64 ") faults, "
             "but not on the interpreter; `diverge` tells more",
             program_pc(machine->launch->program, machine->waves[machine->turn].address),
             machine->step);
    error_prefix(error, "on the device");
}

bool gpu_run(const GpuPlan *plan, Machine **machine, Error *error)
{
    Runner runner;
    bool ran = runner_open(&runner, plan, error) &&
               runner_advance(&runner, plan->until_step, error) &&
               mirror_check_rest(&runner.mirror, runner.machine, error);
    bool faulted = ran && runner.outcome == OUTCOME_FAULTED;
    if (faulted)
        explain_fault(&runner, error);
    *machine = ran ? runner.machine : NULL;
    if (ran)
        runner.machine = NULL;
    runner_close(&runner);
    return ran && !faulted;
}
