// The worker's buffers, images and samplers. They live in the device's own memory, which for a
// software device's buffers is this process's. Bytes go to and from them through one staging
// buffer.
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/bits.h"
#include "worker.h"

enum { MIN_STAGING_BYTES = 1 << 20 };

static const VkBufferUsageFlags copyable =
    VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;

static const VkBufferUsageFlags any_use = copyable | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                          VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                          VK_BUFFER_USAGE_VERTEX_BUFFER_BIT;
static const VkMemoryPropertyFlags coherent =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

static int memory_type(const Worker *worker, uint32_t allowed, VkMemoryPropertyFlags flags)
{
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(worker->physical, &memory);
    EACH_BIT (type, allowed)
        if ((memory.memoryTypes[type].propertyFlags & flags) == flags)
            return type;
    return -1;
}

// Vulkan promises a type that is host-visible and coherent, but not one that is cached too.
static VkDeviceMemory allocate(const Worker *worker, VkMemoryRequirements needs,
                               VkMemoryPropertyFlags required, VkMemoryPropertyFlags preferred,
                               const void *next)
{
    int type = memory_type(worker, needs.memoryTypeBits, required | preferred);
    if (type < 0)
        type = memory_type(worker, needs.memoryTypeBits, required);
    if (needs.size > worker->has.p11.maxMemoryAllocationSize)
        worker_fail(ERROR_DEVICE, "%s can't allocate %" PRIu64 " bytes at once; use less memory",
                    worker->has.properties.properties.deviceName, needs.size);
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, next,
                                 .allocationSize = needs.size, .memoryTypeIndex = type};
    VkDeviceMemory memory;
    CHECKED(vkAllocateMemory, worker->device, &info, NULL, &memory);
    return memory;
}

static WorkerObject create_buffer(const Worker *worker, uint64_t size, VkBufferUsageFlags usage,
                                  VkMemoryPropertyFlags required, VkMemoryPropertyFlags preferred)
{
    WorkerObject object = {.size = size};
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
    CHECKED(vkCreateBuffer, worker->device, &info, NULL, &object.buffer);
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(worker->device, object.buffer, &needs);
    object.memory = allocate(worker, needs, required, preferred, NULL);
    CHECKED(vkBindBufferMemory, worker->device, object.buffer, object.memory, 0);
    return object;
}

bool worker_shares_memory(const Worker *worker)
{
    VkDeviceSize alignment = worker->has.host_memory.minImportedHostPointerAlignment;
    return worker->has.properties.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU &&
           alignment && getpagesize() % alignment == 0;
}

// Fresh pages are zeros already, and cost nothing until they're written.
static void map_bytes(WorkerObject *object, size_t size)
{
    object->mapped_bytes = size;
    object->bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (object->bytes == MAP_FAILED)
        worker_check(VK_ERROR_OUT_OF_HOST_MEMORY, "mmap");
    alloc_prefer_huge_pages(object->bytes, size);
}

// A buffer in this process's memory: at `bytes`, or if that's NULL in new pages.
static WorkerObject import_buffer(const Worker *worker, uint64_t size, uint8_t *bytes)
{
    const VkExternalMemoryHandleTypeFlagBits kind =
        VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
    WorkerObject object = {.size = size, .bytes = bytes};
    VkExternalMemoryBufferCreateInfo external = {
        VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, .handleTypes = kind};
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, &external, .size = size,
                               .usage = any_use};
    CHECKED(vkCreateBuffer, worker->device, &info, NULL, &object.buffer);
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(worker->device, object.buffer, &needs);
    needs.size = round_up(needs.size, getpagesize());
    if (!bytes)
        map_bytes(&object, needs.size);

    PFN_vkGetMemoryHostPointerPropertiesEXT ask =
        (PFN_vkGetMemoryHostPointerPropertiesEXT)vkGetDeviceProcAddr(
            worker->device, "vkGetMemoryHostPointerPropertiesEXT");
    VkMemoryHostPointerPropertiesEXT allowed = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
    CHECKED(ask, worker->device, kind, object.bytes, &allowed);
    needs.memoryTypeBits &= allowed.memoryTypeBits;
    VkImportMemoryHostPointerInfoEXT import = {
        VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, .handleType = kind,
        .pHostPointer = object.bytes};
    object.memory = allocate(worker, needs, 0, coherent, &import);
    CHECKED(vkBindBufferMemory, worker->device, object.buffer, object.memory, 0);
    return object;
}

static void destroy(Worker *worker, const WorkerObject *object)
{
    worker->samplers -= object->sampler != VK_NULL_HANDLE;
    worker->custom_borders -= object->has_custom_border;
    vkDestroySampler(worker->device, object->sampler, NULL);
    vkDestroyImageView(worker->device, object->view, NULL);
    vkDestroyImage(worker->device, object->image, NULL);
    vkDestroyBuffer(worker->device, object->buffer, NULL);
    vkFreeMemory(worker->device, object->memory, NULL);
    if (object->mapped_bytes)
        munmap(object->bytes, object->mapped_bytes);
}

