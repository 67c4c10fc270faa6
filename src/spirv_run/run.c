// Runs a launch: binds its resources, and gives each workgroup's subgroups their turns.
#include <inttypes.h>

#include "base/progress.h"
#include "subgroup.h"

enum { DEFAULT_STEPS = 10000000, TURN_STEPS = 1 << 14 };
enum { MOST_ROW_BYTES = 1 << 30, MOST_OUTPUT_SCALARS = 1 << 24 };

typedef VEC(Subgroup *) Subgroups;

void subgroup_free(Subgroup *s)
{
    free(s->rows);
    free(s->occurrences);
    free(s->writers);
    free(s);
}

static Subgroup *make_subgroup(SpirvRunner *run, size_t held)
{
    const SpirvProgram *program = run->program;
    unsigned size = run->launch->subgroup_size;
    size_t row_bytes = sizeof(ScalarRow) + size * sizeof(uint64_t);
    uint64_t each =
        program->rows * row_bytes + (uint64_t)program->output_scalars * size * sizeof(OutputWriter);
    uint8_t *rows = (held + 1) * each <= MOST_ROW_BYTES ? calloc(program->rows, row_bytes) : NULL;
    if (!rows) {
        fail(run->error, ERROR_UNCHECKED,
             "a workgroup's variables need more than the SPIR-V interpreter's %d MiB",
             MOST_ROW_BYTES >> 20);
        return NULL;
    }
    Subgroup *s = NEW(Subgroup);
    s->links = program->links.items;
    s->rows = rows;
    s->row_bytes = row_bytes;
    s->size = size;
    s->occurrences = alloc_zeroed(program->kept_ops + 1, sizeof *s->occurrences);
    s->writers = alloc_zeroed((size_t)program->output_scalars * size + 1, sizeof *s->writers);
    VEC_EACH (constant, &program->constants)
        for (unsigned lane = 0; lane < size; lane++)
            row_at(s, constant->row)->lanes[lane] = constant->value;
    return s;
}

// Remarks are numbered afresh in each run.
static void wipe_marks(const SpirvProgram *program, Subgroup *s)
{
    for (uint32_t row = 0; row < program->rows; row++)
        row_at(s, row)->marks = (LaneMarks){0};
}

static void keep_suitable_subgroups(SpirvProgram *program, unsigned size)
{
    while (program->idle.count && VEC_LAST(&program->idle)->size != size)
        subgroup_free(program->idle.items[--program->idle.count]);
    VEC_EACH (s, &program->idle)
        if ((*s)->may_have_marks)
            wipe_marks(program, *s);
}

static Subgroup *start_subgroup(SpirvRunner *run, size_t held, const uint32_t group[3],
                                uint32_t index)
{
    SpirvProgram *program = run->program;
    Subgroup *s =
        program->idle.count ? program->idle.items[--program->idle.count] : make_subgroup(run, held);
    if (!s)
        return NULL;
    s->run = run;
    s->number = run->first_subgroup + index;
    s->next = program->ops.items;
    s->waiting_count = s->depth = s->last_step = 0;
    s->steering = (LaneMarks){0};
    if (run->launch->keeps_steps)
        memset(s->occurrences, 0, program->kept_ops * sizeof *s->occurrences);
    stage_start(s, group, index);
    s->status = s->alive ? SUBGROUP_PAUSED : SUBGROUP_ENDED;
    if (s->alive)
        subgroup_activate(s, s->alive);
    return s;
}

static bool take_turn(SpirvRunner *run, Subgroup *s)
{
    SpirvResult *result = run->result;
    uint64_t most = run->launch->most_steps ? run->launch->most_steps : DEFAULT_STEPS;
    result->ran_out_of_steps = result->step_count++ - run->steps_before >= most;
    if (result->ran_out_of_steps)
        return fail(run->error, ERROR_FAILED, "the module doesn't end within %" PRIu64 " steps",
                    most);
    if (result->step_count >= run->next_tick) {
        run->next_tick = result->step_count + TURN_STEPS;
        if (!progress_tick("interpreting SPIR-V", 0, 0, run->error))
            return false;
    }
    run->turn_ends =
        result->step_count + MIN(TURN_STEPS, most - (result->step_count - run->steps_before));
    if (s->status == SUBGROUP_PAUSED)
        s->status = SUBGROUP_RUNNING;
    while (s->status == SUBGROUP_RUNNING) {
        const RowOp *op = s->next++;
        op->run(s, op);
    }
    return s->status != SUBGROUP_FAILED;
}

// Gives the subgroup at `*at` a turn, and moves on past it.
static bool advance(SpirvRunner *run, Subgroups *held, size_t *at)
{
    Subgroup *s = held->items[*at];
    if (!take_turn(run, s))
        return false;
    if (s->status != SUBGROUP_ENDED) {
        ++*at;
        return true;
    }
    stage_finish(s);
    VEC_PUSH(&run->program->idle, s);
    VEC_REMOVE(held, *at);
    return true;
}

