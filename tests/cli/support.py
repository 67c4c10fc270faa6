"""What the tests of the real binary share."""
import os
import subprocess
import tempfile
import textwrap
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WAVESTEP = str(Path(os.environ.get("WAVESTEP", ROOT / "build/wavestep")).resolve())


class CliTest(unittest.TestCase):
    """Runs wavestep in a folder of its own, which also holds its configuration and state."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.env = dict(os.environ, XDG_CONFIG_HOME=str(self.folder / "config"),
                        XDG_STATE_HOME=str(self.folder / "state"))

    def write(self, name, content):
        """Writes bytes as they are, or text less its indentation. Returns the name."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = textwrap.dedent(content).lstrip("\n").encode()
        path.write_bytes(content)
        return name

    def wavestep(self, *arguments, status=0, stdin="", env=None, timeout=120):
        """Checks the exit status, unless it's None. The result's `text` is stdout and stderr."""
        result = subprocess.run([WAVESTEP, *map(str, arguments)], input=stdin, cwd=self.folder,
                                env={**self.env, **(env or {})}, capture_output=True,
                                encoding="utf-8", timeout=timeout)
        result.text = result.stdout + result.stderr
        if status is not None:
            self.assertEqual(result.returncode, status, result.text)
        return result

    def script(self, text, *arguments, status=0):
        """Runs a script, named t.ws, and returns all that it printed."""
        return self.wavestep("run", self.write("t.ws", text), *arguments, status=status).text
