"""`check`, `why`, `profile` and `wavestep opcodes`."""
import re

from support import ROOT, CliTest

BUGS = {"unwritten", "missing-wait", "race", "barrier", "out-of-range"}
NOTES = {"lds-exchange", "wave-halves", "mask-as-number", "inactive-lane", "oversized-shift",
         "denormal", "unfused"}

BRANCHY = """
    arch gfx1030
    wave 32
    asm v_lshlrev_b32 v1, 2, v0
    asm buffer_load_dword v2, v1, s[8:11], 0 offen
    asm s_waitcnt vmcnt(0)
    asm v_add_nc_u32 v2, s0, v2
    asm ds_write_b32 v1, v2
    asm v_xor_b32 v3, 4, v1
    asm ds_read_b32 v4, v3
    asm s_waitcnt lgkmcnt(0)
    asm v_mov_b32_dpp v5, v4 row_mirror row_mask:0xf bank_mask:0xf
    asm v_cmp_gt_u32 vcc_lo, 8, v0
    asm s_and_saveexec_b32 s1, vcc_lo
    asm v_cmp_ne_u32 vcc_lo, 5, v0
    asm s_and_saveexec_b32 s2, vcc_lo
    asm v_mov_b32 v5, 1
    asm s_endpgm
    buffer data 128
    set data.u32[11] = 70
    set s[8:11] = vsharp(data)
    set s0 = 3
    """


def kinds(text):
    return set(re.findall(r"^(?:bug|portability) \((.*?)\)", text, re.MULTILINE))


class Check(CliTest):
    def test_each_sample_trips_its_check_and_its_near_miss_none(self):
        tripped = set()
        for path in sorted((ROOT / "samples/check").glob("*.ws")):
            with self.subTest(path.name):
                kind = max((k for k in BUGS | NOTES if path.stem.startswith(k)), key=len)
                found = self.wavestep("run", "--check", "--case", "trips", path,
                                      status=int(kind in BUGS)).text
                self.assertIn(kind, kinds(found))
                tripped.add(kind)
                missed = self.wavestep("run", "--check", "--case", "near-miss", path).text
                self.assertEqual(kinds(missed), set(), missed)
        self.assertEqual(tripped, BUGS | NOTES)

    def test_a_race_names_both_parties(self):
        text = self.wavestep("run", "--check", ROOT / "samples/check/race.ws", status=1).text
        self.assertRegex(text, r"lane 0 writes lds.u32\[32\].*\n.*wave 1.*ds_write_b32.*\n"
                               r".*lane 0 of wave 0 in group 0 read it at .*ds_read_b32")

    def test_a_read_races_with_a_write_however_many_reads_come_between(self):
        for trips in 1, 3000:
            text = self.script(f"""
                arch gfx1030
                wave 32
                threads 64
                asm v_readfirstlane_b32 s1, v0
                asm v_mov_b32 v1, 0
                asm s_cmp_eq_u32 s1, 0
                asm s_cbranch_scc0 loop
                asm ds_read_b32 v2, v1 offset:4
                asm s_endpgm
                asm loop: ds_read_b32 v2, v1
                asm s_add_u32 s0, s0, 1
                asm s_cmp_lt_u32 s0, {trips}
                asm s_cbranch_scc1 loop
                asm ds_write_b32 v1, v1 offset:4
                asm s_endpgm
                set s0 = 0
                run
                """, "--check", status=1)
            self.assertRegex(text, r"writes lds.u32\[1\].*\n.*wave 1.*\n.*of wave 0 .* read it at")

    def two_waves(self, first, second):
        """What `--check` says of two waves that each run their own lines. v1 is the lane."""
        lines = ["v_and_b32 v1, 31, v0", "v_readfirstlane_b32 s1, v0", "s_cmp_eq_u32 s1, 0",
                 "s_cbranch_scc0 second", *first, "s_endpgm", "second:", *second, "s_endpgm"]
        return self.script("\n".join([
            "arch gfx1030", "wave 32", "threads 64", *(f"asm {line}" for line in lines),
            "buffer data 512", "set s[8:11] = vsharp(data)", "set s0 = 0", "run", ""
        ]), "--check", status=1)

    def test_a_buffer_that_is_written_late_races_with_its_first_reads(self):
        for trips in 1, 1000:
            text = self.two_waves(
                ["v_lshlrev_b32 v2, 2, v1", "buffer_load_dword v3, v2, s[8:11], 0 offen",
                 "loop: buffer_load_dword v3, off, s[8:11], 0 offset:400", "s_add_u32 s0, s0, 1",
                 f"s_cmp_lt_u32 s0, {trips}", "s_cbranch_scc1 loop", "v_lshlrev_b32 v3, 33, v1"],
                ["buffer_store_dword v1, off, s[8:11], 0 offset:84"])
            self.assertRegex(text, r"lane 0 writes data.u32\[21\].*\n.*wave 1.*\n"
                                   r".*lane 21 of wave 0 in group 0 read it at")
            self.assertEqual(text.count("(oversized-shift)"), 1)

    def test_a_race_with_consecutive_stores_names_the_very_lane(self):
        store = ["v_lshlrev_b32 v2, 3, v1", "buffer_store_dwordx2 v[4:5], v2, s[8:11], 0 offen"]
        values = ["v_mov_b32 v4, 7", "v_mov_b32 v5, v1"]
        text = self.two_waves(values + store, [*values, "v_writelane_b32 v5, 0, 10", *store])
        self.assertRegex(text, r"lane 10 writes data.u32\[21\].*\n.*wave 1.*\n"
                               r".*lane 10 of wave 0 in group 0 wrote it at")

    def test_what_was_never_written_stays_so_through_scratch(self):
        text = self.script("""
            arch gfx1030
            wave 32
            scratch 16
            asm scratch_store_dword off, v0, off offset:4
            asm scratch_store_dword off, v9, off
            asm scratch_load_dwordx2 v[2:3], off, off
            asm s_waitcnt vmcnt(0)
            asm v_cmp_eq_u32 vcc_lo, 0, v3
            asm s_cbranch_vccz 0
            asm v_cmp_eq_u32 vcc_lo, 0, v2
            asm s_cbranch_vccz 0
            asm s_endpgm
            run
            """, "--check", status=1)
        self.assertRegex(text, r"a branch depends on v9, which was never written\n  step 7,")

    def test_junk_in_bits_that_are_masked_off_is_no_bug(self):
        self.script("""
            arch gfx1030
            asm v_add_f16 v2, 1.0, v0
            asm v_and_b32 v3, 0xFFFF, v2
            asm buffer_store_short v2, v0, s[8:11], 0 offen
            asm buffer_store_dword v3, v0, s[8:11], 0 offen
            asm s_endpgm
            threads 1
            buffer out 4
            set s[8:11] = vsharp(out)
            run
            """, "--check")

    def test_the_command_leaves_the_run_where_it_was(self):
        text = self.script(BRANCHY + "step 4\ncheck portability\nexpect pc == 20\n")
        self.assertEqual(kinds(text), {"lds-exchange"})


