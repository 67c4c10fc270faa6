"""`wavestep audit`, against our own adapter with and without planted faults."""
import fcntl
import json
import shlex
from xml.etree import ElementTree

from support import WAVESTEP, CliTest

ADAPTER = shlex.quote(WAVESTEP) + " adapter"


def planted(*plants):
    return ADAPTER + "".join(" --plant " + plant for plant in plants)


class AuditTest(CliTest):
    def audit(self, pattern, translator, *more, status, arch="gfx1013"):
        wave = "32" if arch == "gfx1013" else "64"
        return self.wavestep("audit", "--arch", arch, "--wave", wave, "-j", "1", "--filter",
                             pattern, "--translator", translator, *more, status=status)

    def report(self, *arguments, **named):
        return json.loads(self.audit(*arguments, "--format", "json", **named).stdout)

    def findings(self, *arguments, **named):
        return {trial["name"]: trial for trial in self.report(*arguments, **named)["trials"]}

    def named(self, findings, status):
        return {name for name, trial in findings.items() if trial["status"] == status}

    def assert_replays(self, script, translator):
        self.wavestep("run", script)
        self.wavestep("diverge", "--translator", translator, script, status=1)

    def test_planted_faults_are_named_and_their_scripts_show_them(self):
        faulty = planted("result:s_min_i32", "flag:s_min_u32", "stray:s_max_i32",
                         "refuse:s_max_u32")
        found = self.findings("s_m[aiu][nxl]_[iu]32.[is][nc][-c]", faulty, status=1)
        self.assertEqual(self.named(found, "wrong"), {"s_min_i32", "s_min_u32.scc", "s_max_i32"})
        self.assertEqual(self.named(found, "unsupported"), {"s_max_u32"})
        self.assertEqual(found["s_mul_i32.in-place"]["status"], "right")
        self.assertEqual(found["s_min_i32.in-place"]["message"], "wrong: s_min_i32")
        self.assertEqual(found["s_min_i32"]["culprit"], "s_min_i32")
        for name in self.named(found, "wrong"):
            self.assert_replays(found[name]["script"], faulty)
        script = (self.folder / found["s_min_i32"]["script"]).read_text()
        self.assertIn("threads 1\n", script)
        self.assertLess(len(script.splitlines()), 40)

    def test_faults_in_memory_images_and_stages_are_found(self):
        for pattern, plant in [("buffer_store_short.offset", "store:buffer_store_short"),
                               ("image_sample_b.cube", "result:image_sample_b"),
                               ("v_interp_mov_f32", "result:v_interp_mov_f32"),
                               ("ds_append.base", "result:ds_append")]:
            with self.subTest(plant):
                causes = self.report(pattern, planted(plant), status=1)["causes"]
                cause, = [each for each in causes if each["trials"][0] == plant.split(":")[1]]
                self.assertEqual(cause["status"], "wrong")
                self.assert_replays(cause["script"], planted(plant))

    def test_a_wrong_branch_is_a_junit_failure(self):
        report = self.audit("s_cbranch_vcc", planted("branch:s_cbranch_vccz"), "--format", "junit",
                            status=1)
        cases = list(ElementTree.fromstring(report.stdout).iter("testcase"))
        self.assertIn("s_cbranch_vccnz", [case.get("name") for case in cases])
        self.assertEqual([case.get("name") for case in cases if case.find("failure") is not None],
                         ["s_cbranch_vccz"])

    def test_one_mistake_in_a_modifier_is_one_cause(self):
        self.write("all-banks", r"""sed -Ei '/"code"/s/(fa....[0-7]..{6})f5/\1ff/g' "$1"; exec """
                   + ADAPTER + ' "$@"')
        text = self.audit("v_[mnx]o[tvr]_b32_dpp.bank_mask", "sh all-banks", status=1).text
        self.assertRegex(text, r":\n  v_\*\.bank_mask: .* \(3 trials; \S+bank_mask\.ws\)\n\d+ ")

    def test_causes_are_ranked_by_what_a_game_uses(self):
        faulty = planted("result:v_sub_f32", "result:v_sub_f16")
        self.write("game.hex", "66000300 bf810000\n")  # v_sub_f16
        for dumps, first in [((), "v_sub_f32"), (("game.hex",), "v_sub_f16")]:
            causes = self.report("v_sub_f??.literal", faulty, *dumps, status=1)["causes"]
            self.assertEqual((causes[0]["name"], len(causes)), (first, 2))
            self.assertEqual(causes[0]["waiting"], 1)

    def test_a_program_that_fails_is_shrunk(self):
        # No construct's own trial has this opcode.
        faulty = planted("result:v_mul_u32_u24")
        found = self.findings("program.96", faulty, "--seed", "1", status=1, arch="gfx700")
        self.assertEqual(self.named(found, "wrong"), {"program.96"})
        self.assertEqual(found["program.96"]["culprit"], "v_mul_u32_u24")
        script = found["program.96"]["script"]
        self.assertNotIn("branch", (self.folder / script).read_text())
        self.assert_replays(script, faulty)

    def test_the_devices_own_floats_are_a_note(self):
        report = self.report("v_mad_f32.edges", ADAPTER + " --float host", status=0)
        self.assertEqual({trial["status"] for trial in report["trials"]}, {"right"})
        self.assertEqual({cause["status"] for cause in report["causes"]}, {"note"})

    def test_right_samples_wide_atomics_and_forks_raise_no_alarm(self):
        for pattern in ["image_sample_l.3d", "buffer_atomic_add_x2.glc", "exp.p", "_fork"]:
            found = self.findings(pattern, ADAPTER, status=0, arch="gfx700")
            self.assertEqual(self.named(found, "right"), set(found))

    def test_a_crash_is_traced_to_its_trial_and_an_audit_resumes(self):
        # It dies where it would refuse, so it gives no pc.
        self.write("dies", f'[ -e calls ] && echo >> calls && exec {ADAPTER} "$@"\n'
                   + ADAPTER + ' --plant refuse:s_abs_i32 "$@" || { echo boom; exit 9; }')
        found = self.findings("s_abs*_i32.in-place", "sh dies", status=1)
        self.assertEqual(self.named(found, "crashed"), {"s_abs_i32"})
        self.assertIn("boom", found["s_abs_i32"]["message"].splitlines()[0])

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
        self.assertFalse((self.folder / found["s_abs_i32"]["script"]).exists())

    def test_a_folder_serves_one_audit_at_a_time(self):
        with open(self.folder / self.write("wavestep-audit/journal.jsonl", "theirs")) as journal:
            fcntl.flock(journal, fcntl.LOCK_EX)
            self.assertIn("another audit", self.audit("s_abs_i32", "false", status=2).text)
            self.assertEqual(journal.read(), "theirs")

    def test_nothing_is_tried_after_a_failed_self_test(self):
        text = self.audit("s_abs_i32", "false", status=1).text
        self.assertRegex(text, "Crashes:\n  self-test: ")
        self.assertIn("0 right, 0 wrong, 0 unsupported, 1 crashed", text)

    def test_each_generation_lists_its_trials_once(self):
        for arch, opcode in [("gfx700", "v_add_i32"), ("gfx1030", "v_dot2_f32_f16")]:
            names = self.wavestep("audit", "--arch", arch, "--list").stdout.split()
            self.assertEqual(len(names), len(set(names)))
            self.assertLessEqual({opcode, "v_mul_f32_e64.clamp", "idiom.waterfall", "exp.depth",
                                  "image_load.BC7_UNORM", "ds_add_u32.gds", "pixel.discard",
                                  "v_add_f32.round-to-zero", "program.1"}, set(names))

    def test_mistakes_in_the_call_are_explained(self):
        self.assertIn("needs --arch", self.wavestep("audit", status=2).text)
        self.assertIn("needs --translator", self.wavestep("audit", "--arch", "ps4", status=2).text)
        self.assertIn("no trial's name holds", self.audit("nothing", ADAPTER, status=2).text)
        (self.folder / "empty").mkdir()
        self.assertIn("holds no shader", self.audit("exp", ADAPTER, "empty", status=2).text)
