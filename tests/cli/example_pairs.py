"""Guest programs beside modules of our own, each laid out as one of the emulators lays out its own.

Run as a program, this writes the sample pairs below the folder that it is given, `samples`.
"""
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from module_text import ModuleText, shadps4_module  # noqa: E402


@dataclass
class Pair:
    dump: str  # its path in the emulator's folder
    guest: str
    module: ModuleText
    fetch: str = ""

    def write(self, folder):
        """Gives the dump's path."""
        dump = folder / self.dump
        dump.parent.mkdir(parents=True, exist_ok=True)
        arch = "gfx700" if "_0x" in dump.name else "gfx1013"
        instructions = assemble(self.guest, arch)
        dump.write_bytes(listing(instructions) if dump.suffix == ".txt" else b"".join(instructions))
        if self.fetch:
            fetch = dump.with_name(dump.name.replace("_0.bin", ".fetch.bin"))
            fetch.write_bytes(b"".join(assemble(self.fetch, arch)))
        module = re.sub(r"(\.bin|\.ir\.txt)$", ".spv", self.dump).replace("original/", "")
        subprocess.run(["spirv-as", "--target-env", "spv1.5", "-o", folder / module, "-"],
                       input=self.module.text(), text=True, check=True)
        return dump


def assemble(source, arch):
    options = ["-mattr=+wavefrontsize64,-wavefrontsize32"] if arch != "gfx700" else []
    text = subprocess.run(["llvm-mc", "-arch=amdgcn", f"-mcpu={arch}", "-show-encoding", *options],
                          input=source, text=True, capture_output=True, check=True).stdout
    return [bytes(int(byte, 16) for byte in found.split(","))
            for found in re.findall(r"encoding: \[(.*)\]", text)]


def listing(instructions):
    lines, pc = ["address=0x0000000900000000", "pc words opcode"], 0
    for code in instructions:
        words = [code[at:at + 4][::-1].hex().upper() for at in range(0, len(code), 4)]
        lines.append(f"0x{pc:04X} {'_'.join(words)} Instruction")
        pc += len(code)
    return "\n".join([*lines, ""]).encode()


def floats(m, *words):
    return [m.op("Bitcast", "float", word) for word in words]


# ---- shadPS4.

