"""Dumps opened as they are: invented state, the census, and a geometry shader's events."""
import re
import struct

from support import ROOT, CliTest

ENDPGM = 0xBF810000
SAMPLE = ROOT / "samples/fs_0x000000005eed1e57_0.bin"


def code(*words):
    return struct.pack(f"<{len(words)}I", *words)


def shader(arch, stage, assembly, commands):
    lines = [f"asm {line.strip()}" for line in assembly.strip().splitlines()]
    return "\n".join([f"arch {arch}", f"stage {stage}", *lines, *commands, ""])


class InventTest(CliTest):
    def invented(self, arch, stage, assembly, *commands):
        """Runs a shader on invented state, and returns that state as a script."""
        self.script(shader(arch, stage, assembly, commands or ["invent", "run"]),
                    "-e", "save saved.ws")
        self.wavestep("run", "saved.ws")
        return (self.folder / "saved.ws").read_text()

    def assert_varied(self, lanes):
        self.assertGreater(len(set(re.findall(r"[0-9A-F]{8}", lanes))), 10, lanes)

    def colours(self, *arguments):
        return self.wavestep("run", *arguments, "--allow", SAMPLE, "-e", "print mrt0.x").text

    def test_bare_dump_runs_and_is_saved_as_a_script(self):
        direct = self.colours(SAMPLE, "-e", "run", "-e", "save saved.ws")
        self.assert_varied(direct)
        self.assertNotIn("invent", (self.folder / "saved.ws").read_text().replace(str(SAMPLE), ""))
        self.assertIn(self.colours("saved.ws"), direct)

    def test_seed_decides_the_state(self):
        results = [self.colours(self.write("t.ws", f'load "{SAMPLE}"\ninvent {seed}\nrun\n'))
                   for seed in (1, 2, 1)]
        self.assertNotEqual(results[0], results[1])
        self.assertEqual(results[0], results[2])

    def test_tables_behind_tables_and_loop_counts(self):
        saved = self.invented("gfx700", "compute", """
            s_load_dwordx2 s[4:5], s[0:1], 2
            s_load_dwordx4 s[8:11], s[4:5], 4
            s_buffer_load_dwordx2 s[6:7], s[8:11], 1
            again: v_add_f32 v1, s7, v1
            s_add_u32 s60, s60, 1
            s_cmp_lt_u32 s60, s6
            s_cbranch_scc1 again
            s_endpgm""", "invent", "run", "expect s60 == s6",
                              "expect v1.f32 == s6 * s7.f32 ulp 4")
        self.assertRegex(saved, r"set constants\.u32\[1\] = [3-6]\n")
        self.assertRegex(saved, r"set constants\.f32\[2\] = \{[01]\.\d+,")
        self.assertRegex(saved, r"set table\d\.u32\[4\] = vsharp\(constants\)")

    def test_global_pointer_with_a_lane_offset(self):
        saved = self.invented("gfx1030", "compute", """
            v_lshlrev_b32 v0, 2, v0
            v_add_co_u32 v2, vcc, s0, v0
            v_add_co_ci_u32 v3, vcc, s1, 0, vcc
            global_load_dword v4, v[2:3], off
            v_mul_f32 v4, v4, v4
            global_store_dword v0, v4, s[2:3]
            s_endpgm""")
        self.assertIn("set s[0:1] = &data0", saved)
        self.assertIn("set s[2:3] = &data1", saved)

    def test_image_takes_its_shape_from_the_instruction(self):
        saved = self.invented("gfx1013", "pixel", """
            v_interp_p1_f32 v2, v0, attr3.x
            s_and_b32 s8, s8, s7
            image_sample_lz v[4:7], v[0:2], s[0:7], s[8:11] dmask:15 dim:SQ_RSRC_IMG_3D
            s_endpgm""")
        for line in ("# 3d 16x8x4", "s[0:7] = tsharp(image0)", "s[8:11] = ssharp(", "attr3.x"):
            self.assertIn(line, saved)

    def test_what_the_user_set_stays(self):
        self.invented("gfx700", "compute", """
            v_mul_f32 v1, s0, 1.0
            v_mul_f32 v2, s1, 1.0
            s_endpgm""", "set s0 = 0", "invent", "run", "expect v1 == 0",
                      "expect v2.f32 == 0.8 abs 0.75")

    def test_fetch_shader_is_followed_or_replaced(self):
        call, export = 0xBE802100, (0xF80008CF, 0x04040404)  # exp pos0 v4, v4, v4, v4
        name = self.write("vs_0x12_0.bin", code(call, *export, ENDPGM))
        commands = ("-e", "run", "-e", "print pos0.x", "-e", "save saved.ws")
        self.assert_varied(self.wavestep("run", name, *commands).text)
        self.assertIn("set s[0:1] = &missing_code", (self.folder / "saved.ws").read_text())

        load_table, load_vertex = 0xC0840300, (0xE00C2000, 0x80020400)
        self.write("vs_0x12.fetch.bin", code(load_table, *load_vertex, 0xBE802000))
        self.assert_varied(self.wavestep("run", name, *commands).text)
        self.assertIn("stride=16", (self.folder / "saved.ws").read_text())


class CensusTest(CliTest):
    def test_counts_and_names_what_cannot_be_run(self):
        nop, refused = 0xBF800000, (0xF0000131, 0x00000000)
        self.write("dumps/cs_0x1_0.bin", code(nop, nop, ENDPGM, 0, 0xFFFFFFFF))
        self.write("dumps/more/cs_0x2_0.bin", code(nop, *refused, ENDPGM))
        self.write("dumps/cs_0x1_0.spv", code(0x07230203))
        text = self.wavestep("census", "--arch", "ps5", "dumps").text
        self.assertRegex(text, r"3 +2 +s_nop\n +2 +2 +s_endpgm\n\n")
        self.assertIn("image_msaa_load, first at 0x4 in dumps/more/cs_0x2_0.bin", text)
        self.assertIn("1 can be run, 1 can't, 0 unreadable", text)

    def test_unreadable_files_and_empty_folders(self):
        self.write("dumps/notes.txt", "none")
        self.assertIn("name a folder of dumps", self.wavestep("census", "dumps", status=2).text)
        self.write("dumps/code.bin", code(ENDPGM))
        self.assertRegex(self.wavestep("census", "dumps", status=2).text, "code.bin: .*--arch")


class StageTest(CliTest):
    def test_emits_and_cuts_are_recorded(self):
        text = self.wavestep("run", ROOT / "tests/scripts/stages/geometry.ws", "--case",
                             "geometry-reads-that-ring-and-emits", "-e", "info events").text
        self.assertRegex(text, r"(?s)GS_OP_EMIT,.*GS_OP_EMIT_CUT.*MSG_GS_DONE")

    def test_bad_set_up_is_explained(self):
        for commands, message in [
                ("stage pixel\ntriangle {0, 0} {1, 1} {2, 2}", "in a line"),
                ("stage pixel\ntriangle {0, 0} {1} {2, 2}", "two to four numbers"),
                ("stage pixel\ntriangle {0, 0, 0, 0} {1, 0} {2, 2}", "w must be more than 0"),
                ("triangle {0, 0} {1, 0} {2, 2}", "add `stage pixel`"),
                ("tile 1 0", "must be even"),
                ("stage merged", "gfx700 has no merged stage"),
                ("stage geometry\nprimitive 7", "from 1 to 6 vertices"),
                ("arg u32 1", "bare code")]:
            with self.subTest(commands):
                script = f"arch ps4\nwords {ENDPGM}\n{commands}\nrun\n"
                self.assertIn(message, self.script(script, status=2))
