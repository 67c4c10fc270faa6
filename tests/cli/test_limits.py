"""Each limit is in the manual, and input past it is refused with little time and memory."""
import re
import resource
import struct
import subprocess
import zlib
from pathlib import Path

from support import ROOT, WAVESTEP, CliTest

MIB = 1 << 20
LIMITS = {
    name: eval(value, {"MIB": MIB, "UINT64_C": int})
    for name, value in re.findall(r"^#define LIMIT_(\w+) (.*?)(?://|$)",
                                  (ROOT / "include/base/limits.h").read_text(), re.MULTILINE)
}
END = "words 0xBF810000\n"

# A script that is just past each limit, and what its refusal says.
PAST = {
    "CODE_BYTES": lambda n: ("arch ps5\nload code.bin", f"limit is {n // MIB} MiB"),
    "FILE_BYTES": lambda n: ("source long.ws", f"limit of {n} bytes"),
    "LINE_BYTES": lambda n: ("#" * (n + 1), f"longer than {n // MIB} MiB"),
    "TRACE_LINE_BYTES": lambda n: ("replay wide.wtrace.gz", f"limit of {n // MIB} MiB"),
    "BUFFER_BYTES": lambda n: (f"buffer a {n}\nbuffer b 1", f"{n // MIB} MiB"),
    "IMAGE_TEXELS": lambda n: (f"image i size 8193 {n // 8192} format 8_unorm", f"{n}"),
    "BUFFERS": lambda n: ("".join(f"buffer b{i} 4\n" for i in range(n + 1)), f"{n} buffers"),
    "GROUPS": lambda n: (f"groups 65537 {n // 65536}", f"at most {n}"),
    "THREADS": lambda n: (f"threads {n + 1}", f"to {n}"),
    "LDS_BYTES": lambda n: (f"lds {n + 1}", f"to {n}"),
    "SCRATCH_BYTES": lambda n: (f"scratch {n + 4}", f"to {n}"),
    "EXPRESSION_DEPTH": lambda n: (END + "print " + "(" * (n + 1), f"more than {n} deep"),
    "SOURCE_DEPTH": lambda n: ("source t.ws\nsource t.ws", f"more than {n} deep"),
    "PROGRAMS": lambda n: ("load many.req", f"more than {n} programs"),
    "MODULE_TYPE_DEPTH": lambda n: ("module types.spvasm", f"types nest more than {n} deep"),
    "MODULE_TYPE_PARTS": lambda n: ("module parts.spvasm", f"more than {n} parts"),
    "MODULE_CALL_DEPTH": lambda n: ("module calls.spvasm", f"calls nest more than {n} deep"),
    "MODULE_FLOW_DEPTH": lambda n: ("module flow.spvasm", f"flow nests more than {n} deep"),
}
# test_bad_dumps.py and folder_test.c try these.
OF_FOLDERS = {"FOLDER_DEPTH", "FOLDER_ENTRIES"}
SANITIZED = b"__asan_init" in Path(WAVESTEP).read_bytes()


def module(types="", body="", functions=""):
    return f"""
        OpCapability Shader OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" OpExecutionMode %main LocalSize 1 1 1
        %void = OpTypeVoid %fn = OpTypeFunction %void %t0 = OpTypeInt 32 0 %one = OpConstant %t0 1
        %bool = OpTypeBool %true = OpConstantTrue %bool {types}
        %main = OpFunction %void None %fn %entry = OpLabel {body} OpReturn OpFunctionEnd
        {functions}"""


def nested_types(depth):
    return module(" ".join(f"%t{n + 1} = OpTypeArray %t{n} %one" for n in range(depth)))


def doubled_types(depth, values=0):
    return module(" ".join(f"%t{n + 1} = OpTypeStruct %t{n} %t{n}" for n in range(depth)),
                  " ".join(f"%v{n} = OpUndef %t{depth}" for n in range(values)))


def nested_calls(depth):
    calls = [*(f"%r{n} = OpFunctionCall %void %f{n}" for n in range(depth)), ""]
    return module(body=calls[0], functions=" ".join(
        f"%f{n} = OpFunction %void None %fn %l{n} = OpLabel {calls[n + 1]} OpReturn OpFunctionEnd"
        for n in range(depth)))


