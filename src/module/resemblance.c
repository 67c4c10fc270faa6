// Tells from the code alone how unlike its guest a module is. A fault changes one kind of work, or
// two where it takes one for another, but a module of another shader differs in many.
#include <spirv/unified1/GLSL.std.450.h>

#include "base/map.h"
#include "infer.h"

#define EXTENDED(name) (1U << 16 | GLSLstd450##name)

// Each guest instruction whose name starts so needs one of these in the module.
static const struct {
    const char *starts[6];
    uint32_t needs[4];
    bool is_exact; // and translators have no use of their own for it
} kinds[] = {
    {{"v_sqrt_"}, {EXTENDED(Sqrt)}, true},
    {{"v_rsq_"}, {EXTENDED(InverseSqrt)}, true},
    {{"v_exp_"}, {EXTENDED(Exp2)}, true},
    {{"v_log_"}, {EXTENDED(Log2)}, true},
    {{"v_sin_"}, {EXTENDED(Sin)}, true},
    {{"v_cos_"}, {EXTENDED(Cos)}, true},
    {{"image_sample"},
     {SpvOpImageSampleImplicitLod, SpvOpImageSampleExplicitLod, SpvOpImageSampleDrefImplicitLod,
      SpvOpImageSampleDrefExplicitLod},
     true},
    {{"image_gather"}, {SpvOpImageGather, SpvOpImageDrefGather}, true},
    {{"image_load"}, {SpvOpImageFetch, SpvOpImageRead}, true},
    {{"image_store"}, {SpvOpImageWrite}, true},
    {{"v_floor_"}, {EXTENDED(Floor)}, false},
    {{"v_fract_"}, {EXTENDED(Fract)}, false},
    {{"v_rcp_"}, {SpvOpFDiv}, false},
    {{"v_mul_f", "v_mac_f", "v_mad_f", "v_fma"}, {SpvOpFMul, EXTENDED(Fma)}, false},
    {{"v_add_f", "v_sub_f", "v_subrev_f", "v_mac_f", "v_mad_f", "v_fma"},
     {SpvOpFAdd, SpvOpFSub, EXTENDED(Fma)},
     false},
    {{"v_cvt_f32_u32", "v_cvt_f32_i32"}, {SpvOpConvertUToF, SpvOpConvertSToF}, false},
    {{"v_cvt_u32_f32", "v_cvt_i32_f32"}, {SpvOpConvertFToU, SpvOpConvertFToS}, false},
    {{"v_xor_"}, {SpvOpBitwiseXor}, false},
    {{"v_mul_hi_"}, {SpvOpUMulExtended, SpvOpSMulExtended, SpvOpIMul}, false},
    {{"v_bcnt_"}, {SpvOpBitCount}, false},
};

static size_t count_in_guest(const Origins *origins, size_t kind)
{
    size_t count = 0;
    VEC_EACH (node, &origins->nodes)
        for (size_t i = 0; node->opcode && node->is_live && i < COUNT_OF(kinds->starts); i++)
            count += kinds[kind].starts[i] &&
                     starts_with(opcode_info(node->opcode)->name, kinds[kind].starts[i]);
    return count;
}

static size_t count_in_module(const SpirvModule *spirv, size_t kind)
{
    size_t count = 0;
    VEC_EACH (instruction, &spirv->instructions) {
        uint32_t op = instruction->op == SpvOpExtInst ? 1U << 16 | spirv_operand(instruction, 1)
                                                      : (uint32_t)instruction->op;
        for (size_t i = 0; op && i < COUNT_OF(kinds->needs); i++)
            count += kinds[kind].needs[i] == op;
    }
    return count;
}

static unsigned count_missing_literals(const Program *program, const SpirvModule *spirv)
{
    Map known = {0};
    VEC_EACH (instruction, &spirv->instructions)
        if (instruction->op == SpvOpConstant)
            map_put(&known, spirv_operand(instruction, 0), instruction);
    size_t before = known.count;
    for (uint32_t pc = program_skip_data(program, 0); pc < program->code_size;
         pc = program_next_instruction(program, pc)) {
        Inst inst;
        bool computes = program_decode(program, pc, &inst) && inst.encoding >= ENC_VOP1 &&
                        inst.encoding <= ENC_VOP3P;
        for (size_t n = 0; computes && n < COUNT_OF(inst.src); n++)
            if (inst.src[n].kind == OPERAND_CONSTANT && inst.src[n].code == CODE_LITERAL)
                map_put(&known, (uint32_t)inst.src[n].value, &known);
    }
    unsigned missing = known.count - before;
    map_free(&known, NULL);
    return missing;
}

unsigned layout_count_unlikenesses(const ModuleLayout *layout)
{
    const SpirvModule *spirv = layout->module->spirv;
    unsigned count = count_missing_literals(layout->origins->program, spirv);
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        size_t guest = count_in_guest(layout->origins, kind), module = count_in_module(spirv, kind);
        count += kinds[kind].is_exact ? guest != module : guest > module;
    }
    return count;
}
