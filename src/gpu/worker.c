// The worker's main loop: reads a batch, carries out its requests, and replies.
#include "worker.h"

#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/bits.h"

static void receive(void *bytes, size_t size)
{
    for (ssize_t got; size; bytes = (uint8_t *)bytes + got, size -= got)
        if ((got = recv(WORKER_SOCKET, bytes, size, MSG_WAITALL)) <= 0)
            _exit(0);
}

static void transmit(const void *bytes, size_t size)
{
    for (ssize_t sent; size; bytes = (const uint8_t *)bytes + sent, size -= sent)
        if ((sent = send(WORKER_SOCKET, bytes, size, MSG_NOSIGNAL)) <= 0)
            _exit(0);
}

void worker_fail(ErrorKind kind, const char *format, ...)
{
    Text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    transmit(&(ReplyHeader){kind, message.length, false}, sizeof(ReplyHeader));
    transmit(message.chars, message.length);
    _exit(0);
}

void worker_check(VkResult result, const char *call)
{
    switch (result) {
    case VK_SUCCESS:
    case VK_INCOMPLETE: return;
    case VK_ERROR_DEVICE_LOST:
        worker_fail(ERROR_FAILED,
                    "the Vulkan device was lost in %s; it will be opened anew for "
                    "the next command",
                    call);
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        worker_fail(ERROR_DEVICE, "the Vulkan driver ran out of memory in %s", call);
    default: worker_fail(ERROR_FAILED, "the Vulkan driver failed %s (VkResult %d)", call, result);
    }
}

void worker_require(const Worker *worker, bool has, const char *feature, const char *user)
{
    if (!has)
        worker_fail(ERROR_DEVICE, "%s lacks %s, which %s needs",
                    worker->has.properties.properties.deviceName, feature, user);
}

void worker_check_limit(const Worker *worker, uint64_t needed, uint64_t limit, const char *name)
{
    if (needed > limit)
        worker_fail(ERROR_DEVICE, "this needs a %s of %" PRIu64 ", and on %s it's %" PRIu64, name,
                    needed, worker->has.properties.properties.deviceName, limit);
}

// The barrier also reaches back to earlier submissions.
VkCommandBuffer worker_next_command(Worker *worker)
{
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    if (!worker->recording)
        CHECKED(vkBeginCommandBuffer, worker->commands, &begin);
    worker->recording = true;

    VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkMemoryBarrier barrier = {
        VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(worker->commands, stages, stages, 0, 1, &barrier, 0, NULL, 0, NULL);
    return worker->commands;
}

void worker_start(Worker *worker)
{
    VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT};
    vkCmdPipelineBarrier(worker->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0, NULL, 0, NULL);
    CHECKED(vkEndCommandBuffer, worker->commands);
    VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                           .pCommandBuffers = &worker->commands};
    CHECKED(vkQueueSubmit, worker->queue, 1, &submit, worker->fence);
    worker->recording = false;
    worker->running = true;
}

bool worker_is_running(const Worker *worker)
{
    return worker->running && vkGetFenceStatus(worker->device, worker->fence) == VK_NOT_READY;
}

static void wait_for_commands(Worker *worker)
{
    if (!worker->running)
        return;
    CHECKED(vkWaitForFences, worker->device, 1, &worker->fence, VK_TRUE, UINT64_MAX);
    CHECKED(vkResetFences, worker->device, 1, &worker->fence);
    CHECKED(vkResetCommandBuffer, worker->commands, 0);
    CHECKED(vkResetDescriptorPool, worker->device, worker->descriptors, 0);
    worker->sets_used = worker->descriptors_used = 0;
    worker->running = false;
}

void worker_submit(Worker *worker)
{
    if (worker->recording)
        worker_start(worker);
    wait_for_commands(worker);
    worker_destroy_released(worker);
}

static void serve_write(Worker *worker, DeviceObject object, const BatchHeader *batch,
                        const uint8_t **cursor)
{
    Transfer transfer = *TAKE(Transfer, 1);
    transfer.staged_at += batch->read_bytes;
    if (transfer.size)
        memcpy(worker->staged + transfer.staged_at, TAKE(uint8_t, transfer.size), transfer.size);
    worker_transfer(worker, object, transfer, true);
}

