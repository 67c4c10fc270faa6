"""Shaders of any length, and the scripts that give them any amount of memory."""
import random
import shutil
import struct
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterator

from measure import Bench, run

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from pixel_shader import PixelShader  # noqa: E402

MEGABYTE = 1 << 20
VALUES = range(4, 12)  # the VGPRs that hold the work

IDLE_MODULE = """OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main" %values
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpDecorate %values DescriptorSet 0
    OpDecorate %values Binding 0
    OpDecorate %constant SpecId 0
    %void = OpTypeVoid
    %function = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %block = OpTypeStruct %uint
    %pointer = OpTypePointer Uniform %block
    %values = OpVariable %pointer Uniform
    %constant = OpSpecConstant %uint 0
    %main = OpFunction %void None %function
    %entry = OpLabel
    %value = OpLoad %block %values
    OpReturn
    OpFunctionEnd"""


@dataclass(frozen=True)
class Size:
    instructions: int
    megabytes: int = 1
    filled: bool = False


class ComputeShader:
    """What a compiler makes of a game's compute pass, for gfx1030 and with a line table."""

    def __init__(self, instructions: int) -> None:
        self.chance = random.Random(1)
        self.number = 0
        self.lines = ['.file 1 "shader.comp"', "s_load_dwordx8 s[4:11], s[0:1], 0",
                      "s_load_dwordx8 s[12:19], s[0:1], 32", "s_load_dwordx8 s[20:27], s[0:1], 64",
                      "v_lshl_add_u32 v1, s2, 7, v0", "v_lshlrev_b32 v1, 4, v1",
                      "v_lshlrev_b32 v2, 2, v0", "v_xor_b32 v3, 0x104, v2",
                      *(f"v_cvt_f32_u32 v{n}, v{n % 4}" for n in VALUES), "s_waitcnt lgkmcnt(0)"]
        self.count = len(self.lines) - 1
        self.add_blocks(instructions // 2)
        self.lines += ["middle: v_add_f32 v4, v5, v4"]
        self.add_blocks(instructions - 12)
        self.lines += [*(f"v_add_f32 v4, v{n}, v4" for n in VALUES[1:]),
                       "last: buffer_store_dword v4, v1, s[24:27], 0 offen", "s_endpgm"]

    def add_blocks(self, until: int) -> None:
        kinds: list[Callable[[str], Iterator[str]]] = [
            self.load, self.if_else, self.sample, self.counted_loop, self.uniform_if, self.store,
            self.divergent_loop, self.exchange]
        while self.count < until:
            block = list(kinds[self.number % len(kinds)](f".L{self.number}"))
            self.number += 1
            self.lines += [f".loc 1 {self.number}", *block]
            self.count += sum(not line.endswith(":") for line in block)

    def value(self) -> str:
        return f"v{self.chance.choice(VALUES)}"

    def work(self, count: int, *sources: str) -> Iterator[str]:
        """Each result takes in the value that it replaces, so that none is dead."""
        for index in range(count):
            result = self.value()
            source = sources[index] if index < len(sources) else self.value()
            yield self.chance.choice([
                f"v_add_f32 {result}, {source}, {result}",
                f"v_sub_f32 {result}, {source}, {result}",
                f"v_fma_f32 {result}, {result}, 0.5, {source}",
                f"v_fma_f32 {result}, {source}, {self.value()}, {result} clamp"])

    def load(self, label: str) -> Iterator[str]:
        yield f"s_buffer_load_dwordx2 s[28:29], s[24:27], {8192 + 8 * (self.number % 512)}"
        yield f"buffer_load_dwordx2 v[12:13], v1, s[4:7], 0 offen offset:{8 * (self.number % 499)}"
        yield "s_waitcnt vmcnt(0) lgkmcnt(0)"
        yield from self.work(8, "v12", "v13", "s28", "s29")

    def store(self, label: str) -> Iterator[str]:
        yield from self.work(8)
        yield f"buffer_store_dword {self.value()}, v1, s[24:27], 0 offen offset:4"

    def sample(self, label: str) -> Iterator[str]:
        yield from (f"v_fract_f32 v{n}, {self.value()}" for n in (12, 13))
        yield "image_sample_lz v[12:15], v[12:13], s[12:19], s[20:23] dmask:15 dim:SQ_RSRC_IMG_2D"
        yield "s_waitcnt vmcnt(0)"
        yield from self.work(8, "v12", "v13", "v14", "v15")

    def if_else(self, label: str) -> Iterator[str]:
        yield from [f"v_cmp_lt_f32 vcc, {self.value()}, {self.value()}",
                    "s_and_saveexec_b64 s[30:31], vcc", "s_xor_b64 s[30:31], exec, s[30:31]",
                    f"s_cbranch_execz {label}else", *self.work(3),
                    f"v_cmp_lt_u32 vcc, {self.chance.randrange(64)}, v0",
                    "s_and_saveexec_b64 s[32:33], vcc", *self.work(2),
                    "s_or_b64 exec, exec, s[32:33]", f"{label}else:",
                    "s_andn2_saveexec_b64 s[30:31], s[30:31]", f"s_cbranch_execz {label}end",
                    *self.work(4), f"{label}end:", "s_or_b64 exec, exec, s[30:31]"]

    def uniform_if(self, label: str) -> Iterator[str]:
        yield from [f"s_bitcmp1_b32 s28, {self.chance.randrange(32)}", f"s_cbranch_scc1 {label}",
                    *self.work(8), f"{label}:"]

    def counted_loop(self, label: str) -> Iterator[str]:
        yield from ["s_mov_b32 s34, 0", f"{label}:", *self.work(6), "s_add_u32 s34, s34, 1",
                    "s_cmp_lt_u32 s34, 3", f"s_cbranch_scc1 {label}"]

    def divergent_loop(self, label: str) -> Iterator[str]:
        yield from ["v_and_b32 v12, 3, v0", "s_mov_b64 s[30:31], 0", f"{label}:", *self.work(4),
                    "v_add_nc_u32 v12, -1, v12", "v_cmp_gt_i32 vcc, 0, v12",
                    "s_or_b64 s[30:31], vcc, s[30:31]", "s_andn2_b64 exec, exec, s[30:31]",
                    f"s_cbranch_execnz {label}", "s_or_b64 exec, exec, s[30:31]"]

    def exchange(self, label: str) -> Iterator[str]:
        yield from [f"ds_write_b32 v2, {self.value()}", "s_waitcnt lgkmcnt(0)", "s_barrier",
                    "ds_read_b32 v12, v3", "s_waitcnt lgkmcnt(0)", "s_barrier",
                    *self.work(4, "v12")]


def write_memory(folder: Path, size: Size) -> list[str]:
    """A sixteenth is the image. When filled, half of the memory comes from files."""
    sixteenth = size.megabytes * MEGABYTE // 16
    lines = []
    for name, share in ("texels", 1), ("data", 7), ("idle", 8):
        lines.append(f"buffer {name} {share * sixteenth}")
        if size.filled and name == "idle":
            lines[-1] += " fill 0x3F203040"
        elif size.filled:
            block = struct.pack("<1024f", *(n / 1024 for n in range(1024)))
            (folder / name).write_bytes(block * (share * sixteenth // len(block)))
            lines[-1] += f" from {name}"
    return lines


def write_inputs(bench: Bench, size: Size) -> Path:
    """Makes a folder with each kind of input, under the names that the trials use."""
    folder = bench.folder / f"scale-{size.instructions}-{size.megabytes}-{size.filled}"
    folder.mkdir(exist_ok=True)

    def write(name: str, lines: list[str]) -> str:
        return bench.write(f"{folder.name}/{name}", lines)

    shader = ComputeShader(size.instructions)
    write("shader.comp", [f"block({n});" for n in range(shader.number)])
    source = write("shader.s", shader.lines)
    subprocess.run(["llvm-mc", "-triple=amdgcn--amdhsa", "-mcpu=gfx1030", "-mattr=+wavefrontsize64",
                    "-filetype=obj", source, "-o", folder / "shader.o"], check=True)
    subprocess.run(["llvm-objcopy", "-O", "binary", "-j", ".text", folder / "shader.o",
                    folder / "dump.bin"], check=True)

    memory, side = write_memory(folder, size), 128 * int(size.megabytes ** 0.5)
    set_up = ["arch gfx1030", "load shader.s", "groups 2", "threads 128", *memory,
              "buffer out 16384", "buffer table 96", "set s[0:1] = &table", "set s2 = group.x",
              "set table.u32[0] = vsharp(data)",
              f"set table.u32[8] = tsharp(texels, width={side}, height={side})",
              "set table.u32[16] = ssharp(xy_mag_filter=bilinear)",
              "set table.u32[20] = vsharp(out)"]
    script = write("shader.ws", [*set_up, "run"])
    run([bench.wavestep, "run", script])  # so that the assembler's work is cached
    write("lesson.ws", [*set_up, "lesson Scale", "predict s2 is 0", "mistake 1 {no}"])
    write("faulty.ws", [*set_up, "mistranslate middle v_sub_f32 v4, v5, v4", "run"])

    dump = Path(PixelShader(1, size.instructions // 2).write(folder, 1, size.instructions))
    shutil.copy(dump.with_suffix(".spv"), folder / "pair.spv")
    write("pixel.ws", [f"load {dump.name}", *memory])
    write("pair.ws", [f"load {dump.name}", *memory, "invent", "run"])
    write("idle.spvasm", [IDLE_MODULE])
    write("module.ws", [*memory, "module idle.spvasm"])
    write("echo.ws", ["echo"])
    return folder
