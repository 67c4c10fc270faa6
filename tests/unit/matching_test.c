// Tying a module's lines to the guest's instructions, with no pair and no bindings.
#include "match/matching.h"

#include "module/module.h"
#include "support/loading.h"
#include "support/machine_rig.h"
#include "support/unit.h"

static const char module_text[] = "OpCapability Shader\n"
                                  "OpMemoryModel Logical GLSL450\n"
                                  "OpEntryPoint GLCompute %main \"main\" %id\n"
                                  "OpExecutionMode %main LocalSize 64 1 1\n"
                                  "OpDecorate %id BuiltIn LocalInvocationIndex\n"
                                  "%void = OpTypeVoid\n"
                                  "%function = OpTypeFunction %void\n"
                                  "%uint = OpTypeInt 32 0\n"
                                  "%seven = OpConstant %uint 7\n"
                                  "%input = OpTypePointer Input %uint\n"
                                  "%id = OpVariable %input Input\n"
                                  "%main = OpFunction %void None %function\n"
                                  "%start = OpLabel\n"
                                  "%x = OpLoad %uint %id\n"
                                  "%product = OpIMul %uint %x %seven\n"
                                  "%sum = OpIAdd %uint %product %seven\n"
                                  "%mixed = OpBitwiseXor %uint %sum %x\n"
                                  "%unused = OpISub %uint %mixed %sum\n"
                                  "OpReturn\n"
                                  "OpFunctionEnd\n";

static void each_line_goes_to_the_instruction_that_it_serves(void **state)
{
    (void)state;
    Error error;
    write_text("m.spvasm", module_text);
    Module *module = module_load("m.spvasm", NULL, &error);
    SpirvProgram *program = spirv_program_create(module->spirv, &(SpirvChoices){0}, &error);
    SpirvResult run = {0};
    SpirvLaunch launch = {64, {1, 1, 1}, .keeps_steps = true};
    assert_true(spirv_run(program, &launch, &run, &error));
    Rig rig;
    rig_assemble(&rig, "v_mad_u32_u24 v1, v0, 7, 7\nv_xor_b32 v2, v1, v0\ns_endpgm", 1, 64);
    Machine *machine = rig_machine(&rig, NULL);
    Matching matching = {0};
    assert_true(matching_add_run(&matching, module->spirv, &run, machine, &error));

    VEC_EACH (line, &module->spirv->instructions) {
        bool is_first = line->op == SpvOpLoad || line->op == SpvOpIMul || line->op == SpvOpIAdd;
        int64_t pc = is_first ? 0 : line->op == SpvOpBitwiseXor ? 8 : NO_PC;
        assert_int_equal(matching.pcs.items[spirv_index(module->spirv, line)], pc);
    }
    assert_int_equal(matching.values.count, 2);
    assert_int_equal(module->spirv->instructions.items[matching.values.items->instruction].op,
                     SpvOpIAdd);
    matching_free(&matching);
    machine_free(machine);
    rig_close(&rig);
    spirv_result_free(&run);
    spirv_program_free(program);
    module_free(module);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_line_goes_to_the_instruction_that_it_serves)};
    return cmocka_run_group_tests(tests, enter_test_folder, leave_test_folder);
}
