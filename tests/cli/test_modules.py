"""A module from a file: binding it, running it alone, and comparing it with a guest program."""
import json

from support import ROOT, CliTest

# data[1][thread] = data[0][thread] * scale + settings.bias + push.extra
MODULE = """
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %id %data %settings %push
    OpExecutionMode %main LocalSize 4 1 1
    OpName %data "data"
    OpName %scale "scale"
    OpDecorate %id BuiltIn GlobalInvocationId
    OpDecorate %scale SpecId 7
    OpDecorate %words ArrayStride 4
    OpDecorate %Data Block
    OpMemberDecorate %Data 0 Offset 0
    OpDecorate %Word Block
    OpMemberDecorate %Word 0 Offset 0
    OpDecorate %data DescriptorSet 0
    OpDecorate %data Binding 0
    OpDecorate %settings DescriptorSet 1
    OpDecorate %settings Binding 2
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %uint3 = OpTypeVector %uint 3
    %zero = OpConstant %uint 0
    %one = OpConstant %uint 1
    %two = OpConstant %uint 2
    %scale = OpSpecConstant %uint 3
    %words = OpTypeRuntimeArray %uint
    %Data = OpTypeStruct %words
    %Both = OpTypeArray %Data %two
    %Word = OpTypeStruct %uint
    %p_id = OpTypePointer Input %uint3
    %p_both = OpTypePointer StorageBuffer %Both
    %p_settings = OpTypePointer Uniform %Word
    %p_push = OpTypePointer PushConstant %Word
    %p_word = OpTypePointer StorageBuffer %uint
    %id = OpVariable %p_id Input
    %data = OpVariable %p_both StorageBuffer
    %settings = OpVariable %p_settings Uniform
    %push = OpVariable %p_push PushConstant
    %main = OpFunction %void None %function
    %start = OpLabel
    %ids = OpLoad %uint3 %id
    %x = OpCompositeExtract %uint %ids 0
    %from = OpAccessChain %p_word %data %zero %zero %x
    %to = OpAccessChain %p_word %data %one %zero %x
    %in = OpLoad %uint %from
    %s = OpLoad %Word %settings
    %bias = OpCompositeExtract %uint %s 0
    %p = OpLoad %Word %push
    %extra = OpCompositeExtract %uint %p 0
    %product = OpIMul %uint %in %scale
    %biased = OpIAdd %uint %product %bias
    %sum = OpIAdd %uint %biased %extra
    OpStore %to %sum
    OpReturn
    OpFunctionEnd
"""

BUFFERS = """
buffer a 16
buffer b 32
buffer c 16 fill 100
set a.u32[0] = {0, 1, 2, 3}
module m.spvasm
"""
BINDINGS = "bind storage data a, b\nbind uniform 1.2 c\nbind push u32 4\n"

GUEST = """
threads 4
asm v_lshlrev_b32 v1, 2, v0
asm buffer_load_dword v2, v1, s[0:3], 0 offen
asm v_mov_b32 v9, 5
asm v_mul_lo_u32 v2, v2, 3
asm v_add_nc_u32 v2, 104, v2
asm buffer_store_dword v2, v1, s[4:7], 0 offen
asm s_endpgm
set s[0:3] = vsharp(a)
set s[4:7] = vsharp(b)
"""


