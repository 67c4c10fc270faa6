// Runs any compute module on a device.
//
// Calls that return no Error are queued, and happen in order at device_finish, each seeing all that
// those before it wrote. When that fails, every object on the device is gone.
#pragma once

#include <vulkan/vulkan_core.h>

#include "gpu/device.h"
#include "module/parse.h"

typedef uint64_t DeviceObject; // a buffer, image or sampler; never 0

DeviceObject device_buffer(Device *device, uint64_t size); // zeroed; for storage or uniform use
void device_release(Device *device, DeviceObject object);  // takes 0, and one that is gone

// `bytes` is copied at once; `into` is filled by device_finish. An image's `offset` is a level.
void device_write(Device *device, DeviceObject buffer, uint64_t offset, const void *bytes,
                  size_t size);
void device_read(Device *device, DeviceObject buffer, uint64_t offset, void *into, size_t size);

typedef struct {
    VkFormat format;
    VkImageViewType type;
    VkExtent3D extent;
    uint32_t levels, layers;
    VkImageUsageFlags usage;       // 0 for sampling
    VkComponentSwizzle swizzle[4]; // of its view
} ImageShape;

typedef struct {
    VkSamplerCreateInfo info; // with no pNext
    uint32_t border[4];       // where info.borderColor is a custom one
} SamplerShape;

DeviceObject device_image(Device *device, const ImageShape *shape);
DeviceObject device_sampler(Device *device, const SamplerShape *shape);

// All the layers of one level, tightly packed.
void device_write_image(Device *device, DeviceObject image, unsigned level, const void *bytes,
                        size_t size);

// What an image of this format may be used for. Like device_finish, this runs what is queued.
bool device_format_features(Device *device, VkFormat format, VkFormatFeatureFlags *features,
                            Error *error);

// A valid module. It's compiled when first dispatched, and remembered by content.
typedef struct {
    const uint32_t *words;
    size_t word_count;
    uint64_t hash;     // of the words, if the caller keeps it; else 0
    const char *entry; // NULL for "main"
    const SpecConstant *constants;
    size_t constant_count;
    unsigned subgroup_size; // 0, or the size required, in full subgroups
} Shader;

// One descriptor. An array has one of these for each element from 0 up.
typedef struct {
    uint32_t set, binding, element;
    VkDescriptorType type; // a storage or uniform buffer, an image, a sampler, or the two combined
    DeviceObject object;
    DeviceObject sampler;  // of a combined image and sampler
    uint64_t offset, size; // of a buffer; a size of 0 is all that follows the offset
} Binding;

typedef struct {
    Shader shader;
    const Binding *bindings; // all that the module uses, in any order
    size_t binding_count;
    const void *push;
    size_t push_size; // a multiple of 4
    uint32_t groups[3];
} Dispatch;

void device_dispatch(Device *device, const Dispatch *dispatch);
void device_prepare(Device *device, const Dispatch *dispatch); // compiles it in the background

// Runs what is queued, calling progress_tick with `what`. ERROR_DEVICE means that there's no
// device, or that it lacks a feature or limit, which is named; ERROR_FAILED is the driver's crash,
// hang or refusal.
bool device_finish(Device *device, const char *what, Error *error);

// How long device_finish waits before it calls the driver hung. The interpreter allows each group a
// million steps for each second.
void device_set_patience(Device *device, double seconds);
