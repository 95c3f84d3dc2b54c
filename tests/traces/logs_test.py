"""Logs that match what gem5 and rocprofv3 really print."""

import json
import shutil
from pathlib import Path

from tests.traces.formats_test import EXAMPLE, gem5_log
from tests.timing.running import RunTest
from tools.measure.programs import ROOT

LOGS = ROOT / "tests/traces/logs"
MFMA = "v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], v[0:3]"


class LogTest(RunTest):
    def severities(self, status: int, path: Path) -> set[str]:
        report = self.run_json(status, path, "--target=gfx942")
        return {finding["severity"] for finding in report["findings"]}

    def logged(self, status: int, *texts: str) -> set[str]:
        return self.severities(status, self.write("log", gem5_log([*texts, "s_endpgm"])))

    def test_gem5(self) -> None:
        for name, due in (("accvgpr", set()), ("agpr", {"warning"}), ("global_atomic", set()),
                          ("flat_atomic", {"warning"}), ("setreg", set())):
            with self.subTest(name):
                self.assertEqual(self.severities(0, LOGS / f"gem5_{name}.log"), due)

    def test_a_hazard_that_the_log_proves_is_an_error(self) -> None:
        for texts in (
            ("global_atomic_add v0, v1, v2, s[0:1] offset:4 glc", "v_mov_b32 v3, v0"),
            ("global_load_dword v9, v8, s[0:1]", "v_accvgpr_write v0, v9"),
            ("global_load_dwordx2 v[4:5], v8, s[0:1]", MFMA),
            ("s_setreg_imm32_b32 0x00000003, 0x0901", "s_getreg_b32 s0, 0x0901"),
        ):
            with self.subTest(texts):
                self.assertEqual(self.logged(1, *texts), {"error"})

    def test_a_hazard_on_agprs_alone_is_not_missed(self) -> None:
        self.assertEqual(self.logged(0, MFMA, "v_accvgpr_read v9, v1"), {"warning"})
        self.assertEqual(self.logged(0, "v_accvgpr_write v4, 0", MFMA), {"warning"})

    def test_an_empty_wave_is_named(self) -> None:
        report = self.run_json(0, LOGS / "att_empty", "--target=gfx942")
        self.assertEqual([wave["name"] for wave in report["waves"]], ["se0_sm0_sl0_wv0"])
        self.assertIn("se0_sm1_sl0_wv0", self.run_text(0, LOGS / "att_empty", "--target=gfx942"))

    def test_unmatched_instructions_leave_the_run_incomplete(self) -> None:
        self.assertIn("2 of its 3", self.run_text(3, LOGS / "att_unstitched", "--target=gfx942"))
        shutil.copytree(LOGS / "att_unstitched", self.folder / "att")
        path = self.folder / "att/se0_sm1_sl0_wv0.json"
        wave = json.loads(path.read_text())
        for rows, left_out in (((0, 2, 3), 1), ((1, 0, 3), 2), ((0, 0, 0), 3)):
            for entry, row in zip(wave["wave"]["instructions"], rows):
                entry[4] = row
            self.write(f"att/{path.name}", json.dumps(wave))
            self.assertIn(f"{left_out} of its 3", self.run_text(3, path.parent, "--target=gfx942"))

    def test_two_waves_may_not_share_a_name(self) -> None:
        first, second = (line.split()[1] for line in EXAMPLE.splitlines() if line[:5] == "wave ")
        path = self.write("t", EXAMPLE.replace(f"wave {second}", f"wave {first}"))
        self.assertIn(f"already has a wave named `{first}`", self.run_text(2, path))
