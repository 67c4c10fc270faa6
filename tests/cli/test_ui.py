"""The screen's panes and keys, in a real terminal."""

import re

from screen import TOUR, ScreenTest
from support import ROOT

# Two groups of two waves, with a call, a barrier, an event and a buffer descriptor.
GROUPS = """
arch gfx1030
wave 32
groups 2
threads 64
asm s_call_b64 s[4:5], twice
asm s_barrier
asm s_sendmsg 1
asm v_mul_u32_u24 v2, v0, v0
asm s_endpgm
asm twice:
asm v_add_nc_u32 v1, v0, v0
asm s_nop 0
asm s_setpc_b64 s[4:5]
"""

KERNEL = """\
kernel void square(global int *out) {
    int id = __builtin_amdgcn_workitem_id_x();
    int product = id * id * id;
    out[id] = product ^ 7;
}
"""


class Moving(ScreenTest):
    def test_first_screen_and_steps(self):
        self.open(TOUR)
        self.see("gfx1030 wave32  step 0", r"^EXEC (■{8} ){4}32/32", r"^VCC  (·{8} ){4}SCC 0",
                 "▶0x00 .*v_cvt_f32_u32", r"\[Code\]", "GLSL", "SPIR-V", "VGPRs", "SGPRs",
                 "Welcome", "s step  S back .*g gpu  d diverge")
        self.press("s")
        self.see("step 1", "▶0x04", r"v1\* += 1.0×lane\*", "wrote v1 in all 32 lanes")
        self.press("s")
        self.see(r"^VCC  ■{8} ■{4}·{4}", "set 12 of the 32 lanes")
        self.press("s")
        self.see(r"^EXEC ■{8} ■{4}·{4} ·{8} ·{8} 12/32", r"s4 +■{8} ■{8} 32\*",
                 "if: 12 of 32 lanes go in; the other 20 wait in s4 for the else")
        self.press("S")
        self.see("step 2", "32/32")
        self.press("e")
        self.see(r"step 14 \(end\)")
        self.press("r")
        self.see("step 0 of 14")
        self.send("t8\n")
        self.see("step 8 ", "else: 20 lanes take this side")

    def test_calls_waves_groups_and_lanes(self):
        self.open(self.write("groups.ws", GROUPS))
        for key, where in [("n", "step 4 .*\n(.*\n)*.*▶0x04"), ("N", "step 0 "), ("s", "step 1 "),
                           ("f", "step 4 "), ("S", "step 3 "), ("F", "step 0 "), (">", "wave 1"),
                           ("<", "wave 0"), ("}", "group 1"), ("{", "group 0"), (".", "lane 0"),
                           (",", "lane 31")]:
            self.press(key)
            self.see(where)
        self.type("goto 5")
        self.press("9")
        self.see(r"\[Waves\]", "wave 0 +at barrier", "▶wave 1 +its turn")
        self.press("Up", "Enter")
        self.see("▶wave 0")
        self.press("e", "E")
        self.see(r"\[Events\].*\n.*message")
        self.press("T")
        self.see(r"\[Timeline\]", "━+◆", "dispatch starts")
        self.press("Home", "Enter")
        self.see("step 0 of")

    def test_source_lines(self):
        self.write("square.cl", KERNEL)
        self.open(self.write("square.ws", "arch gfx1030\nload square.cl\nbuffer out 256\narg &out"))
        self.press("7")
        self.see(r"\[Source\] square.cl")
        self.send("/id * id\n")
        self.press("u")
        self.see("▶  3 +int product", r"▶0x\w+ .*v_mul")
        self.press("l")
        self.see("▶  4 ", "Code square, square.cl:4")
        self.press("L")
        self.see("▶  3 ")


class Stopping(ScreenTest):
    def test_breakpoints(self):
        self.open(TOUR)
        self.press("j", "j", "b")
        self.see("^● 0x08")
        self.press("c")
        self.see("^●▶0x08", "step 2")
        self.press("e", "C")
        self.see("step 2 of")
        self.press("b")
        self.see("^ ▶0x08")
        self.press("Down", "Down", "B")
        self.send("v0 == 3\n")
        self.press("!")
        self.see("^◆ 0x10", r"\[Breakpoints\](.*\n)+.*v0 == 3")
        self.press("1", "Up", "u")
        self.see("step 3 ")
        self.press("Home", "U")
        self.see("step 0 ")

    def test_watch_and_catch(self):
        self.open(TOUR)
        self.press("w")
        self.see("^:watch v1$")
        self.press("Enter", "c")
        self.see("step 1 ")
        self.send("xexec\n")
        self.press("c")
        self.see("step 3 ")

    def test_a_stop_leaves_the_focus_on_the_code_and_shows_the_displays(self):
        self.open(TOUR, "-e", "display v0", "-e", "display s4", "-e", "watch v1[3]")
        self.press("c")
        self.see(r"\[Code\]", "^Watchpoint 1")
        self.press("s")
        self.see(r"│1: v0 = {0, 1, .*…\n.*│2: s4 = ")
        self.send("jbc")
        self.see(r"\[Code\]", "^Breakpoint 2.*\n1: v0 = .*\n.*\n2: s4 = 0xFFFFFFFF")

    def test_set_patch_and_reload(self):
        script = "arch gfx1030\nwave 32\nasm v_mov_b32 v1, {}\nasm v_mov_b32 v2, v1\nasm s_endpgm\n"
        self.open(self.write("edit.ws", script.format(5)))
        self.send("s=41\n")
        self.see(r"v2\* +all 41")
        self.send("Pv_add_nc_u32 v2, 1, v1\n")
        self.see("▶0x04 +v_add_nc_u32.* patched", r"v1 \+ 1u|1u \+ v1")
        self.write("edit.ws", script.format(9))
        self.press("R")
        self.see("v_mov_b32 v1, 9")

    def test_the_rest_of_a_script(self):
        self.open(self.write("wrong.ws", "arch gfx1030\nwords 0xBF810000\nrun\nexpect s0 == 7"))
        self.see("a runs the rest")
        self.press("a")
        self.see("wrong.ws:4: .*s0")


