"""A test that works in an empty folder, outside the checkout, with wavesim on PATH."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from tools.measure.programs import ROOT, WAVESIM

HAZARD = (ROOT / "traces/examples/missing_nop.s").read_text()
SAFE = HAZARD.replace("\t;;#ASMSTART", "\ts_nop 15\n\t;;#ASMSTART")


class ScratchTest(unittest.TestCase):
    folder_prefix = "wavesim test "

    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix=self.folder_prefix))
        self.addCleanup(shutil.rmtree, self.folder)
        # A git hook that runs the tests must not lend them its repository.
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")}
        self.environment["PATH"] = f"{Path(WAVESIM).parent}:{os.environ['PATH']}"

    def need(self, *programs: str) -> None:
        for program in programs:
            if not shutil.which(program):
                self.skipTest(f"{program} is not installed")

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def expect(self, status: int, *command: str | Path) -> str:
        """Runs the command and returns all that it printed."""
        done = subprocess.run(command, cwd=self.folder, env=self.environment, timeout=300,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True, errors="replace")
        self.assertEqual(done.returncode, status, f"{command}\n{done.stdout[-3000:]}")
        return done.stdout
