"""What helps to read an unknown shader: `why`'s formula, and the names and numbers in the panes."""
import re

from support import ROOT, CliTest

WAVE32 = "arch gfx1030\nwave 32\n"
VERTEX = ROOT / "samples/dumps/vs_0x00000000c0ffee04_0.bin"
PIXEL = ROOT / "samples/dumps/fs_0x00000000c0ffee02_0.bin"

FETCH = WAVE32 + """
buffer table 16
buffer position 512
buffer constants 64
asm s_load_dwordx4 s[4:7], s[0:1], 0
asm s_load_dwordx2 s[8:9], s[2:3], 48
asm v_add_nc_u32 v9, 1, v0
asm buffer_load_format_xyzw v[1:4], v9, s[4:7], 0 idxen
asm v_mul_f32 v5, s8, v1
asm v_sub_f32 v6, v2, v3
asm v_fma_f32 v5, -s9, |v6|, v5
asm v_cvt_pkrtz_f16_f32 v7, v5, v4
asm s_endpgm
set s[0:1] = &table
set s[2:3] = &constants
set table.u32[0] = vsharp(position, stride=16, format=32_32_32_32_float)
set position.f32[4] = {1.5, 2, 6, 9}
set constants.f32[12] = {2, 0.25}
run
"""


class Why(CliTest):
    def test_the_formula_comes_first_by_name_and_by_value(self):
        self.assertRegex(self.script(FETCH + "why v5[0]"), re.escape(
            "v5[0] = -constants[13] * abs(position[5] - position[6])"
            " + constants[12] * position[4]\n"
            "  = -0.25 * abs(2.0 - 6.0) + 2.0 * 1.5 = 2.0\nv5[0] = 0x40000000"))

    def test_addresses_are_left_out_unless_asked_for(self):
        plain, full = (self.script(FETCH + f"why v1[0] {more}") for more in ("", "addresses"))
        for address in ("v_add_nc_u32", "table.u32[0]"):
            self.assertNotIn(address, plain)
            self.assertIn(address, full)

    def test_only_the_channel_is_followed(self):
        self.assertEqual(set(re.findall(r"position\.u32\[(\d+)", self.script(FETCH + "why v2[0]"))),
                         {"5"})
        low, high = (self.script(FETCH + f"why v7.f16[0] {half}") for half in ("", "high"))
        self.assertIn("high = half(position[7])\n  = half(9.0) = 9.0", high)
        self.assertNotIn("position.u32[7]", low)
        self.assertNotIn("constants", high)
        self.assertIn("16-bit view", self.script(FETCH + "why v7 high", status=2))

    def test_brackets_keep_the_order_of_the_work(self):
        formula = "v3[0] = (s0 - (s1 + thread_x)) * s2\n  = (9 - (4 + 0)) * 3 = 15"
        self.assertIn(formula, self.script(
            WAVE32 + """
            asm v_add_nc_u32 v1, s1, v0
            asm v_sub_nc_u32 v2, s0, v1
            asm v_mul_lo_u32 v3, v2, s2
            asm s_endpgm
            set s[0:2] = {9, 4, 3}
            run
            why v3[0]
            """))

    def test_a_bit_field_is_a_shift_and_a_mask(self):
        self.assertIn("s0 = s3 >> 8 & 15\n  = 2560 >> 8 & 15 = 10", self.script(
            WAVE32 + "asm s_bfe_u32 s0, s3, 0x40008\nset s3 = 0xA00\nstep\nwhy s0"))

    def test_a_formula_that_doubles_at_each_step_stays_short(self):
        text = self.script(WAVE32 + "asm v_mul_lo_u32 v0, v0, v0\n" * 60 +
                           "asm s_endpgm\nrun\nwhy v0[1] depth 100")
        formula = re.search(r"(?m)^v0\[1\] = .*@0x.*", text).group()
        self.assertLess(len(formula), 300)

    def test_attributes_and_texels_go_by_their_names(self):
        self.assertIn("position_x * sample(image0, attr1.x, attr1.y).x",
                      self.wavestep("run", PIXEL, "-e", "run", "-e", "why v4").text)


