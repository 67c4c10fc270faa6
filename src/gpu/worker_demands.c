// Reads from a module what it asks of a device beyond its capabilities: limits and float modes.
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

static uint64_t components_of(const StageSlots *slots)
{
    uint64_t locations = 0;
    VEC_EACH (slot, slots) {
        uint32_t scalars = slot->scalars / (slot->is_per_vertex ? 3 : 1);
        if (!slot->is_built_in)
            locations =
                MAX(locations, (uint64_t)slot->location + scalars / MAX(slot->components, 1));
    }
    return 4 * locations;
}

static void find_subgroup_use(const SpirvModule *module, Demands *demands)
{
    VEC_EACH (at, &module->instructions)
        if (at->op >= SpvOpGroupNonUniformElect && at->op <= SpvOpGroupNonUniformQuadSwap) {
            demands->uses_subgroups = true;
            demands->uses_quads |= at->op >= SpvOpGroupNonUniformQuadBroadcast;
        }
}

Demands demands_of(SpirvModule *module, const Shader *shader)
{
    Demands demands = {0};
    Interface interface;
    specialise(module, shader);
    if (interface_read(module, shader->entry, &interface, &(Error){0})) {
        memcpy(demands.threads, interface.threads, sizeof demands.threads);
        demands.function = interface.function;
        demands.input_components = components_of(&interface.inputs);
        demands.output_components = components_of(&interface.outputs);
    }
    find_subgroup_use(module, &demands);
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

typedef struct {
    SpvExecutionMode mode;
    const char *name;
    VkBool32 widths[3]; // whether the device has it for 16, 32 and 64 bits
} FloatModeSupport;

// A bit for each of those widths that has the mode.
static unsigned check_float_mode(const Worker *worker, const SpirvModule *module, uint32_t function,
                                 FloatModeSupport support)
{
    unsigned widths = 0;
    for (const SpirvInstruction *at = NULL;
         (at = spirv_execution_mode(module, function, support.mode, at));) {
        uint32_t bits = spirv_operand(at, 2), index = MIN(bits / 32, 2);
        char *feature = alloc_printf("shader%sFloat%u", support.name, bits);
        worker_require(worker, support.widths[index], feature, "the module's execution mode");
        free(feature);
        widths |= 1U << index;
    }
    return widths;
}

// Two modes that exclude each other can't both be among widths that the device sets together.
static void check_independence(const Worker *worker, VkShaderFloatControlsIndependence independence,
                               unsigned one, unsigned other, const char *name)
{
    unsigned together = independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL    ? 0
                        : independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE ? 7
                                                                                     : 5;
    worker_require(worker, !(one & together) || !(other & together), name,
                   "the module's mix of execution modes");
}

void worker_check_float_modes(const Worker *worker, const SpirvModule *module, uint32_t function)
{
    const VkPhysicalDeviceVulkan12Properties *p = &worker->has.p12;
#define CHECK(mode)                                                                                \
    check_float_mode(worker, module, function,                                                     \
                     (FloatModeSupport){SpvExecutionMode##mode,                                    \
                                        #mode,                                                     \
                                        {p->shader##mode##Float16, p->shader##mode##Float32,       \
                                         p->shader##mode##Float64}})
    CHECK(SignedZeroInfNanPreserve);
    unsigned kept = CHECK(DenormPreserve), flushed = CHECK(DenormFlushToZero);
    unsigned to_even = CHECK(RoundingModeRTE), to_zero = CHECK(RoundingModeRTZ);
#undef CHECK
    check_independence(worker, p->denormBehaviorIndependence, kept, flushed,
                       "denormBehaviorIndependence");
    check_independence(worker, p->roundingModeIndependence, to_even, to_zero,
                       "roundingModeIndependence");
}
