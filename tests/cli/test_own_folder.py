"""A stranger's script reads only its own folder, and no command writes over an input."""
import os

from screen import ScreenTest
from support import CliTest

SECRET = "private_words_0123"
KERNEL = "kernel void k(global uint *o) { %s }\n"
RUN_KERNEL = "load k.cl\nbuffer o 4\narg &o\nrun\nexpect o.u32[0] == 7"


class Reading(CliTest):
    def setUp(self):
        super().setUp()
        self.secret = self.folder / self.write("private/key", SECRET)
        self.write("theirs/own", "abcd")

    def run_theirs(self, lines, *options, status=0):
        script = self.write("theirs/t.ws", "arch gfx1030\n" + lines)
        text = self.wavestep("run", script, *options, status=status).text
        self.assertNotIn(SECRET, text)
        return text

    def test_every_command_that_reads_is_held_to_the_folder(self):
        os.symlink(self.secret, self.folder / "theirs/link")
        self.write("theirs/.hidden/key", SECRET)
        for line in ("load FILE", "buffer b 32 from FILE", "source FILE", "replay FILE",
                     "module FILE", "against FILE", "fetch FILE", "image i size 2 2 from FILE",
                     'asm .include "FILE"', 'asm here: .incbin "FILE", 1'):
            for file in ("../private/key", "link", ".hidden/key"):
                with self.subTest(line=line, file=file):
                    self.assertRegex(self.run_theirs(line.replace("FILE", file), status=2),
                                     r"t.ws:2: .*/key is .* pass --allow")

    def test_the_user_can_allow_a_file(self):
        lines = "asm s_endpgm\nbuffer b 32 from ../private/key\nexpect b.u8[0] == 112"
        for options in (["--trust"], ["--allow", "private"], ["--allow", "private/key"]):
            self.run_theirs(lines, *options)
        self.wavestep("run", ".")
        self.run_theirs("asm s_endpgm", "-e", "buffer b 32 from private/key")

    def test_a_part_of_an_own_file_is_embedded(self):
        self.run_theirs('asm s_mov_b32 s0, 0x12345678\nasm .long 0xBE8103FF\n'
                        'asm .incbin "own", 1, 2\nasm .short 0\nasm s_endpgm\n'
                        "run\nexpect s1 == 0x6362")

    def test_a_macro_includes_nothing(self):
        macro = "asm .macro m a, b, f\nasm \\a\\b \"\\f\"\nasm .endm\nasm s_endpgm\nasm m %s\nrun"
        self.run_theirs(macro % '.as, cii, "abcd"')
        embed = macro % f'.in, cbin, "{self.secret}"'
        self.run_theirs(embed, "--trust")
        self.assertIn("plain `.include", self.run_theirs(embed, status=2))
        planted = f'asm s_nop 0\nasm s_endpgm\npatch 0 .incbin "{self.secret}", 0, 4'
        self.assertIn("--allow", self.run_theirs(planted, status=2))

    def test_opencl_includes_only_from_the_folder(self):
        self.write("theirs/k.cl", KERNEL % f'*o =\n#include "{self.secret}"\n;')
        self.assertIn("--allow", self.run_theirs(RUN_KERNEL, status=2))
        self.write("theirs/k.cl", KERNEL % f'__asm(".inc" "bin \\"{self.secret}\\", 0, 4");')
        self.assertIn("only with --trust", self.run_theirs(RUN_KERNEL, status=2))
        self.write("theirs/seven.h", '"v_mov_b32 %0, 7"')
        self.write("theirs/k.cl", KERNEL % '__asm(\n#include "seven.h"\n: "=v"(*o));')
        self.run_theirs(RUN_KERNEL)

    def test_a_report_quotes_no_source_from_elsewhere(self):
        self.run_theirs('asm .file 1 "../private/key"\nasm .loc 1 1\nasm s_endpgm')
        for options, quoted in (([], False), (["--allow", "private"], True)):
            self.wavestep("report", "theirs/t.ws", "-o", "page.html", *options)
            self.assertEqual(SECRET in (self.folder / "page.html").read_text(), quoted)


class Asking(ScreenTest):
    def test_the_debugger_asks_before_and_on_the_screen(self):
        self.write("first", "abcd")
        self.write("second", "echo the second was read")
        self.write("theirs/t.ws", "words 0xBF810000\nbuffer b 4 from ../first\nrun\n"
                                  "source ../second")
        self.run_in_terminal(self.command_line("theirs/t.ws"), (120, 24))
        self.see(r"wants to read \S+/first", r"Allow that\? \[y/N\]")
        self.send("y\n")
        self.see("q quit")
        self.press("a")
        self.see(r"wants to read \S+/second", "y allow that")
        self.press("y")
        self.see("the second was read")


class Writing(CliTest):
    def test_no_input_is_written_over_under_any_name(self):
        inputs = {"t.ws": 'asm .include "k.s"\nbuffer b 4 from data\nrun\n', "k.s": "s_endpgm\n",
                  "data": "abcd"}
        for name, text in inputs.items():
            self.write(name, text)
        os.symlink("t.ws", self.folder / "soft")
        os.link(self.folder / "t.ws", self.folder / "hard")
        for name in (*inputs, "soft", "hard"):
            for arguments in (["translate", "t.ws", "-o", name],
                              ["run", "t.ws", "-e", f"dump b {name}"],
                              ["run", "t.ws", "-e", f"save {name}"]):
                self.assertIn("is an input", self.wavestep(*arguments, status=2).text)
        self.assertEqual({name: (self.folder / name).read_text() for name in inputs}, inputs)

    def test_what_the_run_itself_wrote_may_be_replaced(self):
        self.wavestep(stdin="words 0xBF810000\nsave s.ws\nopen s.ws\nsave s.ws\n")
