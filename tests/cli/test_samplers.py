"""Our sampler and decoders against a device's, on random images, samplers and instructions.

For a longer sweep: python3 tests/cli/test_samplers.py COUNT [SEED] > sweep.ws, then `run --gpu`.
"""
import random
import sys

from support import CliTest

COMPRESSED = ["bc1_unorm", "bc1_srgb", "bc2_unorm", "bc3_srgb", "bc4_unorm", "bc4_snorm",
              "bc5_unorm", "bc5_snorm", "bc6_ufloat", "bc6_sfloat", "bc7_unorm", "bc7_srgb"]
FRACTIONS = ["8_8_8_8_unorm", "8_8_8_8_srgb", "8_8_snorm", "16_unorm", "32_float",
             "16_16_16_16_float", "10_11_11_float", "2_10_10_10_unorm", "5_6_5_unorm"]
OTHERS = ["8_8_8_8_uint", "16_16_sint", "5_9_9_9_float", "4_4_4_4_unorm", "32_32_32_float"]

# By type: the size, how many coordinates are filtered, and how many there are.
TYPES = {"1d": ("{w}", 1, 1), "1d_array": ("{w} 3", 1, 2), "2d": ("{w} {h}", 2, 2),
         "2d_array": ("{w} {h} 3", 2, 3), "3d": ("{w} {h} 5", 3, 3), "cube": ("{w} {w} 12", 2, 3)}


def lanes(make):
    return "{" + ", ".join(str(make()) for _ in range(64)) + "}"


def sampler(rng):
    wraps = sum(rng.randrange(8) << 3 * axis for axis in range(3))
    flags = rng.randrange(8) << 12 | (rng.random() < 0.1) << 28
    reduction = rng.choice([0] * 8 + [1, 2])
    least, most = rng.choice([(0, 0xF00), (0, 0xF00), (0x60, 0x1C0)])
    filters = rng.randrange(2) << 20 | rng.randrange(2) << 22 | rng.randrange(3) << 26
    return [wraps | flags | reduction << 29, least | most << 12,
            filters | rng.choice([0, 0, 0x50, 0x3F80]), rng.randrange(4) << 30 | 1]


def sampling(rng, kind, may_compare):
    """An opcode, and the values of its address registers."""
    _, filtered, count = TYPES[kind]
    gather = kind in ("2d", "2d_array", "cube") and rng.random() < 0.3
    compare = may_compare and rng.random() < 0.3
    detail = rng.choice(["", "_l", "_l", "_b", "_lz"] + ([] if gather else ["_d"]))
    clamp = detail in ("", "_b", "_d") and rng.random() < 0.3
    offsets = kind != "cube" and rng.random() < 0.3

    def floats(low, high):
        return lanes(lambda: round(rng.uniform(low, high), 3))

    address = [lanes(lambda: rng.getrandbits(24) & 0x3F3F3F)] * offsets
    address += [floats(-5, 1)] * (detail == "_b") + [floats(-0.1, 1.1)] * compare
    address += [floats(-0.3, 0.3) for _ in range(2 * filtered * (detail == "_d"))]
    address += [floats(1, 2) if kind == "cube" else floats(-1.5, 2.5) for _ in range(filtered)]
    if kind == "cube":
        address.append(lanes(lambda: float(rng.randrange(6) + 8 * rng.randrange(3))))
    elif count > filtered:
        address.append(floats(-1, 4))
    address += [floats(-1, 4)] * (detail == "_l" or clamp)
    name = "gather4" if gather else "sample"
    return f"{name}{'_c' * compare}{detail}{'_cl' * clamp}{'_o' * offsets}", address


