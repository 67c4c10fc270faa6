"""The interpreter's CPU time beside scalar C's, on work of the kinds that games do."""
from pathlib import Path
from typing import Iterator

from measure import Bench, Row, run

HERE = Path(__file__).resolve().parent
TARGETS: dict[str, list[str]] = {"gfx700": [], "gfx1030": ["-mwavefrontsize64"]}
GROUPS = {"skinning": 32768, "particles": 8192, "culling": 65536, "lighting": 8192,
          "tonemap": 32768, "bloom": 8192, "normals": 65536, "ocean": 16384, "terrain": 32768,
          "raymarch": 16384, "material": 8192, "occlusion": 8192}


def build(bench: Bench) -> None:
    if (bench.folder / "games").exists():
        return
    (bench.folder / "flat.bin").write_bytes(bytes([0xC0, 0x60, 0x30, 0xFF]) * 256 * 256)
    for arch, options in TARGETS.items():
        run(["clang", "-cl-std=CL1.2", "-O2", "-target", "amdgcn-amd-amdhsa", "-nogpulib",
             f"-mcpu={arch}", *options, "-include", str(HERE / "portable.h"),
             str(HERE / "games.cl"), "-o", str(bench.folder / f"games-{arch}.hsaco")])
    run(["gcc", "-O2", "-fno-tree-vectorize", "-ffp-contract=off", "-fno-math-errno",
         str(HERE / "games.c"), "-o", str(bench.folder / "games"), "-lm"])


def script(bench: Bench, name: str, arch: str, groups: int) -> str:
    checked, word = run([str(bench.folder / "games"), name, str(groups)]).output.split()
    return bench.write(f"{name}-{arch}.ws", [
        f"load games-{arch}.hsaco kernel {name}", f"groups {groups}", "threads 64",
        f"buffer out {256 * groups}", "buffer table 262144 fill 0x3FC00000",
        "image t size 256 256 from flat.bin", "buffer descriptors 48",
        "set descriptors.u32[0] = tsharp(t)",
        "set descriptors.u32[8] = ssharp(xy_mag_filter=bilinear)",
        "arg &out", "arg &table", "arg &descriptors", "run",
        f"expect out.u32[{checked}] == {word}"])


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
