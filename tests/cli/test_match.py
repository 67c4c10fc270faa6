"""Naming the instruction that a module gets wrong."""
import json
import math
import random
import sys

from support import ROOT, CliTest

sys.path.append(str(ROOT / "tests/support"))
from pixel_shader import PixelShader  # noqa: E402

GUEST = """
v_lshlrev_b32 v1, 2, v0
buffer_load_dword v2, v1, s[0:3], 0 offen
buffer_load_dword v3, v1, s[0:3], 0 offen offset:128
v_mul_f32_e64 v4, |v2|, v3
v_sub_f32 v4, v4, v2
v_lshrrev_b32 v5, 3, v3
v_cmp_lt_f32 vcc_lo, v2, v3
s_and_saveexec_b32 s8, vcc_lo
v_xor_b32 v5, v5, v2
s_mov_b32 exec_lo, s8
s_mov_b32 s9, 0
again: v_add_nc_u32 v5, v5, v3
s_add_u32 s9, s9, 1
s_cmp_lt_u32 s9, 3
s_cbranch_scc1 again
v_cvt_pkrtz_f16_f32 v6, v2, v3
buffer_store_dword v4, v1, s[4:7], 0 offen
buffer_store_dword v5, v1, s[4:7], 0 offen offset:128
buffer_store_dword v6, v1, s[4:7], 0 offen offset:256
s_endpgm
"""

# It truncates the floats itself before it packs them, which is right for those used here.
MODULE = """
    OpCapability Shader
    %glsl = OpExtInstImport "GLSL.std.450"
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %id %in %out
    OpExecutionMode %main LocalSize 32 1 1
    OpDecorate %id BuiltIn LocalInvocationIndex
    OpDecorate %words ArrayStride 4
    OpDecorate %Data Block
    OpMemberDecorate %Data 0 Offset 0
    OpDecorate %in DescriptorSet 0
    OpDecorate %in Binding 0
    OpDecorate %out DescriptorSet 0
    OpDecorate %out Binding 1
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %vec2 = OpTypeVector %float 2
    %c0 = OpConstant %uint 0
    %c1 = OpConstant %uint 1
    %c3 = OpConstant %uint 3
    %c11 = OpConstant %uint 11
    %c32 = OpConstant %uint 32
    %c45 = OpConstant %uint 45
    %c64 = OpConstant %uint 64
    %c96 = OpConstant %uint 96
    %top = OpConstant %uint 0xFFFFE000
    %nothing = OpUndef %uint
    %words = OpTypeRuntimeArray %uint
    %Data = OpTypeStruct %words
    %p_id = OpTypePointer Input %uint
    %p_data = OpTypePointer StorageBuffer %Data
    %p_word = OpTypePointer StorageBuffer %uint
    %id = OpVariable %p_id Input
    %in = OpVariable %p_data StorageBuffer
    %out = OpVariable %p_data StorageBuffer
    %main = OpFunction %void None %function
    %start = OpLabel
    %x = OpLoad %uint %id
    %pa = OpAccessChain %p_word %in %c0 %x
    %a = OpLoad %uint %pa
    %xb = OpIAdd %uint %x %c32
    %pb = OpAccessChain %p_word %in %c0 %xb
    %b = OpLoad %uint %pb
    %fa = OpBitcast %float %a
    %fb = OpBitcast %float %b
    %size = OpExtInst %float %glsl FAbs %fa
    %product = OpFMul %float %size %fb
    %difference = OpFSub %float %product %fa
    %shifted = OpShiftRightLogical %uint %b %c3
    %less = OpFOrdLessThan %bool %fa %fb
    OpSelectionMerge %join None
    OpBranchConditional %less %then %join
    %then = OpLabel
    %mixed = OpBitwiseXor %uint %shifted %a
    OpBranch %join
    %join = OpLabel
    %chosen = OpPhi %uint %shifted %start %mixed %then
    OpBranch %loop
    %loop = OpLabel
    %sum = OpPhi %uint %chosen %join %more %loop
    %n = OpPhi %uint %c0 %join %next %loop
    %more = OpIAdd %uint %sum %b
    %next = OpIAdd %uint %n %c1
    %goes_on = OpULessThan %bool %next %c3
    OpLoopMerge %end %loop None
    OpBranchConditional %goes_on %loop %end
    %end = OpLabel
    %ta = OpBitwiseAnd %uint %a %top
    %tb = OpBitwiseAnd %uint %b %top
    %fta = OpBitcast %float %ta
    %ftb = OpBitcast %float %tb
    %both = OpCompositeConstruct %vec2 %fta %ftb
    %packed = OpExtInst %uint %glsl PackHalf2x16 %both
    %bits = OpBitcast %uint %difference
    %p0 = OpAccessChain %p_word %out %c0 %x
    OpStore %p0 %bits
    %x1 = OpIAdd %uint %x %c32
    %p1 = OpAccessChain %p_word %out %c0 %x1
    OpStore %p1 %more
    %x2 = OpIAdd %uint %x %c64
    %p2 = OpAccessChain %p_word %out %c0 %x2
    OpStore %p2 %packed
    OpReturn
    OpFunctionEnd
"""

OPCODE = ("OpFSub %float", "OpFAdd %float")
MODIFIER = ("%size %fb", "%fa %fb")
CONSTANT = ("%uint %b %c3", "%uint %b %c11")
ROUNDING = ("%fta %ftb", "%fa %fb")


