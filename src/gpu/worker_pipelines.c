// The worker's pipelines: compiling a module for the layout that its bindings imply, and
// dispatching it, within the device's limits.
#include <pthread.h>

#include "base/bits.h"
#include "worker.h"

enum { POOL_SETS = 256, POOL_DESCRIPTORS = 4096 }; // the last, of each type

// A pipeline is compiled on a thread of its own, which is waited for when it's first needed.
typedef struct {
    pthread_t thread;
    VkDevice device;
    VkComputePipelineCreateInfo info;
    VkSpecializationInfo specialization;
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required;
    VkPipeline pipeline;
    VkResult result;
} Compilation;

typedef struct {
    WorkerLayout layout;
    VkPipeline pipeline;
    Compilation *compilation; // until it has been waited for
} Pipeline;

static const VkDescriptorType descriptor_types[] = {
    VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,         VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
    VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
    VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,          VK_DESCRIPTOR_TYPE_SAMPLER,
};

void worker_make_descriptor_pool(Worker *worker)
{
    VkDescriptorPoolSize sizes[COUNT_OF(descriptor_types)];
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        sizes[i] = (VkDescriptorPoolSize){descriptor_types[i], POOL_DESCRIPTORS};
    VkDescriptorPoolCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = POOL_SETS, .poolSizeCount = COUNT_OF(sizes),
                                       .pPoolSizes = sizes};
    CHECKED(vkCreateDescriptorPool, worker->device, &info, NULL, &worker->descriptors);
}

static size_t count_of_type(const Dispatch *dispatch, VkDescriptorType type)
{
    size_t count = 0;
    for (size_t i = 0; i < dispatch->binding_count; i++)
        count += dispatch->bindings[i].type == type;
    return count;
}

static void check_descriptor_counts(const Worker *worker, const Dispatch *dispatch)
{
    size_t storage = count_of_type(dispatch, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    size_t uniform = count_of_type(dispatch, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER);
    size_t images = count_of_type(dispatch, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER);
    CHECK_LIMIT(worker, storage, maxPerStageDescriptorStorageBuffers);
    CHECK_LIMIT(worker, uniform, maxPerStageDescriptorUniformBuffers);
    CHECK_LIMIT(worker, images + count_of_type(dispatch, VK_DESCRIPTOR_TYPE_SAMPLER),
                maxPerStageDescriptorSamplers);
    CHECK_LIMIT(worker, images + count_of_type(dispatch, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE),
                maxPerStageDescriptorSampledImages);
    CHECK_LIMIT(worker, count_of_type(dispatch, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE),
                maxPerStageDescriptorStorageImages);
    CHECK_LIMIT(worker, dispatch->binding_count, maxPerStageResources);
    worker_check_limit(worker, dispatch->binding_count, POOL_DESCRIPTORS, "descriptor pool");
}

static VkShaderStageFlags stages_of(const WorkerLayout *layout)
{
    return layout->point == VK_PIPELINE_BIND_POINT_COMPUTE ? VK_SHADER_STAGE_COMPUTE_BIT
                                                           : VK_SHADER_STAGE_ALL_GRAPHICS;
}

static VkDescriptorSetLayout create_set_layout(const Worker *worker, const Dispatch *dispatch,
                                               uint32_t set, VkShaderStageFlags stages)
{
    VEC(VkDescriptorSetLayoutBinding) slots = {0};
    for (size_t i = 0; i < dispatch->binding_count; i++) {
        const Binding *binding = &dispatch->bindings[i];
        if (binding->set != set)
            continue;
        size_t slot = 0;
        while (slot < slots.count && slots.items[slot].binding != binding->binding)
            slot++;
        if (slot == slots.count)
            VEC_PUSH(&slots, (VkDescriptorSetLayoutBinding){binding->binding, binding->type, 0,
                                                            stages, NULL});
        uint32_t *count = &slots.items[slot].descriptorCount;
        *count = MAX(*count, binding->element + 1);
    }
    VkDescriptorSetLayoutCreateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                            .bindingCount = slots.count, .pBindings = slots.items};
    VkDescriptorSetLayout layout;
    CHECKED(vkCreateDescriptorSetLayout, worker->device, &info, NULL, &layout);
    VEC_FREE(&slots);
    return layout;
}

void worker_make_layout(const Worker *worker, const Dispatch *dispatch, WorkerLayout *layout)
{
    check_descriptor_counts(worker, dispatch);
    CHECK_LIMIT(worker, dispatch->push_size, maxPushConstantsSize);
    for (size_t i = 0; i < dispatch->binding_count; i++) {
        uint64_t sets = dispatch->bindings[i].set + UINT64_C(1);
        worker_check_limit(worker, sets, MIN(LIMITS(worker)->maxBoundDescriptorSets, MAX_SETS),
                           "maxBoundDescriptorSets");
        layout->set_count = MAX(layout->set_count, sets);
    }
    for (uint32_t set = 0; set < layout->set_count; set++)
        layout->sets[set] = create_set_layout(worker, dispatch, set, stages_of(layout));
    VkPushConstantRange push = {stages_of(layout), 0, dispatch->push_size};
    VkPipelineLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = layout->set_count,
        .pSetLayouts = layout->sets, .pushConstantRangeCount = dispatch->push_size > 0,
        .pPushConstantRanges = &push};
    CHECKED(vkCreatePipelineLayout, worker->device, &info, NULL, &layout->layout);
}