class Why(CliTest):
    def test_a_value_is_followed_through_a_shuffle_lds_and_memory(self):
        text = self.script(BRANCHY + "run\nwhy v5[5]\n")
        self.assertRegex(text, r"(?s)v5\[5\] = 73 .*v_mov_b32_dpp.*v4\[10\] = 73 .*ds_read_b32"
                               r".*lds.u32\[11\] = 73 .*ds_write_b32.*lane 11"
                               r".*s0 = 3 +entry state.*data.u32\[11\] = 70 +an input")

    def test_a_lane_that_is_off_names_the_compare(self):
        text = self.script(BRANCHY + "run\nwhy exec[5]\nwhy exec[20]\n")
        self.assertRegex(text, r"Lane 5 is off .*false.* step 11: .*v_cmp_ne_u32")
        self.assertRegex(text, r"Lane 20 is off .*false.* step 9: .*v_cmp_gt_u32")

    def test_a_change_in_mid_run_is_a_cause(self):
        text = self.script(BRANCHY + "step 3\nset s0 = 9\nstep\nwhy v2[11]\nexpect pc == 20\n")
        self.assertRegex(text, r"s0 = 9 +`set` at step 3")

    def test_registers_after_the_end_are_the_first_groups(self):
        text = self.script(BRANCHY + "groups 3\nrun\nwhy v1[2] depth 0\n")
        self.assertRegex(text, r"v1\[2\] = 8 +v_lshl.* step 0, .*further back")


class Opcodes(CliTest):
    def test_profile_counts_steps_and_lanes(self):
        text = self.script(BRANCHY + "profile\n")
        self.assertRegex(text, r"\n +2 +20.0 +s_and_saveexec_b32\n")

    def test_the_list_gives_status_and_evidence(self):
        text = self.wavestep("opcodes", "--arch", "ps5").text
        self.assertRegex(text, r"\nv_mac_f32 +VOP2 +gfx700,gfx1013,ps4pro +runs +pseudocode")
        self.assertRegex(text, r"\nv_cubema_f32 +VOP3 +\S+ +runs +hardware, pseudocode")
        self.assertRegex(text, r"\ns_waitcnt +SOPP +\S+ +no-op +none\n")
        self.assertRegex(text, r"\ns_sendmsg +SOPP +\S+ +event ")
        self.assertRegex(text, r"\nimage_msaa_load +MIMG +\S+ +stops +none")
        self.assertNotIn("v_fmac_legacy_f32", text)
