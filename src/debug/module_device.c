// Runs a compute module on the device.
#include "base/bits.h"
#include "base/limits.h"
#include "debug/module.h"
#include "gpu/compute.h"

enum { REHEARSAL_SECONDS = 50 }; // which the interpreter takes as millions of steps for each group

// A buffer on the device. Windows that overlap share one, so that each sees the other's stores.
typedef struct {
    const BufferBinding *own; // or NULL for `span`
    Window span;
    uint64_t size;
    DeviceObject object;
    uint8_t *before, *after; // its bytes
} Backing;

typedef struct {
    Module *module;
    const ModuleInputs *inputs;
    Machine *machine;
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

typedef void Transfer(const Backing *backing, size_t offset, Memory *memory, Location guest);

static void copy_in(const Backing *backing, size_t offset, Memory *memory, Location guest)
{
    memory_read(memory, guest.first, backing->before + offset, guest.count);
}

// Only what changed is taken, since another buffer may hold the same guest bytes.
static void copy_out(const Backing *backing, size_t offset, Memory *memory, Location guest)
{
    const uint8_t *before = backing->before + offset, *after = backing->after + offset;
    uint8_t *bytes = alloc_zeroed(guest.count, 1);
    memory_read(memory, guest.first, bytes, guest.count);
    for (size_t i = 0; i < guest.count; i++)
        bytes[i] = before[i] == after[i] ? bytes[i] : after[i];
    memory_write(memory, guest.first, bytes, guest.count);
    free(bytes);
}

static void transfer_window(const Bound *bound, const Backing *backing, Transfer *transfer)
{
    const Window *span = &backing->span;
    VEC_EACH (buffer, &bound->machine->launch->buffers) {
        uint64_t address = buffer->address & ADDRESS_MASK, start = MAX(address, span->address);
        uint64_t end = MIN(address + buffer->size, span->address + span->size);
        if (!backing->own && buffer->kind != BUFFER_SCRATCH && start < end)
            transfer(backing, start - span->address, bound->machine->memory,
                     (Location){IN_MEMORY, start, end - start});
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
static bool run(Device *device, unsigned subgroup_size, Bound *bound, Error *error)
{
    VEC_EACH (backing, &bound->backings) {
        if (backing->own && backing->own->data.count)
            memcpy(backing->before, backing->own->data.items, backing->own->data.count);
        transfer_window(bound, backing, copy_in);
        backing->object = device_buffer(device, backing->size);
        device_write(device, backing->object, 0, backing->before, backing->size);
    }
    Binding *bindings = alloc_zeroed(bound->bindings.count + 1, sizeof *bindings);
    for (size_t i = 0; i < bound->bindings.count; i++) {
        bindings[i] = bound->bindings.items[i];
        bindings[i].object = bound->backings.items[bindings[i].object].object;
    }
    const Module *module = bound->module;
    const uint32_t *groups = bound->machine->launch->groups;
    device_dispatch(device, &(Dispatch){.shader = {.words = module->spirv->words.items,
                                                   .word_count = module->spirv->words.count,
                                                   .entry = module->interface.entry,
                                                   .constants = module->constants.items,
                                                   .constant_count = module->constants.count,
                                                   .subgroup_size = subgroup_size},
                                        .bindings = bindings,
                                        .binding_count = bound->bindings.count,
                                        .push = bound->inputs->push.items,
                                        .push_size = bound->inputs->push.count,
                                        .groups = {groups[0], groups[1], groups[2]}});
    VEC_EACH (backing, &bound->backings) {
        device_read(device, backing->object, 0, backing->after, backing->size);
        device_release(device, backing->object);
    }
    free(bindings);
    return device_finish(device, "running the module", error);
}

// An endless loop can make the system reset a GPU, and some drivers cut one short in silence. A
// module that the interpreter can't run at all goes untried only to a software device.
static bool ends(const DeviceInfo *info, Bound *bound, Error *error)
{
    if (info->is_interpreter)
        return true;
    Device *interpreter = device_create(INTERPRETER_NAME);
    device_set_patience(interpreter, REHEARSAL_SECONDS);
    unsigned size = bound->module->subgroup_size ?: info->subgroup_size;
    bool ok = run(interpreter, size, bound, error) ||
              (error->kind != ERROR_FAILED && !strcmp(info->kind, "software"));
    device_free(interpreter);
    return ok ||
           fail(error, error->kind == ERROR_FAILED ? ERROR_FAILED : ERROR_UNCHECKED,
                "%s on the SPIR-V interpreter, so it isn't sent to %s", error->message, info->name);
}

static bool dispatch(Device *device, Bound *bound, Error *error)
{
    const DeviceInfo *info = device_info(device, error);
    if (!info)
        return false;
    const ModuleInputs *inputs = bound->inputs;
    BufferBinding *sorted = alloc_zeroed(inputs->buffers.count + 1, sizeof *sorted);
    for (size_t i = 0; i < inputs->buffers.count; i++)
        sorted[i] = inputs->buffers.items[i];
    qsort(sorted, inputs->buffers.count, sizeof *sorted, by_address);
    for (size_t i = 0; i < inputs->buffers.count; i++)
        place_element(bound, &sorted[i], MAX(info->storage_alignment, 4));

    bool ran = make_room(bound, error) && ends(info, bound, error) &&
               run(device, bound->module->subgroup_size, bound, error);
    bound->module->device_lacks = !ran && error->kind == ERROR_DEVICE;
    VEC_EACH (backing, &bound->backings) {
        if (ran)
            transfer_window(bound, backing, copy_out);
        free(backing->before);
    }
    VEC_FREE(&bound->backings);
    VEC_FREE(&bound->bindings);
    free(sorted);
    return ran;
}

bool module_suits_dispatch(const Module *module)
{
    VEC_EACH (slot, &module->interface.images)
        if (slot->is_used)
            return false;
    return module->interface.stage == SpvExecutionModelGLCompute;
}

static bool suits_a_device(const Module *module, Error *error)
{
    SpvExecutionModel stage = module->interface.stage;
    return module_suits_dispatch(module) ||
           fail(error, ERROR_UNCHECKED,
                "this is a %s module%s, and only a compute module of buffers leaves its results on "
                "a device; `diverge` runs it on the SPIR-V interpreter, and with --gpu confirms it",
                execution_model_name(stage),
                stage == SpvExecutionModelGLCompute ? " with images" : "");
}

bool module_run_on_device(Module *module, const ModuleLayout *layout, Device *device,
                          Machine *machine, Error *error)
{
    ModuleInputs inputs = {0};
    module->device_lacks = false;
    bool ok = suits_a_device(module, error) && layout_bind(layout, machine, &inputs, error) &&
              layout_check_inputs(layout, &inputs, error);
    while (inputs.push.count % 4)
        VEC_PUSH(&inputs.push, 0);
    ok = ok && dispatch(device, &(Bound){module, &inputs, .machine = machine}, error);
    module_inputs_free(&inputs);
    return ok;
}
