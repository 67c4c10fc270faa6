// The worker's start: the Vulkan instance, its devices, and opening one of them.
#include <stdio.h>

#include "base/bits.h"
#include "worker.h"

enum { MAX_DEVICES = 64, MAX_QUEUE_FAMILIES = 32 };

static _Noreturn void fail_without_driver(void)
{
    worker_fail(ERROR_DEVICE, "no Vulkan device was found; install your GPU's Vulkan driver, or "
                              "lavapipe, which needs no GPU (on Debian: apt install "
                              "mesa-vulkan-drivers); or add --device interpreter");
}

static VkBool32 fail_validation(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                VkDebugUtilsMessageTypeFlagsEXT types,
                                const VkDebugUtilsMessengerCallbackDataEXT *data, void *context)
{
    (void)severity, (void)types, (void)context;
    worker_fail(ERROR_FAILED, "the validation layer says: %s", data->pMessage);
}

static void create_instance(Worker *worker)
{
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pApplicationName = "wavestep",
                                     .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    VkValidationFeaturesEXT checks = {
        VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, .enabledValidationFeatureCount = 1,
        .pEnabledValidationFeatures = &(VkValidationFeatureEnableEXT){
            VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT}};
    const char *layer = "VK_LAYER_KHRONOS_validation";
    const char *extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    const char *setting = getenv("WAVESTEP_VALIDATE");
    bool validate = setting && *setting && strcmp(setting, "0") != 0;
    if (validate) {
        info.pNext = &checks;
        info.enabledLayerCount = 1;
        info.ppEnabledLayerNames = &layer;
        info.enabledExtensionCount = COUNT_OF(extensions);
        info.ppEnabledExtensionNames = extensions;
    }

    VkResult result = vkCreateInstance(&info, NULL, &worker->instance);
    if (result == VK_ERROR_LAYER_NOT_PRESENT)
        worker_fail(ERROR_DEVICE, "WAVESTEP_VALIDATE needs the Khronos validation layer (on "
                                  "Debian: apt install vulkan-validationlayers)");
    if (result != VK_SUCCESS)
        fail_without_driver();
    if (!validate)
        return;

    VkDebugUtilsMessengerCreateInfoEXT listener = {
        VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = fail_validation};
    PFN_vkCreateDebugUtilsMessengerEXT listen =
        (PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(worker->instance,
                                                                  "vkCreateDebugUtilsMessengerEXT");
    CHECKED(listen, worker->instance, &listener, NULL, &(VkDebugUtilsMessengerEXT){0});
}

static uint32_t physical_devices(const Worker *worker, VkPhysicalDevice devices[MAX_DEVICES])
{
    uint32_t count = MAX_DEVICES;
    if (vkEnumeratePhysicalDevices(worker->instance, &count, devices) < 0 || !count)
        fail_without_driver();
    return count;
}

static uint32_t queue_families(VkPhysicalDevice physical, VkQueueFamilyProperties *families)
{
    uint32_t count = MAX_QUEUE_FAMILIES;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    return count;
}

// -1 if there's none. Only one that also has graphics may draw, or copy to a depth image.
static int compute_family(VkPhysicalDevice physical)
{
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = queue_families(physical, families);
    int best = -1;
    for (uint32_t i = count; i-- > 0;)
        if (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT &&
            (best < 0 || families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT))
            best = i;
    return best;
}

static const char *const kinds[] = {
    [VK_PHYSICAL_DEVICE_TYPE_OTHER] = "other",
    [VK_PHYSICAL_DEVICE_TYPE_CPU] = "software",
    [VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU] = "virtual",
    [VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU] = "integrated",
    [VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU] = "discrete",
};

static const char *what_it_lacks(VkPhysicalDevice physical, const Abilities *has)
{
    if (has->properties.properties.apiVersion < VK_API_VERSION_1_2)
        return "Vulkan 1.2";
    if (compute_family(physical) < 0)
        return "a compute queue";
    return has->core.features.shaderInt64 ? "" : "shaderInt64";
}

static void describe(VkPhysicalDevice physical, DeviceInfo *info)
{
    Abilities has;
    abilities_query(&has, physical);
    const VkPhysicalDeviceProperties *properties = &has.properties.properties;
    *info = (DeviceInfo){
        .vulkan_major = VK_API_VERSION_MAJOR(properties->apiVersion),
        .vulkan_minor = VK_API_VERSION_MINOR(properties->apiVersion),
        .storage_alignment = MAX(properties->limits.minStorageBufferOffsetAlignment,
                                 properties->limits.minUniformBufferOffsetAlignment),
        .has_float64 = has.core.features.shaderFloat64,
        .subgroup_size = has.p11.subgroupSize,
        .shared_bytes = properties->limits.maxComputeSharedMemorySize,
        .subtexel_bits = properties->limits.subTexelPrecisionBits,
        .mipmap_bits = properties->limits.mipmapPrecisionBits,
        .max_storage_bytes = properties->limits.maxStorageBufferRange,
    };
    bool can_choose = has.v13.subgroupSizeControl &&
                      has.p13.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT;
    info->least_subgroup = can_choose ? has.p13.minSubgroupSize : info->subgroup_size;
    info->most_subgroup = can_choose ? has.p13.maxSubgroupSize : info->subgroup_size;
    unsigned kind = properties->deviceType < COUNT_OF(kinds) ? properties->deviceType : 0;
    snprintf(info->name, sizeof info->name, "%s", properties->deviceName);
    snprintf(info->driver, sizeof info->driver, "%.100s %.150s", has.p12.driverName,
             has.p12.driverInfo);
    snprintf(info->kind, sizeof info->kind, "%s", kinds[kind]);
    abilities_name_features(&has, info->features, sizeof info->features);
    snprintf(info->lacks, sizeof info->lacks, "%s", what_it_lacks(physical, &has));
}

void worker_list(Worker *worker)
{
    create_instance(worker);
    VkPhysicalDevice devices[MAX_DEVICES];
    DeviceInfo infos[MAX_DEVICES];
    uint32_t count = physical_devices(worker, devices);
    for (uint32_t i = 0; i < count; i++) {
        describe(devices[i], &infos[i]);
        infos[i].number = i;
    }
    device_mark_default(infos, count);
    VEC_APPEND(&worker->answers, infos, count * sizeof *infos);
}

static void create_device(Worker *worker, uint32_t family)
{
    Abilities enabled;
    abilities_enable(&enabled, &worker->has);
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = family, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               &enabled.core,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = worker->has.extension_count,
                               .ppEnabledExtensionNames = worker->has.extensions};
    VkResult result = vkCreateDevice(worker->physical, &info, NULL, &worker->device);
    if (result != VK_SUCCESS)
        worker_fail(ERROR_DEVICE, "can't open %s (VkResult %d); choose another with --device",
                    worker->has.properties.properties.deviceName, result);
    vkGetDeviceQueue(worker->device, family, 0, &worker->queue);
}

