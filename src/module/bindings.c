// Binding a module's inputs, and checking them against what it asks for.
#include "module/bindings.h"

#include <inttypes.h>

#include "base/bits.h"
#include "isa/target.h"

enum { MOST_PUSH_BYTES = 65536 };

void module_inputs_copy(ModuleInputs *to, const ModuleInputs *from)
{
    *to = (ModuleInputs){0};
    VEC_EACH (original, &from->buffers) {
        BufferBinding copy = *original;
        memset(&copy.data, 0, sizeof copy.data);
        memset(&copy.windows, 0, sizeof copy.windows);
        VEC_APPEND(&copy.data, original->data.items, original->data.count);
        VEC_APPEND(&copy.windows, original->windows.items, original->windows.count);
        VEC_PUSH(&to->buffers, copy);
    }
    VEC_APPEND(&to->images, from->images.items, from->images.count);
    VEC_APPEND(&to->push, from->push.items, from->push.count);
}

void module_inputs_free(ModuleInputs *inputs)
{
    VEC_EACH (element, &inputs->buffers) {
        VEC_FREE(&element->data);
        VEC_FREE(&element->windows);
    }
    VEC_FREE(&inputs->buffers);
    VEC_FREE(&inputs->images);
    VEC_FREE(&inputs->push);
}

static bool is_of_slot(const BufferBinding *element, const BufferSlot *slot)
{
    return element->set == slot->set && element->binding == slot->binding;
}

BufferBinding *module_inputs_find(const ModuleInputs *inputs, const BufferSlot *slot,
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

static bool suits(const BufferSlot *slot, const BufferBinding *window, Error *error)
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

bool module_inputs_bind(ModuleInputs *inputs, const BufferSlot *slot, BufferBinding window,
                        Error *error)
{
    if (!suits(slot, &window, error))
        return fail_at_slot(slot, -1, error);
    window.set = slot->set;
    window.binding = slot->binding;
    window.address &= ADDRESS_MASK;
    window.is_window = true;
    BufferBinding *earlier = module_inputs_find(inputs, slot, window.index);
    if (earlier)
        *earlier = window;
    else
        VEC_PUSH(&inputs->buffers, window);
    return true;
}

bool module_inputs_push(ModuleInputs *inputs, const Interface *interface, uint64_t offset,
                        const Bytes *bytes, Error *error)
{
    Bytes *push = &inputs->push;
    if (!interface->has_push)
        return fail(error, ERROR_INPUT, "the module has no push constants");
    if (offset > MOST_PUSH_BYTES || offset + bytes->count > MOST_PUSH_BYTES)
        return fail(error, ERROR_INPUT, "push constants end at byte %d at most", MOST_PUSH_BYTES);
    while (push->count < offset + bytes->count)
        VEC_PUSH(push, 0);
    for (size_t i = 0; i < bytes->count; i++)
        push->items[offset + i] = bytes->items[i];
    return true;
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

static bool check_image(const ImageSlot *slot, const ModuleInputs *inputs, Error *error)
{
    VEC_EACH (bound, &inputs->images)
        if (bound->set == slot->set && bound->binding == slot->binding)
            return true;
    return fail(
        error, ERROR_INPUT,
        "the module uses %s at binding %u.%u (%s), which only an emulator's layout can bind",
        slot->kind == SLOT_SAMPLER ? "a sampler" : "an image", slot->set, slot->binding,
        slot->name);
}

bool module_inputs_check(const ModuleInputs *inputs, const Interface *interface, Error *error)
{
    VEC_EACH (slot, &interface->images)
        if (slot->is_used && !check_image(slot, inputs, error))
            return false;
    VEC_EACH (slot, &interface->buffers)
        if (!check_slot(slot, inputs, error))
            return false;
    return inputs->push.count >= interface->push_bytes ||
           fail(error, ERROR_INPUT,
                "the module has %" PRIu64 " bytes of push constants, and %zu are bound; add "
                "`bind push TYPE {VALUE, ...}`",
                interface->push_bytes, inputs->push.count);
}
