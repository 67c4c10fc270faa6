"""The tutorial's examples do what it says, and every page of the manual is well formed."""
import re
import shutil
import subprocess
from pathlib import Path

from support import ROOT, WAVESTEP, CliTest


class Manual(CliTest):
    def test_the_tutorials_commands_print_what_it_shows(self):
        page = (ROOT / "man/wavestep-tutorial.7").read_text().replace("\\-", "-").replace("\\&", "")
        examples = re.findall(r"^\$ (.*)\n((?:(?!\$ |\.EE).*\n)*)", page, re.MULTILINE)
        self.assertEqual(len(examples), 9)
        shutil.copytree(ROOT / "samples/dumps", self.folder / "dumps")
        env = dict(self.env, PATH=f"{Path(WAVESTEP).parent}:{self.env['PATH']}")
        for command, shown in examples:
            done = subprocess.run(command, shell=True, cwd=self.folder, env=env, text=True,
                                  capture_output=True, timeout=600, check=False)
            self.assertIn(done.returncode, (0,) if not shown else (0, 1), done.stderr)
            pattern = ".*".join(map(re.escape, shown.strip().split("...")))
            self.assertRegex(done.stdout, "(?s)^" + pattern, command)

    def test_mandoc_has_no_warning(self):
        pages = sorted((ROOT / "man").iterdir())
        done = subprocess.run(["mandoc", "-Tlint", "-Wwarning", *pages], capture_output=True,
                              text=True, check=False)
        self.assertEqual((done.returncode, done.stdout), (0, ""))
