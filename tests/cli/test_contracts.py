"""Corners of Vulkan, of code objects and of the GPU side that ordinary programs seldom reach."""
import subprocess

from support import CliTest


class Contracts(CliTest):
    def test_relocations_without_addends_are_applied(self):
        source = self.write("pal.s", """
            s_getpc_b64 s[0:1]
            s_add_u32 s0, s0, pointer@rel32@lo+4
            s_addc_u32 s1, s1, pointer@rel32@hi+12
            s_load_dwordx2 s[0:1], s[0:1], 0
            s_waitcnt 0
            s_load_dword s2, s[0:1], 0
            s_endpgm
            .section .rodata
            table: .long 1, 0x1234
            pointer: .quad table + 4
            """)
        subprocess.run(["llvm-mc", "-triple=amdgcn--amdpal", "-mcpu=gfx1030", "-filetype=obj",
                        "-o", "pal.o", source], cwd=self.folder, check=True)
        self.script("load pal.o\nrun\nexpect s2 == 0x1234\n")

    def test_a_lane_is_read_into_m0_whatever_llvm_says(self):
        for arch in ("ps4", "ps5"):
            self.script(f"""
                arch {arch}
                asm v_readlane_b32 m0, v0, 5
                asm s_mov_b32 s0, m0
                asm v_readfirstlane_b32 m0, v0
                asm s_endpgm
                run
                expect s0 == 5
                expect m0 == 0
                """)

    def test_the_largest_group_runs_as_a_whole_module(self):
        self.script("""
            arch gfx1030
            wave 32
            threads 1024
            asm v_readfirstlane_b32 s0, v0
            asm v_mov_b32 v1, s0
            asm s_endpgm
            gpu whole vgprs
            """)

    def test_a_packed_format_takes_a_custom_border_colour(self):
        self.script("""
            arch gfx1030
            asm image_gather4_lz v[4:7], v[0:1], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
            asm s_endpgm
            image t size 4 format 5_6_5_unorm pattern 1
            buffer border_colours 16
            set border_colours.f32[0] = 0.3
            set s[0:7] = tsharp(t)
            set s[8:11] = {0x36, 0xF00000, 0, 0xC0000000}
            set v0 = 5.0
            run
            expect v4[0] == 0.3
            """, "--gpu", "--float", "host")

    def test_host_floats_allow_only_vulkans_error(self):
        for right, wrong, status in [("v_rcp_f32 v1, 4.0", 0x3E800003, 0),
                                     ("v_rcp_f32 v1, 4.0", 0x3E800004, 1),
                                     ("v_exp_f32 v1, 0xC3480000", 0x30000000, 1),  # of -200
                                     ("v_rcp_f32 v1, 0x7F800000", 0x30000000, 1)]:
            with self.subTest(right, wrong=wrong):
                self.script(f"""
                    arch gfx1030
                    asm {right}
                    asm s_endpgm
                    mistranslate 0 v_mov_b32 v1, {wrong}
                    run
                    """, "--gpu", "--float", "host", status=status)

    def test_a_repeated_comparison_notices_each_change(self):
        text = self.script("""
            arch gfx1030
            asm v_mov_b32 v1, 1
            asm v_mov_b32 v2, v1
            asm s_endpgm
            gpu 1
            diverge
            diverge
            mistranslate 4 v_mov_b32 v2, 1
            diverge
            set v1 = 5
            diverge
            """, status=None)
        self.assertRegex(text, r"(?s)(no divergence in 3 steps.*){3}1 divergence in 3 steps")
