"""Random pixel shaders of any length, each as a dump with its module."""
import random
import subprocess
from collections import defaultdict
from pathlib import Path

from module_text import ModuleText, shadps4_module

V_ADD_F32, V_SUB_F32, V_MUL_F32, V_MAC_F32, V_CNDMASK_B32 = 3, 4, 8, 0x1F, 0
V_CMP_LT_F32, V_FRACT_F32, V_INTERP, VGPR = 0x7C020000, 0x7E004000, 0xC8000000, 256
S_MOV_M0_S4, S_BUFFER_LOAD_X4_S8 = 0xBEFC0304, 0xC2840100
S_WAITCNT, S_ENDPGM = 0xBF8C007F, 0xBF810000
EXP_MRT0 = [0xF800180F, 0x05040302]
FIRST, VALUES = 2, 8  # the VGPRs that hold the work


def vop2(opcode: int, result: int, first: int, second: int) -> int:
    return opcode << 25 | result << 17 | second << 9 | first


class PixelShader:
    """Float arithmetic on two attributes and four constants, for gfx700 and as shadPS4 lays it out.

    Each result takes in the value that it replaces, so that none is dead.
    """

    def __init__(self, seed: int, fault_at: int = 0, limit: float = 1000) -> None:
        """With `fault_at`, the module subtracts for the first addition from that word on.

        A value that may pass `limit` is cut to its fraction, or all would end as NaNs.
        """
        self.fault_at, self.limit = fault_at, limit
        self.sizes: dict[int, float] = defaultdict(lambda: 2)
        self.chance = random.Random(seed)
        self.module: ModuleText = shadps4_module("Fragment")[0]
        self.words = [S_MOV_M0_S4, S_BUFFER_LOAD_X4_S8, S_WAITCNT]
        m = self.module
        buffer = m.resource("ssbo_1", 0)
        self.values = {8 + n: m.op("Bitcast", "float", m.load("uint", buffer, 0, n))
                       for n in range(4)}
        for attribute in range(VALUES // 4):
            source = m.variable(f"fs_in_attr{attribute}", "Input", "float4",
                                f"Location {attribute}")
            for channel in range(4):
                vgpr = FIRST + 4 * attribute + channel
                head = V_INTERP | vgpr << 18 | attribute << 10 | channel << 8
                self.words += [head, head | 1 << 16 | 1]
                self.values[VGPR + vgpr] = m.load("float", source, channel)

    def add_instruction(self) -> None:
        m, values = self.module, self.values
        result = self.chance.randrange(FIRST, FIRST + VALUES)
        source = self.chance.choice([code for code in values if code != VGPR + result])
        own, other, kind = values[VGPR + result], values[source], self.chance.randrange(10)
        sizes, code = self.sizes, VGPR + result
        if sizes[code] > self.limit:
            kind = 6
        elif sizes[source] > self.limit:
            return
        if kind < 3:
            opcode, name = [(V_ADD_F32, "FAdd"), (V_SUB_F32, "FSub"), (V_MUL_F32, "FMul")][kind]
            self.words.append(vop2(opcode, result, source, result))
            if name == "FAdd" and 0 < self.fault_at < len(self.words):
                name, self.fault_at = "FSub", 0
            value = m.op(name, "float", other, own)
            sizes[code] = sizes[code] * sizes[source] if kind == 2 else sizes[code] + sizes[source]
        elif kind < 6:
            factor = self.chance.randrange(FIRST, FIRST + VALUES)
            self.words.append(vop2(V_MAC_F32, result, source, factor))
            value = m.glsl("Fma", "float", other, values[VGPR + factor], own)
            sizes[code] += sizes[source] * sizes[VGPR + factor]
        elif kind < 9 or source < VGPR:
            self.words.append(V_FRACT_F32 | result << 17 | VGPR + result)
            value = m.glsl("Fract", "float", own)
            sizes[code] = 1
        else:
            self.words += [V_CMP_LT_F32 | result << 9 | source,
                           vop2(V_CNDMASK_B32, result, source, result)]
            value = m.op("Select", "float", m.op("FOrdLessThan", "bool", other, own), own, other)
            sizes[code] = max(sizes[code], sizes[source])
        values[code] = value

    def write(self, folder: Path, number: int, instructions: int) -> str:
        while len(self.words) < instructions - 2:
            self.add_instruction()
        colour = self.module.variable("frag_color0", "Output", "float4", "Location 0")
        for channel in range(4):
            self.module.store(self.values[VGPR + FIRST + channel], "float", colour, channel)
        dump = folder / f"fs_0x{number:016x}_0.bin"
        dump.write_bytes(b"".join(word.to_bytes(4, "little")
                                  for word in [*self.words, *EXP_MRT0, S_ENDPGM]))
        subprocess.run(["spirv-as", "--target-env", "spv1.5", "-o", dump.with_suffix(".spv"), "-"],
                       input=self.module.text(), text=True, check=True)
        return str(dump)
