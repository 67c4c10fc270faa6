"""`diverge` of an emulator's dump alone: its module is found, bound, run and compared."""
import json

import example_pairs as pairs
from support import ROOT, WAVESTEP, CliTest


class PairTest(CliTest):
    def judge(self, pair, status):
        dump = pair.write(self.folder)
        report = json.loads(self.wavestep("diverge", "--format", "json", dump,
                                          status=status).stdout)
        self.assertTrue(report["against"].endswith(".spv"), report["against"])
        return report

    def agrees(self, pair, *assumptions):
        report = self.judge(pair, 0)
        self.assertEqual(report["coverage"]["executed"], report["coverage"]["instructions"])
        for assumption in assumptions:
            self.assertIn(assumption, " ".join(report["assumed"] + report["notes"]))

    def differs(self, pair):
        return self.judge(pair, 1)["divergences"][0]

    def is_unchecked(self, pair, reason):
        self.assertIn(reason, self.judge(pair, 4)["message"])


class ShadPS4(PairTest):
    def test_compute_has_its_tables_user_data_group_and_strides(self):
        self.agrees(pairs.shadps4_compute(stride=28), "stride of 28", "stride of 8",
                    "s3 is group x",
                    "32 x 1 x 1")
        self.differs(pairs.shadps4_compute(add="ISub"))

    def test_an_output_that_is_always_a_nan_vouches_for_nothing(self):
        def to_nan(m, value):
            infinity = m.op("FMul", "float", m.op("Bitcast", "float", 0x7F800000), value)
            return m.op("FSub", "float", infinity, infinity)

        washes = "v_mul_f32 v4, 0x7F800000, v4\nv_sub_f32 v4, v4, v4\n"
        pair = pairs.shadps4_pixel(tint=washes + "v_add_f32", change=to_nan)
        self.is_unchecked(pair, "is a NaN in most lanes")
        asked = self.wavestep("diverge", "--translator", f"{WAVESTEP} adapter", pair.dump, status=4)
        self.assertIn("is a NaN in most lanes", asked.text)

    def test_a_module_has_by_chance_the_guests_own_sum_and_fraction(self):
        guest = "s_mov_b32 m0, s0\n" + "".join(
            f"v_interp_p1_f32 v{2 + n}, v0, attr0.{name}\n"
            f"v_interp_p2_f32 v{2 + n}, v1, attr0.{name}\n" for n, name in enumerate("xyz")) + """
            v_mad_f32 v5, v2, v3, v4
            v_mul_f32 v6, v2, v3
            v_add_f32 v6, v6, v4
            v_fract_f32 v7, 0xB0000000
            v_mov_b32 v8, 0x33800000
            v_sub_f32 v8, 1.0, v8
            exp mrt0 v5, v6, v7, v8 done vm
            s_endpgm"""
        m, _ = pairs.shadps4_module("Fragment")
        source = m.variable("fs_in_attr0", "Input", "float4", "Location 0")
        colour = m.variable("frag_color0", "Output", "float4", "Location 0")
        x, y, z = (m.load("float", source, n) for n in range(3))
        for n, value in enumerate([m.glsl("Fma", "float", x, y, z),
                                   m.op("FAdd", "float", m.op("FMul", "float", x, y), z),
                                   m.glsl("Fract", "float", *pairs.floats(m, 0xB0000000)),
                                   m.op("FSub", "float", 1.0, *pairs.floats(m, 0x33800000))]):
            m.store(value, "float", colour, n)
        self.agrees(pairs.Pair("fs_0x00000000c0ffee02_0.bin", guest, m))

    def test_a_format_and_its_selects_are_fitted(self):
        self.agrees(pairs.shadps4_compute(unpack=True), "snorm, read as y")
        self.differs(pairs.shadps4_compute(unpack=True, add="ISub"))

    def test_pixels_have_their_attributes_position_image_and_discard(self):
        self.agrees(pairs.shadps4_pixel(), "v2 is x")
        self.differs(pairs.shadps4_pixel(keeps="FOrdLessThan"))

    def test_a_depth_that_the_guest_does_not_export_is_no_pass(self):
        pair = pairs.shadps4_pixel()
        m = pair.module
        m.store(m.op("FAdd", "float", 0.5, 0.5), "float",
                m.variable("depth", "Output", "float", "BuiltIn FragDepth"))
        self.is_unchecked(pair, "mrtz.x, which the guest doesn't export")

    def test_a_colour_at_another_location_is_no_pass(self):
        pair = pairs.shadps4_pixel(target=1)
        text = pair.module.text().replace("frag_color1", "frag_color0")
        pair.module.text = lambda: text
        self.is_unchecked(pair, "mrt0 goes to location 1")

    def test_only_a_swap_that_a_target_can_ask_for_is_no_fault(self):
        self.agrees(pairs.shadps4_pixel(order="zyxw"), "mrt0 takes its channels as zyxw")
        self.differs(pairs.shadps4_pixel(order="yxzw"))

    def test_an_output_that_is_left_out_never_agrees(self):
        self.is_unchecked(pairs.shadps4_pixel(target=1), "no output for mrt0")
        self.differs(pairs.shadps4_pixel(order="xyz"))

    def test_a_fetch_shader_becomes_inputs(self):
        self.agrees(pairs.shadps4_vertex(), "read as xyz1")
        self.differs(pairs.shadps4_vertex(negates=False))

    def test_a_missing_fetch_shader_is_named(self):
        pair = pairs.shadps4_vertex()
        pair.fetch = ""
        self.is_unchecked(pair, ".fetch.bin")