static bool finish_held(SpirvRunner *run, Subgroups *held)
{
    while (held->count) {
        bool all_arrived = true;
        VEC_EACH (s, held)
            all_arrived &= (*s)->status == SUBGROUP_AT_BARRIER;
        for (size_t at = 0; all_arrived && at < held->count; at++)
            held->items[at]->status = SUBGROUP_PAUSED;
        for (size_t at = 0; at < held->count;)
            if (!advance(run, held, &at))
                return false;
    }
    return true;
}

static uint32_t subgroups_for(const SpirvRunner *run, uint64_t threads)
{
    return (threads + run->launch->subgroup_size - 1) / run->launch->subgroup_size;
}

static uint64_t in_order(const SpirvRunner *run, uint64_t i, uint64_t count)
{
    return run->launch->runs_backwards ? count - 1 - i : i;
}

// Only the subgroups of a compute module can wait for each other. Others run one after another.
static bool run_group(SpirvRunner *run, const uint32_t group[3], uint64_t threads, Subgroups *held)
{
    const SpirvProgram *program = run->program;
    if (run->launch->limits_each_group)
        run->steps_before = run->result->step_count;
    memset(run->shared, (uint8_t)run->launch->undefined_bits, program->shared_bytes);
    memset(run->shared_causes, 0xFF, program->shared_bytes * sizeof *run->shared_causes);
    VEC_EACH (range, &program->zeroed_shared) {
        memset(run->shared + range->offset, 0, range->size);
        memset(run->shared_causes + range->offset, 0, range->size * sizeof *run->shared_causes);
    }
    run->result->step_count += program->shared_bytes / 1024;
    uint32_t count = subgroups_for(run, threads);
    for (uint32_t i = 0; i < count; i++) {
        Subgroup *s = start_subgroup(run, held->count, group, in_order(run, i, count));
        if (!s)
            return false;
        size_t at = held->count;
        VEC_PUSH(held, s);
        if (!advance(run, held, &at) ||
            (program->interface.stage != SpvExecutionModelGLCompute && !finish_held(run, held)))
            return false;
    }
    return finish_held(run, held);
}

static bool run_groups(SpirvRunner *run, Subgroups *held)
{
    const SpirvProgram *program = run->program;
    const uint32_t *groups = run->launch->groups, *size = program->threads;
    if (program->interface.stage != SpvExecutionModelGLCompute)
        return run_group(run, (uint32_t[3]){0}, run->launch->invocations, held);
    uint64_t threads = (uint64_t)size[0] * size[1] * size[2];
    uint64_t count = MIN((unsigned __int128)groups[0] * groups[1] * groups[2], UINT64_MAX);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t index = in_order(run, i, count), row = index / groups[0];
        run->first_subgroup = index * subgroups_for(run, threads);
        if (!run_group(run, (uint32_t[]){index % groups[0], row % groups[1], row / groups[1]},
                       threads, held))
            return false;
    }
    return true;
}

static void place_window(ResourceWindows *windows, uint32_t element, ResourceWindow window)
{
    if (element >= POINTER_ELEMENTS)
        return;
    while (windows->count <= element)
        VEC_PUSH(windows, (ResourceWindow){0});
    window.is_given = true;
    windows->items[element] = window;
}

static ResourceWindow buffer_window(const SpirvLaunch *launch, uint32_t index)
{
    const SpirvBuffer *buffer = &launch->buffers[index];
    return (ResourceWindow){buffer->bytes, buffer->size, buffer->address, WRITTEN_BUFFER, index,
                            true,          true};
}

static void bind_resource(const SpirvLaunch *launch, BoundResource resource,
                          ResourceWindows *windows)
{
    for (uint32_t i = 0; !resource.is_image && i < launch->buffer_count; i++) {
        const SpirvBuffer *buffer = &launch->buffers[i];
        if (!buffer->is_unbound && buffer->set == resource.set &&
            buffer->binding == resource.binding)
            place_window(windows, buffer->element, buffer_window(launch, i));
    }
    for (uint32_t i = 0; resource.is_image && i < launch->image_count; i++) {
        const SpirvImage *image = &launch->images[i];
        if (image->set == resource.set && image->binding == resource.binding)
            place_window(windows, image->element,
                         (ResourceWindow){
                             .bytes = image->writable,
                             .size = image->writable && image->texture ? image->texture->size : 0,
                             .kind = WRITTEN_IMAGE,
                             .index = i,
                             .is_writable = true,
                         });
    }
}