static void create_commands(Worker *worker, uint32_t family)
{
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                    .queueFamilyIndex = family};
    VkCommandBufferAllocateInfo buffer = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandBufferCount = 1};
    CHECKED(vkCreateCommandPool, worker->device, &pool, NULL, &buffer.commandPool);
    CHECKED(vkAllocateCommandBuffers, worker->device, &buffer, &worker->commands);
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    CHECKED(vkCreateFence, worker->device, &fence, NULL, &worker->fence);
}

// Unless each width can have its own mode, one that is set for f32 would have to be for all.
static uint8_t float_controls(const VkPhysicalDeviceVulkan12Properties *p, bool specials,
                              bool denormals, bool rounding)
{
    VkShaderFloatControlsIndependence own = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
    return (specials ? CONTROL_KEEP_SPECIALS : 0) |
           (denormals && p->denormBehaviorIndependence == own ? CONTROL_KEEP_DENORMALS : 0) |
           (rounding && p->roundingModeIndependence == own ? CONTROL_ROUND_EVEN : 0);
}

#define FLOAT_CONTROLS(p, width)                                                                   \
    float_controls(p, (p)->shaderSignedZeroInfNanPreserveFloat##width,                             \
                   (p)->shaderDenormPreserveFloat##width, (p)->shaderRoundingModeRTEFloat##width)

static DeviceFacts facts_from_properties(const Abilities *has)
{
    VkSubgroupFeatureFlags needed = VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT |
                                    VK_SUBGROUP_FEATURE_BALLOT_BIT |
                                    VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
    bool has_subgroups = (has->p11.subgroupSupportedOperations & needed) == needed;
    return (DeviceFacts){
        .subgroup_size = has_subgroups ? has->p11.subgroupSize : 0,
        .shared_bytes = has->properties.properties.limits.maxComputeSharedMemorySize,
        .controls32 = FLOAT_CONTROLS(&has->p12, 32),
        .controls64 = FLOAT_CONTROLS(&has->p12, 64),
    };
}

static void open_physical(Worker *worker, VkPhysicalDevice physical)
{
    worker->physical = physical;
    abilities_query(&worker->has, worker->physical);
    uint32_t family = compute_family(worker->physical);
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    queue_families(worker->physical, families);
    worker->draws = families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT;
    create_device(worker, family);
    create_commands(worker, family);
    worker_make_descriptor_pool(worker);
}

void worker_open_again(Worker *twin, const Worker *worker)
{
    twin->instance = worker->instance;
    open_physical(twin, worker->physical);
}

void worker_open(Worker *worker, unsigned number)
{
    VkPhysicalDevice devices[MAX_DEVICES];
    physical_devices(worker, devices);
    open_physical(worker, devices[number]);
    DeviceFacts facts = facts_from_properties(&worker->has);
    VEC_APPEND(&worker->answers, &facts, sizeof facts);
}
