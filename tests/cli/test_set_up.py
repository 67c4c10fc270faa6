"""A slip in a script's set-up is reported where it was made."""
from support import CliTest, ROOT

RECURSION = ROOT / "tests/scripts/stages/recursion.cl"


class SetUp(CliTest):
    def test_a_wrong_argument_is_reported_at_its_own_line(self):
        start = f"arch gfx1030\nload {RECURSION}\nbuffer out 256\n"
        for arguments, message in [("arg u32 1\n", "t.ws:4: argument 1 of kernel recurse"),
                                   ("arg &out\narg &out\n", "t.ws:5: kernel recurse"),
                                   ("", "t.ws:5: kernel recurse")]:
            with self.subTest(arguments):
                self.assertIn(message, self.script(start + arguments + "\nrun\n",
                                                   "--allow", RECURSION, status=2))

    def test_a_failure_says_when_the_arch_was_assumed(self):
        program = "words 0xBF810000\nrun\n"
        note = "taken for gfx1030"
        self.assertIn(note, self.script(program + "expect s0 == 1\n", status=1))
        self.assertNotIn(note, self.script(program + "expect s0 == 0\n"))
        self.assertNotIn(note, self.script("arch ps4\n" + program + "expect s0 == 1\n", status=1))

    def test_an_image_is_not_read_in_another_target_s_layout(self):
        image, rest = "image t size 4 4\n", "words 0xBF810000\nrun\nexpect s0 == 0\n"
        self.assertIn("image t was laid out before the target became gfx700",
                      self.script(image + "arch gfx700\n" + rest, status=2))
        self.script("arch gfx700\n" + image + rest)
