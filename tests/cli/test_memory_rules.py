"""Measured memory rules, tiled images and rays, beyond the values that tests/cases expects."""
import random
from pathlib import Path

from support import CliTest

CASES = Path(__file__).resolve().parent.parent / "cases"
ON_SPIRV = ("--gpu", "--device", "interpreter")

LOAD_TO_LDS = """
    arch gfx1013
    wave 32
    lds 512
    asm s_mov_b32 m0, 0
    asm v_lshlrev_b32 v1, 2, v0
    words 0xE0311000 0x80020001 # buffer_load_dword v1, s[8:11], 0 offen lds
    words 0xE0311080 0x80020001 # the same, with offset:128
    asm s_waitcnt vmcnt(1)
    asm ds_read_b32 v2, v1 offset:{offset}
    asm s_endpgm
    buffer data 256
    set s[8:11] = vsharp(data)
    run"""

# One texel for each lane, from the second level.
COPY = """
    arch {arch}
    asm v_and_b32 v1, 7, v0
    asm v_lshrrev_b32 v2, 3, v0
    asm v_mov_b32 v3, 1
    asm image_load_mip v[4:7], v[1:{last}], s[0:7] dmask:15 {dim} unorm
    asm s_waitcnt vmcnt(0)
    asm image_store_mip v[4:7], v[1:{last}], s[8:15] dmask:15 {dim} unorm
    asm s_endpgm
    image from size 16 levels 2 pattern 1
    image to size 16 levels 2 tiling {tiling}
    set s[0:7] = tsharp(from)
    set s[8:15] = tsharp(to)
    run
    gpu whole
    view from level 1 to from.png
    view to level 1 to to.png"""


class MemoryRules(CliTest):
    def test_the_spirv_gives_the_measured_values_too(self):
        files = [CASES / "hardware/memory", CASES / "consoles"]
        self.assertIn(" 0 failed", self.wavestep("run", *ON_SPIRV, *files).text)

    def test_a_load_to_lds_must_be_waited_for(self):
        self.script(LOAD_TO_LDS.format(offset=0), "--check")
        self.assertIn("lds.u32[32] may not have arrived; it needs s_waitcnt vmcnt(0)",
                      self.script(LOAD_TO_LDS.format(offset=128), "--check", status=1))

    def test_a_ps4_vsharp_refuses_an_address_past_40_bits(self):
        script = "arch ps4\nwords 0xBF810000\nbuffer b 4 at 1 << 40\nset s[0:3] = vsharp(b)"
        self.assertIn("base_address", self.script(script, status=2))

    def test_a_tiled_image_shows_what_was_stored(self):
        for arch, last, dim, tiling in [("ps4", 4, "", 14),
                                        ("ps5", 3, "dim:SQ_RSRC_IMG_2D", "64kb_r_x")]:
            with self.subTest(arch):
                self.script(COPY.format(arch=arch, last=last, dim=dim, tiling=tiling),
                            "--trust", "--device", "interpreter")
                self.assertEqual((self.folder / "to.png").read_bytes(),
                                 (self.folder / "from.png").read_bytes())

    def test_supplied_texels_are_untiled_whatever_the_tiling(self):
        self.write("t.raw", random.Random(1).randbytes(16 * (10 * 6 + 5 * 3)))
        lines = ["words 0xBF810000"]
        for name, tiling in [("linear", "linear"), ("tiled", "4kb_s_x")]:
            lines += [f"image {name} size 40 24 format bc7_unorm levels 2 tiling {tiling} "
                      "from t.raw"]
        lines += ["view linear level 1 to a.png", "view tiled level 1 to b.png"]
        self.assertIn("tiling 4kb_s_x", self.script("\n".join(lines), "--trust"))
        self.assertEqual((self.folder / "a.png").read_bytes(), (self.folder / "b.png").read_bytes())

    def test_describe_shows_a_ray_instructions_node(self):
        text = self.script("""
            words 0xF1989F01 0x00021401 0xBF810000
            buffer bvh 192 at 0x100000
            set bvh.u32[0] = {0x11, -1, -1, -1}
            set bvh.f32[4] = {1, 2, 3, 4, 5, 6}
            set bvh.f32[32] = {0, 0, 0, 1, 1, 1, 2, 2, 2, 3.5, 3.5, 3.5}
            set s[8:11] = {0x1000, 0x80000000, 2, 0x80000000}
            set v1 = 5
            describe
            describe bvh s[8:11] node 0x11""")
        self.assertIn("box_sort_en", text)
        self.assertIn("child 0  node 0x11, from (1, 2, 3) to (4, 5, 6)\n  child 1  none", text)
        self.assertIn("is triangle 1, with id 0x0\n  vertex 1  (1, 1, 1)\n  vertex 3  (3.5,", text)