def random_case(rng, number):
    arch = rng.choice(["gfx700", "gfx1013", "gfx1030"])
    kind = rng.choice(list(TYPES))
    form = rng.choice(FRACTIONS * 2 + OTHERS + COMPRESSED * (not kind.startswith("1d")))
    if arch == "gfx700":
        form = form.replace("ufloat", "unorm").replace("sfloat", "snorm")
    size = TYPES[kind][0].format(w=rng.choice([8, 13, 16]), h=rng.choice([4, 7, 16]))
    if rng.random() < 0.15:
        opcode = "load_mip"
        address = [lanes(lambda: rng.randrange(-1, 6)) for _ in range(TYPES[kind][2] + 1)]
    else:
        opcode, address = sampling(rng, kind, form in FRACTIONS and kind != "3d")

    # LLVM 14 wants a power of two of registers past four, and on gfx700 the fewest there can be.
    if arch == "gfx700":
        count = len(address) - (TYPES[kind][2] - 1) - 2 * (TYPES[kind][1] - 1) * ("_d" in opcode)
    else:
        count = len(address)
    count = count if count <= 4 else 8 if count <= 8 else 16
    dmask = 1 << rng.randrange(4) if "gather" in opcode else 15
    operands = f"v[20:23], v[0:{count - 1}], s[0:7]" + ", s[8:11]" * (opcode != "load_mip")
    dim = "" if arch == "gfx700" else f" dim:SQ_RSRC_IMG_{kind.upper()}"
    return "\n".join([
        f"case {number}-{opcode}-{kind}-{form}",
        f"arch {arch}",
        f"asm image_{opcode} {operands} dmask:{dmask}{dim}",
        "asm s_endpgm",
        f"image t {kind} size {size} format {form} levels {rng.choice([1, 4])} pattern {number}",
        "buffer border_colours 32",
        "set border_colours.f32[4] = {0.25, 0.5, 0.75, 0.125}",
        "set s[0:7] = tsharp(t)",
        "set s[8:11] = {%s}" % ", ".join(map(hex, sampler(rng))),
        *(f"set v{n} = {values}" for n, values in enumerate(address)),
        "run\n"])


def sweep(count, seed):
    rng = random.Random(seed)
    return "".join(random_case(rng, number) for number in range(count))


def whole_image_case(form):
    """Loads all of 64 by 64 texels, and so decodes 256 random blocks."""
    return f"""
        case {form}
        arch gfx1030
        groups 64
        asm v_mov_b32 v1, s8
        asm image_load v[4:7], v[0:1], s[0:7] dmask:15 dim:SQ_RSRC_IMG_2D
        asm s_endpgm
        image t size 64 format {form} pattern 1
        set s[0:7] = tsharp(t)
        set s8 = group.x
        run
        """


class Samplers(CliTest):
    def test_random_lookups_agree(self):
        self.assertIn("12 passed, 0 failed", self.script(sweep(12, 1), "--gpu"))

    def test_the_devices_own_decoders_agree(self):
        formats = ["bc1_unorm", "bc3_srgb", "bc5_snorm", "bc6_sfloat", "bc7_unorm"]
        cases = "".join(map(whole_image_case, formats))
        self.assertIn("5 passed, 0 failed", self.script(cases, "--gpu", "--float", "host"))

    def test_comparisons_reach_every_level_all_over_a_cube(self):
        sample = "image_sample_c_l v20, v[0:7], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_CUBE"
        self.assertIn("1 passed, 0 failed", self.script(f"""
            arch gfx1030
            wave 64
            groups 6 4
            asm v_cvt_f32_u32 v3, s12
            asm v_cvt_f32_u32 v4, s13
            asm {sample}
            asm s_endpgm
            image t cube size 8 8 6 format 32_float levels 4 pattern 15
            set s[0:7] = tsharp(t)
            set s[8:11] = {{0x1000, 0xF00000, 0x4500000, 0}}
            set s12 = group.x
            set s13 = group.y
            set v0 = 0.35 + lane % 5 * 0.075
            set v1 = 1.06 + lane % 8 * 0.125
            set v2 = 1.07 + (lane >> 3) * 0.125
            run
            """, "--gpu"))

    def misplaced_sample(self, result, dmask, form, shift):
        """The report on a device that samples `shift` to the right of where it should."""
        sample = f"image_sample_lz {result}, v[{{}}], s[0:7], s[8:11] dmask:{dmask}"
        return self.script(f"""
            arch gfx1030
            asm {sample.format("0:1")} dim:SQ_RSRC_IMG_2D
            asm s_endpgm
            image t size 4 format {form} pattern 1
            set s[0:7] = tsharp(t)
            set s[8:11] = {{0, 0xF00000, 0x500000, 0}}
            set v0 = lane / 64.0
            set v2 = lane / 64.0 + {shift}
            mistranslate 0 {sample.format("2:3")} dim:SQ_RSRC_IMG_2D
            run
            """, "--gpu", status=1)

    def test_a_sample_from_a_tenth_of_a_texel_away_diverges(self):
        text = self.misplaced_sample("v[4:7]", 15, "8_8_8_8_unorm", "0.025")
        self.assertIn("image_sample_lz", text)

    def test_a_report_has_only_the_lanes_past_tolerance_and_shows_floats(self):
        text = self.misplaced_sample("v4", 1, "32_float", "(lane == 9 ? 0.25 : 0.0001)")
        self.assertIn("v4 differs in lane 9:", text)
        self.assertRegex(text, r"lane +9: cpu 0x\w+ \(-?0\.\d+\)")


if __name__ == "__main__":
    print(sweep(int(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1))
