"""The SPIR-V interpreter as a device, and as a guard for the others."""
from support import ROOT, CliTest

NO_DRIVER = {"VK_DRIVER_FILES": "/nonexistent.json", "VK_ICD_FILENAMES": "/nonexistent.json"}

MODULE = """
    OpCapability Shader
    {extension}
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %out
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %out DescriptorSet 0
    OpDecorate %out Binding 0
    OpDecorate %Buffer Block
    OpMemberDecorate %Buffer 0 Offset 0
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %bool = OpTypeBool
    %uint = OpTypeInt 32 0
    %zero = OpConstant %uint 0
    %seven = OpConstant %uint 7
    %Buffer = OpTypeStruct %uint
    %pBuffer = OpTypePointer StorageBuffer %Buffer
    %pWord = OpTypePointer StorageBuffer %uint
    %out = OpVariable %pBuffer StorageBuffer
    %main = OpFunction %void None %function
    %entry = OpLabel
    %at = OpAccessChain %pWord %out %zero
    %word = OpLoad %uint %at
    {body}
    OpStore %at %result
    OpReturn
    OpFunctionEnd
"""

MEDIAN = MODULE.format(
    extension='OpExtension "SPV_AMD_shader_trinary_minmax"\n'
              '%amd = OpExtInstImport "SPV_AMD_shader_trinary_minmax"',
    body="%result = OpExtInst %uint %amd UMid3AMD %word %seven %zero")

# The OpNops cost nothing to run, so the limit on steps comes soon.
ENDLESS = MODULE.format(extension="", body="\n".join([
    "OpBranch %loop", "%loop = OpLabel", "%result = OpPhi %uint %zero %entry %word %loop",
    *["OpNop"] * 500, "%more = OpINotEqual %bool %result %seven",
    "OpLoopMerge %after %loop None", "OpBranchConditional %more %loop %after", "%after = OpLabel"]))

DISPATCH = """
    module m.spvasm
    buffer b 4 fill 5
    bind storage 0 b
    dispatch
    expect b.u32[0] == 5
"""


class InterpreterDeviceTest(CliTest):
    def test_it_needs_no_driver(self):
        samples = [ROOT / "samples/textured.ws", ROOT / "samples/modules"]
        result = self.wavestep("run", "--gpu", "--device", "interpreter", *samples, env=NO_DRIVER)
        self.assertRegex(result.text, r"[1-9] passed, 0 failed\n")
        result = self.wavestep("run", "--gpu", samples[0], env=NO_DRIVER, status=3)
        self.assertIn("--device interpreter", result.text)

    def test_it_shows_a_planted_fault(self):
        text = self.script("""
            arch gfx1030
            asm v_add_nc_u32 v1, 3, v0
            asm s_endpgm
            mistranslate 0 v_sub_nc_u32 v1, 3, v0
            run
        """, "--gpu", "--device", "interpreter", status=1)
        self.assertIn("v1 differs", text)

    def test_it_is_listed_last_and_is_never_the_default(self):
        self.assertRegex(self.wavestep("devices").stdout, r"\n[1-9]: interpreter\n.*\n.*\n$")
        self.assertIn("0: interpreter\n", self.wavestep("devices", env=NO_DRIVER, status=3).stdout)

    def test_an_extension_is_enabled_or_named(self):
        self.write("m.spvasm", MEDIAN)
        self.assertIn("1 passed", self.script(DISPATCH, "--device", "interpreter"))
        self.assertRegex(self.script(DISPATCH),
                         "1 passed|lacks VK_AMD_shader_trinary_minmax, which the module's")

    def test_a_device_confirms_each_stage(self):
        for stage, number, status in ("cs", 1, 0), ("fs", 2, 0), ("vs", 4, 1):
            with self.subTest(stage):
                dump = ROOT / f"samples/dumps/{stage}_0x00000000c0ffee0{number}_0.bin"
                result = self.wavestep("diverge", "--gpu", dump, env={"WAVESTEP_VALIDATE": "1"},
                                       status=status)
                self.assertIn("agrees with the SPIR-V interpreter", result.text)

    def test_an_endless_module_reaches_no_device(self):
        self.write("m.spvasm", ENDLESS)
        self.assertIn("on the SPIR-V interpreter, so it isn't sent to",
                      self.script(DISPATCH, status=1))
