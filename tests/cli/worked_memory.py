"""Cases for whole families of memory opcodes. What each must do is worked out from its name, by
AMD's definitions."""

import math
import random
import re
import struct
from fractions import Fraction

BASE = 0x100000
FILL = 0xA5B6C7D8
SIZES = {"byte": 1, "short": 2, "dword": 4, **{f"dwordx{n}": 4 * n for n in (2, 3, 4, 8, 16)}}
SCRATCH_OFFSET = 8


def registers(file, first, count):
    return f"{file}{first}" if count == 1 else f"{file}[{first}:{first + count - 1}]"


def dwords(data):
    return [int.from_bytes(data[at:at + 4], "little") for at in range(0, len(data), 4)]


def listed(values):
    return "{" + ", ".join(map(hex, values)) + "}"


def signed(value, bits):
    return value - (value >> bits - 1 << bits)


class Case:
    """One lane and one buffer, to which s[0:1], v[0:1] and the V# in s[4:7] point."""

    def __init__(self, name, arch):
        self.head = [f"case {name}", f"arch {arch}", "threads 1"]
        self.code, self.sets, self.expects = ["s_mov_b32 m0, -1"], [], []
        self.memory, self.free = bytearray(), {"s": 8, "v": 2}

    def place(self, data):
        self.memory += data + bytes(-len(data) % 8)
        return len(self.memory) - len(data) - -len(data) % 8

    def take(self, file, values):
        """Returns the first of some registers that start with these values."""
        first = self.free[file] + -self.free[file] % (4 if file == "s" else 1)
        self.free[file] = first + len(values)
        self.sets += [f"set {file}{first + n} = {value:#x}" for n, value in enumerate(values)]
        return first

    def expect(self, file, first, values, why):
        lane = "[0]" * (file == "v")
        self.expects += [f"expect {file}{first + n}{lane} == {value:#x} # {why}"
                         for n, value in enumerate(values)]

    def expect_memory(self, at, data, why, space="data"):
        self.expects.append(f"expect {space}.u8[{at}] == {listed(data)} # {why}")

    def __str__(self):
        content = listed(dwords(self.memory))
        return "\n".join([
            *self.head, *(f"asm {line}" for line in [*self.code, "s_endpgm"]),
            f"buffer data {len(self.memory)} at {BASE}", f"set data.u32[0] = {content}",
            f"set lds.u32[0] = {content}", f"set s[0:1] = {BASE}", f"set v[0:1] = {BASE}",
            "set s[4:7] = vsharp(data)", *self.sets, "run", *self.expects, ""])


def operands(family, data, at, result=None):
    """Of a load, which has no data; of a store; or of an atomic, which has both."""
    if family in ("flat", "global"):
        given = ", ".join(filter(None, [result, "v[0:1]", data]))
        return f"{given}{', off' * (family == 'global')} offset:{at}"
    if family == "scratch":
        return f"off, {data}, s2 offset:{at}" if data else f"{result}, off, s2 offset:{at}"
    return (data or result) + {"s": f", s[0:1], {at}", "s_scratch": f", s[0:1], {at}",
                               "s_buffer": f", s[4:7], {at}",
                               "buffer": f", off, s[4:7], 0 offset:{at}"}[family]


def file_of(family):
    return "s" if family in ("s", "s_buffer", "s_scratch") else "v"


def move(case, opcode):
    family, way, sign, size, d16, high = re.fullmatch(
        r"(\w+)_(load|store)_([us]?)(byte|short|dword(?:x\d+)?)(_d16)?(_hi)?", opcode).groups()
    file, size = file_of(family), SIZES[size]
    count = math.ceil(size / 4)
    before = bytes(0x81 + n for n in range(4 * count))
    at = case.place(before)
    if way == "store":
        data = bytes(0x11 + n for n in range(4 * count))
        given = registers(file, case.take(file, dwords(data)), count)
        access = f"{opcode} {operands(family, given, at)}"
        after = data[2 * bool(high):][:size] + before[size:]
    else:
        first = case.take(file, [FILL] * count)
        access = f"{opcode} {operands(family, None, at, registers(file, first, count))}"
        values, after = dwords(before[:size]), before
        if sign == "s":
            values[0] = signed(values[0], 8 * size) % 2 ** 32
        if d16:
            half = values[0] & 0xFFFF
            values[0] = half << 16 | FILL & 0xFFFF if high else FILL & 0xFFFF0000 | half
        case.expect(file, first, values, opcode)

    if family != "scratch":
        case.code.append(access)
        case.expect_memory(at, after, opcode)
        return
    # Only the program can reach its scratch.
    copy = case.take("v", dwords(before))
    for n in range(count):
        case.code.append(f"scratch_store_dword {operands(family, f'v{copy + n}', at + 4 * n)}")
    case.code.append(access)
    for n in range(count):
        case.code.append(f"scratch_load_dword {operands(family, None, at + 4 * n, f'v{copy + n}')}")
    case.expect("v", copy, dwords(after), opcode)


