"""Random programs in all of the assembler's syntax, held against what llvm-mc makes of them."""

import os
import random

from tests.rewriting.assembling import AssemblingTest

PROGRAMS = int(os.environ.get("WAVESIM_PROGRAMS", "16"))
INSTRUCTIONS = (
    "global_load_dword v{0}, v0, s[0:1]", "ds_read_b32 v{0}, v0", "v_add_f32 v{0}, v{1}, v{1}",
    "v_mov_b32 v[base + {0}], 0x1234", "v_readfirstlane_b32 s4, v{0}", "s_nop {0}", "s_nop pad",
    "buffer_load_dword v{0}, off, s[8:11], s4", "global_store_dword v0, v{0}, s[0:1]",
    "s_waitcnt vmcnt(0) & vmcnt({0})", "s_waitcnt vmcnt(pad)", "s_waitcnt vmcnt(0) lgkmcnt(0)",
    "v_mov_b32 v{0}, v{1} row_shr:1", "v_cmp_eq_u32 {vcc}, 0, v{0}", ".p2align 4",
)
# Some decode to instructions that would be padded or deleted, and some to none.
DATA = (".long 0x7d940080, 0x00040903", ".float 1.0, -1.0, 3.14159", ".long 0xffffffff",
        ".long 0x02000102, 0x02000304", '.ascii "wave\\n\\001ab"', ".zero 12", ".quad -2")


class Generator:
    """Symbols mark what must survive: branch_N goes to target_N, and data_N ends at end_N."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.target = ("gfx942", "gfx1010", "gfx900")[seed % 3]
        self.builds = [[], ["EXTRA=1"]] if seed % 2 else [[]]
        self.marks = 0

    def mark(self):
        self.marks += 1
        return self.marks

    def instruction(self):
        registers = (self.random.randint(1, 3) for _ in range(2))
        vcc = "vcc_lo" if self.target == "gfx1010" else "vcc"
        return [self.random.choice(INSTRUCTIONS).format(*registers, vcc=vcc)]

    def body(self, depth):
        kinds = [self.loop, self.skip, self.cold, self.data, self.symbol, self.conditional]
        lines = []
        for _ in range(self.random.randint(2, 5)):
            is_plain = depth > 1 or self.random.random() < 0.5
            lines += self.instruction() if is_plain else self.random.choice(kinds)(depth + 1)
        return lines

    def loop(self, depth):
        n = self.mark()
        return [f"target_{n}: {depth}:", *self.body(depth), f"branch_{n}: s_cbranch_scc1 {depth}b"]

    def skip(self, depth):
        n = self.mark()
        return [f"branch_{n}: s_cbranch_scc0 {depth}f", *self.body(depth), f"target_{n}: {depth}:"]

    def cold(self, depth):
        out, back = self.mark(), self.mark()
        enter, leave = self.random.choice([
            (f'.pushsection .text.cold{depth},"ax"', ".popsection"),
            (f".pushsection .text, {depth}", ".popsection")])
        return [f"branch_{out}: s_cbranch_execz .Lout{out}", enter, f"target_{out}: .Lout{out}:",
                *self.body(depth), f"branch_{back}: s_branch .Lback{back}", leave,
                f"target_{back}: .Lback{back}:"]

    def data(self, depth):
        n = self.mark()
        return ["s_getpc_b64 s[20:21]", f".Lpc{n}: s_add_u32 s20, s20, data_{n} - .Lpc{n}",
                "s_addc_u32 s21, s21, 0", "s_load_dword s22, s[20:21], 0", "s_waitcnt lgkmcnt(0)",
                f"branch_{n}: s_branch {depth}f", f"data_{n}: {self.random.choice(DATA)}",
                f"end_{n}: target_{n}: {depth}:", "v_mov_b32 v3, s22"]

    def symbol(self, _):
        return [self.random.choice([".set pad, {}", "pad = {}", "base = {}"]).format(
            self.random.randint(0, 2))]

    def conditional(self, depth):
        if len(self.builds) == 1:
            return self.instruction()
        return [".ifdef EXTRA", *self.body(depth), ".else", *self.instruction(), ".endif"]

    def text(self):
        offset = [".amdhsa_accum_offset 8"] if self.target == "gfx942" else []
        # No padding cures a register that is not set.
        start = [*(f"v_mov_b32 v{n}, v0" for n in range(1, 8)),
                 *(f"s_mov_b32 s{n}, s0" for n in range(1, 24)), "s_cmp_eq_u32 s0, 0", "s_nop 7"]
        lines = [f'.amdgcn_target "amdgcn-amd-amdhsa--{self.target}"', "base = 0", "pad = 1",
                 ".globl k", ".protected k", ".p2align 8", ".type k,@function", "k:",
                 *start, *self.body(0), *self.body(0), "s_endpgm", ".rodata", ".p2align 6",
                 ".amdhsa_kernel k", ".amdhsa_next_free_vgpr 8", ".amdhsa_next_free_sgpr 24",
                 *offset, ".end_amdhsa_kernel"]
        return self.random.choice(["\n", "\r\n", "\r"]).join(lines) + "\n"


class PropertyTest(AssemblingTest):
    def meaning(self, text, generator, build):
        """Checks the branches, and returns the data and the descriptor."""
        linked = self.link(text, generator.target, *build)
        symbols = linked.symbols
        data = {}
        for n in range(1, generator.marks + 1):
            if f"data_{n}" in symbols:
                start = symbols[f"data_{n}"]
                data[n] = linked.at(start, symbols[f"end_{n}"] - start)
            if f"branch_{n}" in symbols:
                at = symbols[f"branch_{n}"]
                # Padding may stand between the mark and its branch.
                while linked.at(at + 2, 2) in (b"\x80\xbf", b"\x8c\xbf", b"\xa3\xbf", b"\xfd\xbb"):
                    at += 4
                self.assertEqual(linked.branch_target(at), symbols[f"target_{n}"], n)
        return data, linked.descriptor("k")

    def test_verdicts_and_rewrites_agree_with_the_assembler(self):
        written = faulty = 0
        for seed in range(PROGRAMS):
            generator = Generator(seed)
            text = generator.text()
            source = self.write("k.s", text)
            with self.subTest(seed=seed):
                meanings, verdicts = [], []
                for build in generator.builds:
                    meanings.append(self.meaning(text, generator, build))
                    verdicts.append(self.verdict(source, *(f"--defsym={one}" for one in build)))
                    self.assertEqual(verdicts[-1], self.verdict("witness.o"))
                faulty += verdicts[0][0] == 1
                for words in (["fix"], ["fix", "--trim"], ["opt"], ["fix", "--trim", "--expand"]):
                    done = self.wavesim(*words, source, "-o", "new.s")
                    if done.returncode == 2:
                        self.assertIn("nothing was written", done.stderr)
                        continue
                    written += 1
                    self.assertEqual(done.returncode, self.verdict("new.s")[0], words)
                    self.assertTrue(words == ["opt"] or done.returncode == 0, done.stderr)
                    result = (self.folder / "new.s").read_bytes()
                    builds = generator.builds[:1] if "--expand" in words else generator.builds
                    for build, meaning, verdict in zip(builds, meanings, verdicts):
                        self.assertEqual(self.meaning(result, generator, build), meaning, words)
                        errors = [one for one in self.verdict("witness.o")[1] if one[1] == "error"]
                        self.assertLessEqual(set(errors), set(verdict[1]), words)
        self.assertGreater(faulty, PROGRAMS // 3)
        self.assertGreater(written, 3.5 * PROGRAMS)
