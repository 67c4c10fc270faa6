"""Checking another translator, with the adapter as the peer."""
import json
import re
import shlex
import sys

from screen import ScreenTest
from support import ROOT, WAVESTEP, CliTest

LOOP = """
    arch gfx1013
    wave 32
    threads 4
    buffer out 16
    asm v_lshlrev_b32 v1, 2, v0
    asm v_cvt_f32_u32 v2, v0
    asm s_movk_i32 s4, 2
    asm loop: v_add_f32 v2, 1.5, v2
    asm s_addk_i32 s4, -1
    asm s_cmp_eq_u32 s4, 0
    asm s_cbranch_scc0 loop
    asm buffer_store_dword v2, v1, s[0:3], 0 offen
    asm v_mov_b32 v2, 0
    asm s_endpgm
    set s[0:3] = vsharp(out)
    run
    expect out.f32[0] == {3, 4, 5, 6}
"""

PIXEL = """
    arch gfx1013
    wave 32
    stage pixel
    asm v_interp_p1_f32 v2, v0, attr0.x
    asm v_mul_f32 v2, 2.0, v2
    asm exp mrt0 v2, off, off, off done vm
    asm s_endpgm
    set attr0.x = {1.0, 0.5, 0.0}
    set v0.f32 = lane
    set exec = 0xF
    run
    expect mrt0.x.f32 == {2, 3, 4, 5, 0}
"""

VERTEX = """
    arch gfx700
    stage vertex
    asm v_cvt_f32_u32 v1, v0
    asm exp pos0 v1, v1, v1, v1 done
    asm s_endpgm
    set v0 = 7 + lane
    set exec = 0xF
"""

IN_REGISTERS = """
    arch gfx1013
    wave 32
    threads 4
    groups 2
    asm v_add_nc_u32 v1, s20, v5
    asm v_mov_b32 v2, v1
    asm s_lshl_b32 s4, s20, 2
    asm s_endpgm
    set v5 = 3 * lane
    set s20 = 7 + group.x
    set exec = 0xD
"""


def adapter(*options):
    return shlex.join([WAVESTEP, "adapter", *options])


