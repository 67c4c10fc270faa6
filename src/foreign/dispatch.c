// Binding what a translator's reply asks for, and running its module.
#include "base/bits.h"
#include "base/limits.h"
#include "base/progress.h"
#include "gpu/compute.h"
#include "outcome.h"

// A buffer on the device. Windows that overlap share one, so that each sees the other's stores.
enum { REHEARSAL_SECONDS = 50 }; // which the interpreter takes as millions of steps for each group

typedef struct {
    const BufferBinding *own; // or NULL for `span`
    Window span;
    uint64_t size;
    DeviceObject object;
    uint8_t *before, *after; // its bytes
} Backing;

typedef struct {
    ForeignJob *job;
    VEC(Backing) backings;
    VEC(Binding) bindings; // whose `object` is at first an index in `backings`
} Bound;

static int by_address(const void *a, const void *b)
{
    uint64_t first = ((const BufferBinding *)a)->address,
             second = ((const BufferBinding *)b)->address;
    return (first > second) - (first < second);
}

// A buffer that a window may share, given in order of address; the device must allow the offset.
static Backing *overlapped(Bound *bound, const BufferBinding *window, unsigned alignment)
{
    VEC_EACH (backing, &bound->backings) {
        uint64_t offset = window->address - backing->span.address;
        if (!backing->own && offset < backing->span.size && offset % alignment == 0)
            return backing;
    }
    return NULL;
}

static void place_element(Bound *bound, const BufferBinding *element, unsigned alignment)
{
    Backing *backing = element->is_window ? overlapped(bound, element, alignment) : NULL;
    if (!backing) {
        VEC_PUSH(&bound->backings, (Backing){.own = element->is_window ? NULL : element,
                                             .span.address = element->address});
        backing = &VEC_LAST(&bound->backings);
    }
    uint64_t offset = element->address - backing->span.address;
    uint64_t size = round_up(MAX(element->size, 1), 4);
    backing->span.size = MAX(backing->span.size, offset + element->size);
    backing->size = MAX(backing->size, offset + size);
    VEC_PUSH(&bound->bindings,
             (Binding){.set = element->set,
                       .binding = element->binding,
                       .element = element->index,
                       .type = element->is_uniform ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                                   : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                       .object = backing - bound->backings.items,
                       .offset = offset,
                       .size = size});
}

typedef void Transfer(const Backing *backing, size_t offset, uint8_t *guest, size_t size);

static void copy_in(const Backing *backing, size_t offset, uint8_t *guest, size_t size)
{
    memcpy(backing->before + offset, guest, size);
}

// Only what changed is taken, since another buffer may hold the same guest bytes.
static void copy_out(const Backing *backing, size_t offset, uint8_t *guest, size_t size)
{
    const uint8_t *before = backing->before + offset, *after = backing->after + offset;
    for (size_t i = 0; i < size; i++)
        guest[i] = before[i] == after[i] ? guest[i] : after[i];
}

static void transfer_windows(const Bound *bound, const Backing *backing, Transfer *transfer)
{
    const Window *windows = backing->own ? backing->own->windows.items : &backing->span;
    size_t count = backing->own ? backing->own->windows.count : 1;
    for (size_t i = 0; i < count; i++)
        VEC_EACH (region, &bound->job->memory) {
            const Window *window = &windows[i];
            uint64_t address = region->address & ADDRESS_MASK;
            uint64_t start = MAX(address, window->address);
            uint64_t end = MIN(address + region->bytes.count, window->address + window->size);
            if (start < end)
                transfer(backing, window->offset + (start - window->address),
                         region->bytes.items + (start - address), end - start);
        }
}

static bool make_room(Bound *bound, Error *error)
{
    uint64_t total = 0;
    VEC_EACH (backing, &bound->backings) {
        total += backing->size;
        if (total > LIMIT_BUFFER_BYTES || !(backing->before = calloc(2, backing->size)))
            return fail(error, ERROR_DEVICE, "there is no room for the %llu MiB that it binds",
                        (unsigned long long)(total / MIB));
        backing->after = backing->before + backing->size;
    }
    return true;
}

