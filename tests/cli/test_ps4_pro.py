"""The PS4 Pro as users meet it, and the other lines that llvm-mc can't be left to assemble."""
import struct

from support import CliTest

OPENING = [0xBEEB03FF, 7]  # as the console's compiler opens a shader
ADD3 = [0xD2DB0004, 0x040E0501]  # v_add3_u32 v4, v1, v2, v3
REST = [0x7E0402F9, 0x00060101, 0x7E020281, 0xBF810000]  # SDWA, then the base model's own


def code(words):
    return struct.pack(f"<{len(words)}I", *words)


class Pro(CliTest):
    def test_a_base_ps4_stops_and_names_the_instruction_and_the_model(self):
        text = self.script("arch ps4\nwords 0xD2DB0004 0x040E0501 0xBF810000\nrun\n", status=1)
        self.assertIn("v_add3_u32 v4, v1, v2, v3 is an instruction of ps4pro", text)

    def test_a_dump_is_the_pros_only_if_it_needs_to_be(self):
        for words, arch in [(ADD3 + REST[2:], "ps4pro"), (REST, "ps4pro"), (REST[2:], "gfx700")]:
            for name, opening in [("cs_0x1234abcd.bin", []), ("nameless.bin", OPENING)]:
                self.write(name, code(opening + words))
                self.wavestep("record", name, "-o", "t.wtrace")
                self.assertIn(f'"arch":"{arch}"', (self.folder / "t.wtrace").read_text())
                self.assertIn("1 passed", self.wavestep("run", "t.wtrace").text)

    def test_a_listing_assembles_to_the_same_bytes(self):
        self.write("a.bin", code(ADD3 + REST))
        listing = self.wavestep("disasm", "--arch", "ps4pro", "a.bin")
        self.assertIn(".long 0xd2db0004, 0x040e0501 ; v_add3_u32 v4, v1, v2, v3\n", listing.stdout)
        self.assertIn("\nv_mov_b32_e32 v1, 1\n", listing.stdout)
        mnemonics = "".join(line.split("; ")[-1] + "\n" for line in listing.stdout.splitlines())
        for text in listing.stdout, mnemonics:
            again = self.wavestep("disasm", "--arch", "ps4pro", self.write("a.s", text))
            self.assertEqual(again.stdout, listing.stdout)

    def test_a_patch_may_be_one_of_its_instructions(self):
        self.script("""
            arch ps4pro
            asm here: v_add3_u32 v4, v1, v1, 5 ; a label and a comment stay
            asm s_endpgm
            set v1 = 3
            patch here v_lshl_add_u32 v4, v1, 4, 1
            run
            expect v4[0] == 49
        """)

    def test_a_bad_line_is_refused_with_its_place(self):
        for line, problem in [("v_add3_u32 v4, v1, v2", "too few operands"),
                              ("v_add3_u32 v4, s1, s2, v3", "too many scalar values"),
                              ("v_add3_u32 v4, v[1:2], v2, v3", "no register of 32 bits"),
                              ("v_add3_u32 v4, v1, v2, 1000", "can't take these operands"),
                              ("v_mov_b32_dpp v1, v2", "needs a control"),
                              ("v_mov_b32_sdwa v1, v2 dst_sel:BYTE_4", "no modifier")]:
            text = self.script(f"arch ps4pro\nasm {line}\nasm s_endpgm\nrun\n", status=2)
            self.assertRegex(text, f"t.ws:2: cannot assemble .* for ps4pro: .*{problem}")


class PackedNegation(CliTest):
    def test_every_neg_bit_reaches_the_code(self):
        self.write("a.s", "v_pk_mad_u16 v0, v1, v2, v3 neg_lo:[0,1,1] neg_hi:[1,0,1]\n")
        listing = self.wavestep("disasm", "--arch", "ps5", "a.s").stdout
        self.assertIn(".long 0xcc094500, 0xdc0e0501 ; ", listing)

    def test_a_line_that_only_llvm_could_read_is_refused(self):
        self.write("a.s", ".set x, 2\nv_pk_max_i16 v0, v1, v[x] neg_lo:[0,1]\n")
        text = self.wavestep("disasm", "--arch", "ps5", "a.s", status=2).text
        self.assertRegex(text, "a.s:2: cannot assemble .* plain registers and numbers")