class TranslatorTest(CliTest):
    def setUp(self):
        super().setUp()
        self.env["GALLIVM_PERF"] = "nopt"  # lavapipe then compiles in half the time

    def first(self, script, command, *options):
        result = self.wavestep("diverge", "--format", "json", "--translator", command, *options,
                               self.write("t.ws", script), status=1)
        return json.loads(result.stdout)["divergences"][0]

    def planted(self, fault, script=LOOP):
        found = self.first(script, adapter("--plant", fault))
        self.assertTrue(found["instruction"].startswith(fault.split(":")[1]), found)
        return found

    def python(self, source):
        return shlex.join([sys.executable, self.write("a peer.py", source)])

    def changing(self, statement, *options):
        """Our adapter, behind a statement that changes its request."""
        return self.python(f"""
            import json, os, sys
            request = json.load(open(sys.argv[1]))
            {statement}
            json.dump(request, open(sys.argv[1], "w"))
            os.execv({WAVESTEP!r}, ["wavestep", "adapter", *{options!r}, *sys.argv[1:]])
        """)

    def test_a_right_translator_raises_no_alarm(self):
        for script in LOOP, PIXEL:
            self.assertIn("1 passed", self.script(script, "--gpu", "--translator", adapter()))

    def test_a_wrong_result(self):
        found = self.planted("result:v_mul_f32", PIXEL)
        self.assertEqual((found["step"], found["place"], found["lanes"]), (1, "v2", [0, 1, 2, 3]))

    def test_a_wrong_flag(self):
        found = self.planted("flag:s_cmp_eq_u32")
        self.assertEqual((found["step"], found["place"], found["cause_id"]),
                         (5, "scc", "wrong-flag"))

    def test_a_stray_write(self):
        found = self.planted("stray:v_cvt_f32_u32")
        self.assertEqual((found["step"], found["place"], found["cause_id"]),
                         (1, "v0", "stray-write"))

    def test_a_wrong_store_of_the_kind_that_a_harness_uses(self):
        found = self.planted("store:buffer_store_dword")
        self.assertEqual((found["step"], found["place"], found["cause_id"]),
                         (11, "out.u32[0]", "wrong-store"))

    def test_a_wrong_branch(self):
        found = self.planted("branch:s_cbranch_scc0")
        self.assertEqual((found["step"], found["cause_id"]), (6, "wrong-branch"))

    def test_a_refusal_names_its_instruction(self):
        found = self.planted("refuse:v_add_f32")
        self.assertEqual((found["pc"], found["cause_id"]), (12, "refused"))

    def test_bool_masks_lose_a_mask_that_is_read_as_a_number(self):
        found = self.first("""
            arch gfx700
            threads 4
            asm v_cmp_gt_u32 vcc, 3, v0
            asm v_cndmask_b32 v1, 0, v0, vcc
            asm s_bcnt1_i32_b32 s0, vcc_lo
            asm s_endpgm
        """, adapter("--masks", "bool"))
        self.assertEqual((found["step"], found["place"]), (2, "s0"))

    def test_plain_float_operations_are_tolerated(self):
        script = self.write("t.ws", """
            arch gfx1013
            wave 32
            threads 4
            asm v_sin_f32 v2, v3
            asm v_fma_f32 v1, v4, v4, -1.0
            asm s_endpgm
            set v3.f32 = 0.4999 - lane * 0.0013
            set v4 = 0x3F800002
        """)
        text = self.wavestep("diverge", "--translator", adapter("--float", "host"), script).text
        self.assertIn("within tolerance", text)

    def test_code_behind_the_first_end_is_missed(self):
        found = self.first("""
            arch gfx1013
            wave 32
            threads 4
            asm s_cbranch_scc0 1
            asm s_endpgm
            asm v_mov_b32 v1, 1
            asm s_endpgm
        """, self.changing('request["code"] = request["code"].split("000081bf")[0] + "000081bf"'))
        self.assertEqual((found["pc"], found["cause_id"]), (0, "wrong-branch"))

    def test_a_wrong_harness_is_not_blamed_on_a_step(self):
        found = self.first(IN_REGISTERS, self.changing('request["code"] = "000081bf"'))
        self.assertEqual(found["cause_id"], "probes-wrong")
        self.assertIn("wavestep audit", found["detail"])

    def test_failures_are_findings_with_the_translators_output(self):
        reply = "import sys, json\nopen(sys.argv[2], 'w').write(%r)\n"
        junk = "open(json.load(open(sys.argv[1]))['spirv_out'], 'w').write('junk')"
        for cause, part, source in [
                ("crashed", "| no such opcode \\x1b", "print('no such opcode \\x1b'); exit(7)"),
                ("crashed", '"status" must be', reply % "{}"),
                ("invalid-module", "not a SPIR-V", reply % '{"status": "ok"}' + junk)]:
            found = self.first(LOOP, self.python(source))
            self.assertEqual(found["cause_id"], cause)
            self.assertIn(part, found["detail"])
        found = self.first(LOOP, "sh -c 'sleep 60'", "--translator-timeout", "0.1")
        self.assertEqual(found["cause_id"], "hung")

    def test_a_script_needs_trust_to_name_a_translator(self):
        self.assertIn("--trust", self.script("translator true\n" + LOOP, status=2))

    def test_the_manuals_request_is_answered(self):
        page = (ROOT / "man/wavestep-translator.7").read_text()
        request = re.search(r'^\{"protocol".*?\}\]\}$', page, re.M | re.S).group()
        self.wavestep("adapter", self.write("q.json", request), "a.json")
        self.assertEqual(json.loads((self.folder / "a.json").read_text())["status"], "ok")
        self.assertEqual((self.folder / "a.spv").read_bytes()[:4], b"\x03\x02\x23\x07")
        broken = self.write("q.json", request.replace('"82000234', '"8200023'))
        self.assertIn("two hex digits", self.wavestep("adapter", broken, "a.json", status=2).text)


class TranslatorScreenTest(ScreenTest):
    def test_the_screen_says_whose_translation_diverges(self):
        self.open("--translator", adapter("--plant", "result:v_cvt_f32_u32"),
                  self.write("t.ws", VERTEX), size=(110, 36))
        self.see("GPU: translator", r"of 0x0 \(not what runs\)")
        self.press("d")
        self.see("v1 differs in lanes 0-3: wrong result")
