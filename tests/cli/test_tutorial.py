"""The examples of the README and the tutorial do what they say, and the manual is well formed."""
import re
import shutil
import subprocess
from pathlib import Path

from support import ROOT, WAVESTEP, CliTest

PAGES = sorted((ROOT / "man").iterdir())


def plain(page):
    return page.read_text().replace("\\-", "-").replace("\\&", "")


class Manual(CliTest):
    def run_examples(self, text, count):
        """Each starts with "$ ", and "..." stands for any of its output."""
        examples = re.findall(r"^\$ (.*)\n((?:(?!\$ |\.EE|```).*\n)*)", text, re.MULTILINE)
        self.assertEqual(len(examples), count)
        env = dict(self.env, PATH=f"{Path(WAVESTEP).parent}:{self.env['PATH']}")
        for command, shown in examples:
            done = subprocess.run(command, shell=True, cwd=self.folder, env=env, text=True,
                                  capture_output=True, timeout=600, check=False)
            self.assertIn(done.returncode, (0,) if not shown else (0, 1), done.stderr)
            pattern = ".*".join(map(re.escape, shown.strip().split("...")))
            self.assertRegex(done.stdout, "(?s)^" + pattern, command)

    def test_the_tutorials_commands_print_what_it_shows(self):
        shutil.copytree(ROOT / "samples/dumps", self.folder / "dumps")
        self.run_examples(plain(ROOT / "man/wavestep-tutorial.7"), 9)

    def test_the_readmes_hunt_prints_what_it_shows(self):
        (self.folder / "build").symlink_to(Path(WAVESTEP).parent)
        (self.folder / "samples").symlink_to(ROOT / "samples")
        self.run_examples((ROOT / "README.md").read_text(), 1)

    def test_the_readme_and_the_main_page_list_every_page(self):
        names = {(page.stem, page.suffix[1:]) for page in PAGES}
        listed = re.findall(r"\]\(man/([\w-]+)\.(\d)\)", (ROOT / "README.md").read_text())
        self.assertEqual(set(listed), names)
        named = re.findall(r"(wavestep[\w-]*) ?\((\d)\)", plain(ROOT / "man/wavestep.1"))
        self.assertEqual(set(named) | {("wavestep", "1")}, names)

    def test_mandoc_has_no_warning(self):
        done = subprocess.run(["mandoc", "-Tlint", "-Wwarning", *PAGES], capture_output=True,
                              text=True, check=False)
        self.assertEqual((done.returncode, done.stdout), (0, ""))
