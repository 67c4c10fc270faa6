"""How a comparison with a device grows with guest memory and with the number of waves."""
from typing import Iterator

from measure import Bench, Failed, Row, run

STORE = """v_lshlrev_b32 v1, 2, v0
    v_add_nc_u32 v2, 5, v0
    buffer_store_dword v2, v1, s[8:11], 0 offen
    s_endpgm"""

TEXTURED = """s_mov_b32 m0, s12
    s_mov_b64 s[14:15], exec
    s_wqm_b64 exec, exec
    v_interp_p1_f32 v2, v0, attr0.x
    v_interp_p1_f32 v3, v0, attr0.y
    v_interp_p2_f32 v2, v1, attr0.x
    v_interp_p2_f32 v3, v1, attr0.y
    s_mov_b64 exec, s[14:15]
    image_sample v[4:7], v[2:3], s[0:7], s[8:11] dmask:0xf dim:SQ_RSRC_IMG_2D
    s_waitcnt vmcnt(0)
    exp mrt0 v4, v5, v6, v7 done vm
    s_endpgm"""


def assembled(program: str) -> list[str]:
    return ["arch gfx1030", *(f"asm {line.strip()}" for line in program.splitlines())]


def measure_idle_buffer(bench: Bench) -> Iterator[Row]:
    lines = [*assembled(STORE), "wave 32", "threads 8", "groups 200", "buffer out 32",
             "set s[8:11] = vsharp(out)", "mistranslate 4 v_add_nc_u32 v2, 6, v0"]
    scripts = [bench.write("busy.ws", lines),
               bench.write("idle.ws", [*lines, "buffer idle 0x4000000"])]
    rounds = [[run([bench.wavestep, "diverge", script], status=1).cpu for script in scripts]
              for _ in range(bench.repeats)]
    without, with_idle = (min(times) for times in zip(*rounds))
    yield Row("diverge with an idle 64 MB buffer, over the same without", with_idle / without,
              "x", 1.3)


def measure_pass(bench: Bench) -> Iterator[Row]:
    script = bench.write("pass.ws", [
        *assembled(TEXTURED), "stage pixel", "ps-input 2", "groups 240 135",
        "image albedo size 64 64 pattern 1", "set s[0:7] = tsharp(albedo)",
        "set s[8:11] = ssharp(xy_mag_filter=bilinear, xy_min_filter=bilinear)",
        "set attr0.x = {0.013, 1.37, 0.21}", "set attr0.y = {0.07, 0.11, 0.93}", "run"])
    usage = run([bench.wavestep, "run", "--gpu", script])
    if "1 passed" not in usage.output:
        raise Failed(usage.output)
    yield Row("run --gpu, a textured 1920x1080 pass", usage.wall, "s", 5)
