// A module's declarations, and putting its sections together.
#include "spirv/writer.h"

#include "base/bits.h"
#include "base/hash.h"

enum { SPIRV_1_5 = 0x00010500 };

void spv_append(Words *section, SpvOp op, const uint32_t *operands, size_t count)
{
    VEC_RESERVE(section, section->count + 1 + count);
    uint32_t *words = section->items + section->count;
    words[0] = (count + 1) << SpvWordCountShift | op;
    for (size_t i = 0; i < count; i++)
        words[1 + i] = operands[i];
    section->count += 1 + count;
}

// The shorter is copied into the longer, since fresh memory costs more than moving words does.
void spv_join(Words *first, Words *second)
{
    if (first->count >= second->count) {
        VEC_APPEND(first, second->items, second->count);
        VEC_FREE(second);
        return;
    }
    VEC_RESERVE(second, first->count + second->count);
    memmove(second->items + first->count, second->items, 4 * second->count);
    if (first->count)
        memcpy(second->items, first->items, 4 * first->count);
    second->count += first->count;
    VEC_FREE(first);
    *first = *second;
    *second = (Words){0};
}

// Adds words to the instruction that starts at `start`, the section's last.
static void extend(Words *section, size_t start, const void *bytes, size_t size)
{
    size_t count = (size + 3) / 4;
    if (!count)
        return;
    VEC_RESERVE(section, section->count + count);
    section->items[section->count + count - 1] = 0;
    memcpy(section->items + section->count, bytes, size);
    section->count += count;
    section->items[start] += count << SpvWordCountShift;
}

static void append_with_string(Words *section, SpvOp op, const uint32_t *operands, size_t count,
                               const char *string)
{
    size_t start = section->count;
    spv_append(section, op, operands, count);
    extend(section, start, string, strlen(string) + 1);
}

static SpvId lookup(const Map *map, uint64_t key)
{
    return (uintptr_t)map_get(map, key);
}

SpvId spv_recall(const SpvWriter *w, const char *name, uint64_t number)
{
    return lookup(&w->made, hash_string(number, name));
}

SpvId spv_remember(SpvWriter *w, const char *name, uint64_t number, SpvId id)
{
    map_put(&w->made, hash_string(number, name), (void *)(uintptr_t)id);
    return id;
}

static bool is_first(SpvWriter *w, const char *name, uint64_t number)
{
    return !spv_recall(w, name, number) && spv_remember(w, name, number, 1);
}

void spv_capability(SpvWriter *w, SpvCapability capability)
{
    if (is_first(w, "OpCapability", capability))
        spv_append(&w->capabilities, SpvOpCapability, SPV_WORDS(capability));
}

// The entry point isn't known yet, so `modes` holds pairs of mode and operand.
void spv_execution_mode(SpvWriter *w, SpvExecutionMode mode, uint32_t operand)
{
    if (is_first(w, "OpExecutionMode", (uint64_t)mode << 32 | operand)) {
        VEC_PUSH(&w->modes, mode);
        VEC_PUSH(&w->modes, operand);
    }
}

SpvId spv_string(SpvWriter *w, const char *string)
{
    SpvId id = spv_id(w);
    append_with_string(&w->strings, SpvOpString, SPV_WORDS(id), string);
    return id;
}

void spv_name(SpvWriter *w, SpvId id, const char *name)
{
    if (name)
        append_with_string(&w->names, SpvOpName, SPV_WORDS(id), name);
}

void spv_member_name(SpvWriter *w, SpvId type, uint32_t member, const char *name)
{
    append_with_string(&w->names, SpvOpMemberName, SPV_WORDS(type, member), name);
}

static SpvId declare(SpvWriter *w, SpvOp op, SpvId type, const uint32_t *operands, size_t count)
{
    SpvId id = spv_id(w);
    size_t start = w->globals.count;
    spv_append(&w->globals, op, (uint32_t[]){type, id} + !type, type ? 2 : 1);
    extend(&w->globals, start, operands, count * sizeof *operands);
    return id;
}

