"""What goes wrong round the program leaves a clear message, and no half-written file."""
import os
import resource
import signal
import subprocess
import termios
import time
from concurrent.futures import ThreadPoolExecutor

from support import WAVESTEP, CliTest

PROGRAM = "words 0x7E000280 0xBF810000\nbuffer out 4096 fill 0x12345678\nimage picture size 32 32\n"
KEPT = "kept.wtrace"  # which a command fails to replace
ENDLESS = "words 0x4A000081 0xBF82FFFE\n"


class MishapTest(CliTest):
    def setUp(self):
        super().setUp()
        self.write(KEPT, "old")
        (self.folder / "tmp").mkdir()
        self.env.update(TMPDIR=str(self.folder / "tmp"), XDG_CACHE_HOME=str(self.folder / "cache"))

    def start(self, *arguments, **options):
        def as_from_a_shell():
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            signal.signal(signal.SIGHUP, signal.SIG_DFL)

        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE,
                   "preexec_fn": as_from_a_shell, **options}
        process = self.enterContext(
            subprocess.Popen([WAVESTEP, *arguments], cwd=self.folder, env=self.env, **options))
        self.addCleanup(process.kill)
        return process

    def wait_for(self, pattern):
        deadline = time.monotonic() + 60
        while not (found := list(self.folder.glob(pattern))):
            self.assertLess(time.monotonic(), deadline, f"{pattern} never came")
            time.sleep(0.005)
        return found[0]

    def assert_tidy(self):
        """The old file is as it was, and no temporary file is left."""
        self.assertEqual((self.folder / KEPT).read_text(), "old")
        self.assertEqual([*self.folder.glob(KEPT + "?*"), *self.folder.glob("tmp/*")], [])


class FullDisk(MishapTest):
    """A limit on the size of files makes writes fail part of the way, as a full disk does."""

    def fails(self, *arguments):
        process = self.start(*arguments, preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_FSIZE, (40, 40)))
        text = b"".join(process.communicate(timeout=60)).decode()
        self.assertEqual(process.returncode, 2, text)
        self.assertRegex(text, "can't write .*: File too large")
        self.assert_tidy()

    def test_each_command(self):
        for line in ("dump out", "save", "view picture to", "record"):
            with self.subTest(line):
                self.fails("run", self.write("t.ws", PROGRAM), "-e", f"{line} {KEPT}")

    def test_each_subcommand(self):
        for words in ("translate", "translate --glsl", "record", "report"):
            with self.subTest(words):
                self.fails(*words.split(), self.write("t.ws", PROGRAM), "-o", KEPT)

    def test_a_recording_stops_there(self):
        self.fails("record", self.write("t.ws", ENDLESS), "--max-steps", "0", "-o", KEPT)

    def test_the_assemblers_input(self):
        self.fails("run", self.write("t.ws", "asm s_nop 0\n" * 10))


class Signals(MishapTest):
    def stop(self, process, number):
        process.send_signal(number)
        self.assertEqual(process.wait(60), 1 if number == signal.SIGINT else -number)
        self.assert_tidy()

    def test_while_writing(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            with self.subTest(number.name):
                process = self.start("record", self.write("t.ws", ENDLESS), "-o", KEPT)
                self.wait_for(KEPT + "?*")
                self.stop(process, number)

    def test_while_a_tool_runs(self):
        self.write("slow", f"#!/bin/sh\ntouch {self.folder}/pid-$$\nexec sleep 600\n")
        (self.folder / "slow").chmod(0o755)
        self.env["WAVESTEP_LLVM_MC"] = "./slow"
        for number in (signal.SIGINT, signal.SIGTERM):
            with self.subTest(number.name):
                process = self.start("run", self.write("t.ws", "asm s_endpgm"))
                mark = self.wait_for("pid-*")
                self.stop(process, number)
                self.assertFalse(os.path.exists(f"/proc/{mark.name.removeprefix('pid-')}"))
                mark.unlink()

    def test_while_waiting_for_a_command(self):
        process = self.start("-e", "echo ready")
        self.assertEqual(process.stdout.readline(), b"ready\n")
        self.stop(process, signal.SIGTERM)

    def test_a_closed_pipe_ends_it_quietly(self):
        cases = "".join(f"case c{i}\nasm s_nop {i}\n" for i in range(8))
        self.write("t.ws", f"case first\n{PROGRAM}{cases}case last\n{ENDLESS}run")
        reader, writer = os.pipe()
        os.close(reader)
        process = self.start("run", "-j2", "--verbose", "--max-steps=0", "t.ws", stdout=writer)
        os.close(writer)
        self.assertEqual(process.wait(60), -signal.SIGPIPE)
        self.assertEqual(process.stderr.read(), b"")
        self.assert_tidy()


class Surroundings(MishapTest):
    ASSEMBLY = "asm s_mov_b32 s0, 77\nasm s_endpgm\nrun\nexpect s0 == 77\n"

    def test_a_replaced_file_keeps_its_mode_and_its_links(self):
        (self.folder / self.write("private", "old")).chmod(0o600)
        (self.folder / "link").symlink_to("private")
        self.script(PROGRAM, "-e", "dump out.u8[0]@2 link")
        self.assertEqual((self.folder / "private").read_bytes(), b"\x78\x56")
        self.assertEqual((self.folder / "private").stat().st_mode & 0o777, 0o600)

    def test_a_missing_tool_is_named_with_its_package(self):
        self.write("k.cl", "kernel void k(void) {}")
        self.env["PATH"] = str(self.folder)
        self.assertRegex(self.script(self.ASSEMBLY, status=2), "needs llvm-mc.*apt install llvm")
        self.assertRegex(self.script("arch ps5\nload k.cl", status=2),
                         "t.ws:2: .*needs clang.*apt install clang")
        self.script(PROGRAM + "run")

    def test_a_damaged_cache_is_made_again(self):
        self.script(self.ASSEMBLY)
        entry = self.wait_for("cache/wavestep/llvm/*")
        whole = entry.read_bytes()
        other_literal = whole.replace(b"\x80\xbe\x4d", b"\x80\xbe\x4e")
        for damaged in (b"", whole[:-9], other_literal):
            self.assertNotEqual(damaged, whole)
            entry.write_bytes(damaged)
            self.script(self.ASSEMBLY)
            self.assertEqual(entry.read_bytes(), whole)

    def test_a_cache_that_cannot_be_written_is_done_without(self):
        self.write("cache", "a file")
        self.script(self.ASSEMBLY)

    def test_several_copies_share_a_cache_and_an_output(self):
        self.write("t.ws", self.ASSEMBLY)
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda _: self.wavestep("record", "t.ws", "-o", "t.wtrace"), range(4)))
        self.wavestep("run", "t.wtrace")
        self.assertEqual(len(list(self.folder.glob("cache/wavestep/llvm/*"))), 1)
        self.assertEqual([*self.folder.glob("t.wtrace?*"), *self.folder.glob("tmp/*")], [])


class Terminal(MishapTest):
    def test_one_of_a_single_cell_that_goes_away_with_no_signal(self):
        ours, its = os.openpty()
        termios.tcsetwinsize(its, (1, 1))
        self.env["TERM"] = "xterm-256color"
        process = self.start(self.write("t.ws", PROGRAM), stdin=its, stdout=its)
        os.close(its)
        os.read(ours, 1)
        os.write(ours, b"sz?\t:dump out.u8[0]@1 reached\n:pri")
        self.wait_for("reached")
        os.close(ours)
        self.assertEqual(process.wait(60), 0, process.stderr.read())
