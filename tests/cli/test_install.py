"""`make install`, `uninstall` and `dist`, and the completion that is installed."""
import os
import re
import subprocess
import tarfile
from pathlib import Path

from support import ROOT, WAVESTEP, CliTest


class Install(CliTest):
    def output(self, *command):
        # The flags of a make that runs the tests are not for this one.
        env = {name: value for name, value in self.env.items() if not name.startswith("MAKE")}
        done = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def make(self, *arguments):
        """In a build folder of its own, whose program is the one under test."""
        build = self.folder / "build"
        if not build.exists():
            build.mkdir()
            (build / "wavestep").symlink_to(WAVESTEP)
        self.output("make", "-C", ROOT, f"BUILD={build}", "-o", build / "wavestep", *arguments)

    def test_an_installed_tree_works_wherever_it_is_and_uninstalls(self):
        where = (f"DESTDIR={self.folder}/a root", "PREFIX=/opt/ws")
        prefix = self.folder / "a root/opt/ws"
        self.make("install", *where)
        for name in ("man/man1/wavestep.1", "man/man7/wavestep-commands.7",
                     "bash-completion/completions/wavestep", "zsh/site-functions/_wavestep"):
            self.assertEqual((prefix / "share" / name).stat().st_mode & 0o777, 0o644)
        program = prefix / "bin/wavestep"
        self.assertIn(f"{prefix}/share/wavestep/samples/lessons", self.output(program, "learn"))
        self.assertIn("1 passed", self.output(program, "run", "samples/tour.ws"))

        own = prefix / "share/wavestep/samples/lessons/own.ws"
        own.touch()
        self.make("uninstall", *where)
        self.assertEqual([path for path in prefix.rglob("*") if path.is_file()], [own])

    def test_the_tarball_has_the_sources_and_nothing_built(self):
        self.make("dist")
        [path] = self.folder.glob("build/wavestep-*.tar.gz")
        with tarfile.open(path) as tarball:
            names = {os.path.relpath(name, path.name[:-len(".tar.gz")])
                     for name in tarball.getnames()}
        self.assertLessEqual({"Makefile", ".ci/install", "samples/lessons/01-lanes.ws", "tests/run",
                              "src/main/main.c", "ui/ui.c", "man/wavestep.1"}, names)
        self.assertFalse([name for name in names if Path(name).suffix in (".o", ".pyc")])

    def complete(self, *words):
        self.write("bash", self.wavestep("help", "--completion", "bash").stdout)
        return self.output("bash", "-c", """. ./bash; COMP_WORDS=(wavestep "$@") COMP_CWORD=$#
            _wavestep wavestep "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"
            """, "bash", *words).split()

    def test_completion_offers_what_help_lists(self):
        self.assertEqual(self.complete("lea"), ["learn"])
        self.assertEqual(self.complete("run", "--masks", ""), ["wave", "subgroup", "bool"])
        self.assertEqual(self.complete("--arch", "gfx7"), ["gfx700"])
        zsh = self.wavestep("help", "--completion", "zsh").stdout
        for subcommand in ("run", "report"):
            listed = re.findall(r"^  (?:-\w, )?(--[\w-]+)",
                                self.wavestep(subcommand, "--help").stdout, re.MULTILINE)
            self.assertIn("--case", listed)
            self.assertEqual(self.complete(subcommand, "--"), listed)
            part = zsh.split(f"'{subcommand}')")[1].split(";;")[0]
            self.assertEqual(re.findall(r"'\*(--[\w-]+)", part), listed)