// Leaves the results in each backing's `after`.
static bool run(Device *device, const ForeignModule *module, unsigned subgroup_size, Bound *bound,
                Error *error)
{
    VEC_EACH (backing, &bound->backings) {
        if (backing->own && backing->own->data.count)
            memcpy(backing->before, backing->own->data.items, backing->own->data.count);
        transfer_windows(bound, backing, copy_in);
        backing->object = device_buffer(device, backing->size);
        device_write(device, backing->object, 0, backing->before, backing->size);
    }
    Binding *bindings = alloc_zeroed(bound->bindings.count + 1, sizeof *bindings);
    for (size_t i = 0; i < bound->bindings.count; i++) {
        bindings[i] = bound->bindings.items[i];
        bindings[i].object = bound->backings.items[bindings[i].object].object;
    }
    const uint32_t *groups = bound->job->groups;
    device_dispatch(device, &(Dispatch){.shader = {.words = module->words.items,
                                                   .word_count = module->words.count,
                                                   .entry = module->entry,
                                                   .constants = module->constants,
                                                   .constant_count = module->constant_count,
                                                   .subgroup_size = subgroup_size},
                                        .bindings = bindings,
                                        .binding_count = bound->bindings.count,
                                        .push = module->reply.push_constants.items,
                                        .push_size = module->reply.push_constants.count,
                                        .groups = {groups[0], groups[1], groups[2]}});
    VEC_EACH (backing, &bound->backings) {
        device_read(device, backing->object, 0, backing->after, backing->size);
        device_release(device, backing->object);
    }
    free(bindings);
    return device_finish(device, "running the module", error);
}

// An endless loop can make the system reset a GPU, and some drivers cut one short in silence. A
// module that the interpreter can't run at all goes to the device untried.
static bool ends(const DeviceInfo *info, const ForeignModule *module, Bound *bound, Error *error)
{
    if (info->is_interpreter)
        return true;
    Device *interpreter = device_create(INTERPRETER_NAME);
    device_set_patience(interpreter, REHEARSAL_SECONDS);
    unsigned size = module->reply.subgroup_size ? module->reply.subgroup_size : info->subgroup_size;
    bool ok = run(interpreter, module, size, bound, error) || error->kind != ERROR_FAILED;
    device_free(interpreter);
    return ok || fail(error, ERROR_FAILED, "%s on the SPIR-V interpreter, so it isn't sent to %s",
                      error->message, info->name);
}

bool device_has_features(const DeviceInfo *info, const Strings *features, Error *error)
{
    char *all = alloc_printf(" %s ", info->features);
    bool has = true;
    VEC_EACH (feature, features) {
        char *word = alloc_printf(" %s ", *feature);
        has = has && (strstr(all, word) ||
                      fail(error, ERROR_DEVICE, "%s lacks %s, which the translator asks for",
                           info->name, *feature));
        free(word);
    }
    free(all);
    return has;
}

// Tells what the module did from the user's interrupt, which stays an error.
static bool blame_module(ForeignModule *module, const Error *cause, Error *error)
{
    if (!progress_tick("running the module", 0, 0, error))
        return false;
    if (cause->kind == ERROR_DEVICE)
        return set_outcome(module, FOREIGN_DEVICE_LACKS, "%s", cause->message);
    return set_outcome(module, FOREIGN_DRIVER_FAILED, "%s", cause->message);
}

bool foreign_dispatch(const Translator *translator, ForeignModule *module, ForeignJob *job,
                      Error *error)
{
    if (module->outcome != FOREIGN_RAN)
        return true;
    const DeviceInfo *info = device_info(translator->device, error);
    if (!info)
        return false;
    TranslatorReply *reply = &module->reply;
    BufferBinding *sorted = alloc_zeroed(reply->elements.count + 1, sizeof *sorted);
    for (size_t i = 0; i < reply->elements.count; i++)
        sorted[i] = reply->elements.items[i];
    qsort(sorted, reply->elements.count, sizeof *sorted, by_address);
    Bound bound = {.job = job};
    for (size_t i = 0; i < reply->elements.count; i++)
        place_element(&bound, &sorted[i], MAX(info->storage_alignment, 4));

    Error cause;
    bool ran = device_has_features(info, &reply->features, &cause) && make_room(&bound, &cause) &&
               ends(info, module, &bound, &cause) &&
               run(translator->device, module, reply->subgroup_size, &bound, &cause);
    VEC_EACH (backing, &bound.backings) {
        if (ran)
            transfer_windows(&bound, backing, copy_out);
        free(backing->before);
    }
    VEC_FREE(&bound.backings);
    VEC_FREE(&bound.bindings);
    free(sorted);
    return ran || blame_module(module, &cause, error);
}
