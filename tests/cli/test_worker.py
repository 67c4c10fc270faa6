"""The Vulkan worker as a process: it's silent, and dies with wavestep but not the reverse."""
import os
import signal
import subprocess
import time
from pathlib import Path

from support import WAVESTEP, CliTest

CASES = """
    case endless
    arch gfx1030
    words 0xBF82FFFF
    diverge
    case short
    arch gfx1030
    words 0xBF810000
    diverge
"""


def eventually(find):
    deadline = time.monotonic() + 60
    while not (found := find()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)
    return found


def workers_of(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for path in lists for child in path.read_text().split()]


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z"
    except OSError:
        return True


class Worker(CliTest):
    def start(self):
        process = subprocess.Popen([WAVESTEP, "run", "-j", "1", self.write("t.ws", CASES)],
                                   cwd=self.folder, env=self.env, encoding="utf-8",
                                   stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process, eventually(lambda: workers_of(process.pid))[0]

    def test_it_dies_with_its_parent(self):
        process, worker = self.start()
        process.kill()
        eventually(lambda: is_gone(worker))

    def test_its_death_fails_only_one_case(self):
        process, worker = self.start()
        os.kill(worker, signal.SIGKILL)
        output = process.stdout.read()
        self.assertIn("the Vulkan driver crashed", output)
        self.assertIn("1 passed, 1 failed", output)

    def test_what_the_driver_prints_is_not_shown(self):
        result = self.wavestep("run", "--case", "short", self.write("t.ws", CASES),
                               env={"VK_LOADER_DEBUG": "all"})
        self.assertNotIn("vkCreateInstance", result.text)
