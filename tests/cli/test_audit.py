"""`wavestep audit`, against our own adapter with and without planted faults."""
import json
import shlex
from xml.etree import ElementTree

from support import WAVESTEP, CliTest

ADAPTER = shlex.quote(WAVESTEP) + " adapter"


class AuditTest(CliTest):
    def audit(self, pattern, translator, *more, status):
        return self.wavestep("audit", "--arch", "gfx1013", "--wave", "32", "-j", "1", "--filter",
                             pattern, "--translator", translator, *more, status=status)

    def findings(self, pattern, translator, *more, status):
        report = self.audit(pattern, translator, "--format", "json", *more, status=status)
        return {trial["name"]: trial for trial in json.loads(report.stdout)["trials"]}

    def named(self, findings, status):
        return {name for name, trial in findings.items() if trial["status"] == status}

    def test_planted_faults_are_named_and_their_scripts_show_them(self):
        plants = ["result:s_min_i32", "flag:s_min_u32", "stray:s_max_i32", "refuse:s_max_u32"]
        faulty = ADAPTER + "".join(" --plant " + plant for plant in plants)
        found = self.findings("s_m[aiu][nxl]_[iu]32.in-place", faulty, status=1)
        self.assertEqual(self.named(found, "wrong"), {"s_min_i32", "s_min_u32", "s_max_i32"})
        self.assertEqual(self.named(found, "unsupported"), {"s_max_u32"})
        self.assertEqual(found["s_mul_i32.in-place"]["status"], "right")
        self.assertEqual(found["s_min_i32.in-place"]["message"], "wrong: s_min_i32")
        self.assertRegex(found["s_min_u32"]["message"], "^scc is")
        self.assertRegex(found["s_max_i32"]["message"], r"^v0\[0\] is 0xbad and should stay 0x0")
        self.assertIn("3 passed, 0 failed", self.wavestep("run", "wavestep-audit").text)

    def test_a_wrong_store_is_found_in_memory(self):
        found = self.findings("buffer_store_short.offset",
                              ADAPTER + " --plant store:buffer_store_short", status=1)
        self.assertEqual(self.named(found, "wrong"), {"buffer_store_short"})
        script = found["buffer_store_short"]["script"]
        self.assertIn("expect data.u32[", (self.folder / script).read_text())
        self.wavestep("run", script)

    def test_a_wrong_branch_is_a_junit_failure(self):
        report = self.audit("s_cbranch_vcc", ADAPTER + " --plant branch:s_cbranch_vccz",
                            "--format", "junit", status=1)
        cases = ElementTree.fromstring(report.stdout).iter("testcase")
        self.assertEqual({case.get("name"): case.find("failure") is not None for case in cases},
                         {"self-test": False, "s_cbranch_vccz": True, "s_cbranch_vccnz": False})

    def test_one_mistake_in_a_modifier_is_counted_over_its_opcodes(self):
        self.write("all-banks", r"""sed -Ei 's/(fa..187e.{6})f5/\1ff/g' "$1"; exec """
                   + ADAPTER + ' "$@"')
        text = self.audit("v_[mn]o[tv]_b32_dpp.bank_mask", "sh all-banks", status=1).text
        self.assertRegex(text, r"one mistake:\n +2  \*\.bank_mask\n")
        # Banks 0 and 2 are on, and each quad is reversed.
        self.assertRegex(text, r"v_mov_b32_dpp.bank_mask: v12\[4\] is (\w+) .* from v4\[7\] = \1 ")

    def test_the_devices_own_floats_raise_no_alarm(self):
        found = self.findings("v_[fm][ma][ad]_f32.neg", ADAPTER + " --float host", status=0)
        self.assertEqual(self.named(found, "right"), set(found))
        self.assertRegex(found["v_fma_f32"]["message"], "within Vulkan's leeway")

    def test_a_crash_is_traced_to_its_trial_and_an_audit_resumes(self):
        # It dies where it would refuse, so it gives no pc.
        self.write("dies", f'[ -e calls ] && echo >> calls && exec {ADAPTER} "$@"\n'
                   + ADAPTER + ' --plant refuse:s_abs_i32 "$@" || { echo boom; exit 9; }')
        found = self.findings("s_abs*_i32.in-place", "sh dies", status=1)
        self.assertEqual(self.named(found, "crashed"), {"s_abs_i32"})
        self.assertIn("boom", found["s_abs_i32"]["message"])

        journal = self.folder / "wavestep-audit/journal.jsonl"
        journal.write_text(journal.read_text()[:-9])
        self.write("calls", "")
        self.assertEqual(self.findings("s_abs*_i32.in-place", "sh dies", "--resume", status=1),
                         found)
        self.assertEqual((self.folder / "calls").read_text(), "\n")
        self.assertIn("leave out --resume", self.audit("s_abs", "true", "--resume", status=2).text)
        self.write("dies", f'exec {ADAPTER} "$@"')
        mended = self.findings("s_abs*_i32.in-place", "sh dies", "--resume", status=0)
        self.assertEqual(self.named(mended, "crashed"), set())

    def test_nothing_is_tried_after_a_failed_self_test(self):
        text = self.audit("s_abs_i32", "false", status=1).text
        self.assertRegex(text, "crashed +self-test")
        self.assertIn("0 right, 0 wrong, 0 unsupported, 1 crashed", text)

    def test_accesses_with_no_address_register_stay_in_their_buffers(self):
        text = self.wavestep("audit", "--arch", "gfx1030", "--wave", "32", "--filter", "addtid",
                             "--translator", ADAPTER).text
        self.assertRegex(text, r"right +global_load_dword_addtid\.offset")
        self.assertIn("0 wrong, 0 unsupported, 0 crashed", text)

    def test_each_generation_lists_its_trials_once(self):
        for arch, opcode in [("gfx700", "v_add_i32"), ("gfx1030", "v_dot2_f32_f16")]:
            names = self.wavestep("audit", "--arch", arch, "--list").stdout.split()
            self.assertEqual(len(names), len(set(names)))
            self.assertLessEqual({opcode, "v_mul_f32_e64.clamp", "idiom.waterfall"}, set(names))

    def test_mistakes_in_the_call_are_explained(self):
        self.assertIn("needs --arch", self.wavestep("audit", status=2).text)
        self.assertIn("needs --translator", self.wavestep("audit", "--arch", "ps4", status=2).text)
        self.assertIn("no trial's name holds", self.audit("nothing", ADAPTER, status=2).text)
