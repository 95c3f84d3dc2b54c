"""Past a limit comes a quick, clear refusal, and no mishap costs the user's file."""

import json
import random
import signal
import struct
import subprocess
import time
from html.parser import HTMLParser

from tests.package.scratch import HAZARD, ScratchTest
from tools.measure.programs import WAVESIM, has_llvm

# 4 GiB of address space would not do for a sanitizer build; 20 seconds of CPU time is the promise.
CAPPED = ("bash", "-c", 'ulimit -t 20; ldd "$0" | grep -q asan || ulimit -v 4194304; "$0" "$@"',
          WAVESIM)
MILLION = 1_000_000
HUGE = 2**63 - 16
BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"
ENTRY = b"hipv4-amdgcn-amd-amdhsa--gfx942"


def elf_header(machine: int, sections_at: int, sections: int) -> bytes:
    return b"\x7fELF\2\1\1\x40\3".ljust(16, b"\0") + struct.pack(
        "<HHIQQQIHHHHHH", 3, machine, 1, 0, 0, sections_at, 0x54C, 64, 56, 0, 64, sections, 0)


def section(offset: int, size: int) -> bytes:
    return struct.pack("<IIQQQQIIQQ", 0, 1, 6, 0, offset, size, 0, 0, 4, 0)


def doubling_macros(levels: int) -> str:
    calls = "".join(f".macro m{n + 1}\nm{n}\nm{n}\n.endm\n" for n in range(levels))
    return f".macro m0\ns_nop 0\n.endm\n{calls}m{levels}\n"


TEXTS = {
    "brackets.s": "s_mov_b32 s0, " + "(" * MILLION,
    "square.s": "v_mov_b32 v0, v" + "[" * MILLION,
    "signs.s": "s_mov_b32 s0, " + "-~" * MILLION + "\ns_nop\n",
    "symbol.s": ".set a, " + "(" * MILLION + "\ns_nop a\n",
    "register.s": "v_mov_b32 v[0:99999999999999999999], 0\n",
    "comment.s": "/*" + "s_nop 0\n" * MILLION,
    "word.s": "s_" * MILLION,
}
MACROS = {
    "rept.s": ".rept 2000000000\ns_nop 0\n.endr\n",
    "nested.s": ".rept 50000\n.rept 50000\ns_nop 0\n.endr\n.endr\n",
    "doubling.s": doubling_macros(18).replace("s_nop 0", ".rept 9999\ns_nop 0\n.endr"),
    "recursive.s": ".macro again\nagain\n.endm\nagain\n",
    "self.s": '.include "self.s"\n',
    "fill.s": "s_nop 0\n.fill 2000000000, 4, 0xbf800000\ns_endpgm\n",
}
BINARIES = {
    "noise.co": random.Random(1).randbytes(100_000),
    "cut.co": elf_header(224, 64, 1)[:40],
    "far-sections.co": elf_header(224, HUGE, 3),
    "many-sections.co": elf_header(224, 64, 65000) + section(0, 0),
    "long-section.co": elf_header(224, 64, 2) + section(0, 128) + section(64, HUGE),
    "host.so": elf_header(62, 64, 2) + section(HUGE, HUGE) * 2,
    "cut.hsaco": BUNDLE + b"\1",
    "many-entries.hsaco": BUNDLE + struct.pack("<Q", HUGE) + bytes(100),
    "long-entry.hsaco": BUNDLE + struct.pack("<4Q", 1, 64, HUGE, len(ENTRY)) + ENTRY,
    "long-name.hsaco": BUNDLE + struct.pack("<4Q", 1, 0, 0, HUGE) + ENTRY,
    "own-entry.hsaco": BUNDLE + struct.pack("<4Q", 1, 0, 56 + len(ENTRY), len(ENTRY)) + ENTRY,
    "compressed.hsaco": b"CCOB" + struct.pack("<HHQQQ", 3, 1, 64, HUGE, 0) + bytes(32),
}
JSONS = {
    "arrays.json": "[" * MILLION,
    "objects.json": '{"rules":' * MILLION + "0" + "}" * MILLION,
    "deep.json": '{"schema": 1, "rules": [{"id": ' + "[" * MILLION + "]" * MILLION + "}]}",
    "cut.json": '{"schema": 1, "rules": [{"id": "a',
    "types.json": '{"schema": [], "rules": 7, "code": {"header": 1}, "findings": "x"}',
}


