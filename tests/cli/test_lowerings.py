"""Where each --masks lowering goes wrong, and the modules and GLSL that `translate` writes."""
import json
import re
import subprocess

from support import ROOT, CliTest

REPORTS = ROOT / "tests/scripts/reports"
KERNELS = ROOT / "tests/kernels"

# lavapipe's subgroups then have 8 lanes, on any processor.
NARROW = {"LP_NATIVE_VECTOR_WIDTH": "256"}
LAVAPIPE = ("--device", "llvmpipe")

# For each wave64 case, the first instruction to go wrong under `subgroup` and under `bool`, worked
# out from what those lowerings are. None means right, as every case is under `wave`.
FIRST_WRONG = {
    # Each lane needs only its own bit of EXEC and of the compare.
    ("masks", "cmpx-cannot-revive-lanes"): (None, None),
    # The complement sets other lanes' bits too, but the select tests only its own.
    ("masks", "complemented-mask-select"): (None, None),
    # A subgroup counts only its own lanes, and a bool has no number to count.
    ("wave64", "append-spans-both-halves"): ("s_bcnt1_i32_b64 s2", "s_bcnt1_i32_b64 s2"),
    # Neither adds a barrier, so one subgroup reads before another has written.
    ("wave64", "lds-exchange-without-barrier"): ("ds_read_b32 v6", "ds_read_b32 v6"),
    # Both shuffle within the subgroup. The first swizzle stays in a quad; the second goes 16 lanes.
    ("cross-lane", "swizzle-has-two-modes"): ("ds_swizzle_b32 v6", "ds_swizzle_b32 v6"),
    # Lane 45 is in another subgroup than the two active lanes.
    ("cross-lane", "readlane-of-an-idle-lane"): ("v_readlane_b32 s5", "v_readlane_b32 s5"),
}


class MaskLoweringTest(CliTest):
    def first_wrong(self, masks, *operands):
        result = self.wavestep("diverge", "--format", "json", "--masks", masks, *LAVAPIPE,
                               *operands, status=None, env=NARROW)
        found = json.loads(result.stdout)["divergences"]
        return found[0]["instruction"].split(",")[0] if found else None

    def whole_module_is_right(self, masks, *operands):
        result = self.wavestep("run", "-e", "gpu whole vgprs", "--masks", masks, *LAVAPIPE,
                               *operands, status=None, env=NARROW)
        self.assertIn("whole module ends", result.text)
        return result.returncode == 0

    def check(self, operands, subgroup, bools):
        for masks, wrong in (("wave", None), ("subgroup", subgroup), ("bool", bools)):
            with self.subTest(case=operands, masks=masks):
                self.assertEqual(self.first_wrong(masks, *operands), wrong)
                self.assertEqual(self.whole_module_is_right(masks, *operands), wrong is None)

    def test_reported_faults(self):
        for (name, case), wrong in FIRST_WRONG.items():
            self.check(("--case", case, REPORTS / f"{name}.ws"), *wrong)

    def test_only_bool_mixes_up_masks_and_numbers(self):
        script = self.write("t.ws", """
            arch gfx700
            asm s_mov_b32 s4, 0x55555555
            asm s_mov_b32 s5, 0
            asm v_cndmask_b32 v1, 1, 2, s[4:5]
            asm s_endpgm
            """)
        self.check((script,), None, "v_cndmask_b32_e64 v1")

    def test_both_let_lanes_part_at_a_branch(self):
        script = self.write("t.ws", """
            arch gfx700
            asm v_cmp_eq_u32 vcc, 0, v0
            asm s_cbranch_vccz skip
            asm v_mov_b32 v1, 7
            asm skip: s_endpgm
            """)
        self.check((script,), "s_cbranch_vccz 1", "s_cbranch_vccz 1")

    def test_compiler_output_stays_right(self):
        for kernel in ("saxpy", "mandelbrot", "collatz"):
            for masks in ("wave", "subgroup", "bool"):
                with self.subTest(kernel=kernel, masks=masks):
                    self.wavestep("run", "-e", "gpu whole", "--masks", masks,
                                  "--case", f"{kernel}-gfx1013-w64", KERNELS / f"{kernel}.ws")

    def test_bool_is_refused_in_wave32(self):
        result = self.wavestep("translate", "--glsl", "--masks", "bool", "--case",
                               "cmpx-leaves-vcc-alone", REPORTS / "masks.ws", status=2)
        self.assertIn("wave64 only", result.text)


class TranslateTest(CliTest):
    def program_glsl(self, *operands):
        """The guest's part of the GLSL, once all of it has compiled again."""
        self.wavestep("translate", "--glsl", *operands, "-o", "out.comp")
        subprocess.run(["glslangValidator", "--quiet", "--target-env", "vulkan1.2", "-V",
                        "out.comp"], cwd=self.folder, check=True)
        glsl = (self.folder / "out.comp").read_text()
        return re.search(r"^void program\(\)\n\{\n(.*?)^\}", glsl, re.S | re.M)[1]

    def test_an_alu_instruction_is_one_statement(self):
        script = self.write("t.ws", """
            arch gfx1030
            wave 32
            asm v_add_f32 v2, v0, v1
            asm v_cmp_lt_u32 vcc_lo, 5, v2
            asm s_endpgm
            """)
        self.assertEqual([line.strip() for line in self.program_glsl(script).splitlines()],
                         ["v2 = exec_bit ? f32_add_ftz(v0, v1) : v2;",
                          "vcc_lo = ballot((5u < v2) && exec_bit);"])

    def test_wide_atomics_compile_again(self):
        script = self.write("t.ws", """
            arch gfx1030
            asm ds_add_rtn_u64 v[2:3], v1, v[4:5]
            asm s_endpgm
            """)
        self.assertIn("lds_", self.program_glsl(script))

    def test_loops_and_ifs_are_real(self):
        for masks in ("wave", "subgroup", "bool"):
            with self.subTest(masks=masks):
                glsl = self.program_glsl("--masks", masks, KERNELS / "collatz.ws")
                self.assertRegex(glsl, r"(?s)\n    if \(.*\n        do\n.*\n        \} while \(")
                self.assertNotIn("goto_", glsl)

    def test_what_lavapipe_miscompiles_is_avoided(self):
        for name in ("rounding-to-whole", "constant-choices"):
            script = ROOT / f"tests/scripts/isa/{name}.ws"
            self.wavestep("run", "--gpu", "-e", "gpu whole vgprs", script)

    def test_a_module_that_outlasts_the_drivers_loops_is_never_silently_wrong(self):
        script = self.write("t.ws", """
            arch gfx1030
            asm again: v_add_nc_u32 v1, v0, v1
            asm s_sub_u32 s4, s4, 1
            asm s_cbranch_scc0 again
            asm s_endpgm
            set s4 = 100000
            """)
        result = self.wavestep("run", script, "-e", "gpu whole vgprs", status=None)
        self.assertRegex(result.text, "ends as the interpreter does|cut the module's loops short")
