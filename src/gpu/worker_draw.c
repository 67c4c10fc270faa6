// The worker's graphics pipelines. Each is made for one draw, and destroyed after it.
#include "base/bits.h"
#include "worker.h"

enum { QUAD_SIDE = 2, VIEWPORT_SIDE = 4 };

typedef struct {
    VkPipelineShaderStageCreateInfo infos[DRAW_STAGES];
    VkSpecializationInfo specializations[DRAW_STAGES];
    uint32_t count;
} DrawStages;

typedef struct {
    VkRenderingAttachmentInfo colours[MOST_TARGETS], depth;
    VkFormat formats[MOST_TARGETS];
    uint32_t count;
} DrawTargets;

static bool has_fragments(const Draw *draw)
{
    return draw->stages[DRAW_FRAGMENT].word_count;
}

static void check_draw(const Worker *worker, const Draw *draw)
{
    const VkPhysicalDeviceFeatures *core = &worker->has.core.features;
    const char *user = "a vertex or fragment module";
    worker_require(worker, worker->draws, "a graphics queue", user);
    worker_require(worker, worker->has.v13.dynamicRendering, "dynamicRendering", user);
    worker_require(worker, core->independentBlend, "independentBlend", user);
    worker_require(worker, core->fragmentStoresAndAtomics, "fragmentStoresAndAtomics", user);
    worker_require(worker, core->vertexPipelineStoresAndAtomics, "vertexPipelineStoresAndAtomics",
                   user);
    worker_require(worker, core->depthClamp || !draw->depth, "depthClamp", user);
    for (uint32_t i = 0; i < draw->attribute_count; i++)
        CHECK_LIMIT(worker, draw->attributes[i].location + UINT64_C(1), maxVertexInputAttributes);
    for (uint32_t i = 0; i < MOST_TARGETS; i++)
        CHECK_LIMIT(worker, draw->targets[i] ? i + 1 : 0, maxColorAttachments);
}

static void check_stage(const Worker *worker, VkShaderStageFlagBits stage, Demands demands)
{
    const VkPhysicalDeviceVulkan11Properties *subgroups = &worker->has.p11;
    const char *user = "the module's use of subgroups";
    worker_require(worker, !demands.uses_subgroups || subgroups->subgroupSupportedStages & stage,
                   "subgroups in this stage", user);
    if (stage == VK_SHADER_STAGE_FRAGMENT_BIT) {
        CHECK_LIMIT(worker, demands.input_components, maxFragmentInputComponents);
    } else if (stage == VK_SHADER_STAGE_GEOMETRY_BIT) {
        CHECK_LIMIT(worker, demands.input_components, maxGeometryInputComponents);
    } else {
        CHECK_LIMIT(worker, demands.output_components, maxVertexOutputComponents);
        worker_require(worker, !demands.uses_quads || subgroups->subgroupQuadOperationsInAllStages,
                       "subgroupQuadOperationsInAllStages", user);
    }
}

static void create_stages(const Worker *worker, const Draw *draw, DrawStages *stages)
{
    static const VkShaderStageFlagBits bits[] = {
        VK_SHADER_STAGE_VERTEX_BIT, VK_SHADER_STAGE_GEOMETRY_BIT, VK_SHADER_STAGE_FRAGMENT_BIT};
    for (unsigned i = 0; i < DRAW_STAGES; i++) {
        const Shader *shader = &draw->stages[i];
        if (!shader->word_count)
            continue;
        check_stage(worker, bits[i], worker_check_shader(worker, shader));
        stages->specializations[stages->count] = specialization_of(shader);
        stages->infos[stages->count] = (VkPipelineShaderStageCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = bits[i],
            .module = worker_make_module(worker, shader), .pName = shader->entry,
            .pSpecializationInfo = &stages->specializations[stages->count]};
        stages->count++;
    }
}