class KytyPS5(PairTest):
    def test_dead_code_has_no_bindings_and_no_user_data(self):
        self.agrees(pairs.kytyps5_compute(), "stride of 20", "s8 is group x")
        self.differs(pairs.kytyps5_compute(multiply="IAdd"))

    def test_a_count_of_buffers_that_does_not_fit_is_not_guessed_at(self):
        self.is_unchecked(pairs.kytyps5_compute(buffers=3), "count of buffers")

    def test_a_fetch_becomes_an_input(self):
        self.agrees(pairs.kytyps5_vertex())
        self.differs(pairs.kytyps5_vertex(scale=4.0))

    def test_the_two_counters_may_be_out_of_step(self):
        dump = pairs.kytyps5_vertex().write(self.folder)
        self.wavestep("diverge", dump.rename(dump.with_name("0007" + dump.name[4:])))
        self.assertIn("0001_new_shader_vs", self.wavestep("diverge", "-v", "original").text)


class SharpEmu(PairTest):
    def test_tables_and_sgprs_are_elements(self):
        self.agrees(pairs.sharpemu_compute(), "s2 is group x")
        self.differs(pairs.sharpemu_compute(shift=3))

    def test_the_other_stage_is_counted_too(self):
        self.agrees(pairs.sharpemu_pixel(), "mrt1 is at location 0")

    def test_a_dropped_export_is_a_fault(self):
        self.assertIn("mrtz", self.differs(pairs.sharpemu_pixel(exports_depth=True))["instruction"])


class Floats(PairTest):
    def test_fusing_and_a_sine_in_radians_are_notes(self):
        self.agrees(pairs.shadps4_vertex(), "multiply-add", "precision")

    def test_the_rounding_of_a_pack_is_a_fault(self):
        self.differs(pairs.shadps4_packed())

    def test_an_exact_operation_has_no_leeway(self):
        self.differs(pairs.kytyps5_vertex(scale=2.0000003))


class OpenBehaviour(PairTest):
    def test_an_undefined_value_is_a_fault_only_where_it_matters(self):
        def mixing(opcode):
            return lambda m, value: m.op("BitwiseOr", "uint", value,
                                         m.op(opcode, "uint", m.op("Undef", "uint"), 0))
        self.differs(pairs.shadps4_compute(change=mixing("BitwiseOr")))
        self.agrees(pairs.shadps4_compute(change=mixing("BitwiseAnd")))

    def test_a_branch_on_an_undefined_bool_is_tried_both_ways(self):
        def branch(m, value):
            unknown = m.op("Undef", "bool")
            m.body += ["OpSelectionMerge %on None", f"OpBranchConditional {unknown} %off %on",
                       "%off = OpLabel", "OpReturn", "%on = OpLabel"]
            return value
        self.differs(pairs.shadps4_compute(change=branch))

    def test_leaning_on_a_wrapped_shift_is_a_note(self):
        self.agrees(pairs.shadps4_compute(
            change=lambda m, value: m.op("ShiftLeftLogical", "uint", value, 32)), "GPUs wrap")

    def test_a_module_that_never_ends_is_a_fault(self):
        def spin(m, value):
            m.body += ["OpBranch %loop", "%loop = OpLabel", "OpLoopMerge %after %loop None",
                       "OpBranch %loop", "%after = OpLabel"]
            return value
        self.differs(pairs.shadps4_compute(change=spin))


class Folders(PairTest):
    def test_what_prosper_does_not_dump_is_named(self):
        pair = pairs.sharpemu_compute()
        pair.dump = "success_cs_0000000000000001_0000000000000002.bin"
        pair.module.names.clear()
        self.is_unchecked(pair, "resource table")

    def test_the_samples_are_as_their_source_makes_them(self):
        pairs.write_samples(self.folder)
        for made in self.folder.glob("*.bin"):
            self.assertEqual(made.read_bytes(), (ROOT / "samples/dumps" / made.name).read_bytes())
        for folder in self.folder, ROOT / "samples/dumps":
            self.assertIn("3 of 5", self.wavestep("diverge", folder, status=1).text)