void worker_destroy_layout(const Worker *worker, const WorkerLayout *layout)
{
    vkDestroyPipelineLayout(worker->device, layout->layout, NULL);
    for (uint32_t set = 0; set < layout->set_count; set++)
        vkDestroyDescriptorSetLayout(worker->device, layout->sets[set], NULL);
}

static uint64_t invocations(Demands demands)
{
    return (uint64_t)demands.threads[0] * demands.threads[1] * demands.threads[2];
}

static void check_demands(const Worker *worker, Demands demands)
{
    CHECK_LIMIT(worker, demands.threads[0], maxComputeWorkGroupSize[0]);
    CHECK_LIMIT(worker, demands.threads[1], maxComputeWorkGroupSize[1]);
    CHECK_LIMIT(worker, demands.threads[2], maxComputeWorkGroupSize[2]);
    CHECK_LIMIT(worker, invocations(demands), maxComputeWorkGroupInvocations);
    CHECK_LIMIT(worker, demands.shared_bytes, maxComputeSharedMemorySize);
}

// A group of very many subgroups can't choose their size, and only whole rows can be full.
static void
require_subgroup_size(const Abilities *has, Demands demands, VkPipelineShaderStageCreateInfo *stage,
                      const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *required)
{
    uint32_t size = required->requiredSubgroupSize;
    bool can_choose =
        has->v13.subgroupSizeControl &&
        has->p13.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT &&
        size >= has->p13.minSubgroupSize && size <= has->p13.maxSubgroupSize &&
        invocations(demands) <= (uint64_t)size * has->p13.maxComputeWorkgroupSubgroups;
    if (can_choose)
        stage->pNext = required;
    else if (size != has->p11.subgroupSize)
        worker_fail(ERROR_DEVICE, "%s lacks subgroups of %u invocations; its own have %u",
                    has->properties.properties.deviceName, size, has->p11.subgroupSize);
    if (has->v13.computeFullSubgroups && demands.threads[0] % size == 0)
        stage->flags |= VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
}

VkSpecializationInfo specialization_of(const Shader *shader)
{
    VkSpecializationMapEntry *map = alloc_zeroed(shader->constant_count + 1, sizeof *map);
    for (size_t i = 0; i < shader->constant_count; i++)
        map[i] = (VkSpecializationMapEntry){
            shader->constants[i].id, i * sizeof(SpecConstant) + offsetof(SpecConstant, value),
            shader->constants[i].size};
    size_t size = shader->constant_count * sizeof(SpecConstant);
    return (VkSpecializationInfo){shader->constant_count, map, size,
                                  alloc_copy(shader->constants, size)};
}

void specialization_free(const VkSpecializationInfo *specialization)
{
    free((void *)specialization->pMapEntries);
    free((void *)specialization->pData);
}

VkShaderModule worker_make_module(const Worker *worker, const Shader *shader)
{
    VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = 4 * shader->word_count, .pCode = shader->words};
    VkShaderModule module;
    CHECKED(vkCreateShaderModule, worker->device, &info, NULL, &module);
    return module;
}

static void *compile(void *context)
{
    Compilation *job = context;
    job->result = vkCreateComputePipelines(job->device, NULL, 1, &job->info, NULL, &job->pipeline);
    vkDestroyShaderModule(job->device, job->info.stage.module, NULL);
    free((void *)job->info.stage.pName);
    specialization_free(&job->specialization);
    return NULL;
}

static Pipeline *when_compiled(Pipeline *pipeline)
{
    Compilation *job = pipeline->compilation;
    if (!job)
        return pipeline;
    pthread_join(job->thread, NULL);
    worker_check(job->result, "vkCreateComputePipelines");
    pipeline->pipeline = job->pipeline;
    pipeline->compilation = NULL;
    free(job);
    return pipeline;
}

Demands worker_check_shader(const Worker *worker, const Shader *shader)
{
    Error error;
    SpirvModule *module = spirv_parse(shader->words, shader->word_count, &error);
    if (!module)
        worker_fail(ERROR_FAILED, "%s", error.message);
    abilities_check_module(&worker->has, module);
    Demands demands = demands_of(module, shader);
    worker_check_float_modes(worker, module, demands.function);
    spirv_module_free(module);
    return demands;
}

