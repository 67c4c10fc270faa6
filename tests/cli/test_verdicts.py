"""What `diverge` concludes: about one program, about a folder, and against an earlier report."""
import json
import shutil
import struct
import xml.etree.ElementTree as ElementTree

from screen import ScreenTest
from support import CliTest

# s_cbranch_execnz over one v_mov_b32; v_add_f32 v1, s0, v0; s_endpgm
CODE = struct.pack("<4I", 0xBF890001, 0x7E020281, 0x06020000, 0xBF810000)
PLANT = ("-e", "mistranslate 8 v_mov_b32 v1, 7")
DUMP = "cs_0x00000000000000a{}_0.bin"
SKIPS = """
    arch gfx1030
    wave 32
    asm s_mov_b32 exec_lo, 0
    asm v_mov_b32 v1, 1
    asm s_branch end
    asm s_nop 0
    asm end: s_endpgm
"""


class VerdictTest(CliTest):
    def verdict(self, *arguments, status=0):
        result = self.wavestep("diverge", "--format", "json", *arguments, status=status)
        return json.loads(result.stdout)

    def test_a_verdict_names_the_sides_and_what_did_not_run(self):
        script = self.write("t.ws", SKIPS)
        verdict = self.verdict(script)
        self.assertEqual(verdict["program"],
                         {"arch": "gfx1030", "stage": "compute", "wave_size": 32})
        self.assertEqual((verdict["status"], verdict["against"]), ("agrees", "own"))
        self.assertEqual(verdict["coverage"], {"instructions": 5, "executed": 3, "states": 1,
                                               "steps": 4, "unreached": [[4, 4], [12, 12]]})
        self.assertRegex(self.wavestep("diverge", script).stdout,
                         "own SPIR-V on .*\n3 of 5 instructions ran .*not reached: 0x4, 0xc")

    def test_a_comparison_that_stops_early_is_unchecked(self):
        verdict = self.verdict("--max-steps", 2, self.write("t.ws", SKIPS), status=4)
        self.assertEqual(verdict["status"], "unchecked")
        self.assertIn("limit of 2 steps", verdict["message"])
        faults = self.write("f.ws", "asm s_load_dword s0, s[0:1], 0\nasm s_endpgm")
        self.assertEqual(self.verdict(faults, status=1)["status"], "unchecked")

    def test_a_module_beside_a_dump_is_never_passed_over(self):
        dump = self.write(DUMP.format(1), CODE)
        module = self.write(dump.replace(".bin", ".spv"), b"\x03\x02\x23\x07")
        verdict = self.verdict(dump, status=4)
        self.assertEqual((verdict["status"], verdict["against"]), ("unchecked", module))
        self.wavestep("run", "--gpu", dump, status=4)
        self.wavestep(dump, stdin="diverge\n", status=4)
        self.wavestep(dump, stdin="against own\ndiverge\n")
        self.assertEqual(self.verdict("--against", "own", dump)["against"], "own")

    def test_the_seed_reopens_the_state(self):
        dump = self.write(DUMP.format(1), CODE)
        found = self.verdict(dump, *PLANT, status=1)["divergences"][0]
        text = self.wavestep("run", dump, "-e", f"invent {found['seed']}", "-e", "run",
                             "-e", f"expect v1[{found['lanes'][1]}] == {found['cpu'][1]}").text
        self.assertIn("1 passed", text)

    def test_every_case_of_a_script_is_compared(self):
        script = self.write("t.ws", f"case a\n{SKIPS}\ncase b\n{SKIPS}\nmistranslate 0 s_nop 0")
        report = self.verdict(script, status=1)
        self.assertEqual([(each["case"], each["status"]) for each in report["shaders"]],
                         [("a", "agrees"), ("b", "differs")])
        self.assertEqual([(each["case"], each["pc"]) for each in report["divergences"]], [("b", 0)])

    def test_the_headline_owns_up_to_a_failed_check(self):
        script = self.write("t.ws", f"case a\n{SKIPS}\ncase b\n{SKIPS}\nexpect s0 == 1")
        self.assertIn("; 1 failed a check", self.verdict(script, status=1)["message"])

    def fill_folder(self):
        for number in range(2):
            self.write("dumps/deep/" + DUMP.format(number), CODE)
        self.write("dumps/" + DUMP.format(2), b"\x01\x02\x03")
        self.write("dumps/texture.png", b"\x89PNG\r\n\x1a\n" + bytes(64))
        self.write("dumps/emulator.log", "started\n")

    def test_a_folder_is_summed_up_and_a_bad_dump_stops_nothing(self):
        self.fill_folder()
        text = self.wavestep("diverge", "dumps", *PLANT, status=1).stdout
        self.assertEqual(text.splitlines()[-1],
                         "2 of 3 shaders differ; all of them because v_add_f32 gives a wrong "
                         "result; 1 could not be checked")
        report = self.verdict("dumps", *PLANT, status=1)
        self.assertEqual([(each["opcode"], each["count"]) for each in report["causes"]],
                         [("v_add_f32", 2)])
        self.assertEqual(report["unchecked"][0]["files"], ["dumps/" + DUMP.format(2)])
        junit = self.wavestep("diverge", "--format", "junit", "dumps", *PLANT, status=1).stdout
        suite = ElementTree.fromstring(junit)
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "errors")],
                         ["3", "2", "1"])

    def test_only_what_the_baseline_lacks_fails(self):
        self.fill_folder()
        self.write("known.json", json.dumps(self.verdict("dumps", *PLANT, status=1)))
        shutil.move(self.folder / "dumps", self.folder / "moved")
        again = ("diverge", "--baseline", "known.json", "moved")
        self.assertIn("0 new, 0 mended", self.wavestep(*again, *PLANT).stdout)
        self.assertIn("0 new, 2 mended", self.wavestep(*again).stdout)
        self.write("moved/" + DUMP.format(3), CODE)
        report = self.verdict(*again[1:], *PLANT, status=1)
        self.assertEqual([each["name"] for each in report["shaders"] if each["new"]],
                         [DUMP.format(3)])
        self.write("known.json", "[]")
        self.assertIn("known.json: this is no such report", self.wavestep(*again, status=2).text)


class OnTheScreen(ScreenTest):
    def test_code_that_did_not_run_is_marked(self):
        self.open(self.write("t.ws", SKIPS), size=(100, 30))
        self.press("d")
        self.see("agrees, 3/5 ran", r"v_mov_b32 v1, 1 +not run", r"s_nop 0 +not run",
                 without=r"s_endpgm +not run")
