// Reads from a module what it asks of a device's limits: its group's size and its shared memory.
#include "base/bits.h"
#include "module/types.h"
#include "worker.h"

// Writes each given value over its constant's default, where reflection will read it.
static void specialise(SpirvModule *module, const Shader *shader)
{
    VEC_EACH (constant, &module->instructions) {
        uint32_t id;
        if (constant->op != SpvOpSpecConstant ||
            !spirv_decorated(module, constant->result, SPIRV_NO_MEMBER, SpvDecorationSpecId, &id))
            continue;
        for (size_t i = 0; i < shader->constant_count; i++)
            if (shader->constants[i].id == id)
                module->words.items[constant->operands - module->words.items] =
                    shader->constants[i].value;
        constant->op = SpvOpConstant;
    }
}

Demands demands_of(SpirvModule *module, const Shader *shader)
{
    Demands demands = {0};
    Interface interface;
    specialise(module, shader);
    if (interface_read(module, shader->entry, &interface, &(Error){0}))
        memcpy(demands.threads, interface.threads, sizeof demands.threads);
    interface_free(&interface);
    VEC_EACH (variable, &module->instructions) {
        if (variable->op != SpvOpVariable || variable->operands[0] != SpvStorageClassWorkgroup)
            continue;
        uint32_t type = spirv_pointee(module, variable->result);
        uint64_t bytes = spirv_type_bytes(module, type);
        // Shared blocks all lie at one place.
        demands.shared_bytes =
            spirv_decorated(module, type, SPIRV_NO_MEMBER, SpvDecorationBlock, NULL)
                ? MAX(demands.shared_bytes, bytes)
                : demands.shared_bytes + bytes;
    }
    return demands;
}
