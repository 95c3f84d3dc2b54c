"""Each integration, pasted into a new project, fails on a hazard and passes without one."""

import json
import os
import re
import shlex
import shutil

from tests.package.scratch import HAZARD, SAFE, ScratchTest
from tools.measure.programs import ROOT, WAVESIM

INTEGRATIONS = ROOT / "integrations"
FRAGMENT = "v_readfirstlane_b32 s4, v0\ns_nop 4\nglobal_load_dword v1, v2, s[4:5]\ns_endpgm\n"


class BazelRuleTest(ScratchTest):
    folder_prefix = "wavesim-test-"  # Bazel 4 refuses a workspace with a space in its path.

    def test_bazel_rule(self) -> None:
        bazel = shlex.split(os.environ.get("WAVESIM_BAZEL", "bazel"))
        self.need(bazel[0])
        offline = ROOT / "tools/bazel/offline"
        self.write("WORKSPACE", (ROOT / "WORKSPACE").read_text()
                   .replace('"wavesim"', '"user"').replace("tools/bazel/offline", str(offline))
                   + f'local_repository(name = "wavesim", path = "{ROOT}")\n')
        for settings in (".bazelrc", ".bazelversion"):
            shutil.copy(ROOT / settings, self.folder)
        shutil.copy(WAVESIM, self.folder / "prebuilt")
        self.write("hazard.s", HAZARD)
        self.write("-it's_safe.s", FRAGMENT)
        self.write("BUILD", """
load("@wavesim//integrations/bazel:wavesim_test.bzl", "wavesim_test")
wavesim_test(name = "hazard", srcs = ["hazard.s"], wavesim = "prebuilt")
wavesim_test(name = "ignored", srcs = ["hazard.s"], args = ["--only=counters"],
             wavesim = "prebuilt")
wavesim_test(name = "safe", srcs = glob(["-*.s"]), target = "gfx900", wavesim = "prebuilt")
""")
        bazel.append("--max_idle_secs=60")
        self.addCleanup(self.expect, 0, *bazel, "clean", "--expunge")
        output = self.expect(3, *bazel, "test", "//:all")
        self.assertEqual({"hazard": "FAILED", "ignored": "PASSED", "safe": "PASSED"},
                         dict(re.findall(r"^//:(\w+) .*?([A-Z]{6})", output, re.MULTILINE)))
        self.assertRegex(output, r"hazard\.s:\d+:\d+: error")


class IntegrationsTest(ScratchTest):
    def test_cmake(self) -> None:
        self.need("cmake", "make")
        self.write("hazard.s", HAZARD)
        self.write("-a fragment.s", FRAGMENT)
        self.write("CMakeLists.txt", f"""
cmake_minimum_required(VERSION 3.18)
project(user NONE)
enable_testing()
include("{INTEGRATIONS}/cmake/Wavesim.cmake")
wavesim_add_test(hazard SOURCES hazard.s)
wavesim_add_test(safe SOURCES "-a fragment.s" GPU gfx900 OPTIONS --werror)
""")
        self.expect(0, "cmake", "-B", "build")
        ctest = ("ctest", "--test-dir", "build", "--output-on-failure", "--no-tests=error", "-R")
        self.expect(0, *ctest, "safe")
        self.assertRegex(self.expect(8, *ctest, "hazard"), r"hazard\.s:\d+:\d+: error")

    def test_pre_commit(self) -> None:
        self.need("git", "pre-commit")
        self.environment["PRE_COMMIT_HOME"] = str(self.folder / ".git/pre-commit")
        shutil.copy(INTEGRATIONS / "pre-commit/pre-commit-config.yaml",
                    self.folder / ".pre-commit-config.yaml")
        self.expect(0, "git", "init")
        for text, status, verdict in ((HAZARD, 1, "error:"), (SAFE, 0, "Passed")):
            self.write("--kernel.s", text)
            self.expect(0, "git", "add", ".")
            self.assertIn(verdict, self.expect(status, "pre-commit", "run"))

    def test_github_check_step(self) -> None:
        workflow = (INTEGRATIONS / "github/wavesim.yml").read_text()
        (step,) = re.findall(r"run: (wavesim .*)", workflow)
        (upload,) = re.findall(r"sarif_file: (.*)", workflow)
        for text, status, files in ((HAZARD, 1, {"kernels/tile.s"}), (SAFE, 0, set())):
            self.write("kernels/tile.s", text)
            self.expect(status, "bash", "-e", "-c", step)
            (run,) = json.loads((self.folder / upload).read_text())["runs"]
            self.assertEqual(files, {
                result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
                for result in run["results"]
            })
