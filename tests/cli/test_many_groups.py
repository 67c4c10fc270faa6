"""Comparing many groups with a device, which takes them in batches and reads back what it wrote."""
from support import CliTest

# v9 is 1 in lane 5 of one group, and else 0, so a fault that depends on it shows only there.
STORES = """
arch gfx1030
threads 128
groups 10 4
asm v_add_nc_u32 v2, 5, v0
asm s_barrier
asm global_store_dword v1, v2, s[20:21]
asm s_endpgm
buffer out 0x100000
buffer other 0x100000
set s[20:21] = &out
set s[22:23] = &other
set v1 = 4 * (128 * (10 * group.y + group.x) + thread.x)
set v9 = group.x == 9 && group.y == 2 && thread.x == 69
"""

SAMPLES = """
arch gfx1030
groups 40
asm image_sample_lz v[4:7], v[2:3], s[0:7], s[8:11] dmask:15 dim:SQ_RSRC_IMG_2D
asm v_mov_b32 v4, 0
asm s_endpgm
image first size 16 16 pattern 1
set s[0:7] = tsharp(first)
set s[8:11] = ssharp(xy_mag_filter=bilinear, xy_min_filter=bilinear)
set v2 = 0x3E000000 + 77777 * lane + 1111 * group.x
set v3 = 0x3E800000 + 33333 * lane
set v10 = 0x3E000000 + 77777 * lane + 1111 * group.x + 0x800000 * (group.x == 29)
set v11 = 0x3E800000 + 33333 * lane
"""


class ManyGroups(CliTest):
    def diverge(self, script, status, device="interpreter"):
        choice = ["--device", device] if device else []
        return self.wavestep("diverge", *choice, self.write("t.ws", script), status=status).text

    def test_every_group_stores_on_the_device(self):
        self.script(STORES + "run\nexpect out.u32[5119] == 132\n", "--gpu")

    def test_a_fault_in_one_lane_of_a_late_group_is_found(self):
        text = self.diverge(STORES + "mistranslate 0 v_add3_u32 v2, 5, v0, v9\n", 1)
        self.assertIn("step 234, group 9,2,0, wave 1, pc 0x0", text)
        self.assertIn("v2 differs in lane 5", text)
        self.assertIn("1 divergence in 320 steps", text)

    def test_a_store_to_a_page_that_the_guest_leaves_alone_is_found(self):
        text = self.diverge(STORES + "mistranslate 8 global_store_dword v1, v2, s[22:23]\n", 1)
        self.assertIn("64 dwords changed that the interpreter doesn't store to", text)

    def test_the_highest_lane_wins_where_neighbours_share_a_word(self):
        for stride in 0, 1, 3, 4:
            self.script(STORES + f"groups 1\nset v1 = 1 + {stride} * thread.x\nrun\n"
                        f"expect out.u8[{1 + stride * 127}] == 132\n", "--gpu", "--device",
                        "interpreter")

    def test_groups_that_read_what_earlier_ones_wrote_agree(self):
        self.script("""
            arch gfx1030
            groups 40
            asm global_load_dword v2, v1, s[20:21]
            asm s_waitcnt vmcnt(0)
            asm s_barrier
            asm v_add_nc_u32 v2, 3, v2
            asm global_store_dword v1, v2, s[20:21]
            asm s_endpgm
            buffer out 256
            set s[20:21] = &out
            set v1 = 4 * lane
            run
            expect out.u32[63] == 120
            """, "--gpu", "--device", "interpreter")

    def test_a_wrong_sample_is_found_among_tolerated_ones(self):
        self.assertIn("no divergence in 120 steps", self.diverge(SAMPLES, 0, device=None))
        text = self.diverge(SAMPLES + "mistranslate 0 image_sample_lz v[4:7], v[10:11], s[0:7], "
                            "s[8:11] dmask:15 dim:SQ_RSRC_IMG_2D\n", 1, device=None)
        self.assertIn("step 87, group 29,0,0", text)
        self.assertIn("1 divergence in 120 steps", text)
