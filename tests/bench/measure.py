"""Timing whole processes, commands at the prompt, and keys on the screen."""
import fcntl
import os
import pty
import resource
import select
import struct
import subprocess
import termios
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Optional, Sequence


class Failed(Exception):
    """What was to be measured didn't work, so there is no figure."""


@dataclass
class Bench:
    wavestep: str
    folder: Path
    repeats: int

    def write(self, name: str, lines: Sequence[str]) -> str:
        path = self.folder / name
        path.write_text("".join(f"{line}\n" for line in lines))
        return str(path)


@dataclass
class Row:
    what: str
    figure: float
    unit: str
    target: Optional[float] = None  # the most that it may be


@dataclass
class Usage:
    cpu: float  # seconds, children included
    wall: float
    megabytes: float  # the peak resident
    output: str


def run(command: Sequence[str], stdin: str = "", status: int = 0) -> Usage:
    # A child of this process would start with its peak memory, so GNU time stands between.
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(["time", "--quiet", "--format", "%M", *command], input=stdin, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    output, _, kilobytes = done.stdout.rstrip().rpartition("\n")
    if done.returncode != status:
        raise Failed(f"{' '.join(command)} exited with {done.returncode}: {output[-500:]}")
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Usage(cpu, wall, int(kilobytes) / 1024, output)


class Prompt:
    """The line debugger, through pipes."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process
        self.output = ""

    def seconds(self, command: str, expected: str = "") -> float:
        assert self.process.stdin and self.process.stdout
        start = time.perf_counter()
        print(command, "echo @done", sep="\n", file=self.process.stdin, flush=True)
        lines = []
        while (line := self.process.stdout.readline()) not in ("@done\n", ""):
            lines.append(line)
        self.output = "".join(lines)
        if not line or "stdin:" in self.output or expected not in self.output:
            raise Failed(f"{command}: {self.output[-500:]}")
        return time.perf_counter() - start

    def megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1024


@contextmanager
def prompt(bench: Bench, script: str) -> Iterator[Prompt]:
    with subprocess.Popen([bench.wavestep, script], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True) as process:
        session = Prompt(process)
        session.seconds("")
        yield session


class Screen:
    """The debugger on a terminal."""

    def __init__(self, terminal: int, started: float) -> None:
        self.terminal = terminal
        self.started = started

    def seconds_until_drawn(self, wanted: bytes = b"") -> float:
        """From the start or the last key to the last byte that comes before a lull."""
        drawn, last = b"", self.started
        while select.select([self.terminal], [], [], 0.1 if drawn and wanted in drawn else 10)[0]:
            drawn += os.read(self.terminal, 65536)
            last = time.perf_counter()
        if not drawn or wanted not in drawn:
            raise Failed(f"the screen doesn't show {wanted!r}")
        return last - self.started

    def press(self, key: bytes) -> float:
        self.started = time.perf_counter()
        os.write(self.terminal, key)
        return self.seconds_until_drawn()


@contextmanager
def screen(bench: Bench, script: str) -> Iterator[Screen]:
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))
    started = time.perf_counter()
    with subprocess.Popen([bench.wavestep, script], stdin=theirs, stdout=theirs, stderr=theirs,
                          env={**os.environ, "TERM": "xterm-256color"}) as process:
        try:
            yield Screen(ours, started)
        finally:
            process.terminate()
            os.close(ours)
            os.close(theirs)
