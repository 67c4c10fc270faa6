// Reflection, by SPIRV-Cross.
#include "module/interface.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/bits.h"
#include "glsl/cross.h"

#define COMPILER(cross, name, ...) CROSS(cross, compiler_##name)((cross)->compiler, __VA_ARGS__)

void interface_free(Interface *interface)
{
    free(interface->entry);
    VEC_FREE(&interface->buffers);
    VEC_FREE(&interface->constants);
}

const BufferSlot *interface_slot(const Interface *interface, uint32_t set, uint32_t binding)
{
    VEC_EACH (slot, &interface->buffers)
        if (slot->set == set && slot->binding == binding)
            return slot;
    return NULL;
}

void slot_print(const BufferSlot *slot, int64_t element, Text *text)
{
    text_printf(text, "%u.%u", slot->set, slot->binding);
    if (slot->is_array && element >= 0)
        text_printf(text, "[%" PRId64 "]", element);
    if (*slot->name)
        text_printf(text, " (%s)", slot->name);
}

static const char *model_name(SpvExecutionModel model)
{
    static const char *const names[] = {
        "vertex",   "tessellation control", "tessellation evaluation",
        "geometry", "fragment (pixel)",     "compute",
        "OpenCL"};
    return model < COUNT_OF(names) ? names[model] : "mesh or ray tracing";
}

static bool choose_entry(const Cross *cross, const char *name, Interface *interface, Error *error)
{
    const spvc_entry_point *entries, *chosen = NULL, *other = NULL;
    size_t count;
    if (COMPILER(cross, get_entry_points, &entries, &count))
        return cross_fail(cross, error);
    for (const spvc_entry_point *entry = entries; entry < entries + count; entry++) {
        if (name && strcmp(entry->name, name) != 0)
            continue;
        if (entry->execution_model != SpvExecutionModelGLCompute)
            other = entry;
        else if (chosen)
            return fail(error, ERROR_INPUT,
                        "the module has several entry points; choose one, as in `entry %s`",
                        chosen->name);
        else
            chosen = entry;
    }
    if (!chosen && other)
        return fail(error, ERROR_INPUT,
                    "this is a %s module, and only a compute module can be run; --translator "
                    "checks other stages",
                    model_name(other->execution_model));
    if (!chosen)
        return fail(error, ERROR_INPUT, "the module has no entry point '%s'", name ? name : "main");
    interface->entry = alloc_string(chosen->name);
    return !COMPILER(cross, set_entry_point, chosen->name, chosen->execution_model) ||
           cross_fail(cross, error);
}

static void find_threads(const Cross *cross, uint32_t threads[3])
{
    spvc_specialization_constant x, y, z;
    if (COMPILER(cross, get_work_group_size_specialization_constants, &x, &y, &z) &&
        (x.id || y.id || z.id))
        return;
    for (unsigned axis = 0; axis < 3; axis++)
        threads[axis] =
            COMPILER(cross, get_execution_mode_argument_by_index, SpvExecutionModeLocalSize, axis);
}

typedef struct {
    const spvc_reflected_resource *items;
    size_t count;
} Resources;

static Resources resources_of(const Cross *cross, spvc_resources all, spvc_resource_type type)
{
    Resources list = {0};
    CROSS(cross, resources_get_resource_list_for_type)(all, type, &list.items, &list.count);
    return list;
}

// 0 where SPIRV-Cross can't tell, as for a block that ends in an empty struct.
static size_t block_bytes(const Cross *cross, const spvc_reflected_resource *resource)
{
    size_t size;
    spvc_type block = COMPILER(cross, get_type_handle, resource->base_type_id);
    return COMPILER(cross, get_declared_struct_size, block, &size) ? 0 : size;
}

static BufferSlot slot_of(const Cross *cross, const spvc_reflected_resource *resource)
{
    spvc_type type = COMPILER(cross, get_type_handle, resource->type_id);
    BufferSlot slot = {
        .set = COMPILER(cross, get_decoration, resource->id, SpvDecorationDescriptorSet),
        .binding = COMPILER(cross, get_decoration, resource->id, SpvDecorationBinding),
        .is_array = CROSS(cross, type_get_num_array_dimensions)(type) > 0,
        .elements = 1,
        .least_bytes = block_bytes(cross, resource),
    };
    if (slot.is_array)
        slot.elements = CROSS(cross, type_array_dimension_is_literal)(type, 0)
                            ? CROSS(cross, type_get_array_dimension)(type, 0)
                            : 0;
    const char *name = COMPILER(cross, get_name, resource->id);
    snprintf(slot.name, sizeof slot.name, "%s",
             *name ? name : COMPILER(cross, get_name, resource->base_type_id));
    return slot;
}