def combined(name, old, data, bits):
    """A compare-and-swap compares with 4."""
    def by_sign(value):
        return signed(value, bits)

    def by_float(value):
        return struct.unpack("<f" if bits == 32 else "<d", value.to_bytes(bits // 8, "little"))

    return {
        "swap": data, "write": data, "add": old + data, "sub": old - data, "rsub": data - old,
        "csub": max(old - data, 0), "and": old & data, "or": old | data, "xor": old ^ data,
        "umin": min(old, data), "smin": min(old, data, key=by_sign),
        "umax": max(old, data), "smax": max(old, data, key=by_sign),
        "fmin": min(old, data, key=by_float), "fmax": max(old, data, key=by_float),
        "inc": 0 if old >= data else old + 1, "dec": data if old == 0 or old > data else old - 1,
        "cmpswap": data if old == 4 else old,
        "fcmpswap": data if by_float(old) == (0,) else old,
    }[name] % 2 ** bits


def atomic_trials(name, bits):
    """Old values and data that tell each operation from every other."""
    def encoded(value):
        if not name.startswith("f"):
            return value % 2 ** bits
        return int.from_bytes(struct.pack("<f" if bits == 32 else "<d", value), "little")

    olds = (-3, -0.0, 9) if name.startswith("f") else (-3, 4, 9)
    return [(encoded(old), encoded(-2 if name.startswith("f") else 6)) for old in olds]


def atomic(case, opcode):
    family, name, wide = re.fullmatch(r"(\w+)_atomic_([a-z]+)(_x2)?", opcode).groups()
    file, size = file_of(family), 8 if wide else 4
    for old, data in atomic_trials(name, 8 * size):
        at = case.place(old.to_bytes(size, "little"))
        compared = {"cmpswap": [4], "fcmpswap": [0]}.get(name, [])
        values = dwords(b"".join(value.to_bytes(size, "little") for value in [data, *compared]))
        first = case.take(file, values)
        given, result = registers(file, first, len(values)), registers(file, first, size // 4)
        case.code.append(f"{opcode} {operands(family, given, at, result)} glc")
        case.expect(file, first, dwords(old.to_bytes(size, "little")), opcode)
        case.expect_memory(at, combined(name, old, data, 8 * size).to_bytes(size, "little"), opcode)


def atomic_within_lds(case, opcode):
    name, kind, bits = re.fullmatch(r"ds_([a-z]+)_src2_([biuf])(\d+)", opcode).groups()
    size = int(bits) // 8
    if name in ("min", "max") or kind == "f":
        name = {"i": "s", "u": "u", "f": "f"}[kind] + name
    for old, data in atomic_trials(name, 8 * size):
        at = case.place(old.to_bytes(size, "little") + data.to_bytes(size, "little"))
        case.code.append(f"{opcode} v{case.take('v', [at])} offset:{size // 4}")
        if name == "fadd":
            after = struct.pack("<f", sum(struct.unpack("<2f", case.memory[at:at + 8])))
        else:
            after = combined(name, old, data, 8 * size).to_bytes(size, "little")
        case.expect_memory(at, after, opcode, "lds")


def typed_move(case, opcode):
    """The format is four floats, for which the V# is in s[8:11]."""
    typed, way, d16, high, channels = re.fullmatch(
        r"(t?)buffer_(load|store)_format(_d16)?(_hi)?_([xyzw]+)", opcode).groups()
    if case.free["s"] == 8:
        case.take("s", [BASE, 0, 0x1000, 0x3104DFAC])
    values = [1.5, -2, 0.25, 8][:len(channels)]
    fill = struct.pack("<I", FILL)
    held = fill[:2 * bool(high)] + struct.pack(f"<{len(values)}{'e' if d16 else 'f'}", *values)
    held = dwords(held + fill[4 - -len(held) % 4:])
    at = case.place(struct.pack("<4f", 1.5, -2, 0.25, 8) if way == "load" else bytes(16))
    first = case.take("v", [FILL] * len(held) if way == "load" else held)
    format_name = " format:[BUF_FMT_32_32_32_32_FLOAT]" * bool(typed)
    if high:  # which LLVM 14 lacks
        case.code.append(f".long {0xE0980000 + (way == 'store' and 1 << 18) + at}, "
                         f"{0x80020000 | first << 8}")
    else:
        case.code.append(f"{opcode} {registers('v', first, len(held))}, off, s[8:11], 0"
                         f"{format_name} offset:{at}")
    case.expect("v", first, held, opcode)
    case.expect_memory(at, struct.pack(f"<{len(values)}f", *values), opcode)


def channel_value(code, bits, number):
    """As a register holds it."""
    whole = signed(code, bits) if number.startswith("S") else code
    if number.endswith("INT") or bits == 32:
        return whole % 2 ** 32
    if number == "FLOAT":
        value, = struct.unpack("<e", struct.pack("<H", code if bits == 16 else code << 15 - bits))
    elif number.endswith("NORM"):
        value = max(Fraction(whole, 2 ** (bits - (number == "SNORM")) - 1), -1)
    else:
        value = whole
    return int.from_bytes(struct.pack("<f", value), "little")


def element(case, name):
    """Loads an element of one format, and stores it again."""
    layout, number = name.rsplit("_", 1)
    widths = [int(bits) for bits in reversed(layout.split("_"))]
    generator, stored = random.Random(name), 0
    # With the second bit clear and the lowest set, it's no NaN, and no second way to write -1.
    codes = [generator.getrandbits(bits) & ~(1 << bits - 2) | 1 for bits in widths]
    for code, bits in reversed([*zip(codes, widths)]):
        stored = stored << bits | code
    data = stored.to_bytes(sum(widths) // 8, "little")
    at, copy = case.place(data), case.place(bytes(len(data)))
    first = case.take("v", [FILL] * len(widths))
    spelled = (f"BUF_DATA_FORMAT_{layout},BUF_NUM_FORMAT_{number}" if "arch gfx700" in case.head
               else f"BUF_FMT_{name}")
    for way, offset in ("load", at), ("store", copy):
        case.code.append(f"tbuffer_{way}_format_{'xyzw'[:len(widths)]} "
                         f"{registers('v', first, len(widths))}, off, s[4:7], 0 "
                         f"format:[{spelled}] offset:{offset}")
    case.expect("v", first, [channel_value(*pair, number) for pair in zip(codes, widths)], name)
    case.expect_memory(copy, data, name)


def formats():
    fixed = ["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT"]
    for layouts, numbers in (("8 8_8 8_8_8_8 10_10_10_2 2_10_10_10", fixed),
                             ("16 16_16 16_16_16_16 10_11_11 11_11_10", [*fixed, "FLOAT"]),
                             ("32 32_32 32_32_32 32_32_32_32", ["UINT", "SINT", "FLOAT"])):
        yield from (f"{layout}_{number}" for layout in layouts.split() for number in numbers)


def cases(opcodes):
    """`opcodes` has the names that each target has."""
    def packed(title, arch, add, names, most):
        assert names, title
        for start in range(0, len(names), most):
            case = Case(f"{title}-{arch}-{start // most + 1}", arch)
            case.sets.append(f"set s2 = {SCRATCH_OFFSET}")
            for name in names[start:start + most]:
                add(case, name)
            yield str(case)

    for title, arch, add, pattern, most in (
            ("scalar-moves", "gfx1013", move, r"s_\w*(load|store)_dword\w*", 10),
            ("moves", "gfx1030", move, r"[bfgs][a-z]+_(load|store)_[^f]*(?<!addtid)", 48),
            ("scalar-atomics", "gfx1013", atomic, r"s_\w*atomic_\w+", 7),
            ("atomics", "gfx1030", atomic, r"(buffer|flat|global)_atomic_\w+", 34),
            ("lds-atomics", "gfx700", atomic_within_lds, r"ds_\w+_src2_\w+", 40),
            ("lds-atomics", "gfx1013", atomic_within_lds, r"ds_add_src2_f32", 1),
            ("typed-moves", "gfx1030", typed_move, r"t?buffer_\w+_format_\w+", 40)):
        names = [name for name in opcodes[arch] if re.fullmatch(pattern, name)]
        yield from packed(title, arch, add, names, most)
    for arch in "gfx700", "gfx1013":
        yield from packed("formats", arch, element, [*formats()], 80)