def ifs(count, nested):
    opens = [f"OpSelectionMerge %m{n} None OpBranchConditional %true %a{n} %m{n} %a{n} = OpLabel"
             for n in range(count)]
    closes = [f"OpBranch %m{n} %m{n} = OpLabel" for n in range(count)]
    return module(body=" ".join(opens + closes[::-1] if nested else
                                map(" ".join, zip(opens, closes))))


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    if not SANITIZED:  # whose shadow memory would count
        resource.setrlimit(resource.RLIMIT_DATA, (600 * MIB, 600 * MIB))


class Limits(CliTest):
    def refused(self, script, message):
        result = subprocess.run([WAVESTEP, "run", "--allow", "/dev/zero",
                                 self.write("t.ws", script.encode())],
                                cwd=self.folder, env=self.env, preexec_fn=cap, text=True,
                                capture_output=True)
        self.assertEqual(result.returncode, 2, result.stdout[:500] + result.stderr)
        self.assertRegex(result.stdout, rf"\.((ws|gz):\d+|req|spvasm): .*{message}")

    def write_sparse(self, name, size):
        with open(self.folder / name, "wb") as file:
            file.truncate(size)

    def test_the_manual_states_each(self):
        section = re.search(r"^\.SH LIMITS(.*?)^\.SH", (ROOT / "man/wavestep.1").read_text(),
                            re.MULTILINE | re.DOTALL)[1]
        for name, value in LIMITS.items():
            self.assertRegex(section, rf"\b({value}|{value // MIB} MiB)\b", name)

    def test_each_is_refused(self):
        self.write_sparse("code.bin", LIMITS["CODE_BYTES"] + 4)
        self.write_sparse("long.ws", LIMITS["FILE_BYTES"] + 1)
        self.write("wide.wtrace.gz", zlib.compress(b" " * MIB, wbits=31) * 1024)
        self.write("many.req", "NVNQQ\n" * (LIMITS["PROGRAMS"] + 1))
        self.write("types.spvasm", nested_types(LIMITS["MODULE_TYPE_DEPTH"] + 1))
        self.write("parts.spvasm", doubled_types(60))
        self.write("calls.spvasm", nested_calls(LIMITS["MODULE_CALL_DEPTH"] + 1))
        self.write("flow.spvasm", ifs(LIMITS["MODULE_FLOW_DEPTH"] + 1, nested=True))
        for name in sorted(LIMITS.keys() - OF_FOLDERS):
            with self.subTest(name):
                self.refused(*PAST[name](LIMITS[name]))

    def test_many_values_of_a_large_type(self):
        self.write("m.spvasm", doubled_types(16, values=1000))
        self.refused("module m.spvasm", "parts, counting each use")

    def test_a_module_within_them_is_taken(self):
        for text in (nested_types(LIMITS["MODULE_TYPE_DEPTH"]),
                     nested_calls(LIMITS["MODULE_CALL_DEPTH"]),
                     ifs(LIMITS["MODULE_FLOW_DEPTH"] + 1, nested=False)):
            self.write("m.spvasm", text)
            self.script("module m.spvasm\ninfo module")

    def test_a_file_with_no_end(self):
        self.refused("load /dev/zero", "longer than the limit")
        self.refused("buffer b 64 from /dev/zero", "longer than the limit")

    def test_a_small_picture_that_claims_to_be_huge(self):
        def chunk(body):
            return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
        header = b"IHDR" + struct.pack(">IIBBBBB", 50000, 50000, 8, 6, 0, 0, 0)
        self.write("huge.png", b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT"))
        self.refused("image i from huge.png", LIMITS["IMAGE_TEXELS"])

    def test_a_tool_is_capped(self):
        self.write("tool", "#!/bin/sh\n"
                           "until [ $(ulimit -d) != unlimited ]; do :; done\n"
                           "echo error: $(ulimit -d) KiB; exit 1\n")
        (self.folder / "tool").chmod(0o755)
        text = self.wavestep("run", "-e", "asm s_endpgm", status=2, env={
            "WAVESTEP_LLVM_MC": "./tool", "XDG_CACHE_HOME": str(self.folder)}).text
        self.assertIn(f"{2048 * 1024} KiB", text)
