// Makes a trial's launch and job, has that translated, and runs the pair.
#include "trial.h"

#include "launch/prepare.h"
#include "outcome.h"

// ---- The launch: the original's waves, with what the request says in place of their own.

static uint64_t group_number(const Launch *launch, const uint32_t group[3])
{
    return group[0] + launch->groups[0] * (group[1] + (uint64_t)launch->groups[1] * group[2]);
}

static void start_wave(void *context, Wave *wave)
{
    const Trial *trial = context;
    const Launch *original = trial->footprint->launch;
    const ForeignJob *job = &trial->job;
    uint32_t group[3];
    memcpy(group, wave->group, sizeof group);
    entry_wave(original,
               group_number(&trial->launch, group) * launch_waves_per_group(original) + wave->index,
               wave);
    memcpy(wave->group, group, sizeof group);
    if (!trial->has_harness)
        return;
    wave->address = program_address(trial->program, 0);
    for (unsigned reg = 0; reg < job->user_sgprs.count; reg++)
        if (!foreign_job_is_input(job, register_location(false, reg, 1)))
            wave->scalar[reg] = job->user_sgprs.items[reg];
    if (job->stage != STAGE_COMPUTE)
        return;
    set_pair(wave, REG_EXEC, low_bits(wave_threads(original, wave->index)));
    if (trial->has_table && job->group_ids[0])
        wave->scalar[job->user_sgprs.count] = group[0];
    for (unsigned lane = 0; trial->has_table && lane < wave_threads(original, wave->index); lane++)
        wave->vector[0][lane] = wave->index * job->target.wave_size + lane;
}

static void start_group(void *context, const uint32_t group[3], uint8_t *lds, size_t size)
{
    const Trial *trial = context;
    const Launch *original = trial->footprint->launch;
    uint64_t number = group_number(&trial->launch, group);
    const uint32_t *extent = original->groups;
    uint32_t own[] = {number % extent[0], number / extent[0] % extent[1],
                      number / extent[0] / extent[1]};
    if (original->presets.start_group)
        original->presets.start_group(original->presets.context, own, lds, size);
}

static void flatten(const Launch *original, ForeignJob *job)
{
    memcpy(job->threads, (uint32_t[]){group_threads(original), 1, 1}, sizeof job->threads);
    memcpy(job->groups, (uint32_t[]){launch_group_count(original), 1, 1}, sizeof job->groups);
    memcpy(job->group_ids, (bool[3]){job->groups[0] > 1}, sizeof job->group_ids);
}

static bool add_harness(Trial *trial, Error *error)
{
    Launch *launch = &trial->launch;
    if (trial->has_table && trial->job.stage == STAGE_COMPUTE)
        flatten(trial->footprint->launch, &trial->job);
    if (trial->has_table && !(trial_plan_table(trial, error) && trial_fill_table(trial, error)))
        return false;
    if (!trial_write_harness(trial, error))
        return false;
    launch->program = trial->program;
    launch->stage = trial->job.stage;
    launch->entry.id_vgprs = 0;
    memcpy(launch->threads, trial->job.threads, sizeof launch->threads);
    memcpy(launch->groups, trial->job.groups, sizeof launch->groups);
    return launch_add_code(launch, error);
}

static bool make_start(Trial *trial, Error *error)
{
    Launch *launch = &trial->launch;
    launch_copy(launch, trial->footprint->launch);
    launch->presets = (Presets){start_group, start_wave, trial, VECTOR_COUNT};
    if (trial->job.stage == STAGE_PIXEL)
        stage_words_set(&launch->entry.words, STAGE_PS_INPUT_ENA, trial->job.ps_input_ena);
    if ((trial->has_harness && !add_harness(trial, error)) ||
        !(trial->start = machine_create(launch, error)))
        return false;
    VEC_EACH (edit, &trial->footprint->start->edits) {
        Edit copy = {.at = edit->at};
        VEC_APPEND(&copy.bytes, edit->bytes.items, edit->bytes.count);
        machine_edit(trial->start, copy);
    }
    return true;
}

// ---- The job.

static void add_region(Trial *trial, uint64_t address, uint64_t end)
{
    if (address < end)
        memory_read(trial->start->memory, address,
                    foreign_job_add_memory(&trial->job, address, end - address), end - address);
}

