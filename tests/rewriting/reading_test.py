"""A text means to wavesim what it means to llvm-mc."""

from tests.rewriting.assembling import CASES, AssemblingTest

READING = CASES / "reading"
LOAD = "global_load_dword v1, v0, s[0:1]\n"
USE = "v_add_f32 v2, v1, v1\n"
WAIT = "s_waitcnt vmcnt(0)\n"
END = "s_endpgm\n"
WRITE_SGPR = "v_readfirstlane_b32 s4, v0\n"
READ_SGPR = "buffer_load_dword v1, off, s[8:11], s4\n"


class ReadingTest(AssemblingTest):
    def test_each_faulty_case_gives_an_error(self):
        for name in ("local_label_backward", "local_label_forward", "pushsection",
                     "section_reentered", "counter_named_twice", "lone_cr", "ignore_hides_next",
                     "generic_target"):
            with self.subTest(name):
                self.assertEqual(self.verdict(READING / f"{name}.s")[0], 1)

    def test_an_alignment_that_is_filled_with_code_is_a_gap(self):
        self.assertIn("filled", self.expect(3, "wavesim", "check",
                                            READING / "alignment_filled_with_code.s"))

    def test_inline_assembly_gets_the_verdict_of_its_object(self):
        source = READING / "local_label_inline_asm.cl"
        verdict = self.verdict(self.compile(source, "gfx942", "-S"))
        self.assertEqual(verdict[0], 1)
        self.assertEqual(verdict, self.verdict(self.compile(source, "gfx942")))

    def test_a_member_of_a_generic_target_may_be_named(self):
        self.assertEqual(self.verdict(READING / "generic_target.s", "--target=gfx942")[0], 0)
        self.assertEqual(self.verdict(READING / "generic_target.s", "--target=gfx950")[0], 1)
        self.expect(2, "wavesim", "check", READING / "generic_target.s", "--target=gfx90a")

    def test_prose_does_not_keep_a_file_out_of_a_sweep(self):
        self.write("kernels/clean.s", END)
        self.write("kernels/prose.s", (READING / "target_in_prose.s").read_text())
        self.expect(1, "wavesim", "check", "kernels", "--target=gfx942")

    def test_directives_and_chips_of_later_llvm_are_read(self):
        for name in ("amdgpu_info.s", "prefalign.s"):
            self.expect(0, "wavesim", "check", READING / name)
            with_macro = ".macro m\n.endm\n" + (READING / name).read_text()
            self.expect(0, "wavesim", "check", self.write(name, with_macro))
        text = ".rept 1\nglobal_load_b32 v1, v0, s[0:1]\n.endr\n" + USE + END
        self.expect(1, "wavesim", "check", self.write("k.s", text), "--target=gfx1154")

    def test_text_and_object_agree(self):
        for status, text in (
            (1, LOAD + ".subsection 1\n" + WAIT + END + ".subsection 0\n" + USE),
            (0, ".text 2\n" + USE + END + ".text 1\n" + WAIT + ".text 0\n" + LOAD),
            (1, LOAD + 's_branch 1f\n.pushsection .cold,"ax"\n1:\n' + USE + END + ".popsection\n"),
            (1, "here = .\n" + USE + LOAD + "s_cbranch_scc1 here\n" + END),
            (1, ".set top, .Ltop\n.Ltop:\n" + USE + LOAD + "s_cbranch_scc1 top\n" + END),
            (1, LOAD + ".set skip, 1\ns_cbranch_scc1 skip\n" + WAIT + USE + END),
            (1, "n = 0\n.set \"n\", 1\n" + LOAD + "s_waitcnt vmcnt(n)\n" + USE + END),
            (0, WRITE_SGPR + ".p2align 5\n" + READ_SGPR + END),
            (1, WRITE_SGPR + ".p2align 5,,8\n" + READ_SGPR + END),
            (0, WRITE_SGPR + ".fill 5, 4, 0xbf800000\n" + READ_SGPR + END),
            (1, LOAD + "s_cbranch_scc0 2\nv_add_f16 v9, 0x3c00, v9\n" + WAIT + USE + END),
            (0, "s_branch 1f\n.long 0xffffffff\n1:\n" + END),
        ):
            with self.subTest(text):
                self.link("k:\n" + text, "gfx942")
                verdict = self.verdict("witness.s", "--target=gfx942")
                self.assertEqual(verdict[0], status)
                self.assertEqual(verdict, self.verdict("witness.o"))

    def test_zeros_that_a_branch_reaches_are_not_passed_over(self):
        for text in ("s_branch 1f\n1: .zero 8\n", "s_branch 1\n.zero 8\n", "s_nop 0\n. = . + 8\n"):
            self.expect(3, "wavesim", "check", self.write("k.s", text + END), "--target=gfx942")