class ModuleTest(CliTest):
    def setUp(self):
        super().setUp()
        self.write("m.spvasm", MODULE)

    def diverge(self, script, status):
        result = self.wavestep("diverge", "--format", "json", self.write("t.ws", script),
                               status=status)
        return json.loads(result.stdout)["divergences"]

    def test_every_kind_of_binding_reaches_a_module_alone(self):
        script = BUFFERS + BINDINGS + """
            bind storage 0[1] b offset 16 size 16
            bind constant scale 10
            dispatch
            expect b.u32[0] == {0, 0, 0, 0, 104, 114, 124, %d}
        """
        self.script(script % 134)
        self.assertIn("b.u32[7] is 134", self.script(script % 135, status=1))

    def test_bad_bindings_are_refused_before_a_device_is_sought(self):
        for lines, message in [
            ("bind storage 0 a\ndispatch", "0.0[1] (data) is not bound; add `bind storage 0.0[1]"),
            ("bind storage 0 a, b\nbind push u32 1\ndispatch", "binding 1.2 is not bound"),
            ("bind storage 0 a, b\nbind uniform 1.2 c\ndispatch", "4 bytes of push constants"),
            ("bind uniform 0 a", "is a storage buffer"),
            ("bind storage 1.2 a", "is a uniform buffer"),
            ("bind storage 0 a, b, c", "has only elements 0 to 1"),
            ("bind uniform 1.2 a, b", "is no array"),
            ("bind uniform 1.2 a size 2", "needs at least 4 bytes"),
            ("bind storage 5 a", "no binding '5'"),
            ("bind storage 0 nothing", "no buffer 'nothing'"),
            ("bind constant 7 1.5", "is an integer"),
            ("bind constant 8 1", "no specialisation constant '8'"),
            (BINDINGS + "diverge", "no guest program"),
        ]:
            with self.subTest(lines):
                self.assertIn(message, self.script(BUFFERS + lines, "--device", "none", status=2))

    def test_files_that_are_no_module(self):
        for content, options, message in [
            (MODULE.replace("OpIMul", "OpFMul"), "", "not valid SPIR-V"),
            (MODULE.replace("OpIMul", "OpMul"), "", "m.spvasm:50:"),
            (MODULE, "entry other", "no entry point 'other'"),
            (b"\x03\x02\x23\x07\x00\x05\x01\x00", "", "no instructions"),
            (b"\x7fELF\x00\x00\x00\x00", "", "no SPIR-V magic number"),
        ]:
            with self.subTest(message):
                self.write("m.spvasm", content)
                self.assertIn(message, self.script(f"module m.spvasm {options}", status=2))

    def test_an_omitted_capability_only_warns_but_hides_no_worse_fault(self):
        bent = MODULE.replace("%uint3 =", "%ulong = OpTypeInt 64 0\n    %uint3 =")
        self.write("m.spvasm", bent)
        self.assertIn("Int64 capability", self.script("module m.spvasm"))
        self.write("m.spvasm", bent.replace("OpIMul", "OpFMul"))
        self.assertIn("not valid SPIR-V", self.script("module m.spvasm", status=2))

    def test_a_missing_feature_is_a_skip_that_names_it(self):
        text = self.script(BUFFERS.replace(".spvasm", ".spvasm subgroup 1") + BINDINGS + "dispatch")
        self.assertRegex(text, "SKIP t.ws: .* lacks subgroups of 1 ")
        self.assertIn("0 passed, 0 failed, 1 skipped", text)

    def test_a_right_module_agrees(self):
        self.assertEqual(self.diverge(BUFFERS + BINDINGS + GUEST, 0), [])

    def test_a_wrong_word_is_followed_to_the_instruction_that_made_it(self):
        wrong, = self.diverge(BUFFERS + BINDINGS + GUEST + "bind constant 7 4", 1)
        self.assertEqual((wrong["step"], wrong["place"], wrong["lanes"], wrong["computed_as"]),
                         (3, "v2", [1, 2, 3], "v_mul_lo_u32 v2, v2, 4"))

    def test_a_store_to_the_wrong_place_is_one_fault(self):
        wrong, = self.diverge(BUFFERS + BINDINGS + GUEST + "bind storage 0[1] b offset 16", 1)
        self.assertEqual((wrong["cause_id"], wrong["place"], wrong["mistake"]),
                         ("wrong-store", "b.u32[0]", "has the wrong offset"))

    def test_any_of_the_lanes_that_collide_may_win(self):
        guest = GUEST.replace("v2, v1, s[4:7], 0 offen", "v2, off, s[4:7], 0")
        script = BUFFERS + BINDINGS + guest + "bind storage 0[1] b size 4\n"
        self.assertIn("1 more within tolerance",
                      self.wavestep("diverge", self.write("t.ws", script)).text)
        self.assertEqual(len(self.diverge(script + "bind push u32 5 at 0", 1)), 1)

    def test_sharpemu_layout_finds_the_buffers_and_the_thread_limit(self):
        script = BUFFERS + "layout sharpemu\nbind uniform 1.2 c\n"
        self.assertEqual(self.diverge(script + GUEST.replace("threads 4", ""), 0), [])
        self.assertIn("made for `threads 4 1 1`",
                      self.script(script + GUEST + "threads 8\ndispatch", status=2))

    def test_shadps4_layout_packs_the_user_sgprs_that_are_live(self):
        self.write("m.spvasm", MODULE.replace("%Word 0 Offset 0", "%Word 0 Offset 16"))
        guest = GUEST.replace("104, v2", "s11, v2\nasm s_mov_b32 s20, s9")
        script = BUFFERS + guest + """
            buffer zeros 32
            set s9 = 5
            set s11 = 77
            layout shadps4
            bind storage 0 a, b
            bind uniform 1.2 zeros
            dispatch
            expect b.u32[0] == {77, 80, 83, 86}
        """
        self.script(script, "--gpu")

    def test_our_own_translation_runs_as_a_dump(self):
        self.write("p.ws", "asm s_endpgm")
        self.wavestep("translate", "p.ws", "-o", "p.spv")
        self.assertIn("entry main", self.script("module p.spv\ninfo module"))

    def test_the_panes_show_the_module(self):
        sample = ROOT / "samples/modules/empty-struct.ws"
        text = self.wavestep("run", "--case", "pointers", "-e", "spirv all", "-e", "glsl all",
                             sample).text
        self.assertIn("OpPtrNotEqual", text)
