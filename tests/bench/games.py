"""The interpreter's CPU time beside scalar C's, on work of the kinds that games do."""
import re
from pathlib import Path
from typing import Iterator

from measure import Bench, Row, run

HERE = Path(__file__).resolve().parent
TARGETS: dict[str, list[str]] = {"gfx700": [], "gfx1030": ["-mwavefrontsize64"]}
GROUPS = {"skinning": 32768, "particles": 8192, "culling": 65536, "lighting": 8192,
          "tonemap": 32768, "bloom": 8192, "normals": 65536, "ocean": 16384, "terrain": 32768,
          "raymarch": 16384, "material": 8192, "occlusion": 8192, "cloth": 32768,
          "binning": 16384, "animation": 65536, "sprite": 32768, "wall": 32768, "sky": 32768,
          "water": 16384, "glyph": 32768}
PIXEL_SHADERS = ("sprite", "wall", "sky", "water", "glyph")
TILES_ACROSS = 128


def compile_for(arch: str, *arguments: str) -> str:
    return run(["clang", "-O2", "-nogpulib", f"-mcpu={arch}", *TARGETS[arch], *arguments]).output


def build_pixel_shaders(bench: Bench, arch: str, opencl: list[str]) -> None:
    """OpenCL C has no pixel stage, so that's put into the compiler's intermediate code."""
    target = ["-target", "amdgcn-mesa-mesa3d", "-S", "-w"]
    code = compile_for(arch, *target, *opencl, "-D__global=__constant", "-emit-llvm", "-o", "-",
                       str(HERE / "pixels.cl"))
    code = re.sub(r"(?m)^define [^@]*(@.*?) (%0,.*?) (%1,.*?) (%2,)",
                  r"define amdgpu_ps void \1 inreg \2 inreg \3 inreg \4", code)
    compile_for(arch, *target, bench.write("pixels.ll", [code]), "-o",
                str(bench.folder / f"pixels-{arch}.s"))


def build(bench: Bench) -> None:
    if (bench.folder / "games").exists():
        return
    (bench.folder / "flat.bin").write_bytes(bytes([0xC0, 0x60, 0x30, 0xFF]) * 256 * 256)
    opencl = ["-cl-std=CL1.2", "-cl-fp32-correctly-rounded-divide-sqrt", "-include",
              str(HERE / "portable.h"), "-include", str(HERE / "shading.cl")]
    for arch in TARGETS:
        compile_for(arch, "-target", "amdgcn-amd-amdhsa", *opencl, str(HERE / "games.cl"), "-o",
                    str(bench.folder / f"games-{arch}.hsaco"))
        build_pixel_shaders(bench, arch, opencl)
    run(["gcc", "-O2", "-fno-tree-vectorize", "-ffp-contract=off", "-fno-math-errno",
         str(HERE / "games.c"), "-o", str(bench.folder / "games"), "-lm"])


def script(bench: Bench, name: str, arch: str, groups: int) -> str:
    checked, word = run([str(bench.folder / "games"), name, str(groups)]).output.split()
    data = ["buffer table 262144 fill 0x3FC00000", "image t size 256 256 from flat.bin",
            "buffer descriptors 48", "set descriptors.u32[0] = tsharp(t)",
            "set descriptors.u32[8] = ssharp(xy_mag_filter=bilinear, xy_min_filter=bilinear)"]
    if name not in PIXEL_SHADERS:
        return bench.write(f"{name}-{arch}.ws", [
            f"load games-{arch}.hsaco kernel {name}", f"groups {groups}", "threads 64", *data,
            f"buffer out {256 * groups}", "arg &out", "arg &table", "arg &descriptors", "run",
            f"expect out.u32[{checked}] == {word}"])
    values = [str(0.25 + i % 7 / 8) for i in range(36)]
    return bench.write(f"{name}-{arch}.ws", [
        "wave 64", f"load pixels-{arch}.s kernel {name}", "stage pixel", "ps-input 1", *data,
        f"groups {TILES_ACROSS} {groups // TILES_ACROSS}",
        "triangle {0, 0, 0.5, 1} {0, 4096, 0.5, 2} {4096, 0, 0.5, 4}",
        "set s[2:3] = &table", "set s[4:5] = &descriptors", "set s6 = 0",
        *(f"set attr{i // 4}.{'xyzw'[i % 4]} = {{{', '.join(values[3 * i:3 * i + 3])}}}"
          for i in range(12)), "run", f"expect mrt0.x[0] == {word}"])


def measure_game(bench: Bench, name: str) -> Iterator[Row]:
    build(bench)
    commands = {"scalar": [str(bench.folder / "games"), name, str(GROUPS[name])]}
    for arch in TARGETS:
        commands[arch] = [bench.wavestep, "run", "-j", "1", script(bench, name, arch, GROUPS[name])]
    rounds = [{key: run(command).cpu for key, command in commands.items()}
              for _ in range(bench.repeats)]
    best = {key: min(times[key] for times in rounds) for key in commands}
    for arch in TARGETS:
        yield Row(f"{name} on {arch}: CPU time over scalar C", best[arch] / best["scalar"], "x", 1)
