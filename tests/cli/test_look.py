"""The commands that print what the panes show."""

import re

from support import ROOT, CliTest

WAVE32 = "arch gfx1030\nwave 32\n"

# Lane n leaves after n % 4 + 1 trips.
LOOP = WAVE32 + """
asm v_and_b32 v1, 3, v0
asm s_and_saveexec_b32 s4, 0xFF
asm top: v_cmp_eq_u32 vcc_lo, s0, v1
asm s_add_u32 s0, s0, 1
asm s_or_b32 s5, vcc_lo, s5
asm s_andn2_b32 exec_lo, exec_lo, s5
asm s_cbranch_execnz top
asm s_or_b32 exec_lo, exec_lo, s5
asm s_or_b32 exec_lo, exec_lo, s4
asm s_endpgm
"""

PIXEL = WAVE32 + """
stage pixel
asm s_mov_b32 s0, exec_lo
asm s_wqm_b32 exec_lo, exec_lo
asm s_and_b32 exec_lo, exec_lo, s0
asm s_andn2_b32 exec_lo, exec_lo, vcc_lo
asm exp mrt0 v0, v1, v2, v3 done vm
asm s_endpgm
set exec = 0b10011
set vcc = 1
set v1.f32 = lane * 0.5
"""

WATERFALL = WAVE32 + """
asm s_mov_b32 s1, exec_lo
asm top: v_readfirstlane_b32 s4, v0
asm v_cmp_eq_u32 vcc_lo, s4, v0
asm s_and_saveexec_b32 s0, vcc_lo
asm s_xor_b32 exec_lo, exec_lo, s0
asm s_cbranch_execnz top
asm s_mov_b32 exec_lo, s1
asm s_endpgm
set v0 = lane < 5
"""


