"""What tiling adds to the interpreter's time for a sample."""
from typing import Iterator

from measure import Bench, Row, run

TILINGS = {"gfx700": "14", "gfx1013": "64kb_r_x"}
GROUPS, TRIPS, LANES = 64, 256, 64

# Each lane's place moves on by its own step, so that the lanes are soon scattered over the image.
PROGRAM = """v_cvt_f32_u32 v1, v0
    v_mul_f32 v2, 0.0173, v1
    v_mul_f32 v1, 0.0291, v1
    v_mov_b32 v4, v1
    v_mov_b32 v5, v2
    again: image_sample_lz v[8:11], v[4:7], s[8:15], s[16:19] dmask:15
    v_add_f32 v4, v4, v2
    v_add_f32 v5, v5, v1
    s_sub_u32 s20, s20, 1
    s_cmp_lg_u32 s20, 0
    s_cbranch_scc1 again
    s_endpgm"""


def command(bench: Bench, arch: str, layout: str) -> list[str]:
    program = PROGRAM if arch == "gfx700" else PROGRAM.replace("v[4:7]", "v[4:5]").replace(
        "dmask:15", "dmask:15 dim:SQ_RSRC_IMG_2D")
    script = bench.write(f"sample-{arch}-{len(layout)}.ws", [
        f"arch {arch}", f"groups {GROUPS}", f"threads {LANES}",
        *(f"asm {line.strip()}" for line in program.splitlines()),
        f"image t size 1024 {layout}", "set s[8:15] = tsharp(t)",
        "set s[16:19] = ssharp(xy_mag_filter=bilinear)", f"set s20 = {TRIPS}", "run"])
    return [bench.wavestep, "run", "-j", "1", script]


def measure_sampling(bench: Bench) -> Iterator[Row]:
    for arch, tiling in TILINGS.items():
        commands = [command(bench, arch, layout) for layout in ("", f"tiling {tiling}")]
        rounds = [[run(each).cpu for each in commands] for _ in range(bench.repeats + 1)]
        # The first round assembles.
        linear, tiled = (min(times[k] for times in rounds[1:]) for k in range(2))
        yield Row(f"{arch}: a bilinear sample of a linear image",
                  linear * 1e9 / (GROUPS * TRIPS * LANES), "ns")
        yield Row(f"{arch}: the same in tiling {tiling}, over that", tiled / linear, "x", 1.5)
