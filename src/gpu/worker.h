// The worker process, the only one that calls Vulkan.
//
// A failure is the worker's last reply: it exits, and the next call starts another. So nothing in
// it returns an error, or cleans up after one.
#pragma once

#include "base/map.h"
#include "protocol.h"

// What a physical device has, or which of its features to turn on.
typedef struct {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13;
    VkPhysicalDeviceRobustness2FeaturesEXT robustness;
    VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR explicit_layout;
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT float_atomics;
    VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT float_atomics2;
    VkPhysicalDeviceShaderClockFeaturesKHR clock;
    VkPhysicalDeviceCustomBorderColorFeaturesEXT borders;
    VkPhysicalDeviceFragmentShaderBarycentricFeaturesKHR barycentrics;

    VkPhysicalDeviceProperties2 properties;
    VkPhysicalDeviceVulkan11Properties p11;
    VkPhysicalDeviceVulkan12Properties p12;
    VkPhysicalDeviceVulkan13Properties p13;
    VkPhysicalDeviceCustomBorderColorPropertiesEXT border_limits;
    VkPhysicalDeviceExternalMemoryHostPropertiesEXT host_memory;

    const char *extensions[32];
    unsigned extension_count;
} Abilities;

typedef struct {
    VkDeviceMemory memory;
    VkBuffer buffer;
    uint64_t size;
    uint8_t *bytes;      // of a buffer in this process's own memory; else NULL
    size_t mapped_bytes; // 0 if they're borrowed
    VkImage image;       // always in the general layout
    VkImageView view;
    ImageShape shape;
    VkSampler sampler;
    bool has_custom_border;
} WorkerObject;

typedef struct {
    VkInstance instance;
    VkPhysicalDevice physical;
    Abilities has;
    VkDevice device;
    VkQueue queue;
    bool draws; // the queue can
    VkCommandBuffer commands;
    VkFence fence;
    bool recording, running;      // the commands
    VkDescriptorPool descriptors; // emptied at each submission
    size_t sets_used, descriptors_used;

    WorkerObject staging; // a batch's reads, then its writes
    uint8_t *staged;
    Map objects, pipelines;
    uint32_t samplers, custom_borders; // that are alive
    VEC(WorkerObject *) released;      // to destroy once the commands that may use them have run
    Bytes answers;

    VEC(struct Twin *) twins;
    size_t compiled_ahead;
} Worker;

// worker.c
_Noreturn void worker_main(void);
_Noreturn void worker_fail(ErrorKind kind, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void worker_check(VkResult result, const char *call);
#define CHECKED(call, ...) worker_check(call(__VA_ARGS__), #call)

// Fails, naming the feature or limit, unless the device has it.
void worker_require(const Worker *worker, bool has, const char *feature, const char *user);
void worker_check_limit(const Worker *worker, uint64_t needed, uint64_t limit, const char *name);
#define LIMITS(worker) (&(worker)->has.properties.properties.limits)
#define CHECK_LIMIT(worker, needed, name)                                                          \
    worker_check_limit(worker, needed, LIMITS(worker)->name, #name)

// The command buffer, ready for a command that sees what all the earlier ones wrote.
VkCommandBuffer worker_next_command(Worker *worker);
void worker_start(Worker *worker); // submits the commands; worker_submit must precede any more
bool worker_is_running(const Worker *worker);
void worker_submit(Worker *worker); // and waits

// worker_open.c
void worker_list(Worker *worker);
void worker_open(Worker *worker, unsigned number);
void worker_open_again(Worker *twin, const Worker *worker);

// worker_twins.c: as the worker's own functions, for a worker that may have twins.
void twins_compile(Worker *worker, uint64_t key, const Dispatch *dispatch); // ahead of need
void twins_dispatch(Worker *worker, uint64_t key, const Dispatch *dispatch);
void twins_release(Worker *worker, DeviceObject id);
void twins_forget_pipelines(Worker *worker);

// worker_features.c
void abilities_query(Abilities *has, VkPhysicalDevice physical);
void abilities_enable(Abilities *enabled, const Abilities *has);
void abilities_name_features(const Abilities *has, char *names, size_t size);
void abilities_check_module(const Abilities *has, const SpirvModule *module);

// worker_demands.c
typedef struct {
    uint32_t function;     // the entry point
    uint32_t threads[3];   // in a group; 0 where only the driver can work it out
    uint64_t shared_bytes; // at least
    uint64_t input_components, output_components; // four for each Location up to the last
    bool uses_subgroups, uses_quads;
} Demands;

Demands demands_of(SpirvModule *module, const Shader *shader); // which changes the module
void worker_check_float_modes(const Worker *worker, const SpirvModule *module, uint32_t function);

// worker_objects.c
const WorkerObject *worker_object(const Worker *worker, DeviceObject id);
void worker_make_buffer(Worker *worker, DeviceObject id, uint64_t size);
bool worker_shares_memory(const Worker *worker); // its buffers are this process's own memory
void worker_borrow_buffer(Worker *twin, const Worker *worker, DeviceObject id); // unless it has
void worker_make_image(Worker *worker, DeviceObject id, const ImageShape *shape);
void worker_make_sampler(Worker *worker, DeviceObject id, const SamplerShape *shape);
void worker_release(Worker *worker, DeviceObject id);
void worker_destroy_released(Worker *worker);
void worker_reserve_staging(Worker *worker, uint64_t size);
void worker_transfer(Worker *worker, DeviceObject id, Transfer transfer, bool to_device);

// worker_draw.c
void worker_draw(Worker *worker, const Draw *draw); // and waits

// worker_pipelines.c
enum { MAX_SETS = 32 };

typedef struct {
    VkPipelineBindPoint point;
    VkDescriptorSetLayout sets[MAX_SETS];
    uint32_t set_count;
    VkPipelineLayout layout;
} WorkerLayout;

// The layout has its `point`, and gets the rest from the bindings and the push constants.
void worker_make_layout(const Worker *worker, const Dispatch *dispatch, WorkerLayout *layout);
void worker_destroy_layout(const Worker *worker, const WorkerLayout *layout);
void worker_bind(Worker *worker, VkPipeline pipeline, const WorkerLayout *layout,
                 const Dispatch *dispatch);
Demands worker_check_shader(const Worker *worker, const Shader *shader);
VkShaderModule worker_make_module(const Worker *worker, const Shader *shader);
VkSpecializationInfo specialization_of(const Shader *shader);
void specialization_free(const VkSpecializationInfo *specialization);
void worker_make_descriptor_pool(Worker *worker);
void worker_compile(Worker *worker, uint64_t key, const Dispatch *dispatch);
void worker_dispatch(Worker *worker, uint64_t key, const Dispatch *dispatch);
void worker_forget_pipelines(Worker *worker);
