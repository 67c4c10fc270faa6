"""`decompile`: what its GLSL looks like. tests/unit/decompile_test.c checks what it means."""
from support import ROOT, CliTest

CASES = ROOT / "tests/scripts/decompile.ws"

CUT_OUT = """
    arch gfx1030
    wave 64
    stage pixel
    asm s_mov_b64 s[18:19], exec
    asm s_wqm_b64 exec, exec
    asm s_buffer_load_dword s20, s[12:15], 12
    asm v_interp_p1_f32 v5, v0, attr0.x
    asm v_interp_p2_f32 v5, v1, attr0.x
    asm v_interp_p1_f32 v6, v0, attr0.y
    asm v_interp_p2_f32 v6, v1, attr0.y
    asm image_sample v[7:10], v[5:6], s[0:7], s[8:11] dmask:15 dim:SQ_RSRC_IMG_2D
    asm v_cmp_gt_f32 vcc, s20, v10
    asm s_andn2_b64 exec, s[18:19], vcc
    asm exp mrt0 v7, v8, v9, v10 done vm
    asm s_endpgm
    invent
"""


class Decompile(CliTest):
    def test_a_cut_out_is_one_sample_and_a_discard(self):
        self.wavestep("decompile", self.write("t.ws", CUT_OUT), "-o", "out.frag")
        glsl = (self.folder / "out.frag").read_text()
        self.assertEqual(glsl.count("texture(image0, "), 1)
        self.assertRegex(glsl, r"if \(constants\[3\] > texel1\.w\)\s+\{\s+discard;")
        self.assertNotIn("Bits", glsl)

    def test_only_a_mask_that_shows_needs_the_wave(self):
        def glsl(case):
            return self.wavestep("decompile", CASES, "--case", case).stdout

        self.assertNotIn("subgroup", glsl("lanes-leave-a-loop-apart"))
        self.assertRegex(glsl("a-scalar-shows-whether-any-lane-went-in"),
                         r"subgroupBallot.*// a mask of 64 lanes is used as a number")

    def test_what_glsl_lacks_gives_the_exact_form_and_says_why(self):
        script = self.write("t.ws", "arch gfx1030\nasm s_nop 0\nasm ds_add_u32 v0, v0 gds\n"
                                    "asm s_endpgm\n")
        self.assertRegex(self.wavestep("decompile", script).stdout,
                         r"\A// This is the exact form.*GDS.*\(at 0x4\)")

    def test_a_fetch_shader_is_no_loop(self):
        glsl = self.wavestep("decompile", ROOT / "samples/dumps/vs_0x00000000c0ffee04_0.bin").stdout
        self.assertIn("texelFetch(data0, gl_VertexIndex)", glsl)
        self.assertNotIn("for (", glsl)

    def test_an_unaligned_dword_keeps_the_exact_form(self):
        script = self.write("t.ws", "arch gfx1030\nasm global_store_dword v0, v0, s[0:1] offset:2\n"
                                    "asm s_endpgm\n")
        self.assertRegex(self.wavestep("decompile", script).stdout, r"\A// This is the exact form")

    def test_the_command_prints_the_same(self):
        self.assertIn("discard;", self.script(CUT_OUT, "-e", "decompile"))
