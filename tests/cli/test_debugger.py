"""Moving, stopping, looking and changing, through the line debugger."""
import signal
import subprocess

from support import WAVESTEP, CliTest

# Each of two waves calls `twice` three times, meeting the other at a barrier after each call.
LOOP = """
    wave 32
    threads 64
    groups 2
    asm loop: s_call_b64 s[30:31], twice
    asm back: s_barrier
    asm s_add_u32 s0, s0, 1
    asm s_cmp_lt_u32 s0, 3
    asm s_cbranch_scc1 loop
    asm after: v_cmpx_gt_u32 4, v0
    asm v_lshlrev_b32 v2, 2, v0
    asm store: buffer_store_dword v1, v2, s[8:11], 0 offen
    asm last: s_endpgm
    asm twice: v_add_nc_u32 v1, v1, v1
    asm s_setpc_b64 s[30:31]
    buffer out 16
    set s[8:11] = vsharp(out)
    set v1 = thread.x + group.x
    run
    expect out.u32[0] == {8, 16, 24, 32}
"""


class Debugging(CliTest):
    def debug(self, commands, script=LOOP, status=0):
        """Commands are separated by " | ". A failed `expect` among them fails the test."""
        return self.wavestep(self.write("t.ws", script), stdin=commands.replace(" | ", "\n"),
                             status=status).text


class Moving(Debugging):
    def test_calls(self):
        text = self.debug("step | expect pc == twice | bt | finish | expect pc == back | "
                          "reverse-next | expect pc == loop | next | expect v1[3] == 6 | "
                          "rs | expect pc == twice + 4 | reverse-finish | expect pc == loop")
        self.assertRegex(text, r"#0 .*<twice>.*\n#1 .*<loop>: s_call_b64")

    def test_a_step_over_a_barrier_lets_the_other_wave_catch_up(self):
        self.debug("until back | wave 1 | expect pc == loop | wave 0 | step | "
                   "expect pc == back + 4 | expect v0[0] == 0 | wave 1 | expect v1[0] == 64")

    def test_until_leaves_a_loop(self):
        self.debug("until s_cbranch_scc1 | until | expect pc == after | expect s0 == 3 | "
                   "reverse-until twice | expect s0 == 2")

    def test_groups_and_steps(self):
        text = self.debug("group 1 | expect v1[0] == 1 | goto -1 | expect pc == last | goto end | "
                          "expect v1[1] == 8 | group 0 | expect out.u32[1] == 0")
        self.assertIn("step 50, group 1, wave 0, pc 0x0", text)
        self.assertIn("ended, after 100 steps", text)

    def test_source_lines(self):
        self.write("k.cl", """
            kernel void k(volatile global int *p) {
                p[0] = 1; // the same constant each time, so that no line's code can be hoisted
                p[1] = 1;
                p[2] = 1;
            }""")
        self.debug("break k.cl:3 | run | expect p.u32[0] == {1, 0} | delete | step-line | "
                   "expect p.u32[0] == {1, 1, 0} | reverse-step-line | expect p.u32[1] == 0",
                   "arch gfx1030\nload k.cl\nbuffer p 12\narg &p\n")


class Stopping(Debugging):
    def test_conditions_on_lanes(self):
        self.debug("b twice if v1 == 252 | c | expect s0 == 2 | expect v0[0] == 32 | restart | "
                   "condition 1 all v1 >= 64 | c | expect s0 == 1 | expect v0[0] == 32 | "
                   "condition 1 lane 0 v1 == 1 && group.x | c | expect v1[5] == 6")

    def test_hit_counts_and_going_back(self):
        text = self.debug("break v_add* | ignore 1 4 | c | expect s0 == 2 | rc | expect s0 == 1 | "
                          "disable | tbreak store | c | expect pc == store | info b")
        self.assertIn("disabled, hits: 5", text)
        self.assertEqual(text.count("Breakpoint 2 at"), 1)

    def test_run_stops_at_the_first_instruction(self):
        self.assertIn("Breakpoint 1, step 0,", self.debug("break *0 | run"))

    def test_attached_commands(self):
        text = self.debug("break back if wave == 1 | commands | print/d v1[0] | continue | end | "
                          "run")
        self.assertEqual([line[8:] for line in text.splitlines() if line.startswith("v1[0] = ")],
                         ["64", "128", "256", "66", "132", "264"])

    def test_watchpoints(self):
        text = self.debug("watch out.u32[0] | c | expect pc == last | rc | expect pc == store | "
                          "delete | restart | watch v1[0] | c | expect v0[0] == 32")
        self.assertIn("out.u32[0] was 0, is 8", text)
        self.assertIn("v1[0] was 0x00000020, is 0x00000040", text)

    def test_two_watchpoints_that_one_instruction_sets_off(self):
        self.debug("watch out.u32[1] if 0 | watch out.u32[2] | c | expect out.u32[2] == 16 | "
                   "expect pc == last")

    def test_exec(self):
        self.debug("catch lane-off 4 | c | expect exec_lo == 15 | delete | catch empty | c | "
                   "expect v0[0] == 32 | delete | catch exec | rc | expect pc == after")

    def test_a_nan_is_caught_where_it_is_made(self):
        self.debug("catch nan | c | expect pc == 12 | catch inf | rc | rc | expect pc == 4", """
            asm v_add_f32 v4, v3, v3
            asm v_rcp_f32 v1, v2
            asm v_sub_f32 v1, v1, v1
            asm s_endpgm
            set v3.f32 = nan
            set v2.f32 = lane""")


