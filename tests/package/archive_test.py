"""The tarball and the .deb, unpacked away from the checkout."""

import re
from pathlib import Path

from tests.package.scratch import ScratchTest
from tools.measure.programs import ROOT, WAVESIM


class ArchiveTest(ScratchTest):
    def build(self, pattern: str) -> Path:
        self.expect(0, ROOT / "packaging/archive", WAVESIM, "dist")
        (archive,) = self.folder.glob(f"dist/{pattern}")
        return archive

    def expect_working_installation(self, prefix: Path, man_page: str) -> None:
        wavesim, example = prefix / "bin/wavesim", prefix / "share/wavesim/examples/missing_nop.s"
        bare = ("env", "-i", wavesim)
        self.assertIn("error:", self.expect(1, *bare, "check", example))
        self.expect(0, *bare, "fix", example, "-o", "fixed.s")
        self.expect(0, *bare, "check", "fixed.s")
        self.assertIn("cycles", self.expect(0, *bare, "run", "fixed.s"))

        self.assertIn(".TH", self.expect(0, "gzip", "-dcf", prefix / "share/man/man1" / man_page))
        completion = prefix / "share/bash-completion/completions/wavesim"
        self.expect(0, "bash", "-c", 'source "$0" && complete -p wavesim', completion)

    def test_tarball(self) -> None:
        self.expect(0, "tar", "-xf", self.build("*.tar.gz"))
        (prefix,) = self.folder.glob("wavesim-*")
        self.expect_working_installation(prefix, "wavesim.1")

    def test_deb(self) -> None:
        self.need("dpkg-deb")
        deb = self.build("*.deb")
        version = self.expect(0, "dpkg-deb", "--field", deb, "Version")
        self.assertEqual(f"wavesim {version}", self.expect(0, WAVESIM, "--version"))
        self.expect(0, "dpkg-deb", "--extract", deb, "root")
        self.expect_working_installation(self.folder / "root/usr", "wavesim.1.gz")

    def test_needs_only_the_c_library(self) -> None:
        needed = re.findall(r"NEEDED\s+(\S+?)\.so", self.expect(0, "objdump", "-p", WAVESIM))
        if "libasan" in needed:
            self.skipTest("a sanitizer build is not packaged")
        self.assertIn("libc", needed)
        self.assertEqual([], [name for name in needed if not re.fullmatch("lib[cm]|ld-.*", name)])
