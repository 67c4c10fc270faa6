"""Files as people save and paste them give what clean ones do, and a wrong one is named."""
import subprocess

from support import CliTest

CLEAN = {
    "t.ws": "words 0xBE800385, 0x4A020000, 0xBF810000,\nset v0 = {0, 1,}\n",
    "t.s": "```\ns_mov_b32 s0, 5,\ns_waitcnt vmcnt(0),\nv_add_nc_u32 v1, s0, v0\ns_endpgm\n```\n",
    "t.hex": "BE800385, 4A020000,\nBF810000,\n",
}
FORMS = {
    "CRLF and BOM": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "tabs and blank lines": lambda text: text.replace(", ", ",\t").replace("\n", "\t\n\n\t"),
    "no last newline": str.rstrip,
}
TYPED_FORMS = {
    "upper case": str.upper,
    "from a web page": lambda text: "\xa0" + text.replace(" ", "\xa0").replace("\n", "\n\u200b"),
}


class SavedFiles(CliTest):
    def check(self, name, text, forms, *commands):
        for form, change in forms.items():
            with self.subTest(name, form=form):
                path = self.write(f"déjà vu/{name.upper()}", change(text).encode())
                self.wavestep("run", "--arch=gfx1030", path, *commands, "-e", "expect v1[1] == 6")

    def test_scripts_assembly_and_hex(self):
        for name, text in CLEAN.items():
            self.check(name, text, FORMS | TYPED_FORMS, "-e", "run")

    def trace(self):
        self.wavestep("record", self.write("t.ws", CLEAN["t.ws"]), "-o", "t.wtrace")
        return (self.folder / "t.wtrace").read_text()

    def test_traces(self):
        self.check("t.wtrace", self.trace(), FORMS | {
            "trailing commas": lambda text: text.replace('"}', '", }').replace("\n", ",\n"),
            "upper-case registers": lambda text: text.replace('"v', '"V').replace('"s0', '"S0')})

    def test_code_for_another_target_or_runtime(self):
        self.write("t.hex", "D54B0002 04060301 D54B0002 04060301 BF810000")
        self.assertIn("use --arch gfx1013 or gfx1030",
                      self.wavestep("run", "--arch=ps4", "t.hex", status=2).text)
        subprocess.run(["clang", "-target", "amdgcn-mesa-mesa3d", "-mcpu=gfx700", "-nogpulib", "-c",
                        self.write("k.cl", "kernel void k(void) {}")], cwd=self.folder, check=True)
        self.assertIn("amd_kernel_code_t", self.wavestep("run", "k.o", status=2).text)

    def test_wrong_files(self):
        for name, content, cause in (
            ("t.txt", "# a report\n" + CLEAN["t.ws"], "this is a script; .* end in .ws"),
            ("t.json", self.trace(), "this is a trace; .* ends in .wtrace"),
            ("t.bin", b"\3\2\x23\7" + bytes(16), "SPIR-V module"),
            ("t.wtrace", self.trace().encode("utf-16"), "UTF-16"),
            *((name, text.encode("utf-16-le"), "UTF-16") for name, text in CLEAN.items()),
        ):
            with self.subTest(name):
                text = self.wavestep("run", self.write(name, content), status=2).text
                self.assertRegex(text, cause)
