"""Scripts that the first release wrote, by `save`, `shrink` and `audit`, still serve as they did.

They are never edited. tests/run also runs their folder, which checks their `expect` lines.
"""
from support import ROOT, WAVESTEP, CliTest

FOLDER = ROOT / "tests/data/first-release"


class StoredScripts(CliTest):
    def test_a_saved_session_stops_and_shows_what_it_did(self):
        text = self.wavestep(FOLDER / "saved-session.ws", stdin="resume\n").text
        self.assertRegex(text, r"Breakpoint 1, step 9, pc 0x2c.*\n1: v2.f32\[1\] = 3.0078163\n")
        self.assertIn("`set` at step 3", text)
        self.assertIn("checks that held: 1.", text)

    def test_a_shrunk_script_shows_its_divergence(self):
        text = self.wavestep("diverge", FOLDER / "shrunk.ws", "--device", "interpreter",
                             status=1).text
        self.assertIn("pc 0x0: v_mul_f32_e32 v3, v2, v2\n  v3 differs in lane 0", text)

    def test_an_audits_script_fails_until_the_translator_is_mended(self):
        for plant, status in ((" --plant result:v_bfm_b32", 1), ("", 0)):
            self.wavestep("run", FOLDER / "audited.ws", "--translator",
                          f"'{WAVESTEP}' adapter{plant}", status=status)