static void serve_format(Worker *worker, VkFormat format)
{
    VkFormatProperties properties;
    vkGetPhysicalDeviceFormatProperties(worker->physical, format, &properties);
    VEC_APPEND(&worker->answers, &properties.optimalTilingFeatures, sizeof(VkFormatFeatureFlags));
}

static void serve(Worker *worker, const BatchHeader *batch, const uint8_t **cursor)
{
    const Request *request = TAKE(Request, 1);
    uint64_t object = request->object;
    switch ((RequestKind)request->kind) {
    case REQUEST_LIST: worker_list(worker); break;
    case REQUEST_OPEN: worker_open(worker, *TAKE(unsigned, 1)); break;
    case REQUEST_FORMAT: serve_format(worker, *TAKE(VkFormat, 1)); break;
    case REQUEST_BUFFER: worker_make_buffer(worker, object, *TAKE(uint64_t, 1)); break;
    case REQUEST_IMAGE: worker_make_image(worker, object, TAKE(ImageShape, 1)); break;
    case REQUEST_SAMPLER: worker_make_sampler(worker, object, TAKE(SamplerShape, 1)); break;
    case REQUEST_RELEASE: twins_release(worker, object); break;
    case REQUEST_WRITE: serve_write(worker, object, batch, cursor); break;
    case REQUEST_READ: worker_transfer(worker, object, *TAKE(Transfer, 1), false); break;
    case REQUEST_COMPILE:
        worker_compile(worker, object, (Dispatch[]){request_take_compile(cursor)});
        break;
    case REQUEST_PREPARE:
        twins_compile(worker, object, (Dispatch[]){request_take_compile(cursor)});
        break;
    case REQUEST_DISPATCH:
        twins_dispatch(worker, object, (Dispatch[]){request_take_dispatch(cursor)});
        break;
    case REQUEST_DRAW: worker_draw(worker, (Draw[]){request_take_draw(cursor)}); break;
    case REQUEST_FORGET: twins_forget_pipelines(worker); break;
    }
}

static void serve_batch(Worker *worker)
{
    BatchHeader batch;
    receive(&batch, sizeof batch);
    uint8_t *requests = alloc_resize(NULL, batch.request_bytes + 1, 1);
    receive(requests, batch.request_bytes);

    worker->answers.count = 0;
    worker_reserve_staging(worker, batch.read_bytes + batch.write_bytes);
    for (const uint8_t *cursor = requests; cursor < requests + batch.request_bytes;)
        serve(worker, &batch, &cursor);
    worker_submit(worker);
    free(requests);

    bool are_zero = batch.read_bytes && !worker->staged[0] &&
                    !memcmp(worker->staged, worker->staged + 1, batch.read_bytes - 1);
    transmit(&(ReplyHeader){ERROR_NONE, worker->answers.count, are_zero}, sizeof(ReplyHeader));
    transmit(worker->answers.items, worker->answers.count);
    transmit(worker->staged, are_zero ? 0 : batch.read_bytes);
}

// Ends the worker when its parent is gone, even in the middle of a compile. PR_SET_PDEATHSIG would
// do so as soon as the thread that started it ended.
static void *exit_with_parent(void *unused)
{
    (void)unused;
    struct pollfd watched = {.fd = WORKER_SOCKET, .events = POLLRDHUP};
    while (poll(&watched, 1, -1) <= 0)
        continue;
    _exit(0);
}

void worker_main(void)
{
    prctl(PR_SET_NAME, "wavestep-gpu");
    setrlimit(RLIMIT_CORE, &(struct rlimit){0}); // a driver's crash is reported, and leaves no file
    // With AVX-512, the LLVM inside lavapipe swaps inputs of a masked vpternlog (llvm-project
    // 157929). This turns off that extension alone, and other drivers pay it no heed.
    setenv("GALLIUM_OVERRIDE_CPU_CAPS", "avx", false);
    pthread_t watcher;
    pthread_create(&watcher, NULL, exit_with_parent, NULL);
    for (Worker worker = {0};;)
        serve_batch(&worker);
}
