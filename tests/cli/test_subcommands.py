"""The command line, the subcommands that look at one program, and the manual."""
import json
import re
import shlex
import subprocess

from support import ROOT, WAVESTEP, CliTest

CONFORMANCE = ROOT / "samples/conformance.ws"
PLANTED = """
    words 0x7E020285 0x7E020286 0xBF810000  # v1 = 5, then 6
    mistranslate 0 v_mov_b32 v1, 4
    run
    expect v1 == 6
"""


class Usage(CliTest):
    def test_help_and_version(self):
        self.assertIn("wavestep diverge", self.wavestep("--help").stdout)
        self.assertIn("--shard I/N", self.wavestep("run", "-h").stdout)
        self.assertRegex(self.wavestep("--version").stdout, r"^wavestep \d+\.\d+\.\d+\n$")
        self.assertIn("expect PLACE == VALUE", self.wavestep("help", "expect").stdout)
        self.assertIn("exec_lo", self.wavestep("help", "places").stdout)

    def test_mistakes(self):
        for arguments, message in {
            "rnu x.ws": "did you mean 'run'?", "run --gup x.ws": "did you mean --gpu?",
            "run -j many x.ws": "whole number", "run --format xml x.ws": "text|json|junit",
            "run --shard 0/2 x.ws": "from 1 to N", "run --case": "needs a value",
            "disasm --gpu x.bin": "doesn't take --gpu", "diverge": "too few",
            "run": "name a script", "missing.ws": "missing.ws",
            "help stpe": "did you mean 'step'?",
        }.items():
            with self.subTest(arguments):
                self.assertIn(message, self.wavestep(*arguments.split(), status=2).stderr)

    def test_a_full_disk(self):
        with open("/dev/full", "w") as full:
            result = subprocess.run([WAVESTEP, "--help"], stdout=full, stderr=subprocess.PIPE)
        self.assertEqual(result.returncode, 2)
        self.assertIn(b"can't write the output", result.stderr)


class Programs(CliTest):
    def test_disasm(self):
        self.write("p.bin", bytes.fromhex("ff02007e 0000c03f 000081bf"))
        self.assertEqual(self.wavestep("disasm", "--arch", "ps4", "p.bin").stdout,
                         "v_mov_b32_e32 v0, 0x3fc00000\ns_endpgm\n")
        self.assertIn("--arch", self.wavestep("disasm", "p.bin", status=2).stderr)

    def test_translate(self):
        self.wavestep("translate", CONFORMANCE, "-o", "m.spv")
        self.assertEqual((self.folder / "m.spv").read_bytes()[:4], b"\x03\x02\x23\x07")
        self.wavestep("translate", "--glsl", CONFORMANCE, "-o", "m.comp")
        self.assertIn("void main()", (self.folder / "m.comp").read_text())


class Device(CliTest):
    def test_diverge_names_a_value_that_is_later_overwritten(self):
        result = self.wavestep("diverge", "--format", "json", self.write("t.ws", PLANTED), status=1)
        [found] = json.loads(result.stdout)["divergences"]
        self.assertEqual([found[key] for key in ("step", "pc", "wave", "place")], [0, 0, 0, "v1"])
        self.assertLessEqual({"group", "instruction", "lanes", "cpu", "gpu", "cause"}, set(found))

    def test_a_divergence_fails_the_case_only_with_gpu(self):
        self.script(PLANTED)
        self.assertIn("t.ws:3: the device diverges", self.script(PLANTED, "--gpu", status=1))

    def test_expect_also_reads_the_device(self):
        text = self.script(PLANTED.replace("mistranslate 0", "mistranslate 4"), "--gpu", status=1)
        self.assertIn("t.ws:4: expect failed on the device: v1[0] is 0x00000004", text)

    def test_gpu_runs_a_prefix(self):
        self.write("t.ws", PLANTED)
        text = self.wavestep("t.ws", stdin="gpu 1\necho then\nstep\ngpu\n", status=1).text
        first, second = text.split("then")
        self.assertIn("v1[0]: cpu 0x00000005, gpu 0x00000004 (and 63 more lanes)", first)
        self.assertIn("agree", second)

    def test_with_no_driver_only_the_gpu_side_fails(self):
        none = {"VK_ICD_FILENAMES": "none.json", "VK_DRIVER_FILES": "none.json"}
        self.assertRegex(self.wavestep("devices").stdout, r"^0: ")
        for arguments in (["devices"], ["diverge", CONFORMANCE], ["run", "--gpu", CONFORMANCE]):
            self.wavestep(*arguments, env=none, status=3)
        self.wavestep("run", CONFORMANCE, env=none)


class Manual(CliTest):
    PAGES = [ROOT / "man/wavestep.1", ROOT / "man/wavestep-commands.7"]

    def examples(self, page):
        text = page.read_text().replace("\\-", "-").replace("\\e", "\\")
        return re.findall(r"^\.EX\n(.*?)^\.EE", text.split(".SH EXAMPLES")[-1], re.M | re.S)

    def test_the_pages_are_current(self):
        for page in self.PAGES:
            self.assertTrue(self.wavestep("help", "--manual", page).stdout == page.read_text(),
                            f"{page.name} is out of date; run `make manual`")

    def test_the_examples_work(self):
        self.script(self.examples(self.PAGES[1])[0])
        outputs = [subprocess.run(example.replace("wavestep", shlex.quote(WAVESTEP)), shell=True,
                                  cwd=ROOT, env=self.env, capture_output=True, text=True).stdout
                   for example in self.examples(self.PAGES[0])]
        for output, wanted in zip(outputs, ["1 passed", "v1 differs", "= 13.375"], strict=True):
            self.assertIn(wanted, output)
