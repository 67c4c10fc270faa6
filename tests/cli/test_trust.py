"""A file from a stranger writes nothing, starts nothing, and can't reach the terminal."""
import json
import re
from xml.etree import ElementTree

from support import ROOT, CliTest

PROGRAM = "words 0xBF800000 0xBF810000\nbuffer out 16\nimage picture size 2 2\n"

# A use of each command whose usage names a file or a program. Each of these makes the file `made`.
ACTING = {
    "dump": "dump out made",
    "record": "record made",
    "save": "save made",
    "shrink": "mistranslate 0 s_mov_b32 s0, 1\nshrink made",
    "translator": "translator ./translator\ndiverge",
    "view": "view picture to made",
}
# These only read, or run one of wavestep's commands.
HARMLESS = {"buffer", "commands", "fetch", "help", "image", "load", "module", "open", "predict",
            "replay", "source"}

# Ways for a stranger's line to be run: the script, then what the user types having opened it.
ROUTES = {
    "at once": ("LINE", ""),
    "by resume": ("run\nrestart\nLINE", "resume"),
    "by source": ("source inner.ws", ""),
    "by the user's source": ("", "source inner.ws"),
    "by a breakpoint": ("break *0\ncommands { LINE }", "run"),
    "by a breakpoint's source": ("break *0\ncommands { source inner.ws }", "run"),
    "after reload": ("break *0\ncommands { LINE }", "reload\nrun"),
    "after reload of what was sourced": ("", "source breaks.ws\nreload\nrun"),
    "after reload of what was resumed": ("run\nbreak *0\ncommands { LINE }", "resume\nreload\nrun"),
    "by a lesson's question": ("lesson L\npredict 1 is 1 after LINE", "answer 1"),
}


class Trust(CliTest):
    def setUp(self):
        super().setUp()
        self.write("translator", f"#!/bin/sh\ntouch {self.folder}/made\n")
        (self.folder / "translator").chmod(0o755)

    def usages(self):
        """Every row of the command tables, which the program writes into the manual."""
        page = self.wavestep("help", "--manual", ROOT / "man/wavestep-commands.7").stdout
        rows = re.findall(r"^\.TP\n\\fB(.*?)\\fR ?(.*)", page.replace("\\-", "-"), re.MULTILINE)
        self.assertGreater(len(rows), 80)
        return rows

    def acts(self, line, route, *options):
        script, typed = (text.replace("LINE", line) for text in ROUTES[route])
        self.write("inner.ws", line)
        self.write("breaks.ws", f"break *0\ncommands {{ {line} }}")
        text = self.wavestep(self.write("t.ws", PROGRAM + script), *options, stdin=typed,
                             status=None).text
        made = list(self.folder.glob("made*"))
        for path in made:
            path.unlink()
        self.assertEqual("--trust" in text, not made, text)
        return bool(made)

    def test_each_command_that_names_a_file_or_a_program_is_listed_here(self):
        naming = {name for name, usage in self.usages()
                  if re.search("FILE|PATH|FOLDER|COMMAND|PROGRAM", usage)}
        self.assertEqual(naming, ACTING.keys() | HARMLESS)

    def test_those_that_act_need_trust(self):
        for line in ACTING.values():
            with self.subTest(line):
                self.assertFalse(self.acts(line, "at once"))
                self.assertTrue(self.acts(line, "at once", "--trust"))

    def test_no_route_gains_trust(self):
        for route in ROUTES:
            with self.subTest(route):
                self.assertFalse(self.acts(ACTING["dump"], route))
                self.assertTrue(self.acts(ACTING["dump"], route, "--trust"))

    def test_no_command_acts_on_a_name_wherever_it_is_put(self):
        cases = []
        for name, usage in self.usages():
            places = ["", "out", "picture", "0", *re.findall(r"[a-z][a-z-]+(?= [A-Z])", usage)]
            cases += [f"{name} {before} {target}" for before in places
                      for target in ("made", "./translator")]
        self.write("t.ws", "".join(f"case c{i}\n{PROGRAM}{line}\n" for i, line in enumerate(cases)))
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        report = json.loads(self.wavestep("run", "--format", "json", "t.ws", status=2).stdout)
        self.assertGreaterEqual(len(report["cases"]), len(cases))  # `case` starts one more
        self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir()}, before)

    def test_a_script_cannot_open_another_as_the_user(self):
        for line in ("open t.ws", "reload"):
            self.assertIn("is for the prompt", self.script(PROGRAM + line, status=2))