SpvId spv_declare_unique(SpvWriter *w, SpvOp op, const uint32_t *operands, size_t count)
{
    return declare(w, op, 0, operands, count);
}

SpvId spv_declare(SpvWriter *w, SpvOp op, SpvId type, const uint32_t *operands, size_t count)
{
    uint64_t key = (uint64_t)type << 32 | count << 16 | op;
    for (size_t i = 0; i < count; i++)
        key = hash_mix(key) + operands[i];
    SpvId id = lookup(&w->declared, key);
    if (!id) {
        id = declare(w, op, type, operands, count);
        map_put(&w->declared, key, (void *)(uintptr_t)id);
    }
    return id;
}

static SpvId number_type(SpvWriter *w, SpvOp op, const uint32_t *operands, size_t count,
                         SpvCapability capability)
{
    SpvId unused = w->bound, type = spv_declare(w, op, 0, operands, count);
    if (type == unused && operands[0] != 32)
        spv_capability(w, capability);
    return type;
}

SpvId spv_int_type(SpvWriter *w, unsigned width, bool is_signed)
{
    SpvCapability narrow = width == 8 ? SpvCapabilityInt8 : SpvCapabilityInt16;
    return number_type(w, SpvOpTypeInt, SPV_WORDS(width, is_signed),
                       width == 64 ? SpvCapabilityInt64 : narrow);
}

SpvId spv_float_type(SpvWriter *w, unsigned width)
{
    return number_type(w, SpvOpTypeFloat, SPV_WORDS(width),
                       width == 64 ? SpvCapabilityFloat64 : SpvCapabilityFloat16);
}

SpvId spv_vector_type(SpvWriter *w, SpvId element, unsigned count)
{
    return count == 1 ? element : spv_type(w, SpvOpTypeVector, element, count);
}

SpvId spv_array_type(SpvWriter *w, SpvId element, uint32_t count)
{
    SpvId length = spv_u32(w, count);
    return spv_type(w, SpvOpTypeArray, element, length);
}

SpvId spv_pointer_type(SpvWriter *w, SpvStorageClass storage, SpvId type)
{
    return spv_type(w, SpvOpTypePointer, storage, type);
}

SpvId spv_bool(SpvWriter *w, bool value)
{
    return spv_declare(w, value ? SpvOpConstantTrue : SpvOpConstantFalse, w->bool_type, NULL, 0);
}

SpvId spv_u32(SpvWriter *w, uint32_t value)
{
    return spv_declare(w, SpvOpConstant, w->u32, &value, 1);
}

SpvId spv_u64(SpvWriter *w, uint64_t value)
{
    return spv_declare(w, SpvOpConstant, spv_int_type(w, 64, false), SPV_WORDS(value, value >> 32));
}

SpvId spv_f32(SpvWriter *w, float value)
{
    return spv_declare(w, SpvOpConstant, spv_float_type(w, 32), SPV_WORDS(f32_bits(value)));
}

SpvId spv_zero(SpvWriter *w, SpvId type)
{
    return spv_declare(w, SpvOpConstantNull, type, NULL, 0);
}

SpvId spv_variable(SpvWriter *w, SpvStorageClass storage, SpvId type, const char *name,
                   SpvId initial)
{
    SpvId pointer = spv_pointer_type(w, storage, type), id = spv_id(w);
    bool local = storage == SpvStorageClassFunction;
    spv_append(local ? &w->function->head : &w->globals, SpvOpVariable,
               (uint32_t[]){pointer, id, storage, initial}, initial ? 4 : 3);
    if (!local)
        VEC_PUSH(&w->interface, id);
    spv_name(w, id, name);
    return id;
}

SpvId spv_builtin(SpvWriter *w, SpvBuiltIn builtin, SpvId type)
{
    SpvId variable = spv_recall(w, "BuiltIn", builtin);
    if (!variable) {
        variable = spv_variable(w, SpvStorageClassInput, type, NULL, 0);
        spv_decorate(w, variable, SpvDecorationBuiltIn, builtin);
        if (w->model == SpvExecutionModelFragment)
            spv_decorate(w, variable, SpvDecorationFlat);
        spv_remember(w, "BuiltIn", builtin, variable);
    }
    return spv_load(w, type, variable);
}

