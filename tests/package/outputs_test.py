"""No command writes over a file that it reads, and writing in place keeps what the file was."""

import os
import shutil
from pathlib import Path

from tests.package.scratch import HAZARD, ScratchTest
from tools.measure.programs import ROOT


class OutputTest(ScratchTest):
    def contents(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def refuse(self, source: str, *command: str) -> None:
        """The command's last word, an option, may not name `source` in any way."""
        os.symlink(self.folder / source, self.folder / "symbolic")
        os.link(self.folder / source, self.folder / "hard")
        before = self.contents()
        for name in (source, "symbolic", "hard"):
            with self.subTest(command=command, name=name):
                self.assertIn("error:", self.expect(2, "wavesim", *command, name))
                self.assertEqual(self.contents(), before)
        os.unlink(self.folder / "symbolic")
        os.unlink(self.folder / "hard")

    def test_inputs_tables_and_machines(self) -> None:
        self.write("d/k.s", HAZARD)
        self.write("rules.json", self.expect(0, "wavesim", "rules", "--format=json"))
        self.write("m.json", self.expect(0, "wavesim", "run", "--dump-machine", "--target=gfx942"))
        self.write("one.s", "s_endpgm\n")
        self.expect(0, "wavesim", "check", "d", "--write-baseline", "known.json")
        for command in ("fix", "opt"):
            self.refuse("d/k.s", command, "d/k.s", "--diff", "-o")
            self.refuse("d/k.s", command, "d/k.s", "--expand", "-o")
            self.refuse("rules.json", command, "d/k.s", "--rules=rules.json", "-o")
        for option in ("-o", "--write-baseline"):
            self.refuse("d/k.s", "check", "d", "--shard=2/2", option)
            self.refuse("rules.json", "check", "d", "--rules=rules.json", option)
        self.refuse("known.json", "check", "d", "--baseline=known.json", "-o")
        for option in ("--html", "--perfetto", "--save-trace"):
            self.refuse("m.json", "run", "one.s", "--target=gfx942", "--machine=m.json", option)
        shutil.copytree(ROOT / "tests/traces/logs/att_empty", self.folder / "att")
        self.refuse("att/code.json", "run", "att", "--target=gfx942", "--save-trace=t", "--html")
        self.expect(2, "bash", "-c", "wavesim fix - --diff -o d/k.s < d/k.s")

    def test_included_files_and_binaries(self) -> None:
        self.need("llvm-mc-22", "llvm-objdump-22")
        self.write("k.s", '.include "macros.inc"\ns_endpgm\n')
        self.write("macros.inc", ".set UNUSED, 1\n")
        for command, option in (("fix", "-o"), ("opt", "-o"), ("check", "-o"), ("run", "--html")):
            self.refuse("macros.inc", command, "k.s", "--target=gfx942", option)
        self.write("k.so", (ROOT / "tests/package/containers/onlyblob.so").read_bytes())
        self.refuse("k.so", "fix", "--expand", "k.so", "-o")

    def test_an_archive_is_not_replaced_by_its_member(self) -> None:
        self.write("k.s", HAZARD)
        self.expect(0, "tar", "-cf", "k.tar", "k.s")
        self.refuse("k.tar", "fix", "k.tar", "-o")
        self.expect(2, "wavesim", "fix", "--in-place", "k.tar")

    def test_two_outputs_may_not_be_one_file(self) -> None:
        self.write("k.s", HAZARD)
        self.expect(2, "wavesim", "run", "k.s", "--html=out", "--perfetto=./out")
        self.expect(2, "wavesim", "check", "k.s", "--write-baseline=out", "-o", "./out")
        self.assertFalse((self.folder / "out").exists())

    def test_a_report_in_the_swept_folder_is_written_again(self) -> None:
        self.write("k.s", HAZARD)
        for _ in range(2):
            self.expect(1, "wavesim", "check", ".", "-o", "report.txt")
            self.expect(0, "wavesim", "check", ".", "--write-baseline=known.json", "-o", "r.sarif")

    def test_in_place_keeps_links_owner_and_mode(self) -> None:
        for links, how in ((1, ["--in-place"]), (2, ["--in-place"]), (2, ["-o", "k.s"])):
            path = self.write("k.s", HAZARD)
            if os.geteuid() == 0:
                os.chown(path, 1234, 5678)
            path.chmod(0o2750)
            if links == 2 and not (self.folder / "twin.s").exists():
                os.link(path, self.folder / "twin.s")
            before = path.stat()
            self.expect(0, "wavesim", "fix", "k.s", *how)
            after = path.stat()
            for field in ("st_nlink", "st_uid", "st_gid", "st_mode"):
                self.assertEqual(getattr(after, field), getattr(before, field), field)
            self.expect(0, "wavesim", "check", "twin.s" if links == 2 else "k.s")

    def test_a_linked_file_is_restored_if_the_new_text_does_not_fit(self) -> None:
        text = HAZARD + ";" * (-len(HAZARD) % 1024 + 1023) + "\n"
        os.link(self.write("k.s", text), self.folder / "twin.s")
        command = f"ulimit -f {len(text) // 1024} && wavesim fix --in-place k.s"
        self.assertIn("cannot write", self.expect(2, "bash", "-c", command))
        self.assertEqual((self.folder / "k.s").read_text(), text)
