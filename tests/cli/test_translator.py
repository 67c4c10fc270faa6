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

SAMPLED = """
    arch gfx1013
    wave 32
    stage pixel
    ps-input 2
    image picture size 4 2 format 32_float
    asm s_mov_b32 s12, exec_lo
    asm s_wqm_b32 exec_lo, exec_lo
    asm v_interp_p1_f32 v2, v0, attr0.x
    asm v_interp_p2_f32 v2, v1, attr0.x
    asm v_interp_mov_f32 v3, p0, attr0.y
    asm image_sample v4, v[2:3], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
    asm v_cmp_lt_f32 vcc_lo, 1.5, v4
    asm s_and_b32 exec_lo, s12, vcc_lo
    asm v_mul_f32 v5, 3.0, v4
    asm exp mrt0 v5, v2, v3, off done vm
    asm s_endpgm
    set picture.f32[0] = {1, 2, 3, 4}
    set s[0:7] = tsharp(picture)
    set s[8:11] = ssharp()
    set attr0.x = {0.0, 1.0, 1.5}
    set attr0.y = {0.3, 0.0, 0.0}
"""

MERGED = """
    arch gfx1013
    stage merged
    asm v_cvt_f32_u32 v1, v5
    asm v_add_f32 v2, s8, v1
    asm exp prim v0, off, off, off done
    asm exp pos0 v1, v2, v1, v2 done
    asm exp param1 v2, off, off, off
    asm s_endpgm
    set s8 = 0.25
"""

SHARED = """
    arch gfx700
    threads 4
    asm s_mov_b32 m0, 0x100
    asm ds_append v1 gds
    asm v_lshlrev_b32 v2, 2, v0
    asm ds_read_b32 v3, v2
    asm v_xor_b32 v3, v3, v1
    asm ds_write_b32 v2, v3 offset:16
    asm s_endpgm
    set gds.u32[0] = 40
    set lds.u32[0] = {1, 2, 3, 4}
"""

# It passes on only those members that were there before stages were.
COMPUTE_ONLY = """
    import json, subprocess, sys
    def keep(path, names):
        message = json.load(open(path))
        message = {name: message[name] for name in names.split() if name in message}
        message["bindings"] = [b for b in message.get("bindings", []) if b["type"] != "image"]
        for element in (e for b in message["bindings"] for e in b["elements"]):
            element["windows"] = [w for w in element.get("windows", []) if "gds" not in w]
        json.dump(message, open(path, "w"))
    keep(sys.argv[-2], 'protocol arch wave_size code code_address spirv_out user_sgprs '
         'group_id_sgprs local_size groups memory mode lds_bytes vgprs gds_bytes')
    status = subprocess.run([sys.argv[1], "adapter", *sys.argv[2:]]).returncode
    keep(sys.argv[-1], "status message pc push_constants features subgroup_size bindings")
    sys.exit(status)
"""


def adapter(*options):
    return shlex.join([WAVESTEP, "adapter", *options])


class TranslatorTest(CliTest):
    def setUp(self):
        super().setUp()
        self.with_vulkan = self.env | {"GALLIVM_PERF": "nopt"}  # which compiles in half the time
        self.env |= {"VK_ICD_FILENAMES": "none.json", "VK_DRIVER_FILES": "none.json"}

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
        for script in LOOP, PIXEL, VERTEX, IN_REGISTERS, SAMPLED, MERGED, SHARED:
            self.assertIn("1 passed", self.script(script, "--translator", adapter()))

    def test_only_the_device_needs_vulkan(self):
        self.script(LOOP, "--gpu", "--translator", adapter(), status=3)
        self.env = self.with_vulkan
        for script in LOOP, PIXEL:
            self.assertIn("1 passed", self.script(script, "--gpu", "--translator", adapter()))

    def test_the_program_goes_as_it_is(self):
        keeps = self.changing('json.dump(request, open("seen.json", "x"))')
        self.wavestep("diverge", "--translator", keeps, self.write("t.ws", SAMPLED))
        seen = json.loads((self.folder / "seen.json").read_text())
        self.assertEqual((seen["stage"], seen["ps_input_ena"], seen["exports"], len(seen["code"])),
                         ("pixel", 2, {"mrt0": 7}, 2 * 60))

    def test_faults_in_sampling_interpolation_and_exports(self):
        for fault, step in [("result:v_interp_p1_f32", 2), ("result:image_sample", 5),
                            ("result:v_cmp_lt_f32", 6), ("store:exp", 9)]:
            self.assertEqual(self.planted(fault, SAMPLED)["step"], step)
        self.assertEqual(self.planted("result:v_add_f32", MERGED)["place"], "v2")

    def test_results_in_registers_lds_and_gds(self):
        found = self.planted("result:s_lshl_b32", IN_REGISTERS)
        self.assertEqual((found["step"], found["pc"], found["place"]), (2, 8, "s4"))
        self.assertEqual(self.planted("result:ds_append", SHARED)["place"], "v1")
        self.assertEqual(self.planted("store:ds_write_b32", SHARED)["place"], "lds.u32[4]")

    def test_an_expected_register_is_looked_at(self):
        script = LOOP.replace("asm v_mov_b32 v2, 0", "") + "expect scc == 1"
        wrong = adapter("--plant", "flag:buffer_store_dword")
        self.script(script.replace("expect scc == 1", ""), "--translator", wrong)
        self.assertIn("buffer_store_dword", self.script(script, "--translator", wrong, status=1))

    def test_a_fault_that_the_harness_shares_is_still_the_programs(self):
        found = self.planted("result:v_mov_b32", IN_REGISTERS)
        self.assertEqual((found["step"], found["place"], found["lanes"]), (1, "v2", [0, 2, 3]))

    def test_an_adapter_that_knows_only_compute(self):
        old = f"{self.python(COMPUTE_ONLY)} {shlex.quote(WAVESTEP)}"
        for script in IN_REGISTERS, SHARED:
            self.script(script, "--translator", old)
        self.assertIn("never saw", self.script(SAMPLED, "--translator", old, status=4))
        found = self.first(SAMPLED, old + " --plant result:v_mul_f32")
        self.assertEqual((found["step"], found["place"]), (8, "v5"))

    def test_a_crash_is_traced_to_its_instruction(self):
        crashes = self.changing('assert "ff040406" not in request["code"]')
        found = self.first(LOOP, crashes)
        self.assertEqual((found["pc"], found["cause_id"]), (12, "crashed"))

    def test_the_manuals_adapter_names_a_layout(self):
        page = (ROOT / "man/wavestep-translator.7").read_text()
        command = self.python(re.search(r"^#!/usr/bin/env.*?(?=^\.Ed)", page, re.M | re.S)[0])
        self.write("recompile", '#!/bin/sh\ncmp "$2" "$DUMP.bin" >&2 && cp "$DUMP.spv" "$3"\n')
        (self.folder / "recompile").chmod(0o755)
        self.env["PATH"] = f"{self.folder}:{self.env['PATH']}"
        for name, status, part in [("02", 0, "no divergence"), ("03", 1, "v_cvt_pkrtz_f16_f32")]:
            dump = self.env["DUMP"] = str(ROOT / f"samples/dumps/fs_0x00000000c0ffee{name}_0")
            self.assertIn(part, self.wavestep("diverge", "--translator", command, dump + ".bin",
                                              status=status).text)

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
