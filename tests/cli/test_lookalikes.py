"""Faults of modules that look like other faults or like none, and what only looks like one."""
from example_pairs import ModuleText, Pair, floats, shadps4_module, shadps4_packed
from test_pairs import PairTest


def masked_copy(inverts=False, folds=False,
                index=lambda m, thread: m.op("BitwiseXor", "uint", thread, 5)):
    """Threads below 20 copy the element whose index is their own xor 5."""
    guest = """
        v_cmp_gt_u32 vcc, 20, v0
        s_and_saveexec_b64 s[8:9], vcc
        s_cbranch_execz 6
        v_xor_b32 v1, 5, v0
        buffer_load_dword v1, v1, s[0:3], 0 idxen
        s_waitcnt vmcnt(0)
        buffer_store_dword v1, v0, s[4:7], 0 idxen
        s_endpgm"""
    m, _ = shadps4_module("GLCompute", threads=64)
    source, target = m.resource("ssbo_1", 0), m.resource("ssbo_2", 1)
    thread = m.load("uint", m.built_in("LocalInvocationId", "uint3"), 0)
    is_on = m.op("UGreaterThan", "bool", 20, thread)
    m.kill_if(is_on if inverts else m.op("LogicalNot", "bool", is_on))
    m.body[m.body.index("OpKill")] = "OpReturn"
    place = index(m, thread)
    value = m.load("uint", source, 0, place if folds else m.op("IMul", "uint", place, 4))
    m.store(value, "uint", target, 0, m.op("IMul", "uint", thread, 2))
    return Pair("cs_0x00000000c0ffee07_0.bin", guest, m)


def choice(swaps=False):
    """A bit of s4 chooses between s5 and s6."""
    guest = """
        s_bitcmp1_b32 s4, 2
        s_cselect_b32 s5, s5, s6
        v_add_i32 v1, vcc, s5, v0
        buffer_store_dword v1, v0, s[0:3], 0 idxen
        s_endpgm"""
    m, push = shadps4_module("GLCompute", threads=64)
    flags, *sides = (m.name(m.load("uint", push, 4, n), f"ud_{4 + n}") for n in range(3))
    is_set = m.op("INotEqual", "bool", m.op("BitwiseAnd", "uint", flags, 4), 0)
    chosen = m.op("Select", "uint", is_set, *(sides[::-1] if swaps else sides))
    thread = m.load("uint", m.built_in("LocalInvocationId", "uint3"), 0)
    m.store(m.op("IAdd", "uint", chosen, thread), "uint", m.resource("ssbo_1", 0), 0,
            m.op("IMul", "uint", thread, 2))
    return Pair("cs_0x00000000c0ffee08_0.bin", guest, m)


def square(channel=1):
    """The module loads a whole attribute, and squares one channel of it."""
    guest = """
        s_mov_b32 m0, s0
        v_interp_p1_f32 v2, v0, attr0.y
        v_interp_p2_f32 v2, v1, attr0.y
        v_mul_f32 v3, v2, v2
        exp mrt0 v3, v3, v3, v3 done vm
        s_endpgm"""
    m, _ = shadps4_module("Fragment")
    whole = m.load("float4", m.variable("fs_in_attr0", "Input", "float4", "Location 0"))
    x = m.op("CompositeExtract", "float", whole, str(channel))
    colour = m.variable("frag_color0", "Output", "float4", "Location 0")
    for n in range(4):
        m.store(m.op("FMul", "float", x, x), "float", colour, n)
    return Pair("fs_0x00000000c0ffee09_0.bin", guest, m)


