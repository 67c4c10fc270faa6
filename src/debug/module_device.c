// Runs a compute module on the device.
#include "debug/module.h"
#include "foreign/translator.h"
#include "module/layout.h"

static ForeignJob job_of(const Machine *machine)
{
    ForeignJob job = foreign_job(machine->context.target);
    memcpy(job.groups, machine->launch->groups, sizeof job.groups);
    VEC_EACH (buffer, &machine->launch->buffers)
        if (buffer->kind != BUFFER_SCRATCH && buffer->size)
            memory_read(machine->memory, buffer->address,
                        foreign_job_add_memory(&job, buffer->address, buffer->size), buffer->size);
    return job;
}

static bool dispatch(Module *module, const ModuleInputs *inputs, Device *device, ForeignJob *job,
                     Error *error)
{
    ForeignModule run = {
        .words = module->spirv->words,
        .entry = module->interface.entry,
        .constants = module->constants.items,
        .constant_count = module->constants.count,
        .reply = {.push_constants = inputs->push,
                  .subgroup_size = module->subgroup_size,
                  .elements = {.items = inputs->buffers.items, .count = inputs->buffers.count}},
    };
    bool ran = foreign_dispatch(&(Translator){.device = device}, &run, job, error);
    module->device_lacks = run.outcome == FOREIGN_DEVICE_LACKS;
    if (ran && run.outcome != FOREIGN_RAN)
        ran = fail(error, module->device_lacks ? ERROR_DEVICE : ERROR_FAILED, "%s",
                   text_string(&run.message));
    text_free(&run.message);
    return ran;
}

bool module_suits_dispatch(const Module *module)
{
    VEC_EACH (slot, &module->interface.images)
        if (slot->is_used)
            return false;
    return module->interface.stage == SpvExecutionModelGLCompute;
}

static bool suits_a_device(const Module *module, Error *error)
{
    SpvExecutionModel stage = module->interface.stage;
    return module_suits_dispatch(module) ||
           fail(error, ERROR_UNCHECKED,
                "this is a %s module%s, and only a compute module of buffers leaves its results on "
                "a "
                "device; `diverge` runs it on the SPIR-V interpreter, and with --gpu confirms it",
                execution_model_name(stage),
                stage == SpvExecutionModelGLCompute ? " with images" : "");
}

bool module_run_on_device(Module *module, const ModuleLayout *layout, Device *device,
                          Machine *machine, Error *error)
{
    ModuleInputs inputs = {0};
    ForeignJob job = job_of(machine);
    module->device_lacks = false;
    bool ok = suits_a_device(module, error) && layout_bind(layout, machine, &inputs, error) &&
              layout_check_inputs(layout, &inputs, error);
    while (inputs.push.count % 4)
        VEC_PUSH(&inputs.push, 0);
    ok = ok && dispatch(module, &inputs, device, &job, error);
    VEC_EACH (region, &job.memory)
        memory_write(machine->memory, region->address, region->bytes.items, region->bytes.count);
    foreign_job_free(&job);
    module_inputs_free(&inputs);
    return ok;
}