class RefusalTest(ScratchTest):
    def expect_refusal(self, name: str, *words: str) -> None:
        with self.subTest(file=name, command=words):
            done = subprocess.run([*CAPPED, *words], cwd=self.folder, capture_output=True,
                                  text=True, errors="replace", timeout=120)
            message = done.stdout + done.stderr
            self.assertIn(done.returncode, (2, 3), message[:500])
            self.assertIn(name, message[:1000])
            self.assertNotRegex(message[:1000], "internal error|out of memory")
            self.assertLess(len(message), 5000, message[:500])

    def expect_all_refused(self, files: dict[str, str] | dict[str, bytes]) -> None:
        for name, content in files.items():
            self.write(name, content)
            self.expect_refusal(name, "check", "--target=gfx942", name)

    def test_texts(self) -> None:
        self.expect_all_refused(TEXTS)

    def test_macros(self) -> None:
        if not has_llvm("llvm-mc"):
            self.skipTest("llvm-mc-22 is not installed")
        self.expect_all_refused(MACROS)

    def test_binaries(self) -> None:
        self.expect_all_refused(BINARIES)

    def test_endless_file(self) -> None:
        self.expect_refusal("/dev/zero", "check", "--target=gfx942", "/dev/zero")

    def test_json(self) -> None:
        self.write("kernel.s", HAZARD)
        for name, content in JSONS.items():
            self.write(name, content)
            self.expect_refusal(name, "check", "kernel.s", "--rules", name)
            self.expect_refusal(name, "check", "kernel.s", "--baseline", name)
            self.expect_refusal(name, "run", "kernel.s", "--machine", name)
            self.expect_refusal(name, "run", "--target=gfx942", name)


class MishapTest(ScratchTest):
    def test_full_disk(self) -> None:
        text = HAZARD + "; padding\n" * 1000
        file = self.write("kernel.s", text)
        # The cap on file size stands in for a disk with 4 KiB free.
        self.expect(2, "bash", "-c", "trap '' XFSZ; ulimit -f 4; wavesim fix kernel.s -o kernel.s")
        self.assertEqual(text, file.read_text())
        self.assertEqual([file], list(self.folder.iterdir()))
        self.expect(2, "bash", "-c", "wavesim fix kernel.s >/dev/full")

    def test_closed_pipe(self) -> None:
        self.write("kernel.s", HAZARD + "; padding\n" * 100_000)
        output = self.expect(0, "bash", "-c", "wavesim fix kernel.s | true; echo ${PIPESTATUS[0]}")
        self.assertIn(output.split()[-1], ("2", "141"))

    def test_interrupt(self) -> None:
        text = HAZARD + "; padding\n" * MILLION
        file = self.write("kernel.s", text)
        command = [WAVESIM, "fix", str(file), "-o", str(file)]
        start = time.monotonic()
        self.expect(0, *command)
        duration, fixed = time.monotonic() - start, file.read_text()
        for tenth in range(1, 11):
            file.write_text(text)
            with subprocess.Popen(command, stderr=subprocess.DEVNULL) as child:
                time.sleep(duration * tenth / 10)
                child.send_signal(signal.SIGINT)
            self.assertTrue(file.read_text() in (text, fixed))
            self.assertEqual([file], list(self.folder.iterdir()))


class TagNames(HTMLParser):
    def __init__(self, page: str) -> None:
        super().__init__()
        self.names: set[str] = set()
        self.feed(page)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.names.add(tag)


class TextStaysTextTest(ScratchTest):
    def test_names_and_comments_in_reports(self) -> None:
        name = "</script><marquee>'&"
        text = HAZARD.replace("relu_tile", f'"{name}"').replace("0, v0\n", f"0, v0 ; {name}\\\"@\n")
        self.write("<marquee>.s", text.encode().replace(b'"@', b'"\xff\x1b'))
        for form in ("json", "sarif"):
            report = self.expect(1, "wavesim", "check", f"--format={form}", "<marquee>.s")
            self.assertIn(name, json.dumps(json.loads(report)))
        self.expect(1, "wavesim", "run", "--html", "page.html", "<marquee>.s")
        page = (self.folder / "page.html").read_text()
        self.assertIn("marquee", page)
        self.assertNotIn("marquee", TagNames(page).names)

    def test_file_names_are_not_options_of_llvm(self) -> None:
        if not has_llvm("llvm-mc"):
            self.skipTest("llvm-mc-22 is not installed")
        text = HAZARD.replace(";;#ASMSTART", ".rept 1").replace(";;#ASMEND", ".endr")
        names = ("-o=stray.s", "--version", "@options", "$(touch stray).s", 'a "b"\n.s')
        self.write("options", "-o=stray.s\n")
        for name in names:
            self.write(name, text)
            self.assertIn("v_max_f32", self.expect(1, "wavesim", "check", "--", name))
        self.assertEqual({"options", *names}, {file.name for file in self.folder.iterdir()})
