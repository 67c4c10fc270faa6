"""`image`, `view`, and what users are told about images that can't be read."""
import random
import struct
import zlib

from support import CliTest

LOAD = "arch gfx1030\nwords 0xF0000F08 0x00000400 0xBF810000\n"  # image_load v[4:7], v[0:1], s[0:7]
STORE = LOAD.replace("0xF0000F08", "0xF0200F08")


def png(rows):
    def chunk(kind, data):
        body = kind + data
        return struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))
    header = struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, 6, 0, 0, 0)
    lines = b"".join(b"\0" + struct.pack(f"<{len(row)}I", *row) for row in rows)
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(lines))
            + chunk(b"IEND", b""))


class Pictures(CliTest):
    def test_a_png_gives_the_size_and_its_averages_the_smaller_levels(self):
        self.write("my picture.png", png([[0xFF000010, 0xFF000020], [0xFF000030, 0x7F0000A0]]))
        self.script(LOAD + """image t from "my picture.png" levels 2
                    expect t.u32[0] == 0xDF000040
                    expect t.u32[64] == {0xFF000010, 0xFF000020}
                    expect t.u32[128] == {0xFF000030, 0x7F0000A0}""")

    def test_bare_texels_are_padded_into_rows(self):
        self.write("t.raw", struct.pack("<4H", 1, 2, 3, 4))
        self.script(LOAD + "image t size 2 format 16_uint from t.raw\nexpect t.u16[128] == {3, 4}")

    def test_an_image_and_a_typed_buffer_decode_alike(self):
        fixed = ["unorm", "snorm", "uscaled", "sscaled", "uint", "sint"]
        formats = [f"{data}_{number}" for data in ("8_8_8_8", "2_10_10_10", "10_10_10_2", "16_16")
                   for number in fixed] + ["16_16_float", "10_11_11_float", "11_11_10_float"]
        self.write("t.raw", random.Random(1).randbytes(256))

        def view(name):  # as numbers, since only an image keeps a NaN signalling
            return ".f32" if name.endswith("float") else ""

        self.script("".join(f"""
            case {name}
            {LOAD.replace("0xBF810000", "")}
            words 0xE00C2000 0x80020800 0xBF810000 # buffer_load_format_xyzw v[8:11], v0, s[8:11]
            image t size 64 1 format {name} from t.raw
            set s[0:7] = tsharp(t)
            set s[8:11] = vsharp(t, stride=4, format={name})
            run
            expect v4{view(name)} == v8{view(name)}
            expect v5{view(name)} == v9{view(name)}
            expect v6{view(name)} == v10{view(name)}
            expect v7 == v11""" for name in formats))

    def test_a_written_picture_reads_back_the_same(self):
        self.write("a.png", png([[0x11223344, 0x55667788]]))
        self.script(LOAD + "image t format 8_8_8_8_srgb from a.png", "-e", "view t to b.png")
        self.script(LOAD + "image t from b.png\nexpect t.u32[0] == {0x11223344, 0x55667788}")

    def test_a_large_image_is_drawn_from_some_texels_and_written_from_all(self):
        stripes = bytes([0, 0, 0, 255, 255, 255, 255, 255]) * (512 * 512)
        self.write("stripes", stripes)
        drawn = self.script(LOAD + "image t size 1024 512 from stripes\nview t", "-e",
                            "view t to t.png")
        self.script(LOAD + """image t from t.png
                    expect t.u32[1024 * 512 - 2] == {0xFF000000, 0xFFFFFFFF}""")
        shades = "".join(drawn.splitlines()[:10])
        self.assertGreater(sum(map(shades.count, "-=+*")), 0.9 * len(shades), drawn)  # greys

    def test_a_register_is_laid_out_by_quads(self):
        self.script(LOAD + "set v2 = lane / 255.0", "-e", "view v2 to v.png")
        self.script(LOAD + """image t format 8_uint from v.png
                    expect t.u8[0] == {0, 1, 4, 5, 8, 9, 12, 13}
                    expect t.u8[7 * 256] == {50, 51, 54, 55, 58, 59, 62, 63}""")

    def test_a_compressed_export_shows_its_halves_in_the_lanes_it_covered(self):
        self.script("""arch gfx1030
                    stage pixel
                    asm exp mrt0 v0, v0, v1, v1 done compr vm
                    asm s_endpgm
                    set exec = 2
                    set v0 = 0x3C000000
                    set v1 = 0x3266
                    run""", "-e", "view mrt0 to e.png")
        self.script(LOAD + "image t from e.png\nexpect t.u32[0] == {0, 0xFF33FF00, 0}")

    def test_a_script_may_not_write_a_picture(self):
        self.assertIn("--trust", self.script(LOAD + "view v0 to v.png", status=2))
        self.assertFalse((self.folder / "v.png").exists())

    def test_bad_requests_name_their_cause(self):
        self.write("cut.png", png([[1, 2]])[:-20])
        self.write("good.png", png([[1, 2]]))
        self.write("t.raw", bytes(10))
        for command, words in [("image t", "needs a size"),
                               ("image t from cut.png", "PNG is damaged"),
                               ("image t size 4 from good.png", "is 2 by 1"),
                               ("image t size 2 from t.raw", "has 10 bytes"),
                               ("image t format bc1_unorm from good.png", "from a PNG"),
                               ("image t size 4 format 8_8_8_unorm", "did you mean"),
                               ("image t size 4 levels 4", "at most 3 levels"),
                               ("image t cube size 4 2", "square"),
                               ("image t 3d size 16384 16384 8192", "at most"),
                               ("image t size 4\nview t level 1", "level"),
                               ("view s4", "vector registers")]:
            with self.subTest(command):
                self.assertIn(words.lower(), self.script(LOAD + command, status=2).lower())

    def test_descriptors_that_cannot_be_used_are_named(self):
        for code, fields, words in [(LOAD, "sw_mode=3", "no layout"),
                                    (LOAD, "sw_mode=64kb_s, compression_en=1", "dcc"),
                                    (STORE, "sw_mode=64kb_z_x", "multiple of 0x10000"),
                                    (LOAD, "type=2d_msaa, last_level=1", "multisampled"),
                                    (LOAD, "format=156", "fmask"),
                                    (LOAD, "format=200", "none that wavestep reads"),
                                    (STORE, "format=bc7_srgb", "read-only")]:
            with self.subTest(fields):
                script = f"{code}buffer b 1024 at 0x10100\nset s[0:7] = tsharp(b, {fields})\nrun"
                self.assertIn(words, self.script(script, status=1).lower())
