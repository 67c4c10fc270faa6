"""`wavestep shrink`: what it writes is small, stands alone, and still shows the fault."""
import json

from support import WAVESTEP, CliTest

PROGRAM = """
arch gfx1030
wave 32
threads 40
groups 2
buffer secret 512 fill 0x5EC2E7
asm v_lshlrev_b32 v1, 2, v0
asm buffer_load_dword v2, v1, s[8:11], 0 offen
asm s_mov_b32 s1, 3
asm again: v_mul_lo_u32 v2, v2, v1
asm v_max_u32 v3, 37, v0
asm s_sub_u32 s1, s1, 1
asm s_cmp_lg_u32 s1, 0
asm s_cbranch_scc1 again
asm buffer_store_dword v2, v1, s[8:11], 0 offen offset:256
asm s_endpgm
set s[8:11] = vsharp(secret)
"""


class ShrinkTest(CliTest):
    def first_divergence(self, name, *options):
        result = self.wavestep("diverge", "--format", "json", *options, name, status=1)
        return json.loads(result.stdout)["divergences"][0]

    def shrink(self, script, *lowering, translator=()):
        """Returns the result's text and its instructions' mnemonics."""
        self.write("big.ws", script)
        self.wavestep("shrink", *lowering, *translator, "big.ws", "-o", "small.ws")
        before = self.first_divergence("big.ws", *lowering, *translator)
        after = self.first_divergence("small.ws", *translator)
        self.assertEqual((after["instruction"].split()[0], after["cause_id"]),
                         (before["instruction"].split()[0], before["cause_id"]))
        self.wavestep("run", "small.ws")
        text = (self.folder / "small.ws").read_text()
        self.assertIn("\nexpect ", text)
        self.assertNotRegex(text.lower(), "secret|5ec2e7")
        return text, [line.split()[1] for line in text.splitlines() if line.startswith("asm ")]

    def test_a_fault_in_a_few_lanes_of_a_later_wave_moves_to_one_thread(self):
        text, code = self.shrink(PROGRAM + "mistranslate 24 v_mov_b32 v3, 37")
        self.assertEqual(code, ["v_max_u32_e32", "s_endpgm"])
        self.assertIn("\nthreads 1\n", text)
        self.assertEqual(text.count("\nset "), 1)

    def test_a_branch_shows_which_way_it_went(self):
        text, code = self.shrink(PROGRAM + "mistranslate 36 s_cbranch_scc0 65530")
        self.assertEqual(code, ["s_cbranch_scc1", "s_mov_b32", "s_endpgm"])
        self.assertIn("mistranslate 0 s_cbranch_scc0 1\n", text)

    def test_a_store_keeps_only_the_memory_that_it_needs(self):
        text, code = self.shrink(
            PROGRAM + "mistranslate 40 buffer_store_dword v1, v1, s[8:11], 0 offen offset:256")
        self.assertEqual(code, ["buffer_store_dword", "s_endpgm"])
        self.assertRegex(text, "buffer data0 4 at ")

    def test_only_the_lowering_at_fault_is_kept(self):
        text, code = self.shrink("""
            asm v_add_nc_u32 v1, 5, v0
            asm v_cmp_lt_u32 vcc, 20, v1
            asm v_xor_b32 v2, v1, v0
            asm s_bcnt1_i32_b64 s0, vcc
            asm s_endpgm
        """, "--masks", "bool", "--float", "host")
        self.assertIn("masks bool", text)
        self.assertNotIn("float host", text)
        self.assertNotIn("v_xor_b32_e32", code)

    def test_another_translators_fault(self):
        command = f"'{WAVESTEP}' adapter --plant result:v_max_u32"
        text, code = self.shrink("""
            threads 4
            asm v_add_nc_u32 v1, 5, v0
            asm v_max_u32 v2, 6, v1
            asm v_xor_b32 v3, v2, v0
            asm s_endpgm
        """, translator=("--translator", command))
        self.assertEqual(code, ["v_max_u32_e32", "s_endpgm"])
        self.assertNotIn("adapter", text)

    def test_sides_that_agree_leave_no_file(self):
        result = self.wavestep("shrink", self.write("t.ws", "asm s_endpgm"), "-o", "o.ws", status=1)
        self.assertIn("nothing to shrink", result.text)
        self.assertFalse((self.folder / "o.ws").exists())