// What lies round the code in its file is memory like any other, and so is a fetch shader.
static void add_code_and_memory(Trial *trial)
{
    const Program *program = trial->launch.program;
    ForeignJob *job = &trial->job;
    job->code_address = program_address(program, program->entry);
    VEC_APPEND(&job->code, program->image.items + program->code_start + program->entry,
               (program->fetch_pc ?: program->code_size) - program->entry);
    VEC_EACH (buffer, &trial->launch.buffers) {
        uint64_t start = buffer->address & ADDRESS_MASK, end = start + buffer->size;
        bool is_code = buffer->kind == BUFFER_CODE && buffer->address == program->address;
        add_region(trial, start, is_code ? job->code_address : end);
        if (is_code)
            add_region(trial, job->code_address + job->code.count, end);
    }
}

// ---- The module.

static void take_reply(const TranslatorReply *reply, Module *module)
{
    ModuleInputs given = {.push = reply->push_constants};
    given.buffers.items = reply->elements.items;
    given.buffers.count = reply->elements.count;
    given.images.items = reply->images.items;
    given.images.count = reply->images.count;
    module_inputs_copy(&module->inputs, &given);
    VEC_APPEND(&module->stage.inputs, reply->stage.inputs.items, reply->stage.inputs.count);
    VEC_APPEND(&module->stage.outputs, reply->stage.outputs.items, reply->stage.outputs.count);
    module->emulator = reply->layout;
    module->subgroup_size = MIN(reply->subgroup_size, SPIRV_MOST_LANES);
    module->hides_gds = !reply->layout;
    VEC_EACH (element, &reply->elements) {
        module->hides_gds &= !element->is_gds;
        VEC_EACH (window, &element->windows)
            module->hides_gds &= !window->is_gds;
    }
}

bool translate_job(const Translator *translator, const ForeignJob *job, ForeignModule *translated,
                   Module **module, Error *error)
{
    *module = NULL;
    if (!foreign_translate(translator, job, translated, error))
        return false;
    if (translated->outcome != FOREIGN_TRANSLATED)
        return true;
    Error why;
    *module = module_from_words(&translated->words, "main", &why);
    if (!*module)
        return set_outcome(translated, FOREIGN_INVALID_MODULE, "%s", why.message);
    take_reply(&translated->reply, *module);
    return true;
}

bool trial_translate(Trial *trial, const Translator *translator, const Footprint *footprint,
                     TrialPlan plan, Error *error)
{
    *trial = (Trial){footprint, .plan = plan};
    if (!trial_plan_entry(trial, error) || !make_start(trial, error))
        return false;
    add_code_and_memory(trial);
    return translate_job(translator, &trial->job, &trial->translated, &trial->module, error);
}

// With no layout to blame, what is left unbound is the reply's fault.
bool trial_compare(Trial *trial, Error *error)
{
    Module *module = trial->module;
    if (!module->emulator && !module_inputs_check(&module->inputs, &module->interface, error))
        return set_outcome(&trial->translated, FOREIGN_INVALID_MODULE,
                           "its reply doesn't bind all that the module uses: %.*s",
                           (int)strcspn(error->message, ",;"), error->message);
    if (!pair_open(&trial->pair, module, trial->launch.program, trial->job.stage, error))
        return error->kind == ERROR_INPUT &&
               set_outcome(&trial->translated, FOREIGN_INVALID_MODULE, "%s", error->message);
    // Stand-ins may make a loop endless.
    enum { SLACK_STEPS = 1 << 20 };
    if (trial->plan.stands_in)
        trial->pair.step_limit = 8 * trial->footprint->end->step + SLACK_STEPS;
    return pair_check_given(&trial->pair, trial->start, error);
}

int64_t trial_old_pc(const Trial *trial, int64_t pc)
{
    return trial->has_harness ? (int64_t)(uintptr_t)map_get(&trial->old_pcs, pc) - 1 : pc;
}

void trial_free(Trial *trial)
{
    pair_free(&trial->pair);
    module_free(trial->module);
    foreign_module_free(&trial->translated);
    machine_free(trial->start);
    launch_free(&trial->launch);
    program_free(trial->program);
    map_free(&trial->old_pcs, NULL);
    map_free(&trial->new_pcs, NULL);
    VEC_FREE(&trial->set);
    VEC_FREE(&trial->watched);
    VEC_FREE(&trial->stand_ins);
    foreign_job_free(&trial->job);
    *trial = (Trial){0};
}
