"""How the screen treats its terminal: sizes, colours, the mouse, signals and long work."""

import os
import re
import signal
import subprocess
import time

from screen import PATIENCE, TOUR, ScreenTest
from support import ROOT, WAVESTEP

RESTORED = r"^icanon\necho$"
ENDLESS = "arch gfx1030\nwords 0xBF82FFFF  # s_branch to itself\n"


class Manners(ScreenTest):
    def resize(self, width, height):
        self.pane("resize-window", "-x", str(width), "-y", str(height))

    def assert_restored(self, status):
        self.see(f"status {status}$", RESTORED)
        modes = [self.state(name) for name in ["alternate_on", "mouse_any_flag", "cursor_flag"]]
        self.assertEqual(modes, ["0", "0", "1"])

    def test_resizing(self):
        self.open(TOUR, size=(200, 50))
        self.see("Explain", "Memory", "exec 0xffffffff")
        self.resize(20, 5)
        self.see("Too small")
        self.press("s", "Down", "Tab", "z", "z")
        self.resize(1, 1)
        self.resize(40, 10)
        self.see("step 1", "q quit")
        self.resize(80, 24)
        self.see("step 1", "VGPRs", without="Memory")

    def test_mouse(self):
        self.open(TOUR, TERM="xterm-256color")
        column, row = self.find("s_and_saveexec")
        self.mouse(column, row)
        self.see("GLSL of 0x8")
        self.mouse(0, row)
        self.see("^● 0x08")
        self.mouse(column, row, button=65)
        self.see("GLSL of 0x14")
        self.mouse(*self.find("SGPRs"))
        self.mouse(*self.find("[SGPRs]"))
        self.see(r"\[SGPRs\]", without="VGPRs")
        self.resize(160, 24)
        self.press("e")
        self.see(r"\(end\) +━━━")
        self.mouse(*self.find("━━━"))
        self.see("step 0 of 14")
        self.type("mouse off")
        self.wait(lambda: self.state("mouse_any_flag") == "0", "the mouse given back")

    def test_colours_and_characters(self):
        def colours():
            return set(re.findall(r"\033\[(?:\d+;)*?(3[0-7]|38;5)[;m]", self.capture("-e")))
        self.open(TOUR)
        self.assertIn("38;5", colours())
        self.open(TOUR, TERM="screen")
        self.assertTrue(colours() and "38;5" not in colours())
        self.open(TOUR, NO_COLOR="1", LC_ALL="C")
        self.send("sss")
        screen = self.see_whole(r"^EXEC #{8} #{4}\.{4}", ">0x0c", r"s4 +[# ]+32\*")
        self.assertEqual(colours(), set())
        self.assertTrue(screen.isascii())

    def test_an_unknown_sequence_is_no_keys(self):
        self.open(TOUR)
        self.send("\033[<0;7;7qs")
        self.see("step 1", r"\[Code\]")

    def test_a_file_cannot_send_escape_sequences(self):
        self.open(self.write("a\033]2;title\a.ws", ENDLESS + "echo \033[2Jtext\n"))
        self.see(r"a\\x1b\]2;title", r"\\x1b\[2Jtext")
        self.assertNotEqual(self.state("pane_title"), "title")

    def test_long_work_shows_progress_and_stops(self):
        self.open(self.write("endless.ws", ENDLESS))
        self.press("c")
        self.see("Ctrl-C stop", r"\d\.\d s")
        self.press("C-c")
        self.see("interrupted", r"step [1-9]\d+", "q quit")
        self.send("t7\n")
        for command in ["check", "profile"]:
            self.type(command)
            self.see("Ctrl-C stop")
            self.press("C-c")
            self.see(f":{command}\n(.+\n)+interrupted", "step 7 ", "q quit")
        self.press("c")
        self.see("Ctrl-C stop")
        os.kill(self.program_id(), signal.SIGTERM)
        self.assert_restored(128 + signal.SIGTERM)

    def test_the_terminal_is_restored(self):
        self.open(TOUR)
        self.press("q")
        self.assert_restored(0)
        for number in [signal.SIGHUP, signal.SIGABRT]:
            self.open(TOUR)
            self.press(":")
            self.see("Tab complete")
            os.kill(self.program_id(), number)
            self.assert_restored(128 + number)

    def test_a_run_ends_when_its_terminal_goes_with_no_hangup(self):
        script = self.write("endless.ws", ENDLESS + "echo ready\n")
        for options, keys in [([], b"c"), (["--plain"], b"continue\n")]:
            ours, theirs = os.openpty()
            with subprocess.Popen([WAVESTEP, *options, script], cwd=self.folder, stdin=theirs,
                                  stdout=theirs, stderr=theirs, start_new_session=True,
                                  env={**self.env, "TERM": "xterm"}) as program:
                os.close(theirs)
                seen = b""
                while b"ready" not in seen:
                    seen += os.read(ours, 4096)
                os.write(ours, keys)
                time.sleep(0.2)  # it must end whether or not the run has begun
                os.close(ours)
                try:
                    program.wait(PATIENCE)
                finally:
                    program.kill()

    def test_suspending(self):
        self.run_in_terminal("HISTFILE= exec bash --norc --noprofile")
        self.send(self.command_line(TOUR) + "\n")
        self.see("q quit")
        self.press("C-z")
        self.see("Stopped", without="q quit")
        self.send("fg\n")
        self.see("q quit")
        self.press("s")
        self.see("step 1")

    def test_an_unknown_terminal_is_named(self):
        self.run_in_terminal(self.command_line(TOUR, TERM="nonesuch") + '; echo "status $?"; cat')
        self.see("'nonesuch'", "status 2")

    def test_the_manual_names_every_key_and_pane(self):
        manual = (ROOT / "man/wavestep-screen.7").read_text().replace("\\&", "")
        items = re.findall(r"^\.It (?:Ic|Cm) (.*)", manual, re.MULTILINE)
        named = {name for item in items for name in item.split(" Ta ")[0].split()}
        self.open(TOUR, size=(60, 120))
        self.press("?")
        listed = self.see_whole("Marks").split("[Keys]")[1].split("Marks")[0]
        rows = re.findall(r"^ (?![A-Z][a-z]+ [a-z]{2})(.{13}) [a-zA-Z]", listed, re.MULTILINE)
        keys = " ".join(rows).split()
        self.assertGreater(len(keys), 70)
        self.type("help pane")
        usage = self.see_whole(r"\| keys").split("previous |")[1].split("| keys")[0]
        self.assertEqual((set(keys) | set(re.findall(r"[a-z-]+", usage))) - named, set())
