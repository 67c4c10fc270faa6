"""Which pixels a wave leaves alive, and what its colour targets get."""
from support import CliTest

ALPHA_TEST = """
    arch {arch}
    wave {wave}
    stage pixel
    threads 8
    asm exp mrt0 v2, v3, v4, v5
    asm v_cmp_le_f32 {vcc}, 0.5, v2
    asm s_mov_b{wave} {exec}, {vcc}
    asm exp null off, off, off, off done vm
    asm s_mov_b{wave} {exec}, 0
    asm s_endpgm
    set v2.f32 = {{0.0, 0.5, 1.0, 0.25, nan, 0.75, 0.49, 2.0}}
"""
PS4 = ALPHA_TEST.format(arch="gfx700", wave=64, vcc="vcc", exec="exec")
PS5 = ALPHA_TEST.format(arch="gfx1013", wave=32, vcc="vcc_lo", exec="exec_lo")


class Pixels(CliTest):
    def test_survivors_are_exec_at_the_start_and_then_at_the_valid_mask(self):
        for script in (PS4, PS5):
            self.script(script + """
                set exec = 0x7F
                step 3
                expect survivors == 0x7F
                run
                expect survivors == 0b100110
                expect mrt0.lanes == 0x7F""", "--gpu", "--device", "interpreter")

    def test_the_whole_module_is_held_to_the_survivors(self):
        def whole(script, masks, status):
            return self.wavestep("run", self.write("t.ws", script), "-e", "gpu whole", "--masks",
                                 masks, "--device", "interpreter", status=status).text

        for masks in ("wave", "subgroup", "bool"):
            self.assertIn("ends as the interpreter does", whole(PS4, masks, 0))
        # A mask that is made as a number has no bool, so that lowering loses every pixel.
        by_number = PS4.replace("v_cmp_le_f32 vcc, 0.5, v2", "s_add_u32 vcc_lo, 4, 2")
        self.assertIn("ends as the interpreter does", whole(by_number, "wave", 0))
        self.assertIn("survivors: cpu 0x6, gpu 0x0", whole(by_number, "bool", 1))

    def test_why_and_view_show_a_discard(self):
        text = self.script(PS4 + "run\nwhy survivors[3]\nview mrt0\ninfo vgprs")
        self.assertIn("false for it at step 1: pc 0x8: v_cmp_le_f32", text)
        self.assertIn("4 of 64 lanes, from 0 (black) to 2; 4 more are discarded", text)
        self.assertIn("survivors ·■■··■·■ ········", text)

    def test_a_lost_discard_diverges(self):
        self.write("t.ws", PS4 + "mistranslate 0x10 exp null off, off, off, off done")
        text = self.wavestep("diverge", "--device", "interpreter", "t.ws", status=1).text
        self.assertIn("survivors differs in lanes 0, 3-4, 6", text)

    def test_a_target_gets_its_formats_values(self):
        for script, name, values in [
                (PS4, "fp16_abgr", {"r": "1.0", "g": "-2.0", "b": "0.0", "a": "2.0"}),
                (PS4, "unorm16_abgr", {"r": "0.23437", "g": "0.75001", "b": "0.0", "a": "0.25"}),
                (PS4, "snorm16_abgr", {"r": "0.46876", "g": "-0.50001", "b": "0.0", "a": "0.5"}),
                (PS4, "uint16_abgr", {"r": "15360.0", "g": "49152.0", "b": "0.0", "a": "16384.0"}),
                (PS4, "sint16_abgr", {"r": "15360.0", "g": "-16384.0", "b": "0.0", "a": "16384.0"}),
                (PS4, "32_ar", {"r": "-2.00366", "a": "5.0"}),
                (PS5, "32_ar", {"r": "-2.00366", "a": "2.0"})]:
            with self.subTest(name):
                text = self.script(script + f"""
                    export-format 0 {name}
                    set v2 = 0xC0003C00
                    set v3 = 2.0
                    set v5 = 5.0
                    step
                    info vgprs""")
                rows = text.split(f"mrt0 gets, as {name}:\n")[1].split("survivors")[0]
                shown = {row.split()[0]: row for row in rows.strip().splitlines()}
                self.assertEqual(shown.keys(), values.keys())
                for channel, value in values.items():
                    self.assertIn(f" {value}", shown[channel])
