"""What each fuzzer's corpus starts from, beside its kept inputs. Each takes wavestep's path."""
import itertools
import re
import struct
import subprocess
import tempfile
from pathlib import Path
from typing import Iterator

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
ARCHES = ("gfx700", "gfx1013", "gfx1030")


def cases() -> Iterator[str]:
    """Each case of the project's own scripts, less its comments."""
    for path in sorted([*ROOT.glob("samples/**/*.ws"), *ROOT.glob("tests/scripts/**/*.ws")]):
        for text in re.split(r"^(?=case )", path.read_text(), flags=re.MULTILINE):
            yield re.sub(r" *#.*", "", text)


def script(_: str) -> Iterator[bytes]:
    for text in cases():
        yield re.sub(r"(?:^asm .*\n)+", "asm a\nasm b\n", text, flags=re.MULTILINE).encode()


def loader(_: str) -> Iterator[bytes]:
    for kernel in ("saxpy", "scratch"):
        for arch, flag in zip(ARCHES, ("-c", "-gline-tables-only", "-g0")):
            yield subprocess.run(
                ["clang", "-target", "amdgcn-amd-amdhsa", f"-mcpu={arch}", "-nogpulib", "-O2",
                 flag, "-o", "-", f"tests/kernels/{kernel}.cl"],
                cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout + b"\0"
    for dump in ROOT.glob("samples/*.bin"):
        yield from (dump.read_bytes() + bytes([choice]) for choice in range(1, 7))


def trace(wavestep: str) -> Iterator[bytes]:
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder, "seed.wtrace")
        for script in sorted(ROOT.glob("samples/check/*.ws")):
            subprocess.run([wavestep, "record", script, "-o", trace], check=True)
            yield trace.read_bytes()


def spirv(_: str) -> Iterator[bytes]:
    for path in sorted([*ROOT.glob("samples/**/*.spvasm"), *HERE.glob("inputs/spirv/*.spvasm")]):
        yield subprocess.run(["spirv-as", "-o", "-", path], stdout=subprocess.PIPE,
                             check=True).stdout


def module(_: str) -> Iterator[bytes]:
    for path in sorted(ROOT.glob("samples/**/?s_0x*.spv")):
        guest = path.with_suffix(".bin").read_bytes()
        beside = path.with_name(path.name.replace("_0.spv", ".fetch.bin"))
        fetch = beside.read_bytes() if beside.exists() else b""
        header = struct.pack("<BBH", "cfv".index(path.name[0]), len(fetch) // 4, len(guest) // 4)
        yield header + guest + fetch + path.read_bytes()


def texture(_: str) -> Iterator[bytes]:
    """Small images in every mode and of every type, with loads, stores, samples and atomics."""
    opcodes = itertools.cycle((0x00, 0x01, 0x08, 0x09, 0x0E, 0x11, 0x20, 0x24, 0x27, 0x47, 0x60))
    gcn_formats = itertools.cycle((10, 1, 4 | 4 << 6, 14 | 7 << 6, 35))
    rdna_formats = itertools.cycle((56, 1, 20, 77, 169))
    for target, mode, kind in itertools.product((0, 3), range(32), range(8, 16)):
        levels = 1 if kind >= 14 else mode % 3
        shape = ((next(rdna_formats) << 20 | 3 << 30, 4 | 9 << 14 | 1 << 31, 1, levels << 4)
                 if target else (next(gcn_formats) << 20, 19 | 9 << 14, 1 | 63 << 13, 1 << 13))
        tsharp = (0x1000, *shape[:2], 0xFAC | levels << 16 | mode << 20 | kind << 28, *shape[2:])
        instruction = next(opcodes) << 18 | 0x100 | (kind - 8 << 3 if target else 0)
        yield struct.pack("<19I", *tsharp, 0, 0, 0, 0xFFF000, 0x500000, 0, instruction, 0,
                          3, 2, 1, 0, target)


def bvh(_: str) -> Iterator[bytes]:
    """Boxes of each kind, whose children are triangles, each other and themselves."""
    children, boxes = (5, 0x14, 0x18, 0x1B), (-1, -1, 1, 2, 2, 3) * 4
    nodes = (struct.pack("<4I24f16x", *children, *boxes) + struct.pack("<4I24e", *children, *boxes)
             + struct.pack("<15fI", -1, -1, 2, 3, -1, 2, -1, 3, 2, 3, 3, 2, 0, 5, 2, 0x09090909))
    for root, child, flags in itertools.product(children, range(4), range(4)):
        wide, half = flags & 1, flags >> 1
        ray = (struct.pack(f"<{1 + wide}I4f", root, *[0] * wide, 100, 0.25, 0.25, 0)
               + struct.pack("<6e" if half else "<6f", 0.125, 0.125, 1, 8, 8, 1))
        yield (struct.pack("<4I", 0x1000, child << 31 & 0xFFFFFFFF, 3, 0x80000000 | wide << 24)
               + ray.ljust(48, b"\0") + bytes([child, child, wide, half]) + nodes)