class Looking(ScreenTest):
    def test_formats_lanes_and_displays(self):
        self.open(TOUR, "-e", "step 7")
        self.press("2")
        self.send("/v2\n")
        self.see(r"\[VGPRs\]", r"v2\* +0.0\* +0.00048834\*")
        self.press("Enter")
        self.see(r"0: +0.0\* +0.00048834085\*")
        self.press("Enter", "v")
        self.see(r"v2.hex\* *00000000\* +3a000400\*")
        self.press("Left")
        self.see("▶31·", "00000000·")
        self.press("Right")
        self.see("▶0 ")
        for name, shown in [("signed", "973079552"), ("f16", "0.0,0.0"), ("bits", "00000000_0")]:
            self.type(f"format v2 {name}")
            self.see(rf"v2\.{name}.*{shown}")
        self.press("p", "Enter")
        self.see("^:print v2")
        self.type("display s4")
        self.press("s")
        self.see("Displays.*\n.*s4.*0x00000FFF")
        self.press("@")
        self.see(r"\[Displays\]")
        self.press("3", "D")
        self.see(r"\[SGPRs\]", r"^:display \w+")

    def test_translations_follow_the_selection(self):
        self.open(TOUR, size=(120, 40))
        self.send("/v_lshl\n")
        self.press("5")
        self.see(r"\[GLSL\] of 0x34", r"m v3 = exec_bit \?")
        self.press("4")
        self.see(r"\[SPIR-V\] of 0x34", r"│  .*OpShiftLeftLogical", r"│m .*OpSelect")
        self.press("%", "z")
        self.see(r"\[GLSL module\]", "›0x34 +m +v3 =")
        self.send("/v1 = exec\n")
        self.press("z", "$")
        self.see(r"\[SPIR-V module\]", "›0x00")
        self.press("1")
        self.send("/v_fma\n")
        self.press("]")
        self.see("›0x1c")
        self.press("[", "|")
        self.see(r"\[Lowerings\] of 0x14", "masks wave, float exact +│ +masks subgroup, float host",
                 r"│.*\bfma\(")
        self.press("m", "M")
        self.see("masks subgroup  float host")

    def test_exec_memory_and_explanation(self):
        self.open(TOUR, "-e", "step 10", size=(100, 30))
        self.press("8", "z")
        self.see(r"\[EXEC\] 1 else in s4", r"3 ■{8} ■{4}1{4} 1{8} 1{8} ╭if: s_and_saveexec",
                 r"8 1{8} 1{4}■{4} ■{8} ■{8} ├else:")
        self.press("Up", "Up", "Enter")
        self.see("step 8 ")
        self.type("until buffer_store*")
        self.press("i")
        self.see(r"\[Explain\]", "Next: buffer_store_dword", r"V# .*s\[8:11\]", "128")
        self.press("s", "6")
        self.see(r"\[Memory\]", r"out\[0\] +0.0\* +0.00048834\*")
        self.press("v")
        self.see(r"\[Memory\] hex", r"3a000400\*")

    def test_layouts_focus_and_help(self):
        self.open(TOUR)
        for title in ["Source", "EXEC ─", "GLSL module", "Timeline", "4 SPIR-V"]:
            self.press("Space")
            self.see(title)
        self.press("Tab")
        self.see(r"\[GLSL\]")
        self.press("BTab", "BTab")
        self.see(r"\[Output\]")
        self.press("1", "z")
        self.see("if$", "else$", "end if$", "╭─ +s_cbranch_execz 0x24", without="VGPRs")
        self.press("z", "NPage")
        self.see("GLSL of 0x[^0]")
        self.press("PPage")
        self.see("GLSL of 0x0 ")
        self.press("End")
        self.see("GLSL of 0x40")
        self.press("k", "Right")
        self.see("GLSL of 0x38", "^ +buffer_store")
        self.press("?")
        self.see(r"\[Keys\]", "step; step back")
        self.press("q")
        self.see(r"\[Code\]")
        self.press("F1")
        self.see("^ q back  Space more", without="q quit$")
        self.press("Space", "Space")
        self.see("code applying the mask")
        self.escape()
        self.press("0")
        self.see(r"\[Output\]")
        self.press("C-c")
        self.see(r"\[Code\]")

    def test_why_and_check_lead_to_steps(self):
        self.open(TOUR, "-e", "step 7")
        self.send("2/v2\n..y")
        self.see(r"^:why v2\[1\]$")
        self.press("Enter")
        self.see(r"\[Output\]", "v_cvt_f32_u32")
        self.press("Down", "Enter")
        self.see("wave32  step [56]  lane 1", "GLSL of 0x14")
        self.press("K")
        self.see(r"\[Output\]|^:check", "denormal")

    def test_a_long_tree_has_the_screen_and_a_row_for_each_value(self):
        self.open(str(ROOT / "tests/kernels/reduce.ws"))
        self.see(r"reduce-gfx700-w64, of \d cases")
        self.send("e:why sums.u32[0]\n")
        self.see(r"^sums.u32\[0\] = .*store.*\n└ v2.*\n  └ lds.*…$", "q back", without="VGPRs")
        self.press("Down", "Down", "Enter")
        self.see("▶0x.* ds_write_b32", "lane 0", "^  └ lds")
        self.escape()
        self.type("info masks")
        self.see(r"^:info masks\nEXEC .* 1/64\nVCC .* SCC \d$")

    def test_masks_and_instructions_in_little_room(self):
        self.open(self.write("tight.ws", """
            wave 32
            asm v_cmp_gt_u32 s10, 5, v0
            asm s_and_saveexec_b32 s100, s10
            asm v_fma_f32 v100, -v101, -v102, -v103
            asm s_or_b32 exec_lo, exec_lo, s100
            asm s_endpgm"""), size=(74, 24))
        self.press("s")
        self.see(r"s10 +■■◧·{13}  5\*", "v_fma_f32 v100,-v101,-v102,-v103", "… end if")
        self.press("j", "j")
        self.see("s_or_b32 exec_lo,exec_lo,s100")

    def test_a_dump_says_what_was_invented_and_takes_another_seed(self):
        self.open(str(next(ROOT.glob("samples/fs_*.bin"))))
        first = self.see_whole("invented state", "^uses +s2 +table0", ":invent 2 makes others")
        self.send("s:invent 4\n")
        self.see("step 0 .*invented state", "VGPRs invented", "^:invent 4$",
                 without=re.escape(re.search("^EXEC.*", first, re.MULTILINE)[0]))

    def test_the_gpu_beside_the_interpreter(self):
        self.open(TOUR, "-e", "mistranslate 0x34 v_lshlrev_b32 v3, 3, v0",
                  "-e", "mistranslate 0x2c v_mov_b32 v2, 1", size=(100, 36))
        self.press("s", "g")
        self.see("VGPRs = GPU", "gpu += 1.0×lane")
        self.press("d")
        self.see("wave32  step 10", "VGPRs 1 ≠ GPU", "^≠ 0x2c", "GLSL of 0x2c", "Enter go there")
        self.send("/pc 0x34\n\n")
        self.see("wave32  step 12", "v3≠ +1: 4≠", "gpu +1: 8≠")
        self.press("s", "g", "6")
        self.see(r"out\[0\] .*≠.* gpu: .*≠")
        self.press("r", "T")
        self.see("≠ step 12")


