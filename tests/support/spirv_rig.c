// Puts a test's lines into a whole module, and runs that on the SPIR-V interpreter.
#include "spirv_rig.h"

#include "glsl/intake.h"
#include "unit.h"

static void add_types(Text *text)
{
    static const char *const scalars[][2] = {
        {"bool", "Bool"}, {"uint", "Int 32 0"}, {"int", "Int 32 1"}, {"float", "Float 32"}};
    for (size_t i = 0; i < 4; i++) {
        text_printf(text, "%%%s = OpType%s\n", scalars[i][0], scalars[i][1]);
        for (int n = 2; n <= 4; n++)
            text_printf(text, "%%v%d%s = OpTypeVector %%%s %d\n", n, scalars[i][0], scalars[i][0],
                        n);
    }
    for (int n = 0; n <= 40; n++)
        text_printf(text, "%%uint_%d = OpConstant %%uint %d\n", n, n);
    for (int n = 0; n <= 8; n++)
        text_printf(text,
                    "%%int_%d = OpConstant %%int %d\n%%int_n%d = OpConstant %%int -%d\n"
                    "%%float_%d = OpConstant %%float %d\n%%float_n%d = OpConstant %%float -%d\n"
                    "%%float_%d_5 = OpConstant %%float %d.5\n",
                    n, n, n, n, n, n, n, n, n, n);
    text_add(text, "%void = OpTypeVoid\n%function = OpTypeFunction %void\n"
                   "%true = OpConstantTrue %bool\n%false = OpConstantFalse %bool\n"
                   "%dwords = OpTypeRuntimeArray %uint\n%block = OpTypeStruct %dwords\n"
                   "%to_block = OpTypePointer StorageBuffer %block\n"
                   "%to_dword = OpTypePointer StorageBuffer %uint\n"
                   "%data = OpVariable %to_block StorageBuffer\n");
}

static void add_module(Text *text, RigSource source)
{
    bool is_compute = !source.stage;
    text_printf(text,
                "OpCapability Shader\n%s\n%%glsl = OpExtInstImport \"GLSL.std.450\"\n"
                "OpMemoryModel Logical GLSL450\nOpEntryPoint %s %%main \"main\" %%data %s %s\n",
                source.capabilities ?: "", source.stage ?: "GLCompute", is_compute ? "%local" : "",
                source.interface ?: "");
    if (is_compute)
        text_printf(text, "OpExecutionMode %%main LocalSize %u 1 1\n", source.threads ?: 1);
    text_printf(text,
                "%s\n%s\nOpDecorate %%dwords ArrayStride 4\nOpDecorate %%block Block\n"
                "OpMemberDecorate %%block 0 Offset 0\nOpDecorate %%data DescriptorSet 0\n"
                "OpDecorate %%data Binding 0\n%s",
                source.modes ?: "", source.decorations ?: "",
                is_compute ? "OpDecorate %local BuiltIn LocalInvocationIndex\n" : "");
    add_types(text);
    if (is_compute)
        text_add(text,
                 "%to_local = OpTypePointer Input %uint\n%local = OpVariable %to_local Input\n");
    text_printf(text, "%s\n%%main = OpFunction %%void None %%function\n%%entry = OpLabel\n%s%s\n",
                source.globals ?: "", is_compute ? "%index = OpLoad %uint %local\n" : "",
                source.body);
    if (is_compute)
        text_add(text, "%bits = OpBitcast %uint %r\n"
                       "%own = OpAccessChain %to_dword %data %uint_0 %index\nOpStore %own %bits\n");
    text_printf(text, "OpReturn\nOpFunctionEnd\n%s\n", source.functions ?: "");
}

void spirv_rig_open(SpirvRig *rig, RigSource source)
{
    *rig = (SpirvRig){.buffer = {.bytes = (uint8_t *)rig->data, .size = sizeof rig->data}};
    rig->launch = (SpirvLaunch){8, {1, 1, 1}, .buffers = &rig->buffer, .buffer_count = 1};
    Text text = {0};
    Words words = {0};
    add_module(&text, source);
    if (!spirv_assemble("rig", &text, &words, &rig->error) ||
        !(rig->module = spirv_parse(words.items, words.count, &rig->error)))
        fail_msg("%s: %s", source.body, rig->error.message);
    rig->program = spirv_program_create(rig->module, &(SpirvChoices){0}, &rig->error);
    VEC_FREE(&words);
    text_free(&text);
}

void spirv_rig_run(SpirvRig *rig)
{
    if (!rig->program || !spirv_run(rig->program, &rig->launch, &rig->result, &rig->error))
        fail_msg("%s", rig->error.message);
}

void spirv_rig_close(SpirvRig *rig)
{
    spirv_result_free(&rig->result);
    spirv_program_free(rig->program);
    spirv_module_free(rig->module);
}

int spirv_rig_remark(const SpirvRig *rig)
{
    VEC_EACH (remark, &rig->result.remarks)
        if (remark->reaches_output)
            return remark->kind;
    return -1;
}
