"""The interpreter's CPU time beside scalar C's and Oclgrind's, and what debugging adds to it."""
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Optional

from measure import Bench, Failed, Row, run

HERE = Path(__file__).resolve().parent
MIB = 1 << 20
INPUT_FILLS = (0x3FC00000, 0x3E800000)
OCLGRIND_OPTIONS = {"": "", " with its checks": "--data-races --uninitialized"}


@dataclass
class Kernel:
    name: str
    groups: tuple[int, int]
    threads: tuple[int, int]
    buffers: tuple[int, ...]  # the sizes of the output and the inputs
    number: Optional[int]  # the last argument
    target: Optional[float] = None
    hot_opcode: str = ""  # one in its inner loop, to break at
    slice_groups: int = 0  # enough to be typical, and few enough for Oclgrind


KERNELS = [
    Kernel("mandel", (32768, 1), (64, 1), (8 * MIB,), 256, 0.7, "v_cmp_ge_f32", 256),
    Kernel("hash", (16384, 1), (64, 1), (4 * MIB,), 128, 0.15, "v_lshrrev_b32", 64),
    Kernel("matmul", (8, 1024), (16, 16), (8 * MIB, 65536, 65536), 128, 0.6, "ds_read2_b64", 8),
    Kernel("saxpy", (16384, 256), (64, 1), (4 * MIB,) * 3, MIB, 5, "v_mul_f32", 2048),
    Kernel("collatz", (16384, 1), (64, 1), (4 * MIB,), None),
    Kernel("cipher", (16384, 1), (64, 1), (4 * MIB,), 128),
    Kernel("gravity", (16384, 1), (64, 1), (4 * MIB,), 128),
    Kernel("spring", (8192, 1), (64, 1), (2 * MIB,), 128),
    Kernel("blur", (32768, 1), (64, 1), (8 * MIB, MIB), None),
    Kernel("histogram", (16384, 1), (64, 1), (MIB // 4,), 128),
    Kernel("shuffle", (8192, 1), (64, 1), (2 * MIB,), 128),
]


def build(bench: Bench) -> None:
    if (bench.folder / "kernels.hsaco").exists():
        return
    run(["gcc", "-O2", "-fno-tree-vectorize", "-ffp-contract=off", "-fno-math-errno",
         str(HERE / "scalar.c"), "-o", str(bench.folder / "scalar")])
    run(["clang", "-cl-std=CL1.2", "-O2", "-cl-fp32-correctly-rounded-divide-sqrt", "-target",
         "amdgcn-amd-amdhsa", "-nogpulib", "-mcpu=gfx1030", "-mwavefrontsize64",
         str(HERE / "kernels.cl"), "-o", str(bench.folder / "kernels.hsaco")])


def set_up(kernel: Kernel) -> list[str]:
    # The output has a spare word, for a watchpoint that never fires.
    lines = [f"load kernels.hsaco kernel {kernel.name}", "groups %d %d" % kernel.groups,
             "threads %d %d" % kernel.threads, f"buffer out {kernel.buffers[0] + 4}", "arg &out"]
    for name, size, fill in zip("ab", kernel.buffers[1:], INPUT_FILLS):
        lines += [f"buffer {name} {size} fill {fill}", f"arg &{name}"]
    return lines + ([f"arg u32 {kernel.number}"] if kernel.number else [])


def oclgrind_seconds(bench: Bench, kernel: Kernel, options: str) -> float:
    """Scaled up from a slice of the grid, less one group's time, which is mostly compiling."""
    def seconds(groups: int) -> float:
        lines = [str(HERE / "kernels.cl"), kernel.name,
                 f"{groups * kernel.threads[0]} {kernel.threads[1]} 1", "%d %d 1" % kernel.threads]
        lines += [f"<size={size} uint fill={fill}>"
                  for size, fill in zip(kernel.buffers, (0, *INPUT_FILLS))]
        lines += [f"<size=4 uint fill={kernel.number}>"]
        return run(["oclgrind-kernel", "--num-threads", "1", "--build-options", f"-I{HERE}",
                    *options.split(), bench.write("slice.sim", lines)]).cpu

    each = (seconds(kernel.slice_groups) - seconds(1)) / (kernel.slice_groups - 1)
    return each * kernel.groups[0] * kernel.groups[1]


def measure_kernel(bench: Bench, kernel: Kernel) -> Iterator[Row]:
    build(bench)
    scalar = [str(bench.folder / "scalar"), kernel.name]
    ending = ["run", "expect out.u32[%s] == %s" % tuple(run(scalar).output.split())]

    def batch(name: str, *commands: str) -> list[str]:
        script = bench.write(f"{name}.ws", [*set_up(kernel), *commands, *ending])
        return [bench.wavestep, "run", "-j", "1", script]

    commands = {"scalar": (scalar, ""), "plain": (batch("plain"), "")}
    debugging: dict[str, Optional[float]] = {}
    if kernel.target:
        commands["with a conditional breakpoint"] = (
            batch("break", f"break {kernel.hot_opcode} if v0 == 0xDEADBEEF"), "")
        commands["with a watchpoint"] = (
            batch("watch", f"watch out.u32[{kernel.buffers[0] // 4}]"), "")
        commands["with a conditional watchpoint"] = (
            batch("watch-if", "watch v3 if v3 == 0xDEADBEEF"), "")
        commands["with history"] = ([bench.wavestep], "\n".join([
            f"open {bench.write('history.ws', set_up(kernel))}", *ending]))
        debugging = {name: 1.3 if name == "with history" else 2 for name in list(commands)[2:]}
        commands["with catch nan"] = (batch("catch", "catch nan"), "")
        debugging["with catch nan"] = None

    # Taking turns spreads any disturbance over them all.
    rounds = [{name: run(*command) for name, command in commands.items()}
              for _ in range(bench.repeats)]
    best = {name: min(usages[name].cpu for usages in rounds) for name in commands}
    yield Row(f"{kernel.name}: CPU time over scalar C", best["plain"] / best["scalar"], "x",
              kernel.target)
    for name, target in debugging.items():
        yield Row(f"{kernel.name}: {name}", best[name] / best["plain"], "x", target)
    if not kernel.target:
        return
    yield Row(f"{kernel.name}: memory beyond its buffers",
              rounds[0]["plain"].megabytes - sum(kernel.buffers) / MIB, "MB", 64)
    yield from measure_checks(bench, kernel, commands["plain"][0], best)


def measure_checks(bench: Bench, kernel: Kernel, plain: list[str],
                   best: dict[str, float]) -> Iterator[Row]:
    if shutil.which("oclgrind-kernel"):
        for name, options in OCLGRIND_OPTIONS.items():
            yield Row(f"{kernel.name}: Oclgrind{name}, over scalar C",
                      oclgrind_seconds(bench, kernel, options) / best["scalar"], "x")
    checked = run([*plain, "--check"])
    if "1 passed" not in checked.output:
        raise Failed(checked.output)
    yield Row(f"{kernel.name}: under --check", checked.cpu / best["plain"], "x", 12)
