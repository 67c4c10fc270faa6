// Binding a module's inputs, checking them against what it asks for, and running it.
#include <inttypes.h>

#include "base/bits.h"
#include "foreign/translator.h"
#include "module/module.h"

enum { MOST_PUSH_BYTES = 65536 };

void module_inputs_free(ModuleInputs *inputs)
{
    VEC_EACH (element, &inputs->buffers)
        VEC_FREE(&element->data);
    VEC_FREE(&inputs->buffers);
    VEC_FREE(&inputs->push);
}

static bool is_of_slot(const ReplyElement *element, const BufferSlot *slot)
{
    return element->set == slot->set && element->binding == slot->binding;
}

ReplyElement *module_inputs_find(const ModuleInputs *inputs, const BufferSlot *slot,
                                 uint32_t element)
{
    VEC_EACH (bound, &inputs->buffers)
        if (is_of_slot(bound, slot) && bound->index == element)
            return bound;
    return NULL;
}

static bool fail_at_slot(const BufferSlot *slot, int64_t element, Error *error)
{
    Text name = {0};
    slot_print(slot, element, &name);
    fail(error, ERROR_INPUT, "binding %s %s", name.chars, error->message);
    text_free(&name);
    return false;
}

static const char *type_name(bool is_uniform)
{
    return is_uniform ? "uniform" : "storage";
}

static bool suits(const BufferSlot *slot, const ReplyElement *window, Error *error)
{
    if (window->is_uniform != slot->is_uniform)
        return fail(error, ERROR_INPUT, "is a %s buffer; use `bind %s`",
                    type_name(slot->is_uniform), type_name(slot->is_uniform));
    if (!slot->is_array && window->index)
        return fail(error, ERROR_INPUT, "is no array, so it takes one buffer");
    if (slot->elements && window->index >= slot->elements)
        return fail(error, ERROR_INPUT, "has only elements 0 to %u", slot->elements - 1);
    if (window->size < MAX(slot->least_bytes, 1))
        return fail(error, ERROR_INPUT, "needs at least %" PRIu64 " bytes, and is given %" PRIu64,
                    MAX(slot->least_bytes, 1), window->size);
    return true;
}

bool module_bind_buffer(Module *module, const BufferSlot *slot, ReplyElement window, Error *error)
{
    if (!suits(slot, &window, error))
        return fail_at_slot(slot, -1, error);
    window.set = slot->set;
    window.binding = slot->binding;
    window.address &= ADDRESS_MASK;
    window.is_window = true;
    ReplyElement *earlier = module_inputs_find(&module->inputs, slot, window.index);
    if (earlier)
        *earlier = window;
    else
        VEC_PUSH(&module->inputs.buffers, window);
    return true;
}

bool module_bind_push(Module *module, uint64_t offset, const Bytes *bytes, Error *error)
{
    Bytes *push = &module->inputs.push;
    if (!module->interface.has_push)
        return fail(error, ERROR_INPUT, "the module has no push constants");
    if (offset > MOST_PUSH_BYTES || offset + bytes->count > MOST_PUSH_BYTES)
        return fail(error, ERROR_INPUT, "push constants end at byte %d at most", MOST_PUSH_BYTES);
    while (push->count < offset + bytes->count)
        VEC_PUSH(push, 0);
    for (size_t i = 0; i < bytes->count; i++)
        push->items[offset + i] = bytes->items[i];
    return true;
}

void module_bind_constant(Module *module, const ConstantSlot *slot, uint64_t bits)
{
    VEC_EACH (constant, &module->constants)
        if (constant->id == slot->id) {
            constant->value = bits;
            return;
        }
    VEC_PUSH(&module->constants, (SpecConstant){slot->id, slot->bytes, bits});
}

// An array may have no gaps, even one that the module doesn't use.
static bool check_slot(const BufferSlot *slot, const ModuleInputs *inputs, Error *error)
{
    uint32_t needed = slot->is_used ? MAX(slot->elements, 1) : 0;
    VEC_EACH (bound, &inputs->buffers)
        if (is_of_slot(bound, slot))
            needed = MAX(needed, bound->index + 1);
    for (uint32_t element = 0; element < needed; element++) {
        if (module_inputs_find(inputs, slot, element))
            continue;
        BufferSlot unnamed = {"", slot->set, slot->binding, .is_array = slot->is_array};
        Text place = {0};
        slot_print(&unnamed, element, &place);
        fail(error, ERROR_INPUT, "is not bound; add `bind %s %s BUFFER`",
             type_name(slot->is_uniform), place.chars);
        text_free(&place);
        return fail_at_slot(slot, element, error);
    }
    return true;
}

static bool check_inputs(const Interface *interface, const ModuleInputs *inputs, Error *error)
{
    VEC_EACH (slot, &interface->buffers)
        if (!check_slot(slot, inputs, error))
            return false;
    return inputs->push.count >= interface->push_bytes ||
           fail(error, ERROR_INPUT,
                "the module has %" PRIu64 " bytes of push constants, and %zu are bound; add "
                "`bind push TYPE {VALUE, ...}`",
                interface->push_bytes, inputs->push.count);
}

static ForeignJob job_of(const Machine *machine)
{
    ForeignJob job = foreign_job(machine->context.target);
    memcpy(job.groups, machine->launch->groups, sizeof job.groups);
    VEC_EACH (buffer, &machine->launch->buffers)
        if (buffer->kind != BUFFER_SCRATCH && buffer->size)
            memory_read(machine->memory, buffer->address,
                        foreign_job_add_memory(&job, buffer->address, buffer->size), buffer->size);
    return job;
}

static bool dispatch(Module *module, const ModuleInputs *inputs, Device *device, ForeignJob *job,
                     Error *error)
{
    ForeignModule run = {
        .words = module->words,
        .entry = module->interface.entry,
        .constants = module->constants.items,
        .constant_count = module->constants.count,
        .reply = {.push_constants = inputs->push,
                  .subgroup_size = module->subgroup_size,
                  .elements = {.items = inputs->buffers.items, .count = inputs->buffers.count}},
    };
    bool ran = foreign_dispatch(&(Translator){.device = device}, &run, job, error);
    module->device_lacks = run.outcome == FOREIGN_DEVICE_LACKS;
    if (ran && run.outcome != FOREIGN_RAN)
        ran = fail(error, module->device_lacks ? ERROR_DEVICE : ERROR_FAILED, "%s",
                   text_string(&run.message));
    text_free(&run.message);
    return ran;
}

bool module_run(Module *module, Device *device, Machine *machine, Error *error)
{
    ModuleInputs inputs;
    ForeignJob job = job_of(machine);
    module->device_lacks = false;
    bool ok = module_gather_inputs(module, machine->launch, &inputs, error) &&
              check_inputs(&module->interface, &inputs, error);
    while (inputs.push.count % 4)
        VEC_PUSH(&inputs.push, 0);
    ok = ok && dispatch(module, &inputs, device, &job, error);
    VEC_EACH (region, &job.memory)
        memory_write(machine->memory, region->address, region->bytes.items, region->bytes.count);
    foreign_job_free(&job);
    module_inputs_free(&inputs);
    return ok;
}
