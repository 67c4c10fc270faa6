"""Cases for every variant of image_sample and image_gather4. What each must give is worked out from
its suffixes, by AMD's definitions."""

import math
import re
import struct

SIZE, LEVELS = 32, 6
TEXELS = "numbered-texels.bin"
OFFSET = (1, -1)
# Two quads, whose pixels are 2 texels apart. Only the second one's least level has an effect.
PIXELS = [(9.25 + 2 * (lane & 1), 13.25 + (lane & 2)) for lane in range(8)]
LEAST_LEVELS = [0] * 4 + [4] * 4
# Each way to choose a level gives another.
QUAD_LEVEL, BIAS, GIVEN_LEVEL, GRADIENT_LEVEL, FINE_LEVEL = 1, 1, 2, 3, 2


def texel(level, x, y):
    size = SIZE >> level
    return 2048 * level + SIZE * (y % size) + x % size


def texels():
    return b"".join(struct.pack("<f", texel(level, x, y)) for level in range(LEVELS)
                    for y in range(SIZE >> level) for x in range(SIZE >> level))


def gradient_level(lane):
    return FINE_LEVEL if lane % 4 else GRADIENT_LEVEL


def fetched(gathers, suffixes, lane):
    levels = {"lz": 0, "l": GIVEN_LEVEL, "b": QUAD_LEVEL + BIAS, "d": gradient_level(lane),
              "cd": GRADIENT_LEVEL}
    level = next((levels[suffix] for suffix in suffixes if suffix in levels), QUAD_LEVEL)
    if "cl" in suffixes:
        level = max(level, LEAST_LEVELS[lane])
    x, y = (math.floor(at / 2 ** level - 0.5 * gathers) + offset * ("o" in suffixes)
            for at, offset in zip(PIXELS[lane], OFFSET))
    corners = [(0, 1), (1, 1), (1, 0), (0, 0)] if gathers else [(0, 0)]
    return [texel(level, x + across, y + down) for across, down in corners]


def address(suffixes, lane, reference, a16):
    """One lane's dwords."""
    def floats(values, halves=False):
        data = struct.pack(f"<{len(values)}{'e' if halves else 'f'}", *values)
        return [int.from_bytes(data[at:at + 4], "little") for at in range(0, len(data), 4)]

    parts = {"o": [OFFSET[0] % 64 | OFFSET[1] % 64 << 8], "b": floats([BIAS], a16),
             "c": floats([reference])}
    parts["d"] = parts["cd"] = floats([0, 2 ** gradient_level(lane) / SIZE, 1 / SIZE, 0],
                                      "g16" in suffixes)
    last = [GIVEN_LEVEL] * ("l" in suffixes) + [LEAST_LEVELS[lane]] * ("cl" in suffixes)
    return ([dword for suffix in parts if suffix in suffixes for dword in parts[suffix]]
            + floats([at / SIZE for at in PIXELS[lane]] + last, a16))


def words(gathers, suffixes, data, first_address, arch, a16):
    """LLVM lacks some of these opcodes, and its versions want different address lengths."""
    if "cd" in suffixes:
        number = 0x68 + 2 * ("c" in suffixes) + 4 * ("o" in suffixes)
    else:
        number = (0x40 if gathers else 0x20) + 8 * ("c" in suffixes) + 16 * ("o" in suffixes)
    number += sum({"cl": 1, "d": 2, "l": 4, "b": 5, "lz": 7}.get(s, 0) for s in suffixes)
    rdna = (arch != "gfx700") << 3 | ("g16" in suffixes or "a" in suffixes)
    return (f"words {0xF0000100 | number << 18 | rdna:#x} "
            f"{a16 << 30 | 2 << 21 | data << 8 | first_address:#x}")


def case(name, arch, opcodes, a16):
    code, sets, expects, free = [], [], [], 0
    for opcode in opcodes:
        _, action, *suffixes = opcode.split("_")
        gathers = action == "gather4"
        results = [fetched(gathers, suffixes, lane) for lane in range(len(PIXELS))]
        # The comparison is for equality, with a reference that misses in the last lane.
        references = [lane[-1] for lane in results[:-1]] + [-1]
        addresses = [address(suffixes, lane, references[lane], a16) for lane in range(len(PIXELS))]
        if "c" in suffixes:
            results = [[int(value == reference) for value in lane]
                       for lane, reference in zip(results, references)]
        data = free + len(addresses[0])
        code.append(f"{words(gathers, suffixes, data, free, arch, a16)} # {opcode}")
        sets += [f"set v{free + n} = {{{', '.join(map(hex, lanes))}}}"
                 for n, lanes in enumerate(zip(*addresses))]
        expects += [f"expect v{data + n}.f32 == {{{', '.join(map(str, lanes))}}} # {opcode}"
                    for n, lanes in enumerate(zip(*results))]
        free = data + len(results[0])
    return "\n".join([
        f"case {name}", f"arch {arch}", f"threads {len(PIXELS)}",
        f"image t size {SIZE} {SIZE} format 32_float levels {LEVELS} from {TEXELS}", *code,
        "words 0xBF810000", "set s[0:7] = tsharp(t)",
        "set s[8:11] = ssharp(mip_filter=point, depth_compare_func=equal)", *sets, "run", *expects,
        ""])


def cases(opcodes):
    """`opcodes` has the names that each target has."""
    most = 20
    for arch, a16 in ("gfx700", False), ("gfx1013", False), ("gfx1030", True):
        names = [name for name in opcodes[arch]
                 if re.fullmatch(r"image_(sample|gather4)(_\w+)?", name)]
        assert names
        for start in range(0, len(names), most):
            yield case(f"sampling-{arch}{'-a16' * a16}-{start // most + 1}", arch,
                       names[start:start + most], a16)
