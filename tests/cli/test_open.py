"""What people hold opens with no options: dumps, captures, listings, logs and C++ source."""
import base64
import struct
import subprocess

from support import CliTest

ENDPGM, CODE_END, PREFETCH = 0xBF810000, 0xBF9F0000, 0xBFA00003
NARROW = [0x7D880084, 0xBE843C6A, 0x7E020287, 0xBEFE0304]  # v1 = 7 in lanes 0 to 3, by _b32
WIDE = [0xBEFE04C1]  # s_mov_b64 exec, -1
COLOUR = [0xF8001801, 0]  # exp mrt0 v0, off, off, off done vm
PRIMITIVE = [0xBF900009, 0xF8000941, 0]  # MSG_GS_ALLOC_REQ; exp prim v0, off, off, off done
LOAD_S20 = [0xF4000500, 0xFA000004, 0xBF8CC07F]  # s_load_dword s20, s[0:1], 4; s_waitcnt
TRAILER = b"sl00" + bytes(12) + b"barefoot" + bytes(40)


def code(*words):
    return struct.pack(f"<{len(words)}I", *words)


def listed(items, size=1):
    return struct.pack("<Q", len(items) // size) + items


def request(version, stage, words, user, regions=(), info=b"\0\0\0", first=0, wave=64, mode=b"\0"):
    """An AnyPS5 capture, laid out as its RequestSerializer does."""
    blob = struct.pack("<IIBQ", 0x41505335, version, stage, 0x200001000) + listed(code(*words), 4)
    blob += struct.pack("<Q", 0) + listed(b"") + struct.pack("<II", wave, first)
    blob += listed(code(*user), 4) + info + struct.pack("<Q", len(regions))
    blob += b"".join(struct.pack("<Q", address) + listed(data) for address, data in regions)
    return base64.b64encode(blob + (mode if version >= 13 else b"") + bytes(40)).decode()


def pixel_info(version):
    """The centre's barycentrics and position.x, and one flat attribute."""
    inputs = code(0) + b"\1\1" + bytes(7) if version < 5 else code(0x102) + b"\1\0\1" + bytes(8)
    rest = 5 + (version >= 7) + (version >= 11) + (16 if version >= 8 else 8)
    return b"\0\1" + code(1, 0x400, *[0] * 31) + b"\0" + inputs + bytes(rest) + b"\0"


class OpenTest(CliTest):
    def opened(self, name, content, *options):
        return self.wavestep("run", "-v", self.write(name, content), *options,
                             "-e", "info program").text

    def holds(self, name, content, *commands):
        """Loads the file in a script, so that nothing is invented."""
        self.write(name, content)
        self.script("\n".join([f"load {name}", *commands, ""]))

    def refused(self, name, content, *options):
        return self.wavestep("disasm", self.write(name, content), *options, status=2).text


class ConclusionTest(OpenTest):
    def test_name_or_code_gives_arch_stage_and_wave(self):
        for name, words, wanted in [
            ("0001_new_shader_vs_00000000c6b65921.bin", WIDE, "merged.*KytyPS5.*gfx1013.*wave64"),
            ("EXEC_PS_20B96F100 (1).BIN", NARROW, "pixel.*prosper.*gfx1013.*wave32"),
            ("ps_3_20b96f100.bin", WIDE, "pixel.*prosper.*gfx1013.*wave64"),
            ("a", [PREFETCH, *NARROW], "compute.*exports nothing.*gfx1013.*wave32"),
            ("b.dat", [PREFETCH, *WIDE, *COLOUR], "pixel.*gfx1013.*wave64"),
            ("c.bin", [*WIDE, *PRIMITIVE, 0xBFA10001, 0xBFA10001], "merged.*gfx1013.*wave64"),
            ("d", [0xBF8C3F70, *WIDE, *COLOUR], "pixel.*gfx1013"),  # each arch's s_waitcnt vmcnt(0)
            ("e", [0xBF8C0F70, 0xC0050301, *COLOUR], "pixel.*gfx700"),
            ("vs_0x12_0.bin", [PREFETCH, *PRIMITIVE], "merged.*gfx1013"),
        ]:
            with self.subTest(name):
                self.assertRegex(self.opened(name, code(*words, ENDPGM)), wanted)

    def test_real_ambiguity_names_the_option(self):
        self.assertIn("--arch", self.refused("a.bin", code(0x7E020287, ENDPGM)))
        self.assertIn("--wave", self.opened("a.bin", code(PREFETCH, ENDPGM)))

    def test_32_bit_masks_make_any_code_wave32(self):
        source = "v_cmp_gt_u32 vcc_lo, 4, v0\ns_and_saveexec_b32 s4, vcc_lo\ns_endpgm\n"
        self.assertIn("wave32", self.opened("k.s", source, "--arch", "gfx1030"))
        bare = code(*NARROW, ENDPGM)
        self.assertIn("wave32", self.opened("k.bin", bare, "--arch", "gfx1030"))
        self.assertIn("wave64 (as told, though", self.opened("k.bin", bare, "--arch", "gfx1030",
                                                             "--wave", "64"))

    def test_weaker_signs_of_the_wave_size(self):
        group_of_32 = [0xD7460000, 0x04010A02]  # v_lshl_add_u32 v0, s2, 5, v0
        # s_mov_b32 vcc_hi, 1; v_cmp_gt_u32 vcc, 4, v0; v_mov_b32 v1, vcc_hi
        kept_number = [0xBEEB0381, 0x7D880084, 0x7E02026B]
        for words, size in (group_of_32, 32), (kept_number, 32), (kept_number + [0x7E04026A], 64):
            self.assertIn(f"wave{size}", self.opened("a.bin", code(PREFETCH, *words, ENDPGM)))
        for built_in, size in (29, 64), (27, 32):  # LocalInvocationIndex, LocalInvocationId
            self.write("1-2.cs.spv", code(0x07230203, 0x10500, 0, 9, 0, 0x40047, 1, 11, built_in,
                                          0x40047, 2, 11, 41))
            self.assertIn(f"wave{size} (by the module",
                          self.opened("1-2.cs.ir.txt", "address=0x1\n0x0000 BF810000 SEndpgm\n"))

    def test_true_end(self):
        early_exit = [PREFETCH, 0xBF880001, ENDPGM, 0x7E020287, ENDPGM]
        other_shader = code(PREFETCH, *COLOUR, ENDPGM)
        # s_getpc_b64; s_add_u32 to the table; s_addc_u32; s_load_dwordx2; s_setpc_b64; two cases
        switch = [PREFETCH, 0xBE801F00, 0x8000B000, 0x82018001, 0xF4040000, 0xFA000000, 0xBE802000,
                  0x7E020281, ENDPGM, 0x7E020282, ENDPGM, CODE_END, CODE_END, CODE_END, 0x3F800000]
        for content, count in [(code(*early_exit) + TRAILER, 5),
                               (code(*early_exit) + other_shader, 5),
                               (code(*switch) + other_shader, 10)]:
            path = self.write("exec_cs_100.bin", content)
            self.write("t.ws", f"load {path}\ninfo program\n")
            self.assertRegex(self.wavestep("run", "-v", "t.ws").text,
                             rf"compute.*; {count} instructions, then \d+ bytes of data")
            self.assertNotIn("exp ", self.wavestep("census", path).text)
        self.assertIn("cut short", self.opened("exec_cs_1.bin", code(PREFETCH, 0xBF880009, ENDPGM)))

    def test_fetch_prologue_jumps_to_its_main_part(self):
        prologue, main = "success_vs_1a_2b.bin", "success_vs_1a_2b_main_3c.bin"
        jump = code(PREFETCH, 0x7E020287, 0xBE802006, CODE_END)
        self.assertIn("main part that it jumps to is missing", self.opened(prologue, jump))
        self.write(main, code(0x7E040301, ENDPGM))
        for name in prologue, main:
            self.script(f"load {name}\nstep 3\nexpect pc == 12\nrun\nexpect v2 == 7\n")

    def test_merged_wave_starts_as_both_prologues_expect(self):
        self.holds("exec_vs_1.bin", code(PREFETCH, *PRIMITIVE, ENDPGM),
                   "expect s2 == 64 << 12 | 21 << 22", "expect s3 == 64 | 21 << 8 | 1 << 28",
                   "expect v0[1] == 3 | 4 << 10 | 5 << 20", "expect v5[9] == 9", "expect v8 == 0")

    def test_a_folders_textures_and_logs_are_no_shaders(self):
        self.write("d/renamed", code(*LOAD_S20, 0xBFA10001, ENDPGM))
        self.write("d/exec_ps_1.bin", code(*COLOUR, ENDPGM))
        self.write("d/floats.bin", struct.pack("<4f", -1.25, 1, 0.5, 2))
        self.write("d/black.bin", bytes(4096))
        self.write("d/out.txt", "RecompileRequest: " + request(14, 0, [*LOAD_S20, ENDPGM], []))
        self.assertIn("2 can be run, 0 can't, 0 unreadable", self.wavestep("census", "d").text)

    def test_prospers_captures_are_named(self):
        for magic in b"PRGPCAP\0", b"PRGBNDL\0":
            self.assertIn("gpu_replay", self.refused("submit.bin", magic + code(55)))


class CodeObjectTest(OpenTest):
    def assemble(self, source, system, processor="gfx1030"):
        subprocess.run(["llvm-mc", f"-triple=amdgcn-amd-{system}",
                        f"-mcpu={processor}", "-filetype=obj", "-o", self.folder / "k.o"],
                       input=source.encode(), check=True)
        return (self.folder / "k.o").read_bytes()

    def test_all_of_rdna2_is_gfx1030(self):
        self.assertIn("gfx1030", self.opened("k.o", self.assemble("s_endpgm", "amdhsa", "gfx1034")))

    def test_pal_metadata_gives_the_wave_size(self):
        for stages, register, size in [(".cs", "0x2e00: 0x8000", 32), (".cs", "0x2e00: 0", 64),
                                       (".ps", "0xa1b6: 0x8000", 32),
                                       (".ps", "0xa2d5: 0xe00000", 64)]:
            source = (f"main: s_endpgm\n.amdgpu_pal_metadata\n---\namdpal.pipelines:\n"
                      f"  - .hardware_stages: {{{stages}: {{.entry_point: main}}}}\n"
                      f"    .registers: {{{register}}}\n...\n.end_amdgpu_pal_metadata\n")
            self.assertIn(f"code, wave{size}", self.opened("k.o", self.assemble(source, "amdpal")))

    def test_a_kernel_is_held_to_its_largest_group(self):
        self.write("k.cl", "kernel void k() {}")
        self.script("arch gfx1030\nload k.cl\nthreads 16 16\nrun\n")
        self.assertIn("up to 256 threads, not 272",
                      self.script("arch gfx1030\nload k.cl\nthreads 16 17\nrun\n", status=2))


class PromptTest(OpenTest):
    SHADER = code(PREFETCH, *LOAD_S20, *WIDE, *COLOUR, ENDPGM)

    def typed(self, name, *lines):
        return self.wavestep(name, stdin="\n".join([*lines, ""])).text

    def test_each_conclusion_can_be_changed_after_a_step(self):
        self.write("a.bin", self.SHADER)
        self.write("b.bin", self.SHADER)
        text = self.typed("a.bin", "step 2", "wave 32", "step 2", "stage compute", "step 1",
                          "arch gfx1030", "info program", "save s.ws", "run", "open b.bin")
        self.assertRegex(text, "(?s)^pixel shader.*gfx1013.*wave64.*gfx1030 code, wave32, compute")
        self.assertRegex(text.splitlines()[-1], "pixel shader.*gfx1013.*wave64")
        saved = self.wavestep("run", "s.ws", "-e", "info program").text
        self.assertIn("gfx1030 code, wave32, compute", saved)

    def test_a_scripts_program_is_loaded_again(self):
        self.write("a.bin", code(PREFETCH, 0x7E020287, ENDPGM))
        self.typed(self.write("t.ws", "load a.bin\nset s9 = 5\nrun\n"), "step 1", "wave 32",
                   "expect exec == 0xFFFFFFFF", "expect s9 == 5", "save s.ws")
        self.wavestep("run", "s.ws")

    def test_bare_code_gets_state_if_it_needs_some(self):
        self.write("k.s", "s_load_dword s20, s[0:1], 4\ns_waitcnt 0\ns_endpgm\n")
        self.wavestep("run", "--arch", "gfx1030", "k.s")
        self.wavestep("run", "--arch", "gfx1030", "k.s", "-e", "buffer b 8 at 0 fill 3",
                      "-e", "run", "-e", "expect s20 == 3")

    def test_data_is_shown_as_data(self):
        self.write("a.bin", self.SHADER + code(0x3F400000) + TRAILER)
        self.assertIn("pc 0x20: 68 bytes of data", self.typed("a.bin", "x/9i 0"))
        self.assertRegex(self.typed("a.bin", "disassemble all"),
                         r'(?s)s_endpgm.*data 0x3f400000  0.75\n.*data 0x30306c73  "sl00"')
        self.assertIn(".long 0x3f400000 ; data", self.wavestep("disasm", "a.bin").text)

    def test_face_is_as_the_code_tests_it_or_as_told(self):
        head = "stage pixel\nps-input 0x1002\ntriangle {0, 0} {16, 0} {0, 16}\n"
        for test, told, wanted in [("v_cmp_ne_u32", "", "0"), ("v_cmp_lt_f32", "", "-1.0"),
                                   ("v_cmp_lt_f32", "face integer", "0"),
                                   ("v_cmp_ne_u32", "face float", "-1.0")]:
            self.script(f"{head}{told}\nasm {test} vcc, 0, v2\nasm s_endpgm\n"
                        f"expect v2[0] == {wanted}\n")


class CaptureTest(OpenTest):
    TABLE = [(0x300000004, code(77)), (0x300000000, code(5, 77)), (0x300000040, code(9))]

    def test_every_version_of_a_request(self):
        for version in range(1, 15):
            with self.subTest(version):
                text = request(version, 5, [*LOAD_S20, ENDPGM], [0, 3], self.TABLE,
                               pixel_info(version), wave=32, mode=b"\1" + code(0xF0) + b"\0\1\0")
                self.holds("a.req", text, "expect exec == 0xFFFFFFFF", "run", "expect s20 == 77",
                           "expect v2[1] == 1.5", "expect captured0.u32[16] == 9",
                           f"expect mode == {0x2F0 if version >= 13 else 0x1C0}")

    def test_compute_and_vertex_requests(self):
        info = b"\1" + code(8, 4, 1, 100) + b"\1\1\0\0" + code(2) + b"\0\0"
        self.holds("a.req", request(14, 0, [ENDPGM], [6, 7], info=info), "groups 2 3", "group 1 2",
                   "expect s1 == 7", "expect s2 == 1", "expect s3 == 2", "expect v1[9] == 1")
        self.holds("a.req", request(3, 1, [ENDPGM], [6], info=b"\0\0\1" + bytes(1037), first=8),
                   "expect s8 == 6", "expect v5[3] == 3")

    def test_a_buffer_over_captured_memory_keeps_its_words(self):
        self.holds("a.req", request(14, 0, [*LOAD_S20, ENDPGM], [0, 3], self.TABLE),
                   "buffer table 32 at 0x300000000 fill 1", "run", "expect s20 == 77",
                   "expect table.u32[2] == 1")

    def test_request_in_a_log_or_wrapped(self):
        text = request(14, 0, [0x7E020287, ENDPGM], [])
        wrapped = "\r\n".join(text[i:i + 76] for i in range(0, len(text), 76))
        for content in f"[12] failed\nRecompileRequest: {text}\nbye\n", "\ufeffMine\n" + wrapped:
            self.holds("log.txt", content, "run", "expect v1 == 7")
        self.assertRegex(self.refused("a.req", text[:60]), "a.req:1: .*truncated")
        self.assertIn("version 99", self.refused("a.req", request(99, 0, [ENDPGM], [])))

    def test_fpps4_dump_has_its_fetch_shader_and_tables(self):
        def block(register, *words):
            return struct.pack("<HH", register, len(words) - 1) + code(*words)

        fetch = [0xC0050301, 0xBF8C007F, 0xBE802000]  # s_load_dword s10, s[2:3], 1; s_setpc_b64
        dump = (block(0x2C48, 0xBE802100, ENDPGM) + block(0x2C4B, 6 << 1) + block(0x2C4C, *fetch) +
                block(0x2C4E, *range(40, 104)) + block(0x2C51, 123))
        self.holds("x.dump", dump, "run", "expect s10 == 41", "expect s5 == 123",
                   "expect v0[2] == 2")


# s_addc_u32 s5, s5, a literal 0; v_cmp_ne_u32_e64 vcc, 0, v0; s_nop 0, twice; s_endpgm
WORDS = [0x8205FF05, 0, 0xD4C5006A, 0x00020080, 0xBF800000, 0xBF800000, ENDPGM]
LINES = [(0, "s_addc_u32 s5, s5, 0", 2), (8, "v_cmp_ne_u32_e64 vcc, 0, v0", 2),
         (16, "s_nop 0", 1), (20, "s_nop 0", 1), (24, "s_endpgm", 1)]


def words_at(pc, count, separator=" "):
    return separator.join(f"{word:08x}" for word in WORDS[pc // 4:][:count])


UMR = "PGM_MEM:\n" + "".join(f" * pgm[3@0x8000 + 0x{4 * i:<4x}] = 0x{word:08x}\t;;\n"
                             for i, word in enumerate(WORDS))
LITERALS = ", ".join(f"{word:#x}u" if word else "0u" for word in WORDS)
FORMS = {
    "hex": words_at(0, 7),
    "rocgdb": "".join(f"=> 0x{0x7000 + pc:x} <a::b<int>+{pc}>:\t{text}\n" for pc, text, _ in LINES),
    "rocgdb /r": "".join(f"0x{pc:016x} <+{pc}>:\t{code(*WORDS[pc // 4:][:n]).hex(' ')}\t{text}\n"
                         for pc, text, n in LINES),
    "clrx -h": "".join(f"/*{pc:012x}: {words_at(pc, n)} */ {text}\n" for pc, text, n in LINES),
    "umr": UMR + "End of disassembly.\n" + UMR,
    "aco": "BB0:\n" + "".join("\t(then repeated 1 times)\n" if pc == 20 else
                              f"\t{text} ; {words_at(pc, n)}\n" for pc, text, n in LINES),
    "kyty": f"hash=0x11223344 pc 0x00000040: raw=[0x{words_at(0, 7, chr(10) + '0x')}] reason=no",
    "prosper": f"[recompile-reject] pc=42 words={words_at(0, 7, ',')} fmt=12",
    "shadps4": "[Render] <Info> a.cpp:F:4: Compiling vs shader 0x11223344\n" + "".join(
        f"[Render] <Info> (GpuComm) a.cpp:31 F: {words_at(pc, n)}\n" for pc, _, n in LINES),
    "c++": "#include <array>\nconstexpr int kSize = 0x40;\nconst uint32_t table[] = {1, 2};\n"
           f"std::array<uint32_t, 7> k{{{{ {LITERALS} }}}};",
    "c++ string": f'const char k[] =\n"{code(*WORDS[:3]).hex()}"\n"{code(*WORDS[3:]).hex()}";',
}


class ListingTest(OpenTest):
    def disassembled(self, content, arch="gfx1030", *options):
        return self.wavestep("disasm", "--arch", arch, self.write("a.txt", content), *options).text

    def test_each_form_however_it_was_saved(self):
        wanted = self.disassembled(code(*WORDS).hex())
        for name, text in FORMS.items():
            saved = "\ufeffThe shader that hangs, from level 2\n\n" + text.replace("\n", " \r\n")
            saved = saved.replace("0x", "\x1b[1;33m0x\x1b[0m")
            with self.subTest(name):
                self.assertEqual(self.disassembled(text), wanted)
                self.assertEqual(self.disassembled(saved), wanted)

    def test_clrx_syntax(self):
        pairs = [("s_mov_b32 vcc_hi, lit(16)", [0xBEEB03FF, 16]),
                 ("v_cmp_lg_u32 vcc, 0, v0", [0xD18A006A, 0x00020080]),
                 ("v_mul_f32 v5, abs(v5), s17 mul:2 clamp", [0xD2100905, 0x08002305]),
                 ("buffer_load_dword v1, v0, s[4:7], 0 offset:4", [0xE0300004, 0x80010100]),
                 ("tbuffer_load_format_x v3, v[1:2], s[8:11], 0 offen idxen format:[32,float]",
                  [0xEBA03000, 0x80020301]),
                 ("image_sample_d v[4:7], v[2:8], s[0:7], s[8:11] dmask:15 da",
                  [0xF0884F00, 0x00400402]),
                 ("image_store v4, v[2:5], s[8:15] unorm glc", [0xF0203100, 0x00020402]),
                 ("s_sendmsg sendmsg(gs, emit, 1)", [0xBF900122]),
                 ("s_getreg_b32 s0, hwreg(mode, 0, 4)", [0xB9001801]),
                 ("s_cbranch_scc0 .L8_0", [0xBF84FFF1]),
                 ("exp mrt0, v0, v0, v1, v1 done compr vm", [0xF8001C0F, 0x00000100]),
                 ("s_endpgm", [ENDPGM]),
                 (".fill 2, 4, 0", [0, 0])]
        text, words = ".rawcode\n.gpu CapeVerde\n", []
        for line, encoded in pairs:
            text += f"/*{4 * len(words):012x}*/ {line}\n"
            words += encoded
        self.assertEqual(self.disassembled(text, "gfx700"),
                         self.disassembled(code(*words).hex(), "gfx700"))

    def test_a_missing_line_is_placed(self):
        for form, line in ("rocgdb", 1), ("clrx -h", 1), ("umr", 3):
            lines = FORMS[form].splitlines(True)
            del lines[line]
            self.assertRegex(self.refused("a.txt", "".join(lines)), rf"a.txt:{line + (line > 1)}: ")
        damaged = "disasm:\n" + FORMS["aco"].replace("00020080", "0002008")
        self.assertIn("a.txt:4: ", self.refused("a.txt", damaged))

    def test_one_of_several_programs_is_chosen(self):
        text = "u32 kOne[] = {0x7E020281, 0xBF810000};\nu32 kTwo[] = {0x7E020282, 0xBF810000};\n"
        self.assertRegex(self.refused("a.hpp", text), r"--kernel.*kOne \(line 1\), kTwo \(line 2\)")
        for choice in "kTwo", "2":
            self.assertIn("v1, 2", self.disassembled(text, "gfx1013", "--kernel", choice))

    def test_repeats_past_the_limit_are_refused(self):
        text = "BB0:\ns_nop 0 ; bf800000\n(then repeated 99999999999 times)\n"
        self.assertRegex(self.refused("a.txt", text), "a.txt:3: .*limit of 1 MiB")
