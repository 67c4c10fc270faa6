"""`describe` and `qmd`."""
import re
import unittest

from support import CliTest

PROGRAM = """
    arch gfx1030
    groups 3 2
    threads 64 2
    lds 1000
    buffer table 256 at 0x12340000
    asm buffer_load_dword v6, off, s[4:7], 0
    asm ds_write_b32 v0, v6
    asm s_barrier
    asm s_endpgm
    set s[4:7] = {0x12340000, 0x00100000, 9, 0x31016FAC}
    set table.u32[4] = {0x12340000, 0x00100000, 9, 0x31016FAC}
"""


def fields(text):
    return dict(re.findall(r"^  (\w+) +(\S+)$", text, re.MULTILINE))


class DescribeTest(CliTest):
    def after_program(self, command, status=0):
        return self.script(PROGRAM, "-e", command, status=status)

    def test_words_come_from_registers_memory_or_the_line(self):
        for source in ["", "vsharp s4", "vsharp s[4:7]", "vsharp table.u32[4]",
                       "vsharp 0x12340000 0x00100000, 9 0x31016FAC",
                       "vsharp {0x12340000, 0x00100000, 9, 0x31016FAC}"]:
            with self.subTest(source):
                found = fields(self.after_program("describe " + source))
                self.assertEqual([found[name] for name in ("base_address", "stride", "format")],
                                 ["0x12340000", "16", "32_FLOAT"])

    def test_zeros_appear_only_under_all(self):
        self.assertNotIn("scratch_en", self.after_program("describe rsrc2 0x10084"))
        found = fields(self.after_program("describe all rsrc2 0x10084"))
        self.assertEqual([found[name] for name in ("scratch_en", "user_sgpr", "lds_size")],
                         ["0", "2", "1024"])

    def test_a_dispatch_becomes_a_qmd_that_reads_back(self):
        text = self.after_program("qmd 2.2 stack 1 constants table")
        found = fields(text)
        expected = {"cta_raster_width": "3", "cta_thread_dimension1": "2", "barrier_count": "1",
                    "register_count_v": "7", "shared_memory_size": "1024",
                    "shader_local_memory_crs_size": "512", "constant_buffer_0_size": "256"}
        self.assertEqual({name: found[name] for name in expected}, expected)
        words = re.search(r"\{[^}]*\}", text).group()
        self.assertEqual(fields(self.script(f"asm s_endpgm\ndescribe qmd {words}\n")), found)

    def test_mistakes_are_named(self):
        for command, message in [("describe tsharp 1 2 3", "takes 8 dwords, not 3"),
                                 ("describe vsharp exec", "aren't 4 registers"),
                                 ("describe kernel", "say where the kernel is"),
                                 ("qmd 1.7", "0.6, 2.1, 2.2 and 3.0"),
                                 ("qmd 0.6 shared 50000", "48 KiB"),
                                 ("qmd 3.0 constants nothing", "no buffer 'nothing'")]:
            with self.subTest(command):
                self.assertIn(message, self.after_program(command, status=2))


if __name__ == "__main__":
    unittest.main()
