"""Folders, listings, captures and descriptors that could hang or swell end soon, under caps."""
import base64
import os
import shutil
import struct
import subprocess

from support import ROOT, WAVESTEP, CliTest
from test_limits import LIMITS, cap

END = struct.pack("<I", 0xBF810000)
HUGE_TSHARP = "{0x1000, 0xC4D00000, 0x8FFFCFFF, 0xA1B00FAC, 0x1FFF, 0, 0, 0}"  # 16384^2 x 8192
# Each goes to the first child that the ray hits, until there is none.
WALK = """
    words 0xF1989F01 0x00021401 0xBF8C0000 0x7E020314 0x7D8A02C1 0xBF87FFFA 0xBF810000
    threads 1
    buffer bvh 128 at 0x100000
    set bvh.u32[0] = {5, -1, -1, -1}
    set bvh.f32[4] = {-1, -1, -1, 1, 1, 1}
    set v1 = 5
    set v2 = 100.0
    """


class BadDumps(CliTest):
    def capped(self, *arguments, status):
        result = subprocess.run([WAVESTEP, *arguments], cwd=self.folder, env=self.env, timeout=120,
                                preexec_fn=cap, text=True, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT)
        self.assertEqual(result.returncode, status, result.stdout[:2000])
        return result.stdout

    def listed(self, folder):
        return self.capped("diverge", "--list", folder, status=0).split()

    def test_links_that_loop_or_multiply(self):
        for n in range(30):
            (self.folder / f"d/{n:02}").mkdir(parents=True)
            for name, target in ("a", f"../{n + 1:02}"), ("b", f"../{n + 1:02}"), ("up", ".."):
                (self.folder / f"d/{n:02}/{name}").symlink_to(target)
        self.write("d/29/cs_0x1_0.bin", END)
        (self.folder / "d/cs_0x2_0.bin").symlink_to("cs_0x2_0.bin")
        self.assertEqual(self.listed("d"), ["d/00/" + "a/" * 29 + "cs_0x1_0.bin", "d/cs_0x2_0.bin"])
        text = self.capped("census", "d", status=2)
        self.assertRegex(text, "cs_0x2_0.bin: Too many levels.*\n1 can be run")

    def test_deep_folders(self):
        depth = LIMITS["FOLDER_DEPTH"]
        self.write("d/" + "a/" * (depth + 1) + "cs_0x1_0.bin", END)
        self.assertEqual(len(self.listed("d/a")), 1)
        for subcommand in "diverge", "run", "census":
            self.assertIn(f"than {depth} deep below d;", self.capped(subcommand, "d", status=2))

    def test_a_folder_whose_path_is_too_long_is_not_passed_over(self):
        self.write("d/cs_0x1_0.bin", END)
        for _ in range(17):
            (self.folder / "outer").mkdir()
            (self.folder / "d").rename(self.folder / "outer" / ("x" * 250))
            (self.folder / "outer").rename(self.folder / "d")
        self.write("d/cs_0x2_0.bin", END)
        self.assertEqual(len(self.listed("d")), 2)
        self.assertIn("1 shader could not be checked",
                      self.capped("diverge", "--device=interpreter", "d", status=2))

    def test_pipes_beside_dumps_are_not_read(self):
        shutil.copytree(ROOT / "samples/dumps", self.folder / "d",
                        ignore=shutil.ignore_patterns("fs_*", "vs_*.fetch.bin", "cs_*.spv"))
        for name in "vs_0x00000000c0ffee04.fetch.bin", "cs_0x00000000c0ffee01_0.spv", "a.req":
            os.mkfifo(self.folder / "d" / name)
        (self.folder / "d/b.hex").symlink_to("a.req")
        text = self.capped("diverge", "--device=interpreter", "d", status=4)
        self.assertIn("c0ffee01_0.bin: it has no module", text)
        self.assertIn(".fetch.bin is not beside the dump", text)
        self.assertIn("2 can be run", self.capped("census", "d", status=0))

    def test_small_listings_that_stand_for_much(self):
        # To check a search, the sanitizer reads all that is left of the text, each time.
        self.env["ASAN_OPTIONS"] = "intercept_memmem=0:intercept_strstr=0"
        for text, message in (
            ("s_nop 0 // 00000000: BF800000\n...\ns_endpgm // 7FFFFFF0: BF810000", "3: .* 16 MiB"),
            ("00000000  00 00 80 bf  |....|\n*\n7ffffff0  00 00 81 bf  |....|", "3: .* 16 MiB"),
            ("/*000000000000*/ .fill 1000000000, 4, 0", "1: .* 1 MiB"),
            ("disasm:\ns_nop 0 ; bf800000\n(then repeated 1000000000 times)", "3: .* 1 MiB"),
            ("0x0: s_nop 0\n0x4: .rept 200000000\n0x8: s_nop 0\n0xc: .endr", "2: .*no instruction"),
            ("0x0: s_nop 0\n0x4: a: .fill 100000000, 4, 0", "2: .* no instruction"),
            ("/*000000000000*/ " + "/**/" * 1000000, "1: .* no instruction"),
        ):
            with self.subTest(text[:60]):
                self.write("l.txt", text)
                self.assertRegex(self.capped("disasm", "l.txt", status=2), f"l.txt:{message}")

    def test_small_captures_that_claim_much(self):
        head, huge = struct.pack("<IIBQ", 0x41505335, 14, 0, 0x1000), struct.pack("<Q", 1 << 62)
        body = struct.pack("<Q", 1) + END + bytes(16) + struct.pack("<IIQ", 64, 0, 0) + bytes(3)
        for capture in (base64.b64encode(head + huge + END),
                        base64.b64encode(head + body + huge + bytes(32)),
                        struct.pack("<HHI", 0x2C08, 0xFFFF, 0xBEEB03FF)):
            self.assertIn("truncated", self.capped("disasm", self.write("c", capture), status=2))

    def test_a_descriptor_of_absurd_size(self):
        self.write("t.ws", f"""
            words 0xF0000110 0x00000400 0xBF8C0000 0xBF810000  # image_load v4, v[0:2], s[0:7]
            threads 1
            buffer b 65536 at 0x100000 fill 7
            set s[0:7] = {HUGE_TSHARP}
            """)
        self.capped("run", "t.ws", "-e", "run", "-e", "expect v4[0] == 7", status=0)
        for command, status in ((f"image i tsharp {HUGE_TSHARP} tiled", 2),
                                ("view tsharp s[0:7] to a.png", 2), ("diverge", 4)):
            with self.subTest(command):
                text = self.capped("run", "--device=interpreter", "t.ws", "-e", command,
                                   status=status)
                self.assertIn(str(LIMITS["IMAGE_TEXELS"]), text)

    def test_a_bvh_with_a_cycle_or_of_absurd_size(self):
        self.write("t.ws", WALK + "set s[8:11] = {0x1000, 0, 0xFFFFFFFF, 0x800003FF}\n")
        self.assertIn("limit of 100 steps",
                      self.capped("run", "--max-steps=100", "t.ws", "-e", "run", status=1))
        self.capped("run", "t.ws", "-e", "set v1 = 0xFFFFFFF5", "-e", "step", "-e",
                    "expect v20[0] == 0", status=0)
