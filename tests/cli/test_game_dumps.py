"""What a game's dump folder holds beyond plain pairs, each as its emulator's source writes it."""
import shutil

import example_pairs as pairs
from example_pairs import Pair, floats, shadps4_module
from support import ROOT
from test_pairs import PairTest


def zero_one_shuffle(m, vector, selects):
    constants = m.declare(f"OpConstantComposite %float4 {m.word(0.0)} {m.word(1.0)}"
                          f" {m.word(0.0)} {m.word(0.0)}")
    return m.op("VectorShuffle", "float4", "%" + constants, vector,
                *(str("01??xyzw".index(select)) for select in selects))


def fetched_vertex(location=0):
    """Scaled integers that are read as zy01, in a draw with a first vertex."""
    fetch = """
        s_load_dwordx4 s[8:11], s[2:3], 0
        v_add_i32 v0, vcc, s4, v0
        s_waitcnt lgkmcnt(0)
        buffer_load_format_xyzw v[4:7], v0, s[8:11], 0 idxen
        s_waitcnt vmcnt(0)
        s_setpc_b64 s[0:1]"""
    guest = """
        s_swappc_b64 s[0:1], s[0:1]
        exp pos0 v4, v5, v6, v7 done
        exp param0 v0, off, off, off
        s_endpgm"""
    m, _ = shadps4_module("Vertex")
    fetched = m.variable("vs_in_attr0", "Input", "uint4", "Location 0")
    channels = [m.op("ConvertUToF", "float", m.load("uint", fetched, n)) for n in range(4)]
    m.store(zero_one_shuffle(m, m.op("CompositeConstruct", "float4", *channels), "zy01"), "float4",
            m.variable("position", "Output", "float4", "BuiltIn Position"))
    m.store(*floats(m, m.load("uint", m.built_in("VertexIndex", "uint"))), "float",
            m.variable("out_attr0", "Output", "float4", f"Location {location}"), 0)
    return Pair("vs_0x0000000000000001_0.bin", guest, m, fetch)


def flat_colour(before="", channels=4, change=lambda m, value: value):
    guest = f"""
        s_mov_b32 m0, s8
        v_interp_mov_f32 v2, p0, attr0.x
        {before}
        exp mrt0 v2, v2, v2, v2 done vm
        s_endpgm"""
    m, _ = shadps4_module("Fragment")
    x = m.load("float", m.variable("fs_in_attr0", "Input", "float4", "Location 0", "Flat"), 0)
    colour = m.variable("frag_color0", "Output", "float4", "Location 0")
    for n in range(channels):
        m.store(change(m, x), "float", colour, n)
    return Pair("fs_0x0000000000000002_0.bin", guest, m)


class CompiledIn(PairTest):
    def test_a_fetch_has_its_selects_its_conversion_and_its_first_vertex(self):
        self.agrees(fetched_vertex(), "read as zy01", "8_8_8_8_uscaled")

    def test_a_stored_image_may_have_one_channel(self):
        guest = """
            v_cvt_f32_u32 v4, v0
            v_mov_b32 v5, 2.0
            v_mov_b32 v1, 0
            image_store v[4:5], v[0:1], s[0:7] dmask:0x3 unorm
            s_endpgm"""
        m, _ = shadps4_module("GLCompute", threads=8)
        kind = m.declare("OpTypeImage %float 2D 0 0 0 2 Unknown")
        x = m.load("uint", m.built_in("LocalInvocationId", "uint3"), 0)
        data = m.op("CompositeConstruct", "float4", m.op("ConvertUToF", "float", x), 2.0, 0.0, 0.0)
        m.do("ImageWrite", m.load(kind, m.resource("cs_img0", 0, kind)),
             m.op("CompositeConstruct", m.declare("OpTypeVector %uint 2"), x, 0),
             zero_one_shuffle(m, data, "x000"))
        self.agrees(Pair("cs_0x0000000000000003_0.bin", guest, m), "read as x001")

    def test_the_bias_for_apples_gpus_is_no_fault(self):
        self.agrees(flat_colour(change=lambda m, x: m.op("FSub", "float", x, 1 / 127500)), "bias")

    def test_an_fmask_is_not_blamed(self):
        self.is_unchecked(flat_colour("image_load v2, v[0:1], s[0:7] dmask:0x1 unorm\n"
                                      "s_waitcnt vmcnt(0)"), "FMASK")


def unpacking(step="IAdd", root="Sqrt"):
    """sqrt(x * y + z + w) of bytes that are read as zyx1, three records on."""
    guest = """
        v_add_i32 v1, vcc, 3, v0
        buffer_load_format_xyzw v[4:7], v1, s[4:7], 0 idxen
        s_waitcnt vmcnt(0)
        v_mul_f32 v8, v4, v5
        v_add_f32 v8, v8, v6
        v_add_f32 v8, v8, v7
        v_sqrt_f32 v8, v8
        buffer_store_dword v8, v0, s[0:3], 0 idxen
        s_endpgm"""
    m, _ = shadps4_module("GLCompute", threads=32)
    thread = m.load("uint", m.built_in("LocalInvocationId", "uint3"), 0)
    word = m.load("uint", m.resource("ssbo_1", 0), 0,
                  m.op("IMul", "uint", m.op(step, "uint", thread, 3), 2))
    texel = m.glsl("UnpackUnorm4x8", "float4", word)
    z, y, x = (m.op("CompositeExtract", "float", texel, str(n)) for n in range(3))
    total = m.op("FAdd", "float", m.op("FAdd", "float", m.op("FMul", "float", x, y), z), 1.0)
    m.store(m.op("Bitcast", "uint", m.glsl(root, "float", total)), "uint", m.resource("ssbo_2", 1),
            0, m.op("IMul", "uint", thread, 3))
    return Pair("cs_0x0000000000000004_0.bin", guest, m)