void worker_reserve_staging(Worker *worker, uint64_t size)
{
    if (size <= worker->staging.size)
        return;
    destroy(worker, &worker->staging);
    worker->staging = create_buffer(worker, round_up(size, MIN_STAGING_BYTES), copyable, coherent,
                                    VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    void *mapped;
    CHECKED(vkMapMemory, worker->device, worker->staging.memory, 0, VK_WHOLE_SIZE, 0, &mapped);
    worker->staged = mapped;
}

// A Map can't remove an entry, so a released object's holds this.
static const WorkerObject gone;

const WorkerObject *worker_object(const Worker *worker, DeviceObject id)
{
    const WorkerObject *object = map_get(&worker->objects, id);
    if (!object || object == &gone)
        worker_fail(ERROR_FAILED, "an object on the device was used after it was lost or released");
    return object;
}

static void keep(Worker *worker, DeviceObject id, WorkerObject object)
{
    map_put(&worker->objects, id, alloc_copy(&object, sizeof object));
}

void worker_release(Worker *worker, DeviceObject id)
{
    WorkerObject *object = map_get(&worker->objects, id);
    if (!object || object == &gone)
        return;
    VEC_PUSH(&worker->released, object);
    map_put(&worker->objects, id, (void *)&gone);
}

void worker_destroy_released(Worker *worker)
{
    VEC_EACH (object, &worker->released) {
        destroy(worker, *object);
        free(*object);
    }
    worker->released.count = 0;
}

void worker_make_buffer(Worker *worker, DeviceObject id, uint64_t size)
{
    size = round_up(MAX(size, 1), 4);
    if (worker_shares_memory(worker)) {
        keep(worker, id, import_buffer(worker, size, NULL));
        return;
    }
    WorkerObject object =
        create_buffer(worker, size, any_use, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    vkCmdFillBuffer(worker_next_command(worker), object.buffer, 0, size, 0);
    keep(worker, id, object);
}

void worker_borrow_buffer(Worker *twin, const Worker *worker, DeviceObject id)
{
    const WorkerObject *object = worker_object(worker, id);
    if (!map_get(&twin->objects, id))
        keep(twin, id, import_buffer(twin, object->size, object->bytes));
}

static VkImageCreateInfo image_info(const ImageShape *shape)
{
    bool is_cube =
        shape->type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY || shape->type == VK_IMAGE_VIEW_TYPE_CUBE;
    bool is_row =
        shape->type == VK_IMAGE_VIEW_TYPE_1D_ARRAY || shape->type == VK_IMAGE_VIEW_TYPE_1D;
    return (VkImageCreateInfo){
        VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .flags = is_cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
        .imageType = shape->type == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D
                     : is_row                             ? VK_IMAGE_TYPE_1D
                                                          : VK_IMAGE_TYPE_2D,
        .format = shape->format,
        .extent = shape->extent,
        .mipLevels = shape->levels,
        .arrayLayers = shape->layers,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = (shape->usage ? shape->usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT
                               : VK_IMAGE_USAGE_SAMPLED_BIT) |
                 VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
}

static void check_image(const Worker *worker, const VkImageCreateInfo *info)
{
    VkImageFormatProperties most;
    VkExtent3D size = info->extent;
    if (vkGetPhysicalDeviceImageFormatProperties(worker->physical, info->format, info->imageType,
                                                 info->tiling, info->usage, info->flags,
                                                 &most) != VK_SUCCESS ||
        size.width > most.maxExtent.width || size.height > most.maxExtent.height ||
        size.depth > most.maxExtent.depth || info->mipLevels > most.maxMipLevels ||
        info->arrayLayers > most.maxArrayLayers)
        worker_fail(ERROR_DEVICE,
                    "%s can't make an image of VkFormat %d that is %ux%ux%u with "
                    "%u levels and %u layers",
                    worker->has.properties.properties.deviceName, info->format, size.width,
                    size.height, size.depth, info->mipLevels, info->arrayLayers);
}

static VkImageAspectFlags aspect_of(VkFormat format)
{
    bool is_depth = format == VK_FORMAT_D32_SFLOAT || format == VK_FORMAT_D16_UNORM;
    return is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

void worker_make_image(Worker *worker, DeviceObject id, const ImageShape *shape)
{
    WorkerObject object = {.shape = *shape};
    VkImageCreateInfo info = image_info(shape);
    check_image(worker, &info);
    if (shape->type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY)
        worker_require(worker, worker->has.core.features.imageCubeArray, "imageCubeArray",
                       "a cube map");
    CHECKED(vkCreateImage, worker->device, &info, NULL, &object.image);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(worker->device, object.image, &needs);
    object.memory = allocate(worker, needs, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, NULL);
    CHECKED(vkBindImageMemory, worker->device, object.image, object.memory, 0);

    VkImageSubresourceRange all = {aspect_of(shape->format), 0, shape->levels, 0, shape->layers};
    VkImageViewCreateInfo view = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = object.image,
                                  .viewType = shape->type, .format = shape->format,
                                  .subresourceRange = all};
    memcpy(&view.components, shape->swizzle, sizeof view.components);
    if (shape->type < VK_IMAGE_VIEW_TYPE_1D_ARRAY) // it shows only the first layer, or cube
        view.subresourceRange.layerCount = shape->type == VK_IMAGE_VIEW_TYPE_CUBE ? 6 : 1;
    CHECKED(vkCreateImageView, worker->device, &view, NULL, &object.view);

    VkImageMemoryBarrier to_general = {
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = object.image,
        .subresourceRange = all,
    };
    vkCmdPipelineBarrier(worker_next_command(worker), VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &to_general);
    keep(worker, id, object);
}

static bool mirrors_once(const VkSamplerCreateInfo *info)
{
    VkSamplerAddressMode once = VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE;
    return info->addressModeU == once || info->addressModeV == once || info->addressModeW == once;
}

void worker_make_sampler(Worker *worker, DeviceObject id, const SamplerShape *shape)
{
    const Abilities *has = &worker->has;
    VkSamplerCreateInfo info = shape->info;
    VkSamplerCustomBorderColorCreateInfoEXT border = {
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT};
    WorkerObject object = {.has_custom_border =
                               info.borderColor >= VK_BORDER_COLOR_FLOAT_CUSTOM_EXT};
    if (worker->released.count) // which still count against the limits
        worker_submit(worker);
    CHECK_LIMIT(worker, ++worker->samplers, maxSamplerAllocationCount);
    if (mirrors_once(&info))
        worker_require(worker, has->v12.samplerMirrorClampToEdge, "samplerMirrorClampToEdge",
                       "a sampler");
    if (object.has_custom_border) {
        worker_require(worker, has->borders.customBorderColorWithoutFormat,
                       "customBorderColorWithoutFormat", "a sampler");
        worker_check_limit(worker, ++worker->custom_borders,
                           has->border_limits.maxCustomBorderColorSamplers,
                           "maxCustomBorderColorSamplers");
        memcpy(border.customBorderColor.uint32, shape->border, sizeof shape->border);
        info.pNext = &border;
    }
    CHECKED(vkCreateSampler, worker->device, &info, NULL, &object.sampler);
    keep(worker, id, object);
}

static void copy_level(Worker *worker, const WorkerObject *object, Transfer transfer,
                       bool to_device)
{
    const ImageShape *shape = &object->shape;
    uint32_t level = transfer.where;
    VkBufferImageCopy region = {
        .bufferOffset = transfer.staged_at,
        .imageSubresource = {aspect_of(shape->format), level, 0, shape->layers},
        .imageExtent = {MAX(shape->extent.width >> level, 1), MAX(shape->extent.height >> level, 1),
                        MAX(shape->extent.depth >> level, 1)},
    };
    if (!to_device)
        vkCmdCopyImageToBuffer(worker_next_command(worker), object->image, VK_IMAGE_LAYOUT_GENERAL,
                               worker->staging.buffer, 1, &region);
    else
        vkCmdCopyBufferToImage(worker_next_command(worker), worker->staging.buffer, object->image,
                               VK_IMAGE_LAYOUT_GENERAL, 1, &region);
}

void worker_transfer(Worker *worker, DeviceObject id, Transfer transfer, bool to_device)
{
    const WorkerObject *object = worker_object(worker, id);
    if (!transfer.size)
        return;
    if (object->image)
        copy_level(worker, object, transfer, to_device);
    else if (transfer.where + transfer.size > object->size)
        worker_fail(ERROR_FAILED, "a copy runs past the end of a buffer on the device");
    else if (object->bytes && !worker->recording && to_device)
        memcpy(object->bytes + transfer.where, worker->staged + transfer.staged_at, transfer.size);
    else if (object->bytes && !worker->recording)
        memcpy(worker->staged + transfer.staged_at, object->bytes + transfer.where, transfer.size);
    else if (to_device)
        vkCmdCopyBuffer(worker_next_command(worker), worker->staging.buffer, object->buffer, 1,
                        &(VkBufferCopy){transfer.staged_at, transfer.where, transfer.size});
    else
        vkCmdCopyBuffer(worker_next_command(worker), object->buffer, worker->staging.buffer, 1,
                        &(VkBufferCopy){transfer.where, transfer.staged_at, transfer.size});
}