def shadps4_compute(stride=12, add="IAdd", unpack=False, change=lambda m, value: value):
    """out[thread] = in[thread].y + a table's dword + s2, where s3 is the group."""
    guest = f"""
        s_load_dwordx4 s[8:11], s[0:1], 8
        s_load_dwordx4 s[4:7], s[0:1], 0
        s_load_dword s12, s[0:1], 5
        s_lshl_b32 s3, s3, 5
        v_add_i32 v0, vcc, s3, v0
        s_waitcnt lgkmcnt(0)
        buffer_load_{"format_x" if unpack else "dword"} v1, v0, s[8:11], 0 idxen offset:4
        s_waitcnt vmcnt(0)
        v_add_i32 v1, vcc, s12, v1
        v_add_i32 v1, vcc, s2, v1
        buffer_store_dword v1, v0, s[4:7], 0 idxen
        s_endpgm"""
    m, push = shadps4_module("GLCompute", threads=32)
    source, target, flat = (m.resource(name, binding) for binding, name in
                            enumerate(["ssbo_1", "ssbo_2", "srt_flatbuf"]))
    group = m.load("uint", m.built_in("WorkgroupId", "uint3"), 0)
    thread = m.op("IAdd", "uint", m.op("ShiftLeftLogical", "uint", group, 5),
                  m.load("uint", m.built_in("LocalInvocationId", "uint3"), 0))
    value = m.load("uint", source, 0,
                   m.op("IAdd", "uint", m.op("IMul", "uint", thread, stride // 4), 1))
    if unpack:
        halves = m.glsl("UnpackSnorm2x16", "float2", value)
        value = m.op("Bitcast", "uint", m.op("CompositeExtract", "float", halves, "1"))
    value = m.op(add, "uint", value, m.load("uint", flat, 0, 20))
    value = m.op("IAdd", "uint", value, m.name(m.load("uint", push, 4, 0), "ud_2"))
    m.store(change(m, value), "uint", target, 0, m.op("IMul", "uint", thread, 2))
    return Pair("cs_0x00000000c0ffee01_0.bin", guest, m)


def shadps4_healing():
    """The last lesson's: a signed compare is made without signs."""
    guest = """
        v_lshlrev_b32 v0, 2, v0
        buffer_load_dword v1, v0, s[0:3], 0 offen
        s_mov_b64 s[4:5], exec
        s_waitcnt vmcnt(0)
        v_cmpx_gt_i32 vcc, 10, v1
        v_add_i32 v1, vcc, 10, v1
        s_mov_b64 exec, s[4:5]
        buffer_store_dword v1, v0, s[0:3], 0 offen
        s_endpgm"""
    m, _ = shadps4_module("GLCompute", threads=8)
    health = m.resource("ssbo_1", 0)
    thread = m.load("uint", m.built_in("LocalInvocationId", "uint3"), 0)
    index = m.op("ShiftRightLogical", "uint", m.op("ShiftLeftLogical", "uint", thread, 2), 2)
    value = m.load("uint", health, 0, index)
    is_weak = m.op("UGreaterThan", "bool", 10, value)
    m.store(m.op("Select", "uint", is_weak, m.op("IAdd", "uint", value, 10), value), "uint", health,
            0, index)
    return Pair("cs_0x00000000c0ffee07_0.bin", guest, m)


def shadps4_pixel(order="xyzw", keeps="FOrdGreaterThan", target=0, tint="v_mul_f32",
                  change=lambda m, value: value):
    """A texture, tinted by the screen's x and cut out by its alpha."""
    guest = f"""
        s_mov_b64 s[14:15], exec
        s_wqm_b64 exec, exec
        s_mov_b32 m0, s12
        v_interp_p1_f32 v4, v0, attr1.x
        v_interp_p2_f32 v4, v1, attr1.x
        v_interp_p1_f32 v5, v0, attr1.y
        v_interp_p2_f32 v5, v1, attr1.y
        image_sample v[4:7], v[4:5], s[0:7], s[8:11] dmask:0xf
        s_waitcnt vmcnt(0)
        {tint} v4, v2, v4
        v_cmp_gt_f32 vcc, 0.5, v7
        s_andn2_b64 exec, s[14:15], vcc
        exp mrt0 v4, v5, v6, v7 done vm
        s_endpgm"""
    m, _ = shadps4_module("Fragment")
    place = m.variable("fs_in_attr1", "Input", "float4", "Location 0")
    colour = m.variable(f"frag_color{target}", "Output", "float4", f"Location {target}")
    image = m.op("SampledImage", "sampled", m.load("image", m.resource("fs_img0", 0, "image")),
                 m.load("sampler", m.resource("fs_sampsgpr:8", 1, "sampler")))
    texel = m.op("ImageSampleImplicitLod", "float4", image, m.op(
        "CompositeConstruct", "float2", m.load("float", place, 0), m.load("float", place, 1)))
    channels = {name: m.op("CompositeExtract", "float", texel, str(n)) for n,
                name in enumerate("xyzw")}
    channels["x"] = m.op("FMul", "float", m.load("float", m.built_in("FragCoord", "float4"), 0),
                         change(m, channels["x"]))
    m.kill_if(m.op(keeps, "bool", 0.5, channels["w"]))
    for n, name in enumerate(order):
        m.store(channels[name], "float", colour, n)
    return Pair("fs_0x00000000c0ffee02_0.bin", guest, m)


def shadps4_packed(number=3):
    """The module leaves the rounding of a compressed export to the target."""
    guest = """
        s_mov_b32 m0, s0
        v_interp_p1_f32 v2, v0, attr0.x
        v_interp_p2_f32 v2, v1, attr0.x
        v_mul_f32 v3, v2, v2
        v_cvt_pkrtz_f16_f32 v2, v2, v3
        exp mrt0 v2, v2, v2, v2 done compr vm
        s_endpgm"""
    m, _ = shadps4_module("Fragment")
    x = m.load("float", m.variable("fs_in_attr0", "Input", "float4", "Location 0"), 0)
    colour = m.variable("frag_color0", "Output", "float4", "Location 0")
    for n, value in enumerate([x, m.op("FMul", "float", x, x)] * 2):
        m.store(value, "float", colour, n)
    return Pair(f"fs_0x00000000c0ffee{number:02x}_0.bin", guest, m)


def shadps4_vertex(negates=True, number=4):
    """A fetched position, whose w is selected as 1, and whose y is flipped and waved."""
    fetch = """
        s_load_dwordx4 s[8:11], s[2:3], 0
        s_waitcnt lgkmcnt(0)
        buffer_load_format_xyzw v[4:7], v0, s[8:11], 0 idxen
        s_waitcnt vmcnt(0)
        s_setpc_b64 s[0:1]"""
    guest = """
        s_swappc_b64 s[0:1], s[0:1]
        v_sin_f32 v8, v4
        v_mad_f32 v5, -v5, s4, v8
        v_floor_f32 v9, v5
        v_cvt_f32_u32 v0, v0
        exp pos0 v4, v5, v6, v7 done
        exp param0 v0, v9, off, off
        s_endpgm"""
    m, push = shadps4_module("Vertex")
    fetched = m.variable("vs_in_attr0", "Input", "float4", "Location 0")
    position = m.variable("position", "Output", "float4", "BuiltIn Position")
    parameter = m.variable("out_attr0", "Output", "float4", "Location 0")
    x, y, z = (m.load("float", fetched, n) for n in range(3))
    scale, = floats(m, m.name(m.load("uint", push, 4, 1), "ud_4"))
    wave = m.glsl("Sin", "float", m.op("FMul", "float", x, 6.28318548))
    y = m.glsl("Fma", "float", m.op("FNegate", "float", y) if negates else y, scale, wave)
    for n, value in enumerate([x, y, z, 1.0]):
        m.store(value, "float", position, n)
    vertex = m.load("uint", m.built_in("VertexIndex", "uint"))
    m.store(m.op("ConvertUToF", "float", vertex), "float", parameter, 0)
    m.store(m.glsl("Floor", "float", y), "float", parameter, 1)
    return Pair(f"vs_0x00000000c0ffee{number:02x}_0.bin", guest, m, fetch)


# ---- KytyPS5.

def kytyps5_compute(multiply="IMul", buffers=2):
    """A dead load has no binding, and the flat buffer starts with the descriptor."""
    guest = """
        v_lshl_add_u32 v0, s8, 6, v0
        s_load_dword s12, s[4:5], 0x20
        s_load_dwordx4 s[8:11], s[4:5], 0
        s_load_dwordx4 s[16:19], s[4:5], 0x40
        s_mov_b32 s20, s6
        s_waitcnt lgkmcnt(0)
        buffer_load_dword v2, v0, s[16:19], 0 idxen
        buffer_load_dword v1, v0, s[8:11], 0 idxen
        s_waitcnt vmcnt(0)
        v_mul_lo_u32 v1, s12, v1
        v_xor_b32 v1, s7, v1
        buffer_store_dword v1, v0, s[0:3], 0 idxen
        s_endpgm"""
    m = ModuleText("GLCompute")
    data, flat = m.resource("buffers", 0, elements=buffers), m.resource("flattened_srt", 33)
    dwords = m.array("uint", 8)
    m.decorations.append(f"OpDecorate %{dwords} ArrayStride 4")
    user = m.push("vsharp", (dwords, 0))
    group = m.load("uint", m.built_in("WorkgroupId", "uint3"), 0)
    thread = m.op("IAdd", "uint", m.op("ShiftLeftLogical", "uint", group, 6),
                  m.load("uint", m.built_in("LocalInvocationId", "uint3"), 0))

    def index(stride):
        return m.op("ShiftRightLogical", "uint", m.op("IMul", "uint", thread, stride), 2)
    value = m.op(multiply, "uint", m.load("uint", flat, 0, 4),
                 m.load("uint", data, 0, 0, index(20)))
    m.store(m.op("BitwiseXor", "uint", m.load("uint", user, 0, 6), value), "uint", data, 1, 0,
            index(8))
    return Pair("original/0000_new_shader_cs_0000000900000000.bin", guest, m)


def kytyps5_vertex(scale=2.0):
    """The fetch becomes an input, and its tables leave the push constants."""
    guest = """
        s_load_dword s20, s[8:9], 0
        s_load_dwordx4 s[24:27], s[10:11], 0
        s_waitcnt lgkmcnt(0)
        s_cmp_eq_u32 s20, 0
        s_cselect_b64 vcc, -1, 0
        v_cndmask_b32 v1, v8, v5, vcc
        buffer_load_format_xy v[10:11], v1, s[24:27], 0 idxen
        s_waitcnt vmcnt(0)
        v_mul_f32 v12, 2.0, v10
        v_add_f32 v13, s12, v11
        exp prim v0, off, off, off done
        exp pos0 v10, v11, v12, v13 done
        s_endpgm"""
    m = ModuleText("Vertex")
    dwords = m.array("uint", 1)
    m.decorations.append(f"OpDecorate %{dwords} ArrayStride 4")
    offset, = floats(m, m.load("uint", m.push("vsharp", (dwords, 0)), 0, 0))
    fetched = m.variable("in_attr_3", "Input", "float2", "Location 3")
    x, y = (m.load("float", fetched, n) for n in range(2))
    position = m.op("CompositeConstruct", "float4", x, y, m.op("FMul", "float", scale, x),
                    m.op("FAdd", "float", offset, y))
    m.store(position, "float4", m.variable("position", "Output", "float4", "BuiltIn Position"))
    return Pair("original/0001_new_shader_vs_00000000c0ffee05.bin", guest, m)


# ---- SharpEmu.

def sharpemu_module(model, elements, threads=64):
    m = ModuleText(model, threads)
    m.variable("vgprPackedHalf", "Private", "float2")
    m.variable("guestBufferByteBias", "Private", "uint")
    return m, m.resource("guestBuffers", 0, elements=elements)


def sharpemu_compute(shift=2):
    """A table is an element too, and the V#'s stride is read as the module runs."""
    guest = """
        s_load_dwordx4 s[4:7], s[0:1], 0x10
        v_lshl_add_u32 v0, s2, 4, v0
        v_lshlrev_b32 v1, 2, v0
        s_waitcnt lgkmcnt(0)
        buffer_store_dword v1, v0, s[4:7], 0 idxen
        s_endpgm"""
    m, buffers = sharpemu_module("GLCompute", 3, threads=16)
    sgprs = m.variable("sgpr", "Private", m.array("uint", 128))
    m.store(m.load("uint", buffers, 2, 0, 0), "uint", sgprs, 0)
    groups = m.load("uint3", m.built_in("WorkgroupId", "uint3"))
    m.store(m.op("CompositeExtract", "uint", groups, "0"), "uint", sgprs, 2)
    stride = m.op("BitFieldUExtract", "uint", m.load("uint", buffers, 0, 0, 5), 16, 14)
    thread = m.op("IAdd", "uint", m.op("ShiftLeftLogical", "uint", m.load("uint", sgprs, 2), 4),
                  m.load("uint", m.built_in("LocalInvocationId", "uint3"), 0))
    m.store(m.op("ShiftLeftLogical", "uint", thread, shift), "uint", buffers, 1, 0,
            m.op("ShiftRightLogical", "uint", m.op("IMul", "uint", thread, stride), 2))
    return Pair("0000000900000000-0000000000000001.cs.ir.txt", guest, m)


def sharpemu_pixel(exports_depth=False):
    """The vertex stage's buffers lie between the pixel stage's own and its SGPRs."""
    guest = f"""
        s_mov_b32 m0, s5
        s_buffer_load_dword s8, s[0:3], 8
        v_interp_p1_f32 v2, v0, attr2.z
        v_interp_p2_f32 v2, v1, attr2.z
        s_waitcnt lgkmcnt(0)
        v_mul_f32 v3, s8, v2
        v_add_f32 v4, s4, v2
        {"exp mrtz v2, off, off, off" if exports_depth else ""}
        exp mrt1 v2, v3, v4, v4 done vm
        s_endpgm"""
    m, buffers = sharpemu_module("Fragment", 5)
    bias, scale = floats(m, m.load("uint", buffers, 3, 0, 4), m.load("uint", buffers, 0, 0, 2))
    z = m.load("float", m.variable("input", "Input", "float4", "Location 2"), 2)
    biased = m.op("FAdd", "float", bias, z)
    colour = m.op("CompositeConstruct", "float4", z, m.op("FMul", "float", scale, z), biased,
                  biased)
    m.store(colour, "float4", m.variable("mrt1", "Output", "float4", "Location 0"))
    return Pair("0000000900000100-0000000000000002.ps.ir.txt", guest, m)


def write_samples(folder):
    for pair in (shadps4_compute(), shadps4_pixel(), shadps4_packed(3), shadps4_packed(6),
                 shadps4_vertex(negates=False)):
        pair.write(folder)


if __name__ == "__main__":
    write_samples(Path(sys.argv[1]) / "dumps")
    shadps4_healing().write(Path(sys.argv[1]) / "lessons/dumps")