void worker_compile(Worker *worker, uint64_t key, const Dispatch *dispatch)
{
    const Shader *shader = &dispatch->shader;
    Demands demands = worker_check_shader(worker, shader);
    check_demands(worker, demands);
    Pipeline *pipeline = NEW(Pipeline);
    pipeline->layout.point = VK_PIPELINE_BIND_POINT_COMPUTE;
    worker_make_layout(worker, dispatch, &pipeline->layout);

    Compilation *job = pipeline->compilation = NEW(Compilation);
    *job = (Compilation){
        .device = worker->device,
        .info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                 .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                           .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                           .pName = alloc_string(shader->entry),
                           .pSpecializationInfo = &job->specialization},
                 .layout = pipeline->layout.layout},
        .specialization = specialization_of(shader),
        .required = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
                     .requiredSubgroupSize = shader->subgroup_size},
    };
    if (shader->subgroup_size)
        require_subgroup_size(&worker->has, demands, &job->info.stage, &job->required);
    job->info.stage.module = worker_make_module(worker, shader);
    int code = pthread_create(&job->thread, NULL, compile, job);
    if (code)
        worker_fail(ERROR_FAILED, "can't start a thread to compile on: %s", strerror(code));
    map_put(&worker->pipelines, key, pipeline);
}

void worker_forget_pipelines(Worker *worker)
{
    worker_submit(worker);
    MAP_EACH (entry, &worker->pipelines) {
        const Pipeline *pipeline = when_compiled(entry->value);
        vkDestroyPipeline(worker->device, pipeline->pipeline, NULL);
        worker_destroy_layout(worker, &pipeline->layout);
    }
    map_free(&worker->pipelines, free);
}

static void write_descriptor(const Worker *worker, VkDescriptorSet set, const Binding *binding)
{
    const WorkerObject *object = worker_object(worker, binding->object);
    if (object->buffer &&
        (binding->offset >= object->size || binding->size > object->size - binding->offset))
        worker_fail(ERROR_FAILED, "a binding runs past the end of its buffer");
    uint64_t size = binding->size ? binding->size : object->size - binding->offset;
    if (binding->type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER)
        CHECK_LIMIT(worker, size, maxStorageBufferRange);
    if (binding->type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER)
        CHECK_LIMIT(worker, size, maxUniformBufferRange);
    const WorkerObject *sampler =
        binding->sampler ? worker_object(worker, binding->sampler) : object;
    VkWriteDescriptorSet write = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = set,
        .dstBinding = binding->binding,
        .dstArrayElement = binding->element,
        .descriptorCount = 1,
        .descriptorType = binding->type,
        .pImageInfo =
            &(VkDescriptorImageInfo){sampler->sampler, object->view, VK_IMAGE_LAYOUT_GENERAL},
        .pBufferInfo = &(VkDescriptorBufferInfo){object->buffer, binding->offset, size},
    };
    vkUpdateDescriptorSets(worker->device, 1, &write, 0, NULL);
}

// A full pool is emptied by running the commands that use it.
static void bind_descriptors(Worker *worker, const WorkerLayout *layout, const Dispatch *dispatch)
{
    if (worker->sets_used + layout->set_count > POOL_SETS ||
        worker->descriptors_used + dispatch->binding_count > POOL_DESCRIPTORS)
        worker_submit(worker);
    worker->sets_used += layout->set_count;
    worker->descriptors_used += dispatch->binding_count;

    VkDescriptorSet sets[MAX_SETS];
    VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                        worker->descriptors, layout->set_count, layout->sets};
    CHECKED(vkAllocateDescriptorSets, worker->device, &info, sets);
    for (size_t i = 0; i < dispatch->binding_count; i++)
        write_descriptor(worker, sets[dispatch->bindings[i].set], &dispatch->bindings[i]);
    vkCmdBindDescriptorSets(worker_next_command(worker), layout->point, layout->layout, 0,
                            layout->set_count, sets, 0, NULL);
}

void worker_bind(Worker *worker, VkPipeline pipeline, const WorkerLayout *layout,
                 const Dispatch *dispatch)
{
    if (layout->set_count)
        bind_descriptors(worker, layout, dispatch);
    else
        worker_next_command(worker);
    vkCmdBindPipeline(worker->commands, layout->point, pipeline);
    if (dispatch->push_size)
        vkCmdPushConstants(worker->commands, layout->layout, stages_of(layout), 0,
                           dispatch->push_size, dispatch->push);
}

void worker_dispatch(Worker *worker, uint64_t key, const Dispatch *dispatch)
{
    const Pipeline *pipeline = when_compiled(map_get(&worker->pipelines, key));
    const uint32_t *groups = dispatch->groups;
    CHECK_LIMIT(worker, groups[0], maxComputeWorkGroupCount[0]);
    CHECK_LIMIT(worker, groups[1], maxComputeWorkGroupCount[1]);
    CHECK_LIMIT(worker, groups[2], maxComputeWorkGroupCount[2]);
    worker_bind(worker, pipeline->pipeline, &pipeline->layout, dispatch);
    vkCmdDispatch(worker->commands, groups[0], groups[1], groups[2]);
}
