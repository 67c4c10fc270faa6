"""Measured memory rules, tiled images and rays, beyond the values that tests/cases expects."""
import random
from pathlib import Path

from support import WAVESTEP, CliTest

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

# Each with its result in a trace, and what that would be without the rule.
LACKED_RULES = [
    ("range-by-end", "buffer_load_ushort v3, off, s[8:11], 0 offset:2",
     "buffer b 8\nset b.u32[0] = 0x12345678\nset s[8:11] = vsharp(b, num_records=3)",
     '"00000000"', '"00001234"'),
    ("sampled-nan", "image_sample_lz v3, v[0:1], s[8:15], s[0:3] dmask:1 dim:SQ_RSRC_IMG_2D",
     "image t size 1 format 32_float\nset t.u32[0] = 0x7FC01234\nset s[8:15] = tsharp(t)",
     '"ffc00000"', '"7fc01234"'),
    ("half-store-truncates", "image_store v3, v[0:1], s[8:15] dmask:1 dim:SQ_RSRC_IMG_2D unorm",
     "image t size 1 format 16_float\nset s[8:15] = tsharp(t)", '"003c"', '"013c"'),
]

# Goes from the root to the nearest child, twice, and tests the triangle there.
DESCEND = """
    arch gfx1030
    wave 32
    threads 32
    {prologue}
    asm s_mov_b32 s20, 2
    asm again: .long 0xF1989F01, 0x0002040B # image_bvh_intersect_ray v[4:7], v[11:21], s[8:11]
    asm s_waitcnt 0
    asm v_mov_b32 v11, v4
    asm s_sub_u32 s20, s20, 1
    asm s_cbranch_scc0 again
    asm s_endpgm
    {ray}
    invent
    run
    save saved.ws"""
RAY = "\n".join(f"set v{12 + n} = {number:.2f}"  # its extent, origin, direction and inverse
                for n, number in enumerate([100, 1, 1, 0.5, 0.5, 0.25, 1, 2, 4, 1]))
DESCEND_PROLOGUES = {
    "a descriptor in a table": ["s_load_dwordx4 s[8:11], s[0:1], 0", "v_mov_b32 v11, 5"],
    "one made from a pointer, and a root in the header": [
        "s_load_dword s2, s[0:1], 4", "s_lshr_b64 s[8:9], s[0:1], 8", "s_bitset1_b32 s9, 31",
        "s_mov_b32 s10, -1", "s_mov_b32 s11, 0x81000000", "v_mov_b32 v11, s2"]}


class MemoryRules(CliTest):
    def test_the_spirv_gives_the_measured_values_too(self):
        files = [CASES / "hardware/memory", CASES / "consoles"]
        self.assertIn(" 0 failed", self.wavestep("run", *ON_SPIRV, *files).text)

    def test_a_divergence_names_the_rule(self):
        for rule, line, set_up, measured, naive in LACKED_RULES:
            with self.subTest(rule):
                self.write("t.ws", f"arch gfx1030\nthreads 1\nasm {line}\nasm s_endpgm\n"
                                   f"set v3 = 0x3F801FFF\n{set_up}\nrun\n")
                self.wavestep("record", "t.ws", "-o", "t.wtrace")
                start, steps = (self.folder / "t.wtrace").read_text().split('"step":0')
                self.write("t.wtrace", start + '"step":0' + steps.replace(measured, naive))
                self.assertIn(f"rule {rule}: ", self.wavestep("run", "t.wtrace", status=1).text)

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

    def test_invent_makes_a_bvh_that_rays_hit(self):
        for name, lines in DESCEND_PROLOGUES.items():
            with self.subTest(name):
                prologue = "\n".join(f"asm {line}" for line in lines)
                self.script(DESCEND.format(prologue=prologue, ray=RAY), "--trust")
                text = self.wavestep("run", "saved.ws", "-e", "print v4.f32 / v5.f32").text
                self.assertRegex(text, r"= [01]\.\d+ in every lane")  # how far along the ray

    def test_invent_makes_a_multisampled_image(self):
        text = self.script("""
            arch gfx1013
            asm v_mov_b32 v3, 0
            asm image_load v4, v[1:3], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D_MSAA unorm
            asm v_mov_b32 v3, 3
            asm image_load v5, v[1:3], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D_MSAA unorm
            asm s_endpgm
            invent
            run
            print v4 != v5 && v5 != 0""")
        self.assertIn("= 1 in every lane", text)

    def test_a_wrong_small_integer_is_no_flushed_denormal(self):
        for opcode, operands, set_up in [
                ("image_load", "v1, v[2:5], s[8:15] dmask:1 unorm",
                 "image t size 4 format 32_uint\nset s[8:15] = tsharp(t)"),
                ("buffer_load_format_x", "v1, off, s[8:11], 0",
                 "buffer t 4\nset s[8:11] = vsharp(t, format=32_uint)")]:
            with self.subTest(opcode):
                self.write("t.ws", f"arch gfx700\nthreads 1\nasm {opcode} {operands}\n"
                           "asm s_waitcnt 0\nasm buffer_store_dword v1, off, s[0:3], 0\n"
                           f"asm s_endpgm\nbuffer out 4\nset s[0:3] = vsharp(out)\n{set_up}\n")
                self.wavestep("diverge", "--device", "interpreter", "t.ws", "--translator",
                              f"'{WAVESTEP}' adapter --plant result:{opcode}", status=1)
