"""A dump or a module that lacks its other half never passes for checked."""
import json
import shutil
from pathlib import Path

from support import CliTest

SAMPLES = Path(__file__).resolve().parents[2] / "samples/dumps"
RIGHT, WRONG = "cs_0x00000000c0ffee01_0", "fs_0x00000000c0ffee03_0"


class UnpairedTest(CliTest):
    def fill(self, **others):
        (self.folder / "dumps").mkdir()
        for suffix in ("bin", "spv"):
            shutil.copy(SAMPLES / f"{RIGHT}.{suffix}", self.folder / "dumps")
        for suffix, name in others.items():
            shutil.copy(SAMPLES / f"{WRONG}.{suffix}", self.folder / "dumps" / name)

    def report(self, *arguments, status):
        return json.loads(self.wavestep("diverge", "--device", "interpreter", "--format", "json",
                                        *arguments, status=status).stdout)

    def unchecked(self, *arguments, status=4):
        return [each["name"] for each in self.report(*arguments, status=status)["shaders"]
                if each["status"] == "unchecked"]

    def test_a_renamed_pair_is_still_a_pair(self):
        self.fill(bin="water.bin", spv="water.spv")
        report = self.report("--arch", "ps4", "--stage", "pixel", "dumps/water.bin", status=1)
        self.assertEqual(report["against"], "dumps/water.spv")

    def test_a_dump_with_no_module_among_pairs_is_unchecked(self):
        self.fill(bin=f"{WRONG}.bin")
        self.assertEqual(self.unchecked("dumps"), [f"{WRONG}.bin"])
        self.assertEqual(self.unchecked(f"dumps/{RIGHT}.bin", f"dumps/{WRONG}.bin"),
                         [f"{WRONG}.bin"])
        self.assertEqual(self.unchecked("--against", "own", "dumps", status=0), [])

    def test_a_module_with_no_dump_is_unchecked(self):
        self.fill(spv="RENAMED.SPV")
        self.assertEqual(self.unchecked("dumps/"), ["RENAMED.SPV"])
        self.assertEqual(self.unchecked("--filter", RIGHT, "dumps", status=0), [])
        self.assertEqual(self.unchecked("--against", "own", "dumps", status=0), [])

    def test_a_fault_is_not_mended_by_losing_its_files(self):
        self.fill(bin=f"{WRONG}.bin", spv=f"{WRONG}.spv")
        self.write("known.json", json.dumps(self.report("dumps", status=1)))
        for name in (f"{RIGHT}.bin", f"{RIGHT}.spv", f"{WRONG}.spv"):
            (self.folder / "dumps" / name).unlink()
        self.assertIn("1 new, 0 mended, 1 not in this run",
                      self.report("--baseline", "known.json", "dumps", status=4)["message"])
