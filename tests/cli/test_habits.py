"""What someone who is used to gdb types, and expects."""
from support import ROOT
from test_debugger import LOOP, Debugging


class Spelling(Debugging):
    def test_gdbs_names_reach_the_same_commands(self):
        for theirs, ours in [
                ("info threads", "info waves"), ("i th", "info waves"), ("f", "bt"),
                ("info all-registers", "info registers"), ("thread 1", "wave 1"), ("ste", "step"),
                ("b back | dis 1 | i watchpoints", "b back | disable | i b"),
                ("disp s0 | info display", "display s0 | display"),
                ("set var $s0 = 4 | p s0", "set s0 = 4 | p s0"),
                ("s 2 | reverse-stepi", "s 2 | rs"), ("watch -l v1 | c", "watch v1 | c"),
                ("s | starti", "s | goto 0"), ("help thread", "help wave")]:
            self.assertEqual(self.debug(theirs), self.debug(ours), theirs)

    def test_instructions_and_registers(self):
        text = self.debug("x/2i $pc | display/i $pc | step | info registers pc v0 $scc")
        self.assertRegex(text, r"^pc 0x0 <loop>: s_call.*\npc 0x4 <back>: s_barrier\n1: pc 0x0 ")
        self.assertRegex(text, r"1: pc \w+ <twice>.*\npc = .*\nv0\n +0: +0 +1 (.*\n)+\$scc = 0")

    def test_what_gdb_has_and_this_lacks_names_the_nearest_thing(self):
        text = self.debug("jump loop | info locals | apropos WAITS at a barrier", status=2)
        self.assertRegex(text, r"no `jump`: `set pc = .*\n.*no `info locals`: ")
        self.assertRegex(text, "^  info waves +Lists")

    def test_what_save_writes_is_spelled_out(self):
        self.debug("wat out | b back | comm 2 {prin s0; cont} | cont | thread 1 | set var s9 = 7 | "
                   "save s.ws")
        self.wavestep("run", "s.ws", "-e", "expect s9 == 7", "-e", "expect out.u32[2] == 16")


class Running(Debugging):
    def test_run_starts_again_at_the_end(self):
        text = self.debug("run | break loop | run | expect pc == loop | save s.ws")
        self.assertIn("Breakpoint 1, step 0,", text)
        self.assertIn("Breakpoint 1, step 0,", self.wavestep("run", "s.ws").text)

    def test_counts_and_ranges(self):
        self.debug("break twice | continue 5 | expect s0 == 2 | expect v0[0] == 0 | "
                   "reverse-continue 3 | expect s0 == 0 | expect v0[0] == 32")
        text = self.debug("b loop | b back | b after | b last | d 3 | d 2-4 | echo left | i b")
        self.assertRegex(text, r"left\nBreakpoint 1 .*\n.*hits: 0\n$")

    def test_a_line_of_an_unrolled_loop_stops_on_every_trip(self):
        """Its eight trips have 128, 64, ... 1 lanes, so the first has two waves of 64."""
        script = ROOT / "tests/kernels/reduce.ws"
        for line, stops in [(15, 9), (11, 4)]:
            text = self.wavestep(script, stdin=f"break {line} if group.x == 0\n"
                                               "commands {continue}\nrun\n").text
            self.assertEqual(text.count("Breakpoint 1, step"), stops, text)

    def test_a_copy_of_a_line_is_found_where_the_first_has_no_column(self):
        trips = "".join(f".loc 1 1 3\ns_barrier\n.loc 1 2 {column}\nv_mov_b32 v1, 1\n"
                        for column in (0, 27))
        self.write("k.s", f'.file 1 "k.cl"\n{trips}s_endpgm\n')
        self.assertIn("(2 instructions)", self.script("arch gfx1030\nload k.s\nbreak k.cl:2"))

    def test_the_rest_of_a_script_passes_typed_breakpoints(self):
        text = self.debug("break back | resume | save s.ws | run")
        self.assertRegex(text, r"checks that held: 1\.\n.*\nBreakpoint 1, step 3,")
        self.assertIn("expect out", (self.folder / "s.ws").read_text())

    def test_reload_keeps_the_numbers_of_breakpoints(self):
        text = self.debug("tbreak loop | break back | break last | delete 2 | reload | i b")
        self.assertRegex(text, r"step 0\.\nBreakpoint 3 at .*<last>.*\n.*hits: 0\n$")

    def test_case_opens_another_of_the_scripts(self):
        self.debug("case second | expect s1 == 5",
                   f"case first\n{LOOP}case second\nset s1 = 5{LOOP}")

    def test_search_sees_patches(self):
        self.assertIn("s_sleep 1\n1 found", self.debug("patch back s_sleep 1 | search s_sleep"))

    def test_why_names_what_chose_a_shuffles_lane(self):
        text = self.debug("run | why v2[0]", """
            asm v_mov_b32 v1, 12
            asm ds_bpermute_b32 v2, v1, v0
            asm s_endpgm""")
        self.assertRegex(text, r"(?s)v0\[3\] = 3 .*v1\[0\] = 12  \(address\)  v_mov")
