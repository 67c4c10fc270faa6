// Measures how deep a module's types, control flow and calls go. It has been parsed, but nothing
// else is known of it.
#include "shape.h"

#include "base/bits.h"
#include "base/limits.h"

typedef struct {
    uint32_t depth; // of a type or a block, or of the calls from a function; 0 until it's known
    uint32_t parts; // of a type
} IdMeasure;

static bool is_type(const SpirvInstruction *instruction)
{
    return instruction->result && !instruction->type &&
           starts_with(spirv_op_name(instruction->op), "Type");
}

static IdMeasure measure_type(const SpirvInstruction *type, const IdMeasure *ids)
{
    IdMeasure measure = {1, 1};
    for (uint32_t i = 0; i < type->count; i++) {
        IdMeasure part = type->is_id[i] ? ids[type->operands[i]] : (IdMeasure){0};
        measure.depth = MAX(measure.depth, part.depth + 1);
        measure.parts = MIN(measure.parts + part.parts, LIMIT_MODULE_TYPE_PARTS + 1);
    }
    return measure;
}

// The validator walks a type's whole tree, in which a type that is used twice comes twice. It does
// so again for each value.
static bool check_types(const SpirvModule *module, IdMeasure *ids, Error *error)
{
    enum { FEW_PARTS = 4096 };
    uint64_t parts = 0;
    VEC_EACH (instruction, &module->instructions) {
        IdMeasure *own = &ids[instruction->result];
        if (is_type(instruction))
            *own = measure_type(instruction, ids);
        parts += own->parts +
                 (ids[instruction->type].parts > FEW_PARTS ? ids[instruction->type].parts : 0);
        if (own->depth > LIMIT_MODULE_TYPE_DEPTH + 1) // a scalar has 1
            return fail(error, ERROR_INPUT, "the module's types nest more than %d deep",
                        LIMIT_MODULE_TYPE_DEPTH);
        if (parts > LIMIT_MODULE_TYPE_PARTS)
            return fail(error, ERROR_INPUT,
                        "the module's types have more than %d parts, counting each use",
                        LIMIT_MODULE_TYPE_PARTS);
    }
    return true;
}

static bool is_merge(const SpirvInstruction *instruction)
{
    return instruction->op == SpvOpSelectionMerge || instruction->op == SpvOpLoopMerge;
}

// A block comes after one that leads to it. A merge block is as deep as its header, and the
// header's other targets are one deeper.
static bool check_flow(const SpirvModule *module, IdMeasure *ids, Error *error)
{
    uint32_t depth = 1;
    VEC_EACH (instruction, &module->instructions) {
        if (instruction->op == SpvOpLabel)
            depth = ids[instruction->result].depth ?: 1;
        if (!is_merge(instruction) &&
            (instruction->op < SpvOpBranch || instruction->op > SpvOpSwitch))
            continue;
        for (uint32_t i = 0; i < instruction->count; i++) {
            if (instruction->is_id[i] && !ids[instruction->operands[i]].depth)
                ids[instruction->operands[i]].depth = depth;
            depth += is_merge(instruction) && i == 0;
        }
        if (depth - 1 > LIMIT_MODULE_FLOW_DEPTH)
            return fail(error, ERROR_INPUT, "the module's control flow nests more than %d deep",
                        LIMIT_MODULE_FLOW_DEPTH);
    }
    return true;
}

// Gives up once `above` is past the limit. A call back to a function that is open counts as one.
static uint32_t call_depth(const SpirvModule *module, uint32_t function, IdMeasure *ids,
                           uint32_t above)
{
    const SpirvInstruction *at = spirv_definition(module, function);
    if (at->op != SpvOpFunction || above > LIMIT_MODULE_CALL_DEPTH)
        return 1;
    if (ids[function].depth)
        return ids[function].depth;
    uint32_t deepest = 0;
    ids[function].depth = 1;
    for (; at <= &VEC_LAST(&module->instructions) && at->function == function; at++) {
        uint32_t depth =
            at->op == SpvOpFunctionCall ? call_depth(module, at->operands[0], ids, above + 1) : 0;
        deepest = MAX(deepest, depth);
    }
    return ids[function].depth = deepest + 1;
}

static bool check_calls(const SpirvModule *module, IdMeasure *ids, Error *error)
{
    VEC_EACH (function, &module->instructions)
        if (function->op == SpvOpFunction &&
            call_depth(module, function->result, ids, 0) - 1 > LIMIT_MODULE_CALL_DEPTH)
            return fail(error, ERROR_INPUT, "the module's calls nest more than %d deep",
                        LIMIT_MODULE_CALL_DEPTH);
    return true;
}

bool module_check_shape(const SpirvModule *module, Error *error)
{
    IdMeasure *ids = alloc_zeroed(module->bound, sizeof *ids);
    bool ok = check_types(module, ids, error) && check_flow(module, ids, error) &&
              check_calls(module, ids, error);
    free(ids);
    return ok;
}
