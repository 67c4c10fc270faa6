// The entry state that the protocol promises, as a launch.
#include "job.h"

#include <stdio.h>

#include "base/bits.h"

static void start_wave(void *context, Wave *wave)
{
    const ForeignJob *job = context;
    unsigned reg = 0;
    VEC_EACH (value, &job->user_sgprs)
        wave->scalar[reg++] = *value;
    for (unsigned axis = 0; axis < 3; axis++)
        if (job->group_ids[axis])
            wave->scalar[reg++] = wave->group[axis];
    wave->scalar[REG_MODE] = job->mode;
}

static bool add_memory(Launch *launch, const ForeignJob *job, Error *error)
{
    VEC_EACH (region, &job->memory) {
        char name[32];
        snprintf(name, sizeof name, "memory[%td]", region - job->memory.items);
        if (!launch_add_buffer(launch, name, region->bytes.count, &region->address, 0, error))
            return false;
        launch_write(launch, region->address, region->bytes.items, region->bytes.count);
    }
    return true;
}

bool job_launch_make(JobLaunch *made, const ForeignJob *job, Error *error)
{
    Launch *launch = &made->launch;
    made->program = program_from_code(job->target, job->code.items, job->code.count);
    made->program->address = job->code_address;
    launch_init(launch);
    launch->stage = job->stage;
    launch->stage_given = true;
    if (job->stage == STAGE_COMPUTE) { // a draw's module is that of any one wave
        memcpy(launch->groups, job->groups, sizeof job->groups);
        memcpy(launch->threads, job->threads, sizeof job->threads);
    }
    launch->lds_bytes = job->lds_bytes;
    launch->scratch_asked = job->scratch_bytes;
    launch->presets = (Presets){.start_wave = start_wave, .context = (void *)job};
    return add_memory(launch, job, error) && launch_prepare(launch, made->program, error);
}

void job_launch_free(JobLaunch *made)
{
    launch_free(&made->launch);
    program_free(made->program);
    made->program = NULL;
}