SpvId spv_storage_buffer(SpvWriter *w, uint32_t binding, unsigned dwords, const char *name)
{
    return spv_storage_buffer_of(w, binding, spv_vector_type(w, w->u32, dwords), 4 * dwords, name);
}

SpvId spv_storage_buffer_of(SpvWriter *w, uint32_t binding, SpvId element, unsigned stride,
                            const char *name)
{
    SpvId array = spv_unique_type(w, SpvOpTypeRuntimeArray, element);
    SpvId block = spv_unique_type(w, SpvOpTypeStruct, array);
    spv_decorate(w, array, SpvDecorationArrayStride, stride);
    spv_decorate(w, block, SpvDecorationBlock);
    spv_decorate_member(w, block, 0, SpvDecorationOffset, 0);
    spv_decorate_member(w, block, 0, SpvDecorationCoherent);
    spv_member_name(w, block, 0, "words");
    char *block_name = alloc_printf("%s_buffer", name);
    spv_name(w, block, block_name);
    free(block_name);

    SpvId buffer = spv_variable(w, SpvStorageClassStorageBuffer, block, name, 0);
    spv_decorate(w, buffer, SpvDecorationDescriptorSet, 0);
    spv_decorate(w, buffer, SpvDecorationBinding, binding);
    return buffer;
}

void spv_init(SpvWriter *w)
{
    *w = (SpvWriter){.bound = 1, .model = SpvExecutionModelGLCompute};
    spv_capability(w, SpvCapabilityShader);
    w->glsl = spv_id(w);
    w->void_type = spv_declare(w, SpvOpTypeVoid, 0, NULL, 0);
    w->bool_type = spv_declare(w, SpvOpTypeBool, 0, NULL, 0);
    w->u32 = spv_int_type(w, 32, false);
}

void spv_free(SpvWriter *w)
{
    while (w->function)
        spv_end_function(w, 0);
    Words *sections[] = {&w->capabilities, &w->modes,   &w->strings,   &w->names,
                         &w->decorations,  &w->globals, &w->functions, &w->interface};
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        VEC_FREE(sections[i]);
    map_free(&w->declared, NULL);
    map_free(&w->made, NULL);
}

static void append_entry_point(const SpvWriter *w, Words *module, SpvId entry,
                               const uint32_t size[3])
{
    size_t start = module->count;
    append_with_string(module, SpvOpEntryPoint, SPV_WORDS(w->model, entry), "main");
    extend(module, start, w->interface.items, w->interface.count * sizeof(uint32_t));
    if (w->model == SpvExecutionModelFragment)
        spv_append(module, SpvOpExecutionMode, SPV_WORDS(entry, SpvExecutionModeOriginUpperLeft));
    if (w->model == SpvExecutionModelGLCompute)
        spv_append(module, SpvOpExecutionMode,
                   SPV_WORDS(entry, SpvExecutionModeLocalSize, size[0], size[1], size[2]));
    for (size_t i = 0; i < w->modes.count; i += 2)
        spv_append(module, SpvOpExecutionMode,
                   SPV_WORDS(entry, w->modes.items[i], w->modes.items[i + 1]));
}

Words spv_finish(SpvWriter *w, SpvId entry, const uint32_t local_size[3])
{
    Words module = {0};
    const uint32_t header[] = {SpvMagicNumber, SPIRV_1_5, 0, w->bound, 0};
    VEC_APPEND(&module, header, COUNT_OF(header));
    VEC_APPEND(&module, w->capabilities.items, w->capabilities.count);
    append_with_string(&module, SpvOpExtInstImport, SPV_WORDS(w->glsl), "GLSL.std.450");
    spv_append(&module, SpvOpMemoryModel,
               SPV_WORDS(SpvAddressingModelLogical, SpvMemoryModelGLSL450));
    append_entry_point(w, &module, entry, local_size);
    Words *rest[] = {&w->strings, &w->names, &w->decorations, &w->globals, &w->functions};
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        spv_join(&module, rest[i]);
    return module;
}
