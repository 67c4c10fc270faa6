"""Whether anything costs more than its job, on a long shader or on much memory."""
import fcntl
import os
import pty
import re
import resource
import select
import shlex
import struct
import subprocess
import termios
import time
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Callable, Iterator

from measure import Bench, Failed, Prompt, Row, run
from scale_inputs import Size, write_inputs
from scale_trials import Job, Trial, all_trials, check_all_are_tried

SMALL, LONG = Size(200), Size(20_000)
UNTOUCHED, FILLED = Size(200, 1000), Size(200, 1000, True)
TENTHS = {LONG: Size(2000), UNTOUCHED: Size(200, 100), FILLED: Size(200, 100, True)}
CPU_LIMIT = 120  # seconds, for each process
KEY_BYTES = {"UP": "\033OA", "DOWN": "\033OB", "RIGHT": "\033OC", "LEFT": "\033OD",
             "HOME": "\033OH", "END": "\033OF", "PAGE_UP": "\033[5~", "PAGE_DOWN": "\033[6~",
             "BACK_TAB": "\033[Z", "ESCAPE": "\033", "ENTER": "\r", "TAB": "\t", "SPACE": " ",
             "CONTROL_L": "\f"}


@dataclass
class Cost:
    ms: float
    megabytes: float


def limit_cpu() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_LIMIT, CPU_LIMIT))


class Meter:
    """What a running process uses."""

    def __init__(self, pid: int) -> None:
        self.pid, self.files = pid, Path(f"/proc/{pid}")

    def stat(self) -> list[str]:
        return (self.files / "stat").read_text().rpartition(")")[2].split()

    def seconds(self) -> float:
        """CPU time, with that of the children that have ended."""
        clock = ~self.pid << 3 | 2  # as clock_getcpuclockid makes it
        children = sum(map(int, self.stat()[13:15])) / os.sysconf("SC_CLK_TCK")
        return time.clock_gettime(clock) + children

    def peak(self) -> float:
        return int((self.files / "status").read_text().split("VmHWM:")[1].split()[0]) / 1024

    def cost(self, action: Callable[[], object]) -> Cost:
        (self.files / "clear_refs").write_text("5")  # the peak starts again
        seconds, megabytes = self.seconds(), self.peak()
        action()
        return Cost(1000 * (self.seconds() - seconds), self.peak() - megabytes)

    def is_idle(self) -> bool:
        if self.stat()[0] == "Z":
            raise Failed("the program ended")
        threads = list((self.files / "task").iterdir())
        return (self.stat()[0] == "S" and len(threads) == 1 and
                not (threads[0] / "children").read_text())


def subcommand_cost(bench: Bench, trial: Trial) -> Cost:
    for step in trial.steps:
        finds_fault = re.match(r"(diverge|report) .*(faulty|pair)\.ws", step)
        usage = run(["prlimit", f"--cpu={CPU_LIMIT}", bench.wavestep, *shlex.split(step)],
                    status=int(bool(finds_fault)))
    return Cost(1000 * usage.cpu, usage.megabytes)


def command_cost(bench: Bench, trial: Trial) -> Cost:
    with subprocess.Popen([bench.wavestep, "--device", "interpreter", trial.file], text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          preexec_fn=limit_cpu) as process:
        session = Prompt(process)
        for step in ["", *trial.steps[:-1]]:
            session.seconds(step)
        lines = trial.steps[-1].replace(" && ", "\n")
        return Meter(process.pid).cost(lambda: session.seconds(lines))


def key_cost(bench: Bench, trial: Trial) -> Cost:
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))
    with subprocess.Popen([bench.wavestep, "--device", "interpreter", trial.file], stdin=theirs,
                          stdout=theirs, stderr=theirs, preexec_fn=limit_cpu,
                          env={**os.environ, "TERM": "xterm-256color"}) as process:
        meter = Meter(process.pid)

        def press(keys: str) -> None:
            """Returns once the program has worked, and then rested."""
            text, _, last = keys.rpartition(" ")
            start = before = meter.seconds() if keys else 0
            os.write(ours, (text + KEY_BYTES.get(last, last)).encode())
            while True:
                if select.select([ours], [], [], 0.15 if last == "ESCAPE" else 0.02)[0]:
                    os.read(ours, 1 << 16)
                elif meter.is_idle() and start < before == meter.seconds():
                    return
                before = meter.seconds()

        try:
            for step in ["", ":until middle ENTER", *trial.steps[:-1]]:
                press(step)
            return meter.cost(lambda: press(trial.steps[-1]))
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


COSTS = {"subcommand": subcommand_cost, "command": command_cost, "key": key_cost}


def job_grows(trial: Trial, size: Size) -> bool:
    reads_files = size.filled and trial.kind == "subcommand"
    return Job.CODE in trial.job if size == LONG else Job.MEMORY in trial.job or reads_files


def allowance(trial: Trial, size: Size, costs: dict[Size, Cost]) -> Cost:
    """Twice what its job explains, and a frame's time or 16 MB."""
    base, times = (TENTHS[size], 10) if job_grows(trial, size) else (SMALL, 1)
    return Cost(*(16 + 2 * times * max(figure, 0) for figure in astuple(costs[base])))


def measure_trial(bench: Bench, trial: Trial, folders: dict[Size, Path]) -> Row:
    costs = {}
    needless = [tenth for size, tenth in TENTHS.items() if not job_grows(trial, size)]
    for size, folder in folders.items():
        if size not in needless:
            os.chdir(folder)
            try:
                costs[size] = COSTS[trial.kind](bench, trial)
            except (Failed, BrokenPipeError) as failure:
                raise Failed(f"{trial}, at {size}: {failure}") from failure
    worst = max(used / allowed for size in TENTHS for used, allowed in
                zip(astuple(costs[size]), astuple(allowance(trial, size, costs))))
    shown = [costs[size] for size in (SMALL, LONG, UNTOUCHED, FILLED)]
    what = (f"{trial.kind} `{trial}`: {' / '.join(f'{cost.ms:.1f}' for cost in shown)} ms, "
            f"{' / '.join(f'{max(cost.megabytes, 0):.0f}' for cost in shown)} MB")
    return Row(what.replace("|", "\\|"), worst, "of its allowance", 1)


def measure_scale(bench: Bench) -> Iterator[Row]:
    """The environment's TRIALS is a regular expression that picks some."""
    trials = all_trials()
    check_all_are_tried(bench, trials)
    folders = {size: write_inputs(bench, size) for size in (SMALL, *TENTHS.values(), *TENTHS)}
    os.environ["PATH"] = f"{Path(bench.wavestep).parent}:{os.environ['PATH']}"  # for the adapter
    start, failures = Path.cwd(), []
    try:
        for trial in trials:
            try:
                if re.search(os.environ.get("TRIALS", ""), f"{trial.kind} {trial}"):
                    yield measure_trial(bench, trial, folders)
            except Failed as failure:
                failures.append(str(failure))
    finally:
        os.chdir(start)
    if failures:
        raise Failed("\n".join(failures))