class Looking(Debugging):
    def test_print_and_display(self):
        text = self.debug("p 1.5 * 3 | p/t (u8)5 == 5 | p s10 | p s[9:11] | p/x v1[17] | p v9 | "
                          "p v1 * 2 | p v[0:2] | lane 3 | display v1 | next | undisplay | next")
        for line in ("1.5 * 3 = 4.5", "s10 = 0x00000010 (16)", "v1[17] = 0x00000011",
                     "v9 = 0x00000000 (0) in every lane", "v1 * 2 = {0, 2, 4,", "\nv1 = {0, 1,"):
            self.assertIn(line, text)
        self.assertEqual(text.count("1: v1 in lane 3 = 0x00000006"), 1)

    def test_memory(self):
        text = self.debug("run | x/2u32 out.u32[2] | x/2xb &out + 4 | p out.u32[1]@2 | locate 24 | "
                          "search s_cmp.*3")
        self.assertRegex(text, r"out.u32\[2\] +24 +32\nout.u8\[4\] +0x10 +0x00\n")
        self.assertRegex(text, r"= \{16, 24\}\nout.u32\[2\] *\n1 found\npc 0xc.*s_cmp_lt_u32")


class Changing(Debugging):
    def test_a_change_happens_at_its_step(self):
        self.debug("next | set v1 = 1 | goto start | expect v1[2] == 2 | until store | "
                   "expect v1 == 4 | restart | until store | expect v1[2] == 16")

    def test_patch(self):
        self.debug("next | patch twice v_mov_b32 v1, 9 | run | expect out.u32[0] == 9 | goto 3 | "
                   "expect v1[2] == 4")
        self.assertIn("takes 8 bytes", self.debug("patch 4 s_mov_b32 s0, 1000", status=2))

    def test_reload_keeps_breakpoints_and_survives_a_bad_edit(self):
        program = self.folder / self.write("p.s", "s_nop 0\nhere: s_endpgm\n")
        with subprocess.Popen([WAVESTEP, "--arch", "ps4", "p.s"], cwd=self.folder, env=self.env,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                              stderr=subprocess.STDOUT, bufsize=1) as process:
            def ask(commands):
                process.stdin.write(commands + "\necho done\n")
                return "".join(iter(process.stdout.readline, "done\n"))

            ask("set s5 = 3\nbreak here")
            program.write_text("s_oops\n")
            self.assertRegex(ask("reload\nrun"), r"(?s)p\.s:1:.*Breakpoint 1, step 1,")
            program.write_text("s_nop 0\ns_nop 0\nhere: s_endpgm\n")
            self.assertRegex(ask("reload\nrun\np/d s5"), r"(?s)Breakpoint 1, step 2,.*s5 = 3")


class Sessions(Debugging):
    def test_save_repeats_the_session_from_another_folder(self):
        self.write("code/p.hex", "0x80000100 0x80000100 0xBF810000  // s0 += s1, twice")
        (self.folder / "saved").mkdir()
        self.wavestep("--arch", "ps4", "code/p.hex", status=2,
                      stdin="set s1 = 1\nstep\noops\nset s1 = 10\nc\nsave saved/s.ws\n")
        self.assertIn("code/p.hex is outside", self.wavestep("run", "saved", status=2).text)
        self.wavestep("run", "saved", "--allow", "code", "-e", "expect s0 == 11")

    def test_the_start_up_file_is_trusted_and_only_for_the_debugger(self):
        self.write("config/wavestep/init.ws", "echo hello\ndump out made\n")
        self.assertNotIn("hello", self.script(LOOP))
        self.assertIn("hello", self.debug(""))
        self.assertTrue((self.folder / "config/wavestep/made").exists())

    def test_the_prompt_survives_mistakes(self):
        text = self.debug("stpe | set s0 = 1 << 40 | set v0 = {1 | ,2} | p v0[1] | set v0 = lane | "
                          "quit | echo unreached", status=2)
        self.assertRegex(text, r"(?s)v0\[1\] = 0x00000002.*stdin:1: .*'step'.*stdin:2: .*32 bits")
        self.assertNotIn("unreached", text)

    def test_a_script_with_the_screens_commands_runs_and_reloads_without_one(self):
        self.assertIn("Reloaded", self.debug("reload", "layout masks\nwords 0xBF810000\n"))

    def test_resume_runs_the_scripts_checks(self):
        self.assertIn("checks that held: 1", self.debug("step | resume"))

    def test_ctrl_c_stops_a_run_and_not_the_debugger(self):
        self.write("t.ws", "words 0xBF82FFFF\n")
        with subprocess.Popen([WAVESTEP, "t.ws"], cwd=self.folder, env=self.env, text=True,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT) as process:
            process.stdin.write("echo ready\nrun\necho alive\n")
            process.stdin.close()
            process.stdout.readline()
            for _ in range(100):
                process.send_signal(signal.SIGINT)
                try:
                    process.wait(0.1)
                    break
                except subprocess.TimeoutExpired:
                    continue
            process.kill()
            self.assertEqual(process.stdout.read(), "stdin:2: interrupted\nalive\n")
