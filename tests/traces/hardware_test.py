"""Recordings from real GPUs, where the shared folder has them."""

import shutil
import statistics

from tests.timing.running import RunTest
from tools.accuracy.recordings import gather, is_rocprof, measure_and_erase, target_of
from tools.measure.programs import SHARED

# A timing loop that throws its results away, and does lack the s_wait_alu that gfx12 asks for.
UNGUARDED = "gfx1200_tinygrad_handwritten"


class HardwareTest(RunTest):
    def setUp(self) -> None:
        super().setUp()
        self.traces = gather([SHARED / "data/traces"], self.folder)
        if not self.traces:
            self.skipTest("the shared folder has no traces")

    def test_working_kernels_replay_without_an_error(self) -> None:
        for trace in self.traces:
            with self.subTest(trace.name):
                self.run_text(int(trace.name == UNGUARDED), trace, "--target", target_of(trace))

    def test_cycles_are_near_the_recorded_ones(self) -> None:
        in_sum, per_wave, working_per_wave = [], [], []
        for trace in filter(is_rocprof, self.traces):
            recorded = measure_and_erase(trace, self.folder / "erased")
            report = self.run_json(0, "erased", "--target", target_of(trace))
            shutil.rmtree(self.folder / "erased")
            waves, stalls = report["waves"], report["stalls"]
            working = sum(wave["cycles"] for wave in waves) - stalls["counter"] - stalls["barrier"]
            in_sum.append(abs(working / sum(wave.working for wave in recorded.values()) - 1))
            per_wave.append(statistics.fmean(
                abs(wave["cycles"] / recorded[wave["name"]].all - 1) for wave in waves))
            working_per_wave.append(statistics.fmean(
                abs((wave["cycles"] - wave["stalls"]["counter"] - wave["stalls"]["barrier"])
                    / recorded[wave["name"]].working - 1) for wave in waves))
        self.assertLess(statistics.fmean(working_per_wave), 0.11)
        self.assertLess(statistics.fmean(in_sum), 0.09)
        self.assertLess(statistics.fmean(per_wave), 0.15)
