"""Drives the screen in a real terminal, by keys and captures."""

import contextlib
import os
import re
import shlex
import signal
import subprocess
import time
from pathlib import Path

from support import ROOT, WAVESTEP, CliTest

TOUR = str(ROOT / "samples/tour.ws")
PATIENCE = 60  # seconds; only a failure waits this long


class ScreenTest(CliTest):
    """Each test has a tmux server and a home folder of its own."""

    def setUp(self):
        super().setUp()
        self.addCleanup(self.end_sessions)
        self.sessions = 0

    def end_sessions(self):
        """A hang-up would do, but its SIGCONT can leave LeakSanitizer's last check spinning."""
        panes = self.tmux("list-panes", "-a", "-F", "#{pane_pid}", check=False)
        for leader in panes.split():
            with contextlib.suppress(ProcessLookupError):
                os.killpg(int(leader), signal.SIGKILL)
        self.tmux("kill-server", check=False)

    def tmux(self, *arguments, check=True):
        command = ["tmux", "-u", "-f", os.devnull, "-S", str(self.folder / "tmux"), *arguments]
        return subprocess.run(command, capture_output=True, check=check, encoding="utf-8",
                              errors="replace", env=self.env).stdout

    def command_line(self, *arguments, **environment):
        environment = {"LC_ALL": "C.UTF-8", "TERM": "screen-256color", "NO_COLOR": "",
                       **environment}
        settings = [f"{name}={value}" for name, value in environment.items()]
        return shlex.join(["env", *settings, WAVESTEP, *arguments])

    def run_in_terminal(self, command, size=(80, 24)):
        self.sessions += 1
        self.tmux("new-session", "-d", "-s", f"s{self.sessions}", "-x", str(size[0]), "-y",
                  str(size[1]), "-c", str(self.folder), command)

    def open(self, *arguments, size=(80, 24), **environment):
        """Starts the program in a shell that afterwards prints its status and the tty's modes."""
        after = 'echo "status $?"; stty -a | grep -ow -e -\\\\?icanon -e -\\\\?echo; exec cat'
        self.run_in_terminal(f"trap : INT; {self.command_line(*arguments, **environment)}; {after}",
                             size)
        self.see("q (quit|back)")

    def pane(self, *arguments):
        return self.tmux(arguments[0], "-t", f"s{self.sessions}:", *arguments[1:])

    def state(self, name):
        return self.pane("display-message", "-p", f"#{{{name}}}").strip()

    def capture(self, *options):
        return self.pane("capture-pane", "-p", *options)

    def press(self, *keys):
        """Takes tmux's names for keys."""
        self.pane("send-keys", "--", *keys)

    def send(self, text):
        self.pane("send-keys", "-l", "--", text)

    def type(self, command):
        self.send(f":{command}\n")

    def escape(self):
        """Sends Esc, and a key that ends any doubt about its being the start of a sequence."""
        self.press("Escape", "C-l")

    def wait(self, condition, what):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            if time.monotonic() > deadline:
                self.fail(f"never saw {what}; the screen is:\n{self.capture()}")
            time.sleep(0.01)
        return result

    def see(self, *patterns, without=None):
        """Waits for a screen that matches every regular expression, and returns it."""
        def matching():
            screen = self.capture()
            found = all(re.search(pattern, screen, re.MULTILINE) for pattern in patterns)
            return found and not (without and re.search(without, screen, re.MULTILINE)) and screen
        return self.wait(matching, f"{patterns} without {without!r}")

    def see_whole(self, *patterns, without=None):
        """As `see`, but never a half-drawn frame: the program sleeps, and the screen stands."""
        stat = Path(f"/proc/{self.program_id()}/stat")

        def standing():
            screen = self.see(*patterns, without=without)
            return stat.read_text().split()[2] == "S" and self.capture() == screen and screen
        return self.wait(standing, "the screen at rest")

    def find(self, text):
        """The column and row of some text, from 0."""
        lines = self.see_whole(re.escape(text)).splitlines()
        row = next(row for row, line in enumerate(lines) if text in line)
        return lines[row].index(text), row

    def mouse(self, column, row, button=0):
        """Presses a button, in xterm's SGR encoding. 64 and 65 are the wheel."""
        press = f"\033[<{button};{column + 1};{row + 1}"
        self.send(press + "M" + (press + "m" if button < 64 else ""))

    def program_id(self):
        shell = self.state("pane_pid")
        return int(Path(f"/proc/{shell}/task/{shell}/children").read_text().split()[0])