static VkRenderingAttachmentInfo attachment_of(const Worker *worker, DeviceObject image)
{
    return (VkRenderingAttachmentInfo){VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                       .imageView =
                                           image ? worker_object(worker, image)->view : NULL,
                                       .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
}

static DrawTargets targets_of(const Worker *worker, const Draw *draw)
{
    DrawTargets targets = {.depth = attachment_of(worker, draw->depth)};
    for (uint32_t i = 0; i < MOST_TARGETS; i++) {
        targets.colours[i] = attachment_of(worker, draw->targets[i]);
        if (draw->targets[i]) {
            targets.formats[i] = worker_object(worker, draw->targets[i])->shape.format;
            targets.count = i + 1;
        }
    }
    return targets;
}

#define STATE(Type, TYPE, ...)                                                                     \
    &(VkPipeline##Type##StateCreateInfo)                                                           \
    {                                                                                              \
        .sType = VK_STRUCTURE_TYPE_PIPELINE_##TYPE##_STATE_CREATE_INFO, __VA_ARGS__                \
    }

static VkPipeline create_pipeline(const Worker *worker, const Draw *draw, const DrawStages *stages,
                                  const DrawTargets *targets, VkPipelineLayout layout)
{
    static const VkDynamicState dynamic[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR,
                                             VK_DYNAMIC_STATE_FRONT_FACE};
    static const VkVertexInputBindingDescription same_for_all = {.stride = 0};
    VkPipelineColorBlendAttachmentState blends[MOST_TARGETS];
    for (unsigned i = 0; i < MOST_TARGETS; i++)
        blends[i] =
            (VkPipelineColorBlendAttachmentState){.colorWriteMask = draw->targets[i] ? 0xF : 0};
    VkPipelineRenderingCreateInfo rendering = {
        VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, .colorAttachmentCount = targets->count,
        .pColorAttachmentFormats = targets->formats,
        .depthAttachmentFormat = draw->depth ? VK_FORMAT_D32_SFLOAT : VK_FORMAT_UNDEFINED};
    VkGraphicsPipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        &rendering,
        .stageCount = stages->count,
        .pStages = stages->infos,
        .pVertexInputState = STATE(VertexInput, VERTEX_INPUT,
                                   .vertexBindingDescriptionCount = draw->attribute_count > 0,
                                   .pVertexBindingDescriptions = &same_for_all,
                                   .vertexAttributeDescriptionCount = draw->attribute_count,
                                   .pVertexAttributeDescriptions = draw->attributes),
        .pInputAssemblyState =
            STATE(InputAssembly, INPUT_ASSEMBLY,
                  .topology = has_fragments(draw) ? VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST
                                                  : VK_PRIMITIVE_TOPOLOGY_POINT_LIST),
        .pViewportState = STATE(Viewport, VIEWPORT, .viewportCount = 1, .scissorCount = 1),
        .pRasterizationState =
            STATE(Rasterization, RASTERIZATION, .depthClampEnable = draw->depth != 0,
                  .rasterizerDiscardEnable = !has_fragments(draw), .lineWidth = 1),
        .pMultisampleState = STATE(Multisample, MULTISAMPLE, .rasterizationSamples = 1),
        .pDepthStencilState =
            STATE(DepthStencil, DEPTH_STENCIL, .depthTestEnable = draw->depth != 0,
                  .depthWriteEnable = draw->depth != 0, .depthCompareOp = VK_COMPARE_OP_ALWAYS),
        .pColorBlendState = STATE(ColorBlend, COLOR_BLEND, .attachmentCount = targets->count,
                                  .pAttachments = blends),
        .pDynamicState = STATE(Dynamic, DYNAMIC, .dynamicStateCount = COUNT_OF(dynamic),
                               .pDynamicStates = dynamic),
        .layout = layout,
    };
    VkPipeline pipeline;
    CHECKED(vkCreateGraphicsPipelines, worker->device, NULL, 1, &info, NULL, &pipeline);
    return pipeline;
}

static void record_call(Worker *worker, const Draw *draw, const DrawTargets *targets,
                        uint32_t index)
{
    const DrawCall *call = &draw->calls[index];
    uint32_t x = has_fragments(draw) ? QUAD_SIDE * index : 0;
    VkRect2D quad = {{(int32_t)x, 0}, {QUAD_SIDE, QUAD_SIDE}};
    VkRenderingInfo rendering = {VK_STRUCTURE_TYPE_RENDERING_INFO,
                                 .renderArea.extent = {x + QUAD_SIDE, QUAD_SIDE},
                                 .layerCount = 1,
                                 .colorAttachmentCount = targets->count,
                                 .pColorAttachments = targets->colours,
                                 .pDepthAttachment = draw->depth ? &targets->depth : NULL};
    VkCommandBuffer commands = worker_next_command(worker);
    vkCmdBeginRendering(commands, &rendering);
    vkCmdSetViewport(commands, 0, 1,
                     &(VkViewport){(float)x, 0, VIEWPORT_SIDE, VIEWPORT_SIDE, 0, 1});
    vkCmdSetScissor(commands, 0, 1, &quad);
    vkCmdSetFrontFace(commands,
                      call->faces_back ? VK_FRONT_FACE_COUNTER_CLOCKWISE : VK_FRONT_FACE_CLOCKWISE);
    if (draw->attribute_count)
        vkCmdBindVertexBuffers(commands, 0, 1,
                               &worker_object(worker, draw->attribute_buffer)->buffer,
                               &call->attributes_at);
    vkCmdDraw(commands, has_fragments(draw) ? 3 : 1, 1, call->first_vertex, call->first_instance);
    vkCmdEndRendering(commands);
}

void worker_draw(Worker *worker, const Draw *draw)
{
    DrawStages stages = {0};
    WorkerLayout layout = {.point = VK_PIPELINE_BIND_POINT_GRAPHICS};
    check_draw(worker, draw);
    create_stages(worker, draw, &stages);
    worker_make_layout(worker, &draw->resources, &layout);
    DrawTargets targets = targets_of(worker, draw);
    VkPipeline pipeline = create_pipeline(worker, draw, &stages, &targets, layout.layout);
    worker_bind(worker, pipeline, &layout, &draw->resources);
    for (uint32_t i = 0; i < draw->call_count; i++)
        record_call(worker, draw, &targets, i);
    worker_submit(worker);

    vkDestroyPipeline(worker->device, pipeline, NULL);
    worker_destroy_layout(worker, &layout);
    for (uint32_t i = 0; i < stages.count; i++) {
        vkDestroyShaderModule(worker->device, stages.infos[i].module, NULL);
        specialization_free(&stages.specializations[i]);
    }
}
