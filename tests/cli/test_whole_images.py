"""The whole module's filtered texels get the tolerance that `diverge` gives them."""
from support import CliTest


class WholeImages(CliTest):
    def test_a_magnified_difference_in_filtering_is_tolerated(self):
        text = self.script("""
            arch gfx1030
            wave 32
            asm image_sample_lz v4, v[0:1], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
            asm v_bfrev_b32 v5, v4
            asm s_endpgm
            image t size 4 pattern 1
            set s[0:7] = tsharp(t)
            set s[8:11] = ssharp(xy_mag_filter=bilinear, xy_min_filter=bilinear)
            set v0 = lane / 37.0
            set v1 = lane / 41.0
            """, "-e", "gpu whole vgprs")
        self.assertIn("ends as the interpreter does, within the tolerance", text)
