"""Every opcode of the memory and sampling families, against values worked out from its name.

With WAVESTEP_LONG set, the device runs them too. Given a folder, this writes the cases there.
"""

import os
import subprocess
import sys
from pathlib import Path

import worked_images
import worked_memory
from support import WAVESTEP, CliTest


def opcodes_of(arch):
    listing = subprocess.check_output([WAVESTEP, "opcodes", "--arch", arch], text=True)
    return [line.split()[0] for line in listing.splitlines()[1:]]


def write_cases(folder):
    """Returns how many there are."""
    opcodes = {arch: opcodes_of(arch) for arch in ("gfx700", "gfx1013", "gfx1030")}
    cases = [*worked_memory.cases(opcodes), *worked_images.cases(opcodes)]
    (folder / worked_images.TEXELS).write_bytes(worked_images.texels())
    (folder / "worked.ws").write_text("\n".join(cases))
    return len(cases)


class Worked(CliTest):
    def test_families(self):
        count = write_cases(self.folder)
        device = ["--gpu"] if os.environ.get("WAVESTEP_LONG") else []
        result = self.wavestep("run", *device, "worked.ws", timeout=800)
        self.assertIn(f"{count} passed, 0 failed", result.text)


if __name__ == "__main__":
    write_cases(Path(sys.argv[1]))