static void bind_all(SpirvRunner *run)
{
    const SpirvProgram *program = run->program;
    const SpirvLaunch *launch = run->launch;
    run->shared = alloc_zeroed(program->shared_bytes + 1, 1);
    run->shared_causes = alloc_zeroed(program->shared_bytes + 1, sizeof *run->shared_causes);
    run->resources =
        alloc_zeroed(FIRST_BOUND_RESOURCE + program->resources.count, sizeof *run->resources);
    place_window(&run->resources[RESOURCE_SHARED], 0,
                 (ResourceWindow){run->shared, program->shared_bytes, .kind = WRITTEN_SHARED,
                                  .is_writable = true});
    if (launch->push_size)
        place_window(&run->resources[RESOURCE_PUSH], 0,
                     (ResourceWindow){.bytes = (uint8_t *)launch->push, .size = launch->push_size});
    for (size_t i = 0; i < program->resources.count; i++)
        bind_resource(launch, program->resources.items[i],
                      &run->resources[FIRST_BOUND_RESOURCE + i]);
    for (uint32_t i = 0; i < launch->buffer_count; i++)
        if (launch->buffers[i].address)
            VEC_PUSH(&run->physical, buffer_window(launch, i));
}

static void unbind_all(SpirvRunner *run)
{
    for (size_t i = 0; i < FIRST_BOUND_RESOURCE + run->program->resources.count; i++)
        VEC_FREE(&run->resources[i]);
    free(run->resources);
    VEC_FREE(&run->physical);
    free(run->shared);
    free(run->shared_causes);
    map_free(&run->remarks, NULL);
    map_free(&run->samplings, free);
}

static void empty_result(SpirvResult *result)
{
    VEC_EACH (output, &result->outputs)
        free(output->values);
    result->remarks.count = result->steps.count = result->values.count = 0;
    result->writes.count = result->outputs.count = result->states.count = 0;
    result->step_count = 0;
    result->ran_out_of_steps = result->lacks_steps = result->lacks_writes = false;
}

static bool make_room_for_outputs(const SpirvProgram *program, const SpirvLaunch *launch,
                                  SpirvResult *result, Error *error)
{
    if (program->interface.stage == SpvExecutionModelGLCompute)
        return true;
    if ((uint64_t)launch->invocations * (program->output_scalars + 1) > MOST_OUTPUT_SCALARS)
        return fail(error, ERROR_UNCHECKED,
                    "the invocations have more than the SPIR-V interpreter's %d outputs in all",
                    MOST_OUTPUT_SCALARS);
    for (uint32_t i = 0; i < launch->invocations; i++)
        VEC_PUSH(&result->states, launch->states ? launch->states[i] : INVOCATION_LIVE);
    VEC_EACH (variable, &program->outputs)
        VEC_PUSH(&result->outputs,
                 (SpirvOutput){variable->id, variable->scalars,
                               alloc_zeroed((size_t)launch->invocations * variable->scalars + 1,
                                            sizeof(SpirvOutputScalar))});
    return true;
}

static FloatControls controls_for(const SpirvProgram *program, const SpirvLaunch *launch)
{
    FloatControls controls = {.splits_fma = launch->splits_fma,
                              .nudge = launch->nudge,
                              .loses_specials = launch->loses_specials};
    for (FloatFormat format = FLOAT_F16; format <= FLOAT_F64; format++)
        controls.flushes[format] = program->denormals[format] == DENORMALS_UNSAID
                                       ? format == FLOAT_F32 && launch->flushes_denormals
                                       : program->denormals[format] == DENORMALS_FLUSHED;
    return controls;
}

bool spirv_run(SpirvProgram *program, const SpirvLaunch *launch, SpirvResult *result, Error *error)
{
    empty_result(result);
    unsigned size = result->subgroup_size = launch->subgroup_size;
    if (!size || size > SPIRV_MOST_LANES || (size & (size - 1)))
        return fail(error, ERROR_UNCHECKED,
                    "the SPIR-V interpreter's subgroups are a power of two up to %d, and not %u",
                    SPIRV_MOST_LANES, size);
    if (!make_room_for_outputs(program, launch, result, error))
        return false;

    SpirvRunner run = {program, launch, result, error, .controls = controls_for(program, launch)};
    keep_suitable_subgroups(program, size);
    bind_all(&run);
    Subgroups held = {0};
    bool ok = run_groups(&run, &held);
    VEC_APPEND(&program->idle, held.items, held.count);
    VEC_EACH (s, &program->idle)
        (*s)->may_have_marks = result->remarks.count > 0;
    VEC_FREE(&held);
    unbind_all(&run);
    return ok;
}

void spirv_result_free(SpirvResult *result)
{
    empty_result(result);
    VEC_FREE(&result->remarks);
    VEC_FREE(&result->steps);
    VEC_FREE(&result->values);
    VEC_FREE(&result->writes);
    VEC_FREE(&result->outputs);
    VEC_FREE(&result->states);
}

const SpirvOutput *spirv_result_output(const SpirvResult *result, uint32_t variable)
{
    VEC_EACH (output, &result->outputs)
        if (output->variable == variable)
            return output;
    return NULL;
}