class Looking(CliTest):
    def sentences(self, script, *steps):
        text = self.script(script + "".join(f"goto {step}\nexplain\n" for step in steps))
        return re.findall("Last step: (.*)", text)

    def test_sentences_of_a_loop(self):
        self.assertEqual(self.sentences(LOOP, 0, 2, 3, 4, 6, 7, 22, 23, 24), [
            "Wave 0 is ready, with 32 lanes on.",
            "if: 8 of 32 lanes go in; the other 24 wait in s4 for the end if.",
            "v_cmp_eq_u32 set 2 of the 8 lanes that are on, in vcc_lo.",
            "s_add_u32 ran once for the whole wave: s0 = 1.",
            "break: 2 lanes leave the loop; 6 go on.",
            "s_cbranch_execnz took the whole wave to 0xc, as 6 lanes are on.",
            "s_cbranch_execnz fell through, as no lane is on.",
            "end loop: 8 lanes come back from s5, and now 8 are on.",
            "end if: 24 lanes come back from s4, and now 32 are on."])

    def test_sentences_of_a_pixel_shader(self):
        self.assertEqual(self.sentences(PIXEL, 2, 3, 4, 5), [
            "whole-quad mode: 5 helper lanes fill out the quads of the 3 lanes, for derivatives.",
            "end whole-quad: 5 helper lanes turn off, leaving 3 lanes.",
            "kill: 1 lane is discarded; 2 live on.",
            "exp exported 2 lanes."])

    def test_sentences_of_a_waterfall(self):
        self.assertEqual(self.sentences(WATERFALL, 5, 10, 12), [
            "next value: 5 lanes are served; 27 remain.",
            "next value: 27 lanes are served; 0 remain.",
            "end waterfall: 32 lanes come back from s1, and now 32 are on."])

    def test_lanes_that_are_off_show_where_they_wait(self):
        text = self.script(LOOP + "step 11\nexec-history 1\n")
        self.assertIn("11 22■■22■■ 11111111 11111111 11111111 ││break: s_andn2_b32", text)

    def test_rows_fold(self):
        text = self.script(WAVE32 + "words 0xBF810000\nset v1 = 100 - 4 * lane\n"
                           "set v2 = lane < 5 ? 7 : 0\nset v3.f32 = 2.5\n"
                           "set v4 = lane < 20 ? 8 * lane : 1\n"
                           "set v5.f32 = lane < 8 ? 0 : 3 - lane / 2.0\ninfo vgprs\n")
        for row in ["v0 += lane", "v1 += 100 - 4×lane", "v2 +0-4: 7 +5-31: 0", "v3 +all 2.5",
                    "v4 +0-19: 8×lane +20-31: 1", "v5 +0-7: 0.0 +8-31: 3.0 - 0.5×lane"]:
            self.assertRegex(text, row)

    def test_a_store_says_where_it_went(self):
        text = self.script(WAVE32 + "buffer out 64\nset s[8:11] = vsharp(out)\n" + "".join(
            f"asm buffer_store_dword v0, off, s[8:11], 0 offset:{at}\n" for at in (12, 64))
            + "asm s_endpgm\n" + "step\nexplain\n" * 2)
        self.assertRegex(text, r"(?s)wrote to out with 32 lanes on \(the first at byte 12\)"
                               r".*wrote nothing")

    def test_explain_gives_pseudocode(self):
        shown = {"v_sub_f32 v0, 1.5, |v2|": "v0 = f32_add_ftz(1.5, -|v2|)  if exec_bit",
                 "v_lshlrev_b64 v[0:1], 2, v[2:3]": "v[0:1] = v[2:3] << 2  if exec_bit",
                 "global_store_dwordx2 v0, v[4:5], s[0:1]":
                     "memory.b64[s[0:1] + u64(v0)] = v[4:5]  if exec_bit",
                 "s_cbranch_scc1 3": "goto 0x2c  if scc",
                 "ds_add_u32 v0, v1 gds": "ds_add_u32 atomically adds in GDS."}
        text = self.script(WAVE32 + "".join(f"asm {line}\n" for line in shown) + "asm s_endpgm\n"
                           + "".join(f"explain {pc:#x}\n" for pc in (0, 12, 20, 28, 32)))
        for line in shown.values():
            self.assertIn(f"  {line}\n", text)

    def test_formats(self):
        shown = {"hex": "0xc0003c00", "signed": "-1073726464", "unsigned": "3221240832",
                 "f16": "1.0,-2.0", "f32": "-2.003662", "f64": "1.0000007152591",
                 "bits": "11000000_00000000_00111100_00000000",
                 "mask": "········ ··■■■■·· ········ ······■■"}
        text = self.script(WAVE32 + "words 0xBF810000\nset s[2:3] = 0x3FF00000C0003C00\n" + "".join(
            f"format s2 {name}\ninfo registers s2\n" for name in shown))
        for line, value in zip(text.splitlines(), shown.values()):
            self.assertIn(f" {value}", line)

    def test_exports_are_among_the_vector_registers(self):
        text = self.script(PIXEL + "run\ninfo vgprs\n")
        self.assertRegex(text, r"mrt0\.y +0\.5 +0\.0· +0\.0· +2")

    def test_a_patch_shows_everywhere(self):
        text = self.script(LOOP + "step\npatch *0 v_xor_b32 v1, 3, v0\ndisassemble *0\nglsl all\n")
        self.assertRegex(text, r"0x00 +v_xor_b32")
        self.assertRegex(text, r"0x00 +m +v1 = exec_bit \? .*\^")

    def test_a_script_can_do_what_keys_do(self):
        text = self.script(LOOP + "layout masks\nfind execnz\nchoose\nscroll down\nexplain\n")
        self.assertIn("Selected: s_add_u32", text)

    def test_the_tour_diverges_only_with_host_floats(self):
        self.wavestep("diverge", ROOT / "samples/tour.ws")
        result = self.wavestep("diverge", "--float", "host", ROOT / "samples/tour.ws", status=1)
        self.assertRegex(result.text, "not fused|denormal flushed")
