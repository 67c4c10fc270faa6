"""An option is acted on or refused, and nothing passes that wasn't looked at."""
from support import WAVESTEP, CliTest

ADD = """
arch gfx1030
wave 32
asm v_mov_b32 v1, 1
asm v_add_nc_u32 v2, 5, v0
asm s_endpgm
"""
FAULT = "mistranslate 4 v_add_nc_u32 v2, 6, v0\n"
RACE = "buffer b 4\nset s[0:1] = &b\nasm s_load_dword s2, s[0:1], 0\nasm s_mov_b32 s3, s2\n" + ADD
MOVES = ("", "continue", "step 2", "goto 2\nreverse-step 2", "finish\nrestart", "until *8",
         "break *8\ncommands\ncontinue\nend\ncontinue")
WRONG = f"{WAVESTEP} adapter --plant result:v_add_nc_u32"


def cases(set_up, endings):
    return "".join(f"case c{number}\n{set_up}{ending}\n" for number, ending in enumerate(endings))


class Moves(CliTest):
    def test_gpu_follows_every_move(self):
        self.script(cases(ADD, MOVES), "--gpu")
        self.assertIn(f"0 passed, {len(MOVES)} failed",
                      self.script(cases(ADD + FAULT, MOVES), "--gpu", status=1))

    def test_check_follows_every_move(self):
        moves = [move.replace("*8", "*16") for move in MOVES]
        self.script(cases(ADD, MOVES), "--check")
        self.assertIn(f"0 passed, {len(MOVES)} failed",
                      self.script(cases(RACE.replace("arch gfx1030\nwave 32\n", ""), moves),
                                  "--check", status=1))

    def test_a_divergence_is_reported_once_at_the_move_that_made_it(self):
        text = self.script(ADD + FAULT + "step\nprint s0\nstep\nprint s0\nstep", "--gpu", status=1)
        self.assertEqual(text.count("the device diverges"), 1)
        self.assertIn("t.ws:9: the device diverges", text)

    def test_what_the_prompt_finds_is_in_the_exit_status(self):
        script = self.write("t.ws", ADD + FAULT)
        for command in ("diverge", "gpu 2"):
            self.wavestep(script, stdin=command, status=1)
        self.wavestep(script, stdin="gpu 1")


class Options(CliTest):
    def test_a_translator_is_used_whatever_the_script_says(self):
        self.script(ADD + "translator off\nrun", "--translator", WRONG, status=1)
        for command in ("gpu whole", "record t.wtrace gpu"):
            text = self.script(ADD, "-e", f"translator {WRONG}", "-e", command, status=4)
            self.assertIn("only wavestep's own", text)

    def test_an_option_with_no_effect_is_refused(self):
        script = self.write("t.ws", ADD + "run")
        for arguments, words in {
            "run --float host": "add --gpu", "run --seed 1": "without --sample",
            "run --list --format json": "doesn't go with", "run --kernel k": "--kernel picks",
            "run --filter a --filter b": "only once",
            "run --translator-timeout 1": "without --translator",
            "record --masks bool -o t.wtrace": "without --gpu",
            "diverge --against own --translator x": "one other side",
            "diverge --float host --translator x": "only wavestep's own",
        }.items():
            with self.subTest(arguments):
                self.assertIn(words, self.wavestep(*arguments.split(), script, status=2).text)
        self.assertIn("--wave is set aside", self.script(ADD, "--wave", 64))


class Scripts(CliTest):
    def test_what_is_never_closed_is_an_error(self):
        text = self.script(cases(ADD, ("say {Two\nexpect v1 == {9}",
                                       "break *4\ncommands\nprint s0\nexpect v1 == {9}",
                                       "break *4\ncommands\nrun\nbreak *8\ncommands\nend")),
                           status=2)
        self.assertEqual(text.count("never closed"), 3)

    def test_a_failed_expect_fails_every_subcommand(self):
        script = self.write("t.ws", ADD + "expect s0 == 1\nrun")
        for arguments in ("diverge", "record -o t.wtrace", "translate -o t.spv", "disasm"):
            self.assertIn("expect failed", self.wavestep(*arguments.split(), script, status=1).text)

    def test_cases_are_not_left_out_in_silence(self):
        script = self.write("t.ws", f"case a\n{ADD}case a\n{ADD}")
        for arguments in ("disasm", "translate -o t.spv", ""):
            self.assertIn("only the first", self.wavestep(*arguments.split(), script).stderr)
            self.assertIn("rename one",
                          self.wavestep(*arguments.split(), "--case", "a", script, status=2).text)
        self.assertIn("rename one", self.wavestep("diverge", "--case", "a", script, status=2).text)

    def test_a_step_before_a_patch_shows_what_ran(self):
        for command in ("why v2[1]", "exec-history"):
            text = self.script(ADD + f"step 2\npatch 4 v_mov_b32 v2, 7\n{command}")
            self.assertIn("v_add_nc_u32", text)
            self.assertNotIn("v2, 7", text)
