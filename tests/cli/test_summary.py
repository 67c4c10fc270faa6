"""`summary`: a shader on one page."""
import json

from support import ROOT, CliTest

NESTED = """
    arch gfx1030
    stage pixel
    asm s_load_dwordx2 s[4:5], s[0:1], 8
    asm s_load_dwordx8 s[8:15], s[4:5], 0
    asm s_load_dwordx4 s[16:19], s[4:5], 32
    asm s_load_dwordx4 s[20:23], s[0:1], 16
    asm s_buffer_load_dword s24, s[20:23], 12
    asm v_interp_p1_f32 v2, v0, attr1.y
    asm v_interp_p2_f32 v2, v1, attr1.y
    asm image_sample_lz v[4:7], [v2, v2], s[8:15], s[16:19] dmask:15 dim:SQ_RSRC_IMG_2D
    asm v_mul_f32 v4, s24, v4
    asm exp mrt0 v4, v5, off, off done vm
    asm s_endpgm
    invent
"""


class Summary(CliTest):
    def test_resources_are_a_tree(self):
        text = self.wavestep("summary", "--format", "json", self.write("t.ws", NESTED)).stdout
        summary = json.loads(text)

        def tree(rows):
            return [(row["where"], row["name"], tree(row["children"])) for row in rows]

        self.assertEqual(tree(summary["resources"]), [("s[0:1]", "table0", [
            ("[2:3]", "table1", [("[0:7]", "image0", []), ("[8:11]", "sampler0", [])]),
            ("[4:7]", "constants", [])])])
        self.assertIn("[3] float", summary["resources"][0]["children"][1]["what"])
        self.assertEqual(summary["inputs"][0]["name"], "attr1.y")
        self.assertEqual([row["name"] for row in summary["outputs"]], ["mrt0.xy"])

    def test_memory_has_the_same_names(self):
        text = self.script(NESTED, "-e", "info memory")
        for name in ("table0", "table1", "image0", "constants"):
            self.assertRegex(text, rf"\b{name}\b")

    def test_many_paths_fit_the_page(self):
        paths = "".join(f"asm s_cmp_eq_u32 s0, {n}\nasm s_cbranch_scc1 1\nasm s_mov_b32 s1, {n}\n"
                        for n in range(80))
        script = self.write("t.ws", f"arch gfx1030\n{paths}asm s_endpgm\n")
        lines = self.wavestep("summary", script).stdout.splitlines()
        self.assertEqual(len(lines), 60)
        self.assertIn("more lines", lines[-1])

    def test_a_dump_is_described_once(self):
        text = self.wavestep("summary", ROOT / "samples/fs_0x000000005eed1e57_0.bin").text
        self.assertEqual(text.count("pixel shader"), 1)

    def test_a_patch_in_the_set_up_is_described(self):
        self.write("p.bin", bytes.fromhex("ff0380be e8030000 000081bf"))  # s_mov_b32 s0, 1000
        text = self.script("arch gfx1030\nload p.bin\nsummary\npatch 0 s_nop 0\nsummary")
        self.assertRegex(text, r"(?s)2\sinstructions.*3\sinstructions")
