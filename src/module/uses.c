// What a module's code does with its variables.
#include <ctype.h>

#include "base/map.h"
#include "infer.h"

static bool is_access_chain(const SpirvInstruction *instruction)
{
    return instruction->op == SpvOpAccessChain || instruction->op == SpvOpInBoundsAccessChain;
}

Chain module_chain(const SpirvModule *spirv, uint32_t pointer)
{
    const SpirvInstruction *links[CHAIN_DEPTH], *base = spirv_definition(spirv, pointer);
    unsigned depth = 0;
    for (; is_access_chain(base) && depth < CHAIN_DEPTH;
         base = spirv_definition(spirv, spirv_operand(base, 0)))
        links[depth++] = base;
    Chain chain = {.variable = base->op == SpvOpVariable ? base->result : 0};
    while (depth--)
        for (uint32_t n = 1; n < links[depth]->count && chain.count < CHAIN_DEPTH; n++)
            chain.indices[chain.count++] = links[depth]->operands[n];
    return chain;
}

const SpirvInstruction *module_operand(const SpirvModule *spirv, const SpirvInstruction *user,
                                       unsigned n)
{
    return spirv_definition(spirv, spirv_operand(user, n));
}

const SpirvInstruction *module_uncast(const SpirvModule *spirv, uint32_t id)
{
    const SpirvInstruction *value = spirv_definition(spirv, id);
    return value->op == SpvOpBitcast ? module_operand(spirv, value, 0) : value;
}

bool module_has_use(const SpirvModule *spirv, const SpirvInstruction *value)
{
    for (size_t i = spirv_index(spirv, value); i < spirv->instructions.count; i++) {
        const SpirvInstruction *user = &spirv->instructions.items[i];
        for (uint32_t n = 0; n < user->count; n++)
            if (user->is_id[n] && user->operands[n] == value->result)
                return true;
    }
    return false;
}

uint32_t module_number(const SpirvModule *spirv, uint32_t id)
{
    uint64_t bits;
    return spirv_constant(spirv, id, &bits) ? (uint32_t)bits : UINT32_MAX;
}

uint32_t module_variable(const SpirvModule *spirv, const char *name)
{
    VEC_EACH (instruction, &spirv->instructions) {
        if (instruction->function)
            break;
        if (instruction->op == SpvOpVariable &&
            !strcmp(spirv_name(spirv, instruction->result), name))
            return instruction->result;
    }
    return 0;
}

bool module_has_op(const SpirvModule *spirv, SpvOp op)
{
    VEC_EACH (instruction, &spirv->instructions)
        if (instruction->op == op)
            return true;
    return false;
}

int name_number(const char *name, const char *prefix)
{
    if (!starts_with(name, prefix) || !isdigit((unsigned char)name[strlen(prefix)]))
        return -1;
    unsigned long number = strtoul(name + strlen(prefix), NULL, 10);
    return number <= UINT16_MAX ? (int)number : -1;
}

uint32_t module_parts_used(const SpirvModule *spirv, uint32_t variable)
{
    uint32_t parts = 0;
    VEC_EACH (instruction, &spirv->instructions) {
        uint32_t part = UINT32_MAX;
        if (is_access_chain(instruction) && spirv_operand(instruction, 0) == variable) {
            part = module_number(spirv, spirv_operand(instruction, instruction->count - 1));
        } else if (instruction->op == SpvOpCompositeExtract) {
            const SpirvInstruction *whole = spirv_definition(spirv, spirv_operand(instruction, 0));
            if (whole->op == SpvOpLoad && spirv_operand(whole, 0) == variable)
                part = spirv_operand(instruction, 1);
        }
        parts |= part < 32 ? 1U << part : 0;
    }
    return parts;
}

uint32_t module_extent_used(const SpirvModule *spirv, uint32_t variable)
{
    uint32_t extent = 0;
    VEC_EACH (chain, &spirv->instructions)
        if (is_access_chain(chain) && spirv_operand(chain, 0) == variable)
            extent = MAX(extent, module_number(spirv, spirv_operand(chain, chain->count - 1)) + 1);
    return extent;
}

Resources module_resources_used(const SpirvModule *spirv, SpvStorageClass storage)
{
    Resources used = {0};
    Map seen = {0};
    VEC_EACH (instruction, &spirv->instructions) {
        bool is_chain = is_access_chain(instruction);
        if (!is_chain && instruction->op != SpvOpLoad && instruction->op != SpvOpImageTexelPointer)
            continue;
        Chain chain =
            module_chain(spirv, is_chain ? instruction->result : spirv_operand(instruction, 0));
        if (!chain.variable || spirv_operand(spirv_definition(spirv, chain.variable), 0) != storage)
            continue;
        bool is_array =
            spirv_definition(spirv, spirv_pointee(spirv, chain.variable))->op == SpvOpTypeArray &&
            storage != SpvStorageClassInput;
        Resource resource = {chain.variable, is_array ? module_number(spirv, chain.indices[0]) : 0};
        uint64_t key = (uint64_t)resource.variable << 32 | resource.element;
        if (!map_get(&seen, key))
            VEC_PUSH(&used, resource);
        map_put(&seen, key, instruction);
    }
    map_free(&seen, NULL);
    return used;
}