class MatchTest(CliTest):
    def diverge(self, *faults, status=1, form="json"):
        module = MODULE
        for right, wrong in faults:
            self.assertEqual(module.count(right), 1, right)
            module = module.replace(right, wrong)
        self.write("m.spvasm", module)
        choose = random.Random(1)
        values = ", ".join(f"{choose.choice((-1, 1)) * choose.uniform(1, 9):.6f}"
                           for _ in range(128))
        code = "".join(f"asm {line}\n" for line in GUEST.strip().splitlines())
        self.write("t.ws", f"arch gfx1030\nwave 32\n{code}buffer a 512\nbuffer b 512\n"
                   f"set a.f32[0] = {{{values}}}\nset s[0:3] = vsharp(a)\nset s[4:7] = vsharp(b)\n"
                   "module m.spvasm\nbind storage 0.0 a\nbind storage 0.1 b\n")
        output = self.wavestep("diverge", "--format", form, "t.ws", status=status).stdout
        return json.loads(output)["divergences"] if form == "json" else output

    def test_the_right_module_agrees(self):
        self.assertEqual(self.diverge(status=0), [])

    def test_each_kind_of_slip_is_named_with_what_the_module_does(self):
        for fault, opcode, computed_as in [
            (OPCODE, "v_sub_f32", "v_add_f32_e32 v4, v4, v2"),
            (MODIFIER, "v_mul_f32", "v_mul_f32_e32 v4, v2, v3"),
            (CONSTANT, "v_lshrrev_b32", "v_lshrrev_b32_e32 v5, 11, v3"),
            (("%float %product %fa", "%float %fa %product"), "v_sub_f32",
             "v_sub_f32_e32 v4, v2, v4"),
            (("%uint %shifted %a", "%uint %shifted %b"), "v_xor_b32", "v_xor_b32_e32 v5, v5, v3"),
            (("%xb = OpIAdd %uint %x %c32", "%xb = OpIAdd %uint %x %c45"), "buffer_load_dword",
             "buffer_load_dword v3, v1, s[0:3], 0 offen offset:180"),
            (("%x %c64", "%x %c96"), "buffer_store_dword",
             "buffer_store_dword v6, v1, s[4:7], 0 offen offset:384"),
            (("OpFOrdLessThan %bool %fa %fb", "OpSLessThan %bool %a %b"), "v_cmp_lt_f32",
             "v_cmp_lt_i32_e32 vcc_lo, v2, v3"),
            (("%less %then %join", "%less %join %then"), "s_and_saveexec_b32",
             "s_nand_saveexec_b32 s8, vcc_lo"),  # as s_andn1 does, with every lane on
            (("%goes_on %loop %end", "%goes_on %end %loop"), "s_cbranch_scc1",
             "s_cbranch_scc0 65532"),
            (("OpULessThan", "OpULessThanEqual"), "s_cmp_lt_u32", "s_cmp_le_u32 s9, 3"),
        ]:
            with self.subTest(fault):
                found = [(d["opcode"], d["computed_as"], d["certainty"])
                         for d in self.diverge(fault)]
                self.assertEqual(found, [(opcode, computed_as, "confirmed")])

    def test_the_report_has_the_inputs_both_results_and_the_modules_code(self):
        text = self.diverge(OPCODE, form="text")
        self.assertRegex(text, r"pc 0x1c: v_sub_f32_e32 v4, v4, v2\n  v4 differs in lanes 0-31")
        self.assertRegex(text, r"0: guest 0x\w+ \(\S+\), module 0x\w+ \(\S+\)\n +from v4 = .*v2 =")
        self.assertRegex(text, r"the module computes this as: v_add_f32.*\n +%\w+ = OpFAdd .*\n"
                               r"  so b.u32\[\d+\] is .*, and should be .*\n  confirmed: ")

    def test_every_fault_is_reported_and_a_rounding_last(self):
        found = self.diverge(ROUNDING, CONSTANT, OPCODE)
        self.assertEqual([d["mistake"] for d in found],
                         ["is computed as v_add_f32", "has the wrong constant",
                          "rounds to nearest"])
        self.assertEqual({d["certainty"] for d in found}, {"confirmed"})

    def test_two_faults_on_the_way_to_one_output(self):
        found = self.diverge(MODIFIER, OPCODE)
        self.assertEqual([(d["mistake"], d["certainty"]) for d in found],
                         [("loses its abs", "confirmed"),
                          ("is computed as v_add_f32", "confirmed")])

    def test_a_result_that_no_instruction_gives_is_taken_from_the_module(self):
        [found] = self.diverge(("OpShiftRightLogical %uint %b %c3", "OpUDiv %uint %b %c45"))
        self.assertEqual((found["opcode"], found["computed_as"], found["certainty"]),
                         ("v_lshrrev_b32", None, "confirmed"))
        self.assertIn("OpUDiv", found["spirv"][-1])
        source = int(found["operands"][0]["bits"][0], 16)
        self.assertEqual((int(found["cpu"][0], 16), int(found["gpu"][0], 16)),
                         (source >> 3, source // 45))

    def test_an_undefined_value_is_traced_to_its_source(self):
        [found] = self.diverge(("%uint %shifted %a", "%uint %shifted %nothing"))
        self.assertEqual(found["opcode"], "v_xor_b32")
        self.assertIn("OpUndef", found["mistake"])

    def test_a_suspect_that_the_search_clears_is_not_reported(self):
        # The fault reaches one pixel, which a change to a later instruction seems to mend.
        dump = PixelShader(1, fault_at=1000, limit=math.inf).write(self.folder, 1, 2000)
        report = json.loads(self.wavestep("diverge", "--format", "json", dump, status=1).stdout)
        self.assertEqual([d["pc"] for d in report["divergences"]], [4 * 1000])
