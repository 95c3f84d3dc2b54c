"""Each trace format, from small traces that are made here."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tests.timing.running import RunTest
from tools.measure.programs import ROOT

EXAMPLE = (ROOT / "traces/examples/two_waves.trace").read_text()

# Address, text and rocprofv3's category.
CODE = [
    (0x100, "global_load_dword v1, v0, s[0:1]", 4),
    (0x108, "s_waitcnt vmcnt(0)", 9),
    (0x10c, "v_add_f32_e32 v2, v1, v2", 6),
    (0x110, "s_cbranch_scc1 65531", 7),
    (0x114, "s_barrier", 9),
    (0x118, "s_endpgm", 11),
]
PATH = [0, 1, 2, 3, 0, 1, 2, 3, 4, 5]


def gem5_log(texts: Sequence[str], path: Sequence[int] = ()) -> str:
    path = path or range(len(texts))
    return "gem5 Simulator System.\n" + "".join(
        f"{4000 * (n + 1)}: system.cpu3.CUs0.wavefronts00: CU0: WF[0][0]: wave[7] Executing inst: "
        f"{texts[i]} (pc: {0x1000 + 4 * i:#x}; seqNum: {n + 1})\n"
        f"{4000 * (n + 1)}: system.cpu3.CUs0.wavefronts00: CU0: WF[0][0]: wave[7] (pc: 0x0)\n"
        for n, i in enumerate(path))


def mgpusim_entries(texts: Sequence[str]) -> list[dict[str, Any]]:
    return [{"wg": [75, 1, 0], "wf": 64, "Inst": text, "PCLo": 0x104 + 4 * i, "PCHi": 0,
             "SGPRs": [1, 2], "VGPRs": [[0] * 64], "LDS": ""} for i, text in enumerate(texts)]


class RocprofTest(RunTest):
    def record(self, path: Sequence[int] = tuple(PATH), wait: int = 400) -> Path:
        rows = [["; sum", 0, 0, "", 1, 0x100]]
        rows += [[text, 0, i, "sum.hip:3", 1, pc] for i, (pc, text, _) in enumerate(CODE, 1)]
        self.write("att/code.json", json.dumps({"code": rows}))
        self.write("att/filenames.json", json.dumps({"gfxip": 9}))
        for simd, begin in enumerate((1000, 1008, 5000, 5008)):
            steps, now = [], begin
            for i in path:
                duration = wait if i == 1 else 4
                steps.append([now, CODE[i][2], 0, duration, i + 1])
                now += duration
            wave = {"begin": begin, "cu": 1, "simd": simd, "slot": 0, "instructions": steps}
            self.write(f"att/se0_sm{simd}_sl0_wv0.json", json.dumps({"wave": wave}))
        return self.folder / "att"

    def replay(self, status: int, *words: str | Path) -> Any:
        return self.run_json(status, *words, "--target=gfx942")

    def test_waves_keep_their_names_starts_and_recorded_cycles(self) -> None:
        waves = self.replay(0, self.record())["waves"]
        self.assertEqual([(w["name"][:7], w["start"], w["workgroup"]) for w in waves],
                         [("se0_sm0", 0, 0), ("se0_sm1", 8, 0), ("se0_sm2", 4000, 1),
                          ("se0_sm3", 4008, 1)])
        self.assertEqual(waves[0]["recorded"], {"cycles": 828, "counter": 800, "barrier": 4})

    def test_recorded_durations_count_only_when_asked_for(self) -> None:
        slow, fast = (self.replay(0, self.record(wait=wait))["stalls"] for wait in (4000, 0))
        self.assertEqual(slow, fast)
        report = self.replay(0, self.record(wait=4000), "--recorded-waits")
        self.assertEqual(report["waves"][0]["stalls"]["counter"], 8000)

    def test_a_wait_taken_out_is_a_hazard(self) -> None:
        report = self.replay(1, self.record([i for i in PATH if i != 1]))
        self.assertEqual([(f["kind"], f["register"]) for f in report["findings"]], [("RAW", "v1")])

    def test_a_saved_trace_replays_alike(self) -> None:
        original = self.replay(0, self.record(), "--save-trace=saved.trace")
        self.assertEqual(self.run_json(0, "saved.trace")["waves"], original["waves"])

    def test_a_wave_that_stops_early_is_incomplete(self) -> None:
        text = self.run_text(3, self.record(PATH[:-2]), "--target=gfx942")
        self.assertIn("wave se0_sm0_sl0_wv0 stops here", text)

    def test_damage_is_named(self) -> None:
        wave = "se0_sm1_sl0_wv0.json"
        for file, old, new, message in (
            (wave, "]]}}", "", f"{wave}: error: the JSON is cut off at byte"),
            (wave, "4, 3]", "4, 99]", "instruction 3 of the wave names code row 99"),
            (wave, "4, 3]", "4, 2]", "from different dispatches"),
            (wave, '"simd"', '"x"', "`wave.simd` is missing"),
            (wave, '"instructions"', '"x"', "the wave is empty"),
            ("code.json", '"code"', '"x"', "code.json: error: `code` holds no instruction"),
            ("filenames.json", "9", "12", "from a gfx12 GPU"),
        ):
            with self.subTest(message):
                path = self.record() / file
                path.write_text(path.read_text().replace(old, new))
                self.assertIn(message, self.run_text(2, "att", "--target=gfx942"))
        self.assertIn("--target", self.run_text(2, self.record()))


class WrittenTraceTest(RunTest):
    def trace(self, run: str, last: str = "s_endpgm") -> Path:
        return self.write("w.trace", "wavesim-trace 1\ntarget gfx942\n0 s_nop 0\n4 s_nop 1\n"
                          f"8 {last}\nwave a\nrun {run}\nend\n")

    def test_a_wave_that_stops_in_the_middle_is_cut_off(self) -> None:
        self.assertIn("wave a stops here", self.run_text(3, self.trace("0-4")))
        self.assertTrue(self.run_json(0, self.trace("0-8", "s_nop 2"))["complete"])

    def test_an_instruction_of_another_chip_is_a_mismatch(self) -> None:
        self.assertIn("w.trace:5: error: gfx942 has no instruction",
                      self.run_text(2, self.trace("0-8", "s_wait_kmcnt 0")))

    def test_too_many_recorded_cycles(self) -> None:
        self.assertIn("more numbers", self.run_text(2, self.trace("0-8 took 4 4 4 4")))


class TableTest(RunTest):
    def test_instructions_without_a_packet_are_filled_in(self) -> None:
        self.write("t/code.tsv", "pc\tinstruction\n0\tv_mov_b32 v0, 0\n"
                   "4\ts_delay_alu instid0(VALU_DEP_1)\n8\tv_mov_b32 v1, v0\n12\ts_endpgm\n")
        rows = ("cycle\tslot\tpc\tpacket\tinstruction\n10\t0\t0\tVALUINST\tv_mov_b32 v0, 0\n"
                "12\t-\t-\tALUEXEC:VALU\t-\n15\t0\t8\tVALUINST\tv_mov_b32 v1, v0\n"
                "90\t0\t12\tWAVEEND\ts_endpgm\n")
        self.write("t/se0.tsv", rows)
        wave, = self.run_json(0, "t", "--target=gfx1100")["waves"]
        self.assertEqual((wave["instructions"], wave["cycles"], wave["recorded"]["cycles"]),
                         (4, 6, 6))
        self.write("t/se0.tsv", rows.replace("\t8\t", "\t6\t"))
        self.assertIn("se0.tsv:4: error", self.run_text(2, "t", "--target=gfx1100"))


class LogTest(RunTest):
    def test_dialects(self) -> None:
        for printed, meant in (
            ("s_waitcnt vmcnt(0) & lgkmcnt(0)", "s_waitcnt vmcnt(0) & lgkmcnt(0)"),
            ("s_waitcnt ", "s_waitcnt vmcnt(15)"),
            ("s_setprio", "s_setprio 0"),
            ("s_cbranch_execz label_1c", "s_cbranch_execz 0"),
            ("s_and_saveexec_b64 s0, vcc", "s_and_saveexec_b64 s[0:1], vcc"),
            ("s_or_b64 exec, exec, s2", "s_or_b64 exec, exec, s[2:3]"),
            ("s_andn2_b64 exec_lo, exec_lo, vcc_lo", "s_andn2_b64 exec, exec, vcc"),
            ("s_getpc_b64 s6, s0", "s_getpc_b64 s[6:7]"),
            ("s_buffer_load_dword s0, s[4:5], 0x00", "s_buffer_load_dword s0, s[4:7], 0x00"),
            ("v_readfirstlane_b32 v4, v0", "v_readfirstlane_b32 s4, v0"),
            ("v_cmp_lt_i64 vcc, s0, v2", "v_cmp_lt_i64 vcc, s[0:1], v[2:3]"),
            ("v_cmpx_eq_u32_e32 exec, v0, v1", "v_cmpx_eq_u32 vcc, v0, v1"),
            ("v_madak_f32 v0, v1, 0x3f800001, v2", "v_madak_f32 v0, v1, v2, 0x3f800001"),
            ("v_mad_u64_u32 v0, s[2:3], v4, v5, v6",
             "v_mad_u64_u32 v[0:1], s[2:3], v4, v5, v[6:7]"),
            ("flat_load_dwordx4 v4, v[0:1]", "flat_load_dwordx4 v[4:7], v[0:1]"),
            ("global_load_dwordx2 v4, v[0:1], off", "global_load_dwordx2 v[4:5], v[0:1], off"),
            ("global_store_dword v[2:3], v1, 4", "global_store_dword v2, v1, s[4:5]"),
            ("buffer_load_dwordx2 v2, v0, s[4:7], s128, offset:8",
             "buffer_load_dwordx2 v[2:3], v0, s[4:7], 0 offen offset:8"),
            ("ds_write_b64 v0, v2 offset:8", "ds_write_b64 v0, v[2:3] offset:8"),
        ):
            with self.subTest(printed):
                log = self.write("gem5.log", gem5_log([printed, "s_endpgm"]))
                report = self.run_json(0, log, "--target=gfx900", "--listing")
                self.assertEqual(report["listing"][0]["text"], meant)

    def test_gem5_shows_where_a_branch_went(self) -> None:
        log = gem5_log(["v_mov_b32 v0, 0", "s_cbranch_scc1", "s_endpgm"], [0, 1, 0, 1, 0, 1, 2])
        report = self.run_json(0, self.write("gem5.log", log), "--target=gfx900", "--listing")
        self.assertEqual([loop["trips"] for loop in report["loops"]], [3])
        self.assertEqual(report["stalls"]["branch"], 32)

    def test_any_line_ending(self) -> None:
        log = gem5_log(["v_mov_b32 v0, 0", "s_endpgm"])
        for ending in ("\n", "\r\n", "\r"):
            path = self.write("log", log.replace("\n", ending))
            report = self.run_json(0, path, "--target=gfx900", "--listing")
            self.assertEqual([line["line"] for line in report["listing"]], [2, 4])

    def test_an_s_nop_of_unknown_length_leaves_a_warning(self) -> None:
        code = ["v_readfirstlane_b32 v4, v0", "s_nop", "buffer_load_dword v1, v0, s[4:7], s128",
                "s_endpgm"]
        for status, texts, severity in ((0, code, "warning"), (1, code[:1] + code[2:], "error")):
            report = self.run_json(status, self.write("log", gem5_log(texts)), "--target=gfx900")
            self.assertEqual([finding["severity"] for finding in report["findings"]], [severity])

    def test_both_forms_of_mgpusim(self) -> None:
        entries = mgpusim_entries(["flat_load_dword v1, v[2:3]", "v_add_i32_e32 v0, vcc, s0, v1",
                                   "s_endpgm"])
        array = "[\n" + "\n,".join(map(json.dumps, entries)) + "\n]\n"
        blocks = "".join(f"\n\twg - (75, 1, 0), wf - 64\n\tInst: {entry['Inst']}\n"
                         f"\tPC: {entry['PCLo']:#018x}\n\tSCC: 0x00\n" for entry in entries)
        for text, line in ((array, 3), (blocks, 8)):
            report = self.run_json(1, self.write("isa.debug", text), "--target=gfx803")
            self.assertEqual(report["waves"][0]["name"], "wg75_1_0_wf64")
            self.assertEqual([f["consumer"]["line"] for f in report["findings"]], [line])

    def test_damage_is_named(self) -> None:
        log = gem5_log(["v_mov_b32 v0, 0", "s_endpgm"])
        for text, message in (
            (log[:log.index("s_endpgm") + 4], "log:4: error: the line is cut off"),
            (log.replace("0x1004", "0x1000"), "log:4: error: line 2 has `v_mov_b32 v0, 0`"),
            ("gem5 Simulator System.\n", "log: error: the trace is empty"),
            ("[\n\n]\n", "log: error: the log is empty"),
            (json.dumps(mgpusim_entries(["s_endpgm"]))[:50], "cut off at byte 50"),
            ("\twg - (0, 0, 0), wf - 0\n\tInst: s_endpgm\n", "log:2: error: the log is cut off"),
        ):
            with self.subTest(message):
                self.assertIn(message, self.run_text(2, self.write("log", text), "--target=gfx900"))


class OwnFormatTest(RunTest):
    def test_the_example_however_it_is_saved(self) -> None:
        waves = self.run_json(0, self.write("a.trace", EXAMPLE))["waves"]
        self.assertEqual([(w["name"], w["instructions"]) for w in waves],
                         [("long", 28), ("short", 14)])
        saved = "\ufeff# A title\r\n\r\n" + EXAMPLE.replace("\n", " \r\n")
        self.assertEqual(self.run_json(0, self.write("b.trace", saved))["waves"], waves)

    def test_a_programs_run_can_be_saved(self) -> None:
        code = "L: ds_read_b32 v1, v0\ns_waitcnt lgkmcnt(0)\ns_barrier\ns_cbranch_scc0 L\ns_endpgm"
        original = self.simulate(code, "--trips=L=50", "--waves=2", "--save-trace=saved.trace")
        self.assertEqual(self.run_json(0, "saved.trace")["waves"], original["waves"])

    def test_damage_is_named(self) -> None:
        for old, new, message in (
            ("trace 1", "trace 2", "t:1: error: the trace has version `2`"),
            ("\nend\n", "\n", "is cut off"),
            ("run 0x38-0x44", "run 0x38-0x40", "t:24: error: no instruction above"),
            (" x3", " x2000000000", "t:23: error: the trace is longer than the limit"),
            ("slot=1", "lane=1", "t:26: error: expected cu="),
        ):
            with self.subTest(message):
                self.assertIn(message, self.run_text(2, self.write("t", EXAMPLE.replace(old, new))))
