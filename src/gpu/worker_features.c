// What each SPIR-V capability and extension needs of a device. All of these that a device has are
// turned on when it's opened, and each module is checked against them.
#include <spirv/unified1/spirv.h>
#include <stdio.h>

#include "base/bits.h"
#include "worker.h"

typedef struct {
    SpvCapability capability; // any one of its rows allows it
    const char *capability_name, *name;
    size_t offset; // of a VkBool32 or of flags in Abilities
    uint32_t bit;  // 0 for what every device has
} Feature;

#define ROW(capability, name, field, bit)                                                          \
    {                                                                                              \
        SpvCapability##capability, #capability, name, offsetof(Abilities, field), bit              \
    }
#define NEEDS(capability, group, field) ROW(capability, #field, group.field, VK_TRUE)
#define CORE(capability, field) NEEDS(capability, core.features, field)
#define SUBGROUP(capability, bit)                                                                  \
    ROW(GroupNonUniform##capability, "VK_SUBGROUP_FEATURE_" #bit "_BIT",                           \
        p11.subgroupSupportedOperations, VK_SUBGROUP_FEATURE_##bit##_BIT)
#define FLOAT_CONTROL(capability, name)                                                            \
    NEEDS(capability, p12, name##Float32), NEEDS(capability, p12, name##Float64),                  \
        NEEDS(capability, p12, name##Float16)
#define ALWAYS(capability) ROW(capability, "", core, 0)
#define WANTED(group, field) NEEDS(Max, group, field) // which no capability announces

static const Feature features[] = {
    ALWAYS(Matrix),
    ALWAYS(Shader),
    ALWAYS(Sampled1D),
    ALWAYS(Image1D),
    ALWAYS(SampledBuffer),
    ALWAYS(ImageBuffer),
    ALWAYS(ImageQuery),
    ALWAYS(DerivativeControl),
    ALWAYS(StorageImageExtendedFormats),
    ALWAYS(DeviceGroup),
    ALWAYS(ShaderNonUniform),
    ALWAYS(Groups), // this and the next five come with an extension, which is checked
    ALWAYS(SubgroupBallotKHR),
    ALWAYS(SubgroupVoteKHR),
    ALWAYS(ImageReadWriteLodAMD),
    ALWAYS(ImageGatherBiasLodAMD),
    ALWAYS(StencilExportEXT),
    CORE(Geometry, geometryShader),
    CORE(GeometryPointSize, shaderTessellationAndGeometryPointSize),
    CORE(ClipDistance, shaderClipDistance),
    CORE(CullDistance, shaderCullDistance),
    CORE(SampleRateShading, sampleRateShading),
    CORE(InterpolationFunction, sampleRateShading),
    NEEDS(DrawParameters, v11, shaderDrawParameters),
    NEEDS(ShaderLayer, v12, shaderOutputLayer),
    NEEDS(ShaderViewportIndex, v12, shaderOutputViewportIndex),
    NEEDS(FragmentBarycentricKHR, barycentrics, fragmentShaderBarycentric),
    CORE(Float64, shaderFloat64),
    CORE(Int64, shaderInt64),
    CORE(Int16, shaderInt16),
    CORE(ImageGatherExtended, shaderImageGatherExtended),
    CORE(ImageCubeArray, imageCubeArray),
    CORE(SampledCubeArray, imageCubeArray),
    CORE(MinLod, shaderResourceMinLod),
    CORE(StorageImageReadWithoutFormat, shaderStorageImageReadWithoutFormat),
    CORE(StorageImageWriteWithoutFormat, shaderStorageImageWriteWithoutFormat),
    CORE(UniformBufferArrayDynamicIndexing, shaderUniformBufferArrayDynamicIndexing),
    CORE(StorageBufferArrayDynamicIndexing, shaderStorageBufferArrayDynamicIndexing),
    CORE(SampledImageArrayDynamicIndexing, shaderSampledImageArrayDynamicIndexing),
    CORE(StorageImageArrayDynamicIndexing, shaderStorageImageArrayDynamicIndexing),
    NEEDS(StorageBuffer16BitAccess, v11, storageBuffer16BitAccess),
    NEEDS(UniformAndStorageBuffer16BitAccess, v11, uniformAndStorageBuffer16BitAccess),
    NEEDS(StoragePushConstant16, v11, storagePushConstant16),
    NEEDS(VariablePointersStorageBuffer, v11, variablePointersStorageBuffer),
    NEEDS(VariablePointers, v11, variablePointers),
    NEEDS(StorageBuffer8BitAccess, v12, storageBuffer8BitAccess),
    NEEDS(UniformAndStorageBuffer8BitAccess, v12, uniformAndStorageBuffer8BitAccess),
    NEEDS(StoragePushConstant8, v12, storagePushConstant8),
    NEEDS(Int64Atomics, v12, shaderBufferInt64Atomics),
    NEEDS(Int64Atomics, v12, shaderSharedInt64Atomics),
    NEEDS(Float16, v12, shaderFloat16),
    NEEDS(Int8, v12, shaderInt8),
    NEEDS(RuntimeDescriptorArray, v12, runtimeDescriptorArray),
    NEEDS(UniformBufferArrayNonUniformIndexing, v12, shaderUniformBufferArrayNonUniformIndexing),
    NEEDS(StorageBufferArrayNonUniformIndexing, v12, shaderStorageBufferArrayNonUniformIndexing),
    NEEDS(SampledImageArrayNonUniformIndexing, v12, shaderSampledImageArrayNonUniformIndexing),
    NEEDS(PhysicalStorageBufferAddresses, v12, bufferDeviceAddress),
    NEEDS(VulkanMemoryModel, v12, vulkanMemoryModel),
    NEEDS(VulkanMemoryModelDeviceScope, v12, vulkanMemoryModelDeviceScope),
    NEEDS(DemoteToHelperInvocation, v13, shaderDemoteToHelperInvocation),
    NEEDS(DotProduct, v13, shaderIntegerDotProduct),
    NEEDS(DotProductInputAll, v13, shaderIntegerDotProduct),
    NEEDS(DotProductInput4x8Bit, v13, shaderIntegerDotProduct),
    NEEDS(DotProductInput4x8BitPacked, v13, shaderIntegerDotProduct),
    NEEDS(WorkgroupMemoryExplicitLayoutKHR, explicit_layout, workgroupMemoryExplicitLayout),
    NEEDS(WorkgroupMemoryExplicitLayout8BitAccessKHR, explicit_layout,
          workgroupMemoryExplicitLayout8BitAccess),
    NEEDS(WorkgroupMemoryExplicitLayout16BitAccessKHR, explicit_layout,
          workgroupMemoryExplicitLayout16BitAccess),
    NEEDS(AtomicFloat32AddEXT, float_atomics, shaderBufferFloat32AtomicAdd),
    NEEDS(AtomicFloat32AddEXT, float_atomics, shaderSharedFloat32AtomicAdd),
    NEEDS(AtomicFloat64AddEXT, float_atomics, shaderBufferFloat64AtomicAdd),
    NEEDS(AtomicFloat32MinMaxEXT, float_atomics2, shaderBufferFloat32AtomicMinMax),
    NEEDS(AtomicFloat32MinMaxEXT, float_atomics2, shaderSharedFloat32AtomicMinMax),
    NEEDS(ShaderClockKHR, clock, shaderSubgroupClock),
    NEEDS(ShaderClockKHR, clock, shaderDeviceClock),
    SUBGROUP(, BASIC),
    SUBGROUP(Vote, VOTE),
    SUBGROUP(Arithmetic, ARITHMETIC),
    SUBGROUP(Ballot, BALLOT),
    SUBGROUP(Shuffle, SHUFFLE),
    SUBGROUP(ShuffleRelative, SHUFFLE_RELATIVE),
    SUBGROUP(Clustered, CLUSTERED),
    SUBGROUP(Quad, QUAD),
    FLOAT_CONTROL(DenormPreserve, shaderDenormPreserve),
    FLOAT_CONTROL(DenormFlushToZero, shaderDenormFlushToZero),
    FLOAT_CONTROL(SignedZeroInfNanPreserve, shaderSignedZeroInfNanPreserve),
    FLOAT_CONTROL(RoundingModeRTE, shaderRoundingModeRTE),
    FLOAT_CONTROL(RoundingModeRTZ, shaderRoundingModeRTZ),
    WANTED(core.features, robustBufferAccess), // no module reaches past its own buffers
    WANTED(core.features, textureCompressionBC),
    WANTED(core.features, fragmentStoresAndAtomics),
    WANTED(core.features, vertexPipelineStoresAndAtomics),
    WANTED(core.features, independentBlend),
    WANTED(core.features, depthClamp),
    WANTED(v13, dynamicRendering),
    WANTED(v13, robustImageAccess),
    WANTED(v12, samplerMirrorClampToEdge),
    WANTED(v12, scalarBlockLayout),
    WANTED(v12, uniformBufferStandardLayout),
    WANTED(v12, shaderSubgroupExtendedTypes),
    WANTED(v12, subgroupBroadcastDynamicId),
    WANTED(v13, subgroupSizeControl),
    WANTED(v13, computeFullSubgroups),
    WANTED(v13, shaderZeroInitializeWorkgroupMemory),
    WANTED(v13, maintenance4),
    WANTED(borders, customBorderColors),
    WANTED(borders, customBorderColorWithoutFormat),
    WANTED(robustness, robustBufferAccess2),
    WANTED(explicit_layout, workgroupMemoryExplicitLayoutScalarBlockLayout),
    WANTED(float_atomics, shaderBufferFloat32Atomics),
    WANTED(float_atomics, shaderSharedFloat32Atomics),
};

#define GROUP(field, type) offsetof(Abilities, field), VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type

// The structs that hang from `core` or `properties`, where a device has the version or extension.
static const struct {
    size_t offset;
    VkStructureType type;
    uint32_t version;
    const char *extension;
} groups[] = {
    {GROUP(v11, VULKAN_1_1_FEATURES), VK_API_VERSION_1_2, NULL},
    {GROUP(v12, VULKAN_1_2_FEATURES), VK_API_VERSION_1_2, NULL},
    {GROUP(v13, VULKAN_1_3_FEATURES), VK_API_VERSION_1_3, NULL},
    {GROUP(robustness, ROBUSTNESS_2_FEATURES_EXT), 0, "VK_EXT_robustness2"},
    {GROUP(explicit_layout, WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR), 0,
     "VK_KHR_workgroup_memory_explicit_layout"},
    {GROUP(float_atomics, SHADER_ATOMIC_FLOAT_FEATURES_EXT), 0, "VK_EXT_shader_atomic_float"},
    {GROUP(float_atomics2, SHADER_ATOMIC_FLOAT_2_FEATURES_EXT), 0, "VK_EXT_shader_atomic_float2"},
    {GROUP(clock, SHADER_CLOCK_FEATURES_KHR), 0, "VK_KHR_shader_clock"},
    {GROUP(borders, CUSTOM_BORDER_COLOR_FEATURES_EXT), 0, "VK_EXT_custom_border_color"},
    {GROUP(barycentrics, FRAGMENT_SHADER_BARYCENTRIC_FEATURES_KHR), 0,
     "VK_KHR_fragment_shader_barycentric"},
    {GROUP(p11, VULKAN_1_1_PROPERTIES), VK_API_VERSION_1_2, NULL},
    {GROUP(p12, VULKAN_1_2_PROPERTIES), VK_API_VERSION_1_2, NULL},
    {GROUP(p13, VULKAN_1_3_PROPERTIES), VK_API_VERSION_1_3, NULL},
    {GROUP(border_limits, CUSTOM_BORDER_COLOR_PROPERTIES_EXT), 0, "VK_EXT_custom_border_color"},
    {GROUP(host_memory, EXTERNAL_MEMORY_HOST_PROPERTIES_EXT), 0, "VK_EXT_external_memory_host"},
};

#define SINCE(minor, name)                                                                         \
    {                                                                                              \
        "SPV_" name, NULL, VK_API_VERSION_1_##minor                                                \
    }
#define UNDER(name, vulkan)                                                                        \
    {                                                                                              \
        "SPV_" name, "VK_" vulkan, UINT32_MAX                                                      \
    }
#define ALIKE(name) UNDER(name, name)

// From Vulkan's SPIR-V environment. Either the device's extension or its version will do.
static const struct {
    const char *spirv, *vulkan;
    uint32_t version;
} extensions[] = {
    SINCE(2, "KHR_variable_pointers"),
    SINCE(2, "KHR_shader_draw_parameters"),
    SINCE(2, "KHR_8bit_storage"),
    SINCE(2, "KHR_16bit_storage"),
    SINCE(2, "KHR_float_controls"),
    SINCE(2, "KHR_storage_buffer_storage_class"),
    SINCE(2, "KHR_multiview"),
    SINCE(2, "KHR_device_group"),
    SINCE(2, "KHR_vulkan_memory_model"),
    SINCE(2, "KHR_physical_storage_buffer"),
    SINCE(2, "KHR_no_integer_wrap_decoration"),
    SINCE(2, "EXT_physical_storage_buffer"),
    SINCE(2, "EXT_descriptor_indexing"),
    SINCE(2, "EXT_shader_viewport_index_layer"),
    SINCE(3, "KHR_terminate_invocation"),
    SINCE(3, "KHR_integer_dot_product"),
    SINCE(3, "EXT_demote_to_helper_invocation"),
    {"SPV_KHR_non_semantic_info", "VK_KHR_shader_non_semantic_info", VK_API_VERSION_1_3},
    ALIKE("KHR_shader_clock"),
    ALIKE("KHR_workgroup_memory_explicit_layout"),
    ALIKE("KHR_fragment_shader_barycentric"),
    ALIKE("AMD_gcn_shader"),
    ALIKE("AMD_shader_ballot"),
    ALIKE("AMD_shader_trinary_minmax"),
    ALIKE("AMD_shader_explicit_vertex_parameter"),
    ALIKE("AMD_shader_image_load_store_lod"),
    ALIKE("AMD_texture_gather_bias_lod"),
    ALIKE("AMD_gpu_shader_half_float"),
    ALIKE("AMD_gpu_shader_int16"),
    ALIKE("EXT_shader_stencil_export"),
    ALIKE("GOOGLE_decorate_string"),
    ALIKE("GOOGLE_hlsl_functionality1"),
    ALIKE("GOOGLE_user_type"),
    UNDER("KHR_shader_ballot", "EXT_shader_subgroup_ballot"),
    UNDER("KHR_subgroup_vote", "EXT_shader_subgroup_vote"),
    UNDER("EXT_shader_atomic_float_add", "EXT_shader_atomic_float"),
    UNDER("EXT_shader_atomic_float_min_max", "EXT_shader_atomic_float2"),
};

static const Abilities no_abilities = {
    .core.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
    .properties.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
};

static void chain(Abilities *abilities, size_t group)
{
    bool is_feature = groups[group].offset < offsetof(Abilities, properties);
    void **head = is_feature ? &abilities->core.pNext : &abilities->properties.pNext;
    uint8_t *member = (uint8_t *)abilities + groups[group].offset;
    memcpy(member, &(VkBaseOutStructure){groups[group].type, *head}, sizeof(VkBaseOutStructure));
    *head = member;
}

static uint32_t field(const Abilities *abilities, size_t offset)
{
    uint32_t value;
    memcpy(&value, (const uint8_t *)abilities + offset, sizeof value);
    return value;
}

static bool has_extension(const Abilities *has, const char *name)
{
    for (unsigned i = 0; i < has->extension_count; i++)
        if (strcmp(has->extensions[i], name) == 0)
            return true;
    return false;
}

// Turns an extension on, if it's among those offered.
static bool take_extension(Abilities *has, const char *name, const VkExtensionProperties *offered,
                           uint32_t count)
{
    if (has_extension(has, name))
        return true;
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(offered[i].extensionName, name) == 0) {
            has->extensions[has->extension_count++] = name;
            return true;
        }
    return false;
}

void abilities_query(Abilities *has, VkPhysicalDevice physical)
{
    *has = no_abilities;
    vkGetPhysicalDeviceProperties(physical, &has->properties.properties);
    uint32_t version = has->properties.properties.apiVersion, count = 0;
    if (version < VK_API_VERSION_1_2)
        return;
    CHECKED(vkEnumerateDeviceExtensionProperties, physical, NULL, &count, NULL);
    VkExtensionProperties *offered = alloc_zeroed(count + 1, sizeof *offered);
    CHECKED(vkEnumerateDeviceExtensionProperties, physical, NULL, &count, offered);

    for (size_t group = 0; group < COUNT_OF(groups); group++) {
        const char *extension = groups[group].extension;
        if (extension ? take_extension(has, extension, offered, count)
                      : version >= groups[group].version)
            chain(has, group);
    }
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (extensions[i].vulkan && version < extensions[i].version)
            take_extension(has, extensions[i].vulkan, offered, count);
    // A guest's depths may lie outside 0 to 1.
    take_extension(has, "VK_EXT_depth_range_unrestricted", offered, count);
    free(offered);
    vkGetPhysicalDeviceFeatures2(physical, &has->core);
    vkGetPhysicalDeviceProperties2(physical, &has->properties);
    // Turned on alone, it would forbid the device scope of our atomics.
    has->v12.vulkanMemoryModel &= has->v12.vulkanMemoryModelDeviceScope;
}

void abilities_enable(Abilities *enabled, const Abilities *has)
{
    *enabled = no_abilities;
    for (size_t group = 0; group < COUNT_OF(groups); group++)
        if (field(has, groups[group].offset)) // it has a type, so it was chained
            chain(enabled, group);
    for (const Feature *feature = features; feature < features + COUNT_OF(features); feature++)
        memcpy((uint8_t *)enabled + feature->offset, (const uint8_t *)has + feature->offset,
               sizeof(VkBool32));
}

void abilities_name_features(const Abilities *has, char *names, size_t size)
{
    size_t length = 0;
    for (const Feature *feature = features; feature < features + COUNT_OF(features); feature++) {
        bool is_feature = feature->bit && feature->offset < offsetof(Abilities, properties);
        bool repeats = feature > features && feature[-1].offset == feature->offset;
        if (is_feature && !repeats && field(has, feature->offset) && length < size)
            length +=
                snprintf(names + length, size - length, "%s%s", length ? " " : "", feature->name);
    }
}

static void check_capability(const Abilities *has, SpvCapability capability)
{
    const Feature *missing = NULL;
    for (const Feature *feature = features; feature < features + COUNT_OF(features); feature++) {
        if (feature->capability != capability)
            continue;
        if ((field(has, feature->offset) & feature->bit) == feature->bit)
            return;
        missing = missing ? missing : feature;
    }
    if (missing)
        worker_fail(ERROR_DEVICE, "%s lacks %s, which the module's capability %s needs",
                    has->properties.properties.deviceName, missing->name, missing->capability_name);
    worker_fail(ERROR_DEVICE, "the module declares capability %u, which wavestep doesn't enable",
                capability);
}

static void check_extension(const Abilities *has, const char *name)
{
    const char *device = has->properties.properties.deviceName;
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if (strcmp(extensions[i].spirv, name) != 0)
            continue;
        if (has->properties.properties.apiVersion >= extensions[i].version ||
            (extensions[i].vulkan && has_extension(has, extensions[i].vulkan)))
            return;
        worker_fail(ERROR_DEVICE, "%s lacks %s, which the module's extension %s needs", device,
                    extensions[i].vulkan ? extensions[i].vulkan : "Vulkan 1.3", name);
    }
    Text printable = {0};
    text_add_printable(&printable, name);
    worker_fail(ERROR_DEVICE, "the module declares the extension %s, which wavestep doesn't enable",
                text_string(&printable));
}

void abilities_check_module(const Abilities *has, const SpirvModule *module)
{
    enum { SPIRV_1_5 = 0x10500 };
    const VkPhysicalDeviceProperties *properties = &has->properties.properties;
    if (module->version > SPIRV_1_5 && properties->apiVersion < VK_API_VERSION_1_3)
        worker_fail(ERROR_DEVICE, "%s lacks Vulkan 1.3, which a SPIR-V 1.6 module needs",
                    properties->deviceName);
    VEC_EACH (capability, &module->capabilities)
        check_capability(has, *capability);
    VEC_EACH (extension, &module->extensions)
        check_extension(has, *extension);
}
