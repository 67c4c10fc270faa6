"""The source keeps to its layout."""
import re
import unittest
from collections import defaultdict

from support import ROOT

# A folder may include only the headers of those before it.
LAYOUT = """
    base isa uop image lift toolchain load launch cpu flow script compare invent check
    spirv glsl module spirv_run gpu pair match foreign decompile summary
    debug trace audit view cmd shrink ui main
""".split()

SOURCES = sorted(path for top in ("src", "include", "ui") for path in (ROOT / top).rglob("*")
                 if path.suffix in (".c", ".h", ".def"))


def folder_of(path):
    parts = path.relative_to(ROOT).parts
    return "ui" if parts[0] == "ui" else parts[1]


def included(path):
    for name in re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE):
        beside = path.parent / name
        yield name, beside.resolve() if beside.exists() else ROOT / "include" / name


class Layout(unittest.TestCase):
    def test_every_folder_has_a_place(self):
        self.assertEqual({folder_of(path) for path in SOURCES} - set(LAYOUT), set())

    def test_a_folder_includes_only_the_public_headers_of_those_before_it(self):
        wrong = []
        for path in SOURCES:
            own = folder_of(path)
            for name, header in included(path):
                other = folder_of(header)
                is_public = header.is_relative_to(ROOT / "include")
                is_before = other in LAYOUT[:LAYOUT.index(own)]
                if other != own and not (is_public and is_before):
                    wrong.append(f"{path.relative_to(ROOT)} includes {name}")
        self.assertEqual(wrong, [])

    def test_no_type_is_defined_in_two_headers(self):
        definition = re.compile(r"^\} (\w+);|^(?:struct|union|enum) (\w+) \{"
                                r"|^typedef (?!struct (\w+) \3;)[^(\n]*? \*?(\w+)(?:;|\(| __attr)"
                                r"|^typedef .*\(\*(\w+)\)|^typedef VEC\(.*\) (\w+);", re.MULTILINE)
        homes = defaultdict(set)
        for path in SOURCES:
            for match in definition.finditer(path.read_text() if path.suffix == ".h" else ""):
                homes[match[match.lastindex]].add(str(path.relative_to(ROOT)))
        self.assertIn("Inst", homes)
        self.assertEqual({name: paths for name, paths in homes.items() if len(paths) > 1}, {})