class Blame(PairTest):
    def blamed(self, pair):
        return [each["instruction"].split()[0] for each in self.judge(pair, 1)["divergences"]]

    def test_a_format_is_fitted_beside_a_later_fault(self):
        self.assertEqual(self.blamed(unpacking(root="InverseSqrt")), ["v_sqrt_f32_e32"])

    def test_a_format_is_fitted_beside_a_fault_in_the_index(self):
        self.assertEqual(self.blamed(unpacking(step="ISub")), ["v_add_i32_e32"])

    def test_a_module_of_another_shader_is_blamed_on_no_instruction(self):
        pair = flat_colour("v_log_f32 v2, |v2|\nv_mul_f32 v2, 0x40a00000, v2\nv_exp_f32 v2, v2",
                           change=lambda m, x: m.glsl("Cos", "float", m.glsl("Sin", "float", x)))
        self.is_unchecked(pair, "of another shader")

    def test_a_guest_whose_outputs_have_no_right_value_is_no_pass(self):
        self.is_unchecked(flat_colour("v_xor_b32 v2, v2, v40", change=lambda m, x: 1.5),
                          "never wrote")

    def test_a_change_that_only_hides_a_lacked_operand_is_not_confirmed(self):
        pair = flat_colour("v_mul_f32 v3, v2, v2\nv_sub_f32 v2, 1.0, v3", change=lambda m, x: 1.0)
        self.assertEqual(self.differs(pair)["certainty"], "likely")

    def test_run_says_what_a_guessed_group_leaves_unchecked(self):
        dump = unpacking().write(self.folder)
        dump.with_suffix(".spv").unlink()
        self.assertIn("races and barriers weren't judged",
                      self.wavestep("run", "--check", dump).text)


class Outputs(PairTest):
    def test_a_colour_that_only_the_module_writes_is_no_pass(self):
        pair = flat_colour()
        m = pair.module
        m.store(0.5, "float", m.variable("frag_color2", "Output", "float4", "Location 2"), 0)
        self.is_unchecked(pair, "a colour at location 2, which the guest doesn't export")

    def test_sharpemu_pads_its_outputs_with_zeros(self):
        pair = pairs.sharpemu_pixel()
        m = pair.module
        m.store("%" + m.declare("OpConstantNull %float4"), "float4",
                m.variable("mrt2", "Output", "float4", "Location 1"))
        self.agrees(pair)

    def test_a_parameter_at_another_location_is_no_pass(self):
        self.is_unchecked(fetched_vertex(location=1), "param0 goes to location 1")

    def test_a_target_of_one_channel_is_neither_blamed_nor_passed(self):
        self.is_unchecked(flat_colour(channels=1), "leaves out mrt0.y")

    def test_the_alpha_for_coverage_is_not_passed_unseen(self):
        self.is_unchecked(flat_colour("exp mrtz off, off, off, v2"), "mrtz.w")


class Files(PairTest):
    SAMPLE = ROOT / "samples/dumps/cs_0x00000000c0ffee01_0"

    def put(self, *names):
        for name in names:
            (self.folder / name).parent.mkdir(exist_ok=True)
            shutil.copy(self.SAMPLE.with_suffix(".spv" if name.endswith(".spv") else ".bin"),
                        self.folder / name)

    def test_a_geometry_shaders_copy_shader_is_no_dump_of_its_own(self):
        self.put("cs_0x01_0.bin", "cs_0x01_0.spv", "vs_0x02_0.copy.bin")
        self.assertEqual(self.wavestep("diverge", "--list", ".").text.split(), ["./cs_0x01_0.bin"])

    def test_prospers_and_fpps4s_dumps_find_their_modules(self):
        self.put("vs_0_a0.bin", "vs_0_a0.spv", "success_vs_1_2_main_3.bin", "success_vs_1_2.spv",
                 "game_cs_0000000A.dump", "game_cs_0000000A.spv")
        self.assertNotIn(".spv", self.wavestep("diverge", "--list", ".").text)

    def test_a_module_of_another_dump_with_the_same_hash_is_not_taken(self):
        self.put("original/0000_new_shader_cs_9.bin", "original/0001_new_shader_cs_9.bin",
                 "0000_new_shader_cs_9.spv")
        self.assertIn("it has no module", self.wavestep("diverge", "--arch", "ps4", ".",
                                                        status=4).text)

    def test_a_metal_module_is_not_passed_over(self):
        dump = pairs.sharpemu_compute().write(self.folder)
        module = dump.with_name(dump.name.replace(".ir.txt", ".spv"))
        module.rename(module.with_suffix(".msl")).write_text("#include <metal_stdlib>\n")
        self.assertIn("Metal", self.wavestep("diverge", dump, status=4).text)
