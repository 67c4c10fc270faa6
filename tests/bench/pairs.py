"""What it costs to compare dumps with their emulator's modules."""
import sys
from pathlib import Path
from typing import Iterator

from measure import Bench, Row, run

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from pixel_shader import PixelShader  # noqa: E402


def measure_pair(bench: Bench) -> Iterator[Row]:
    for status, kind in enumerate(["its module", "a module with a fault"]):
        seconds = []
        for length in 200, 2000:
            dump = PixelShader(length, status * length // 2).write(bench.folder, length, length)
            seconds.append(min(run([bench.wavestep, "diverge", dump], status=status).cpu
                               for _ in range(bench.repeats)))
        yield Row(f"a dump of 200 instructions against {kind}, CPU", 1000 * seconds[0], "ms", 100)
        yield Row("the same with 2,000 instructions, over that", seconds[1] / seconds[0], "times",
                  15)


def measure_folder(bench: Bench) -> Iterator[Row]:
    folder = bench.folder / "dumps"
    folder.mkdir()
    for number in range(1000):
        PixelShader(number).write(folder, number, 200)
    usage = run([bench.wavestep, "diverge", "-j", "2", str(folder)])
    yield Row("a folder of 1,000 such pairs, on two cores", usage.wall, "s", 60)
    yield Row("the same, CPU", usage.cpu, "s", 120)
    yield Row("the same, peak memory", usage.megabytes, "MB")
