"""Descriptors that scripts make from named fields."""
import unittest

from support import CliTest


class DescriptorValueTest(CliTest):
    def check(self, arch, value, words):
        self.script(f"""
            buffer data 4096 at 0x12340000
            set s[0:{len(words) - 1}] = {value}
            arch {arch}
            asm s_endpgm
            run
            expect s[0:{len(words) - 1}] == {{{", ".join(map(hex, words))}}}
        """)

    def test_a_structured_buffer_suits_the_arch_chosen_later(self):
        value = "vsharp(data, stride=16, format=32_32_32_32_float,)"
        self.check("gfx700", value, [0x12340000, 0x100000, 256, 0x00077FAC])
        self.check("gfx1030", value, [0x12340000, 0x100000, 256, 0x1104DFAC])

    def test_an_image(self):
        value = "tsharp(data, width=64, height=2 * 8, dst_sel_w=1)"
        self.check("gfx700", value, [0x123400, 0xA00000, 0x3C03F, 0x908003AC, 0x7E000, 0, 0, 0])
        self.check("gfx1013", value, [0x123400, 0xC3800000, 0x8003C00F, 0x900003AC, 0, 0, 0, 0])

    def test_a_sampler(self):
        self.check("gfx1030", "SSHARP(clamp_y=Mirror, max_lod=2.5, lod_bias=-1, xy_mag_filter=1)",
                   [0x8, 0x280000, 0x103F00, 0])

    def test_mistakes_are_named(self):
        for value, message in [("ssharp(clamp_x=miror)", "did you mean mirror?"),
                               ("ssharp(max_lod=16)", "max_lod can't hold 16"),
                               ("vsharp(strid=4)", "did you mean stride?"),
                               ("vsharp(stride=lane)", "must be a constant"),
                               ("vsharp(stride=4", "expected ')'"),
                               ("vsharp(oob_select=raw)\narch gfx700", "don't suit gfx700")]:
            with self.subTest(value):
                script = f"arch gfx1030\nset s[0:3] = {value}\nasm s_endpgm\nrun\n"
                self.assertIn(message, self.script(script, status=2))


if __name__ == "__main__":
    unittest.main()