# Clears the screen, sets the title, is an 8-bit CSI, reverses the text, is no UTF-8, closes markup.
HOSTILE = "\x1b[2J\x1b]0;t\x07\x9b\u202e\udcff]]><b a='&'>"
UNPRINTABLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]"


class Escapes(CliTest):
    """Output is decoded strictly, so a byte that is no UTF-8 fails too."""

    def write(self, name, content):
        raw = content.encode(errors="surrogateescape") if isinstance(content, str) else content
        return super().write(name, raw)

    def shown(self, *arguments, **options):
        result = self.wavestep(*arguments, status=None, **options)
        self.assertIn(result.returncode, (0, 1, 2), result.text)
        self.assertNotRegex(result.text, UNPRINTABLE)
        return result

    def reported(self, *arguments, **options):
        """The hostile text must be in each kind of report, and must only be text there."""
        self.assertIn("\\x1b[2J", self.shown("run", *arguments, **options).text)
        report = json.loads(self.shown("run", "--format", "json", *arguments, **options).stdout)
        self.assertIn("x1b[2J", str(report))
        self.assertNotIn("\\u001b", json.dumps(report))
        xml = self.shown("run", "--format", "junit", *arguments, **options).stdout
        self.assertIn("\\x1b[2J", xml)
        self.assertIsNone(ElementTree.fromstring(xml).find(".//b"))

    def test_in_a_scripts_words(self):
        lines = ["", "case ", "echo ", "print ", "load ", "buffer ", "arch ", "asm ", "help ",
                 "break ", "say ", "asm .error "]
        self.reported(self.write("t.ws", "".join(
            f'case c{i}\n{PROGRAM}{line}"{HOSTILE}"\n' for i, line in enumerate(lines))))

    def test_in_a_path(self):
        path = self.write(f"{HOSTILE}/{HOSTILE}.ws", PROGRAM + "run\nexpect s0 == 1\n")
        self.reported(HOSTILE)
        self.write(f"{HOSTILE}/{HOSTILE}.bin", b"odd")
        for arguments in (("run", "--list", path), ("census", HOSTILE), ("disasm", HOSTILE),
                          (f"--{HOSTILE}",), ("record", path, "-o", f"{HOSTILE}/no/t.wtrace"),
                          ("diff", path, path), ("run", "--arch", HOSTILE)):
            with self.subTest(arguments[0]):
                self.assertIn("\\x1b[2J", self.shown(*arguments).text)

    def test_in_symbols_and_source(self):
        self.write("t.ws", f'asm "{HOSTILE}": s_nop 0 ; {HOSTILE}\nasm s_branch "{HOSTILE}"\n'
                           "break *4\nrun\ndisassemble\nlist\nspirv\nglsl\nexplain\n")
        self.reported("t.ws")
        self.shown("disasm", "t.ws")
        self.shown("translate", "--glsl", "t.ws")

    def test_in_a_page(self):
        path = self.write(f"{HOSTILE}.ws", f'asm "{HOSTILE}": s_endpgm ; {HOSTILE}\n'
                                           f"echo {HOSTILE}\n")
        self.shown("report", path, "-o", "page.html")
        page = (self.folder / "page.html").read_text()
        self.assertIn("\\x1b[2J", page)
        self.assertNotRegex(page, f"{UNPRINTABLE}|<b a=")

    def test_in_a_trace(self):
        word = json.dumps(HOSTILE.replace("\udcff", ""))
        self.reported(self.write("t.wtrace", f'{{"wtrace": 1, "arch": {word}}}\n'))

    def test_in_a_childs_output(self):
        self.write("said", HOSTILE)
        self.write("tool", f"#!/bin/sh\ncat {self.folder}/said\nexit 1\n")
        (self.folder / "tool").chmod(0o755)
        self.reported(self.write("t.ws", "asm s_endpgm\n"),
                      env={"WAVESTEP_LLVM_MC": "./tool", "XDG_CACHE_HOME": str(self.folder)})
