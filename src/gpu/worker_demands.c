// Reads from a module what it asks of a device's limits: its group's size and its shared memory.
#include <spirv/unified1/spirv.h>

#include "base/bits.h"
#include "worker.h"

enum { BOUND_WORD = 3, HEADER_WORDS = 5 };

// What the declarations so far say of an id.
typedef struct {
    uint64_t number; // a constant's value; a type's size, less any padding; 0 if it isn't known
    const SpecConstant *given;
    bool is_entry, is_group_size;
    bool is_block; // shared blocks all lie at one place
} Known;

typedef struct {
    const Shader *shader;
    Known *ids;
    const uint32_t *size_ids; // of the three constants, where the size isn't given in numbers
    Demands demands;
} Reader;

static void read_decoration(Reader *reader, const uint32_t *operands)
{
    Known *target = &reader->ids[operands[0]];
    target->is_block |= operands[1] == SpvDecorationBlock;
    target->is_group_size |=
        operands[1] == SpvDecorationBuiltIn && operands[2] == SpvBuiltInWorkgroupSize;
    for (size_t i = 0; operands[1] == SpvDecorationSpecId && i < reader->shader->constant_count;
         i++)
        if (reader->shader->constants[i].id == operands[2])
            target->given = &reader->shader->constants[i];
}

static void read_mode(Reader *reader, const uint32_t *operands)
{
    if (!reader->ids[operands[0]].is_entry)
        return;
    if (operands[1] == SpvExecutionModeLocalSize)
        memcpy(reader->demands.threads, operands + 2, sizeof reader->demands.threads);
    if (operands[1] == SpvExecutionModeLocalSizeId)
        reader->size_ids = operands + 2;
}

static void read_type(Known *ids, SpvOp op, const uint32_t *operands, size_t count)
{
    Known *type = &ids[operands[0]];
    switch (op) {
    case SpvOpTypeInt:
    case SpvOpTypeFloat: type->number = operands[1] / 8; break;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix: type->number = ids[operands[1]].number * operands[2]; break;
    case SpvOpTypeArray: type->number = ids[operands[1]].number * ids[operands[2]].number; break;
    case SpvOpTypePointer: *type = ids[operands[2]]; break;
    case SpvOpTypeStruct:
        for (size_t member = 1; member < count; member++)
            type->number += ids[operands[member]].number;
        break;
    default: break;
    }
}

static void read_instruction(Reader *reader, SpvOp op, const uint32_t *operands, size_t count)
{
    Known *ids = reader->ids;
    uint64_t *shared = &reader->demands.shared_bytes;
    if (op == SpvOpEntryPoint)
        ids[operands[1]].is_entry |= strcmp((const char *)&operands[2], reader->shader->entry) == 0;
    else if (op == SpvOpExecutionMode || op == SpvOpExecutionModeId)
        read_mode(reader, operands);
    else if (op == SpvOpDecorate)
        read_decoration(reader, operands);
    else if (op >= SpvOpTypeInt && op <= SpvOpTypePointer)
        read_type(ids, op, operands, count);
    else if (op == SpvOpConstant || op == SpvOpSpecConstant)
        ids[operands[1]].number =
            ids[operands[1]].given ? ids[operands[1]].given->value : operands[2];
    else if ((op == SpvOpConstantComposite || op == SpvOpSpecConstantComposite) &&
             ids[operands[1]].is_group_size)
        reader->size_ids = operands + 2;
    else if (op == SpvOpVariable && operands[2] == SpvStorageClassWorkgroup)
        *shared = ids[operands[0]].is_block ? MAX(*shared, ids[operands[0]].number)
                                            : *shared + ids[operands[0]].number;
}

Demands demands_of(const Shader *shader)
{
    const uint32_t *words = shader->words;
    Reader reader = {shader, .ids = alloc_zeroed(words[BOUND_WORD], sizeof(Known))};
    for (size_t at = HEADER_WORDS; at < shader->word_count;) {
        size_t length = words[at] >> SpvWordCountShift;
        SpvOp op = words[at] & SpvOpCodeMask;
        if (op == SpvOpFunction)
            break;
        read_instruction(&reader, op, words + at + 1, length - 1);
        at += length;
    }
    for (unsigned axis = 0; reader.size_ids && axis < 3; axis++)
        reader.demands.threads[axis] = reader.ids[reader.size_ids[axis]].number;
    free(reader.ids);
    return reader.demands;
}
