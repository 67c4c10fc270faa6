#!/usr/bin/env python3
"""Times the screen on a 10,000-instruction program: start to first screen, and key to screen.

usage: screen.py WAVESTEP

The program runs on a pseudo-terminal of 200 by 50. A key's time runs from writing it to reading the
last byte of what it draws.
"""

import fcntl
import os
import pty
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

QUIET = 0.03  # seconds with no output that end a frame
KEYS = {"step": b"s", "step back": b"S", "select the next row": b"j", "page down": b"\033[6~"}


def write_program(path: Path) -> None:
    """Ifs of 16 vector instructions over 64 registers, in gfx1030's wave64 machine code."""
    words: list[int] = []
    for block in range(500):
        words += [0x7D880080 + block % 64, 0xBE84246A, 0xBF880010]  # compare, saveexec, branch
        for n in range(16):
            register = 1 + (block * 16 + n) % 63
            words.append(0x3A000100 | register << 17 | (register - 1) << 9 if n % 2
                         else 0x16000100 | register << 17)  # v_xor_b32, v_mul_u32_u24
        words.append(0x88FE047E)  # s_or_b64 exec
    path.write_bytes(struct.pack(f"<{len(words) + 1}I", *words, 0xBF810000))


def frame_time(terminal: int, start: float) -> float:
    """Milliseconds from `start` to the end of the next frame."""
    timeout, end = 60.0, start
    while select.select([terminal], [], [], timeout)[0]:
        os.read(terminal, 1 << 16)
        timeout, end = QUIET, time.perf_counter()
    return (end - start) * 1000


def key_time(terminal: int, key: bytes) -> float:
    start = time.perf_counter()
    os.write(terminal, key)
    return frame_time(terminal, start)


def session(wavestep: str, program: Path, presses: int, times: dict[str, list[float]]) -> None:
    terminal, device = pty.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))
    environment = {**os.environ, "TERM": "screen-256color", "LC_ALL": "C.UTF-8",
                   "XDG_STATE_HOME": str(program.parent), "XDG_CONFIG_HOME": str(program.parent)}
    start = time.perf_counter()
    with subprocess.Popen([wavestep, "--arch", "gfx1030", str(program)], stdin=device,
                          stdout=device, env=environment) as child:
        drawn = b""
        while b"quit" not in drawn:
            drawn += os.read(terminal, 1 << 16)
        times["first screen"].append((time.perf_counter() - start) * 1000)
        if presses:
            os.write(terminal, b":goto 5000\n")
            time.sleep(1)
            frame_time(terminal, 0)
        for name, key in KEYS.items():
            times[name] += [key_time(terminal, key) for _ in range(presses)]
        child.terminate()
    os.close(terminal)
    os.close(device)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    times: dict[str, list[float]] = {name: [] for name in ["first screen", *KEYS]}
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "long.bin"
        write_program(program)
        for presses in [0] * 9 + [40]:
            session(sys.argv[1], program, presses, times)
    for name, values in times.items():
        print(f"{name:<20} median {statistics.median(values):5.1f} ms, worst {max(values):5.1f} ms")


if __name__ == "__main__":
    main()
