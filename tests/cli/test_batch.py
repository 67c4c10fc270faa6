"""`wavestep run` over many cases: choosing them, limits and reports."""
import json
import os
import pty
import signal
import subprocess
from xml.etree import ElementTree

from support import WAVESTEP, CliTest

GOOD = "words 0xBF810000\nrun\n"
ENDLESS = "words 0xBF82FFFF\nrun\n"


class Batch(CliTest):
    def setUp(self):
        super().setUp()
        for name in ("b", "a", "deep/c"):
            self.write(f"all/{name}.ws",
                       "".join(f"case n{i}\n{GOOD}print {i}\n" for i in range(20)))
        self.write("all/notes.txt", "not a script")

    def names(self, *arguments):
        return self.wavestep("run", "--list", *arguments).stdout.splitlines()

    def add_bad_files(self):
        self.write("all/b1.ws", f"case wrong\n{GOOD}echo <&\">]]>\x01\nexpect s0 == 1\n")
        self.write("all/b2.ws", b"\0\1\2")
        self.write("skip", "# why not\nn1? too slow\n")

    def test_the_order_is_the_same_for_any_number_of_threads(self):
        one = self.wavestep("run", "-j", 1, "all").stdout
        self.assertEqual(one, self.wavestep("run", "-j", 7, "all").stdout)
        self.assertTrue(one.startswith("PASS all/a.ws:n0\n0 = 0\n"), one)
        self.assertTrue(one.endswith("\n60 passed, 0 failed\n"))

    def test_a_bad_file_fails_alone(self):
        self.add_bad_files()
        text = self.wavestep("run", "all", "missing.ws", "--skip", "skip", status=2).stdout
        self.assertIn("SKIP all/a.ws:n10: too slow\n", text)
        self.assertTrue(text.endswith("\n30 passed, 3 failed, 30 skipped\n"), text)

    def test_json(self):
        self.add_bad_files()
        result = self.wavestep("run", "all", "--skip", "skip", "--format", "json", status=2)
        report = json.loads(result.stdout)
        self.assertEqual([report[key] for key in ("passed", "failed", "skipped")], [30, 2, 30])
        wrong = next(case for case in report["cases"] if case["name"] == "wrong")
        self.assertEqual((wrong["file"], wrong["status"], wrong["code"]),
                         ("all/b1.ws", "failed", 1))
        self.assertTrue(wrong["message"].startswith("all/b1.ws:5: expect failed"))

    def test_junit(self):
        self.add_bad_files()
        result = self.wavestep("run", "all", "--skip", "skip", "--format", "junit", status=2)
        suite = ElementTree.fromstring(result.stdout).find("testsuite")
        for attribute, tag, count in (("failures", "failure", 1), ("errors", "error", 1),
                                      ("skipped", "skipped", 30)):
            self.assertEqual(suite.get(attribute), str(count))
            self.assertEqual(len(suite.findall(f"testcase/{tag}")), count)
        self.assertIn('<&">]]>', suite.find("testcase/failure").text)

    def test_choosing_by_name(self):
        self.assertEqual(self.names("all", "--filter", "c.ws:n1[89]"),
                         ["all/deep/c.ws:n18", "all/deep/c.ws:n19"])
        self.assertEqual(self.names("all/a.ws", "--case", "n1"), ["all/a.ws:n1"])
        self.assertIn("no case", self.wavestep("run", "all", "--filter", "zz", status=2).stderr)

    def test_a_sample_depends_only_on_its_seed(self):
        sample = self.names("all", "--sample", 9, "--seed", 4)
        self.assertEqual(len(sample), 9)
        self.assertEqual(sample, self.names("all", "--sample", 9, "--seed", 4))
        self.assertNotEqual(sample, self.names("all", "--sample", 9, "--seed", 5))

    def test_a_cases_shard_stays_when_others_come_and_go(self):
        alone = self.names("./all/a.ws", "--shard", "2/3")
        among = [name for name in self.names("all", "--shard", "2/3") if "/a.ws" in name]
        self.assertTrue(0 < len(alone) < 20)
        self.assertEqual(alone, ["./" + name for name in among])

    def test_shards_are_the_same_in_every_release(self):
        self.assertEqual([name.split(":n")[1] for name in self.names("all/a.ws", "--shard", "1/4")],
                         ["2", "5", "9", "12", "14", "15", "19"])

    def test_a_skip_list_names_a_case_or_the_end_of_its_label(self):
        self.write("skip", "n0 one\nc.ws:n1 two\nall/a.ws:n2 three\n.ws:n3 no\nb.*:n4 four\n")
        text = self.wavestep("run", "all", "--skip", "skip").stdout
        self.assertEqual([line[9:] for line in text.splitlines() if line.startswith("SKIP")],
                         ["a.ws:n0: one", "a.ws:n2: three", "b.ws:n0: one", "b.ws:n4: four",
                          "deep/c.ws:n0: one", "deep/c.ws:n1: two"])

    def test_gnu_parallel_runs_each_case_once(self):
        command = ["parallel", "-q", WAVESTEP, "run", "-j", "1", "--shard", "{}/4", "all",
                   ":::", "1", "2", "3", "4"]
        text = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=True,
                              env={**self.env, "HOME": str(self.folder)}).stdout
        passed = [line[5:] for line in text.splitlines() if line.startswith("PASS ")]
        self.assertCountEqual(passed, self.names("all"))

    def test_limits_fail_only_the_endless_case(self):
        for limit, message in ((["--max-steps", 1000], "limit of 1000 steps, at pc 0x0"),
                               (["--max-steps", 0, "--timeout", 0.3], "time limit")):
            text = self.script(f"case spins\n{ENDLESS}case ends\n{GOOD}", *limit, status=1)
            self.assertIn(message, text)
            self.assertIn("1 passed, 1 failed", text)

    def test_a_terminal_gets_a_bar_and_ctrl_c_stops_the_run(self):
        self.write("slow.ws", f"case a\n{ENDLESS}case b\n{ENDLESS}")
        terminal, its_end = pty.openpty()
        with subprocess.Popen([WAVESTEP, "run", "-j", "1", "--max-steps", "0", "slow.ws"],
                              cwd=self.folder, stdout=subprocess.PIPE, stderr=its_end) as process:
            bar = os.read(terminal, 1000)
            process.send_signal(signal.SIGINT)
            self.assertIn(b"slow.ws:3: interrupted", process.stdout.read())
        os.close(terminal)
        os.close(its_end)
        self.assertIn(b"] 0/2", bar)
        self.assertEqual(process.returncode, 1)

    def test_check_fails_a_case_that_otherwise_passes(self):
        script = """
            asm buffer_store_dword v0, off, s[8:11], 0 offset:64
            asm s_endpgm
            buffer out 4
            set s[8:11] = vsharp(out)
            run"""
        self.script(script)
        self.assertIn("t.ws:5:", self.script(script, "--check", status=1))

    def test_a_program_is_a_case(self):
        self.write("p.hex", "0xBE800387 0xBF810000")
        self.wavestep("run", "--arch", "ps5", "p.hex", "-e", "expect s0 == 7")
        self.wavestep("run", "--arch", "ps5", "p.hex", "-e", "set s1 = 2", "-e", "run",
                      "-e", "expect s[0:1] == {7, 2}")