class Prompt(ScreenTest):
    def test_editing_completion_and_history(self):
        self.open(TOUR)
        self.type("prnt 1")
        self.see("prnt.*print")
        self.send(":reverse-s\t")
        self.see("^:reverse-step$", "reverse-step +reverse-step-line")
        self.press("C-u")
        self.send("prin\t6 * 7")
        self.press("Left", "Left", "Left", "BSpace", "Home", "End", "Enter")
        self.see(r"^:print 6\* 7\n.*42")
        self.type("set v9 = {1,")
        self.send("2}\n")
        self.type("help")
        self.see(r"\[Output\]", without="VGPRs")
        self.press("q", "q")
        self.see("status 0")
        self.open(TOUR)
        self.press(":", "Up")
        self.see("^:help$")
        self.press("C-u", "C-r", "6", "Enter")
        self.see(r"^.*42$")

    def test_completions_are_listed_in_columns(self):
        self.open(TOUR)
        self.send(":\t")
        self.see(r"^ \w+ +answer +apropos ", r"^ and \d+ more\n:$")
        self.send("break v_\t")
        self.see(r"^ v_cmp_gt_u32 +v_cvt_f32_u32 +v_fma_f32 +v_lshlrev_b32 +v_mul_f32\n:break v_$")

    def test_no_program(self):
        self.open()
        self.see("no program yet")
        self.press("b", "s", "2", "Down", "Enter", "Space")
        self.type(f"open {TOUR}")
        self.see("▶0x00")