class Panes(CliTest):
    def test_a_literal_shows_as_its_float(self):
        text = self.script(WAVE32 + """
            asm v_mul_f32 v1, 0x3b808081, v0
            asm s_mov_b32 s0, 0x40490fdb
            asm v_and_b32 v1, 0x3f000001, v0
            asm v_add_f32 v1, 0x3dcccccd, v0
            asm s_endpgm
            disassemble all
            """)
        self.assertRegex(text, r"v0 +1/255\n.*s0, 0x40490fdb +3.1416\n.*0x3f000001, v0\n.* 0.1\n")

    def test_vcc_is_lanes_only_while_it_is_a_mask(self):
        text = self.script("""
            arch gfx1030
            wave 64
            asm v_cmp_gt_u32 vcc, 4, v0
            asm s_add_u32 vcc_hi, 3, 4
            asm s_nop 0
            asm v_cndmask_b32 v1, 0, v0, vcc
            asm s_endpgm
            """ + "step\ninfo masks\ninfo registers vcc\necho ---\n" * 3)
        mask, number, used = text.split("---")[:3]
        self.assertRegex(number, r"VCC +lo 15 +hi 7")
        self.assertRegex(number, r"vcc_hi +7")
        for drawn in mask, used:
            self.assertRegex(drawn, r"VCC +[■#]{4}")

    def test_resources_have_their_names_sources_and_users(self):
        text = self.wavestep("run", VERTEX, "-e", "disassemble all", "-e", "info memory").stdout
        self.assertRegex(text, r"s_load_dwordx4 .* table0\n")
        self.assertRegex(text, r"buffer_load_format_xyzw .* data0\n")
        self.assertRegex(text, r"table0 .* from s\[2:3\]  read at 0x2c\n")
        self.assertRegex(text, r"data0 .* from table0\[0:3\]  read at 0x34\n")
        self.assertNotIn("lds", text)
        self.assertIn("lds", self.script(WAVE32 + "asm ds_read_b32 v0, v0\ninfo memory"))

    def test_profile_marks_what_never_ran(self):
        text = self.script(WAVE32 + """
            asm s_branch end
            asm s_nop 1
            asm end: s_endpgm
            profile
            disassemble all
            """)
        self.assertIn("2 of 3 instructions ran; not reached: 0x4", text)
        self.assertEqual(re.findall(r"(\w+) \d+ +not run", text), ["s_nop"])

    def test_a_chain_of_compares_is_no_discard(self):
        text = self.wavestep("run", ROOT / "samples/lessons/10a-cmpx.ws").stdout
        self.assertEqual(re.findall(r"v_cmpx.* (if|kill)\n", text), ["if", "if", "kill"])

    def test_a_dump_with_no_state_says_how_to_get_one(self):
        self.assertIn("`invent` makes one",
                      self.wavestep("run", "-e", f"load {VERTEX}", "-e", "run", status=1).text)


class LongRuns(CliTest):
    def test_makers_long_ago_are_found_after_a_search_that_passed_them(self):
        text = self.script("""arch gfx1030
            groups 2
            asm v_mov_b32 v2, 5
            asm v_lshlrev_b32 v1, 2, v0
            asm buffer_store_dword v2, v1, s[8:11], s3 offen
            asm v_mov_b32 v2, 6
            asm v_cmpx_eq_u32 1, v0
            asm v_mov_b32 v2, 7
            asm s_mov_b64 exec, -1
            asm loop: s_add_u32 s2, s2, 1
            asm s_cmp_lt_u32 s2, 1000
            asm s_cbranch_scc1 loop
            asm buffer_load_dword v3, v1, s[8:11], 0 offen
            asm buffer_load_dword v4, v1, s[8:11], s3 offen
            asm v_add3_u32 v5, v3, v4, v2
            asm v_add_nc_u32 v5, v6, v5
            asm s_endpgm
            buffer data 16384 fill 100
            set s[8:11] = vsharp(data)
            set s3 = 8192
            goto 6023
            why v5[3]""")
        for line in (r"v6\[3\] = 0 +entry state", r"data.u32\[3\] = 100 +an input",
                     r"data.u32\[2051\] = 5 +buffer_store.* step 3014, group 1",
                     r"v2\[3\] = 6 +v_mov.* step 3015,"):
            self.assertRegex(text, line)
