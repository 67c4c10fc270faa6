"""OpenCL's .hi, .lo, .even and .odd, as clang compiles them, against the host's own selection.

The device runs a seeded sample for one target. With WAVESTEP_LONG set, it runs everything.
"""

import itertools
import os
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

TYPES = {"char": 1, "uchar": 1, "short": 2, "ushort": 2, "int": 4, "uint": 4, "long": 8,
         "ulong": 8, "half": 2, "float": 4, "double": 8}
SIZES = (2, 3, 4, 8, 16)
SELECTORS = {
    "lo": lambda items: items[:len(items) // 2],
    "hi": lambda items: items[len(items) // 2:],
    "even": lambda items: items[0::2],
    "odd": lambda items: items[1::2],
}
KERNELS = list(itertools.product(TYPES, SIZES, SELECTORS, ("loaded", "rebuilt")))
TARGETS = [("gfx1030", 32), ("gfx700", 64), ("gfx1013", 64), ("gfx1030", 64)]
LONG = bool(os.environ.get("WAVESTEP_LONG"))
THREADS = 5
FILL = 0xA5


def slots(size):
    return 4 if size == 3 else size


def name(kernel):
    return "{}{}_{}_{}".format(*kernel)


def source(kernel):
    scalar, size, selector, form = kernel
    half = slots(size) // 2
    result = scalar + (str(half) if half > 1 else "")
    components = ", ".join(f"v.s{n:x}" for n in range(size))
    vector = "v" if form == "loaded" else f"(({scalar}{size})({components}))"
    return f"""kernel void {name(kernel)}(global {result} *out, global const {scalar}{size} *in) {{
    uint i = __builtin_amdgcn_workitem_id_x();
    {scalar}{size} v = in[i];
    out[i] = {vector}.{selector};
}}
"""


def case(kernel, arch, wave, generator):
    scalar, size, selector, _ = kernel
    width = TYPES[scalar]
    vectors = [[generator.getrandbits(8 * width) for _ in range(slots(size))]
               for _ in range(THREADS)]
    expected = []
    for vector in vectors:
        texts = [hex(x) if n < size else "_" for n, x in enumerate(vector)]
        expected += SELECTORS[selector](texts)
    expected += ["0x" + f"{FILL:02x}" * width] * 4
    inputs = [hex(x) for vector in vectors for x in vector]
    return f"""case {name(kernel)}-{arch}-w{wave}
arch {arch}
wave {wave}
load halves.cl kernel {name(kernel)}
threads {THREADS}
buffer out {len(expected) * width + 3 & ~3} fill {FILL * 0x01010101:#x}
buffer in {len(inputs) * width + 3 & ~3}
set in.u{8 * width}[0] = {{{", ".join(inputs)}}}
arg &out
arg &in
run
expect out.u{8 * width}[0] == {{{", ".join(expected)}}}
"""


class VectorHalves(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        pragmas = "".join(f"#pragma OPENCL EXTENSION cl_khr_fp{n} : enable\n" for n in (16, 64))
        (cls.folder / "halves.cl").write_text(pragmas + "".join(map(source, KERNELS)))

    def check(self, kernels, *options):
        generator = random.Random(1)
        targets = TARGETS if LONG else TARGETS[:1]
        script = self.folder / "halves.ws"
        script.write_text("".join(case(k, *t, generator) for t in targets for k in kernels))
        done = subprocess.run([os.environ["WAVESTEP"], "run", *options, script],
                              capture_output=True, text=True, check=False)
        self.assertIn(f"{len(kernels) * len(targets)} passed, 0 failed", done.stdout,
                      done.stdout[-2000:] + done.stderr[-2000:])

    def test_on_the_interpreter(self):
        self.assertEqual(len(KERNELS), 440)
        self.check(KERNELS)

    def test_on_the_device(self):
        self.check(KERNELS if LONG else random.Random(2).sample(KERNELS, 8), "--gpu")
