// Reflection: an entry point's resources, inputs and outputs, from the parsed module.
#include "module/interface.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/bits.h"
#include "module/types.h"

typedef struct {
    const SpirvModule *module;
    Interface *interface;
    bool *is_used; // by id: named in a function that the entry point reaches
    Error *error;
} Reflector;

void interface_free(Interface *interface)
{
    free(interface->entry);
    VEC_FREE(&interface->buffers);
    VEC_FREE(&interface->images);
    VEC_FREE(&interface->constants);
    VEC_FREE(&interface->inputs);
    VEC_FREE(&interface->outputs);
}

const BufferSlot *interface_slot(const Interface *interface, uint32_t set, uint32_t binding)
{
    VEC_EACH (slot, &interface->buffers)
        if (slot->set == set && slot->binding == binding)
            return slot;
    return NULL;
}

const StageSlot *interface_built_in(const StageSlots *slots, SpvBuiltIn built_in)
{
    VEC_EACH (slot, slots)
        if (slot->is_built_in && slot->built_in == built_in)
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

const char *execution_model_name(SpvExecutionModel model)
{
    static const char *const names[] = {
        "vertex",   "tessellation control", "tessellation evaluation",
        "geometry", "fragment (pixel)",     "compute",
        "OpenCL"};
    return model < COUNT_OF(names) ? names[model] : "mesh or ray tracing";
}

static bool is_compute(const SpirvInstruction *entry)
{
    return entry->operands[0] == SpvExecutionModelGLCompute;
}

static const SpirvInstruction *choose_entry(const SpirvModule *module, const char *name,
                                            Error *error)
{
    const SpirvInstruction *chosen = NULL;
    bool has_rival = false;
    VEC_EACH (entry, &module->instructions) {
        if (entry->op != SpvOpEntryPoint ||
            (name && strcmp((const char *)&entry->operands[2], name) != 0))
            continue;
        if (!chosen || is_compute(entry) > is_compute(chosen)) {
            chosen = entry;
            has_rival = false;
        } else {
            has_rival |= is_compute(entry) == is_compute(chosen);
        }
    }
    if (!chosen)
        fail(error, ERROR_INPUT, "the module has no entry point '%s'", name ? name : "main");
    else if (has_rival)
        fail(error, ERROR_INPUT,
             "the module has several entry points; choose one, as in `entry %s`",
             (const char *)&chosen->operands[2]);
    return has_rival ? NULL : chosen;
}

static void mark_used(Reflector *reflector)
{
    const SpirvModule *module = reflector->module;
    const SpirvInstruction *end = module->instructions.items + module->instructions.count;
    Words functions = {0};
    VEC_PUSH(&functions, reflector->interface->function);
    while (functions.count) {
        uint32_t function = functions.items[--functions.count];
        for (const SpirvInstruction *at = spirv_definition(module, function);
             at != end && at->function == function; at++)
            for (uint32_t i = 0; i < at->count; i++) {
                uint32_t id = at->operands[i];
                if (!at->is_id[i] || reflector->is_used[id])
                    continue;
                reflector->is_used[id] = true;
                if (spirv_definition(module, id)->op == SpvOpFunction)
                    VEC_PUSH(&functions, id);
            }
    }
    VEC_FREE(&functions);
}

static bool has(const SpirvModule *module, uint32_t id, SpvDecoration kind)
{
    return spirv_decorated(module, id, SPIRV_NO_MEMBER, kind, NULL);
}

static uint32_t number(const SpirvModule *module, uint32_t id, SpvDecoration kind)
{
    uint32_t value = 0;
    spirv_decorated(module, id, SPIRV_NO_MEMBER, kind, &value);
    return value;
}

static void find_threads(const SpirvModule *module, Interface *interface)
{
    const SpirvInstruction *mode;
    const uint32_t *ids = NULL;
    if ((mode = spirv_execution_mode(module, interface->function, SpvExecutionModeLocalSize, NULL)))
        memcpy(interface->threads, mode->operands + 2, sizeof interface->threads);
    if ((mode =
             spirv_execution_mode(module, interface->function, SpvExecutionModeLocalSizeId, NULL)))
        ids = mode->operands + 2;
    VEC_EACH (constant, &module->instructions)
        if ((constant->op == SpvOpConstantComposite ||
             constant->op == SpvOpSpecConstantComposite) &&
            constant->count == 3 &&
            number(module, constant->result, SpvDecorationBuiltIn) == SpvBuiltInWorkgroupSize)
            ids = constant->operands;
    if (!ids)
        return;
    memcpy(interface->thread_ids, ids, sizeof interface->thread_ids);
    for (unsigned axis = 0; axis < 3; axis++) {
        const SpirvInstruction *constant = spirv_definition(module, ids[axis]);
        if (constant->op != SpvOpConstant) {
            memset(interface->threads, 0, sizeof interface->threads);
            return;
        }
        interface->threads[axis] = constant->operands[0];
    }
}

// A resource's own type, within the array of them that the variable may be.
static const SpirvInstruction *resource_type(const SpirvModule *module, uint32_t variable,
                                             bool *is_array, uint32_t *elements)
{
    const SpirvInstruction *type = spirv_definition(module, spirv_pointee(module, variable));
    *is_array = type->op == SpvOpTypeArray || type->op == SpvOpTypeRuntimeArray;
    *elements = 1;
    if (!*is_array)
        return type;
    const SpirvInstruction *length = spirv_definition(module, spirv_operand(type, 1));
    *elements = length->op == SpvOpConstant ? length->operands[0] : 0;
    return spirv_definition(module, type->operands[0]);
}

static bool is_read_only(const SpirvModule *module, uint32_t variable,
                         const SpirvInstruction *block)
{
    bool all = block->count > 0;
    for (uint32_t i = 0; all && i < block->count; i++)
        all = spirv_decorated(module, block->result, i, SpvDecorationNonWritable, NULL);
    return all || has(module, variable, SpvDecorationNonWritable);
}

static bool add_buffer(Reflector *reflector, const SpirvInstruction *variable)
{
    const SpirvModule *module = reflector->module;
    uint32_t id = variable->result;
    BufferSlot slot = {
        .set = number(module, id, SpvDecorationDescriptorSet),
        .binding = number(module, id, SpvDecorationBinding),
        .is_used = reflector->is_used[id],
        .variable = id,
    };
    const SpirvInstruction *block = resource_type(module, id, &slot.is_array, &slot.elements);
    slot.is_uniform = variable->operands[0] == SpvStorageClassUniform &&
                      !has(module, block->result, SpvDecorationBufferBlock);
    slot.is_read_only = slot.is_uniform || is_read_only(module, id, block);
    slot.least_bytes = spirv_type_bytes(module, block->result);
    snprintf(slot.name, sizeof slot.name, "%s",
             spirv_name(module, *spirv_name(module, id) ? id : block->result));

    BufferSlot *known = (BufferSlot *)interface_slot(reflector->interface, slot.set, slot.binding);
    if (!known) {
        VEC_PUSH(&reflector->interface->buffers, slot);
    } else if (slot.is_used && !known->is_used) {
        *known = slot;
    } else if (slot.is_used) {
        if (known->is_uniform != slot.is_uniform)
            return fail(reflector->error, ERROR_INPUT,
                        "the module uses binding %u.%u both as a storage and as a uniform buffer",
                        slot.set, slot.binding);
        known->is_array |= slot.is_array;
        known->is_read_only &= slot.is_read_only;
        known->elements = MAX(known->elements, slot.elements);
        known->least_bytes = MAX(known->least_bytes, slot.least_bytes);
    }
    return true;
}

static void add_image(Reflector *reflector, uint32_t id)
{
    enum { TEXELS, DIM, DEPTH, ARRAYED, MULTISAMPLED, SAMPLED, FORMAT };
    const SpirvModule *module = reflector->module;
    ImageSlot slot = {
        .variable = id,
        .set = number(module, id, SpvDecorationDescriptorSet),
        .binding = number(module, id, SpvDecorationBinding),
        .is_used = reflector->is_used[id],
    };
    snprintf(slot.name, sizeof slot.name, "%s", spirv_name(module, id));
    const SpirvInstruction *type = resource_type(module, id, &slot.is_array, &slot.elements);
    slot.kind = type->op == SpvOpTypeSampler        ? SLOT_SAMPLER
                : type->op == SpvOpTypeSampledImage ? SLOT_COMBINED_IMAGE
                : type->op != SpvOpTypeImage        ? SLOT_ACCELERATION_STRUCTURE
                : type->operands[SAMPLED] == 2      ? SLOT_STORAGE_IMAGE
                                                    : SLOT_SAMPLED_IMAGE;
    if (slot.kind == SLOT_COMBINED_IMAGE)
        type = spirv_definition(module, type->operands[0]);
    if (type->op == SpvOpTypeImage) {
        slot.texels = spirv_type_shape(module, type->operands[TEXELS]).kind;
        slot.dim = type->operands[DIM];
        slot.is_depth = type->operands[DEPTH] == 1;
        slot.is_layered = type->operands[ARRAYED];
        slot.is_multisampled = type->operands[MULTISAMPLED];
        slot.format = type->operands[FORMAT];
    }
    VEC_PUSH(&reflector->interface->images, slot);
}

static void add_push_constants(Reflector *reflector, uint32_t id)
{
    Interface *interface = reflector->interface;
    const SpirvInstruction *block =
        spirv_definition(reflector->module, spirv_pointee(reflector->module, id));
    if (interface->has_push && !reflector->is_used[id])
        return;
    interface->has_push = true;
    interface->push_variable = id;
    for (uint32_t i = 0, offset = 0; i < block->count; i++) {
        spirv_decorated(reflector->module, block->result, i, SpvDecorationOffset, &offset);
        interface->push_start = i ? MIN(interface->push_start, offset) : offset;
    }
    if (reflector->is_used[id])
        interface->push_bytes = MAX(spirv_type_bytes(reflector->module, block->result), 1);
}

// Adds what a variable's or a member's decorations say.
static void decorate_slot(const SpirvModule *module, uint32_t id, uint32_t member, StageSlot *slot)
{
    uint32_t built_in = slot->built_in;
    slot->is_built_in |= spirv_decorated(module, id, member, SpvDecorationBuiltIn, &built_in);
    slot->built_in = built_in;
    spirv_decorated(module, id, member, SpvDecorationLocation, &slot->location);
    spirv_decorated(module, id, member, SpvDecorationComponent, &slot->component);
    spirv_decorated(module, id, member, SpvDecorationIndex, &slot->index);
    slot->is_flat |= spirv_decorated(module, id, member, SpvDecorationFlat, NULL);
    slot->is_linear |= spirv_decorated(module, id, member, SpvDecorationNoPerspective, NULL);
    slot->is_centroid |= spirv_decorated(module, id, member, SpvDecorationCentroid, NULL);
    slot->is_per_sample |= spirv_decorated(module, id, member, SpvDecorationSample, NULL);
    slot->is_per_vertex |= spirv_decorated(module, id, member, SpvDecorationPerVertexKHR, NULL);
    slot->is_explicit |= spirv_decorated(module, id, member, SpvDecorationExplicitInterpAMD, NULL);
}

static void add_stage_slots(Reflector *reflector, uint32_t id, StageSlots *slots)
{
    const SpirvModule *module = reflector->module;
    const SpirvInstruction *type = spirv_definition(module, spirv_pointee(module, id));
    bool is_block = type->op == SpvOpTypeStruct;
    StageSlot whole = {.variable = id,
                       .variable_scalars = spirv_type_shape(module, type->result).scalars,
                       .is_used = reflector->is_used[id]};
    decorate_slot(module, id, SPIRV_NO_MEMBER, &whole);
    for (uint32_t i = 0; i < (is_block ? type->count : 1); i++) {
        StageSlot slot = whole;
        TypeShape shape = spirv_type_shape(module, is_block ? type->operands[i] : type->result);
        if (is_block)
            decorate_slot(module, type->result, i, &slot);
        snprintf(slot.name, sizeof slot.name, "%s",
                 is_block ? spirv_member_name(module, type->result, i) : spirv_name(module, id));
        slot.scalars = shape.scalars;
        slot.kind = shape.kind;
        slot.bits = shape.bits;
        slot.components = shape.components;
        VEC_PUSH(slots, slot);
        unsigned locations_each = shape.bits == 64 && shape.components > 2 ? 2 : 1;
        whole.first += shape.scalars;
        whole.location = slot.location + shape.scalars / MAX(shape.components, 1) * locations_each;
    }
}

static bool lists(const SpirvInstruction *entry, uint32_t id)
{
    for (uint32_t i = 2; i < entry->count; i++)
        if (entry->is_id[i] && entry->operands[i] == id)
            return true;
    return false;
}

static bool add_variable(Reflector *reflector, const SpirvInstruction *entry,
                         const SpirvInstruction *variable)
{
    Interface *interface = reflector->interface;
    SpvStorageClass storage = variable->operands[0];
    uint32_t id = variable->result;
    if (storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer)
        return add_buffer(reflector, variable);
    if (storage == SpvStorageClassUniformConstant)
        add_image(reflector, id);
    else if (storage == SpvStorageClassPushConstant)
        add_push_constants(reflector, id);
    else if ((storage == SpvStorageClassInput || storage == SpvStorageClassOutput) &&
             (reflector->is_used[id] || lists(entry, id)))
        add_stage_slots(reflector, id,
                        storage == SpvStorageClassInput ? &interface->inputs : &interface->outputs);
    return true;
}

static void add_constant(Reflector *reflector, const SpirvInstruction *constant)
{
    ConstantSlot slot = {.bytes = sizeof(uint32_t)};
    if (!spirv_decorated(reflector->module, constant->result, SPIRV_NO_MEMBER, SpvDecorationSpecId,
                         &slot.id))
        return;
    TypeShape shape = spirv_type_shape(reflector->module, constant->type);
    if (shape.kind != SCALAR_BOOL) {
        slot.bytes = shape.bits / 8;
        slot.kind = shape.kind == SCALAR_FLOAT ? CONSTANT_FLOAT : CONSTANT_INTEGER;
    }
    snprintf(slot.name, sizeof slot.name, "%s", spirv_name(reflector->module, constant->result));
    VEC_PUSH(&reflector->interface->constants, slot);
}

static int compare_bindings(uint64_t set, uint32_t binding, uint64_t other_set, uint32_t other)
{
    uint64_t first = set << 32 | binding, second = other_set << 32 | other;
    return (first > second) - (first < second);
}

static int buffers_by_binding(const void *a, const void *b)
{
    const BufferSlot *first = a, *second = b;
    return compare_bindings(first->set, first->binding, second->set, second->binding);
}

static int images_by_binding(const void *a, const void *b)
{
    const ImageSlot *first = a, *second = b;
    return compare_bindings(first->set, first->binding, second->set, second->binding);
}

bool interface_read(const SpirvModule *module, const char *name, Interface *interface, Error *error)
{
    *interface = (Interface){0};
    const SpirvInstruction *entry = choose_entry(module, name, error);
    if (!entry)
        return false;
    interface->entry = alloc_string((const char *)&entry->operands[2]);
    interface->stage = entry->operands[0];
    interface->function = entry->operands[1];
    find_threads(module, interface);

    Reflector reflector = {module, interface, alloc_zeroed(module->bound, sizeof(bool)), error};
    mark_used(&reflector);
    bool ok = true;
    VEC_EACH (instruction, &module->instructions) {
        if (instruction->op == SpvOpVariable)
            ok = ok && add_variable(&reflector, entry, instruction);
        else if (instruction->op >= SpvOpSpecConstantTrue && instruction->op <= SpvOpSpecConstant)
            add_constant(&reflector, instruction);
    }
    free(reflector.is_used);
    if (interface->buffers.count)
        qsort(interface->buffers.items, interface->buffers.count, sizeof(BufferSlot),
              buffers_by_binding);
    if (interface->images.count)
        qsort(interface->images.items, interface->images.count, sizeof(ImageSlot),
              images_by_binding);
    return ok;
}
