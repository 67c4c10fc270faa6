"""How long the search for invented states takes, on code that is all tags, flags and thresholds."""
import random
from typing import Iterator

from measure import Bench, Row, run


def guarded_block(chance: random.Random, index: int) -> list[str]:
    """Twenty instructions, most of which only some values of a record or a constant reach."""
    test = chance.choice([
        [f"v_bfe_u32 v6, v5, {chance.randrange(24)}, 6",
         f"v_cmpx_eq_u32 {chance.randrange(64)}, v6"],
        ["v_mul_f32 v6, s17, v2", f"v_cmpx_lt_f32 {chance.randrange(2, 50)}.0, v6"],
        [f"s_cmp_eq_u32 s16, {chance.randrange(9)}", f"s_cbranch_scc0 after{index}"]])
    work = [f"{chance.choice(['v_fmac_f32', 'v_max_f32', 'v_add_f32', 'v_mul_f32'])} "
            f"v{chance.randrange(7, 9)}, {chance.choice(['s18', 's19', 'v7', 'v8'])}, "
            f"v{chance.randrange(2, 5)}" for _ in range(12)]
    return [f"s_buffer_load_dwordx4 s[16:19], s[4:7], {16 * index}",
            f"buffer_load_dwordx4 v[2:5], v0, s[8:11], 0 idxen offset:{16 * (index % 16)}",
            "s_waitcnt vmcnt(0) lgkmcnt(0)", *test, *work, "v_fmac_f32 v1, v7, v8",
            f"after{index}: s_mov_b64 exec, -1", "s_nop 0"]


def measure_inventing(bench: Bench) -> Iterator[Row]:
    def seconds(length: int) -> float:
        chance = random.Random(length)
        lines = ["s_load_dwordx8 s[4:11], s[0:1], 0", "s_load_dwordx4 s[12:15], s[0:1], 32",
                 "v_lshl_add_u32 v0, s2, 8, v0", "v_mov_b32 v1, 0", "s_waitcnt lgkmcnt(0)",
                 *(line for index in range(length // 20) for line in guarded_block(chance, index)),
                 "buffer_store_dword v1, v0, s[12:15], 0 idxen", "s_endpgm"]
        script = bench.write("guarded.ws", ["arch gfx1013", *(f"asm {line}" for line in lines),
                                            "invent"])
        run([bench.wavestep, "run", script])  # so that the assembler's work is cached
        return min(run([bench.wavestep, "run", script]).cpu for _ in range(bench.repeats))

    small, large = seconds(500), seconds(5000)
    yield Row("invent, 500 instructions", small, "s", 1)
    yield Row("invent, 5,000 instructions over 500", large / small, "", 15)
