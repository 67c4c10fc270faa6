"""How long a user waits: for the screen, a step back, a translation, a divergence and a replay."""
import random
import statistics
from typing import Iterator

from measure import Bench, Failed, Row, prompt, run, screen

V_ADD_F32, V_MUL_F32, V_XOR_B32, V_ADD_NC_U32 = 0x03, 0x08, 0x1D, 0x25
V_CMP_LT_U32, V_CNDMASK_B32, S_ENDPGM = 0x7D820000, 0x01, 0xBF810000


def straight_program(bench: Bench, length: int) -> str:
    """Machine code for gfx1030: masked arithmetic, with a compare every 20 instructions."""
    chance = random.Random(length)
    words = []
    for index in range(length - 1):
        result, first, second = chance.randrange(1, 16), chance.randrange(16), chance.randrange(16)
        opcode = chance.choice([V_ADD_F32, V_MUL_F32, V_XOR_B32, V_ADD_NC_U32, V_CNDMASK_B32])
        head = V_CMP_LT_U32 if index % 20 == 19 else opcode << 25 | result << 17
        words.append(head | second << 9 | 256 + first)
    code = bench.folder / f"straight{length}.bin"
    code.write_bytes(b"".join(word.to_bytes(4, "little") for word in [*words, S_ENDPGM]))
    return bench.write(f"straight{length}.ws", ["arch gfx1030", f"load {code.name}", "run"])


def loop_program(bench: Bench, steps: int, threads: int = 64, ending: str = "run") -> str:
    """Each trip is 10 steps and a store, and the stores sweep 64 MB."""
    assembly = f"""loop: s_add_u32 s2, s2, 1
        v_mad_u32_u24 v1, v1, 33, v0
        v_xor_b32 v1, s2, v1
        v_lshl_or_b32 v2, s2, 8, v0
        v_lshlrev_b32 v2, 2, v2
        v_and_b32 v2, 0x3FFFFFC, v2
        global_store_dword v2, v1, s[0:1]
        s_cmp_lt_u32 s2, {steps // 10 // (threads // 64)}
        s_nop 0
        s_cbranch_scc1 loop
        v_add_nc_u32 v3, 1, v1
        s_endpgm"""
    return bench.write("loop.ws", [
        "arch gfx1030", f"threads {threads}", "buffer out 0x4000000", "set s[0:1] = &out",
        *(f"asm {line.strip()}" for line in assembly.splitlines()), ending])


def measure_screen(bench: Bench) -> Iterator[Row]:
    script = straight_program(bench, 10_000)
    starts, keys = [], []
    for _ in range(bench.repeats):
        with screen(bench, script) as terminal:
            starts.append(terminal.seconds_until_drawn(b"v_cndmask_b32"))
            keys += [terminal.press(b"s") for _ in range(10)]
    yield Row("start to first screen, 10,000 instructions", 1000 * min(starts), "ms", 100)
    yield Row("key to screen, the median step", 1000 * statistics.median(keys), "ms", 16)
    yield Row("key to screen, the slowest step", 1000 * max(keys), "ms", 16)


def measure_history(bench: Bench) -> Iterator[Row]:
    script = loop_program(bench, 10_000_000, threads=256)
    without = run([bench.wavestep, "run", script]).megabytes
    with prompt(bench, script) as session:
        session.seconds("goto 10000000")
        steps = [session.seconds("reverse-step") for _ in range(200)]
        jump = session.seconds("goto 5000000")
        history = session.megabytes() - without
    yield Row("10 million steps: the slowest of 200 steps back", 1000 * max(steps), "ms", 50)
    yield Row("10 million steps: going back half way", 1000 * jump, "ms")
    yield Row("10 million steps: memory for history", history, "MB", 256)


def measure_translation(bench: Bench) -> Iterator[Row]:
    def seconds(length: int) -> float:
        command = [bench.wavestep, "translate", straight_program(bench, length), "-o",
                   str(bench.folder / "out.spv")]
        return min(run(command).cpu for _ in range(3 * bench.repeats))

    start_up = seconds(1)
    for length in 10_000, 100_000:
        yield Row(f"translate {length:,} instructions, for each 1,000",
                  1e6 * (seconds(length) - start_up) / length, "ms", 1)


def measure_diverge(bench: Bench) -> Iterator[Row]:
    with prompt(bench, straight_program(bench, 1000)) as session:
        cold = session.seconds("diverge")
        yield Row("diverge, 1,000 instructions, cold", cold, "s", 10)
        yield Row("diverge again", 1000 * session.seconds("diverge"), "ms", 100)
        session.seconds("gpu 700")
        yield Row("gpu N again", 1000 * session.seconds("gpu 500"), "ms", 100)
    with prompt(bench, straight_program(bench, 10_000)) as session:
        yield Row("diverge, 10,000 instructions, over 1,000", session.seconds("diverge") / cold,
                  "x", 12)
    script = loop_program(bench, 1_000_000, ending="mistranslate 60 v_add_nc_u32 v3, 2, v1")
    found = run([bench.wavestep, "diverge", script], status=1)
    if "step 1000000," not in found.output:
        raise Failed(found.output)
    yield Row("diverge, the fault at step 1,000,000", found.wall, "s", 5)


def measure_small_cases(bench: Bench) -> Iterator[Row]:
    (bench.folder / "cases").mkdir()
    for number in range(10_000):
        bench.write(f"cases/{number}.ws", [
            "arch gfx1030", f"words 0x4A0200FF {number} {S_ENDPGM}", "run",
            f"expect v1 == lane + {number}"])
    yield Row("a folder of 10,000 small cases",
              run([bench.wavestep, "run", str(bench.folder / "cases")]).wall, "s", 10)


def measure_traces(bench: Bench) -> Iterator[Row]:
    trace = str(bench.folder / "loop.wtrace")
    usages = []
    for steps in 100_000, 1_000_000:
        script = bench.write("count.ws", [
            "arch gfx1030", "asm loop: s_add_u32 s2, s2, 1", "asm v_mad_u32_u24 v1, v1, 33, v0",
            f"asm s_cmp_lt_u32 s2, {steps // 5}", "asm v_xor_b32 v1, s2, v1",
            "asm s_cbranch_scc1 loop", "asm s_endpgm", "run"])
        run([bench.wavestep, "run", script])  # so that the assembler's memory isn't counted
        usages.append((run([bench.wavestep, "record", script, "-o", trace]),
                       run([bench.wavestep, "run", trace])))
    for name, short, long in zip(("recording", "replay"), *usages):
        yield Row(f"{name}: memory at 1 million steps, over 100,000",
                  long.megabytes / short.megabytes, "x", 1.1)
    yield Row("replay: 1 million steps", usages[1][1].cpu, "s", 20)
