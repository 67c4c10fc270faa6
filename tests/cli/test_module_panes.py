"""Reading a module beside its guest: its lines and values, and shrinking and reporting a fault."""
import html
import json
import re
import shutil

from screen import ScreenTest
from support import ROOT, CliTest

DUMPS = ROOT / "samples/dumps"
VERTEX = "vs_0x00000000c0ffee04_0.bin"  # its v_mad_f32 at 0x8 loses a neg
RIGHT = "cs_0x00000000c0ffee01_0.bin"


def lanes(text, lead):
    """The floats that follow `lead`, by lane."""
    values = re.search(lead + r".*?(?:;|//)((?: \d+: \S+ ?)+)", text, re.DOTALL).group(1)
    return {int(lane): float(value) for lane, value in re.findall(r"(\d+): ([-\d.e]+)", values)}


class Pairs(CliTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(DUMPS, self.folder / "dumps")
        self.dump = f"dumps/{VERTEX}"

    def commands(self, *commands, status=0):
        options = [word for command in commands for word in ("-e", command)]
        return self.wavestep("run", self.dump, *options, status=status).stdout

    def test_the_lines_are_the_modules_and_the_values_the_states(self):
        for seed in (1, 2, 77):
            text = self.commands(f"invent {seed}", "lane 5", "until *8", "spirv *4", "glsl *4",
                                 "print/f v8.f32[5]")
            sine = float(text.splitlines()[-2].split()[-1])
            self.assertAlmostEqual(lanes(text, "v8: %48 = OpExtInst %float %1 Sin")[5], sine, 3)
            self.assertAlmostEqual(lanes(text, r"v8: float _48 = sin\(_47\)")[5], sine, 3)

    def test_own_lines_can_still_be_had(self):
        self.assertIn("f32_mad", self.commands("spirv own *8"))
        self.assertIn("f32_mad", self.commands("against own", "glsl *8"))

    def test_the_whole_module_has_each_lines_pc(self):
        self.assertRegex(self.commands("glsl all"), r"0x08 +float _49 = fma\(")
        self.assertRegex(self.commands("spirv all"), r"0x10 +%\d+ = OpExtInst %float %1 Floor")

    def test_the_fault_has_both_values(self):
        fault = json.loads(self.wavestep("diverge", "--format", "json", self.dump,
                                         status=1).stdout)["divergences"][0]
        text = self.commands("diverge", "spirv", "print/f v5.f32[0]", status=1)
        self.assertIn("computed as " + fault["computed_as"], text)
        right = float(text.splitlines()[-2].split()[-1])
        self.assertAlmostEqual(lanes(text, "v5 should be")[0], right, 3)
        self.assertGreater(abs(lanes(text, "v5: %49")[0] - right), 0.1)

    def test_another_state_can_follow_a_verdict(self):
        first, other = (lanes(self.commands("diverge", *more, "echo ---", "spirv *4", status=1)
                              .split("---")[1], "Sin") for more in ((), ("invent 2",)))
        self.assertNotEqual(first, other)

    def test_the_modules_registers_are_not_said_to_agree(self):
        self.assertNotIn("gpu", self.commands("diverge", "goto end", "echo ---", "info vgprs",
                                              status=1).split("---")[1])

    def test_shrinking_leaves_a_state_that_shows_the_fault_wherever_it_is_moved(self):
        self.assertIn("1 lane and 2 values",
                      self.wavestep("shrink", self.dump, "-o", "dumps/small.ws").text)
        (self.folder / "dumps").rename(self.folder / "moved")
        script = (self.folder / "moved/small.ws").read_text()
        self.assertRegex(script, r"(?m)^expect pos0\.y")
        self.assertRegex(script, r"# .*Fma")
        self.wavestep("run", "moved/small.ws")
        self.assertIn("computes this as: v_mad_f32 v5, v5, s4, v8",
                      self.wavestep("diverge", "moved/small.ws", status=1).text)

    def test_shrinking_at_the_prompt(self):
        self.assertIn("threads 1\n", self.commands("shrink"))
        self.assertIn("nothing to shrink", self.wavestep("shrink", f"dumps/{RIGHT}", status=1).text)
        self.write("dumps/t.ws", f"load {VERTEX}\ninvent\nshrink out.ws\n")
        self.assertIn("--trust", self.wavestep("run", "dumps/t.ws", status=2).text)

    def test_a_saved_script_moves_with_the_working_folder(self):
        (self.folder / "scripts").mkdir()
        module = self.dump.replace(".bin", ".spv")
        self.wavestep("--against", module, self.dump, stdin="save scripts/s.ws\n", status=None)
        text = (self.folder / "scripts/s.ws").read_text()
        self.assertIn(f'load "../{self.dump}"', text)
        self.assertIn(f'against "../{module}"', text)
        self.wavestep("diverge", "--allow", "dumps", "scripts/s.ws", status=1)

    def test_a_saved_state_has_the_threads_that_the_module_asked_for(self):
        self.dump = f"dumps/{RIGHT}"
        self.commands("save dumps/s.ws")
        self.assertIn("no divergence", self.wavestep("diverge", "dumps/s.ws").text)

    def test_a_report_has_the_verdict_and_the_modules_code(self):
        self.wavestep("report", self.dump, "-o", "r.html", status=1)
        page = (self.folder / "r.html").read_text()
        row = re.search(r'<tr id="pc8" class="fault">.*', page).group()
        words = html.unescape(re.sub("<.*?>", "", row))
        for wanted in ("Fma %42 %46 %48", "fma(_42, _46, _48)", "should be"):
            self.assertIn(wanted, words)
        self.assertLess(page.index("confirmed: a guest"), page.index('<h2 id="steps">'))
        self.wavestep("report", f"dumps/{RIGHT}", "-o", "right.html")


class OwnValues(CliTest):
    def test_the_mask_is_seen_at_work(self):
        text = self.script("""
            arch gfx1030
            wave 32
            asm v_add_nc_u32 v1, 10, v0
            asm s_endpgm
            set exec = 0xFF
            set v1 = 7
            spirv
            run
            spirv *0
            """)
        self.assertEqual(len(re.findall(r"OpLoad %bool %exec_bit +; [■#]{8} [·. ]+\n", text)), 2)
        self.assertEqual(len(re.findall(r"OpIAdd .*; = 10 \+ lane", text)), 2)
        self.assertEqual(len(re.findall(r"OpSelect .*; 0-7: 10 \+ lane +8-31: 7", text)), 2)

    def test_a_patch_does_not_get_the_values_of_what_it_replaced(self):
        text = self.script("""
            arch gfx1030
            asm v_add_nc_u32 v2, 1, v0
            asm s_endpgm
            step
            patch 0 v_mov_b32 v2, 7
            spirv *0
            """)
        self.assertRegex(text, r"OpSelect %uint %\d+ %uint_7 %\d+\n")

    def test_a_load_sees_memory(self):
        self.assertRegex(self.script("""
            arch gfx1030
            wave 32
            buffer data 8
            asm s_load_dword s4, s[0:1], 4
            asm s_endpgm
            set s[0:1] = &data
            set data.u32[1] = 4242
            spirv
            """), "; all 4242")


class Screen(ScreenTest):
    def test_d_goes_to_the_modules_wrong_line(self):
        self.run_in_terminal(self.command_line(str(DUMPS / VERTEX)))
        self.see("d looks for an instruction")
        self.press("d")
        self.see("≠ 0x08 v_mad_f32", "≠ v5: %49 = OpExtInst", "≠ v5: float _49 = fma",
                 "In the module, v_mad_f32 loses its neg")