def normalized_pack(kind="Unorm"):
    """Packs a thousand floats between a half and one, so that some products round to ties."""
    guest = f"""
        v_cvt_f32_u32 v1, v0
        v_mul_f32 v1, 0x39ff002a, v1
        v_add_f32 v1, 0.5, v1
        v_cvt_pknorm_{"u" if kind == "Unorm" else "i"}16_f32_e64 v1, -v1, v1
        buffer_store_dword v1, v0, s[0:3], 0 idxen
        s_endpgm"""
    m, _ = shadps4_module("GLCompute", threads=1024)
    thread = m.load("uint", m.built_in("LocalInvocationId", "uint3"), 0)
    x = m.op("FMul", "float", *floats(m, 0x39ff002a), m.op("ConvertUToF", "float", thread))
    x = m.op("FAdd", "float", 0.5, x)
    both = m.op("CompositeConstruct", "float2", m.op("FNegate", "float", x), x)
    m.store(m.glsl(f"Pack{kind}2x16", "uint", both), "uint", m.resource("ssbo_1", 0), 0,
            m.op("IMul", "uint", thread, 2))
    return Pair("cs_0x00000000c0ffee0a_0.bin", guest, m)


def underflow(tiny="v3"):
    """The guest flushes a product that would round up to a normal, and multiplies by infinity."""
    guest = f"""
        v_cvt_f32_u32 v1, v0
        v_mul_f32 v2, 0, v1
        v_add_f32 v1, 0x3f7fffff, v2
        v_mov_b32 v3, 0x00800000
        v_mul_f32 v1, {tiny}, v1
        v_mul_f32 v1, 0x7f800000, v1
        v_add_f32 v1, v2, v1
        buffer_store_dword v1, v0, s[0:3], 0 idxen
        s_endpgm"""
    m = ModuleText("GLCompute")
    dwords = m.array("uint", 5)
    m.decorations.append(f"OpDecorate %{dwords} ArrayStride 4")
    m.push("vsharp", (dwords, 0))
    thread = m.load("uint", m.built_in("LocalInvocationId", "uint3"), 0)
    x = m.op("ConvertUToF", "float", thread)
    zero = m.op("FMul", "float", 0.0, x)
    x = m.op("FAdd", "float", *floats(m, 0x3f7fffff), zero)
    for factor in floats(m, 0x00800000, 0x7f800000):
        x = m.op("FMul", "float", factor, x)
    m.store(m.op("Bitcast", "uint", m.op("FAdd", "float", zero, x)), "uint",
            m.resource("buffers", 0, elements=1), 0, 0, m.op("IMul", "uint", thread, 2))
    return Pair("original/0000_new_shader_cs_00000000c0ffee0b.bin", guest, m)


class LookalikeTest(PairTest):
    def test_a_product_may_escape_flushing_in_a_module_that_also_has_a_0(self):
        self.agrees(underflow(), "denormals")

    def test_the_tiny_factor_of_such_a_product_may_be_a_literal(self):
        self.agrees(underflow(tiny="0x00800000"), "denormals")

    def test_a_normalized_pack_may_round_its_product_first(self):
        for kind in "Unorm", "Snorm":
            self.agrees(normalized_pack(kind), "precision")

    def test_a_rounding_that_is_left_to_the_target_shows_the_modules_store(self):
        self.assertIn("OpStore", self.differs(shadps4_packed())["spirv"][-1])

    def test_a_stride_of_0_is_not_assumed_to_hide_a_wrong_index(self):
        for folds in False, True:
            self.agrees(masked_copy(folds=folds))
            found = self.differs(masked_copy(
                folds=folds, index=lambda m, thread: m.op("BitwiseOr", "uint", thread, 5)))
            self.assertEqual(found["computed_as"], "v_or_b32_e32 v1, 5, v0")

    def test_an_inverted_branch_runs_its_block_for_the_other_lanes(self):
        found = self.differs(masked_copy(inverts=True))
        self.assertEqual((found["opcode"], found["mistake"]),
                         ("s_cbranch_execz", "sends each lane the other way"))

    def test_a_wrong_channel_is_named_though_the_module_loads_the_right_one_too(self):
        self.agrees(square())
        found = self.differs(square(channel=3))
        self.assertEqual((found["opcode"], found["mistake"]),
                         ("v_interp_p2_f32", "reads the wrong attribute"))

    def test_two_slips_that_give_one_module_are_both_named_and_neither_confirmed(self):
        self.agrees(choice())
        found = self.differs(choice(swaps=True))
        self.assertEqual(found["certainty"], "likely")
        other, = {"s_bitcmp1_b32", "s_cselect_b32"} - {found["opcode"]}
        self.assertIn(f"would do the same if the {other} at 0x", found["detail"])
