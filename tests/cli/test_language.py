"""Scripts that must fail, and how they say so."""
from support import CliTest

PROGRAM = "words 0xBF810000\nbuffer out 16\n"


class Expect(CliTest):
    def test_the_script_goes_on_and_each_failure_has_its_line(self):
        text = self.script(PROGRAM + "run\nexpect v0 == {0, 5, 2, 9}\nexpect out.f32[1] == 1.5\n",
                           status=1)
        self.assertIn("t.ws:4: expect failed: v0[1] is 0x00000001 (1), expected 0x00000005", text)
        self.assertIn("2 of 4 values differ", text)
        self.assertIn("t.ws:5: expect failed: out.f32[1] is 0.0 (0x00000000), expected 1.5", text)
        self.assertTrue(text.endswith("0 passed, 1 failed\n"))

    def test_near_misses_fail(self):
        misses = [("-0.0", "s0 == 0.0"), ("0x7FC00001", "s0 == nan"), ("1.0", "s0.f32 == nan"),
                  ("nan", "s0.f32 == 1 abs inf"), ("0x3F800003", "s0.f32 == 1 ulp 2"),
                  ("0x80000001", "s0.f32 == 0x1p-149 ulp 1"), ("inf", "s0.f32 == -inf abs 1e38"),
                  ("1.25", "s0.f32 == 1 ulp 5 abs 0.2"), ("0", "v0[63] == 0")]
        text = self.script("".join(f"case c\n{PROGRAM}set s0 = {value}\nexpect {check}\n"
                                   for value, check in misses), status=1)
        self.assertIn(f"0 passed, {len(misses)} failed", text)


class BadInput(CliTest):
    def test_each_mistake_gets_its_line_and_its_cause(self):
        mistakes = {
            "expcet v0 == 1": "did you mean 'expect'?",
            "v_mov_b32 v0, 1": "put `asm` before it",
            "set v256 = 1": "v0 to v255",
            "set s[3:2] = 1": "a range goes upwards",
            "set exce = 1": "did you mean 'exec'?",
            "set s0 = 0x100000000": "does not fit in 32 bits",
            "set s0 = -0x80000001": "does not fit in 32 bits",
            "set s[0:1] = 0x10000000000000000": "does not fit in 64 bits",
            "set scc = 2": "does not fit in 1 bit",
            "set out.u8[0] = 256": "does not fit in 8 bits",
            "set out.u32[0] = 1.5": "is a float",
            "set out.u32[4] = 1": "out.u32 has 4 elements",
            "set out.u32[3] = {1, 2}": "room for 1",
            "set oot.u32[0] = 1": "did you mean 'out'?",
            "set out.f33[0] = 1": "expected a type",
            "set v0[64] = 1": "no lane 64",
            "set v0.f64 = 1": "a pair of registers",
            "set s0 = lane": "differ by lane",
            "set s0 = 1 / 0": "division by zero",
            "set s0 = 1 << 64": "0 to 63",
            "set s0 = 1.5 & 1": "needs integers",
            "set s0 = 12ab": "is not a number",
            "set s0 = " + "(" * 300: "nested more than 200",
            "set s0 = s0" + " + s0" * 300: "nested more than 200",
            "set v0 = {1, 2": "never closed",
            "set s0 == 1": "expected '='",
            "expect s0 = 1": "expected '=='",
            "run now": "unexpected 'now'",
            "wave 16": "32 or 64",
            "threads 33 32": "at most 1024",
            "groups 0": "from 1",
            "arch gfx900": "gfx900",
            "buffer out 4": "out",
            "buffer big 1 << 40": "4294967296",
            "buffer b 4 from missing.bin": "missing.bin",
            "words BF810000": "no 32-bit word",
            "load other.bin": "one program",
            "source t.ws.missing": "t.ws.missing",
            "break nowhere": "no label or opcode",
            "break *2": "inside the instruction",
        }
        for line, cause in mistakes.items():
            with self.subTest(line[:40]):
                text = self.script(f"{PROGRAM}{line}\nrun\n", status=2)
                self.assertRegex(text, r"(?m)^t\.ws:3: ")
                self.assertIn(cause, text)

    def test_set_up_after_a_step(self):
        self.assertIn("t.ws:4: threads: set-up comes before",
                      self.script(PROGRAM + "step\nthreads 2\n", status=2))

    def test_an_assembler_error_names_the_scripts_line(self):
        self.assertIn("t.ws:3:", self.script("asm s_nop 0\n\nasm s_bogus\nrun\n", status=2))

    def test_scripts_with_nothing_to_run(self):
        self.assertIn("no program", self.script("# empty\n", status=2))
        self.assertIn("before the first", self.script(f"arch ps4\ncase a\n{PROGRAM}", status=2))
        self.assertIn("nested more than 16", self.script("source t.ws\n", status=2))

    def test_a_wild_address_is_a_fault(self):
        text = self.script("asm s_load_dword s2, s[0:1], 0\nasm s_endpgm\nrun\n", status=1)
        self.assertRegex(text, r"t\.ws:3: s_load_dword .* pc 0x0")

    def test_files_as_people_save_them(self):
        script = "buffer b 4 from données 1.bin fill 1\nset v0 = {\n1,\n2,\n}\n" + PROGRAM
        script += "run\n\texpect b.u32[0] == 0x0201 # the end"
        self.write("a folder/données 1.bin", b"\1\2")
        self.write("a folder/bom.ws", b"\xef\xbb\xbf" + script.replace("\n", "\r\n").encode())
        self.wavestep("run", "a folder")
        self.wavestep("run", self.write("a folder/wide.ws", script.encode("utf-16")))

    def test_a_scripts_text_sends_no_escape_sequence(self):
        text = self.script("case \x1b[2J\ncase a\necho \x1b[2J\n\x1b\n", status=2)
        self.assertNotIn("\x1b", text)


class Trust(CliTest):
    def test_a_script_writes_nothing_without_trust(self):
        self.write("inner.ws", "dump out made\n")
        for lines in ("dump out made", "save made", "source inner.ws",
                      "break *0\ncommands { dump out made }"):
            with self.subTest(lines):
                self.assertIn("--trust", self.script(PROGRAM + lines, "-e", "run", status=2))
                self.assertFalse((self.folder / "made").exists())
                self.script(PROGRAM + lines, "-e", "run", "--trust")
                (self.folder / "made").unlink()

    def test_the_command_line_is_trusted(self):
        self.script(PROGRAM + "set out.u8[1] = 7", "-e", "dump out.u8[0]@3 made")
        self.assertEqual((self.folder / "made").read_bytes(), b"\0\7\0")