static bool add_slot(Interface *interface, BufferSlot slot, Error *error)
{
    BufferSlot *known = (BufferSlot *)interface_slot(interface, slot.set, slot.binding);
    if (!known) {
        VEC_PUSH(&interface->buffers, slot);
        return true;
    }
    if (!slot.is_used)
        return true;
    if (known->is_uniform != slot.is_uniform)
        return fail(error, ERROR_INPUT,
                    "the module uses binding %u.%u both as a storage and as a uniform buffer",
                    slot.set, slot.binding);
    known->is_array |= slot.is_array;
    known->elements = MAX(known->elements, slot.elements);
    known->least_bytes = MAX(known->least_bytes, slot.least_bytes);
    return true;
}

static bool add_buffers(const Cross *cross, spvc_resources resources, bool used,
                        Interface *interface, Error *error)
{
    for (int uniform = 0; uniform < 2; uniform++) {
        Resources list = resources_of(cross, resources,
                                      uniform ? SPVC_RESOURCE_TYPE_UNIFORM_BUFFER
                                              : SPVC_RESOURCE_TYPE_STORAGE_BUFFER);
        for (size_t i = 0; i < list.count; i++) {
            BufferSlot slot = slot_of(cross, &list.items[i]);
            slot.is_uniform = uniform;
            slot.is_used = used;
            if (!add_slot(interface, slot, error))
                return false;
        }
    }
    Resources push = resources_of(cross, resources, SPVC_RESOURCE_TYPE_PUSH_CONSTANT);
    interface->has_push |= push.count > 0;
    if (used && push.count)
        interface->push_bytes = MAX(block_bytes(cross, push.items), 1);
    return true;
}

static bool refuse_others(const Cross *cross, spvc_resources used, Error *error)
{
    static const struct {
        spvc_resource_type type;
        const char *noun;
    } others[] = {
        {SPVC_RESOURCE_TYPE_STORAGE_IMAGE, "a storage image"},
        {SPVC_RESOURCE_TYPE_SAMPLED_IMAGE, "a sampled image"},
        {SPVC_RESOURCE_TYPE_SEPARATE_IMAGE, "an image"},
        {SPVC_RESOURCE_TYPE_SEPARATE_SAMPLERS, "a sampler"},
        {SPVC_RESOURCE_TYPE_ACCELERATION_STRUCTURE, "an acceleration structure"},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        Resources list = resources_of(cross, used, others[i].type);
        if (list.count)
            return fail(error, ERROR_INPUT,
                        "the module uses %s at binding %u.%u, and only buffers can be bound",
                        others[i].noun,
                        COMPILER(cross, get_decoration, list.items->id, SpvDecorationDescriptorSet),
                        COMPILER(cross, get_decoration, list.items->id, SpvDecorationBinding));
    }
    return true;
}

static bool find_constants(const Cross *cross, Interface *interface, Error *error)
{
    const spvc_specialization_constant *constants;
    size_t count;
    if (COMPILER(cross, get_specialization_constants, &constants, &count))
        return cross_fail(cross, error);
    for (size_t i = 0; i < count; i++) {
        spvc_constant constant = COMPILER(cross, get_constant_handle, constants[i].id);
        spvc_type type =
            COMPILER(cross, get_type_handle, CROSS(cross, constant_get_type)(constant));
        spvc_basetype base = CROSS(cross, type_get_basetype)(type);
        ConstantSlot slot = {.id = constants[i].constant_id, .bytes = sizeof(uint32_t)};
        if (base != SPVC_BASETYPE_BOOLEAN) {
            slot.bytes = CROSS(cross, type_get_bit_width)(type) / 8;
            slot.kind = base >= SPVC_BASETYPE_FP16 ? CONSTANT_FLOAT : CONSTANT_INTEGER;
        }
        snprintf(slot.name, sizeof slot.name, "%s", COMPILER(cross, get_name, constants[i].id));
        VEC_PUSH(&interface->constants, slot);
    }
    return true;
}

static int by_binding(const void *a, const void *b)
{
    const BufferSlot *first = a, *second = b;
    if (first->set != second->set)
        return first->set > second->set ? 1 : -1;
    return (first->binding > second->binding) - (first->binding < second->binding);
}

static bool find_resources(const Cross *cross, Interface *interface, Error *error)
{
    spvc_set active;
    spvc_resources used, all;
    if (COMPILER(cross, get_active_interface_variables, &active) ||
        COMPILER(cross, create_shader_resources_for_active_variables, &used, active) ||
        COMPILER(cross, create_shader_resources, &all))
        return cross_fail(cross, error);
    if (!refuse_others(cross, used, error) || !add_buffers(cross, used, true, interface, error) ||
        !add_buffers(cross, all, false, interface, error))
        return false;
    if (interface->buffers.count)
        qsort(interface->buffers.items, interface->buffers.count, sizeof(BufferSlot), by_binding);
    return true;
}

bool interface_reflect(const Words *module, const char *entry, Interface *interface, Error *error)
{
    *interface = (Interface){0};
    Cross cross;
    bool ok = cross_open(&cross, module, error) && choose_entry(&cross, entry, interface, error) &&
              find_resources(&cross, interface, error) && find_constants(&cross, interface, error);
    if (ok)
        find_threads(&cross, interface->threads);
    cross_close(&cross);
    return ok;
}
