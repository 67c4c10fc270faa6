"""Listings, captures, modules and dump folders work as people save and name them."""
import json
import shutil

from example_pairs import kytyps5_compute, sharpemu_compute
from support import ROOT, CliTest

INPUTS = ROOT / "tests/fuzz/inputs"
TITLE = "Shader 3 of the menu: hangs since v0.9 (see \"notes\")\n\n"
SAVED = {
    "windows": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "blanks": lambda text: text.replace("\n", " \t\n").encode(),
    "no-last-newline": lambda text: text.rstrip().encode(),
    "indented": lambda text: ("    " + text.replace("\n", "\n    ")).encode(),
    "title": lambda text: (TITLE + text).encode(),
    "report": lambda text: f"{TITLE}```\n{text}\n```\n".encode(),
}
CASED = {"upper": lambda text: text.upper().encode(), "lower": lambda text: text.lower().encode()}


class SavedDumps(CliTest):
    def same_in_every_form(self, name, text, forms, commands):
        """Runs the commands on the clean text and on each form of it, as cases of one script."""
        script = ""
        for form, change in {"clean": str.encode, **forms}.items():
            path = self.write(f"{form}/{name}", change(text))
            script += f"case {form}\n{commands.format(path)}\n"
        report = self.wavestep("run", "-j1", "--format=json", "--device=interpreter",
                               self.write("t.ws", script), status=None)
        clean, *others = json.loads(report.stdout)["cases"]
        self.assertEqual((clean["status"], clean["message"]), ("passed", None))
        self.assertTrue(clean["output"])
        for case in others:
            with self.subTest(name, form=case["name"]):
                self.assertEqual((case["message"], case["output"].lower()),
                                 (None, clean["output"].lower()))

    def test_listings_logs_and_hex(self):
        for path in sorted((INPUTS / "listing").iterdir()):
            arch = "ps4" if path.name.startswith(("clrx", "shadps4")) else "gfx1030"
            self.same_in_every_form(f"{path.name}.txt", path.read_text(), SAVED | CASED,
                                    f"arch {arch}\nload {{}}\ndisassemble")

    def test_a_capture(self):
        log = (INPUTS / "capture/in-a-log").read_text()
        for name, text in ("log.txt", log), ("a.req", log.split()[-2] + "\n"):
            self.same_in_every_form(name, text, SAVED, "load {}\ndisassemble")

    def test_a_module_as_assembly(self):
        text = (ROOT / "samples/modules/storage-load-store.spvasm").read_text()
        self.same_in_every_form("m.spvasm", text, SAVED, "module {}\ninfo module")

    def verdicts(self, folder):
        report = self.wavestep("diverge", "--format=json", "--device=interpreter", folder, status=1)
        return {shader["name"].lower(): (shader["status"], shader["against"].lower(),
                                         shader["assumed"], shader["coverage"])
                for shader in json.loads(report.stdout.replace(folder, ""))["shaders"]}

    def test_letter_case_of_a_folders_names(self):
        clean = self.folder / "clean"
        shutil.copytree(ROOT / "samples/dumps", clean, ignore=shutil.ignore_patterns("fs_*"))
        kytyps5_compute().write(clean)
        sharpemu_compute().write(clean)
        wanted = self.verdicts("clean")
        self.assertEqual([against[-4:] for _, against, *_ in wanted.values()], [".spv"] * 4)
        for form, change in {
            "all-upper": str.upper,
            "dumps-upper": lambda n: n if n.endswith((".spv", "fetch.bin")) else n.upper(),
            "endings-upper": lambda name: name[:-3] + name[-3:].upper(),
        }.items():
            for path in clean.rglob("*.*"):
                self.write(f"{form}/{change(str(path.relative_to(clean)))}", path.read_bytes())
            with self.subTest(form):
                self.assertEqual(self.verdicts(form), wanted)
